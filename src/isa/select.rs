//! Instructions by what they do, so that a pass names no opcode and no generation.

use super::{
    AluWait, Class, Format, Generation, Inst, LaneOperation, Meaning, Opcode, Operand, Operation,
    Reg, Relation, Table, Target, Traits, Type, Value,
};

impl Meaning {
    pub const fn narrow(operation: Operation) -> Meaning {
        Meaning { operation, wide: false }
    }

    pub const fn lanes(operation: LaneOperation) -> Meaning {
        Meaning::narrow(Operation::Lanes(operation))
    }

    pub fn is_copy(self) -> bool {
        self.operation == Operation::Move
    }

    /// How many 32-bit multiplies it takes in each lane.
    pub fn vector_multiplies(self) -> u8 {
        use LaneOperation::{Mul, MulAdd, MulHigh};
        match self.operation {
            Operation::Lanes(Mul) if self.wide => 3,
            Operation::Lanes(Mul | MulHigh | MulAdd) => 1,
            _ => 0,
        }
    }
}

impl Operation {
    /// Whether it adds or subtracts, and does nothing else.
    pub fn is_additive(self) -> bool {
        use LaneOperation as Lane;
        match self {
            Operation::Lanes(operation) => {
                matches!(operation, Lane::Add | Lane::Sub | Lane::SubReversed | Lane::Add3)
            }
            Operation::Add(_) | Operation::Sub(_) => true,
            _ => matches!(self, Operation::AddSigned | Operation::SubSigned),
        }
    }
}

impl LaneOperation {
    /// The operation that does the same with its first two sources swapped, if it is arithmetic.
    pub fn swapped(self) -> Option<LaneOperation> {
        use LaneOperation::*;
        match self {
            Add | Add3 | Mul | MulHigh | MulAdd => Some(self),
            Sub => Some(SubReversed),
            SubReversed => Some(Sub),
            _ => None,
        }
    }
}

impl Value {
    /// Whether it is a small integer, which every encoding has room for.
    pub fn is_inline_integer(self) -> bool {
        let Value::Const([low, high]) = self else { return false };
        let number = i64::from(low as i32);
        super::constant::INLINE_INTEGERS.contains(&number)
            && (high == 0 || number >> 32 == i64::from(high as i32))
    }
}

impl Opcode {
    /// Whether it is an SDWA form, which takes and gives parts of registers.
    pub fn picks_parts(&self) -> bool {
        self.format == Format::Sdwa
    }

    /// Whether it is `s_set_vgpr_msb`, which decides what the vector operands after it name.
    pub fn selects_vector_banks(&self) -> bool {
        self.format == Format::Sopp && self.name == "s_set_vgpr_msb"
    }
}

impl Target {
    /// Whether some instruction has this meaning.
    pub fn can_compute(self, meaning: Meaning) -> bool {
        !Table::of(self).names_of(meaning).is_empty()
    }

    /// Whether it has a vector add that writes no carry.
    pub fn adds_without_carry(self) -> bool {
        self.generation >= Generation::Gfx9
    }

    /// Whether a carry that nothing reads can be written to `null`.
    pub fn can_drop_masks(self) -> bool {
        self.generation >= Generation::Gfx101
    }

    /// Whether each write of an SGPR needs a wait, once a vector instruction has read its pair.
    pub fn slows_sgprs_that_vectors_read(self) -> bool {
        self.generation == Generation::Gfx12
    }
}

impl Inst {
    /// The shortest legal instruction with this meaning and these operands, as [`Inst::new`] makes
    /// them. A form with a 16-bit immediate is taken only where it is shorter.
    pub fn computing(target: Target, meaning: Meaning, values: &[Value]) -> Option<Inst> {
        let names = Table::of(target).names_of(meaning).iter();
        let forms = names.filter_map(|name| Inst::new(target, name, values));
        forms.min_by_key(|inst| (inst.size, inst.op.format == Format::Sopk))
    }

    /// A move into one register or a scalar pair.
    pub fn copy(target: Target, to: Reg, from: Value) -> Option<Inst> {
        let meaning = if to.is_scalar() {
            Meaning { operation: Operation::Move, wide: to.count == 2 }
        } else {
            Meaning::lanes(LaneOperation::Move)
        };
        Inst::computing(target, meaning, &[Value::Reg(to), from])
    }

    /// Of a scalar compare or a test of a bit, the one that gives the other answer.
    pub fn opposite_compare(&self, target: Target) -> Option<Inst> {
        use Relation::{Eq, Ge, Gt, Le, Lt, Ne};
        let meaning = self.op.meaning?;
        let operation = match meaning.operation {
            Operation::TestBit(value) => Operation::TestBit(!value),
            Operation::Compare(relation, sign) => {
                let opposite = match relation {
                    Eq => Ne,
                    Ne => Eq,
                    Lt => Ge,
                    Ge => Lt,
                    Gt => Le,
                    Le => Gt,
                };
                Operation::Compare(opposite, sign)
            }
            _ => return None,
        };
        let sources = [0, 1].map(|index| self.operands[index].value);
        Inst::computing(target, Meaning { operation, ..meaning }, &sources)
    }

    pub fn delay_hint(target: Target, bits: u16) -> Option<Inst> {
        Inst::new(target, "s_delay_alu", &[Value::constant(bits.into())])
    }

    /// Of an `s_nop`: the wait states that it asks for, which is what it costs.
    pub fn nop_states(&self) -> Option<u8> {
        let is_nop = self.op.timing.traits.contains(Traits::NOP);
        is_nop.then(|| (self.immediate().unwrap_or(0) & 127) as u8 + 1)
    }

    /// Whether it is an ALU wait for nothing but scalar registers.
    pub fn waits_only_for_scalar_results(&self) -> bool {
        self.op.timing.traits.contains(Traits::WAIT_ALU) && AluWait::of(self).is_only_scalar()
    }

    /// Whether a vector instruction takes no longer than a move does. Most processors run
    /// transcendentals, 32-bit multiplies and 64-bit arithmetic at a quarter of the rate or less.
    pub fn is_full_rate(&self) -> bool {
        let is_wide = |it: &Operand| matches!(it.ty, Type::B64 | Type::I64 | Type::F64);
        !self.op.timing.traits.contains(Traits::TRANS)
            && self.op.meaning.is_none_or(|meaning| meaning.vector_multiplies() == 0)
            && !self.operands.iter().any(is_wide)
    }

    /// Whether control may leave its block here, other than to come back.
    pub fn ends_block(&self) -> bool {
        matches!(self.class(), Class::Branch | Class::CondBranch | Class::Jump | Class::End)
    }
}
