//! The primitive operations on words, and their values.

use std::ops::Range;

/// Takes up to three words, `a`, `b` and `c`. A condition is 0 or 1, and a shift uses the low five
/// bits of its amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prim {
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Sar,
    /// The low word of `(b:a) >> c`.
    FunnelRight,
    /// The high word of `(b:a) << c`.
    FunnelLeft,
    /// The low word of `a + b + c`.
    Add,
    /// Its high word.
    Carry,
    /// The low word of `a - b - c`.
    Sub,
    /// Its high word, negated. With `c` zero, this is `a < b`.
    Borrow,
    AddOverflows,
    SubOverflows,
    MulLow,
    MulHigh,
    MulHighSigned,
    /// Of a signed number. The least one stays as it is.
    Abs,
    Min,
    Max,
    Equal,
    LessSigned,
    /// `b` if the condition `a` holds, else `c`.
    Select,
    CountOnes,
    /// 32 for zero.
    TrailingZeros,
    /// 32 for zero.
    LeadingZeros,
    Reverse,
    /// Each group of four bits filled if any of them is set.
    WholeQuads,
    /// One bit for each group of four.
    QuadMask,
    /// Each of the low 16 bits twice.
    Replicate,
    /// Some function of the three, the same wherever it is used.
    Opaque,
    /// Word `c` of the mask that has the condition `a` in the set of lanes `b`, and 0 elsewhere.
    Ballot,
    /// 1 in the set of lanes `a`, and 0 elsewhere.
    LaneBit,
    /// A vector register: `b` in the set of lanes `a`, and `c` elsewhere.
    Masked,
}

impl Prim {
    /// The arguments whose order does not matter.
    pub fn commutes(self) -> Range<usize> {
        use Prim::*;
        match self {
            Add | Carry => 0..3,
            Sub | Borrow => 1..3,
            And | Or | Xor | AddOverflows | MulLow | MulHigh | MulHighSigned | Min | Max
            | Equal => 0..2,
            _ => 0..0,
        }
    }

    /// Whether its value cannot be worked out from one word of each argument.
    pub fn is_opaque(self) -> bool {
        matches!(self, Prim::Opaque | Prim::Ballot | Prim::LaneBit | Prim::Masked)
    }

    /// Whether `columns` looks into it.
    pub fn is_arithmetic(self) -> bool {
        use Prim::*;
        matches!(self, Add | Carry | Sub | Borrow | MulLow | MulHigh)
    }

    /// For an opaque primitive, a hash stands in.
    pub fn evaluate(self, [a, b, c]: [u32; 3]) -> u32 {
        use Prim::*;
        let (x, y, z) = (u64::from(a), u64::from(b), u64::from(c));
        let gather = |count: u32, bit: &dyn Fn(u32) -> u32| {
            (0..count).fold(0, |all, i| all | u32::from(bit(i) != 0) << i)
        };
        match self {
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Shl => a.wrapping_shl(b),
            Shr => a.wrapping_shr(b),
            Sar => (a as i32).wrapping_shr(b) as u32,
            FunnelRight => ((y << 32 | x) >> (c & 31)) as u32,
            FunnelLeft => ((y << 32 | x) << (c & 31) >> 32) as u32,
            Add => (x + y + z) as u32,
            Carry => ((x + y + z) >> 32) as u32,
            Sub => x.wrapping_sub(y + z) as u32,
            Borrow => ((x.wrapping_sub(y + z) >> 32) as u32).wrapping_neg(),
            AddOverflows => (a as i32).overflowing_add(b as i32).1.into(),
            SubOverflows => (a as i32).overflowing_sub(b as i32).1.into(),
            MulLow => a.wrapping_mul(b),
            MulHigh => ((x * y) >> 32) as u32,
            MulHighSigned => ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u32,
            Abs => (a as i32).unsigned_abs(),
            Min => a.min(b),
            Max => a.max(b),
            Equal => (a == b).into(),
            LessSigned => ((a as i32) < b as i32).into(),
            Select if a != 0 => b,
            Select => c,
            CountOnes => a.count_ones(),
            TrailingZeros => a.trailing_zeros(),
            LeadingZeros => a.leading_zeros(),
            Reverse => a.reverse_bits(),
            WholeQuads => gather(32, &|i| a >> (i & !3) & 15),
            QuadMask => gather(8, &|i| a >> (4 * i) & 15),
            Replicate => gather(32, &|i| a >> (i / 2) & 1),
            Opaque | Ballot | Masked => [a, b, c].into_iter().fold(self as u32, mix),
            LaneBit => mix(a, b) >> 31,
        }
    }
}

/// A hash of two words in which every bit depends on every other.
pub fn mix(a: u32, b: u32) -> u32 {
    let both = (u64::from(a) << 32 | u64::from(b)).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let stirred = (both ^ both >> 31).wrapping_mul(0xd6e8_feb8_6659_fd93);
    ((stirred ^ stirred >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
}
