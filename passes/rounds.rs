//! Goes round the passes until none finds anything more.
//!
//! A whole round shows each pass the whole function. Short rounds then show it only what lies near
//! the latest edits. The last round is a whole one, on values built afresh, and changes nothing:
//! that is just what a second run would do, so a second run finds nothing. A round ends early
//! once a pass has sent control another way or given up registers, as the values must then be built
//! afresh.

use super::{Pass, Work};
use crate::cfg::InstId;
use crate::edit::Editor;
use crate::ir::{Budget, Ssa};
use crate::isa::{Class, LaneMove};

/// Each pass may take this many steps on a function, and so many more for each instruction.
const STEPS_PER_FUNCTION: usize = 2_000_000;
const STEPS_PER_INSTRUCTION: usize = 100;
/// Compiler output takes two or three, and a few more that end early.
const MAX_WHOLE_ROUNDS: usize = 32;

/// Optimizes a function. If work ran out before it was done, says where.
pub fn run_rounds(editor: &mut Editor, passes: &[&Pass]) -> Option<String> {
    let steps = STEPS_PER_FUNCTION + STEPS_PER_INSTRUCTION * editor.ssa.code.input.len();
    let mut budgets: Vec<Budget> = passes.iter().map(|_| Budget::new(steps)).collect();
    let mut run_round = |editor: &mut Editor, ids: Vec<InstId>, is_whole: bool| {
        let ssa = &editor.ssa;
        let is_vector = |&id: &InstId| ssa.inst(id).class() == Class::Vector;
        let mut vector_ids = Vec::new();
        if ssa.tracked.has_vectors() {
            vector_ids.extend(ids.iter().copied().filter(is_vector));
        }
        let ids: Vec<InstId> = ids.into_iter().filter(|&id| is_of_interest(ssa, id)).collect();
        let work = Work { ids: &ids, vector_ids: &vector_ids, is_whole };
        for (pass, budget) in passes.iter().zip(&mut budgets) {
            if !editor.awaits_rebuild() && budget.spend(ids.len() / 8) {
                editor.pass = pass.name;
                std::mem::swap(budget, &mut editor.ssa.budget);
                (pass.run)(editor, &work);
                std::mem::swap(budget, &mut editor.ssa.budget);
            }
        }
    };

    let mut has_settled = false;
    for round in 0..MAX_WHOLE_ROUNDS {
        if round > 0 {
            editor.rebuild();
        }
        editor.follow_vectors();
        let code = &editor.ssa.code;
        let reachable = code.flow.order.iter().flat_map(|&block| code.ids_in(block));
        let ids = reachable.collect();
        run_round(editor, ids, true);
        has_settled = editor.neighbours.is_empty() && !editor.awaits_rebuild();
        if has_settled {
            break;
        }
        while !editor.neighbours.is_empty() && !editor.awaits_rebuild() {
            let (mut ids, ssa) = (std::mem::take(&mut editor.neighbours), &editor.ssa);
            ids.retain(|&id| !ssa.code.is_removed(id));
            let rank = |id| ssa.code.flow.rank(ssa.code.block(id));
            ids.sort_unstable_by_key(|&id| (rank(id), ssa.code.position(id)));
            ids.dedup();
            run_round(editor, ids, false);
        }
    }
    editor.update_hints();

    let spent = passes.iter().zip(&budgets).filter(|(_, budget)| budget.is_spent());
    let names: Vec<_> = spent.map(|(pass, _)| format!("`{}`", pass.name)).collect();
    if !names.is_empty() {
        Some(format!("{} reached the budget of work, and left the rest alone", names.join(", ")))
    } else if !has_settled {
        Some(format!("the passes reached their budget of {MAX_WHOLE_ROUNDS} rounds"))
    } else {
        None
    }
}

fn is_of_interest(ssa: &Ssa, id: InstId) -> bool {
    let inst = ssa.inst(id);
    match inst.class() {
        Class::Scalar | Class::Padding => true,
        Class::Vector => {
            !inst.writes.is_empty()
                || ssa.tracked.has_lanes() && LaneMove::of(inst, ssa.target).is_some()
        }
        _ => false,
    }
}
