//! What a constant means in an operand, and what it costs there.
//!
//! A few integers and floats are *inline*: the operand's field holds them. Any other needs a
//! *literal*, a word after the instruction, which each type of operand extends in its own way.

use std::ops::RangeInclusive;

use super::{Generation, Slot, Takes, Target, Type};

pub(super) const INLINE_INTEGERS: RangeInclusive<i64> = -16..=64;

/// A float that needs no literal.
struct InlineFloat {
    /// As LLVM prints it in an operand of 32 bits.
    text: &'static str,
    single: u32,
    double: u64,
}

const fn inline_float(text: &'static str, value: f64) -> InlineFloat {
    InlineFloat { text, single: (value as f32).to_bits(), double: value.to_bits() }
}

/// 1/(2π), as the hardware has it. gfx6-7 lack it.
const INVERSE_TWO_PI: InlineFloat =
    InlineFloat { text: "0.15915494", single: 0x3e22_f983, double: 0x3fc4_5f30_6dc9_c882 };
/// As a double it needs more digits to be read back as the same bits.
const INVERSE_TWO_PI_AS_DOUBLE: &str = "0.15915494309189532";

const INLINE_FLOATS: [InlineFloat; 9] = [
    inline_float("0.5", 0.5),
    inline_float("-0.5", -0.5),
    inline_float("1.0", 1.0),
    inline_float("-1.0", -1.0),
    inline_float("2.0", 2.0),
    inline_float("-2.0", -2.0),
    inline_float("4.0", 4.0),
    inline_float("-4.0", -4.0),
    INVERSE_TWO_PI,
];

fn inline_floats(target: Target) -> &'static [InlineFloat] {
    let lacks_last = target.generation < Generation::Gfx8;
    &INLINE_FLOATS[..INLINE_FLOATS.len() - usize::from(lacks_last)]
}

/// A constant as it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    /// One spelling for each value, for an operand that stays text.
    pub fn spell(self) -> String {
        match self {
            Number::Int(value) if INLINE_INTEGERS.contains(&value) => value.to_string(),
            Number::Int(value) if value < 0 => format!("-{:#x}", value.unsigned_abs()),
            Number::Int(value) => format!("{value:#x}"),
            Number::Float(value) if value.to_bits() == 0 => "0".into(),
            Number::Float(value) => format!("{value:?}"),
        }
    }
}

/// Whether the value fits so many bits, as a signed or as an unsigned number.
fn fits_bits(value: i64, bits: u32) -> bool {
    (-(1 << (bits - 1))..1 << bits).contains(&value)
}

impl Slot {
    /// The bits that the instruction sees when `number` is written here, unless they are in doubt.
    #[inline]
    pub fn bits_of(&self, number: Number, target: Target) -> Option<u64> {
        match number {
            // By far the most common case.
            Number::Int(small @ 0..=64) if self.ty == Type::B32 => Some(small as u64),
            Number::Int(value) => self.bits_of_integer(value, target),
            Number::Float(value) => self.bits_of_float(value, target),
        }
    }

    fn bits_of_integer(&self, value: i64, target: Target) -> Option<u64> {
        let bits = match self.ty {
            Type::B32 if self.takes_any(Takes::HALF) && !fits_bits(value, 16) => return None,
            Type::B32 if self.takes_any(Takes::SIGNED_HALF) => u64::from(value as i16 as u32),
            Type::B32 if self.takes_any(Takes::UNSIGNED_HALF) => u64::from(value as u16),
            Type::B32 | Type::Field if fits_bits(value, 32) => u64::from(value as u32),
            // A literal of 32 bits is the high word of a double.
            Type::F64 if fits_bits(value, 32) && !self.is_inline(value as u64, target) => {
                (value as u64) << 32
            }
            Type::B64 | Type::I64 | Type::F64 => value as u64,
            _ => return None,
        };
        self.if_encodable(bits, target)
    }

