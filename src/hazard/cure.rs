//! What ends a hazard, and the padding that does so.

use super::Hazard;
use crate::cfg::{BlockId, Code, InstId, Place};
use crate::isa::{AluWait, Class, Counter, Inst, Marks, Target, Traits, Wait};

/// What ends a hazard when it is put right before the instruction at risk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cure {
    /// This many more wait states.
    WaitStates(u8),
    /// `s_waitcnt_depctr`.
    WaitAlu(AluWait),
    /// A wait for memory. That is an effect, so the optimizer inserts none.
    Memory(Wait),
    /// This many more VALUs, for which `v_nop` will do.
    Valus(u8),
    /// It depends on the rule.
    None,
}

impl Cure {
    /// The wait until no more than `count` instructions are left on a counter.
    pub(super) fn counting(counter: Counter, count: u8) -> Cure {
        match AluWait::for_count(counter, count) {
            Some(wait) => Cure::WaitAlu(wait),
            None => Cure::Memory(Wait::for_count(counter, count)),
        }
    }

    /// One that does the work of both, if they are of one sort. Otherwise the first.
    pub fn and(self, other: Cure) -> Cure {
        match (self, other) {
            (Cure::WaitStates(one), Cure::WaitStates(other)) => Cure::WaitStates(one.max(other)),
            (Cure::Valus(one), Cure::Valus(other)) => Cure::Valus(one.max(other)),
            (Cure::WaitAlu(one), Cure::WaitAlu(other)) => Cure::WaitAlu(one.and(other)),
            (Cure::Memory(one), Cure::Memory(other)) => Cure::Memory(one.and(other)),
            _ => self,
        }
    }

    /// Whether it only keeps two instructions further apart.
    pub fn is_distance(self) -> bool {
        matches!(self, Cure::WaitStates(_) | Cure::Valus(_))
    }

    pub fn is_of_sort(self, other: Cure) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }

    /// What is still needed once `given` stands within the window, if anything is.
    pub(super) fn less(self, given: Cure) -> Option<Cure> {
        let rest = |need: u8, has: u8| (need > has).then(|| need - has);
        match (self, given) {
            (Cure::WaitStates(need), Cure::WaitStates(has)) => {
                rest(need, has).map(Cure::WaitStates)
            }
            (Cure::Valus(need), Cure::Valus(has)) => rest(need, has).map(Cure::Valus),
            (Cure::WaitAlu(need), Cure::WaitAlu(has)) if has.meets(need) => None,
            _ => Some(self),
        }
    }

    /// What a padding instruction provides.
    pub fn given_by(inst: &Inst, target: Target) -> Cure {
        let traits = inst.op.timing.traits;
        if traits.contains(Traits::NOP) {
            Cure::WaitStates(inst.nop_wait_states(target.generation))
        } else if traits.contains(Traits::WAIT_ALU) {
            Cure::WaitAlu(AluWait::of(inst))
        } else if traits.contains(Traits::V_NOP) {
            Cure::Valus(1)
        } else {
            Cure::None
        }
    }

    /// The one padding instruction that provides it, if there is one.
    pub fn inst(self, target: Target) -> Option<Inst> {
        match self {
            Cure::WaitStates(count) => Inst::nop(target, count),
            Cure::WaitAlu(wait) => Inst::alu_wait(target, wait),
            Cure::Memory(_) | Cure::Valus(_) | Cure::None => None,
        }
    }

    /// The instructions that provide it, of whatever sort.
    pub fn insts(self, target: Target) -> Vec<Inst> {
        match self {
            Cure::WaitStates(count) => {
                let given = (0..count).step_by(Inst::LONGEST_NOP.into());
                let nop = |given: u8| Inst::nop(target, Inst::LONGEST_NOP.min(count - given));
                given.filter_map(nop).collect()
            }
            Cure::WaitAlu(wait) => Vec::from_iter(Inst::alu_wait(target, wait)),
            Cure::Memory(wait) => wait.insts(target),
            Cure::Valus(count) => (0..count).filter_map(|_| Inst::vector_nop(target)).collect(),
            Cure::None => Vec::new(),
        }
    }
}

/// An edit that ends a hazard.
#[derive(Debug)]
pub enum Padding {
    /// Replaces the padding just above the instruction at risk, so that the code does not grow.
    Strengthen(InstId, Inst),
    Insert(Place, Inst),
}

impl Hazard {
    /// The padding that ends it, or `None` if there is none that the optimizer may put there.
    pub fn padding(&self, code: &Code, target: Target) -> Option<Padding> {
        let mut place = match self.then {
            None => Place::End(code.flow.last()),
            // The wait is owed by the block that runs into the label.
            Some(id) if code.inst(id).class() == Class::Label => {
                Place::End(BlockId::new(code.block(id).index().checked_sub(1)?))
            }
            Some(id) => Place::Before(id),
        };
        // A delay hint stays next to the instruction that it describes.
        while let Some(hint) = code.above(place)
            && code.inst(hint).class() == Class::Delay
        {
            place = Place::Before(hint);
        }

        let is_frozen = |id: InstId| code.inst(id).marks.contains(Marks::FROZEN);
        if let Some(above) = code.above(place) {
            if is_frozen(above) {
                // Nothing may come between two frozen neighbours.
                if self.then.is_some_and(is_frozen) {
                    return None;
                }
            } else if let Some(stronger) = self.cure.added_to(code.inst(above), target) {
                return Some(Padding::Strengthen(above, stronger));
            }
        }
        Some(Padding::Insert(place, self.cure.inst(target)?))
    }
}

impl Cure {
    fn added_to(self, padding: &Inst, target: Target) -> Option<Inst> {
        let both = match (Cure::given_by(padding, target), self) {
            (Cure::WaitStates(has), Cure::WaitStates(more)) => Cure::WaitStates(has + more),
            (Cure::WaitAlu(has), Cure::WaitAlu(more)) if !has.meets(more) => {
                Cure::WaitAlu(has.and(more))
            }
            _ => return None,
        };
        both.inst(target)
    }
}
