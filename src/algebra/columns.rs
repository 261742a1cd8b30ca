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
//!
//! A borrow may travel as a word of all ones, through shifts and masks. Any function of a variable
//! that has only two values is linear in it, so such words have the same form too.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Prim::{self, Add, Borrow, Carry, MulHigh, MulLow, Sub};
use super::linear::{Linear, MAGNITUDE, Multiple, Split, VariableId, WORD};
use super::unfold::{dropping_carries, newest, one_sum, unshared};
use super::{Facts, Node, Term, Terms};

/// How far, at the least, a second attempt looks into what both sides share.
const SHARED_TERMS: usize = 48;
/// How many terms are looked into to tell two carries apart: enough for limbs of 64 bits.
const EXCLUSION_TERMS: usize = 12;
/// How often a proof starts again with the equations that it has found.
const PROOF_ROUNDS: usize = 24;
/// The budget of [`Columns::new`]. A step is one multiple in one addition.
const MAX_STEPS: usize = 16_000_000;
/// What it costs to unfold a term, apart from its additions.
const STEPS_TO_UNFOLD: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Variable {
    Word(Term),
    /// All 64 bits.
    Product(Term, Term),
    High(Linear),
}

#[derive(Clone, Copy)]
struct Range {
    min: i128,
    max: i128,
}

/// One word that goes into a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Word(Term),
    Constant(u32),
    Low(Term, Term),
    High(Term, Term),
}

impl Item {
    /// The same item, with its factors the other way round.
    pub fn commuted(self) -> Item {
        match self {
            Item::Low(a, b) => Item::Low(b, a),
            Item::High(a, b) => Item::High(b, a),
            Item::Word(_) | Item::Constant(_) => self,
        }
    }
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
    variables: IndexSet<Variable, FxBuildHasher>,
    /// By variable.
    ranges: Vec<Range>,
    /// The exact value of each unfolded term.
    values: FxHashMap<Term, Linear>,
    /// The unfolded sum words, by their value modulo 2^32.
    words: FxHashMap<Linear, Vec<Term>>,
    /// The unfolded adds that were shown not to carry.
    carry_free: FxHashSet<Term>,
    /// For each add whose carry is known, a value whose `high` is zero.
    equations: Vec<Split>,
    eliminated: FxHashMap<VariableId, Linear>,
    steps_left: usize,
    /// The steps ran out or a number grew too large, and nothing here can be trusted.
    is_void: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// With no carry that must be shown not to occur.
    Quick,
    Thorough,
}

/// Whether two words are equal by this algebra. The work is taken from `steps`.
pub fn equal(terms: &Terms, words: [Term; 2], effort: Effort, steps: &mut usize) -> bool {
    if *steps == 0 {
        return false;
    }
    // What both sides are made of need not be looked into, as a rule.
    let shallow = unshared(terms, words);
    if effort == Effort::Quick {
        let mut columns = Columns::given(terms, &shallow, FxHashSet::default(), *steps);
        let is_equal = columns.are_congruent(words);
        *steps = columns.steps_left;
        return is_equal;
    }
    if prove(terms, words, &shallow, steps) {
        return true;
    }
    let deep = newest(terms, &words, 2 * shallow.len() + SHARED_TERMS, |_| false);
    deep.len() > shallow.len() && prove(terms, words, &deep, steps)
}

fn prove(terms: &Terms, words: [Term; 2], unfolded: &[Term], steps: &mut usize) -> bool {
    let mut columns = Columns::within(terms, unfolded, *steps);
    let mut is_equal = columns.are_congruent(words);
    for _ in 0..PROOF_ROUNDS {
        if is_equal || !columns.eliminate() {
            break;
        }
        columns.evaluate(unfolded);
        is_equal = columns.are_congruent(words);
    }
    *steps = columns.steps_left;
    is_equal
}

impl<'a> Columns<'a> {
    /// `unfolded` lists, oldest first, the terms to look into. All others are plain words.
    pub fn new(terms: &'a Terms, unfolded: &[Term]) -> Columns<'a> {
        Columns::within(terms, unfolded, MAX_STEPS)
    }

    /// The same, given what [`Columns::carry_free`] has found of these terms or more.
    pub fn knowing(
        terms: &'a Terms,
        unfolded: &[Term],
        carry_free: &FxHashSet<Term>,
    ) -> Columns<'a> {
        let carry_free = unfolded.iter().copied().filter(|term| carry_free.contains(term));
        Columns::given(terms, unfolded, carry_free.collect(), MAX_STEPS)
    }

