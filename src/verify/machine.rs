//! Runs the instructions of both versions on terms.
//!
//! Where no vector instruction has changed, the machine need not follow vector registers: each
//! such instruction is then an anchor, and the registers stay equal by induction.

use rustc_hash::FxHashMap;

use super::active::ActiveLanes;
use super::anchors::Mismatch;
use super::pairing::{Pairing, Role, Step};
use super::slots::Slot;
use super::spent::SpentLanes;
use super::state::State;
use super::trials::{Trials, is_sum};
use super::witness::Observations;
use super::{AFTER, BEFORE, SIDES, Side};
use crate::algebra::{
    Facts, LaneSet, Results, Term, Terms, Wave, execute_for, execute_in_lane, execute_opaque,
};
use crate::contract::Contract;
use crate::isa::{Class, Format, Inst, LaneMove, Marks, Operand, Unit, UnitSet};

/// Where a caller leaves the address to return to.
const LINK: [Unit; 2] = [Unit(30), Unit(31)];
/// How far ahead the next write of SCC is looked for.
const SCC_LOOKAHEAD: usize = 8;

/// One way to try the proof.
#[derive(Clone, Copy)]
pub struct Strategy<'a> {
    /// The vector registers, if they are followed.
    pub vectors: Option<&'a [Unit]>,
    /// The version that runs first where sums have changed. Regrouping a sum can show a narrower
    /// range, which helps only the version that runs afterwards.
    pub first: Side,
}

pub struct Machine<'a> {
    pub contract: &'a Contract,
    pub pairing: &'a Pairing<'a>,
    pub strategy: Strategy<'a>,
    pub terms: Terms,
    pub state: State,
    /// By side.
    pub active: [ActiveLanes; 2],
    /// The terms that are a word of the return address, and which word, if callees give back the
    /// registers that the code keeps it in.
    pub return_words: FxHashMap<Term, usize>,
    /// Stands for the function that reads one lane of a register.
    read_lane: Term,
    pub spent_lanes: &'a SpentLanes,
    pub trials: Trials,
    pub observations: Observations,
    /// The first two values that had to be equal and were not.
    pub mismatch: Option<Mismatch>,
    /// One version was stopped by the limit on how far it may run alone.
    pub ran_too_far_ahead: bool,
}

impl<'a> Machine<'a> {
    /// A machine at the entry, where both versions have the same unknown values.
    pub fn new(
        contract: &'a Contract,
        pairing: &'a Pairing,
        spent_lanes: &'a SpentLanes,
        strategy: Strategy<'a>,
    ) -> Self {
        let slots = &pairing.slots;
        let vectors = strategy.vectors.unwrap_or_default();
        let mut terms = Terms::with_capacity(pairing.steps.len() / 2);
        let mut state = State::new(slots.count());
        let mut observations = Observations::default();
        let mut start = |slot: Slot, term: Term| {
            state.set_both(slot, [term; 2]);
            // A spill register's own slot does not stand for all of its lanes.
            if slot.unit().is_none_or(|unit| !slots.is_spill_register(unit)) {
                observations.free_at_entry.push(term);
            }
        };
        for unit in slots.scalars.iter().chain(vectors.iter().copied()) {
            start(Slot::of(unit), terms.input(Facts::of_unit(unit)));
        }
        for slot in slots.all_lanes().map(|(_, slot)| slot).chain([Slot::MODE]) {
            start(slot, terms.input(Facts::ANY));
        }
        let mut return_words = FxHashMap::default();
        if contract.kernel {
            let exec = terms.active_exec(contract.target.mask_units());
            for (unit, word) in UnitSet::EXEC.iter().zip(exec) {
                start(Slot::of(unit), word);
            }
        } else if LINK.iter().all(|&unit| slots.scalars.contains(unit)) {
            return_words.extend(LINK.map(|unit| state.unit(BEFORE, unit)).into_iter().zip(0..));
        }
        if strategy.vectors.is_some() {
            let active = state.active_lanes(&mut terms, contract.target);
            if contract.kernel {
                state.shown = terms.shown_at_launch(active);
            }
        }
        let end = vectors.last().map_or(0, |unit| unit.index() + 1);
        Machine {
            contract,
            pairing,
            strategy,
            read_lane: terms.input(Facts::ANY),
            terms,
            state,
            active: SIDES.map(|side| ActiveLanes::new(side, end)),
            return_words,
            spent_lanes,
            trials: Trials::default(),
            observations,
            mismatch: None,
            ran_too_far_ahead: false,
        }
    }

    pub fn follows_vectors(&self) -> bool {
        self.strategy.vectors.is_some()
    }

