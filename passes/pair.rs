//! Joins two instructions that write the halves of a register pair.
//!
//! ```text
//! s_mov_b32 s4, s2      ; removed
//! v_mov_b32 v0, 0
//! s_mov_b32 s5, s3      ; s_mov_b64 s[4:5], s[2:3]
//! ```
//!
//! Selects and logic join the same way and so, on gfx12, does an add whose last carry is not read.

use super::Input;
use super::select::Selector;
use crate::algebra::Terms;
use crate::analysis::Cursor;
use crate::edit::{Batch, Change, Ledger};
use crate::ir::{Use, ValueId};
use crate::isa::{Inst, Reg, Unit, UnitSet, Value};

/// What has happened to a unit in the current block.
#[derive(Clone, Copy, Default)]
struct History {
    /// The last instruction to write it, if that could be half of a pair, and the value it
    /// replaced.
    half: Option<(usize, Option<ValueId>)>,
    /// The last to write it, and the last to have anything to do with it.
    written: Option<usize>,
    touched: Option<usize>,
}

pub fn run(Input { view, terms, .. }: &mut Input, batch: &mut Batch) {
    let mut ledger = Ledger::new(view);
    let mut units = [History::default(); Unit::SCALARS];
    view.walk(|cursor| {
        let (at, inst) = (cursor.at, cursor.inst());
        let half = inst.operands.first().and_then(|to| to.reg()).filter(|to| {
            to.count == 1
                && inst.writes - UnitSet::SCC == to.set()
                && view.readable().covers(to.set())
                && view.is_pure(at)
        });
        let joined =
            half.and_then(|half| join(cursor, half.first, &units, terms, &mut ledger, batch));
        let written = inst.writes
            | view.contract.may_write(inst)
            | joined.as_ref().map_or(UnitSet::EMPTY, |wide| wide.writes);
        let read = inst.reads
            | view.contract.observes(inst)
            | joined.as_ref().map_or(UnitSet::EMPTY, |wide| wide.reads);
        ((read | written) & view.graph.units)
            .iter()
            .for_each(|unit| units[unit.index()].touched = Some(at));
        for unit in (written & view.graph.units).iter() {
            let is_half = joined.is_none() && half.is_some_and(|half| half.first == unit);
            units[unit.index()].half = is_half.then_some((at, cursor.holding[unit.index()]));
            units[unit.index()].written = Some(at);
        }
    });
}

/// Joins the instruction at the cursor, which writes `unit`, with the one that wrote the other
/// half.
fn join(
    cursor: &Cursor,
    unit: Unit,
    units: &[History],
    terms: &mut Terms,
    ledger: &mut Ledger,
    batch: &mut Batch,
) -> Option<Inst> {
    let (view, second) = (cursor.view, cursor.at);
    let (other, pair) = (Unit(unit.0 ^ 1), Reg::new(Unit(unit.0 & !1), 2));
    let (first, replaced) =
        units[other.index()].half.filter(|half| view.flow.range(cursor.block).contains(&half.0))?;
    // `exec` is read by instructions that the walk does not stop at.
    if batch.is_barred(second)
        || batch.is_touched(first)
        || pair.set().intersects(UnitSet::EXEC | UnitSet::M0)
    {
        return None;
    }
    let result =
        |at, unit| view.graph.results(at).find(|&value| view.graph.def(value).unit == unit);
    let wanted = pair.units().map(|half| {
        Some((half, view.term(result(if half == unit { second } else { first }, half)?)))
    });
    let wanted: Vec<_> = wanted.collect::<Option<_>>()?;
    let [first_scc, second_scc] = [first, second].map(|at| result(at, Unit::SCC));
    let only_for_second = |scc| {
        !ledger.is_revived(scc)
            && view.graph.uses(scc).all(|how| how == Use::Implicit(second as u32))
    };
    if !first_scc.is_none_or(only_for_second) || second_scc.is_some_and(|scc| ledger.reads(scc) > 0)
    {
        return None;
    }

    // The first sinks to the second, if nothing but that has needed it so far.
    let first_value = result(first, other)?;
    let waits = view
        .graph
        .uses(first_value)
        .all(|how| !matches!(how, Use::Operand(at, _) if (first..second).contains(&(at as usize))));
    if units[other.index()].touched == Some(first) && waits {
        let scc = cursor.holding[Unit::SCC.index()];
        let scc_is_free = !cursor.live_after().contains(Unit::SCC)
            && !scc.is_some_and(|scc| ledger.is_revived(scc));
        let may_take_scc = second_scc.is_some() || scc_is_free;
        let mut undone = cursor.clone();
        undone.holding[other.index()] = replaced;
        if first_scc.is_some() {
            undone.holding[Unit::SCC.index()] = None;
        }
        let mut selector = Selector { cursor: &undone, ledger, terms };
        let options = selector.words(pair, &[wanted[0].1, wanted[1].1]).into_iter().filter_map(
            |mut sequence| {
                let acquired =
                    selector.computes(&sequence, &wanted).filter(|_| sequence.len() == 1)?;
                sequence
                    .pop()
                    .filter(|wide| may_take_scc || !wide.writes.contains(Unit::SCC))
                    .map(|wide| (wide, acquired))
            },
        );
        if let Some((wide, acquired)) = options.min_by_key(|option| option.0.size) {
            let changes = vec![Change::Delete(first), Change::Replace(second, wide.clone())];
            if ledger.propose(batch, second, changes, &acquired, &[]) {
                scc.filter(|_| wide.writes.contains(Unit::SCC) && second_scc.is_none())
                    .inspect(|&scc| ledger.forget(scc));
                return Some(wide);
            }
        }
    }

    // Or the second rises to the first, if both are moves and its source is ready by then.
    if !view.is_move(first) || !view.is_move(second) || units[unit.index()].touched > Some(first) {
        return None;
    }
    let source = terms.operand(&[wanted[0].1, wanted[1].1]).or_else(|| {
        let [from_first, from_second] = [first, second].map(|at| view.insts[at].operands[1].reg());
        let (from_first, from_second) = (from_first?.first, from_second?.first);
        let fits = from_first.0 ^ 1 == from_second.0 && from_second.0 & 1 == unit.0 & 1;
        let ready =
            !units[from_second.index()].written.is_some_and(|at| (first..second).contains(&at));
        (fits && ready).then_some(Value::Reg(Reg::new(Unit(from_first.0 & !1), 2)))
    })?;
    let wide = Inst::new(view.target, "s_mov_b64", &[Value::Reg(pair), source])?;
    let changes = vec![Change::Replace(first, wide.clone()), Change::Delete(second)];
    batch.propose(second, changes).then_some(wide)
}
