//! A set of units of every register file.

use super::{Reg, Unit, UnitSet};

const BANK: usize = Unit::SCALARS;

/// The scalar units, as in a [`UnitSet`], and any others. A set of scalar units alone takes no
/// allocation.
#[derive(Clone, Debug, Default)]
pub struct RegSet {
    pub scalars: UnitSet,
    /// 128 units each, from `v0` on. Those that are missing are empty.
    banks: Vec<u128>,
}

impl RegSet {
    pub fn contains(&self, unit: Unit) -> bool {
        self.bank(unit.index() / BANK) >> (unit.index() % BANK) & 1 == 1
    }

    pub fn insert(&mut self, unit: Unit) {
        *self.bank_mut(unit.index() / BANK) |= 1 << (unit.index() % BANK);
    }

    pub fn remove(&mut self, unit: Unit) {
        if self.contains(unit) {
            *self.bank_mut(unit.index() / BANK) ^= 1 << (unit.index() % BANK);
        }
    }

    /// Adds the units of `other`, and says whether any was new.
    pub fn unite(&mut self, other: &RegSet) -> bool {
        let mut grew = !self.scalars.covers(other.scalars);
        self.scalars |= other.scalars;
        if self.banks.len() < other.banks.len() {
            self.banks.resize(other.banks.len(), 0);
        }
        for (bank, more) in self.banks.iter_mut().zip(&other.banks) {
            grew |= more & !*bank != 0;
            *bank |= more;
        }
        grew
    }

    pub fn subtract(&mut self, other: &RegSet) {
        self.scalars -= other.scalars;
        for (bank, gone) in self.banks.iter_mut().zip(&other.banks) {
            *bank &= !gone;
        }
    }

    pub fn intersect(&mut self, other: &RegSet) {
        self.scalars &= other.scalars;
        self.banks.truncate(other.banks.len());
        for (bank, kept) in self.banks.iter_mut().zip(&other.banks) {
            *bank &= kept;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.scalars.is_empty() && self.banks.iter().all(|&bank| bank == 0)
    }

    pub fn len(&self) -> usize {
        self.scalars.len() + self.banks.iter().map(|bank| bank.count_ones() as usize).sum::<usize>()
    }

    /// In ascending order.
    pub fn iter(&self) -> impl Iterator<Item = Unit> + use<'_> {
        let (mut index, mut rest) = (0, self.scalars.0);
        std::iter::from_fn(move || {
            while rest == 0 {
                rest = *self.banks.get(index)?;
                index += 1;
            }
            let unit = Unit((index * BANK) as u16 + rest.trailing_zeros() as u16);
            rest &= rest - 1;
            Some(unit)
        })
    }

    fn bank(&self, index: usize) -> u128 {
        match index {
            0 => self.scalars.0,
            _ => self.banks.get(index - 1).copied().unwrap_or(0),
        }
    }

    fn bank_mut(&mut self, index: usize) -> &mut u128 {
        if index == 0 {
            return &mut self.scalars.0;
        }
        if self.banks.len() < index {
            self.banks.resize(index, 0);
        }
        &mut self.banks[index - 1]
    }
}

impl PartialEq for RegSet {
    fn eq(&self, other: &RegSet) -> bool {
        let banks = self.banks.len().max(other.banks.len());
        (0..=banks).all(|index| self.bank(index) == other.bank(index))
    }
}

impl From<UnitSet> for RegSet {
    fn from(scalars: UnitSet) -> RegSet {
        RegSet { scalars, banks: Vec::new() }
    }
}

impl From<Reg> for RegSet {
    fn from(reg: Reg) -> RegSet {
        reg.units().collect()
    }
}

impl Extend<Unit> for RegSet {
    fn extend<I: IntoIterator<Item = Unit>>(&mut self, units: I) {
        units.into_iter().for_each(|unit| self.insert(unit));
    }
}

impl FromIterator<Unit> for RegSet {
    fn from_iter<I: IntoIterator<Item = Unit>>(units: I) -> RegSet {
        let mut set = RegSet::default();
        set.extend(units);
        set
    }
}
