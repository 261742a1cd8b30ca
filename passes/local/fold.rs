//! Replaces an instruction by a cheaper way to the results that are read, given what is known.
//!
//! ```text
//! s_mov_b32 s20, 0             ; removed
//! s_mov_b32 s21, s11           ; removed
//! s_cmp_lg_u64 s[20:21], 0     ; s_cmp_lg_u32 s11, 0
//! ```
//!
//! The identities are the algebra's. This pass only asks what is left of an instruction's terms
//! after them, and whether computing that frees other instructions or is simpler in itself.

use std::cmp::Reverse;

use smallvec::{SmallVec, smallvec};

use super::select::{Selector, Sequence};
use super::{Binding, bindings_read, compares, freed_by};
use crate::algebra::Terms;
use crate::cfg::{InstId, Place};
use crate::edit::{Change, Cost, Editor};
use crate::ir::{Ssa, Viewpoint};
use crate::isa::{Class, Inst, Meaning, Operation, Reg, Unit, UnitSet};
use crate::passes::Work;

/// A way to an instruction's results.
struct Alternative {
    sequence: Sequence,
    /// The instructions that it leaves unread.
    freed: SmallVec<[InstId; 4]>,
    saving: Cost,
}

pub fn run(editor: &mut Editor, work: &Work) {
    work.each(editor, |editor, id| {
        let ssa = &editor.ssa;
        if ssa.inst(id).op.meaning.is_none() || !ssa.is_pure(id) || ssa.is_move(id) {
            return None;
        }
        compares::drop_compare(editor, id).or_else(|| replace(editor, id))
    });
}

pub fn replace(editor: &mut Editor, id: InstId) -> Option<()> {
    let Editor { ssa, terms, .. } = editor;
    let (old, wanted) = (ssa.inst(id), bindings_read(ssa, id));
    // No suggestion writes both `exec` and an operand, as `s_and_saveexec_b64` does.
    let width = old.operands[0].reg().map_or(0, |reg| reg.count);
    if wanted.iter().filter(|binding| binding.unit != Unit::SCC).count() > width.into() {
        return None;
    }
    let freeable = freed_by(ssa, id, &[]);
    if freeable.is_empty() && !may_be_simpler(ssa, terms, id) {
        return None;
    }

    let mut alternatives = Vec::new();
    for without in ways_to_uncover(ssa, &freeable) {
        let view = Viewpoint { place: Place::Before(id), without: &without };
        let mut selector = Selector::new(ssa, terms, view);
        for sequence in suggestions(&mut selector, &wanted) {
            // Most restores of `exec` could be moves, which would only lengthen the diff.
            let is_lighter = sequence.len() == 1
                && weight(&sequence[0]) < weight(old)
                && !sequence[0].writes.intersects(UnitSet::EXEC);
            if !is_lighter && freeable.is_empty() {
                continue;
            }
            let Some(read) = selector.reads_of(&sequence, &wanted) else { continue };
            let freed = freed_by(ssa, id, &read);
            let gone = freed.iter().map(|&maker| ssa.inst(maker)).chain([old]);
            let saving = Cost::of_all(gone) - Cost::of_all(&sequence);
            let is_gain = saving.is_no_loss() && (saving.instructions > 0 || is_lighter);
            if is_gain && without.iter().all(|maker| freed.contains(maker)) {
                alternatives.push(Alternative { sequence, freed, saving });
            }
        }
    }
    alternatives.sort_by_key(|it| {
        (Reverse(it.saving.instructions), weight(&it.sequence[0]), Reverse(it.saving.bytes))
    });
    alternatives.into_iter().find_map(|Alternative { mut sequence, freed, .. }| {
        let last = Change::Replace(id, sequence.pop()?);
        let before = sequence.into_iter().map(|inst| Change::Insert(Place::Before(id), inst));
        let changes = before.chain([last]).chain(freed.into_iter().map(Change::Delete));
        editor.apply(changes.collect()).then_some(())
    })
}

/// Most instructions are as simple as they can be, and show it by having no known part.
fn may_be_simpler(ssa: &Ssa, terms: &Terms, id: InstId) -> bool {
    let is_constant = |value| terms.bits(ssa.term(value)).is_some();
    let mut words = ssa.graph.results(id).filter(|&value| ssa.unit(value) != Unit::SCC);
    let is_known = |value| is_constant(value) || ssa.is_repeated(value);
    if words.clone().any(is_known) {
        return true;
    }
    let inst = ssa.inst(id);
    weight(inst) >= 2
        && (words.any(|value| !ssa.is_read(value) || ssa.recurs_in_its_unit(value))
            || ssa.graph.inputs(id).any(|input| is_constant(input.value))
            || inst.operands.iter().any(|operand| operand.value.bits().is_some()))
}

/// The sets of instructions to imagine gone. A maker that overwrites a source, as
/// `s_lshl_b32 s6, s6, 3` does, hides it from the instruction that could absorb that maker.
fn ways_to_uncover(ssa: &Ssa, freeable: &[InstId]) -> Vec<SmallVec<[InstId; 4]>> {
    let sources = freeable.iter().fold(UnitSet::EMPTY, |all, &maker| all | ssa.inst(maker).reads);
    let hides = |maker: &InstId| ssa.inst(*maker).writes.intersects(sources - UnitSet::SCC);
    let hiders: SmallVec<[InstId; 4]> = freeable.iter().copied().filter(hides).collect();
    let mut ways = vec![SmallVec::new()];
    ways.extend(hiders.iter().map(|&maker| smallvec![maker]));
    if hiders.len() > 1 {
        ways.push(hiders);
    }
    ways
}

fn suggestions(selector: &mut Selector, wanted: &[Binding]) -> Vec<Sequence> {
    let is_missing =
        |it: &&Binding| it.unit != Unit::SCC && selector.term(it.unit) != Some(it.term);
    match *wanted.iter().filter(is_missing).collect::<SmallVec<[_; 4]>>() {
        [] => match wanted.iter().find(|binding| binding.unit == Unit::SCC) {
            Some(scc) => selector.condition(scc.term).into_iter().map(|it| smallvec![it]).collect(),
            None => vec![],
        },
        [word] => selector.words(Reg::single(word.unit), &[word.term]),
        [low, high] if high.unit.0 == low.unit.0 + 1 => {
            selector.words(Reg::new(low.unit, 2), &[low.term, high.term])
        }
        _ => vec![],
    }
}

/// Of two instructions with the same result, the lighter leaves more to the other passes: a move
/// can be coalesced, and one that needs no carry or no second half may free what made those.
fn weight(inst: &Inst) -> u8 {
    let Some(Meaning { operation, wide }) = inst.op.meaning else {
        return if inst.class() == Class::Vector { 4 } else { 1 };
    };
    let sets_constant = inst.reads.is_empty() && !inst.writes.contains(Unit::SCC);
    match operation {
        Operation::Move => 0,
        _ if sets_constant => 0,
        _ if wide => 3,
        Operation::Add(true) | Operation::Sub(true) | Operation::Mul | Operation::MulHigh(_) => 2,
        _ => 1,
    }
}
