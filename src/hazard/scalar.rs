//! The scalar register hazards of RDNA, which no number of wait states ends.
//!
//! A source in backquotes is a function of LLVM's `GCNHazardRecognizer`, unless it is said to be
//! another pass.

use super::code::{Step, scalars};
use super::context::{Context, EntryKind};
use super::track::{RuleState, Suspects, merge_fields};
use super::{Cure, Hazard, Rule};
use crate::cfg::InstId;
use crate::isa::{
    AluWait, Class, Counter, Details, Format, Inst, Operand, Traits, Type, Unit, UnitSet, Wait,
};

/// The units that the rules of gfx11 and gfx12 apply to: not `m0`, `scc` or `exec`.
const GENERAL: UnitSet = UnitSet::below(Unit::M0.0);

/// gfx10.1: reads that happen some time after their instruction was issued
/// (`fixVMEMtoScalarWriteHazards`, `fixVcmpxExecWARHazard`).
#[derive(Clone, Default, PartialEq)]
pub(super) struct LateReads {
    by_memory: UnitSet,
    /// Something other than a VALU has read `exec`.
    of_exec: bool,
}

impl RuleState for LateReads {
    const SUSPECTS: Suspects = Suspects::CallsToo;

    fn step(&mut self, context: &Context, step: Step, found: &mut Vec<Hazard>) {
        let inst = step.inst;
        if self.of_exec && step.is(Traits::VALU_EXEC | Traits::UNKNOWN) {
            let cure = Cure::WaitAlu(AluWait::SA_SDST);
            found.push(Hazard::new(Rule::ExecRead, step.id, UnitSet::EXEC, cure));
        }
        if step.is(Traits::VALU) {
            self.by_memory = UnitSet::EMPTY;
            // The result of a lane read takes the way of a vector result.
            self.of_exec &= !step.is(Traits::VALU_RESULT) || step.is(Traits::READ_LANE);
            return;
        }
        let overwritten = inst.writes & self.by_memory;
        if !overwritten.is_empty() {
            // LLVM overlooks the write of `exec` by `s_and_saveexec`, and that excuses no other.
            let is_disputed = !step.is(Traits::UNKNOWN)
                && !overwritten.intersects(scalars(inst, Operand::is_written));
            let cure = Cure::WaitAlu(AluWait::VM_VSRC);
            let hazard = Hazard::new(Rule::MemorySource, step.id, overwritten, cure);
            found.push(Hazard { is_disputed, ..hazard });
        }
        if step.is(Traits::VMEM | Traits::DS) {
            self.by_memory |= inst.reads;
        } else if step.is(Traits::WAIT | Traits::WAIT_ALU) {
            self.of_exec &= !AluWait::of(inst).meets(AluWait::SA_SDST);
            let wait = Wait::of(inst, context.generation());
            let drains_all = [Counter::Load, Counter::Export, Counter::Lds]
                .iter()
                .all(|&counter| wait.drains(counter));
            if drains_all || wait.drains(Counter::Source) {
                self.by_memory = UnitSet::EMPTY;
            }
        }
        self.of_exec |= !step.is(Traits::UNKNOWN) && inst.reads.intersects(UnitSet::EXEC);
    }

    fn heeds(&self) -> Traits {
        let others = Traits::SALU | Traits::SMEM | Traits::MEMORY | Traits::VALU_RESULT;
        if self.by_memory.is_empty() { others } else { others | Traits::VALU }
    }

    fn merge(&mut self, other: &LateReads) -> bool {
        merge_fields!(self, other: by_memory, of_exec)
    }

