//! Lays a task's operations between its anchors.
//!
//! Operations go in their order, but for what keeps the carry chains moving. Some processors must
//! wait between the write of a carry and its read, and others stall on any fresh result, so a few
//! chains run side by side, and the work that each needs next fills the gaps of the others.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::allocate::{Pool, RegisterFile};
use super::region::Task;
use crate::algebra::Term;
use crate::edit::{Change, Cost, Editor};
use crate::hazard::{self, Cure};
use crate::isa::{Class, Inst};

/// How many tasks, of those that do best at first, are tried at every pacing.
const FINALISTS: usize = 2;
/// How many operations are looked at for each that is placed.
const MAX_CANDIDATES: usize = 40;
/// How many of the next operations in their order are among those.
const WINDOW: usize = 6;
/// An operation goes ahead of its turn only while so many VGPRs are free.
const SPARE_REGISTERS: usize = 4;

#[derive(Clone, Copy)]
struct Pacing {
    /// How many carries may be live at once.
    chains: usize,
    /// A new chain starts as soon as it can, even ahead of the next link of an older one.
    starts_eagerly: bool,
    /// What must come between the write of a carry and its read.
    gap: Cure,
}

impl Pacing {
    /// The likeliest to do well comes first.
    fn all(editor: &Editor) -> Vec<Pacing> {
        let gap = hazard::between_carries(editor.ssa.target);
        let counts: &[usize] = match gap {
            Cure::WaitStates(_) => &[3, 2, 1],
            Cure::WaitAlu(_) => &[8, 4, 2, 1],
            _ if editor.has_delay_hints() => &[2, 1],
            _ => &[1],
        };
        let mut all = Vec::new();
        for &chains in counts {
            all.push(Pacing { chains, starts_eagerly: false, gap });
            if chains > 1 && gap != Cure::None {
                all.push(Pacing { chains, starts_eagerly: true, gap });
            }
        }
        all
    }
}

pub struct Schedule {
    pub changes: Vec<Change>,
    pub saving: Cost,
}

impl Schedule {
    pub fn gains(&self) -> bool {
        self.saving.is_no_loss() && self.saving.slots > 0
    }
}

struct Scheduler<'s, 'a> {
    editor: &'s Editor<'a>,
    task: &'s Task,
    pacing: Pacing,
    file: RegisterFile<'s, 'a>,
    changes: Vec<Change>,
    cost: Cost,
    /// By word: the operation that makes it.
    makers: FxHashMap<Term, usize>,
    /// By operation: those that read its mask.
    mask_readers: Vec<SmallVec<[usize; 1]>>,
    is_done: Vec<bool>,
    /// The first operation that is not done, and the first anchor that is not passed.
    next: usize,
    next_anchor: usize,
    /// The operations that are done and whose masks have readers that are not.
    open_chains: Vec<usize>,
    /// How many slots have gone by.
    clock: i32,
    /// By word: when a vector instruction wrote it.
    written_at: FxHashMap<Term, i32>,
    /// When the last wait for masks was.
    waited_at: i32,
}

/// Schedules for the tasks, which come shortest first. The best comes first, and there are none if
/// the registers run out.
pub fn search(editor: &Editor, tasks: &[Task], pool: &Pool) -> Vec<Schedule> {
    let pacings = Pacing::all(editor);
    let mut schedules: Vec<Schedule> = Vec::new();
    let mut trials = Vec::new();
    for task in tasks {
        let at_best = task.old_cost.slots - task.operations.len() as i32;
        if schedules.iter().any(|known| known.saving.slots >= at_best) {
            break;
        }
        let mut untried = pacings.iter();
        if let Some(schedule) = untried.find_map(|&pacing| lay_out(editor, task, pool, pacing)) {
            trials.push((schedule.saving, task, untried));
            schedules.push(schedule);
        }
    }
    trials.sort_by_key(|&(saving, ..)| Reverse(saving));
    for (_, task, untried) in trials.into_iter().take(FINALISTS) {
        schedules.extend(untried.filter_map(|&pacing| lay_out(editor, task, pool, pacing)));
    }
    schedules.sort_by_key(|schedule| Reverse(schedule.saving));
    schedules
}

