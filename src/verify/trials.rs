//! Runs each changed sum on numbers that are heavy with carries.
//!
//! The algebra takes two sums for one only if they agree on its samples, so those samples can never
//! show it wrong, and a carry that is rare would not show on them anyway. Here the words that go
//! into the sums get values such as 0, 1 and 2^32 - 1, which give every term a value. Each add and
//! multiply is then worked out again from the values of its sources, in plain 128-bit arithmetic
//! that shares nothing with the algebra. If every instruction gives the value of the term that it
//! was said to give, both versions compute what the proof says they do.

use crate::algebra::{LaneSet, Node, Pair, Results, Term, Terms, has_plain_operands};
use crate::isa::{Format, Inst, LaneOperation, Operation, Sign, Target, Type, Unit, Value};

const TRIALS: u64 = 24;
const HEAVY: [u32; 8] = [!0, !0, !0, !1, 0, 1, 1 << 31, !0 >> 1];

/// What an instruction does with its sources `a`, `b` and `c`.
#[derive(Clone, Copy)]
enum Arithmetic {
    Add,
    /// `a - b - c`.
    Subtract,
    /// `b - a - c`.
    SubtractReversed,
    /// `a * b + c`.
    Multiply,
    /// The high word of `a * b`.
    MultiplyHigh,
    /// `(a << b) + c`.
    ShiftAdd,
}

impl Arithmetic {
    fn of(inst: &Inst) -> Option<Arithmetic> {
        use LaneOperation as Lane;
        Some(match inst.op.meaning?.operation {
            Operation::Add(_) | Operation::AddSigned => Arithmetic::Add,
            Operation::Sub(_) | Operation::SubSigned => Arithmetic::Subtract,
            Operation::Mul => Arithmetic::Multiply,
            Operation::MulHigh(Sign::Unsigned) => Arithmetic::MultiplyHigh,
            Operation::Lanes(Lane::Add | Lane::Add3) => Arithmetic::Add,
            Operation::Lanes(Lane::Sub) => Arithmetic::Subtract,
            Operation::Lanes(Lane::SubReversed) => Arithmetic::SubtractReversed,
            Operation::Lanes(Lane::Mul | Lane::MulAdd) => Arithmetic::Multiply,
            Operation::Lanes(Lane::MulHigh) => Arithmetic::MultiplyHigh,
            Operation::Lanes(Lane::ShiftAdd) => Arithmetic::ShiftAdd,
            _ => return None,
        })
    }

    /// The exact result, modulo 2^128.
    fn apply(self, [a, b, c]: [u128; 3]) -> u128 {
        match self {
            Arithmetic::Add => a + b + c,
            Arithmetic::Subtract => a.wrapping_sub(b + c),
            Arithmetic::SubtractReversed => b.wrapping_sub(a + c),
            Arithmetic::Multiply => a * b + c,
            Arithmetic::MultiplyHigh => (a * b) >> 32,
            Arithmetic::ShiftAdd => (a << b) + c,
        }
    }
}

pub fn is_sum(inst: &Inst) -> bool {
    Arithmetic::of(inst).is_some()
}

/// What the algebra says that one instruction gives.
struct Claim {
    arithmetic: Arithmetic,
    /// Of the result.
    bits: u32,
    sources: [Pair; 3],
    /// `None` if the instruction drops it.
    result: Option<Pair>,
    carry: Option<Term>,
    line: Option<u32>,
}

impl Claim {
    fn terms(&self) -> impl Iterator<Item = Term> {
        self.sources.into_iter().chain(self.result).flatten().chain(self.carry)
    }

    fn holds(&self, value: impl Fn(Term) -> u32) -> bool {
        let number = |[low, high]: Pair| u128::from(value(high)) << 32 | u128::from(value(low));
        let exact = self.arithmetic.apply(self.sources.map(number));
        let carries = exact >> self.bits != 0;
        self.result.is_none_or(|result| number(result) == exact % (1 << self.bits))
            && self.carry.is_none_or(|carry| value(carry) == u32::from(carries))
    }
}

#[derive(Default)]
pub struct Trials {
    claims: Vec<Claim>,
}

impl Trials {
    /// Notes what an instruction was found to give, if it is an add or a multiply. `read` gives
    /// what it read, and `exec` the lanes that it ran in.
    pub fn record(
        &mut self,
        terms: &mut Terms,
        inst: &Inst,
        target: Target,
        exec: LaneSet,
        results: &Results,
        mut read: impl FnMut(&mut Terms, Unit) -> Term,
    ) {
        let (Some(arithmetic), Some(meaning)) = (Arithmetic::of(inst), inst.op.meaning) else {
            return;
        };
        // With these it is no plain sum, and the algebra has not taken it for one.
        if !has_plain_operands(inst) || inst.op.format == Format::Sdwa {
            return;
        }
        let mut sources = [[Term::ZERO; 2]; 3];
        let operands = inst.operands.iter().filter(|operand| operand.is_read());
        for (source, operand) in sources.iter_mut().zip(operands) {
            *source = words(terms, operand.value, &mut read);
            if operand.ty == Type::Mask {
                *source = [terms.lane_bit(*source, exec, target), Term::ZERO];
            }
        }
        if matches!(meaning.operation, Operation::Add(true) | Operation::Sub(true)) {
            sources[2] = [read(terms, Unit::SCC), Term::ZERO];
        }
        if shifts(terms, arithmetic, sources) {
            return;
        }

        let written = |_: &mut Terms, unit: Unit| {
            let result = results.iter().find(|&&(written, _)| written == unit);
            result.map_or(Term::ZERO, |&(_, term)| term)
        };
        let (mut result, mut carry) = (None, None);
        for operand in inst.operands.iter().filter(|it| it.is_written() && it.reg().is_some()) {
            let words = words(terms, operand.value, written);
            match operand.ty {
                Type::Mask => carry = Some(terms.lane_bit(words, exec, target)),
                _ => result = Some(words),
            }
        }
        let scc_is_carry = matches!(meaning.operation, Operation::Add(_) | Operation::Sub(_));
        if scc_is_carry && inst.writes.contains(Unit::SCC) {
            carry = Some(written(terms, Unit::SCC));
        }
        let bits = if meaning.wide { 64 } else { 32 };
        self.claims.push(Claim { arithmetic, bits, sources, result, carry, line: Some(inst.line) });
    }

