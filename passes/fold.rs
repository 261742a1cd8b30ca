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

use smallvec::{SmallVec, smallvec};

use super::Input;
use super::select::{Selector, Sequence};
use crate::algebra::{Prim, Term, Terms};
use crate::analysis::Cursor;
use crate::edit::{Batch, Change, Ledger};
use crate::ir::{Use, ValueId};
use crate::isa::{Inst, Meaning, Operation, Reg, Unit, UnitSet};

pub fn run(Input { view, terms, .. }: &mut Input, batch: &mut Batch) {
    let mut ledger = Ledger::new(view);
    view.walk(|cursor| {
        let at = cursor.at;
        if cursor.inst().op.meaning.is_some()
            && view.is_pure(at)
            && !view.is_move(at)
            && !batch.is_touched(at)
            && !batch.is_barred(at)
        {
            invert(cursor, terms, &mut ledger, batch)
                .or_else(|| replace(cursor, terms, &mut ledger, batch));
        }
    });
}

/// Drops a compare that only inverts SCC, and has the selects that read it swap their operands.
///
/// ```text
/// s_and_b32 s0, s1, s2
/// s_cmp_eq_u32 s0, 0          ; removed
/// s_cselect_b32 s3, s4, s5    ; s_cselect_b32 s3, s5, s4
/// ```
fn invert(cursor: &Cursor, terms: &Terms, ledger: &mut Ledger, batch: &mut Batch) -> Option<()> {
    let view = cursor.view;
    let result =
        view.graph.results(cursor.at).next().filter(|_| cursor.inst().writes == UnitSet::SCC)?;
    let earlier = cursor.value(Unit::SCC).filter(|&earlier| ledger.is_there(earlier))?;
    // Only a plain negation: a select on any other form of it would no longer be the same term.
    let negates =
        |one, other| terms.with_constant(Prim::Xor, view.term(one)) == Some((view.term(other), 1));
    if !negates(earlier, result) && !negates(result, earlier) {
        return None;
    }
    let mut changes = vec![Change::Delete(cursor.at)];
    for how in view.graph.uses(result) {
        let Use::Implicit(at) = how else { return None };
        let select = view
            .insts
            .get(at as usize)
            .filter(|inst| inst.op.meaning.is_some_and(|m| m.operation == Operation::Select))?;
        let swapped = [(1, select.operands[2].value), (2, select.operands[1].value)];
        changes.push(Change::Replace(
            at as usize,
            select.with(view.target, &swapped).filter(|_| view.is_pure(at as usize))?,
        ));
    }
    batch.propose(cursor.at, changes).then(|| {
        ledger.acquire(earlier);
        ledger.forget(result);
    })
}

fn replace(
    cursor: &Cursor,
    terms: &mut Terms,
    ledger: &mut Ledger,
    batch: &mut Batch,
) -> Option<()> {
    let (view, old, at) = (cursor.view, cursor.inst(), cursor.at);
    let read = view.graph.results(at).filter(|&value| ledger.reads(value) > 0);
    let wanted: SmallVec<[(Unit, Term); 4]> =
        read.map(|value| (view.graph.def(value).unit, view.term(value))).collect();
    if wanted.iter().filter(|want| want.0 != Unit::SCC).count()
        > usize::from(old.operands[0].reg().map_or(0, |reg| reg.count))
    {
        return None;
    }
    let freeable = !ledger.freed(batch, &[at], &[]).is_empty();
    // Most instructions are as simple as they can be, and show it by having no known part.
    let is_known = |value: ValueId| view.repeats(value) && view.graph.def(value).unit != Unit::SCC;
    let has_known_part = || {
        let unread =
            |value: ValueId| ledger.reads(value) == 0 && view.graph.def(value).unit != Unit::SCC;
        let constant_input =
            view.graph.inputs(at).any(|input| terms.bits(view.term(input.0)).is_some());
        constant_input
            || view.graph.results(at).any(unread)
            || old.operands.iter().any(|operand| operand.value.bits().is_some())
    };
    if !freeable && !view.graph.results(at).any(is_known) && (weight(old) < 2 || !has_known_part())
    {
        return None;
    }
    let mut selector = Selector { cursor, ledger, terms };
    let scc = cursor.holding[Unit::SCC.index()];
    let may_take_scc = !cursor.live_after().contains(Unit::SCC)
        && !scc.is_some_and(|value| ledger.is_revived(value));
    let allowed = old.writes | if may_take_scc { UnitSet::SCC } else { UnitSet::EMPTY };

    let size = |insts: &mut dyn Iterator<Item = &Inst>| {
        insts.map(|inst| usize::from(inst.size)).sum::<usize>()
    };
    let options = suggestions(&mut selector, &wanted).into_iter().filter_map(|sequence| {
        let lighter = sequence.len() == 1 && weight(&sequence[0]) < weight(old);
        if !(lighter || freeable) || !sequence.iter().all(|inst| allowed.covers(inst.writes)) {
            return None;
        }
        let acquired: SmallVec<[ValueId; 6]> = selector.computes(&sequence, &wanted)?;
        let freed = ledger.freed(batch, &[at], &acquired);
        let saved =
            (freed.len() + 1).checked_sub(sequence.len()).filter(|&saved| saved > 0 || lighter)?;
        let bytes = size(&mut freed.iter().chain([&at]).map(|&at| view.insts[at]))
            .checked_sub(size(&mut sequence.iter()))?;
        Some(((saved, u8::MAX - weight(&sequence[0]), bytes), sequence, acquired, freed))
    });
    let (_, mut sequence, acquired, freed) = options.rev().max_by_key(|option| option.0)?;

    let takes_scc = sequence.iter().any(|inst| inst.writes.contains(Unit::SCC));
    let last = Change::Replace(at, sequence.pop()?);
    let changes = sequence.into_iter().map(|inst| Change::Insert(at, inst)).chain([last]).collect();
    if ledger.propose(batch, at, changes, &acquired, &freed)
        && takes_scc
        && !old.writes.contains(Unit::SCC)
    {
        ledger.forget(scc?);
    }
    Some(())
}

fn suggestions(selector: &mut Selector, wanted: &[(Unit, Term)]) -> Vec<Sequence> {
    let cursor = selector.cursor;
    let missing =
        wanted.iter().filter(|&&(unit, term)| unit != Unit::SCC && cursor.term(unit) != Some(term));
    match *missing.copied().collect::<SmallVec<[_; 4]>>() {
        [] => match wanted.iter().find(|want| want.0 == Unit::SCC) {
            Some(&(_, condition)) => {
                selector.condition(condition).into_iter().map(|inst| smallvec![inst]).collect()
            }
            None => vec![],
        },
        [(unit, word)] => selector.words(Reg::single(unit), &[word]),
        [(unit, low), (next, high)] if next.0 == unit.0 + 1 => {
            selector.words(Reg::new(unit, 2), &[low, high])
        }
        _ => vec![],
    }
}

/// Of two instructions with the same result, the lighter leaves more to the other passes: a move
/// can be coalesced, and one that needs no carry or no second half may free what made those.
fn weight(inst: &Inst) -> u8 {
    match inst.op.meaning {
        Some(Meaning { operation: Operation::Move, .. }) => 0,
        _ if inst.reads.is_empty() && !inst.writes.contains(Unit::SCC) => 0,
        Some(Meaning { wide: true, .. }) => 3,
        Some(Meaning {
            operation:
                Operation::Add(true) | Operation::Sub(true) | Operation::Mul | Operation::MulHigh(_),
            ..
        }) => 2,
        _ => 1,
    }
}
