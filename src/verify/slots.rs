//! Where each version keeps its scalar units and its lanes in a list of values.

use rustc_hash::FxHashMap;

use super::Version;
use super::pairing::Pairing;
use crate::isa::{Class, Unit, UnitSet};

pub struct Slots {
    /// The units that either version names. The others cannot come to differ.
    pub units: UnitSet,
    of_unit: [u8; Unit::SCALARS],
    /// The lanes of each VGPR, by their index in the pairing's list.
    pub lanes_of: FxHashMap<Unit, Vec<usize>>,
    pub per_side: usize,
}

impl Slots {
    pub fn new(pairing: &Pairing) -> Slots {
        let insts = pairing
            .versions
            .iter()
            .flat_map(Version::insts)
            .filter(|inst| inst.class() != Class::Unknown);
        let units = insts
            .fold(UnitSet::EXEC | UnitSet::SCC, |units, inst| units | inst.reads | inst.writes);
        let mut of_unit = [0; Unit::SCALARS];
        for (slot, unit) in units.iter().enumerate() {
            of_unit[unit.index()] = slot as u8;
        }
        let mut lanes_of: FxHashMap<Unit, Vec<usize>> = FxHashMap::default();
        for (index, lane) in pairing.lanes.iter().enumerate() {
            lanes_of.entry(lane.vgpr).or_default().push(index);
        }
        Slots { units, of_unit, lanes_of, per_side: units.len() + pairing.lanes.len() }
    }

    pub fn unit(&self, side: usize, unit: Unit) -> usize {
        side * self.per_side + usize::from(self.of_unit[unit.index()])
    }

    pub fn lane(&self, side: usize, index: usize) -> usize {
        side * self.per_side + self.units.len() + index
    }
}
