//! What `optimize` gives back.

use serde::{Deserialize, Serialize};

use crate::isa::{Class, Format, Inst};
use crate::listing::is_gap;

/// An optimized listing, and what happened to each of its functions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Optimized {
    pub text: String,
    pub functions: Vec<Outcome>,
    /// Each begins with the line that it is about, if it is about one.
    pub warnings: Vec<String>,
}

/// What happened to one function.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    pub name: String,
    /// The processor.
    pub target: String,
    pub status: Status,
    /// Why the function, or a part of it, was left as it was.
    pub reason: Option<String>,
    pub before: Counts,
    pub after: Counts,
    /// Of an amdhsa kernel with a descriptor.
    #[serde(default)]
    pub waves: Option<Waves>,
    /// How many of the instructions removed were inside loops.
    pub removed_in_loops: usize,
    /// A rewrite was given up for want of a register that [`crate::Options::spend_registers`] would
    /// give.
    #[serde(default)]
    pub lacked_registers: bool,
    #[serde(skip)]
    pub rewrites: Vec<Rewrite>,
    #[serde(skip)]
    pub(crate) remarks: Vec<Remark>,
}

/// Why a pass left alone something that it found.
#[derive(Clone, Debug)]
pub(crate) struct Remark {
    pub line: u32,
    pub pass: &'static str,
    pub reason: &'static str,
}

impl Outcome {
    /// Notes that the function stays as it was after all.
    pub(crate) fn keep_input(&mut self, status: Status, reason: &str) {
        (self.status, self.reason) = (status, Some(reason.to_owned()));
        (self.after, self.removed_in_loops) = (self.before, 0);
        self.waves = self.waves.map(|waves| Waves { after: waves.before, ..waves });
        self.rewrites.clear();
    }
}

/// How many waves of a kernel fit on one SIMD, by what its listing declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Waves {
    pub before: u32,
    pub after: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    Optimized,
    Unchanged,
    /// It holds something unsupported.
    Skipped,
    /// The result could not be proved, which is a bug here. The input was kept.
    Unproved,
}

/// The size of some code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Counts {
    pub instructions: usize,
    pub scalar_alu: usize,
    pub scalar_moves: usize,
    /// Every `v_*` instruction. A dual issue is one.
    #[serde(default)]
    pub vector_alu: usize,
    pub bytes: usize,
}

impl Counts {
    pub(crate) fn of<'a>(insts: impl IntoIterator<Item = &'a Inst>) -> Counts {
        let mut counts = Counts::default();
        for inst in insts.into_iter().filter(|inst| inst.class() != Class::Label && !is_gap(inst)) {
            let scalar_alu =
                matches!(inst.op.format, Format::Sop | Format::Sopk) && inst.class() != Class::Wait;
            counts.instructions += 1;
            counts.scalar_alu += usize::from(scalar_alu);
            counts.scalar_moves += usize::from(inst.op.is_scalar_move());
            counts.vector_alu += usize::from(inst.class() == Class::Vector);
            counts.bytes += usize::from(inst.size);
        }
        counts
    }
}

/// One step of a pass, at one line of the input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rewrite {
    pub line: u32,
    pub pass: &'static str,
    pub removed: Option<String>,
    pub added: Vec<String>,
}
