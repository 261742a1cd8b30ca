//! Rules about an instruction's very neighbours: replayed runs, and padding that belongs to one
//! place.

use super::code::{HazardCode, union, vector_reads, vector_writes};
use super::walk::WalkBudget;
use super::{Cure, Hazard, Rule};
use crate::cfg::{InstId, Place};
use crate::isa::Generation::{Gfx11, Gfx12, Gfx115, Gfx125, Gfx950};
use crate::isa::{
    AluWait, Class, Details, HardwareField, HardwareRegister, Inst, Reg, RegSet, Traits, UnitSet,
};

/// No padding lies further than this from the instruction that it is for.
const REACH: usize = 8;

/// The sorts of instruction that are replayed in runs, each sort by itself.
fn replayed_sorts(code: HazardCode) -> &'static [Traits] {
    if !code.context.target.xnack {
        &[]
    } else if code.generation() <= Gfx950 {
        &[Traits::SMEM, Traits::VMEM]
    } else {
        &[Traits::SMEM]
    }
}

/// The traits of the instructions that may need padding.
fn padded_traits(code: HazardCode) -> Traits {
    let mut padded = Traits::GDS;
    if code.generation() >= Gfx11 {
        padded |= Traits::MESSAGE | Traits::LONG_BRANCH | Traits::SET_PRIORITY;
    }
    if code.generation() == Gfx125 {
        padded |= Traits::SETREG | Traits::GETREG | Traits::FLAT | Traits::DS;
    }
    padded
}

/// Checks all of some code that has not been edited.
pub(super) fn check_all(code: HazardCode, found: &mut Vec<Hazard>) {
    let (sorts, padded) = (replayed_sorts(code), padded_traits(code));
    let concerned = union(sorts) | padded;
    for (index, &traits) in code.traits.iter().enumerate() {
        if !traits.intersects(concerned) {
            continue;
        }
        let id = InstId::new(index);
        if traits.intersects(padded) {
            found.extend(check_padding(code, id));
        }
        if let Some(&sort) = sorts.iter().find(|&&sort| traits.intersects(sort)) {
            let previous = without_labels(code, code.text_above(Place::Before(id))).next();
            if !previous.is_some_and(|id| code.traits_of(id).intersects(sort)) {
                check_run(code, id, sort, found);
            }
        }
    }
}

/// Checks what an edit at these places may have changed.
pub(super) fn check_around(
    code: HazardCode,
    present: Traits,
    places: &[Place],
    budget: &mut WalkBudget,
    found: &mut Vec<Hazard>,
) {
    let padded = padded_traits(code) & present;
    for &place in places {
        if !padded.is_empty() {
            let near = code.text_above(place).take(REACH);
            let near = near.chain(code.text_below(place).take(REACH + 1));
            for id in near.filter(|&id| code.traits_of(id).intersects(padded)) {
                found.extend(check_padding(code, id));
            }
        }
        for &sort in replayed_sorts(code) {
            let is_of_sort = |id: &InstId| code.traits_of(*id).intersects(sort);
            // The run that reaches the place from above, and those that start at or just after it.
            let run_above = without_labels(code, code.text_above(place)).take_while(is_of_sort);
            let mut starts = [run_above.last(), None];
            let mut below = without_labels(code, code.text_below(place));
            match below.next() {
                Some(id) if is_of_sort(&id) => starts[0] = starts[0].or(Some(id)),
                _ => starts[1] = below.next().filter(is_of_sort),
            }
            for start in starts.into_iter().flatten() {
                budget.spend(check_run(code, start, sort, found));
            }
        }
    }
}

fn without_labels(
    code: HazardCode,
    ids: impl Iterator<Item = InstId>,
) -> impl Iterator<Item = InstId> {
    ids.filter(move |&id| !code.traits_of(id).contains(Traits::LABEL))
}

