//! Recovers the multi-word sum that a web of adds and carries computes, and computes it afresh.
//!
//! ```text
//! s_add_u32 s0, s0, s2         ; s_add_u32 s0, s0, s2
//! s_cselect_b32 s4, 1, 0       ; s_addc_u32 s1, s1, s3
//! s_add_i32 s1, s1, s3
//! s_add_i32 s1, s1, s4
//! ```
//!
//! `web` finds the sums in a stretch of code, `chains` spells one as carry chains, and `place`
//! gives those a place and registers. None of that has to be right: a result is kept only if it is
//! shorter, and if running it gives the very terms that the old code did.

mod chains;
mod place;
mod registers;
mod web;

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Input;
use crate::algebra::{Terms, is_lanewise};
use crate::analysis::{Cursor, Trace, View};
use crate::edit::Batch;
use crate::isa::{
    BlockId, Class, Generation, Inst, LaneMove, LaneOperation, Marks, Meaning, Operand, Operation,
    Unit, UnitSet,
};
use web::{Webs, is_additive};

/// The most instructions from the first of a web to the last user of its results. A 512-bit
/// multiply takes about 1,100.
const MAX_WINDOW: usize = 4096;

/// A longer block is taken in parts, to bound the memory of a trace.
const MAX_STRETCH: usize = 4 * MAX_WINDOW;

pub fn scalar(Input { view, terms, .. }: &mut Input, batch: &mut Batch) {
    for &block in view.flow.order.iter().filter(|&&block| has_web(view, block)) {
        for_stretches(
            view,
            block,
            |_| false,
            |start, end| regroup(&Trace::new(start, end, terms, None), terms, batch),
        );
    }
}

/// Visits each run of a block's instructions that has none for which `divides` holds.
fn for_stretches<'a>(
    view: &'a View<'a>,
    block: BlockId,
    divides: impl Fn(&Inst) -> bool,
    mut visit: impl FnMut(&Cursor<'a>, usize),
) {
    let range = view.flow.range(block);
    let mut cursor = Cursor { view, block, at: range.start, holding: view.entering(block) };
    while cursor.at < range.end {
        let limit = range.end.min(cursor.at + MAX_STRETCH);
        let divider = (cursor.at..limit).find(|&at| divides(view.insts[at]));
        visit(&cursor, divider.unwrap_or(limit));
        let next = divider.map_or(limit, |at| at + 1);
        view.graph.busy(cursor.at..next).for_each(|at| view.graph.step(at, &mut cursor.holding));
        cursor.at = next;
    }
}

/// Whether the block has a 64-bit add or multiply, or an add that takes the word of another, or a
/// saved carry. Without one, no sum in it has more than one grouping.
fn has_web(view: &View, block: BlockId) -> bool {
    let operation = |at: usize| view.insts[at].op.meaning.map(|meaning| meaning.operation);
    let range = view.flow.range(block);
    view.graph.busy(range.clone()).any(|at| {
        let Some(Meaning { operation: own, wide }) = view.insts[at].op.meaning else {
            return false;
        };
        let mut makers = view
            .graph
            .inputs(at)
            .filter_map(|(value, _)| Some((view.graph.writer(value)?, view.graph.def(value).unit)));
        let joins = |(maker, unit)| match operation(maker).filter(|_| range.contains(&maker)) {
            Some(
                Operation::Compare(..) | Operation::Select | Operation::Logic(_) | Operation::Move,
            ) => true,
            Some(Operation::Mul | Operation::MulHigh(_)) => {
                view.target.generation >= Generation::Gfx12
            }
            other => {
                other.is_some_and(is_additive)
                    && (unit != Unit::SCC || view.target.generation >= Generation::Gfx12)
            }
        };
        wide && own == Operation::Mul
            || is_additive(own)
                && !matches!(own, Operation::Lanes(_))
                && (wide || makers.any(joins))
    })
}

pub fn vector(Input { view, terms, .. }: &mut Input, batch: &mut Batch) {
    let mut lifetimes = None;
    for &block in view.flow.order.iter().filter(|_| !view.selects_vector_banks) {
        let range = view.flow.range(block);
        if !view.graph.busy(range.clone()).any(|at| saves_carry(view, at)) {
            continue;
        }
        let lifetimes = &*lifetimes.get_or_insert_with(|| Lifetimes::new(view));
        for_stretches(
            view,
            block,
            |inst| lifetimes.ends_stretch(view, inst),
            |start, end| {
                if view.graph.busy(start.at..end).any(|at| saves_carry(view, at)) {
                    let escapes = |unit| lifetimes.is_read_after(unit, block, start.at..end);
                    regroup(&Trace::new(start, end, terms, Some(&escapes)), terms, batch);
                }
            },
        );
    }
}

