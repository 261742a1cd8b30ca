//! Chooses the register for a result, by the moves that each would cost later.

use super::{Event, MOVE, NUDGE, Penalty, RegisterFile, ZERO};
use crate::algebra::{Pair, Term};
use crate::isa::{Reg, Unit};
use crate::passes::sums::wide_sums::operation::Tuple;

/// A place below a zero that goes to a word which does not need it.
const WASTED_ZERO: Penalty = 3;
/// How many of the best registers are tried for a result. Some may overlap a source illegally.
const MAX_TRIES: usize = 12;

impl RegisterFile<'_, '_> {
    /// What it would cost in later moves to have a word in a unit, as part of `result`.
    fn penalty(&self, unit: Unit, word: Term, result: Reg) -> Penalty {
        let Some(future) = self.futures.get(&word).filter(|it| it.reads > 0) else { return 0 };
        if self.is_constant(word) {
            return if self.next_event(unit).is_some() { WASTED_ZERO } else { 0 };
        }
        let mut penalty = if future.wish.is_some_and(|wish| wish != unit) { MOVE } else { 0 };
        let is_partner = |by: Term| self.futures[&by].pair.is_some_and(|pair| pair.contains(&word));
        if self.claimant(unit).is_some_and(|by| !is_partner(by)) {
            penalty += MOVE;
        }
        if self.is_taken_before(unit, word, future.last) {
            penalty += MOVE;
        }
        penalty
            + match future.pair {
                Some(pair) => self.pairing_penalty(unit, word, pair, result),
                None if self.zeros_wanted > 0 && self.lies_below_zero(unit) => WASTED_ZERO,
                None => 0,
            }
    }

    /// What it would cost to have the other word of a pair beside this one.
    fn pairing_penalty(&self, unit: Unit, word: Term, pair: Pair, result: Reg) -> Penalty {
        let partner = pair[usize::from(pair[0] == word)];
        let other = self.neighbour(unit, word, pair);
        let Some(other) = other.filter(|&other| result.units().all(|it| it != other)) else {
            return MOVE + NUDGE;
        };
        let is_taken = self.is_taken_before(other, partner, self.futures[&word].last);
        if self.content(other) == Some(partner) {
            return if is_taken { ZERO } else { 0 };
        }
        if is_taken || self.price(other) != Some(0) || self.claimant(other).is_some() {
            MOVE + NUDGE
        } else if self.is_constant(partner) {
            ZERO
        } else if self.has(partner) {
            MOVE
        } else {
            // The partner is yet to be made, and can be made there.
            NUDGE
        }
    }

    /// Whether an anchor needs a unit for something other than `word`, before operation `last`.
    fn is_taken_before(&self, unit: Unit, word: Term, last: usize) -> bool {
        match self.next_event(unit) {
            Some(Event::Deliver(other)) => other != word && self.futures[&other].first < last,
            Some(Event::Write(due)) => due < last,
            Some(Event::Read) | None => false,
        }
    }

    /// The unit for the other word of a pair, if a word can be half of it in this one.
    pub(super) fn neighbour(&self, unit: Unit, word: Term, pair: Pair) -> Option<Unit> {
        let is_low = pair[0] == word;
        let reg = Reg::new(if is_low { unit } else { Unit(unit.0.checked_sub(1)?) }, 2);
        (!reg.is_scalar() && self.target.can_name(reg)).then(|| reg.unit(usize::from(is_low)))
    }

    fn lies_below_zero(&self, unit: Unit) -> bool {
        self.content(Unit(unit.0 + 1)) == Some(Term::ZERO)
            && self.target.can_name(Reg::new(unit, 2))
    }

    /// The registers that a result could take, the best first.
    pub(super) fn places_for(&self, tuple: &Tuple) -> Vec<Reg> {
        let cost = |reg: Reg| {
            let mut total = 0;
            for (unit, &word) in reg.units().zip(&tuple.words) {
                total += self.price(unit)? + self.penalty(unit, word, reg);
            }
            // `vcc` makes for short encodings, and a lone word should not break up a free pair.
            let is_worse = match tuple.is_mask {
                true => reg != self.target.vcc(),
                false => tuple.words.len() == 1 && self.price(Unit(reg.first.0 ^ 1)) == Some(0),
            };
            Some((total + Penalty::from(is_worse), reg))
        };
        let mut places: Vec<_> = self.registers_for(tuple).into_iter().filter_map(cost).collect();
        places.sort_unstable();
        places.into_iter().take(MAX_TRIES).map(|(_, reg)| reg).collect()
    }
}
