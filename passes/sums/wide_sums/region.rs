//! The code around some webs, taken apart into what is computed afresh and what stays.
//!
//! The instructions of the webs may move, and so may the plain vector instructions that depend on
//! them. All others are *anchors*, which keep their order and their registers. What the anchors and
//! the code after the region read decides which operations are needed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::operation::{Form, Tuple, VirtualInst, Writer};
use super::webs::Web;
use crate::algebra::{Prim, Term};
use crate::cfg::{InstId, Place};
use crate::edit::{Cost, Editor};
use crate::ir::{Role, Span, Ssa, ValueId};
use crate::isa::{Class, Inst, Issue, LaneOperation, Operation, Type, Unit, UnitSet, Value};
use crate::passes::sums::stretch::Stretch;

/// How far beyond the webs the readers of their results are taken in.
const MAX_TAIL: usize = 32;

pub struct Region<'r> {
    stretch: &'r Stretch,
    /// In order, without delay hints.
    ids: Vec<InstId>,
    span: Span,
    end: Place,
    movable: FxHashSet<InstId>,
    /// The padding that the old order of the instructions called for.
    padding: FxHashSet<InstId>,
    /// What the units hold at its start, where that is needed.
    live_in: Vec<ValueId>,
    live_out: Vec<ValueId>,
}

/// That a unit holds a word.
#[derive(Clone, Copy)]
pub struct Located {
    pub unit: Unit,
    pub word: Term,
}

/// Instructions that stay, and between which nothing can be put.
#[derive(Default)]
pub struct Anchor {
    /// None for the end of the region.
    pub ids: SmallVec<[InstId; 1]>,
    /// What it reads of the operations' results, which must be brought there.
    pub deliveries: Vec<Located>,
    /// The other units that it reads, which must keep what they have.
    pub reads: Vec<Unit>,
    pub writes: Vec<Unit>,
    pub results: Vec<Located>,
    /// After about how many operations it comes, if it keeps its place.
    pub due: usize,
}

/// What a schedule must do.
pub struct Task {
    /// Each after those whose results it reads.
    pub operations: Vec<VirtualInst>,
    /// The last is the end of the region.
    pub anchors: Vec<Anchor>,
    pub end: Place,
    pub initial: Vec<Located>,
    pub deleted: Vec<InstId>,
    pub old_cost: Cost,
}

impl Task {
    pub fn multiplies(&self) -> i32 {
        let multiplies = |operation: &VirtualInst| match operation.form {
            Form::Computing(meaning) => i32::from(meaning.vector_multiplies()),
            Form::Like(_) => 0,
        };
        self.operations.iter().map(multiplies).sum()
    }

    pub fn place(&self, anchor: usize) -> Place {
        self.anchors[anchor].ids.first().map_or(self.end, |&id| Place::Before(id))
    }
}

