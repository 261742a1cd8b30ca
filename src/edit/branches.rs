//! Edits of branches.
//!
//! A branch that tests another register for the same condition, or goes because it led to the next
//! line, leaves the edges true enough, and passes through the gate like any other edit.
//!
//! One that sends control another way does not. The values cannot follow that, so such edits come
//! in one batch and are checked only for cost and hazards: the pass answers for where they lead.
//! The blocks are then cut afresh, just as they would be if the result were read again.

use smallvec::SmallVec;

use super::{Change, Cost, Editor, Permits, cost};
use crate::algebra::Term;
use crate::cfg::{BlockId, CodeEdit, InstId};
use crate::hazard::Monitor;
use crate::ir::Ssa;
use crate::isa::{Class, Inst};

/// How well the blocks and their values describe the code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Blocks {
    True,
    /// Some edge is left of a branch to the next line.
    TooMany,
    /// The values are those of the code before its branches were changed.
    Rerouted,
}

/// A branch that gets another test, and the condition under which it must still be taken.
pub(super) struct Retested {
    id: InstId,
    taken_when: Term,
}

impl Editor<'_> {
    /// Makes those transactions of branches that cost nothing and open no hazard, and drops what
    /// can then no longer be reached. Each must be right whichever of the others are made.
    pub fn reroute(&mut self, transactions: Vec<Vec<Change>>) {
        for changes in transactions {
            let is_permitted = changes.iter().all(|it| self.permits.allows_branch(&self.ssa, it));
            if is_permitted && self.apply_to_code(changes) {
                self.blocks = Blocks::Rerouted;
            }
        }
        if self.blocks == Blocks::Rerouted {
            self.end_round();
            self.drop_unreached_code();
        }
    }

    /// A transaction that leaves the values as they are.
    fn apply_to_code(&mut self, changes: Vec<Change>) -> bool {
        self.monitor();
        let attempt = |editor: &mut Self| {
            editor.edit_code(changes)?;
            editor.ssa.code.redirect_edges();
            editor.cure_hazards()?;
            cost::saving(&editor.ssa, Cost::default())
        };
        let Some(saving) = attempt(self) else {
            self.ssa.code.roll_back();
            self.monitor.get_mut().into_iter().for_each(Monitor::discard);
            return false;
        };
        self.savings += saving;
        self.record();
        self.monitor.get_mut().into_iter().for_each(Monitor::commit);
        self.ssa.code.commit();
        true
    }

    /// Effects stay, and so does code that the input never reached.
    fn drop_unreached_code(&mut self) {
        let code = &self.ssa.code;
        let mut is_reached = vec![false; code.flow.len()];
        let mut work = vec![BlockId::new(0)];
        while let Some(block) = work.pop() {
            if !std::mem::replace(&mut is_reached[block.index()], true) {
                work.extend(code.exits(block));
            }
        }
        // The last branch of the text keeps what follows from being taken for code.
        let last = code.flow.blocks().rev().find_map(|block| code.last(block));
        for block in code.flow.blocks().filter(|block| !is_reached[block.index()]) {
            let ssa = &self.ssa;
            let may_go = |&id: &InstId| {
                Some(id) != last && self.permits.is_loose(ssa, id) && has_no_effect(ssa, id)
            };
            let ids = ssa.code.ids_in(block).filter(may_go);
            let (branch, rest): (Vec<_>, Vec<_>) = ids.partition(|&id| ssa.inst(id).ends_block());
            // The hazard rules look at unreached code too, and may need its branch to stay.
            for ids in [rest, branch].into_iter().filter(|ids| !ids.is_empty()) {
                self.apply_to_code(ids.into_iter().map(Change::Delete).collect());
            }
        }
    }

    /// `None` if one of the changes makes a branch of what is no branch on a register.
    pub(super) fn retested(&mut self, changes: &[Change]) -> Option<SmallVec<[Retested; 1]>> {
        let mut retested = SmallVec::new();
        for change in changes {
            if let Change::Replace(id, new) = change
                && new.ends_block()
            {
                let taken_when = self.ssa.taken_when(&mut self.terms, *id)?;
                retested.push(Retested { id: *id, taken_when });
            }
        }
        Some(retested)
    }

    pub(super) fn tests_the_same(&mut self, retested: &[Retested]) -> Option<()> {
        let is_same =
            |it: &Retested| self.ssa.taken_when(&mut self.terms, it.id) == Some(it.taken_when);
        retested.iter().all(is_same).then_some(())
    }

    pub(super) fn note_dropped_branches(&mut self) {
        let code = &self.ssa.code;
        let drops_one =
            |edit: &CodeEdit| matches!(*edit, CodeEdit::Removed(id) if code.inst(id).ends_block());
        if code.pending().iter().any(drops_one) {
            self.blocks = Blocks::TooMany;
        }
    }

    /// Starts again from the code as it now is, without the labels that nothing names any more.
    /// Every id changes, and there are no values until they are built.
    pub(super) fn cut_blocks_afresh(&mut self) {
        // Hints are told by their ids, so they cannot wait for the end.
        self.update_hints();
        let Ssa { contract, ref code, reliance, .. } = self.ssa;
        let idle = contract.idle_labels(code.insts());
        let stays = |inst: &&Inst| inst.label.is_none_or(|label| !idle.contains(&label));
        let insts = self.arena.alloc_extend(code.insts().filter(stays).cloned());
        let fresh = Ssa::new(contract, insts, reliance);
        // The next build asks it which VGPRs have held spills.
        self.ssa.tracked = std::mem::replace(&mut self.ssa, fresh).tracked;
        self.permits = Permits::new(insts);
        self.monitor.take();
        self.blocks = Blocks::True;
    }
}

fn has_no_effect(ssa: &Ssa, id: InstId) -> bool {
    let inst = ssa.inst(id);
    ssa.is_pure(id)
        || ssa.is_lane_arithmetic(inst)
        || inst.is_plain_branch(ssa.target)
        || inst.class() == Class::Padding
}
