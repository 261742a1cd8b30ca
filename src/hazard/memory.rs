//! The scalar registers that memory instructions hold until their wait, the `vccz` bit that they
//! can upset, and the sources that gfx1250 may read again.
//!
//! This follows LLVM's `SIInsertWaitcnts`.

use smallvec::SmallVec;

use super::code::{Step, vector_reads, vector_writes};
use super::context::{Context, EntryKind};
use super::track::{RuleState, Suspects, merge_fields};
use super::{Cure, Hazard, Reserved, Rule};
use crate::isa::{
    Class, Counter, Generation, Inst, Operand, Reg, Source, Target, Traits, Unit, UnitSet, Value,
    Wait,
};

/// The scalar registers that loads and exports still own, and whether `vccz` can be trusted. The
/// last is what LLVM's pass keeps as `VCCZCorrect`.
#[derive(Clone, Default, PartialEq)]
pub(super) struct ScalarLoads {
    /// Of scalar loads and messages. They return in any order, so only a wait for all covers one.
    results: UnitSet,
    /// What a caller's loads may have yet to write.
    callers_results: UnitSet,
    /// A scalar memory instruction is under way.
    is_loading: bool,
    /// An export or a GDS access has yet to read `exec`.
    is_exporting: bool,
    /// `vccz` may not say whether `vcc` is zero.
    is_vccz_stale: bool,
    /// This block has written the whole of `vcc`, without which LLVM does not trust `vccz`.
    has_written_vcc: bool,
}

impl ScalarLoads {
    /// Before gfx10 only a write of both halves of `vcc` sets `vccz`, and before gfx8 not even that
    /// while a scalar load is under way (`partialVCCWritesUpdateVCCZ`, `hasReadVCCZBug`).
    fn track_vccz(&mut self, target: Target, step: Step, found: &mut Vec<Hazard>) {
        let is_operand = |operand: &Operand| operand.value == Value::Source(Source::Vccz);
        if step.is(Traits::BRANCH_ON_VCC)
            || step.is(Traits::READS_ZERO_FLAG) && step.inst.operands.iter().any(is_operand)
            || step.is(Traits::GETREG) && step.inst.may_get_status(target)
        {
            if self.is_vccz_stale {
                found.push(Hazard::new(Rule::StaleVccz, step.id, UnitSet::VCC, Cure::None));
            }
            if !self.has_written_vcc {
                found.push(Hazard::new(Rule::DistantVccz, step.id, UnitSet::VCC, Cure::None));
            }
        }
        let written = step.inst.writes & UnitSet::VCC;
        let is_upset = self.is_loading && target.generation <= Generation::Gfx7;
        if !written.is_empty() && !step.is(Traits::UNKNOWN) {
            self.is_vccz_stale = written != UnitSet::VCC || is_upset;
            self.has_written_vcc = true;
        } else if is_upset && step.is(Traits::SMEM) {
            self.is_vccz_stale = true;
        }
    }

    /// Hand-written code that has no wait cannot have a caller that leaves loads in flight.
    fn left_by_others(context: &Context) -> UnitSet {
        if context.has(Traits::WAIT) {
            context.target.sgprs() | UnitSet::VCC
        } else {
            UnitSet::EMPTY
        }
    }
}

impl RuleState for ScalarLoads {
    const SUSPECTS: Suspects = Suspects::UnknownCode;

    /// A caller may leave loads in flight for the callee's opening wait.
    fn at_entry(context: &Context) -> ScalarLoads {
        let mut state = ScalarLoads::default();
        if context.entry == EntryKind::Call && context.is_strict() {
            state.callers_results = ScalarLoads::left_by_others(context);
        }
        state
    }