impl<'r> Region<'r> {
    /// `None` if the webs are no longer there.
    pub fn around(editor: &mut Editor, stretch: &'r Stretch, webs: &[Web]) -> Option<Region<'r>> {
        let (ssa, code) = (&editor.ssa, &editor.ssa.code);
        let makers: FxHashSet<InstId> = webs.iter().flat_map(|web| &web.makers).copied().collect();
        if makers.iter().any(|&id| code.is_removed(id)) {
            return None;
        }
        let first = *makers.iter().min_by_key(|&&id| code.position(id))?;
        let last = *makers.iter().max_by_key(|&&id| code.position(id))?;

        let (mut ids, mut movable) = (Vec::new(), FxHashSet::default());
        let (mut length, mut beyond) = (0, 0);
        let following = std::iter::once(first).chain(code.after(first));
        for id in following.take_while(|&id| stretch.contains(ssa, id)) {
            beyond += usize::from(code.position(id) > code.position(last));
            if beyond > MAX_TAIL || ssa.inst(id).ends_block() {
                break;
            }
            // Beyond the webs only their own readers move, so that the region ends.
            let sources = if beyond > 0 { &makers } else { &movable };
            let read = ssa.graph.inputs(id).filter(|input| input.is_read());
            let depends = read.filter_map(|it| ssa.maker(it.value)).any(|it| sources.contains(&it));
            ids.push(id);
            if (makers.contains(&id) || depends) && can_move(ssa, ssa.inst(id)) {
                movable.insert(id);
                length = ids.len();
            }
        }
        ids.truncate(length);
        let last = *ids.last()?;
        ids.retain(|&id| ssa.inst(id).class() != Class::Delay);

        let span = Span { first: code.position(first), last: code.position(last).next() };
        let end = code.next(last).map_or(Place::End(code.block(last)), Place::Before);
        let units = || ssa.tracked.scalars.iter().chain(ssa.tracked.vectors.iter());
        let live_at = |position| {
            let live = units().filter_map(|unit| ssa.ranges.live_at(unit, position));
            let values = live.map(|segment| segment.value);
            values.filter(|&value| stretch.is_needed_from(ssa, value, position)).collect()
        };
        let (live_in, live_out) = (live_at(span.first), live_at(span.last.next()));
        let is_explained =
            |&id: &InstId| editor.is_plain_padding(id) && editor.had_a_known_cause(&[id]);
        let padding = ids.iter().copied().filter(is_explained).collect();
        Some(Region { stretch, ids, span, end, movable, padding, live_in, live_out })
    }

    fn maker(&self, ssa: &Ssa, value: ValueId) -> Option<InstId> {
        ssa.maker(value).filter(|&id| self.span.contains(ssa.code.position(id)))
    }

    fn is_computed(&self, ssa: &Ssa, value: ValueId) -> bool {
        ssa.maker(value).is_some_and(|id| self.movable.contains(&id))
    }

    /// The task of computing the region with these instructions for its webs.
    pub fn task(&self, editor: &mut Editor, spelled: Vec<SpelledWeb>) -> Option<Task> {
        let mut demand = Demand::new(self, editor, spelled);
        let ssa = &editor.ssa;
        for &id in &self.ids {
            if !self.padding.contains(&id) && !ssa.is_removable(ssa.inst(id)) {
                demand.keep(ssa, id);
            }
        }
        self.live_out.iter().for_each(|&value| demand.need_value(ssa, value));
        while let Some(word) = demand.words.pop() {
            demand.provide(editor, word)?;
        }
        let Demand { candidates, chosen, kept, .. } = demand;
        let operations = in_order(candidates, &chosen)?;

        let ssa = &editor.ssa;
        let deleted: Vec<InstId> =
            self.ids.iter().copied().filter(|id| !kept.contains(id)).collect();
        Some(Task {
            anchors: self.anchors(editor, &kept, operations.len()),
            operations,
            end: self.end,
            initial: self.live_in.iter().filter_map(|&value| self.located(editor, value)).collect(),
            old_cost: Cost::of_all(deleted.iter().map(|&id| ssa.inst(id))),
            deleted,
        })
    }

    fn located(&self, editor: &Editor, value: ValueId) -> Option<Located> {
        Some(Located { unit: editor.ssa.unit(value), word: self.stretch.word_if_known(value)? })
    }

    fn anchors(&self, editor: &Editor, kept: &FxHashSet<InstId>, operations: usize) -> Vec<Anchor> {
        let ssa = &editor.ssa;
        let add_read = |anchor: &mut Anchor, value: ValueId| match self.located(editor, value) {
            _ if anchor.writes.contains(&ssa.unit(value)) => {}
            Some(located) if self.is_computed(ssa, value) => anchor.deliveries.push(located),
            _ => anchor.reads.push(ssa.unit(value)),
        };
        let (mut anchors, mut passed) = (Vec::<Anchor>::new(), 0);
        for &id in &self.ids {
            if !kept.contains(&id) {
                passed += 1;
                continue;
            }
            if anchors.is_empty() || editor.may_insert(Place::Before(id)) {
                let due = operations * passed / (self.ids.len() - kept.len()).max(1);
                anchors.push(Anchor { due, ..Anchor::default() });
            }
            let anchor = anchors.last_mut().expect("just made");
            anchor.ids.push(id);
            real_inputs(ssa, id).for_each(|value| add_read(anchor, value));
            for value in ssa.graph.results(id) {
                anchor.writes.push(ssa.unit(value));
                anchor.results.extend(self.located(editor, value));
            }
        }
        let mut end = Anchor { due: operations, ..Anchor::default() };
        self.live_out.iter().for_each(|&value| add_read(&mut end, value));
        anchors.push(end);
        anchors
    }
}

/// What an instruction needs in the active lanes. A write that may skip some needs the old value.
fn real_inputs(ssa: &Ssa, id: InstId) -> impl Iterator<Item = ValueId> {
    let is_whole = ssa.inst(id).keeps_to_active_lanes();
    ssa.graph.inputs(id).filter(move |it| it.is_read() || !is_whole).map(|input| input.value)
}

/// Whether it can be made again anywhere, with any registers.
fn can_move(ssa: &Ssa, inst: &Inst) -> bool {
    if !ssa.computes_lanes(inst) {
        return false;
    }
    let issues = inst.issues();
    let is_plain = |(index, operand): (usize, &crate::isa::Operand)| {
        let is_free = |_| inst.can_rename(index) || issues.iter().all(|it| has_formula(inst, it));
        !(operand.is_read() && operand.is_written())
            && operand.ty != Type::Narrow
            && operand
                .reg()
                .is_none_or(|reg| reg.count <= 2 && reg.first < Unit::A0 && is_free(reg))
    };
    let has_hidden_operands =
        |issue: &Issue| !UnitSet::EXEC.covers(issue.op.reads) || !issue.op.writes.is_empty();
    // Taking a dual issue apart costs a slot, unless one half is of the kind that webs are made of.
    let is_of_a_web = |issue: &Issue| {
        let operation = issue.op.meaning.map(|meaning| meaning.operation);
        operation.is_some_and(|it| it.is_additive() || it == Operation::Lanes(LaneOperation::Move))
    };
    inst.operands.iter().enumerate().all(is_plain)
        && !issues.iter().any(has_hidden_operands)
        && (issues.len() == 1
            || issues.iter().all(|it| has_formula(inst, it)) && issues.iter().any(is_of_a_web))
}

fn has_formula(inst: &Inst, issue: &Issue) -> bool {
    issue.op.meaning.is_some()
        && crate::algebra::has_plain_operands(inst)
        && !issue.op.picks_parts()
}

/// An operation that may be used.
struct Candidate {
    operation: VirtualInst,
    /// Lower ones go first.
    rank: (crate::cfg::Position, usize),
}

/// Works out what is needed, from the anchors back.
struct Demand<'d> {
    region: &'d Region<'d>,
    candidates: Vec<Candidate>,
    /// By word: the first of the webs' operations that makes it.
    offered: FxHashMap<Term, usize>,
    /// By word that is needed: the candidate that makes it.
    chosen: FxHashMap<Term, usize>,
    kept: FxHashSet<InstId>,
    /// The words that are needed and have not been seen to.
    words: Vec<Term>,
    seen: FxHashSet<Term>,
}

