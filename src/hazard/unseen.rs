//! The vector registers that code which we cannot see may still own: a caller's loads, those of
//! inline assembly, and those from before a fragment.
//!
//! We know neither the registers nor the counts. But where the input uses a register after so many
//! waits, that many are enough. So every access is reported, with a shortfall that falls with each
//! wait, and an edit may add no access with a greater shortfall than the input's.

use super::code::{Step, vector_of};
use super::context::{Context, EntryKind};
use super::track::{RuleState, Suspects};
use super::{Basis, Cure, Hazard, Rule};
use crate::cfg::InstId;
use crate::isa::{Class, Counter, Traits, UnitSet, Wait};

#[derive(Clone, Default, PartialEq)]
pub(super) struct UnseenAccesses {
    /// By counter, whether unseen instructions may still be on it.
    is_pending: [bool; Counter::ALL.len()],
    /// Falls from its highest value by one with each wait on those. 0 if nothing is pending.
    shortfall: u8,
    /// The unknown instruction, or `None` for the entry.
    origin: Option<InstId>,
}

impl UnseenAccesses {
    fn after(origin: Option<InstId>, context: &Context) -> UnseenAccesses {
        // Code that never waits on a counter cannot be relying on such a wait.
        let is_pending = Counter::ALL.map(|counter| {
            context.waits_on(counter)
                && match counter {
                    Counter::Store | Counter::Scalar => false,
                    Counter::Valu | Counter::Source => context.may_be_in_expert_mode(),
                    // LLVM counts a call as a wait for addresses.
                    Counter::Address => origin.is_some() || context.entry != EntryKind::Call,
                    _ => true,
                }
        });
        let shortfall = if is_pending.contains(&true) { u8::MAX } else { 0 };
        UnseenAccesses { is_pending, shortfall, origin }
    }

    fn any_pending(&self, counters: &[Counter]) -> bool {
        counters.iter().any(|&counter| self.is_pending[counter as usize])
    }

    fn wait(&mut self, wait: Wait) {
        let mut counts = false;
        for (counter, count) in wait.counts() {
            counts |= self.is_pending[counter as usize];
            self.is_pending[counter as usize] &= count > 0;
        }
        if !self.is_pending.contains(&true) {
            *self = UnseenAccesses::default();
        } else if counts {
            self.shortfall = (self.shortfall - 1).max(1);
        }
    }

    fn check_operands(&self, step: Step, found: &mut Vec<Hazard>) {
        let owns_results =
            self.any_pending(&[Counter::Load, Counter::Sample, Counter::Bvh, Counter::Lds])
                || step.is(Traits::MEMORY) && self.any_pending(&[Counter::Valu]);
        let owns_sources = self.any_pending(&[Counter::Export, Counter::Address, Counter::Source]);
        let basis = if self.origin.is_some() { Basis::UnknownCode } else { Basis::Outside };
        let pending = Counter::ALL.into_iter().filter(|&counter| self.any_pending(&[counter]));
        let cure = pending.fold(Wait::default(), |all, it| all.and(Wait::for_count(it, 0)));
        for operand in step.inst.operands.iter() {
            for unit in vector_of(operand).into_iter().flat_map(|reg| reg.units()) {
                let hazard = |rule| Hazard {
                    basis,
                    first: self.origin,
                    vector: Some(unit),
                    shortfall: self.shortfall,
                    ..Hazard::new(rule, step.id, UnitSet::EMPTY, Cure::Memory(cure))
                };
                if owns_results {
                    found.push(hazard(Rule::UnseenResult));
                }
                if owns_sources && operand.is_written() {
                    found.push(hazard(Rule::UnseenSource));
                }
            }
        }
    }
}

impl RuleState for UnseenAccesses {
    /// It holds nothing but suppositions, so one run does.
    const SUSPECTS: Suspects = Suspects::Nothing;
    const CONCERNS: Traits = Traits::VALU
        .union(Traits::MEMORY)
        .union(Traits::LDS_DIRECT)
        .union(Traits::WAIT)
        .union(Traits::WAIT_ALU);

    fn at_entry(context: &Context) -> UnseenAccesses {
        match context.entry {
            EntryKind::Launch => UnseenAccesses::default(),
            EntryKind::Call | EntryKind::Fallthrough => UnseenAccesses::after(None, context),
        }
    }

    fn step(&mut self, context: &Context, step: Step, found: &mut Vec<Hazard>) {
        if step.is(Traits::UNKNOWN) {
            *self = UnseenAccesses::after(step.id, context);
        } else if step.inst.class() == Class::Call {
            self.wait(Wait::ALL);
        } else if step.is(Traits::WAIT | Traits::WAIT_ALU) {
            self.wait(Wait::of(step.inst, context.generation()));
        } else {
            self.check_operands(step, found);
        }
    }

    fn heeds(&self) -> Traits {
        if self.shortfall == 0 { Traits::empty() } else { UnseenAccesses::CONCERNS }
    }

    fn merge(&mut self, other: &UnseenAccesses) -> bool {
        let before = self.clone();
        for (is_pending, more) in self.is_pending.iter_mut().zip(other.is_pending) {
            *is_pending |= more;
        }
        if (other.shortfall, other.origin) > (self.shortfall, self.origin) {
            (self.shortfall, self.origin) = (other.shortfall, other.origin);
        }
        *self != before
    }
}
