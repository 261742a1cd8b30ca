//! Reaching definitions: what a register holds at a point, whether or not it is live there.
//!
//! The live ranges show every write, so within a block one lookup answers. Otherwise the search
//! goes back through the blocks, and each path must end at a value with the term that is wanted.

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Origin, Role, Segment, Span, Ssa, User, ValueId};
use crate::algebra::Term;
use crate::cfg::{BlockId, Position};
use crate::isa::{Class, Unit};

/// A position, with the block that it lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub block: BlockId,
    pub position: Position,
}

/// The ways by which a term comes to the start of a block.
#[derive(Default)]
pub(super) struct Inflow {
    /// The blocks that it must enter, the first being that one, each with the term as it is there.
    entered: IndexMap<BlockId, Term, FxBuildHasher>,
    /// The blocks that it must leave: with the value there, or `None` if it only passes through.
    left: FxHashMap<BlockId, Option<Segment>>,
    /// The edges that need bring nothing.
    unneeded: FxHashSet<(BlockId, BlockId)>,
}

impl Inflow {
    pub fn sources(&self) -> impl Iterator<Item = ValueId> {
        self.left.values().flatten().map(|segment| segment.value)
    }
}

impl Ssa<'_> {
    /// The last value that a unit has had in a block, up to a point.
    pub fn latest_in_block(&self, unit: Unit, point: Point) -> Option<Segment> {
        let start = self.code.start(point.block);
        self.ranges.latest(unit, point.position).filter(|segment| segment.span.last >= start)
    }

    /// The pieces of a value's live range.
    pub fn live_range(&self, value: ValueId) -> impl Iterator<Item = Span> {
        self.ranges.spans(self.unit(value), value, self.def_point(value).position)
    }

    /// The term that a unit has at the start of a block on one path, if the function wrote it.
    pub(super) fn term_on_one_path(&self, unit: Unit, mut block: BlockId) -> Option<Term> {
        let flow = &self.code.flow;
        while self.budget.spend(1) {
            block = flow.predecessors(block).find(|&from| !flow.is_back_edge(from, block))?;
            let end = Point { block, position: self.code.end(block) };
            if let Some(segment) = self.latest_in_block(unit, end) {
                return Some(self.term(segment.value));
            }
        }
        None
    }

    /// The same at a point.
    pub(super) fn term_on_one_path_to(&self, unit: Unit, point: Point) -> Option<Term> {
        match self.latest_in_block(unit, point) {
            Some(segment) => Some(self.term(segment.value)),
            None => self.term_on_one_path(unit, point.block),
        }
    }

    /// How `term` comes into `unit` at the start of a block, if it does so on every path and that
    /// shows within `max_blocks`. Where it is a phi's, `substitute` may name another term that will
    /// do for an input from some block.
    pub(super) fn inflow(
        &self,
        unit: Unit,
        block: BlockId,
        term: Term,
        max_blocks: usize,
        mut substitute: impl FnMut(BlockId, Term) -> Term,
    ) -> Option<Inflow> {
        let mut inflow = Inflow::default();
        inflow.entered.insert(block, term);
        let (mut next, mut blocks) = (0, 0);
        while let Some((&block, &term)) = inflow.entered.get_index(next) {
            next += 1;
            // Two labels in a row are one in a binary, which must not give another answer.
            let has_code = self.code.ids_in(block).any(|id| self.inst(id).class() != Class::Label);
            blocks += usize::from(has_code);
            if block.index() == 0 || blocks > max_blocks {
                return None;
            }
            let options = self.phi_options(block, term);
            for from in self.code.flow.predecessors(block) {
                if !self.budget.spend(1) {
                    return None;
                }
                let wanted = match options.as_ref().map(|options| options.get(&from)) {
                    None => term,
                    Some(Some(&option)) => substitute(from, option),
                    // No lane is read that comes this way.
                    Some(None) => {
                        inflow.unneeded.insert((from, block));
                        continue;
                    }
                };
                let end = Point { block: from, position: self.code.end(from) };
                let source = self.latest_in_block(unit, end);
                let found = match (source, inflow.entered.entry(from)) {
                    (Some(segment), _) => self.term(segment.value),
                    (None, Entry::Occupied(known)) => *known.get(),
                    (None, Entry::Vacant(unknown)) => *unknown.insert(wanted),
                };
                if found != wanted {
                    return None;
                }
                inflow.left.insert(from, source);
            }
        }
        Some(inflow)
    }

    /// If the term stands for a phi of this block: what it is on the way in from each predecessor.
    fn phi_options(&self, block: BlockId, term: Term) -> Option<FxHashMap<BlockId, Term>> {
        let phi = *self.phis_by_term.get(&term)?;
        if self.graph.def(phi).origin != Origin::Phi(block) {
            return None;
        }
        // The oldest edge from each block comes last, and is the one that gave the term.
        let options = self.graph.past_inputs(phi).filter_map(|input| match input.role {
            Role::Incoming(from) => Some((from, self.term(input.value))),
            _ => None,
        });
        Some(options.collect())
    }

    /// Makes a unit live along an inflow and on to `point`, with new phis where different values
    /// meet. Returns the value that arrives there.
    pub(super) fn make_live(&mut self, unit: Unit, point: Point, mut inflow: Inflow) -> ValueId {
        let sole_source = inflow.sources().next().filter(|&first| {
            inflow.unneeded.is_empty()
                && inflow.sources().all(|source| source == first)
                && inflow.entered.values().all(|&term| term == self.term(first))
        });
        inflow.entered.sort_by_cached_key(|&block, _| self.code.flow.rank(block));
        let mut entering: FxHashMap<BlockId, ValueId> = FxHashMap::default();
        let is_needed = |from, to| !inflow.unneeded.contains(&(from, to));
        let leaving = |entering: &FxHashMap<BlockId, ValueId>, from| match inflow.left[&from] {
            Some(segment) => Some(segment.value),
            None => entering.get(&from).copied(),
        };
        let mut phis = Vec::new();
        for (&block, &term) in &inflow.entered {
            let agreed = || {
                let mut values = self.code.flow.predecessors(block).map(|from| {
                    if is_needed(from, block) { leaving(&entering, from) } else { None }
                });
                let first = values.next()??;
                (self.term(first) == term && values.all(|it| it == Some(first))).then_some(first)
            };
            let value = sole_source.or_else(agreed).unwrap_or_else(|| {
                let phi = self.graph.add_value(unit, Origin::Phi(block), term);
                if unit.is_scalar() {
                    self.holder_index.add(term, unit);
                }
                phis.push((block, phi));
                phi
            });
            entering.insert(block, value);
        }
        for (block, phi) in phis {
            for from in self.code.flow.predecessors(block).filter(|&from| is_needed(from, block)) {
                let value = leaving(&entering, from).expect("every block has its value by now");
                self.graph.add_use(value, User::Value(phi), Role::Incoming(from));
            }
        }

        let mut segments = Vec::new();
        for (&block, &value) in &entering {
            let passes_through = matches!(inflow.left.get(&block), Some(None));
            let last = if passes_through { self.code.end(block) } else { point.position };
            segments.push(Segment { span: Span { first: self.code.start(block), last }, value });
        }
        for (&block, source) in &inflow.left {
            if let Some(Segment { span, value }) = *source
                && span.last < self.code.end(block)
            {
                let span = Span { first: span.last, last: self.code.end(block) };
                segments.push(Segment { span, value });
            }
        }
        for segment in Segment::joined(segments) {
            self.extend_range(segment);
        }
        entering[&point.block]
    }

    pub(super) fn extend_range(&mut self, segment: Segment) {
        let def = self.def_point(segment.value).position;
        self.ranges.extend(self.unit(segment.value), segment, def);
    }

    /// The code on the paths from `from` to `to`, where the first dominates the second. `None` if
    /// that is more than `max_blocks`. Paths are not followed above a block that `is_covered`.
    pub fn spans_between(
        &self,
        from: Point,
        to: Point,
        max_blocks: usize,
        is_covered: impl Fn(BlockId) -> bool,
    ) -> Option<Vec<Span>> {
        if from.block == to.block && from.position <= to.position {
            return Some(vec![Span { first: from.position, last: to.position }]);
        }
        let mut spans = vec![Span { first: self.code.start(to.block), last: to.position }];
        let (mut work, mut seen) = (vec![to.block], FxHashSet::default());
        while let Some(block) = work.pop() {
            if block.index() == 0 || seen.len() > max_blocks || !self.budget.spend(1) {
                return None;
            }
            for above in self.code.flow.predecessors(block).filter(|&above| seen.insert(above)) {
                let last = self.code.end(above);
                if above == from.block {
                    spans.push(Span { first: from.position, last });
                } else if !is_covered(above) {
                    spans.push(Span { first: self.code.start(above), last });
                    work.push(above);
                }
            }
        }
        Some(Span::merged(spans))
    }
}