    /// Runs the steps of one block. False if the terms grow past `max_size`.
    pub fn run(&mut self, mut steps: &[Step], max_size: usize) -> bool {
        while let Some(&step) = steps.first() {
            let inst = self.pairing.inst_of(step);
            let mut done = 1;
            if matches!(step, Step::Same(_)) && self.is_inert(inst) {
                steps = &steps[done..];
                continue;
            }
            match (step, self.role(inst)) {
                // `branches` takes over at the end of the block.
                (_, Role::Filler | Role::Branch) => {}
                (Step::Same(places) | Step::Alike(places), Role::Anchor) => self.anchor(places),
                (Step::Same(places), role) => self.run_same(places, role),
                _ => done = self.run_changed(steps),
            }
            steps = &steps[done..];
            if self.terms.size() > max_size {
                return false;
            }
        }
        self.flush_vectors();
        true
    }

    pub fn role(&self, inst: &Inst) -> Role {
        match self.pairing.role(inst) {
            Role::Vector if !self.follows_vectors() => Role::Anchor,
            role => role,
        }
    }

    /// Whether an instruction that both versions have is known at a glance to get equal inputs,
    /// and to change no slot. Most are.
    fn is_inert(&self, inst: &Inst) -> bool {
        let touches_no_slot = match inst.class() {
            Class::Padding | Class::Delay | Class::Wait | Class::Clause => true,
            Class::Vector => !self.follows_vectors(),
            Class::Effect => {
                !self.follows_vectors()
                    && matches!(inst.op.format, Format::Flat | Format::Buffer | Format::Ds)
            }
            _ => false,
        };
        touches_no_slot
            && inst.writes.is_empty()
            && !inst.marks.contains(Marks::INDEXED)
            && !self.state.differing().intersects(inst.reads | UnitSet::EXEC)
            && !self.pairing.slots.names_spill_register(inst)
    }

    /// Runs an instruction that both versions have: once, if it gets the same inputs in both.
    fn run_same(&mut self, places: [u32; 2], role: Role) {
        let inst = self.pairing.inst(BEFORE, places[BEFORE]);
        if role == Role::Spill || !self.gets_same_inputs(inst, role) {
            return SIDES.into_iter().for_each(|side| self.run_alone(side, places[side], false));
        }
        let wants_scc = SIDES.into_iter().any(|side| self.may_read_scc(side, places[side]));
        for (unit, term) in self.compute(BEFORE, inst, wants_scc, false) {
            if unit.is_scalar() {
                self.state.set_both(Slot::of(unit), [term; 2]);
            } else {
                self.active.iter_mut().for_each(|active| active.write(unit, term));
            }
        }
    }

    fn gets_same_inputs(&mut self, inst: &Inst, role: Role) -> bool {
        if self.state.differing().intersects(inst.reads) {
            return false;
        }
        if role == Role::Scalar {
            return true;
        }
        // A lane move reads a lane that need not be active.
        if !inst.computes_by_lane() {
            return false;
        }
        for side in SIDES {
            self.active_lanes(side);
        }
        let sources = inst.operands.iter().filter(|operand| operand.is_read());
        let vectors = sources.filter_map(Operand::reg).filter(|reg| !reg.is_scalar());
        vectors.flat_map(|reg| reg.units()).all(|unit| {
            let [before, after] =
                self.active.each_mut().map(|it| it.read(&mut self.terms, &self.state, unit));
            before == after
        })
    }

    /// Runs a changed step, and says how many steps that took. From a changed sum up to the next
    /// anchor, one version runs after the other.
    fn run_changed(&mut self, steps: &[Step]) -> usize {
        let mut count = 1;
        if is_sum(self.pairing.inst_of(steps[0])) {
            let is_free = |&&step: &&Step| self.role(self.pairing.inst_of(step)) != Role::Anchor;
            count = steps.iter().take_while(is_free).count();
        }
        for side in [self.strategy.first, AFTER - self.strategy.first] {
            for &step in &steps[..count] {
                if let Some(at) = step.place(side) {
                    self.run_alone(side, at, !matches!(step, Step::Same(_)));
                }
            }
        }
        count
    }

    pub fn run_alone(&mut self, side: Side, at: u32, is_changed: bool) {
        let inst = self.pairing.inst(side, at);
        if !matches!(inst.class(), Class::Scalar | Class::Vector) {
            return;
        }
        if let Some(source) = inst.first_lane_source() {
            let word = self.first_lane(side, source);
            let result = inst.operands[0].reg();
            return result
                .into_iter()
                .for_each(|to| self.state.set(side, Slot::of(to.first), word));
        }
        if let Some(lane_move) = LaneMove::of(inst, self.contract.target) {
            return self.move_lane(side, lane_move);
        }
        for (unit, term) in self.compute(side, inst, self.may_read_scc(side, at), is_changed) {
            if unit.is_scalar() {
                self.state.set(side, Slot::of(unit), term);
            } else {
                self.active[side].write(unit, term);
            }
        }
    }

