//! Deletes the scalar instructions that nothing depends on, even in cycles.
//!
//! ```text
//! s_mov_b32 s4, s2    ; removed
//! s_mov_b32 s4, s3
//! ```

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::cfg::InstId;
use crate::edit::{Change, Editor};
use crate::ir::{Ssa, User};
use crate::isa::LaneMove;
use crate::passes::Work;

/// A dead cycle of more instructions and phis than this stays.
const MAX_CYCLE: usize = 256;

/// Users go before their makers, which that may leave unread.
pub fn run(editor: &mut Editor, work: &Work) {
    for &id in work.ids.iter().rev() {
        let ssa = &editor.ssa;
        if ssa.code.is_removed(id) {
            continue;
        }
        let is_unread = ssa.graph.results(id).all(|value| !ssa.is_read(value));
        if is_unread && is_deletable(ssa, id) {
            editor.apply(vec![Change::Delete(id)]);
        } else if let Some(cycle) = dead_cycle(ssa, id) {
            editor.apply(cycle);
        }
    }
}

fn is_deletable(ssa: &Ssa, id: InstId) -> bool {
    let is_reload =
        || matches!(LaneMove::of(ssa.inst(id), ssa.target), Some(LaneMove::Read { .. }));
    // An instruction with no result at all, such as a move to `null`, is somebody's padding.
    ssa.graph.results(id).next().is_some() && (ssa.is_pure(id) || is_reload())
}

/// Deletions of all that depends on an instruction in a loop, if nothing else depends on that.
fn dead_cycle(ssa: &Ssa, id: InstId) -> Option<Vec<Change>> {
    // Some instruction of every cycle feeds a phi, so only those need be asked.
    let feeds_phi = |value| ssa.graph.uses(value).any(|it| matches!(it.user, User::Value(_)));
    if ssa.loop_depth(id) == 0 || !ssa.graph.results(id).any(feeds_phi) || !is_deletable(ssa, id) {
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
