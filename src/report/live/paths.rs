//! The ways through a function: those of the wave, and those of a single lane.
//!
//! A lane that `exec` switches off skips the code up to the place where it is switched on again,
//! just as if it had branched there. So each narrowing of `exec` opens a scope, which is a node
//! where such lanes wait, with an edge to each place that restores them. A restore is matched to
//! its scope by the register that the mask was saved in, or else closes the innermost scope.

use std::collections::VecDeque;
use std::ops::Range;

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::{LoopId, Loops};
use crate::isa::{BlockId, Class, Flow, Inst, Operand, Unit, UnitSet, Value};

/// Scopes nest no deeper, which bounds the work of closing them.
const MAX_DEPTH: usize = 32;

/// Who goes along an edge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Travel {
    Wave,
    Lanes,
    Both,
}

/// A run of instructions under one `exec`, or the place where the lanes of a scope wait.
struct Node {
    range: Range<usize>,
    /// The scope that the node is in, or `None` under the mask of the entry.
    scope: Option<NodeIndex>,
    in_loop: Option<LoopId>,
}

/// Node 0 is the entry.
pub struct Paths {
    graph: DiGraph<Node, Travel>,
    /// The runs that the entry reaches, in reverse post-order.
    reachable: Vec<NodeIndex>,
    /// Each after the scope around it.
    scopes: Vec<NodeIndex>,
    /// The scopes that are still open when a loop goes round: their lanes have left it.
    left_loops: Vec<(LoopId, NodeIndex)>,
    /// The run at whose end the text runs out, if the entry reaches it.
    pub end: Option<NodeIndex>,
}

/// What a piece of code does to a set of registers.
#[derive(Clone, Copy, Default)]
pub struct Transfer {
    pub add: u128,
    pub remove: u128,
}

impl Transfer {
    pub fn apply(self, set: u128) -> u128 {
        set & !self.remove | self.add
    }

    pub fn then(self, next: Transfer) -> Transfer {
        Transfer { add: next.apply(self.add), remove: self.remove | next.remove }
    }
}

impl Paths {
    pub fn new(insts: &[Inst], flow: &Flow, loops: &Loops) -> Paths {
        let graph = DiGraph::with_capacity(flow.len(), flow.graph.edge_count());
        let paths =
            Paths { graph, reachable: vec![], scopes: vec![], left_loops: vec![], end: None };
        let mut builder = Builder { paths, insts, flow, saved: [None; Unit::SCALARS] };
        for block in flow.blocks() {
            builder.paths.graph.add_node(Node {
                range: flow.range(block),
                scope: None,
                in_loop: loops.of(block),
            });
        }
        for block in flow
            .order
            .iter()
            .copied()
            .chain(flow.blocks().filter(|&block| flow.rank(block).is_none()))
        {
            builder.add_block(block);
        }
        builder.paths
    }

