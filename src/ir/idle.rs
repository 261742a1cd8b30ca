//! Reads that decide nothing: the high word of a multiply-add's addend, where only the low word of
//! the result is wanted. Compilers give such an operand whatever lies above its low word, and a
//! renaming may do so too.

use smallvec::{SmallVec, smallvec};

use super::{Ssa, Use, ValueId};
use crate::algebra::{Facts, Terms, has_plain_operands};
use crate::cfg::InstId;
use crate::isa::{LaneOperation, Operation};

/// Through how many multiply-adds an unread high word is followed.
const MAX_CHAIN: u32 = 4;

/// Multiply-adds whose high words feed only each other.
pub(super) type IdleChain = SmallVec<[InstId; 2]>;

impl Ssa<'_> {
    pub fn is_idle(&self, found: Use) -> bool {
        self.idle_chain(found).is_some()
    }

    /// The multiply-adds that a use reaches, if it is idle.
    pub(super) fn idle_chain(&self, found: Use) -> Option<IdleChain> {
        self.idle_chain_within(found, MAX_CHAIN)
    }

    fn idle_chain_within(&self, found: Use, depth: u32) -> Option<IdleChain> {
        let (id, index) = found.operand()?;
        let (inst, unit) = (self.inst(id), self.unit(found.value));
        let is_lower = |other: Use| other.role == found.role && self.unit(other.value) < unit;
        let is_high_addend = inst.op.meaning?.operation == Operation::Lanes(LaneOperation::MulAdd)
            && index == inst.operands.len() - 1
            && self.graph.inputs(id).any(is_lower);
        if !is_high_addend || unit.is_scalar() || !has_plain_operands(inst) {
            return None;
        }
        let mut chain = smallvec![id];
        for next in self.upper_results(id).into_iter().flat_map(|value| self.graph.uses(value)) {
            chain.extend(self.idle_chain_within(next, depth.checked_sub(1)?)?);
        }
        Some(chain)
    }

    /// All results of a multiply-add but its low word.
    fn upper_results(&self, id: InstId) -> SmallVec<[ValueId; 4]> {
        let units = self.graph.results(id).map(|value| self.unit(value));
        let low = units.filter(|unit| !unit.is_scalar()).min();
        self.graph.results(id).filter(|&value| Some(self.unit(value)) != low).collect()
    }

    /// Notes that nothing is known any more of a multiply-add's high word and carry.
    pub(super) fn forget_upper_results(&mut self, terms: &mut Terms, id: InstId) {
        for value in self.upper_results(id) {
            self.graph.set_term(value, terms.input(Facts::ANY));
        }
    }
}
