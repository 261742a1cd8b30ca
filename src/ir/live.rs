//! Liveness: which registers hold a value that may yet be read.
//!
//! What an instruction reads and what it ends the life of is the caller's policy. The optimizer's
//! is sound, and ends no vector value at a write that may skip lanes; that of `pressure` guesses.

use petgraph::graph::NodeIndex;

use crate::cfg::solve;
use crate::isa::RegSet;

/// What a run of instructions does to the live registers.
#[derive(Clone, Default)]
pub struct Exposure {
    /// The registers that it reads before it kills them.
    pub reads: RegSet,
    /// Those whose earlier values nothing after it can read.
    pub kills: RegSet,
}

impl Exposure {
    /// What is live before the run, given what is live after it.
    pub fn live_before(&self, after: &RegSet) -> RegSet {
        let mut live = after.clone();
        live.subtract(&self.kills);
        live.unite(&self.reads);
        live
    }
}

/// By node of a graph of runs, such as the blocks: what is live at its end. `order` has the nodes
/// that matter, best in reverse post-order.
pub fn live_out<Before: IntoIterator<Item = NodeIndex>>(
    order: &[NodeIndex],
    predecessors: impl Fn(NodeIndex) -> Before,
    exposures: &[Exposure],
) -> Vec<RegSet> {
    let mut live = vec![RegSet::default(); exposures.len()];
    let backwards: Vec<_> = order.iter().rev().copied().collect();
    let transfer = |node: NodeIndex, after: &RegSet| exposures[node.index()].live_before(after);
    solve(&backwards, &mut live, predecessors, transfer, RegSet::unite);
    live
}
