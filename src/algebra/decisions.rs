//! The outcomes of the tests of SCC and `vcc` on the way to some place.
//!
//! They form a tree, in which a path is the list of conditions that held. Where two ways meet, what
//! lies above their fork still holds, and the condition at the fork says which way was taken.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Term, Terms};

/// How many of the latest decisions are remembered.
const MAX_DECISIONS: usize = 32;

/// Some conditions that are all 1. It is greater than any that it was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decisions(u32);

impl Decisions {
    pub const NONE: Decisions = Decisions(0);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Decision {
    earlier: Decisions,
    condition: Term,
}

pub(super) type DecisionTree = IndexSet<Decision, FxBuildHasher>;

impl Terms {
    /// The same decisions, and one more.
    pub(super) fn decide(&mut self, earlier: Decisions, condition: Term) -> Decisions {
        let (index, _) = self.decision_tree.insert_full(Decision { earlier, condition });
        Decisions(index as u32 + 1)
    }

    fn latest(&self, decisions: Decisions) -> Option<Decision> {
        Some(self.decision_tree[(decisions.0 as usize).checked_sub(1)?])
    }

    /// The conditions, the latest first.
    pub(super) fn conditions(&self, decisions: Decisions) -> impl Iterator<Item = Term> {
        let all = std::iter::successors(self.latest(decisions), |it| self.latest(it.earlier));
        all.map(|decision| decision.condition).take(MAX_DECISIONS)
    }

    /// The value of a condition, if one of the decisions was about it.
    pub(super) fn outcome(&mut self, condition: Term, decisions: Decisions) -> Option<bool> {
        let opposite = self.negate(condition);
        let found = self.conditions(decisions).find(|&it| it == condition || it == opposite)?;
        Some(found == condition)
    }

    /// What holds on both of two ways: what was decided before they forked, and alike after that.
    pub(super) fn decided_on_both(&mut self, a: Decisions, b: Decisions) -> Decisions {
        let fork = self.fork_of(a, b);
        let since_fork = |way| {
            let steps = std::iter::successors(Some(way), |&it| Some(self.latest(it)?.earlier));
            let later = steps.take_while(|&it| it > fork).take(MAX_DECISIONS);
            later.filter_map(|it| Some(self.latest(it)?.condition))
        };
        let alike: Vec<Term> =
            since_fork(a).filter(|&one| since_fork(b).any(|other| other == one)).collect();
        alike.into_iter().rev().fold(fork, |earlier, condition| self.decide(earlier, condition))
    }

    fn fork_of(&self, mut a: Decisions, mut b: Decisions) -> Decisions {
        for _ in 0..2 * MAX_DECISIONS {
            match self.latest(a.max(b)) {
                Some(latest) if a != b => (a, b) = (a.min(b), latest.earlier),
                _ => return a,
            }
        }
        Decisions::NONE
    }

    /// A flag that has one of `options`, by way, as a select, if one decision tells the ways on
    /// which it is set from the others. `ways` is asked for only if the options are a flag's.
    pub fn join_flag<Ways: AsRef<[Decisions]>>(
        &mut self,
        options: &[Term],
        ways: impl FnOnce(&mut Terms) -> Ways,
    ) -> Option<Term> {
        let first_set = options.iter().position(|&option| option != Term::ZERO)?;
        let set = options[first_set];
        if !matches!(set, Term::ONE | Term::ONES)
            || options.iter().any(|&option| option != set && option != Term::ZERO)
        {
            return None;
        }
        let ways = ways(self);
        let ways = ways.as_ref();
        let candidates: Vec<Term> = self.conditions(ways[first_set]).collect();
        let condition = candidates.into_iter().find(|&condition| {
            let mut all = ways.iter().zip(options);
            all.all(|(&way, &option)| self.outcome(condition, way) == Some(option == set))
        })?;
        Some(self.select(condition, set, Term::ZERO))
    }
}
