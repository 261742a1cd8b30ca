//! Follows every path from an instruction that opens a window until the window has closed.

use super::code::{HazardCode, Step, union};
use super::context::{Context, EntryKind};
use super::row::{Between, Clock, InstPair, RuleRow, WindowEnd};
use super::{Hazard, Rule, matrix, windows};
use crate::cfg::{BlockId, InstId, Place};
use crate::isa::{Reg, Traits};

/// How many instructions the search for windows strides over at once.
const STRIDE: usize = 8;
/// Where these are not, each instruction of the text is at least one wait state further on.
const DETOURS: Traits = Traits::OPAQUE.union(Traits::LABEL).union(Traits::ENDS_BLOCK);

/// How many more instructions may be visited.
pub(super) struct WalkBudget {
    steps: usize,
    is_closed: bool,
}

impl WalkBudget {
    /// Compiled code takes fewer than ten.
    const STEPS_PER_INSTRUCTION: usize = 128;
    const SPARE_STEPS: usize = 1 << 20;

    /// One that no grant can fill.
    pub const NONE: WalkBudget = WalkBudget { steps: 0, is_closed: true };

    pub fn for_function(instructions: usize) -> WalkBudget {
        let steps = instructions * WalkBudget::STEPS_PER_INSTRUCTION + WalkBudget::SPARE_STEPS;
        WalkBudget { steps, is_closed: false }
    }

    pub fn grant(&mut self, steps: usize) {
        if !self.is_closed {
            self.steps += steps;
        }
    }

    pub fn spend(&mut self, steps: usize) {
        self.steps = self.steps.saturating_sub(steps);
    }

    pub fn is_spent(&self) -> bool {
        self.steps == 0
    }
}

/// A row, and the traits of the instructions that may open its window in some function.
#[derive(Clone, Copy)]
struct ActiveRow {
    row: &'static RuleRow,
    openers: Traits,
    opens_at_entry: bool,
}

/// The rows that can find something in a function whose instructions have the `present` traits.
fn active_rows(context: &Context, present: Traits) -> impl Iterator<Item = ActiveRow> {
    let applies = |row: &&RuleRow| {
        row.on.contains(&context.generation())
            && row.only_in.is_none_or(|rules| rules == context.rules)
    };
    windows::ROWS.iter().chain(matrix::ROWS).filter(applies).filter_map(move |row| {
        // A direct load from LDS says itself how long it waits, and must then allow for the code
        // before it.
        let is_at_risk = if row.then == Traits::LDS_DIRECT {
            context.has(Traits::LDS_DIRECT | Traits::UNKNOWN)
        } else {
            present.intersects(row.then | Traits::OPAQUE)
        };
        // These two are padded where they stand, so unseen code would have done so itself.
        let is_self_contained = matches!(row.rule, Rule::InstructionCache | Rule::TableLookup);
        let is_opened_unseen = context.is_strict() && !is_self_contained;
        let unseen =
            if is_opened_unseen { Traits::UNKNOWN | Traits::CALL } else { Traits::empty() };
        let openers = row.first | unseen;
        let opens_at_entry = is_opened_unseen && context.entry != EntryKind::Launch;
        let is_opened = opens_at_entry || present.intersects(openers);
        let is_active = is_at_risk && is_opened;
        is_active.then_some(ActiveRow { row, openers, opens_at_entry })
    })
}

/// The traits of a function's instructions, and of the end of its text if that is reached.
pub(super) fn present_traits(code: HazardCode) -> Traits {
    let last = code.code.flow.last();
    let runs_out = last.index() == 0
        || code.code.first(last).is_some()
        || code.predecessors(last).next().is_some();
    union(code.traits) | if runs_out { Traits::LEAVES } else { Traits::empty() }
}

#[derive(Clone, Copy, Default)]
struct LastVisit {
    walk: u32,
    distance: u8,
}

/// How far a walk has come.
#[derive(Clone, Copy, Default)]
struct Progress {
    distance: u8,
    between: Between,
}

/// A block that is still to be walked, and how the walk comes to it.
struct Fork {
    block: BlockId,
    progress: Progress,
}

/// Only scratch space, kept so that a walk allocates nothing.
#[derive(Default)]
pub(super) struct Walker {
    /// The number of the walk under way.
    walk: u32,
    /// By block, the last walk that came to it, and the least distance at which it did.
    visits: Vec<LastVisit>,
    forks: Vec<Fork>,
    firsts: Vec<Option<InstId>>,
}

