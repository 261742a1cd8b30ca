//! Register files, cut into banks whose sets fit one integer.

use super::Travel;
use crate::isa::{Inst, Reg, Registers, Target, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum File {
    Scalar,
    Vector,
    Accumulator,
}

impl File {
    pub const ALL: [File; 3] = [File::Scalar, File::Vector, File::Accumulator];

    /// `None` for `vcc`, `exec` and the other special registers.
    pub fn of(reg: Reg, target: Target) -> Option<File> {
        match reg.first {
            unit if unit >= Unit::A0 => Some(File::Accumulator),
            unit if unit >= Unit::V0 => Some(File::Vector),
            unit => target.sgprs().contains(unit).then_some(File::Scalar),
        }
    }

    pub fn noun(self) -> &'static str {
        ["SGPR", "VGPR", "AGPR"][self as usize]
    }

    fn first(self) -> Unit {
        [Unit(0), Unit::V0, Unit::A0][self as usize]
    }
}

/// 128 consecutive registers of one file.
#[derive(Clone, Copy)]
pub struct Bank {
    pub file: File,
    pub first: Unit,
    /// Those that the function names.
    pub named: u128,
}

impl Bank {
    const SIZE: usize = u128::BITS as usize;

    /// The banks in which the code names a register, in ascending order.
    pub fn all(insts: &[Inst], target: Target) -> Vec<Bank> {
        let mut named = [0; Unit::COUNT / Bank::SIZE];
        for reg in insts.iter().flat_map(|inst| &inst.operands).filter_map(|operand| operand.reg())
        {
            for unit in reg.units() {
                named[unit.index() / Bank::SIZE] |= 1 << (unit.index() % Bank::SIZE);
            }
        }
        named[0] &= target.sgprs().0;
        let bank = |(first, named): (usize, u128)| {
            let first = Unit(first as u16);
            Some(Bank { file: File::of(Reg::single(first), target)?, first, named })
        };
        (0..)
            .step_by(Bank::SIZE)
            .zip(named)
            .filter(|&(_, named)| named != 0)
            .filter_map(bank)
            .collect()
    }

    pub fn travel(self) -> Travel {
        if self.file == File::Scalar { Travel::Wave } else { Travel::Lanes }
    }

    /// The number within its file of the highest register named, plus one.
    pub fn end(self) -> u32 {
        u32::from(self.first.0 - self.file.first().0) + self.named.ilog2() + 1
    }

    pub fn unit(self, bit: usize) -> Unit {
        Unit(self.first.0 + bit as u16)
    }

    pub fn bit(self, unit: Unit) -> Option<usize> {
        unit.index()
            .checked_sub(self.first.index())
            .filter(|&bit| bit < Bank::SIZE && self.named >> bit & 1 == 1)
    }

    /// What the instruction's operands read, and what they write.
    pub fn accesses(self, inst: &Inst) -> (u128, u128) {
        let (mut reads, mut writes) = (0, 0);
        for operand in &inst.operands {
            let set = operand.reg().map_or(0, |reg| self.set(reg));
            reads |= if operand.is_read() { set } else { 0 };
            writes |= if operand.is_written() { set } else { 0 };
        }
        (reads, writes)
    }

    pub fn listed(self, registers: &Registers) -> u128 {
        let units = registers.scalar.iter().chain(registers.vector.iter().copied());
        units.fold(0, |set, unit| set | self.set(Reg::single(unit)))
    }

    fn set(self, reg: Reg) -> u128 {
        let run: u128 = (1 << reg.count) - 1;
        let set = match reg.first.0.checked_sub(self.first.0) {
            Some(above) => run.unbounded_shl(above.into()),
            None => run.unbounded_shr((self.first.0 - reg.first.0).into()),
        };
        set & self.named
    }
}

/// The members of a set, in ascending order.
pub fn bits(set: u128) -> impl Iterator<Item = usize> {
    crate::isa::UnitSet(set).iter().map(Unit::index)
}
