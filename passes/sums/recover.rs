//! Finds the sums in a stretch of code, and where each of them ends.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::program::Storage;
use super::stretch::Stretch;
use crate::algebra::{Columns, Item, Node, Prim, Sum, Term, Terms};
use crate::cfg::InstId;
use crate::edit::Editor;
use crate::ir::{Ssa, Use, ValueId};
use crate::isa::{LaneOperation, Operation};

/// The most adds, carries and products in one web. A larger one is taken in pieces.
const MAX_WEB: usize = 1536;
/// About the size of a product of 192 bits.
const LARGE_WEB: usize = 96;
/// What may be spent on showing that dropped carries cannot occur, in steps of the algebra.
const STEPS_PER_TERM: usize = 4_000;
/// So many of those take about as long as one step of a pass.
const ALGEBRA_STEPS_PER_STEP: usize = 4;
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
            Some(user) if is_carry || stretch.only_copies(ssa, terms, user) => {}
            Some(user) if stretch.computes(ssa, user) && is_addend(ssa, user, found) => {
                readers.adds += 1
            }
            _ => return Readers { has_others: true, ..readers },
        }
    }
    readers
}

/// Whether an instruction does nothing with a value but add it.
fn is_addend(ssa: &Ssa, id: InstId, found: Use) -> bool {
    let inst = ssa.inst(id);
    let index = found.operand().map(|(_, index)| index);
    match inst.op.meaning.map(|meaning| meaning.operation) {
        Some(Operation::Lanes(LaneOperation::MulAdd)) => index == Some(inst.operands.len() - 1),
        Some(Operation::Lanes(LaneOperation::ShiftAdd)) => {
            index == Some(3) || inst.operands[2].value.bits() == Some(0)
        }
        operation => operation.is_some_and(Operation::is_additive),
    }
}

/// Whether a word is read by an instruction that has no part in these terms, which are in order.
pub fn is_read_outside(
    ssa: &Ssa,
    terms: &Terms,
    stretch: &Stretch,
    word: Term,
    inside: &[Term],
) -> bool {
    let is_inside = |value| {
        let made = stretch.word_if_known(value).map(|made| terms.unballot(made));
        made.is_some_and(|made| made == word || inside.binary_search(&made).is_ok())
    };
    let mut uses = stretch.values_of(ssa, word).flat_map(|value| stretch.uses(ssa, value));
    uses.any(|found| {
        stretch.user(ssa, found).is_none_or(|it| !ssa.graph.results(it).any(is_inside))
    })
}

pub fn is_modest(sum: &Sum) -> bool {
    sum.columns.iter().flatten().all(|(_, times)| times.abs() <= MAX_TIMES)
}

/// Chooses the terms that make up one sum.
///
/// A word belongs to the sum above it if its carry does, if it has none, or if it lies in the top
/// column, where none counts. Any other word has lost its carry, and ends a sum of its own.
pub struct Unfolding {
    pub carry_free: FxHashSet<Term>,
}

impl Unfolding {
    pub fn new(Editor { ssa, terms, .. }: &Editor, stretch: &Stretch) -> Unfolding {
        // A carry that is written and never read is as good as dropped.
        let is_read = |&word: &Term| stretch.values_of(ssa, word).any(|value| ssa.is_read(value));
        let made_here = stretch.words().filter(is_read).map(|word| terms.unballot(word));
        let mut work: Vec<Term> =
            made_here.filter(|&word| is_inner(ssa, terms, stretch, word)).collect();
        let mut found: FxHashSet<Term> = work.iter().copied().collect();
        while let Some(Node::Op(_, args)) = work.pop().map(|term| terms.node(term)) {
            work.extend(
                args.into_iter()
                    .filter(|&it| is_inner(ssa, terms, stretch, it) && found.insert(it)),
            );
        }
        let mut all: Vec<Term> = found.into_iter().collect();
        all.sort_unstable();
        let mut steps = STEPS_PER_TERM * all.len();
        let carry_free = Columns::carry_free(terms, &all, &mut steps);
        ssa.budget.spend((STEPS_PER_TERM * all.len() - steps) / 64);
        Unfolding { carry_free }
    }

