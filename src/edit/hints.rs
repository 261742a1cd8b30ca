//! Brings the `s_delay_alu` hints up to date, between rounds.

use super::{Change, Cost, Editor};
use crate::cfg::CodeEdit;
use crate::hazard::{self, HintEdit};
use crate::isa::{Class, Inst};

impl Editor<'_> {
    /// What the hints for the pending edits' vector code will cost, less what goes with the old.
    pub(super) fn hint_reserve(&self) -> Cost {
        let code = &self.ssa.code;
        let is_vector = |edit: &&CodeEdit| code.inst(edit.id()).class() == Class::Vector;
        if !self.permits.has_delay_hints || !code.pending().iter().any(|edit| is_vector(&edit)) {
            return Cost::default();
        }
        let (mut new_code, mut lost_halves) = (Vec::new(), 0);
        for &edit in code.pending().iter().filter(is_vector) {
            match edit {
                CodeEdit::Inserted(id) => new_code.push(code.inst(id)),
                CodeEdit::Removed(id) => {
                    let above = id.index().checked_sub(1).and_then(|at| code.input.get(at));
                    lost_halves += usize::from(above.is_some_and(|it| it.class() == Class::Delay));
                }
                CodeEdit::Replaced { .. } => {}
            }
        }
        let hints = if new_code.is_empty() {
            hazard::new_stalls(code)
        } else {
            // Its first instruction, and the one after its last, may each need a half too.
            (hazard::stalls_in(&new_code) + 2).saturating_sub(lost_halves).div_ceil(2)
        } as i32;
        Cost { instructions: hints, bytes: 4 * hints, ..Cost::default() }
    }

    /// Rewrites the hints that the edits have made untrue, and gives new vector code its own.
    /// What the edits saved pays for them.
    pub(super) fn update_hints(&mut self) {
        if !self.permits.has_delay_hints {
            return;
        }
        self.pass = "delay-hints";
        let target = self.ssa.target;
        let change = |edit: HintEdit| {
            Some(match edit {
                HintEdit::Delete(id) => Change::Delete(id),
                HintEdit::Set(id, bits) => Change::Replace(id, Inst::delay_hint(target, bits)?),
                HintEdit::Insert(place, bits) => {
                    Change::Insert(place, Inst::delay_hint(target, bits)?)
                }
            })
        };
        for group in hazard::hint_edits(&self.ssa.code) {
            let Some(changes) = group.into_iter().map(change).collect() else { continue };
            // A hint that cannot be changed costs a cycle at worst, and never a result.
            self.apply_within(changes, self.savings);
        }
    }
}