    pub fn len(&self) -> usize {
        self.graph.node_count()
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeIndex> + use<> {
        self.graph.node_indices()
    }

    pub fn reachable(&self) -> &[NodeIndex] {
        &self.reachable
    }

    pub fn range(&self, node: NodeIndex) -> Range<usize> {
        self.graph[node].range.clone()
    }

    pub fn in_loop(&self, node: NodeIndex) -> Option<LoopId> {
        self.graph[node].in_loop
    }

    pub fn neighbors(
        &self,
        node: NodeIndex,
        direction: Direction,
        who: Travel,
    ) -> impl Iterator<Item = NodeIndex> {
        let edges = self.graph.edges_directed(node, direction);
        let edges = edges.filter(move |edge| [who, Travel::Both].contains(edge.weight()));
        edges.map(
            move |edge| {
                if direction == Direction::Outgoing { edge.target() } else { edge.source() }
            },
        )
    }

    /// Lets sets flow in a direction until none grows, and gives the set that flows into each node.
    /// A set grows at most 128 times, so the work is linear.
    pub fn solve(
        &self,
        direction: Direction,
        who: Travel,
        transfer: impl Fn(NodeIndex) -> Transfer,
    ) -> Vec<u128> {
        let transfers: Vec<_> = self.nodes().map(transfer).collect();
        let mut sets = vec![0; self.len()];
        let mut queued = vec![true; self.len()];
        let mut in_text_order: Vec<_> = self.nodes().collect();
        in_text_order.sort_by_key(|&node| self.graph[node].range.start);
        if direction == Direction::Incoming {
            in_text_order.reverse();
        }
        let mut todo = VecDeque::from(in_text_order);
        while let Some(node) = todo.pop_front() {
            queued[node.index()] = false;
            let set = transfers[node.index()].apply(sets[node.index()]);
            for next in self.neighbors(node, direction, who) {
                if set & !sets[next.index()] != 0
                    && !std::mem::replace(&mut queued[next.index()], true)
                {
                    todo.push_back(next);
                }
                sets[next.index()] |= set;
            }
        }
        sets
    }

    /// By node: what the lanes that are switched off there will read, given what the lanes that
    /// enter each node will.
    pub fn waiting(&self, entering: &[u128], loops: &Loops) -> Vec<u128> {
        let mut in_scope = vec![0; self.len()];
        for &scope in &self.scopes {
            let outer = self.graph[scope].scope.map_or(0, |outer| in_scope[outer.index()]);
            in_scope[scope.index()] = entering[scope.index()] | outer;
        }
        let mut in_loop = vec![0; loops.parents.len()];
        for &(id, scope) in &self.left_loops {
            in_loop[id] |= in_scope[scope.index()];
        }
        for (id, parent) in loops.parents.iter().enumerate().rev() {
            in_loop[id] |= parent.map_or(0, |parent| in_loop[parent]);
        }
        let of = |node: &Node| {
            node.scope.map_or(0, |it| in_scope[it.index()])
                | node.in_loop.map_or(0, |it| in_loop[it])
        };
        self.graph.node_weights().map(of).collect()
    }

    /// `scope` and those around it, from the inside out.
    fn outward(&self, scope: Option<NodeIndex>) -> impl Iterator<Item = NodeIndex> {
        std::iter::successors(scope, |&scope| self.graph[scope].scope)
    }
}

/// What an instruction does to `exec`. A count is that of the scopes that it closes.
enum Switch {
    Narrow,
    Restore(usize),
    /// An `else`: the lanes that ran now wait, and those that waited run.
    Flip(usize),
}

struct Builder<'a> {
    paths: Paths,
    insts: &'a [Inst],
    flow: &'a Flow,
    /// By SGPR: how many scopes were open when it took a mask to restore.
    saved: [Option<usize>; Unit::SCALARS],
}

