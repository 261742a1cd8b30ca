//! The dataflow solver.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::graph::NodeIndex;

use super::{BlockId, Flow};

/// Lets facts flow along the edges of a graph until none changes.
///
/// `states` has, by node, what flows into it. `transfer` gives what flows out of a node, `next`
/// the nodes that this reaches, and `join` adds it to the state of one, saying whether that
/// changed. Every node of `order` is visited at least once and no other is. Of those that wait,
/// the first in `order` goes first, so that code without loops takes one visit for each node.
pub fn solve<State, Next: IntoIterator<Item = NodeIndex>>(
    order: &[NodeIndex],
    states: &mut [State],
    next: impl Fn(NodeIndex) -> Next,
    mut transfer: impl FnMut(NodeIndex, &State) -> State,
    mut join: impl FnMut(&mut State, &State) -> bool,
) {
    let mut rank = vec![None; states.len()];
    for (place, node) in order.iter().enumerate() {
        rank[node.index()] = Some(place as u32);
    }
    let mut is_waiting = vec![true; order.len()];
    let mut unvisited = 0..order.len() as u32;
    // These have all been visited before, so they come ahead of the unvisited ones.
    let mut again = BinaryHeap::new();
    while let Some(place) = again.pop().map(|Reverse(place)| place).or_else(|| unvisited.next()) {
        is_waiting[place as usize] = false;
        let node = order[place as usize];
        let leaving = transfer(node, &states[node.index()]);
        for other in next(node) {
            if join(&mut states[other.index()], &leaving)
                && let Some(place) = rank[other.index()]
                && !is_waiting[place as usize]
            {
                is_waiting[place as usize] = true;
                again.push(Reverse(place));
            }
        }
    }
}

impl Flow {
    /// What holds at the start of each block, or `None` if the entry does not reach it.
    ///
    /// `run` takes a state from the start of a block to its end. `join` merges a state into another
    /// where paths meet, and says whether that changed.
    pub fn solve_forward<State: Clone>(
        &self,
        at_entry: State,
        mut run: impl FnMut(BlockId, &mut State),
        mut join: impl FnMut(&mut State, &State) -> bool,
    ) -> Vec<Option<State>> {
        let mut states = vec![None; self.len()];
        states[0] = Some(at_entry);
        let transfer = |block, entering: &Option<State>| {
            let mut state = entering.clone()?;
            run(block, &mut state);
            Some(state)
        };
        let join = |known: &mut Option<State>, arriving: &Option<State>| match (known, arriving) {
            (Some(known), Some(arriving)) => join(known, arriving),
            (unreached @ None, Some(_)) => {
                unreached.clone_from(arriving);
                true
            }
            (_, None) => false,
        };
        solve(&self.order, &mut states, |block| self.successors(block), transfer, join);
        states
    }
}
