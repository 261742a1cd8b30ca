//! Builds a descriptor in a tuple that has part of it already, rather than in a second one.
//!
//! ```text
//! s_mov_b64 s[12:13], s[2:3]                   ; removed
//! s_mov_b64 s[14:15], s[10:11]                 ; s_mov_b64 s[8:9], s[2:3]
//! buffer_load_ushort v0, off, s[12:15], 0      ; buffer_load_ushort v0, off, s[8:11], 0
//! ```

use std::ops::Range;

use indexmap::IndexSet;

use super::Input;
use crate::algebra::{Term, Terms};
use crate::analysis::{Cursor, DefId, Trace, View};
use crate::edit::{Batch, Change};
use crate::ir::Use;
use crate::isa::{Inst, Reg, Unit, UnitSet, Value};

/// How far apart the moves and the users of one tuple may lie.
const MAX_WINDOW: usize = 512;

pub fn run(Input { view, terms, .. }: &mut Input, batch: &mut Batch) {
    for &block in &view.flow.order {
        let range = view.flow.range(block);
        let users: Vec<_> =
            view.graph.busy(range.clone()).flat_map(|at| built_tuples(view, &range, at)).collect();
        if users.is_empty() {
            continue;
        }
        let trace = Trace::new(
            &Cursor { view, block, at: range.start, holding: view.entering(block) },
            range.end,
            terms,
            None,
        );
        let mut floor = range.start;
        for (at, reg) in users {
            if at >= floor
                && !batch.is_barred(at)
                && let Some((window, changes)) =
                    reuse(&trace, terms, floor.max(at.saturating_sub(MAX_WINDOW)), at, reg)
                && batch.propose(at, changes)
            {
                floor = window.end;
            }
        }
    }
}

/// The tuples that instruction `at` reads and that two moves or more in its block have built.
fn built_tuples(
    view: &View,
    block: &Range<usize>,
    at: usize,
) -> impl Iterator<Item = (usize, Reg)> {
    let operands =
        view.insts[at].operands.iter().enumerate().filter(|(_, operand)| !operand.is_written());
    operands.filter_map(move |(index, operand)| {
        let reg = operand.reg().filter(|reg| reg.is_scalar() && reg.count > 1)?;
        let parts =
            view.graph.inputs(at).filter(|input| input.1 == Use::Operand(at as u32, index as u8));
        let mut moves = parts
            .filter_map(|input| view.graph.writer(input.0))
            .filter(|&at| block.contains(&at) && view.is_move(at));
        let first = moves.next()?;
        moves.any(|other| other != first).then_some((at, reg))
    })
}

