//! Gives the two sides of a copy one register, so that the copy can go.
//!
//! ```text
//! s_add_u32 s4, s2, 1     ; s_add_u32 s8, s2, 1
//! s_mov_b32 s8, s4        ; removed
//! ```

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::renaming::{Renaming, Shift, changes};
use super::web::Web;
use crate::cfg::InstId;
use crate::edit::{Editor, Obstacle};
use crate::ir::ValueId;
use crate::isa::RegFile;
use crate::passes::Work;

/// How many other webs may be moved out of the way for one copy.
const MAX_EVICTIONS: usize = 3;

/// One side of a copy, which is to go to the other's register.
struct Mover {
    web: Web,
    shift: Shift,
    partner: ValueId,
}

pub fn run(editor: &mut Editor, work: &Work) {
    let ssa = &editor.ssa;
    let mut copies: Vec<InstId> = work.ids.iter().chain(work.vector_ids).copied().collect();
    copies.retain(|&id| is_copy(editor, id));
    // Copies in loops have the first pick of the registers, and so do those that evict nothing.
    copies.sort_by_key(|&id| Reverse(ssa.loop_depth(id)));
    for evictions in [0, MAX_EVICTIONS] {
        copies.retain(|&id| {
            let movers = movers(editor, id).unwrap_or_default();
            !movers.is_empty()
                && !movers.into_iter().any(|it| join(editor, it, evictions).is_some())
        });
    }
}

/// Whether it is a move between registers of one kind.
fn is_copy(editor: &Editor, id: InstId) -> bool {
    let ssa = &editor.ssa;
    if !ssa.is_vector_move(id) {
        return !ssa.inst(id).reads.is_empty() && ssa.is_move(id);
    }
    let file = |index: usize| RegFile::of(ssa.inst(id).operands[index].reg()?.first, ssa.target);
    file(0) == file(1) && editor.may_name_new_vectors()
}

/// The sides of a copy that can move, the smaller first.
fn movers(editor: &Editor, id: InstId) -> Option<SmallVec<[Mover; 2]>> {
    let ssa = &editor.ssa;
    if ssa.code.is_removed(id) || ssa.budget.is_spent() {
        return None;
    }
    let operands = &ssa.inst(id).operands;
    let to = ssa.result_in(id, operands[0].reg()?.first)?;
    let from = ssa.input_in(id, operands[1].reg()?.first)?;
    let mut movers = SmallVec::<[Mover; 2]>::new();
    for (moving, partner) in [(to, from), (from, to)] {
        let shift = Shift::between(ssa.unit(moving), ssa.unit(partner));
        if let Some(web) = Web::of(ssa, moving) {
            if web.contains(partner) || shift.is_zero() {
                return None;
            }
            movers.push(Mover { web, shift, partner });
        }
    }
    movers.sort_by_key(|mover| mover.web.values.len());
    Some(movers)
}

/// Moves one side to the other's register, and up to `evictions` webs from there to any other.
fn join(editor: &mut Editor, Mover { web, shift, partner }: Mover, evictions: usize) -> Option<()> {
    let mut renaming = Renaming::default();
    let moving = renaming.lift(web);
    let mut evicted = SmallVec::<[usize; MAX_EVICTIONS]>::new();
    while let Err(obstacle) = renaming.place(editor, moving, shift) {
        let Obstacle::Value(value) = obstacle else { return None };
        if evicted.len() == evictions {
            return None;
        }
        let web = Web::of(&editor.ssa, value).filter(|web| !web.contains(partner))?;
        evicted.push(renaming.lift(web));
    }
    for web in evicted {
        renaming.place_anywhere(editor, web)?;
    }
    let changes = changes(&editor.ssa, renaming.renamed(&editor.ssa)?);
    editor.apply(changes).then_some(())
}
