//! Integers as linear combinations, for `columns`.

use smallvec::SmallVec;

/// Numbers stay below this, so that the product of two never overflows unnoticed.
pub const MAGNITUDE: i128 = 1 << 80;
pub const WORD: i128 = 1 << 32;

/// An unknown integer, by its place in the list that `columns` keeps.
pub type VariableId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Multiple {
    pub variable: VariableId,
    pub factor: i128,
}

/// A constant and multiples of variables. None is zero, and they are in the order of the variables.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    pub constant: i128,
    pub multiples: SmallVec<[Multiple; 1]>,
}

/// A value as `low + 2^32 high`, where `low` is the same for all values that are congruent.
pub struct Split {
    pub low: Linear,
    pub high: Linear,
}

impl Linear {
    pub fn constant(constant: i128) -> Linear {
        Linear { constant, multiples: SmallVec::new() }
    }

    pub fn variable(variable: VariableId) -> Linear {
        Linear { constant: 0, multiples: [Multiple { variable, factor: 1 }].into() }
    }

    pub fn is_zero(&self) -> bool {
        self.constant == 0 && self.multiples.is_empty()
    }

    /// Adds `times` times `other`. `None` if a number grows too large, and the result is then void.
    pub fn add(&mut self, other: &Linear, times: i128) -> Option<()> {
        let scaled =
            |number: i128| number.checked_mul(times).filter(|product| product.abs() < MAGNITUDE);
        self.constant += scaled(other.constant)?;
        for &Multiple { variable, factor } in &other.multiples {
            let factor = scaled(factor)?;
            match self.multiples.binary_search_by_key(&variable, |multiple| multiple.variable) {
                Ok(at) => self.multiples[at].factor += factor,
                Err(at) => self.multiples.insert(at, Multiple { variable, factor }),
            }
        }
        self.multiples.retain(|multiple| multiple.factor != 0);
        Some(())
    }

    pub fn split(&self) -> Split {
        let mut low = Linear::constant(self.constant.rem_euclid(WORD));
        let mut high = Linear::constant(self.constant >> 32);
        low.multiples.reserve(self.multiples.len());
        for &Multiple { variable, factor } in &self.multiples {
            // The remainder nearest to zero, so that subtracting stays a factor of -1.
            let remainder = i128::from(factor as i32);
            if remainder != 0 {
                low.multiples.push(Multiple { variable, factor: remainder });
            }
            if remainder != factor {
                high.multiples.push(Multiple { variable, factor: (factor - remainder) >> 32 });
            }
        }
        Split { low, high }
    }
}
