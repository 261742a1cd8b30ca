//! What is known of a function's values: their terms, where they are held, and when.

mod cursor;
mod paths;
mod ranges;
mod trace;

pub use cursor::Cursor;
pub use paths::Paths;
pub use ranges::{Ranges, Span, merged};
pub use trace::{DefId, Trace};

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::algebra::{Facts, Term, Terms, execute_for, is_pure};
use crate::contract::Contract;
use crate::hazard::{self, InFlight};
use crate::ir::{Holding, Liveness, Loops, Origin, ValueGraph, ValueId};
use crate::isa::{
    BlockId, Class, Flow, Format, Generation, Inst, LaneMove, Operation, Target, Unit, UnitSet,
    Value,
};

/// How many scalar instructions on an unread SCC may still save a compare.
const SCC_REACH: usize = 8;

/// One state of a function's code, with its graphs. It is built once and never updated.
pub struct View<'a> {
    pub contract: &'a Contract,
    pub target: Target,
    pub insts: &'a [&'a Inst],
    pub flow: &'a Flow,
    pub loops: Loops,
    pub live: Liveness,
    pub graph: ValueGraph,
    /// By instruction.
    pub in_flight: Vec<InFlight>,
    /// The units that new instructions may write.
    pub writable: UnitSet,
    /// `s_set_vgpr_msb` occurs, so what a new vector instruction names would depend on its place.
    pub selects_vector_banks: bool,
    first_vector_read: OnceCell<[usize; Unit::SCALARS]>,
    /// By value.
    numbers: Vec<Number>,
}

/// A value number.
#[derive(Clone, Copy)]
struct Number {
    term: Term,
    /// The term was known before this value was made.
    repeats: bool,
}

