//! Spells a sum as carry chains, on values that have no registers yet.
//!
//! Each chain adds one item to each column from some column upward, so its carry is used at once
//! and never saved. Multiplies leave the carry alone and sit inside the chains. A truncated product
//! of n words takes n^2 multiplies and n^2 - n adds.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::algebra::{Columns, Item, Prim, Sum, Term, Terms};
use crate::isa::{Generation, Inst, Reg, Target, Unit, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scalar,
    Pair,
    Vector,
    /// The carries of a vector add.
    Mask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VirtualId(pub usize);

pub struct Virtual {
    pub kind: Kind,
    /// Where it is, if it is an input.
    pub home: Option<Reg>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg {
    Virtual(VirtualId),
    Constant(u64),
}

pub struct Op {
    pub name: &'static str,
    pub results: SmallVec<[VirtualId; 2]>,
    pub args: SmallVec<[Arg; 3]>,
}

#[derive(Default)]
pub struct Program {
    pub virtuals: Vec<Virtual>,
    pub ops: Vec<Op>,
    /// For each column that is wanted, the result of an op, and which word of it.
    pub words: Vec<Option<(VirtualId, usize)>>,
}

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
    pub fn all(kind: Kind) -> Vec<Order> {
        let mut orders = vec![];
        for scalars_first in
            [true, false].into_iter().filter(|&first| first || kind == Kind::Vector)
        {
            for (row_by_row, descending) in [(true, false), (true, true), (false, false)] {
                orders.extend([false, true].map(|by_newer_factor| Order {
                    by_newer_factor,
                    descending,
                    row_by_row,
                    scalars_first,
                }));
            }
        }
        orders
    }
}

/// A value, as an operand and as a term.
type Word = (Arg, Term);

#[derive(Clone, Copy)]
enum Addend {
    Item(Item),
    Made(Word),
}

#[derive(Clone, Default)]
struct Column {
    total: Option<Word>,
    /// What is yet to be added and to be subtracted, each with its row, the next one last.
    waiting: [Vec<(usize, Addend)>; 2],
}

pub struct Builder<'a> {
    target: Target,
    terms: &'a mut Terms,
    /// The register of each word that goes in.
    homes: &'a FxHashMap<Term, Unit>,
    program: Program,
    inputs: FxHashMap<Reg, VirtualId>,
    /// The last scalar that had to be copied to a vector register.
    copied: Option<(Arg, Arg)>,
}

