//! Lane masks: the set of lanes that a word of a mask stands for, and the way back.
//!
//! z3 proves the rules of this module and of `vectors` on a model of a few lanes (`tests/lanes`).

use super::Prim::{And, Ballot, LaneBit, Or, Select, Xor};
use super::sets::{Atom, AtomKind, LaneSet};
use super::{Facts, Node, Pair, Term, Terms};
use crate::isa::{Target, Unit};

/// How many operations deep a mask is looked into at once, which bounds the recursion. The sets of
/// earlier masks are remembered, so this is no limit on how deep branches nest.
const MAX_DEPTH: u32 = 48;
/// A mask that is more tangled than this is not followed through a join, where it may double.
const MAX_FORKS: u16 = 32;

/// The 32 lanes that one word of a mask is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    Low,
    High,
}

impl Half {
    pub fn all(target: Target) -> &'static [Half] {
        if target.lanes == 64 { &[Half::Low, Half::High] } else { &[Half::Low] }
    }

    /// The half that a scalar register is for, if it holds a word of a mask.
    pub fn of(unit: Unit, target: Target) -> Half {
        if target.lanes == 64 && unit.0 % 2 == 1 { Half::High } else { Half::Low }
    }

    /// The halves that a word of a mask may be for. In a spill lane it may be either.
    pub fn possible(register: Option<Unit>, target: Target) -> &'static [Half] {
        match register.filter(|unit| unit.is_scalar()).map(|unit| Half::of(unit, target)) {
            Some(Half::Low) => &[Half::Low],
            Some(Half::High) => &[Half::High],
            None => Half::all(target),
        }
    }

    /// How a [`Ballot`] names it.
    fn term(self) -> Term {
        match self {
            Half::Low => Term::ZERO,
            Half::High => Term::ONE,
        }
    }
}

impl Terms {
    /// The lanes whose bits are set in a mask. The high word counts only in wave64.
    pub fn mask_lanes(&mut self, [low, high]: Pair, target: Target) -> LaneSet {
        let low = self.use_as_mask(low, Half::Low);
        if target.lanes != 64 {
            return low;
        }
        let high = self.use_as_mask(high, Half::High);
        let upper = self.sets.atom(Atom::UPPER_HALF);
        self.choose_lanes(upper, high, low)
    }

    fn use_as_mask(&mut self, word: Term, half: Half) -> LaneSet {
        let lanes = self.word_lanes(word, half);
        if self.bits(word).is_none() {
            self.entries[word.index()].is_mask = true;
            self.mask_words.entry((lanes, half)).or_insert(word);
        }
        lanes
    }

    /// Whether the word has served as part of a lane mask, or is made from such words by logic.
    pub fn is_mask(&self, word: Term) -> bool {
        self.entries[word.index()].is_mask
    }

    /// One term for all the words of masks that have the same lanes. Any other word stays.
    pub fn canonical_mask(&mut self, word: Term, half: Half) -> Term {
        if !self.is_mask(word) {
            return word;
        }
        match self.word_lanes(word, half) {
            LaneSet::NONE => Term::ZERO,
            LaneSet::ALL => Term::ONES,
            lanes => *self.mask_words.entry((lanes, half)).or_insert(word),
        }
    }

    /// A set that, within this half of the wave, has the lanes whose bits are set in `word`.
    pub fn word_lanes(&mut self, word: Term, half: Half) -> LaneSet {
        self.word_lanes_within(word, half, MAX_DEPTH)
    }

    /// States that a new unknown word has the bits of some lanes clear, and those of others set.
    /// Only the first statement about a word is kept.
    pub fn constrain_mask(&mut self, word: Term, half: Half, clear: LaneSet, set: LaneSet) {
        if [clear, set] == [LaneSet::NONE; 2] || self.word_lanes.contains_key(&(word, half)) {
            return;
        }
        let unknown = self.unknown_bits(word, half);
        let with_set = self.union(unknown, set);
        let lanes = self.difference(with_set, clear);
        self.word_lanes.insert((word, half), self.within(lanes, half));
    }

