//! Sets of lanes, as Boolean functions of a few atoms.
//!
//! They are reduced, ordered decision diagrams, so equal functions are the same [`LaneSet`]. The
//! newest atom is on top: narrowing `exec` by a new condition then takes one node, however deep the
//! branches nest.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Term;

/// How many nodes one operation may visit, which also bounds its recursion.
const MAX_STEPS: u32 = 512;
/// The same once [`MAX_FAILURES`] operations have run out of steps. The sets are then too deep to
/// be followed, and each further failure would only fill the tables.
const FEW_STEPS: u32 = 16;
const MAX_FAILURES: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LaneSet(u32);

impl LaneSet {
    pub const NONE: LaneSet = LaneSet(0);
    pub const ALL: LaneSet = LaneSet(1);
    const FIRST_DECISION: u32 = 2;

    /// Different for each set.
    pub(super) fn number(self) -> u32 {
        self.0
    }
}

/// Something that holds in some lanes, of which nothing more is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom {
    pub term: Term,
    pub kind: AtomKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AtomKind {
    /// The term, which is 0 or 1, is 1 in this lane.
    Condition,
    /// This lane's bit is set in the mask whose low word is the term, and whose high word is the
    /// term after it. The two words of an unknown mask are made one after the other.
    MaskBit,
    /// The lane is one of the upper 32.
    UpperHalf,
}

impl Atom {
    /// It is above all others, so that each half of a wave64 has a diagram of its own.
    pub const UPPER_HALF: Atom = Atom { term: Term(u32::MAX), kind: AtomKind::UpperHalf };
}

/// The set that is `then` where the atom holds, and `otherwise` elsewhere.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Decision {
    pub atom: Atom,
    pub then: LaneSet,
    pub otherwise: LaneSet,
}

#[derive(Default)]
pub struct LaneSets {
    decisions: IndexSet<Decision, FxBuildHasher>,
    /// By decision: [`LaneSets::forks`].
    forks: Vec<u16>,
    /// The results of [`LaneSets::choose`], by its arguments.
    chosen: FxHashMap<[LaneSet; 3], LaneSet>,
    /// How many operations have run out of steps.
    failures: u32,
}

impl LaneSets {
    /// How many entries the tables have.
    pub fn size(&self) -> usize {
        self.decisions.len() + self.chosen.len()
    }

    pub fn are_too_deep(&self) -> bool {
        self.failures >= MAX_FAILURES
    }

    pub fn atom(&mut self, atom: Atom) -> LaneSet {
        self.decide(Decision { atom, then: LaneSet::ALL, otherwise: LaneSet::NONE })
    }

    /// The top node of a set that is neither empty nor full.
    pub fn decision(&self, set: LaneSet) -> Option<Decision> {
        Some(self.decisions[set.0.checked_sub(LaneSet::FIRST_DECISION)? as usize])
    }

    /// How far a set is from a plain chain of conditions, such as nested branches make: the number
    /// of nodes that have a decision on both sides, with its diagram written out as a tree.
    pub fn forks(&self, set: LaneSet) -> u16 {
        set.0.checked_sub(LaneSet::FIRST_DECISION).map_or(0, |index| self.forks[index as usize])
    }

    /// The lanes of `then` that are in `test`, and those of `otherwise` that are not. `None` if
    /// that takes too long to work out.
    pub fn choose(&mut self, [test, then, otherwise]: [LaneSet; 3]) -> Option<LaneSet> {
        let mut steps = if self.are_too_deep() { FEW_STEPS } else { MAX_STEPS };
        let result = self.choose_within([test, then, otherwise], &mut steps);
        self.failures += u32::from(result.is_none());
        result
    }

    /// Makes `result` the answer of [`LaneSets::choose`] from now on.
    pub fn name(&mut self, arguments: [LaneSet; 3], result: LaneSet) {
        self.chosen.insert(arguments, result);
    }

    fn choose_within(&mut self, arguments: [LaneSet; 3], steps: &mut u32) -> Option<LaneSet> {
        let [test, then, otherwise] = arguments;
        if test == LaneSet::ALL || then == otherwise {
            return Some(then);
        }
        if test == LaneSet::NONE {
            return Some(otherwise);
        }
        match (then, otherwise) {
            (LaneSet::NONE, _) if otherwise == test => return Some(LaneSet::NONE),
            (LaneSet::ALL, _) if otherwise == test => return Some(test),
            (_, LaneSet::NONE) if then == test || then == LaneSet::ALL => return Some(test),
            _ => {}
        }
        if let Some(&known) = self.chosen.get(&arguments) {
            return Some(known);
        }
        *steps = steps.checked_sub(1)?;
        let atom = arguments.iter().filter_map(|&set| Some(self.decision(set)?.atom)).max()?;
        let where_true = arguments.map(|set| self.given(set, atom, true));
        let where_false = arguments.map(|set| self.given(set, atom, false));
        let then = self.choose_within(where_true, steps)?;
        let otherwise = self.choose_within(where_false, steps)?;
        let result = self.decide(Decision { atom, then, otherwise });
        self.chosen.insert(arguments, result);
        Some(result)
    }

    /// The set where `atom`, which is not below its top, has this value.
    pub fn given(&self, set: LaneSet, atom: Atom, value: bool) -> LaneSet {
        match self.decision(set) {
            Some(top) if top.atom == atom && value => top.then,
            Some(top) if top.atom == atom => top.otherwise,
            _ => set,
        }
    }

    fn decide(&mut self, decision: Decision) -> LaneSet {
        if decision.then == decision.otherwise {
            return decision.then;
        }
        let (index, is_new) = self.decisions.insert_full(decision);
        if is_new {
            let arms = [decision.then, decision.otherwise];
            let is_fork = arms.iter().all(|&arm| self.decision(arm).is_some());
            let [then, otherwise] = arms.map(|arm| self.forks(arm));
            self.forks.push(then.saturating_add(otherwise).saturating_add(is_fork.into()));
        }
        LaneSet(index as u32 + LaneSet::FIRST_DECISION)
    }
}
