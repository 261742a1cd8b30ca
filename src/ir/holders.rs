//! Which registers hold a term at some place.

use smallvec::SmallVec;

use super::{Point, Ssa, ValueId};
use crate::algebra::{Term, Terms};
use crate::cfg::{InstId, Place};
use crate::isa::{Reg, Unit, Value};

/// How far back a register that is not live is followed, in blocks.
pub(super) const MAX_BLOCKS: usize = 32;

/// A place, in the code as it would be without some instructions.
#[derive(Clone, Copy)]
pub struct Viewpoint<'s> {
    pub place: Place,
    pub without: &'s [InstId],
}

impl Viewpoint<'_> {
    pub fn before(id: InstId) -> Viewpoint<'static> {
        Viewpoint { place: Place::Before(id), without: &[] }
    }
}

struct HolderLink {
    unit: Unit,
    /// More than one value has had the term in this unit.
    recurs: bool,
    earlier: u32,
}

/// By term: the units that have ever held it, which are the only ones worth a look.
#[derive(Default)]
pub(super) struct HolderIndex {
    /// By term: its latest link, counted from 1, or 0.
    latest: Vec<u32>,
    links: Vec<HolderLink>,
}

impl HolderIndex {
    pub fn add(&mut self, term: Term, unit: Unit) {
        let known = self.indices(term).find(|&index| self.links[index].unit == unit);
        if let Some(known) = known {
            self.links[known].recurs = true;
            return;
        }
        if self.latest.len() <= term.index() {
            self.latest.resize(term.index() + 1, 0);
        }
        self.links.push(HolderLink { unit, recurs: false, earlier: self.latest[term.index()] });
        self.latest[term.index()] = self.links.len() as u32;
    }

    fn indices(&self, term: Term) -> impl Iterator<Item = usize> + use<'_> {
        let index = |number: u32| (number as usize).checked_sub(1);
        let latest = self.latest.get(term.index()).and_then(|&number| index(number));
        std::iter::successors(latest, move |&known| index(self.links[known].earlier))
    }

    pub fn units(&self, term: Term) -> impl Iterator<Item = Unit> {
        self.links(term).map(|link| link.unit)
    }

    /// Whether more than one value has had the term.
    pub fn is_common(&self, term: Term) -> bool {
        self.links(term).enumerate().any(|(earlier, link)| earlier > 0 || link.recurs)
    }

    fn links(&self, term: Term) -> impl Iterator<Item = &HolderLink> {
        self.indices(term).map(|index| &self.links[index])
    }
}

impl Ssa<'_> {
    pub(super) fn note_holder(&mut self, terms: &Terms, unit: Unit, term: Term) {
        if unit.is_scalar() {
            self.holder_index.add(term, unit);
        } else if self.tracked.vectors.contains(unit) {
            self.vector_index.add(terms.top_layer(term), unit);
        }
    }

    /// Whether some other scalar register has this value's term, somewhere.
    pub fn is_repeated(&self, value: ValueId) -> bool {
        let is_other = |link: &HolderLink| link.unit != self.unit(value) && link.unit != Unit::SCC;
        self.holder_index.links(self.term(value)).any(is_other)
    }

    /// Whether some other value of the same scalar unit has this value's term, somewhere.
    pub fn recurs_in_its_unit(&self, value: ValueId) -> bool {
        let mut links = self.holder_index.links(self.term(value));
        links.any(|link| link.unit == self.unit(value) && link.recurs)
    }

    /// The value in a unit, if it was live or written in this block on the way to the viewpoint.
    /// It may be the result of one of the instructions that are left out, in another block.
    pub fn value_at(&self, unit: Unit, view: Viewpoint) -> Option<ValueId> {
        let mut point = self.point(view.place);
        loop {
            let value = self.latest_in_block(unit, point)?.value;
            match self.maker(value) {
                Some(maker) if view.without.contains(&maker) => {
                    let earlier = self.point(Place::Before(maker));
                    if earlier.block != point.block {
                        return Some(value);
                    }
                    point = earlier;
                }
                _ => return Some(value),
            }
        }
    }

    /// The term in a unit, where this block shows it.
    pub fn term_at(&self, unit: Unit, view: Viewpoint) -> Option<Term> {
        let value = self.value_at(unit, view).filter(|&value| self.stays(value, view))?;
        Some(self.term(value))
    }

    /// Whether a unit holds a term on every path to the viewpoint.
    pub fn holds(&self, unit: Unit, term: Term, view: Viewpoint) -> bool {
        match self.value_at(unit, view) {
            Some(value) => self.term(value) == term && self.stays(value, view),
            None => self.arrives(unit, term, view),
        }
    }

    /// Whether a term comes from the blocks above, in a unit that is dead in this one.
    fn arrives(&self, unit: Unit, term: Term, view: Viewpoint) -> bool {
        let Point { block, .. } = self.point(view.place);
        self.holder_index.links(term).any(|link| link.unit == unit)
            && self
                .inflow(unit, block, term, MAX_BLOCKS, |_, option| option)
                .is_some_and(|inflow| inflow.sources().all(|value| self.stays(value, view)))
    }

    pub(super) fn stays(&self, value: ValueId, view: Viewpoint) -> bool {
        self.maker(value).is_none_or(|maker| !view.without.contains(&maker))
    }

    /// The scalar registers that hold these words, the one that has held them longest first.
    pub fn holders(&self, words: &[Term], view: Viewpoint) -> SmallVec<[Reg; 4]> {
        let candidates =
            self.holder_index.links(words[0]).map(|link| Reg::new(link.unit, words.len() as u8));
        let mut regs: SmallVec<[Reg; 4]> = candidates
            .filter(|&reg| self.target.can_name(reg) && self.readable().covers(reg.set()))
            .filter(|reg| reg.units().zip(words).all(|(unit, &word)| self.holds(unit, word, view)))
            .collect();
        if regs.len() > 1 {
            let written = |unit| self.value_at(unit, view).map(|it| self.def_point(it).position);
            regs.sort_by_cached_key(|&reg| (reg.units().map(written).max(), reg));
        }
        regs
    }
}

impl Terms {
    /// One word or two as an operand, if they are constant.
    pub fn constant_operand(&self, words: &[Term]) -> Option<Value> {
        match *words {
            [word] => Some(Value::Const([self.bits(word)?, 0])),
            [low, high] => Some(Value::Const([self.bits(low)?, self.bits(high)?])),
            _ => None,
        }
    }
}
