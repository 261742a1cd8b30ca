//! Drops the skip over code that costs less than the branch, and does nothing without lanes.
//!
//! ```text
//!     s_and_saveexec_b64 s[2:3], vcc
//!     s_cbranch_execz .L1               ; removed
//!     v_mov_b32 v1, 0
//! .L1:
//! ```

use super::{are_dead_at, below, branch_of};
use crate::algebra::Terms;
use crate::cfg::{BlockId, InstId};
use crate::edit::{Change, Editor};
use crate::ir::Ssa;
use crate::isa::{BranchCondition, Class, UnitSet};
use crate::passes::Work;

/// A branch that is taken refills the instruction buffer, which takes longer than this many issues.
const MAX_SKIPPED: usize = 3;

pub fn run(editor: &mut Editor, work: &Work) {
    let Editor { ssa, terms, .. } = editor;
    if work.is_whole {
        let skips = ssa.code.flow.order.iter().filter_map(|&it| needless_skip(ssa, terms, it));
        let plans = skips.map(|id| vec![Change::Delete(id)]).collect();
        editor.reroute(plans);
    }
}

fn needless_skip(ssa: &Ssa, terms: &mut Terms, block: BlockId) -> Option<InstId> {
    let (code, id) = (&ssa.code, branch_of(ssa, block)?);
    let (skip, skipped) = (ssa.inst(id), below(block));
    let without_lanes = BranchCondition { tested: ssa.target.exec(), taken_if_zero: true };
    if skip.branch_condition(ssa.target) != Some(without_lanes) || !code.adjoins(skipped, skip) {
        return None;
    }
    let body = || code.ids_in(skipped).filter(|&id| ssa.inst(id).class() != Class::Delay);
    if body().nth(MAX_SKIPPED).is_some() {
        return None;
    }
    let tested = ssa.active_lanes(terms, id)?;
    let mut written = UnitSet::EMPTY;
    for id in body() {
        let inst = ssa.inst(id);
        // Memory is slow even without lanes, and a lane read does not ask for any.
        let is_idle = ssa.is_lane_arithmetic(inst)
            && inst.is_full_rate()
            && ssa.active_lanes(terms, id).is_some_and(|lanes| terms.is_subset(lanes, tested));
        if !is_idle && !ssa.is_pure(id) {
            return None;
        }
        written |= inst.writes;
    }
    are_dead_at(ssa, written, code.flow.aim(skip)?).then_some(id)
}
