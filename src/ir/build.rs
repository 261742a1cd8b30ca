//! Builds the value graph and the live ranges, in one walk over the blocks in reverse post-order.
//!
//! Liveness comes first, so that only live registers get phis. A loop's header gets one for each
//! that the loop may write; any other block, for each that its predecessors disagree on. A phi
//! has no input from a block at whose end no lane of its register is live.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::access::Overwrite;
use super::live::{self, Exposure};
use super::{LiveRanges, Origin, Role, Segment, Span, Ssa, User, ValueGraph, ValueId};
use crate::algebra::Term;
use crate::cfg::{BlockId, InstId, Position};
use crate::isa::{Class, Inst, RegSet, Unit};

/// By column of the tracked units: the value there. Those of dead units mean nothing.
type Row = Vec<Option<ValueId>>;

/// What liveness and the placing of phis need to know of the blocks.
struct Summary {
    /// By block.
    exposures: Vec<Exposure>,
    /// By block: it has a write that may leave some of the old value.
    has_partial_writes: Vec<bool>,
    /// By loop: the units that it may write.
    written_in: Vec<RegSet>,
    /// About how many values and uses there will be.
    value_count: usize,
    use_count: usize,
}

impl Summary {
    fn new(ssa: &Ssa) -> Summary {
        let flow = &ssa.code.flow;
        let mut summary = Summary {
            exposures: vec![Exposure::default(); flow.len()],
            has_partial_writes: vec![false; flow.len()],
            written_in: vec![RegSet::default(); ssa.loops.len()],
            value_count: flow.len() + ssa.tracked.may_defs,
            use_count: 2 * flow.len() + ssa.tracked.may_defs,
        };
        for &block in &flow.order {
            summary.add_block(ssa, block);
        }
        for id in ssa.loops.ids() {
            if let Some(parent) = ssa.loops[id].parent {
                let inner = summary.written_in[id.index()].clone();
                summary.written_in[parent.index()].unite(&inner);
            }
        }
        summary
    }

    fn add_block(&mut self, ssa: &Ssa, block: BlockId) {
        let (contract, tracked) = (ssa.contract, &ssa.tracked);
        let Exposure { reads, kills } = &mut self.exposures[block.index()];
        let mut partial = RegSet::default();
        for id in ssa.code.ids_in(block) {
            let inst = ssa.inst(id);
            let (mut read, mut written) = (inst.reads, inst.writes);
            if !matches!(inst.class(), Class::Scalar | Class::Vector) {
                read |= contract.observes(inst);
                written -= contract.may_write(inst);
                partial.scalars |= contract.may_write(inst);
            }
            read &= tracked.scalars;
            reads.scalars |= read - kills.scalars;
            kills.scalars |= written;
            self.use_count += read.len();
            if !written.is_empty() {
                self.value_count += written.len();
            }
            if tracked.has_others() {
                tracked.other_reads(contract, inst, &mut |unit, _| {
                    self.use_count += 1;
                    if !kills.contains(unit) {
                        reads.insert(unit);
                    }
                });
                tracked.other_writes(contract, inst, &mut |unit, overwrite| {
                    self.value_count += 1;
                    match ssa.live_overwrite(id, unit, overwrite) {
                        Overwrite::Whole => kills.insert(unit),
                        _ => partial.insert(unit),
                    }
                });
            }
        }
        if block == ssa.code.flow.last() {
            let mut at_end = tracked.live_at_end(contract);
            at_end.subtract(kills);
            reads.unite(&at_end);
        }
        self.has_partial_writes[block.index()] = !partial.is_empty();
        if let Some(id) = ssa.loops.innermost(block) {
            self.written_in[id.index()].unite(kills);
            self.written_in[id.index()].unite(&partial);
        }
    }
}

struct SsaBuilder<'s, 'a> {
    ssa: &'s Ssa<'a>,
    summary: Summary,
    /// By block.
    live_out: Vec<RegSet>,
    graph: ValueGraph,
    /// By column, in the order of the walk. A live value's segment is the last, and still open.
    segments: Vec<Vec<Segment>>,
    holding: Row,
    /// By block: the values at its end, until all the blocks that it leads forward to have them.
    exit_rows: Vec<Row>,
    waiting_successors: Vec<u8>,
    /// By loop header: the phis that wait for the values of the back edges.
    loop_phis: FxHashMap<BlockId, Vec<ValueId>>,
    previous_block: Option<BlockId>,
}

