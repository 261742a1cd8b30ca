//! The passes that go by what the active lanes of vector registers hold.

pub mod detours;
pub mod encodings;
pub mod vector_moves;
pub mod vector_pair;

use smallvec::SmallVec;

use crate::cfg::InstId;
use crate::edit::Change;
use crate::ir::{Ssa, ValueId};
use crate::isa::{Inst, Reg};

/// An instruction, or one half of a dual issue, of whose results only a vector register is read.
#[derive(Clone, Copy)]
pub struct Writer {
    id: InstId,
    /// Its place among [`Inst::issues`].
    issue: usize,
    reg: Reg,
}

impl Writer {
    pub fn all(ssa: &Ssa, id: InstId) -> SmallVec<[Writer; 2]> {
        let inst = ssa.inst(id);
        let is_read_mask = |value| ssa.unit(value).is_scalar() && ssa.is_read(value);
        if !ssa.computes_lanes(inst) || ssa.graph.results(id).any(is_read_mask) {
            return SmallVec::new();
        }
        let mut writers = SmallVec::new();
        for (issue, half) in inst.issues().into_iter().enumerate() {
            let written = half.operands.iter().filter(|operand| operand.is_written());
            let mut vectors = written.filter_map(|it| it.reg()).filter(|reg| !reg.is_scalar());
            if let (Some(reg), None) = (vectors.next(), vectors.next()) {
                writers.push(Writer { id, issue, reg });
            }
        }
        writers
    }

    pub fn results(self, ssa: &Ssa) -> SmallVec<[ValueId; 2]> {
        self.reg.units().filter_map(|unit| ssa.result_in(self.id, unit)).collect()
    }

    /// The change that takes it out of the code, and leaves the other half if there is one.
    pub fn removal(self, ssa: &Ssa) -> Option<Change> {
        match ssa.inst(self.id).issues()[..] {
            [first, second] => {
                let other = if self.issue == 0 { second } else { first };
                Some(Change::Replace(self.id, Inst::alone(ssa.target, other)?))
            }
            _ => Some(Change::Delete(self.id)),
        }
    }
}
