//! Values as terms over 32-bit words, kept so that equal values tend to be the same term.
//!
//! Two values that are the same [`Term`] are equal; two that are not may still be. Every
//! instruction is spelled in a few primitives (`execute`, `formulas`), each new term is simplified
//! by local identities (`identities`) and by what is known of its bits and range (`facts`), and a
//! sum is identified with an earlier one that differs only in how its carries were grouped
//! (`columns`, `regroup`). Lane masks stand for sets of lanes (`sets`, `masks`), by which a vector
//! register holds different terms in different lanes (`vectors`, `paths`). A branch
//! shows something of those sets on each of its edges (`branches`, `decisions`).
//!
//! The passes and the verifier both stand on this module, so it is checked from outside: z3 proves
//! the identities, the facts and the rules for lanes, and at run time each term carries its value
//! on a few sample inputs, which no simplification may change.

mod branches;
mod columns;
mod decisions;
mod execute;
mod facts;
mod formulas;
mod identities;
mod linear;
mod masks;
mod overflows;
mod paths;
mod prim;
mod regroup;
mod sets;
#[cfg(test)]
mod tests;
mod trips;
mod unfold;
mod vectors;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use branches::{Shown, Test};
pub use columns::{Columns, Item, Sum};
pub use decisions::Decisions;
pub use execute::{
    Results, Wave, execute, execute_for, execute_in_lane, execute_opaque, has_ordinary_results,
    has_plain_operands, is_pure,
};
pub use facts::Facts;
pub use formulas::compute_in_lane;
pub use masks::Half;
pub use paths::Path;
pub use prim::Prim;
pub use sets::LaneSet;
pub use trips::{MaskInvariant, OccupiedInvariant, REGIONS, Region, Regions};

/// A 32-bit value. In vector code it is the value in any one lane. Arguments are always older,
/// and so smaller, than the terms made from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

impl Term {
    pub const ZERO: Term = Term(0);
    pub const ONE: Term = Term(1);
    pub const ONES: Term = Term(2);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A low and a high word. The high word of a 32-bit value is zero.
pub type Pair = [Term; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Const(u32),
    /// Any value at all: a register at the entry, the result of a load.
    Input,
    /// One of several values, depending on the path.
    Choice,
    /// No word, but a set of lanes, as the argument of a primitive.
    Lanes(LaneSet),
    /// Arguments that the primitive does not take are zero.
    Op(Prim, [Term; 3]),
}

const SAMPLES: usize = 4;
/// A term's values on made-up inputs.
type Samples = [u32; SAMPLES];

struct Entry {
    node: Node,
    facts: Facts,
    samples: Samples,
    /// It has served as a word of a lane mask, or is made from such words by logic.
    is_mask: bool,
    /// A vector instruction has read it from a scalar register.
    is_scalar: bool,
}

pub struct Terms {
    entries: Vec<Entry>,
    interned: FxHashMap<Node, Term>,
    symbols: FxHashMap<Box<str>, Term>,
    sums: regroup::Sums,
    /// By word: the spellings of what overflows it.
    overflows: FxHashMap<Term, SmallVec<[Term; 1]>>,
    sets: sets::LaneSets,
    /// The lanes of each word that has been used as a mask.
    word_lanes: FxHashMap<(Term, Half), LaneSet>,
    /// The way back: the first word of a mask that had these lanes.
    mask_words: FxHashMap<(LaneSet, Half), Term>,
    /// Conditions that chose between masks, and so are the same in every lane.
    uniform_conditions: FxHashSet<Term>,
    /// The lanes with which a kernel starts. Unlike what a branch shows, that there are some is
    /// never forgotten.
    launched: Option<LaneSet>,
    decision_tree: decisions::DecisionTree,
    joined_words: FxHashMap<Term, paths::JoinedWord>,
    /// What some lanes find in a register, where they do not all see one layer.
    mixed_reads: FxHashMap<(Term, LaneSet), Term>,
    faulty: bool,
    gave_up: bool,
}

impl Terms {
    /// A table with room for about so many terms.
    pub fn with_capacity(room: usize) -> Terms {
        let mut terms = Terms {
            entries: Vec::with_capacity(room),
            interned: FxHashMap::with_capacity_and_hasher(room / 2, Default::default()),
            symbols: FxHashMap::default(),
            sums: regroup::Sums::default(),
            overflows: FxHashMap::default(),
            sets: sets::LaneSets::default(),
            word_lanes: FxHashMap::default(),
            mask_words: FxHashMap::default(),
            uniform_conditions: FxHashSet::default(),
            launched: None,
            decision_tree: decisions::DecisionTree::default(),
            joined_words: FxHashMap::default(),
            mixed_reads: FxHashMap::default(),
            faulty: false,
            gave_up: false,
        };
        for bits in [0, 1, !0] {
            terms.leaf(Node::Const(bits), Facts::exactly(bits), bits);
        }
        terms
    }

    /// How many entries its tables have, as a measure of its time and memory.
    pub fn size(&self) -> usize {
        self.entries.len() + self.sets.size()
    }

    /// Whether a budget of work cut some reasoning short, so that equal values may have been
    /// missed.
    pub fn gave_up(&self) -> bool {
        self.gave_up
    }

    /// Whether so many operations on masks have been cut short that little can be shown of them.
    pub fn has_lost_masks(&self) -> bool {
        self.sets.are_too_deep()
    }

    pub fn node(&self, term: Term) -> Node {
        self.entries[term.index()].node
    }

    pub fn facts(&self, term: Term) -> Facts {
        self.entries[term.index()].facts
    }

