//! Spells a sum as carry chains.
//!
//! Each chain adds one item to each column from some column upward, so its carry is used at once
//! and never saved. Multiplies leave the carry alone and sit inside the chains. A truncated product
//! of n words takes n^2 multiplies and n^2 - n adds.
//!
//! Before gfx9 only the vector unit has the high word of a product. A scalar chain then fetches
//! each from there just before it adds it, which leaves the carry alone too.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::program::{Argument, Homes, Part, Program, Storage, VirtualId, Virtuals};
use crate::algebra::{Columns, Item, Prim, Sum, Term, Terms};
use crate::edit::Editor;
use crate::isa::{LaneOperation, Meaning, Operation, Sign, Target};

/// Stands for every row at once.
const ANY_ROW: usize = usize::MAX;
/// What one spelling may spend on showing that carries stop, in steps of the algebra.
const PROOF_STEPS: usize = 400_000;

/// The products that share one factor are a row. The order of the rows decides which registers
/// fall free when, and how soon a carry is known to stop.
#[derive(Clone, Copy)]
pub struct Order {
    by_newer_factor: bool,
    descending: bool,
    /// A chain takes nothing from later rows.
    row_by_row: bool,
    /// The scalar unit first sums what it can, which takes an SGPR for each column.
    scalars_first: bool,
}

impl Order {
    pub fn all(storage: Storage) -> Vec<Order> {
        let mut orders = Vec::new();
        let choices: &[bool] = if storage == Storage::Vector { &[true, false] } else { &[true] };
        for &scalars_first in choices {
            for (row_by_row, descending) in [(true, false), (true, true), (false, false)] {
                for by_newer_factor in [false, true] {
                    orders.push(Order { by_newer_factor, descending, row_by_row, scalars_first });
                }
            }
        }
        orders
    }

