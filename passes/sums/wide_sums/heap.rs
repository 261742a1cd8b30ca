//! Spells a sum as multiply-adds and carry chains.
//!
//! The words that are yet to be added lie in a heap, by column. A multiply-add takes up to two from
//! it and puts two back, and a chain takes one more from each column than it puts back.
//!
//! *By rows*, the products that share a factor each take one word below a zero, so that none can
//! carry, and one chain then joins each low word to the high word of the product before.
//! *By columns*, the products of a column accumulate in one pair, and an add counts each carry.

use rustc_hash::FxHashSet;

use super::addends::{Addends, Product, addends, rows};
use super::operation::{Input, VirtualInst, Writer};
use super::webs::Web;
use crate::algebra::{Columns, Pair, Term};
use crate::edit::Editor;
use crate::isa::{LaneOperation, Meaning, Operation, Target};
use crate::passes::sums::stretch::Stretch;

/// What may be spent on showing that one carry cannot occur, in steps of the algebra.
const PROOF_STEPS: usize = 400_000;
const MUL_ADD: Meaning = wide(LaneOperation::MulAdd);
/// From so many low words of products on, multiply-adds beat multiplies and three-way adds.
const MANY_LOW_WORDS: usize = 3;

const fn wide(operation: LaneOperation) -> Meaning {
    Meaning { operation: Operation::Lanes(operation), wide: true }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scheme {
    Rows,
    /// The same, but a product with no word to take in takes the high word of the one before.
    ChainedRows,
    Columns,
}

#[derive(Clone, Copy)]
pub struct Spelling {
    scheme: Scheme,
    /// The last two columns of a chain that starts there are one 64-bit add.
    adds_pairs: bool,
}

impl Spelling {
    pub fn all(target: Target) -> Vec<Spelling> {
        let mut all = Vec::new();
        for scheme in [Scheme::Rows, Scheme::Columns, Scheme::ChainedRows] {
            all.push(Spelling { scheme, adds_pairs: false });
            if target.can_compute(wide(LaneOperation::ShiftAdd)) {
                all.push(Spelling { scheme, adds_pairs: true });
            }
        }
        all
    }
}

struct Heap<'h> {
    writer: Writer<'h>,
    spelling: Spelling,
    columns: Vec<Vec<Term>>,
    /// The words that are 0 or 1, and are at hand as masks.
    bits: FxHashSet<Term>,
    /// The words that were in the heap before the latest products, for proofs that no carry occurs.
    settled: FxHashSet<Term>,
    /// The products that count more than once, and are made only once.
    repeated: FxHashSet<Pair>,
}

/// The instructions, in order. Some may turn out not to be needed.
pub fn spell(
    editor: &mut Editor,
    stretch: &Stretch,
    web: &Web,
    spelling: Spelling,
) -> Vec<VirtualInst> {
    let Editor { ssa, terms, .. } = editor;
    let [mut added, subtracted] = addends(web, terms);
    let doubled = added.take_doubled();
    let words = added.words.iter().chain(&subtracted.words).map(|staged| staged.word);
    let bits = words.filter(|&word| stretch.masks_of(ssa, word).next().is_some()).collect();
    let (mut seen, mut repeated) = (FxHashSet::default(), FxHashSet::default());
    for product in added.products.iter().chain(&subtracted.products) {
        if !seen.insert(product.factors) {
            repeated.insert(product.factors);
        }
    }
    let writer = Writer { terms, target: ssa.target, exec: stretch.lanes(), written: Vec::new() };
    let columns = vec![Vec::new(); web.sum.columns.len()];
    let mut heap =
        Heap { writer, spelling, columns, bits, settled: FxHashSet::default(), repeated };

    let empty = heap.columns.clone();
    heap.add_up(subtracted, true);
    let subtrahend = std::mem::replace(&mut heap.columns, empty);
    heap.add_up(doubled, false);
    heap.columns.iter_mut().for_each(|words| words.extend_from_within(..));
    heap.settle(false);
    heap.add_up(added, false);
    heap.subtract(subtrahend);
    heap.writer.written
}