    /// Notes that the algebra has found two terms to be equal.
    pub fn record_equality(&mut self, [a, b]: [Term; 2]) {
        let zero = [Term::ZERO; 2];
        self.claims.push(Claim {
            arithmetic: Arithmetic::Add,
            bits: 32,
            sources: [[a, Term::ZERO], zero, zero],
            result: Some([b, Term::ZERO]),
            carry: None,
            line: None,
        });
    }

    /// Fails with the line, if it has one, of the first claim that some trial refutes.
    pub fn run(&self, terms: &Terms) -> Result<(), Option<u32>> {
        if self.claims.is_empty() {
            return Ok(());
        }
        let order = self.terms_needed(terms);
        let mut values = vec![0; terms.next().index()];
        for trial in 0..TRIALS {
            for &term in &order {
                values[term.index()] = match terms.node(term) {
                    Node::Const(bits) => bits,
                    Node::Op(prim, args) if terms.is_part_of_sums(term) => {
                        prim.evaluate(args.map(|arg| values[arg.index()]))
                    }
                    _ => heavy_value(terms, term, trial),
                };
            }
            if let Some(claim) = self.claims.iter().find(|it| !it.holds(|t| values[t.index()])) {
                return Err(claim.line);
            }
        }
        Ok(())
    }

    /// The terms of the claims and all the arithmetic under them, the oldest first.
    fn terms_needed(&self, terms: &Terms) -> Vec<Term> {
        let mut is_needed = vec![false; terms.next().index()];
        let mut work: Vec<Term> = self.claims.iter().flat_map(Claim::terms).collect();
        let mut needed = Vec::new();
        while let Some(term) = work.pop() {
            if std::mem::replace(&mut is_needed[term.index()], true) {
                continue;
            }
            needed.push(term);
            match terms.node(term) {
                Node::Op(_, args) if terms.is_part_of_sums(term) => work.extend(args),
                _ => {}
            }
        }
        needed.sort_unstable();
        needed
    }
}

fn words(terms: &mut Terms, value: Value, mut read: impl FnMut(&mut Terms, Unit) -> Term) -> Pair {
    let mut words = [Term::ZERO; 2];
    match value {
        Value::Reg(reg) => {
            words.iter_mut().zip(reg.units()).for_each(|(it, unit)| *it = read(terms, unit))
        }
        Value::Const(bits) => words = bits.map(|word| terms.constant(word)),
        _ => {}
    }
    words
}

/// Whether the instruction comes down to a shift. That is a word that goes into a sum and no part
/// of one, so it gets a value of its own here.
fn shifts(terms: &Terms, arithmetic: Arithmetic, [a, b, _]: [Pair; 3]) -> bool {
    match arithmetic {
        Arithmetic::ShiftAdd => b != [Term::ZERO; 2],
        Arithmetic::Multiply | Arithmetic::MultiplyHigh => {
            let mut constants = a.into_iter().chain(b).filter_map(|factor| terms.bits(factor));
            constants.any(|factor| factor > 1 && factor.is_power_of_two())
        }
        _ => false,
    }
}

/// A value for a word that goes into a sum, within what is known of it. In the first trial all are
/// as large as they can be.
fn heavy_value(terms: &Terms, term: Term, trial: u64) -> u32 {
    let seed = (trial << 32 | term.index() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let random = ((seed ^ seed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32;
    let wish = match random % 4 {
        _ if trial == 0 => !0,
        0 => random,
        _ => HEAVY[random as usize / 4 % HEAVY.len()],
    };
    let facts = terms.facts(term);
    let near = [wish, wish & facts.may | facts.must, facts.max];
    near.into_iter().find(|&value| facts.allows(value)).unwrap_or_else(|| facts.pick(random, 0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algebra::{Facts, Prim};

    /// The top word of `(x, y, 0) + (z, w, 0)`, said to be `claimed(carry out of the low words)`.
    fn top_word_passes(claimed: impl Fn(&mut Terms, Term) -> Term) -> bool {
        let mut terms = Terms::with_capacity(0);
        let [x, y, z, w] = [(); 4].map(|()| terms.input(Facts::ANY));
        let low_carry = terms.op2(Prim::Carry, x, z);
        let carry_in = claimed(&mut terms, low_carry);
        let word = |term| [term, Term::ZERO];
        let claim = Claim {
            arithmetic: Arithmetic::Add,
            bits: 32,
            sources: [y, w, low_carry].map(word),
            result: None,
            carry: Some(terms.op(Prim::Carry, [y, w, carry_in])),
            line: Some(7),
        };
        match (Trials { claims: vec![claim] }).run(&terms) {
            Ok(()) => true,
            Err(line) => line != Some(7),
        }
    }

    /// It matters only if `y + w` is 2^32 - 1, which random values would never show.
    #[test]
    fn a_carry_that_is_lost_one_time_in_four_billion_is_found() {
        assert!(top_word_passes(|_, carry| carry));
        assert!(!top_word_passes(|_, _| Term::ZERO));
    }
}
