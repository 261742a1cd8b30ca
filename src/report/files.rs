//! Numbered registers, as the reports count them.

pub use crate::isa::RegFile;
use crate::isa::{Inst, RegSet, Target};

/// How many registers are live, by [`RegFile::index`].
pub type LiveCounts = [u16; 3];

/// The numbered registers that the code names.
pub fn named_registers(insts: &[Inst], target: Target) -> RegSet {
    let regs = insts.iter().flat_map(|inst| &inst.operands).filter_map(|operand| operand.reg());
    let mut named: RegSet = regs.flat_map(|reg| reg.units()).collect();
    named.scalars &= target.sgprs();
    named
}
