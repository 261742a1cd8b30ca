//! Flags that several commands share.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::opt::summary::{self, Detail, ListingRecord};
use super::{Failure, output, overwrite};
use crate::Options;

/// What a listing may leave unsaid.
#[derive(clap::Args)]
pub struct TargetFlags {
    /// The processor, where the listing does not state it; see `gcnpeep targets`
    #[arg(long, value_name = "gfxNNN")]
    pub mcpu: Option<String>,
    /// The wave size, where the listing neither states nor implies it
    #[arg(long, value_name = "LANES", value_parser = wave_sizes())]
    pub wavefront_size: Option<u32>,
}

fn wave_sizes() -> impl TypedValueParser<Value = u32> {
    PossibleValuesParser::new(["32", "64"]).try_map(|lanes| lanes.parse::<u32>())
}

impl TargetFlags {
    pub fn options(&self) -> Options {
        Options {
            mcpu: self.mcpu.clone(),
            wavefront_size: self.wavefront_size,
            ..Options::default()
        }
    }
}

/// The target, and what a rewrite must preserve.
#[derive(clap::Args)]
pub struct ContractFlags {
    #[command(flatten)]
    pub target: TargetFlags,
    /// The registers that are live where the text ends without a return, such as s0-s7,v0 [default:
    /// all but scc]
    #[arg(long, value_name = "REGISTERS")]
    pub live_out: Option<String>,
    /// The check prefix to read from an LLVM test file [default: each in turn]
    #[arg(long)]
    pub prefix: Option<String>,
    #[command(flatten)]
    registers: RegisterFlags,
}

#[derive(clap::Args)]
pub struct RegisterFlags {
    /// Let a kernel take more SGPRs and VGPRs where that costs no wave
    #[arg(long)]
    pub spend_registers: bool,
}

impl ContractFlags {
    pub fn options(&self) -> Options {
        Options {
            live_out: self.live_out.clone(),
            prefix: self.prefix.clone(),
            spend_registers: self.registers.spend_registers,
            ..self.target.options()
        }
    }
}

#[derive(clap::Args)]
pub struct PassFlags {
    /// The passes to run, or `none`; see `gcnpeep passes` [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub passes: Option<Vec<String>>,
}

impl PassFlags {
    /// The value for [`Options::passes`]. A wrong name is refused here, before any file is read.
    pub fn selected(&self) -> Result<Option<Vec<String>>, Failure> {
        let Some(names) = &self.passes else { return Ok(None) };
        if names == &["none"] {
            return Ok(Some(Vec::new()));
        }
        let known: Vec<&str> =
            crate::optimize::passes().into_iter().map(|(name, _)| name).collect();
        match names.iter().find(|name| !known.contains(&name.as_str())) {
            None => Ok(Some(names.clone())),
            Some(name) => Err(Failure::new(format_args!(
                "there is no pass `{name}`: --passes takes `none` alone, or some of {}",
                known.join(", ")
            ))),
        }
    }
}

#[derive(clap::Args)]
pub struct ReportFlags {
    /// Write what happened to each function, as JSON
    #[arg(long, value_name = "FILE.json")]
    pub report: Option<PathBuf>,
    /// List each rewrite, with its line and pass
    #[arg(long)]
    explain: bool,
}

impl ReportFlags {
    pub fn detail(&self, otherwise: Detail) -> Detail {
        if self.explain { Detail::Rewrites } else { otherwise }
    }

    /// Refuses a report that would replace one of the `inputs`, or any listing.
    pub fn check<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<(), Failure> {
        self.report.as_ref().map_or(Ok(()), |report| overwrite::check_report(report, inputs))
    }

    pub fn write(&self, records: &[ListingRecord]) -> Result<(), Failure> {
        let Some(path) = &self.report else { return Ok(()) };
        output::write(path, summary::json(records).map_err(Failure::new)?)
    }
}
