//! What one operand of an opcode may be.

use super::{Access, Reg, Type, Unit};

bitflags::bitflags! {
    /// The kinds of value that an encoding has room for.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Takes: u16 {
        /// A VGPR or an AGPR.
        const VECTOR = 1;
        /// An SGPR, `vcc` or a `ttmp`.
        const SCALAR = 1 << 1;
        const M0 = 1 << 2;
        const EXEC = 1 << 3;
        const INLINE = 1 << 4;
        const LITERAL = 1 << 5;
        /// A literal of 64 bits.
        const LONG_LITERAL = 1 << 6;
        /// A constant that has a literal word even if it could be inline, as in `v_fmaak_f32`.
        const FORCED_LITERAL = 1 << 7;
        /// The 16-bit immediate of SOPK.
        const SIGNED_HALF = 1 << 8;
        const UNSIGNED_HALF = 1 << 9;
        /// `vcc` and nothing else. The text may omit it.
        const FIXED_VCC = 1 << 10;
        /// The word `off`.
        const OFF = 1 << 11;
        /// A number or text that is part of the encoding.
        const FIELD = 1 << 12;

        const ANY_SCALAR = Self::SCALAR.bits() | Self::M0.bits() | Self::EXEC.bits();
        const HALF = Self::SIGNED_HALF.bits() | Self::UNSIGNED_HALF.bits();
        const ANY_LITERAL = Self::LITERAL.bits() | Self::FORCED_LITERAL.bits();
        const CONSTANT = Self::INLINE.bits() | Self::ANY_LITERAL.bits() | Self::HALF.bits();
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub access: Access,
    pub ty: Type,
    pub takes: Takes,
    /// How many units a register takes here, or 0 if the modifiers decide.
    pub units: u8,
    /// Which two bits of `s_set_vgpr_msb` extend a VGPR here, from 0 to 3.
    pub bank_field: u8,
    /// A result that may be written before all the sources are read.
    pub early_clobber: bool,
}

impl Slot {
    /// The `bank_field` of a slot that has none: two bits past the setting, which read as 0.
    pub(super) const NO_BANK_FIELD: u8 = 4;

    /// Reads the table's notation, such as `=sme:b32` or `v:r4`.
    pub(super) fn read(word: &str, mask_units: u8) -> Slot {
        let (access, word) = match word.split_at(1) {
            ("=", rest) => (Access::Write, rest),
            ("+", rest) => (Access::ReadWrite, rest),
            _ => (Access::Read, word),
        };
        let early_clobber = word.starts_with('&');
        let word = word.trim_start_matches('&');
        let (letters, shape) = match word {
            "off" => ("o", "field"),
            "field" => ("f", "field"),
            _ => word.split_once(':').expect("a slot has a shape"),
        };
        let counted = || shape[1..].parse().expect("a shape ends in its width");
        let (ty, units) = match shape {
            "field" => (Type::Field, 0),
            "mask" => (Type::Mask, mask_units),
            "b32" => (Type::B32, 1),
            "b64" => (Type::B64, 2),
            "i64" => (Type::I64, 2),
            "f64" => (Type::F64, 2),
            _ if shape.starts_with('n') => (Type::Narrow, counted()),
            _ => (Type::Registers, counted()),
        };
        Slot {
            access,
            ty,
            takes: letters.bytes().map(Self::letter).collect(),
            units,
            bank_field: Slot::NO_BANK_FIELD,
            early_clobber,
        }
    }

    fn letter(letter: u8) -> Takes {
        match letter {
            b'v' => Takes::VECTOR,
            b's' => Takes::SCALAR,
            b'm' => Takes::M0,
            b'e' => Takes::EXEC,
            b'i' => Takes::INLINE,
            b'l' => Takes::LITERAL,
            b'k' => Takes::FORCED_LITERAL,
            b'c' => Takes::FIXED_VCC,
            b'o' => Takes::OFF,
            b'f' => Takes::FIELD,
            _ => unreachable!("the table has no letter {}", letter as char),
        }
    }

    pub fn takes_any(&self, kinds: Takes) -> bool {
        self.takes.intersects(kinds)
    }

    /// Whether some version of LLVM may have written this register here. They differ on `m0` and
    /// `exec`.
    #[inline]
    pub fn admits(&self, reg: Reg) -> bool {
        let kinds = match reg.first {
            Unit::VCC_LO => Takes::ANY_SCALAR | Takes::FIXED_VCC,
            first if first.is_scalar() => Takes::ANY_SCALAR,
            _ => Takes::VECTOR,
        };
        self.takes_any(kinds) && self.has_width_of(reg)
    }

    pub(super) fn has_width_of(&self, reg: Reg) -> bool {
        self.units == reg.count || self.units == 0
    }

    pub fn has_64_bits(&self) -> bool {
        matches!(self.ty, Type::B64 | Type::I64 | Type::F64)
    }
}