/// Whether instruction `at` turns the carry of a vector add into a number.
fn saves_carry(view: &View, at: usize) -> bool {
    let does = |at: usize, wanted: &[LaneOperation]| {
        let inst = view.insts[at];
        matches!(inst.op.meaning, Some(Meaning { operation: Operation::Lanes(found), .. }) if wanted.contains(&found))
            && is_lanewise(inst)
    };
    let adds = [LaneOperation::Add, LaneOperation::Sub, LaneOperation::SubReversed];
    let constants = || {
        view.insts[at]
            .operands
            .iter()
            .filter(|operand| matches!(operand.value.bits(), Some(0 | 1)))
            .count()
    };
    does(at, &[LaneOperation::Select, LaneOperation::Add])
        && constants() == 2
        && view
            .graph
            .inputs(at)
            .filter_map(|input| view.graph.writer(input.0))
            .any(|maker| does(maker, &adds))
}

/// Takes the sums from the last to the first, so that a whole sum is met before its lower words.
fn regroup(trace: &Trace, terms: &mut Terms, batch: &mut Batch) {
    let webs = Webs::new(trace, terms);
    let mut ceiling = trace.range.end;
    for (at, top) in webs.tops(terms) {
        if at >= ceiling {
            continue;
        }
        let bounds =
            at.saturating_sub(MAX_WINDOW).max(trace.range.start)..ceiling.min(at + MAX_WINDOW);
        let mut plans = vec![];
        for sum in webs.sums(terms, top) {
            plans.extend(place::best(&webs, terms, &sum, bounds.clone(), batch));
        }
        if let Some(plan) = plans.into_iter().max_by_key(|plan| plan.saved)
            && batch.propose(plan.at, plan.changes)
        {
            ceiling = plan.window.start;
        }
    }
}

/// When vector registers may still be read. A write never ends a life here, as it may be for other
/// lanes.
struct Lifetimes<'a> {
    view: &'a View<'a>,
    /// By register, the last instruction in the text that reads it.
    last_read: FxHashMap<Unit, usize>,
    /// The last that may read them all, and the last branch that goes back up.
    last_observer: Option<usize>,
    last_loop: Option<usize>,
    /// Those that hold spills, whose lanes do not go by `exec`.
    spill_holders: Vec<Unit>,
}

impl<'a> Lifetimes<'a> {
    fn new(view: &'a View<'a>) -> Lifetimes<'a> {
        let (mut last_read, mut last_observer, mut spill_holders) =
            (FxHashMap::default(), None, vec![]);
        for (at, inst) in view.insts.iter().enumerate() {
            let read =
                inst.operands.iter().filter(|operand| operand.is_read()).filter_map(Operand::reg);
            last_read.extend(read.flat_map(|reg| reg.units()).map(|unit| (unit, at)));
            spill_holders.extend(LaneMove::of(inst, view.target).map(|found| found.lane().vgpr));
            if view.contract.observes_vectors(inst) || inst.marks.contains(Marks::INDEXED) {
                last_observer = Some(at);
            }
        }
        spill_holders.sort_unstable();
        let goes_up = |&block: &BlockId| view.flow.successors(block).any(|next| next <= block);
        let last_loop = view.flow.blocks().rfind(goes_up).map(|block| view.flow.range(block).end);
        Lifetimes { view, last_read, last_observer, last_loop, spill_holders }
    }

    fn ends_stretch(&self, view: &View, inst: &Inst) -> bool {
        let mut units = inst.operands.iter().filter_map(Operand::reg).flat_map(|reg| reg.units());
        inst.writes.intersects(UnitSet::EXEC)
            || inst.class() == Class::Call
            || view.contract.observes_vectors(inst)
            || inst.marks.contains(Marks::INDEXED)
            || units.any(|unit| self.spill_holders.binary_search(&unit).is_ok())
    }

    fn is_read_after(&self, unit: Unit, block: BlockId, stretch: Range<usize>) -> bool {
        let flow = self.view.flow;
        let from = if self.last_loop > Some(flow.range(block).start) { 0 } else { stretch.end };
        self.last_read.get(&unit).copied().max(self.last_observer) >= Some(from)
            || flow.rank(flow.last()).is_some() && self.view.contract.is_vector_live_at_end(unit)
    }
}