/// `None` if the registers or the budget run out.
fn lay_out(editor: &Editor, task: &Task, pool: &Pool, pacing: Pacing) -> Option<Schedule> {
    if !editor.ssa.budget.spend(8 * task.operations.len()) {
        return None;
    }
    let mut scheduler = Scheduler::new(editor, task, pool, pacing);
    while scheduler.next_anchor < task.anchors.len() {
        scheduler.step()?;
    }
    let Scheduler { mut changes, cost, .. } = scheduler;
    changes.extend(task.deleted.iter().map(|&id| Change::Delete(id)));
    Some(Schedule { changes, saving: task.old_cost - cost })
}

impl<'s, 'a> Scheduler<'s, 'a> {
    fn new(editor: &'s Editor<'a>, task: &'s Task, pool: &Pool, pacing: Pacing) -> Self {
        let mut makers = FxHashMap::default();
        let mut mask_readers = vec![SmallVec::new(); task.operations.len()];
        for (index, operation) in task.operations.iter().enumerate() {
            for mask in operation.sources.iter().filter(|source| source.is_mask) {
                if let Some(&maker) = makers.get(&mask.words[0]) {
                    let readers: &mut SmallVec<_> = &mut mask_readers[maker];
                    readers.push(index);
                }
            }
            for word in operation.made().filter(|&word| editor.terms.bits(word).is_none()) {
                makers.entry(word).or_insert(index);
            }
        }
        Scheduler {
            editor,
            task,
            pacing,
            file: RegisterFile::new(editor, task, pool, pacing.chains),
            changes: Vec::new(),
            cost: Cost::default(),
            makers,
            mask_readers,
            is_done: vec![false; task.operations.len()],
            next: 0,
            next_anchor: 0,
            open_chains: Vec::new(),
            clock: 0,
            written_at: FxHashMap::default(),
            waited_at: -1,
        }
    }

    /// Places one operation, or passes one anchor.
    fn step(&mut self) -> Option<()> {
        let anchor = &self.task.anchors[self.next_anchor];
        let is_end = anchor.ids.is_empty();
        let can_pass = anchor.deliveries.iter().all(|it| self.file.has(it.word))
            && (!is_end || self.next == self.task.operations.len());
        let passes_freely = can_pass && !self.file.would_evict(anchor);
        let done = self.task.operations.len() - self.file.operations_left();
        if passes_freely && anchor.due <= done {
            return self.pass_anchor();
        }

        let ready: SmallVec<[usize; 8]> =
            self.candidates().into_iter().filter(|&it| self.is_ready(it)).collect();
        let unhindered = || ready.iter().copied().filter(|&index| self.delay(index) == 0);
        if let Some(index) =
            unhindered().find(|&it| !self.stalls(it)).or_else(|| unhindered().next())
        {
            return self.place(index);
        }
        if passes_freely {
            return self.pass_anchor();
        }
        if let Some(&index) = ready.iter().min_by_key(|&&index| self.delay(index)) {
            return self.place(index);
        }
        if can_pass {
            return self.pass_anchor();
        }
        let mut waiting = (self.next..self.is_done.len()).filter(|&index| !self.is_done[index]);
        let index = waiting.find(|&index| self.has_sources(index))?;
        self.place(index)
    }

    fn opens_chain(&self, index: usize) -> bool {
        let reads_mask = self.task.operations[index].sources.iter().any(|source| source.is_mask);
        !self.mask_readers[index].is_empty() && !reads_mask
    }

