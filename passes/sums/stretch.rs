//! A part of one block in which sums are looked for, with its values by the words that they hold.

use std::iter::Peekable;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::program::Storage;
use crate::algebra::{LaneSet, Prim, Term, Terms};
use crate::cfg::{InstId, Position};
use crate::edit::Editor;
use crate::ir::{Span, Ssa, Use, ValueId};
use crate::isa::{Class, Inst, Marks, UnitSet};

/// How far a stretch reaches from an instruction of a web. A 512-bit multiply takes about 1,100.
const REACH: usize = 2048;
/// A longer block is taken in parts, to bound the memory of the index.
const MAX_LENGTH: usize = 8 * REACH;

/// A shorter part of a sum has little to regroup.
const MIN_PIECE: usize = 32;

pub struct Stretch {
    pub span: Span,
    /// Its instructions, as they were when it was made.
    pub ids: Vec<InstId>,
    /// Of the sums that are looked for.
    pub storage: Storage,
    /// The active lanes, which are the same throughout, if vector registers are looked at.
    exec: Option<LaneSet>,
    /// The values that its instructions read or make. Some may have been removed since.
    values: FxHashMap<Term, SmallVec<[ValueId; 2]>>,
    words: FxHashMap<ValueId, Term>,
    /// By condition: the words of its masks.
    masks: FxHashMap<Term, SmallVec<[ValueId; 2]>>,
    /// How many values the function had when the index was last brought up to date.
    value_count: usize,
}

impl Stretch {
    /// The code around a seed, and around those of the following seeds that it reaches.
    pub fn around(
        editor: &mut Editor,
        seed: InstId,
        following: &mut Peekable<impl Iterator<Item = InstId>>,
        storage: Storage,
    ) -> Option<Stretch> {
        let ssa = &editor.ssa;
        if ssa.code.is_removed(seed) {
            return None;
        }
        let continues = |&id: &InstId| storage == Storage::Scalar || !divides(ssa, ssa.inst(id));
        let mut ids: Vec<InstId> =
            ssa.code.before(seed).take(REACH).take_while(continues).collect();
        ids.reverse();
        ids.push(seed);
        let mut reach = REACH;
        for id in ssa.code.after(seed).take_while(continues) {
            reach = if following.next_if_eq(&id).is_some() { REACH } else { reach - 1 };
            ids.push(id);
            if reach == 0 || ids.len() == MAX_LENGTH {
                break;
            }
        }
        let exec = match storage {
            Storage::Vector => Some(ssa.active_lanes(&mut editor.terms, seed)?),
            _ => None,
        };
        Stretch::of(editor, ids, storage, exec)
    }

    /// The instructions that are in it now, in two parts: cut at the wait nearest the middle, where
    /// more words may arrive, or else at the middle. `None` if it is too short for that to help.
    pub fn halves(&self, ssa: &Ssa) -> Option<[Vec<InstId>; 2]> {
        let any = self.ids.iter().copied().find(|&id| !ssa.code.is_removed(id))?;
        let is_inside = |&id: &InstId| self.contains(ssa, id);
        let first = ssa.code.before(any).take_while(is_inside).last().unwrap_or(any);
        let mut ids = vec![first];
        ids.extend(ssa.code.after(first).take_while(is_inside));
        if ids.len() < 2 * MIN_PIECE {
            return None;
        }
        let middle = ids.len() / 2;
        let waits = (MIN_PIECE..ids.len()).filter(|&at| ssa.inst(ids[at]).class() == Class::Wait);
        let second = ids.split_off(waits.min_by_key(|at| at.abs_diff(middle)).unwrap_or(middle));
        Some([ids, second])
    }

    /// One of its [`Stretch::halves`].
    pub fn part(&self, editor: &mut Editor, mut ids: Vec<InstId>) -> Option<Stretch> {
        ids.retain(|&id| !editor.ssa.code.is_removed(id));
        Stretch::of(editor, ids, self.storage, self.exec)
    }

    fn of(
        editor: &mut Editor,
        ids: Vec<InstId>,
        storage: Storage,
        exec: Option<LaneSet>,
    ) -> Option<Stretch> {
        let ssa = &editor.ssa;
        // What such an instruction gives may depend on timing, so the vector code around it stays.
        let is_delicate = |&id: &InstId| ssa.inst(id).may_spoil_its_sources(ssa.target);
        if !ssa.budget.spend(ids.len() / 4)
            || storage == Storage::Vector && ids.iter().any(is_delicate)
        {
            return None;
        }
        // New code may go before the first instruction, and belongs to the stretch too.
        let first = match ssa.code.previous(*ids.first()?) {
            Some(above) => ssa.code.position(above).next().next(),
            None => ssa.code.start(ssa.code.block(ids[0])).next(),
        };
        let mut stretch = Stretch {
            span: Span { first, last: ssa.code.position(*ids.last()?).next() },
            storage,
            exec,
            values: FxHashMap::default(),
            words: FxHashMap::default(),
            masks: FxHashMap::default(),
            ids: Vec::new(),
            value_count: ssa.graph.id_count(),
        };
        for &id in &ids {
            let graph = &editor.ssa.graph;
            let read = graph.inputs(id).filter(|it| it.is_read()).map(|it| it.value);
            let values: SmallVec<[ValueId; 8]> = read.chain(graph.results(id)).collect();
            values.into_iter().for_each(|value| stretch.add(editor, value));
        }
        Some(Stretch { ids, ..stretch })
    }

