//! What a constant means in an operand, and what it costs there.

use super::{Generation, Slot, Takes, Target, Type};

/// The floats that need no literal: as printed, and as 32 and as 64 bits. gfx6-7 lack the last.
const INLINE_FLOATS: [(&str, u32, u64); 9] = [
    ("0.5", 0x3f00_0000, 0x3fe0 << 48),
    ("-0.5", 0xbf00_0000, 0xbfe0 << 48),
    ("1.0", 0x3f80_0000, 0x3ff0 << 48),
    ("-1.0", 0xbf80_0000, 0xbff0 << 48),
    ("2.0", 0x4000_0000, 0x4000 << 48),
    ("-2.0", 0xc000_0000, 0xc000 << 48),
    ("4.0", 0x4080_0000, 0x4010 << 48),
    ("-4.0", 0xc080_0000, 0xc010 << 48),
    ("0.15915494", 0x3e22_f983, 0x3fc4_5f30_6dc9_c882),
];

/// A constant as it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i64),
    Float(f64),
}

fn is_inline_int(value: i64) -> bool {
    (-16..=64).contains(&value)
}

fn inline_floats(target: Target) -> &'static [(&'static str, u32, u64)] {
    &INLINE_FLOATS[..if target.generation < Generation::Gfx8 { 8 } else { 9 }]
}

impl Number {
    /// One spelling for each value, for an operand that stays text.
    pub fn spell(self) -> String {
        match self {
            Number::Int(value) if is_inline_int(value) => value.to_string(),
            Number::Int(value) if value < 0 => format!("-{:#x}", value.unsigned_abs()),
            Number::Int(value) => format!("{value:#x}"),
            Number::Float(value) if value.to_bits() == 0 => "0".into(),
            Number::Float(value) => format!("{value:?}"),
        }
    }
}

impl Slot {
    /// The bits that the instruction sees when `number` is written here, unless they are in doubt.
    #[inline]
    pub fn bits_of(&self, number: Number, target: Target) -> Option<u64> {
        match number {
            Number::Int(small @ 0..=64) if self.ty == Type::B32 => Some(small as u64),
            _ => self.bits_of_any(number, target),
        }
    }

    fn bits_of_any(&self, number: Number, target: Target) -> Option<u64> {
        let word =
            |value: i64| (-(1 << 31)..1 << 32).contains(&value).then_some(u64::from(value as u32));
        let bits = match (self.ty, number) {
            (Type::B32, Number::Int(value)) if self.takes_any(Takes::HALF) => {
                let signed = self.takes_any(Takes::SIGNED_HALF);
                let extended = if signed { value as i16 as u32 } else { (value as u16).into() };
                return (-(1 << 15)..1 << 16).contains(&value).then_some(extended.into());
            }
            (Type::B32 | Type::Field, Number::Int(value)) => return word(value),
            (Type::B32, Number::Float(value)) if !self.takes_any(Takes::HALF) => {
                return ((value as f32).is_normal() || value == 0.0)
                    .then_some((value as f32).to_bits().into());
            }
            (Type::F64, Number::Int(value))
                if !self.is_inline(value as u64, target) && word(value).is_some() =>
            {
                (value as u64) << 32
            }
            (Type::B64 | Type::I64 | Type::F64, Number::Int(value)) => value as u64,
            (Type::F64, Number::Float(value)) => value.to_bits(),
            (Type::B64 | Type::I64, Number::Float(value))
                if self.is_inline(value.to_bits(), target) =>
            {
                value.to_bits()
            }
            _ => return None,
        };
        self.literal_bytes(bits, target).map(|_| bits)
    }

    fn is_inline(&self, bits: u64, target: Target) -> bool {
        if self.has_64_bits() {
            is_inline_int(bits as i64) || inline_floats(target).iter().any(|float| float.2 == bits)
        } else {
            is_inline_int((bits as i32).into())
                || inline_floats(target).iter().any(|float| float.1 == bits as u32)
        }
    }

    /// The size of the literal that gives these bits: 0 if none is needed, `None` if none does.
    pub fn literal_bytes(&self, bits: u64, target: Target) -> Option<u8> {
        let long = self.takes_any(Takes::LONG_LITERAL);
        match self.ty {
            Type::B32 | Type::Field if bits >> 32 != 0 => None,
            Type::Field => Some(0),
            Type::B32 if self.takes_any(Takes::SIGNED_HALF) => {
                i16::try_from(bits as i32).ok().map(|_| 0)
            }
            Type::B32 if self.takes_any(Takes::UNSIGNED_HALF) => {
                u16::try_from(bits).ok().map(|_| 0)
            }
            Type::Narrow | Type::Mask | Type::Registers => None,
            _ if self.takes_any(Takes::FORCED_LITERAL) => Some(4 * self.units),
            _ if self.is_inline(bits, target) => Some(0),
            Type::B32 => Some(4),
            Type::F64 if bits as u32 == 0 => Some(4),
            Type::B64 | Type::I64 if bits >> 31 == 0 => Some(4),
            _ if long => Some(8),
            Type::B64 if bits >> 32 == 0 => Some(4),
            Type::I64 if i32::try_from(bits as i64).is_ok() => Some(4),
            _ => None,
        }
    }

    /// The size of the literal for an operand that stays text.
    pub fn text_literal_bytes(&self, text: &str, target: Target) -> u8 {
        let is_inline = || {
            text.parse().is_ok_and(is_inline_int)
                || inline_floats(target).iter().any(|f| f.0 == text)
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
        let wide = self.has_64_bits();
        if self.takes_any(Takes::FORCED_LITERAL) || !self.is_inline(bits, target) {
            let high_word =
                self.ty == Type::F64 && bits as u32 == 0 && !self.takes_any(Takes::FORCED_LITERAL);
            return format!("{:#x}", if high_word { bits >> 32 } else { bits });
        }
        match INLINE_FLOATS
            .iter()
            .position(|float| bits == if wide { float.2 } else { float.1.into() })
        {
            Some(8) if wide => "0.15915494309189532".into(),
            Some(place) => INLINE_FLOATS[place].0.into(),
            None => (bits as i32).to_string(),
        }
    }
}
