//! A function in SSA form, which stays true while the function is edited.
//!
//! Every write of a register makes a *value*, even a copy, and where paths bring a live register
//! different values there is a phi. Values never leave their registers, so the form needs no
//! translation back. Each has a term of the algebra, and a live range.

mod access;
mod budget;
mod build;
mod dot;
mod graph;
mod holders;
mod idle;
mod lanes;
pub mod live;
mod masks;
mod numbering;
mod ranges;
mod reaching;
mod shown;
mod update;
mod vectors;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use access::{Files, Tracked};
pub use budget::Budget;
pub use dot::dot;
pub use graph::{Origin, Role, Use, User, ValueGraph, ValueId};
pub use holders::Viewpoint;
pub use ranges::{LiveRanges, Segment, Span};
pub use reaching::Point;
pub use shown::Reliance;
pub use update::Updated;

use crate::algebra::{Shown, Term, Terms, has_ordinary_results, has_plain_operands, is_pure};
use crate::cfg::{BlockId, Code, InstId, LoopForest, Place};
use crate::contract::Contract;
use crate::isa::{Format, Inst, LaneMove, LaneOperation, Operation, Target, Unit, UnitSet, Value};
use access::Overwrite;
use holders::HolderIndex;
use lanes::LaneLives;
use masks::MaskFacts;
use numbering::Scope;

pub struct Ssa<'a> {
    pub contract: &'a Contract,
    pub target: Target,
    pub code: Code<'a>,
    pub loops: LoopForest,
    pub reliance: Reliance,
    pub tracked: Tracked,
    pub graph: ValueGraph,
    pub ranges: LiveRanges,
    /// What searches and updates may still spend.
    pub budget: Budget,
    /// For each term that stands for a phi, the first phi that had it.
    phis_by_term: FxHashMap<Term, ValueId>,
    holder_index: HolderIndex,
    /// The same for vector registers, by what their last write gave the active lanes.
    vector_index: HolderIndex,
    masks: MaskFacts,
    /// By block: what holds at its start.
    shown: Vec<Shown>,
    /// The values that have terms.
    scope: Scope,
    /// `None` if any lane may be live anywhere.
    lane_lives: Option<LaneLives>,
    /// Stands for the lanes of a vector register that nothing reads.
    undefined: Term,
    /// The instructions that may change the float mode, in order, if vector code has terms.
    mode_changes: Vec<InstId>,
}