    fn step(&mut self, context: &Context, step: Step, found: &mut Vec<Hazard>) {
        let inst = step.inst;
        let touched = inst.reads | inst.writes;
        for (rule, results) in
            [(Rule::LoadInFlight, self.results), (Rule::CallersLoad, self.callers_results)]
        {
            if touched.intersects(results) {
                let cure = Cure::counting(Counter::Scalar, 0);
                found.push(Hazard::new(rule, step.id, touched & results, cure));
            }
        }
        if self.is_exporting && inst.writes.intersects(UnitSet::EXEC) {
            let cure = Cure::counting(Counter::Export, 0);
            found.push(Hazard::new(Rule::ExportInFlight, step.id, UnitSet::EXEC, cure));
        }
        if step.is(Traits::WAIT | Traits::CALL) {
            // A callee opens with a wait for everything.
            let is_call = inst.class() == Class::Call;
            let wait = if is_call { Wait::ALL } else { Wait::of(inst, context.generation()) };
            // Messages return in order, and LLVM counts them while no scalar load is under way.
            let may_count_messages =
                !context.is_strict() && !self.is_loading && wait.count(Counter::Scalar).is_some();
            if wait.drains(Counter::Scalar) || may_count_messages {
                (self.results, self.callers_results) = (UnitSet::EMPTY, UnitSet::EMPTY);
                self.is_loading = false;
            }
            self.is_exporting &= !wait.drains(Counter::Export);
        } else if step.is(Traits::LATE_RESULT | Traits::EXPORT | Traits::GDS) {
            self.results |= inst.writes;
            self.is_loading |= step.is(Traits::SMEM);
            self.is_exporting |= step.is(Traits::EXPORT | Traits::GDS);
        }
        if context.generation() <= Generation::Gfx950 {
            self.track_vccz(context.target, step, found);
        }
    }

    fn heeds(&self) -> Traits {
        if self.is_exporting || !(self.results | self.callers_results).is_empty() {
            return Traits::all();
        }
        Traits::WAIT
            | Traits::LATE_RESULT
            | Traits::EXPORT
            | Traits::GDS
            | Traits::WRITES_VCC
            | Traits::BRANCH_ON_VCC
            | Traits::READS_ZERO_FLAG
            | Traits::GETREG
    }

    fn merge(&mut self, other: &ScalarLoads) -> bool {
        merge_fields!(
            self, other: results, callers_results, is_loading, is_exporting, is_vccz_stale
        )
    }

    fn suspect(&mut self, context: &Context) {
        self.results |= ScalarLoads::left_by_others(context);
        (self.is_loading, self.is_exporting, self.is_vccz_stale) = (true, true, true);
    }

    fn reserve(&self, reserved: &mut Reserved) {
        reserved.results.scalars |= self.results;
    }
}

/// A source of a vector memory instruction.
#[derive(Clone, Copy, PartialEq)]
struct ReplaySource {
    reg: Reg,
    /// The fewest vector memory instructions issued since. Those are translated in order.
    age: u8,
}

/// LLVM keeps `null` as it does any other source, so a result that is dropped must wait for a
/// buffer access with no offset. Its number is that of `scc`, which no memory instruction reads.
const NULL: UnitSet = UnitSet::SCC;

/// The `units` of an instruction, with [`NULL`] if it has that in this `role`.
fn with_null(inst: &Inst, units: UnitSet, role: fn(&Operand) -> bool) -> UnitSet {
    let has_null = inst.operands.iter().any(|it| it.value == Value::Null && role(it));
    if has_null { units | NULL } else { units - NULL }
}

/// The registers that gfx1250 would read again if it had to replay a memory instruction. LLVM's
/// pass counts them as `X_CNT`.
#[derive(Clone, Default, PartialEq)]
pub(super) struct ReplaySources {
    of_scalar_memory: UnitSet,
    of_vector_memory: SmallVec<[ReplaySource; 6]>,
    /// A store may be under way, so a wait for loads says nothing of the order.
    is_storing: bool,
}

impl ReplaySources {
    fn scalars(&self) -> UnitSet {
        let sources = self.of_vector_memory.iter();
        sources.fold(self.of_scalar_memory, |units, source| units | source.reg.set())
    }

