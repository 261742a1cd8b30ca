//! Tells a return from a tail call.
//!
//! Both are an `s_setpc_b64`. It is a return only if on every path it gets the value that
//! `s[30:31]` had at the entry, so this follows the places that must hold that value: SGPRs, and
//! the lanes of VGPRs that it is spilled to. A value that comes back from memory is not followed.

use smallvec::SmallVec;

use super::Flow;
use crate::isa::{Class, Inst, Lane, LaneMove, Marks, Reg, Target, Unit, UnitSet, Value, mnemonic};

/// A callee gives its results in `v0` to `v31`.
const RESULT_VGPRS: Reg = Reg::new(Unit::V0, 32);
/// The SGPRs below this one are a callee's arguments and its link.
const FIRST_KEPT_SGPR: u16 = 32;
/// How many lanes are followed for each half of the address. Compilers use one.
const MAX_LANES: usize = 4;

impl Inst {
    /// Whether control may go from here to another function for good, or back to the caller.
    pub fn leaves(&self) -> bool {
        matches!(self.class(), Class::Branch | Class::CondBranch | Class::Jump)
            && self.label.is_none()
    }

    /// Whether it is a call that does not link through `s[30:31]`, and so follows no convention
    /// that is known.
    pub fn is_private_call(&self) -> bool {
        self.class() == Class::Call && self.operands[0].reg() != Some(Reg::LINK)
    }

    /// The pair through which it jumps out of the function.
    fn jumps_out_through(&self) -> Option<Reg> {
        let is_indirect = self.leaves() && mnemonic::sets_pc(self.op.name);
        if is_indirect { self.operands[0].reg() } else { None }
    }
}

/// Which of a function's jumps are returns. It is said in terms that outlast a rewrite, which may
/// have a jump read the same value from another pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    None,
    /// Every jump through `s[30:31]`. Some other jump may be a tail call.
    ThroughLink,
    /// Every jump out through a pair of registers.
    All,
}

impl Returns {
    /// Of a function that was called, and so not of a kernel.
    pub fn of(insts: &[Inst], target: Target) -> Returns {
        if !insts.iter().any(|inst| inst.jumps_out_through().is_some()) {
            return Returns::None;
        }
        let flow = Flow::new(insts);
        // The places only get fewer as the solver goes on, so a jump that fails stays failed.
        let mut link_is_tail_call = false;
        let mut other_is_tail_call = false;
        let run = |block, holders: &mut Holders| {
            for inst in &insts[flow.range(block)] {
                match inst.jumps_out_through() {
                    Some(pair) if holders.is_in(pair) => {}
                    Some(Reg::LINK) => link_is_tail_call = true,
                    Some(_) => other_is_tail_call = true,
                    None => holders.follow(inst, target),
                }
            }
        };
        flow.solve_forward(Holders::at_entry(), run, Holders::meet);
        if link_is_tail_call {
            Returns::None
        } else if other_is_tail_call {
            Returns::ThroughLink
        } else {
            Returns::All
        }
    }

    pub fn includes(self, inst: &Inst) -> bool {
        match (self, inst.jumps_out_through()) {
            (Returns::None, _) | (_, None) => false,
            (Returns::ThroughLink, Some(pair)) => pair == Reg::LINK,
            (Returns::All, Some(_)) => true,
        }
    }
}

/// The places that surely hold the two halves of the return address.
#[derive(Clone, PartialEq)]
struct Holders {
    low: Places,
    high: Places,
}

impl Holders {
    fn at_entry() -> Holders {
        let only = |unit| Places { sgprs: UnitSet::of(unit), lanes: SmallVec::new() };
        Holders { low: only(Reg::LINK.unit(0)), high: only(Reg::LINK.unit(1)) }
    }

    fn is_in(&self, pair: Reg) -> bool {
        self.low.sgprs.contains(pair.unit(0)) && self.high.sgprs.contains(pair.unit(1))
    }

    fn follow(&mut self, inst: &Inst, target: Target) {
        self.low.follow(inst, target);
        self.high.follow(inst, target);
    }

    /// Keeps what holds on another path too. True if anything went.
    fn meet(&mut self, other: &Holders) -> bool {
        let before = self.clone();
        self.low.meet(&other.low);
        self.high.meet(&other.high);
        *self != before
    }
}

/// The places that surely hold one word.
#[derive(Clone, Default, PartialEq)]
struct Places {
    sgprs: UnitSet,
    lanes: SmallVec<[Lane; MAX_LANES]>,
}

impl Places {
    fn meet(&mut self, other: &Places) {
        self.sgprs &= other.sgprs;
        self.lanes.retain(|lane| other.lanes.contains(lane));
    }

    fn follow(&mut self, inst: &Inst, target: Target) {
        if inst.is_barrier(target) || inst.is_private_call() || inst.class() == Class::Trap {
            *self = Places::default();
        } else if inst.class() == Class::Call {
            // The code relies on the callee to leave alone whatever it keeps the address in. But a
            // callee may well put another address in the place of an argument or a result.
            self.sgprs -= UnitSet::below(FIRST_KEPT_SGPR);
            self.forget_lanes_of(RESULT_VGPRS);
        } else if let Some(lane_move) = LaneMove::of(inst, target) {
            self.follow_lane_move(lane_move);
        } else {
            self.sgprs = (self.sgprs - inst.writes) | self.copies_made_by(inst);
            if inst.marks.contains(Marks::INDEXED) {
                self.lanes.clear();
            }
            let results = inst.operands.iter().filter(|operand| operand.is_written());
            for reg in results.filter_map(|operand| operand.reg()) {
                self.forget_lanes_of(reg);
            }
        }
    }

    fn follow_lane_move(&mut self, lane_move: LaneMove) {
        match lane_move {
            LaneMove::Read { to, from } if self.lanes.contains(&from) => {
                self.sgprs |= UnitSet::of(to);
            }
            LaneMove::Read { to, .. } => self.sgprs -= UnitSet::of(to),
            LaneMove::Write { to, from } => {
                self.lanes.retain(|lane| *lane != to);
                let is_spill = from.reg().is_some_and(|reg| self.sgprs.contains(reg.first));
                if is_spill && self.lanes.len() < MAX_LANES {
                    self.lanes.push(to);
                }
            }
        }
    }

    fn forget_lanes_of(&mut self, reg: Reg) {
        self.lanes.retain(|lane| !reg.overlaps(Reg::single(lane.vgpr)));
    }

    /// The SGPRs into which a scalar move copies the word.
    fn copies_made_by(&self, inst: &Inst) -> UnitSet {
        if !inst.op.is_scalar_move() {
            return UnitSet::EMPTY;
        }
        let (Value::Reg(to), Value::Reg(from)) = (inst.operands[0].value, inst.operands[1].value)
        else {
            return UnitSet::EMPTY;
        };
        let copies = to.units().zip(from.units());
        copies.filter(|&(_, from)| self.sgprs.contains(from)).map(|(to, _)| to).collect()
    }
}
