//! Finds the instruction that opened a hazard, for the rules whose states keep no record of it.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::code::{HazardCode, Step, vector_reads};
use super::events::Event;
use super::walk::WalkBudget;
use super::{Basis, Cure, Hazard, Rule};
use crate::cfg::InstId;
use crate::isa::{Reg, Traits, UnitSet};

/// The nearest instruction before `then` that can have opened the hazard.
pub(super) fn find(code: HazardCode, hazard: &Hazard, budget: &mut WalkBudget) -> Option<InstId> {
    if hazard.basis != Basis::Code || !hazard.rule.has_unrecorded_cause() {
        return None;
    }
    let linked = code.code;
    let block = hazard.then.map_or(linked.flow.last(), |id| linked.block(id));
    let start = hazard.then.map_or(linked.last(block), |id| linked.previous(id));
    let mut waiting = VecDeque::from([(block, start)]);
    let mut seen = FxHashSet::default();
    while let Some((block, start)) = waiting.pop_front() {
        for id in std::iter::successors(start, |&id| linked.previous(id)) {
            budget.spend(1);
            if budget.is_spent() {
                return None;
            } else if may_open(code, code.step(id), hazard) {
                return Some(id);
            }
        }
        for earlier in code.predecessors(block) {
            budget.spend(1);
            if seen.insert(earlier) {
                waiting.push_back((earlier, linked.last(earlier)));
            }
        }
    }
    None
}

fn may_open(code: HazardCode, step: Step, hazard: &Hazard) -> bool {
    let inst = step.inst;
    let (reads, writes) = (inst.reads & hazard.units, inst.writes & hazard.units);
    match hazard.rule {
        Rule::LoadInFlight => step.is(Traits::LATE_RESULT) && !writes.is_empty(),
        Rule::ExportInFlight => step.is(Traits::EXPORT | Traits::GDS),
        Rule::SgprPair | Rule::MaskRead | Rule::StaleVccz | Rule::DistantVccz => !writes.is_empty(),
        Rule::MemorySource => step.is(Traits::VMEM | Traits::DS) && !reads.is_empty(),
        Rule::ExecRead => !step.is(Traits::VALU) && !reads.is_empty(),
        Rule::PartialForwarding => step.is(Traits::SALU) && inst.writes.intersects(UnitSet::EXEC),
        Rule::SourceInFlight => {
            let is_source = |unit| vector_reads(inst).any(|reg| reg.overlaps(Reg::single(unit)));
            step.is(Traits::VMEM | Traits::SMEM)
                && (!reads.is_empty() || hazard.vector.is_some_and(is_source))
        }
        Rule::LdsAcrossBranch => {
            let is_lds = hazard.then.is_some_and(|id| code.step(id).is(Traits::DS));
            step.is(if is_lds { Traits::VMEM } else { Traits::DS })
        }
        Rule::MemoryAtExit => match (Event::completion(step), hazard.cure) {
            (Some(event), Cure::Memory(wait)) => wait.drains(event.counter(code.generation())),
            _ => false,
        },
        Rule::ValuAtExit => step.is(Traits::VALU),
        Rule::SourceAtExit => step.is(Traits::MEMORY),
        _ => false,
    }
}
