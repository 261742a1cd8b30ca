//! The edits that one run of a pass proposes, and the checks that need no more than one edit.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::View;
use crate::isa::{Class, Inst, Marks, Operand, UnitSet};

/// Indices are into the code that the pass was shown.
#[derive(Clone, Debug)]
pub enum Change {
    Delete(usize),
    Replace(usize, Inst),
    /// Before that instruction. Before a label, it runs only on the way down from above.
    Insert(usize, Inst),
}

impl Change {
    pub fn at(&self) -> usize {
        let (Change::Delete(at) | Change::Replace(at, _) | Change::Insert(at, _)) = self;
        *at
    }

    pub fn added(&self) -> Option<&Inst> {
        match self {
            Change::Delete(_) => None,
            Change::Replace(_, inst) | Change::Insert(_, inst) => Some(inst),
        }
    }

    /// Inserts come before any change to the instruction at their place.
    pub fn order(&self) -> (usize, bool) {
        (self.at(), !matches!(self, Change::Insert(..)))
    }
}

/// Changes that stand or fall together.
pub struct Edit {
    /// The instruction that it is about, by which it can be barred.
    pub key: usize,
    pub changes: Vec<Change>,
    /// The instructions and the bytes that it saves.
    pub saved: [isize; 2],
}

pub struct Batch<'a> {
    view: &'a View<'a>,
    barred: &'a FxHashSet<usize>,
    edits: Vec<Edit>,
    /// The edit and the change that last touched each instruction.
    touched: FxHashMap<usize, (usize, usize)>,
}

impl<'a> Batch<'a> {
    pub(super) fn new(view: &'a View<'a>, barred: &'a FxHashSet<usize>) -> Batch<'a> {
        Batch { view, barred, edits: vec![], touched: FxHashMap::default() }
    }

    pub(super) fn finish(self) -> Vec<Edit> {
        self.edits
    }

    /// Instruction `at` as the edits so far leave it, unless they delete it.
    pub fn current(&self, at: usize) -> Option<&Inst> {
        match self.touched.get(&at) {
            Some(&(edit, change)) => self.edits[edit].changes[change].added(),
            None => Some(self.view.insts[at]),
        }
    }

    pub fn is_touched(&self, at: usize) -> bool {
        self.touched.contains_key(&at)
    }

    pub fn is_barred(&self, key: usize) -> bool {
        self.barred.contains(&key)
    }

    /// Takes the changes as one edit about instruction `key`, or refuses them all.
    pub fn propose(&mut self, key: usize, changes: Vec<Change>) -> bool {
        // An empty edit would count as progress for ever.
        if changes.is_empty()
            || self.is_barred(key)
            || !changes.iter().all(|change| self.is_allowed(change))
        {
            return false;
        }
        let mut saved = [0, 0];
        for change in &changes {
            let removed = self.current(change.at()).filter(|_| change.order().1);
            for (inst, sign) in removed
                .map(|inst| (inst, 1))
                .into_iter()
                .chain(change.added().map(|inst| (inst, -1)))
            {
                saved = [saved[0] + sign, saved[1] + sign * isize::from(inst.size)];
            }
        }
        if saved[0] < 0 || saved[1] < 0 {
            return false;
        }
        for (index, change) in changes.iter().enumerate().filter(|(_, change)| change.order().1) {
            self.touched.insert(change.at(), (self.edits.len(), index));
        }
        self.edits.push(Edit { key, changes, saved });
        true
    }

    fn is_allowed(&self, change: &Change) -> bool {
        let view = self.view;
        let frozen =
            |at: usize| view.insts.get(at).is_some_and(|inst| inst.marks.contains(Marks::FROZEN));
        let old = match *change {
            Change::Insert(at, _) if frozen(at) && (at == 0 || frozen(at - 1)) => return false,
            Change::Insert(..) => None,
            Change::Delete(at) | Change::Replace(at, _) => match self.current(at) {
                Some(old)
                    if !frozen(at)
                        && !view.contract.is_barrier(old)
                        && old.class() != Class::Jump =>
                {
                    Some(old)
                }
                _ => return false,
            },
        };
        let Some(new) = change.added() else { return true };
        let [had_reads, had_writes] =
            old.map_or([UnitSet::EMPTY; 2], |old| [old.reads, old.writes]);
        let vectors_stay = || {
            let vectors = |inst: &'_ Inst| -> Vec<_> {
                inst.operands
                    .iter()
                    .filter_map(Operand::reg)
                    .filter(|reg| !reg.is_scalar())
                    .collect()
            };
            new.class() == Class::Scalar || old.is_some_and(|old| vectors(old) == vectors(new))
        };
        view.writable.covers(new.writes - had_writes)
            && !view.reserved(change.at()).intersects(new.writes - had_writes)
            && !view.in_flight[change.at()].results.intersects(new.reads - had_reads)
            && (!view.selects_vector_banks || vectors_stay())
    }
}
