//! Instruction selection: suggests instructions that compute given terms from what registers hold.
//!
//! The suggestions go by the shape of a term and need not be right: [`Selector::reads_of`] runs
//! each one, and only the algebra decides.

use smallvec::{SmallVec, smallvec};

use super::{Binding, Bindings};
use crate::algebra::{Node, Prim, Term, Terms, execute};
use crate::ir::{Ssa, Viewpoint};
use crate::isa::{Inst, Logic, Meaning, Operation, Reg, Relation, Sign, Unit, UnitSet, Value};

/// An instruction, perhaps after a compare that gives it its SCC.
pub type Sequence = SmallVec<[Inst; 1]>;

/// A value of one word or two, the low one first.
type Words = SmallVec<[Term; 2]>;

pub struct Selector<'s, 'a> {
    ssa: &'s Ssa<'a>,
    terms: &'s mut Terms,
    view: Viewpoint<'s>,
    /// What the operands of the suggestions were found to hold.
    found: Bindings,
}

impl<'s, 'a> Selector<'s, 'a> {
    pub fn new(ssa: &'s Ssa<'a>, terms: &'s mut Terms, view: Viewpoint<'s>) -> Self {
        Selector { ssa, terms, view, found: Bindings::new() }
    }

    pub fn term(&self, unit: Unit) -> Option<Term> {
        let found = self.found.iter().find(|binding| binding.unit == unit);
        found.map(|binding| binding.term).or_else(|| self.ssa.term_at(unit, self.view))
    }

    /// What a sequence reads, if it leaves the `wanted` terms in their units. A unit that it does
    /// not write must hold its term already, and counts as read.
    pub fn reads_of(&mut self, sequence: &[Inst], wanted: &[Binding]) -> Option<Bindings> {
        let (mut read, mut written) = (UnitSet::EMPTY, UnitSet::EMPTY);
        for inst in sequence {
            read |= inst.reads - written;
            written |= inst.writes;
        }
        read |= wanted.iter().map(|binding| binding.unit).collect::<UnitSet>() - written;
        let bind = |unit| Some(Binding { unit, term: self.term(unit)? });
        let reads: Bindings = read.iter().map(bind).collect::<Option<_>>()?;

        let block = self.ssa.code.block_at(self.view.place);
        let mut history = reads.clone();
        let latest = |history: &Bindings, unit| {
            history.iter().rfind(|it| it.unit == unit).map_or(Term::ZERO, |it| it.term)
        };
        for inst in sequence {
            let results = execute(self.terms, inst, |it| latest(&history, it))?;
            for (unit, term) in results {
                let term = self.ssa.canonical(self.terms, block, unit, term);
                history.push(Binding { unit, term });
            }
        }
        wanted.iter().all(|it| latest(&history, it.unit) == it.term).then_some(reads)
    }

    /// Ways to put one word or two into `to`.
    pub fn words(&mut self, to: Reg, words: &[Term]) -> Vec<Sequence> {
        let mut sequences = self.selects(to, words);
        let mut singles = Vec::from_iter(self.make(Operation::Move, Some(to), &[words]));
        singles.extend(self.bit_field(to, words));
        if let Node::Op(prim, args) = self.terms.node(words[0]) {
            singles.extend(self.binary(to, prim, words));
            if words.len() == 1 {
                singles.extend(self.additive(to, prim, args));
                singles.extend(self.idioms(to, prim, args));
            }
        }
        sequences.extend(singles.into_iter().map(|inst| smallvec![inst]));
        sequences
    }

    /// A shift and a mask of the low bits are one bit field. So is a pair with the top of its high
    /// word masked off, as the address in a descriptor is.
    fn bit_field(&mut self, to: Reg, words: &[Term]) -> Option<Inst> {
        let (masked, mask) = self.terms.with_constant(Prim::And, *words.last()?)?;
        let (source, offset, width): (Words, _, _) = match *words {
            [low, _] => (smallvec![low, masked], 0, 32 + mask.count_ones()),
            _ => {
                let (word, offset) = self.terms.with_constant(Prim::Shr, masked)?;
                (smallvec![word], offset, mask.count_ones())
            }
        };
        let control = Value::constant((width << 16 | offset).into());
        let meaning = Meaning { operation: Operation::Field(Sign::Unsigned), wide: to.count == 2 };
        let operands = [Value::Reg(to), self.operand(&source)?, control];
        Inst::computing(self.ssa.target, meaning, &operands)
    }

