//! What each instruction computes, spelled in primitives.

use smallvec::SmallVec;

use super::Prim::{self, *};
use super::{Term, Terms};
use crate::isa::{
    Access, Class, Format, Inst, LaneOperation, Logic, Marks, Meaning, Operand, Operation,
    Relation, Sign, Target, Unit, UnitSet, Value,
};

/// The new contents of the units that an instruction writes.
pub type Results = SmallVec<[(Unit, Term); 5]>;

/// A low and a high word. The high word of a 32-bit value is zero.
type Pair = [Term; 2];

fn has_plain_operands(inst: &Inst) -> bool {
    let plain =
        |operand: &Operand| matches!(operand.value, Value::Reg(_) | Value::Const(_) | Value::Null);
    !inst.marks.intersects(Marks::FROZEN | Marks::INDEXED)
        && inst.modifiers().is_empty()
        && inst.operands.iter().all(|operand| operand.mods.is_empty() && plain(operand))
}

/// Whether it is a scalar instruction that only computes ordinary registers from registers and
/// constants, so that nothing but those values can tell whether it ran.
pub fn is_pure(inst: &Inst, target: Target) -> bool {
    let ordinary = target.sgprs() | UnitSet::VCC | UnitSet::M0 | UnitSet::EXEC | UnitSet::SCC;
    inst.class() == Class::Scalar && ordinary.covers(inst.writes) && has_plain_operands(inst)
}

/// Whether it is a vector instruction that [`execute`] knows, lane by lane.
pub fn is_lanewise(inst: &Inst) -> bool {
    inst.op.meaning.is_some()
        && matches!(inst.op.format, Format::Vop | Format::Vop3)
        && has_plain_operands(inst)
}

/// Whether it replaces all of its vector results in every active lane, and in no other.
pub fn overwrites_lanes(inst: &Inst) -> bool {
    matches!(inst.op.format, Format::Vop | Format::Vop3 | Format::Vopd)
        && inst.class() == Class::Vector
        && inst.reads.contains(Unit::EXEC_LO)
        && has_plain_operands(inst)
        && !inst.op.name.contains("lane")
        && inst.operands.iter().all(|operand| operand.access != Access::ReadWrite)
}

/// Runs a pure or lanewise instruction on the contents that `read` gives. `None` if its meaning is
/// not known.
pub fn execute(
    terms: &mut Terms,
    inst: &Inst,
    target: Target,
    read: impl Fn(Unit) -> Term,
) -> Option<Results> {
    execute_for(terms, inst, target, true, read)
}

/// The same, but unless `wants_scc`, SCC may be left out.
pub fn execute_for(
    terms: &mut Terms,
    inst: &Inst,
    target: Target,
    wants_scc: bool,
    read: impl Fn(Unit) -> Term,
) -> Option<Results> {
    let Meaning { operation, wide } = inst.op.meaning?;
    let mut sources: SmallVec<[Pair; 3]> = SmallVec::new();
    for operand in inst.operands.iter().filter(|operand| operand.is_read()) {
        sources.push(match operand.value {
            Value::Reg(reg) if reg.count == 2 => [read(reg.first), read(reg.unit(1))],
            Value::Reg(reg) => [read(reg.first), Term::ZERO],
            Value::Const([low, 0]) => [terms.constant(low), Term::ZERO],
            Value::Const(words) => words.map(|word| terms.constant(word)),
            _ => [Term::ZERO; 2],
        });
    }
    let exec_of = |wide| [read(Unit::EXEC_LO), if wide { read(Unit::EXEC_HI) } else { Term::ZERO }];
    let mut alu = Alu { terms, wide };
    let mut results = Results::new();
    let mut outputs = inst.operands.iter().filter(|operand| operand.is_written()).map(Operand::reg);

    if let Operation::Lanes(operation) = operation {
        let exec = alu.terms.lanes_of(target, &read);
        let (value, carry) = alu.lanes(operation, &sources, exec)?;
        let unit = outputs.next()??.first;
        results.push((unit, alu.terms.written_under(exec, value, read(unit))));
        for (unit, word) in
            outputs.flatten().flat_map(|mask| mask.units()).zip([Term::ZERO, Term::ONE])
        {
            let carry = alu.terms.op(carry?.0, carry?.1);
            results.push((unit, alu.terms.op(Ballot, [carry, exec, word])));
        }
        return Some(results);
    }

    let a = *sources.first()?;
    let (b, writes_exec) = match operation {
        Operation::SaveExec(_) | Operation::WriteExec(_) => (exec_of(wide), true),
        _ => (sources.get(1).copied().unwrap_or([Term::ZERO; 2]), false),
    };
    let scc = if inst.reads.contains(Unit::SCC) { read(Unit::SCC) } else { Term::ZERO };
    let (result, flag) = alu.scalar(operation, a, b, scc)?;
    if let Some(Some(reg)) = outputs.next() {
        results.extend(reg.units().zip(if matches!(operation, Operation::SaveExec(_)) {
            b
        } else {
            result
        }));
    }
    if writes_exec {
        if results.iter().any(|&(unit, _)| UnitSet::EXEC.contains(unit)) {
            return None;
        }
        results.extend(
            [Unit::EXEC_LO, Unit::EXEC_HI].into_iter().zip(result).take(1 + usize::from(wide)),
        );
    }
    if inst.writes.contains(Unit::SCC) && (wants_scc || flag.is_some()) {
        results.push((Unit::SCC, flag.unwrap_or_else(|| alu.nonzero(result))));
    }
    Some(results)
}