    fn suspect(&mut self, _context: &Context) {
        *self = LateReads { by_memory: UnitSet::ALL - UnitSet::SCC, of_exec: true };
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
    fn written_by(step: Step, units: UnitSet) -> Uncommitted {
        if step.is(Traits::VALU) {
            Uncommitted { by_valu: units, ..Uncommitted::default() }
        } else {
            Uncommitted { by_salu: units, ..Uncommitted::default() }
        }
    }

    fn units(self) -> UnitSet {
        self.by_salu | self.by_valu
    }

    fn commit(&mut self, wait: AluWait) {
        if wait.meets(AluWait::SA_SDST) {
            self.by_salu = UnitSet::EMPTY;
        }
        if wait.meets(AluWait::VA_SDST) {
            self.by_valu &= UnitSet::VCC;
        }
        if wait.meets(AluWait::VA_VCC) {
            self.by_valu -= UnitSet::VCC;
        }
    }

    /// The finding that these writes need a wait before `then`, if there are any.
    fn hazard(self, rule: Rule, then: Option<InstId>) -> Option<Hazard> {
        if self.units().is_empty() {
            return None;
        }
        let mut wait = AluWait::NONE;
        for (field, units) in [
            (AluWait::SA_SDST, self.by_salu),
            (AluWait::VA_SDST, self.by_valu - UnitSet::VCC),
            (AluWait::VA_VCC, self.by_valu & UnitSet::VCC),
        ] {
            if !units.is_empty() {
                wait = wait.and(field);
            }
        }
        Some(Hazard::new(rule, then, self.units(), Cure::WaitAlu(wait)))
    }

    /// Those that the instruction would overtake by reading `units`. A SALU waits for a VALU by
    /// itself.
    fn overtaken(self, step: Step, units: UnitSet) -> Uncommitted {
        let may_be_valu = step.is(Traits::VALU | Traits::OPAQUE);
        let by_valu = if may_be_valu { self.by_valu & units } else { UnitSet::EMPTY };
        Uncommitted { by_salu: self.by_salu & units, by_valu }
    }
}

/// A write of a mask whose wait is still to come.
#[derive(Clone, PartialEq)]
struct OwedWait {
    rule: Rule,
    writer: Option<InstId>,
    writes: Uncommitted,
}

/// gfx11 in wave64: a VALU reads a lane mask in two halves, and the next write can slip between
/// (`fixVALUMaskWriteHazard`).
#[derive(Clone, Default, PartialEq)]
pub(super) struct MaskReads {
    /// Read as a mask and not written since.
    unwritten: UnitSet,
    /// Read as a mask, by the rule of LLVM 19 and ACO, which other things end.
    latest: UnitSet,
    uncommitted: Uncommitted,
    /// LLVM lets a wait sink past instructions that read no scalar register, within its block.
    owed: Vec<OwedWait>,
}

impl MaskReads {
    fn write(&mut self, step: Step) {
        let latest = if step.is(Traits::SALU) { self.latest } else { UnitSet::EMPTY };
        for (rule, masks) in [(Rule::MaskWrite, self.unwritten), (Rule::MaskWriteBySalu, latest)] {
            if step.inst.writes.intersects(masks) {
                let writes = Uncommitted::written_by(step, step.inst.writes & masks);
                self.owed.push(OwedWait { rule, writer: step.id, writes });
                self.uncommitted |= writes;
            }
        }
    }

    /// A mask counts as read after the write of the same VALU.
    fn read(&mut self, step: Step) {
        let inst = step.inst;
        let has_literal = match inst.op.format {
            Format::Vop => inst.size > 4,
            Format::Vop3 | Format::Vop3p => inst.size > 8,
            _ => false,
        };
        if has_literal || inst.reads.intersects(GENERAL) {
            self.latest = UnitSet::EMPTY;
        }
        let mut mask =
            scalars(inst, |operand| operand.ty == Type::Mask && operand.is_read()) & GENERAL;
        if step.is(Traits::DIV_FMAS) {
            mask |= UnitSet::VCC;
        }
        self.unwritten |= mask;
        self.latest |= mask;
    }

    fn wait(&mut self, wait: AluWait) {
        self.uncommitted.commit(wait);
        self.owed.retain_mut(|owed| {
            owed.writes.commit(wait);
            !owed.writes.units().is_empty()
        });
        if wait.meets(AluWait::SA_SDST) {
            self.latest = UnitSet::EMPTY;
        }
    }
}

impl RuleState for MaskReads {
    const SUSPECTS: Suspects = Suspects::CallsToo;

    fn step(&mut self, _context: &Context, step: Step, found: &mut Vec<Hazard>) {
        let reads = if step.is(Traits::OPAQUE) { GENERAL } else { step.inst.reads & GENERAL };
        if step.is(Traits::SALU | Traits::VALU | Traits::OPAQUE) {
            found.extend(self.uncommitted.overtaken(step, reads).hazard(Rule::MaskRead, step.id));
        }
        if !reads.is_empty() || step.is(Traits::ENDS_BLOCK | Traits::LABEL) {
            for OwedWait { rule, writer, writes } in self.owed.drain(..) {
                let hazard = writes.hazard(rule, step.id);
                found.extend(hazard.map(|hazard| Hazard { first: writer, ..hazard }));
            }
        }
        if step.is(Traits::WAIT_ALU) {
            self.wait(AluWait::of(step.inst));
        } else if step.is(Traits::SALU | Traits::VALU) {
            self.write(step);
        }
        if !step.is(Traits::UNKNOWN) {
            self.unwritten -= step.inst.writes;
        }
        if step.is(Traits::VALU) {
            self.read(step);
        }
    }

