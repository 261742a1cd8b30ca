//! Deletes the scalar instructions that nothing depends on, even in cycles.
//!
//! ```text
//! s_mov_b32 s4, s2    ; removed
//! s_mov_b32 s4, s3
//! ```

use super::Input;
use crate::edit::{Batch, Change};
use crate::ir::Use;

pub fn run(Input { view, .. }: &mut Input, batch: &mut Batch) {
    let graph = &view.graph;
    // An instruction with no result at all, such as a move to `null`, is somebody's padding.
    let removable = |at: usize| {
        at < view.insts.len()
            && graph.results(at).next().is_some()
            && view.is_removable(at)
            && !batch.is_barred(at)
    };
    let is_root =
        |how| matches!(how, Use::Operand(at, _) | Use::Implicit(at) if !removable(at as usize));
    let mut work: Vec<_> = graph.values().filter(|&value| graph.uses(value).any(is_root)).collect();
    let mut needed = vec![false; graph.len()];
    while let Some(value) = work.pop() {
        if !std::mem::replace(&mut needed[value.index()], true) {
            work.extend(graph.merged(value));
            work.extend(
                graph
                    .writer(value)
                    .into_iter()
                    .flat_map(|at| graph.inputs(at))
                    .map(|input| input.0),
            );
        }
    }
    let dead: Vec<_> = (graph.busy(0..view.insts.len()))
        .filter(|&at| graph.results(at).all(|value| !needed[value.index()]) && removable(at))
        .collect();
    for at in dead {
        batch.propose(at, vec![Change::Delete(at)]);
    }
}
