//! Which vector writes end the life of the old value: those whose `exec` covers every lane that
//! may be read before it is written again.
//!
//! The lanes that are live in each register flow backwards. A read adds its own lanes, or all if it
//! may look at others, and a write takes its own away. So the two arms of an `if` end a life
//! together, and a lane that has left a loop keeps its value.
//!
//! In most kernels no lane is ever active that was not at the entry. What the others hold is then
//! left out of account, and the instructions that could see it keep their registers instead.

use rustc_hash::{FxHashMap, FxHashSet};

use super::access::Overwrite;
use super::masks::NumberedMasks;
use super::{Budget, Role, Ssa, Tracked};
use crate::algebra::{LaneSet, Terms};
use crate::cfg::{BlockId, InstId, solve};
use crate::isa::{Class, RegSet, Unit, UnitSet};

/// A step is one register on one edge, or one instruction.
const STEPS_PER_FUNCTION: usize = 1 << 20;
const STEPS_PER_INSTRUCTION: usize = 400;

pub struct LaneLives {
    /// The writes under `exec` that leave lanes which are still live.
    pub partial_writes: FxHashSet<(InstId, Unit)>,
    /// By block: the vector registers that have no live lane at its end. One may be live in the
    /// next block all the same, as when a branch skips the arm of an `if` that has no lanes.
    pub dead_at_end: Vec<RegSet>,
    /// See [`Tracked::pins_crossing_lanes`].
    pub ignores_idle_lanes: bool,
}

/// By column of the tracked units: the lanes that may yet be read.
type LiveLanes = Vec<LaneSet>;

struct LaneLiveness<'s, 'a> {
    ssa: &'s Ssa<'a>,
    tracked: &'s Tracked,
    masks: NumberedMasks,
    /// By block. Empty until it has been visited.
    at_start: Vec<LiveLanes>,
    /// The lanes that may ever be active.
    universe: LaneSet,
    lives: LaneLives,
    budget: Budget,
}

/// `None` if that takes too long to find out. The masks of `ssa` have the terms of `masks`.
pub fn lane_lives(ssa: &Ssa, tracked: &Tracked, mut masks: NumberedMasks) -> Option<LaneLives> {
    let flow = &ssa.code.flow;
    let universe = lanes_of_entry(ssa, &mut masks.terms).unwrap_or(LaneSet::ALL);
    let mut liveness = LaneLiveness {
        ssa,
        tracked,
        masks,
        at_start: vec![LiveLanes::new(); flow.len()],
        universe,
        lives: LaneLives {
            partial_writes: FxHashSet::default(),
            dead_at_end: vec![RegSet::default(); flow.len()],
            ignores_idle_lanes: universe != LaneSet::ALL,
        },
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
    if liveness.budget.is_spent() { None } else { Some(liveness.lives) }
}

/// The lanes with which a kernel starts, if no vector instruction runs in any other.
fn lanes_of_entry(ssa: &Ssa, terms: &mut Terms) -> Option<LaneSet> {
    if !ssa.contract.kernel {
        return None;
    }
    let entered = ssa.lanes_at(terms, ssa.code.start(BlockId::new(0)))?;
    for &block in &ssa.code.flow.order {
        let mut is_checked = false;
        for id in ssa.code.ids_in(block) {
            let inst = ssa.inst(id);
            if !is_checked && inst.class() != Class::Scalar && inst.reads.contains(Unit::EXEC_LO) {
                let active = ssa.lanes_at(terms, ssa.code.position(id))?;
                if !terms.is_subset(active, entered) {
                    return None;
                }
                is_checked = true;
            }
            is_checked &= !(inst.writes | ssa.contract.may_write(inst)).intersects(UnitSet::EXEC);
        }
    }
    Some(entered)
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
                let is_whole = tracked.vectors.contains(unit);
                live[tracked.column(unit)] = if is_whole { self.universe } else { LaneSet::ALL };
            }
        }
        for next in ssa.code.flow.successors(block) {
            self.add_edge(block, next, &mut live);
        }
        let is_dead = |&unit: &Unit| live[tracked.column(unit)] == LaneSet::NONE;
        self.lives.dead_at_end[block.index()] = tracked.vectors.iter().filter(is_dead).collect();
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
        if inst.fills_active_lanes() {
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
                self.lives.partial_writes.insert((id, unit));
            }
        });
        let active = if inst.keeps_to_active_lanes() { active } else { None };
        tracked.other_reads(ssa.contract, inst, &mut |unit, role| {
            let lanes = &mut live[tracked.column(unit)];
            *lanes = match (role, active) {
                (Role::Operand(_), Some(active)) => terms.union(*lanes, active),
                _ if tracked.vectors.contains(unit) => self.universe,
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
