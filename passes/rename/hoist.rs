//! Moves an instruction out of a loop that changes none of its inputs, into a register that is free
//! throughout the loop.
//!
//! ```text
//!                               ; s_lshl_b32 s9, s2, 4
//! .Lloop:
//!     s_lshl_b32 s4, s2, 4      ; removed
//!     v_add_u32 v0, s4, v0      ; v_add_u32 v0, s9, v0
//! ```

use smallvec::SmallVec;

use super::MAX_TRIES;
use super::keep_values::{is_free, sole_result};
use super::renaming::{Renaming, Shift, changes, word};
use super::web::Web;
use crate::algebra::Term;
use crate::cfg::{InstId, LoopId, Place};
use crate::edit::{Change, Editor};
use crate::ir::{Role, Ssa, Use};
use crate::isa::{Class, Reg, RegFile, Unit};
use crate::passes::Work;

/// Larger loops are left alone: a register is rarely free in all of one.
const MAX_BLOCKS: usize = 64;

pub fn run(editor: &mut Editor, work: &Work) {
    if editor.ssa.loops.len() > 0 {
        work.each(editor, hoist);
        work.vectors().each(editor, hoist);
    }
}

fn hoist(editor: &mut Editor, id: InstId) -> Option<()> {
    let ssa = &editor.ssa;
    let enclosing = ssa.loops.innermost(ssa.code.block(id))?;
    let is_from_inside = |input: Use| {
        let inner = ssa.loops.innermost(ssa.def_point(input.value).block);
        inner.is_some_and(|inner| ssa.loops.encloses(enclosing, inner))
    };
    // Before the loop a vector move runs in the lanes that enter it, which takes in all trips'.
    let is_vector_move = ssa.is_vector_move(id);
    let matters = |input: &Use| !is_vector_move || input.role != Role::Implicit;
    if ssa.inst(id).op.meaning.is_none() || ssa.graph.inputs(id).filter(matters).any(is_from_inside)
    {
        return None;
    }
    let reg = if is_vector_move { ssa.inst(id).operands[0].reg()? } else { sole_result(ssa, id)? };
    // What flows into a phi must be written on its own path, so it would gain nothing but a copy.
    let stays_local = |value| ssa.graph.uses(value).all(|found| found.inst().is_some());
    if !ssa.graph.results(id).all(stays_local) {
        return None;
    }
    let place = preheader_end(ssa, enclosing)?;
    if let Some(scc) = ssa.result_in(id, Unit::SCC) {
        let is_scc_live = ssa.ranges.live_at(Unit::SCC, ssa.code.position_at(place)).is_some();
        if ssa.is_read(scc) || is_scc_live {
            return None;
        }
    }

    // The paths from there to the instruction take in the whole loop, by its back edges.
    let to = ssa.point(Place::Before(id));
    let spans = ssa.spans_between(ssa.point(place), to, MAX_BLOCKS, |_| false)?;
    let word = |unit| Some(word(editor, ssa.result_in(id, unit)?));
    let words: SmallVec<[Term; 2]> = reg.units().map(word).collect::<Option<_>>()?;
    let web = Web::of(ssa, ssa.result_in(id, reg.first)?);
    let spare = editor.spare_like(reg.first);
    let mut homes = [reg.first].into_iter().chain(spare.iter().filter(|&it| it != reg.first));
    for _ in 0..MAX_TRIES {
        let changes = homes.by_ref().find_map(|home| {
            if !is_free(editor, Reg::new(home, reg.count), &words, &spans) {
                return None;
            }
            moved_out(editor, id, place, web.as_ref(), Shift::between(reg.first, home))
        });
        let Some(changes) = changes else {
            if web.is_some() {
                editor.note_lack(RegFile::of(reg.first, editor.ssa.target)?, reg.count.into());
            }
            return None;
        };
        if editor.apply(changes) {
            return Some(());
        }
    }
    None
}

/// The place where code runs just once before a loop, if the loop has one way in.
fn preheader_end(ssa: &Ssa, id: LoopId) -> Option<Place> {
    let from = ssa.loops.sole_entry(&ssa.code.flow, id)?;
    match ssa.code.last(from) {
        Some(last) if ssa.inst(last).class() == Class::Branch => Some(Place::Before(last)),
        Some(last) if ssa.inst(last).ends_block() => None,
        _ => Some(Place::End(from)),
    }
}

/// The changes that put the instruction at `place`, with its web shifted.
fn moved_out(
    editor: &Editor,
    id: InstId,
    place: Place,
    web: Option<&Web>,
    shift: Shift,
) -> Option<Vec<Change>> {
    let ssa = &editor.ssa;
    let mut renaming = Renaming::default();
    if !shift.is_zero() {
        let number = renaming.lift(web?.clone());
        renaming.place(editor, number, shift).ok()?;
    }
    let mut renamed = renaming.renamed(ssa)?;
    let hoisted = renamed.shift_remove(&id).unwrap_or_else(|| ssa.inst(id).clone());
    let mut changes = changes(ssa, renamed);
    changes.extend([Change::Delete(id), Change::Insert(place, hoisted)]);
    Some(changes)
}