    fn bits_of_float(&self, value: f64, target: Target) -> Option<u64> {
        let single = value as f32;
        let bits = match self.ty {
            Type::B32 if self.takes_any(Takes::HALF) => return None,
            // The assembler refuses a value that overflows or underflows.
            Type::B32 if single.is_normal() || value == 0.0 => single.to_bits().into(),
            Type::F64 => value.to_bits(),
            // An integer operand of 64 bits takes a float only if it is inline.
            Type::B64 | Type::I64 if self.is_inline(value.to_bits(), target) => value.to_bits(),
            _ => return None,
        };
        self.if_encodable(bits, target)
    }

    /// The assembler silently cuts a value that no literal gives.
    fn if_encodable(&self, bits: u64, target: Target) -> Option<u64> {
        self.literal_bytes(bits, target).and(Some(bits))
    }

    fn is_inline(&self, bits: u64, target: Target) -> bool {
        let integer = if self.has_64_bits() { bits as i64 } else { (bits as i32).into() };
        INLINE_INTEGERS.contains(&integer) || self.inline_float(bits, target).is_some()
    }

    fn inline_float(&self, bits: u64, target: Target) -> Option<&'static InlineFloat> {
        inline_floats(target).iter().find(|float| {
            if self.has_64_bits() { float.double == bits } else { float.single == bits as u32 }
        })
    }

    /// The size of the literal that gives these bits: 0 if none is needed, `None` if none does.
    pub fn literal_bytes(&self, bits: u64, target: Target) -> Option<u8> {
        let in_the_field = |fits: bool| fits.then_some(0);
        match self.ty {
            Type::Narrow | Type::Mask | Type::Registers => None,
            Type::B32 | Type::Field if bits >> 32 != 0 => None,
            Type::Field => Some(0),
            Type::B32 if self.takes_any(Takes::SIGNED_HALF) => {
                in_the_field(i16::try_from(bits as i32).is_ok())
            }
            Type::B32 if self.takes_any(Takes::UNSIGNED_HALF) => {
                in_the_field(u16::try_from(bits).is_ok())
            }
            _ if self.takes_any(Takes::FORCED_LITERAL) => Some(4 * self.units),
            _ if self.is_inline(bits, target) => Some(0),
            Type::B32 => Some(4),
            Type::F64 if bits as u32 == 0 => Some(4),
            Type::B64 | Type::I64 if bits >> 31 == 0 => Some(4),
            // Where there is a long literal, the assembler takes it for all that is left.
            _ if self.takes_any(Takes::LONG_LITERAL) => Some(8),
            Type::B64 if bits >> 32 == 0 => Some(4),
            Type::I64 if i32::try_from(bits as i64).is_ok() => Some(4),
            _ => None,
        }
    }

    /// The size of the literal for an operand that stays text.
    pub fn text_literal_bytes(&self, text: &str, target: Target) -> u8 {
        let is_inline = || {
            text.parse().is_ok_and(|integer| INLINE_INTEGERS.contains(&integer))
                || inline_floats(target).iter().any(|float| float.text == text)
        };
        if self.takes_any(Takes::FORCED_LITERAL) {
            4 * self.units
        } else if !self.takes_any(Takes::INLINE | Takes::LITERAL) || is_inline() {
            0
        } else if self.takes_any(Takes::LONG_LITERAL) && !text.starts_with("lit(") {
            8
        } else {
            4
        }
    }

    /// Text that makes the instruction see these bits.
    pub fn spell(&self, bits: u64, target: Target) -> String {
        if self.takes_any(Takes::HALF) {
            return format!("{:#x}", bits as u16);
        }
        if self.takes_any(Takes::FORCED_LITERAL) {
            return format!("{bits:#x}");
        }
        match self.inline_float(bits, target) {
            Some(_) if bits == INVERSE_TWO_PI.double => INVERSE_TWO_PI_AS_DOUBLE.into(),
            Some(float) => float.text.into(),
            None if self.is_inline(bits, target) => (bits as i32).to_string(),
            // A literal of 32 bits is the high word of a double.
            None if self.ty == Type::F64 && bits as u32 == 0 => format!("{:#x}", bits >> 32),
            None => format!("{bits:#x}"),
        }
    }
}
