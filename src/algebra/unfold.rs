//! Chooses the sums, carries and products that `columns` looks into. Any choice is sound, as the
//! other terms then count as plain words; it only decides what can be proved.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Prim::{Add, Borrow, Carry, MulHigh, MulLow, Sub};
use super::{Facts, Node, Term, Terms};

/// How many terms one proof unfolds. Older ones count as plain words.
const PROOF_TERMS: usize = 2048;
/// How many terms are unfolded on one side when the other has nothing left that they could match.
const UNMATCHED_TERMS: usize = 16;

/// The terms yet to be visited, each with the sides that use it as two bits.
#[derive(Default)]
struct Queue {
    sides: BTreeMap<Term, u8>,
    /// How many have each set of sides.
    counts: [usize; 4],
}

impl Queue {
    fn push(&mut self, term: Term, sides: u8) {
        let old = self.sides.get(&term).copied().inspect(|&old| self.counts[usize::from(old)] -= 1);
        let new = old.unwrap_or(0) | sides;
        self.sides.insert(term, new);
        self.counts[usize::from(new)] += 1;
    }
}

/// Visits the terms under `roots` from the newest down. `enter` says which sums and carries to
/// unfold, given the sides that use one and the queue's counts. The result is oldest first.
fn descend(
    terms: &Terms,
    roots: &[(Term, u8)],
    most: usize,
    mut enter: impl FnMut(Term, [Term; 3], u8, [usize; 4]) -> bool,
) -> Vec<Term> {
    let (mut queue, mut found) = (Queue::default(), Vec::new());
    roots.iter().for_each(|&(root, sides)| queue.push(root, sides));
    while let Some((term, sides)) =
        queue.sides.pop_last().filter(|_| found.len() < most.min(PROOF_TERMS))
    {
        queue.counts[usize::from(sides)] -= 1;
        match terms.node(term) {
            Node::Op(MulLow | MulHigh, _) => found.push(term),
            Node::Op(Add | Sub | Carry | Borrow, args)
                if enter(term, args, sides, queue.counts) =>
            {
                found.push(term);
                args.into_iter()
                    .filter(|&arg| terms.bits(arg).is_none())
                    .for_each(|arg| queue.push(arg, sides));
            }
            _ => {}
        }
    }
    found.reverse();
    found
}

/// What lies under two words, down to what they share.
pub fn unshared(terms: &Terms, a: Term, b: Term) -> Vec<Term> {
    let mut unmatched = 0;
    descend(terms, &[(a, 1), (b, 2)], PROOF_TERMS, |_, _, sides, waiting| {
        unmatched += usize::from(sides != 3 && waiting[usize::from(3 - sides)] == 0);
        sides != 3 && unmatched <= UNMATCHED_TERMS
    })
}

/// The newest `most` terms under the roots, down to the inputs.
pub fn newest(
    terms: &Terms,
    roots: [Term; 2],
    most: usize,
    is_input: impl Fn(Term) -> bool,
) -> Vec<Term> {
    descend(terms, &roots.map(|root| (root, 0)), most, |term, _, _, _| !is_input(term))
}

/// What lies under an add's arguments and belongs to the same sum: a word does if its carry is
/// added in too, or if it has none, as those in `exact` have not. `within` is in order.
pub fn one_sum(
    terms: &Terms,
    args: [Term; 3],
    within: &[Term],
    exact: &FxHashSet<Term>,
) -> Vec<Term> {
    let carries = |args: [Term; 3]| args.into_iter().filter_map(|arg| terms.made_by(Carry, arg));
    let mut carried: FxHashSet<[Term; 3]> = carries(args).collect();
    descend(terms, &args.map(|arg| (arg, 0)), PROOF_TERMS, |term, args, _, _| {
        let belongs = match terms.node(term) {
            _ if within.binary_search(&term).is_err() => false,
            Node::Op(Carry, _) => true,
            Node::Op(Add, _) => {
                carried.contains(&args) || exact.contains(&term) || cannot_carry(terms, args)
            }
            _ => false,
        };
        carried.extend(carries(args).filter(|_| belongs));
        belongs
    })
}

/// The adds whose own carries are not among `unfolded`, though their words feed a carry that is.
/// Those that plainly cannot carry are left out.
pub fn dropping_carries(terms: &Terms, unfolded: &[Term]) -> Vec<(Term, [Term; 3])> {
    let carried: FxHashSet<[Term; 3]> =
        unfolded.iter().filter_map(|&term| terms.made_by(Carry, term)).collect();
    let (mut below_a_carry, mut found) = (FxHashSet::default(), vec![]);
    for &term in unfolded.iter().rev() {
        match terms.node(term) {
            Node::Op(Carry | Borrow, args) => below_a_carry.extend(args),
            Node::Op(prim @ (Add | Sub), args) if below_a_carry.contains(&term) => {
                below_a_carry.extend(args);
                let tops_a_chain = args.iter().any(|&arg| terms.made_by(Carry, arg).is_some());
                if prim == Add
                    && tops_a_chain
                    && !carried.contains(&args)
                    && !cannot_carry(terms, args)
                {
                    found.push((term, args));
                }
            }
            _ => {}
        }
    }
    found.reverse();
    found
}

fn cannot_carry(terms: &Terms, args: [Term; 3]) -> bool {
    Facts::of(Carry, args.map(|arg| terms.facts(arg))).max == 0
}