    /// The instruction that is one primitive of two arguments, and its form with one inverted.
    fn binary(&mut self, to: Reg, prim: Prim, words: &[Term]) -> Vec<Inst> {
        let (operation, inverting) = match prim {
            Prim::And => (Operation::Logic(Logic::And), Some(Logic::AndNotSecond)),
            Prim::Or => (Operation::Logic(Logic::Or), Some(Logic::OrNotSecond)),
            Prim::Xor => (Operation::Logic(Logic::Xor), None),
            Prim::Add => (Operation::Add(false), None),
            Prim::Sub => (Operation::Sub(false), None),
            // On two words, these are not the same primitive twice.
            _ if words.len() > 1 => return vec![],
            Prim::Shl => (Operation::ShiftLeft, None),
            Prim::Shr => (Operation::ShiftRight(Sign::Unsigned), None),
            Prim::Sar => (Operation::ShiftRight(Sign::Signed), None),
            Prim::MulLow => (Operation::Mul, None),
            Prim::MulHigh => (Operation::MulHigh(Sign::Unsigned), None),
            _ => return vec![],
        };
        let mut found = Vec::new();
        for [x, y] in self.operand_pairs(prim, words) {
            found.extend(self.make(operation, Some(to), &[&x, &y]));
            for (plain, other) in [(&x, &y), (&y, &x)] {
                if let Some(logic) = inverting
                    && let Some(inverse) = self.inverse(other)
                {
                    found.extend(self.make(Operation::Logic(logic), Some(to), &[plain, &inverse]));
                }
            }
        }
        found
    }

    /// The value whose bits these words invert, if that is how they were made.
    fn inverse(&self, words: &[Term]) -> Option<Words> {
        let inverse = |&word| match self.terms.with_constant(Prim::Xor, word) {
            Some((inverse, u32::MAX)) => Some(inverse),
            _ => None,
        };
        words.iter().map(inverse).collect()
    }

    /// The two operands, of one word or of two, that `prim` may have made these words from.
    fn operand_pairs(&self, prim: Prim, words: &[Term]) -> Vec<[Words; 2]> {
        let Some([a, b, _]) = self.terms.made_by(prim, words[0]) else { return vec![] };
        let Some(&high) = words.get(1) else { return vec![[smallvec![a], smallvec![b]]] };
        let Some(above) = self.terms.made_by(prim, high) else { return vec![] };
        // The algebra sorts arguments, and in a sum any of the three may be the carry.
        let orders = [(0, 1), (1, 0), (0, 2), (2, 0), (1, 2), (2, 1)];
        let count = if matches!(prim, Prim::Add | Prim::Sub) { orders.len() } else { 2 };
        let pair = |&(i, j): &(usize, usize)| [smallvec![a, above[i]], smallvec![b, above[j]]];
        orders[..count].iter().map(pair).collect()
    }

    /// An add or a subtraction that takes its carry from SCC, or an add that shifts.
    fn additive(&mut self, to: Reg, prim: Prim, [a, b, c]: [Term; 3]) -> Vec<Inst> {
        let mut found = Vec::new();
        let (operation, orders): (_, &[[Term; 3]]) = match prim {
            Prim::Add => (Operation::Add(true), &[[a, b, c], [a, c, b], [b, c, a]]),
            Prim::Sub => (Operation::Sub(true), &[[a, b, c], [a, c, b]]),
            _ => return found,
        };
        let scc = self.term(Unit::SCC);
        for &[x, y, _] in orders.iter().filter(|[_, _, carry]| Some(*carry) == scc) {
            found.extend(self.make(operation, Some(to), &[&[x], &[y]]));
        }
        for (shifted, y) in [(a, b), (b, a)] {
            if prim == Prim::Add
                && let Some((x, amount @ 1..=4)) = self.terms.with_constant(Prim::Shl, shifted)
            {
                found.extend(self.make(Operation::ShiftAdd(amount as u8), Some(to), &[&[x], &[y]]));
            }
        }
        found
    }

    /// An absolute value, a count of zeros, or a word with one bit set or cleared.
    fn idioms(&mut self, to: Reg, prim: Prim, [a, b, _]: [Term; 3]) -> Vec<Inst> {
        let mut found = Vec::new();
        match prim {
            Prim::Abs => {
                found.extend(self.make(Operation::Abs, Some(to), &[&[a]]));
                if let Some([x, y, Term::ZERO]) = self.terms.made_by(Prim::Sub, a) {
                    found.extend(self.make(Operation::AbsDiff, Some(to), &[&[x], &[y]]));
                }
            }
            Prim::Sub => {
                let counted = |count| Some(self.terms.made_by(Prim::CountOnes, count)?[0]);
                let sources: Option<Vec<Words>> = match self.terms.made_by(Prim::Add, b) {
                    Some([x, y, _]) => counted(x)
                        .zip(counted(y))
                        .map(|(x, y)| vec![smallvec![x, y], smallvec![y, x]]),
                    None => counted(b).map(|word| vec![smallvec![word]]),
                };
                for words in sources.into_iter().flatten() {
                    found.extend(self.make(Operation::Count(false), Some(to), &[&words]));
                }
            }
            Prim::Or | Prim::And => {
                let sets = prim == Prim::Or;
                for mask in [a, b] {
                    let bit = if sets { Some(mask) } else { self.inverse(&[mask]).map(|it| it[0]) };
                    if let Some([Term::ONE, place, _]) =
                        bit.and_then(|it| self.terms.made_by(Prim::Shl, it))
                    {
                        found.extend(self.make(Operation::SetBit(sets), Some(to), &[&[place]]));
                    }
                }
            }
            _ => {}
        }
        found
    }