/// Looks for the padding that LLVM always puts around this instruction.
fn check_padding(code: HazardCode, id: InstId) -> Option<Hazard> {
    let (step, generation) = (code.step(id), code.generation());
    let above = || code.text_above(Place::Before(id));
    let below = || code.text_below(Place::Before(id)).skip(1);
    let has = |traits: Traits| move |&id: &InstId| code.traits_of(id).contains(traits);
    let lacks_above = |need: usize, padding: Traits, reach: usize| {
        need.saturating_sub(above().take(reach).filter(has(padding)).count())
    };
    let lacks_below = |need: usize, padding: Traits, reach: usize| {
        need.saturating_sub(below().take(reach).filter(has(padding)).count())
    };
    let may_name = |registers: &[HardwareRegister]| {
        HardwareField::of(step.inst, code.context.target)
            .map_or(code.context.is_strict(), |field| registers.contains(&field.register))
    };

    let finding = |rule: Rule, missing: usize, cure: Cure| {
        let hazard = Hazard::new(rule, Some(id), UnitSet::EMPTY, cure);
        (missing > 0).then_some(Hazard { shortfall: missing as u8, ..hazard })
    };

    if step.is(Traits::GDS) {
        // `insertForcedWaitAfter`: a wave must not end right after the wait for a GDS operation.
        let mut classes = below().take(4).map(|id| code.code.inst(id).class());
        let next = classes.find(|class| !matches!(class, Class::Wait | Class::Label));
        finding(Rule::GdsAtEnd, usize::from(next == Some(Class::End)), Cure::None)
    } else if step.is(Traits::MESSAGE) && generation <= Gfx12 && step.inst.frees_vgprs() {
        // `requiresNopBeforeDeallocVGPRs`.
        finding(Rule::DeallocVgprs, lacks_above(1, Traits::NOP, 1), Cure::WaitStates(1))
    } else if step.is(Traits::SET_PRIORITY)
        && generation <= Gfx115
        && (generation == Gfx115 || code.context.is_strict())
        && lacks_above(1, Traits::EXPORT, 1) == 0
    {
        // `fixRequiredExportPriority`.
        finding(Rule::ExportPriority, lacks_below(2, Traits::NOP, 3), Cure::None)
    } else if step.is(Traits::LONG_BRANCH) && step.inst.operands[0].reg().is_some() {
        // `insertIndirectBranch`: one wait follows `s_getpc_b64`, and one the two adds.
        finding(Rule::LongBranch, lacks_above(2, Traits::WAIT_ALU, 6), Cure::None)
    } else if step.inst.has_detail(Details::PREFETCH) && above().nth(REACH - 1).is_none() {
        // The entry sequence of a gfx1250 kernel.
        finding(Rule::EntrySequence, lacks_above(1, Traits::V_NOP, 1), Cure::None)
    } else if step.inst.has_detail(Details::BARRIER_ARRIVE) {
        // `fixDsAtomicAsyncBarrierArriveB64`.
        let missing = lacks_above(1, Traits::WAIT_ALU, 1) + lacks_below(1, Traits::WAIT_ALU, 1);
        finding(Rule::BarrierArrive, missing, Cure::None)
    } else if step.is(Traits::GETREG)
        && may_name(&[HardwareRegister::Status, HardwareRegister::Exceptions])
    {
        // `fixGetRegWaitIdle`.
        let missing = lacks_above(1, Traits::WAIT_ALU, 1);
        finding(Rule::GetRegWhileBusy, missing, Cure::WaitAlu(AluWait::ALL))
    } else if step.is(Traits::SETREG) && may_name(&[HardwareRegister::Mode]) {
        // `fixSetRegMode`. No VALU has run before a kernel's first instruction.
        let is_first = !code.context.is_strict() && above().next().is_none();
        let missing = if is_first { 0 } else { lacks_above(2, Traits::V_NOP, 2) };
        finding(Rule::SetMode, missing, Cure::Valus(2))
    } else {
        None
    }
}

