//! What the branches have shown on the way to each block, and what that makes of terms.
//!
//! Such a fact holds wherever a value of the block can be read, so it may go into the value's term.

use super::numbering::Scope;
use super::{Role, Ssa, Use, User, ValueId};
use crate::algebra::{Decisions, Shown, Term, Terms, Test};
use crate::cfg::{BlockId, InstId};
use crate::isa::{BranchCondition, Unit};

/// What the terms of scalar registers may rest on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reliance {
    /// They would hold even if a branch went against its condition.
    Values,
    /// Which way each branch went, and which lanes each mask has.
    Branches,
}

impl Ssa<'_> {
    pub fn shown_at(&self, block: BlockId) -> Shown {
        self.shown[block.index()]
    }

    /// What is shown when control goes from one block to another.
    pub fn shown_on_edge(&self, terms: &mut Terms, from: BlockId, to: BlockId) -> Shown {
        let shown = self.shown_at(from);
        if self.reliance == Reliance::Values || self.code.flow.successors(from).count() != 2 {
            return shown;
        }
        let Some((condition, test)) = self.code.last(from).and_then(|it| self.test(terms, it))
        else {
            return shown;
        };
        let is_taken = to.index() != from.index() + 1;
        terms.shown_after(shown, test, is_taken != condition.taken_if_zero)
    }

    /// What was decided on each way into a block, in the order in which a phi has its inputs.
    pub(super) fn decisions_into(
        &self,
        terms: &mut Terms,
        block: BlockId,
        phi: ValueId,
    ) -> Vec<Decisions> {
        let decided = |input: Use| match input.role {
            Role::Incoming(from) => self.shown_on_edge(terms, from, block).decisions,
            _ => Decisions::NONE,
        };
        self.graph.inputs_of(User::Value(phi)).map(decided).collect()
    }

    /// Works out what is shown at the start of a block, once those that lead forward to it have
    /// their terms.
    pub(super) fn enter_block(&mut self, terms: &mut Terms, block: BlockId) {
        let flow = &self.code.flow;
        let mut on_all = None;
        for from in flow.predecessors(block).filter(|&from| !flow.is_back_edge(from, block)) {
            let shown = self.shown_on_edge(terms, from, block);
            on_all = Some(on_all.map_or(shown, |known| terms.shown_on_both(known, shown)));
        }
        let on_entry = on_all.unwrap_or(Shown::NOTHING);
        self.shown[block.index()] = match self.loops.headed_by(block) {
            None => on_entry,
            Some(id) if self.loops[id].is_reducible => {
                Shown { occupied: on_entry.occupied, ..Shown::NOTHING }
            }
            // A second way into the loop need not have passed the same branch.
            Some(_) => Shown::NOTHING,
        };
    }

    /// [`Terms::canonical`] in a block, as far as that may be relied on.
    pub fn canonical(&self, terms: &mut Terms, block: BlockId, unit: Unit, term: Term) -> Term {
        match self.reliance {
            Reliance::Values => term,
            Reliance::Branches => terms.canonical(unit, term, self.shown_at(block), self.target),
        }
    }

    /// The condition under which a branch on a register is taken.
    pub fn taken_when(&self, terms: &mut Terms, id: InstId) -> Option<Term> {
        let (condition, Test { is_nonzero, .. }) = self.test(terms, id)?;
        Some(if condition.taken_if_zero { terms.negate(is_nonzero) } else { is_nonzero })
    }

    fn test(&self, terms: &mut Terms, id: InstId) -> Option<(BranchCondition, Test)> {
        let condition = self.inst(id).branch_condition(self.target)?;
        if self.scope == Scope::Masks && condition.tested != self.target.exec() {
            return None;
        }
        let mut words = [Term::ZERO; 2];
        for (word, unit) in words.iter_mut().zip(condition.tested.units()) {
            *word = self.term(self.input_in(id, unit)?);
        }
        let shown = self.shown_at(self.code.block(id));
        Some((condition, terms.test(condition.tested, words, shown, self.target)))
    }
}
