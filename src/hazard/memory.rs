//! What memory instructions hold until their wait, and the `vccz` bit that they can upset.
//!
//! This follows LLVM's `SIInsertWaitcnts`.

use smallvec::SmallVec;

use super::code::{Code, vector_reads, vector_writes};
use super::kind::Kind;
use super::track::{State, merge_fields, solve};
use super::waits::MemoryWait;
use super::{Cure, Hazard, Rule};
use crate::isa::{Class, Flow, Generation, Inst, Reg, Target, Unit, UnitSet};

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
    let code = Code::new(target, true, insts, flow);
    let mut held = vec![InFlight::default(); insts.len() + 1];
    solve(&code, Kind::empty(), &mut Vec::new(), |at, state: &Pending| {
        held[at].results = state.results
    });
    if target.generation == Generation::Gfx125 {
        solve(&code, Kind::empty(), &mut Vec::new(), |at, state: &Sources| {
            held[at].sources = state.scalars()
        });
    }
    held
}

#[derive(Clone, Default)]
pub(super) struct Pending {
    /// Of scalar loads and messages. They return in any order, so only a wait for all covers one.
    results: UnitSet,
    /// A scalar memory instruction is under way.
    loading: bool,
    /// An export or a GDS access has yet to read `exec`.
    exporting: bool,
    /// `vccz` may not say whether `vcc` is zero.
    stale: bool,
    /// This block has written the whole of `vcc`, without which LLVM does not trust `vccz`.
    refreshed: bool,
}

impl Pending {
    fn track_vccz(&mut self, code: &Code, at: usize, found: &mut Vec<Hazard>) {
        let (kind, written) = (code.kinds[at], code.insts[at].writes & UnitSet::VCC);
        if kind.contains(Kind::BRANCH_ON_VCC) {
            for (rule, broken) in
                [(Rule::StaleVccz, self.stale), (Rule::DistantVccz, !self.refreshed)]
            {
                found.extend(broken.then(|| Hazard::new(rule, at, UnitSet::VCC, Cure::None)));
            }
        }
        let upset = self.loading && code.generation() <= Generation::Gfx7;
        if !written.is_empty() && !kind.contains(Kind::UNKNOWN) {
            self.stale = written != UnitSet::VCC || upset;
            self.refreshed = true;
        } else if upset && kind.contains(Kind::SMEM) {
            self.stale = true;
        }
    }
}

impl State for Pending {
    const CONVENTION: bool = true;

    fn step(&mut self, code: &Code, at: usize, found: &mut Vec<Hazard>) {
        let (kind, Some(inst)) = (code.kinds[at], code.insts.get(at)) else { return };
        let clash = (inst.reads | inst.writes) & self.results;
        if !clash.is_empty() {
            found.push(Hazard::new(Rule::LoadInFlight, at, clash, Cure::None));
        }
        if self.exporting && inst.writes.intersects(UnitSet::EXEC) {
            found.push(Hazard::new(Rule::ExportInFlight, at, UnitSet::EXEC, Cure::None));
        }
        if kind.intersects(Kind::WAIT | Kind::CALL) {
            // A callee opens with a wait for everything.
            let wait = MemoryWait::of(inst, code.generation());
            let calls = inst.class() == Class::Call;
            if calls || wait.scalar == Some(0) {
                (self.results, self.loading) = (UnitSet::EMPTY, false);
            }
            self.exporting &= !calls && wait.exports != Some(0);
        } else if kind.intersects(Kind::LATE_RESULT | Kind::EXPORT | Kind::GDS) {
            self.results |= inst.writes;
            self.loading |= kind.contains(Kind::SMEM);
            self.exporting |= kind.intersects(Kind::EXPORT | Kind::GDS);
        }
        if code.generation() <= Generation::Gfx950 {
            self.track_vccz(code, at, found);
        }
    }

    fn heeds(&self) -> Kind {
        if self.exporting || !self.results.is_empty() {
            return Kind::all();
        }
        Kind::WAIT
            | Kind::LATE_RESULT
            | Kind::EXPORT
            | Kind::GDS
            | Kind::WRITES_VCC
            | Kind::BRANCH_ON_VCC
    }

    fn merge(&mut self, other: &Pending) -> bool {
        merge_fields!(self, other: results, loading, exporting, stale)
    }

    fn suspect(&mut self, code: &Code) {
        self.called(code);
        (self.loading, self.exporting, self.stale) = (true, true, true);
    }

    /// A caller may leave loads in flight for the callee's opening wait. Hand-written code that has
    /// no such wait cannot have such a caller.
    fn called(&mut self, code: &Code) {
        if code.has(Kind::WAIT) {
            self.results = code.target.sgprs() | UnitSet::VCC;
        }
    }
}

/// The registers that gfx1250 would read again if it had to replay a memory instruction.
#[derive(Clone, Default)]
pub(super) struct Sources {
    of_scalar_memory: UnitSet,
    /// Each with the fewest vector memory instructions issued since. Those are translated in order.
    of_vector_memory: SmallVec<[(Reg, u8); 6]>,
    /// A store may be under way, so a wait for loads says nothing of the order.
    storing: bool,
}

