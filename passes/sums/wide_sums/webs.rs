//! Finds the per-lane sums of a stretch that take more instructions than they need.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::algebra::{Columns, Item, Node, Prim, Sum, Term, Terms};
use crate::cfg::InstId;
use crate::edit::Editor;
use crate::ir::{Ssa, ValueId};
use crate::isa::{LaneOperation, Meaning, Operation};
use crate::passes::sums::recover::{Unfolding, is_modest, is_read_outside};
use crate::passes::sums::site;
use crate::passes::sums::stretch::Stretch;

/// A sum, and the instructions that compute it.
pub struct Web {
    pub sum: Sum,
    /// The partial sums that other code reads, each within the next. In a Montgomery reduction they
    /// are the words from which the factors of the modulus are made.
    pub partial_sums: Vec<Sum>,
    /// In order.
    pub makers: Vec<InstId>,
}

impl Web {
    pub fn first(&self) -> InstId {
        self.makers[0]
    }

    pub fn last(&self) -> InstId {
        self.makers[self.makers.len() - 1]
    }
}

/// Goes backwards and follows what is needed, so that a whole sum is met before its lower words.
pub fn find(editor: &mut Editor, stretch: &Stretch) -> Vec<Web> {
    let unfolding = Unfolding::new(editor, stretch);
    let (mut needed, mut explained) = (FxHashSet::default(), FxHashSet::<Term>::default());
    let mut webs = Vec::new();
    for &id in stretch.ids.iter().rev() {
        let ssa = &editor.ssa;
        let word = |value: ValueId| Some(editor.terms.unballot(stretch.word_if_known(value)?));
        let read = ssa.graph.inputs(id).filter(|input| input.is_read());
        let inputs: SmallVec<[Term; 8]> = read.filter_map(|input| word(input.value)).collect();
        let mut results = SmallVec::<[Term; 4]>::new();
        for value in ssa.graph.results(id) {
            let escapes = || stretch.uses(ssa, value).any(|it| stretch.user(ssa, it).is_none());
            needed.extend(word(value).filter(|_| escapes()));
            results.extend(word(value).filter(|word| !inputs.contains(word)));
        }
        if !ssa.is_removable(ssa.inst(id)) {
            needed.extend(inputs);
            continue;
        }
        results.retain(|word| needed.contains(word));
        // A carry is newer than the high word, and that than the low one.
        results.sort_unstable_by(|one, other| other.cmp(one));
        let is_vector = ssa.computes_lanes(ssa.inst(id));
        for top in results {
            if !explained.contains(&top)
                && is_vector
                && let Some(web) = web_under(editor, stretch, &unfolding, top)
            {
                let sums = web.partial_sums.iter().chain([&web.sum]);
                explained.extend(sums.flat_map(|sum| sum.words.iter().flatten()).chain([&top]));
                needed.extend(site::leaves(&editor.terms, &web.sum));
                if is_wasteful(&editor.ssa, &web) {
                    webs.push(web);
                }
            }
            if !explained.contains(&top) {
                needed.extend(inputs.iter().copied());
            }
        }
    }
    webs
}

fn web_under(
    editor: &mut Editor,
    stretch: &Stretch,
    unfolding: &Unfolding,
    top: Term,
) -> Option<Web> {
    let unfolded = unfolding.under(editor, stretch, top)?;
    let Editor { ssa, terms, .. } = editor;
    // Of a condition, it may be the opposite that is the carry of a sum.
    let opposite = terms.facts(top).is_condition().then(|| terms.negate(top));
    let with_opposite: Vec<Term> = unfolded.iter().copied().chain(opposite).collect();
    let mut columns = Columns::knowing(terms, &with_opposite, &unfolding.carry_free);
    let sum = columns.sum(top).or_else(|| columns.sum(opposite?)).filter(is_modest)?;

    let is_result = |word: &Term| sum.words.iter().flatten().any(|other| other == word);
    let is_word = |&word: &Term| matches!(terms.node(word), Node::Op(Prim::Add | Prim::Sub, _));
    let read = unfolded.iter().copied().filter(|word| is_word(word) && !is_result(word));
    let read: Vec<Term> =
        read.filter(|&word| is_read_outside(ssa, terms, stretch, word, &unfolded)).collect();
    let partial_sums: Vec<Sum> = read.into_iter().filter_map(|word| columns.sum(word)).collect();

    let sum = with_whole_products(ssa, terms, stretch, sum);
    let partial_sums =
        partial_sums.into_iter().map(|it| with_whole_products(ssa, terms, stretch, it));
    let partial_sums = partial_sums.collect();
    let is_held = |&word: &Term| stretch.holds(ssa, word);
    if sum.columns.len() < 2 || !site::leaves(terms, &sum).iter().all(is_held) {
        return None;
    }
    let makers = makers(ssa, terms, stretch, &unfolded, &sum);
    (!makers.is_empty()).then_some(Web { sum, partial_sums, makers })
}

