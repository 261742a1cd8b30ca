//! Which blocks lie on every path from the entry to another.
//!
//! One sweep in reverse post-order finds the tree of a reducible graph, whose back edges change
//! nothing. petgraph's `simple_fast` takes quadratic time on many blocks that share an exit.

use super::{BlockId, Flow, LoopForest};

#[derive(Clone, Copy, Default)]
struct TreeNode {
    parent: BlockId,
    /// An ancestor, chosen so that any other is reached in logarithmic time (Myers' jump pointers).
    jump: BlockId,
    depth: u32,
}

pub struct Dominators {
    /// By block.
    tree: Vec<TreeNode>,
}

impl Dominators {
    /// In a loop with a second way in, the header counts as dominated by the entry alone.
    pub fn new(flow: &Flow, loops: &LoopForest) -> Dominators {
        let mut dominators = Dominators { tree: vec![TreeNode::default(); flow.len()] };
        for &block in &flow.order[1..] {
            let is_irreducible = loops.headed_by(block).is_some_and(|id| !loops[id].is_reducible);
            let parent = if is_irreducible {
                flow.order[0]
            } else {
                flow.predecessors(block)
                    .filter(|&from| !flow.is_back_edge(from, block))
                    .reduce(|one, other| dominators.common_ancestor(one, other))
                    .expect("the walk that ordered the blocks came from somewhere")
            };
            let above = dominators.node(parent);
            let far = dominators.node(above.jump);
            let jumps_match =
                above.depth - far.depth == far.depth - dominators.node(far.jump).depth;
            let jump = if jumps_match { far.jump } else { parent };
            dominators.tree[block.index()] = TreeNode { parent, jump, depth: above.depth + 1 };
        }
        dominators
    }

    /// Whether every path from the entry to `block` goes through `above`. Both are reachable.
    pub fn dominates(&self, above: BlockId, block: BlockId) -> bool {
        self.ancestor_at(block, self.node(above).depth) == above
    }

    fn node(&self, block: BlockId) -> TreeNode {
        self.tree[block.index()]
    }

    fn ancestor_at(&self, mut block: BlockId, depth: u32) -> BlockId {
        while self.node(block).depth > depth {
            let TreeNode { parent, jump, .. } = self.node(block);
            block = if self.node(jump).depth >= depth { jump } else { parent };
        }
        block
    }

    fn common_ancestor(&self, one: BlockId, other: BlockId) -> BlockId {
        let depth = self.node(one).depth.min(self.node(other).depth);
        let (mut one, mut other) = (self.ancestor_at(one, depth), self.ancestor_at(other, depth));
        while one != other {
            let (a, b) = (self.node(one), self.node(other));
            (one, other) = if a.jump == b.jump { (a.parent, b.parent) } else { (a.jump, b.jump) };
        }
        one
    }
}
