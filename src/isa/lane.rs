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
        // Nearly every other vector instruction reads `exec`.
        if inst.class() != Class::Vector
            || inst.reads.contains(Unit::EXEC_LO) && inst.operands.len() != 3
        {
            return None;
        }
        let reads = inst.op.name == "v_readlane_b32";
        if !reads && inst.op.name != "v_writelane_b32"
            || inst.marks.intersects(Marks::FROZEN | Marks::INDEXED)
        {
            return None;
        }
        let [to, from, index] = inst.operands.as_slice() else { return None };
        let index = index.value.bits().filter(|&index| index < target.lanes.into())? as u8;
        let lane = |value: Value| {
            value.reg().filter(|reg| !reg.is_scalar()).map(|reg| Lane { vgpr: reg.first, index })
        };
        match from.value {
            _ if reads => Some(LaneMove::Read { to: to.reg()?.first, from: lane(from.value)? }),
            Value::Reg(_) | Value::Const(_) => {
                Some(LaneMove::Write { to: lane(to.value)?, from: from.value })
            }
            _ => None,
        }
    }

    pub fn lane(self) -> Lane {
        match self {
            LaneMove::Read { from: lane, .. } | LaneMove::Write { to: lane, .. } => lane,
        }
    }
}
