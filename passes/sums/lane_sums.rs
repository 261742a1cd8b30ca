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
use crate::isa::{LaneOperation, Logic, Operand, Operation};
use crate::passes::Work;

pub fn run(editor: &mut Editor, work: &Work) {
    let ssa = &editor.ssa;
    let seeds: Vec<InstId> =
        work.ids.iter().copied().filter(|&id| has_its_carry_saved(ssa, id)).collect();
    if !seeds.is_empty() && editor.may_name_new_vectors() {
        super::regroup_around(editor, seeds, Storage::Vector);
    }
}

/// Whether it is a vector add whose carry another instruction makes 0 or 1.
pub(super) fn has_its_carry_saved(ssa: &Ssa, id: InstId) -> bool {
    is_vector_add(ssa, id) && mask_readers(ssa, id).any(|user| widens_a_bit(ssa, user))
}

/// Whether a vector add takes the mask that an instruction writes as its carry, or a select makes
/// that 0 or 1.
pub(super) fn has_its_mask_added(ssa: &Ssa, id: InstId) -> bool {
    mask_readers(ssa, id).any(|user| is_vector_add(ssa, user) || widens_a_bit(ssa, user))
}

/// The readers of an instruction's mask, and of its union with another: where a limb is added in
/// two steps, that is the carry.
fn mask_readers(ssa: &Ssa, id: InstId) -> impl Iterator<Item = InstId> {
    let readers = |id| {
        let masks = ssa.graph.results(id).filter(|&value| ssa.unit(value).is_scalar());
        masks.flat_map(|value| ssa.graph.uses(value)).filter_map(Use::inst)
    };
    let unions = readers(id).filter(|&it| operation(ssa, it) == Some(Operation::Logic(Logic::Or)));
    readers(id).chain(unions.flat_map(readers))
}

fn operation(ssa: &Ssa, id: InstId) -> Option<Operation> {
    ssa.inst(id).op.meaning.map(|meaning| meaning.operation)
}

fn is_vector_add(ssa: &Ssa, id: InstId) -> bool {
    operation(ssa, id).is_some_and(|it| matches!(it, Operation::Lanes(_)) && it.is_additive())
}

/// Whether it makes a bit a word: by a choice of 0 or else 1 or -1, or as a carry or a borrow that
/// goes into nothing.
fn widens_a_bit(ssa: &Ssa, id: InstId) -> bool {
    let is_tiny = |operand: &&Operand| {
        operand.value.bits().is_some_and(|bits| matches!(bits as u32, 0 | 1 | u32::MAX))
    };
    (is_vector_add(ssa, id) || operation(ssa, id) == Some(Operation::Lanes(LaneOperation::Select)))
        && ssa.inst(id).operands.iter().filter(is_tiny).count() == 2
}
