//! The places that hold a term while a function runs.
//!
//! Every register has a slot, and so has the float mode. A VGPR that SGPRs are spilled to has one
//! more for each lane that a lane move names; its own slot then stands for its other lanes.

use std::collections::BTreeMap;

use super::Version;
use crate::isa::{Class, Inst, Lane, LaneMove, Operand, RegSet, Target, Unit, UnitSet};

const LANES_PER_REGISTER: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub u32);

impl Slot {
    pub const MODE: Slot = Slot(Unit::COUNT as u32);
    const FIRST_LANE: usize = Unit::COUNT + LANES_PER_REGISTER;

    pub fn of(unit: Unit) -> Slot {
        Slot(unit.0.into())
    }

    /// The register that it is, if it is a whole one.
    pub fn unit(self) -> Option<Unit> {
        if self < Slot::MODE { Some(Unit(self.0 as u16)) } else { None }
    }

    /// Whether it holds a value for each lane, and not one word.
    pub fn is_vector(self) -> bool {
        self.unit().is_some_and(|unit| !unit.is_scalar())
    }
}

struct SpillRegister {
    vgpr: Unit,
    /// A bit for each lane that has a slot.
    lanes: u64,
}

pub struct Slots {
    /// The scalar units that either version names. The others cannot come to differ.
    pub scalars: UnitSet,
    /// In order.
    spill_registers: Vec<SpillRegister>,
}

impl Slots {
    pub fn new(target: Target, versions: [Version; 2]) -> Slots {
        let mut scalars = UnitSet::EXEC | UnitSet::SCC;
        let mut named_lanes: BTreeMap<Unit, u64> = BTreeMap::new();
        let mut written = RegSet::default();
        for inst in versions.iter().flat_map(Version::insts) {
            if inst.class() != Class::Unknown {
                scalars |= inst.reads | inst.writes;
            }
            if let Some(lane_move) = LaneMove::of(inst, target) {
                let Lane { vgpr, index } = lane_move.lane();
                *named_lanes.entry(vgpr).or_default() |= 1 << index;
                if matches!(lane_move, LaneMove::Write { .. }) {
                    written.insert(vgpr);
                }
            }
        }
        let spilled_to = named_lanes.into_iter().filter(|&(vgpr, _)| written.contains(vgpr));
        let spill_registers = spilled_to.map(|(vgpr, lanes)| SpillRegister { vgpr, lanes });
        Slots { scalars, spill_registers: spill_registers.collect() }
    }

    /// More than the number of any slot.
    pub fn count(&self) -> usize {
        Slot::FIRST_LANE + LANES_PER_REGISTER * self.spill_registers.len()
    }

    /// The lane's own slot, if it has one.
    pub fn lane(&self, lane: Lane) -> Option<Slot> {
        Some(lane_slot(self.place_of(lane.vgpr)?, lane.index))
    }

    /// The lanes of a register that have slots.
    pub fn lanes_of(&self, vgpr: Unit) -> impl Iterator<Item = (Lane, Slot)> + use<'_> {
        self.place_of(vgpr).into_iter().flat_map(|place| self.lanes_at(place))
    }

    pub fn all_lanes(&self) -> impl Iterator<Item = (Lane, Slot)> + use<'_> {
        (0..self.spill_registers.len()).flat_map(|place| self.lanes_at(place))
    }

    pub fn is_spill_register(&self, unit: Unit) -> bool {
        self.place_of(unit).is_some()
    }

    pub fn names_spill_register(&self, inst: &Inst) -> bool {
        !self.spill_registers.is_empty()
            && vector_units(inst).any(|unit| self.is_spill_register(unit))
    }

    fn place_of(&self, vgpr: Unit) -> Option<usize> {
        self.spill_registers.binary_search_by_key(&vgpr, |register| register.vgpr).ok()
    }

    fn lanes_at(&self, place: usize) -> impl Iterator<Item = (Lane, Slot)> + use<> {
        let SpillRegister { vgpr, lanes } = self.spill_registers[place];
        let indices = (0..LANES_PER_REGISTER as u8).filter(move |index| lanes >> index & 1 == 1);
        indices.map(move |index| (Lane { vgpr, index }, lane_slot(place, index)))
    }
}

fn lane_slot(place: usize, index: u8) -> Slot {
    Slot((Slot::FIRST_LANE + LANES_PER_REGISTER * place + usize::from(index)) as u32)
}

/// The vector registers that an instruction names.
pub fn vector_units(inst: &Inst) -> impl Iterator<Item = Unit> {
    let regs = inst.operands.iter().filter_map(Operand::reg);
    regs.filter(|reg| !reg.is_scalar()).flat_map(|reg| reg.units())
}

/// The vector registers that either version names, in order.
pub fn named_vectors(versions: [Version; 2]) -> Vec<Unit> {
    let mut is_named = [false; Unit::COUNT];
    for unit in versions.iter().flat_map(Version::insts).flat_map(vector_units) {
        is_named[unit.index()] = true;
    }
    (Unit::V0.0..Unit::COUNT as u16).map(Unit).filter(|unit| is_named[unit.index()]).collect()
}
