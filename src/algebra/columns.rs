//! A normal form for webs of adds and carries.
//!
//! Write `high(X)` for `floor(X / 2^32)`. A sum word is `X - 2^32 high(X)`, where `X` is the plain
//! sum of what went into it, and `high(X + 2^32 Q) = high(X) + Q`. So the carry of adding that word
//! to `b` is `high(X + b) - high(X)`, and the carries of a column add up to `high` of its total
//! however the adds were grouped. Word k of any multi-word sum therefore has one form:
//! the items of column k, plus `high` of the form of word k - 1.
//!
//! Code also drops carries that cannot occur. Where the range of a whole column shows that, its
//! `high` is a constant. Where only the ranges of one add's operands show it, or those of a part of
//! the sum, that add gives an equation between `high`s, which is used to eliminate one of them.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Prim::{Add, Borrow, Carry, MulHigh, MulLow, Sub};
use super::unfold::{dropping_carries, newest, one_sum, unshared};
use super::{Facts, Node, Term, Terms};

/// How far, at the least, a second attempt looks into what both sides share.
const SHARED_TERMS: usize = 48;
/// How often a proof starts again with the equations that it has found.
const PROOF_ROUNDS: usize = 24;
/// Numbers stay below this, so that the product of two never overflows unnoticed.
const MAGNITUDE: i128 = 1 << 80;
const WORD: i128 = 1 << 32;

type AtomId = u32;

/// An integer: a constant and multiples of atoms, in the order of the atoms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Linear {
    constant: i128,
    parts: Vec<(AtomId, i128)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Atom {
    Word(Term),
    /// All 64 bits.
    Product(Term, Term),
    High(Linear),
}

/// One word that goes into a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Word(Term),
    Constant(u32),
    Low(Term, Term),
    High(Term, Term),
}

/// A multi-word sum, its lowest column first.
pub struct Sum {
    /// Each item with the number of times that it is added, or if negative, subtracted.
    pub columns: Vec<Vec<(Item, i32)>>,
    /// For each column, the unfolded words that equal it.
    pub words: Vec<Vec<Term>>,
}

/// The normal forms of some terms.
pub struct Columns<'a> {
    terms: &'a Terms,
    atoms: IndexSet<Atom, FxBuildHasher>,
    ranges: Vec<(i128, i128)>,
    /// The exact value of each unfolded term.
    values: FxHashMap<Term, Linear>,
    /// The unfolded sum words, by their value modulo 2^32.
    words: FxHashMap<Linear, Vec<Term>>,
    /// The unfolded adds that were shown not to carry.
    exact: FxHashSet<Term>,
    /// Values that are zero because a carry is known.
    equations: Vec<(Linear, Linear)>,
    eliminated: FxHashMap<AtomId, Linear>,
    /// A number grew too large, and nothing here can be trusted.
    overflowed: bool,
}

/// Whether the two words are equal by this algebra, with no carry that must be shown not to occur.
pub fn plainly_equal(terms: &Terms, a: Term, b: Term) -> bool {
    Columns::given(terms, &unshared(terms, a, b), FxHashSet::default()).are_congruent(a, b)
}

/// Whether the two words are equal by all of this algebra.
pub fn equal(terms: &Terms, a: Term, b: Term) -> bool {
    // What both sides are made of need not be looked into, as a rule.
    let shallow = unshared(terms, a, b);
    prove(terms, a, b, &shallow) || {
        let deep = newest(terms, [a, b], 2 * shallow.len() + SHARED_TERMS, |_| false);
        deep.len() > shallow.len() && prove(terms, a, b, &deep)
    }
}

fn prove(terms: &Terms, a: Term, b: Term, unfolded: &[Term]) -> bool {
    let mut columns = Columns::new(terms, unfolded);
    for _ in 0..PROOF_ROUNDS {
        if columns.are_congruent(a, b) {
            return true;
        }
        if !columns.eliminate() {
            break;
        }
        columns.evaluate(unfolded);
    }
    false
}

/// `X` and `Q` such that the value is `X + 2^32 Q`, and `X` is the same for congruent values.
fn split(value: &Linear) -> (Linear, Linear) {
    let mut low = Linear {
        constant: value.constant.rem_euclid(WORD),
        parts: Vec::with_capacity(value.parts.len()),
    };
    let mut high = Linear { constant: value.constant >> 32, parts: vec![] };
    for &(atom, factor) in &value.parts {
        let near = i128::from(factor as i32);
        low.parts.extend((near != 0).then_some((atom, near)));
        high.parts.extend((near != factor).then_some((atom, (factor - near) >> 32)));
    }
    (low, high)
}