impl<'a> Builder<'a> {
    pub fn new(
        target: Target,
        terms: &'a mut Terms,
        homes: &'a FxHashMap<Term, Unit>,
    ) -> Builder<'a> {
        Builder {
            target,
            terms,
            homes,
            program: Program::default(),
            inputs: FxHashMap::default(),
            copied: None,
        }
    }

    /// Chains for the `wanted` columns, in registers of this kind.
    pub fn chains(
        mut self,
        sum: &Sum,
        wanted: &[bool],
        kind: Kind,
        order: Order,
    ) -> Option<Program> {
        let row = |item: Item| match item {
            Item::Low(a, b) | Item::High(a, b) if self.terms.bits(b).is_some() => Some(a),
            Item::Low(a, b) | Item::High(a, b) => {
                Some(if order.by_newer_factor { a.max(b) } else { a.min(b) })
            }
            _ => None,
        };
        let mut rows: Vec<Term> = vec![];
        for factor in sum.columns.iter().flatten().filter_map(|entry| row(entry.0)) {
            rows.extend(Some(factor).filter(|factor| !rows.contains(factor)));
        }
        if order.descending {
            rows.reverse();
        }
        let mut stages = [(); 2].map(|()| vec![Column::default(); sum.columns.len()]);
        for (index, &(item, times)) in sum
            .columns
            .iter()
            .enumerate()
            .flat_map(|(index, items)| items.iter().map(move |item| (index, item)))
        {
            let rank = rows.iter().position(|&other| Some(other) == row(item)).unwrap_or(0);
            // The row's factor comes second, where a vector instruction wants a vector register.
            let item = match item {
                Item::Low(a, b) if row(item) == Some(a) => Item::Low(b, a),
                Item::High(a, b) if row(item) == Some(a) => Item::High(b, a),
                _ => item,
            };
            let waiting = &mut stages[usize::from(!self.is_uniform(item))][index].waiting
                [usize::from(times < 0)];
            waiting.extend((0..times.abs()).map(|_| (rank, Addend::Item(item))));
        }

        let [mut uniform, mut varying] = stages;
        let last_row = if order.row_by_row { rows.len().max(1) } else { 0 };
        if kind == Kind::Scalar {
            varying.iter().all(|column| column.waiting.iter().all(Vec::is_empty)).then_some(())?;
        }
        if kind == Kind::Scalar
            || order.scalars_first && uniform.iter().any(|column| column.waiting[0].len() > 1)
        {
            self.add_up(&mut uniform, Kind::Scalar, last_row)?;
        }
        if kind == Kind::Vector {
            for (from, to) in uniform.iter_mut().zip(&mut varying) {
                to.waiting[0].extend(from.total.map(|word| (0, Addend::Made(word))));
                (0..2).for_each(|sign| to.waiting[sign].append(&mut from.waiting[sign]));
            }
            self.add_up(&mut varying, Kind::Vector, last_row)?;
        }
        for (column, &wanted) in
            if kind == Kind::Scalar { uniform } else { varying }.iter_mut().zip(wanted)
        {
            let word = if wanted { Some((self.finish(column, kind)?, 0)) } else { None };
            self.program.words.push(word);
        }
        Some(self.program)
    }

    fn is_uniform(&self, item: Item) -> bool {
        let scalar = |term| self.homes.get(&term).is_none_or(|unit| unit.is_scalar());
        match item {
            Item::Constant(_) => true,
            Item::Word(word) => scalar(word),
            Item::Low(a, b) => scalar(a) && scalar(b),
            Item::High(a, b) => {
                scalar(a) && scalar(b) && self.target.generation >= Generation::Gfx9
            }
        }
    }

    /// Runs chains until each column has one word or one item left. `rows` is 0 to ignore the rows.
    fn add_up(&mut self, columns: &mut [Column], kind: Kind, rows: usize) -> Option<()> {
        for waiting in columns.iter_mut().flat_map(|column| &mut column.waiting) {
            waiting.reverse();
            waiting.sort_by_key(|entry| usize::MAX - entry.0);
        }
        for (sign, row) in
            (0..rows).chain([usize::MAX]).map(|row| (0, row)).chain([(1, usize::MAX)])
        {
            let ready = |column: &Column| {
                column.waiting[sign].iter().rev().take(2).filter(|entry| entry.0 <= row).count()
            };
            while let Some(start) = columns.iter().position(|column| {
                ready(column) + usize::from(column.total.is_some() || sign == 1) > 1
            }) {
                self.chain(&mut columns[start..], kind, sign, row)?;
            }
        }
        Some(())
    }

    fn chain(&mut self, columns: &mut [Column], kind: Kind, sign: usize, row: usize) -> Option<()> {
        let zero = (Arg::Constant(0), Term::ZERO);
        let mut carry: Option<Word> = None;
        for index in 0..columns.len() {
            let column = &mut columns[index];
            let x = match column.total {
                Some(total) => total,
                None => self.take(column, 0, row)?.unwrap_or(zero),
            };
            let y = self.take(column, sign, row)?.unwrap_or(zero);
            let args = [x.1, y.1, carry.map_or(Term::ZERO, |carry| carry.1)];
            let [word, out] = [[Prim::Add, Prim::Carry], [Prim::Sub, Prim::Borrow]][sign]
                .map(|prim| self.terms.op(prim, args));
            let above = columns
                .get(index + 1)
                .map(|above| above.waiting[sign].last().is_some_and(|entry| entry.0 <= row));
            // A carry into a column with nothing to add costs an instruction, so is worth a proof.
            let goes_on = out != Term::ZERO
                && above.is_some_and(|has_item| {
                    has_item
                        || !Columns::is_zero(self.terms, out, |term| self.homes.contains_key(&term))
                });
            let results = self.add(kind, sign, [x.0, y.0], carry.map(|carry| carry.0), goes_on)?;
            columns[index].total = Some((Arg::Virtual(results[0]), word));
            if !goes_on {
                break;
            }
            carry = Some((Arg::Virtual(results[results.len() - 1]), out));
        }
        Some(())
    }

    fn add(
        &mut self,
        kind: Kind,
        sign: usize,
        [x, y]: [Arg; 2],
        carry: Option<Arg>,
        carries: bool,
    ) -> Option<SmallVec<[VirtualId; 2]>> {
        if kind == Kind::Scalar {
            let name = [["s_add_u32", "s_addc_u32"], ["s_sub_u32", "s_subb_u32"]][sign]
                [usize::from(carry.is_some())];
            return self.emit(&[name], &[kind], &[x, y]);
        }
        let args: SmallVec<[Arg; 3]> = [x, y].into_iter().chain(carry).collect();
        if carry.is_none() && !carries && self.target.generation >= Generation::Gfx9 {
            return self.emit(
                &[["v_add_u32"; 2], ["v_sub_u32", "v_subrev_u32"]][sign],
                &[kind],
                &args,
            );
        }
        let names = [
            [["v_add_co_u32"; 2], ["v_addc_co_u32"; 2]],
            [["v_sub_co_u32", "v_subrev_co_u32"], ["v_subb_co_u32", "v_subbrev_co_u32"]],
        ];
        self.emit(&names[sign][usize::from(carry.is_some())], &[kind, Kind::Mask], &args)
    }

    /// The next addend of the rows up to `row`, computed. The outer `None` is a failure.
    fn take(&mut self, column: &mut Column, sign: usize, row: usize) -> Option<Option<Word>> {
        let Some((_, addend)) = column.waiting[sign].pop_if(|entry| entry.0 <= row) else {
            return Some(None);
        };
        let (item, prim, a, b) = match addend {
            Addend::Made(word) => return Some(Some(word)),
            Addend::Item(Item::Word(word)) => return Some(Some((self.input(word)?, word))),
            Addend::Item(Item::Constant(bits)) => {
                return Some(Some((Arg::Constant(bits.into()), self.terms.constant(bits))));
            }
            Addend::Item(item @ Item::Low(a, b)) => (item, Prim::MulLow, a, b),
            Addend::Item(item @ Item::High(a, b)) => (item, Prim::MulHigh, a, b),
        };
        let args = [self.input(a)?, self.input(b)?];
        let high = usize::from(prim == Prim::MulHigh);
        let results = match self.is_uniform(item) {
            true => self.emit(&[["s_mul_i32", "s_mul_hi_u32"][high]], &[Kind::Scalar], &args),
            false => {
                self.emit(&[["v_mul_lo_u32", "v_mul_hi_u32"][high]; 2], &[Kind::Vector], &args)
            }
        };
        Some(Some((Arg::Virtual(results?[0]), self.terms.op2(prim, a, b))))
    }

    /// The column's word, in a register of its own.
    fn finish(&mut self, column: &mut Column, kind: Kind) -> Option<VirtualId> {
        let word = match column.total {
            Some(total) => Some(total),
            None => self.take(column, 0, usize::MAX)?,
        };
        match word.map_or(Arg::Constant(0), |word| word.0) {
            Arg::Virtual(id)
                if self.program.virtuals[id.0].home.is_none()
                    && self.program.virtuals[id.0].kind == kind =>
            {
                Some(id)
            }
            other => Some(
                self.emit(
                    &[if kind == Kind::Scalar { "s_mov_b32" } else { "v_mov_b32" }],
                    &[kind],
                    &[other],
                )?[0],
            ),
        }
    }

    /// From gfx12 on: two columns as 64-bit multiplies and adds, where the operands lie in pairs.
    pub fn pairs(mut self, sum: &Sum) -> Option<Program> {
        let [low, high] = sum.columns.as_slice() else { return None };
        let mut high = high.clone();
        let mut addends = vec![];
        for &(item, times) in low {
            let mut peel = |item: Item| {
                let flipped = match item {
                    Item::Low(a, b) => Item::Low(b, a),
                    Item::High(a, b) => Item::High(b, a),
                    other => other,
                };
                let entry = high.iter_mut().find(|entry| entry.0 == item || entry.0 == flipped)?;
                entry.1 -= times;
                Some(())
            };
            let addend = match item {
                Item::Low(a, b) => {
                    let ((x, above_a), (y, above_b)) = (self.pair(a)?, self.pair(b)?);
                    [Item::High(a, b), Item::Low(a, above_b), Item::Low(above_a, b)]
                        .into_iter()
                        .try_for_each(&mut peel)?;
                    Arg::Virtual(self.emit(&["s_mul_u64"], &[Kind::Pair], &[x, y])?[0])
                }
                Item::Word(word) => {
                    let (pair, above) = self.pair(word)?;
                    peel(Item::Word(above))?;
                    pair
                }
                Item::Constant(bits) => Arg::Constant(bits.into()),
                Item::High(..) => return None,
            };
            addends.extend((0..times.abs()).map(|_| (times < 0, addend)));
        }
        high.iter().all(|entry| entry.1 == 0).then_some(())?;
        addends.sort_by_key(|addend| addend.0);
        let mut total = addends.first().filter(|first| !first.0)?.1;
        for &(negative, addend) in &addends[1..] {
            total = Arg::Virtual(
                self.emit(
                    &[if negative { "s_sub_nc_u64" } else { "s_add_nc_u64" }],
                    &[Kind::Pair],
                    &[total, addend],
                )?[0],
            );
        }
        let result = self.program.ops.last()?.results[0];
        self.program.words = vec![Some((result, 0)), Some((result, 1))];
        Some(self.program)
    }

    /// The pair whose low word is `low`, and its high word.
    fn pair(&mut self, low: Term) -> Option<(Arg, Term)> {
        let unit = *self.homes.get(&low).filter(|unit| unit.0 % 2 == 0)?;
        let high = self.homes.iter().find(|other| other.1.0 == unit.0 + 1)?.0;
        Some((self.held(Reg::new(unit, 2), Kind::Pair), *high))
    }

    fn input(&mut self, word: Term) -> Option<Arg> {
        if let Some(bits) = self.terms.bits(word) {
            return Some(Arg::Constant(bits.into()));
        }
        let unit = *self.homes.get(&word)?;
        Some(
            self.held(
                Reg::single(unit),
                if unit.is_scalar() { Kind::Scalar } else { Kind::Vector },
            ),
        )
    }

    fn held(&mut self, reg: Reg, kind: Kind) -> Arg {
        let virtuals = &mut self.program.virtuals;
        Arg::Virtual(*self.inputs.entry(reg).or_insert_with(|| {
            virtuals.push(Virtual { kind, home: Some(reg) });
            VirtualId(virtuals.len() - 1)
        }))
    }

    /// Adds an instruction. A second name is the same with its first two operands swapped. Where a
    /// vector instruction has no room for a scalar operand, that is copied to a vector register.
    fn emit(
        &mut self,
        names: &[&'static str],
        results: &[Kind],
        args: &[Arg],
    ) -> Option<SmallVec<[VirtualId; 2]>> {
        let mut args: SmallVec<[Arg; 3]> = args.into();
        let is_vector = results[0] == Kind::Vector;
        while is_vector
            && !names
                .iter()
                .enumerate()
                .any(|(swap, name)| self.size(name, results, &swapped(&args, swap)).is_some())
        {
            let scalar = (0..args.len().min(2))
                .rfind(|&index| self.kind(args[index]) != Kind::Vector)
                .filter(|_| args.len() > 1)?;
            if self.copied.is_none_or(|copied| copied.0 != args[scalar]) {
                self.copied = Some((
                    args[scalar],
                    Arg::Virtual(self.emit(&["v_mov_b32"], &[Kind::Vector], &[args[scalar]])?[0]),
                ));
            }
            args[scalar] = self.copied?.1;
        }
        let swap = (0..names.len()).filter(|_| is_vector).min_by_key(|&swap| {
            self.size(names[swap], results, &swapped(&args, swap)).unwrap_or(u8::MAX)
        });
        let swap = swap.unwrap_or(0);
        let first = self.program.virtuals.len();
        self.program.virtuals.extend(results.iter().map(|&kind| Virtual { kind, home: None }));
        let results: SmallVec<_> = (first..first + results.len()).map(VirtualId).collect();
        self.program.ops.push(Op {
            name: names[swap],
            results: results.clone(),
            args: swapped(&args, swap),
        });
        Some(results)
    }

    fn kind(&self, arg: Arg) -> Kind {
        match arg {
            Arg::Virtual(id) => self.program.virtuals[id.0].kind,
            Arg::Constant(_) => Kind::Scalar,
        }
    }

    /// The size of the instruction with registers of these kinds, if there is such an instruction.
    fn size(&self, name: &str, results: &[Kind], args: &[Arg]) -> Option<u8> {
        let example = |index: usize, kind: Kind| match kind {
            Kind::Vector => Value::Reg(Reg::single(Unit::V0)),
            Kind::Mask => Value::Reg(self.target.vcc()),
            _ => Value::Reg(Reg::single(Unit(index as u16))),
        };
        let mut values: SmallVec<[Value; 5]> = smallvec![];
        values.extend(results.iter().map(|&kind| example(0, kind)));
        values.extend(args.iter().enumerate().map(|(index, &arg)| match arg {
            Arg::Constant(bits) => Value::constant(bits),
            _ => example(index, self.kind(arg)),
        }));
        Inst::new(self.target, name, &values).map(|inst| inst.size)
    }
}

fn swapped(args: &[Arg], swap: usize) -> SmallVec<[Arg; 3]> {
    let mut args: SmallVec<[Arg; 3]> = args.into();
    args.swap(0, swap);
    args
}
