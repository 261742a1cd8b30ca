//! What a conditional branch tests.

use super::{Inst, Reg, Target, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BranchCondition {
    /// SCC, `vcc` or `exec`.
    pub tested: Reg,
    /// Whether the branch is taken when that is zero, and not when it is anything else.
    pub taken_if_zero: bool,
}

impl Inst {
    /// `None` unless it is a branch on a register. Some branch on the state of a debugger.
    pub fn branch_condition(&self, target: Target) -> Option<BranchCondition> {
        let (tested, taken_if_zero) = match self.op.name {
            "s_cbranch_scc0" => (Reg::single(Unit::SCC), true),
            "s_cbranch_scc1" => (Reg::single(Unit::SCC), false),
            "s_cbranch_vccz" => (target.vcc(), true),
            "s_cbranch_vccnz" => (target.vcc(), false),
            "s_cbranch_execz" => (target.exec(), true),
            "s_cbranch_execnz" => (target.exec(), false),
            _ => return None,
        };
        Some(BranchCondition { tested, taken_if_zero })
    }
}