    /// The operations that are worth placing now, the most urgent first.
    fn candidates(&self) -> Vec<usize> {
        let is_waiting = |&index: &usize| !self.is_done[index];
        let waiting = || (self.next..self.is_done.len()).filter(is_waiting);
        let next_link = |&maker: &usize| self.mask_readers[maker].iter().copied().find(is_waiting);
        let mut list: Vec<usize> = self.open_chains.iter().filter_map(next_link).collect();
        list.sort_unstable();
        // Chains start in their order, so none can wait for one that has not started.
        let mut opener = None;
        if self.open_chains.len() < self.pacing.chains {
            opener = waiting().take(MAX_CANDIDATES * 2).find(|&index| self.opens_chain(index));
            let place = if self.pacing.starts_eagerly { 0 } else { list.len() };
            list.splice(place..place, opener);
        }
        let place = if self.pacing.chains == 1 { 0 } else { list.len() };
        list.splice(place..place, waiting().take(1));

        let mut seen: FxHashSet<usize> = list.iter().copied().collect();
        let mut visited = 0;
        while visited < list.len() && list.len() < MAX_CANDIDATES {
            let makers =
                self.task.operations[list[visited]].read().filter_map(|it| self.makers.get(&it));
            list.extend(makers.copied().filter(|maker| is_waiting(maker) && seen.insert(*maker)));
            visited += 1;
        }
        list.extend(waiting().take(WINDOW).filter(|index| !seen.contains(index)));
        let has_room = self.file.has_free_vectors(SPARE_REGISTERS);
        list.retain(|&index| {
            if self.opens_chain(index) {
                Some(index) == opener && (self.open_chains.is_empty() || self.file.has_spare_mask())
            } else {
                has_room || index == self.next || !self.file.takes_more_registers(index)
            }
        });
        list
    }

    fn has_sources(&self, index: usize) -> bool {
        self.task.operations[index].read().all(|word| self.file.has(word))
    }

    fn is_ready(&self, index: usize) -> bool {
        self.has_sources(index) && self.editor.may_insert(self.task.place(self.next_anchor))
    }

    /// How many slots of padding an operation would need now.
    fn delay(&self, index: usize) -> i32 {
        let masks = self.task.operations[index].sources.iter().filter(|source| source.is_mask);
        let Some(&written) = masks.filter_map(|mask| self.written_at.get(&mask.words[0])).max()
        else {
            return 0;
        };
        match self.pacing.gap {
            Cure::WaitStates(states) => (written + 1 + i32::from(states) - self.clock).max(0),
            Cure::WaitAlu(_) => i32::from(written > self.waited_at),
            _ => 0,
        }
    }

    /// Whether it reads a result of the instruction before, which costs time where there are hints.
    fn stalls(&self, index: usize) -> bool {
        let data = self.task.operations[index].sources.iter().filter(|source| !source.is_mask);
        let mut words = data.flat_map(|source| &source.words);
        self.editor.has_delay_hints()
            && words.any(|word| self.written_at.get(word) == Some(&(self.clock - 1)))
    }

    fn place(&mut self, index: usize) -> Option<()> {
        let mut insts = self.file.issue(index)?;
        let inst = insts.pop()?;
        insts.into_iter().for_each(|copy| self.insert(copy));
        let padding = match (self.delay(index), self.pacing.gap) {
            (0, _) => None,
            (slots, Cure::WaitStates(_)) => Some(Cure::WaitStates(slots as u8)),
            (_, wait) => Some(wait),
        };
        if let Some(padding) = padding {
            self.waited_at = self.clock;
            self.insert(padding.inst(self.editor.ssa.target)?);
        }
        self.written_at.extend(self.task.operations[index].made().map(|word| (word, self.clock)));
        self.insert(inst);

        self.is_done[index] = true;
        self.next += self.is_done[self.next..].iter().take_while(|&&is_done| is_done).count();
        self.open_chains.push(index);
        let (readers, is_done) = (&self.mask_readers, &self.is_done);
        self.open_chains.retain(|&maker| readers[maker].iter().any(|&reader| !is_done[reader]));
        Some(())
    }

    fn pass_anchor(&mut self) -> Option<()> {
        let copies = self.file.pass(self.next_anchor)?;
        copies.into_iter().for_each(|copy| self.insert(copy));
        let anchor = &self.task.anchors[self.next_anchor];
        for inst in anchor.ids.iter().map(|&id| self.editor.ssa.inst(id)) {
            if inst.class() == Class::Vector {
                self.written_at.extend(anchor.results.iter().map(|it| (it.word, self.clock)));
            }
            self.clock += Cost::of(inst).slots;
        }
        self.next_anchor += 1;
        Some(())
    }

    fn insert(&mut self, inst: Inst) {
        self.cost += Cost::of(&inst);
        self.clock += Cost::of(&inst).slots;
        self.changes.push(Change::Insert(self.task.place(self.next_anchor), inst));
    }
}
