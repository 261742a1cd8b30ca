//! What memory instructions hold at every instruction of a list, for the passes that work on one.

use super::Reserved;
use super::code::Step;
use super::context::Context;
use super::memory::{ReplaySources, ScalarLoads};
use super::track::RuleState;
use crate::cfg::Flow;
use crate::isa::{Generation, Inst, Target, UnitSet};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InFlight {
    /// Results that have not landed: neither to be read nor written.
    pub results: UnitSet,
    /// Sources that a replay may read again: not to be written.
    pub sources: UnitSet,
}

/// For each instruction, and for the end of the text, the scalar units that the function's own
/// memory instructions hold just before it.
pub fn in_flight(target: Target, insts: &[&Inst], flow: &Flow) -> Vec<InFlight> {
    let context = Context::new(&[], &[], target, true);
    let mut held = vec![InFlight::default(); insts.len() + 1];
    follow::<ScalarLoads>(&context, insts, flow, &mut held);
    if target.generation == Generation::Gfx125 {
        follow::<ReplaySources>(&context, insts, flow, &mut held);
    }
    held
}

fn follow<S: RuleState>(context: &Context, insts: &[&Inst], flow: &Flow, held: &mut [InFlight]) {
    let run = |block, state: &mut S| {
        let range = flow.range(block);
        let end = range.end + usize::from(block == flow.last());
        for (at, held) in (range.start..).zip(&mut held[range.start..end]) {
            let mut reserved = Reserved::default();
            state.reserve(&mut reserved);
            held.results |= reserved.results.scalars;
            held.sources |= reserved.sources.scalars;
            if let Some(&inst) = insts.get(at) {
                let step = Step { id: None, traits: inst.op.timing.traits, inst };
                state.step(context, step, &mut Vec::new());
            }
        }
    };
    flow.solve_forward(S::default(), run, S::merge);
}
