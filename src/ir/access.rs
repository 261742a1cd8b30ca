//! Which registers have values, and what an instruction does to them.
//!
//! Scalar registers always have values. So do the lanes that SGPRs are spilled to, each as a unit
//! of its own, numbered after the hardware's. Other vector registers have them on request, as most
//! instructions touch nothing else.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Role;
use crate::contract::Contract;
use crate::isa::{Class, Inst, Lane, LaneMove, Marks, Operand, Reg, RegSet, Unit, UnitSet};

/// Spills to further lanes are left alone. Each lane costs time in every block that it is live in.
const MAX_LANES: usize = 512;

/// The register files that have values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Files {
    Scalar,
    All,
}

/// How much of a register an instruction replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overwrite {
    Whole,
    /// Its active lanes, at the least.
    Active,
    /// Some lanes, and it is not known which.
    SomeLanes,
    /// Perhaps nothing, as a call does.
    Maybe,
}

#[derive(Default)]
pub struct Tracked {
    pub scalars: UnitSet,
    /// VGPRs and AGPRs, other than those that hold spills.
    pub vectors: RegSet,
    /// The scalar units that new code may write.
    pub writable: UnitSet,
    /// The same of `vectors`.
    pub writable_vectors: RegSet,
    /// Values leave out the lanes that are never active. What may cross lanes could tell one
    /// register from another by those, so it keeps its vector operands.
    pub(super) pins_crossing_lanes: bool,
    lanes: IndexSet<Lane, FxBuildHasher>,
    /// By VGPR that holds spills: the units of its lanes.
    lanes_of: FxHashMap<Unit, Vec<Unit>>,
    /// The vectors and the lanes.
    others: Vec<Unit>,
    /// By unit from `v0` on: its place in `others`.
    places: Vec<u16>,
    /// How many values calls and unknown code will make: each has one for every register.
    pub may_defs: usize,
}

