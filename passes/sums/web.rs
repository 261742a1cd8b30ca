//! Finds the sums in a stretch of code, and where each of them ends.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::algebra::{Columns, Item, Node, Prim, Sum, Term, Terms};
use crate::analysis::{DefId, Trace};
use crate::isa::{LaneOperation, Operation};

/// The most adds, carries and products in one web. A larger one is left alone.
const MAX_WEB: usize = 1536;
/// An item that counts more often than this is not worth adding again and again.
const MAX_TIMES: i32 = 4;

/// How a word is read in the stretch.
#[derive(Default)]
struct Word {
    /// In order.
    defs: SmallVec<[DefId; 2]>,
    /// By something other than an add or a copy.
    outside: bool,
    adds: u32,
}

pub struct Webs<'a> {
    pub trace: &'a Trace<'a>,
    words: FxHashMap<Term, Word>,
}

pub fn is_additive(operation: Operation) -> bool {
    use LaneOperation as Lane;
    match operation {
        Operation::Lanes(operation) => {
            matches!(operation, Lane::Add | Lane::Sub | Lane::SubReversed | Lane::Add3)
        }
        _ => matches!(
            operation,
            Operation::Add(_) | Operation::Sub(_) | Operation::AddSigned | Operation::SubSigned
        ),
    }
}

impl<'a> Webs<'a> {
    pub fn new(trace: &'a Trace<'a>, terms: &Terms) -> Webs<'a> {
        let mut webs = Webs { trace, words: FxHashMap::default() };
        for id in trace.defs() {
            let def = trace.def(id);
            let (mut outside, mut adds) = (def.escapes, 0);
            if matches!(
                terms.node(def.term),
                Node::Op(Prim::Add | Prim::Sub | Prim::MulLow | Prim::MulHigh, _)
            ) {
                for &(at, _) in def.uses.iter().filter(|user| !webs.only_copies(terms, user.0)) {
                    let adding = trace.step(at).computes
                        && trace.view.insts[at]
                            .op
                            .meaning
                            .is_some_and(|m| is_additive(m.operation));
                    outside |= !adding;
                    adds += u32::from(adding);
                }
            }
            let word = webs.words.entry(def.term).or_default();
            word.defs.push(id);
            word.outside |= outside;
            word.adds += adds;
        }
        webs
    }

    /// Whether all that is read of instruction `at` was in its inputs already, or is constant.
    pub fn only_copies(&self, terms: &Terms, at: usize) -> bool {
        let (trace, step) = (self.trace, self.trace.step(at));
        let mut read = step
            .outputs()
            .map(|id| trace.def(id))
            .filter(|def| def.escapes || !def.uses.is_empty());
        step.computes && read.all(|def| terms.bits(def.term).is_some() || self.takes(at, def.term))
    }

    /// Whether `term` is an input of instruction `at`.
    pub fn takes(&self, at: usize, term: Term) -> bool {
        self.trace.step(at).inputs.iter().any(|&input| self.trace.def(input).term == term)
    }

    pub fn defs(&self, term: Term) -> &[DefId] {
        self.words.get(&term).map_or(&[], |word| &word.defs)
    }

    /// The sum words that the stretch makes for others to read, each with its place, the last
    /// first.
    pub fn tops(&self, terms: &Terms) -> Vec<(usize, Term)> {
        let trace = self.trace;
        let made =
            self.words.iter().filter(|(_, word)| word.outside).filter_map(|(&term, word)| {
                let first = trace.def(word.defs[0]);
                let meaning = trace.view.insts[first.at?].op.meaning?;
                let is_sum = match terms.node(term) {
                    Node::Op(Prim::Add | Prim::Sub, _) => true,
                    // A product of two words, made as one of two pairs.
                    Node::Op(Prim::MulHigh, _) => meaning.wide,
                    _ => false,
                };
                (is_sum && first.unit.is_scalar() != trace.follows_vectors())
                    .then_some((first.at?, term))
            });
        let mut tops: Vec<_> = made.collect();
        tops.sort_unstable_by(|a, b| b.cmp(a));
        tops
    }

    /// The sum under `top`: taken apart as far as it goes, and only as far as nothing is shared.
    pub fn sums(&self, terms: &mut Terms, top: Term) -> SmallVec<[Sum; 2]> {
        let mut ways: SmallVec<[_; 2]> =
            [u32::MAX, 1].into_iter().filter_map(|most| self.unfold(terms, top, most)).collect();
        ways.dedup();
        // One add alone has no other grouping.
        ways.retain(|unfolded| unfolded.len() > 1 || terms.made_by(Prim::MulHigh, top).is_some());
        let sums = ways
            .iter()
            .filter_map(|unfolded| Columns::new(terms, unfolded).sum(top))
            .collect::<SmallVec<[_; 2]>>();
        let modest =
            |sum: &Sum| sum.columns.iter().flatten().all(|entry| entry.1.abs() <= MAX_TIMES);
        sums.into_iter().filter(modest).map(|sum| self.with_lowest_word(terms, sum)).collect()
    }

    /// The terms to look into, oldest first. A word that more than `most_adds` read is not one.
    fn unfold(&self, terms: &mut Terms, top: Term, most_adds: u32) -> Option<Vec<Term>> {
        let (mut found, mut work) = (FxHashSet::default(), vec![top]);
        while let Some(term) = work.pop() {
            let Node::Op(prim, args) = terms.node(term) else { continue };
            if !found.insert(term) || matches!(prim, Prim::MulLow | Prim::MulHigh) {
                continue;
            }
            if found.len() > MAX_WEB {
                return None;
            }
            work.extend(args.into_iter().filter(|&arg| self.is_inner(terms, arg, most_adds)));
            // The word beside a carry may be one of the results.
            if let Prim::Carry | Prim::Borrow = prim {
                let word = terms.op(if prim == Prim::Carry { Prim::Add } else { Prim::Sub }, args);
                let is_result =
                    self.words.get(&word).is_some_and(|word| word.outside || word.adds > most_adds);
                work.extend(Some(word).filter(|&word| is_result && is_arithmetic(terms, word)));
            }
        }
        let mut found: Vec<_> = found.into_iter().collect();
        found.sort_unstable();
        Some(found)
    }

    fn is_inner(&self, terms: &Terms, term: Term, most_adds: u32) -> bool {
        let made_here = |word: &Word| self.trace.def(word.defs[0]).at.is_some();
        is_arithmetic(terms, term)
            && self
                .words
                .get(&term)
                .is_none_or(|word| !word.outside && word.adds <= most_adds && made_here(word))
    }

    /// The low word of a product is no part of the sum above it, but may come from the same
    /// instruction.
    fn with_lowest_word(&self, terms: &mut Terms, mut sum: Sum) -> Sum {
        let lowest = sum.columns[0].iter().find_map(|entry| match entry.0 {
            Item::High(a, b) => Some((a, b, terms.op2(Prim::MulLow, a, b)))
                .filter(|low| self.words.get(&low.2).is_some_and(|word| word.outside)),
            _ => None,
        });
        if let Some((a, b, word)) = lowest {
            sum.columns.insert(0, vec![(Item::Low(a, b), 1)]);
            sum.words.insert(0, vec![word]);
        }
        sum
    }
}

fn is_arithmetic(terms: &Terms, term: Term) -> bool {
    use Prim::*;
    matches!(terms.node(term), Node::Op(Add | Sub | Carry | Borrow | MulLow | MulHigh, _))
}
