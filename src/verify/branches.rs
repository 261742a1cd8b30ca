//! Takes both versions from the end of one block to the start of another.
//!
//! Their branches need not be the same. For each way that they can go, the two must come to one
//! block, and neither may pass an anchor on the way. So a version that is behind *runs ahead* by
//! itself, through arithmetic and through branches whose outcome is known. That one rule proves a
//! branch that was folded, inverted, threaded or aimed past a jump. It proves a dropped skip too,
//! since vector arithmetic changes no vector register while no lane is active.
//!
//! Each version moves on at every edge, so one loops for ever only if the other does.

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};

use super::anchors::{Holder, Mismatch};
use super::machine::Machine;
use super::pairing::{Role, Step};
use super::slots::Slot;
use super::state::State;
use super::{AFTER, BEFORE, SIDES, Side};
use crate::algebra::{LaneSet, Shown, Term};
use crate::cfg::BlockId;
use crate::isa::{Class, Inst, Value};

/// How many steps one version may run by itself.
const MAX_STEPS_AHEAD: usize = 4096;

/// A block that both versions come to, and their state there.
pub struct Edge {
    pub to: BlockId,
    pub state: State,
}

/// One way in which one version may leave a block.
#[derive(Clone, Copy)]
struct Way {
    to: BlockId,
    shown: Shown,
}

/// Whether a way that is known not to be taken is listed too.
#[derive(Clone, Copy, PartialEq)]
enum Ways {
    Possible,
    All,
}

