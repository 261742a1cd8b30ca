//! Which vector writes end the life of the old value: those whose `exec` covers every lane that
//! may be read before it is written again.
//!
//! The lanes that are live in each register flow backwards. A read adds its own lanes, or all if it
//! may look at others, and a write takes its own away. So the two arms of an `if` end a life
//! together, and a lane that has left a loop keeps its value.

use rustc_hash::{FxHashMap, FxHashSet};

use super::access::Overwrite;
use super::masks::NumberedMasks;
use super::{Budget, Role, Ssa, Tracked};
use crate::algebra::{LaneSet, Terms};
use crate::cfg::{BlockId, InstId, solve};
use crate::isa::{Class, Unit, UnitSet};

/// A step is one register on one edge, or one instruction.
const STEPS_PER_FUNCTION: usize = 1 << 20;
const STEPS_PER_INSTRUCTION: usize = 400;

/// The writes under `exec` that leave lanes which are still live.
pub type PartialWrites = FxHashSet<(InstId, Unit)>;

/// By column of the tracked units: the lanes that may yet be read.
type LiveLanes = Vec<LaneSet>;

struct LaneLiveness<'s, 'a> {
    ssa: &'s Ssa<'a>,
    tracked: &'s Tracked,
    masks: NumberedMasks,
    /// By block. Empty until it has been visited.
    at_start: Vec<LiveLanes>,
    partial: PartialWrites,
    budget: Budget,
}

/// `None` if that takes too long to find out. The masks of `ssa` have the terms of `masks`.
pub fn partial_writes(ssa: &Ssa, tracked: &Tracked, masks: NumberedMasks) -> Option<PartialWrites> {
    let flow = &ssa.code.flow;
    let mut liveness = LaneLiveness {
        ssa,
        tracked,
        masks,
        at_start: vec![LiveLanes::new(); flow.len()],
        partial: PartialWrites::default(),
        budget: Budget::new(STEPS_PER_FUNCTION + STEPS_PER_INSTRUCTION * ssa.code.input.len()),
    };
    // What flows along an edge depends on the edge, so the solver is told only that it changed.
    let backwards: Vec<BlockId> = flow.order.iter().rev().copied().collect();
    solve(
        &backwards,
        &mut vec![false; flow.len()],
        |block| flow.predecessors(block),
        |block, _| liveness.visit(block),
        |_, &has_changed| has_changed,
    );
    if liveness.budget.is_spent() { None } else { Some(liveness.partial) }
}

impl LaneLiveness<'_, '_> {
    /// Works out what is live at the start of a block, and says whether that is news.
    fn visit(&mut self, block: BlockId) -> bool {
        if self.budget.is_spent() {
            return false;
        }
        let (ssa, tracked) = (self.ssa, self.tracked);
        let mut live = vec![LaneSet::NONE; tracked.column_count()];
        if block == ssa.code.flow.last() {
            for unit in tracked.live_at_end(ssa.contract).iter().filter(|unit| !unit.is_scalar()) {
                live[tracked.column(unit)] = LaneSet::ALL;
            }
        }
        for next in ssa.code.flow.successors(block) {
            self.add_edge(block, next, &mut live);
        }
        let mut exec = None;
        for id in std::iter::successors(ssa.code.last(block), |&id| ssa.code.previous(id)) {
            let inst = ssa.inst(id);
            if (inst.writes | ssa.contract.may_write(inst)).intersects(UnitSet::EXEC) {
                exec = None;
            }
            if inst.class() != Class::Scalar && self.budget.spend(1) {
                self.step_back(id, &mut exec, &mut live);
            }
        }
        // A set that was too large to work out has a new name each time, which must not undo this.
        let known = &mut self.at_start[block.index()];
        for (lanes, &before) in live.iter_mut().zip(known.iter()) {
            *lanes = self.masks.terms.union(*lanes, before);
        }
        std::mem::replace(known, live) != *known
    }

    /// Goes from after an instruction to before it. `exec` remembers the active lanes.
    fn step_back(&mut self, id: InstId, exec: &mut Option<LaneSet>, live: &mut LiveLanes) {
        let (ssa, tracked, terms) = (self.ssa, self.tracked, &mut self.masks.terms);
        let inst = ssa.inst(id);
        let mut active = None;
        if inst.keeps_to_active_lanes() {
            *exec = exec.or_else(|| ssa.lanes_at(terms, ssa.code.position(id)));
            active = *exec;
        }
        tracked.other_writes(ssa.contract, inst, &mut |unit, overwrite| {
            let lanes = &mut live[tracked.column(unit)];
            *lanes = match (overwrite, active) {
                (Overwrite::Whole, _) => LaneSet::NONE,
                (Overwrite::Active, Some(active)) => terms.difference(*lanes, active),
                _ => *lanes,
            };
            if overwrite == Overwrite::Active && *lanes != LaneSet::NONE {
                self.partial.insert((id, unit));
            }
        });
        tracked.other_reads(ssa.contract, inst, &mut |unit, role| {
            let lanes = &mut live[tracked.column(unit)];
            *lanes = match (role, active) {
                (Role::Operand(_), Some(active)) => terms.union(*lanes, active),
                _ => LaneSet::ALL,
            };
        });
    }

    /// Adds to what is live at the end of `from` what is live at the start of `to`.
    fn add_edge(&mut self, from: BlockId, to: BlockId, live: &mut LiveLanes) {
        let (ssa, NumberedMasks { terms, first_terms }) = (self.ssa, &mut self.masks);
        self.budget.spend(live.len() - Unit::SCALARS);
        let empty = ssa.empty_on_edge(terms, from, to);
        let exec =
            ssa.lanes_at(terms, ssa.code.end(from)).zip(ssa.lanes_at(terms, ssa.code.start(to)));
        // What happens from `to` on is not yet decided, and on a back edge is the next trip's.
        let translate = |terms: &mut Terms, lanes: LaneSet| {
            let first_term = first_terms[to.index()];
            let Some((leaving, arriving)) = exec else {
                return terms.forget_since(lanes, first_term);
            };
            let parts = [terms.intersection(lanes, arriving), terms.difference(lanes, arriving)];
            let [active, inactive] = parts.map(|part| terms.forget_since(part, first_term));
            let possible = terms.choose_lanes(leaving, active, inactive);
            terms.difference(possible, empty)
        };
        let mut translated = FxHashMap::default();
        for (lanes, &needed) in live.iter_mut().zip(&self.at_start[to.index()]) {
            if needed != LaneSet::NONE {
                let needed = *translated.entry(needed).or_insert_with(|| translate(terms, needed));
                *lanes = terms.union(*lanes, needed);
            }
        }
    }
}