    /// Says whether that is anything new.
    fn hold(&mut self, reg: Reg, age: u8) -> bool {
        match self.of_vector_memory.iter_mut().find(|source| source.reg == reg) {
            Some(source) if source.age <= age => return false,
            Some(source) => source.age = age,
            None => self.of_vector_memory.push(ReplaySource { reg, age }),
        }
        true
    }

    fn keep_newest(&mut self, count: u8) {
        self.of_vector_memory.retain(|source| source.age < count);
    }

    /// The newest source of vector memory that the instruction overwrites.
    fn overwritten(&self, inst: &Inst) -> Option<ReplaySource> {
        let written = with_null(inst, inst.writes, Operand::is_written);
        let is_hit = |source: &&ReplaySource| {
            written.intersects(source.reg.set())
                || vector_writes(inst).any(|reg| reg.overlaps(source.reg))
        };
        self.of_vector_memory.iter().filter(is_hit).min_by_key(|it| (it.age, it.reg)).copied()
    }

    fn wait(&mut self, wait: Wait) {
        self.is_storing &= !wait.drains(Counter::Store);
        // Where paths have joined, both sorts may be under way. Then the count is in no order, and
        // LLVM lets a wait for scalar loads release their sources only along with the others.
        let is_mixed = !self.of_scalar_memory.is_empty() && !self.of_vector_memory.is_empty();
        if wait.drains(Counter::Scalar) || wait.drains(Counter::Address) {
            let released = std::mem::take(&mut self.of_scalar_memory);
            if is_mixed {
                for unit in released.iter() {
                    self.hold(Reg::single(unit), 0);
                }
            }
        }
        if is_mixed && !wait.drains(Counter::Address) {
            return;
        }
        if let Some(count) = wait.count(Counter::Address) {
            self.keep_newest(count);
        }
        if let Some(count) = wait.count(Counter::Load)
            && !self.is_storing
        {
            self.keep_newest(count);
        }
    }

    fn issue(&mut self, inst: &Inst, generation: Generation) {
        // The hardware drains one sort of memory instruction before it starts on the other.
        self.of_scalar_memory = UnitSet::EMPTY;
        // Addresses are translated in order, so this one's result comes after that one's read.
        if let Some(source) = self.overwritten(inst) {
            self.keep_newest(source.age);
        }
        for source in &mut self.of_vector_memory {
            source.age = Counter::Address.limit(generation).min(source.age + 1);
        }
        let read = with_null(inst, inst.reads, Operand::is_read);
        for reg in read.iter().map(Reg::single).chain(vector_reads(inst)) {
            self.hold(reg, 0);
        }
        // An atomic that returns a value counts as a load.
        self.is_storing |= vector_writes(inst).next().is_none();
    }

    fn check_writes(&self, step: Step, generation: Generation, found: &mut Vec<Hazard>) {
        let inst = step.inst;
        let written = with_null(inst, inst.writes, Operand::is_written);
        let units = if written.is_empty() { written } else { written & self.scalars() };
        let source = self.overwritten(inst);
        if units.is_empty() && source.is_none() {
            return;
        }
        let count = match source {
            Some(source) if self.of_scalar_memory.is_empty() => source.age,
            _ => 0,
        };
        let count = count.min(Counter::Address.limit(generation) - 1);
        let cure = Cure::counting(Counter::Address, count);
        let vector = source.map(|source| source.reg.first).filter(|unit| !unit.is_scalar());
        found.push(Hazard { vector, ..Hazard::new(Rule::SourceInFlight, step.id, units, cure) });
    }
}

impl RuleState for ReplaySources {
    const SUSPECTS: Suspects = Suspects::UnknownCode;

    fn at_entry(context: &Context) -> ReplaySources {
        ReplaySources { is_storing: context.entry == EntryKind::Call, ..ReplaySources::default() }
    }

