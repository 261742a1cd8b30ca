//! What every slot holds in both versions, at one point.
//!
//! A state is kept for each edge that has been left and not yet joined, and branches may nest
//! thousands deep. So states share the parts in which they do not differ.

use std::rc::Rc;

use super::slots::Slot;
use super::{BEFORE, Side};
use crate::algebra::{LaneSet, Shown, Term, Terms};
use crate::isa::{Target, Unit, UnitSet};

const FAN_OUT: usize = 16;

/// The terms of one slot, by side.
type Both = [Term; 2];
type Row = [Both; FAN_OUT];
type Page = [Rc<Row>; FAN_OUT];

#[derive(Clone)]
pub struct State {
    pages: Vec<Rc<Page>>,
    /// The scalar units whose two terms are not the same.
    differing: UnitSet,
    pub shown: Shown,
}

impl State {
    /// The lanes of the earlier version's `exec`.
    pub fn active_lanes(&self, terms: &mut Terms, target: Target) -> LaneSet {
        let exec = [Unit::EXEC_LO, Unit::EXEC_HI].map(|unit| self.unit(BEFORE, unit));
        terms.mask_lanes(exec, target)
    }

    /// With zero in so many slots.
    pub fn new(slots: usize) -> State {
        let row = Rc::new([[Term::ZERO; 2]; FAN_OUT]);
        let page = Rc::new(std::array::from_fn(|_| Rc::clone(&row)));
        let pages = vec![page; slots.div_ceil(FAN_OUT * FAN_OUT)];
        State { pages, differing: UnitSet::EMPTY, shown: Shown::NOTHING }
    }

    pub fn both(&self, slot: Slot) -> Both {
        let index = slot.0 as usize;
        self.pages[index / (FAN_OUT * FAN_OUT)][index / FAN_OUT % FAN_OUT][index % FAN_OUT]
    }

    pub fn get(&self, side: Side, slot: Slot) -> Term {
        self.both(slot)[side]
    }

    pub fn unit(&self, side: Side, unit: Unit) -> Term {
        self.get(side, Slot::of(unit))
    }

    pub fn set(&mut self, side: Side, slot: Slot, term: Term) {
        let mut terms = self.both(slot);
        terms[side] = term;
        self.set_both(slot, terms);
    }

    pub fn set_both(&mut self, slot: Slot, terms: Both) {
        let index = slot.0 as usize;
        let page = Rc::make_mut(&mut self.pages[index / (FAN_OUT * FAN_OUT)]);
        Rc::make_mut(&mut page[index / FAN_OUT % FAN_OUT])[index % FAN_OUT] = terms;
        if index < Unit::SCALARS {
            let unit = UnitSet::of(Unit(index as u16));
            let [before, after] = terms;
            self.differing =
                if before == after { self.differing - unit } else { self.differing | unit };
        }
    }

    pub fn differing(&self) -> UnitSet {
        self.differing
    }

    /// Adds to `found`, in order, the slots that hold other terms in `other`.
    pub fn find_changes(&self, other: &State, found: &mut Vec<Slot>) {
        for (page, ours, theirs) in unshared(&self.pages, &other.pages) {
            for (row, ours, theirs) in unshared(ours, theirs) {
                let first = (page * FAN_OUT + row) * FAN_OUT;
                let changed = (0..FAN_OUT).filter(|&index| ours[index] != theirs[index]);
                found.extend(changed.map(|index| Slot((first + index) as u32)));
            }
        }
    }
}

/// The places at which two lists do not have the very same part.
fn unshared<'a, T>(a: &'a [Rc<T>], b: &'a [Rc<T>]) -> impl Iterator<Item = (usize, &'a T, &'a T)> {
    let parts = a.iter().zip(b).enumerate();
    parts.filter(|(_, (a, b))| !Rc::ptr_eq(a, b)).map(|(index, (a, b))| (index, &**a, &**b))
}
