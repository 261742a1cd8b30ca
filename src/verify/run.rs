//! Runs two versions in step on symbolic values, and compares all that the outside can see.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Refusal;
use super::joins::{self, Head, State};
use super::pairing::{Pairing, Step, identical};
use super::slots::Slots;
use super::vectors::Vectors;
use crate::algebra::{Facts, Term, Terms, execute, overwrites_lanes};
use crate::contract::Contract;
use crate::isa::{
    BlockId, Class, Inst, Lane, LaneMove, Marks, Operand, Type, Unit, UnitSet, Value,
};

/// How many runs may weaken the assumptions at loops. A value that is handed from register to
/// register on each trip takes one run for each.
const MAX_RUNS: usize = 300;
/// Slots are numbered in 16 bits.
const MAX_LANES: usize = 16_384;

pub fn check(contract: &Contract, pairing: &Pairing) -> Result<(), Refusal> {
    let lines = pairing.versions.map(|version| version.function.line);
    if pairing.lanes.len() > MAX_LANES {
        return Err(Refusal::out_of_budget(lines, "lanes that hold spills"));
    }
    unreachable_code_stays(pairing)?;
    let slots = Slots::new(pairing);
    // Regrouping a sum can show a narrower range, which helps only the side that runs afterwards.
    settle(contract, pairing, &slots, 0)
        .or_else(|refusal| settle(contract, pairing, &slots, 1).map_err(|_| refusal))
}

/// Runs until the assumptions at loops hold. Between two anchors, side `first` runs first.
fn settle(contract: &Contract, pairing: &Pairing, slots: &Slots, first: u8) -> Result<(), Refusal> {
    let mut heads: FxHashMap<BlockId, Head> = FxHashMap::default();
    for _ in 0..MAX_RUNS {
        let mut run = Run::new(contract, pairing, slots, first);
        let broken = run.function(&mut heads);
        if !broken && heads.values_mut().filter_map(|head| head.split().then_some(())).count() == 0
        {
            return run.verdict();
        }
    }
    Err(Refusal::out_of_budget(pairing.versions.map(|version| version.function.line), "loops"))
}

/// Code that no path reaches is never run here, so nothing is known of a change to it.
fn unreachable_code_stays(pairing: &Pairing) -> Result<(), Refusal> {
    for block in pairing.flow.blocks().filter(|&block| pairing.flow.rank(block).is_none()) {
        let mut sides = [vec![], vec![]];
        for &step in &pairing.steps[pairing.flow.range(block)] {
            match step {
                Step::Anchor(at) => {
                    (0..2).for_each(|side| sides[side].push(pairing.inst(side, at[side])))
                }
                Step::Loose { side, at } => {
                    sides[usize::from(side)].push(pairing.inst(side.into(), at))
                }
            }
        }
        sides.iter_mut().for_each(|insts| insts.retain(|inst| inst.class() != Class::Delay));
        for at in 0..sides[0].len().max(sides[1].len()) {
            let insts = [0, 1].map(|side| sides[side].get(at).copied());
            if !identical(insts[0], insts[1]) {
                let lines = [0, 1].map(|side| {
                    insts[side].map_or(pairing.versions[side].function.line, |inst| inst.line)
                });
                return Err(Refusal::doubt(lines, "code that no branch reaches has changed"));
            }
        }
    }
    Ok(())
}

/// What two values that had to be equal were held in.
#[derive(Clone, Copy)]
enum Place {
    Unit(Unit),
    Lane(Lane),
    Operand(usize),
}

struct Mismatch {
    at: [u32; 2],
    place: Place,
    values: [Term; 2],
}

struct Run<'a> {
    contract: &'a Contract,
    pairing: &'a Pairing<'a>,
    slots: &'a Slots,
    first: u8,
    terms: Terms,
    values: Vec<Term>,
    vectors: Vectors,
    /// The current anchor.
    at: [u32; 2],
    /// Stands for the float mode since the last anchor that may have set it, once it is needed.
    mode: Option<Term>,
    mismatch: Option<Mismatch>,
}