    fn step(&mut self, context: &Context, step: Step, found: &mut Vec<Hazard>) {
        let (inst, generation) = (step.inst, context.generation());
        if step.is(Traits::VMEM) {
            // Cache maintenance has no address to translate.
            if !inst.operands.is_empty() {
                self.issue(inst, generation);
            }
            return;
        }
        self.check_writes(step, generation, found);
        if step.is(Traits::SMEM) {
            self.of_vector_memory.clear();
            self.of_scalar_memory |= inst.reads;
        } else if step.is(Traits::WAIT) {
            self.wait(Wait::of(inst, generation));
        } else if inst.class() == Class::Call {
            // A callee opens with a wait for loads, and may leave stores behind.
            self.wait(Wait::for_count(Counter::Scalar, 0).and(Wait::for_count(Counter::Load, 0)));
            self.is_storing = true;
        }
    }

    fn heeds(&self) -> Traits {
        let is_idle = self.of_scalar_memory.is_empty() && self.of_vector_memory.is_empty();
        if is_idle { Traits::VMEM | Traits::SMEM | Traits::WAIT } else { Traits::all() }
    }

    fn merge(&mut self, other: &ReplaySources) -> bool {
        let mut grew = merge_fields!(self, other: of_scalar_memory, is_storing);
        for source in &other.of_vector_memory {
            grew |= self.hold(source.reg, source.age);
        }
        grew
    }

    /// The vector sources of unseen code are the business of `unseen`.
    fn suspect(&mut self, context: &Context) {
        self.is_storing = true;
        self.of_scalar_memory = UnitSet::ALL - UnitSet::SCC;
        // Every unit below `scc`, in pieces that a `Reg` can hold.
        for first in (0..Unit::SCC.0).step_by(25) {
            self.hold(Reg::new(Unit(first), 25), 0);
        }
        self.hold(context.target.exec(), 0);
    }

    fn reserve(&self, reserved: &mut Reserved) {
        reserved.sources.scalars |= self.of_scalar_memory;
        let units = self.of_vector_memory.iter().flat_map(|source| source.reg.units());
        reserved.sources.extend(units.filter(|&unit| !NULL.contains(unit)));
    }
}

/// gfx10.1: LDS and vector memory may not be used on either side of a branch, unless a wait for
/// stores comes between (`fixLdsBranchVmemWARHazard` in `GCNHazardRecognizer`).
#[derive(Clone, Default, PartialEq)]
pub(super) struct AccessesAcrossBranches {
    /// The sorts of access that were the last on some path, with no branch since.
    latest: Traits,
    /// Those with a branch since.
    before_branch: Traits,
}

impl RuleState for AccessesAcrossBranches {
    const SUSPECTS: Suspects = Suspects::Nothing;
    const CONCERNS: Traits =
        Traits::VMEM.union(Traits::DS).union(Traits::WAIT).union(Traits::ENDS_BLOCK);

    fn step(&mut self, context: &Context, step: Step, found: &mut Vec<Hazard>) {
        if step.is(Traits::ENDS_BLOCK) {
            self.before_branch |= self.latest;
        } else if step.is(Traits::WAIT) {
            if Wait::of(step.inst, context.generation()).drains(Counter::Store) {
                *self = AccessesAcrossBranches::default();
            }
        } else if step.is(Traits::VMEM | Traits::DS) {
            let sort = if step.is(Traits::DS) { Traits::DS } else { Traits::VMEM };
            if !(self.before_branch - sort).is_empty() {
                let cure = Cure::counting(Counter::Store, 0);
                found.push(Hazard::new(Rule::LdsAcrossBranch, step.id, UnitSet::EMPTY, cure));
            }
            *self = AccessesAcrossBranches { latest: sort, before_branch: Traits::empty() };
        }
    }

    fn merge(&mut self, other: &AccessesAcrossBranches) -> bool {
        merge_fields!(self, other: latest, before_branch)
    }
}
