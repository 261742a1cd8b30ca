//! A web: the values that can only change their registers together.
//!
//! Those are the values that meet in a phi, the parts of a tuple, the two sides of a tied operand,
//! and a vector write with the value whose other lanes it keeps.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::cfg::InstId;
use crate::ir::{Budget, Origin, Role, Ssa, User, ValueId};
use crate::isa::{Class, LaneMove, Marks, Reg, RegSet, UnitSet};

/// A web with more values than this stays where it is.
const MAX_VALUES: usize = 256;

/// One operand of one instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OperandRef {
    pub id: InstId,
    pub index: usize,
}

#[derive(Clone)]
pub struct Web {
    pub values: IndexSet<ValueId, FxBuildHasher>,
    /// The operands that name them.
    pub operands: IndexSet<OperandRef, FxBuildHasher>,
    /// It can move by multiples of this many units.
    pub alignment: u8,
    /// Without them it is smaller, but may share an operand with another web.
    takes_idle_reads: bool,
}

impl Web {
    /// The web of a value, unless something ties it to its registers.
    pub fn of(ssa: &Ssa, value: ValueId) -> Option<Web> {
        if !is_movable(ssa, value) {
            return None;
        }
        let mut web = Web { takes_idle_reads: false, ..Web::seed(value) };
        web.grow(ssa, MAX_VALUES, &ssa.budget)?;
        Some(web)
    }

    pub fn seed(value: ValueId) -> Web {
        Web {
            values: IndexSet::from_iter([value]),
            operands: IndexSet::default(),
            alignment: 1,
            takes_idle_reads: true,
        }
    }

    /// Takes in all that belongs to its values. `None`, with a part taken in, if that cannot move.
    pub fn grow(&mut self, ssa: &Ssa, max_values: usize, budget: &Budget) -> Option<()> {
        let mut next = 0;
        while let Some(&value) = self.values.get_index(next) {
            next += 1;
            let steps = 1 + ssa.graph.def(value).use_count as usize;
            if self.values.len() > max_values || !is_movable(ssa, value) || !budget.spend(steps) {
                return None;
            }
            match ssa.maker(value) {
                Some(id) => {
                    self.add_operand(ssa, written_operand(ssa, id, value)?)?;
                    let kept = ssa.graph.inputs(id).filter(|it| it.role == Role::Kept);
                    let olds = kept.map(|input| input.value);
                    self.values.extend(olds.filter(|&old| ssa.unit(old) == ssa.unit(value)));
                }
                None => {
                    self.values.extend(ssa.graph.inputs_of(User::Value(value)).map(|it| it.value))
                }
            }
            for found in ssa.graph.uses(value) {
                match (found.user, found.role) {
                    (User::Inst(id), Role::Operand(index)) => {
                        self.add_operand(ssa, OperandRef { id, index: index.into() })?;
                    }
                    (User::Inst(id), Role::Kept) => {
                        self.values.insert(ssa.result_in(id, ssa.unit(value))?);
                    }
                    (User::Value(phi), Role::Incoming(_)) => drop(self.values.insert(phi)),
                    // It is read without being named, or a call may pass it through.
                    _ => return None,
                }
            }
        }
        Some(())
    }

    fn add_operand(&mut self, ssa: &Ssa, operand: OperandRef) -> Option<()> {
        let OperandRef { id, index } = operand;
        let inst = ssa.inst(id);
        // The registers of a call or a jump decide which convention it follows.
        if inst.marks.contains(Marks::FROZEN)
            || !inst.can_rename(index)
            || matches!(inst.class(), Class::Call | Class::Jump)
        {
            return None;
        }
        let (named, reg) = (&inst.operands[index], inst.operands[index].reg()?);
        let is_new = self.operands.insert(operand);
        let is_vector = ssa.tracked.vectors.contains(reg.first);
        if is_vector && (ssa.tracked.pins_vectors_of(inst) || !ssa.tracked.has_all_vectors_of(inst))
        {
            return None;
        }
        // The VGPR of a spill has no values, as each of its lanes has its own.
        if is_new
            && (reg.is_scalar() || is_vector)
            && (reg.count > 1 || named.is_read() && named.is_written())
        {
            self.alignment = self.alignment.max(ssa.target.alignment(reg) as u8);
            let read = ssa.graph.inputs(id).filter(|it| it.role == Role::Operand(index as u8));
            let needed = read.filter(|&input| self.takes_idle_reads || !ssa.is_idle(input));
            self.values.extend(needed.map(|input| input.value).collect::<SmallVec<[_; 4]>>());
            if named.is_written() {
                self.values.extend(reg.units().filter_map(|unit| ssa.result_in(id, unit)));
            }
        }
        Some(())
    }

    pub fn contains(&self, value: ValueId) -> bool {
        self.values.contains(&value)
    }

    pub fn units(&self, ssa: &Ssa) -> RegSet {
        self.values.iter().map(|&value| ssa.unit(value)).collect()
    }
}

/// What comes from outside the function, or lies in a register with a purpose, stays there.
fn is_movable(ssa: &Ssa, value: ValueId) -> bool {
    let def = ssa.graph.def(value);
    let is_ordinary = (ssa.target.sgprs() | UnitSet::VCC).contains(def.unit)
        || ssa.tracked.vectors.contains(def.unit)
        || ssa.tracked.lane(def.unit).is_some();
    is_ordinary && matches!(def.origin, Origin::Result(_) | Origin::Phi(_))
}

fn written_operand(ssa: &Ssa, id: InstId, value: ValueId) -> Option<OperandRef> {
    let (inst, unit) = (ssa.inst(id), ssa.unit(value));
    if let Some(LaneMove::Write { .. }) = LaneMove::of(inst, ssa.target) {
        return Some(OperandRef { id, index: 0 });
    }
    let index = inst.operands.iter().position(|operand| {
        operand.is_written() && operand.reg().is_some_and(|reg| reg.overlaps(Reg::single(unit)))
    })?;
    Some(OperandRef { id, index })
}
