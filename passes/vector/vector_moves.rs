//! Deletes a vector copy, constant or repeated computation, if its result is already in its
//! register or every user can have it elsewhere.
//!
//! ```text
//! v_mov_b32 v6, v4          ; removed
//! v_fmac_f32 v6, v2, v3     ; v_fma_f32 v6, v2, v3, v4
//! v_mov_b32 v7, s2          ; removed
//! v_add_u32 v0, v1, v7      ; v_add_u32 v0, s2, v1
//! ```

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Writer;
use crate::algebra::{Term, Terms, has_plain_operands};
use crate::cfg::{InstId, Place};
use crate::edit::{Change, Cost, Editor};
use crate::ir::{Ssa, Viewpoint};
use crate::isa::{Format, Inst, Issue, LaneOperation, Meaning, Operation, Value};
use crate::passes::Work;
use crate::passes::local::forward::constants;

/// How many other registers of a kind are considered for one operand.
const MAX_HOLDERS: usize = 3;

type Sources = SmallVec<[Value; 4]>;

pub fn run(editor: &mut Editor, work: &Work) {
    work.vectors().each(editor, |editor, id| {
        let Editor { ssa, terms, .. } = &*editor;
        if !ssa.graph.results(id).any(|value| ssa.is_made_again(terms, value)) {
            return None;
        }
        let mut writers = Writer::all(ssa, id).into_iter();
        writers.find_map(|it| already_there(editor, it).or_else(|| bypass(editor, it)))
    });
}

fn already_there(editor: &mut Editor, writer: Writer) -> Option<()> {
    let Editor { ssa, terms, .. } = editor;
    let lanes = ssa.active_lanes(terms, writer.id)?;
    for value in writer.results(ssa).into_iter().filter(|&value| ssa.is_read(value)) {
        let word = terms.read_lanes(ssa.term(value), lanes);
        if !ssa.lanes_hold(terms, ssa.unit(value), word, lanes, Viewpoint::before(writer.id)) {
            return None;
        }
    }
    let removal = writer.removal(ssa)?;
    editor.apply(vec![removal]).then_some(())
}

fn bypass(editor: &mut Editor, writer: Writer) -> Option<()> {
    let Editor { ssa, terms, .. } = editor;
    let mut users = IndexMap::<InstId, SmallVec<[usize; 2]>, FxBuildHasher>::default();
    for value in writer.results(ssa) {
        if ssa.is_read(value) && !ssa.is_made_again(terms, value) {
            return None;
        }
        for found in ssa.graph.uses(value) {
            if ssa.hides(terms, found) {
                continue;
            }
            // A phi, an implicit read or a write of other lanes needs it in this very register.
            let (user, index) = found.operand()?;
            let indices = users.entry(user).or_default();
            if !indices.contains(&index) {
                indices.push(index);
            }
        }
    }

    let mut changes = vec![writer.removal(ssa)?];
    let mut bytes_saved = match &changes[0] {
        Change::Replace(_, rest) => Cost::of(ssa.inst(writer.id)).bytes - Cost::of(rest).bytes,
        _ => Cost::of(ssa.inst(writer.id)).bytes,
    };
    for (user, indices) in users {
        let change = with_other_sources(ssa, terms, writer, user, &indices)?;
        let (Change::Rewrite(_, new) | Change::Replace(_, new)) = &change else { return None };
        let growth = Cost::of(new).bytes - Cost::of(ssa.inst(user)).bytes;
        bytes_saved -= growth;
        let grows_a_loop = growth > 0 && ssa.loop_depth(user) > ssa.loop_depth(writer.id);
        if bytes_saved < 0 || grows_a_loop || !ssa.budget.spend(4) {
            return None;
        }
        changes.push(change);
    }
    // Half of a dual issue takes no slot, so its going must at least save bytes.
    if bytes_saved == 0 && !matches!(changes[0], Change::Delete(_)) {
        return None;
    }
    editor.apply(changes).then_some(())
}