impl<'a> Run<'a> {
    fn new(contract: &'a Contract, pairing: &'a Pairing, slots: &'a Slots, first: u8) -> Run<'a> {
        let (terms, vectors) = (Terms::with_capacity(pairing.steps.len() / 2), Vectors::default());
        Run {
            contract,
            pairing,
            slots,
            first,
            terms,
            values: vec![],
            vectors,
            at: [0; 2],
            mode: None,
            mismatch: None,
        }
    }

    /// Visits every block once. True if a register changed in a loop that was assumed not to.
    fn function(&mut self, heads: &mut FxHashMap<BlockId, Head>) -> bool {
        let flow = &self.pairing.flow;
        let mut incoming: Vec<Vec<Rc<State>>> = vec![vec![]; flow.len()];
        incoming[0].push(Rc::new(self.entry()));
        let mut broken = false;
        for &block in &flow.order {
            let mut state =
                joins::merge(&mut self.terms, std::mem::take(&mut incoming[block.index()]));
            if flow.predecessors(block).any(|from| flow.is_back_edge(from, block)) {
                let conditions = [0, 1].map(|side| self.slots.unit(side, Unit::SCC));
                heads.entry(block).or_default().enter(&mut self.terms, &mut state, conditions);
            }
            let state = Rc::new(self.block(block, state));
            for next in flow.successors(block) {
                match heads.get_mut(&next).filter(|_| flow.is_back_edge(block, next)) {
                    Some(head) => broken |= head.come_back(&state),
                    None => incoming[next.index()].push(Rc::clone(&state)),
                }
            }
        }
        broken
    }

    fn entry(&mut self) -> State {
        let mut values: Vec<_> =
            self.slots.units.iter().map(|unit| self.terms.input(Facts::of_unit(unit))).collect();
        if self.contract.kernel {
            let exec = self.terms.active_exec(self.contract.target.mask_units());
            for (unit, half) in UnitSet::EXEC.iter().zip(exec) {
                values[self.slots.unit(0, unit)] = half;
            }
        }
        values.resize_with(self.slots.per_side, || self.terms.input(Facts::ANY));
        State { values: values.repeat(2), differing: vec![] }
    }

    fn block(&mut self, block: BlockId, state: State) -> State {
        let pairing = self.pairing;
        self.values = state.values;
        self.vectors.enter(&mut self.terms, &state.differing);
        self.mode = None;
        for stretch in pairing.steps[pairing.flow.range(block)]
            .split_inclusive(|step| matches!(step, Step::Anchor(_)))
        {
            for turn in [self.first, 1 - self.first] {
                for &step in stretch {
                    match step {
                        Step::Loose { side, at } if side == turn => {
                            self.loose(side.into(), pairing.inst(side.into(), at))
                        }
                        Step::Anchor(at) if turn != self.first => self.anchor(at),
                        _ => {}
                    }
                }
            }
        }
        if block == pairing.flow.last() {
            self.at = pairing.versions.map(|version| version.insts().len() as u32);
            self.same_units(self.contract.at_end());
            let contract = self.contract;
            self.same_vectors(|unit| contract.is_vector_live_at_end(unit));
        }
        State { values: std::mem::take(&mut self.values), differing: self.vectors.differing() }
    }

    fn loose(&mut self, side: usize, inst: &Inst) {
        let target = self.pairing.target(side);
        let lane_slot = |lane| {
            self.slots.lane(side, self.pairing.lanes.get_index_of(&lane).expect("all were listed"))
        };
        match (inst.class(), LaneMove::of(inst, target)) {
            (Class::Padding | Class::Delay, _) => {}
            (_, Some(LaneMove::Read { to, from })) => {
                self.set(side, to, self.values[lane_slot(from)])
            }
            (_, Some(LaneMove::Write { to, from })) => {
                let slot = lane_slot(to);
                self.values[slot] = self.word(side, from, 0);
            }
            _ => {
                for reg in
                    inst.operands.iter().filter_map(Operand::reg).filter(|reg| !reg.is_scalar())
                {
                    self.vectors.contents(&mut self.terms, reg.first);
                }
                let read = |unit: Unit| match unit.is_scalar() {
                    true => self.values[self.slots.unit(side, unit)],
                    false => self.vectors.get(side, unit),
                };
                match execute(&mut self.terms, inst, target, read) {
                    Some(results) => {
                        results.into_iter().for_each(|(unit, term)| self.set(side, unit, term))
                    }
                    None => self.opaque(side, inst),
                }
            }
        }
    }

    /// An instruction with no formula, such as float arithmetic, is some function of its inputs.
    fn opaque(&mut self, side: usize, inst: &Inst) {
        let mode = *self.mode.get_or_insert_with(|| self.terms.input(Facts::ANY));
        let family = self.terms.constant(inst.op.family);
        let mut call = self.terms.apply(mode, family);
        let (implicit_reads, implicit_writes) = inst.implicit(self.pairing.target(side));
        for operand in inst.operands.iter().filter(|operand| operand.is_read()) {
            for part in 0..2 {
                let word = self.word(side, operand.value, part);
                call = self.terms.apply(call, word);
            }
        }
        for unit in implicit_reads.iter() {
            call = self.terms.apply(call, self.values[self.slots.unit(side, unit)]);
        }
        let written =
            inst.operands.iter().filter(|operand| operand.is_written()).filter_map(Operand::reg);
        for unit in implicit_writes.iter().chain(written.flat_map(|reg| reg.units())) {
            call = self.terms.apply(call, Term::ZERO);
            let value = self.terms.fit(unit, call);
            self.set(side, unit, value);
        }
    }

    fn anchor(&mut self, at: [u32; 2]) {
        self.at = at;
        let insts = [0, 1].map(|side| self.pairing.inst(side, at[side]));
        let [old, new] = insts;
        let barrier = self.contract.is_barrier(old);
        if barrier || matches!(old.class(), Class::Effect | Class::Call) {
            self.mode = None;
        }
        let touched = old.reads | old.writes | new.reads | new.writes;
        let (implicit_reads, implicit_writes) = if barrier {
            (UnitSet::EMPTY, UnitSet::EMPTY)
        } else if UnitSet::EXEC.covers(touched) && old.writes.is_empty() && old.reads == new.reads {
            (old.reads, UnitSet::EMPTY)
        } else {
            let [a, b] = [0, 1].map(|side| insts[side].implicit(self.pairing.target(side)));
            (a.0 | b.0, a.1 | b.1)
        };

        self.same_units(implicit_reads | self.contract.observes(old) | self.contract.observes(new));
        for (index, (a, b)) in
            old.operands.iter().zip(&new.operands).enumerate().filter(|(_, (a, _))| a.is_read())
        {
            self.same_operand(index, a, b);
        }
        if self.pairing.tracks_vectors || !self.pairing.lanes.is_empty() {
            self.anchor_vectors(old);
        }

        for (a, b) in old.operands.iter().zip(&new.operands).filter(|(a, _)| a.is_written()) {
            let regs = [a, b].map(|operand| operand.reg().filter(|reg| reg.is_scalar()));
            for part in 0..regs.iter().flatten().map(|reg| reg.count).max().unwrap_or(0) {
                let result = self.terms.input(Facts::ANY);
                for (side, reg) in regs.iter().enumerate() {
                    reg.inspect(|reg| self.set(side, reg.unit(part.into()), result));
                }
            }
        }
        for unit in implicit_writes.iter() {
            let result = self.terms.input(Facts::of_unit(unit));
            (0..2).for_each(|side| self.set(side, unit, result));
        }
        for unit in (self.contract.may_write(old) & self.slots.units).iter() {
            let slots = [0, 1].map(|side| self.slots.unit(side, unit));
            self.disturb(slots, unit);
        }
    }

    fn anchor_vectors(&mut self, inst: &Inst) {
        if self.contract.observes_vectors(inst) || inst.marks.contains(Marks::INDEXED) {
            self.same_vectors(|_| true);
            self.vectors.enter(&mut self.terms, &[]);
            for index in 0..self.pairing.lanes.len() {
                self.disturb([0, 1].map(|side| self.slots.lane(side, index)), Unit::V0);
            }
            return;
        }
        let named = |wanted: fn(&Operand) -> bool| {
            let regs = inst
                .operands
                .iter()
                .filter(move |operand| wanted(operand))
                .filter_map(Operand::reg);
            regs.filter(|reg| !reg.is_scalar()).flat_map(|reg| reg.units())
        };
        let slots = self.slots;
        let lanes_of = |unit| slots.lanes_of.get(&unit).into_iter().flatten().copied();
        for unit in named(Operand::is_read) {
            lanes_of(unit).for_each(|index| self.same_lane(index));
            if self.pairing.tracks_vectors {
                let contents = *self.vectors.contents(&mut self.terms, unit);
                self.same(Place::Unit(unit), contents);
            }
        }
        for unit in named(Operand::is_written) {
            lanes_of(unit)
                .for_each(|index| self.disturb([0, 1].map(|side| slots.lane(side, index)), unit));
            if self.pairing.tracks_vectors {
                let exec = self
                    .terms
                    .lanes_of(self.contract.target, |unit| self.values[slots.unit(0, unit)]);
                let (result, old) =
                    (self.terms.input(Facts::ANY), *self.vectors.contents(&mut self.terms, unit));
                *self.vectors.contents(&mut self.terms, unit) =
                    old.map(|old| match overwrites_lanes(inst) {
                        true => self.terms.written_under(exec, result, old),
                        false => self.terms.apply(result, old),
                    });
            }
        }
    }

    /// The two slots may be overwritten or left alone, both alike.
    fn disturb(&mut self, slots: [usize; 2], unit: Unit) {
        let event = self.terms.input(Facts::of_unit(unit));
        let equal = self.values[slots[0]] == self.values[slots[1]];
        for slot in slots {
            let value = if equal { event } else { self.terms.apply(event, self.values[slot]) };
            self.values[slot] = self.terms.fit(unit, value);
        }
    }

    fn set(&mut self, side: usize, unit: Unit, term: Term) {
        if unit.is_scalar() {
            self.values[self.slots.unit(side, unit)] = term;
        } else {
            self.vectors.contents(&mut self.terms, unit)[side] = term;
        }
    }

    /// One word of an operand, or zero past its end.
    fn word(&mut self, side: usize, value: Value, part: usize) -> Term {
        match value {
            Value::Reg(reg) if part >= reg.count.into() => Term::ZERO,
            Value::Reg(reg) if reg.is_scalar() => {
                self.values[self.slots.unit(side, reg.unit(part))]
            }
            Value::Reg(reg) => self.vectors.contents(&mut self.terms, reg.unit(part))[side],
            Value::Const(words) => self.terms.constant(words.get(part).copied().unwrap_or(0)),
            _ => Term::ZERO,
        }
    }

    fn same_operand(&mut self, index: usize, old: &Operand, new: &Operand) {
        let width = |operand: &Operand| match operand.value {
            Value::Reg(reg) if reg.is_scalar() => reg.count,
            _ if old.value == new.value => 0,
            _ if matches!(operand.ty, Type::B64 | Type::I64 | Type::F64) => 2,
            _ => 1,
        };
        for part in 0..usize::from(width(old).max(width(new))) {
            let values = [self.word(0, old.value, part), self.word(1, new.value, part)];
            self.same(Place::Operand(index), values);
        }
    }

    fn same_units(&mut self, units: UnitSet) {
        for unit in (units & self.slots.units).iter() {
            self.same(
                Place::Unit(unit),
                [0, 1].map(|side| self.values[self.slots.unit(side, unit)]),
            );
        }
    }

    fn same_lane(&mut self, index: usize) {
        self.same(
            Place::Lane(self.pairing.lanes[index]),
            [0, 1].map(|side| self.values[self.slots.lane(side, index)]),
        );
    }

    fn same_vectors(&mut self, is_live: impl Fn(Unit) -> bool) {
        let lanes = &self.pairing.lanes;
        (0..lanes.len())
            .filter(|&index| is_live(lanes[index].vgpr))
            .for_each(|index| self.same_lane(index));
        for unit in self.vectors.differing().into_iter().filter(|&unit| is_live(unit)) {
            self.same(Place::Unit(unit), [0, 1].map(|side| self.vectors.get(side, unit)));
        }
    }

    fn same(&mut self, place: Place, values: [Term; 2]) {
        if values[0] != values[1]
            && self.mismatch.is_none()
            && !self.terms.equal(values[0], values[1])
        {
            self.mismatch = Some(Mismatch { at: self.at, place, values });
        }
    }

    fn verdict(self) -> Result<(), Refusal> {
        let versions = self.pairing.versions;
        if self.terms.is_faulty() {
            return Err(Refusal::doubt(
                versions.map(|v| v.function.line),
                "an identity of the algebra failed on a sample",
            ));
        }
        let Some(Mismatch { at, place, values }) = self.mismatch else { return Ok(()) };
        let lines = [0, 1].map(|side| versions[side].line(at[side] as usize));
        let name = |unit| self.contract.target.unit_name(unit);
        let what = match place {
            Place::Unit(unit) => name(unit).to_string(),
            Place::Lane(lane) => format!("lane {} of {}", lane.index, name(lane.vgpr)),
            Place::Operand(index) => format!("operand {}", index + 1),
        };
        let when = if at[0] as usize == versions[0].insts().len() { " at the end" } else { "" };
        Err(match self.terms.witness(values[0], values[1]) {
            Some([old, new]) => Refusal::difference(
                lines,
                format!("{what} can be {new:#x}{when} where it was {old:#x}"),
            ),
            None => Refusal::doubt(lines, format!("{what} may hold another value{when}")),
        })
    }
}
