//! What is known of the masks that lead to `exec`, where paths meet.
//!
//! Where an `if` ends, the algebra can join its masks by itself. At the head of a loop it needs an
//! invariant, such as "this mask holds just the lanes that have left". Those are found here: the
//! strongest are assumed, the masks alone are numbered, and whatever a back edge breaks is
//! weakened.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::numbering::Scope;
use super::{Origin, Reliance, Role, Ssa, User, ValueId};
use crate::algebra::{
    Half, LaneSet, MaskInvariant, OccupiedInvariant, Pair, Path, Regions, Term, Terms,
};
use crate::cfg::{BlockId, InstId, Position};
use crate::isa::{Class, LaneMove, Operation, Unit, UnitSet};

/// After so many attempts, nothing is assumed. Each level of nested loops may take one.
const MAX_ATTEMPTS: usize = 12;

/// What holds at the head of one loop, on every trip.
#[derive(Default)]
pub(super) struct LoopMasks {
    /// A trip may start with other lanes than the first did.
    changes_exec: bool,
    /// Lanes become active that were not on entry.
    widens_exec: bool,
    occupied: OccupiedInvariant,
    invariants: FxHashMap<Unit, MaskInvariant>,
}

/// By loop header. It holds for any values of the same code.
pub(super) type MaskFacts = FxHashMap<BlockId, LoopMasks>;

/// The masks' terms, in a table of their own.
pub(super) struct NumberedMasks {
    pub terms: Terms,
    /// By block: the terms from this one on stand for what happens in it, or later.
    pub first_terms: Vec<Term>,
}

