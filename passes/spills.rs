//! Follows values through the lanes that SGPRs are spilled to.
//!
//! ```text
//! v_writelane_b32 v8, s2, 0    ; removed, if nothing else reads the lane
//! v_readlane_b32 s4, v8, 0     ; s_mov_b32 s4, s2
//! ```
//!
//! A reload becomes a move if some register still holds its value. Failing that, a lane's spills
//! and reloads all become moves if an SGPR is free for as long as the lane is needed.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Input;
use super::rename::{Claim, Plan, Renamer};
use crate::algebra::{Term, Terms};
use crate::analysis::{Paths, Span, View};
use crate::edit::{Batch, Change};
use crate::ir::Use;
use crate::isa::{Inst, Lane, LaneMove, Marks, Operand, Reg, Unit, Value};

/// The places that concern one lane, each list in order.
#[derive(Default)]
struct Accesses {
    writes: Vec<usize>,
    reads: Vec<usize>,
}

/// The places where a VGPR is used as a whole.
#[derive(Clone, Default)]
struct Whole {
    replaced: Vec<usize>,
    is_seen: bool,
}

pub fn run(Input { view, layout, terms, .. }: &mut Input, batch: &mut Batch) {
    let mut lanes: IndexMap<Lane, Accesses, FxBuildHasher> = IndexMap::default();
    for (at, inst) in
        view.insts.iter().enumerate().filter(|(_, inst)| !inst.reads.contains(Unit::EXEC_LO))
    {
        match LaneMove::of(inst, view.target)
            .filter(|_| view.flow.rank(view.flow.block_of(at)).is_some())
        {
            Some(LaneMove::Write { to, .. }) => lanes.entry(to).or_default().writes.push(at),
            Some(LaneMove::Read { from, .. }) => lanes.entry(from).or_default().reads.push(at),
            None => {}
        }
    }
    lanes.retain(|_, accesses| !accesses.writes.is_empty());
    if lanes.is_empty() {
        return;
    }
    let wholes = whole_uses(view, lanes.keys().map(|lane| lane.vgpr));

    // The paths that bring each reload its value, where they all begin at a spill.
    let mut sources: FxHashMap<usize, Paths> = FxHashMap::default();
    for (lane, accesses) in &lanes {
        let mut stops = [accesses.writes.as_slice(), &wholes[&lane.vgpr].replaced].concat();
        stops.sort_unstable();
        let found = accesses
            .reads
            .iter()
            .filter_map(|&read| Some((read, Paths::back(view.flow, read, &stops)?)));
        sources.extend(found.filter(|(_, paths)| {
            paths.starts.iter().all(|start| accesses.writes.binary_search(start).is_ok())
        }));
    }
    if skip_reloads(view, terms, batch, &sources) {
        return;
    }

    let mut renamer = None;
    for (_, accesses) in lanes.iter().filter(|(lane, _)| !wholes[&lane.vgpr].is_seen) {
        let Some(paths) =
            accesses.reads.iter().map(|read| sources.get(read)).collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        let (read, unread): (Vec<_>, Vec<_>) = accesses
            .writes
            .iter()
            .partition(|write| paths.iter().any(|paths| paths.starts.contains(write)));
        if unread.iter().filter(|&&at| batch.propose(at, vec![Change::Delete(at)])).count() == 0
            && !read.is_empty()
        {
            promote(
                renamer.get_or_insert_with(|| Renamer::new(view, layout)),
                view,
                batch,
                accesses,
                &paths,
            );
        }
    }
}