/// One window: a row, and the instruction that opened it or `None` for the entry.
#[derive(Clone, Copy)]
struct Window<'a> {
    code: HazardCode<'a>,
    row: &'static RuleRow,
    first: Option<InstId>,
}

impl Walker {
    /// Checks every window of code that has not been edited.
    pub fn check_all(
        &mut self,
        code: HazardCode,
        budget: &mut WalkBudget,
        found: &mut Vec<Hazard>,
    ) {
        let mut strides: Vec<Traits> = code.traits.chunks(STRIDE).map(union).collect();
        // The text ends within the last stride, or right after it.
        if let Some(last) = strides.last_mut() {
            *last |= Traits::LEAVES;
        }
        strides.push(Traits::LEAVES);
        for ActiveRow { row, openers, opens_at_entry } in
            active_rows(code.context, present_traits(code))
        {
            if opens_at_entry {
                self.check(Window { code, row, first: None }, budget, found);
            }
            // Most windows close within straight code that holds nothing at risk.
            let is_short = row.clock == Clock::WaitStates && usize::from(row.window) <= STRIDE;
            let worth_a_look = if is_short { row.then | DETOURS } else { Traits::all() };
            for (stride, pair) in strides.windows(2).enumerate() {
                if !pair[0].intersects(openers) || !(pair[0] | pair[1]).intersects(worth_a_look) {
                    continue;
                }
                for index in stride * STRIDE..code.traits.len().min((stride + 1) * STRIDE) {
                    let is_clear = |ahead: &[Traits]| !union(ahead).intersects(row.then | DETOURS);
                    let ahead = code.traits.get(index + 1..=index + usize::from(row.window));
                    if code.traits[index].intersects(openers)
                        && !(row.clock == Clock::WaitStates && ahead.is_some_and(is_clear))
                    {
                        let first = Some(InstId::new(index));
                        self.check(Window { code, row, first }, budget, found);
                    }
                }
            }
        }
    }

    /// Checks every window that is open at one of these places, or that the instruction there
    /// opens.
    pub fn check_around(
        &mut self,
        code: HazardCode,
        present: Traits,
        places: &[Place],
        budget: &mut WalkBudget,
        found: &mut Vec<Hazard>,
    ) {
        for active in active_rows(code.context, present) {
            for &place in places {
                self.find_openers(code, active, place, budget);
            }
            self.firsts.sort_unstable();
            self.firsts.dedup();
            while let Some(first) = self.firsts.pop() {
                self.check(Window { code, row: active.row, first }, budget, found);
            }
        }
    }

    /// Walks back from a place for the length of the window, and notes what may open one.
    fn find_openers(
        &mut self,
        code: HazardCode,
        active: ActiveRow,
        place: Place,
        budget: &mut WalkBudget,
    ) {
        let row = active.row;
        if let Place::Before(id) = place
            && code.traits_of(id).intersects(active.openers)
        {
            self.firsts.push(Some(id));
        }
        self.walk += 1;
        let mut fork = Fork { block: code.code.block_at(place), progress: Progress::default() };
        let mut next = code.code.above(place);
        loop {
            let mut distance = fork.progress.distance;
            while let Some(id) = next
                && distance < row.window
                && !budget.is_spent()
            {
                budget.spend(1);
                let step = code.step(id);
                if step.is(active.openers) {
                    self.firsts.push(Some(id));
                }
                distance = distance.saturating_add(row.clock.ticks(step, code.generation()));
                next = code.code.previous(id);
            }
            if distance < row.window && !budget.is_spent() {
                if fork.block.index() == 0 && active.opens_at_entry {
                    self.firsts.push(None);
                }
                let progress = Progress { distance, ..Progress::default() };
                self.fork(code.predecessors(fork.block), progress, budget);
            }
            let Some(earlier) = self.forks.pop() else { return };
            next = code.code.last(earlier.block);
            fork = earlier;
        }
    }

    /// Queues the blocks to which this walk has not yet come by so short a way.
    fn fork(
        &mut self,
        blocks: impl Iterator<Item = BlockId>,
        progress: Progress,
        budget: &mut WalkBudget,
    ) {
        let distance = progress.distance;
        for block in blocks {
            budget.spend(1);
            if self.visits.len() <= block.index() {
                self.visits.resize(block.index() + 1, LastVisit::default());
            }
            let visit = &mut self.visits[block.index()];
            if visit.walk != self.walk || distance < visit.distance {
                *visit = LastVisit { walk: self.walk, distance };
                self.forks.push(Fork { block, progress });
            }
        }
    }

