//! Carries the state of a rule that counts no distance along every path of a function.
//!
//! A [`Tracker`] solves the whole function once. For a [`super::Monitor`] it then keeps the state
//! at both ends of each block and at a checkpoint every few instructions. After an edit it runs
//! again from the checkpoint above, until it comes to one where the state is what it was.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::code::{HazardCode, Step};
use super::context::{Context, EntryKind};
use super::walk::WalkBudget;
use super::{Basis, Hazard, Reserved, counters, forwarding, memory, scalar, unseen};
use crate::cfg::{self, BlockId, InstId, Place, Position};
use crate::isa::{Class, Generation, Traits};

/// One id in this many has a checkpoint.
const CHECKPOINT_SPACING: usize = 16;
/// A block with more predecessors than this is not joined afresh when one of them changes.
const MAX_REJOINED: usize = 16;

/// What may be under way at some place. The default is that nothing is.
pub(super) trait RuleState: Clone + Default + PartialEq + 'static {
    /// What is supposed of the code that cannot be seen.
    const SUSPECTS: Suspects;
    /// An edit of instructions that have none of these traits changes nothing here.
    const CONCERNS: Traits = Traits::all();

    /// What the calling convention says holds at the entry.
    fn at_entry(_context: &Context) -> Self {
        Self::default()
    }

    /// Runs an instruction, or the end of the text, and reports what it risks.
    fn step(&mut self, context: &Context, step: Step, found: &mut Vec<Hazard>);

    /// The traits that `step` has something to do for in this state, besides unseen code.
    fn heeds(&self) -> Traits {
        Self::CONCERNS
    }

    /// Adds what another path brings, and says whether that was anything new.
    fn merge(&mut self, other: &Self) -> bool;

    /// Supposes the worst of code that cannot be seen.
    fn suspect(&mut self, _context: &Context) {}

    /// Adds the registers that memory instructions own in this state.
    fn reserve(&self, _reserved: &mut Reserved) {}
}

/// Where [`RuleState::suspect`] is called, in a second run whose findings are kept apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Suspects {
    Nothing,
    /// After unknown code, and at the start of a fragment. The calling convention covers the rest.
    UnknownCode,
    /// At the entry of a callee and after a call as well.
    CallsToo,
}

/// The trackers that a function needs.
pub(super) fn trackers(context: &Context) -> Vec<Box<dyn Tracker>> {
    let mut list = Vec::new();
    add::<memory::ScalarLoads>(context, &mut list);
    add::<counters::Counters>(context, &mut list);
    if context.is_strict() && (context.entry != EntryKind::Launch || context.has(Traits::UNKNOWN)) {
        add::<unseen::UnseenAccesses>(context, &mut list);
    }
    match context.generation() {
        Generation::Gfx101 => {
            add::<scalar::LateReads>(context, &mut list);
            add::<memory::AccessesAcrossBranches>(context, &mut list);
        }
        Generation::Gfx11 | Generation::Gfx115 if context.target.lanes == 64 => {
            add::<scalar::MaskReads>(context, &mut list);
            add::<forwarding::RecentWrites>(context, &mut list);
        }
        Generation::Gfx12 => add::<scalar::ReadPairs>(context, &mut list),
        Generation::Gfx125 => add::<memory::ReplaySources>(context, &mut list),
        _ => {}
    }
    list
}

fn add<S: RuleState>(context: &Context, list: &mut Vec<Box<dyn Tracker>>) {
    list.push(Box::new(States::<S>::new(Basis::Code, Traits::empty(), S::at_entry(context))));

    let mut suspected = Traits::UNKNOWN;
    let mut suspects_entry = context.entry == EntryKind::Fallthrough;
    if S::SUSPECTS == Suspects::CallsToo {
        suspected |= Traits::CALL;
        suspects_entry |= context.entry == EntryKind::Call;
    }
    let suspects = context.is_strict() && S::SUSPECTS != Suspects::Nothing;
    if suspects && (suspects_entry || context.has(suspected)) {
        let mut at_entry = S::at_entry(context);
        if suspects_entry {
            at_entry.suspect(context);
        }
        let basis = if context.has(Traits::UNKNOWN) { Basis::UnknownCode } else { Basis::Outside };
        list.push(Box::new(States::new(basis, suspected, at_entry)));
    }
}