impl<'a> View<'a> {
    /// The view, and the terms of its values.
    pub fn new(contract: &'a Contract, insts: &'a [&'a Inst], flow: &'a Flow) -> (View<'a>, Terms) {
        let (loops, live) = (Loops::new(flow), Liveness::new(contract, insts, flow));
        let graph = ValueGraph::new(contract, insts, flow, &live, &loops);
        let mut view = View {
            contract,
            target: contract.target,
            insts,
            flow,
            loops,
            live,
            numbers: Vec::with_capacity(graph.len()),
            graph,
            selects_vector_banks: contract.target.generation == Generation::Gfx125
                && insts
                    .iter()
                    .any(|inst| inst.op.format == Format::Sopp && inst.op.name == "s_set_vgpr_msb"),
            first_vector_read: OnceCell::new(),
            in_flight: hazard::in_flight(contract.target, insts, flow),
            writable: contract.writable(insts.iter().copied()),
        };
        let terms = view.number_values();
        (view, terms)
    }

    /// Values come after all that they are made from, but for the phis of loops, which are opaque.
    fn number_values(&mut self) -> Terms {
        let mut terms = Terms::with_capacity(self.graph.len());
        let exec = self.contract.kernel.then(|| terms.active_exec(self.target.mask_units()));
        let mut phis: FxHashMap<(BlockId, SmallVec<[Term; 2]>), Term> = FxHashMap::default();
        let mut inputs = [Term::ZERO; Unit::SCALARS];
        let mut computed = (None, None, Term::ZERO);
        for value in self.graph.values() {
            let def = self.graph.def(value);
            let known = match def.origin {
                Origin::Entry => exec
                    .zip(UnitSet::EXEC.iter().position(|unit| unit == def.unit))
                    .map(|(exec, half)| exec[half]),
                Origin::Phi(block) if self.loops.headed_by(block).is_none() => {
                    let options: SmallVec<_> =
                        self.graph.merged(value).map(|option| self.term(option)).collect();
                    Some(match options.iter().all(|&option| option == options[0]) {
                        true => options[0],
                        false => *phis
                            .entry((block, options))
                            .or_insert_with_key(|(_, options)| terms.choice(options)),
                    })
                }
                Origin::Result(at) if self.is_pure(at as usize) => {
                    if computed.0 != Some(at) {
                        for (input, _) in self.graph.inputs(at as usize) {
                            inputs[self.graph.def(input).unit.index()] = self.term(input);
                        }
                        let (inst, first_new) = (self.insts[at as usize], terms.next());
                        computed = (
                            Some(at),
                            execute_for(
                                &mut terms,
                                inst,
                                self.target,
                                self.may_use_scc(at as usize),
                                |unit| inputs[unit.index()],
                            ),
                            first_new,
                        );
                    }
                    computed
                        .1
                        .iter()
                        .flatten()
                        .find(|result| result.0 == def.unit)
                        .map(|result| result.1)
                }
                _ => None,
            };
            let repeats = known.is_some_and(|term| term < computed.2 || terms.bits(term).is_some());
            self.numbers.push(Number {
                term: known.unwrap_or_else(|| terms.input(Facts::of_unit(def.unit))),
                repeats,
            });
        }
        terms
    }

    /// Whether the SCC that instruction `at` leaves is read, or is next written by something that
    /// is.
    fn may_use_scc(&self, at: usize) -> bool {
        let is_read = |at: usize| {
            self.graph.results(at).any(|value| {
                self.graph.def(value).unit == Unit::SCC && self.graph.def(value).reads > 0
            })
        };
        let mut following = self.graph.busy(at + 1..self.insts.len()).take(SCC_REACH);
        is_read(at)
            || following
                .find(|&next| self.insts[next].writes.contains(Unit::SCC))
                .is_some_and(is_read)
    }

    pub fn term(&self, value: ValueId) -> Term {
        self.numbers[value.index()].term
    }

    /// Whether a result is a constant, or a value that the function has had before.
    pub fn repeats(&self, value: ValueId) -> bool {
        self.numbers[value.index()].repeats
    }

    pub fn is_pure(&self, at: usize) -> bool {
        is_pure(self.insts[at], self.target)
    }

    /// Whether instruction `at` may go once its scalar results are not needed.
    pub fn is_removable(&self, at: usize) -> bool {
        self.is_pure(at)
            || matches!(LaneMove::of(self.insts[at], self.target), Some(LaneMove::Read { .. }))
    }

    /// Whether instruction `at` is pure and only copies a register or sets a constant.
    pub fn is_move(&self, at: usize) -> bool {
        let moves =
            self.insts[at].op.meaning.is_some_and(|meaning| meaning.operation == Operation::Move);
        moves && self.is_pure(at) && self.insts[at].operands[0].value != Value::Null
    }

    /// The scalar units that any instruction may take an operand from. The others have uses of
    /// their own, or may change behind the program's back.
    pub fn readable(&self) -> UnitSet {
        self.target.sgprs() | UnitSet::VCC | UnitSet::M0 | self.target.exec().set()
    }

    /// The units that a write just before instruction `at` would take from a memory instruction.
    pub fn reserved(&self, at: usize) -> UnitSet {
        self.in_flight[at].results | self.in_flight[at].sources
    }

    /// The scalar units that a vector instruction may have read before instruction `at` runs.
    pub fn read_by_vectors(&self, at: usize) -> UnitSet {
        let firsts = self.first_vector_read.get_or_init(|| {
            let mut firsts = [usize::MAX; Unit::SCALARS];
            for at in self
                .graph
                .busy(0..self.insts.len())
                .filter(|&at| self.insts[at].class() == Class::Vector)
            {
                let first = if self.loops.depth(self.flow.block_of(at)) > 0 { 0 } else { at };
                self.insts[at]
                    .reads
                    .iter()
                    .for_each(|unit| firsts[unit.index()] = firsts[unit.index()].min(first));
            }
            firsts
        });
        self.graph.units.iter().filter(|unit| firsts[unit.index()] < at).collect()
    }

    /// What the units hold at the start of a block.
    pub fn entering(&self, block: BlockId) -> Holding {
        let mut holding = [None; Unit::SCALARS];
        self.graph.enter(block, &mut holding);
        holding
    }

    /// Stops before each reachable instruction that has to do with a scalar register other than
    /// the `exec` that it runs under, in reverse post-order.
    pub fn walk(&self, mut visit: impl FnMut(&Cursor)) {
        let mut cursor =
            Cursor { view: self, block: BlockId::new(0), at: 0, holding: [None; Unit::SCALARS] };
        for &block in &self.flow.order {
            let mut stops = self.graph.busy(self.flow.range(block)).peekable();
            if stops.peek().is_some() {
                self.graph.enter(block, &mut cursor.holding);
            }
            for at in stops {
                (cursor.block, cursor.at) = (block, at);
                visit(&cursor);
                self.graph.step(at, &mut cursor.holding);
            }
        }
    }
}
