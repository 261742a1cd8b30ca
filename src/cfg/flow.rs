//! The control flow graph of a list of instructions.

use std::borrow::Borrow;
use std::ops::Range;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::isa::{Class, Inst, LabelId};

/// Blocks are numbered in the order of the text. Block 0 is the entry and has no predecessor.
pub type BlockId = NodeIndex;

/// Basic blocks, each a range of instructions. One starts at every label and after every branch,
/// jump and end; a call does not end one. The last block is where the text runs out, and may be
/// empty, as may the first.
pub struct Flow {
    pub graph: DiGraph<Range<usize>, ()>,
    /// The blocks that the entry reaches, in reverse post-order.
    pub order: Vec<BlockId>,
    /// Each block's place in `order`.
    rank: Vec<Option<u32>>,
    /// The block that each label starts.
    labels: FxHashMap<LabelId, BlockId>,
}

impl Flow {
    pub fn new<I: Borrow<Inst>>(insts: &[I]) -> Flow {
        let mut graph = DiGraph::new();
        let mut block = graph.add_node(0..0);
        let mut labels = FxHashMap::default();
        let mut branches = Vec::new();
        for (at, inst) in insts.iter().map(Borrow::borrow).enumerate() {
            let class = inst.class();
            if class == Class::Label {
                if at == 0 || !graph[block].is_empty() {
                    let next = graph.add_node(at..at);
                    graph.add_edge(block, next, ());
                    block = next;
                }
                labels.extend(inst.label.map(|label| (label, block)));
            }
            graph[block].end = at + 1;
            if inst.ends_block() {
                branches.extend(inst.label.map(|label| (block, label)));
                let next = graph.add_node(at + 1..at + 1);
                if class == Class::CondBranch {
                    graph.add_edge(block, next, ());
                }
                block = next;
            }
        }
        for (from, label) in branches {
            if let Some(&to) = labels.get(&label) {
                graph.update_edge(from, to, ());
            }
        }

        let mut walk = DfsPostOrder::new(&graph, BlockId::new(0));
        let mut order: Vec<_> = std::iter::from_fn(|| walk.next(&graph)).collect();
        order.reverse();
        let mut rank = vec![None; graph.node_count()];
        for (place, block) in order.iter().enumerate() {
            rank[block.index()] = Some(place as u32);
        }
        Flow { graph, order, rank, labels }
    }

    pub fn len(&self) -> usize {
        self.graph.node_count()
    }

    /// Every block, reachable or not, in the order of the text.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + Clone + use<> {
        self.graph.node_indices()
    }

    pub fn range(&self, block: BlockId) -> Range<usize> {
        self.graph[block].clone()
    }

    /// The block at whose end the text runs out.
    pub fn last(&self) -> BlockId {
        BlockId::new(self.len() - 1)
    }

    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        self.graph.neighbors_directed(block, Outgoing)
    }

    /// Where a branch goes when it is taken, if that is in this function.
    pub fn aim(&self, branch: &Inst) -> Option<BlockId> {
        self.labels.get(&branch.label?).copied()
    }

    /// Gives a block other successors, and returns those that it had. The order stays as it was.
    pub(super) fn redirect(&mut self, block: BlockId, to: &[BlockId]) -> SmallVec<[BlockId; 2]> {
        let old = self.successors(block).collect();
        while let Some(edge) = self.graph.first_edge(block, Outgoing) {
            self.graph.remove_edge(edge);
        }
        for &next in to {
            self.graph.update_edge(block, next, ());
        }
        old
    }

    /// Only those that the entry reaches.
    pub fn predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        self.graph.neighbors_directed(block, Incoming).filter(|&from| self.rank(from).is_some())
    }

    /// The block's place in `order`, if the entry reaches it.
    pub fn rank(&self, block: BlockId) -> Option<u32> {
        self.rank[block.index()]
    }

    /// Whether some edge comes back to it.
    pub fn is_head(&self, block: BlockId) -> bool {
        self.predecessors(block).any(|from| self.is_back_edge(from, block))
    }

    /// Whether the edge goes against `order`, as every loop does somewhere.
    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.rank(from) >= self.rank(to)
    }
}
