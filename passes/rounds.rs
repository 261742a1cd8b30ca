//! Goes round the passes until none finds anything more.
//!
//! A whole round shows each pass the whole function. Short rounds then show it only what lies near
//! the latest edits. A round ends early once a pass has sent control another way or given up
//! registers, as the values must then be built afresh.
//!
//! Values for the vector registers cost several times what the scalar ones do, so they are built
//! only once the scalar passes are done. Those passes therefore never rely on what a vector
//! instruction computes. The last two rounds, one of each kind, are on values built afresh and
//! change nothing: that is just what a second run would do, so a second run finds nothing.

use super::{Pass, Work};
use crate::cfg::InstId;
use crate::edit::Editor;
use crate::ir::{Budget, Files, Ssa};
use crate::isa::{Class, LaneMove};

/// Each pass may take this many steps on a function, and so many more for each instruction.
const STEPS_PER_FUNCTION: usize = 2_000_000;
const STEPS_PER_INSTRUCTION: usize = 100;
/// Compiler output takes fewer than ten, most of which end early.
const MAX_REBUILDS: usize = 48;

/// The passes, each with what it may still spend.
struct Rounds<'p>(Vec<(&'p Pass, Budget)>);

/// Optimizes what a function does with these `files`. If work ran out before that was done, says
/// where.
pub fn run_rounds(editor: &mut Editor, passes: &[&Pass], files: Files) -> Option<String> {
    let steps = STEPS_PER_FUNCTION + STEPS_PER_INSTRUCTION * editor.ssa.code.input.len();
    let mut rounds = Rounds(passes.iter().map(|&pass| (pass, Budget::new(steps))).collect());
    let wants_vectors =
        files == Files::All && passes.iter().any(|pass| pass.rounds.contains(&Files::All));
    let mut rebuilds = 0;
    while rebuilds < MAX_REBUILDS
        && (rounds.change(editor, Files::Scalar)
            || wants_vectors && editor.follow_vectors() && rounds.change(editor, Files::All))
    {
        editor.rebuild();
        rebuilds += 1;
    }

    let spent = rounds.0.iter().filter(|(_, budget)| budget.is_spent());
    let names: Vec<_> = spent.map(|(pass, _)| format!("`{}`", pass.name)).collect();
    if !names.is_empty() {
        Some(format!("{} reached the budget of work, and left the rest alone", names.join(", ")))
    } else if rebuilds == MAX_REBUILDS {
        Some(format!("the passes reached their budget of {MAX_REBUILDS} rounds"))
    } else {
        None
    }
}

impl Rounds<'_> {
    /// Runs a whole round and the short ones that follow from it. True if the code has changed.
    fn change(&mut self, editor: &mut Editor, files: Files) -> bool {
        let code = &editor.ssa.code;
        let reachable = code.flow.order.iter().flat_map(|&block| code.ids_in(block)).collect();
        self.run(editor, files, reachable, true);
        let has_changed = !editor.neighbours.is_empty() || editor.awaits_rebuild();
        while !editor.neighbours.is_empty() && !editor.awaits_rebuild() {
            let (mut ids, code) = (std::mem::take(&mut editor.neighbours), &editor.ssa.code);
            ids.retain(|&id| !code.is_removed(id));
            ids.sort_unstable_by_key(|&id| (code.flow.rank(code.block(id)), code.position(id)));
            ids.dedup();
            self.run(editor, files, ids, false);
        }
        has_changed
    }

    fn run(&mut self, editor: &mut Editor, files: Files, mut ids: Vec<InstId>, is_whole: bool) {
        let ssa = &editor.ssa;
        let mut vector_ids = Vec::new();
        if files == Files::All {
            vector_ids.extend(ids.iter().filter(|&&id| ssa.inst(id).class() == Class::Vector));
        }
        ids.retain(|&id| is_of_interest(ssa, id));
        let work = Work { ids: &ids, vector_ids: &vector_ids, is_whole };
        for (pass, budget) in self.0.iter_mut().filter(|(pass, _)| pass.rounds.contains(&files)) {
            if !editor.awaits_rebuild() && budget.spend(ids.len() / 8) {
                editor.pass = pass.name;
                std::mem::swap(budget, &mut editor.ssa.budget);
                (pass.run)(editor, &work);
                std::mem::swap(budget, &mut editor.ssa.budget);
            }
        }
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