    fn word_lanes_within(&mut self, word: Term, half: Half, depth: u32) -> LaneSet {
        match word {
            Term::ZERO => return LaneSet::NONE,
            Term::ONES => return LaneSet::ALL,
            _ => {}
        }
        if let Some(&known) = self.word_lanes.get(&(word, half)) {
            return known;
        }
        let lanes_of = |terms: &mut Terms, word| terms.word_lanes_within(word, half, depth - 1);
        let lanes = match self.node(word) {
            _ if depth == 0 => self.unknown_bits(word, half),
            Node::Op(prim @ (And | Or | Xor), [a, b, _]) => {
                let operands = [a, b].map(|operand| lanes_of(self, operand));
                self.logic_of_lanes(prim, operands)
            }
            Node::Op(Select, [condition, then, otherwise]) => {
                self.uniform_conditions.insert(condition);
                let test = self.condition_lanes(condition, depth - 1);
                let [then, otherwise] = [then, otherwise].map(|arm| lanes_of(self, arm));
                self.choose_lanes(test, then, otherwise)
            }
            Node::Op(Ballot, [condition, exec, which]) if which == half.term() => {
                let holds = self.condition_lanes(condition, depth - 1);
                self.intersection(holds, self.set_of(exec))
            }
            _ => match self.joined_words.get(&word).cloned() {
                Some(joined) => {
                    let options: Vec<_> =
                        joined.options.iter().map(|&option| lanes_of(self, option)).collect();
                    if options.iter().all(|&option| self.sets.forks(option) <= MAX_FORKS) {
                        self.join_lanes(&joined.paths, &options)
                    } else {
                        self.gave_up = true;
                        self.unknown_bits(word, half)
                    }
                }
                None => self.unknown_bits(word, half),
            },
        };
        let lanes = self.within(lanes, half);
        self.word_lanes.insert((word, half), lanes);
        lanes
    }

    /// The same for all sets that agree in this half of the wave.
    pub(super) fn within(&self, lanes: LaneSet, half: Half) -> LaneSet {
        self.sets.given(lanes, Atom::UPPER_HALF, half == Half::High)
    }

    fn unknown_bits(&mut self, word: Term, half: Half) -> LaneSet {
        let low_word = match half {
            Half::Low => word,
            Half::High => Term(word.0 - 1),
        };
        self.sets.atom(Atom { term: low_word, kind: AtomKind::MaskBit })
    }

    /// The lanes in which a value that is 0 or 1 is 1.
    fn condition_lanes(&mut self, condition: Term, depth: u32) -> LaneSet {
        match (condition, self.node(condition)) {
            (Term::ZERO, _) => LaneSet::NONE,
            (Term::ONE, _) => LaneSet::ALL,
            (_, Node::Op(LaneBit, [lanes, ..])) => self.set_of(lanes),
            (_, Node::Op(Xor, [opposite, Term::ONE, _])) if depth > 0 => {
                let lanes = self.condition_lanes(opposite, depth - 1);
                self.complement(lanes)
            }
            _ => self.sets.atom(Atom { term: condition, kind: AtomKind::Condition }),
        }
    }

    fn logic_of_lanes(&mut self, prim: super::Prim, [a, b]: [LaneSet; 2]) -> LaneSet {
        match prim {
            And => self.intersection(a, b),
            Or => self.union(a, b),
            _ => {
                let not_b = self.complement(b);
                self.choose_lanes(a, not_b, b)
            }
        }
    }

    /// What a lane of `exec` finds in its own bit of a mask: 0 or 1.
    pub fn lane_bit(&mut self, mask: Pair, exec: LaneSet, target: Target) -> Term {
        // The usual case, a carry that goes straight on to the next add, needs no sets.
        if let Some([condition, under, Term::ZERO]) = self.made_by(Ballot, mask[0])
            && self.set_of(under) == exec
            && (target.lanes != 64
                || self.made_by(Ballot, mask[1]) == Some([condition, under, Term::ONE]))
        {
            return condition;
        }
        let lanes = self.mask_lanes(mask, target);
        let active = self.intersection(lanes, exec);
        if active == LaneSet::NONE {
            return Term::ZERO;
        }
        if active == exec {
            return Term::ONE;
        }
        // Of a mask that was made from one condition, that is the newest atom.
        let newest = self.sets.decision(lanes).map(|top| top.atom);
        if let Some(atom) = newest.filter(|atom| atom.kind == AtomKind::Condition) {
            let holds = self.sets.atom(atom);
            if active == self.intersection(exec, holds) {
                return atom.term;
            }
            if active == self.difference(exec, holds) {
                return self.negate(atom.term);
            }
            if let Some(either) = self.either_condition(active, exec, atom, mask[0]) {
                return either;
            }
        }
        let active = self.term_of(active);
        self.op1(LaneBit, active)
    }

    /// The `or` of two conditions, if that is what the `or` of their masks gives the active lanes.
    fn either_condition(
        &mut self,
        active: LaneSet,
        exec: LaneSet,
        newest: Atom,
        word: Term,
    ) -> Option<Term> {
        let [first, second, _] = self.made_by(Or, word)?;
        let conditions = [self.unballot(first), self.unballot(second)];
        if !conditions.contains(&newest.term) || conditions[0] == first || conditions[1] == second {
            return None;
        }
        let [one, other] = conditions.map(|condition| self.condition_lanes(condition, 1));
        let either = self.union(one, other);
        (self.intersection(either, exec) == active)
            .then(|| self.op2(Or, conditions[0], conditions[1]))
    }