impl<'a> Columns<'a> {
    /// `unfolded` lists, oldest first, the terms to look into. All others are plain words.
    pub fn new(terms: &'a Terms, unfolded: &[Term]) -> Columns<'a> {
        let mut exact = FxHashSet::default();
        for (word, args) in dropping_carries(terms, unfolded) {
            // A word of another sum is at most 2^32 - 1, which unfolding it would hide.
            let mut part = Columns::given(
                terms,
                &one_sum(terms, args, unfolded, &exact),
                FxHashSet::default(),
            );
            let total = part.total(args, 1);
            if part.high_of(&total) == Linear::default() && !part.overflowed {
                exact.insert(word);
            }
        }
        Columns::given(terms, unfolded, exact)
    }

    fn given(terms: &'a Terms, unfolded: &[Term], exact: FxHashSet<Term>) -> Columns<'a> {
        let mut columns = Columns {
            exact,
            terms,
            atoms: IndexSet::default(),
            ranges: vec![],
            values: FxHashMap::default(),
            words: FxHashMap::default(),
            equations: vec![],
            eliminated: FxHashMap::default(),
            overflowed: false,
        };
        columns.evaluate(unfolded);
        columns
    }

    /// Whether the range of its whole column rules out this carry, in a sum of the given inputs.
    pub fn is_zero(terms: &Terms, carry: Term, is_input: impl Fn(Term) -> bool) -> bool {
        let mut columns = Columns::new(terms, &newest(terms, [carry; 2], usize::MAX, is_input));
        columns.value(carry) == Linear::default() && !columns.overflowed
    }

    /// The sum that has `word` on top, if it is one column above another all the way down.
    pub fn sum(&mut self, word: Term) -> Option<Sum> {
        let mut sum = Sum { columns: vec![], words: vec![] };
        let mut next = Some(split(&self.value(word)).0);
        while let Some(column) = next.take() {
            let mut items = vec![];
            items.extend(
                (column.constant != 0).then_some((Item::Constant(column.constant as u32), 1)),
            );
            for &(atom, factor) in &column.parts {
                let times = i32::try_from(factor).ok()?;
                match &self.atoms[atom as usize] {
                    &Atom::Word(term) => items.push((Item::Word(term), times)),
                    &Atom::Product(a, b) => {
                        items.push((Item::Low(a, b), times));
                        if let Some(above) = sum.columns.last_mut() {
                            count(above, Item::High(a, b), times);
                        }
                    }
                    Atom::High(below) => match self.lone_product(below) {
                        Some((a, b)) => count(&mut items, Item::High(a, b), times),
                        None if times == 1 && next.is_none() => next = Some(below.clone()),
                        None => return None,
                    },
                }
            }
            sum.columns.push(items);
            sum.words.push(self.words.get(&column).cloned().unwrap_or_default());
        }
        if !sum.words[0].contains(&word) {
            sum.words[0].push(word);
        }
        sum.columns.reverse();
        sum.words.reverse();
        (!self.overflowed).then_some(sum)
    }

    /// Two words that are congruent are equal.
    fn are_congruent(&mut self, a: Term, b: Term) -> bool {
        let [mut difference, other] = [a, b].map(|term| self.value(term));
        self.add(&mut difference, &other, -1);
        split(&difference).0 == Linear::default() && !self.overflowed
    }

    fn lone_product(&self, value: &Linear) -> Option<(Term, Term)> {
        match (value.constant, value.parts.as_slice()) {
            (0, &[(atom, 1)]) => match self.atoms[atom as usize] {
                Atom::Product(a, b) => Some((a, b)),
                _ => None,
            },
            _ => None,
        }
    }

    fn evaluate(&mut self, unfolded: &[Term]) {
        self.words.clear();
        for &term in unfolded {
            let Node::Op(prim, args) = self.terms.node(term) else { continue };
            let (mut total, known_high) = match prim {
                MulLow | MulHigh => (self.atom(Atom::Product(args[0], args[1])), None),
                _ => {
                    let (carry, sign) =
                        if matches!(prim, Add | Carry) { (Carry, 1) } else { (Borrow, -1) };
                    let known = Facts::of(carry, args.map(|arg| self.terms.facts(arg))).value();
                    let known = known.or(self.exact.contains(&term).then_some(0));
                    (self.total(args, sign), known.map(|carry| sign * i128::from(carry)))
                }
            };
            let (low, mut high) = split(&total);
            if matches!(prim, Add | Sub) {
                self.words.entry(low.clone()).or_default().push(term);
            }
            if let Some(known) = known_high {
                high.constant -= known;
                self.equations.push((low, high));
                high = Linear { constant: known, parts: vec![] };
            } else {
                let rest = self.high(low);
                self.add(&mut high, &rest, 1);
            }
            match prim {
                Add | Sub | MulLow => self.add(&mut total, &high, -WORD),
                _ => {
                    total = Linear::default();
                    self.add(&mut total, &high, if prim == Borrow { -1 } else { 1 });
                }
            }
            self.values.insert(term, total);
        }
    }

    /// The first argument, plus or minus the others.
    fn total(&mut self, args: [Term; 3], sign: i128) -> Linear {
        let mut total = self.value(args[0]);
        for &arg in &args[1..] {
            let value = self.value(arg);
            self.add(&mut total, &value, sign);
        }
        total
    }

    fn high_of(&mut self, value: &Linear) -> Linear {
        let (low, mut high) = split(value);
        let rest = self.high(low);
        self.add(&mut high, &rest, 1);
        high
    }

    /// Uses each equation `high(X) + Q = 0` to get rid of its newest atom. False if none was new.
    fn eliminate(&mut self) -> bool {
        let before = self.eliminated.len();
        for (low, mut zero) in std::mem::take(&mut self.equations) {
            let high = self.high(low);
            self.add(&mut zero, &high, 1);
            zero = self.resolve(zero);
            if let Some((atom, factor @ (1 | -1))) = zero.parts.pop()
                && matches!(self.atoms[atom as usize], Atom::High(_))
            {
                let mut value = Linear::default();
                self.add(&mut value, &zero, -factor);
                self.eliminated.insert(atom, value);
            }
        }
        self.eliminated.len() > before
    }

    /// Ends because an atom is only ever replaced by older ones.
    fn resolve(&mut self, mut value: Linear) -> Linear {
        while let Some(at) =
            value.parts.iter().rposition(|(atom, _)| self.eliminated.contains_key(atom))
        {
            let (atom, factor) = value.parts.remove(at);
            let replacement = self.eliminated[&atom].clone();
            self.add(&mut value, &replacement, factor);
        }
        value
    }

    fn value(&mut self, term: Term) -> Linear {
        match (self.values.get(&term), self.terms.bits(term)) {
            (Some(value), _) => value.clone(),
            (_, Some(bits)) => Linear { constant: bits.into(), parts: vec![] },
            _ => self.atom(Atom::Word(term)),
        }
    }

    /// `high` of a value that [`split`] gave.
    fn high(&mut self, value: Linear) -> Linear {
        let high = self.atom(Atom::High(value));
        if self.eliminated.is_empty() { high } else { self.resolve(high) }
    }

    fn atom(&mut self, atom: Atom) -> Linear {
        let (id, new) = self.atoms.insert_full(atom);
        if new {
            let range = self.range(&self.atoms[id]);
            self.overflowed |= range.0 < -MAGNITUDE || range.1 > MAGNITUDE;
            self.ranges.push(if self.overflowed { (0, 1) } else { range });
        }
        match self.ranges[id] {
            (min, max) if min == max => Linear { constant: min, parts: vec![] },
            _ => Linear { constant: 0, parts: vec![(id as AtomId, 1)] },
        }
    }

    fn range(&self, atom: &Atom) -> (i128, i128) {
        let of =
            |term| (i128::from(self.terms.facts(term).min), i128::from(self.terms.facts(term).max));
        match atom {
            &Atom::Word(term) => of(term),
            &Atom::Product(a, b) => (of(a).0 * of(b).0, of(a).1 * of(b).1),
            Atom::High(value) => {
                let (min, max) = value.parts.iter().fold(
                    (value.constant, value.constant),
                    |sum, &(atom, factor)| {
                        let ends = [
                            self.ranges[atom as usize].0 * factor,
                            self.ranges[atom as usize].1 * factor,
                        ];
                        (sum.0 + ends[0].min(ends[1]), sum.1 + ends[0].max(ends[1]))
                    },
                );
                (min >> 32, max >> 32)
            }
        }
    }

    /// Adds `factor` times `other` to `total`.
    fn add(&mut self, total: &mut Linear, other: &Linear, factor: i128) {
        let mut scaled = |number: i128| {
            let product = number.checked_mul(factor).filter(|product| product.abs() < MAGNITUDE);
            self.overflowed |= product.is_none();
            product.unwrap_or(0)
        };
        total.constant += scaled(other.constant);
        for &(atom, number) in &other.parts {
            match total.parts.binary_search_by_key(&atom, |part| part.0) {
                Ok(at) => total.parts[at].1 += scaled(number),
                Err(at) => total.parts.insert(at, (atom, scaled(number))),
            }
        }
        total.parts.retain(|part| part.1 != 0);
    }
}

fn count(items: &mut Vec<(Item, i32)>, item: Item, times: i32) {
    match items.iter().position(|entry| entry.0 == item) {
        Some(at) if items[at].1.wrapping_add(times) == 0 => drop(items.remove(at)),
        Some(at) => items[at].1 = items[at].1.saturating_add(times),
        None => items.push((item, times)),
    }
}
