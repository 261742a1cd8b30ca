//! The three files of numbered registers.

use std::ops::Range;

use crate::isa::{Inst, RegSet, Target, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegFile {
    Scalar,
    Vector,
    Accumulator,
}

/// How many registers are live, by [`RegFile::index`].
pub type LiveCounts = [u16; 3];

impl RegFile {
    pub const ALL: [RegFile; 3] = [RegFile::Scalar, RegFile::Vector, RegFile::Accumulator];

    /// `None` for `vcc`, `exec` and the other special registers.
    pub fn of(unit: Unit, target: Target) -> Option<RegFile> {
        if unit >= Unit::A0 {
            Some(RegFile::Accumulator)
        } else if unit >= Unit::V0 {
            Some(RegFile::Vector)
        } else {
            target.sgprs().contains(unit).then_some(RegFile::Scalar)
        }
    }

    /// Its place in [`RegFile::ALL`].
    pub fn index(self) -> usize {
        self as usize
    }

    pub fn noun(self) -> &'static str {
        match self {
            RegFile::Scalar => "SGPR",
            RegFile::Vector => "VGPR",
            RegFile::Accumulator => "AGPR",
        }
    }

    fn units(self) -> Range<Unit> {
        match self {
            RegFile::Scalar => Unit(0)..Unit::V0,
            RegFile::Vector => Unit::V0..Unit::A0,
            RegFile::Accumulator => Unit::A0..Unit(Unit::COUNT as u16),
        }
    }

    /// Those of a set of numbered registers that are in this file.
    pub fn among(self, registers: &RegSet) -> impl Iterator<Item = Unit> {
        registers.iter().filter(move |unit| self.units().contains(unit))
    }

    /// The number of the highest of those, plus one.
    pub fn extent(self, registers: &RegSet) -> u32 {
        let number = |unit: Unit| u32::from(unit.0 - self.units().start.0);
        self.among(registers).last().map_or(0, |highest| number(highest) + 1)
    }
}

/// The numbered registers that the code names.
pub fn named_registers(insts: &[Inst], target: Target) -> RegSet {
    let regs = insts.iter().flat_map(|inst| &inst.operands).filter_map(|operand| operand.reg());
    let mut named: RegSet = regs.flat_map(|reg| reg.units()).collect();
    named.scalars &= target.sgprs();
    named
}
