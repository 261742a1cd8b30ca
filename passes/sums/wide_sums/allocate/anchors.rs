//! Takes the registers past an instruction that stays: it must find its inputs where they were,
//! and may overwrite words that are still needed.

use std::collections::VecDeque;

use super::RegisterFile;
use crate::algebra::Term;
use crate::cfg::Place;
use crate::isa::{Class, Inst, Unit};
use crate::passes::sums::wide_sums::operation::Tuple;
use crate::passes::sums::wide_sums::region::{Anchor, Located};

impl RegisterFile<'_, '_> {
    /// Whether passing an anchor now would take a move, to save a word that is in its way.
    pub fn would_evict(&self, anchor: &Anchor) -> bool {
        let is_read_on = |word: Term| {
            self.futures[&word].reads
                > anchor.deliveries.iter().filter(|it| it.word == word).count()
        };
        let misplaced =
            anchor.deliveries.iter().filter(|it| self.content(it.unit) != Some(it.word));
        let mut overwritten = anchor.writes.iter().copied().chain(misplaced.map(|it| it.unit));
        overwritten.any(|unit| self.precious(unit).is_some_and(is_read_on))
    }

    /// Moves the word in a unit elsewhere, if it would be lost there.
    fn evict(&mut self, unit: Unit) -> Option<()> {
        let Some(word) = self.precious(unit) else { return Some(()) };
        let scalar = self.scalars.iter().find(|&it| unit.is_scalar() && self.price(it) == Some(0));
        let vector = || self.places_for(&Tuple::data(&[word])).first().map(|reg| reg.first);
        self.copy(word, scalar.or_else(vector)?)
    }

    /// The moves that must come before an anchor. The registers are then as it leaves them.
    pub fn pass(&mut self, index: usize) -> Option<Vec<Inst>> {
        let anchor = &self.task.anchors[index];
        self.locked = anchor
            .deliveries
            .iter()
            .map(|it| it.unit)
            .chain(anchor.writes.iter().copied())
            .collect();
        loop {
            let misplaced =
                anchor.deliveries.iter().filter(|it| self.content(it.unit) != Some(it.word));
            let Some(&Located { unit, word }) =
                misplaced.min_by_key(|it| self.precious(it.unit).is_some())
            else {
                break;
            };
            self.evict(unit)?;
            self.copy(word, unit)?;
        }
        anchor.deliveries.iter().for_each(|it| self.futures.entry(it.word).or_default().reads -= 1);
        for &unit in &anchor.writes {
            self.evict(unit)?;
            self.set(unit, None);
        }
        self.locked.clear();
        anchor.results.iter().for_each(|it| self.set(it.unit, Some(it.word)));
        let delivered = anchor.deliveries.iter().map(|it| &it.unit);
        for unit in anchor.reads.iter().chain(delivered).chain(&anchor.writes) {
            self.events.get_mut(unit.index()).and_then(VecDeque::pop_front);
        }
        let is_memory =
            |&id: &_| !matches!(self.editor.ssa.inst(id).class(), Class::Scalar | Class::Vector);
        if anchor.ids.iter().any(is_memory) {
            let after = self.editor.ssa.code.next(*anchor.ids.last()?);
            self.in_flight = self.editor.reserved(after.map_or(self.task.end, Place::Before));
        }
        Some(std::mem::take(&mut self.made))
    }
}
