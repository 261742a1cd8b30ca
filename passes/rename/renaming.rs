//! A plan to move some webs to other registers together.
//!
//! A web fits where each of its values finds its new unit free for as long as it lives, or holding
//! the same term: two equal values may share a register.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::web::{OperandRef, Web};
use crate::algebra::Term;
use crate::cfg::InstId;
use crate::edit::{Change, Editor, Obstacle};
use crate::ir::{Span, Ssa, ValueId};
use crate::isa::{Inst, Reg, Unit, Value};

/// How many units a web moves up by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shift(i16);

impl Shift {
    pub fn between(from: Unit, to: Unit) -> Shift {
        Shift(to.0 as i16 - from.0 as i16)
    }

    pub fn is_zero(self) -> bool {
        self.0 == 0
    }

    pub fn of(self, unit: Unit) -> Option<Unit> {
        let is_alike =
            |new: &Unit| new.is_scalar() == unit.is_scalar() && new.index() < Unit::COUNT;
        unit.0.checked_add_signed(self.0).map(Unit).filter(is_alike)
    }
}

/// What a value's own write gave it. Two vector values that agree in that may still differ in the
/// lanes that they keep, which the editor will find.
pub fn word(editor: &Editor, value: ValueId) -> Term {
    editor.terms.top_layer(editor.ssa.term(value))
}

/// Where a moved value will be live.
struct NewRange {
    unit: Unit,
    span: Span,
    term: Term,
}

#[derive(Default)]
pub struct Renaming {
    /// The webs that leave their registers, each with its shift once that is chosen.
    webs: Vec<(Web, Option<Shift>)>,
    new_ranges: Vec<NewRange>,
}

impl Renaming {
    /// Takes a web out of its registers, and gives the number by which to place it again.
    pub fn lift(&mut self, web: Web) -> usize {
        self.webs.push((web, None));
        self.webs.len() - 1
    }

    pub fn has_lifted(&self, value: ValueId) -> bool {
        self.webs.iter().any(|(web, _)| web.contains(value))
    }

    /// Places a lifted web so far from where it was, or says what is in the way.
    pub fn place(&mut self, editor: &Editor, number: usize, shift: Shift) -> Result<(), Obstacle> {
        let (ssa, (web, _)) = (&editor.ssa, &self.webs[number]);
        if shift.0 % i16::from(web.alignment) != 0 {
            return Err(Obstacle::Foreign);
        }
        let mut new_ranges = Vec::new();
        for &value in &web.values {
            let unit = shift.of(ssa.unit(value)).ok_or(Obstacle::Foreign)?;
            let term = word(editor, value);
            let tolerates = |other| word(editor, other) == term || self.has_lifted(other);
            for span in ssa.live_range(value) {
                if let Some(obstacle) = editor.obstacle(unit, &[span], tolerates) {
                    return Err(obstacle);
                }
                let clashes =
                    |it: &NewRange| it.unit == unit && it.term != term && it.span.overlaps(span);
                if !ssa.budget.spend(1 + self.new_ranges.len() / 16)
                    || self.new_ranges.iter().any(clashes)
                {
                    return Err(Obstacle::Foreign);
                }
                new_ranges.push(NewRange { unit, span, term });
            }
        }
        self.new_ranges.append(&mut new_ranges);
        self.webs[number].1 = Some(shift);
        Ok(())
    }

    /// Places a lifted web as low in its file as it fits.
    pub fn place_anywhere(&mut self, editor: &Editor, number: usize) -> Option<()> {
        let taken = self.webs[number].0.units(&editor.ssa);
        let lowest = taken.iter().next()?;
        let units = editor.spare_like(lowest);
        let stays_inside = |shift: &Shift| {
            taken.iter().all(|unit| shift.of(unit).is_some_and(|unit| units.contains(unit)))
        };
        let mut shifts = units.iter().map(|to| Shift::between(lowest, to)).filter(stays_inside);
        shifts
            .find(|&shift| !shift.is_zero() && self.place(editor, number, shift).is_ok())
            .map(drop)
    }

    /// The instructions that name the webs, with their new registers. All must have been placed.
    pub fn renamed(&self, ssa: &Ssa) -> Option<IndexMap<InstId, Inst, FxBuildHasher>> {
        let mut changed = IndexMap::<_, SmallVec<[(usize, Value); 2]>, FxBuildHasher>::default();
        for (web, shift) in &self.webs {
            let shift = (*shift)?;
            if shift.is_zero() {
                continue;
            }
            for &OperandRef { id, index } in &web.operands {
                let old = ssa.inst(id).operands[index].reg()?;
                let new = Reg::new(shift.of(old.first)?, old.count);
                changed.entry(id).or_default().push((index, Value::Reg(new)));
            }
        }
        let rename = |(id, operands): (InstId, SmallVec<_>)| {
            Some((id, ssa.inst(id).with(ssa.target, &operands)?))
        };
        changed.into_iter().map(rename).collect()
    }
}

/// The changes for some renamed instructions. A copy whose sides now share a register goes.
pub fn changes(ssa: &Ssa, renamed: IndexMap<InstId, Inst, FxBuildHasher>) -> Vec<Change> {
    let change = |(id, inst): (InstId, Inst)| {
        if (ssa.is_move(id) || ssa.is_vector_move(id))
            && inst.operands[0].value == inst.operands[1].value
        {
            Change::Delete(id)
        } else {
            Change::Rewrite(id, inst)
        }
    };
    renamed.into_iter().map(change).collect()
}
