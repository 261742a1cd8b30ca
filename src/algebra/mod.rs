//! Values as terms over 32-bit words, kept so that equal values tend to be the same term.
//!
//! Two values that are the same [`Term`] are equal; two that are not may still be. Every
//! instruction is spelled in a few primitives ([`execute`]), each new term is simplified by local
//! identities (`identities`) and by what is known of its bits and range (`facts`), and a sum is
//! identified with an earlier one that differs only in how its carries were grouped (`columns`).
//!
//! The passes and the verifier both stand on this module, so it is checked from outside: z3 proves
//! the identities and the facts, and at run time each term carries its value on a few sample
//! inputs, which no simplification may change.

mod columns;
mod execute;
mod facts;
mod identities;
mod prim;
#[cfg(test)]
mod tests;
mod unfold;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use columns::{Columns, Item, Sum};
pub use execute::{Results, execute, execute_for, is_lanewise, is_pure, overwrites_lanes};
pub use facts::Facts;
pub use prim::Prim;

/// A 32-bit value. In vector code it is the value in any one lane. Arguments are always older,
/// and so smaller, than the terms made from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

impl Term {
    pub const ZERO: Term = Term(0);
    pub const ONE: Term = Term(1);
    pub const ONES: Term = Term(2);

    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Const(u32),
    /// Any value at all: a register at the entry, the result of a load.
    Input,
    /// One of several values, depending on the path.
    Choice,
    /// Arguments that the primitive does not take are zero.
    Op(Prim, [Term; 3]),
}

/// A term's values on made-up inputs.
type Samples = [u32; 4];

struct Entry {
    node: Node,
    facts: Facts,
    samples: Samples,
}

/// Sums below this are not looked up by their samples, which say too little about them.
const SMALL_SUM: u32 = 16;
/// How many earlier sums with the same samples a new one is compared with.
const LOOKALIKES: usize = 12;
/// When this many sums have the same samples, those say nothing, and no more are compared.
const CROWD: usize = 24;
/// After this many failed proofs, and one more for so many terms, only the quick proof is tried.
const PATIENCE: usize = 512;
/// How many inputs are tried in search of a difference between two terms.
const WITNESS_TRIES: u32 = 512;
/// How many terms that search looks at.
const WITNESS_TERMS: usize = 20_000;

pub struct Terms {
    entries: Vec<Entry>,
    interned: FxHashMap<Node, Term>,
    /// The sums with each hash of samples. Those that differ by a rare carry look alike.
    sums: FxHashMap<u32, SmallVec<[Term; 2]>>,
    /// How often sums that looked alike were not proved equal.
    failures: usize,
    faulty: bool,
}

