//! Regroups the sums whose carries vector code turns into numbers.
//!
//! ```text
//! v_add_co_u32 v0, vcc, v0, v2       ; v_add_co_u32 v0, vcc, v0, v2
//! v_cndmask_b32 v4, 0, 1, vcc        ; v_addc_co_u32 v1, vcc, v1, v3, vcc
//! v_add_u32 v1, v1, v3
//! v_add_u32 v1, v1, v4
//! ```

use super::program::Storage;
use crate::cfg::InstId;
use crate::edit::Editor;
use crate::ir::{Ssa, Use};
use crate::isa::{LaneOperation, Operation};
use crate::passes::Work;

pub fn run(editor: &mut Editor, work: &Work) {
    let ssa = &editor.ssa;
    let seeds: Vec<InstId> =
        work.ids.iter().copied().filter(|&id| has_its_carry_saved(ssa, id)).collect();
    if !seeds.is_empty() && editor.may_name_new_vectors() && editor.follow_vectors() {
        super::regroup_around(editor, seeds, Storage::Vector);
    }
}

/// Whether it is a vector add whose carry another instruction makes 0 or 1.
fn has_its_carry_saved(ssa: &Ssa, id: InstId) -> bool {
    let operation = |id| ssa.inst(id).op.meaning.map(|meaning| meaning.operation);
    let saves = |user: InstId| {
        let operands = ssa.inst(user).operands.iter();
        matches!(
            operation(user),
            Some(Operation::Lanes(LaneOperation::Select | LaneOperation::Add))
        ) && operands.filter(|operand| matches!(operand.value.bits(), Some(0 | 1))).count() == 2
    };
    operation(id).is_some_and(|it| matches!(it, Operation::Lanes(_)) && it.is_additive())
        && ssa.graph.results(id).flat_map(|it| ssa.graph.uses(it)).filter_map(Use::inst).any(saves)
}
