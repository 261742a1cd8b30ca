//! What the active lanes of one version hold, for as long as `exec` stays the same.
//!
//! Most values of a vector register are overwritten before `exec` changes. They are kept here and
//! never become layers of the register's slot.

use super::Side;
use super::slots::Slot;
use super::state::State;
use crate::algebra::{LaneSet, Pair, Term, Terms};
use crate::isa::{Target, Unit};

#[derive(Clone, Copy)]
enum Contents {
    /// Only the slot knows.
    Unread,
    Read(Term),
    /// The slot does not have this yet.
    Written(Term),
}

pub struct ActiveLanes {
    side: Side,
    /// The words of `exec` that `lanes` was worked out from.
    exec: Pair,
    lanes: LaneSet,
    /// By unit.
    contents: Vec<Contents>,
    /// The units that are not `Unread`.
    known: Vec<Unit>,
}

impl ActiveLanes {
    /// For vector registers below `end`.
    pub fn new(side: Side, end: usize) -> ActiveLanes {
        let contents = vec![Contents::Unread; end];
        ActiveLanes { side, exec: [Term::ZERO; 2], lanes: LaneSet::NONE, contents, known: vec![] }
    }

    /// The lanes that are active now. It must be called before `read` and `write` whenever `exec`
    /// may have changed.
    pub fn update(&mut self, terms: &mut Terms, state: &mut State, target: Target) -> LaneSet {
        let exec = [Unit::EXEC_LO, Unit::EXEC_HI].map(|unit| state.unit(self.side, unit));
        if exec != self.exec {
            let lanes = terms.mask_lanes(exec, target);
            if lanes != self.lanes {
                self.flush(terms, state);
            }
            (self.exec, self.lanes) = (exec, lanes);
        }
        self.lanes
    }

    pub fn read(&mut self, terms: &mut Terms, state: &State, unit: Unit) -> Term {
        match self.contents[unit.index()] {
            Contents::Read(value) | Contents::Written(value) => value,
            Contents::Unread => {
                let value = terms.read_lanes(state.unit(self.side, unit), self.lanes);
                self.contents[unit.index()] = Contents::Read(value);
                self.known.push(unit);
                value
            }
        }
    }

    pub fn write(&mut self, unit: Unit, value: Term) {
        if matches!(self.contents[unit.index()], Contents::Unread) {
            self.known.push(unit);
        }
        self.contents[unit.index()] = Contents::Written(value);
    }

    /// Brings every slot up to date.
    pub fn flush(&mut self, terms: &mut Terms, state: &mut State) {
        while let Some(unit) = self.known.pop() {
            self.flush_unit(terms, state, unit);
        }
    }

    /// Brings one slot up to date, so that all of its lanes may be read or changed.
    pub fn flush_unit(&mut self, terms: &mut Terms, state: &mut State, unit: Unit) {
        let contents = std::mem::replace(&mut self.contents[unit.index()], Contents::Unread);
        if let Contents::Written(value) = contents {
            let whole = terms.write_lanes(self.lanes, value, state.unit(self.side, unit));
            state.set(self.side, Slot::of(unit), whole);
        }
    }
}
