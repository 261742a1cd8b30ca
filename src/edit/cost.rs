//! What code costs, in the measures in which no function may grow.

use std::ops::{Add, AddAssign, Sub};

use smallvec::SmallVec;

use crate::cfg::{CodeEdit, InstId, LoopId};
use crate::ir::Ssa;
use crate::isa::{Class, Inst};

/// Or a difference of costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    /// Cycles of issue: each wait state of an `s_nop` is one, and a hint or a clause none.
    pub slots: i32,
    pub instructions: i32,
    pub bytes: i32,
    /// 32-bit vector multiplies, which most processors run at a quarter of the rate.
    pub multiplies: i32,
}

impl Cost {
    pub fn of(inst: &Inst) -> Cost {
        let slots = match inst.class() {
            Class::Delay | Class::Clause => 0,
            _ => inst.nop_states().unwrap_or(1).into(),
        };
        let multiplies = inst.op.meaning.map_or(0, |it| it.vector_multiplies().into());
        Cost { slots, instructions: 1, bytes: inst.size.into(), multiplies }
    }

    pub fn of_all<'i>(insts: impl IntoIterator<Item = &'i Inst>) -> Cost {
        insts.into_iter().fold(Cost::default(), |total, inst| total + Cost::of(inst))
    }

    /// Whether it is below zero in no measure.
    pub fn is_no_loss(self) -> bool {
        self.slots >= 0 && self.instructions >= 0 && self.bytes >= 0 && self.multiplies >= 0
    }
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        Cost {
            slots: self.slots + other.slots,
            instructions: self.instructions + other.instructions,
            bytes: self.bytes + other.bytes,
            multiplies: self.multiplies + other.multiplies,
        }
    }
}

impl Sub for Cost {
    type Output = Cost;

    fn sub(self, other: Cost) -> Cost {
        Cost {
            slots: self.slots - other.slots,
            instructions: self.instructions - other.instructions,
            bytes: self.bytes - other.bytes,
            multiplies: self.multiplies - other.multiplies,
        }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Cost) {
        *self = *self + other;
    }
}

/// What the pending edits save. `None` if the function would grow by more than `allowance`, or a
/// loop would take more slots for the sake of the code around it.
pub fn saving(ssa: &Ssa, allowance: Cost) -> Option<Cost> {
    let mut total = Cost::default();
    let mut slots_by_loop = SmallVec::<[(LoopId, i32); 2]>::new();
    // Padding may be made stronger more than once, so an edit's result is what the next one found.
    let mut replaced_later = SmallVec::<[(InstId, &Inst); 2]>::new();
    for &edit in ssa.code.pending().iter().rev() {
        let later = replaced_later.iter().rfind(|&&(id, _)| id == edit.id());
        let now = Cost::of(later.map_or(ssa.inst(edit.id()), |&(_, found)| found));
        if let CodeEdit::Replaced { id, old } = edit
            && old.class() == Class::Padding
        {
            replaced_later.push((id, old));
        }
        let saved = match edit {
            CodeEdit::Removed(_) => now,
            CodeEdit::Replaced { old, .. } => Cost::of(old) - now,
            CodeEdit::Inserted(_) => Cost::default() - now,
        };
        total += saved;
        if let Some(id) = ssa.loops.innermost(ssa.code.block(edit.id()))
            && saved.slots != 0
        {
            match slots_by_loop.iter_mut().find(|(known, _)| *known == id) {
                Some((_, slots)) => *slots += saved.slots,
                None => slots_by_loop.push((id, saved.slots)),
            }
        }
    }
    let saved_within = |outer: LoopId| -> i32 {
        let inside = slots_by_loop.iter().filter(|&&(inner, _)| ssa.loops.encloses(outer, inner));
        inside.map(|&(_, slots)| slots).sum()
    };
    let loop_grows = slots_by_loop.iter().any(|&(id, slots)| slots < 0 && saved_within(id) < 0);
    ((total + allowance).is_no_loss() && !loop_grows).then_some(total)
}