/// The shortest form of `user` that takes these operands from somewhere else.
fn with_other_sources(
    ssa: &Ssa,
    terms: &mut Terms,
    writer: Writer,
    user: InstId,
    indices: &[usize],
) -> Option<Change> {
    let old = ssa.inst(user);
    let mut options = SmallVec::<[Sources; 2]>::new();
    for &index in indices {
        options.push(other_sources(ssa, terms, writer, user, index).filter(|it| !it.is_empty())?);
    }
    let mut best: Option<(Change, u8)> = None;
    for choice in 0..options.iter().map(Sources::len).max()? {
        let chosen = options.iter().map(|sources| sources[choice.min(sources.len() - 1)]);
        let sources: SmallVec<[_; 2]> = indices.iter().copied().zip(chosen).collect();
        // A tied operand is the result's register too, so only another opcode can part them.
        let is_tied = indices.iter().any(|&index| old.operands[index].is_written());
        let same_form = if is_tied { None } else { old.with(ssa.target, &sources) };
        let other_form =
            if ssa.computes_lanes(old) { old.respelled(ssa.target, &sources) } else { None };
        let mut consider = |new: Inst, change: fn(InstId, Inst) -> Change| {
            let size = new.size;
            if best.as_ref().is_none_or(|&(_, least)| size < least) {
                best = Some((change(user, new), size));
            }
        };
        same_form.into_iter().for_each(|new| consider(new, Change::Rewrite));
        other_form.into_iter().for_each(|new| consider(new, Change::Replace));
    }
    best.map(|(change, _)| change)
}

/// Where else an operand's lanes are found. A constant comes first, as it ties up no register, and
/// a scalar register last, as it may need a wait.
fn other_sources(
    ssa: &Ssa,
    terms: &mut Terms,
    writer: Writer,
    user: InstId,
    index: usize,
) -> Option<Sources> {
    let inst = ssa.inst(user);
    if ssa.tracked.pins_vectors_of(inst) {
        return None;
    }
    let (operand, lanes) = (&inst.operands[index], ssa.lanes_read(terms, user)?);
    let reg = operand.reg()?;
    let mut words = SmallVec::<[Term; 4]>::new();
    for unit in reg.units() {
        words.push(terms.read_lanes(ssa.term(ssa.input_in(user, unit)?), lanes));
    }
    let view = Viewpoint { place: Place::Before(user), without: &[writer.id] };
    let mut sources = Sources::new();
    let takes_scalars = ssa.computes_lanes(inst) && is_given_scalars(inst);
    if takes_scalars {
        sources.extend(constants(inst, operand, terms.constant_operand(&words)));
    }
    let candidates = ssa.vector_candidates(&words).into_iter().filter(|&other| other != reg);
    let holders = candidates.filter(|other| {
        other
            .units()
            .zip(&words)
            .all(|(unit, &word)| ssa.lanes_hold(terms, unit, word, lanes, view))
    });
    sources.extend(holders.take(MAX_HOLDERS).map(Value::Reg));
    if takes_scalars {
        sources.extend(ssa.holders(&words, view).into_iter().take(MAX_HOLDERS).map(Value::Reg));
    }
    Some(sources)
}

/// Compares, moves, selects, and integer sums and products are. Any other instruction could be, but
/// nothing outside the verifier confirms that rewrite, so it is left off.
fn is_given_scalars(inst: &Inst) -> bool {
    use LaneOperation::{Move, Mul, MulAdd, MulHigh, Select};
    let is_arithmetic = |issue: &Issue| {
        issue.op.meaning.is_some_and(|Meaning { operation, .. }| {
            operation.is_additive()
                || matches!(operation, Operation::Lanes(Move | Select | Mul | MulHigh | MulAdd))
        })
    };
    let is_bare = has_plain_operands(inst) && inst.op.format != Format::Sdwa;
    inst.vector_results().next().is_none() || is_bare && inst.issues().iter().all(is_arithmetic)
}
