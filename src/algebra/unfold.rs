//! Chooses the sums, carries and products that `columns` looks into. Any choice is sound, as the
//! other terms then count as plain words; it only decides what can be proved.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Prim::{Add, Borrow, Carry, MulHigh, MulLow, Sar, Select, Sub};
use super::{Facts, Node, Term, Terms};

/// How many terms one proof unfolds. Older ones count as plain words.
const PROOF_TERMS: usize = 2048;
/// How many terms are unfolded on one side when the other has nothing left that they could match.
const UNMATCHED_TERMS: usize = 16;

/// Which of two words that are compared are made from a term.
#[derive(Clone, Copy, PartialEq)]
enum Users {
    First,
    Second,
    Both,
}

/// The terms yet to be visited.
#[derive(Default)]
struct Queue {
    users: BTreeMap<Term, Users>,
    /// How many there are, by [`Users`].
    counts: [usize; 3],
}

impl Queue {
    fn push(&mut self, term: Term, mut users: Users) {
        if let Some(&known) = self.users.get(&term) {
            self.counts[known as usize] -= 1;
            users = if known == users { users } else { Users::Both };
        }
        self.users.insert(term, users);
        self.counts[users as usize] += 1;
    }

    fn pop_newest(&mut self) -> Option<(Term, Users)> {
        let (term, users) = self.users.pop_last()?;
        self.counts[users as usize] -= 1;
        Some((term, users))
    }

    fn has(&self, users: Users) -> bool {
        self.counts[users as usize] > 0
    }
}

impl Terms {
    /// Whether `columns` may look into it: a sum, a carry or a product, or what turns one word into
    /// one of two values, as code does to save a carry or to spread a borrow.
    pub fn is_part_of_sums(&self, term: Term) -> bool {
        let Node::Op(prim, args) = self.node(term) else { return false };
        if prim.is_arithmetic() {
            return true;
        }
        let has_two_values = match prim {
            Sar => self.bits(args[1]) == Some(31),
            Select => true,
            _ => !prim.is_opaque() && self.facts(term).is_condition(),
        };
        has_two_values && args.iter().filter(|&&arg| self.bits(arg).is_none()).count() == 1
    }
}

/// A sum or a carry that could be unfolded.
struct Visit<'a> {
    term: Term,
    args: [Term; 3],
    users: Users,
    waiting: &'a Queue,
}

/// Visits the terms under `roots` from the newest down, and unfolds at most `most`: every product,
/// and the sums and carries for which `enter` holds. The result is oldest first.
fn descend(
    terms: &Terms,
    roots: impl IntoIterator<Item = (Term, Users)>,
    most: usize,
    mut enter: impl FnMut(Visit) -> bool,
) -> Vec<Term> {
    let mut queue = Queue::default();
    for (root, users) in roots {
        queue.push(root, users);
    }
    let mut found = Vec::new();
    while found.len() < most.min(PROOF_TERMS)
        && let Some((term, users)) = queue.pop_newest()
    {
        match terms.node(term) {
            Node::Op(MulLow | MulHigh, _) => found.push(term),
            Node::Op(_, args)
                if terms.is_part_of_sums(term)
                    && enter(Visit { term, args, users, waiting: &queue }) =>
            {
                found.push(term);
                for arg in args.into_iter().filter(|&arg| terms.bits(arg).is_none()) {
                    queue.push(arg, users);
                }
            }
            _ => {}
        }
    }
    found.reverse();
    found
}

/// What lies under two words, down to what they share.
pub fn unshared(terms: &Terms, [a, b]: [Term; 2]) -> Vec<Term> {
    let mut unmatched = 0;
    descend(terms, [(a, Users::First), (b, Users::Second)], PROOF_TERMS, |visit| {
        let other = match visit.users {
            Users::First => Users::Second,
            Users::Second => Users::First,
            Users::Both => return false,
        };
        unmatched += usize::from(!visit.waiting.has(other));
        unmatched <= UNMATCHED_TERMS
    })
}

/// The newest `most` terms under the roots, down to the inputs.
pub fn newest(
    terms: &Terms,
    roots: &[Term],
    most: usize,
    is_input: impl Fn(Term) -> bool,
) -> Vec<Term> {
    let roots = roots.iter().map(|&root| (root, Users::Both));
    descend(terms, roots, most, |visit| !is_input(visit.term))
}

/// What lies under an add's arguments and belongs to the same sum: a word does if its carry is
/// added in too, or if it has none, as those in `carry_free` have not. `within` is in order.
pub fn one_sum(
    terms: &Terms,
    args: [Term; 3],
    within: &[Term],
    carry_free: &FxHashSet<Term>,
) -> Vec<Term> {
    let carries = |args: [Term; 3]| args.into_iter().filter_map(|arg| terms.made_by(Carry, arg));
    let mut carried: FxHashSet<[Term; 3]> = carries(args).collect();
    descend(
        terms,
        args.map(|arg| (arg, Users::Both)),
        PROOF_TERMS,
        |Visit { term, args, .. }| {
            let belongs = match terms.node(term) {
                _ if within.binary_search(&term).is_err() => false,
                Node::Op(Carry, _) => true,
                Node::Op(Add, _) => {
                    carried.contains(&args)
                        || carry_free.contains(&term)
                        || cannot_carry(terms, args)
                }
                _ => false,
            };
            if belongs {
                carried.extend(carries(args));
            }
            belongs
        },
    )
}

/// The adds whose own carries are not among `unfolded`, though their words feed a carry that is.
/// Those that plainly cannot carry are left out.
pub fn dropping_carries(terms: &Terms, unfolded: &[Term]) -> Vec<Term> {
    let carried: FxHashSet<[Term; 3]> =
        unfolded.iter().filter_map(|&term| terms.made_by(Carry, term)).collect();
    let mut below_a_carry = FxHashSet::default();
    let mut found = Vec::new();
    for &term in unfolded.iter().rev() {
        match terms.node(term) {
            Node::Op(Carry | Borrow, args) => below_a_carry.extend(args),
            Node::Op(prim @ (Add | Sub), args) if below_a_carry.contains(&term) => {
                below_a_carry.extend(args);
                let tops_a_chain = args.iter().any(|&arg| terms.made_by(Carry, arg).is_some());
                let drops_carry = !carried.contains(&args) && !cannot_carry(terms, args);
                if prim == Add && tops_a_chain && drops_carry {
                    found.push(term);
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