    fn within(terms: &'a Terms, unfolded: &[Term], mut steps: usize) -> Columns<'a> {
        let carry_free = Columns::carry_free(terms, unfolded, &mut steps);
        Columns::given(terms, unfolded, carry_free, steps)
    }

    /// The adds among `unfolded` whose carries are dropped because only a whole sum's range rules
    /// them out. The work is taken from `steps`.
    pub fn carry_free(terms: &Terms, unfolded: &[Term], steps: &mut usize) -> FxHashSet<Term> {
        let mut carry_free = FxHashSet::default();
        for word in dropping_carries(terms, unfolded) {
            if *steps == 0 {
                break;
            }
            let args = terms.made_by(Add, word).expect("only adds drop carries");
            // A word of another sum is at most 2^32 - 1, which unfolding it would hide. So the
            // words that have no carry are first taken as they are, and only then looked into.
            let shallow = one_sum(terms, args, unfolded, &FxHashSet::default());
            let mut fits = |own: &[Term]| {
                let mut part = Columns::given(terms, own, FxHashSet::default(), *steps);
                part.define_regrouped_words(own);
                let total = part.total(args, 1);
                let fits = part.high_of(total.split()).is_zero() && !part.is_void;
                *steps = part.steps_left;
                fits
            };
            if fits(&shallow) || fits(&one_sum(terms, args, unfolded, &carry_free)) {
                carry_free.insert(word);
            }
        }
        carry_free
    }

    fn given(
        terms: &'a Terms,
        unfolded: &[Term],
        carry_free: FxHashSet<Term>,
        steps_left: usize,
    ) -> Columns<'a> {
        let mut columns = Columns {
            terms,
            variables: IndexSet::default(),
            ranges: Vec::new(),
            values: FxHashMap::default(),
            words: FxHashMap::default(),
            carry_free,
            equations: Vec::new(),
            eliminated: FxHashMap::default(),
            steps_left,
            is_void: false,
        };
        columns.evaluate(unfolded);
        columns
    }

    /// Whether the range of its whole column rules out this carry, in a sum of the given inputs.
    /// The work is taken from `steps`.
    pub fn is_zero(
        terms: &Terms,
        carry: Term,
        is_input: impl Fn(Term) -> bool,
        steps: &mut usize,
    ) -> bool {
        if *steps == 0 || terms.entries[carry.index()].samples.contains(&1) {
            return false;
        }
        let unfolded = newest(terms, &[carry], usize::MAX, is_input);
        let mut columns = Columns::within(terms, &unfolded, *steps);
        let is_zero = columns.value(carry).is_zero() && !columns.is_void;
        *steps = columns.steps_left;
        is_zero
    }

    /// Whether the range of what they overflow shows that two carries are never both 1.
    pub(super) fn are_exclusive(terms: &Terms, carries: [Term; 2]) -> bool {
        // That the union of the limb below is a bit, its facts say and its parts do not.
        let is_union = |term| {
            !carries.contains(&term)
                && terms.made_by(Add, term).is_some()
                && terms.facts(term).is_condition()
        };
        let unfolded = newest(terms, &carries, EXCLUSION_TERMS, is_union);
        // An older word is a word, whatever it was made from, so the fewest that will do are taken.
        (0..unfolded.len()).rev().any(|start| {
            let mut columns =
                Columns::given(terms, &unfolded[start..], FxHashSet::default(), MAX_STEPS);
            let total = columns.total([carries[0], carries[1], Term::ZERO], 1);
            columns.range_of(&total).max <= 1 && !columns.is_void
        })
    }

    /// The work that has been done since [`Columns::new`].
    pub fn steps_taken(&self) -> usize {
        MAX_STEPS - self.steps_left
    }

