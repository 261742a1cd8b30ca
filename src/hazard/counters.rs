//! The vector registers that an instruction owns until a wait covers it.
//!
//! A load owns its result, and an export its sources. In expert scheduling mode the hardware no
//! longer orders VALUs against memory, so each owns its registers against the other. A wait for a
//! count of n covers an instruction once n more of its queue have been issued.
//!
//! This follows LLVM's `SIInsertWaitcnts`. Where ACO trusts a wait that LLVM does not, the claim
//! stays, as disputed.

use super::code::{Step, vector_of, vector_reads, vector_writes};
use super::context::{Context, expert_mode_after};
use super::events::{Event, EventSet};
use super::track::{RuleState, Suspects, merge_fields};
use super::{Basis, Cure, Hazard, Reserved, Rule};
use crate::cfg::InstId;
use crate::isa::{Class, Counter, Details, Generation, Mods, Operand, Reg, Traits, UnitSet, Wait};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ownership {
    /// Still to be written, so it may be neither read nor written.
    Result,
    /// Half of it is still to be written.
    HalfResult,
    /// Still to be read, so it may not be written.
    Source,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct RegisterClaim {
    reg: Reg,
    ownership: Ownership,
    event: Event,
    /// The fewest events of the same queue that have been issued since, on any path.
    age: u8,
    is_disputed: bool,
    owner: Option<InstId>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Counters {
    claims: Vec<RegisterClaim>,
    /// The events that have been issued since their counter was last known to be 0.
    pending: EventSet,
    is_expert_mode: bool,
}

/// The instructions that concern even a state without claims.
const WHEN_IDLE: Traits = Traits::MEMORY
    .union(Traits::LDS_DIRECT)
    .union(Traits::LATE_RESULT)
    .union(Traits::MESSAGE)
    .union(Traits::WAIT)
    .union(Traits::WAIT_ALU)
    .union(Traits::INTERP)
    .union(Traits::SETREG);

impl Counters {
    /// Whether LLVM trusts no count but 0 for an event of this sort now.
    fn is_out_of_order(pending: EventSet, event: Event, generation: Generation) -> bool {
        pending.iter().any(|other| event.is_upset_by(other, generation))
    }

    fn wait(&mut self, wait: Wait, generation: Generation) {
        let pending = self.pending;
        // An instruction that has finished has read its sources, but LLVM may wait for both.
        let completions =
            [Counter::Load, Counter::Store, Counter::Sample, Counter::Bvh, Counter::Lds];
        let finished = || completions.iter().filter_map(|&counter| wait.count(counter)).min();
        self.claims.retain_mut(|claim| {
            let counter = claim.event.counter(generation);
            if counter == Counter::Source {
                claim.is_disputed |= finished().is_some_and(|count| claim.age >= count);
            }
            match wait.count(counter) {
                Some(0) => false,
                Some(count) if claim.age >= count => {
                    claim.is_disputed = true;
                    Counters::is_out_of_order(pending, claim.event, generation)
                }
                _ => true,
            }
        });
        for event in pending.iter().filter(|event| wait.drains(event.counter(generation))) {
            self.pending.remove(event);
        }
    }

    /// Counts an event, which makes the earlier ones of its queue older.
    fn issue(&mut self, event: Event, generation: Generation) {
        self.pending.insert(event);
        let Some(queue) = event.queue(generation) else { return };
        let limit = event.counter(generation).limit(generation);
        for claim in &mut self.claims {
            if claim.event.queue(generation) == Some(queue) {
                claim.age = limit.min(claim.age + 1);
                // A full counter stalls the wave. ACO counts on that, and LLVM does not.
                claim.is_disputed |= claim.age == limit;
            }
        }
    }

    /// Says whether that is anything new.
    fn add(&mut self, new: RegisterClaim) -> bool {
        let is_alike = |old: &&mut RegisterClaim| {
            old.reg == new.reg && old.event == new.event && old.ownership == new.ownership
        };
        let Some(old) = self.claims.iter_mut().find(is_alike) else {
            self.claims.push(new);
            return true;
        };
        let is_disputed = old.is_disputed && new.is_disputed;
        let newest = if (new.age, new.owner) < (old.age, old.owner) { new } else { *old };
        let worst = RegisterClaim { is_disputed, ..newest };
        std::mem::replace(old, worst) != worst
    }

    /// Counts an event of the instruction, which owns these registers until it is over.
    fn start(
        &mut self,
        step: Step,
        event: Event,
        owned: impl Iterator<Item = (Reg, Ownership)>,
        generation: Generation,
    ) {
        self.issue(event, generation);
        let is_disputed = event.may_need_no_wait(generation);
        for (reg, ownership) in owned {
            self.add(RegisterClaim { reg, ownership, event, age: 0, is_disputed, owner: step.id });
        }
    }

    fn start_all(&mut self, step: Step, generation: Generation) {
        let inst = step.inst;
        let is_half = inst.has_detail(Details::HALF_LOAD);
        let result = if is_half { Ownership::HalfResult } else { Ownership::Result };
        let results = || vector_writes(inst).map(|reg| (reg, result));
        let sources = || vector_reads(inst).map(|reg| (reg, Ownership::Source));

        if let Some(event) = Event::completion(step) {
            if step.is(Traits::EXPORT) {
                self.start(step, event, sources(), generation);
            } else {
                self.start(step, event, results(), generation);
            }
            let writes_memory =
                step.is(Traits::VMEM) && inst.op.timing.traits.contains(Traits::STORE);
            if inst.has_detail(Details::GENERIC_ADDRESS) {
                self.start(step, Event::FlatInLds, results(), generation);
            } else if event == Event::Gds {
                self.start(step, Event::LateData, sources(), generation);
            } else if writes_memory && generation == Generation::Gfx6 {
                // The data is the first operand.
                self.start(step, Event::LateData, sources().take(1), generation);
            }
        }
        if self.is_expert_mode
            && let Some(event) = Event::in_expert_mode(step)
        {
            if event.is_valu() {
                self.start(step, event, results().chain(sources()), generation);
            } else {
                self.start(step, event, sources(), generation);
            }
        }
    }

    /// Reports the claims that the instruction's operands break. Each is reported only once on a
    /// path: if the code works at all, the owner has finished by then.
    fn check_operands(&mut self, step: Step, generation: Generation, found: &mut Vec<Hazard>) {
        let pending = self.pending;
        for operand in step.inst.operands.iter() {
            let Some(reg) = vector_of(operand) else { continue };
            self.claims.retain(|claim| {
                if !claim.reg.overlaps(reg) {
                    return true;
                }
                let Some(clash) = claim.clash(step, operand, generation) else { return true };
                let hazard = claim.hazard(clash.rule, step, pending, generation);
                found
                    .push(Hazard { is_disputed: claim.is_disputed || clash.is_disputed, ..hazard });
                // After a disputed access the owner may well be running still.
                clash.is_disputed
            });
        }
    }

    /// A caller does not wait for what its callee started, nor an epilog for the part before it.
    fn check_exit(&self, step: Step, generation: Generation, found: &mut Vec<Hazard>) {
        for event in self.pending.iter().filter(|&event| event != Event::Invalidate) {
            let counter = event.counter(generation);
            let rule = match counter {
                Counter::Store => continue,
                Counter::Valu => Rule::ValuAtExit,
                Counter::Source => Rule::SourceAtExit,
                _ => Rule::MemoryAtExit,
            };
            let hazard = Hazard::new(rule, step.id, UnitSet::EMPTY, Cure::counting(counter, 0));
            found.push(Hazard { is_disputed: event.may_need_no_wait(generation), ..hazard });
        }
    }
}

/// An access that a claim forbids.
struct Clash {
    rule: Rule,
    /// LLVM waits for it, but the hardware may well keep the order by itself.
    is_disputed: bool,
}

impl RegisterClaim {
    fn clash(&self, step: Step, operand: &Operand, generation: Generation) -> Option<Clash> {
        let certain = |rule| Some(Clash { rule, is_disputed: false });
        let is_source = self.ownership == Ownership::Source;
        if is_source && !operand.is_written() {
            return None;
        }
        match self.event.counter(generation) {
            // The vector unit orders its own instructions. A direct load from LDS has its own rule.
            Counter::Valu if !step.is(Traits::MEMORY) => None,
            // LLVM pull request 201619.
            Counter::Valu if is_source => certain(Rule::ValuSourceInFlight),
            Counter::Valu => certain(Rule::ValuResultInFlight),
            Counter::Source => certain(Rule::MemorySourceInFlight),
            _ if is_source => certain(Rule::ExportSourceInFlight),
            _ => self.clash_with_result(step, operand, generation),
        }
    }

    fn clash_with_result(
        &self,
        step: Step,
        operand: &Operand,
        generation: Generation,
    ) -> Option<Clash> {
        // A load of half a register keeps the other half without reading it.
        let only_overwrites = operand.is_written() && !step.inst.has_detail(Details::ATOMIC);
        let is_in_turn = only_overwrites && Event::completion(step) == Some(self.event);
        let is_disputed = match self.event {
            // `hasVmemWriteVgprInOrder`. gfx11.5 may turn a sample into a plain load.
            Event::Sample if is_in_turn && generation == Generation::Gfx115 => true,
            Event::Load | Event::Sample | Event::Bvh
                if is_in_turn && generation < Generation::Gfx12 =>
            {
                return None;
            }
            Event::Lds | Event::LdsDirect if is_in_turn => true,
            // We do not follow which half it is.
            _ => {
                self.ownership == Ownership::HalfResult
                    && (operand.mods.intersects(Mods::LOW | Mods::HIGH)
                        || only_overwrites && step.inst.has_detail(Details::HALF_LOAD))
            }
        };
        Some(Clash { rule: Rule::VectorLoadInFlight, is_disputed })
    }

    fn hazard(&self, rule: Rule, step: Step, pending: EventSet, generation: Generation) -> Hazard {
        let counter = self.event.counter(generation);
        let count = if Counters::is_out_of_order(pending, self.event, generation) {
            0
        } else {
            self.age.min(counter.limit(generation) - 1)
        };
        let hazard = Hazard::new(rule, step.id, UnitSet::EMPTY, Cure::counting(counter, count));
        Hazard { first: self.owner, vector: Some(self.reg.first), ..hazard }
    }
}

impl RuleState for Counters {
    /// That is the business of `unseen`.
    const SUSPECTS: Suspects = Suspects::Nothing;
    const CONCERNS: Traits = WHEN_IDLE.union(Traits::VALU);

    fn at_entry(context: &Context) -> Counters {
        Counters { is_expert_mode: context.starts_in_expert_mode(), ..Counters::default() }
    }

    fn step(&mut self, context: &Context, step: Step, found: &mut Vec<Hazard>) {
        let generation = context.generation();
        if step.is(Traits::WAIT | Traits::WAIT_ALU | Traits::INTERP) {
            self.wait(Wait::of(step.inst, generation), generation);
        }
        if step.is(Traits::UNKNOWN) {
            // It may be a memory instruction, and name any register.
            for claim in self.claims.iter().filter(|claim| claim.event.is_valu()) {
                let hazard = claim.hazard(Rule::ValuResultInFlight, step, self.pending, generation);
                found.push(Hazard { basis: Basis::UnknownCode, ..hazard });
            }
        } else if step.is_exit() {
            self.check_exit(step, generation, found);
        } else if step.inst.class() == Class::Call {
            // A callee opens with a wait for everything.
            self.wait(Wait::ALL, generation);
        } else if step.is(Traits::SETREG) {
            let mode = expert_mode_after(step.inst, context.target);
            self.is_expert_mode = mode.unwrap_or(self.is_expert_mode);
        } else {
            if !self.claims.is_empty() {
                self.check_operands(step, generation, found);
            }
            if self.is_expert_mode || !step.is(Traits::VALU) {
                self.start_all(step, generation);
            }
        }
    }

    fn heeds(&self) -> Traits {
        if self.claims.is_empty() && !self.is_expert_mode { WHEN_IDLE } else { Counters::CONCERNS }
    }

    fn merge(&mut self, other: &Counters) -> bool {
        let mut grew = merge_fields!(self, other: pending, is_expert_mode);
        if self.claims.is_empty() {
            self.claims.clone_from(&other.claims);
            return grew || !other.claims.is_empty();
        }
        for &claim in &other.claims {
            grew |= self.add(claim);
        }
        grew
    }

    fn reserve(&self, reserved: &mut Reserved) {
        // The claims of VALUs bind only memory instructions.
        for claim in self.claims.iter().filter(|claim| !claim.event.is_valu()) {
            match claim.ownership {
                Ownership::Source => reserved.sources.extend(claim.reg.units()),
                _ => reserved.results.extend(claim.reg.units()),
            }
        }
    }
}
