//! Joins two instructions that write the halves of a register pair.
//!
//! ```text
//! s_mov_b32 s4, s2      ; removed
//! v_mov_b32 v0, 0
//! s_mov_b32 s5, s3      ; s_mov_b64 s[4:5], s[2:3]
//! ```
//!
//! Selects and logic join the same way and so, on gfx12, does an add whose last carry is not read.

use super::Binding;
use super::select::Selector;
use crate::cfg::{InstId, Place};
use crate::edit::{Change, Editor};
use crate::ir::{Span, Ssa, ValueId, Viewpoint};
use crate::isa::{Inst, Reg, Unit, UnitSet};
use crate::passes::Work;

/// One of the two instructions, and the word that it makes.
#[derive(Clone, Copy)]
struct HalfWrite {
    id: InstId,
    value: ValueId,
}

pub fn run(editor: &mut Editor, work: &Work) {
    work.each(editor, |editor, id| {
        let ssa = &editor.ssa;
        let second = half_write(ssa, id)?;
        let other_unit = Unit(ssa.unit(second.value).0 ^ 1);
        let maker = ssa.maker(ssa.value_at(other_unit, Viewpoint::before(id))?)?;
        if ssa.code.block(maker) != ssa.code.block(id) {
            return None;
        }
        let first = half_write(ssa, maker)?;

        // The joined instruction has neither's SCC, so only a carry between the two may be read.
        let is_scc_read_outside = |half: HalfWrite| {
            let scc = ssa.result_in(half.id, Unit::SCC);
            scc.is_some_and(|scc| ssa.graph.uses(scc).any(|found| found.inst() != Some(id)))
        };
        if is_scc_read_outside(first) || is_scc_read_outside(second) {
            return None;
        }
        sink(editor, first, second).or_else(|| rise(editor, first, second))
    });
}

/// The instruction, if it computes one half of an ordinary pair and at most SCC besides.
fn half_write(ssa: &Ssa, id: InstId) -> Option<HalfWrite> {
    let inst = ssa.inst(id);
    let to = inst.operands.first()?.reg()?;
    let is_half = to.count == 1
        && inst.writes - UnitSet::SCC == to.set()
        && (ssa.target.sgprs() | UnitSet::VCC).covers(to.set());
    if !is_half || !ssa.is_pure(id) {
        return None;
    }
    Some(HalfWrite { id, value: ssa.result_in(id, to.first)? })
}

/// Joins them in the place of the second, if nothing needs the first's word before that.
fn sink(editor: &mut Editor, first: HalfWrite, second: HalfWrite) -> Option<()> {
    let ssa = &editor.ssa;
    let between = span_between(ssa, first, second);
    let is_read_between = ssa.graph.uses(first.value).any(|found| {
        found.inst() != Some(second.id)
            && between.contains(ssa.use_point(found.user, found.role).position)
    });
    if is_read_between {
        return None;
    }
    let view = Viewpoint { place: Place::Before(second.id), without: &[first.id] };
    joined(editor, [first, second], view).into_iter().find_map(|wide| {
        editor.apply(vec![Change::Delete(first.id), Change::Replace(second.id, wide)]).then_some(())
    })
}

/// Joins two moves in the place of the first, if the second's register is free from there on.
fn rise(editor: &mut Editor, first: HalfWrite, second: HalfWrite) -> Option<()> {
    let ssa = &editor.ssa;
    let between = [span_between(ssa, first, second)];
    if !ssa.is_move(first.id)
        || !ssa.is_move(second.id)
        || editor.obstacle(ssa.unit(second.value), &between, |_| false).is_some()
    {
        return None;
    }
    joined(editor, [first, second], Viewpoint::before(first.id)).into_iter().find_map(|wide| {
        editor.apply(vec![Change::Replace(first.id, wide), Change::Delete(second.id)]).then_some(())
    })
}

fn span_between(ssa: &Ssa, first: HalfWrite, second: HalfWrite) -> Span {
    Span { first: ssa.code.position(first.id).next(), last: ssa.code.position(second.id) }
}

/// The instructions that could make both words at a viewpoint, the shortest first.
fn joined(editor: &mut Editor, halves: [HalfWrite; 2], view: Viewpoint) -> Vec<Inst> {
    let Editor { ssa, terms, .. } = editor;
    let mut wanted = halves.map(|half| Binding::of(ssa, half.value));
    wanted.sort_unstable_by_key(|binding| binding.unit);
    let mut selector = Selector::new(ssa, terms, view);
    let mut found = selector.words(Reg::new(wanted[0].unit, 2), &wanted.map(|it| it.term));
    found.retain(|sequence| sequence.len() == 1 && selector.reads_of(sequence, &wanted).is_some());
    let mut found: Vec<Inst> = found.into_iter().flatten().collect();
    found.sort_by_key(|inst| inst.size);
    found
}
