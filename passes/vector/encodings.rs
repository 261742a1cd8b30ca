//! Gives a vector instruction the short encoding, where its operands allow that in some order.
//!
//! ```text
//! v_add_u32_e64 v0, v1, s2              ; v_add_u32_e32 v0, s2, v1
//!
//! v_cmp_lt_u32_e32 vcc, v2, v3          ; v_cmp_ge_u32_e32 vcc, v2, v3
//! v_cndmask_b32_e64 v2, v4, 0, vcc      ; v_cndmask_b32_e32 v2, 0, v4, vcc
//! ```

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::algebra::has_plain_operands;
use crate::cfg::InstId;
use crate::edit::{Change, Editor};
use crate::ir::Ssa;
use crate::isa::{Format, Inst, LaneOperation, Meaning, Operation};
use crate::passes::Work;

/// Of a select's operands, the mask.
const MASK: usize = 3;

pub fn run(editor: &mut Editor, work: &Work) {
    work.vectors().each(editor, |editor, id| shorten(editor, id).or_else(|| invert(editor, id)));
}

fn shorten(editor: &mut Editor, id: InstId) -> Option<()> {
    let (ssa, old) = (&editor.ssa, editor.ssa.inst(id));
    if !old.may_be_shorter(ssa.target) || !ssa.computes_lanes(old) {
        return None;
    }
    let new = old.respelled(ssa.target, &[]).filter(|new| new.size < old.size)?;
    editor.apply(vec![Change::Replace(id, new)]).then_some(())
}

/// Negates an integer compare that only selects read, and swaps their sources. The short select
/// takes a constant only in its first.
fn invert(editor: &mut Editor, id: InstId) -> Option<()> {
    let (ssa, compare) = (&editor.ssa, editor.ssa.inst(id));
    let Meaning { operation: Operation::Lanes(LaneOperation::Compare(relation, sign)), wide } =
        compare.op.meaning?
    else {
        return None;
    };
    if compare.writes != ssa.target.vcc().set() || !is_bare(ssa, id) {
        return None;
    }
    let mut selects = IndexSet::<InstId, FxBuildHasher>::default();
    for found in ssa.graph.results(id).flat_map(|value| ssa.graph.uses(value)) {
        let (user, index) = found.operand()?;
        let is_select = ssa.inst(user).op.meaning == Some(Meaning::lanes(LaneOperation::Select));
        if !is_select || index != MASK || !is_bare(ssa, user) {
            return None;
        }
        selects.insert(user);
    }
    if !selects.iter().any(|&select| ssa.inst(select).op.format == Format::Vop3) {
        return None;
    }

    let values = |inst: &Inst| inst.operands.iter().map(|it| it.value).collect::<Vec<_>>();
    let operation = Operation::Lanes(LaneOperation::Compare(relation.negated(), sign));
    let negated = Inst::computing(ssa.target, Meaning { operation, wide }, &values(compare))?;
    let mut growth = i32::from(negated.size) - i32::from(compare.size);
    let mut changes = vec![Change::Replace(id, negated)];
    for select in selects {
        let mut swapped = values(ssa.inst(select));
        swapped.swap(1, 2);
        let new = Inst::computing(ssa.target, Meaning::lanes(LaneOperation::Select), &swapped)?;
        growth += i32::from(new.size) - i32::from(ssa.inst(select).size);
        changes.push(Change::Replace(select, new));
    }
    (growth < 0 && editor.apply(changes)).then_some(())
}

/// Whether its operands' values are all that there is to it.
fn is_bare(ssa: &Ssa, id: InstId) -> bool {
    let inst = ssa.inst(id);
    matches!(inst.op.format, Format::Vop | Format::Vop3)
        && has_plain_operands(inst)
        && ssa.computes_lanes(inst)
}