impl Machine<'_> {
    /// The edges out of a block that has just run.
    pub fn leave(&mut self, block: BlockId) -> SmallVec<[Edge; 2]> {
        let pairing = self.pairing;
        let start = self.state.clone();
        let edge = |Way { to, shown }| {
            let mut state = start.clone();
            state.shown = shown;
            Edge { to, state }
        };
        let last = pairing.steps[pairing.flow.range(block)].last().copied();
        let branch = last.filter(|&step| self.role(pairing.inst_of(step)) == Role::Branch);
        let goes_alike = branch.is_none_or(|step| {
            matches!(step, Step::Same(_))
                && !start.differing().intersects(pairing.inst_of(step).reads)
        });
        if branch.is_none() || goes_alike && !self.follows_vectors() {
            let successors = pairing.flow.successors(block);
            return successors.map(|to| edge(Way { to, shown: start.shown })).collect();
        }
        if goes_alike {
            return self.ways(BEFORE, block, Ways::All).into_iter().map(edge).collect();
        }

        let mut edges = SmallVec::<[Edge; 2]>::new();
        for earlier in self.ways(BEFORE, block, Ways::Possible) {
            self.state = edge(earlier).state;
            for later in self.ways(AFTER, block, Ways::Possible) {
                self.state = edge(later).state;
                if let Some(to) = self.meet([earlier.to, later.to]) {
                    edges.push(Edge { to, state: self.state.clone() });
                    continue;
                }
                self.state = edge(later).state;
                edges.extend(self.meet_on_every_way([earlier.to, later.to]).unwrap_or_else(|| {
                    self.note_parting(block);
                    // The run goes on, since this may be the fault of an assumption yet to fall.
                    vec![edge(later)]
                }));
            }
        }
        // A test that led nowhere else should not cost what was known before it.
        if edges.len() > 1 && edges.iter().all(|edge| edge.to == edges[0].to) {
            for Edge { state, .. } in &mut edges {
                state.shown.occupied = start.shown.occupied;
            }
        }
        edges
    }

    /// How one version may leave a block that ends in no anchor.
    fn ways(&mut self, side: Side, block: BlockId, listed: Ways) -> SmallVec<[Way; 2]> {
        let (pairing, shown) = (self.pairing, self.state.shown);
        let following = BlockId::new(block.index() + 1);
        let last = pairing.steps[pairing.flow.range(block)].last().and_then(|it| it.place(side));
        let last = last.map(|at| pairing.inst(side, at));
        let Some(branch) = last.filter(|inst| inst.is_plain_branch(pairing.target)) else {
            return smallvec![Way { to: following, shown }];
        };
        let Some(condition) = branch.branch_condition(pairing.target) else {
            return smallvec![Way { to: pairing.aim(branch), shown }];
        };
        let words = self.terms.pair(Value::Reg(condition.tested), |it| self.state.unit(side, it));
        let test = self.terms.test(condition.tested, words, shown, pairing.target);
        if listed == Ways::All {
            let is_zero = self.terms.negate(test.is_nonzero);
            let is_taken = if condition.taken_if_zero { is_zero } else { test.is_nonzero };
            self.observations.branches.push((block, is_taken));
        }
        // Where no lanes were taken for some, all that is shown from there on would contradict
        // itself.
        let is_pruned = listed == Ways::Possible || test.is_of_no_lanes();
        let known = if is_pruned { self.terms.bits(test.is_nonzero) } else { None };
        let mut ways = SmallVec::new();
        for (to, is_taken) in [(pairing.aim(branch), true), (following, false)] {
            let is_nonzero = is_taken != condition.taken_if_zero;
            if known != Some(u32::from(!is_nonzero)) {
                ways.push(Way { to, shown: self.terms.shown_after(shown, test, is_nonzero) });
            }
        }
        ways
    }

    /// Runs the versions from these blocks to the first that both come to.
    fn meet(&mut self, [earlier, later]: [BlockId; 2]) -> Option<BlockId> {
        let start = self.state.clone();
        let trail = self.run_ahead(BEFORE, earlier, |block| block == later);
        if trail.last() == Some(&later) {
            return Some(later);
        }
        self.state = start;
        let goal = *self.run_ahead(AFTER, later, |block| trail.contains(&block)).last()?;
        let reached = *self.run_ahead(BEFORE, earlier, |block| block == goal).last()?;
        if reached == goal { Some(goal) } else { None }
    }

    /// The same where the earlier version passes branches that may go either way, as it does if
    /// they were dropped for having nothing left between them.
    fn meet_on_every_way(&mut self, [earlier, later]: [BlockId; 2]) -> Option<Vec<Edge>> {
        let flow = self.pairing.earlier_flow.as_ref()?;
        let start = self.state.clone();
        let goals = self.run_ahead(AFTER, later, |_| false);
        let mut waiting = BTreeMap::from([((flow.rank(earlier), earlier), vec![start])]);
        let (mut edges, mut steps_run) = (Vec::new(), 0);
        while let Some(((_, block), states)) = waiting.pop_first() {
            self.join(block, states);
            if goals.contains(&block) {
                if self.run_ahead(AFTER, later, |it| it == block).last() != Some(&block) {
                    return None;
                }
                edges.push(Edge { to: block, state: self.state.clone() });
                continue;
            }
            for Way { to, shown } in self.pass(BEFORE, block, &mut steps_run)? {
                // A loop that only one version has might never end.
                if flow.is_back_edge(block, to) && !goals.contains(&to) {
                    return None;
                }
                let mut state = self.state.clone();
                state.shown = shown;
                waiting.entry((flow.rank(to), to)).or_default().push(state);
            }
        }
        Some(edges)
    }

    /// Runs one version alone, until it comes to a goal or can go no further. Gives the blocks
    /// that it came to.
    fn run_ahead(
        &mut self,
        side: Side,
        mut block: BlockId,
        is_goal: impl Fn(BlockId) -> bool,
    ) -> SmallVec<[BlockId; 8]> {
        let mut trail = smallvec![block];
        let mut steps_run = 0;
        while !is_goal(block)
            && let Some(&[way]) = self.pass(side, block, &mut steps_run).as_deref()
        {
            block = way.to;
            trail.push(block);
        }
        trail
    }

    /// Runs one version alone through a block, if it may, and gives the ways out.
    fn pass(
        &mut self,
        side: Side,
        block: BlockId,
        steps_run: &mut usize,
    ) -> Option<SmallVec<[Way; 2]>> {
        let pairing = self.pairing;
        // What is assumed at a loop's head is checked only on the edges that end there.
        if block == pairing.flow.last() || side == AFTER && pairing.flow.is_head(block) {
            return None;
        }
        let places =
            pairing.steps[pairing.flow.range(block)].iter().filter_map(|it| it.place(side));
        if !places.clone().all(|at| self.is_passable(pairing.inst(side, at))) {
            return None;
        }
        *steps_run += places.clone().count() + 1;
        if *steps_run > MAX_STEPS_AHEAD {
            self.ran_too_far_ahead = true;
            return None;
        }
        places.for_each(|at| self.run_unpaired(side, at));
        self.flush_vectors();
        Some(self.ways(side, block, Ways::Possible))
    }

    fn is_passable(&self, inst: &Inst) -> bool {
        self.role(inst) != Role::Anchor
            || inst.class() == Class::Label && !self.contract.is_barrier(inst)
    }

    fn run_unpaired(&mut self, side: Side, at: u32) {
        let inst = self.pairing.inst(side, at);
        let is_idle = inst.computes_by_lane() && {
            let active = self.active_lanes(side);
            self.terms.is_subset(active, self.state.shown.empty)
        };
        if !is_idle {
            return self.run_alone(side, at, true);
        }
        // A compare or a carry gives 0 for each lane that is not active.
        for unit in inst.writes.iter() {
            self.state.set(side, Slot::of(unit), Term::ZERO);
        }
    }

    /// Records that the versions may part for good at the end of a block.
    pub fn note_parting(&mut self, block: BlockId) {
        let steps = &self.pairing.steps[..self.pairing.flow.range(block).end];
        let at = SIDES.map(|side| steps.iter().rev().find_map(|it| it.place(side)).unwrap_or(0));
        let (values, lanes) = ([Term::ZERO; 2], LaneSet::ALL);
        self.mismatch.get_or_insert(Mismatch { at, holder: Holder::Path, values, lanes });
    }
}
