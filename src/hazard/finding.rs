//! What a rule reports, and when a finding counts as one that the input already had.

use std::ops::RangeInclusive;

use super::{Cure, Rule};
use crate::cfg::InstId;
use crate::isa::{Unit, UnitSet, Wait};

/// What a finding rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// The instructions that it names, and the calling convention.
    Code,
    /// The worst that unknown instructions may have left behind.
    UnknownCode,
    /// The worst that the code before the entry, or a callee, may have left behind. An input that
    /// takes no such care of a register shows that none is needed.
    Outside,
}

/// A need that the code does not meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hazard {
    pub rule: Rule,
    pub basis: Basis,
    /// The instruction that opens the window. `None` for a window that is open at the entry, and
    /// for the rules that keep no record of it.
    pub first: Option<InstId>,
    /// The instruction at risk, or `None` for the end of the text.
    pub then: Option<InstId>,
    /// The scalar registers concerned, if the rule is about some.
    pub units: UnitSet,
    /// The first of the vector registers concerned, for the rules that carry a state.
    pub vector: Option<Unit>,
    /// By how much the distance is too short; 1 for the rules that count none.
    pub shortfall: u8,
    /// A wait that some compilers trust covers it, and others would wait again.
    pub is_disputed: bool,
    pub cure: Cure,
}

impl Hazard {
    /// A finding of a rule that counts no distance.
    pub(super) fn new(rule: Rule, then: Option<InstId>, units: UnitSet, cure: Cure) -> Hazard {
        Hazard {
            rule,
            basis: Basis::Code,
            first: None,
            then,
            units,
            vector: None,
            shortfall: 1,
            is_disputed: false,
            cure,
        }
    }

    /// The index of `then` in code of this length that has not been edited.
    pub fn index(&self, length: usize) -> usize {
        self.then.map_or(length, InstId::index)
    }

    /// The wait for memory that it lacks, if any.
    fn wait(&self) -> Wait {
        if let Cure::Memory(wait) = self.cure { wait } else { Wait::default() }
    }

    /// Whether an input that has it at one instruction shows that it is harmless at any.
    fn is_anywhere(&self) -> bool {
        self.basis == Basis::Outside || self.is_disputed || self.rule.belongs_to_first()
    }
}

/// Several paths may lead to one finding: keeps the worst of them, in the order of the ids.
pub(super) fn merge_alike(found: &mut Vec<Hazard>) {
    let identity = |hazard: &Hazard| {
        let then = hazard.then.map_or(usize::MAX, InstId::index);
        (then, hazard.rule, hazard.basis, hazard.first, hazard.vector, hazard.is_disputed)
    };
    found.sort_unstable_by_key(identity);
    found.dedup_by(|other, kept| {
        let is_alike = identity(other) == identity(kept);
        if is_alike {
            kept.units |= other.units;
            kept.shortfall = kept.shortfall.max(other.shortfall);
            kept.cure = kept.cure.and(other.cure);
        }
        is_alike
    });
}

/// What tells one finding from another. The instructions are indices of the input.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct FindingKey {
    rule: Rule,
    basis: Basis,
    vector: Option<Unit>,
    first: Option<usize>,
    /// `None` if it is allowed at any instruction.
    then: Option<usize>,
}

struct Allowance {
    key: FindingKey,
    shortfall: u8,
    is_disputed: bool,
    units: UnitSet,
    wait: Wait,
}

/// The needs that the input itself leaves unmet. Its author may know what we do not.
pub(super) struct Allowed(Vec<Allowance>);

impl Allowed {
    /// From the findings in an input of `length` instructions.
    pub fn new(found: Vec<Hazard>, length: usize) -> Allowed {
        let allowance = |hazard: Hazard| {
            let then = hazard.index(length);
            let key = FindingKey {
                rule: hazard.rule,
                basis: hazard.basis,
                vector: hazard.vector,
                first: Allowed::first(&hazard).map(InstId::index),
                then: if hazard.is_anywhere() { None } else { Some(then) },
            };
            let Hazard { shortfall, is_disputed, units, .. } = hazard;
            Allowance { key, shortfall, is_disputed, units, wait: hazard.wait() }
        };
        let identity = |it: &Allowance| (it.key, it.shortfall, it.is_disputed);
        let mut list: Vec<Allowance> = found.into_iter().map(allowance).collect();
        list.sort_unstable_by_key(identity);
        list.dedup_by(|other, kept| {
            let is_alike = identity(other) == identity(kept);
            if is_alike {
                kept.units |= other.units;
                kept.wait = kept.wait.and(other.wait);
            }
            is_alike
        });
        Allowed(list)
    }

    /// What comes from outside is known by its registers alone. A load in flight is known by its
    /// register and its counters: where paths meet, any one of their loads is named for them all.
    fn first(hazard: &Hazard) -> Option<InstId> {
        let is_nameless = hazard.basis == Basis::Outside || hazard.rule == Rule::VectorLoadInFlight;
        if is_nameless { None } else { hazard.first }
    }

    /// Whether the input had this finding, and had it no less badly. `origin` gives the indices of
    /// the input that an instruction, or the end of the text, may stand for.
    pub fn covers(
        &self,
        hazard: &Hazard,
        origin: impl Fn(Option<InstId>) -> RangeInclusive<usize>,
    ) -> bool {
        if hazard.rule == Rule::Unchecked || self.0.is_empty() {
            return false;
        }
        let firsts = Allowed::first(hazard).map(|first| origin(Some(first)));
        let thens = origin(hazard.then);
        let key = |first: Option<&usize>, then: Option<&usize>| FindingKey {
            rule: hazard.rule,
            basis: hazard.basis,
            vector: hazard.vector,
            first: first.copied(),
            then: then.copied(),
        };
        let lowest = firsts.as_ref().map(RangeInclusive::start);
        let highest = firsts.as_ref().map(RangeInclusive::end);
        let anywhere = self.between(key(lowest, None), key(highest, None));
        let here = self.between(key(lowest, Some(thens.start())), key(highest, Some(thens.end())));

        let (mut units, mut wait) = (None, Wait::default());
        for old in anywhere.iter().chain(here) {
            if old.key.then.is_none_or(|then| thens.contains(&then))
                && old.shortfall >= hazard.shortfall
                && (hazard.is_disputed || !old.is_disputed)
            {
                *units.get_or_insert(UnitSet::EMPTY) |= old.units;
                wait = wait.and(old.wait);
            }
        }
        units.is_some_and(|units| units.covers(hazard.units))
            && hazard.wait().counts().all(|(counter, _)| wait.count(counter).is_some())
    }

    fn between(&self, low: FindingKey, high: FindingKey) -> &[Allowance] {
        let rest = &self.0[self.0.partition_point(|old| old.key < low)..];
        &rest[..rest.partition_point(|old| old.key <= high)]
    }
}
