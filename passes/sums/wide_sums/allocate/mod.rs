//! Gives operations their registers as they are scheduled.
//!
//! It knows what each register holds. A result goes where it will cost the fewest moves later:
//! where an anchor reads it, or beside the word that it will be read with, which is often a zero
//! that an earlier pair has left behind. Moves are made only when an operand is not in place.

mod anchors;
mod operands;
mod placement;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::operation::Tuple;
use super::region::{Located, Task};
use crate::algebra::Term;
use crate::edit::Editor;
use crate::hazard::Reserved;
use crate::isa::{Inst, Reg, RegFile, RegSet, Target, Unit, UnitSet, Value};

/// What a choice of register is reckoned to cost, in tenths of an instruction.
type Penalty = u32;
const MOVE: Penalty = 10;
/// A zero that is made or lost. It can serve many pairs, so it is worth less than a move each time.
const ZERO: Penalty = 6;
const NUDGE: Penalty = 1;
/// How many VGPRs that hold nothing are considered for each result.
const UNTOUCHED_TRIED: usize = 12;

/// What an anchor does to a unit.
#[derive(Clone, Copy)]
enum Event {
    /// It reads what is there.
    Read,
    Deliver(Term),
    /// It writes, after about so many operations.
    Write(usize),
}

/// What is known in advance of a word.
#[derive(Default)]
struct Future {
    /// How many operations and anchors have yet to read it.
    reads: usize,
    /// In the order of the operations: the one that makes it, and the last that may need it.
    first: usize,
    last: usize,
    /// Where an anchor reads it.
    wish: Option<Unit>,
    /// The first pair in which it is read and was not made.
    pair: Option<[Term; 2]>,
}

/// The registers that new code may write, where they are free.
#[derive(Clone, PartialEq)]
pub struct Pool {
    vectors: Vec<Unit>,
    scalars: UnitSet,
}

impl Pool {
    pub fn spare(editor: &Editor) -> Pool {
        let vcc = editor.ssa.tracked.writable & editor.ssa.target.vcc().set();
        Pool { vectors: editor.spare_vgprs().collect(), scalars: editor.spare_sgprs() | vcc }
    }

    /// What it would be with `--spend-registers`.
    pub fn with_withheld(mut self, editor: &Editor) -> Pool {
        self.vectors.extend(editor.withheld(RegFile::Vector));
        editor.withheld(RegFile::Scalar).for_each(|unit| self.scalars |= Reg::single(unit).set());
        self
    }
}

pub struct RegisterFile<'f, 'a> {
    editor: &'f Editor<'a>,
    target: Target,
    task: &'f Task,
    vectors: Vec<Unit>,
    scalars: UnitSet,
    /// The registers for lane masks that those make up.
    masks: Vec<Reg>,
    /// The vectors and the scalars together.
    pool: RegSet,
    /// By unit.
    contents: Vec<Option<Term>>,
    /// By unit.
    events: Vec<VecDeque<Event>>,
    homes: FxHashMap<Term, SmallVec<[Unit; 2]>>,
    futures: FxHashMap<Term, Future>,
    /// By unit: the word beside it, if it is meant for the other word of that one's pair.
    claims: Vec<Option<Term>>,
    in_flight: Reserved,
    /// The sources of the instruction that is being made.
    locked: SmallVec<[Unit; 8]>,
    /// How many masks constants must leave room for.
    masks_wanted: usize,
    operations_left: usize,
    /// How many of those read a word below a zero.
    zeros_wanted: usize,
    /// The instructions that have been made since the last were handed out.
    made: Vec<Inst>,
}

fn extends_a_word(tuple: &Tuple) -> bool {
    !tuple.is_mask && matches!(tuple.words[..], [low, Term::ZERO] if low != Term::ZERO)
}

