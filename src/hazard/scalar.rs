//! The scalar register hazards of RDNA, which no number of wait states ends.

use super::code::{Code, scalars};
use super::kind::Kind;
use super::track::{State, merge_fields};
use super::waits::AluWait;
use super::{Cure, Hazard, Rule};
use crate::isa::{Class, Format, Inst, Type, UnitSet};

/// The units that the rules of gfx11 and gfx12 apply to: not `m0`, `scc` or `exec`.
const GENERAL: UnitSet = UnitSet::below(124);

/// gfx10.1: reads that happen some time after their instruction was issued.
#[derive(Clone, Default)]
pub(super) struct LateReads {
    by_memory: UnitSet,
    /// Something other than a VALU has read `exec`.
    exec: bool,
}

impl State for LateReads {
    const CONVENTION: bool = false;

    fn step(&mut self, code: &Code, at: usize, found: &mut Vec<Hazard>) {
        let (kind, Some(inst)) = (code.kinds[at], code.insts.get(at)) else { return };
        if self.exec && kind.intersects(Kind::VALU_EXEC | Kind::UNKNOWN) {
            found.push(Hazard::new(
                Rule::ExecRead,
                at,
                UnitSet::EXEC,
                Cure::WaitAlu(AluWait::SA_SDST.0),
            ));
        }
        if kind.contains(Kind::VALU) {
            self.by_memory = UnitSet::EMPTY;
            // The result of a lane read takes the way of a vector result.
            self.exec &= !kind.contains(Kind::VALU_RESULT) || kind.contains(Kind::READ_LANE);
            return;
        }
        let clash = inst.writes & self.by_memory;
        if !clash.is_empty() {
            found.push(Hazard::new(
                Rule::MemorySource,
                at,
                clash,
                Cure::WaitAlu(AluWait::VM_VSRC.0),
            ));
        }
        if kind.intersects(Kind::VMEM | Kind::DS) {
            self.by_memory |= inst.reads;
        } else if kind.contains(Kind::WAIT_ALU) {
            self.exec &= !AluWait::of(inst).meets(AluWait::SA_SDST);
            if AluWait::of(inst).meets(AluWait::VM_VSRC) {
                self.by_memory = UnitSet::EMPTY;
            }
        } else if kind.contains(Kind::WAIT)
            && inst.op.name == "s_waitcnt"
            && inst.immediate() == Some(0)
        {
            self.by_memory = UnitSet::EMPTY;
        }
        self.exec |= !kind.contains(Kind::UNKNOWN) && inst.reads.intersects(UnitSet::EXEC);
    }

    fn heeds(&self) -> Kind {
        let others = Kind::SALU | Kind::SMEM | Kind::MEMORY | Kind::VALU_RESULT;
        if self.by_memory.is_empty() { others } else { others | Kind::VALU }
    }

    fn merge(&mut self, other: &LateReads) -> bool {
        merge_fields!(self, other: by_memory, exec)
    }

    fn suspect(&mut self, _code: &Code) {
        *self = LateReads { by_memory: UnitSet::ALL - UnitSet::SCC, exec: true };
    }
}

/// Writes that a reader may overtake, by the unit that made them.
#[derive(Clone, Copy, Default, PartialEq)]
struct Uncommitted {
    by_salu: UnitSet,
    by_valu: UnitSet,
}

impl std::ops::BitOrAssign for Uncommitted {
    fn bitor_assign(&mut self, other: Uncommitted) {
        self.by_salu |= other.by_salu;
        self.by_valu |= other.by_valu;
    }
}

impl Uncommitted {
    fn of(kind: Kind, units: UnitSet) -> Uncommitted {
        let (by_salu, by_valu) = if kind.contains(Kind::VALU) {
            (UnitSet::EMPTY, units)
        } else {
            (units, UnitSet::EMPTY)
        };
        Uncommitted { by_salu, by_valu }
    }

    fn units(self) -> UnitSet {
        self.by_salu | self.by_valu
    }

    /// Each wait, with the writes that it commits.
    fn waits(self) -> [(AluWait, UnitSet); 3] {
        [
            (AluWait::SA_SDST, self.by_salu),
            (AluWait::VA_SDST, self.by_valu - UnitSet::VCC),
            (AluWait::VA_VCC, self.by_valu & UnitSet::VCC),
        ]
    }