impl Heap<'_> {
    fn top(&self) -> usize {
        self.columns.len() - 1
    }

    fn push(&mut self, column: usize, word: Term) {
        if word != Term::ZERO && column <= self.top() {
            self.columns[column].push(word);
        }
    }

    /// The oldest word of a column that is no mere bit, or else zero.
    fn take(&mut self, column: usize) -> Term {
        let Some(words) = self.columns.get_mut(column) else { return Term::ZERO };
        let found = words.iter().position(|word| !self.bits.contains(word));
        found.map_or(Term::ZERO, |index| words.remove(index))
    }

    fn take_bit(&mut self, column: usize) -> Option<Term> {
        let index = self.columns[column].iter().position(|word| self.bits.contains(word))?;
        Some(self.columns[column].remove(index))
    }

    /// Adds until each column has one word at most, and if `keeps_a_bit` perhaps a bit besides.
    fn add_up(&mut self, Addends { products, high_words, words }: Addends, keeps_a_bit: bool) {
        let stages = products.iter().chain(&high_words).map(|product| product.stage);
        let last_stage = stages.chain(words.iter().map(|word| word.stage)).max().unwrap_or(0);
        let terms = &*self.writer.terms;
        let rows = rows(products, |word| terms.bits(word).is_some());
        for stage in 0..=last_stage {
            for word in words.iter().filter(|word| word.stage == stage) {
                self.push(word.column, word.word);
            }
            for product in high_words.iter().filter(|product| product.stage == stage) {
                let factors = product.factors.map(Input::Word);
                let made =
                    self.writer.write(Meaning::lanes(LaneOperation::MulHigh), &factors, false);
                self.push(product.column, made.value[0]);
            }
            let is_due = |row: &&Vec<Product>| row.iter().map(|it| it.stage).max() == Some(stage);
            let due: Vec<&[Product]> = rows.iter().filter(is_due).map(Vec::as_slice).collect();
            self.multiply(&due);
            self.settle(keeps_a_bit);
        }
    }

    fn multiply(&mut self, rows: &[&[Product]]) {
        let top = self.top();
        let all = || rows.iter().copied().flatten().copied();
        let low_words: Vec<Pair> =
            all().filter(|it| it.column == top).map(|it| it.factors).collect();
        self.add_low_words(&low_words);
        if self.spelling.scheme == Scheme::Columns {
            for column in 0..top {
                let products = all().filter(|product| product.column == column);
                self.add_column(column, products.map(|product| product.factors));
            }
            return;
        }
        for (index, row) in rows.iter().enumerate() {
            if index > 0 {
                self.settle(false);
            }
            self.add_row(row.iter().copied().filter(|product| product.column < top));
        }
    }

    fn add_low_words(&mut self, products: &[Pair]) {
        let top = self.top();
        if products.len() >= MANY_LOW_WORDS && self.writer.target.can_compute(MUL_ADD) {
            let mut total = [Term::ZERO; 2];
            for &factors in products {
                total = self.multiply_add(factors, total).0;
            }
            return self.push(top, total[0]);
        }
        for factors in products {
            let factors = factors.map(Input::Word);
            let made = self.writer.write(Meaning::lanes(LaneOperation::Mul), &factors, false);
            self.push(top, made.value[0]);
        }
    }

    /// The pair and the carry.
    fn multiply_add(&mut self, [a, b]: Pair, addend: Pair) -> (Pair, Term) {
        let inputs = [Input::Word(a), Input::Word(b), Input::Pair(addend)];
        let made = self.writer.write(MUL_ADD, &inputs, true);
        (made.value, made.carry)
    }

    /// Puts a product into the heap as two words, if it is one that others will take too.
    fn add_if_repeated(&mut self, column: usize, factors: Pair) -> bool {
        let is_repeated = self.repeated.contains(&factors);
        if is_repeated {
            let ([low, high], _) = self.multiply_add(factors, [Term::ZERO; 2]);
            self.push(column, low);
            self.push(column + 1, high);
        }
        is_repeated
    }

    fn add_row(&mut self, row: impl Iterator<Item = Product>) {
        self.settled = self.columns.iter().flatten().copied().collect();
        let mut made = Vec::new();
        for Product { column, factors, .. } in row {
            if self.add_if_repeated(column, factors) {
                continue;
            }
            let mut addend = [self.take(column), Term::ZERO];
            if self.spelling.scheme == Scheme::ChainedRows {
                if addend[0] == Term::ZERO
                    && let Some((_, high)) = made.pop_if(|&mut (at, _)| at == column)
                {
                    addend[0] = high;
                }
                // Above the top column no carry counts, so there the addend may be a whole pair.
                if column + 1 == self.top() {
                    addend[1] = self.take(column + 1);
                }
            }
            let ([low, high], _) = self.multiply_add(factors, addend);
            made.extend([(column, low), (column + 1, high)]);
        }
        made.into_iter().for_each(|(column, word)| self.push(column, word));
    }

    fn add_column(&mut self, column: usize, products: impl Iterator<Item = Pair>) {
        let products: Vec<Pair> =
            products.filter(|&it| !self.add_if_repeated(column, it)).collect();
        if products.is_empty() {
            return;
        }
        let mut total = [self.take(column), self.take(column + 1)];
        let mut count = Term::ZERO;
        for factors in products {
            self.settled = total.into_iter().collect();
            let carry;
            (total, carry) = self.multiply_add(factors, total);
            if column + 2 > self.top() || self.cannot_occur(carry) {
                continue;
            }
            if count == Term::ZERO {
                self.writer.widen(carry);
                count = carry;
            } else {
                count = self.add(LaneOperation::Add, [Term::ZERO, count], carry, false).0;
            }
        }
        for (offset, word) in [total[0], total[1], count].into_iter().enumerate() {
            self.push(column + offset, word);
        }
    }

    fn cannot_occur(&self, carry: Term) -> bool {
        let is_input = |word| self.settled.contains(&word);
        carry == Term::ZERO
            || Columns::is_zero(self.writer.terms, carry, is_input, &mut { PROOF_STEPS })
    }

    /// Runs chains until no column has two words.
    fn settle(&mut self, keeps_a_bit: bool) {
        if self.settled.is_empty() || self.spelling.scheme == Scheme::Columns {
            self.settled = self.columns.iter().flatten().copied().collect();
        }
        let mut spare = None;
        if keeps_a_bit && let Some(lowest) = self.columns.iter().position(|it| !it.is_empty()) {
            spare = self.take_bit(lowest).map(|bit| (lowest, bit));
        }
        while let Some(start) = self.columns.iter().position(|words| words.len() > 1) {
            self.chain(start);
        }
        spare.into_iter().for_each(|(column, bit)| self.push(column, bit));
        self.settled.clear();
    }

    fn chain(&mut self, start: usize) {
        let top = self.top();
        let mut carry = self.take_bit(start).unwrap_or(Term::ZERO);
        if carry == Term::ZERO && start + 1 == top && self.spelling.adds_pairs {
            let [x, y] = [(); 2].map(|()| [self.take(start), self.take(top)]);
            let inputs = [Input::Pair(x), Input::Word(Term::ZERO), Input::Pair(y)];
            let [low, high] =
                self.writer.write(wide(LaneOperation::ShiftAdd), &inputs, false).value;
            self.push(start, low);
            return self.push(top, high);
        }
        let three_way = Meaning::lanes(LaneOperation::Add3);
        if carry == Term::ZERO
            && start == top
            && self.columns[top].len() > 2
            && self.writer.target.can_compute(three_way)
        {
            let inputs = [(); 3].map(|()| Input::Word(self.take(top)));
            let made = self.writer.write(three_way, &inputs, false);
            return self.push(top, made.value[0]);
        }
        for column in start..=top {
            let mut take_any = || match self.take(column) {
                Term::ZERO => self.take_bit(column).unwrap_or(Term::ZERO),
                word => word,
            };
            let operands = [take_any(), take_any()];
            if operands[0] == Term::ZERO {
                // The carry is the column's only word. Whoever needs it as one will widen it.
                self.bits.insert(carry);
                return self.push(column, carry);
            }
            let word;
            (word, carry) = self.add(LaneOperation::Add, operands, carry, column < top);
            self.push(column, word);
            // A carry into a column with nothing to add costs an instruction, so is worth a proof.
            let goes_on = column < top
                && carry != Term::ZERO
                && (self.columns[column + 1].len() > 1 || !self.cannot_occur(carry));
            if !goes_on {
                return;
            }
        }
    }

    /// Takes from the heap, which is settled, a number that is.
    fn subtract(&mut self, subtrahend: Vec<Vec<Term>>) {
        let mut borrow = Term::ZERO;
        for (column, mut words) in subtrahend.into_iter().enumerate() {
            if words.len() > 1 {
                borrow = words.pop().expect("a bit was kept");
            }
            if words.is_empty() && borrow == Term::ZERO {
                continue;
            }
            let operands =
                [self.columns[column].pop(), words.pop()].map(|it| it.unwrap_or(Term::ZERO));
            let word;
            (word, borrow) = self.add(LaneOperation::Sub, operands, borrow, column < self.top());
            self.push(column, word);
        }
    }

    /// One link of a chain: its word, and its carry if that is wanted.
    fn add(
        &mut self,
        operation: LaneOperation,
        operands: Pair,
        carry: Term,
        wants_carry: bool,
    ) -> (Term, Term) {
        let mut inputs = operands.map(Input::Word).to_vec();
        inputs.extend((carry != Term::ZERO).then_some(Input::Bit(carry)));
        let writes_mask =
            wants_carry || inputs.len() > 2 || !self.writer.target.adds_without_carry();
        let made = self.writer.write(Meaning::lanes(operation), &inputs, writes_mask);
        (made.value[0], made.carry)
    }
}
