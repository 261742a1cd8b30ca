//! The peak and the instruction mix of each loop.

use serde::Serialize;

use super::mix::Mix;
use crate::isa::Inst;
use crate::report::files::{LiveCounts, RegFile};
use crate::report::function::ParsedFunction;

/// Of a loop, with the loops inside it.
#[derive(Clone, Debug, Serialize)]
pub struct LoopFigures {
    pub first_line: u32,
    pub last_line: u32,
    /// 1 if it is in no other.
    pub depth: u32,
    pub instructions: usize,
    pub sgpr_peak: u16,
    pub vgpr_peak: u16,
    pub agpr_peak: u16,
    pub mix: Mix,
}

impl LoopFigures {
    /// Of each loop, in the order of the text.
    pub fn all(code: &ParsedFunction, curve: &[LiveCounts]) -> Vec<LoopFigures> {
        let empty = |id| LoopFigures { depth: code.loops[id].depth, ..Self::of_block(&[], &[]) };
        let mut loops: Vec<_> = code.loops.ids().map(empty).collect();
        for block in code.flow.blocks() {
            if let Some(id) = code.loops.innermost(block) {
                let range = code.flow.range(block);
                loops[id.index()].add(&Self::of_block(&code.insts[range.clone()], &curve[range]));
            }
        }
        for id in code.loops.ids() {
            if let Some(parent) = code.loops[id].parent {
                let inner = loops[id.index()].clone();
                loops[parent.index()].add(&inner);
            }
        }
        loops.sort_by_key(|it| (it.first_line, it.depth));
        loops
    }

    pub fn peaks(&self) -> LiveCounts {
        [self.sgpr_peak, self.vgpr_peak, self.agpr_peak]
    }

    fn of_block(insts: &[Inst], curve: &[LiveCounts]) -> LoopFigures {
        let mix = Mix::of(insts);
        let peak = |file: RegFile| curve.iter().map(|it| it[file.index()]).max().unwrap_or(0);
        let lines = || insts.iter().map(|inst| inst.line);
        LoopFigures {
            first_line: lines().min().unwrap_or(u32::MAX),
            last_line: lines().max().unwrap_or(0),
            depth: 0,
            instructions: mix.total(),
            sgpr_peak: peak(RegFile::Scalar),
            vgpr_peak: peak(RegFile::Vector),
            agpr_peak: peak(RegFile::Accumulator),
            mix,
        }
    }

    fn add(&mut self, part: &LoopFigures) {
        self.first_line = self.first_line.min(part.first_line);
        self.last_line = self.last_line.max(part.last_line);
        self.instructions += part.instructions;
        self.sgpr_peak = self.sgpr_peak.max(part.sgpr_peak);
        self.vgpr_peak = self.vgpr_peak.max(part.vgpr_peak);
        self.agpr_peak = self.agpr_peak.max(part.agpr_peak);
        self.mix += part.mix;
    }
}