impl Tracked {
    pub fn new<'a>(
        contract: &Contract,
        insts: impl Iterator<Item = &'a Inst> + Clone,
        files: Files,
    ) -> Tracked {
        let writable = contract.writable(insts.clone());
        let scalars = writable | contract.target.exec().set() | UnitSet::SCC;
        let mut tracked = Tracked { scalars, writable, ..Tracked::default() };
        if files == Files::All {
            tracked.writable_vectors = contract.writable_vectors(insts.clone());
            tracked.vectors = tracked.writable_vectors.clone();
        }
        let mut clobbers = 0;
        for inst in insts {
            if !matches!(inst.class(), Class::Scalar | Class::Vector) {
                clobbers += usize::from(!contract.may_write(inst).is_empty());
            } else if let Some(LaneMove::Write { to, .. }) = LaneMove::of(inst, contract.target) {
                tracked.add_lane(to);
            }
            if inst.class() != Class::Unknown {
                tracked.scalars |= inst.reads | inst.writes;
            }
            if files == Files::All {
                tracked.vectors.extend(vector_operands(inst).flat_map(|(_, _, reg)| reg.units()));
                clobbers += usize::from(inst.marks.contains(Marks::INDEXED));
            }
        }
        tracked.lay_out();
        tracked.may_defs = clobbers * (tracked.scalars.len() + tracked.others.len());
        tracked
    }

    /// Leaves without values the VGPRs that held spills in an earlier state of the code. The
    /// verifier follows those lane by lane in both versions.
    pub fn set_aside_spills_of(mut self, earlier: &Tracked) -> Tracked {
        for &vgpr in earlier.lanes_of.keys() {
            self.lanes_of.entry(vgpr).or_default();
        }
        self.lay_out();
        self
    }

    /// Gives a column to each unit that has values and is not scalar.
    fn lay_out(&mut self) {
        for &vgpr in self.lanes_of.keys() {
            self.vectors.remove(vgpr);
            self.writable_vectors.remove(vgpr);
        }
        let lane_units = (0..self.lanes.len()).map(lane_unit);
        self.others = self.vectors.iter().chain(lane_units).collect();
        self.places.clear();
        for (place, unit) in self.others.iter().enumerate() {
            self.places.resize(unit.index() - Unit::SCALARS, 0);
            self.places.push(place as u16);
        }
    }

    fn add_lane(&mut self, lane: Lane) {
        let units = self.lanes_of.entry(lane.vgpr).or_default();
        if self.lanes.len() < MAX_LANES && self.lanes.insert(lane) {
            units.push(lane_unit(self.lanes.len() - 1));
        }
    }

    pub fn has_vectors(&self) -> bool {
        self.others.len() > self.lanes.len()
    }

    /// Whether there are values in anything but scalar registers.
    pub fn has_others(&self) -> bool {
        !self.others.is_empty()
    }

    pub fn has_lanes(&self) -> bool {
        !self.lanes.is_empty()
    }

    /// Whether SGPRs are spilled to this VGPR, which then has no values of its own.
    pub fn holds_spills(&self, unit: Unit) -> bool {
        self.lanes_of.contains_key(&unit)
    }

    /// Whether no other lane of its VGPR is spilled to earlier in the text.
    pub fn is_first_of_its_register(&self, lane: Lane) -> bool {
        self.lanes_of.get(&lane.vgpr).and_then(|units| units.first().copied())
            == self.lane_unit(lane)
    }

    pub fn has_all_vectors_of(&self, inst: &Inst) -> bool {
        vector_operands(inst).all(|(_, _, reg)| reg.units().all(|unit| self.vectors.contains(unit)))
    }

    /// Whether one of its operands is a VGPR that holds spills.
    pub fn names_spills(&self, inst: &Inst) -> bool {
        let mut units = vector_operands(inst).flat_map(|(_, _, reg)| reg.units());
        units.any(|unit| self.holds_spills(unit))
    }

    /// Whether no edit may give the instruction other vector registers.
    pub fn pins_vectors_of(&self, inst: &Inst) -> bool {
        self.pins_crossing_lanes && !inst.keeps_to_active_lanes()
    }

    pub fn contains(&self, unit: Unit) -> bool {
        self.scalars.contains(unit) || self.vectors.contains(unit) || self.lane(unit).is_some()
    }

    pub fn lane_unit(&self, lane: Lane) -> Option<Unit> {
        self.lanes.get_index_of(&lane).map(lane_unit)
    }

    /// The lane that a unit stands for, if it is not a register.
    pub fn lane(&self, unit: Unit) -> Option<Lane> {
        self.lanes.get_index(unit.index().checked_sub(Unit::COUNT)?).copied()
    }

    /// How many columns a table with one for each tracked unit needs.
    pub(super) fn column_count(&self) -> usize {
        Unit::SCALARS + self.others.len()
    }

    pub(super) fn column(&self, unit: Unit) -> usize {
        match unit.index().checked_sub(Unit::SCALARS) {
            None => unit.index(),
            Some(above) => Unit::SCALARS + usize::from(self.places[above]),
        }
    }

    pub(super) fn unit_of_column(&self, column: usize) -> Unit {
        match column.checked_sub(Unit::SCALARS) {
            None => Unit(column as u16),
            Some(place) => self.others[place],
        }
    }

    /// What is live where the text runs out.
    pub(super) fn live_at_end(&self, contract: &Contract) -> RegSet {
        let mut live = RegSet::from(contract.at_end() & self.scalars);
        let register = |unit: Unit| self.lane(unit).map_or(unit, |lane| lane.vgpr);
        let others = self.others.iter().copied();
        live.extend(others.filter(|&unit| contract.is_vector_live_at_end(register(unit))));
        live
    }

    /// Visits each unit that must hold the right value at an instruction.
    #[inline]
    pub(super) fn reads(
        &self,
        contract: &Contract,
        inst: &Inst,
        mut visit: impl FnMut(Unit, Role),
    ) {
        let mut implicit = contract.observes(inst);
        if !inst.reads.is_empty() && !contract.is_barrier(inst) {
            let mut named = UnitSet::EMPTY;
            for (index, operand) in inst.operands.iter().enumerate() {
                if let Some(reg) = operand.reg()
                    && reg.is_scalar()
                    && operand.is_read()
                {
                    named |= reg.set();
                    reg.units().for_each(|unit| visit(unit, Role::Operand(index as u8)));
                }
            }
            implicit |= inst.reads - named;
            if !named.is_empty() {
                // A unit may be read both ways, as `exec` is by `s_and_saveexec_b64 s[0:1], exec`.
                implicit |= inst.implicit(contract.target).0;
            }
        }
        (implicit & self.scalars).iter().for_each(|unit| visit(unit, Role::Implicit));
        if self.has_others() {
            self.other_reads(contract, inst, &mut visit);
        }
    }

    /// Visits each unit that an instruction may change.
    #[inline]
    pub(super) fn writes(
        &self,
        contract: &Contract,
        inst: &Inst,
        mut visit: impl FnMut(Unit, Overwrite),
    ) {
        let maybe = contract.may_write(inst) & self.scalars;
        let surely = (inst.writes & self.scalars) - maybe;
        surely.iter().for_each(|unit| visit(unit, Overwrite::Whole));
        maybe.iter().for_each(|unit| visit(unit, Overwrite::Maybe));
        if self.has_others() {
            self.other_writes(contract, inst, &mut visit);
        }
    }

    pub(super) fn other_reads(
        &self,
        contract: &Contract,
        inst: &Inst,
        visit: &mut impl FnMut(Unit, Role),
    ) {
        if reaches_every_vector(contract, inst) {
            return self.others.iter().for_each(|&unit| visit(unit, Role::Implicit));
        }
        match self.spill(contract, inst) {
            Some(LaneMove::Read { from, .. }) => {
                self.lane_unit(from).into_iter().for_each(|unit| visit(unit, Role::Operand(1)));
            }
            Some(LaneMove::Write { .. }) => {}
            None => self.for_operands(inst, |index, operand, unit, is_lane| {
                if operand.is_read() {
                    visit(unit, if is_lane { Role::Implicit } else { Role::Operand(index as u8) });
                }
            }),
        }
    }

    pub(super) fn other_writes(
        &self,
        contract: &Contract,
        inst: &Inst,
        visit: &mut impl FnMut(Unit, Overwrite),
    ) {
        if reaches_every_vector(contract, inst) {
            if !inst.leaves() {
                self.others.iter().for_each(|&unit| visit(unit, Overwrite::Maybe));
            }
            return;
        }
        match self.spill(contract, inst) {
            Some(LaneMove::Write { to, .. }) => {
                self.lane_unit(to).into_iter().for_each(|unit| visit(unit, Overwrite::Whole));
            }
            Some(LaneMove::Read { .. }) => {}
            None => self.for_operands(inst, |_, operand, unit, is_lane| {
                if !operand.is_written() {
                    return;
                }
                if is_lane {
                    // Whether the lane is active is not known.
                    visit(unit, Overwrite::Maybe);
                } else if inst.fills_active_lanes() {
                    visit(unit, Overwrite::Active);
                } else {
                    visit(unit, Overwrite::SomeLanes);
                }
            }),
        }
    }

    /// The instruction as a spill or a reload, if its VGPR holds spills.
    fn spill(&self, contract: &Contract, inst: &Inst) -> Option<LaneMove> {
        LaneMove::of(inst, contract.target)
            .filter(|found| self.lanes_of.contains_key(&found.lane().vgpr))
    }

    /// Visits the tracked units of the vector operands, and says of each whether it is a lane.
    fn for_operands(&self, inst: &Inst, mut visit: impl FnMut(usize, &Operand, Unit, bool)) {
        for (index, operand, reg) in vector_operands(inst) {
            for unit in reg.units() {
                if self.vectors.contains(unit) {
                    visit(index, operand, unit, false);
                } else if let Some(lanes) = self.lanes_of.get(&unit) {
                    lanes.iter().for_each(|&lane| visit(index, operand, lane, true));
                }
            }
        }
    }
}

fn lane_unit(index: usize) -> Unit {
    Unit((Unit::COUNT + index) as u16)
}

fn reaches_every_vector(contract: &Contract, inst: &Inst) -> bool {
    inst.marks.contains(Marks::INDEXED) || contract.observes_vectors(inst)
}

fn vector_operands(inst: &Inst) -> impl Iterator<Item = (usize, &Operand, Reg)> {
    inst.operands.iter().enumerate().filter_map(|(index, operand)| {
        Some((index, operand, operand.reg().filter(|reg| !reg.is_scalar())?))
    })
}