impl Terms {
    /// One term for the set of active lanes.
    pub fn lanes_of(&mut self, target: Target, read: impl Fn(Unit) -> Term) -> Term {
        let high = if target.lanes == 64 { read(Unit::EXEC_HI) } else { Term::ZERO };
        self.op(Opaque, [read(Unit::EXEC_LO), high, Term::ZERO])
    }

    /// A vector register after its active lanes are given `value`.
    pub fn written_under(&mut self, exec: Term, value: Term, old: Term) -> Term {
        let inactive = self
            .made_by(Masked, old)
            .filter(|parts| parts[0] == exec)
            .map_or(old, |parts| parts[2]);
        self.op(Masked, [exec, value, inactive])
    }

    /// The result of an unknown function. The third argument of `Opaque` tells its uses apart.
    pub fn apply(&mut self, function: Term, argument: Term) -> Term {
        self.op(Opaque, [function, argument, Term::ONES])
    }

    /// As much of a value as the unit holds.
    pub fn fit(&mut self, unit: Unit, value: Term) -> Term {
        if unit == Unit::SCC { self.op2(And, value, Term::ONE) } else { value }
    }

    /// What an active lane finds in a register.
    pub fn in_lane(&self, contents: Term, exec: Term) -> Term {
        self.made_by(Masked, contents)
            .filter(|parts| parts[0] == exec)
            .map_or(contents, |parts| parts[1])
    }
}

struct Alu<'a> {
    terms: &'a mut Terms,
    wide: bool,
}

type Deferred = (Prim, [Term; 3]);