/// Under xnack, a run of adjacent memory instructions of one sort may be replayed whole, so none
/// may change what any of them reads (`checkSoftClauseHazards`). Gives the length of the run.
fn check_run(code: HazardCode, mut start: InstId, sort: Traits, found: &mut Vec<Hazard>) -> usize {
    let replay = |first: InstId, then: InstId, units: UnitSet| Hazard {
        first: Some(first),
        ..Hazard::new(Rule::Replay, Some(then), units, Cure::WaitStates(1))
    };
    // Unknown code may begin or end with any memory instruction.
    let is_unknown =
        |id: InstId| code.context.is_strict() && code.traits_of(id).contains(Traits::UNKNOWN);
    let touched = code.code.inst(start).reads | code.code.inst(start).writes;
    if let Some(previous) = without_labels(code, code.text_above(Place::Before(start))).next()
        && is_unknown(previous)
    {
        found.push(replay(previous, start, touched));
    }

    let mut run = ReplayRun::default();
    for id in without_labels(code, code.text_below(Place::Before(start))) {
        let step = code.step(id);
        if !step.is(sort) {
            if is_unknown(id) {
                found.push(replay(start, id, touched));
            }
            break;
        }
        found.extend(onto_its_address(step.inst, id));
        // LLVM lets anything follow a run that has written no register.
        let is_judged = code.context.is_strict() || !run.writes.is_empty();
        if let Some(units) = run.add(step.inst, step.is(Traits::STORE))
            && is_judged
        {
            found.push(replay(start, id, units));
            if code.context.assumes_cures {
                (start, run) = (id, ReplayRun::default());
                run.add(step.inst, step.is(Traits::STORE));
            }
        }
    }
    run.length
}

/// A scalar load of several dwords may fault after it has written some. LLVM lets one overwrite
/// its address only where it knows that the address is aligned (pull request 96163).
fn onto_its_address(inst: &Inst, id: InstId) -> Option<Hazard> {
    let units = inst.writes & inst.reads;
    let is_wide_load = inst.writes.len() > 1 && !inst.has_detail(Details::ATOMIC);
    (is_wide_load && !units.is_empty())
        .then(|| Hazard::new(Rule::LoadOntoAddress, Some(id), units, Cure::None))
}

/// What the instructions of a run have done so far.
#[derive(Default)]
struct ReplayRun {
    length: usize,
    reads: RegSet,
    writes: RegSet,
    /// If the last one overwrote a source of its own, as only a lone one may: the scalars of those.
    overwritten: Option<UnitSet>,
}

impl ReplayRun {
    /// If the run cannot take this instruction, gives the scalar registers that are the reason.
    fn add(&mut self, inst: &Inst, is_store: bool) -> Option<UnitSet> {
        self.reads.scalars |= inst.reads;
        self.reads.extend(vector_reads(inst).flat_map(Reg::units));
        let units = inst.writes & self.reads.scalars
            | inst.reads & self.writes.scalars
            | self.overwritten.unwrap_or_default();
        let is_broken = !units.is_empty()
            || vector_writes(inst).flat_map(Reg::units).any(|unit| self.reads.contains(unit))
            || vector_reads(inst).flat_map(Reg::units).any(|unit| self.writes.contains(unit))
            // A replayed load would see what the store wrote.
            || is_store && !self.writes.is_empty()
            || self.overwritten.is_some();

        self.writes.scalars |= inst.writes;
        self.writes.extend(vector_writes(inst).flat_map(Reg::units));
        let overwrites_own = inst.writes.intersects(inst.reads)
            || vector_writes(inst).any(|one| vector_reads(inst).any(|other| one.overlaps(other)));
        self.overwritten = overwrites_own.then_some(inst.writes & inst.reads);
        self.length += 1;
        (is_broken && self.length > 1).then_some(units)
    }
}