    pub fn bits(&self, term: Term) -> Option<u32> {
        match self.node(term) {
            Node::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// The arguments of `term`, if `prim` makes it.
    pub fn made_by(&self, prim: Prim, term: Term) -> Option<[Term; 3]> {
        match self.node(term) {
            Node::Op(found, args) if found == prim => Some(args),
            _ => None,
        }
    }

    /// The term that will be made next. All that exist are smaller.
    pub fn next(&self) -> Term {
        Term(self.entries.len() as u32)
    }

    /// Every term, the oldest first.
    pub fn all(&self) -> impl Iterator<Item = Term> + use<> {
        (0..self.next().0).map(Term)
    }

    /// Whether a simplification changed a sample, which means that no result can be trusted.
    pub fn is_faulty(&self) -> bool {
        self.faulty
    }

    pub fn constant(&mut self, bits: u32) -> Term {
        match bits {
            0 => Term::ZERO,
            1 => Term::ONE,
            _ => self.leaf(Node::Const(bits), Facts::exactly(bits), bits),
        }
    }

    /// The one term for a node that has no arguments.
    fn leaf(&mut self, node: Node, facts: Facts, sample: u32) -> Term {
        let next = self.next();
        let term = *self.interned.entry(node).or_insert(next);
        if term == next {
            self.push(node, facts, [sample; SAMPLES]);
        }
        term
    }

    /// A new unknown value.
    pub fn input(&mut self, facts: Facts) -> Term {
        self.unknown(Node::Input, facts)
    }

    fn unknown(&mut self, node: Node, facts: Facts) -> Term {
        let id = self.next().0;
        self.push(node, facts, std::array::from_fn(|trial| facts.pick(id, trial as u32)))
    }

    /// An unknown value that is the same for the same text.
    fn symbol(&mut self, text: &str) -> Term {
        if let Some(&term) = self.symbols.get(text) {
            return term;
        }
        let term = self.input(Facts::ANY);
        self.symbols.insert(text.into(), term);
        term
    }

    /// `exec` at a kernel's entry, where some lane is active.
    pub fn active_exec(&mut self, units: u8) -> Pair {
        let [low, high] = [Facts::NONZERO, Facts::ANY].map(|facts| self.input(facts));
        if units == 2 {
            // Either half may be zero; the samples merely happen not to show it.
            self.entries[low.index()].facts = Facts::ANY;
            let both = self.op2(Prim::Or, low, high);
            self.entries[both.index()].facts = Facts::NONZERO;
        }
        [low, high]
    }

    /// A new value that is one of `options`, or with none given, anything.
    pub fn choice(&mut self, options: &[Term]) -> Term {
        let facts = options.iter().map(|&term| self.facts(term)).reduce(Facts::either);
        let choice = self.unknown(Node::Choice, facts.unwrap_or(Facts::ANY));
        self.entries[choice.index()].is_mask = options.iter().any(|&term| self.is_mask(term));
        choice
    }

    pub fn op1(&mut self, prim: Prim, a: Term) -> Term {
        self.op(prim, [a, Term::ZERO, Term::ZERO])
    }

    pub fn op2(&mut self, prim: Prim, a: Term, b: Term) -> Term {
        self.op(prim, [a, b, Term::ZERO])
    }

    pub fn op_with(&mut self, prim: Prim, a: Term, bits: u32) -> Term {
        let b = self.constant(bits);
        self.op2(prim, a, b)
    }

    /// `condition` is 0 or 1.
    pub fn select(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.op(Prim::Select, [condition, then, otherwise])
    }

    /// The opposite of a value that is 0 or 1.
    pub fn negate(&mut self, condition: Term) -> Term {
        self.op2(Prim::Xor, condition, Term::ONE)
    }

    pub fn op(&mut self, prim: Prim, mut args: [Term; 3]) -> Term {
        // Constants go last, and zero last of all.
        args[prim.commutes()]
            .sort_unstable_by_key(|&term| (term == Term::ZERO, self.bits(term), term));
        let node = Node::Op(prim, args);
        if let Some(&term) = self.interned.get(&node) {
            return term;
        }
        let [a, b, c] = args.map(|term| self.entries[term.index()].samples);
        let samples = std::array::from_fn(|trial| prim.evaluate([a[trial], b[trial], c[trial]]));
        let facts = Facts::of(prim, args.map(|term| self.facts(term)));
        let term = if let Some(bits) = facts.value() {
            self.constant(bits)
        } else if let Some(simpler) = self.simplify(prim, args) {
            simpler
        } else {
            let new = self.push(node, facts, samples);
            if facts.max < overflows::SMALL_SUM {
                self.same_overflow(new)
            } else if matches!(prim, Prim::Add | Prim::Sub) {
                self.regroup(new)
            } else {
                new
            }
        };
        self.faulty |= self.entries[term.index()].samples != samples
            || !samples.iter().all(|&sample| facts.allows(sample));
        self.interned.insert(node, term);
        term
    }

    fn push(&mut self, node: Node, facts: Facts, samples: Samples) -> Term {
        let is_mask = match node {
            Node::Op(Prim::Ballot, _) => true,
            Node::Op(Prim::And | Prim::Or | Prim::Xor, [a, b, _])
            | Node::Op(Prim::Select, [_, a, b]) => self.is_mask(a) || self.is_mask(b),
            _ => false,
        };
        self.entries.push(Entry { node, facts, samples, is_mask, is_scalar: false });
        Term(self.entries.len() as u32 - 1)
    }
}