impl Terms {
    /// A table with room for about so many terms.
    pub fn with_capacity(room: usize) -> Terms {
        let interned = FxHashMap::with_capacity_and_hasher(room / 2, Default::default());
        let mut terms = Terms {
            entries: Vec::with_capacity(room),
            interned,
            sums: FxHashMap::default(),
            failures: 0,
            faulty: false,
        };
        for bits in [0, 1, !0] {
            terms.constant(bits);
        }
        terms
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

    /// Whether a simplification changed a sample, which means that no result can be trusted.
    pub fn is_faulty(&self) -> bool {
        self.faulty
    }

    pub fn constant(&mut self, bits: u32) -> Term {
        let next = self.next();
        let term = *self.interned.entry(Node::Const(bits)).or_insert(next);
        if term == next {
            self.push(Node::Const(bits), Facts::exactly(bits), [bits; 4]);
        }
        term
    }

    /// A new unknown value.
    pub fn input(&mut self, facts: Facts) -> Term {
        let id = self.next().0;
        self.push(Node::Input, facts, std::array::from_fn(|trial| facts.pick(id, trial as u32)))
    }

    /// `exec` at a kernel's entry, where some lane is active.
    pub fn active_exec(&mut self, units: u8) -> [Term; 2] {
        let mut halves = [Facts::NONZERO, Facts::ANY].map(|facts| self.input(facts));
        if units == 2 {
            // Either half may be zero; the samples merely happen not to show it.
            self.entries[halves[0].index()].facts = Facts::ANY;
            let both = self.op2(Prim::Or, halves[0], halves[1]);
            self.entries[both.index()].facts = Facts::NONZERO;
        } else {
            halves[1] = self.input(Facts::ANY);
        }
        halves
    }

    /// A new value that is one of `options`, or with none given, anything.
    pub fn choice(&mut self, options: &[Term]) -> Term {
        let facts = options
            .iter()
            .map(|&term| self.facts(term))
            .reduce(Facts::either)
            .unwrap_or(Facts::ANY);
        let id = self.next().0;
        self.push(Node::Choice, facts, std::array::from_fn(|trial| facts.pick(id, trial as u32)))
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
        let term = match facts.value() {
            Some(bits) => self.constant(bits),
            None => match self.simplify(prim, args) {
                Some(simpler) => simpler,
                None => self.fresh(node, facts, samples),
            },
        };
        self.faulty |= self.entries[term.index()].samples != samples
            || !samples.iter().all(|&x| facts.allows(x));
        self.interned.insert(node, term);
        term
    }

    /// A term that no identity simplifies, unless it is a sum that was seen in another grouping.
    fn fresh(&mut self, node: Node, facts: Facts, samples: Samples) -> Term {
        let term = self.push(node, facts, samples);
        if !matches!(node, Node::Op(Prim::Add | Prim::Sub, _)) || facts.max < SMALL_SUM {
            return term;
        }
        let key = samples.into_iter().fold(0, prim::mix);
        let alike = self
            .sums
            .get(&key)
            .filter(|alike| alike.len() < CROWD)
            .into_iter()
            .flatten()
            .rev()
            .take(LOOKALIKES);
        let mut failures = self.failures;
        let is_same = |&earlier: &Term| {
            let prove = if failures < PATIENCE + self.entries.len() / PATIENCE {
                columns::equal
            } else {
                columns::plainly_equal
            };
            let is_same =
                self.entries[earlier.index()].samples == samples && prove(self, earlier, term);
            failures += usize::from(!is_same);
            is_same
        };
        let found = alike.copied().find(is_same);
        self.failures = failures;
        let Some(earlier) = found else {
            self.sums.entry(key).or_default().push(term);
            return term;
        };
        self.entries.pop();
        let known = &mut self.entries[earlier.index()].facts;
        *known = known.both(facts);
        earlier
    }

    fn push(&mut self, node: Node, facts: Facts, samples: Samples) -> Term {
        self.entries.push(Entry { node, facts, samples });
        Term(self.entries.len() as u32 - 1)
    }

    /// Whether the two are provably equal.
    pub fn equal(&self, a: Term, b: Term) -> bool {
        a == b
            || (self.entries[a.index()].samples == self.entries[b.index()].samples
                && columns::equal(self, a, b))
    }

    /// Values of the two terms that differ on the same inputs, if some can be found. There are none
    /// when the difference may be only in what we do not know: a path or an opaque operation.
    pub fn witness(&self, a: Term, b: Term) -> Option<[u32; 2]> {
        let mut users: FxHashMap<Term, u8> = FxHashMap::default();
        let mut work: SmallVec<[(Term, u8); 16]> = SmallVec::from_slice(&[(a, 1), (b, 2)]);
        while let Some((term, side)) = work.pop() {
            let seen = users.entry(term).or_default();
            if *seen & side == 0 {
                *seen |= side;
                if let Node::Op(_, args) = self.node(term) {
                    work.extend(args.map(|arg| (arg, side)));
                }
            }
            if users.len() > WITNESS_TERMS {
                return None;
            }
        }
        let guessed = |term| match self.node(term) {
            Node::Op(prim, _) => prim.is_opaque(),
            node => node == Node::Choice,
        };
        if users.iter().any(|(&term, &sides)| sides != 3 && guessed(term)) {
            return None;
        }
        let mut order: Vec<Term> = users.into_keys().collect();
        order.sort_unstable();
        let mut values: FxHashMap<Term, u32> = FxHashMap::default();
        (0..WITNESS_TRIES).find_map(|trial| {
            for &term in &order {
                let value = match self.node(term) {
                    Node::Op(prim, args) => prim.evaluate(args.map(|arg| values[&arg])),
                    _ => self.facts(term).pick(term.0, trial),
                };
                if !self.facts(term).allows(value) {
                    return None;
                }
                values.insert(term, value);
            }
            (values[&a] != values[&b]).then(|| [values[&a], values[&b]])
        })
    }
}