impl Alu<'_> {
    /// The value in an active lane, and how to make its carry.
    fn lanes(
        &mut self,
        operation: LaneOperation,
        sources: &[Pair],
        exec: Term,
    ) -> Option<(Term, Option<Deferred>)> {
        let word = |index: usize| Some(self.terms.in_lane(sources.get(index)?[0], exec));
        let (a, b, c) = (word(0)?, word(1), word(2));
        let mut bit = || match sources.get(2) {
            Some(&mask) => self.lane_bit(mask, exec),
            None => Term::ZERO,
        };
        let (prim, args, carry) = match operation {
            LaneOperation::Move => return Some((a, None)),
            LaneOperation::Select => (Select, [c.map(|_| bit())?, b?, a], None),
            LaneOperation::Add => (Add, [a, b?, bit()], Some(Carry)),
            LaneOperation::Sub => (Sub, [a, b?, bit()], Some(Borrow)),
            LaneOperation::SubReversed => (Sub, [b?, a, bit()], Some(Borrow)),
            LaneOperation::Add3 => (Add, [a, b?, c?], None),
            LaneOperation::Mul => (MulLow, [a, b?, Term::ZERO], None),
            LaneOperation::MulHigh => (MulHigh, [a, b?, Term::ZERO], None),
        };
        Some((self.terms.op(prim, args), carry.map(|carry| (carry, args))))
    }

    fn lane_bit(&mut self, [low, high]: Pair, exec: Term) -> Term {
        match self.terms.made_by(Ballot, low) {
            Some([bit, under, Term::ZERO])
                if under == exec
                    && (self.terms.made_by(Ballot, high) == Some([bit, exec, Term::ONE])
                        || self
                            .terms
                            .made_by(Opaque, exec)
                            .is_some_and(|halves| halves[1] == Term::ZERO)) =>
            {
                bit
            }
            _ => self.terms.op2(LaneBit, low, high),
        }
    }

    /// The result, and SCC where it is not "the result is not zero". A tied destination is `a`.
    fn scalar(
        &mut self,
        operation: Operation,
        a: Pair,
        b: Pair,
        scc: Term,
    ) -> Option<(Pair, Option<Term>)> {
        use Operation as Op;
        let ([x, _], [y, _]) = (a, b);
        let word = |term| [term, Term::ZERO];
        let flagged = |result, flag| Some((result, Some(flag)));
        let result = match operation {
            Op::Move => a,
            Op::MoveIf => self.select(scc, b, a),
            Op::Select => self.select(scc, a, b),
            Op::Add(chained) => {
                return Some(self.chain(Add, Carry, a, b, if chained { scc } else { Term::ZERO }));
            }
            Op::Sub(chained) => {
                return Some(self.chain(Sub, Borrow, a, b, if chained { scc } else { Term::ZERO }));
            }
            Op::AddSigned => {
                return flagged(
                    word(self.terms.op2(Add, x, y)),
                    self.terms.op2(AddOverflows, x, y),
                );
            }
            Op::SubSigned => {
                return flagged(
                    word(self.terms.op2(Sub, x, y)),
                    self.terms.op2(SubOverflows, x, y),
                );
            }
            Op::ShiftAdd(n) => {
                let [low, lost] = [(Shl, n), (Shr, 32 - n)]
                    .map(|(prim, n)| self.terms.op_with(prim, x, n.into()));
                let carry = self.terms.op2(Carry, low, y);
                return flagged(word(self.terms.op2(Add, low, y)), self.nonzero([lost, carry]));
            }
            Op::Mul => self.multiply(a, b),
            Op::MulHigh(Sign::Unsigned) => word(self.terms.op2(MulHigh, x, y)),
            Op::MulHigh(Sign::Signed) => word(self.terms.op2(MulHighSigned, x, y)),
            Op::Abs | Op::AbsDiff => {
                let value = self.terms.op2(Sub, x, y);
                let (negative, negated) = (
                    self.terms.op2(LessSigned, value, Term::ZERO),
                    self.terms.op2(Sub, Term::ZERO, value),
                );
                word(self.terms.select(negative, negated, value))
            }
            Op::Min(sign) => {
                return flagged(word(self.extreme(Min, sign, x, y)), self.less(sign, x, y));
            }
            Op::Max(sign) => {
                // The manuals disagree on SCC when the two are equal.
                let which = self.terms.constant(sign as u32 + 1);
                let unsure = self.terms.op(Opaque, [x, y, which]);
                return flagged(
                    word(self.extreme(Max, sign, x, y)),
                    self.terms.op2(And, unsure, Term::ONE),
                );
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
                let low = if first_high {
                    self.terms.op_with(Shr, x, 16)
                } else {
                    self.terms.op_with(And, x, 0xffff)
                };
                let high = if second_high {
                    self.terms.op_with(And, y, !0xffff)
                } else {
                    self.terms.op_with(Shl, y, 16)
                };
                word(self.terms.op2(Or, low, high))
            }
            Op::SetBit(value) => {
                let bit = self.shift_left(word(Term::ONE), y);
                self.logic(if value { Logic::Or } else { Logic::AndNotSecond }, a, bit)
            }
            Op::TestBit(value) => {
                let [lowered, _] = self.shift_right(Sign::Unsigned, a, y);
                let bit = self.terms.op2(And, lowered, Term::ONE);
                return flagged(a, if value { bit } else { self.terms.negate(bit) });
            }
            Op::Count(value) => {
                let bits = if value { a } else { self.not(a) };
                let [low, high] = bits.map(|half| self.terms.op1(CountOnes, half));
                word(self.terms.op2(Add, low, high))
            }
            Op::FindLowest(value) => {
                let bits = if value { a } else { self.not(a) };
                word(self.zeros(TrailingZeros, bits))
            }
            Op::Leading(sign) => {
                let top = a[usize::from(self.wide)];
                let fill = if sign == Sign::Signed {
                    self.terms.op_with(Sar, top, 31)
                } else {
                    Term::ZERO
                };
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
            Op::Compare(relation, sign) => return flagged(a, self.compare(relation, sign, a, b)?),
            Op::Lanes(_) => return None,
        };
        Some((result, None))
    }

    /// Makes each word that the operation has.
    fn each(&mut self, mut make: impl FnMut(&mut Terms, usize) -> Term) -> Pair {
        [make(self.terms, 0), if self.wide { make(self.terms, 1) } else { Term::ZERO }]
    }

    fn nonzero(&mut self, [low, high]: Pair) -> Term {
        let any = if high == Term::ZERO { low } else { self.terms.op2(Or, low, high) };
        let zero = self.terms.op2(Equal, any, Term::ZERO);
        self.terms.negate(zero)
    }

    fn select(&mut self, condition: Term, then: Pair, otherwise: Pair) -> Pair {
        self.each(|terms, half| terms.select(condition, then[half], otherwise[half]))
    }

    fn chain(
        &mut self,
        sum: Prim,
        carry: Prim,
        a: Pair,
        b: Pair,
        carry_in: Term,
    ) -> (Pair, Option<Term>) {
        let low = [a[0], b[0], carry_in];
        let carry = self.terms.op(carry, low);
        (
            self.each(|terms, half| {
                terms.op(sum, if half == 0 { low } else { [a[1], b[1], carry] })
            }),
            Some(carry),
        )
    }

    fn multiply(&mut self, a: Pair, b: Pair) -> Pair {
        self.each(|terms, half| match half {
            0 => terms.op2(MulLow, a[0], b[0]),
            _ => {
                let parts = [(MulHigh, 0, 0), (MulLow, 0, 1), (MulLow, 1, 0)];
                let parts = parts.map(|(prim, i, j)| terms.op2(prim, a[i], b[j]));
                terms.op(Add, parts)
            }
        })
    }

    fn less(&mut self, sign: Sign, x: Term, y: Term) -> Term {
        self.terms.op2(if sign == Sign::Signed { LessSigned } else { Borrow }, x, y)
    }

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
            _ if self.wide => return None,
            Relation::Lt | Relation::Ge => self.less(sign, a[0], b[0]),
            Relation::Gt | Relation::Le => self.less(sign, b[0], a[0]),
        };
        Some(if matches!(relation, Relation::Ne | Relation::Ge | Relation::Le) {
            self.terms.negate(holds)
        } else {
            holds
        })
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
        if matches!(logic, Logic::Nand | Logic::Nor | Logic::Xnor) {
            self.not(result)
        } else {
            result
        }
    }

    /// Whether a 64-bit shift moves by a whole word.
    fn crosses(&mut self, amount: Term) -> Term {
        let lowered = self.terms.op_with(Shr, amount, 5);
        self.terms.op2(And, lowered, Term::ONE)
    }

    fn shift_left(&mut self, [low, high]: Pair, amount: Term) -> Pair {
        let shifted = self.terms.op2(Shl, low, amount);
        if !self.wide {
            return [shifted, Term::ZERO];
        }
        let (crosses, joined) =
            (self.crosses(amount), self.terms.op(FunnelLeft, [low, high, amount]));
        self.select(crosses, [Term::ZERO, shifted], [shifted, joined])
    }

    fn shift_right(&mut self, sign: Sign, [low, high]: Pair, amount: Term) -> Pair {
        let prim = if sign == Sign::Signed { Sar } else { Shr };
        if !self.wide {
            return [self.terms.op2(prim, low, amount), Term::ZERO];
        }
        let fill =
            if sign == Sign::Signed { self.terms.op_with(Sar, high, 31) } else { Term::ZERO };
        let (shifted, joined) =
            (self.terms.op2(prim, high, amount), self.terms.op(FunnelRight, [low, high, amount]));
        let crosses = self.crosses(amount);
        self.select(crosses, [shifted, fill], [joined, shifted])
    }

    fn ones_below(&mut self, count: Term) -> Pair {
        let above = self.shift_left([Term::ONES; 2], count);
        self.not(above)
    }

    /// `s_bfe`: the offset is in the low bits of `control` and the width in bits 22 to 16.
    fn field(&mut self, sign: Sign, a: Pair, control: Term) -> Pair {
        let bits = if self.wide { 64 } else { 32 };
        let lowered = self.shift_right(sign, a, control);
        let width = self.terms.op_with(Shr, control, 16);
        let width = self.terms.op_with(And, width, 127);
        let total = self.terms.constant(bits);
        if sign == Sign::Unsigned {
            let (partial, ones) = (self.terms.op2(Borrow, width, total), self.ones_below(width));
            let mask = self.select(partial, ones, [Term::ONES; 2]);
            return self.logic(Logic::And, lowered, mask);
        }
        let kept = self.terms.op2(Min, width, total);
        let spare = self.terms.op2(Sub, total, kept);
        let raised = self.shift_left(lowered, spare);
        let field = self.shift_right(sign, raised, spare);
        let empty = self.terms.op2(Equal, width, Term::ZERO);
        self.select(empty, [Term::ZERO; 2], field)
    }

    /// The zeros that `prim` counts in `first` and on into `second`, or all ones if there is no 1.
    fn zeros(&mut self, prim: Prim, [first, second]: Pair) -> Term {
        let beyond = self.terms.op1(prim, second);
        let mut count = Term::ONES;
        for (half, here) in
            [(second, self.terms.op_with(Add, beyond, 32)), (first, self.terms.op1(prim, first))]
        {
            let empty = self.terms.op2(Equal, half, Term::ZERO);
            count = self.terms.select(empty, count, here);
        }
        count
    }
}
