//! What no edit may touch, whatever the values say.

use rustc_hash::FxHashSet;

use super::Change;
use crate::cfg::{InstId, Place};
use crate::hazard;
use crate::ir::Ssa;
use crate::isa::{Class, Inst, LaneMove, Marks, Operand};

pub struct Permits {
    /// What an `s_clause` covers. It counts instructions, so none may come or go there.
    in_clause: FxHashSet<InstId>,
    /// `s_set_vgpr_msb` occurs, so what a new vector operand names would depend on its place.
    selects_vector_banks: bool,
    pub has_delay_hints: bool,
}

impl Permits {
    pub fn new(input: &[Inst]) -> Permits {
        let mut permits = Permits {
            in_clause: FxHashSet::default(),
            selects_vector_banks: false,
            has_delay_hints: false,
        };
        for (at, inst) in input.iter().enumerate() {
            match inst.class() {
                Class::Clause => {
                    permits.in_clause.extend(hazard::covered(input, at).map(InstId::new))
                }
                Class::Delay => permits.has_delay_hints = true,
                Class::Effect => permits.selects_vector_banks |= inst.op.selects_vector_banks(),
                _ => {}
            }
        }
        permits
    }

    pub fn may_name_new_vectors(&self) -> bool {
        !self.selects_vector_banks
    }

    pub fn allows(&self, ssa: &Ssa, change: &Change) -> bool {
        match change {
            Change::Delete(id) if ssa.code.leads_to_next_line(*id) => {
                self.allows_branch(ssa, change)
            }
            Change::Replace(id, new) if new.class() == Class::CondBranch => {
                new.label == ssa.inst(*id).label && self.allows_branch(ssa, change)
            }
            Change::Rerun(id) => is_replaceable(ssa, *id),
            Change::Delete(id) => !self.in_clause.contains(id) && is_replaceable(ssa, *id),
            Change::Replace(id, new) => {
                is_replaceable(ssa, *id)
                    && is_only_values(ssa, new)
                    && self.may_stand_for(ssa, new, Some(ssa.inst(*id)))
            }
            Change::Rewrite(id, new) => {
                let old = ssa.inst(*id);
                let is_same_operation = new.op.family == old.op.family
                    || ssa.is_removable(old) && new.op.meaning.is_some_and(|it| it.is_copy());
                // A constant lane would make a spill register of its VGPR, in this version alone.
                let [was_spill, is_spill] =
                    [old, new].map(|it| LaneMove::of(it, ssa.target).is_some());
                is_editable(ssa, *id)
                    && is_same_operation
                    && (was_spill || !is_spill)
                    && self.may_stand_for(ssa, new, Some(old))
            }
            Change::Insert(place, new) => {
                self.is_open(ssa, *place)
                    && is_only_values(ssa, new)
                    && self.may_stand_for(ssa, new, None)
            }
        }
    }

    /// Whether a change concerns nothing but a branch that may be changed.
    pub fn allows_branch(&self, ssa: &Ssa, change: &Change) -> bool {
        let is_plain = |inst: &Inst| inst.is_plain_branch(ssa.target);
        let is_changeable = |id| is_plain(ssa.inst(id)) && self.is_loose(ssa, id);
        match change {
            Change::Delete(id) => is_changeable(*id),
            Change::Replace(id, new) => is_changeable(*id) && is_plain(new),
            Change::Insert(place @ Place::End(_), new) => {
                self.is_open(ssa, *place) && is_plain(new)
            }
            _ => false,
        }
    }

    /// Whether an instruction may go, if nothing depends on what it does.
    pub fn is_loose(&self, ssa: &Ssa, id: InstId) -> bool {
        is_editable(ssa, id) && !self.in_clause.contains(&id)
    }

    /// Whether an instruction may be put here.
    pub fn is_open(&self, ssa: &Ssa, place: Place) -> bool {
        let code = &ssa.code;
        let block = code.block_at(place);
        let range = code.flow.range(block);
        let below = match place {
            Place::Before(id) => Some(id),
            Place::End(_) => (range.end < code.input.len()).then(|| InstId::new(range.end)),
        };
        let above = code.above(place).or(range.start.checked_sub(1).map(InstId::new));
        let is_frozen = |id: InstId| code.inst(id).marks.contains(Marks::FROZEN);
        // Frozen code counts on its distances, from the function's start too.
        let splits_frozen = below.is_some_and(is_frozen) && above.is_none_or(is_frozen);
        let is_outside_block = match place {
            Place::Before(id) => code.inst(id).class() == Class::Label,
            Place::End(_) => code.last(block).is_some_and(|last| code.inst(last).ends_block()),
        };
        !splits_frozen
            && !is_outside_block
            && !below.is_some_and(|id| self.in_clause.contains(&id))
            && code.flow.rank(block).is_some()
    }

    /// Whether the registers that `new` names, and `old` did not, are the function's to use.
    fn may_stand_for(&self, ssa: &Ssa, new: &Inst, old: Option<&Inst>) -> bool {
        let writable = old.map_or(ssa.tracked.writable, |old| ssa.tracked.writable | old.writes);
        let keeps_banks = || {
            let vectors = |inst: &Inst| -> Vec<_> {
                inst.operands.iter().filter_map(Operand::reg).filter(|it| !it.is_scalar()).collect()
            };
            new.class() != Class::Vector || old.is_some_and(|old| vectors(old) == vectors(new))
        };
        let is_own = |unit| {
            ssa.tracked.writable_vectors.contains(unit)
                || old.is_some_and(|old| old.vector_results().any(|it| it == unit))
        };
        writable.covers(new.writes)
            && new.vector_results().all(is_own)
            && ssa.tracked.scalars.covers(new.reads)
            && (!self.selects_vector_banks || keeps_banks())
    }
}

fn is_editable(ssa: &Ssa, id: InstId) -> bool {
    let inst = ssa.inst(id);
    !ssa.code.is_removed(id)
        && !inst.marks.contains(Marks::FROZEN)
        && !ssa.contract.is_barrier(inst)
        // Whether a jump is a return depends on the register that it names.
        && inst.class() != Class::Jump
        // Code that the entry does not reach has no values to check.
        && ssa.code.flow.rank(ssa.code.block(id)).is_some()
}

fn is_replaceable(ssa: &Ssa, id: InstId) -> bool {
    is_editable(ssa, id) && is_only_values(ssa, ssa.inst(id))
}

/// Whether the checks of values and of hazards see all that an instruction does.
fn is_only_values(ssa: &Ssa, inst: &Inst) -> bool {
    ssa.is_removable(inst) || matches!(inst.class(), Class::Padding | Class::Delay)
}