    /// The sum that has `word` on top, if it is one column above another all the way down.
    pub fn sum(&mut self, word: Term) -> Option<Sum> {
        let mut sum = Sum { columns: Vec::new(), words: Vec::new() };
        let mut next = Some(self.value(word).split().low);
        while let Some(column) = next.take() {
            let mut items = Vec::new();
            if column.constant != 0 {
                items.push((Item::Constant(column.constant as u32), 1));
            }
            for &Multiple { variable, factor } in &column.multiples {
                let times = i32::try_from(factor).ok()?;
                match &self.variables[variable as usize] {
                    &Variable::Word(term) => items.push((Item::Word(term), times)),
                    &Variable::Product(a, b) => {
                        items.push((Item::Low(a, b), times));
                        if let Some(above) = sum.columns.last_mut() {
                            count(above, Item::High(a, b), times);
                        }
                    }
                    Variable::High(below) => match self.lone_product(below) {
                        Some([a, b]) => count(&mut items, Item::High(a, b), times),
                        None if times == 1 && next.is_none() => next = Some(below.clone()),
                        // It takes in the carries of two sums, or those of one twice.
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
        if self.is_void { None } else { Some(sum) }
    }

    /// Two words that are congruent modulo 2^32 are equal.
    fn are_congruent(&mut self, words: [Term; 2]) -> bool {
        let [mut difference, other] = words.map(|word| self.value(word));
        self.add(&mut difference, &other, -1);
        difference.split().low.is_zero() && !self.is_void
    }

    /// The factors, if the value is one product and nothing else.
    fn lone_product(&self, value: &Linear) -> Option<[Term; 2]> {
        let (0, &[Multiple { variable, factor: 1 }]) = (value.constant, &value.multiples[..])
        else {
            return None;
        };
        match self.variables[variable as usize] {
            Variable::Product(a, b) => Some([a, b]),
            _ => None,
        }
    }

    /// Works out the value of each term from those of its arguments.
    fn evaluate(&mut self, unfolded: &[Term]) {
        self.words.clear();
        self.spend(STEPS_TO_UNFOLD * (unfolded.len() + 1));
        for &term in unfolded {
            if self.is_void {
                return;
            }
            let Node::Op(prim, args) = self.terms.node(term) else { continue };
            if !prim.is_arithmetic() {
                self.evaluate_on_two_values(term, prim, args);
                continue;
            }
            let sign = if matches!(prim, Sub | Borrow) { -1 } else { 1 };
            let mut total = match prim {
                MulLow | MulHigh => self.variable(Variable::Product(args[0], args[1])),
                _ => self.total(args, sign),
            };
            let mut split = total.split();
            if matches!(prim, Add | Sub) {
                self.words.entry(split.low.clone()).or_default().push(term);
            }
            let high = match self.known_carry(term) {
                Some(carry) => {
                    let high = sign * i128::from(carry);
                    split.high.constant -= high;
                    self.equations.push(split);
                    Linear::constant(high)
                }
                None => self.high_of(split),
            };
            if matches!(prim, Add | Sub | MulLow) {
                self.add(&mut total, &high, -WORD);
            } else {
                total = Linear::default();
                self.add(&mut total, &high, sign);
            }
            self.values.insert(term, total);
        }
    }

    /// Ties each carry to the word beside it, where that turned out to be an earlier word and so
    /// goes by another grouping.
    fn define_regrouped_words(&mut self, unfolded: &[Term]) {
        let mut has_found_one = false;
        for &carry in unfolded {
            if let Some(args) = self.terms.made_by(Carry, carry)
                && let Some(word) = self.terms.word_beside(carry)
                && self.terms.made_by(Add, word) != Some(args)
                && unfolded.binary_search(&word).is_err()
            {
                let (mut total, high) = (self.total(args, 1), self.value(carry));
                self.add(&mut total, &high, -WORD);
                self.values.insert(word, total);
                has_found_one = true;
            }
        }
        if has_found_one {
            self.evaluate(unfolded);
        }
    }

    /// Works out a function of one word, if that word has only two values.
    fn evaluate_on_two_values(&mut self, term: Term, prim: Prim, args: [Term; 3]) {
        let terms = self.terms;
        let mut unknown = args.into_iter().filter(|&arg| terms.bits(arg).is_none());
        let (Some(argument), None, false) = (unknown.next(), unknown.next(), prim.is_opaque())
        else {
            return;
        };
        let function = |number: i128| {
            let word = u32::try_from(number).ok()?;
            Some(prim.evaluate(args.map(|arg| terms.bits(arg).unwrap_or(word))).into())
        };
        let argument = self.value(argument);
        if let Some(value) = self.interpolate(&argument, function) {
            self.values.insert(term, value);
        }
    }

    /// `function(argument)`, if the argument depends only on one variable that has two values.
    fn interpolate(
        &mut self,
        argument: &Linear,
        function: impl Fn(i128) -> Option<i128>,
    ) -> Option<Linear> {
        let Multiple { variable, factor } = match argument.multiples[..] {
            [] => return function(argument.constant).map(Linear::constant),
            [multiple] => multiple,
            _ => return None,
        };
        let Range { min, max } = self.ranges[variable as usize];
        if max - min != 1 {
            return None;
        }
        let at = |value: i128| function(factor.checked_mul(value)? + argument.constant);
        let slope = at(max)? - at(min)?;
        let mut value = Linear::constant(at(min)? - slope.checked_mul(min)?);
        self.add(&mut value, &Linear::variable(variable), slope);
        Some(value)
    }

    /// The carry or borrow of an add or a subtraction, if it is always the same.
    fn known_carry(&self, term: Term) -> Option<u32> {
        let (carry, args) = match self.terms.node(term) {
            _ if self.carry_free.contains(&term) => return Some(0),
            Node::Op(Add | Carry, args) => (Carry, args),
            Node::Op(Sub | Borrow, args) => (Borrow, args),
            _ => return None,
        };
        Facts::of(carry, args.map(|arg| self.terms.facts(arg))).value()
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

    /// `high(X + 2^32 Q)` is `high(X) + Q`.
    fn high_of(&mut self, Split { low, mut high }: Split) -> Linear {
        let rest = match self.interpolate(&low, |number| Some(number >> 32)) {
            Some(linear) => linear,
            None => self.variable(Variable::High(low)),
        };
        let rest = if self.eliminated.is_empty() { rest } else { self.substitute(rest) };
        self.add(&mut high, &rest, 1);
        high
    }

    /// Uses each equation to get rid of its newest variable. False if none was new.
    fn eliminate(&mut self) -> bool {
        let before = self.eliminated.len();
        for equation in std::mem::take(&mut self.equations) {
            let zero = self.high_of(equation);
            let mut rest = self.substitute(zero);
            if let Some(Multiple { variable, factor: factor @ (1 | -1) }) = rest.multiples.pop()
                && matches!(self.variables[variable as usize], Variable::High(_))
            {
                let mut value = Linear::default();
                self.add(&mut value, &rest, -factor);
                self.eliminated.insert(variable, value);
            }
        }
        self.eliminated.len() > before && !self.is_void
    }

    /// The value without the eliminated variables. This ends, as each is replaced by older ones.
    fn substitute(&mut self, mut value: Linear) -> Linear {
        while !self.is_void
            && let Some(at) =
                value.multiples.iter().rposition(|it| self.eliminated.contains_key(&it.variable))
        {
            let Multiple { variable, factor } = value.multiples.remove(at);
            let replacement = self.eliminated[&variable].clone();
            self.add(&mut value, &replacement, factor);
        }
        value
    }

    fn value(&mut self, term: Term) -> Linear {
        match (self.terms.bits(term), self.values.get(&term)) {
            (Some(bits), _) => Linear::constant(bits.into()),
            (_, Some(value)) => value.clone(),
            _ => self.variable(Variable::Word(term)),
        }
    }

    /// The variable as a value: a constant if its range allows only one.
    fn variable(&mut self, variable: Variable) -> Linear {
        let (id, is_new) = self.variables.insert_full(variable);
        if is_new {
            let range = self.range(&self.variables[id]);
            self.is_void |= range.min < -MAGNITUDE || range.max > MAGNITUDE;
            self.ranges.push(if self.is_void { Range { min: 0, max: 1 } } else { range });
        }
        match self.ranges[id] {
            Range { min, max } if min == max => Linear::constant(min),
            _ => Linear::variable(id as VariableId),
        }
    }

    fn range(&self, variable: &Variable) -> Range {
        let of_word = |term| {
            let facts = self.terms.facts(term);
            Range { min: facts.min.into(), max: facts.max.into() }
        };
        match variable {
            &Variable::Word(term) => of_word(term),
            &Variable::Product(a, b) => {
                let [a, b] = [a, b].map(of_word);
                Range { min: a.min * b.min, max: a.max * b.max }
            }
            Variable::High(value) => {
                let sum = self.range_of(value);
                Range { min: sum.min >> 32, max: sum.max >> 32 }
            }
        }
    }

    fn range_of(&self, value: &Linear) -> Range {
        let mut sum = Range { min: value.constant, max: value.constant };
        for &Multiple { variable, factor } in &value.multiples {
            let Range { min, max } = self.ranges[variable as usize];
            sum.min += (min * factor).min(max * factor);
            sum.max += (min * factor).max(max * factor);
        }
        sum
    }

    /// Adds `times` times `other` to `total`.
    fn add(&mut self, total: &mut Linear, other: &Linear, times: i128) {
        self.spend(1 + total.multiples.len() + other.multiples.len());
        self.is_void |= total.add(other, times).is_none();
    }

    fn spend(&mut self, steps: usize) {
        self.steps_left = self.steps_left.saturating_sub(steps);
        self.is_void |= self.steps_left == 0;
    }
}

/// Adds an item to a column so many more times.
fn count(items: &mut Vec<(Item, i32)>, item: Item, more: i32) {
    let Some(at) = items.iter().position(|&(listed, _)| listed == item) else {
        return items.push((item, more));
    };
    let (_, times) = &mut items[at];
    *times = times.saturating_add(more);
    if *times == 0 {
        items.remove(at);
    }
}
