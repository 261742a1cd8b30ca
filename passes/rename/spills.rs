//! Follows values through the lanes that SGPRs are spilled to.
//!
//! ```text
//! v_writelane_b32 v8, s2, 0    ; removed, if nothing else reads the lane
//! v_readlane_b32 s4, v8, 0     ; s_mov_b32 s4, s2
//! ```
//!
//! A reload becomes a move if some register still holds its value. Failing that, a lane's spills
//! and reloads all become moves if an SGPR is free for as long as the lane is needed.

use super::MAX_TRIES;
use super::web::{OperandRef, Web};
use crate::cfg::InstId;
use crate::edit::{Change, Editor};
use crate::ir::{Span, Ssa, ValueId, Viewpoint};
use crate::isa::{Inst, LaneMove, Reg, RegFile, Unit, Value};
use crate::passes::Work;

pub fn run(editor: &mut Editor, work: &Work) {
    if !editor.ssa.tracked.has_lanes() {
        return;
    }
    work.each(editor, |editor, id| match LaneMove::of(editor.ssa.inst(id), editor.ssa.target)? {
        LaneMove::Read { to, from } => {
            editor.ssa.tracked.lane_unit(from)?;
            skip_reload(editor, id, to)
        }
        LaneMove::Write { .. } => None,
    });
    work.each(editor, |editor, id| {
        let ssa = &editor.ssa;
        let LaneMove::Write { to, .. } = LaneMove::of(ssa.inst(id), ssa.target)? else {
            return None;
        };
        if editor.keeps_spill_registers && ssa.tracked.is_first_of_its_register(to) {
            return None;
        }
        let spilled = ssa.result_in(id, ssa.tracked.lane_unit(to)?)?;
        if ssa.is_read(spilled) {
            promote(editor, spilled)
        } else {
            editor.apply(vec![Change::Delete(id)]).then_some(())
        }
    });
}

/// Turns a reload whose value is still at hand into a move, or into nothing.
fn skip_reload(editor: &mut Editor, id: InstId, to: Unit) -> Option<()> {
    let Editor { ssa, terms, .. } = &*editor;
    let (to, word) = (Reg::single(to), ssa.term(ssa.result_in(id, to)?));
    let holders = ssa.holders(&[word], Viewpoint::before(id));
    let change = if holders.contains(&to) {
        Change::Delete(id)
    } else {
        let constant = terms.constant_operand(&[word]);
        let mut sources = constant.into_iter().chain(holders.into_iter().map(Value::Reg));
        Change::Replace(id, sources.find_map(|from| Inst::copy(ssa.target, to, from))?)
    };
    editor.apply(vec![change]).then_some(())
}

/// Puts an SGPR in the place of a lane, for one web of spills and reloads.
fn promote(editor: &mut Editor, spilled: ValueId) -> Option<()> {
    let ssa = &editor.ssa;
    let web = Web::of(ssa, spilled)?;
    let spans = Span::merged(web.values.iter().flat_map(|&value| ssa.live_range(value)).collect());
    let mut homes = editor.spare_sgprs().iter();
    for _ in 0..MAX_TRIES {
        let Some(home) = homes.find(|&it| editor.obstacle(it, &spans, |_| false).is_none()) else {
            editor.note_lack(RegFile::Scalar, 1);
            return None;
        };
        let moves = web.operands.iter().map(|&it| as_move(&editor.ssa, it, Reg::single(home)));
        if editor.apply(moves.collect::<Option<_>>()?) {
            return Some(());
        }
    }
    None
}

/// A spill or a reload, with `home` in the place of its lane.
fn as_move(ssa: &Ssa, OperandRef { id, .. }: OperandRef, home: Reg) -> Option<Change> {
    let copy = match LaneMove::of(ssa.inst(id), ssa.target)? {
        LaneMove::Write { from, .. } => Inst::copy(ssa.target, home, from),
        LaneMove::Read { to, .. } => Inst::copy(ssa.target, Reg::single(to), Value::Reg(home)),
    };
    Some(Change::Rewrite(id, copy?))
}
