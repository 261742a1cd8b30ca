//! What each operation computes, spelled in primitives.

use super::Prim::{self, *};
use super::{Pair, Term, Terms};
use crate::isa::{LaneOperation, Logic, Meaning, Operation, Relation, Sign};

/// `v_lshl_add_u64` is defined for no longer shift.
const MAX_WIDE_ADD_SHIFT: u32 = 4;

pub struct Alu<'a> {
    pub terms: &'a mut Terms,
    /// The data has 64 bits.
    pub wide: bool,
}

pub struct Computed {
    pub value: Pair,
    /// SCC, where it is not "the value is not zero". In a lane, the carry or the comparison.
    pub flag: Option<Term>,
}

impl Computed {
    fn plain(value: Pair) -> Computed {
        Computed { value, flag: None }
    }

    fn flagged(value: Pair, flag: Term) -> Computed {
        Computed { value, flag: Some(flag) }
    }
}

fn word(term: Term) -> Pair {
    [term, Term::ZERO]
}

/// What one lane computes, and its carry if `wants_carry`. A mask among the sources is its own bit.
pub fn compute_in_lane(
    terms: &mut Terms,
    Meaning { operation, wide }: Meaning,
    sources: &[Pair],
    wants_carry: bool,
) -> Option<(Pair, Option<Term>)> {
    let Operation::Lanes(operation) = operation else { return None };
    let Computed { value, flag } = Alu { terms, wide }.in_lane(operation, sources, wants_carry)?;
    Some((value, flag))
}