    /// The results of arithmetic: for a vector register, what its active lanes get.
    pub fn compute(
        &mut self,
        side: Side,
        inst: &Inst,
        wants_scc: bool,
        is_changed: bool,
    ) -> Results {
        let target = self.contract.target;
        let mode = self.state.get(side, Slot::MODE);
        let is_vector = inst.class() == Class::Vector;
        // This also tells the algebra that what is made from `exec` is a mask.
        let reads_exec = self.follows_vectors() && inst.reads.contains(Unit::EXEC_LO);
        let exec = if reads_exec { self.active_lanes(side) } else { LaneSet::ALL };
        let Machine { terms, state, active, trials, .. } = self;
        let mut read = |terms: &mut Terms, unit: Unit| match unit.is_scalar() {
            true => state.unit(side, unit),
            false => active[side].read(terms, state, unit),
        };
        let regrouped = terms.regrouped();
        let mut results = if is_vector {
            execute_in_lane(terms, inst, target, Wave { exec, mode }, &mut read)
        } else {
            let read = |unit| state.unit(side, unit);
            execute_for(terms, inst, wants_scc, read)
                .unwrap_or_else(|| execute_opaque(terms, inst, target, mode, read))
        };
        if is_changed || terms.regrouped() != regrouped {
            trials.record(terms, inst, target, exec, &results, read);
        }
        for (unit, term) in &mut results {
            *term = self.canonical(*unit, *term);
        }
        results
    }

    /// A term for the same value, which is the same however a mask, or a test of one, was made.
    pub fn canonical(&mut self, unit: Unit, term: Term) -> Term {
        if !self.follows_vectors() {
            return term;
        }
        self.terms.canonical(unit, term, self.state.shown, self.contract.target)
    }

    /// Whether the SCC that an instruction leaves may be read. If not, its slot may keep any term.
    fn may_read_scc(&self, side: Side, at: u32) -> bool {
        let insts = &self.pairing.versions[side].insts()[at as usize..];
        if !insts[0].writes.contains(Unit::SCC) {
            return false;
        }
        for inst in insts.iter().skip(1).take(SCC_LOOKAHEAD) {
            let only_computes =
                matches!(inst.class(), Class::Scalar | Class::Vector | Class::Delay);
            if !only_computes || inst.reads.contains(Unit::SCC) {
                return true;
            }
            if inst.writes.contains(Unit::SCC) {
                return false;
            }
        }
        true
    }

    fn move_lane(&mut self, side: Side, lane_move: LaneMove) {
        match (lane_move, self.pairing.slots.lane(lane_move.lane())) {
            (LaneMove::Read { to, .. }, Some(slot)) => {
                self.state.set(side, Slot::of(to), self.state.get(side, slot));
            }
            (LaneMove::Read { to, from }, None) => {
                let contents = self.read_all_lanes(side, from.vgpr);
                let index = self.terms.constant(from.index.into());
                let read_that_lane = self.terms.apply(self.read_lane, index);
                self.state.set(side, Slot::of(to), self.terms.apply(read_that_lane, contents));
            }
            (LaneMove::Write { from, .. }, slot) => {
                let [word, _] = self.terms.pair(from, |unit| self.state.unit(side, unit));
                self.state.set(side, slot.expect("a lane that is written has a slot"), word);
            }
        }
    }

    /// What `v_readfirstlane_b32` finds in a register.
    fn first_lane(&mut self, side: Side, unit: Unit) -> Term {
        let active = self.active_lanes(side);
        // With no lane active, it reads lane 0.
        let contents = if self.terms.is_occupied(active, self.state.shown) {
            let value = self.active[side].read(&mut self.terms, &self.state, unit);
            if self.terms.is_uniform(value) {
                return value;
            }
            value
        } else {
            self.read_all_lanes(side, unit)
        };
        let active = self.terms.term_of(active);
        let read_first_lane = self.terms.apply(self.read_lane, active);
        self.terms.apply(read_first_lane, contents)
    }

    pub fn active_lanes(&mut self, side: Side) -> LaneSet {
        self.active[side].update(&mut self.terms, &mut self.state, self.contract.target)
    }

    /// What a vector register holds, inactive lanes included.
    pub fn all_lanes(&mut self, side: Side, unit: Unit) -> Term {
        self.active[side].flush_unit(&mut self.terms, &mut self.state, unit);
        self.state.unit(side, unit)
    }

    /// The same in one form, however its layers came about.
    fn read_all_lanes(&mut self, side: Side, unit: Unit) -> Term {
        let contents = self.all_lanes(side, unit);
        self.terms.read_lanes(contents, LaneSet::ALL)
    }

    pub fn flush_vectors(&mut self) {
        for active in &mut self.active {
            active.flush(&mut self.terms, &mut self.state);
        }
    }
}
