//! What is known of a word: some of its bits, and an unsigned range.

use super::prim::{Prim, mix};
use crate::isa::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    pub min: u32,
    pub max: u32,
    /// The bits that are surely set.
    pub must: u32,
    /// The bits that may be set.
    pub may: u32,
}

const SIGN: u32 = 1 << 31;

impl Facts {
    pub const ANY: Facts = Facts { min: 0, max: !0, must: 0, may: !0 };
    pub const NONZERO: Facts = Facts { min: 1, ..Facts::ANY };
    pub const CONDITION: Facts = Facts { min: 0, max: 1, must: 0, may: 1 };

    /// Of whatever a register may hold.
    pub fn of_unit(unit: Unit) -> Facts {
        if unit == Unit::SCC { Facts::CONDITION } else { Facts::ANY }
    }

    pub fn exactly(bits: u32) -> Facts {
        Facts { min: bits, max: bits, must: bits, may: bits }
    }

    pub fn range(min: u32, max: u32) -> Facts {
        // The bits above the highest one in which the ends differ are common to the whole range.
        let varying = u32::MAX.checked_shr((min ^ max).leading_zeros()).unwrap_or(0);
        Facts { min, max, must: min & !varying, may: min | varying }
    }

    pub fn bits(must: u32, may: u32) -> Facts {
        Facts { min: must, max: may, must, may }
    }

    pub fn value(self) -> Option<u32> {
        (self.min == self.max).then_some(self.min)
    }

    pub fn is_condition(self) -> bool {
        self.max <= 1
    }

    pub fn allows(self, value: u32) -> bool {
        (self.min..=self.max).contains(&value)
            && value & self.must == self.must
            && value & !self.may == 0
    }

    /// Of a value that has one or the other.
    pub fn either(self, other: Facts) -> Facts {
        let (min, max) = (self.min.min(other.min), self.max.max(other.max));
        Facts { min, max, must: self.must & other.must, may: self.may | other.may }
    }

    /// Of a value that has both.
    pub fn both(self, other: Facts) -> Facts {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        Facts { min, max, must: self.must | other.must, may: self.may & other.may }
    }

    /// A value that fits, fixed by `id` and `trial`. The first trials are evenly spread; the later
    /// ones favour the corners, where carries happen.
    pub fn pick(self, id: u32, trial: u32) -> u32 {
        const CORNERS: [u32; 8] = [0, 1, 2, !0, !0, !1, SIGN, SIGN - 1];
        let random = mix(id, trial);
        let wish =
            if trial >= 3 && random & 8 == 0 { CORNERS[random as usize & 7] } else { random };
        let near = wish & self.may | self.must;
        if self.allows(near) {
            return near;
        }
        // The least value with the known bits that is not below the range.
        let raised = (0..32)
            .map(|bit| (self.min >> bit | 1) << bit | self.must)
            .filter(|&value| self.allows(value));
        raised
            .chain([self.min].into_iter().filter(|&min| self.allows(min)))
            .min()
            .unwrap_or(self.min)
    }

