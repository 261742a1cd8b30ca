//! How many registers each function keeps live, and what that costs it.

mod allocation;
mod lives;
mod loops;
mod occupancy;
pub mod text;
mod trace;

use std::fmt;

use glob::Pattern;
use rayon::prelude::*;
use serde::Serialize;

use super::code::{self, Code};
use super::live::{Bank, File, Liveness};
use crate::isa::{Class, Target};
use crate::listing::Listing;
use crate::{Counts, Error, Options};
use allocation::Allocation;
pub use lives::LiveValue;
pub use loops::{Loop, Mix};
pub use occupancy::{Occupancy, Step};
pub use trace::{Lane, Trace};

/// The register pressure of one function.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pressure {
    pub(crate) file: String,
    /// As the listing spells it.
    pub name: String,
    pub(crate) demangled: String,
    /// The processor.
    pub target: String,
    #[serde(skip)]
    pub(crate) processor: Target,
    /// The check prefix of an LLVM test file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) prefix: Option<String>,
    pub(crate) wavefront_size: u8,
    pub(crate) kernel: bool,
    pub(crate) line: u32,
    /// `s0` and up, without `vcc` and the other special registers.
    pub sgpr: RegisterUse,
    /// `v0` and up.
    pub vgpr: RegisterUse,
    /// `a0` and up.
    pub agpr: RegisterUse,
    /// How many waves fit.
    pub occupancy: Occupancy,
    pub(crate) spills: Spills,
    pub(crate) size: Counts,
    pub(crate) mix: Mix,
    /// In the order of the text.
    pub(crate) loops: Vec<Loop>,
    /// Instructions whose registers can only be guessed, and gaps in an excerpt.
    pub(crate) unknown_instructions: usize,
    /// What is wrong with the function, such as a descriptor that declares too few registers.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(crate) steps: [Vec<Step>; 2],
    /// By instruction, labels included: the pressure in each file.
    #[serde(skip)]
    pub(crate) curve: Vec<[u16; 3]>,
    #[serde(rename = "listing", skip_serializing_if = "Option::is_none")]
    pub(crate) trace: Option<Trace>,
}

/// How a function uses one kind of register.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct RegisterUse {
    /// The most that are live at once.
    pub peak: u32,
    /// The first line with that many, from 1. `None` if the peak is 0.
    pub peak_line: Option<u32>,
    /// `file:line` of the source, by `.loc`.
    pub(crate) peak_source: Option<String>,
    /// As the listing declares, or else the highest that the code names, plus one.
    pub allocated: u32,
    /// The highest that the code names, plus one.
    pub(crate) used: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) longest_lived: Vec<LiveValue>,
}

/// As the listing declares them, if it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Spills {
    pub sgpr: Option<u32>,
    pub vgpr: Option<u32>,
    pub scratch_bytes: Option<u32>,
}

impl Spills {
    pub fn registers(self) -> Option<u32> {
        self.sgpr.into_iter().chain(self.vgpr).reduce(u32::saturating_add)
    }
}

impl fmt::Display for Spills {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.sgpr.unwrap_or(0), self.vgpr.unwrap_or(0)) {
            _ if self.registers().is_none() => out.write_str("-"),
            (0, 0) => out.write_str("0"),
            (sgprs, 0) => write!(out, "{sgprs}s"),
            (0, vgprs) => write!(out, "{vgprs}v"),
            (sgprs, vgprs) => write!(out, "{sgprs}s+{vgprs}v"),
        }
    }
}

/// Measures the register pressure and occupancy of each function in a listing.
///
/// ```
/// let mut options = gcnpeep::Options::default();
/// options.mcpu = Some("gfx900".into());
/// let text = "v_mov_b32 v4, 1\nv_add_u32 v7, v4, v0\nds_write_b32 v0, v7\ns_endpgm\n";
/// let function = &gcnpeep::pressure(text, &options)?[0];
/// assert_eq!((function.vgpr.peak, function.vgpr.allocated, function.occupancy.waves), (2, 8, 10));
/// # Ok::<(), gcnpeep::Error>(())
/// ```
pub fn pressure(text: &str, options: &Options) -> Result<Vec<Pressure>, Error> {
    measure(text, options, None, false)
}