    fn check(&mut self, window: Window, budget: &mut WalkBudget, found: &mut Vec<Hazard>) {
        let code = window.code.code;
        let is_opaque = |id| window.code.traits_of(id).intersects(Traits::OPAQUE);
        if !window.code.context.is_strict() && window.first.is_none_or(is_opaque) {
            return;
        }
        self.walk += 1;
        // The jump that brought us here was a wait state.
        let jumped = match window.first {
            Some(id) => window.code.traits_of(id).contains(Traits::CALL),
            None => window.code.context.entry == EntryKind::Call,
        };
        let distance = u8::from(jumped && window.row.clock.counts_jumps());
        let between = Between { is_straight: window.first.is_some(), ..Between::default() };
        let block = window.first.map_or(BlockId::new(0), |id| code.block(id));
        let mut fork = Fork { block, progress: Progress { distance, between } };
        let mut start = window.first.map_or(code.first(block), |id| code.next(id));
        loop {
            if let Some(mut progress) = window.follow(start, &fork, budget, found) {
                progress.between.is_straight = false;
                if window.code.context.is_strict() {
                    // Only the shortest path is walked on, and the others may have had none of it.
                    progress.between = Between::default();
                }
                self.fork(code.flow.successors(fork.block), progress, budget);
            }
            let Some(later) = self.forks.pop() else { return };
            start = code.first(later.block);
            fork = later;
        }
    }
}

impl Window<'_> {
    /// Goes down a block from `start`, to its end if the window stays open.
    fn follow(
        self,
        start: Option<InstId>,
        fork: &Fork,
        budget: &mut WalkBudget,
        found: &mut Vec<Hazard>,
    ) -> Option<Progress> {
        let Window { code, row, first } = self;
        let is_strict = code.context.is_strict();
        let is_from_outside = first.is_none_or(|id| code.traits_of(id).contains(Traits::CALL));
        let Progress { mut distance, mut between } = fork.progress;
        for id in std::iter::successors(start, |&id| code.code.next(id)) {
            if distance >= row.window || budget.is_spent() {
                return None;
            }
            budget.spend(1);
            let step = code.step(id);
            if step.is(Traits::OPAQUE) && !is_strict {
                return None;
            } else if step.is(row.then | Traits::OPAQUE) {
                found.extend(self.judge(step, distance, between));
            }
            // Unknown code and calls open every window afresh. LLVM counts on through a call, as
            // one instruction.
            if step.is(Traits::UNKNOWN) || is_from_outside && step.is(Traits::CALL) {
                return None;
            }
            between.traits |= step.traits;
            if step.is(Traits::TRANS) {
                between.transcendentals = between.transcendentals.saturating_add(1);
            } else if step.is(Traits::MFMA) {
                let result = |id| code.code.inst(id).operands.first()?.reg();
                let overwrites =
                    |new: &Reg| first.and_then(result).is_some_and(|it| it.overlaps(*new));
                between.accumulated = result(id).filter(overwrites).or(between.accumulated);
            } else if is_from_outside && step.is(Traits::SALU_RESULT) {
                between.replaced |= step.inst.writes;
            }
            distance = distance.saturating_add(row.clock.ticks(step, code.generation()));
        }
        if distance >= row.window {
            return None;
        }
        if is_strict && fork.block == code.code.flow.last() {
            found.extend(self.judge(Step::end_of_text(), distance, between));
        }
        Some(Progress { distance, between })
    }

    fn judge(self, then: Step, distance: u8, between: Between) -> Option<Hazard> {
        let Window { code, row, first } = self;
        // LLVM pads for no window across a function's edges, so nothing can count on its length.
        if first.is_none() && then.is_exit() {
            return None;
        }
        let need = (row.need)(&InstPair {
            context: code.context,
            first: first.map_or(WindowEnd::UNSEEN, |id| WindowEnd::at(code.step(id))),
            then: WindowEnd::at(then),
            from_entry: first.is_none(),
            between,
        });
        // A jump is a wait state, and so is the wait that a callee opens with.
        let jumps = row.clock.counts_jumps() && then.is(Traits::LEAVES) && then.id.is_some();
        let on_the_way = if jumps { 1 + u8::from(then.is(Traits::CALL)) } else { 0 };
        let shortfall = need.distance.saturating_sub(distance + on_the_way);
        if shortfall == 0 {
            return None;
        }
        let hazard = Hazard::new(row.rule, then.id, need.units, row.clock.cure(shortfall));
        Some(Hazard { first, shortfall, ..hazard })
    }
}