    fn merge(&mut self, other: &MaskReads) -> bool {
        let mut grew = merge_fields!(self, other: unwritten, latest, uncommitted);
        // Only the block that runs into a label can still owe a wait, and the label reports it.
        for owed in &other.owed {
            if !self.owed.contains(owed) {
                self.owed.push(owed.clone());
                grew = true;
            }
        }
        grew
    }

    fn suspect(&mut self, _context: &Context) {
        (self.unwritten, self.latest) = (GENERAL, GENERAL);
    }
}

/// gfx12: once a VALU has read an aligned pair, writes to it need a wait before an ALU reads them.
///
/// This follows LLVM's pass `AMDGPUWaitSGPRHazards`.
#[derive(Clone, Default, PartialEq)]
pub(super) struct ReadPairs {
    read_by_valu: UnitSet,
    /// Here the two halves of `vcc` count as one register.
    uncommitted: Uncommitted,
}

fn whole_pairs(units: UnitSet) -> UnitSet {
    const EVEN: u128 = u128::MAX / 3;
    let pairs = (units.0 | units.0 >> 1) & EVEN;
    UnitSet(pairs | pairs << 1)
}

impl ReadPairs {
    /// A SALU that reads one of these pairs waits for the VALUs' scalar results.
    fn interlock(&mut self, inst: &Inst) {
        // The old value of a conditional move's result is kept, not read.
        let is_conditional = inst.has_detail(Details::CONDITIONAL_MOVE);
        let kept = if is_conditional { inst.writes } else { UnitSet::EMPTY };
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

    fn run_alu(&mut self, step: Step, found: &mut Vec<Hazard>) {
        let inst = step.inst;
        if step.is(Traits::VALU) {
            self.read_by_valu |= whole_pairs(inst.reads & GENERAL);
        } else if !self.uncommitted.by_valu.is_empty() {
            self.interlock(inst);
        }
        found.extend(self.uncommitted.overtaken(step, inst.reads).hazard(Rule::SgprPair, step.id));
        // A callee may have read any pair.
        if inst.class() == Class::Call {
            self.read_by_valu = GENERAL;
        }
        let mut written = inst.writes & self.read_by_valu;
        if written.intersects(UnitSet::VCC) {
            self.forget_vcc();
            written |= UnitSet::VCC;
        }
        self.uncommitted |= Uncommitted::written_by(step, written);
    }
}

impl RuleState for ReadPairs {
    const SUSPECTS: Suspects = Suspects::UnknownCode;

    /// A caller may have read any pair, and has waited for its own writes.
    fn at_entry(context: &Context) -> ReadPairs {
        let read_by_valu = if context.entry == EntryKind::Call { GENERAL } else { UnitSet::EMPTY };
        ReadPairs { read_by_valu, ..ReadPairs::default() }
    }

    fn step(&mut self, _context: &Context, step: Step, found: &mut Vec<Hazard>) {
        if step.is(Traits::OPAQUE | Traits::LONG_BRANCH) {
            found.extend(self.uncommitted.hazard(Rule::SgprPair, step.id));
        }
        if step.is(Traits::SMEM | Traits::BUFFER | Traits::IMAGE) {
            self.uncommitted = Uncommitted::default();
        } else if step.is(Traits::WAIT_ALU) {
            self.uncommitted.commit(AluWait::of(step.inst));
        } else if step.is(Traits::SALU | Traits::VALU)
            && (step.inst.reads | step.inst.writes).intersects(GENERAL)
        {
            self.run_alu(step, found);
        }
    }

    fn merge(&mut self, other: &ReadPairs) -> bool {
        merge_fields!(self, other: read_by_valu, uncommitted)
    }

    fn suspect(&mut self, _context: &Context) {
        self.read_by_valu = GENERAL;
        self.uncommitted = Uncommitted { by_salu: GENERAL, by_valu: GENERAL };
    }
}
