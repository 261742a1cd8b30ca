//! What `pressure` and `diff` share: the choice of functions, and the form of the report.

use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use glob::Pattern;

use super::input::is_dash;
use super::launch::LaunchFlags;
use super::load::{Gaps, ReadFlags};
use super::{Exit, Failure, output, overwrite};
use crate::Options;
use crate::report::{Pen, counted};

/// Where standard output is no terminal, and `COLUMNS` does not say.
const DEFAULT_WIDTH: usize = 140;

#[derive(clap::Args)]
pub struct ViewFlags {
    /// Only the functions whose name matches, mangled or not
    #[arg(long, value_name = "GLOB")]
    pub function: Option<Pattern>,
    /// Write the report here [default: standard output]
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// The registers that are live where the text ends without a return, such as s0-s7,v0 [default:
    /// those not yet read]
    #[arg(long, value_name = "REGISTERS")]
    live_out: Option<String>,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    pub read: ReadFlags,
}

impl ViewFlags {
    pub fn options(&self, prefix: Option<&String>) -> Options {
        Options {
            live_out: self.live_out.clone(),
            prefix: prefix.cloned(),
            launch: self.launch.launch(),
            ..self.read.target.options()
        }
    }

    pub fn pen(&self) -> Pen {
        Pen { colour: is_dash(&self.output) && stdout_pen().colour }
    }

    /// Refuses a report that would replace one of the `inputs`, or any listing.
    pub fn check<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<(), Failure> {
        overwrite::check_report(&self.output, inputs)
    }

    /// Writes a report that was made with [`ViewFlags::pen`].
    pub fn write_text(&self, report: &str) -> Result<(), Failure> {
        if self.pen().colour { output::print_styled(report) } else { self.write(report) }
    }

    pub fn write(&self, report: &str) -> Result<(), Failure> {
        output::write(&self.output, report)
    }

    pub fn found_nothing(&self) -> Result<(), Failure> {
        found_nothing(self.function.as_ref())
    }
}

/// A pattern that matches nothing is an error, or a check in CI would pass on a misspelt name.
pub fn found_nothing(pattern: Option<&Pattern>) -> Result<(), Failure> {
    if let Some(pattern) = pattern {
        return Err(Failure::new(format_args!("no function matches `{pattern}`")));
    }
    output::note(output::warning("no code was found"));
    Ok(())
}

/// It has colour if standard output is a terminal that wants it.
pub fn stdout_pen() -> Pen {
    Pen { colour: AutoStream::choice(&std::io::stdout()) != ColorChoice::Never }
}

/// How many characters fit on a line of the report.
pub fn terminal_width() -> usize {
    let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = || {
        let (terminal_size::Width(width), _) = terminal_size::terminal_size_of(std::io::stdout())?;
        Some(width.into())
    };
    stated.or_else(measured).unwrap_or(DEFAULT_WIDTH)
}

/// How a command ends. A gate is not passed by code that nobody has looked at.
pub fn exit(has_found: bool, is_gate: bool, gaps: &Gaps) -> Exit {
    let is_unchecked = is_gate && !gaps.skipped.is_empty();
    if is_unchecked {
        let skipped = counted(gaps.skipped.len(), "skipped input");
        output::note(format_args!("{skipped} could not be checked"));
    }
    if !gaps.failures.is_empty() {
        Exit::Trouble
    } else if has_found || is_unchecked {
        Exit::Found
    } else {
        Exit::Done
    }
}
