//! Keeps a value in a register that is free, rather than making it a second time.
//!
//! ```text
//! s_mov_b32 s0, 0x5a827999    ; s_mov_b32 s7, 0x5a827999
//! v_add3_u32 v0, v0, v1, s0   ; v_add3_u32 v0, v0, v1, s7
//! s_mul_i32 s0, s2, s3
//! s_mov_b32 s0, 0x5a827999    ; removed
//! v_add3_u32 v2, v2, v3, s0   ; v_add3_u32 v2, v2, v3, s7
//! ```

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::MAX_TRIES;
use super::renaming::{Renaming, Shift, changes, word};
use super::web::Web;
use crate::algebra::Term;
use crate::cfg::{Dominators, InstId, Place};
use crate::edit::{Change, Editor};
use crate::ir::{Point, Span, Ssa, ValueId};
use crate::isa::{Reg, RegFile, Unit, UnitSet};
use crate::passes::Work;

/// How many earlier makers of a value are looked at, the nearest first.
const MAX_MAKERS: usize = 3;
/// Values that would travel through more blocks than this are made again.
const MAX_BLOCKS: usize = 256;

type Words = SmallVec<[Term; 2]>;

pub fn run(editor: &mut Editor, work: &Work) {
    let dominators = OnceCell::new();
    let mut makers = FxHashMap::<Words, SmallVec<[InstId; 2]>>::default();
    work.each(editor, |editor, id| {
        let ssa = &editor.ssa;
        let words = words_made_again(ssa, id)?;
        let earlier = makers.entry(words.clone()).or_default();
        let dominates = |&&first: &&InstId| {
            let tree = dominators.get_or_init(|| Dominators::new(&ssa.code.flow, &ssa.loops));
            !ssa.code.is_removed(first) && tree.dominates(ssa.code.block(first), ssa.code.block(id))
        };
        let first = earlier.iter().rev().take(MAX_MAKERS).find(dominates).copied();
        if first.and_then(|first| keep(editor, first, id, &words)).is_none() {
            earlier.push(id);
        }
        Some(())
    });
}

/// The SGPRs that an instruction computes, if it writes nothing else but SCC.
pub(super) fn sole_result(ssa: &Ssa, id: InstId) -> Option<Reg> {
    let inst = ssa.inst(id);
    let operand = inst.operands.first()?;
    let reg = operand.reg()?;
    let is_sole = !operand.is_read()
        && inst.writes - UnitSet::SCC == reg.set()
        && ssa.target.sgprs().covers(reg.set())
        && reg.is_scalar();
    (is_sole && ssa.is_pure(id)).then_some(reg)
}

/// The terms of an instruction's result, if some other value has them too.
fn words_made_again(ssa: &Ssa, id: InstId) -> Option<Words> {
    let reg = sole_result(ssa, id)?;
    let recurring = |unit| {
        let value = ssa.result_in(id, unit)?;
        (ssa.is_repeated(value) || ssa.recurs_in_its_unit(value)).then(|| ssa.term(value))
    };
    reg.units().map(recurring).collect()
}

/// Gives the results of both makers a register that is free between them, and deletes the second.
fn keep(editor: &mut Editor, first: InstId, again: InstId, words: &[Term]) -> Option<()> {
    let ssa = &editor.ssa;
    if ssa.result_in(again, Unit::SCC).is_some_and(|scc| ssa.is_read(scc)) {
        return None;
    }
    let regs = [sole_result(ssa, first)?, sole_result(ssa, again)?];
    let values = [ssa.result_in(first, regs[0].first)?, ssa.result_in(again, regs[1].first)?];
    // Where the first result is live anyway, moving its web will show whether it fits.
    let is_live_out = |block| {
        let live = ssa.ranges.live_at(regs[0].first, ssa.code.end(block));
        live.is_some_and(|segment| segment.value == values[0])
    };
    let (from, to): (Point, _) = (ssa.def_point(values[0]), ssa.point(Place::Before(again)));
    let spans = ssa.spans_between(from, to, MAX_BLOCKS, is_live_out)?;

    let spare = editor.spare_sgprs() - UnitSet::of(regs[0].first) - UnitSet::of(regs[1].first);
    let mut homes = regs.map(|reg| reg.first).into_iter().chain(spare.iter());
    let mut webs: [OnceCell<Option<Web>>; 2] = Default::default();
    // A counter's web overwrites its first value in whichever register it has.
    let held = || spans.iter().flat_map(|&span| ssa.ranges.during(regs[0].first, span));
    let is_own_web = |value| {
        let web = webs[0].get_or_init(|| Web::of(ssa, values[0]));
        web.as_ref().is_some_and(|web| web.contains(value))
    };
    if held().any(|it| word(editor, it.value) != words[0] && is_own_web(it.value)) {
        return None;
    }
    for _ in 0..MAX_TRIES {
        let changes = homes.by_ref().find_map(|home| {
            let home = Reg::new(home, regs[0].count);
            if !is_free(editor, home, words, &spans) {
                return None;
            }
            gather(editor, home.first, values, &mut webs, again)
        });
        let Some(mut changes) = changes else {
            if webs.iter().all(|web| web.get().is_none_or(Option::is_some)) {
                editor.note_lack(RegFile::Scalar, regs[0].count.into());
            }
            return None;
        };
        changes.push(Change::Delete(again));
        if editor.apply(changes) {
            return Some(());
        }
    }
    None
}

/// Whether a register can hold these words throughout the spans.
pub(super) fn is_free(editor: &Editor, home: Reg, words: &[Term], spans: &[Span]) -> bool {
    editor.ssa.target.can_name(home)
        && home.units().zip(words).all(|(unit, &wanted)| {
            editor.obstacle(unit, spans, |other| word(editor, other) == wanted).is_none()
        })
}

/// The changes, other than to `again`, that move the webs of both values to `home`.
fn gather(
    editor: &Editor,
    home: Unit,
    values: [ValueId; 2],
    webs: &mut [OnceCell<Option<Web>>; 2],
    again: InstId,
) -> Option<Vec<Change>> {
    let ssa = &editor.ssa;
    let mut renaming = Renaming::default();
    let mut shifts = SmallVec::<[(usize, Shift); 2]>::new();
    for (value, web) in values.into_iter().zip(webs) {
        let shift = Shift::between(ssa.unit(value), home);
        if renaming.has_lifted(value) {
            // Both are of one web, which cannot move two ways.
            if shifts.iter().any(|&(_, other)| other != shift) {
                return None;
            }
        } else if !shift.is_zero() {
            let web = web.get_or_init(|| Web::of(ssa, value)).clone()?;
            shifts.push((renaming.lift(web), shift));
        }
    }
    for (number, shift) in shifts {
        renaming.place(editor, number, shift).ok()?;
    }
    let mut renamed = renaming.renamed(ssa)?;
    renamed.shift_remove(&again);
    Some(changes(ssa, renamed))
}
