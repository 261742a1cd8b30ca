//! The three files of numbered registers.

use std::ops::Range;

use super::{Inst, RegSet, Target, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegFile {
    Scalar,
    Vector,
    Accumulator,
}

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

    /// Its first `count` registers.
    pub fn first(self, count: u32) -> impl Iterator<Item = Unit> + Clone {
        let start = self.units().start.0;
        (start..start + count as u16).map(Unit)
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

/// Of each file, the number of the highest register that some code names, plus one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extents {
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
}

impl Extents {
    pub fn of<'a>(insts: impl IntoIterator<Item = &'a Inst>, target: Target) -> Extents {
        let (mut extents, sgpr_count) = (Extents::default(), target.sgpr_count());
        let operands = insts.into_iter().flat_map(|inst| &inst.operands);
        for reg in operands.filter_map(|operand| operand.reg()) {
            let end = reg.first.0 + u16::from(reg.count);
            if reg.first >= Unit::A0 {
                extents.agprs = extents.agprs.max((end - Unit::A0.0).into());
            } else if reg.first >= Unit::V0 {
                extents.vgprs = extents.vgprs.max((end - Unit::V0.0).into());
            } else if reg.first.0 < sgpr_count {
                extents.sgprs = extents.sgprs.max(end.min(sgpr_count).into());
            }
        }
        extents
    }

    pub fn get(self, file: RegFile) -> u32 {
        [self.sgprs, self.vgprs, self.agprs][file.index()]
    }
}
