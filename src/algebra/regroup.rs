//! Finds out that a new sum is an earlier one with its carries grouped otherwise.
//!
//! Only sums with the same samples can be equal, so those are the candidates, and `columns`
//! decides. Sums that differ by a rare carry look alike too, and failing to prove those equal is
//! what takes time. So all proofs draw on one allowance of work, which grows with the number of
//! terms.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::columns::{self, Effort};
use super::prim::mix;
use super::{Node, Prim, Term, Terms};

/// How many earlier sums with the same samples a new one is compared with.
const MAX_CANDIDATES: usize = 12;
/// When this many sums have the same samples, those say nothing, and no more are compared.
const MAX_LOOKALIKES: usize = 24;
/// The allowance, in steps of `columns`: so many at first, and so many more for each term.
const FIRST_STEPS: usize = 2_000_000;
const STEPS_PER_TERM: usize = 2_000;
/// What is spent on a candidate where every sample is the same number, and so says little. The
/// words that a Montgomery reduction clears are all zero, and none is provably another.
const STEPS_WITHOUT_EVIDENCE: usize = 2_000;

#[derive(Default)]
pub struct Sums {
    /// By a hash of their samples.
    lookalikes: FxHashMap<u32, SmallVec<[Term; 2]>>,
    /// By its two arms, the conditions on which a sum has been selected.
    conditions: FxHashMap<[Term; 2], SmallVec<[Term; 2]>>,
    /// The conditions that have turned out to be others.
    same_conditions: FxHashMap<Term, Term>,
    /// How much of the allowance is spent.
    steps: usize,
    regrouped: usize,
}

impl Terms {
    /// `sum`, which is the newest term, or an earlier one that equals it and takes its place.
    pub(super) fn regroup(&mut self, sum: Term) -> Term {
        let facts = self.facts(sum);
        let samples = self.entries[sum.index()].samples;
        let key = samples.into_iter().fold(0, mix);
        let lookalikes = self.sums.lookalikes.entry(key).or_default();
        if lookalikes.len() >= MAX_LOOKALIKES {
            return sum;
        }
        let candidates: SmallVec<[Term; MAX_CANDIDATES]> =
            lookalikes.iter().rev().take(MAX_CANDIDATES).copied().collect();
        lookalikes.push(sum);
        let has_evidence = samples.iter().any(|&sample| sample != samples[0]);
        let is_equal = |&earlier: &Term| match has_evidence {
            true => self.equal(earlier, sum),
            false => self.plainly_equal(earlier, sum),
        };
        let Some(earlier) = candidates.into_iter().find(is_equal) else { return sum };
        self.sums.lookalikes.entry(key).or_default().pop();
        self.entries.pop();
        self.note_regrouping();
        // Each grouping may show a range that the other does not.
        let known = &mut self.entries[earlier.index()].facts;
        *known = known.both(facts);
        earlier
    }

    /// The same choice, as it was made before by a condition that equals this one or its opposite.
    /// A wide difference ends in such a choice, and its borrow can be spelled in many ways.
    pub(super) fn same_choice(&mut self, condition: Term, arms: [Term; 2]) -> Option<Term> {
        let [then, otherwise] = arms;
        if let Some(&same) = self.sums.same_conditions.get(&condition) {
            return Some(self.select(same, then, otherwise));
        }
        let is_sum = |&arm: &Term| matches!(self.node(arm), Node::Op(Prim::Add | Prim::Sub, _));
        if !arms.iter().any(is_sum) {
            return None;
        }
        for (key, is_opposite) in [(arms, false), ([otherwise, then], true)] {
            let earlier = self.sums.conditions.get(&key).cloned().unwrap_or_default();
            for other in earlier.into_iter().rev().take(MAX_CANDIDATES) {
                // One that stands for another could lead back here.
                if other == condition || self.sums.same_conditions.contains_key(&other) {
                    continue;
                }
                let same = if is_opposite { self.negate(other) } else { other };
                if self.equal(same, condition) {
                    if same != condition {
                        self.sums.same_conditions.insert(condition, same);
                    }
                    return Some(self.select(other, key[0], key[1]));
                }
            }
        }
        self.sums.conditions.entry(arms).or_default().push(condition);
        None
    }

    /// The pairs that [`Terms::select`] has taken to be equal, in no order.
    pub fn equated_conditions(&self) -> impl Iterator<Item = [Term; 2]> {
        self.sums.same_conditions.iter().map(|(&condition, &same)| [condition, same])
    }

    pub(super) fn note_regrouping(&mut self) {
        self.sums.regrouped += 1;
    }

    /// How much of the allowance has been spent.
    pub fn steps_on_sums(&self) -> usize {
        self.sums.steps
    }

    /// How often a new sum has turned out to be an earlier one.
    pub fn regrouped(&self) -> usize {
        self.sums.regrouped
    }

    fn plainly_equal(&mut self, a: Term, b: Term) -> bool {
        self.entries[a.index()].samples == self.entries[b.index()].samples
            && columns::equal(self, [a, b], Effort::Quick, &mut { STEPS_WITHOUT_EVIDENCE })
    }

    /// Whether the two are provably equal.
    pub fn equal(&mut self, a: Term, b: Term) -> bool {
        if a == b {
            return true;
        }
        if self.entries[a.index()].samples != self.entries[b.index()].samples {
            return false;
        }
        let allowance = FIRST_STEPS + STEPS_PER_TERM * self.entries.len();
        let left = allowance.saturating_sub(self.sums.steps);
        // Half is kept for the quick proof, which is all that most equal sums need.
        let effort = if left > allowance / 2 { Effort::Thorough } else { Effort::Quick };
        let mut steps = left;
        let is_equal = columns::equal(self, [a, b], effort, &mut steps);
        self.sums.steps += left - steps;
        self.gave_up |= !is_equal && (steps == 0 || effort == Effort::Quick);
        is_equal
    }
}
