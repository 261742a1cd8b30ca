//! The value graph: the scalar registers of a function in SSA form.
//!
//! Its nodes are the instructions, the end of the text, and the values; an edge leads from a value
//! to what reads it. Every write makes a new value, even a copy. Where paths bring a live unit
//! different values there is a phi; a dead unit holds no value there.

use std::num::NonZeroU32;
use std::ops::Range;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::{Liveness, Loops};
use crate::algebra::is_pure;
use crate::contract::Contract;
use crate::isa::{BlockId, Class, Flow, Inst, Unit, UnitSet};

/// Values are numbered in the order in which a walk in reverse post-order meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(NonZeroU32);

impl ValueId {
    fn new(index: u32) -> ValueId {
        ValueId(NonZeroU32::MIN.saturating_add(index))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Entry,
    Phi(BlockId),
    /// Written by the instruction at this index.
    Result(u32),
    /// Written or left alone by the call or barrier at this index.
    Survivor(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Def {
    pub unit: Unit,
    pub origin: Origin,
    /// An instruction that is not pure needs it in this very unit.
    pub pinned: bool,
    /// How many edges leave it.
    pub reads: u32,
}

/// How a value is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// As this operand of the instruction at this index.
    Operand(u32, u8),
    /// Without being named. Of such readers that are not pure, the graph has only the first.
    Implicit(u32),
    /// It flows into this phi or survivor.
    Merge(ValueId),
}

/// The value in each scalar unit at some place.
pub type Holding = [Option<ValueId>; Unit::SCALARS];

pub struct ValueGraph {
    /// Instruction `at` is node `at`. The end of the text comes next, and then the values.
    graph: DiGraph<(), Use>,
    defs: Vec<Def>,
    /// The values that each instruction makes.
    results: Vec<Range<u32>>,
    /// For each instruction and the end, the next that is [`ValueGraph::busy`], or the end.
    next_busy: Vec<u32>,
    /// The units that the function names. The others are never looked at.
    pub units: UnitSet,
    /// The same, as indices.
    columns: Vec<u8>,
    /// A row of the values of `units` for each block's start.
    rows: Vec<Option<ValueId>>,
    row_of: Vec<u32>,
}

impl ValueGraph {
    pub fn new(
        contract: &Contract,
        insts: &[&Inst],
        flow: &Flow,
        live: &Liveness,
        loops: &Loops,
    ) -> ValueGraph {
        let named = insts.iter().filter(|inst| inst.class() != Class::Unknown);
        let units = named
            .fold(UnitSet::EXEC | UnitSet::SCC, |units, inst| units | inst.reads | inst.writes);
        let mut graph = DiGraph::with_capacity(2 * insts.len(), insts.len());
        for _ in 0..=insts.len() {
            graph.add_node(());
        }
        let results = vec![0..0; insts.len()];
        let next_busy = vec![insts.len() as u32; insts.len() + 1];
        let mut this = ValueGraph {
            graph,
            defs: vec![],
            results,
            next_busy,
            units,
            columns: units.iter().map(|unit| unit.0 as u8).collect(),
            rows: vec![],
            row_of: vec![0; flow.len()],
        };

        let mut holding: Holding = [None; Unit::SCALARS];
        let mut exit_row = vec![0; flow.len()];
        let mut phis = Vec::new();
        for &block in &flow.order {
            let mut forward =
                flow.predecessors(block).filter(|&from| !flow.is_back_edge(from, block));
            let mut row = match forward.next() {
                Some(first) => exit_row[first.index()],
                None => {
                    units.iter().for_each(|unit| {
                        holding[unit.index()] = Some(this.define(unit, Origin::Entry))
                    });
                    this.save(&holding)
                }
            };
            this.load(row, &mut holding);
            let mut unsettled = match loops.headed_by(block).map(|found| &found.blocks) {
                None => UnitSet::EMPTY,
                Some(None) => units,
                Some(Some(blocks)) => {
                    blocks.iter().fold(UnitSet::EMPTY, |all, b| all | live.written[b.index()])
                        & units
                }
            };
            for from in forward {
                for (&unit, (one, other)) in this
                    .columns
                    .iter()
                    .zip(this.row(row).iter().zip(this.row(exit_row[from.index()])))
                {
                    if one != other {
                        unsettled |= UnitSet::of(Unit(unit.into()));
                    }
                }
            }
            if !unsettled.is_empty() {
                let needed = live.within(flow, block, flow.range(block).start);
                for unit in unsettled.iter() {
                    holding[unit.index()] =
                        needed.contains(unit).then(|| this.define(unit, Origin::Phi(block)));
                    phis.extend(holding[unit.index()].map(|phi| (block, unit, phi)));
                }
                row = this.save(&holding);
            }
            this.row_of[block.index()] = row;

            let mut exec_is_pinned = false;
            for at in flow.range(block) {
                this.add(contract, at, insts[at], &mut holding, &mut exec_is_pinned);
            }
            exit_row[block.index()] =
                if live.written[block.index()].is_empty() { row } else { this.save(&holding) };
            if block == flow.last() {
                this.pin(insts.len(), contract.at_end(), &holding);
            }
        }
        for at in (0..insts.len()).rev() {
            this.next_busy[at] = this.next_busy[at].min(this.next_busy[at + 1]);
        }
        for (block, unit, phi) in phis {
            let slot = (units & UnitSet::below(unit.0)).len();
            for from in flow.predecessors(block) {
                let value =
                    this.row(exit_row[from.index()])[slot].expect("a live unit holds a value");
                this.connect(value, this.node(phi), Use::Merge(phi));
            }
        }
        this
    }

    fn add(
        &mut self,
        contract: &Contract,
        at: usize,
        inst: &Inst,
        holding: &mut Holding,
        exec_is_pinned: &mut bool,
    ) {
        let (barrier, observed) = (contract.is_barrier(inst), contract.observes(inst));
        if inst.writes.is_empty()
            && UnitSet::EXEC.covers(inst.reads | observed)
            && !names_scalar(inst)
        {
            if !*exec_is_pinned {
                self.pin(at, inst.reads | observed, holding);
                *exec_is_pinned = (inst.reads | observed).covers(contract.target.exec().set());
            }
            return;
        }
        *exec_is_pinned = false;
        self.next_busy[at] = at as u32;
        if !barrier {
            for (index, operand) in
                inst.operands.iter().enumerate().filter(|(_, operand)| operand.is_read())
            {
                for unit in operand.reg().map_or(UnitSet::EMPTY, |reg| reg.set()).iter() {
                    self.read(holding[unit.index()], at, Use::Operand(at as u32, index as u8));
                }
            }
        }
        let implicit = if barrier || inst.reads.is_empty() {
            UnitSet::EMPTY
        } else {
            inst.implicit(contract.target).0
        };
        if is_pure(inst, contract.target) {
            implicit
                .iter()
                .for_each(|unit| self.read(holding[unit.index()], at, Use::Implicit(at as u32)));
        } else {
            self.pin(at, implicit | observed, holding);
        }

        let first = self.defs.len() as u32;
        let uncertain = contract.may_write(inst) & self.units;
        for unit in ((inst.writes & self.units) - uncertain).iter() {
            holding[unit.index()] = Some(self.define(unit, Origin::Result(at as u32)));
        }
        for unit in uncertain.iter() {
            let survivor = self.define(unit, Origin::Survivor(at as u32));
            if let Some(old) = holding[unit.index()].replace(survivor) {
                self.connect(old, self.node(survivor), Use::Merge(survivor));
            }
        }
        self.results[at] = first..self.defs.len() as u32;
    }

    fn define(&mut self, unit: Unit, origin: Origin) -> ValueId {
        self.graph.add_node(());
        self.defs.push(Def { unit, origin, pinned: false, reads: 0 });
        ValueId::new(self.defs.len() as u32 - 1)
    }

    fn read(&mut self, value: Option<ValueId>, at: usize, how: Use) {
        self.connect(value.expect("a live unit holds a value"), NodeIndex::new(at), how);
    }

    fn connect(&mut self, value: ValueId, reader: NodeIndex, how: Use) {
        self.defs[value.index()].reads += 1;
        self.graph.add_edge(self.node(value), reader, how);
    }

    fn pin(&mut self, at: usize, units: UnitSet, holding: &Holding) {
        for unit in (units & self.units).iter() {
            let value = holding[unit.index()];
            if value
                .is_some_and(|value| !std::mem::replace(&mut self.defs[value.index()].pinned, true))
            {
                self.read(value, at, Use::Implicit(at as u32));
            }
        }
    }

    fn save(&mut self, holding: &Holding) -> u32 {
        self.rows.extend(self.columns.iter().map(|&unit| holding[usize::from(unit)]));
        (self.rows.len() / self.columns.len() - 1) as u32
    }

    fn row(&self, row: u32) -> &[Option<ValueId>] {
        &self.rows[row as usize * self.columns.len()..][..self.columns.len()]
    }

    fn load(&self, row: u32, holding: &mut Holding) {
        self.columns
            .iter()
            .zip(self.row(row))
            .for_each(|(&unit, &value)| holding[usize::from(unit)] = value);
    }

    fn node(&self, value: ValueId) -> NodeIndex {
        NodeIndex::new(self.results.len() + 1 + value.index())
    }

    fn value(&self, node: NodeIndex) -> ValueId {
        ValueId::new((node.index() - self.results.len() - 1) as u32)
    }

    pub fn len(&self) -> usize {
        self.defs.len()
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = ValueId> + use<> {
        (0..self.defs.len() as u32).map(ValueId::new)
    }

    pub fn def(&self, value: ValueId) -> Def {
        self.defs[value.index()]
    }

    /// The index of the instruction that surely wrote it.
    pub fn writer(&self, value: ValueId) -> Option<usize> {
        match self.def(value).origin {
            Origin::Result(at) => Some(at as usize),
            _ => None,
        }
    }

    /// The reachable instructions in a range that have to do with a scalar register, other than the
    /// `exec` that they run under.
    pub fn busy(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let next = |at: usize| self.next_busy.get(at).map(|&next| next as usize);
        std::iter::successors(next(range.start), move |&at| next(at + 1))
            .take_while(move |&at| at < range.end)
    }

    /// What instruction `at` writes, in the order of the units.
    pub fn results(&self, at: usize) -> impl DoubleEndedIterator<Item = ValueId> + Clone + use<> {
        self.results[at].clone().map(ValueId::new)
    }

    /// What instruction `at`, or the end of the text, reads.
    pub fn inputs(&self, at: usize) -> impl Iterator<Item = (ValueId, Use)> {
        self.graph
            .edges_directed(NodeIndex::new(at), Incoming)
            .map(|edge| (self.value(edge.source()), *edge.weight()))
    }

    /// What flows into a phi or a survivor.
    pub fn merged(&self, value: ValueId) -> impl Iterator<Item = ValueId> {
        self.graph.neighbors_directed(self.node(value), Incoming).map(|node| self.value(node))
    }

    pub fn uses(&self, value: ValueId) -> impl Iterator<Item = Use> {
        self.graph.edges_directed(self.node(value), Outgoing).map(|edge| *edge.weight())
    }

    /// Fills in what the units hold at the start of a block.
    pub fn enter(&self, block: BlockId, holding: &mut Holding) {
        self.load(self.row_of[block.index()], holding);
    }

    /// Turns what they hold before instruction `at` into what they hold after it.
    pub fn step(&self, at: usize, holding: &mut Holding) {
        self.results(at).for_each(|value| holding[self.def(value).unit.index()] = Some(value));
    }
}

fn names_scalar(inst: &Inst) -> bool {
    inst.operands.iter().any(|operand| operand.reg().is_some_and(|reg| reg.is_scalar()))
}
