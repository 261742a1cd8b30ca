//! Registers, as runs of 32-bit units.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub, SubAssign};

/// One 32-bit register.
///
/// Scalar units follow the hardware's operand numbers, so `flat_scratch`, `xnack_mask`, `tba` and
/// `tma` are the units that they alias on their generation. `scc` takes the number of `null`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unit(pub u16);

impl Unit {
    pub const VCC_LO: Unit = Unit(106);
    pub const M0: Unit = Unit(124);
    pub const SCC: Unit = Unit(125);
    pub const EXEC_LO: Unit = Unit(126);
    pub const EXEC_HI: Unit = Unit(127);
    pub const V0: Unit = Unit(Self::SCALARS as u16);
    /// gfx1250 has 1,024 VGPRs.
    pub const A0: Unit = Unit(Self::V0.0 + 1024);
    pub const SCALARS: usize = 128;
    pub const COUNT: usize = Self::A0.0 as usize + 256;

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn is_scalar(self) -> bool {
        self < Self::V0
    }
}

/// A register operand: `count` units from `first` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg {
    pub first: Unit,
    pub count: u8,
}

impl Reg {
    /// Where a caller puts the address to come back to.
    pub const LINK: Reg = Reg::new(Unit(30), 2);

    pub const fn new(first: Unit, count: u8) -> Reg {
        Reg { first, count }
    }

    pub const fn single(unit: Unit) -> Reg {
        Reg::new(unit, 1)
    }

    pub fn is_scalar(self) -> bool {
        self.first.is_scalar()
    }

    pub fn unit(self, part: usize) -> Unit {
        Unit(self.first.0 + part as u16)
    }

    pub fn units(self) -> impl DoubleEndedIterator<Item = Unit> + Clone {
        (self.first.0..self.first.0 + u16::from(self.count)).map(Unit)
    }

    pub fn overlaps(self, other: Reg) -> bool {
        self.first < other.unit(other.count.into()) && other.first < self.unit(self.count.into())
    }

    /// Its scalar units: none for a vector register.
    pub fn set(self) -> UnitSet {
        if self.is_scalar() {
            UnitSet(((1 << self.count) - 1) << self.first.0)
        } else {
            UnitSet::EMPTY
        }
    }
}

/// A set of scalar units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct UnitSet(pub u128);

impl UnitSet {
    pub const EMPTY: UnitSet = UnitSet(0);
    pub const ALL: UnitSet = UnitSet(!0);
    pub const SCC: UnitSet = UnitSet::of(Unit::SCC);
    pub const M0: UnitSet = UnitSet::of(Unit::M0);
    pub const VCC: UnitSet = UnitSet(3 << Unit::VCC_LO.0);
    pub const EXEC: UnitSet = UnitSet(3 << Unit::EXEC_LO.0);

    /// The set of one scalar unit.
    pub const fn of(unit: Unit) -> UnitSet {
        UnitSet(1 << unit.0)
    }

    /// The units numbered below `end`, which is under 128.
    pub const fn below(end: u16) -> UnitSet {
        UnitSet((1 << end) - 1)
    }

    pub fn contains(self, unit: Unit) -> bool {
        unit.is_scalar() && self.0 >> unit.0 & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn intersects(self, other: UnitSet) -> bool {
        self.0 & other.0 != 0
    }

    pub fn covers(self, other: UnitSet) -> bool {
        other.0 & !self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn last(self) -> Option<Unit> {
        self.0.checked_ilog2().map(|bit| Unit(bit as u16))
    }

    /// In ascending order.
    pub fn iter(self) -> impl Iterator<Item = Unit> + Clone {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            (rest != 0).then(|| {
                let unit = Unit(rest.trailing_zeros() as u16);
                rest &= rest - 1;
                unit
            })
        })
    }
}

macro_rules! set_operator {
    (
        $op:ident $method:ident,
        $assign:ident $assign_method:ident,
        |$a:ident, $b:ident| $result:expr
    ) => {
        impl $op for UnitSet {
            type Output = UnitSet;
            fn $method(self, other: UnitSet) -> UnitSet {
                let ($a, $b) = (self.0, other.0);
                UnitSet($result)
            }
        }
        impl $assign for UnitSet {
            fn $assign_method(&mut self, other: UnitSet) {
                *self = self.$method(other);
            }
        }
    };
}
set_operator!(BitOr bitor, BitOrAssign bitor_assign, |a, b| a | b);
set_operator!(BitAnd bitand, BitAndAssign bitand_assign, |a, b| a & b);
set_operator!(Sub sub, SubAssign sub_assign, |a, b| a & !b);

impl FromIterator<Unit> for UnitSet {
    /// Vector units are left out.
    fn from_iter<I: IntoIterator<Item = Unit>>(units: I) -> UnitSet {
        units.into_iter().fold(UnitSet::EMPTY, |set, unit| set | Reg::single(unit).set())
    }
}

/// A user's list of registers of any kind, such as `--live-out s0-s7,v0`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Registers {
    pub scalar: UnitSet,
    pub vector: Vec<Unit>,
}
