//! What a code object knows of its own code that its disassembly does not show.

use std::ops::Range;

use super::Declared;
use crate::isa::Os;

#[derive(Debug)]
pub struct ObjectFacts {
    pub os: Os,
    /// The wave size that the disassembler was given for code that states none.
    pub lanes: Option<u8>,
    /// In the order of the text. A stripped object has code outside them.
    pub functions: Vec<FunctionSymbol>,
}

#[derive(Debug)]
pub struct FunctionSymbol {
    pub name: String,
    /// Of the disassembly, from 1.
    pub lines: Range<u32>,
    pub is_kernel: bool,
    /// The wave size, if it is stated.
    pub lanes: Option<u8>,
    pub declared: Declared,
}

impl ObjectFacts {
    /// The function that a line of the disassembly belongs to.
    pub fn function_at(&self, line: u32) -> Option<&FunctionSymbol> {
        let index = self.functions.partition_point(|function| function.lines.end <= line);
        self.functions.get(index).filter(|function| function.lines.contains(&line))
    }
}
