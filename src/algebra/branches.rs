//! What a branch tests, and what each of its edges shows.
//!
//! z3 proves these rules with those for masks, on a model of a few lanes (`tests/lanes`), and
//! those for uniform conditions on random graphs (`tests/decisions`).

use super::Prim::{Equal, Or, Select, Xor};
use super::formulas::Alu;
use super::sets::AtomKind;
use super::{Decisions, Half, LaneSet, Node, Pair, Term, Terms};
use crate::isa::{Reg, Target, Unit};

/// How many operations deep a condition is looked into, which bounds the recursion.
const MAX_DEPTH: u32 = 4;
/// How many atoms of a mask are tried as the condition that made it.
const MAX_ATOMS: usize = 16;

/// What the branches on the way to some place have shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shown {
    /// A set that has no lanes.
    pub empty: LaneSet,
    /// A set that has some lane.
    pub occupied: LaneSet,
    pub decisions: Decisions,
}

impl Shown {
    pub const NOTHING: Shown =
        Shown { empty: LaneSet::NONE, occupied: LaneSet::ALL, decisions: Decisions::NONE };
}

/// What a conditional branch asks of SCC, `vcc` or `exec`.
#[derive(Clone, Copy)]
pub struct Test {
    /// 1 if the register is not zero. It is a constant if the answer is known.
    pub is_nonzero: Term,
    /// The active lanes, if the register is `exec`.
    exec: Option<LaneSet>,
}

impl Test {
    /// Whether the register is an `exec` that has no lanes, whatever way led here.
    pub fn is_of_no_lanes(self) -> bool {
        self.exec == Some(LaneSet::NONE)
    }
}

impl Terms {
    /// What is shown at the entry of a kernel that starts with these lanes.
    pub fn shown_at_launch(&mut self, active: LaneSet) -> Shown {
        self.launched = Some(active);
        Shown { occupied: active, ..Shown::NOTHING }
    }

    /// Whether a set surely has some lane.
    pub fn is_occupied(&mut self, lanes: LaneSet, shown: Shown) -> bool {
        self.is_subset(shown.occupied, lanes)
            || self.launched.is_some_and(|launched| self.is_subset(launched, lanes))
    }

    /// The test of a register that holds these words.
    pub fn test(&mut self, tested: Reg, words: Pair, shown: Shown, target: Target) -> Test {
        let mut exec = None;
        let mut is_nonzero = if tested.first == Unit::SCC {
            self.given_lanes(words[0], shown, target)
        } else {
            let lanes = self.mask_lanes(words, target);
            if tested == target.exec() {
                exec = Some(lanes);
            }
            match self.has_any_lane(lanes, shown) {
                Some(known) if self.bits(known).is_some() => known,
                // It may have been decided before `exec` was known to have a lane.
                Some(condition) if shown.decisions != Decisions::NONE => {
                    let as_words = self.mask_is_nonzero(words, target);
                    let outcome = self.outcome(as_words, shown.decisions);
                    outcome.map_or(condition, |outcome| self.constant(outcome.into()))
                }
                Some(condition) => condition,
                None => self.mask_is_nonzero(words, target),
            }
        };
        if let Some(outcome) = self.outcome(is_nonzero, shown.decisions) {
            is_nonzero = self.constant(outcome.into());
        }
        Test { is_nonzero, exec }
    }

    fn mask_is_nonzero(&mut self, words: Pair, target: Target) -> Term {
        let mut canonical = [Term::ZERO; 2];
        for (index, &half) in Half::all(target).iter().enumerate() {
            canonical[index] = self.canonical_mask(words[index], half);
        }
        Alu { terms: self, wide: true }.nonzero(canonical)
    }

    /// What is shown on the edge where a test has come out so.
    pub fn shown_after(&mut self, mut shown: Shown, test: Test, is_nonzero: bool) -> Shown {
        if test.exec.is_none() && self.bits(test.is_nonzero).is_none() {
            let holds = if is_nonzero { test.is_nonzero } else { self.negate(test.is_nonzero) };
            shown.decisions = self.decide(shown.decisions, holds);
        }
        match test.exec {
            Some(exec) if !is_nonzero => shown.empty = self.union(shown.empty, exec),
            Some(exec) if exec != LaneSet::NONE && !self.is_subset(shown.occupied, exec) => {
                shown.occupied = exec;
            }
            _ => {}
        }
        shown
    }