/// Measures the functions that match the pattern, each with its [`Trace`] if `traced`.
pub fn measure(
    text: &str,
    options: &Options,
    only: Option<&Pattern>,
    traced: bool,
) -> Result<Vec<Pressure>, Error> {
    let listing = Listing::read(text, options)?;
    let functions = code::selected(&listing, only).into_par_iter();
    let measure = |function| {
        let pressure = Pressure::of(&Code::new(&listing, function, options)?, traced);
        // Only a diff needs the curve, and a library has too many instructions to keep them all.
        Ok(Pressure { curve: Vec::new(), ..pressure })
    };
    let measured: Vec<_> = functions.map(measure).collect();
    measured.into_iter().collect()
}

impl Pressure {
    pub(super) fn of(code: &Code, traced: bool) -> Pressure {
        let mut files: [RegisterUse; 3] = Default::default();
        let mut curve = vec![[0; 3]; code.insts.len()];
        let mut lanes = Vec::new();
        let banks = Bank::all(&code.insts, code.target);
        for banks in banks.chunk_by(|one, next| one.file == next.file) {
            let live: Vec<_> = banks.iter().map(|&bank| Liveness::new(code, bank)).collect();
            files[banks[0].file as usize] = RegisterUse::of(code, &live, &mut curve, traced);
            lanes.extend(live.iter().filter(|_| traced).flat_map(|live| trace::lanes(code, live)));
        }
        let allocation = Allocation::of(code, files.each_ref().map(|file| file.used));
        files.iter_mut().zip(allocation.counts).for_each(|(file, count)| file.allocated = count);
        let (occupancy, steps) = occupancy::of(code.target, &allocation);
        let [sgpr, vgpr, agpr] = files;
        let (function, declared) = (code.function, &code.function.declared);
        let spills = Spills {
            sgpr: declared.sgpr_spills,
            vgpr: declared.vgpr_spills,
            scratch_bytes: declared.scratch_bytes,
        };
        Pressure {
            file: String::new(),
            name: function.name.clone(),
            demangled: code::demangle(&function.name),
            target: code.target.name.into(),
            processor: code.target,
            prefix: function.prefix.clone(),
            wavefront_size: code.target.lanes,
            kernel: function.kernel,
            line: function.line,
            sgpr,
            vgpr,
            agpr,
            occupancy,
            spills,
            size: Counts::of(code.insts.iter()),
            mix: Mix::of(&code.insts),
            loops: loops::of(code, &curve),
            unknown_instructions: code
                .insts
                .iter()
                .filter(|inst| inst.class() == Class::Unknown)
                .count(),
            warnings: allocation.warnings,
            steps,
            trace: traced.then(|| Trace::new(code, &curve, lanes)),
            curve,
        }
    }

    pub(crate) fn files(&self) -> [&RegisterUse; 3] {
        [&self.sgpr, &self.vgpr, &self.agpr]
    }

    /// The files that are worth showing: AGPRs only where there are some.
    pub(super) fn files_in_use(&self) -> impl Iterator<Item = (File, &RegisterUse)> {
        let files = File::ALL.into_iter().zip(self.files());
        files.filter(|(file, usage)| {
            *file != File::Accumulator || usage.allocated.max(usage.used) > 0
        })
    }

    /// `gfx900`, or `gfx900 (GFX9)`.
    pub(super) fn processor_and_prefix(&self) -> String {
        self.prefix
            .as_ref()
            .map_or(self.target.clone(), |prefix| format!("{} ({prefix})", self.target))
    }
}

impl RegisterUse {
    /// `live` has the banks of one file, whose part of the curve this fills in.
    fn of(code: &Code, live: &[Liveness], curve: &mut [[u16; 3]], traced: bool) -> RegisterUse {
        let file = live[0].bank.file as usize;
        let counts = |at: usize| {
            let steps = live.iter().map(|live| &live.steps[at]);
            steps.fold((0, 0), |(before, after), it| {
                (before + it.before.count_ones(), after + it.after.count_ones())
            })
        };
        let (mut peak, mut peak_at) = (0, None);
        for (at, inst) in code.insts.iter().enumerate() {
            let (before, after) = counts(at);
            curve[at][file] = before.max(after) as u16;
            if before.max(after) > peak && inst.class() != Class::Label {
                (peak, peak_at) = (before.max(after), Some(at));
            }
        }
        let values = |at: usize| lives::longest_lived(code, live, at, counts(at).1 == peak);
        RegisterUse {
            peak,
            peak_line: peak_at.map(|at| code.insts[at].line),
            peak_source: peak_at.and_then(|at| code.source(at)),
            allocated: 0,
            used: live.last().map_or(0, |live| live.bank.end()),
            longest_lived: peak_at.filter(|_| traced).map_or(Vec::new(), values),
        }
    }
}
