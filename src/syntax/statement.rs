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

/// The wave size that the statement's lane masks imply, if it is valid in only one.
pub fn implied_lanes(_text: &str, _target: Target) -> Option<u8> {
    todo!()
}

/// Reads one register or tuple in any spelling: `s4`, `v[0:3]`, `vcc`, `ttmp9`, `scc`.
pub fn parse_reg(_text: &str, _target: Target) -> Result<crate::isa::Reg, Fault> {
    todo!()
}