impl<'a> Ssa<'a> {
    /// A function that has no values until it is built.
    pub fn new(contract: &'a Contract, insts: &'a [Inst], reliance: Reliance) -> Ssa<'a> {
        let code = Code::new(insts);
        Ssa {
            contract,
            target: contract.target,
            loops: LoopForest::new(&code.flow),
            code,
            reliance,
            tracked: Tracked::default(),
            graph: ValueGraph::default(),
            ranges: LiveRanges::default(),
            budget: Budget::new(usize::MAX),
            phis_by_term: FxHashMap::default(),
            holder_index: HolderIndex::default(),
            vector_index: HolderIndex::default(),
            masks: MaskFacts::default(),
            shown: Vec::new(),
            scope: Scope::All,
            lane_lives: None,
            undefined: Term::ZERO,
            mode_changes: Vec::new(),
        }
    }

    /// Makes the values of the `tracked` registers afresh, and a new table of their terms. The ids
    /// of instructions stay; those of values, and positions, do not.
    ///
    /// Vector registers can be tracked only from the second time on, as their lives end by `exec`.
    pub fn build(&mut self, mut tracked: Tracked) -> Terms {
        if tracked.has_vectors() {
            let masks = self.number_masks();
            self.lane_lives = lanes::lane_lives(self, &tracked, masks);
            tracked.pins_crossing_lanes =
                self.lane_lives.as_ref().is_some_and(|lives| lives.ignores_idle_lanes);
            let changes_mode = |&id: &InstId| self.contract.may_change_mode(self.inst(id));
            self.mode_changes = self.code.ids().filter(changes_mode).collect();
        }
        // The old tables go first, so that the two never take memory together.
        (self.graph, self.ranges) = Default::default();
        (self.phis_by_term, self.holder_index, self.vector_index) = Default::default();
        self.code.renumber();
        self.tracked = tracked;
        (self.graph, self.ranges) = build::values(self);
        if !self.tracked.has_vectors() {
            self.masks.clear();
            if self.reliance == Reliance::Branches && self.has_masks_in_loops() {
                self.study_masks();
                (self.phis_by_term, self.holder_index) = Default::default();
            }
        }
        let values: Vec<ValueId> = self.graph.values().collect();
        self.number(&values, Scope::All).terms
    }

    /// How much of a unit an instruction replaces, of the lanes that are live.
    fn live_overwrite(&self, id: InstId, unit: Unit, overwrite: Overwrite) -> Overwrite {
        let covers_them = |lives: &LaneLives| !lives.partial_writes.contains(&(id, unit));
        if overwrite == Overwrite::Active && self.lane_lives.as_ref().is_some_and(covers_them) {
            Overwrite::Whole
        } else {
            overwrite
        }
    }

    pub fn inst(&self, id: InstId) -> &'a Inst {
        self.code.inst(id)
    }

    pub fn unit(&self, value: ValueId) -> Unit {
        self.graph.def(value).unit
    }

    pub fn term(&self, value: ValueId) -> Term {
        self.graph.def(value).term
    }

    /// The instruction that surely wrote a value.
    pub fn maker(&self, value: ValueId) -> Option<InstId> {
        match self.graph.def(value).origin {
            Origin::Result(id) => Some(id),
            _ => None,
        }
    }

    pub fn is_read(&self, value: ValueId) -> bool {
        self.graph.def(value).use_count > 0
    }

    /// The results of an instruction that something reads.
    pub fn read_results(&self, id: InstId) -> SmallVec<[ValueId; 4]> {
        self.graph.results(id).filter(|&value| self.is_read(value)).collect()
    }

    /// The value that an instruction leaves in a unit.
    pub fn result_in(&self, id: InstId, unit: Unit) -> Option<ValueId> {
        self.graph.results(id).find(|&value| self.unit(value) == unit)
    }

    /// The value that an instruction reads from a unit.
    pub fn input_in(&self, id: InstId, unit: Unit) -> Option<ValueId> {
        self.graph.inputs(id).map(|input| input.value).find(|&value| self.unit(value) == unit)
    }

    /// Where a value comes into being.
    pub fn def_point(&self, value: ValueId) -> Point {
        match self.graph.def(value).origin {
            Origin::Entry => self.block_start(BlockId::new(0)),
            Origin::Phi(block) => self.block_start(block),
            Origin::Result(id) | Origin::MayDef(id) => {
                Point { block: self.code.block(id), position: self.code.position(id).next() }
            }
        }
    }

    /// Where a use needs its value. A phi needs each at the end of the block that it comes from.
    pub fn use_point(&self, user: User, role: Role) -> Point {
        match (user, role) {
            (_, Role::Incoming(from)) => self.point(Place::End(from)),
            (User::Inst(id), _) => self.point(Place::Before(id)),
            (User::Value(may_def), _) => {
                let Point { block, position } = self.def_point(may_def);
                Point { block, position: position.previous() }
            }
            (User::Exit, _) => self.point(Place::End(self.code.flow.last())),
        }
    }

    /// Where an instruction that is put at a place would find its inputs.
    pub fn point(&self, place: Place) -> Point {
        Point { block: self.code.block_at(place), position: self.code.position_at(place) }
    }

    fn block_start(&self, block: BlockId) -> Point {
        Point { block, position: self.code.start(block) }
    }

    pub fn loop_depth(&self, id: InstId) -> u32 {
        self.loops.depth(self.code.block(id))
    }

    /// Whether it is a scalar instruction that does nothing but compute registers.
    pub fn is_pure(&self, id: InstId) -> bool {
        is_pure(self.inst(id), self.target)
    }

    /// Whether it is pure, and only copies a register or sets a constant.
    pub fn is_move(&self, id: InstId) -> bool {
        let inst = self.inst(id);
        inst.op.meaning.is_some_and(|meaning| meaning.operation == Operation::Move)
            && self.is_pure(id)
            && inst.operands[0].value != Value::Null
    }

    /// Whether it is a vector instruction whose results follow from its inputs, lane by lane.
    pub fn computes_lanes(&self, inst: &Inst) -> bool {
        self.tracked.has_vectors()
            && inst.computes_by_lane()
            && self.tracked.has_all_vectors_of(inst)
            && has_ordinary_results(inst, self.target)
    }

    /// Whether it only copies a register or a constant to the active lanes of another.
    pub fn is_vector_move(&self, id: InstId) -> bool {
        let inst = self.inst(id);
        inst.op.meaning.is_some_and(|it| it.operation == Operation::Lanes(LaneOperation::Move))
            && inst.op.format != Format::Sdwa
            && has_plain_operands(inst)
            && self.computes_lanes(inst)
    }

    /// Whether it is a `v_readfirstlane_b32` of a register that has values.
    pub fn reads_first_lane(&self, inst: &Inst) -> bool {
        self.tracked.has_vectors()
            && inst.first_lane_source().is_some_and(|unit| self.tracked.vectors.contains(unit))
            && has_ordinary_results(inst, self.target)
    }

    /// Whether it does nothing but compute its active lanes and masks of them, whether or not its
    /// registers have values.
    pub fn is_lane_arithmetic(&self, inst: &Inst) -> bool {
        inst.computes_by_lane()
            && has_ordinary_results(inst, self.target)
            && !self.tracked.names_spills(inst)
    }

    /// Whether the values that it makes are all that it does, so that it may go if they may.
    pub fn is_removable(&self, inst: &Inst) -> bool {
        is_pure(inst, self.target)
            || self.computes_lanes(inst)
            || self.reads_first_lane(inst)
            || match LaneMove::of(inst, self.target) {
                Some(LaneMove::Read { .. }) => true,
                Some(LaneMove::Write { to, .. }) => self.tracked.lane_unit(to).is_some(),
                None => false,
            }
    }

    /// The scalar units that any instruction may take an operand from. The others have uses of
    /// their own, or may change behind the program's back.
    pub fn readable(&self) -> UnitSet {
        self.target.sgprs() | UnitSet::VCC | UnitSet::M0 | self.target.exec().set()
    }
}
