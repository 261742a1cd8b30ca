//! The figures of a function that a diff compares.

use std::fmt;

use serde::Serialize;

use crate::report::pressure::Pressure;

/// One figure of a function.
pub struct Metric {
    /// In JSON.
    pub key: &'static str,
    pub name: &'static str,
    pub role: MetricRole,
    /// `None` where the listing does not say.
    value: fn(&Pressure) -> Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MetricRole {
    /// It follows from the code. Less is better.
    Size,
    /// Registers, or spills of them. Less is better.
    Registers,
    /// Scratch or LDS. Less is better.
    Memory,
    /// More is better, and a sum over functions means nothing.
    Occupancy,
}

use MetricRole::{Memory, Registers, Size};

const fn metric(
    key: &'static str,
    name: &'static str,
    role: MetricRole,
    value: fn(&Pressure) -> Option<usize>,
) -> Metric {
    Metric { key, name, role, value }
}

pub const INSTRUCTIONS: Metric =
    metric("instructions", "instructions", Size, |it| Some(it.size.instructions));
const SCALAR_ALU: Metric = metric("scalar_alu", "scalar ALU", Size, |it| Some(it.size.scalar_alu));
const SCALAR_MOVES: Metric =
    metric("scalar_moves", "scalar moves", Size, |it| Some(it.size.scalar_moves));
const BYTES: Metric = metric("bytes", "bytes", Size, |it| Some(it.size.bytes));
/// The instructions that are in some loop.
pub const LOOPS: Metric = metric("loops", "in loops", Size, |it| {
    Some(it.loops.iter().filter(|it| it.depth == 1).map(|it| it.instructions).sum())
});
pub const SGPRS: Metric =
    metric("sgprs", "SGPRs", Registers, |it| Some(it.sgpr.allocated as usize));
const VGPRS: Metric = metric("vgprs", "VGPRs", Registers, |it| Some(it.vgpr.allocated as usize));
const AGPRS: Metric = metric("agprs", "AGPRs", Registers, |it| Some(it.agpr.allocated as usize));
/// VGPRs and AGPRs, as they count towards occupancy.
pub const VECTOR_TOTAL: Metric = metric("vgprs", "VGPRs", Registers, |it| {
    Some(it.processor.total_vgprs(it.vgpr.allocated, it.agpr.allocated) as usize)
});
pub const SPILLS: Metric =
    metric("spills", "spills", Registers, |it| Some(it.spills.registers()? as usize));
pub const VGPR_SPILLS: Metric =
    metric("spills", "VGPR spills", Registers, |it| Some(it.spills.vgpr? as usize));
pub const SCRATCH: Metric =
    metric("scratch", "scratch", Memory, |it| Some(it.spills.scratch_bytes? as usize));
pub const LDS: Metric = metric("lds", "LDS", Memory, |it| {
    (it.kernel || it.occupancy.lds_bytes > 0).then_some(it.occupancy.lds_bytes as usize)
});
pub const OCCUPANCY: Metric =
    metric("occupancy", "occupancy", MetricRole::Occupancy, |it| Some(it.occupancy.waves as usize));

/// Those that reports show, in their order.
pub static METRICS: [Metric; 12] = [
    INSTRUCTIONS,
    SCALAR_ALU,
    SCALAR_MOVES,
    BYTES,
    LOOPS,
    SGPRS,
    VGPRS,
    AGPRS,
    SPILLS,
    SCRATCH,
    LDS,
    OCCUPANCY,
];

/// The same for a table that may be wider than its window.
pub static RESOURCES_FIRST: [Metric; 12] = [
    OCCUPANCY,
    VGPRS,
    AGPRS,
    SGPRS,
    SPILLS,
    SCRATCH,
    LDS,
    INSTRUCTIONS,
    LOOPS,
    BYTES,
    SCALAR_ALU,
    SCALAR_MOVES,
];

/// The order in which they decide whether a function was helped. The others come last.
const WEIGHTIEST_FIRST: [Metric; 10] =
    [OCCUPANCY, SPILLS, SCRATCH, VGPRS, AGPRS, INSTRUCTIONS, SGPRS, BYTES, LOOPS, LDS];

impl Metric {
    pub fn delta(&self, before: &Pressure, after: &Pressure) -> Option<Delta> {
        Some(Delta { before: (self.value)(before)?, after: (self.value)(after)? })
    }

    pub fn judge(&self, delta: Delta) -> Verdict {
        let more_is_better = self.role == MetricRole::Occupancy;
        if delta.after == delta.before {
            Verdict::Neither
        } else if (delta.after > delta.before) == more_is_better {
            Verdict::Helped
        } else {
            Verdict::Hurt
        }
    }

    /// 0 for the one that matters most.
    pub fn rank(&self) -> usize {
        let rank = WEIGHTIEST_FIRST.iter().position(|metric| metric.key == self.key);
        rank.unwrap_or(WEIGHTIEST_FIRST.len())
    }
}

/// What a change did to a figure, or to a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Hurt,
    Neither,
    Helped,
}

impl Verdict {
    pub fn word(self) -> Option<&'static str> {
        match self {
            Verdict::Hurt => Some("hurt"),
            Verdict::Neither => None,
            Verdict::Helped => Some("helped"),
        }
    }
}

/// A figure before and after.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Delta {
    pub before: usize,
    pub after: usize,
}

impl Delta {
    pub fn amount(self) -> i64 {
        self.after as i64 - self.before as i64
    }

    /// Infinite for a rise from 0.
    pub fn percent(self) -> f64 {
        if self.amount() == 0 { 0.0 } else { 100.0 * self.amount() as f64 / self.before as f64 }
    }

    pub fn add(&mut self, other: Delta) {
        self.before += other.before;
        self.after += other.after;
    }

    /// `-2 (-1.25%)`, or nothing.
    pub fn change(self) -> String {
        match (self.amount(), self.before) {
            (0, _) => String::new(),
            (amount, 0) => format!("{amount:+}"),
            (amount, _) => format!("{amount:+} ({:+.2}%)", self.percent()),
        }
    }
}

impl fmt::Display for Delta {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.before == self.after {
            write!(out, "{}", self.after)
        } else {
            write!(out, "{} -> {}", self.before, self.after)
        }
    }
}
