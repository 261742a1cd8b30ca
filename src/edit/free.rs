//! The one way to ask whether a register is free.

use super::Editor;
use crate::ir::{Span, ValueId};
use crate::isa::{Extents, RegFile, RegSet, Unit, UnitSet};

/// Why a register is not free.
#[derive(Clone, Copy)]
pub enum Obstacle {
    /// This value is live in it, or is written to it.
    Value(ValueId),
    /// It is not the function's to write.
    Foreign,
}

impl Editor<'_> {
    /// What keeps a new value out of `unit` somewhere in `spans`. The values that it `tolerates`
    /// do not: those that are equal to the new one, or that go away in the same transaction.
    ///
    /// A memory instruction may own the register too, which the transaction will find.
    pub fn obstacle(
        &self,
        unit: Unit,
        spans: &[Span],
        tolerates: impl Fn(ValueId) -> bool,
    ) -> Option<Obstacle> {
        let tracked = &self.ssa.tracked;
        if !tracked.writable.contains(unit) && !tracked.writable_vectors.contains(unit) {
            return Some(Obstacle::Foreign);
        }
        let mut steps = 0;
        let occupants = spans.iter().flat_map(|&span| self.ssa.ranges.during(unit, span));
        let found = occupants.inspect(|_| steps += 1).find(|segment| !tolerates(segment.value));
        self.ssa.budget.spend(steps / 4);
        found.map(|segment| Obstacle::Value(segment.value))
    }

    /// The SGPRs that a value with no wish of its own may take, where they are free.
    pub fn spare_sgprs(&self) -> UnitSet {
        self.ssa.tracked.writable & self.ssa.target.sgprs()
    }

    /// The same for VGPRs, once they have values.
    pub fn spare_vgprs(&self) -> impl Iterator<Item = Unit> {
        RegFile::Vector.among(&self.ssa.tracked.writable_vectors)
    }

    /// The spare registers that can stand where `unit` does.
    pub fn spare_like(&self, unit: Unit) -> RegSet {
        match RegFile::of(unit, self.ssa.target) {
            None | Some(RegFile::Scalar) => self.spare_sgprs().into(),
            Some(file) => file.among(&self.ssa.tracked.writable_vectors).collect(),
        }
    }

    /// The registers of a file that only `--spend-registers` would make spare.
    pub fn withheld(&self, file: RegFile) -> impl Iterator<Item = Unit> {
        let (contract, code) = (self.ssa.contract, &self.ssa.code);
        let named = || *self.extents.get_or_init(|| Extents::of(code.insts(), contract.target));
        let numbers = match (contract.headroom, file) {
            _ if contract.spends_registers => 0..0,
            (Some(room), RegFile::Scalar) => named().sgprs..room.most_sgprs(named().sgprs),
            (Some(room), RegFile::Vector) => named().vgprs..room.most_vgprs(named()),
            _ => 0..0,
        };
        file.first(numbers.end).skip(numbers.start as usize)
    }

    /// Notes that a gain was given up for want of `count` more registers of a file. The summary
    /// tells of it, if `--spend-registers` would give that many.
    pub fn note_lack(&self, file: RegFile, count: u32) {
        if !self.lacks_registers.get() && self.withheld(file).count() >= count.max(1) as usize {
            self.lacks_registers.set(true);
        }
    }

    /// Whether new code may name vector registers.
    pub fn may_name_new_vectors(&self) -> bool {
        self.permits.may_name_new_vectors()
    }
}
