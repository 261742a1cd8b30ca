//! The vector registers of both versions, within one block.

use rustc_hash::FxHashMap;

use crate::algebra::{Facts, Term, Terms};
use crate::isa::Unit;

#[derive(Default)]
pub struct Vectors {
    /// A register that is absent holds one value in both versions, which nothing has read yet.
    contents: FxHashMap<Unit, [Term; 2]>,
}

impl Vectors {
    pub fn enter(&mut self, terms: &mut Terms, differing: &[Unit]) {
        self.contents.clear();
        self.contents
            .extend(differing.iter().map(|&unit| (unit, [(); 2].map(|()| terms.choice(&[])))));
    }

    pub fn contents(&mut self, terms: &mut Terms, unit: Unit) -> &mut [Term; 2] {
        self.contents.entry(unit).or_insert_with(|| [terms.input(Facts::ANY); 2])
    }

    /// Of a register that [`Vectors::contents`] has seen.
    pub fn get(&self, side: usize, unit: Unit) -> Term {
        self.contents[&unit][side]
    }

    /// In order.
    pub fn differing(&self) -> Vec<Unit> {
        let mut units: Vec<_> =
            self.contents.iter().filter(|(_, [a, b])| a != b).map(|(&unit, _)| unit).collect();
        units.sort_unstable();
        units
    }
}
