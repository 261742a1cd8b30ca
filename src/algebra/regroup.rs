//! Finds out that a new sum is an earlier one with its carries grouped otherwise.
//!
//! Only sums with the same samples can be equal, so those are the candidates, and `columns` decides.
//! Sums that differ by a rare carry look alike too, and failing to prove those equal is what takes
//! time. So all proofs draw on one allowance of work, which grows with the number of terms.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::columns::{self, Effort};
use super::prim::mix;
use super::{Term, Terms};

/// Sums below this are not looked up by their samples, which say too little about them.
const SMALL_SUM: u32 = 16;
/// How many earlier sums with the same samples a new one is compared with.
const MAX_CANDIDATES: usize = 12;
/// When this many sums have the same samples, those say nothing, and no more are compared.
const MAX_LOOKALIKES: usize = 24;
/// The allowance, in steps of `columns`: so many at first, and so many more for each term.
const FIRST_STEPS: usize = 2_000_000;
const STEPS_PER_TERM: usize = 2_000;

#[derive(Default)]
pub struct Sums {
    /// By a hash of their samples.
    lookalikes: FxHashMap<u32, SmallVec<[Term; 2]>>,
    /// How much of the allowance is spent.
    steps: usize,
    regrouped: usize,
}

impl Terms {
    /// `sum`, which is the newest term, or an earlier one that equals it and takes its place.
    pub(super) fn regroup(&mut self, sum: Term) -> Term {
        let facts = self.facts(sum);
        if facts.max < SMALL_SUM {
            return sum;
        }
        let key = self.entries[sum.index()].samples.into_iter().fold(0, mix);
        let lookalikes = self.sums.lookalikes.entry(key).or_default();
        if lookalikes.len() >= MAX_LOOKALIKES {
            return sum;
        }
        let candidates: SmallVec<[Term; MAX_CANDIDATES]> =
            lookalikes.iter().rev().take(MAX_CANDIDATES).copied().collect();
        lookalikes.push(sum);
        let Some(earlier) = candidates.into_iter().find(|&earlier| self.equal(earlier, sum)) else {
            return sum;
        };
        self.sums.lookalikes.entry(key).or_default().pop();
        self.entries.pop();
        self.sums.regrouped += 1;
        // Each grouping may show a range that the other does not.
        let known = &mut self.entries[earlier.index()].facts;
        *known = known.both(facts);
        earlier
    }

    /// How often a new sum has turned out to be an earlier one.
    pub fn regrouped(&self) -> usize {
        self.sums.regrouped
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
