//! The values of a function, whatever registers they are in.
//!
//! A web is a set of writes of one register and the reads that they reach, joined wherever a read
//! has more than one write. It is the least that can move to another register on its own.

use petgraph::unionfind::UnionFind;

use crate::isa::{Inst, Marks, Operand, Quirks, Reg, RegSet, Unit, UnitSet};
use crate::report::function::ParsedFunction;
use crate::report::live::{GuessedLiveness, Moment, RunId, Traveller};

/// The most VGPRs that hardware fills in before a kernel starts.
const WORK_ITEM_IDS: Reg = Reg::new(Unit::V0, 3);

/// Something that a renaming moves as a whole: a web, or a whole register.
#[derive(Clone, Copy)]
pub struct Movable {
    pub id: u32,
    /// Code elsewhere expects it where it is, as an input, an argument or a result.
    pub is_pinned: bool,
}

pub struct RegisterWebs {
    /// By instruction: the place in `ids` of the first unit of its first register operand.
    starts: Vec<u32>,
    /// For each unit of each register operand, in order.
    ids: Vec<u32>,
    /// By web.
    is_pinned: Vec<bool>,
    /// The registers that some pinned web is in.
    pinned_units: RegSet,
}

impl RegisterWebs {
    pub fn new(code: &ParsedFunction) -> RegisterWebs {
        let starts = running_totals(code.insts.iter().map(|inst| units(inst).count()));
        let mut ids = vec![0; starts[code.insts.len()] as usize];
        let live = GuessedLiveness::new(code);
        let mut joiner = WebBuilder::new(code, &live);
        for run in code.paths.runs() {
            joiner.enter(run);
            for at in code.paths.range(run) {
                joiner.step(at, &mut ids[starts[at] as usize..]);
            }
            joiner.leave(run);
        }

        let WebBuilder { mut sets, pins, .. } = joiner;
        ids.iter_mut().for_each(|id| *id = sets.find_mut(*id));
        let mut is_pinned = vec![false; sets.len()];
        pins.iter().for_each(|pin| is_pinned[sets.find_mut(pin.member) as usize] = true);
        RegisterWebs {
            starts,
            ids,
            is_pinned,
            pinned_units: pins.iter().map(|pin| pin.unit).collect(),
        }
    }

    /// The web of the `place`th register unit of an instruction.
    pub fn web(&self, inst: usize, place: usize) -> Movable {
        let id = self.ids[self.starts[inst] as usize + place];
        Movable { id, is_pinned: self.is_pinned[id as usize] }
    }

    /// All the webs in a register, as one.
    pub fn register(&self, unit: Unit) -> Movable {
        Movable { id: unit.0.into(), is_pinned: self.pinned_units.contains(unit) }
    }
}

/// Each unit of each register operand.
fn units(inst: &Inst) -> impl Iterator<Item = (&Operand, Unit)> {
    let regs = inst.operands.iter().filter_map(|operand| Some((operand, operand.reg()?)));
    regs.flat_map(|(operand, reg)| reg.units().map(move |unit| (operand, unit)))
}

/// The sum before each size, and then the sum of all.
fn running_totals(sizes: impl Iterator<Item = usize>) -> Vec<u32> {
    let mut totals = vec![0];
    for size in sizes {
        totals.push(totals[totals.len() - 1] + size as u32);
    }
    totals
}

struct PinnedValue {
    member: u32,
    unit: Unit,
}

/// Joins each read to the writes that reach it.
struct WebBuilder<'a> {
    code: &'a ParsedFunction<'a>,
    live: &'a GuessedLiveness<'a>,
    /// Its members are the registers that are live into each run, one for the special registers,
    /// and the writes.
    sets: UnionFind<u32>,
    /// By run: the member for the lowest register that is live into it.
    first_members: Vec<u32>,
    /// By unit: the member that it holds now.
    held: Vec<u32>,
    pins: Vec<PinnedValue>,
}

impl<'a> WebBuilder<'a> {
    fn new(code: &'a ParsedFunction, live: &'a GuessedLiveness) -> WebBuilder<'a> {
        let first_members = running_totals(live.live_in.iter().map(RegSet::len));
        let special = first_members[live.live_in.len()];
        let (sets, held) = (UnionFind::new(special as usize + 1), vec![special; Unit::COUNT]);
        WebBuilder { code, live, sets, first_members, held, pins: Vec::new() }
    }

    /// The registers that are live into a run, each with its member.
    fn members(&self, run: RunId) -> impl Iterator<Item = (Unit, u32)> + use<'a> {
        self.live.live_in[run.index()].iter().zip(self.first_members[run.index()]..)
    }

    fn enter(&mut self, run: RunId) {
        self.members(run).for_each(|(unit, member)| self.held[unit.index()] = member);
        if run.index() == 0 {
            let mut inputs = self.live.accesses.inputs.clone();
            inputs.intersect(&self.live.live_in[0]);
            // A register that hardware does not fill in holds no value to mix up.
            if let Some(count) = self.code.function.declared.preloaded_sgprs {
                let mut preloaded = RegSet::from(WORK_ITEM_IDS);
                preloaded.scalars = UnitSet::below(count.min(Unit::VCC_LO.0.into()) as u16);
                inputs.intersect(&preloaded);
            }
            self.pin(inputs.iter());
        }
    }

    /// Fills in the member of each unit of the instruction's operands.
    fn step(&mut self, at: usize, ids: &mut [u32]) {
        let (inst, live) = (&self.code.insts[at], self.live);
        for (id, (_, unit)) in ids.iter_mut().zip(units(inst)) {
            *id = self.held[unit.index()];
        }
        self.pin(live.accesses.unseen_reads(at));
        for (id, (operand, unit)) in ids.iter_mut().zip(units(inst)) {
            // A write that also reads its register goes on with the same web.
            if !operand.is_read() && live.accesses.named.contains(unit) {
                *id = self.sets.new_set();
                self.held[unit.index()] = *id;
            }
        }
        // An index counts from the register that is named.
        let indexes_scalars = Quirks::INDEXES_RESULT | Quirks::INDEXES_SOURCE;
        if inst.marks.contains(Marks::INDEXED) || inst.op.quirks.intersects(indexes_scalars) {
            self.pin(live.accesses.reads(at).chain(live.accesses.writes(at)));
        }
        self.pin(live.accesses.may_writes(at).filter(|&it| live.is_live(it, Moment::after(at))));
    }

    fn leave(&mut self, run: RunId) {
        let (paths, live) = (&self.code.paths, self.live);
        if Some(run) == paths.end && self.code.live_out.is_some() {
            self.pin(live.accesses.at_end.iter());
        }
        for who in [Traveller::Wave, Traveller::Lane] {
            let goes_this_way = |unit: Unit| unit.is_scalar() == (who == Traveller::Wave);
            for next in paths.successors(run, who) {
                for (unit, member) in self.members(next).filter(|&(unit, _)| goes_this_way(unit)) {
                    self.sets.union(self.held[unit.index()], member);
                }
            }
        }
    }

    fn pin(&mut self, units: impl Iterator<Item = Unit>) {
        self.pins.extend(units.map(|unit| PinnedValue { member: self.held[unit.index()], unit }));
    }
}