    fn commit(&mut self, wait: AluWait) {
        let [by_salu, sgprs, vcc] =
            self.waits().map(|(need, units)| if wait.meets(need) { UnitSet::EMPTY } else { units });
        *self = Uncommitted { by_salu, by_valu: sgprs | vcc };
    }

    fn hazard(self, rule: Rule, then: usize) -> Option<Hazard> {
        (!self.units().is_empty()).then(|| {
            let needed = self.waits().into_iter().filter(|(_, units)| !units.is_empty());
            let wait = needed.fold(AluWait::NONE, |all, (wait, _)| all.and(wait));
            Hazard::new(rule, then, self.units(), Cure::WaitAlu(wait.0))
        })
    }

    /// Those that an instruction of this kind would overtake by reading `units`. A SALU waits for
    /// a VALU by itself.
    fn overtaken(self, kind: Kind, units: UnitSet) -> Uncommitted {
        let by_valu = if kind.intersects(Kind::VALU | Kind::OPAQUE) {
            self.by_valu & units
        } else {
            UnitSet::EMPTY
        };
        Uncommitted { by_salu: self.by_salu & units, by_valu }
    }
}

/// gfx11 in wave64: a VALU reads a lane mask in two halves, and the next write can slip between.
#[derive(Clone, Default)]
pub(super) struct Masks {
    /// Read as a mask and not written since.
    unwritten: UnitSet,
    /// Read as a mask, by the rule of LLVM 19 and ACO, which other things end.
    latest: UnitSet,
    uncommitted: Uncommitted,
    /// The writes in this block whose wait is still to come. LLVM lets it sink past instructions
    /// that read no scalar register, and no further.
    owed: Vec<(Rule, usize, Uncommitted)>,
}

impl Masks {
    fn report_owed(&mut self, found: &mut Vec<Hazard>) {
        for (rule, at, writes) in self.owed.drain(..) {
            found.extend(
                writes.hazard(rule, at + 1).map(|hazard| Hazard { first: Some(at), ..hazard }),
            );
        }
    }

    fn write(&mut self, inst: &Inst, kind: Kind, at: usize) {
        let latest = if kind.contains(Kind::SALU) { self.latest } else { UnitSet::EMPTY };
        for (rule, masks) in [(Rule::MaskWrite, self.unwritten), (Rule::MaskWriteBySalu, latest)] {
            if inst.writes.intersects(masks) {
                let writes = Uncommitted::of(kind, inst.writes & masks);
                self.owed.push((rule, at, writes));
                self.uncommitted |= writes;
            }
        }
    }

    /// A mask counts as read after the write of the same VALU.
    fn read(&mut self, inst: &Inst, kind: Kind) {
        let literal = match inst.op.format {
            Format::Vop => inst.size > 4,
            Format::Vop3 | Format::Vop3p => inst.size > 8,
            _ => false,
        };
        if literal || inst.reads.intersects(GENERAL) {
            self.latest = UnitSet::EMPTY;
        }
        let mut mask =
            scalars(inst, |operand| operand.ty == Type::Mask && operand.is_read()) & GENERAL;
        if kind.contains(Kind::DIV_FMAS) {
            mask |= UnitSet::VCC;
        }
        self.unwritten |= mask;
        self.latest |= mask;
    }
}

impl State for Masks {
    const CONVENTION: bool = false;

    fn step(&mut self, code: &Code, at: usize, found: &mut Vec<Hazard>) {
        let kind = code.kinds[at];
        let reads =
            if kind.intersects(Kind::OPAQUE) { GENERAL } else { code.insts[at].reads & GENERAL };
        if kind.intersects(Kind::SALU | Kind::VALU | Kind::OPAQUE) {
            found.extend(self.uncommitted.overtaken(kind, reads).hazard(Rule::MaskRead, at));
        }
        if !reads.is_empty() {
            self.report_owed(found);
        }
        let Some(inst) = code.insts.get(at) else { return };
        if kind.contains(Kind::WAIT_ALU) {
            let wait = AluWait::of(inst);
            self.uncommitted.commit(wait);
            self.owed.retain_mut(|(_, _, writes)| {
                writes.commit(wait);
                !writes.units().is_empty()
            });
            if wait.meets(AluWait::SA_SDST) {
                self.latest = UnitSet::EMPTY;
            }
        } else if kind.intersects(Kind::SALU | Kind::VALU) {
            self.write(inst, kind, at);
        }
        if !kind.contains(Kind::UNKNOWN) {
            self.unwritten -= inst.writes;
        }
        if kind.contains(Kind::VALU) {
            self.read(inst, kind);
        }
        if kind.contains(Kind::ENDS_BLOCK) || code.kinds[at + 1].contains(Kind::LABEL) {
            self.report_owed(found);
        }
    }