impl<'f, 'a> RegisterFile<'f, 'a> {
    pub fn new(editor: &'f Editor<'a>, task: &'f Task, pool: &Pool, chains: usize) -> Self {
        let target = editor.ssa.target;
        let Pool { vectors, scalars } = pool.clone();
        let mut pool = RegSet::from(scalars);
        pool.extend(vectors.iter().copied());
        let masks = scalars.iter().map(|unit| Reg::new(unit, target.mask_units()));
        let masks =
            masks.filter(|&reg| scalars.covers(reg.set()) && target.can_name(reg)).collect();
        let sources = task.operations.iter().flat_map(|operation| &operation.sources);
        let mut file = RegisterFile {
            editor,
            target,
            task,
            vectors,
            scalars,
            masks,
            pool,
            contents: vec![None; Unit::A0.index()],
            events: vec![VecDeque::new(); Unit::A0.index()],
            homes: FxHashMap::default(),
            futures: FxHashMap::default(),
            claims: vec![None; Unit::A0.index()],
            in_flight: editor.reserved(task.place(0)),
            locked: SmallVec::new(),
            masks_wanted: chains + usize::from(!target.can_drop_masks()),
            operations_left: task.operations.len(),
            zeros_wanted: sources.filter(|&source| extends_a_word(source)).count(),
            made: Vec::new(),
        };
        file.look_ahead();
        task.initial.iter().for_each(|it| file.set(it.unit, Some(it.word)));
        file
    }

    fn look_ahead(&mut self) {
        let mut made_as_pair = FxHashMap::default();
        for (index, operation) in self.task.operations.iter().enumerate() {
            for source in &operation.sources {
                let pair = <[Term; 2]>::try_from(&source.words[..]).ok();
                let pair = pair
                    .filter(|pair| !source.is_mask && made_as_pair.get(&pair[0]) != Some(&pair[1]));
                for &word in &source.words {
                    let future = self.futures.entry(word).or_default();
                    (future.reads, future.last) = (future.reads + 1, index);
                    future.pair = future.pair.or(pair);
                }
            }
            for result in &operation.results {
                made_as_pair.extend(result.words.get(1).map(|&high| (result.words[0], high)));
                result
                    .words
                    .iter()
                    .for_each(|&it| self.futures.entry(it).or_default().first = index);
            }
        }
        for anchor in &self.task.anchors {
            let mut note = |unit: Unit, event| {
                if let Some(events) = self.events.get_mut(unit.index()) {
                    events.push_back(event);
                }
            };
            anchor.reads.iter().for_each(|&unit| note(unit, Event::Read));
            for &Located { unit, word } in &anchor.deliveries {
                note(unit, Event::Deliver(word));
                let future = self.futures.entry(word).or_default();
                (future.reads, future.last) = (future.reads + 1, future.last.max(anchor.due));
                future.wish.get_or_insert(unit);
            }
            anchor.writes.iter().for_each(|&unit| note(unit, Event::Write(anchor.due)));
        }
    }

    pub fn operations_left(&self) -> usize {
        self.operations_left
    }

    fn is_constant(&self, word: Term) -> bool {
        self.editor.terms.bits(word).is_some()
    }

    /// The units from which a word can be read now.
    fn homes(&self, word: Term) -> impl Iterator<Item = Unit> + Clone {
        let units = self.homes.get(&word).map_or(&[][..], |units| units);
        units.iter().copied().filter(|&unit| !self.in_flight.results.contains(unit))
    }

    pub fn has(&self, word: Term) -> bool {
        self.is_constant(word) || self.homes(word).next().is_some()
    }

    fn set(&mut self, unit: Unit, word: Option<Term>) {
        let is_readable = !unit.is_scalar() || self.editor.ssa.readable().contains(unit);
        if unit.index() >= Unit::A0.index() || !is_readable {
            return;
        }
        if let Some(old) = std::mem::replace(&mut self.contents[unit.index()], word) {
            self.homes.entry(old).or_default().retain(|home| *home != unit);
        }
        word.into_iter().for_each(|word| self.homes.entry(word).or_default().push(unit));
    }

    fn content(&self, unit: Unit) -> Option<Term> {
        self.contents.get(unit.index()).copied().flatten()
    }

    fn is_needed(&self, word: Term) -> bool {
        self.futures.get(&word).is_some_and(|future| future.reads > 0)
    }

    fn next_event(&self, unit: Unit) -> Option<Event> {
        self.events.get(unit.index())?.front().copied()
    }