/// Runs an instruction as if the cures for what it risks stood before it.
fn step_with_cures<S: RuleState>(
    state: &mut S,
    context: &Context,
    step: Step,
    found: &mut Vec<Hazard>,
) {
    if !context.is_strict() {
        match step.inst.class() {
            // It may be any wait.
            Class::Unknown => return *state = S::default(),
            // Compilers leave it to the handler to wait.
            Class::Trap => return,
            _ => {}
        }
    }
    let (before, mut risks) = (state.clone(), Vec::new());
    state.step(context, step, &mut risks);
    risks.retain(|hazard| context.admits(hazard));
    if !risks.is_empty() {
        *state = before;
        for inst in risks.iter().flat_map(|hazard| hazard.cure.insts(context.target)) {
            state.step(context, Step::unplaced(&inst), &mut Vec::new());
        }
        state.step(context, step, &mut Vec::new());
    }
    found.append(&mut risks);
}

/// One rule's states throughout a function.
pub(super) trait Tracker {
    /// Runs the whole function to a fixed point. `keep` says whether edits will follow.
    fn solve(&mut self, code: HazardCode, keep: bool, found: &mut Vec<Hazard>);

    fn concerns(&self) -> Traits;

    /// Brings the states up to date after edits at these places, and reports what it meets.
    fn update(
        &mut self,
        code: HazardCode,
        places: &[Place],
        budget: &mut WalkBudget,
        found: &mut Vec<Hazard>,
    );

    /// Keeps what the updates changed.
    fn commit(&mut self);

    /// Takes it back.
    fn discard(&mut self);

    fn reserve(&self, code: HazardCode, place: Place, reserved: &mut Reserved);
}

/// Where a state is kept.
#[derive(Clone, Copy)]
enum StateCell {
    Entering(BlockId),
    Leaving(BlockId),
    /// Before the instruction.
    Checkpoint(InstId),
}

struct States<S> {
    basis: Basis,
    /// The worst is supposed after instructions with these traits.
    suspected: Traits,
    at_entry: S,
    /// By block.
    entering: Vec<Option<S>>,
    leaving: Vec<Option<S>>,
    /// By id, divided by [`CHECKPOINT_SPACING`].
    checkpoints: Vec<Option<S>>,
    /// What the cells held before the uncommitted updates.
    undo: Vec<(StateCell, Option<S>)>,
}

/// The place of the checkpoint within each group of ids is scattered. Unrolled code repeats itself,
/// and so do the deletions in it, which would otherwise take every checkpoint.
fn has_checkpoint(id: InstId) -> bool {
    let scattered = FxBuildHasher.hash_one(id.index() / CHECKPOINT_SPACING) as usize;
    id.index() % CHECKPOINT_SPACING == scattered % CHECKPOINT_SPACING
}

/// A place from which a tracker must run again. The earliest in the flow of control goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Restart {
    rank: Option<u32>,
    block: BlockId,
    position: Position,
    /// The instruction just above the place.
    above: Option<InstId>,
}

impl<S: RuleState> States<S> {
    fn new(basis: Basis, suspected: Traits, at_entry: S) -> States<S> {
        States {
            basis,
            suspected,
            at_entry,
            entering: Vec::new(),
            leaving: Vec::new(),
            checkpoints: Vec::new(),
            undo: Vec::new(),
        }
    }