    fn merge(&mut self, other: &Masks) -> bool {
        merge_fields!(self, other: unwritten, latest, uncommitted)
    }

    fn suspect(&mut self, _code: &Code) {
        (self.unwritten, self.latest) = (GENERAL, GENERAL);
    }
}

/// gfx12: once a VALU has read an aligned pair, writes to it need a wait before an ALU reads them.
///
/// This follows LLVM's `AMDGPUWaitSGPRHazards`.
#[derive(Clone, Default)]
pub(super) struct Pairs {
    read_by_valu: UnitSet,
    /// Here the two halves of `vcc` count as one register.
    uncommitted: Uncommitted,
}

fn whole_pairs(units: UnitSet) -> UnitSet {
    const EVEN: u128 = u128::MAX / 3;
    let pairs = (units.0 | units.0 >> 1) & EVEN;
    UnitSet(pairs | pairs << 1)
}

impl Pairs {
    /// A SALU that reads one of these pairs waits for the VALUs' scalar results.
    fn interlock(&mut self, inst: &Inst) {
        let kept = if inst.op.name.starts_with("s_cmov") { inst.writes } else { UnitSet::EMPTY };
        let reads = (inst.reads - kept) & self.read_by_valu;
        if !(reads - UnitSet::VCC).is_empty() {
            self.uncommitted.by_valu &= UnitSet::VCC;
        }
        if reads.intersects(UnitSet::VCC) && self.uncommitted.by_valu.intersects(UnitSet::VCC) {
            self.forget_vcc();
        }
    }

    fn forget_vcc(&mut self) {
        self.uncommitted.by_salu -= UnitSet::VCC;
        self.uncommitted.by_valu -= UnitSet::VCC;
    }
}

impl State for Pairs {
    const CONVENTION: bool = true;

    fn step(&mut self, code: &Code, at: usize, found: &mut Vec<Hazard>) {
        let kind = code.kinds[at];
        if kind.intersects(Kind::OPAQUE | Kind::LONG_BRANCH) {
            found.extend(self.uncommitted.hazard(Rule::SgprPair, at));
        }
        let Some(inst) = code.insts.get(at) else { return };
        if kind.intersects(Kind::SMEM | Kind::BUFFER | Kind::IMAGE) {
            self.uncommitted = Uncommitted::default();
        } else if kind.contains(Kind::WAIT_ALU) {
            self.uncommitted.commit(AluWait::of(inst));
        } else if kind.intersects(Kind::SALU | Kind::VALU) {
            if kind.contains(Kind::VALU) {
                self.read_by_valu |= whole_pairs(inst.reads & GENERAL);
            } else if !self.uncommitted.by_valu.is_empty() {
                self.interlock(inst);
            }
            found.extend(self.uncommitted.overtaken(kind, inst.reads).hazard(Rule::SgprPair, at));
            if inst.class() == Class::Call {
                self.called(code);
            }
            let mut written = inst.writes & self.read_by_valu;
            if written.intersects(UnitSet::VCC) {
                self.forget_vcc();
                written |= UnitSet::VCC;
            }
            self.uncommitted |= Uncommitted::of(kind, written);
        }
    }

    fn merge(&mut self, other: &Pairs) -> bool {
        merge_fields!(self, other: read_by_valu, uncommitted)
    }

    fn suspect(&mut self, code: &Code) {
        self.called(code);
        self.uncommitted = Uncommitted { by_salu: GENERAL, by_valu: GENERAL };
    }

    fn called(&mut self, _code: &Code) {
        self.read_by_valu = GENERAL;
    }
}
