//! The values of a function, whatever registers they are in.
//!
//! A web is a set of writes of one register and the reads that they reach, joined wherever a read
//! has more than one write. It is the least that can move to another register on its own.

use petgraph::Direction::Outgoing;
use petgraph::graph::NodeIndex;
use petgraph::unionfind::UnionFind;

use crate::isa::{Class, Inst, Marks, Operand, Unit};
use crate::report::code::Code;
use crate::report::live::{Bank, File, Liveness, bits};

/// The most VGPRs that hardware fills in before a kernel starts.
const WORK_ITEM_IDS: u128 = 0b111;

pub struct Webs {
    /// By instruction: the place in `ids` of the first unit of its first register operand.
    starts: Vec<u32>,
    /// For each unit of each register operand, in order.
    ids: Vec<u32>,
    /// By web: code elsewhere expects it in this register, as an input, an argument or a result.
    pinned: Vec<bool>,
    /// By unit: some web in it is pinned.
    pub pinned_units: Vec<bool>,
}

impl Webs {
    pub fn new(code: &Code) -> Webs {
        let mut starts = Vec::with_capacity(code.insts.len());
        let mut total = 0;
        for inst in &code.insts {
            starts.push(total);
            total += units(inst).count() as u32;
        }
        let ids = vec![0; total as usize];
        let mut webs =
            Webs { starts, ids, pinned: Vec::new(), pinned_units: vec![false; Unit::COUNT] };
        for bank in Bank::all(&code.insts, code.target) {
            webs.add_bank(code, &Liveness::new(code, bank));
        }
        webs
    }

    /// The web of the `place`th register unit of an instruction, and whether it is pinned.
    pub fn at(&self, inst: usize, place: usize) -> (u32, bool) {
        let id = self.ids[self.starts[inst] as usize + place];
        (id, self.pinned[id as usize])
    }

    pub fn len(&self) -> usize {
        self.pinned.len()
    }

    fn add_bank(&mut self, code: &Code, live: &Liveness) {
        let mut builder = Builder::new(code, live);
        for node in code.paths.nodes() {
            builder.enter(node);
            for at in code.paths.range(node) {
                builder.step(at, &mut self.ids[self.starts[at] as usize..]);
            }
            builder.leave(node);
        }
        let Builder { mut sets, pinned, .. } = builder;
        let first = self.pinned.len() as u32;
        self.pinned.resize(first as usize + sets.len(), false);
        for (id, bit) in pinned {
            self.pinned[(first + sets.find_mut(id)) as usize] = true;
            self.pinned_units[live.bank.unit(bit).index()] = true;
        }
        for (id, (_, unit)) in self.ids.iter_mut().zip(code.insts.iter().flat_map(units)) {
            if live.bank.bit(unit).is_some() {
                *id = first + sets.find_mut(*id);
            }
        }
    }
}

/// Each unit of each register operand.
fn units(inst: &Inst) -> impl Iterator<Item = (&Operand, Unit)> {
    let regs = inst.operands.iter().filter_map(|operand| Some((operand, operand.reg()?)));
    regs.flat_map(|(operand, reg)| reg.units().map(move |unit| (operand, unit)))
}

struct Builder<'a> {
    code: &'a Code<'a>,
    live: &'a Liveness,
    /// Its members are the writes, and the registers that are live into each node.
    sets: UnionFind<u32>,
    /// By node: the member for the lowest register that is live into it.
    entries: Vec<u32>,
    /// By bit: the member that the register holds now.
    held: [u32; u128::BITS as usize],
    /// Members, each with its bit.
    pinned: Vec<(u32, usize)>,
}

impl<'a> Builder<'a> {
    fn new(code: &'a Code, live: &'a Liveness) -> Builder<'a> {
        let mut total = 0;
        let mut entries = Vec::with_capacity(live.entering.len());
        for set in &live.entering {
            entries.push(total);
            total += set.count_ones();
        }
        Builder {
            code,
            live,
            sets: UnionFind::new(total as usize),
            entries,
            held: [0; u128::BITS as usize],
            pinned: Vec::new(),
        }
    }

    fn members(&self, node: NodeIndex) -> impl Iterator<Item = (usize, u32)> + use<> {
        bits(self.live.entering[node.index()]).zip(self.entries[node.index()]..)
    }

    fn enter(&mut self, node: NodeIndex) {
        self.members(node).for_each(|(bit, member)| self.held[bit] = member);
        if node.index() == 0 {
            self.pin(self.live.inputs & self.live.entering[0] & self.given());
        }
    }

    /// The registers that may be set at the entry. One that is not holds no value to mix up.
    fn given(&self) -> u128 {
        match (self.code.function.declared.preloaded_sgprs, self.live.bank) {
            (Some(count), Bank { file: File::Scalar, .. }) => !u128::MAX.unbounded_shl(count),
            (Some(_), Bank { first: Unit::V0, .. }) => WORK_ITEM_IDS,
            (Some(_), _) => 0,
            (None, _) => !0,
        }
    }

    fn step(&mut self, at: usize, ids: &mut [u32]) {
        let (inst, bank, step) = (&self.code.insts[at], self.live.bank, self.live.steps[at]);
        if step.reads | step.writes == 0 && inst.class() != Class::Call {
            return;
        }
        let in_bank = || {
            units(inst)
                .enumerate()
                .filter_map(|(place, (operand, unit))| Some((place, operand, bank.bit(unit)?)))
        };
        in_bank()
            .filter(|(_, operand, _)| operand.is_read())
            .for_each(|(place, _, bit)| ids[place] = self.held[bit]);
        self.pin(self.live.handed.get(&at).copied().unwrap_or(0));
        for (place, _, bit) in in_bank().filter(|(_, operand, _)| !operand.is_read()) {
            self.held[bit] = self.sets.new_set();
            ids[place] = self.held[bit];
        }
        // An index counts from the register that is named.
        let indexed = inst.marks.contains(Marks::INDEXED)
            || inst.class() == Class::Effect && inst.op.name.starts_with("s_movrel");
        self.pin(if indexed {
            step.reads | step.writes
        } else {
            self.live.results(inst) & step.after
        });
    }

    fn leave(&mut self, node: NodeIndex) {
        if Some(node) == self.code.paths.end && self.code.live_out.is_some() {
            self.pin(self.live.at_end);
        }
        for next in self.code.paths.neighbors(node, Outgoing, self.live.bank.travel()) {
            for (bit, member) in self.members(next) {
                self.sets.union(self.held[bit], member);
            }
        }
    }

    fn pin(&mut self, set: u128) {
        self.pinned.extend(bits(set).map(|bit| (self.held[bit], bit)));
    }
}
