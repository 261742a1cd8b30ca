//! What a conditional branch tests.

use super::{Class, Inst, Marks, Opcode, Reg, Table, Target, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BranchCondition {
    /// SCC, `vcc` or `exec`.
    pub tested: Reg,
    /// Whether the branch is taken when that is zero, and not when it is anything else.
    pub taken_if_zero: bool,
}

impl BranchCondition {
    pub fn on_scc(taken_if_zero: bool) -> BranchCondition {
        BranchCondition { tested: Reg::single(Unit::SCC), taken_if_zero }
    }

    pub fn inverted(self) -> BranchCondition {
        BranchCondition { taken_if_zero: !self.taken_if_zero, ..self }
    }
}

/// Each branch on a register, with the first unit of that and whether it is taken on zero.
const BRANCHES: [(&str, Unit, bool); 6] = [
    ("s_cbranch_scc0", Unit::SCC, true),
    ("s_cbranch_scc1", Unit::SCC, false),
    ("s_cbranch_vccz", Unit::VCC_LO, true),
    ("s_cbranch_vccnz", Unit::VCC_LO, false),
    ("s_cbranch_execz", Unit::EXEC_LO, true),
    ("s_cbranch_execnz", Unit::EXEC_LO, false),
];

impl Opcode {
    /// The branch on a condition, or with none, the one that is always taken.
    pub fn branch(target: Target, condition: Option<BranchCondition>) -> &'static Opcode {
        let wanted = condition.map(|it| (it.tested.first, it.taken_if_zero));
        let row = BRANCHES.iter().find(|&&(_, unit, if_zero)| Some((unit, if_zero)) == wanted);
        &Table::of(target).named(row.map_or("s_branch", |&(name, ..)| name))[0]
    }
}

impl Inst {
    /// `None` unless it is a branch on a register. Some branch on the state of a debugger.
    pub fn branch_condition(&self, target: Target) -> Option<BranchCondition> {
        if self.class() != Class::CondBranch {
            return None;
        }
        let &(_, first, taken_if_zero) =
            BRANCHES.iter().find(|(name, ..)| *name == self.op.name)?;
        let count = if first == Unit::SCC { 1 } else { target.mask_units() };
        Some(BranchCondition { tested: Reg::new(first, count), taken_if_zero })
    }

    /// A branch to the label of this one, on a condition or always.
    pub fn branching_on(&self, condition: Option<BranchCondition>, target: Target) -> Inst {
        let op = Opcode::branch(target, condition);
        let mut branch = Inst { op, size: op.size, marks: Marks::EDITED, ..self.clone() };
        branch.settle(target);
        branch
    }

    /// Whether it goes to a label of its own function, always or on a register, and may be changed.
    pub fn is_plain_branch(&self, target: Target) -> bool {
        (self.class() == Class::Branch || self.branch_condition(target).is_some())
            && self.label.is_some()
            && !self.marks.contains(Marks::FROZEN)
    }
}
