//! The text of one instruction.

use crate::isa::{Inst, Target};

/// What is wrong with a statement, and at which of its bytes.
#[derive(Debug)]
pub struct Fault {
    pub offset: usize,
    pub message: String,
}

/// Parses a statement that has no label or comment. An unknown mnemonic or form gives an
/// instruction of class `Unknown`. `vgpr_msb` is the setting of `s_set_vgpr_msb` in force.
pub fn parse_inst(_text: &str, _target: Target, _vgpr_msb: u8) -> Result<Inst, Fault> {
    todo!()
}

/// The instruction as LLVM would print it.
pub fn print_inst(_inst: &Inst, _target: Target) -> String {
    todo!()
}
