//! Dual issue: two vector instructions in one, from gfx11 on and in wave32.
//!
//! The halves share the register file's read ports, so their operands must lie in different banks
//! (`checkVOPDRegConstraints` in LLVM).

use smallvec::SmallVec;

use super::{
    Access, Format, Generation, Inst, Issue, Operand, Suffix, Table, Takes, Target, Type, Value,
};

/// How many banks the result and each of the three sources are spread over.
const BANKS: [u16; 4] = [2, 4, 4, 2];
/// The port through which a half reads a result that is also a source.
const TIED_PORT: usize = 3;
/// These exist only as the second half.
const ONLY_SECOND: [&str; 3] = ["v_add_u32", "v_lshlrev_b32", "v_and_b32"];

impl Issue<'_> {
    /// The bank of the VGPR at a port, if one is there.
    fn bank(&self, port: usize) -> Option<u16> {
        let is_tied = port == TIED_PORT && self.operands[0].access == Access::ReadWrite;
        let reg = self.operands.get(if is_tied { 0 } else { port })?.reg()?;
        (!reg.is_scalar()).then_some(reg.first.0 % BANKS[port])
    }
}

impl Inst {
    /// Whether the halves, if it has any, keep out of each other's banks. The rules of gfx1250 are
    /// not modelled, and its dual issues keep their VGPRs.
    pub(super) fn banks_fit(&self, target: Target) -> bool {
        if self.op.format != Format::Vopd || target.generation == Generation::Gfx125 {
            return true;
        }
        let [x, y] = self.issues()[..] else { return true };
        // On gfx12 the second of two moves reads through the port of a third source.
        let shares_no_port = target.generation == Generation::Gfx12
            && [x, y].iter().all(|half| half.op.name == "v_mov_b32");
        let ports = if shares_no_port { 0..1 } else { 0..BANKS.len() };
        ports.into_iter().all(|port| x.bank(port).is_none() || x.bank(port) != y.bank(port))
    }

    /// Whether this source of a second half is the result of the first. The RDNA4 manual forbids
    /// that (section 7.8), and no assembler checks it.
    pub(super) fn is_overwritten_by_first_half(&self, index: usize) -> bool {
        self.halves().is_some_and(|[_, (_, second)]| {
            second.contains(&index) && self.operands[index].value == self.operands[0].value
        })
    }

    /// The dual issue of two instructions, in whichever order is legal. Each then reads its sources
    /// before the other writes.
    pub fn dual(target: Target, one: &Inst, other: &Inst) -> Option<Inst> {
        let halves = [one.as_half(target)?, other.as_half(target)?];
        [[0, 1], [1, 0]].into_iter().find_map(|order| {
            let [x, y] = order.map(|index| halves[index]);
            if ONLY_SECOND.contains(&x.op.name) {
                return None;
            }
            let operands = x.operands.iter().chain(y.operands);
            let values: SmallVec<[Value; 8]> = operands.map(|operand| operand.value).collect();
            Inst::in_form(target, Table::of(target).pair([x.op, y.op]), &values)
        })
    }

    fn as_half(&self, target: Target) -> Option<Issue<'_>> {
        let is_plain = |operand: &Operand| operand.mods.is_empty() && operand.ty != Type::Narrow;
        let may_pair = target.has_dual_issue()
            && self.op.format == Format::Vop
            && self.texts.is_none()
            && self.operands.iter().all(is_plain);
        if !may_pair {
            return None;
        }
        let stem = Suffix::split(self.op.mnemonic).0.strip_prefix("v_")?;
        let op = Table::of(target).spelled(&format!("v_dual_{stem}")).first()?;
        // A select names its `vcc` only when it is alone.
        let (operands, unnamed) = self.operands.split_at_checked(op.slots.len())?;
        let is_vcc = |index| self.slot(op.slots.len() + index).takes_any(Takes::FIXED_VCC);
        (0..unnamed.len()).all(is_vcc).then_some(Issue { op, operands })
    }

    /// One half of a dual issue, as an instruction of its own.
    pub fn alone(target: Target, half: Issue) -> Option<Inst> {
        if half.operands.iter().any(|it| !it.mods.is_empty() || it.ty == Type::Narrow) {
            return None;
        }
        let mut values: SmallVec<[Value; 4]> = half.operands.iter().map(|it| it.value).collect();
        if half.op.reads.covers(target.vcc().set()) {
            values.push(Value::Reg(target.vcc()));
        }
        Inst::new(target, half.op.name, &values)
    }
}

impl Target {
    /// Whether new dual issues can be made.
    pub fn has_dual_issue(self) -> bool {
        self.lanes == 32 && (Generation::Gfx11..=Generation::Gfx12).contains(&self.generation)
    }
}
