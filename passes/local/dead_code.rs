//! Deletes the instructions that nothing depends on, even in cycles.
//!
//! ```text
//! s_mov_b32 s4, s2    ; removed
//! s_mov_b32 s4, s3
//! ```

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::cfg::InstId;
use crate::edit::{Change, Editor};
use crate::ir::{Ssa, Use, User};
use crate::isa::LaneMove;
use crate::passes::Work;
use crate::passes::vector::Writer;

/// A dead cycle of more instructions and phis than this stays.
const MAX_CYCLE: usize = 256;

/// Users go before their makers, which that may leave unread.
pub fn run(editor: &mut Editor, work: &Work) {
    for &id in work.ids.iter().chain(work.vector_ids).rev() {
        if !editor.ssa.code.is_removed(id)
            && let Some(changes) = removal(editor, id)
        {
            editor.apply(changes);
        }
    }
    if work.is_whole && editor.ssa.loops.len() > 0 {
        let is_needed = needed_instructions(&editor.ssa);
        for &id in work.ids.iter().chain(work.vector_ids).filter(|id| !is_needed[id.index()]) {
            if !editor.ssa.code.is_removed(id)
                && let Some(changes) = dead_cycle(&editor.ssa, id)
            {
                editor.apply(changes);
            }
        }
    }
}

/// By id: whether the instruction must stay, or something that must depends on it.
fn needed_instructions(ssa: &Ssa) -> Vec<bool> {
    let mut is_needed = vec![false; ssa.code.id_count()];
    let mut is_reached = vec![false; ssa.graph.id_count()];
    let mut work = vec![User::Exit];
    for id in ssa.code.ids().filter(|&id| !is_deletable(ssa, id)) {
        is_needed[id.index()] = true;
        work.push(User::Inst(id));
    }
    while let Some(user) = work.pop() {
        for Use { value, .. } in ssa.graph.inputs_of(user) {
            if std::mem::replace(&mut is_reached[value.index()], true) {
                continue;
            }
            match ssa.maker(value) {
                Some(id) if std::mem::replace(&mut is_needed[id.index()], true) => {}
                Some(id) => work.push(User::Inst(id)),
                None => work.push(User::Value(value)),
            }
        }
    }
    is_needed
}

fn removal(Editor { ssa, terms, .. }: &mut Editor, id: InstId) -> Option<Vec<Change>> {
    let mut is_unread = |value| ssa.graph.uses(value).all(|found| ssa.hides(terms, found));
    if ssa.graph.results(id).all(&mut is_unread) && is_deletable(ssa, id) {
        return Some(vec![Change::Delete(id)]);
    }
    ssa.inst(id).op.halves?;
    let mut halves = Writer::all(ssa, id).into_iter();
    let dead = halves.find(|half| half.results(ssa).into_iter().all(&mut is_unread))?;
    Some(vec![dead.removal(ssa)?])
}

fn is_deletable(ssa: &Ssa, id: InstId) -> bool {
    let inst = ssa.inst(id);
    // Unread spills are for `spills`.
    let is_spill = matches!(LaneMove::of(inst, ssa.target), Some(LaneMove::Write { .. }));
    // An instruction with no result at all, such as a move to `null`, is somebody's padding.
    ssa.graph.results(id).next().is_some() && ssa.is_removable(inst) && !is_spill
}

/// Deletions of all that depends on an instruction in a loop, if nothing else depends on that.
fn dead_cycle(ssa: &Ssa, id: InstId) -> Option<Vec<Change>> {
    // Some instruction of every cycle feeds a phi, so only those need be asked.
    let feeds_phi = |value| ssa.graph.uses(value).any(|it| matches!(it.user, User::Value(_)));
    if ssa.loop_depth(id) == 0 || !ssa.graph.results(id).any(feeds_phi) {
        return None;
    }
    let mut insts = IndexSet::<InstId, FxBuildHasher>::from_iter([id]);
    let mut values: IndexSet<_, FxBuildHasher> = ssa.graph.results(id).collect();
    let mut next = 0;
    while let Some(&value) = values.get_index(next) {
        next += 1;
        if values.len() > MAX_CYCLE || !ssa.budget.spend(1) {
            return None;
        }
        for found in ssa.graph.uses(value) {
            match found.user {
                User::Value(merge) => drop(values.insert(merge)),
                User::Inst(user) if is_deletable(ssa, user) => {
                    insts.insert(user);
                    values.extend(ssa.graph.results(user));
                }
                User::Inst(_) | User::Exit => return None,
            }
        }
    }
    Some(insts.into_iter().map(Change::Delete).collect())
}