/// Starts a sum one column lower, if that is where the old code makes the other half of a product.
fn with_whole_products(ssa: &Ssa, terms: &mut Terms, stretch: &Stretch, mut sum: Sum) -> Sum {
    let mut lows = sum.columns[0].iter().filter_map(|&(item, times)| match item {
        Item::High(a, b) if times == 1 => Some((a, b)),
        _ => None,
    });
    if let Some((a, b)) = lows.next() {
        let word = terms.op2(Prim::MulLow, a, b);
        if stretch.values_of(ssa, word).next().is_some() {
            sum.columns.insert(0, vec![(Item::Low(a, b), 1)]);
            sum.words.insert(0, vec![word]);
        }
    }
    sum
}

/// The instructions that make or copy the words of a web, and the moves that fill their pairs.
fn makers(
    ssa: &Ssa,
    terms: &Terms,
    stretch: &Stretch,
    unfolded: &[Term],
    sum: &Sum,
) -> Vec<InstId> {
    let words = unfolded.iter().chain(sum.words.iter().flatten());
    let values =
        words.flat_map(|&word| stretch.values_of(ssa, word).chain(stretch.masks_of(ssa, word)));
    let mut makers: FxHashSet<InstId> = values.filter_map(|it| stretch.maker(ssa, it)).collect();
    makers.retain(|&id| ssa.computes_lanes(ssa.inst(id)));
    let inputs = makers.iter().flat_map(|&id| ssa.graph.inputs(id).filter(|it| it.is_read()));
    let serves_only_them = |&id: &InstId| {
        let mut uses = ssa.graph.results(id).flat_map(|value| stretch.uses(ssa, value));
        stretch.only_copies(ssa, terms, id)
            && uses.all(|found| found.inst().is_some_and(|user| makers.contains(&user)))
    };
    let sources: FxHashSet<InstId> = inputs.filter_map(|it| stretch.maker(ssa, it.value)).collect();
    let moves: Vec<InstId> = sources.into_iter().filter(serves_only_them).collect();
    let mut makers: Vec<InstId> = makers.into_iter().chain(moves).collect();
    makers.sort_unstable_by_key(|&id| ssa.code.position(id));
    makers.dedup();
    makers
}

/// Whether a web takes more instructions than it needs. In a sum of two words without a product,
/// what moves there are serve other code.
fn is_wasteful(ssa: &Ssa, web: &Web) -> bool {
    let is_product = |&(item, _): &(Item, i32)| matches!(item, Item::Low(..) | Item::High(..));
    let counts_moves =
        web.sum.columns.len() > 2 || web.sum.columns.iter().flatten().any(is_product);
    let is_move = |id: InstId| {
        let is_move = |meaning: Meaning| meaning.operation == Operation::Lanes(LaneOperation::Move);
        ssa.inst(id).issues().iter().all(|issue| issue.op.meaning.is_some_and(is_move))
    };
    let counted = web.makers.iter().filter(|&&id| counts_moves || !is_move(id));
    counted.count() > fewest_instructions(&web.sum)
}

/// About the least that a sum takes: a multiply-add absorbs one word, and an add another.
fn fewest_instructions(sum: &Sum) -> usize {
    let (mut products, mut words) = (0, 0);
    for &(item, times) in sum.columns.iter().flatten() {
        products += usize::from(matches!(item, Item::Low(..)));
        words += times.unsigned_abs() as usize;
    }
    let filled = sum.columns.iter().filter(|items| !items.is_empty()).count();
    // A carry runs on through the columns above the first that has two words.
    let first_add = sum.columns.iter().position(|items| items.len() > 1);
    let links = if products == 0 { first_add.map_or(0, |it| sum.columns.len() - it) } else { 0 };
    links.max(products + words.saturating_sub(filled + products))
}
