//! Finds the sums in a stretch of code, and where each of them ends.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::program::Storage;
use super::stretch::Stretch;
use crate::algebra::{Columns, Item, Node, Prim, Sum, Term, Terms};
use crate::cfg::InstId;
use crate::edit::Editor;
use crate::ir::{Ssa, ValueId};

/// The most adds, carries and products in one web. A larger one is left alone.
const MAX_WEB: usize = 1536;
/// An item that counts more often than this is not worth adding again and again.
const MAX_TIMES: i32 = 4;

/// How a word is read.
#[derive(Default)]
struct Readers {
    /// By something other than an add or a copy in the stretch.
    has_others: bool,
    adds: u32,
}

fn readers(ssa: &Ssa, terms: &Terms, stretch: &Stretch, word: Term) -> Readers {
    let mut readers = Readers::default();
    // Whatever reads a carry in the stretch only gives it another form.
    let is_carry = matches!(terms.node(word), Node::Op(Prim::Carry | Prim::Borrow, _));
    for found in stretch.values_of(ssa, word).flat_map(|value| stretch.uses(ssa, value)) {
        match stretch.user(ssa, found) {
            Some(user) if is_carry || only_copies(ssa, terms, stretch, user) => {}
            Some(user) if is_add(ssa, stretch, user) => readers.adds += 1,
            _ => return Readers { has_others: true, ..readers },
        }
    }
    readers
}

fn is_add(ssa: &Ssa, stretch: &Stretch, id: InstId) -> bool {
    let meaning = ssa.inst(id).op.meaning;
    meaning.is_some_and(|meaning| meaning.operation.is_additive()) && stretch.computes(ssa, id)
}

/// Whether all that is read of an instruction was in its inputs already, or is constant.
fn only_copies(ssa: &Ssa, terms: &Terms, stretch: &Stretch, id: InstId) -> bool {
    let is_copied = |word| terms.bits(word).is_some() || stretch.takes(ssa, id, word);
    let mut read = ssa.graph.results(id).filter(|&it| stretch.uses(ssa, it).next().is_some());
    stretch.computes(ssa, id) && read.all(|it| stretch.word_if_known(it).is_some_and(is_copied))
}

/// The sum words that the stretch makes for others to read, the last first.
pub fn tops(Editor { ssa, terms, .. }: &Editor, stretch: &Stretch) -> Vec<ValueId> {
    let top = |word: Term| {
        let Node::Op(prim @ (Prim::Add | Prim::Sub | Prim::MulHigh), _) = terms.node(word) else {
            return None;
        };
        let value = stretch.first_value_of(ssa, word)?;
        let meaning = ssa.inst(stretch.maker(ssa, value)?).op.meaning?;
        // A high word counts only as a product of two words that was made as one of two pairs.
        let is_top = (prim != Prim::MulHigh || meaning.wide)
            && ssa.unit(value).is_scalar() == (stretch.storage == Storage::Scalar)
            && readers(ssa, terms, stretch, word).has_others;
        is_top.then_some(value)
    };
    let mut tops: Vec<ValueId> = stretch.words().filter_map(top).collect();
    tops.sort_unstable_by_key(|&value| Reverse((ssa.def_point(value).position, ssa.term(value))));
    tops
}

/// The sum under `top`: taken apart as far as it goes, and only as far as nothing is shared.
pub fn sums_under(editor: &mut Editor, stretch: &Stretch, top: Term) -> SmallVec<[Sum; 2]> {
    let unfold = |most_adds| unfold(editor, stretch, top, most_adds);
    let mut ways: SmallVec<[Vec<Term>; 2]> = [u32::MAX, 1].into_iter().filter_map(unfold).collect();
    ways.dedup();
    let Editor { ssa, terms, .. } = editor;
    let mut sums = SmallVec::new();
    for unfolded in ways {
        // One add alone has no other grouping.
        if unfolded.len() == 1 && terms.made_by(Prim::MulHigh, top).is_none() {
            continue;
        }
        // The form of each word may have a multiple of each term below it.
        if ssa.budget.spend(unfolded.len() * (1 + unfolded.len() / 64))
            && let Some(sum) = Columns::new(terms, &unfolded).sum(top)
            && sum.columns.iter().flatten().all(|(_, times)| times.abs() <= MAX_TIMES)
        {
            sums.push(with_lowest_word(ssa, terms, stretch, sum));
        }
    }
    sums
}

/// The terms to look into, oldest first. A word that more than `most_adds` read is not one.
fn unfold(editor: &mut Editor, stretch: &Stretch, top: Term, most_adds: u32) -> Option<Vec<Term>> {
    let Editor { ssa, terms, .. } = editor;
    let is_result = |terms: &Terms, word: Term| {
        let readers = readers(ssa, terms, stretch, word);
        readers.has_others || readers.adds > most_adds
    };
    let is_inner = |terms: &Terms, word: Term| {
        is_arithmetic(terms, word)
            && stretch.first_value_of(ssa, word).is_none_or(|it| stretch.maker(ssa, it).is_some())
            && !is_result(terms, word)
    };
    let (mut found, mut work) = (FxHashSet::default(), vec![top]);
    while let Some(term) = work.pop() {
        let Node::Op(prim, args) = terms.node(term) else { continue };
        if !found.insert(term) || matches!(prim, Prim::MulLow | Prim::MulHigh) {
            continue;
        }
        if found.len() > MAX_WEB || !ssa.budget.spend(1) {
            return None;
        }
        work.extend(args.into_iter().filter(|&arg| is_inner(terms, arg)));
        // The word beside a carry may be one of the results.
        if let Prim::Carry | Prim::Borrow = prim {
            let word = terms.op(if prim == Prim::Carry { Prim::Add } else { Prim::Sub }, args);
            if is_arithmetic(terms, word) && is_result(terms, word) {
                work.push(word);
            }
        }
    }
    let mut found: Vec<Term> = found.into_iter().collect();
    found.sort_unstable();
    Some(found)
}

/// The low word of a product is no part of the sum above it, but may come from the same
/// instruction.
fn with_lowest_word(ssa: &Ssa, terms: &mut Terms, stretch: &Stretch, mut sum: Sum) -> Sum {
    for index in 0..sum.columns[0].len() {
        let (Item::High(a, b), _) = sum.columns[0][index] else { continue };
        let word = terms.op2(Prim::MulLow, a, b);
        if readers(ssa, terms, stretch, word).has_others {
            sum.columns.insert(0, vec![(Item::Low(a, b), 1)]);
            sum.words.insert(0, vec![word]);
            break;
        }
    }
    sum
}

fn is_arithmetic(terms: &Terms, term: Term) -> bool {
    matches!(terms.node(term), Node::Op(prim, _) if prim.is_arithmetic())
}
