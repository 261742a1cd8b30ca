//! Moves an instruction out of a loop that changes none of its inputs, into a register that is free
//! throughout the loop.
//!
//! ```text
//!                               ; s_lshl_b32 s9, s2, 4
//! .Lloop:
//!     s_lshl_b32 s4, s2, 4      ; removed
//!     v_add_u32 v0, s4, v0      ; v_add_u32 v0, s9, v0
//! ```

use super::{Plan, Renamer, distance};
use crate::analysis::{Span, View};
use crate::edit::{Batch, Change};
use crate::ir::{Holding, Use, ValueId};
use crate::isa::{BlockId, Class, Unit, UnitSet};
use crate::passes::Input;

/// Larger loops are left alone: a register is rarely free in all of one.
const MAX_BLOCKS: usize = 64;

/// A loop with one way in.
struct Site<'a> {
    blocks: &'a [BlockId],
    /// The instruction before which code runs once, on that way.
    at: usize,
    live: UnitSet,
    head: BlockId,
    holding: Holding,
    /// The units that the loop may write.
    written: UnitSet,
}

pub fn run(Input { view, layout, .. }: &mut Input, batch: &mut Batch) {
    let mut renamer = None;
    for site in view.flow.order.iter().filter_map(|&head| site(view, head)) {
        let depth = view.loops.depth(site.head);
        let own = site.blocks.iter().filter(|&&block| view.loops.depth(block) == depth);
        for at in own.flat_map(|&block| view.graph.busy(view.flow.range(block))) {
            if is_invariant(view, &site, at) && !batch.is_barred(at) && !batch.is_touched(at) {
                hoist(renamer.get_or_insert_with(|| Renamer::new(view, layout)), batch, &site, at);
            }
        }
    }
}

fn site<'a>(view: &'a View, head: BlockId) -> Option<Site<'a>> {
    let flow = view.flow;
    let blocks = view
        .loops
        .headed_by(head)?
        .blocks
        .as_deref()
        .filter(|blocks| blocks.len() <= MAX_BLOCKS)?;
    let mut ways_in = flow.predecessors(head).filter(|&from| !flow.is_back_edge(from, head));
    let from = ways_in.next().filter(|_| ways_in.next().is_none())?;
    let (start, end) = (flow.range(head).start, flow.range(from).end);
    let jump = flow.range(from).last().filter(|&last| {
        view.insts[last].class() != Class::Label
            && view.insts[last].label == view.insts[start].label
    });
    let at = match jump.map(|last| view.insts[last].class()) {
        Some(Class::Branch) => end - 1,
        None if end == start => start,
        _ => return None,
    };
    let written =
        blocks.iter().fold(UnitSet::EMPTY, |all, block| all | view.live.written[block.index()]);
    Some(Site {
        blocks,
        at,
        live: view.live.before(start),
        head,
        holding: view.entering(head),
        written,
    })
}

fn is_invariant(view: &View, site: &Site, at: usize) -> bool {
    let (graph, inst) = (&view.graph, view.insts[at]);
    // What flows into a phi must be written on its own path, so it would gain nothing but a copy.
    let stays_local = |value: ValueId| match graph.def(value).unit {
        Unit::SCC => graph.def(value).reads == 0 && !site.live.contains(Unit::SCC),
        unit => {
            view.target.sgprs().contains(unit)
                && graph.uses(value).all(|how| !matches!(how, Use::Merge(_)))
        }
    };
    !inst.reads.intersects(site.written | view.in_flight[site.at].results)
        && !(inst.writes - UnitSet::SCC).is_empty()
        && inst.op.meaning.is_some()
        && view.is_pure(at)
        && graph.results(at).all(stays_local)
        && graph
            .inputs(at)
            .all(|(value, _)| site.holding[graph.def(value).unit.index()] == Some(value))
}

fn hoist(renamer: &mut Renamer, batch: &mut Batch, site: &Site, at: usize) -> Option<()> {
    let view = renamer.view;
    let values: Vec<_> =
        view.graph.results(at).filter(|&value| renamer.unit(value) != Unit::SCC).collect();
    let inputs: Vec<_> = view.graph.inputs(at).map(|input| input.0).collect();
    if values.iter().chain(&inputs).any(|&value| renamer.is_settled(value)) {
        return None;
    }
    let (group, own) = (renamer.groups.of(values[0]), renamer.unit(values[0]));
    let stretches = site
        .blocks
        .iter()
        .map(|&block| view.flow.range(block))
        .chain(std::iter::once(site.at..site.at));
    let spans: Vec<_> = stretches.map(|range| Span::across(&range)).collect();
    let mut plan =
        [own].into_iter().chain((renamer.spare() - site.live).iter()).find_map(|unit| {
            let mut plan = Plan::default();
            renamer.shift(&mut plan, group, distance(own, unit)).ok()?;
            renamer.hold(&mut plan, unit, &values, &spans).then_some(plan)
        })?;
    let mut renamed = renamer.rewrite(&plan, batch)?;
    let hoisted = renamed.swap_remove(&at).or_else(|| view.insts[at].with(view.target, &[]))?;
    // Its inputs must not be renamed from under it.
    plan.shifts.extend(
        inputs
            .into_iter()
            .map(|value| (renamer.groups.of(value), 0))
            .filter(|input| input.0 != group),
    );
    let others = renamed.into_iter().map(|(at, inst)| Change::Replace(at, inst));
    let changes = others.chain([Change::Delete(at), Change::Insert(site.at, hoisted)]).collect();
    renamer.propose(batch, at, plan, changes).then_some(())
}
