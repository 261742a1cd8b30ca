//! Finds out that a carry, however it is spelled, is one that the table has already.
//!
//! Samples say little about a word that is 0 or 1. But two spellings of what overflows a sum lie
//! above the same word, so that word finds the candidates, and `columns` decides.

use super::Prim::{Add, Borrow, Carry, Sub};
use super::columns::Columns;
use super::{Facts, Node, Term, Terms};

/// How many operations above its carry an overflow may be spelled.
const MAX_HEIGHT: usize = 4;
/// How many of those above one word are remembered.
const MAX_SPELLINGS: usize = 12;
/// A count of carries is less than this.
pub(super) const SMALL_SUM: u32 = 16;

impl Terms {
    /// `new`, which is the newest term, or an earlier overflow that equals it and takes its place.
    pub(super) fn same_overflow(&mut self, new: Term) -> Term {
        let Some(word) = self.word_beneath(new) else { return new };
        let known = self.overflows.entry(word).or_default();
        if known.len() == MAX_SPELLINGS {
            return new;
        }
        let candidates = known.clone();
        known.push(new);
        let Some(earlier) = candidates.into_iter().find(|&earlier| self.equal(earlier, new)) else {
            return new;
        };
        self.overflows.entry(word).or_default().pop();
        self.entries.pop();
        self.note_regrouping();
        earlier
    }

    /// The sum or difference of which this is the carry or the borrow, if the table has it.
    pub(super) fn word_beside(&self, carry: Term) -> Option<Term> {
        let word = match self.node(carry) {
            Node::Op(Carry, args) => Node::Op(Add, args),
            Node::Op(Borrow, args) => Node::Op(Sub, args),
            _ => return None,
        };
        self.interned.get(&word).copied()
    }

    /// The word whose carry is the newest thing that a term is made from.
    fn word_beneath(&self, mut term: Term) -> Option<Term> {
        for _ in 0..MAX_HEIGHT {
            let Node::Op(prim, args) = self.node(term) else { return None };
            match prim {
                Carry | Borrow => return self.word_beside(term),
                _ if !self.is_part_of_sums(term) => return None,
                _ => term = args.into_iter().filter(|&arg| self.bits(arg).is_none()).max()?,
            }
        }
        None
    }

    /// Whether a term is 0, 1 or all ones on every sample, as a saved carry or borrow is.
    pub fn looks_like_a_flag(&self, term: Term) -> bool {
        self.entries[term.index()].samples.iter().all(|sample| matches!(*sample, 0 | 1 | u32::MAX))
    }

    /// Whether it is a sum or a difference whose operands' ranges rule out a carry.
    pub fn plainly_fits(&self, word: Term) -> bool {
        let Node::Op(prim @ (Add | Sub), args) = self.node(word) else { return false };
        Facts::of(if prim == Add { Carry } else { Borrow }, args.map(|arg| self.facts(arg))).max
            == 0
    }

    /// The carry that a compare finds: a sum is less than what it began with.
    pub(super) fn carry_by_compare(&mut self, [sum, first, second]: [Term; 3]) -> Option<Term> {
        let addends = self.made_by(Add, sum)?;
        // What is left of the sum is its third addend, less the carry.
        let begins_with = |[first, second]: [Term; 2]| {
            let mut rest = addends.to_vec();
            [first, second].into_iter().all(|taken| {
                rest.iter().position(|&it| it == taken).map(|at| rest.swap_remove(at)).is_some()
            })
        };
        // The two may have been added beforehand, where that cannot carry.
        let begins_with_their_sum = match self.made_by(Add, first) {
            Some([x, y, Term::ZERO]) => {
                second == Term::ZERO && self.plainly_fits(first) && begins_with([x, y])
            }
            _ => false,
        };
        (begins_with([first, second]) || begins_with_their_sum).then(|| self.op(Carry, addends))
    }

    /// Two carries that cannot both occur are added by an `or`.
    pub(super) fn exclusive_carries(&mut self, [a, b]: [Term; 2]) -> Option<Term> {
        let is_carry = |term| matches!(self.node(term), Node::Op(Carry | Borrow | Add, _));
        let are_carries = [a, b].iter().all(|&it| is_carry(it) && self.facts(it).is_condition());
        if !are_carries || !Columns::are_exclusive(self, [a, b]) {
            return None;
        }
        let sum = self.op2(Add, a, b);
        let facts = &mut self.entries[sum.index()].facts;
        *facts = facts.both(Facts::CONDITION);
        Some(sum)
    }
}