    /// The factor whose row an item belongs to.
    fn row_factor(self, terms: &Terms, item: Item) -> Option<Term> {
        let (Item::Low(a, b) | Item::High(a, b)) = item else { return None };
        Some(match terms.bits(b) {
            Some(_) => a,
            None if self.by_newer_factor => a.max(b),
            None => a.min(b),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Add,
    Subtract,
}

/// A value, as an argument and as a term.
#[derive(Clone, Copy)]
struct Word {
    argument: Argument,
    term: Term,
}

const ZERO: Word = Word { argument: Argument::Constant(0), term: Term::ZERO };

#[derive(Clone, Copy)]
enum Addend {
    Item(Item),
    Made(Word),
}

#[derive(Clone, Copy)]
struct Waiting {
    row: usize,
    addend: Addend,
}

#[derive(Clone, Default)]
struct Column {
    total: Option<Word>,
    /// By [`Direction`]: what is yet to go into the total, the next one last.
    waiting: [Vec<Waiting>; 2],
}

impl Column {
    /// How many addends of the rows up to `row` are waiting, counted up to two.
    fn ready(&self, direction: Direction, row: usize) -> usize {
        let next_two = self.waiting[direction as usize].iter().rev().take(2);
        next_two.filter(|waiting| waiting.row <= row).count()
    }

    fn starts_a_chain(&self, direction: Direction, row: usize) -> bool {
        let has_first_operand = self.total.is_some() || direction == Direction::Subtract;
        self.ready(direction, row) + usize::from(has_first_operand) > 1
    }
}

struct Chains<'c> {
    target: Target,
    terms: &'c mut Terms,
    homes: &'c Homes,
    /// A high word that the scalar unit cannot compute may come by way of a VGPR.
    takes_detours: bool,
    program: Program,
    /// The halves of products that have been made. A square adds most of them twice.
    products: FxHashMap<Term, Argument>,
    /// Of [`PROOF_STEPS`].
    steps_left: usize,
}

/// Chains for the `wanted` columns, with their results in this storage.
pub fn spell(
    editor: &mut Editor,
    homes: &Homes,
    sum: &Sum,
    wanted: &[bool],
    storage: Storage,
    order: Order,
) -> Option<Program> {
    let (target, terms) = (editor.ssa.target, &mut editor.terms);
    let program = Program::new(target);
    let takes_detours = storage == Storage::Scalar && editor.ssa.tracked.has_vectors();
    let products = FxHashMap::default();
    let mut chains =
        Chains { target, terms, homes, takes_detours, program, products, steps_left: PROOF_STEPS };

    let mut rows: Vec<Term> = Vec::new();
    for &(item, _) in sum.columns.iter().flatten() {
        rows.extend(order.row_factor(chains.terms, item).filter(|factor| !rows.contains(factor)));
    }
    if order.descending {
        rows.reverse();
    }
    let mut uniform = vec![Column::default(); sum.columns.len()];
    let mut varying = uniform.clone();
    for (index, items) in sum.columns.iter().enumerate() {
        for &(item, times) in items {
            let factor = order.row_factor(chains.terms, item);
            let row = rows.iter().position(|&other| Some(other) == factor).unwrap_or(0);
            // The row's factor comes second, where a vector instruction wants a vector register.
            let item = match item {
                Item::Low(a, _) | Item::High(a, _) if factor == Some(a) => item.commuted(),
                _ => item,
            };
            let columns = if chains.is_uniform(item) { &mut uniform } else { &mut varying };
            let direction = if times < 0 { Direction::Subtract } else { Direction::Add };
            let waiting = Waiting { row, addend: Addend::Item(item) };
            columns[index].waiting[direction as usize].extend((0..times.abs()).map(|_| waiting));
        }
    }

    let row_count = if order.row_by_row { rows.len().max(1) } else { 0 };
    let mut columns = if storage == Storage::Scalar {
        if varying.iter().flat_map(|column| &column.waiting).any(|it| !it.is_empty()) {
            return None;
        }
        uniform
    } else {
        if order.scalars_first && uniform.iter().any(|it| it.ready(Direction::Add, ANY_ROW) > 1) {
            chains.add_up(&mut uniform, Storage::Scalar, row_count)?;
        }
        for (Column { total, waiting: [added, subtracted] }, to) in
            uniform.into_iter().zip(&mut varying)
        {
            let total = total.map(|word| Waiting { row: 0, addend: Addend::Made(word) });
            to.waiting[Direction::Add as usize].extend(total.into_iter().chain(added));
            to.waiting[Direction::Subtract as usize].extend(subtracted);
        }
        varying
    };
    chains.add_up(&mut columns, storage, row_count)?;
    for (column, &is_wanted) in columns.iter_mut().zip(wanted) {
        let whole = if is_wanted { Some(chains.finish(column, storage)?) } else { None };
        chains.program.words.push(whole.map(|whole| Part { whole, index: 0 }));
    }
    Some(chains.program)
}

impl Chains<'_> {
    fn has_scalar_high_words(&self) -> bool {
        self.target.can_compute(Meaning::narrow(Operation::MulHigh(Sign::Unsigned)))
    }

    /// Whether the scalar unit can have it.
    fn is_uniform(&self, item: Item) -> bool {
        let is_scalar = |word| self.homes.get(&word).is_none_or(|unit| unit.is_scalar());
        let has_high_words = || self.takes_detours || self.has_scalar_high_words();
        match item {
            Item::Constant(_) => true,
            Item::Word(word) => is_scalar(word),
            Item::Low(a, b) => is_scalar(a) && is_scalar(b),
            Item::High(a, b) => is_scalar(a) && is_scalar(b) && has_high_words(),
        }
    }

    /// Runs chains until each column has one word or one item left: for each of the first
    /// `row_count` rows, and then for all the rest.
    fn add_up(&mut self, columns: &mut [Column], storage: Storage, row_count: usize) -> Option<()> {
        for waiting in columns.iter_mut().flat_map(|column| &mut column.waiting) {
            waiting.reverse();
            waiting.sort_by_key(|waiting| Reverse(waiting.row));
        }
        let adds = (0..row_count).chain([ANY_ROW]).map(|row| (Direction::Add, row));
        for (direction, row) in adds.chain([(Direction::Subtract, ANY_ROW)]) {
            while let Some(start) = columns.iter().position(|it| it.starts_a_chain(direction, row))
            {
                self.chain(&mut columns[start..], storage, direction, row)?;
            }
        }
        Some(())
    }

    fn chain(
        &mut self,
        columns: &mut [Column],
        storage: Storage,
        direction: Direction,
        row: usize,
    ) -> Option<()> {
        let (sum, carry) = match direction {
            Direction::Add => (Prim::Add, Prim::Carry),
            Direction::Subtract => (Prim::Sub, Prim::Borrow),
        };
        let mut carry_in: Option<Word> = None;
        for index in 0..columns.len() {
            let column = &mut columns[index];
            let x = match column.total {
                Some(total) => total,
                None => self.take(column, Direction::Add, row)?,
            };
            let y = self.take(column, direction, row)?;
            let operands = [x.term, y.term, carry_in.unwrap_or(ZERO).term];
            let (word, carry_out) = (self.terms.op(sum, operands), self.terms.op(carry, operands));
            // A carry into a column with nothing to add costs an instruction, so is worth a proof.
            let is_input = |term| self.homes.contains_key(&term);
            let goes_on = carry_out != Term::ZERO
                && columns.get(index + 1).is_some_and(|above| {
                    above.ready(direction, row) > 0
                        || !Columns::is_zero(self.terms, carry_out, is_input, &mut self.steps_left)
                });
            let results = self.add(storage, direction, [x, y], carry_in, goes_on)?;
            columns[index].total =
                Some(Word { argument: Argument::Virtual(results[0]), term: word });
            if !goes_on {
                break;
            }
            // The scalar unit's carry is in SCC, which is no argument.
            carry_in =
                Some(Word { argument: Argument::Virtual(*results.last()?), term: carry_out });
        }
        Some(())
    }

    fn add(
        &mut self,
        storage: Storage,
        direction: Direction,
        operands: [Word; 2],
        carry_in: Option<Word>,
        wants_carry: bool,
    ) -> Option<Virtuals> {
        let mut arguments: SmallVec<[Argument; 3]> =
            operands.iter().map(|it| it.argument).collect();
        let (scalar, in_lanes) = match direction {
            Direction::Add => (Operation::Add(carry_in.is_some()), LaneOperation::Add),
            Direction::Subtract => (Operation::Sub(carry_in.is_some()), LaneOperation::Sub),
        };
        if storage == Storage::Scalar {
            return Some(self.program.push(Meaning::narrow(scalar), &[storage], &arguments));
        }
        arguments.extend(carry_in.map(|carry| carry.argument));
        let has_mask = carry_in.is_some() || wants_carry || !self.target.adds_without_carry();
        let results: &[Storage] = if has_mask { &[storage, Storage::Mask] } else { &[storage] };
        self.program.push_in_lanes(in_lanes, results, &arguments)
    }

    /// The next addend of the rows up to `row`, computed, or zero if there is none.
    fn take(&mut self, column: &mut Column, direction: Direction, row: usize) -> Option<Word> {
        let next = column.waiting[direction as usize].pop_if(|waiting| waiting.row <= row);
        let term = match next.map(|waiting| waiting.addend) {
            None => return Some(ZERO),
            Some(Addend::Made(word)) => return Some(word),
            Some(Addend::Item(Item::Word(word))) => word,
            Some(Addend::Item(Item::Constant(bits))) => self.terms.constant(bits),
            Some(Addend::Item(item @ (Item::Low(a, b) | Item::High(a, b)))) => {
                return self.multiply(item, [a, b]);
            }
        };
        Some(Word { argument: self.program.word_input(self.terms, self.homes, term)?, term })
    }

    fn multiply(&mut self, item: Item, [a, b]: [Term; 2]) -> Option<Word> {
        let (prim, scalar, in_lanes) = match item {
            Item::High(..) => {
                (Prim::MulHigh, Operation::MulHigh(Sign::Unsigned), LaneOperation::MulHigh)
            }
            _ => (Prim::MulLow, Operation::Mul, LaneOperation::Mul),
        };
        let term = self.terms.op2(prim, a, b);
        if let Some(&argument) = self.products.get(&term) {
            return Some(Word { argument, term });
        }
        let mut input = |word| self.program.word_input(self.terms, self.homes, word);
        let factors = [input(a)?, input(b)?];
        let results = if !self.is_uniform(item) {
            self.program.push_in_lanes(in_lanes, &[Storage::Vector], &factors)?
        } else if prim == Prim::MulLow || self.has_scalar_high_words() {
            self.program.push(Meaning::narrow(scalar), &[Storage::Scalar], &factors)
        } else {
            let in_vgpr = self.program.push_in_lanes(in_lanes, &[Storage::Vector], &factors)?;
            self.program.push_first_lane(in_vgpr[0])
        };
        let argument = Argument::Virtual(results[0]);
        self.products.insert(term, argument);
        Some(Word { argument, term })
    }

    /// The column's word, in a register of its own.
    fn finish(&mut self, column: &mut Column, storage: Storage) -> Option<VirtualId> {
        let word = match column.total {
            Some(total) => total,
            None => self.take(column, Direction::Add, ANY_ROW)?,
        };
        if let Argument::Virtual(id) = word.argument
            && self.program.virtuals[id.0].home.is_none()
            && self.program.virtuals[id.0].storage == storage
        {
            return Some(id);
        }
        Some(self.program.push_copy(storage, word.argument))
    }
}