impl Ssa<'_> {
    /// Whether some loop writes `exec`. If none does, there are no invariants to find.
    pub(super) fn has_masks_in_loops(&self) -> bool {
        let has_phi = |id| {
            let header = self.loops[id].header;
            let exec = self.ranges.live_at(Unit::EXEC_LO, self.code.start(header));
            exec.is_some_and(|it| self.graph.def(it.value).origin == Origin::Phi(header))
        };
        self.loops.ids().any(has_phi)
    }

    /// Finds the invariants. It gives the masks new terms, so all values must be built afresh.
    pub(super) fn study_masks(&mut self) -> NumberedMasks {
        let values = self.mask_values();
        let mut facts = MaskFacts::default();
        for &value in &values {
            if let Origin::Phi(block) = self.graph.def(value).origin
                && self.way_into_loop(block).is_some()
            {
                let masks = facts.entry(block).or_default();
                masks.changes_exec = self.reliance == Reliance::Values;
                if !UnitSet::EXEC.contains(self.unit(value)) {
                    masks.invariants.insert(self.unit(value), MaskInvariant::default());
                }
            }
        }
        self.masks = facts;
        for _ in 0..MAX_ATTEMPTS {
            let mut numbered = self.number(&values, Scope::Masks);
            if !self.weaken_invariants(&mut numbered.terms, &values) {
                return numbered;
            }
        }
        self.masks.clear();
        self.number(&values, Scope::Masks)
    }

    /// The masks' terms, by the invariants that the last build found, or else by new ones.
    pub(super) fn number_masks(&mut self) -> NumberedMasks {
        if self.masks.is_empty() {
            return self.study_masks();
        }
        self.number(&self.mask_values(), Scope::Masks)
    }

    /// The values of `exec` and the masks that they are made from, each after its sources.
    fn mask_values(&self) -> Vec<ValueId> {
        let is_exec = |&value: &ValueId| UnitSet::EXEC.contains(self.unit(value));
        let mut work: Vec<ValueId> = self.graph.values().filter(is_exec).collect();
        let mut found: FxHashSet<ValueId> = work.iter().copied().collect();
        while let Some(value) = work.pop() {
            let user = match self.graph.def(value).origin {
                Origin::Phi(_) => User::Value(value),
                Origin::Result(id) if self.makes_masks_from_masks(id) => User::Inst(id),
                _ => continue,
            };
            let sources = self.graph.inputs_of(user).map(|input| input.value);
            work.extend(sources.filter(|&source| found.insert(source)));
        }
        let mut values: Vec<ValueId> = found.into_iter().collect();
        values.sort_by_cached_key(|&value| {
            let point = self.def_point(value);
            (self.code.flow.rank(point.block), point.position, self.unit(value))
        });
        values
    }

    /// Whether it is logic, a move, a select, a spill or a reload.
    pub(super) fn makes_masks_from_masks(&self, id: InstId) -> bool {
        use Operation::{Logic, Move, Not, SaveExec, Select, WriteExec};
        let inst = self.inst(id);
        if inst.class() == Class::Vector {
            let lane = LaneMove::of(inst, self.target).map(LaneMove::lane);
            return lane.is_some_and(|lane| self.tracked.lane_unit(lane).is_some());
        }
        let operation = inst.op.meaning.map(|meaning| meaning.operation);
        matches!(operation, Some(Move | Select | Not | Logic(_) | SaveExec(_) | WriteExec(_)))
            && self.is_pure(id)
    }

    /// The one block from which the loop with this header is entered.
    fn way_into_loop(&self, header: BlockId) -> Option<BlockId> {
        self.loops.sole_entry(&self.code.flow, self.loops.headed_by(header)?)
    }

    /// The active lanes at a position, if `exec` is live there.
    pub(super) fn lanes_at(&self, terms: &mut Terms, position: Position) -> Option<LaneSet> {
        Some(terms.mask_lanes(self.exec_at(position)?, self.target))
    }

    /// The words of `exec` at a position, if it is live there.
    pub(super) fn exec_at(&self, position: Position) -> Option<Pair> {
        let mut words = [Term::ZERO; 2];
        for (word, unit) in words.iter_mut().zip(self.target.exec().units()) {
            *word = self.term(self.ranges.live_at(unit, position)?.value);
        }
        Some(words)
    }

    /// A set that has no lanes when control goes from one block to another.
    pub(super) fn empty_on_edge(&self, terms: &mut Terms, from: BlockId, to: BlockId) -> LaneSet {
        if self.reliance == Reliance::Values {
            return LaneSet::NONE;
        }
        let tested = self.code.last(from).and_then(|last| {
            let condition = self.inst(last).branch_condition(self.target)?;
            let is_taken = to.index() != from.index() + 1;
            let shows_zero = condition.tested == self.target.exec()
                && condition.taken_if_zero == is_taken
                && self.code.flow.successors(from).count() == 2;
            shows_zero.then(|| self.code.position(last))
        });
        tested.and_then(|position| self.lanes_at(terms, position)).unwrap_or(LaneSet::NONE)
    }

    /// The ways into a block, in the order in which its phis have their inputs.
    pub(super) fn paths_into(&self, terms: &mut Terms, block: BlockId, phi: ValueId) -> Rc<[Path]> {
        let mut empty = SmallVec::<[LaneSet; 2]>::new();
        for input in self.graph.inputs_of(User::Value(phi)) {
            if let Role::Incoming(from) = input.role {
                empty.push(self.empty_on_edge(terms, from, block));
            }
        }
        terms.paths(&empty)
    }

    /// The term of a phi at a loop's head, if every trip starts with what the first did.
    pub(super) fn kept_term(&self, header: BlockId, phi: ValueId) -> Option<Term> {
        let is_kept =
            UnitSet::EXEC.contains(self.unit(phi)) && !self.masks.get(&header)?.changes_exec;
        if is_kept { Some(self.incoming_term(phi, self.way_into_loop(header)?)) } else { None }
    }

    /// Tells the algebra the invariants of the phis at a loop's head, which have their terms.
    pub(super) fn describe_loop(&mut self, terms: &mut Terms, header: BlockId, phis: &[ValueId]) {
        let Some(mut masks) = self.masks.remove(&header) else { return };
        self.assume_invariants(terms, &mut masks, header, phis);
        self.masks.insert(header, masks);
    }

    fn assume_invariants(
        &mut self,
        terms: &mut Terms,
        masks: &mut LoopMasks,
        header: BlockId,
        phis: &[ValueId],
    ) -> Option<()> {
        let from = self.way_into_loop(header).expect("only such loops have invariants");
        let entered = self.lanes_at(terms, self.code.end(from))?;
        let outside = terms.complement(entered);
        for (&half, unit) in Half::all(self.target).iter().zip(UnitSet::EXEC.iter()) {
            let phi = phis.iter().find(|&&phi| self.unit(phi) == unit);
            if let (Some(&phi), true) = (phi, masks.changes_exec && !masks.widens_exec) {
                terms.constrain_mask(self.term(phi), half, outside, LaneSet::NONE);
            }
        }
        let active = self.lanes_at(terms, self.code.start(header))?;
        let shown = self.shown_at(header);
        self.shown[header.index()] = masks.occupied.assume(terms, shown, entered, active);
        let on_entry = Regions::new(terms, entered, entered);
        let on_any_trip = Regions::new(terms, entered, active);
        for &phi in phis {
            if let Some(invariant) = masks.invariants.get_mut(&self.unit(phi)) {
                let halves = Half::possible(Some(self.unit(phi)), self.target);
                invariant.allow(terms, self.incoming_term(phi, from), on_entry, halves);
                invariant.describe(terms, self.term(phi), on_any_trip, halves);
            }
        }
        Some(())
    }

    fn incoming_term(&self, phi: ValueId, from: BlockId) -> Term {
        let mut inputs = self.graph.inputs_of(User::Value(phi));
        let input = inputs.find(|input| input.role == Role::Incoming(from));
        self.term(input.expect("a phi has an input from each block").value)
    }

    /// Makes the invariants allow what the back edges bring. True if any had to change.
    fn weaken_invariants(&mut self, terms: &mut Terms, values: &[ValueId]) -> bool {
        let mut facts = std::mem::take(&mut self.masks);
        let mut has_changed = false;
        let origin = |value| self.graph.def(value).origin;
        for phis in values.chunk_by(|&one, &other| origin(one) == origin(other)) {
            if let Origin::Phi(header) = origin(phis[0])
                && let Some(masks) = facts.get_mut(&header)
            {
                match self.weaken(terms, masks, header, phis) {
                    Some(is_weaker) => has_changed |= is_weaker,
                    None => has_changed |= facts.remove(&header).is_some(),
                }
            }
        }
        self.masks = facts;
        has_changed
    }

    /// The same for one loop. `None` if `exec` is not known on some edge.
    fn weaken(
        &self,
        terms: &mut Terms,
        masks: &mut LoopMasks,
        header: BlockId,
        phis: &[ValueId],
    ) -> Option<bool> {
        let flow = &self.code.flow;
        let entered = self.lanes_at(terms, self.code.end(self.way_into_loop(header)?))?;
        let mut is_weaker = false;
        for latch in flow.predecessors(header).filter(|&from| flow.is_back_edge(from, header)) {
            let active = self.lanes_at(terms, self.code.end(latch))?;
            if !masks.changes_exec && active != entered {
                (masks.changes_exec, is_weaker) = (true, true);
            }
            let shown = self.shown_on_edge(terms, latch, header);
            is_weaker |= masks.occupied.allow(terms, shown, active);
            if !masks.widens_exec && !terms.is_subset(active, entered) {
                (masks.widens_exec, is_weaker) = (true, true);
            }
            let regions = Regions::new(terms, entered, active);
            for &phi in phis {
                if let Some(invariant) = masks.invariants.get_mut(&self.unit(phi)) {
                    let word = self.incoming_term(phi, latch);
                    let halves = Half::possible(Some(self.unit(phi)), self.target);
                    is_weaker |= invariant.allow(terms, word, regions, halves);
                }
            }
        }
        Some(is_weaker)
    }
}