impl Sources {
    /// The counter has six bits.
    const OLDEST: u8 = 63;

    fn scalars(&self) -> UnitSet {
        self.of_vector_memory
            .iter()
            .fold(self.of_scalar_memory, |units, (reg, _)| units | reg.set())
    }

    /// Says whether that is anything new.
    fn hold(&mut self, reg: Reg, age: u8) -> bool {
        match self.of_vector_memory.iter_mut().find(|(held, _)| *held == reg) {
            Some((_, known)) if *known <= age => return false,
            Some((_, known)) => *known = age,
            None => self.of_vector_memory.push((reg, age)),
        }
        true
    }

    fn keep_newest(&mut self, count: u32) {
        self.of_vector_memory.retain(|&mut (_, age)| u32::from(age) < count);
    }

    /// The age of the newest source that the instruction overwrites with a vector result.
    fn overwritten(&self, inst: &Inst) -> Option<u8> {
        let hit =
            |reg: Reg| self.of_vector_memory.iter().filter(move |(held, _)| held.overlaps(reg));
        vector_writes(inst).flat_map(hit).map(|&(_, age)| age).min()
    }

    fn wait(&mut self, wait: MemoryWait) {
        self.storing &= wait.stores != Some(0);
        // Where paths have joined, both sorts may be under way. Then the count is in no order, and
        // LLVM lets a wait for scalar loads release their sources only along with the others.
        let is_mixed = !self.of_scalar_memory.is_empty() && !self.of_vector_memory.is_empty();
        if wait.scalar == Some(0) || wait.addresses == Some(0) {
            for unit in std::mem::take(&mut self.of_scalar_memory).iter().filter(|_| is_mixed) {
                self.hold(Reg::single(unit), 0);
            }
        }
        for count in [wait.addresses, wait.loads.filter(|_| !self.storing)].into_iter().flatten() {
            if !is_mixed || wait.addresses == Some(0) {
                self.keep_newest(count);
            }
        }
    }

    fn issue(&mut self, inst: &Inst) {
        // The hardware drains one sort of memory instruction before it starts on the other.
        self.of_scalar_memory = UnitSet::EMPTY;
        if let Some(age) = self.overwritten(inst) {
            self.keep_newest(age.into());
        }
        for (_, age) in &mut self.of_vector_memory {
            *age = Sources::OLDEST.min(*age + 1);
        }
        for reg in inst.reads.iter().map(Reg::single).chain(vector_reads(inst)) {
            self.hold(reg, 0);
        }
        // An atomic that returns a value counts as a load.
        self.storing |= vector_writes(inst).next().is_none();
    }
}

impl State for Sources {
    const CONVENTION: bool = true;

    fn step(&mut self, code: &Code, at: usize, found: &mut Vec<Hazard>) {
        let (kind, Some(inst)) = (code.kinds[at], code.insts.get(at)) else { return };
        if kind.intersects(Kind::VMEM) {
            // Cache maintenance has no address to translate.
            if !inst.operands.is_empty() {
                self.issue(inst);
            }
            return;
        }
        let clash =
            if inst.writes.is_empty() { UnitSet::EMPTY } else { inst.writes & self.scalars() };
        if !clash.is_empty()
            || !self.of_vector_memory.is_empty() && self.overwritten(inst).is_some()
        {
            found.push(Hazard::new(Rule::SourceInFlight, at, clash, Cure::None));
        }
        if kind.contains(Kind::SMEM) {
            self.of_vector_memory.clear();
            self.of_scalar_memory |= inst.reads;
        } else if kind.contains(Kind::WAIT) {
            self.wait(MemoryWait::of(inst, code.generation()));
        } else if inst.class() == Class::Call {
            self.wait(MemoryWait { scalar: Some(0), loads: Some(0), ..MemoryWait::default() });
            self.called(code);
        }
    }

    fn heeds(&self) -> Kind {
        let is_idle = self.of_scalar_memory.is_empty() && self.of_vector_memory.is_empty();
        if is_idle { Kind::VMEM | Kind::SMEM | Kind::WAIT } else { Kind::all() }
    }

    fn merge(&mut self, other: &Sources) -> bool {
        let grew = merge_fields!(self, other: of_scalar_memory, storing);
        other.of_vector_memory.iter().fold(grew, |grew, &(reg, age)| self.hold(reg, age) | grew)
    }

    fn suspect(&mut self, code: &Code) {
        self.called(code);
        self.of_scalar_memory = UnitSet::ALL - UnitSet::SCC;
        for first in (0..Unit::SCC.0).step_by(25) {
            self.hold(Reg::new(Unit(first), 25), 0);
        }
        self.hold(code.target.exec(), 0);
    }

    fn called(&mut self, _code: &Code) {
        self.storing = true;
    }
}