fn reuse(
    trace: &Trace,
    terms: &mut Terms,
    floor: usize,
    at: usize,
    reg: Reg,
) -> Option<(Range<usize>, Vec<Change>)> {
    let view = trace.view;
    let parts: Vec<DefId> = reg.units().map(|unit| trace.held(unit, at)).collect::<Option<_>>()?;
    let is_user = |&(user, operand): &(usize, Option<usize>)| {
        (at..at + MAX_WINDOW).contains(&user)
            && operand.is_some_and(|index| view.insts[user].operands[index].reg() == Some(reg))
            && reg.units().zip(&parts).all(|(unit, &part)| trace.held(unit, user) == Some(part))
    };
    let serves_only_them = |def: DefId| {
        !trace.def(def).escapes && trace.def(def).uses.iter().take(MAX_WINDOW + 1).all(is_user)
    };
    let moves: IndexSet<usize> = (parts.iter().filter_map(|&part| trace.def(part).at))
        .filter(|&at| {
            at >= floor && view.is_move(at) && trace.step(at).outputs().all(serves_only_them)
        })
        .collect();
    let built = trace
        .step(*moves.first().filter(|_| moves.len() > 1)?)
        .outputs()
        .find(|def| parts.contains(def))?;
    let users = &trace.def(built).uses;
    let end = users.last()?.0 + 1;

    // What a unit would hold at the first user, were the moves gone.
    let holds = |unit: Unit| {
        let def = trace.held_without(unit, at, |maker| moves.contains(&maker))?;
        Some(trace.def(def))
            .filter(|def| def.at >= Some(floor) || trace.live(unit, floor).is_some())
    };
    let words: Vec<Term> = parts.iter().map(|&part| trace.def(part).term).collect();
    let others = view
        .target
        .sgprs()
        .iter()
        .map(|unit| Reg::new(unit, reg.count))
        .filter(|&other| other != reg && view.target.can_name(other));
    let mut options: Vec<_> = others
        .filter_map(|other| {
            let missing: UnitSet = other
                .units()
                .zip(&words)
                .filter(|&(unit, &word)| holds(unit).is_none_or(|def| def.term != word))
                .map(|part| part.0)
                .collect();
            let copies = fill(
                view,
                terms,
                (missing != other.set()).then_some(missing)?,
                |unit| words[usize::from(unit.0 - other.first.0)],
                |unit| holds(unit).map(|def| def.term),
            )?;
            (copies.len() < moves.len()).then_some((other, copies))
        })
        .collect();
    options.sort_by_key(|option| option.1.len());
    options.into_iter().find_map(|(other, copies)| {
        // The window takes in whatever made the values that are now read for longer.
        let read =
            copies.iter().fold(other.set(), |units, copy| (units - copy.writes) | copy.reads);
        let start = *moves.iter().min()?;
        let made = read
            .iter()
            .filter(|&unit| trace.live(unit, start).is_none())
            .filter_map(|unit| holds(unit)?.at.or(Some(floor)));
        let window = made.fold(start, usize::min).max(floor)..end;
        let mut changes: Vec<_> = moves.iter().map(|&at| Change::Delete(at)).collect();
        changes.extend(copies.into_iter().map(|copy| Change::Insert(at, copy)));
        for same in users.chunk_by(|a, b| a.0 == b.0) {
            let operands: Vec<_> = same
                .iter()
                .map(|user| Some((user.1?, Value::Reg(other))))
                .collect::<Option<_>>()?;
            changes.push(Change::Replace(
                same[0].0,
                view.insts[same[0].0].with(view.target, &operands)?,
            ));
        }
        changes.sort_by_key(Change::order);
        let is_free = |change: &Change| {
            change
                .added()
                .is_none_or(|inst| !view.reserved(at).intersects(inst.writes & other.set()))
        };
        (changes.iter().all(is_free) && trace.allows(terms, window.clone(), &changes))
            .then_some((window, changes))
    })
}

/// Moves that give the `missing` units their words, two at a time where they can.
fn fill(
    view: &View,
    terms: &Terms,
    mut missing: UnitSet,
    word: impl Fn(Unit) -> Term,
    holds: impl Fn(Unit) -> Option<Term>,
) -> Option<Vec<Inst>> {
    let mut copies = vec![];
    while let Some(first) = missing.iter().next() {
        let widths = [(Reg::new(first, 2), "s_mov_b64"), (Reg::single(first), "s_mov_b32")];
        let copy = widths.into_iter().filter(|(to, _)| missing.covers(to.set())).find_map(
            |(to, name)| {
                let words: Vec<Term> = to.units().map(&word).collect();
                let sources = (view.readable() & view.graph.units)
                    .iter()
                    .map(|unit| Reg::new(unit, to.count));
                let holders = sources.filter(|from| {
                    from.units().zip(&words).all(|(unit, &word)| holds(unit) == Some(word))
                });
                let copies = holders.map(Value::Reg).chain(terms.operand(&words));
                copies
                    .filter_map(|from| Inst::new(view.target, name, &[Value::Reg(to), from]))
                    .next()
            },
        )?;
        missing -= copy.writes;
        copies.push(copy);
    }
    Some(copies)
}
