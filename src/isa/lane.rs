//! Moves between an SGPR and one lane of a VGPR, which is how compilers spill SGPRs.

use super::{Class, Inst, Marks, Target, Unit, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lane {
    pub vgpr: Unit,
    pub index: u8,
}

/// `v_readlane_b32` or `v_writelane_b32` of a lane that is known. Both ignore `exec`.
#[derive(Clone, Copy, Debug)]
pub enum LaneMove {
    Read {
        to: Unit,
        from: Lane,
    },
    /// From one scalar register or a constant.
    Write {
        to: Lane,
        from: Value,
    },
}

impl LaneMove {
    pub fn of(inst: &Inst, target: Target) -> Option<LaneMove> {
        // The two are the only vector opcodes that do not read `exec`.
        let is_lane_move = inst.class() == Class::Vector && !inst.op.reads.contains(Unit::EXEC_LO);
        if !is_lane_move || inst.marks.intersects(Marks::FROZEN | Marks::INDEXED) {
            return None;
        }
        let [to, from, index] = inst.operands.as_slice() else { return None };
        // The hardware may take a higher index modulo the wave size.
        let index = index.value.bits().filter(|&index| index < target.lanes.into())? as u8;
        let lane_of = |value: Value| {
            let vgpr = value.reg().filter(|reg| !reg.is_scalar())?;
            Some(Lane { vgpr: vgpr.first, index })
        };
        match (lane_of(to.value), from.value) {
            (None, from) => Some(LaneMove::Read { to: to.reg()?.first, from: lane_of(from)? }),
            (Some(to), from @ (Value::Reg(_) | Value::Const(_))) => {
                Some(LaneMove::Write { to, from })
            }
            (Some(_), _) => None,
        }
    }

    pub fn lane(self) -> Lane {
        match self {
            LaneMove::Read { from: lane, .. } | LaneMove::Write { to: lane, .. } => lane,
        }
    }
}

impl Inst {
    /// Whether it copies some lane of a VGPR, known or not, into a scalar register.
    pub fn is_lane_read(&self) -> bool {
        matches!(self.op.name, "v_readlane_b32" | "v_readfirstlane_b32")
    }
}
