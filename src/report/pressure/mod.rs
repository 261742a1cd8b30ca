//! How many registers each function keeps live, and what that costs it.

pub(super) mod allocation;
mod annotation;
mod estimates;
mod listing_text;
mod loops;
mod mix;
mod occupancy;
mod peak;
mod slack;
pub mod text;
mod values;

use std::fmt;

use glob::Pattern;
use rayon::prelude::*;
use serde::Serialize;

use super::files::{LiveCounts, RegFile};
use super::function::ParsedFunction;
use super::live::{GuessedLiveness, Moment};
use super::names;
use crate::isa::{Class, Target};
use crate::listing::Listing;
use crate::{Counts, Error, Options};
use allocation::Allocation;
pub use annotation::{AnnotatedBlock, Annotation, Timeline};
use estimates::Estimates;
pub use loops::LoopFigures;
use mix::Mix;
use occupancy::OccupancySteps;
pub use occupancy::{Occupancy, OccupancyStep};
use peak::PeakFinder;
pub use peak::RegisterUse;
use slack::Slack;

/// How much is worked out beyond the figures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Figures,
    /// The lines of the source that made the values at each peak, and any [`Slack`].
    Sources,
    /// The longest-lived of those values too, and the [`Annotation`].
    Listing,
}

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
    /// VGPRs and AGPRs together, where they share a file and the function has both.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) vgpr_and_agpr: Option<RegisterUse>,
    /// How many waves fit.
    pub occupancy: Occupancy,
    pub(crate) slack: Option<Slack>,
    pub(crate) spills: Spills,
    pub(crate) size: Counts,
    pub(crate) mix: Mix,
    /// In the order of the text.
    pub(crate) loops: Vec<LoopFigures>,
    /// Instructions whose registers can only be guessed, and gaps in an excerpt.
    pub(crate) unknown_instructions: usize,
    pub(crate) estimates: Estimates,
    /// What is wrong with the function, such as a descriptor that declares too few registers.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(crate) steps: OccupancySteps,
    #[serde(rename = "listing", skip_serializing_if = "Option::is_none")]
    pub(crate) annotation: Option<Annotation>,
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
    measure(&Listing::read(text, options)?, options, None, Depth::Sources)
}

/// Measures the functions that match the pattern.
pub fn measure(
    listing: &Listing,
    options: &Options,
    only: Option<&Pattern>,
    depth: Depth,
) -> Result<Vec<Pressure>, Error> {
    let measure = |function| {
        let code = ParsedFunction::new(listing, function, options)?;
        let mut pressure = Measured::of(&code, options, depth).pressure;
        if depth != Depth::Figures {
            pressure.slack = Slack::of(listing, function, &pressure, options)?;
        }
        Ok(pressure)
    };
    // Collected twice, so that the error is that of the first function at fault.
    let measured: Vec<_> = names::selected(listing, only).into_par_iter().map(measure).collect();
    measured.into_iter().collect()
}

/// A function's figures, with what a diff shows beside its lines.
pub(super) struct Measured {
    pub pressure: Pressure,
    /// By instruction, labels included: the larger of the counts before and after it.
    pub curve: Vec<LiveCounts>,
}

impl Measured {
    pub fn of(code: &ParsedFunction, options: &Options, depth: Depth) -> Measured {
        let (function, target) = (code.function, code.target);
        let live = GuessedLiveness::new(code);
        let counts = live.counts(code.insts.len());
        let at_instruction = |at: usize| {
            let [before, after] =
                [Moment::before(at), Moment::after(at)].map(|it| counts[it.index()]);
            std::array::from_fn(|file| before[file].max(after[file]))
        };
        let curve: Vec<LiveCounts> = (0..code.insts.len()).map(at_instruction).collect();

        let launch = options.launch_of(&function.name);
        let used = RegFile::ALL.map(|file| file.extent(&live.accesses.named));
        let allocation = Allocation::of(code, used, launch);
        let finder = PeakFinder { code, live: &live, counts: &counts, depth };
        let [sgpr, vgpr, agpr] = RegFile::ALL.map(|file| RegisterUse {
            allocated: allocation.counts[file.index()],
            used: used[file.index()],
            ..finder.peak(&[file])
        });
        let vgpr_and_agpr = (target.has_unified_vgprs() && agpr.used > 0).then(|| RegisterUse {
            allocated: allocation.vector_total,
            used: target.total_vgprs(vgpr.used, agpr.used),
            ..finder.peak(&[RegFile::Vector, RegFile::Accumulator])
        });
        let occupancy = Occupancy::of(target, &allocation);

        let declared = &function.declared;
        let unknown = code.insts.iter().filter(|inst| inst.class() == Class::Unknown);
        let pressure = Pressure {
            file: String::new(),
            name: function.name.clone(),
            demangled: names::demangle(&function.name),
            target: target.name.into(),
            processor: target,
            prefix: function.prefix.clone(),
            wavefront_size: target.lanes,
            kernel: function.kernel,
            line: function.line,
            sgpr,
            vgpr,
            agpr,
            vgpr_and_agpr,
            estimates: Estimates::of(code, launch, &occupancy),
            occupancy,
            slack: None,
            spills: Spills {
                sgpr: declared.sgpr_spills,
                vgpr: declared.vgpr_spills,
                scratch_bytes: declared.scratch_bytes,
            },
            size: Counts::of(code.insts.iter()),
            mix: Mix::of(&code.insts),
            loops: LoopFigures::all(code, &curve),
            unknown_instructions: unknown.count(),
            steps: OccupancySteps::of(target, &allocation.given),
            warnings: allocation.warnings,
            annotation: (depth == Depth::Listing).then(|| Annotation::new(code, &live, &curve)),
        };
        Measured { pressure, curve }
    }
}

impl Pressure {
    pub(crate) fn files(&self) -> [&RegisterUse; 3] {
        [&self.sgpr, &self.vgpr, &self.agpr]
    }

    /// The files that are worth showing: AGPRs only where there are some.
    pub(super) fn files_in_use(&self) -> impl Iterator<Item = (RegFile, &RegisterUse)> {
        let files = RegFile::ALL.into_iter().zip(self.files());
        files.filter(|&(file, _)| file != RegFile::Accumulator || self.has_agprs())
    }

    pub(super) fn has_agprs(&self) -> bool {
        self.agpr.allocated.max(self.agpr.used) > 0
    }

    /// `gfx900`, or `gfx900 (GFX9)`.
    pub(super) fn processor_and_prefix(&self) -> String {
        self.prefix
            .as_ref()
            .map_or(self.target.clone(), |prefix| format!("{} ({prefix})", self.target))
    }
}