/// The values of a function, as yet without their terms, and their ranges.
pub fn values(ssa: &Ssa) -> (ValueGraph, LiveRanges) {
    let (flow, mut summary) = (&ssa.code.flow, Summary::new(ssa));
    let dead_at_end = ssa.lane_lives.as_ref().map_or(&[][..], |lives| &lives.dead_at_end);
    for (exposure, dead) in summary.exposures.iter_mut().zip(dead_at_end) {
        exposure.kills.unite(dead);
    }
    let mut live_out =
        live::live_out(&flow.order, |block| flow.predecessors(block), &summary.exposures);
    live_out.iter_mut().zip(dead_at_end).for_each(|(live, dead)| live.subtract(dead));
    live_out[flow.last().index()] = ssa.tracked.live_at_end(ssa.contract);
    // Edits add a little, and doubling the tables for that would be wasteful.
    let room = |count: usize| count + count / 4;
    let (values, uses) = (room(summary.value_count), room(summary.use_count));
    let mut builder = SsaBuilder {
        ssa,
        summary,
        live_out,
        graph: ValueGraph::with_capacity(ssa.code.id_count(), values, uses),
        segments: vec![Vec::new(); ssa.tracked.column_count()],
        holding: vec![None; ssa.tracked.column_count()],
        exit_rows: vec![Row::new(); flow.len()],
        waiting_successors: vec![0; flow.len()],
        loop_phis: FxHashMap::default(),
        previous_block: None,
    };
    for &block in &flow.order {
        builder.enter(block);
        let mut keeps_old = builder.live_partial_writes(block);
        for id in ssa.code.ids_in(block) {
            builder.add_inst(id, ssa.inst(id), &mut keeps_old);
        }
        builder.leave(block);
    }
    builder.finish()
}

impl SsaBuilder<'_, '_> {
    fn enter(&mut self, block: BlockId) {
        let live_in =
            self.summary.exposures[block.index()].live_before(&self.live_out[block.index()]);
        let row = self.entry_row(block, &live_in);

        // A value that falls through from the block above keeps its segment.
        let is_adjacent = self.previous_block.is_some_and(|it| it.index() + 1 == block.index());
        let mut closing = match self.previous_block {
            Some(previous) => self.live_out[previous.index()].clone(),
            None => RegSet::default(),
        };
        let mut opening = live_in;
        if is_adjacent {
            let mut continuing = RegSet::default();
            closing.intersect(&opening);
            continuing.extend(closing.iter().filter(|&unit| {
                let column = self.ssa.tracked.column(unit);
                row[column] == self.holding[column]
            }));
            closing.clone_from(&self.live_out[block.index() - 1]);
            closing.subtract(&continuing);
            opening.subtract(&continuing);
        }
        self.close(&closing);
        let span = Span::at(self.ssa.code.start(block));
        for column in opening.iter().map(|unit| self.ssa.tracked.column(unit)) {
            let value = row[column].expect("a live unit holds a value");
            self.segments[column].push(Segment { span, value });
        }
        self.holding = row;
    }

    /// Ends the open segments of some units at the end of the block that was walked last.
    fn close(&mut self, units: &RegSet) {
        if let Some(block) = self.previous_block {
            let end = self.ssa.code.end(block);
            for unit in units.iter() {
                self.reach(unit, end);
            }
        }
    }

    /// The values at the start of a block, with new phis where they are needed.
    fn entry_row(&mut self, block: BlockId, live_in: &RegSet) -> Row {
        let (flow, tracked) = (&self.ssa.code.flow, &self.ssa.tracked);
        let forward = || flow.predecessors(block).filter(|&from| !flow.is_back_edge(from, block));
        let Some(first) = forward().next() else {
            let mut row = vec![None; tracked.column_count()];
            for unit in live_in.iter() {
                row[tracked.column(unit)] =
                    Some(self.graph.add_value(unit, Origin::Entry, Term::ZERO));
            }
            return row;
        };

        let header_of = self.ssa.loops.headed_by(block);
        let mut merging = match header_of {
            Some(id) if self.ssa.loops[id].is_reducible => {
                self.summary.written_in[id.index()].clone()
            }
            // The way round may lead through any code.
            Some(_) => live_in.clone(),
            None => RegSet::default(),
        };
        merging.intersect(live_in);
        for from in forward().skip(1) {
            let (one, other) = (&self.exit_rows[first.index()], &self.exit_rows[from.index()]);
            let differs = |&unit: &Unit| one[tracked.column(unit)] != other[tracked.column(unit)];
            merging.extend(live_in.iter().filter(differs));
        }
        if tracked.has_vectors() {
            for from in flow.predecessors(block) {
                let mut missing = live_in.clone();
                missing.subtract(&self.live_out[from.index()]);
                merging.unite(&missing);
            }
        }
        // A phi gives its inputs back the last first. They then stand in the order in which the
        // proof meets them, so that both join masks alike in the lanes that no path can have.
        let mut ways: SmallVec<[BlockId; 4]> = forward().collect();
        ways.sort_unstable_by_key(|&from| Reverse(flow.rank(from)));
        let mut phis = Vec::new();
        for unit in merging.iter() {
            let phi = self.graph.add_value(unit, Origin::Phi(block), Term::ZERO);
            for &from in ways.iter().filter(|from| self.live_out[from.index()].contains(unit)) {
                let value = self.exit_rows[from.index()][tracked.column(unit)];
                let value = value.expect("a live unit holds a value");
                self.graph.add_use(value, User::Value(phi), Role::Incoming(from));
            }
            phis.push(phi);
        }

        let mut row = None;
        for from in forward() {
            self.waiting_successors[from.index()] -= 1;
            if self.waiting_successors[from.index()] == 0 {
                row = Some(std::mem::take(&mut self.exit_rows[from.index()]));
            }
        }
        let mut row = row.unwrap_or_else(|| self.exit_rows[first.index()].clone());
        for &phi in &phis {
            row[tracked.column(self.graph.def(phi).unit)] = Some(phi);
        }
        if header_of.is_some() {
            self.loop_phis.insert(block, phis);
        }
        row
    }