impl Builder<'_> {
    /// The block's first run has the block's own number.
    fn add_block(&mut self, block: BlockId) {
        let reachable = self.flow.rank(block).is_some();
        let mut run = block;
        self.paths.reachable.extend(reachable.then_some(run));
        for at in self.flow.range(block) {
            if let Some(switch) = self.switch(&self.insts[at], run) {
                run = self.split(run, at + 1, switch);
                self.paths.reachable.extend(reachable.then_some(run));
            }
        }
        if reachable && block == self.flow.last() {
            self.paths.end = Some(run);
        }
        for next in self.flow.successors(block) {
            self.connect(block, run, next);
        }
    }

    fn connect(&mut self, block: BlockId, run: NodeIndex, next: BlockId) {
        let scope = self.paths.graph[run].scope;
        let travel = if scope.is_some() && self.has_no_lanes(block, next) {
            Travel::Wave
        } else {
            Travel::Both
        };
        self.paths.graph.add_edge(run, next, travel);
        let Node { scope: known, in_loop, .. } = self.paths.graph[next];
        if self.flow.rank(block).is_none() || scope == known {
            return;
        }
        if self.flow.is_back_edge(block, next) {
            self.paths.left_loops.extend(in_loop.zip(scope));
        } else if self.paths.outward(scope).count() > self.paths.outward(known).count() {
            self.paths.graph[next].scope = scope;
        }
    }

    /// Whether the wave goes this way only when `exec` is zero.
    fn has_no_lanes(&self, block: BlockId, next: BlockId) -> bool {
        let falls_through = next.index() == block.index() + 1;
        let Some(last) = self.insts[self.flow.range(block)].last() else { return false };
        last.class() == Class::CondBranch
            && self.flow.successors(block).count() == 2
            && last.op.name == if falls_through { "s_cbranch_execnz" } else { "s_cbranch_execz" }
    }

    /// Ends `run` before instruction `at`, and returns the run that follows it.
    fn split(&mut self, run: NodeIndex, at: usize, switch: Switch) -> NodeIndex {
        let Node { scope, in_loop, .. } = self.paths.graph[run];
        let (closing, opens) = match switch {
            Switch::Narrow => (0, true),
            Switch::Restore(count) => (count, false),
            Switch::Flip(count) => (count, true),
        };
        let closed: Vec<_> = self.paths.outward(scope).take(closing).collect();
        let outer = self.paths.outward(scope).nth(closing);
        let graph = &mut self.paths.graph;
        let end = std::mem::replace(&mut graph[run].range.end, at);
        let opened = opens.then(|| graph.add_node(Node { range: at..at, scope: outer, in_loop }));
        let next = graph.add_node(Node { range: at..end, scope: opened.or(outer), in_loop });
        graph.add_edge(run, next, if opens && closing > 0 { Travel::Wave } else { Travel::Both });
        if let Some(opened) = opened {
            graph.add_edge(run, opened, Travel::Lanes);
            self.paths.scopes.push(opened);
        }
        for (place, &scope) in closed.iter().enumerate() {
            graph.add_edge(
                scope,
                opened.filter(|_| place + 1 < closing).unwrap_or(next),
                Travel::Lanes,
            );
        }
        next
    }

    fn switch(&mut self, inst: &Inst, run: NodeIndex) -> Option<Switch> {
        if inst.class() == Class::Unknown || inst.writes.is_empty() {
            return None;
        }
        let depth = || self.paths.outward(self.paths.graph[run].scope).count();
        let source =
            inst.operands.iter().filter(|it| it.is_read()).filter_map(saved_in).next_back();
        let result = inst.operands.first().filter(|it| it.is_written()).and_then(saved_in);
        let operation = inst.op.name.rsplit_once('_').map_or("", |(operation, _)| operation);
        if !inst.writes.intersects(UnitSet::EXEC) {
            let copies_exec = operation == "s_mov" && inst.reads.intersects(UnitSet::EXEC);
            let saved = copies_exec.then(depth);
            if let Some(result) = result.filter(|&it| !inst.reads.contains(Unit(it as u16))) {
                self.saved[result] = saved;
            }
            return None;
        }

        let depth = depth();
        let all_lanes =
            inst.operands.iter().any(|it| matches!(it.value, Value::Const([u32::MAX, _])));
        let opened_since = source.and_then(|it| depth.checked_sub(self.saved[it]?));
        let closing = opened_since.unwrap_or(depth.min(1));
        let switch = match operation {
            // Code that runs in every lane for a moment, and helper lanes, wake nobody.
            "s_or_saveexec" if all_lanes => Switch::Restore(0),
            "s_wqm" => Switch::Restore(0),
            "s_mov" if all_lanes => Switch::Restore(depth),
            "s_mov" if opened_since.is_some() => Switch::Restore(closing),
            "s_or" | "s_or_saveexec" => Switch::Restore(closing),
            "s_andn2_saveexec" => Switch::Flip(closing),
            _ if depth < MAX_DEPTH => Switch::Narrow,
            _ => Switch::Restore(0),
        };
        // A loop collects the lanes that have left it in the source of its `s_andn2`.
        if let Some(mask) = result.or(source.filter(|_| operation == "s_andn2")) {
            self.saved[mask] = Some(match switch {
                Switch::Narrow => depth,
                Switch::Restore(count) | Switch::Flip(count) => depth - count,
            });
        }
        Some(switch)
    }
}

/// The first unit of a scalar operand that could hold a saved mask.
fn saved_in(operand: &Operand) -> Option<usize> {
    operand
        .reg()
        .filter(|reg| reg.is_scalar() && !reg.set().intersects(UnitSet::EXEC))
        .map(|reg| reg.first.index())
}