impl Alu<'_> {
    /// What one lane computes. A mask among the sources is the lane's own bit. A carry is left out
    /// unless `wants_flag`.
    pub fn in_lane(
        &mut self,
        operation: LaneOperation,
        sources: &[Pair],
        wants_flag: bool,
    ) -> Option<Computed> {
        use LaneOperation as Op;
        let source = |index: usize| sources.get(index).copied().unwrap_or([Term::ZERO; 2]);
        let [a, b, c] = [0, 1, 2].map(source);
        let value = match operation {
            Op::Move => a,
            Op::Select => self.select(c[0], b, a),
            Op::Add => return Some(self.chain(Add, a, b, c[0], wants_flag)),
            Op::Sub => return Some(self.chain(Sub, a, b, c[0], wants_flag)),
            Op::SubReversed => return Some(self.chain(Sub, b, a, c[0], wants_flag)),
            Op::Add3 => word(self.terms.op(Add, [a[0], b[0], c[0]])),
            Op::Mul => self.multiply(a, b),
            Op::MulHigh => word(self.terms.op2(MulHigh, a[0], b[0])),
            Op::MulAdd => {
                let product = [MulLow, MulHigh].map(|prim| self.terms.op2(prim, a[0], b[0]));
                return Some(self.chain(Add, product, c, Term::ZERO, wants_flag));
            }
            Op::ShiftAdd => {
                if self.wide && self.terms.facts(b[0]).max > MAX_WIDE_ADD_SHIFT {
                    return None;
                }
                let shifted = self.shift_left(a, b[0]);
                self.chain(Add, shifted, c, Term::ZERO, false).value
            }
            Op::Logic(logic) => self.logic(logic, a, b),
            Op::ShiftLeft => self.shift_left(b, a[0]),
            Op::ShiftRight(sign) => self.shift_right(sign, b, a[0]),
            Op::Compare(relation, sign) => {
                return Some(Computed::flagged(a, self.compare(relation, sign, a, b)?));
            }
        };
        Some(Computed::plain(value))
    }

    /// What the scalar unit computes. A destination that is also read is `a`.
    pub fn scalar(
        &mut self,
        operation: Operation,
        a: Pair,
        b: Pair,
        scc: Term,
    ) -> Option<Computed> {
        use Operation as Op;
        let [x, y] = [a[0], b[0]];
        Some(match operation {
            Op::Add(chained) | Op::Sub(chained) => {
                let sum = if matches!(operation, Op::Add(_)) { Add } else { Sub };
                // The 64-bit forms leave SCC alone.
                self.chain(sum, a, b, if chained { scc } else { Term::ZERO }, !self.wide)
            }
            Op::AddSigned => {
                let sum = self.terms.op2(Add, x, y);
                Computed::flagged(word(sum), self.terms.op2(AddOverflows, x, y))
            }
            Op::SubSigned => {
                let difference = self.terms.op2(Sub, x, y);
                Computed::flagged(word(difference), self.terms.op2(SubOverflows, x, y))
            }
            Op::ShiftAdd(bits) => {
                let kept = self.terms.op_with(Shl, x, bits.into());
                let lost = self.terms.op_with(Shr, x, 32 - u32::from(bits));
                let carry = self.terms.op2(Carry, kept, y);
                let sum = self.terms.op2(Add, kept, y);
                Computed::flagged(word(sum), self.nonzero([lost, carry]))
            }
            Op::Min(sign) => {
                Computed::flagged(word(self.extreme(Min, sign, x, y)), self.less(sign, x, y))
            }
            Op::Max(sign) => {
                // The manuals disagree on SCC when the two are equal.
                let which = self.terms.constant(sign as u32 + 1);
                let unsure = self.terms.op(Opaque, [x, y, which]);
                let greater = self.extreme(Max, sign, x, y);
                Computed::flagged(word(greater), self.terms.op2(And, unsure, Term::ONE))
            }
            Op::TestBit(value) => {
                let [lowered, _] = self.shift_right(Sign::Unsigned, a, y);
                let bit = self.terms.op2(And, lowered, Term::ONE);
                Computed::flagged(a, if value { bit } else { self.terms.negate(bit) })
            }
            Op::Compare(relation, sign) => {
                Computed::flagged(a, self.compare(relation, sign, a, b)?)
            }
            _ => Computed::plain(self.value(operation, a, b, scc)?),
        })
    }

    /// Of the scalar operations that set SCC, if at all, to whether their value is not zero.
    fn value(&mut self, operation: Operation, a: Pair, b: Pair, scc: Term) -> Option<Pair> {
        use Operation as Op;
        let [x, y] = [a[0], b[0]];
        Some(match operation {
            Op::Move => a,
            Op::MoveIf => self.select(scc, b, a),
            Op::Select => self.select(scc, a, b),
            Op::Mul => self.multiply(a, b),
            Op::MulHigh(Sign::Unsigned) => word(self.terms.op2(MulHigh, x, y)),
            Op::MulHigh(Sign::Signed) => word(self.terms.op2(MulHighSigned, x, y)),
            // `s_abs` has no second source, so `y` is zero.
            Op::Abs | Op::AbsDiff => {
                let difference = self.terms.op2(Sub, x, y);
                word(self.terms.op1(Abs, difference))
            }
            Op::Not => self.not(a),
            Op::Logic(logic) | Op::SaveExec(logic) | Op::WriteExec(logic) => {
                self.logic(logic, a, b)
            }
            Op::ShiftLeft => self.shift_left(a, y),
            Op::ShiftRight(sign) => self.shift_right(sign, a, y),
            Op::FieldMask => {
                let ones = self.ones_below(x);
                self.shift_left(ones, y)
            }
            Op::Field(sign) => self.field(sign, a, y),
            Op::SignExtend(bits) => {
                let spare = self.terms.constant(32 - u32::from(bits));
                let raised = self.shift_left(a, spare);
                self.shift_right(Sign::Signed, raised, spare)
            }
            Op::Pack(first_high, second_high) => {
                let (prim, bits) = if first_high { (Shr, 16) } else { (And, 0xffff) };
                let low = self.terms.op_with(prim, x, bits);
                let (prim, bits) = if second_high { (And, !0xffff) } else { (Shl, 16) };
                let high = self.terms.op_with(prim, y, bits);
                word(self.terms.op2(Or, low, high))
            }
            Op::SetBit(value) => {
                let bit = self.shift_left(word(Term::ONE), y);
                self.logic(if value { Logic::Or } else { Logic::AndNotSecond }, a, bit)
            }
            Op::Count(value) => {
                let [low, high] = a.map(|half| self.terms.op1(CountOnes, half));
                let ones = self.terms.op2(Add, low, high);
                let all = self.terms.constant(if self.wide { 64 } else { 32 });
                word(if value { ones } else { self.terms.op2(Sub, all, ones) })
            }
            Op::FindLowest(value) => {
                let bits = if value { a } else { self.not(a) };
                word(self.zeros(TrailingZeros, bits))
            }
            Op::Leading(sign) => {
                let fill = self.fill(sign, a[usize::from(self.wide)]);
                let [low, high] = self.each(|terms, half| terms.op2(Xor, a[half], fill));
                word(self.zeros(LeadingZeros, if self.wide { [high, low] } else { [low, high] }))
            }
            Op::Reverse => {
                let last = usize::from(self.wide);
                self.each(|terms, half| terms.op1(Reverse, a[last - half]))
            }
            Op::WholeQuads => self.each(|terms, half| terms.op1(WholeQuads, a[half])),
            Op::QuadMask => {
                let [low, high] = a.map(|half| self.terms.op1(QuadMask, half));
                let high = self.terms.op_with(Shl, high, 8);
                word(self.terms.op2(Or, low, high))
            }
            Op::Replicate => {
                [x, self.terms.op_with(Shr, x, 16)].map(|half| self.terms.op1(Replicate, half))
            }
            _ => return None,
        })
    }

    /// Makes each word that the operation has.
    fn each(&mut self, mut make: impl FnMut(&mut Terms, usize) -> Term) -> Pair {
        [make(self.terms, 0), if self.wide { make(self.terms, 1) } else { Term::ZERO }]
    }

    pub fn nonzero(&mut self, [low, high]: Pair) -> Term {
        let any = if high == Term::ZERO { low } else { self.terms.op2(Or, low, high) };
        let zero = self.terms.op2(Equal, any, Term::ZERO);
        self.terms.negate(zero)
    }

    fn select(&mut self, condition: Term, then: Pair, otherwise: Pair) -> Pair {
        self.each(|terms, half| terms.select(condition, then[half], otherwise[half]))
    }

    /// `sum` is `Add` or `Sub`. The flag is the carry or the borrow out of the top word.
    fn chain(&mut self, sum: Prim, a: Pair, b: Pair, carry_in: Term, wants_flag: bool) -> Computed {
        let carry = if sum == Add { Carry } else { Borrow };
        let mut column = [a[0], b[0], carry_in];
        let mut value = word(self.terms.op(sum, column));
        if self.wide {
            column = [a[1], b[1], self.terms.op(carry, column)];
            value[1] = self.terms.op(sum, column);
        }
        Computed { value, flag: wants_flag.then(|| self.terms.op(carry, column)) }
    }

    fn multiply(&mut self, a: Pair, b: Pair) -> Pair {
        let low = self.terms.op2(MulLow, a[0], b[0]);
        if !self.wide {
            return word(low);
        }
        let column = [
            self.terms.op2(MulHigh, a[0], b[0]),
            self.terms.op2(MulLow, a[0], b[1]),
            self.terms.op2(MulLow, a[1], b[0]),
        ];
        [low, self.terms.op(Add, column)]
    }

    fn less(&mut self, sign: Sign, x: Term, y: Term) -> Term {
        self.terms.op2(if sign == Sign::Signed { LessSigned } else { Borrow }, x, y)
    }

    /// `prim` is `Min` or `Max`.
    fn extreme(&mut self, prim: Prim, sign: Sign, x: Term, y: Term) -> Term {
        if sign == Sign::Unsigned {
            return self.terms.op2(prim, x, y);
        }
        let less = self.less(sign, x, y);
        if prim == Min { self.terms.select(less, x, y) } else { self.terms.select(less, y, x) }
    }

    fn compare(&mut self, relation: Relation, sign: Sign, a: Pair, b: Pair) -> Option<Term> {
        let holds = match relation {
            Relation::Eq | Relation::Ne if self.wide => {
                let [low, high] = self.logic(Logic::Xor, a, b);
                let any = self.terms.op2(Or, low, high);
                self.terms.op2(Equal, any, Term::ZERO)
            }
            Relation::Eq | Relation::Ne => self.terms.op2(Equal, a[0], b[0]),
            Relation::Lt | Relation::Ge => self.less_in_width(sign, a, b)?,
            Relation::Gt | Relation::Le => self.less_in_width(sign, b, a)?,
        };
        let is_negated = matches!(relation, Relation::Ne | Relation::Ge | Relation::Le);
        Some(if is_negated { self.terms.negate(holds) } else { holds })
    }

    fn less_in_width(&mut self, sign: Sign, a: Pair, b: Pair) -> Option<Term> {
        match (self.wide, sign) {
            (false, _) => Some(self.less(sign, a[0], b[0])),
            (true, Sign::Unsigned) => {
                let borrow = self.terms.op2(Borrow, a[0], b[0]);
                Some(self.terms.op(Borrow, [a[1], b[1], borrow]))
            }
            (true, Sign::Signed) => None,
        }
    }

    fn not(&mut self, a: Pair) -> Pair {
        self.each(|terms, half| terms.op2(Xor, a[half], Term::ONES))
    }

    fn logic(&mut self, logic: Logic, mut a: Pair, mut b: Pair) -> Pair {
        let prim = match logic {
            Logic::And | Logic::Nand | Logic::AndNotFirst | Logic::AndNotSecond => And,
            Logic::Or | Logic::Nor | Logic::OrNotFirst | Logic::OrNotSecond => Or,
            Logic::Xor | Logic::Xnor => Xor,
        };
        match logic {
            Logic::AndNotFirst | Logic::OrNotFirst => a = self.not(a),
            Logic::AndNotSecond | Logic::OrNotSecond => b = self.not(b),
            _ => {}
        }
        let result = self.each(|terms, half| terms.op2(prim, a[half], b[half]));
        let is_negated = matches!(logic, Logic::Nand | Logic::Nor | Logic::Xnor);
        if is_negated { self.not(result) } else { result }
    }

    /// The word that extends `top`.
    fn fill(&mut self, sign: Sign, top: Term) -> Term {
        if sign == Sign::Signed { self.terms.op_with(Sar, top, 31) } else { Term::ZERO }
    }

    /// Whether a 64-bit shift moves by a whole word.
    fn crosses(&mut self, amount: Term) -> Term {
        let lowered = self.terms.op_with(Shr, amount, 5);
        self.terms.op2(And, lowered, Term::ONE)
    }

    fn shift_left(&mut self, [low, high]: Pair, amount: Term) -> Pair {
        let shifted = self.terms.op2(Shl, low, amount);
        if !self.wide {
            return word(shifted);
        }
        let crosses = self.crosses(amount);
        let joined = self.terms.op(FunnelLeft, [low, high, amount]);
        self.select(crosses, [Term::ZERO, shifted], [shifted, joined])
    }

    fn shift_right(&mut self, sign: Sign, [low, high]: Pair, amount: Term) -> Pair {
        let prim = if sign == Sign::Signed { Sar } else { Shr };
        if !self.wide {
            return word(self.terms.op2(prim, low, amount));
        }
        let fill = self.fill(sign, high);
        let shifted = self.terms.op2(prim, high, amount);
        let joined = self.terms.op(FunnelRight, [low, high, amount]);
        let crosses = self.crosses(amount);
        self.select(crosses, [shifted, fill], [joined, shifted])
    }

    fn ones_below(&mut self, count: Term) -> Pair {
        let above = self.shift_left([Term::ONES; 2], count);
        self.not(above)
    }

    /// `s_bfe`: the offset is in the low bits of `control` and the width in bits 22 to 16.
    fn field(&mut self, sign: Sign, a: Pair, control: Term) -> Pair {
        let lowered = self.shift_right(sign, a, control);
        let width = self.terms.op_with(Shr, control, 16);
        let width = self.terms.op_with(And, width, 127);
        let total = self.terms.constant(if self.wide { 64 } else { 32 });
        if sign == Sign::Unsigned {
            let is_partial = self.terms.op2(Borrow, width, total);
            let ones = self.ones_below(width);
            let mask = self.select(is_partial, ones, [Term::ONES; 2]);
            return self.logic(Logic::And, lowered, mask);
        }
        let kept = self.terms.op2(Min, width, total);
        let spare = self.terms.op2(Sub, total, kept);
        let raised = self.shift_left(lowered, spare);
        let field = self.shift_right(sign, raised, spare);
        let is_empty = self.terms.op2(Equal, width, Term::ZERO);
        self.select(is_empty, [Term::ZERO; 2], field)
    }

    /// The zeros that `prim` counts in `first` and on into `second`, or all ones if there is no 1.
    fn zeros(&mut self, prim: Prim, [first, second]: Pair) -> Term {
        let in_second = self.terms.op1(prim, second);
        let in_both = self.terms.op_with(Add, in_second, 32);
        let in_first = self.terms.op1(prim, first);
        let mut count = Term::ONES;
        for (half, if_set) in [(second, in_both), (first, in_first)] {
            let is_empty = self.terms.op2(Equal, half, Term::ZERO);
            count = self.terms.select(is_empty, count, if_set);
        }
        count
    }
}
