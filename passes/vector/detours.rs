//! Keeps on the scalar unit what only passes through a VGPR.
//!
//! ```text
//! v_mov_b32 v1, s4                    ; removed
//! v_readfirstlane_b32 s2, v1          ; s_mov_b32 s2, s4
//!
//! v_cndmask_b32 v1, 0, 1, s[4:5]      ; removed
//! v_cmp_ne_u32 s[2:3], 1, v1          ; s_andn2_b64 s[2:3], exec, s[4:5]
//! ```

use smallvec::SmallVec;

use crate::algebra::Term;
use crate::cfg::InstId;
use crate::edit::{Change, Editor};
use crate::ir::{Ssa, Viewpoint};
use crate::isa::{Inst, LaneOperation, Logic, Meaning, Operation, Reg, Unit, Value};
use crate::passes::Work;
use crate::passes::local::fold;

pub fn run(editor: &mut Editor, work: &Work) {
    work.each(editor, |editor, id| {
        let Editor { ssa, terms, .. } = &*editor;
        if ssa.reads_first_lane(ssa.inst(id)) {
            // The value has a formula only if all active lanes agree, and some lane is active.
            let is_known = ssa.graph.results(id).all(|it| terms.is_uniform(ssa.term(it)));
            if is_known { fold::replace(editor, id) } else { None }
        } else {
            mask_made_again(editor, id)
        }
    });
}

fn lane_operation(ssa: &Ssa, id: InstId) -> Option<LaneOperation> {
    match ssa.inst(id).op.meaning?.operation {
        Operation::Lanes(operation) if ssa.computes_lanes(ssa.inst(id)) => Some(operation),
        _ => None,
    }
}

/// Replaces a compare of a select's result by logic on the select's mask.
fn mask_made_again(editor: &mut Editor, id: InstId) -> Option<()> {
    let Editor { ssa, terms, .. } = editor;
    let (LaneOperation::Compare(..), target) = (lane_operation(ssa, id)?, ssa.target) else {
        return None;
    };
    let is_select = |&maker: &InstId| lane_operation(ssa, maker) == Some(LaneOperation::Select);
    let select = ssa.graph.inputs(id).filter_map(|it| ssa.maker(it.value)).find(is_select)?;
    let to = ssa.inst(id).operands[0].reg().filter(|it| it.set() == ssa.inst(id).writes)?;
    let source = ssa.inst(select).operands.get(3)?.reg()?;
    let result = words_in(to, |unit| Some(ssa.term(ssa.result_in(id, unit)?)))?;
    let mask = words_in(source, |unit| Some(ssa.term(ssa.input_in(select, unit)?)))?;
    let [wanted, chosen] = [&result, &mask].map(|words| {
        terms.mask_lanes([words[0], words.get(1).copied().unwrap_or(Term::ZERO)], target)
    });

    // A compare gives 0 for the lanes that are not active.
    let active = ssa.active_lanes(terms, id)?;
    let logic = if wanted == chosen {
        None
    } else if wanted == terms.intersection(active, chosen) {
        Some(Logic::And)
    } else if wanted == terms.difference(active, chosen) {
        Some(Logic::AndNotSecond)
    } else {
        return None;
    };
    let holder = Value::Reg(*ssa.holders(&mask, Viewpoint::before(id)).first()?);
    let new = match logic {
        None => Inst::copy(target, to, holder)?,
        Some(_) if ssa.ranges.live_at(Unit::SCC, ssa.code.position(id)).is_some() => return None,
        Some(logic) => {
            let meaning = Meaning { operation: Operation::Logic(logic), wide: to.count == 2 };
            Inst::computing(target, meaning, &[Value::Reg(to), Value::Reg(target.exec()), holder])?
        }
    };
    let mut changes = vec![Change::Replace(id, new)];
    let is_only_compared = |value| ssa.graph.uses(value).all(|found| found.inst() == Some(id));
    // The select's slot may have to pay for a wait.
    if ssa.graph.results(select).all(is_only_compared) {
        changes.push(Change::Delete(select));
    }
    editor.apply(changes).then_some(())
}

fn words_in(reg: Reg, term: impl Fn(Unit) -> Option<Term>) -> Option<SmallVec<[Term; 2]>> {
    reg.units().map(term).collect()
}