    /// Of the result of a primitive.
    pub fn of(prim: Prim, [a, b, c]: [Facts; 3]) -> Facts {
        use Prim::*;
        if let (Some(a), Some(b), Some(c), false) =
            (a.value(), b.value(), c.value(), prim.is_opaque())
        {
            return Facts::exactly(prim.evaluate([a, b, c]));
        }
        let wide = |word: u32| i64::from(word);
        let sum =
            || (wide(a.min) + wide(b.min) + wide(c.min), wide(a.max) + wide(b.max) + wide(c.max));
        let difference =
            || (wide(a.min) - wide(b.max) - wide(c.max), wide(a.max) - wide(b.min) - wide(c.min));
        let product = || (u64::from(a.min) * u64::from(b.min), u64::from(a.max) * u64::from(b.max));
        let aligned = |zeros: u32| Facts::bits(0, u32::MAX.checked_shl(zeros).unwrap_or(0));
        let low_word = |(min, max): (i64, i64)| {
            if min >> 32 == max >> 32 { Facts::range(min as u32, max as u32) } else { Facts::ANY }
        };
        let decided = |always: bool, never: bool| Facts::range(always.into(), (!never).into());
        let amount = ((b.must ^ b.may) & 31 == 0).then_some(b.must & 31);
        match (prim, amount) {
            (And, _) => {
                Facts::bits(a.must & b.must, a.may & b.may).both(Facts::range(0, a.max.min(b.max)))
            }
            (Or, _) => {
                Facts::bits(a.must | b.must, a.may | b.may).both(Facts::range(a.min.max(b.min), !0))
            }
            (Xor, _) => {
                Facts::bits(a.must & !b.may | b.must & !a.may, (a.may | b.may) & !(a.must & b.must))
            }
            (Shl, Some(n)) => Facts::bits(a.must << n, a.may << n)
                .both(low_word((wide(a.min) << n, wide(a.max) << n))),
            (Shl, None) => aligned(a.may.trailing_zeros()),
            (Shr, Some(n)) => {
                Facts::bits(a.must >> n, a.may >> n).both(Facts::range(a.min >> n, a.max >> n))
            }
            (Shr, None) => Facts::range(0, a.max),
            (Sar, Some(n)) => {
                Facts::bits(Sar.evaluate([a.must, n, 0]), Sar.evaluate([a.may, n, 0]))
            }
            (Add, _) => low_word(sum()).both(aligned((a.may | b.may | c.may).trailing_zeros())),
            (Sub, _) => {
                low_word(difference()).both(aligned((a.may | b.may | c.may).trailing_zeros()))
            }
            (Carry, _) => Facts::range((sum().0 >> 32) as u32, (sum().1 >> 32) as u32),
            (Borrow, _) => {
                Facts::range(-(difference().1 >> 32) as u32, -(difference().0 >> 32) as u32)
            }
            (MulLow, _) => {
                let range = u32::try_from(product().1)
                    .map_or(Facts::ANY, |max| Facts::range(product().0 as u32, max));
                range.both(aligned(a.may.trailing_zeros() + b.may.trailing_zeros()))
            }
            (MulHigh, _) => Facts::range((product().0 >> 32) as u32, (product().1 >> 32) as u32),
            (Abs, _) => Facts::range(0, SIGN),
            (Min, _) => a.either(b).both(Facts::range(0, a.max.min(b.max))),
            (Max, _) => a.either(b).both(Facts::range(a.min.max(b.min), !0)),
            (Equal, _) => decided(
                false,
                a.max < b.min || b.max < a.min || a.must & !b.may | b.must & !a.may != 0,
            ),
            (LessSigned, _) => decided(a.signed().1 < b.signed().0, a.signed().0 >= b.signed().1),
            (AddOverflows | SubOverflows, _) => decided(false, b.max == 0),
            (LaneBit, _) => Facts::CONDITION,
            (Select, _) => b.either(c),
            (CountOnes, _) => Facts::range(a.must.count_ones(), a.may.count_ones()),
            (TrailingZeros, _) => Facts::range(a.may.trailing_zeros(), a.must.trailing_zeros()),
            (LeadingZeros, _) => Facts::range(a.max.leading_zeros(), a.min.leading_zeros()),
            (Reverse | WholeQuads | QuadMask | Replicate, _) => {
                Facts::bits(prim.evaluate([a.must, 0, 0]), prim.evaluate([a.may, 0, 0]))
            }
            (Sar | FunnelRight | FunnelLeft | MulHighSigned | Opaque | Ballot | Masked, _) => {
                Facts::ANY
            }
        }
    }

    /// The range as signed numbers.
    fn signed(self) -> (i32, i32) {
        if (self.min ^ self.max) & SIGN == 0 {
            (self.min as i32, self.max as i32)
        } else {
            (i32::MIN, i32::MAX)
        }
    }
}