    /// For each write in the block that may leave some of the old value, the last first: whether
    /// the register is live after it, so that the old value matters.
    fn live_partial_writes(&self, block: BlockId) -> Vec<bool> {
        let (ssa, mut answers) = (self.ssa, Vec::new());
        if !self.summary.has_partial_writes[block.index()] {
            return answers;
        }
        let mut live = self.live_out[block.index()].clone();
        for id in std::iter::successors(ssa.code.last(block), |&id| ssa.code.previous(id)) {
            let first_answer = answers.len();
            ssa.tracked.writes(ssa.contract, ssa.inst(id), |unit, overwrite| {
                match ssa.live_overwrite(id, unit, overwrite) {
                    Overwrite::Whole => live.remove(unit),
                    _ => answers.push(live.contains(unit)),
                }
            });
            answers[first_answer..].reverse();
            ssa.tracked.reads(ssa.contract, ssa.inst(id), |unit, _| live.insert(unit));
        }
        answers
    }

    fn add_inst(&mut self, id: InstId, inst: &Inst, keeps_old: &mut Vec<bool>) {
        let ssa = self.ssa;
        let position = ssa.code.position(id);
        ssa.tracked.reads(ssa.contract, inst, |unit, role| {
            let value = self.reach(unit, position);
            self.graph.add_use(value, User::Inst(id), role);
        });
        ssa.tracked.writes(ssa.contract, inst, |unit, overwrite| {
            let overwrite = ssa.live_overwrite(id, unit, overwrite);
            let is_may_def = overwrite == Overwrite::Maybe;
            let origin = if is_may_def { Origin::MayDef(id) } else { Origin::Result(id) };
            let value = self.graph.add_value(unit, origin, Term::ZERO);
            if overwrite != Overwrite::Whole && keeps_old.pop() == Some(true) {
                let old = self.reach(unit, position);
                let user = if is_may_def { User::Value(value) } else { User::Inst(id) };
                self.graph.add_use(old, user, Role::Kept);
            }
            let column = ssa.tracked.column(unit);
            self.holding[column] = Some(value);
            self.segments[column].push(Segment { span: Span::at(position.next()), value });
        });
    }

    /// The value in a live unit, whose open segment now reaches to `position`.
    #[inline]
    fn reach(&mut self, unit: Unit, position: Position) -> ValueId {
        let open = self.segments[self.ssa.tracked.column(unit)].last_mut();
        let open = open.expect("a live unit holds a value");
        // An instruction that names a unit twice among its results meets its own write here.
        open.span.last = open.span.last.max(position);
        open.value
    }

    fn leave(&mut self, block: BlockId) {
        let (flow, tracked) = (&self.ssa.code.flow, &self.ssa.tracked);
        let held = |unit| self.holding[tracked.column(unit)].expect("a live unit holds a value");
        for next in flow.successors(block) {
            if !flow.is_back_edge(block, next) {
                self.waiting_successors[block.index()] += 1;
                continue;
            }
            for &phi in &self.loop_phis[&next] {
                let unit = self.graph.def(phi).unit;
                if self.live_out[block.index()].contains(unit) {
                    self.graph.add_use(held(unit), User::Value(phi), Role::Incoming(block));
                }
            }
        }
        if block == flow.last() {
            for unit in self.live_out[block.index()].iter() {
                self.graph.add_use(held(unit), User::Exit, Role::Implicit);
            }
        }
        if self.waiting_successors[block.index()] > 0 {
            self.exit_rows[block.index()] = self.holding.clone();
        }
        self.previous_block = Some(block);
    }

    fn finish(mut self) -> (ValueGraph, LiveRanges) {
        if let Some(block) = self.previous_block {
            self.close(&self.live_out[block.index()].clone());
        }
        let code = &self.ssa.code;
        let def_of = |value| match self.graph.def(value).origin {
            Origin::Entry => code.start(BlockId::new(0)),
            Origin::Phi(block) => code.start(block),
            Origin::Result(id) | Origin::MayDef(id) => code.position(id).next(),
        };
        let mut ranges = LiveRanges::default();
        for (column, segments) in self.segments.into_iter().enumerate() {
            if !segments.is_empty() {
                ranges.fill(self.ssa.tracked.unit_of_column(column), segments, def_of);
            }
        }
        (self.graph, ranges)
    }
}