fn whole_uses(view: &View, vgprs: impl Iterator<Item = Unit>) -> FxHashMap<Unit, Whole> {
    let reaches_end = view.flow.rank(view.flow.last()).is_some();
    let at_end = |vgpr| Whole {
        replaced: vec![],
        is_seen: reaches_end && view.contract.is_vector_live_at_end(vgpr),
    };
    let mut wholes: FxHashMap<Unit, Whole> = vgprs.map(|vgpr| (vgpr, at_end(vgpr))).collect();
    for (at, inst) in
        view.insts.iter().enumerate().filter(|(_, inst)| LaneMove::of(inst, view.target).is_none())
    {
        if view.contract.observes_vectors(inst) || inst.marks.contains(Marks::INDEXED) {
            for whole in wholes.values_mut() {
                whole.replaced.push(at);
                whole.is_seen = true;
            }
        }
        for (operand, unit) in inst.operands.iter().flat_map(|operand| {
            operand.reg().into_iter().flat_map(Reg::units).map(move |unit| (operand, unit))
        }) {
            if let Some(whole) = wholes.get_mut(&unit) {
                whole.replaced.extend(operand.is_written().then_some(at));
                whole.is_seen |= operand.is_read();
            }
        }
    }
    wholes
}

/// Turns the reloads whose values are still at hand into moves. True if there were any.
fn skip_reloads(
    view: &View,
    terms: &mut Terms,
    batch: &mut Batch,
    sources: &FxHashMap<usize, Paths>,
) -> bool {
    let mut any = false;
    view.walk(|cursor| {
        let Some(paths) = sources.get(&cursor.at) else { return };
        let spilled: Vec<_> =
            paths.starts.iter().map(|&write| spilled(view, terms, write)).collect();
        let Some(word) = spilled[0].filter(|_| spilled.iter().all(|&other| other == spilled[0]))
        else {
            return;
        };
        let to = cursor.inst().operands[0].value;
        let holders = cursor.holders(&[word]).into_iter().map(Value::Reg);
        let change = match holders.clone().any(|holder| holder == to) {
            true => Some(Change::Delete(cursor.at)),
            false => terms
                .operand(&[word])
                .into_iter()
                .chain(holders)
                .find_map(|from| copy(view, to, from))
                .map(|copy| Change::Replace(cursor.at, copy)),
        };
        any |= change.is_some_and(|change| batch.propose(cursor.at, vec![change]));
    });
    any
}

/// What the `v_writelane_b32` at `at` stores.
fn spilled(view: &View, terms: &mut Terms, at: usize) -> Option<Term> {
    let input = view.graph.inputs(at).find(|input| matches!(input.1, Use::Operand(_, 1)));
    input
        .map(|input| view.term(input.0))
        .or_else(|| Some(terms.constant(view.insts[at].operands[1].value.bits()? as u32)))
}

fn copy(view: &View, to: Value, from: Value) -> Option<Inst> {
    Inst::new(view.target, "s_mov_b32", &[to, from])
}

/// Puts an SGPR in the place of a lane.
fn promote(
    renamer: &mut Renamer,
    view: &View,
    batch: &mut Batch,
    accesses: &Accesses,
    paths: &[&Paths],
) -> Option<()> {
    let spans: Vec<_> = paths.iter().flat_map(|paths| &paths.between).map(Span::across).collect();
    let spans = crate::analysis::merged(spans);
    let (unit, plan) = renamer.spare().iter().find_map(|unit| {
        let mut plan = Plan::default();
        spans
            .iter()
            .all(|&span| renamer.claim(&mut plan, Claim { unit, span, term: None }))
            .then_some((unit, plan))
    })?;
    let home = Value::Reg(Reg::single(unit));
    let operand = |at: usize, index: usize| -> Operand { view.insts[at].operands[index] };
    let writes = accesses
        .writes
        .iter()
        .map(|&at| Some(Change::Replace(at, copy(view, home, operand(at, 1).value)?)));
    let reads = accesses
        .reads
        .iter()
        .map(|&at| Some(Change::Replace(at, copy(view, operand(at, 0).value, home)?)));
    renamer
        .propose(batch, accesses.writes[0], plan, writes.chain(reads).collect::<Option<_>>()?)
        .then_some(())
}