    /// The word in a unit, if it is needed and would be lost with it.
    fn precious(&self, unit: Unit) -> Option<Term> {
        self.content(unit).filter(|&word| {
            self.is_needed(word) && !self.is_constant(word) && self.homes[&word].len() == 1
        })
    }

    /// What it costs to lose a unit's contents. `None` if they must stay.
    fn price(&self, unit: Unit) -> Option<Penalty> {
        let is_pinned = match self.next_event(unit) {
            Some(Event::Read) => true,
            Some(Event::Deliver(word)) => self.content(unit) == Some(word),
            Some(Event::Write(_)) | None => false,
        };
        if is_pinned
            || !self.pool.contains(unit)
            || self.in_flight.results.contains(unit)
            || self.in_flight.sources.contains(unit)
            || self.locked.contains(&unit)
            || self.precious(unit).is_some()
        {
            return None;
        }
        Some(match self.content(unit) {
            Some(Term::ZERO) if self.zeros_wanted > 0 && !unit.is_scalar() => ZERO,
            Some(word) if word == Term::ZERO || !self.is_needed(word) => 0,
            Some(word) if self.homes[&word].len() == 1 => MOVE,
            Some(_) => NUDGE,
            None => 0,
        })
    }

    pub fn has_free_vectors(&self, count: usize) -> bool {
        let free = self.vectors.iter().rev().filter(|&&unit| self.price(unit) == Some(0));
        free.take(count).count() == count
    }

    /// The registers of the right file and size for a tuple, whether free or not. Of the VGPRs that
    /// nothing has touched, one is as good as another, so those above the first few are left out.
    fn registers_for(&self, tuple: &Tuple) -> Vec<Reg> {
        if tuple.is_mask {
            return self.masks.clone();
        }
        let mut untouched = 0;
        let useful = self.vectors.iter().filter(|&&unit| {
            let is_touched = self.content(unit).is_some()
                || self.next_event(unit).is_some()
                || self.claims[unit.index()].is_some()
                || self.in_flight.results.contains(unit)
                || self.in_flight.sources.contains(unit);
            untouched += usize::from(!is_touched);
            is_touched || untouched <= UNTOUCHED_TRIED
        });
        let regs = useful.map(|&unit| Reg::new(unit, tuple.words.len() as u8));
        regs.filter(|&reg| self.target.can_name(reg)).collect()
    }

    /// The word whose partner a unit is meant for, while that word is needed.
    fn claimant(&self, unit: Unit) -> Option<Term> {
        self.claims.get(unit.index()).copied()?.filter(|&word| self.is_needed(word))
    }

    /// Whether one more chain can start and still leave a place for carries that nothing reads.
    pub fn has_spare_mask(&self) -> bool {
        let mut free =
            self.masks.iter().filter(|reg| reg.units().all(|it| self.price(it) == Some(0)));
        free.nth(usize::from(!self.target.can_drop_masks())).is_some()
    }

    /// Whether an operation makes more words than it reads for the last time.
    pub fn takes_more_registers(&self, index: usize) -> bool {
        let operation = &self.task.operations[index];
        let data =
            |tuples: &'f [Tuple]| tuples.iter().filter(|it| !it.is_mask).flat_map(|it| &it.words);
        let ends = |word: &&Term| !self.is_constant(**word) && self.futures[word].reads == 1;
        data(&operation.results).count() > data(&operation.sources).filter(ends).count()
    }

    /// Copies a word into a unit that is free for it.
    fn copy(&mut self, word: Term, to: Unit) -> Option<()> {
        let constant = self.editor.terms.constant_operand(&[word]);
        let homes = self.homes(word).filter(|home| home.is_scalar() || !to.is_scalar());
        let sources = constant.into_iter().chain(homes.map(|it| Value::Reg(Reg::single(it))));
        let copies = sources.filter_map(|from| Inst::copy(self.target, Reg::single(to), from));
        let shortest = copies.min_by_key(|copy| copy.size)?;
        self.made.push(shortest);
        self.set(to, Some(word));
        Some(())
    }
}