    fn cell(&mut self, cell: StateCell) -> &mut Option<S> {
        match cell {
            StateCell::Entering(block) => &mut self.entering[block.index()],
            StateCell::Leaving(block) => &mut self.leaving[block.index()],
            StateCell::Checkpoint(id) => {
                let slot = id.index() / CHECKPOINT_SPACING;
                if self.checkpoints.len() <= slot {
                    self.checkpoints.resize(slot + 1, None);
                }
                &mut self.checkpoints[slot]
            }
        }
    }

    /// Stores a state so that it can be taken back, and says whether that changed anything.
    fn store(&mut self, cell: StateCell, state: &S) -> bool {
        if self.cell(cell).as_ref() == Some(state) {
            return false;
        }
        let old = self.cell(cell).replace(state.clone());
        self.undo.push((cell, old));
        true
    }

    #[inline]
    fn run(&self, state: &mut S, code: HazardCode, id: InstId, found: &mut Vec<Hazard>) {
        let traits = code.traits_of(id);
        if traits.intersects(state.heeds() | Traits::OPAQUE) {
            if code.context.assumes_cures {
                step_with_cures(state, code.context, code.step(id), found);
            } else {
                state.step(code.context, code.step(id), found);
            }
            if traits.intersects(self.suspected) {
                state.suspect(code.context);
            }
        }
    }

    fn end_block(state: &mut S, code: HazardCode, block: BlockId, found: &mut Vec<Hazard>) {
        if block == code.code.flow.last() && code.context.is_strict() {
            state.step(code.context, Step::end_of_text(), found);
        }
    }

    fn mark_basis(&self, findings: &mut [Hazard]) {
        if self.basis != Basis::Code {
            findings.iter_mut().for_each(|hazard| hazard.basis = self.basis);
        }
    }

    /// The nearest kept state at or above `from`, and the instruction that it comes before.
    fn kept_above(
        &self,
        code: HazardCode,
        block: BlockId,
        from: Option<InstId>,
    ) -> (S, Option<InstId>) {
        for id in std::iter::successors(from, |&id| code.code.previous(id)) {
            if has_checkpoint(id)
                && let Some(Some(state)) = self.checkpoints.get(id.index() / CHECKPOINT_SPACING)
            {
                return (state.clone(), Some(id));
            }
        }
        (self.entering[block.index()].clone().unwrap_or_default(), code.code.first(block))
    }

    /// Runs from above a restart until the state is what it was. Gives the position where it
    /// stopped, and whether the block now leaves another state.
    fn rerun(
        &mut self,
        code: HazardCode,
        restart: &Restart,
        budget: &mut WalkBudget,
        found: &mut Vec<Hazard>,
    ) -> (Position, bool) {
        let (mut state, start) = self.kept_above(code, restart.block, restart.above);
        for id in std::iter::successors(start, |&id| code.code.next(id)) {
            if has_checkpoint(id) {
                budget.spend(CHECKPOINT_SPACING);
                let position = code.code.position(id);
                let has_changed = self.store(StateCell::Checkpoint(id), &state);
                if !has_changed && position > restart.position || budget.is_spent() {
                    return (position.previous(), false);
                }
            }
            self.run(&mut state, code, id, found);
        }
        budget.spend(1);
        Self::end_block(&mut state, code, restart.block, found);
        (code.code.end(restart.block), self.store(StateCell::Leaving(restart.block), &state))
    }

    /// The state that enters `block` now that another leaves `from`.
    ///
    /// Around a loop states only grow, so that the updates come to an end. A fact that has ceased
    /// to hold may therefore linger there until the function is solved again.
    fn rejoined(&self, code: HazardCode, from: BlockId, block: BlockId) -> S {
        let leaving = |block: BlockId| self.leaving[block.index()].as_ref();
        let mut state = S::default();
        if code.code.flow.is_back_edge(from, block)
            || code.predecessors(block).nth(MAX_REJOINED).is_some()
        {
            for known in
                [self.entering[block.index()].as_ref(), leaving(from)].into_iter().flatten()
            {
                state.merge(known);
            }
        } else {
            for known in code.predecessors(block).filter_map(leaving) {
                state.merge(known);
            }
        }
        state
    }
}