impl<'d> Demand<'d> {
    fn new(region: &'d Region, editor: &Editor, spelled: Vec<SpelledWeb>) -> Demand<'d> {
        let (mut candidates, mut offered) = (Vec::new(), FxHashMap::default());
        for SpelledWeb { last, operations } in spelled {
            for (index, operation) in operations.into_iter().enumerate() {
                for word in operation.made().filter(|&word| operation.read().all(|it| it != word)) {
                    offered.entry(word).or_insert(candidates.len());
                }
                candidates
                    .push(Candidate { operation, rank: (editor.ssa.code.position(last), index) });
            }
        }
        let (chosen, kept, words, seen) = Default::default();
        Demand { region, candidates, offered, chosen, kept, words, seen }
    }

    fn keep(&mut self, ssa: &Ssa, id: InstId) {
        let mut work = vec![id];
        while let Some(id) = work.pop() {
            if self.kept.insert(id) {
                for value in real_inputs(ssa, id) {
                    if self.region.is_computed(ssa, value) {
                        self.words.push(self.region.stretch.word(value));
                    } else {
                        work.extend(self.region.maker(ssa, value));
                    }
                }
            }
        }
    }

    fn need_value(&mut self, ssa: &Ssa, value: ValueId) {
        if self.region.is_computed(ssa, value) {
            self.words.push(self.region.stretch.word(value));
        } else if let Some(maker) = self.region.maker(ssa, value) {
            self.keep(ssa, maker);
        }
    }

    /// Sees to it that a word will be there: from a web, from where it is, or as it was made.
    fn provide(&mut self, editor: &mut Editor, word: Term) -> Option<()> {
        if editor.terms.bits(word).is_some() || !self.seen.insert(word) {
            return Some(());
        }
        let (region, ssa) = (self.region, &editor.ssa);
        let is_usable = |&value: &ValueId| {
            let unit = ssa.unit(value);
            (!unit.is_scalar() || (ssa.readable() - UnitSet::EXEC).contains(unit))
                && (region.maker(ssa, value).is_some() || region.live_in.contains(&value))
        };
        let old = region.stretch.values_of(ssa, word).filter(is_usable);
        let old = old.min_by_key(|&value| region.maker(ssa, value).map(|it| ssa.code.position(it)));
        let maker = old.map(|value| region.maker(ssa, value));
        let candidate = match (maker, self.offered.get(&word)) {
            (Some(None), _) => return Some(()),
            (_, Some(&offered)) => offered,
            (Some(Some(id)), None) if !region.movable.contains(&id) => {
                self.keep(ssa, id);
                return Some(());
            }
            (maker, None) => self.make_again(editor, word, maker.flatten())?,
        };
        let operation = &self.candidates[candidate].operation;
        self.words.extend(operation.read());
        self.chosen.insert(word, candidate);
        Some(())
    }

    /// A new candidate for a word: from its mask, or else like the instruction that made it.
    fn make_again(
        &mut self,
        editor: &mut Editor,
        word: Term,
        maker: Option<InstId>,
    ) -> Option<usize> {
        let Editor { ssa, terms, .. } = editor;
        let exec = self.region.stretch.lanes();
        let mut writer = Writer { terms, target: ssa.target, exec, written: Vec::new() };
        let is_offered = |mask: Tuple| self.offered.contains_key(&mask.words[0]);
        let is_bit = writer.terms.facts(word).is_condition();
        let mut operation = if is_bit && (maker.is_none() || is_offered(writer.mask(word))) {
            writer.widen(word);
            writer.written.pop()?
        } else {
            let id = maker?;
            let issues = ssa.inst(id).issues();
            let mut made =
                issues.iter().map(|issue| self.as_operation(ssa, &mut writer, id, issue));
            made.find_map(|operation| operation.filter(|it| it.made().any(|made| made == word)))?
        };
        // A select can take the opposite of its condition, if that is what a web gives.
        if operation.does(LaneOperation::Select)
            && !is_offered(operation.sources[2].clone())
            && let Some([condition, ..]) =
                writer.terms.made_by(Prim::Ballot, operation.sources[2].words[0])
        {
            let opposite = writer.terms.negate(condition);
            if is_offered(writer.mask(opposite)) {
                operation.sources[2] = writer.mask(opposite);
                operation.sources.swap(0, 1);
            }
        }
        let position = maker.map_or(self.region.span.first, |id| ssa.code.position(id));
        let index = self.candidates.len();
        for made in operation.made() {
            self.offered.entry(made).or_insert(index);
        }
        self.candidates.push(Candidate { operation, rank: (position, 0) });
        Some(index)
    }

    fn as_operation(
        &self,
        ssa: &Ssa,
        writer: &mut Writer,
        id: InstId,
        issue: &Issue,
    ) -> Option<VirtualInst> {
        let stretch = self.region.stretch;
        let meaning = issue.op.meaning.filter(|_| has_formula(ssa.inst(id), issue));
        let form = meaning.map_or(Form::Like(id), Form::Computing);
        let mut operation =
            VirtualInst { form, results: SmallVec::new(), sources: SmallVec::new() };
        for operand in issue.operands {
            let is_mask = operand.ty == Type::Mask;
            let width = match operand.ty {
                Type::Mask => ssa.target.mask_units().into(),
                Type::B64 | Type::I64 | Type::F64 => 2,
                _ => 1,
            };
            let word = |unit| {
                let read = || {
                    let mut inputs = ssa.graph.inputs(id).filter(|it| it.role != Role::Kept);
                    inputs.find(|input| ssa.unit(input.value) == unit).map(|input| input.value)
                };
                stretch.word_if_known(if operand.is_written() {
                    ssa.result_in(id, unit)
                } else {
                    read()
                }?)
            };
            let words = match operand.value {
                Value::Reg(reg) => reg.units().map(word).collect::<Option<_>>()?,
                _ if meaning.is_none() => continue,
                value => writer.terms.pair(value, |_| Term::ZERO)[..width].into(),
            };
            let list =
                if operand.is_written() { &mut operation.results } else { &mut operation.sources };
            list.push(Tuple { words, is_mask });
        }
        Some(operation)
    }
}

/// The instructions for a web, and the last instruction that it had.
pub struct SpelledWeb {
    pub last: InstId,
    pub operations: Vec<VirtualInst>,
}

/// The chosen candidates by rank, each after those that it reads from. `None` if there is a cycle.
fn in_order(
    candidates: Vec<Candidate>,
    chosen: &FxHashMap<Term, usize>,
) -> Option<Vec<VirtualInst>> {
    let mut used: Vec<usize> = chosen.values().copied().collect();
    used.sort_unstable();
    used.dedup();
    let mut readers = vec![SmallVec::<[usize; 2]>::new(); candidates.len()];
    let mut waiting = vec![0; candidates.len()];
    for &index in &used {
        for &maker in candidates[index].operation.read().filter_map(|word| chosen.get(&word)) {
            readers[maker].push(index);
            waiting[index] += 1;
        }
    }
    let entry = |index: usize| Reverse((candidates[index].rank, index));
    let mut ready: BinaryHeap<_> =
        used.iter().filter(|&&it| waiting[it] == 0).map(|&it| entry(it)).collect();
    let mut order = Vec::new();
    while let Some(Reverse((_, index))) = ready.pop() {
        order.push(candidates[index].operation.clone());
        for &reader in &readers[index] {
            waiting[reader] -= 1;
            ready.extend((waiting[reader] == 0).then(|| entry(reader)));
        }
    }
    (order.len() == used.len()).then_some(order)
}
