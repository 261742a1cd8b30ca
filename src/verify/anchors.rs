//! Runs the instructions that both versions must have: their inputs must be equal, and their
//! results are then the same unknown values.

use super::machine::Machine;
use super::slots::Slot;
use super::{AFTER, BEFORE, SIDES};
use crate::algebra::{Facts, LaneSet, Term};
use crate::isa::{Class, Inst, Lane, Marks, Operand, Reg, Type, Unit, UnitSet, Value};

/// Two values that had to be equal.
#[derive(Clone, Copy)]
pub struct Mismatch {
    /// By side, the anchor that needs them, or the number of instructions for the end.
    pub at: [u32; 2],
    pub holder: Holder,
    pub values: [Term; 2],
    /// The lanes in which they matter.
    pub lanes: LaneSet,
}

#[derive(Clone, Copy)]
pub enum Holder {
    Unit(Unit),
    Lane(Lane),
    /// By its index.
    Operand(usize),
    /// No register: the versions may go different ways from a branch.
    Path,
}

impl Machine<'_> {
    pub fn anchor(&mut self, at: [u32; 2]) {
        let insts = SIDES.map(|side| self.pairing.inst(side, at[side]));
        let [old, new] = insts;
        let contract = self.contract;
        let is_barrier = contract.is_barrier(old);
        let (mut observed, mut results) = (UnitSet::EMPTY, UnitSet::EMPTY);
        for inst in insts {
            observed |= contract.observes(inst);
            // A barrier observes and may write every unit, whatever its opcode says.
            if !is_barrier {
                let (reads, writes) = inst.implicit(contract.target);
                observed |= reads;
                results |= writes;
            }
        }
        // The contract has its own account of returns. Here both must agree before a jump is one.
        if old.leaves() && !self.gets_return_address(old) {
            observed |= UnitSet::ALL - UnitSet::SCC;
        }
        self.require_scalars(at, observed);
        let sees_all_vectors = contract.observes_vectors(old) || old.marks.contains(Marks::INDEXED);
        if sees_all_vectors {
            self.require_vectors(at, |_| true);
        }
        let operands = || old.operands.iter().zip(&new.operands).map(|(a, b)| [a, b]);
        for (index, pair) in operands().enumerate().filter(|(_, [a, _])| a.is_read()) {
            match vector_pair(pair) {
                Some(regs) => self.require_vector_operand(at, index, regs),
                None => self.require_scalar_operand(at, index, pair),
            }
        }

        // Vector results come first, since they go to the lanes of the `exec` that was read.
        for (index, pair) in operands().enumerate().filter(|(_, [a, _])| a.is_written()) {
            if let Some(regs) = vector_pair(pair) {
                self.write_vector_operand(at, index, regs);
            }
        }
        for pair in
            operands().filter(|&pair @ [a, _]| a.is_written() && vector_pair(pair).is_none())
        {
            self.write_scalar_operand(at, pair.map(Operand::reg));
        }
        for unit in results.iter() {
            let result = self.terms.input(Facts::of_unit(unit));
            self.state.set_both(Slot::of(unit), [result; 2]);
        }
        if !old.leaves() || old.class() == Class::CondBranch {
            // What a branch out of the function sees, it cannot change on the way that stays.
            self.clobber_unnamed(old, sees_all_vectors && (is_barrier || !old.leaves()));
        }
    }

    /// What the contract asks for where the text runs out.
    pub fn end(&mut self) {
        let at = self.pairing.versions.map(|version| version.insts().len() as u32);
        let contract = self.contract;
        self.require_scalars(at, contract.at_end());
        self.require_vectors(at, |unit| contract.is_vector_live_at_end(unit));
    }

    fn gets_return_address(&self, jump: &Inst) -> bool {
        let Some(pair) = jump.operands.first().and_then(Operand::reg) else { return false };
        let word_in = |unit| self.return_words.get(&self.state.unit(BEFORE, unit)).copied();
        pair.units().map(word_in).eq([Some(0), Some(1)])
    }

    fn require_scalars(&mut self, at: [u32; 2], units: UnitSet) {
        for unit in (units & self.state.differing()).iter() {
            self.require_word(at, Holder::Unit(unit), self.state.both(Slot::of(unit)));
        }
    }

    fn require_scalar_operand(&mut self, at: [u32; 2], index: usize, operands: [&Operand; 2]) {
        let [old, new] = operands.map(|operand| operand.value);
        let width = match (old, new) {
            (Value::Reg(reg), _) | (_, Value::Reg(reg)) => reg.count.into(),
            _ if old == new => 0,
            _ if matches!(operands[BEFORE].ty, Type::B64 | Type::I64 | Type::F64) => 2,
            _ => 1,
        };
        for part in 0..width {
            let values = SIDES.map(|side| match operands[side].value {
                Value::Reg(reg) => self.state.unit(side, reg.unit(part)),
                Value::Const(words) => self.terms.constant(words[part]),
                _ => Term::ZERO,
            });
            self.require_word(at, Holder::Operand(index), values);
        }
    }

    fn require_vector_operand(&mut self, at: [u32; 2], index: usize, regs: [Reg; 2]) {
        let holder = Holder::Operand(index);
        for units in unit_pairs(regs) {
            self.require_same_spill_register(at, index, units);
            self.require_spills(at, units[BEFORE]);
            if !self.follows_vectors() {
                continue;
            }
            if self.pairing.inst(BEFORE, at[BEFORE]).keeps_to_active_lanes() {
                // The anchor reads `exec`, so the lanes are the same in both.
                let [lanes, _] = SIDES.map(|side| self.active_lanes(side));
                let values = SIDES
                    .map(|side| self.active[side].read(&mut self.terms, &self.state, units[side]));
                self.require(Mismatch { at, holder, values, lanes });
            } else {
                self.require_all_lanes(at, holder, units);
            }
        }
    }

    /// The lanes of a spill register have slots that go by its name, so it cannot be renamed.
    fn require_same_spill_register(&mut self, at: [u32; 2], index: usize, units: [Unit; 2]) {
        let is_spill_register = |&unit: &Unit| self.pairing.slots.is_spill_register(unit);
        if units[BEFORE] != units[AFTER] && units.iter().any(is_spill_register) {
            let values = SIDES.map(|_| self.terms.input(Facts::ANY));
            let holder = Holder::Operand(index);
            self.mismatch.get_or_insert(Mismatch { at, holder, values, lanes: LaneSet::ALL });
        }
    }

    fn require_spills(&mut self, at: [u32; 2], vgpr: Unit) {
        for (lane, slot) in self.pairing.slots.lanes_of(vgpr) {
            self.require_word(at, Holder::Lane(lane), self.state.both(slot));
        }
    }

    /// Every lane of these registers must be equal.
    fn require_vectors(&mut self, at: [u32; 2], is_live: impl Fn(Unit) -> bool) {
        for (lane, slot) in self.pairing.slots.all_lanes().filter(|(lane, _)| is_live(lane.vgpr)) {
            self.require_word(at, Holder::Lane(lane), self.state.both(slot));
        }
        for &unit in self.strategy.vectors.unwrap_or_default().iter().filter(|&&it| is_live(it)) {
            self.require_all_lanes(at, Holder::Unit(unit), [unit; 2]);
        }
    }

    fn require_all_lanes(&mut self, at: [u32; 2], holder: Holder, units: [Unit; 2]) {
        let contents = SIDES.map(|side| self.all_lanes(side, units[side]));
        if contents[BEFORE] != contents[AFTER] {
            let values = contents.map(|contents| self.terms.read_lanes(contents, LaneSet::ALL));
            self.require(Mismatch { at, holder, values, lanes: LaneSet::ALL });
        }
    }

    fn require_word(&mut self, at: [u32; 2], holder: Holder, values: [Term; 2]) {
        let [before, after] = values;
        if before != after
            && self.mismatch.is_none()
            && !self.terms.are_same_mask(before, after, self.contract.target)
        {
            self.require(Mismatch { at, holder, values, lanes: LaneSet::ALL });
        }
    }

    /// Records the mismatch unless its values are equal after all.
    fn require(&mut self, mismatch: Mismatch) {
        let [before, after] = mismatch.values;
        if before == after
            || self.mismatch.is_some()
            || self.terms.is_subset(mismatch.lanes, self.state.shown.empty)
        {
            return;
        }
        if self.terms.equal(before, after) {
            self.trials.record_equality(mismatch.values);
        } else {
            self.mismatch = Some(mismatch);
        }
    }

    fn write_scalar_operand(&mut self, at: [u32; 2], regs: [Option<Reg>; 2]) {
        // One version may drop the result.
        let width = regs.iter().flatten().map(|reg| reg.count).max().unwrap_or(0);
        for part in 0..width.into() {
            let result = self.terms.input(Facts::ANY);
            self.observations.results.push((result, at[BEFORE]));
            for side in SIDES {
                if let Some(reg) = regs[side] {
                    self.state.set(side, Slot::of(reg.unit(part)), result);
                }
            }
        }
    }

    fn write_vector_operand(&mut self, at: [u32; 2], index: usize, regs: [Reg; 2]) {
        let inst = self.pairing.inst(BEFORE, at[BEFORE]);
        for units in unit_pairs(regs) {
            self.require_same_spill_register(at, index, units);
            for (_, slot) in self.pairing.slots.lanes_of(units[BEFORE]) {
                self.may_overwrite([slot; 2]);
            }
            if !self.follows_vectors() {
                continue;
            }
            if !inst.keeps_to_active_lanes() {
                for side in SIDES {
                    // What the active lanes held is lost, so it must not tell the others apart.
                    if inst.fills_active_lanes() {
                        self.active_lanes(side);
                        self.active[side].write(units[side], Term::ZERO);
                    }
                    self.all_lanes(side, units[side]);
                }
                self.may_overwrite(units.map(Slot::of));
            }
            if inst.fills_active_lanes() {
                let result = self.terms.input(Facts::ANY);
                self.observations.results.push((result, at[BEFORE]));
                for side in SIDES {
                    self.active_lanes(side);
                    self.active[side].write(units[side], result);
                }
            }
        }
    }

    /// Takes in what a callee, a trap handler or unknown code may change, and the float mode.
    fn clobber_unnamed(&mut self, inst: &Inst, sees_all_vectors: bool) {
        let slots = &self.pairing.slots;
        let scalars = (self.contract.may_write(inst) & slots.scalars).iter();
        let mut clobbered: Vec<Slot> = scalars.map(Slot::of).collect();
        if sees_all_vectors {
            self.flush_vectors();
            let vectors = self.strategy.vectors.unwrap_or_default();
            clobbered.extend(vectors.iter().map(|&unit| Slot::of(unit)));
            clobbered.extend(slots.all_lanes().map(|(_, slot)| slot));
        }
        let follows_convention = inst.class() == Class::Call && !self.contract.is_barrier(inst);
        for slot in clobbered {
            let word = self.return_words.get(&self.state.get(BEFORE, slot)).copied();
            self.may_overwrite([slot; 2]);
            // Code that keeps its return address in a register relies on the callee to leave it.
            if let (Some(word), true) = (word, follows_convention) {
                self.return_words.insert(self.state.get(BEFORE, slot), word);
            }
        }
        if sees_all_vectors || self.contract.may_change_mode(inst) {
            self.state.set_both(Slot::MODE, [self.terms.input(Facts::ANY); 2]);
        }
    }

    /// One slot of each version may be overwritten, in whole or in part, or be left alone. Both
    /// fare alike.
    fn may_overwrite(&mut self, slots: [Slot; 2]) {
        let is_scc = slots[BEFORE] == Slot::of(Unit::SCC);
        let event = self.terms.input(if is_scc { Facts::CONDITION } else { Facts::ANY });
        let old = SIDES.map(|side| self.state.get(side, slots[side]));
        for side in SIDES {
            let mut new = event;
            if old[BEFORE] != old[AFTER] {
                new = self.terms.apply(event, old[side]);
                new = if is_scc { self.terms.fit(Unit::SCC, new) } else { new };
            }
            self.state.set(side, slots[side], new);
        }
    }
}

/// The registers of two operands that are alike, if they are vector registers.
fn vector_pair([old, new]: [&Operand; 2]) -> Option<[Reg; 2]> {
    let regs = [old.reg()?, new.reg()?];
    if regs[BEFORE].is_scalar() { None } else { Some(regs) }
}

fn unit_pairs([old, new]: [Reg; 2]) -> impl Iterator<Item = [Unit; 2]> {
    old.units().zip(new.units()).map(|(old, new)| [old, new])
}
