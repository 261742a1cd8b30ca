//! The peak and the instruction mix of each loop.

use std::fmt;

use serde::ser::{Serialize, Serializer};

use crate::isa::{Class, Format, Inst};
use crate::listing::is_gap;
use crate::report::code::Code;

/// A loop, with the loops inside it.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Loop {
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

impl Loop {
    fn absorb(&mut self, part: &Loop) {
        self.first_line = self.first_line.min(part.first_line);
        self.last_line = self.last_line.max(part.last_line);
        self.instructions += part.instructions;
        self.sgpr_peak = self.sgpr_peak.max(part.sgpr_peak);
        self.vgpr_peak = self.vgpr_peak.max(part.vgpr_peak);
        self.agpr_peak = self.agpr_peak.max(part.agpr_peak);
        self.mix.0.iter_mut().zip(part.mix.0).for_each(|(sum, count)| *sum += count);
    }

    pub fn peaks(&self) -> [u16; 3] {
        [self.sgpr_peak, self.vgpr_peak, self.agpr_peak]
    }

    fn of_run(insts: &[Inst], curve: &[[u16; 3]], depth: u32) -> Loop {
        let mix = Mix::of(insts);
        let peak = |file: usize| curve.iter().map(|counts| counts[file]).max().unwrap_or(0);
        Loop {
            first_line: insts.first().map_or(u32::MAX, |inst| inst.line),
            last_line: insts.last().map_or(0, |inst| inst.line),
            depth,
            instructions: mix.0.iter().sum(),
            sgpr_peak: peak(0),
            vgpr_peak: peak(1),
            agpr_peak: peak(2),
            mix,
        }
    }
}

/// The loops in the order of the text.
pub fn of(code: &Code, curve: &[[u16; 3]]) -> Vec<Loop> {
    let mut loops: Vec<_> =
        code.loops.depths().into_iter().map(|depth| Loop::of_run(&[], &[], depth)).collect();
    for node in code.paths.nodes() {
        if let Some(id) = code.paths.in_loop(node) {
            let range = code.paths.range(node);
            loops[id].absorb(&Loop::of_run(&code.insts[range.clone()], &curve[range], 0));
        }
    }
    for (id, &parent) in code.loops.parents.iter().enumerate() {
        if let Some(parent) = parent {
            let inner = loops[id].clone();
            loops[parent].absorb(&inner);
        }
    }
    loops.sort_by_key(|it| (it.first_line, it.depth));
    loops
}

#[derive(Clone, Copy)]
enum Kind {
    VectorAlu,
    Matrix,
    ScalarAlu,
    VectorMemory,
    ScalarMemory,
    Lds,
    Wait,
    Branch,
    Other,
}

/// By [`Kind`]: its key in JSON, and its name in text.
const KINDS: [(&str, &str); 9] = [
    ("vector_alu", "VALU"),
    ("matrix", "matrix"),
    ("scalar_alu", "SALU"),
    ("vector_memory", "VMEM"),
    ("scalar_memory", "SMEM"),
    ("lds", "LDS"),
    ("wait", "wait"),
    ("branch", "branch"),
    ("other", "other"),
];

/// How many instructions there are of each kind.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mix([usize; KINDS.len()]);

impl Mix {
    pub fn of(insts: &[Inst]) -> Mix {
        let mut mix = Mix::default();
        insts.iter().filter_map(kind).for_each(|kind| mix.0[kind as usize] += 1);
        mix
    }
}

fn kind(inst: &Inst) -> Option<Kind> {
    let is_matrix = || {
        ["v_mfma", "v_smfmac", "v_wmma", "v_swmmac"].iter().any(|it| inst.op.name.starts_with(it))
    };
    Some(match (inst.class(), inst.op.format) {
        (Class::Label, _) => return None,
        _ if is_gap(inst) => return None,
        (Class::Wait | Class::Padding | Class::Delay, _) => Kind::Wait,
        (Class::Branch | Class::CondBranch | Class::Jump | Class::Call, _) => Kind::Branch,
        (_, Format::Sop | Format::Sopk) => Kind::ScalarAlu,
        (_, Format::Smem) => Kind::ScalarMemory,
        (_, Format::Buffer | Format::Image | Format::Flat) => Kind::VectorMemory,
        (_, Format::Ds | Format::LdsDirect) => Kind::Lds,
        (_, Format::None | Format::Sopp | Format::Export) => Kind::Other,
        (_, Format::Vop3p) if is_matrix() => Kind::Matrix,
        _ => Kind::VectorAlu,
    })
}

impl fmt::Display for Mix {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let present = KINDS.iter().zip(self.0).filter(|&(_, count)| count > 0);
        out.write_str(
            &present
                .map(|((_, name), count)| format!("{count} {name}"))
                .collect::<Vec<_>>()
                .join(", "),
        )
    }
}

impl Serialize for Mix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(KINDS.iter().map(|(key, _)| key).zip(self.0))
    }
}