    /// The terms to look into for the sum under `top`, oldest first.
    pub fn under(&self, editor: &mut Editor, stretch: &Stretch, top: Term) -> Option<Vec<Term>> {
        let Editor { ssa, terms, .. } = editor;
        // Each with whether it lies in a top column and nowhere else. Users come before their
        // parts.
        let mut waiting = BTreeMap::from([(top, true)]);
        let (mut found, mut carried) = (FxHashSet::default(), FxHashSet::from_iter([top]));
        let mut low_words = Vec::new();
        while let Some((term, is_topmost)) = waiting.pop_last() {
            let Node::Op(prim, args) = terms.node(term) else { continue };
            if found.contains(&term) || !is_inner(ssa, terms, stretch, term) {
                continue;
            }
            if found.len() > MAX_WEB || !ssa.budget.spend(1) {
                return None;
            }
            let is_shared = |terms: &Terms| {
                let readers = readers(ssa, terms, stretch, term);
                readers.has_others || readers.adds > 1
            };
            let mut are_topmost = is_topmost;
            match prim {
                Prim::MulLow => {
                    low_words.push((term, args, is_topmost && !is_shared(terms)));
                    continue;
                }
                Prim::MulHigh => {
                    found.insert(term);
                    continue;
                }
                Prim::Carry | Prim::Borrow => {
                    let word =
                        terms.op(if prim == Prim::Carry { Prim::Add } else { Prim::Sub }, args);
                    carried.insert(word);
                    waiting.insert(word, false);
                    are_topmost = false;
                }
                Prim::Add | Prim::Sub if carried.contains(&term) => {}
                // Whatever reads a saved borrow besides only gives it another form.
                Prim::Add | Prim::Sub if terms.looks_like_a_flag(term) => are_topmost = true,
                Prim::Add | Prim::Sub => {
                    let has_no_carry = self.carry_free.contains(&term) || terms.plainly_fits(term);
                    if !is_topmost && !has_no_carry || is_shared(terms) {
                        continue;
                    }
                }
                _ if args
                    .iter()
                    .all(|&arg| terms.looks_like_a_flag(arg) || terms.bits(arg).is_some()) => {}
                _ => continue,
            }
            found.insert(term);
            for arg in args {
                *waiting.entry(arg).or_insert(true) &= are_topmost;
            }
        }
        for (term, [a, b, _], is_alone) in low_words {
            if is_alone || found.contains(&terms.op2(Prim::MulHigh, a, b)) {
                found.insert(term);
            }
        }
        let mut found: Vec<Term> = found.into_iter().collect();
        found.sort_unstable();
        found.contains(&top).then_some(found)
    }
}

/// Whether a term may be part of a sum that the stretch computes.
fn is_inner(ssa: &Ssa, terms: &Terms, stretch: &Stretch, term: Term) -> bool {
    let mut values = stretch.values_of(ssa, term).chain(stretch.masks_of(ssa, term));
    terms.is_part_of_sums(term) && values.all(|value| stretch.maker(ssa, value).is_some())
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
/// `None` for a large web that is no one sum, though parts of it may be.
pub fn sums_under(editor: &mut Editor, stretch: &Stretch, top: Term) -> Option<SmallVec<[Sum; 2]>> {
    let unfold = |most_adds| unfold(editor, stretch, top, most_adds);
    let mut ways: SmallVec<[Vec<Term>; 2]> = [u32::MAX, 1].into_iter().filter_map(unfold).collect();
    let is_large = ways.iter().all(|unfolded| unfolded.len() >= LARGE_WEB);
    ways.dedup();
    let Editor { ssa, terms, .. } = editor;
    let mut sums = SmallVec::new();
    for unfolded in ways {
        // One add alone has no other grouping.
        if unfolded.len() == 1 && terms.made_by(Prim::MulHigh, top).is_none() {
            continue;
        }
        if !ssa.budget.spend(unfolded.len()) {
            break;
        }
        let mut columns = Columns::new(terms, &unfolded);
        let sum = columns.sum(top).filter(is_modest);
        // The form of each word may have a multiple of each term below it.
        ssa.budget.spend(columns.steps_taken() / ALGEBRA_STEPS_PER_STEP);
        if let Some(sum) = sum {
            sums.push(with_lowest_word(ssa, terms, stretch, sum));
        }
    }
    if sums.is_empty() && is_large { None } else { Some(sums) }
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