    /// What is shown where two paths have met.
    pub fn shown_on_both(&mut self, a: Shown, b: Shown) -> Shown {
        Shown {
            empty: self.intersection(a.empty, b.empty),
            occupied: self.union(a.occupied, b.occupied),
            decisions: self.decided_on_both(a.decisions, b.decisions),
        }
    }

    /// The condition under which a set has some lane, if that is a constant or the uniform
    /// condition that the set was made from.
    pub fn has_any_lane(&mut self, lanes: LaneSet, shown: Shown) -> Option<Term> {
        if self.is_occupied(lanes, shown) {
            return Some(Term::ONE);
        }
        if self.is_subset(lanes, shown.empty) {
            return Some(Term::ZERO);
        }
        // A condition that every lane of the set meets lies on each way through its diagram.
        let mut rest = lanes;
        for _ in 0..MAX_ATOMS {
            let top = self.sets.decision(rest)?;
            rest = if top.then == LaneSet::NONE { top.otherwise } else { top.then };
            let condition = top.atom.term;
            if top.atom.kind != AtomKind::Condition || !self.uniform_conditions.contains(&condition)
            {
                continue;
            }
            let if_true = self.sets.atom(top.atom);
            if self.is_occupied_just_when(lanes, if_true, shown) {
                return Some(condition);
            }
            let if_false = self.complement(if_true);
            if self.is_occupied_just_when(lanes, if_false, shown) {
                return Some(self.negate(condition));
            }
        }
        None
    }

    /// `when` has all lanes or none.
    fn is_occupied_just_when(&mut self, lanes: LaneSet, when: LaneSet, shown: Shown) -> bool {
        if !self.is_subset(lanes, when) {
            return false;
        }
        let otherwise = self.complement(when);
        let given = self.union(lanes, otherwise);
        self.is_occupied(given, shown)
    }

    /// A term for what a unit gets, which is the same however a mask, or a test of one, was made.
    pub fn canonical(&mut self, unit: Unit, term: Term, shown: Shown, target: Target) -> Term {
        match unit {
            Unit::SCC => self.given_lanes(term, shown, target),
            _ if unit.is_scalar() => self.canonical_mask(term, Half::of(unit, target)),
            _ => term,
        }
    }

    /// A scalar condition, with its tests of masks decided as far as the lanes that are shown
    /// allow.
    pub fn given_lanes(&mut self, condition: Term, shown: Shown, target: Target) -> Term {
        self.given_lanes_within(condition, shown, target, MAX_DEPTH)
    }

    fn given_lanes_within(&mut self, term: Term, shown: Shown, target: Target, depth: u32) -> Term {
        let inner = |terms: &mut Terms, it| terms.given_lanes_within(it, shown, target, depth - 1);
        match self.node(term) {
            _ if depth == 0 || !self.facts(term).is_condition() => term,
            Node::Op(Xor, [opposite, Term::ONE, _]) => {
                let opposite = inner(self, opposite);
                self.negate(opposite)
            }
            Node::Op(Select, parts) => {
                let [condition, then, otherwise] = parts.map(|part| inner(self, part));
                self.select(condition, then, otherwise)
            }
            Node::Op(Equal, [word, Term::ZERO, _]) if self.is_mask(word) => {
                match self.has_any_bit(word, shown, target) {
                    Some(is_nonzero) => self.negate(is_nonzero),
                    None => term,
                }
            }
            _ => term,
        }
    }

    /// In wave64, a test of a whole mask is one of the OR of its words, in either order.
    fn has_any_bit(&mut self, word: Term, shown: Shown, target: Target) -> Option<Term> {
        if target.lanes != 64 {
            let lanes = self.word_lanes(word, Half::Low);
            return self.has_any_lane(lanes, shown);
        }
        let [a, b, _] = self.made_by(Or, word)?;
        [[a, b], [b, a]].into_iter().find_map(|mask| {
            let lanes = self.mask_lanes(mask, target);
            self.has_any_lane(lanes, shown)
        })
    }
}