impl<S: RuleState> Tracker for States<S> {
    fn solve(&mut self, code: HazardCode, keep: bool, found: &mut Vec<Hazard>) {
        let (flow, known) = (&code.code.flow, found.len());
        // Blocks that the entry does not reach run too: a kernel may have a second entry.
        let unreachable = flow.blocks().filter(|&block| flow.rank(block).is_none());
        let order: Vec<BlockId> = unreachable.chain(flow.order.iter().copied()).collect();
        let mut entering = vec![S::default(); flow.len()];
        entering[0] = self.at_entry.clone();
        self.leaving = vec![None; if keep { flow.len() } else { 0 }];

        let transfer = |block: BlockId, entering: &S| {
            let mut state = entering.clone();
            for id in code.code.ids_in(block) {
                if keep && has_checkpoint(id) {
                    *self.cell(StateCell::Checkpoint(id)) = Some(state.clone());
                }
                self.run(&mut state, code, id, found);
            }
            Self::end_block(&mut state, code, block, found);
            if keep {
                self.leaving[block.index()] = Some(state.clone());
            }
            state
        };
        cfg::solve(&order, &mut entering, |block| flow.successors(block), transfer, S::merge);
        if keep {
            self.entering = entering.into_iter().map(Some).collect();
        }
        self.mark_basis(&mut found[known..]);
    }

    fn concerns(&self) -> Traits {
        S::CONCERNS
    }

    fn update(
        &mut self,
        code: HazardCode,
        places: &[Place],
        budget: &mut WalkBudget,
        found: &mut Vec<Hazard>,
    ) {
        let (flow, known) = (&code.code.flow, found.len());
        let at_place = |&place: &Place| {
            let (block, position) = (code.code.block_at(place), code.code.position_at(place));
            let above = code.code.above(place);
            Reverse(Restart { rank: flow.rank(block), block, position, above })
        };
        let mut restarts: BinaryHeap<Reverse<Restart>> = places.iter().map(at_place).collect();
        while let Some(Reverse(restart)) = restarts.pop()
            && !budget.is_spent()
        {
            let (reached, leaves_anew) = self.rerun(code, &restart, budget, found);
            while restarts.peek().is_some_and(|Reverse(next)| {
                next.block == restart.block && next.position <= reached
            }) {
                restarts.pop();
            }
            if !leaves_anew && !code.code.redirected().any(|block| block == restart.block) {
                continue;
            }
            for block in flow.successors(restart.block) {
                let state = self.rejoined(code, restart.block, block);
                if self.store(StateCell::Entering(block), &state) {
                    let (rank, position) = (flow.rank(block), code.code.start(block));
                    restarts.push(Reverse(Restart { rank, block, position, above: None }));
                }
            }
        }
        self.mark_basis(&mut found[known..]);
    }

    fn commit(&mut self) {
        self.undo.clear();
    }

    fn discard(&mut self) {
        while let Some((cell, old)) = self.undo.pop() {
            *self.cell(cell) = old;
        }
    }

    fn reserve(&self, code: HazardCode, place: Place, reserved: &mut Reserved) {
        // What is only supposed would reserve every register. The check of the edit weighs that.
        if self.basis != Basis::Code {
            return;
        }
        let block = code.code.block_at(place);
        let (mut state, start) = self.kept_above(code, block, code.code.above(place));
        let ids = std::iter::successors(start, |&id| code.code.next(id));
        for id in ids.take_while(|&id| Place::Before(id) != place) {
            self.run(&mut state, code, id, &mut Vec::new());
        }
        state.reserve(reserved);
    }
}

/// Ors each of the listed fields of `$other` into `$state`, and says whether any grew.
macro_rules! merge_fields {
    ($state:ident, $other:ident: $($field:ident),+) => {{
        let before = ($($state.$field,)+);
        $($state.$field |= $other.$field;)+
        before != ($($state.$field,)+)
    }};
}
pub(super) use merge_fields;