    fn add(&mut self, Editor { ssa, terms, .. }: &mut Editor, value: ValueId) {
        let word = match self.exec {
            _ if self.words.contains_key(&value) => return,
            _ if ssa.unit(value).is_scalar() => ssa.term(value),
            Some(exec) if ssa.tracked.vectors.contains(ssa.unit(value)) => {
                terms.read_lanes(ssa.term(value), exec)
            }
            _ => return,
        };
        self.words.insert(value, word);
        self.values.entry(word).or_default().push(value);
        if let Some([condition, lanes, _]) = terms.made_by(Prim::Ballot, word)
            && Some(terms.set_of(lanes)) == self.exec
        {
            self.masks.entry(condition).or_default().push(value);
        }
    }

    /// The active lanes, in a stretch of vector code.
    pub fn lanes(&self) -> LaneSet {
        self.exec.expect("a stretch of vector code has one exec")
    }

    pub fn take_in_new_values(&mut self, editor: &mut Editor) {
        let ssa = &editor.ssa;
        let new = ssa.graph.values_since(self.value_count);
        let made_here: Vec<ValueId> = new.filter(|&it| self.maker(ssa, it).is_some()).collect();
        self.value_count = ssa.graph.id_count();
        made_here.into_iter().for_each(|value| self.add(editor, value));
    }

    /// What a value holds in the active lanes. It must be one that the stretch reads or makes.
    pub fn word(&self, value: ValueId) -> Term {
        self.words[&value]
    }

    /// The same for any value.
    pub fn word_if_known(&self, value: ValueId) -> Option<Term> {
        self.words.get(&value).copied()
    }

    pub fn words(&self) -> impl Iterator<Item = Term> {
        self.values.keys().copied()
    }

    pub fn values_of(&self, ssa: &Ssa, word: Term) -> impl Iterator<Item = ValueId> + Clone {
        let known = self.values.get(&word).map_or(&[][..], |values| values);
        known.iter().copied().filter(|&value| !ssa.graph.def(value).is_removed)
    }

    /// The words of the masks that have a condition in the active lanes.
    pub fn masks_of(&self, ssa: &Ssa, condition: Term) -> impl Iterator<Item = ValueId> + Clone {
        let known = self.masks.get(&condition).map_or(&[][..], |values| values);
        known.iter().copied().filter(|&value| !ssa.graph.def(value).is_removed)
    }

    /// Whether some register holds a word at some time, as such or as a mask.
    pub fn holds(&self, ssa: &Ssa, word: Term) -> bool {
        self.values_of(ssa, word).chain(self.masks_of(ssa, word)).next().is_some()
    }

    /// Whether the active lanes of a value that is live at a position may be read from there on.
    pub fn is_needed_from(&self, ssa: &Ssa, value: ValueId, position: Position) -> bool {
        let unit = ssa.unit(value);
        let at_end = ssa.ranges.live_at(unit, self.span.last.next());
        let is_later = |id| ssa.code.position(id) >= position;
        unit.is_scalar()
            || at_end.is_some_and(|segment| segment.value == value)
            || self.uses(ssa, value).filter_map(|found| self.user(ssa, found)).any(is_later)
    }

    /// The one of them that is made first.
    pub fn first_value_of(&self, ssa: &Ssa, word: Term) -> Option<ValueId> {
        let made_at = |&value: &ValueId| self.maker(ssa, value).map(|id| ssa.code.position(id));
        self.values_of(ssa, word).min_by_key(made_at)
    }

    pub fn contains(&self, ssa: &Ssa, id: InstId) -> bool {
        self.span.contains(ssa.code.position(id))
    }

    /// The instruction that makes a value, if that is in the stretch.
    pub fn maker(&self, ssa: &Ssa, value: ValueId) -> Option<InstId> {
        ssa.maker(value).filter(|&id| self.contains(ssa, id))
    }

    /// The uses of a value that see its active lanes: not the writes here that keep the others.
    pub fn uses(&self, ssa: &Ssa, value: ValueId) -> impl Iterator<Item = Use> {
        ssa.graph.uses(value).filter(|found| {
            found.is_read()
                || self.user(ssa, *found).is_none_or(|id| !ssa.inst(id).keeps_to_active_lanes())
        })
    }

    /// The instruction of a use, if that is in the stretch.
    pub fn user(&self, ssa: &Ssa, found: Use) -> Option<InstId> {
        found.inst().filter(|&id| self.contains(ssa, id))
    }

    /// Whether the results of an instruction are formulas of its inputs, and all that it does.
    pub fn computes(&self, ssa: &Ssa, id: InstId) -> bool {
        let inst = ssa.inst(id);
        inst.op.meaning.is_some()
            && (ssa.is_pure(id) || self.exec.is_some() && ssa.computes_lanes(inst))
    }

    /// Whether all that is read of an instruction was in its inputs already, or is constant.
    pub fn only_copies(&self, ssa: &Ssa, terms: &Terms, id: InstId) -> bool {
        let is_copied = |word| terms.bits(word).is_some() || self.takes(ssa, id, word);
        let mut read = ssa.graph.results(id).filter(|&it| self.uses(ssa, it).next().is_some());
        ssa.is_removable(ssa.inst(id))
            && read.all(|it| self.word_if_known(it).is_some_and(is_copied))
    }

    /// Whether an instruction reads this word.
    pub fn takes(&self, ssa: &Ssa, id: InstId, word: Term) -> bool {
        let mut read = ssa.graph.inputs(id).filter(|input| input.is_read());
        read.any(|input| self.word_if_known(input.value) == Some(word))
    }
}

/// Whether the active lanes may change there, or any vector register.
fn divides(ssa: &Ssa, inst: &Inst) -> bool {
    inst.writes.intersects(UnitSet::EXEC)
        || inst.class() == Class::Call
        || inst.marks.contains(Marks::INDEXED)
        || ssa.contract.observes_vectors(inst)
}