    /// `s_cselect`, where the words depend on one condition.
    fn selects(&mut self, to: Reg, words: &[Term]) -> Vec<Sequence> {
        let condition_of = |&word: &Term| match self.terms.made_by(Prim::Select, word) {
            Some([condition, ..]) => Some(condition),
            None if self.terms.bits(word).is_some() => None,
            None => self.terms.facts(word).is_condition().then_some(word),
        };
        let Some(condition) = words.iter().find_map(condition_of) else { return vec![] };
        let arm = |holds: bool| -> Words {
            let arm_of = |&word: &Term| match self.terms.made_by(Prim::Select, word) {
                Some([on, then, otherwise]) if on == condition => [otherwise, then][holds as usize],
                _ if word == condition => [Term::ZERO, Term::ONE][holds as usize],
                _ => word,
            };
            words.iter().map(arm_of).collect()
        };
        let (mut first, mut second) = (arm(true), arm(false));
        let (scc, opposite) = (self.term(Unit::SCC), self.terms.negate(condition));
        if scc == Some(opposite) {
            std::mem::swap(&mut first, &mut second);
        }
        let Some(select) = self.make(Operation::Select, Some(to), &[&first, &second]) else {
            return vec![];
        };
        if scc == Some(condition) || scc == Some(opposite) {
            return vec![smallvec![select]];
        }
        let compares = self.condition(condition).into_iter();
        compares.map(|compare| smallvec![compare, select.clone()]).collect()
    }

    /// Compares that put a condition into SCC.
    pub fn condition(&mut self, condition: Term) -> Vec<Inst> {
        let (plain, holds) = match self.terms.with_constant(Prim::Xor, condition) {
            Some((plain, 1)) => (plain, false),
            _ => (condition, true),
        };
        let compare = |relation, opposite, sign| {
            Operation::Compare(if holds { relation } else { opposite }, sign)
        };
        let equal = compare(Relation::Eq, Relation::Ne, Sign::Unsigned);
        let unequal = compare(Relation::Ne, Relation::Eq, Sign::Unsigned);
        let mut found = Vec::new();
        match self.terms.node(plain) {
            Node::Op(Prim::Equal, [a, b, _]) => {
                found.extend(self.make(equal, None, &[&[a], &[b]]));
                if let (Some([x, y, _]), Term::ZERO) = (self.terms.made_by(Prim::Or, a), b) {
                    for pair in [[x, y], [y, x]] {
                        found.extend(self.make(equal, None, &[&pair, &[Term::ZERO; 2]]));
                    }
                }
            }
            Node::Op(Prim::Borrow, [a, b, Term::ZERO]) => {
                let less = compare(Relation::Lt, Relation::Ge, Sign::Unsigned);
                found.extend(self.make(less, None, &[&[a], &[b]]));
            }
            Node::Op(Prim::LessSigned, [a, b, _]) => {
                let less = compare(Relation::Lt, Relation::Ge, Sign::Signed);
                found.extend(self.make(less, None, &[&[a], &[b]]));
            }
            Node::Op(Prim::And, [a, Term::ONE, _]) => {
                let [word, bit, _] =
                    self.terms.made_by(Prim::Shr, a).unwrap_or([a, Term::ZERO, Term::ZERO]);
                found.extend(self.make(Operation::TestBit(holds), None, &[&[word], &[bit]]));
            }
            _ => {}
        }
        // The condition itself may have been saved, as 1 or as a mask.
        if self.terms.bits(plain).is_none() {
            found.extend(self.make(unequal, None, &[&[plain], &[Term::ZERO]]));
        }
        let mask = self.terms.select(plain, Term::ONES, Term::ZERO);
        found.extend(self.make(unequal, None, &[&[mask], &[Term::ZERO]]));
        found
    }

    /// An instruction as wide as its first source, if its sources are at hand.
    pub fn make(
        &mut self,
        operation: Operation,
        to: Option<Reg>,
        sources: &[&[Term]],
    ) -> Option<Inst> {
        let meaning = Meaning { operation, wide: sources[0].len() == 2 };
        let mut values: SmallVec<[Value; 3]> = to.map(Value::Reg).into_iter().collect();
        for words in sources {
            values.push(self.operand(words)?);
        }
        Inst::computing(self.ssa.target, meaning, &values)
    }

    /// A constant that needs no literal, else a register, else any constant.
    fn operand(&mut self, words: &[Term]) -> Option<Value> {
        let constant = self.terms.constant_operand(words);
        let is_small = |bits: u64| {
            let signed = if words.len() == 1 { i64::from(bits as i32) } else { bits as i64 };
            (-16..=64).contains(&signed)
        };
        if constant.and_then(Value::bits).is_some_and(is_small) {
            return constant;
        }
        let Some(&reg) = self.ssa.holders(words, self.view).first() else { return constant };
        self.found.extend(reg.units().zip(words).map(|(unit, &term)| Binding { unit, term }));
        Some(Value::Reg(reg))
    }
}
