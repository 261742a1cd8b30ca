//! A place in a function, with what the scalar registers hold there.

use smallvec::SmallVec;

use super::View;
use crate::algebra::{Term, Terms};
use crate::ir::{Holding, ValueId};
use crate::isa::{BlockId, Inst, Reg, Unit, UnitSet, Value};

/// Just before instruction `at`.
#[derive(Clone)]
pub struct Cursor<'a> {
    pub view: &'a View<'a>,
    pub block: BlockId,
    pub at: usize,
    pub holding: Holding,
}

impl<'a> Cursor<'a> {
    pub fn inst(&self) -> &'a Inst {
        self.view.insts[self.at]
    }

    /// The value in a unit, unless it has none or a load has yet to bring it.
    pub fn value(&self, unit: Unit) -> Option<ValueId> {
        self.holding[unit.index()].filter(|_| !self.view.in_flight[self.at].results.contains(unit))
    }

    pub fn term(&self, unit: Unit) -> Option<Term> {
        self.value(unit).map(|value| self.view.term(value))
    }

    pub fn live_after(&self) -> UnitSet {
        self.view.live.within(self.view.flow, self.block, self.at + 1)
    }

    pub fn values(&self, units: UnitSet) -> impl Iterator<Item = ValueId> {
        units.iter().filter_map(|unit| self.holding[unit.index()])
    }

    /// The registers that hold these words, the one that has held them longest first.
    pub fn holders(&self, words: &[Term]) -> SmallVec<[Reg; 4]> {
        let readable = self.view.readable() & self.view.graph.units;
        let starts = readable.iter().filter(|&unit| self.term(unit) == Some(words[0]));
        let mut regs: SmallVec<[Reg; 4]> = (starts.map(|unit| Reg::new(unit, words.len() as u8)))
            .filter(|&reg| self.view.target.can_name(reg) && readable.covers(reg.set()))
            .filter(|reg| reg.units().zip(words).all(|(unit, &word)| self.term(unit) == Some(word)))
            .collect();
        regs.sort_unstable_by_key(|reg| self.values(reg.set()).max());
        regs
    }
}

impl Terms {
    /// One word or two as an operand, if they are constant.
    pub fn operand(&self, words: &[Term]) -> Option<Value> {
        match *words {
            [word] => Some(Value::Const([self.bits(word)?, 0])),
            [low, high] => Some(Value::Const([self.bits(low)?, self.bits(high)?])),
            _ => None,
        }
    }
}