    /// The condition of a word that [`Terms::ballot`] made. Any other word stays.
    pub fn unballot(&self, word: Term) -> Term {
        self.made_by(Ballot, word).map_or(word, |[condition, ..]| condition)
    }

    /// One word of the mask that has `condition` in the lanes of `exec`, and 0 in the others.
    pub fn ballot(&mut self, condition: Term, exec: LaneSet, half: Half) -> Term {
        if condition == Term::ZERO {
            return Term::ZERO;
        }
        let exec = self.term_of(exec);
        self.op(Ballot, [condition, exec, half.term()])
    }

    /// Whether two words are the same word of a mask, by the logic of lanes.
    pub fn are_same_mask(&mut self, a: Term, b: Term, target: Target) -> bool {
        Half::all(target).iter().any(|&half| self.word_lanes(a, half) == self.word_lanes(b, half))
    }

    /// A set of which nothing is known.
    pub fn unknown_lanes(&mut self) -> LaneSet {
        let term = self.input(Facts::CONDITION);
        self.sets.atom(Atom { term, kind: AtomKind::Condition })
    }

    /// The lanes of `then` that are in `test`, and those of `otherwise` that are not.
    pub fn choose_lanes(&mut self, test: LaneSet, then: LaneSet, otherwise: LaneSet) -> LaneSet {
        let arguments = [test, then, otherwise];
        self.sets.choose(arguments).unwrap_or_else(|| {
            // A result that is too large gets a name, of which nothing more is known.
            self.gave_up = true;
            let name = self.unknown_lanes();
            self.sets.name(arguments, name);
            name
        })
    }

    pub fn intersection(&mut self, a: LaneSet, b: LaneSet) -> LaneSet {
        self.choose_lanes(a, b, LaneSet::NONE)
    }

    pub fn union(&mut self, a: LaneSet, b: LaneSet) -> LaneSet {
        self.choose_lanes(a, LaneSet::ALL, b)
    }

    pub fn difference(&mut self, a: LaneSet, b: LaneSet) -> LaneSet {
        self.choose_lanes(b, LaneSet::NONE, a)
    }

    pub fn complement(&mut self, set: LaneSet) -> LaneSet {
        self.difference(LaneSet::ALL, set)
    }

    pub fn is_subset(&mut self, part: LaneSet, whole: LaneSet) -> bool {
        self.difference(part, whole) == LaneSet::NONE
    }

    pub fn are_disjoint(&mut self, a: LaneSet, b: LaneSet) -> bool {
        self.intersection(a, b) == LaneSet::NONE
    }

    /// The lanes that are in a set for some values of the terms from `first` on.
    pub fn forget_since(&mut self, set: LaneSet, first: Term) -> LaneSet {
        let Some(top) = self.sets.decision(set) else { return set };
        if top.atom == Atom::UPPER_HALF {
            let [upper, lower] = [top.then, top.otherwise].map(|it| self.forget_since(it, first));
            let test = self.sets.atom(top.atom);
            return self.choose_lanes(test, upper, lower);
        }
        // The newest atoms are on top, so the answer is the union of all that hangs below them.
        let (mut work, mut seen) = (vec![set], rustc_hash::FxHashSet::default());
        let mut possible = LaneSet::NONE;
        while let Some(part) = work.pop() {
            match self.sets.decision(part) {
                Some(node) if node.atom.term >= first => {
                    work.extend(
                        [node.then, node.otherwise].into_iter().filter(|&it| seen.insert(it)),
                    );
                }
                _ => possible = self.union(possible, part),
            }
        }
        possible
    }

    /// Whether lane 0 is in a set, given the values that terms have in that lane.
    pub fn has_first_lane(
        &self,
        mut set: LaneSet,
        value: impl Fn(Term) -> Option<u32>,
    ) -> Option<bool> {
        while let Some(top) = self.sets.decision(set) {
            let holds = top.atom.kind != AtomKind::UpperHalf && value(top.atom.term)? & 1 == 1;
            set = if holds { top.then } else { top.otherwise };
        }
        Some(set == LaneSet::ALL)
    }

    /// The set as the argument of a primitive.
    pub fn term_of(&mut self, set: LaneSet) -> Term {
        self.leaf(Node::Lanes(set), Facts::ANY, set.number())
    }

    /// The set that [`Terms::term_of`] was given.
    pub fn set_of(&self, term: Term) -> LaneSet {
        match self.node(term) {
            Node::Lanes(set) => set,
            other => unreachable!("{other:?} stands where a set of lanes belongs"),
        }
    }
}
