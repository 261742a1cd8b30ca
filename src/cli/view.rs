//! What `pressure` and `diff` share: the choice of functions, and the form of the report.

use std::path::PathBuf;

use anstream::{AutoStream, ColorChoice};
use glob::Pattern;

use super::input::{ReadFlags, is_dash};
use super::{Failure, output};
use crate::Options;
use crate::report::Pen;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// One page that needs no network
    Html,
}

#[derive(clap::Args)]
pub struct ViewFlags {
    /// Only the functions whose name matches, mangled or not
    #[arg(long, value_name = "GLOB")]
    pub function: Option<Pattern>,
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
    /// Write the report here [default: standard output]
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// The registers that are live where the text ends without a return, such as s0-s7,v0 [default:
    /// those not yet read]
    #[arg(long, value_name = "REGISTERS")]
    live_out: Option<String>,
    #[command(flatten)]
    pub read: ReadFlags,
}

impl ViewFlags {
    pub fn options(&self, prefix: Option<&String>) -> Options {
        Options {
            live_out: self.live_out.clone(),
            prefix: prefix.cloned(),
            ..self.read.target.options()
        }
    }

    pub fn pen(&self) -> Pen {
        Pen { colour: is_dash(&self.output) && stdout_pen().colour }
    }

    pub fn write(&self, report: String) -> Result<(), Failure> {
        if self.format == Format::Text && self.pen().colour {
            return output::print_styled(&report);
        }
        output::write(&self.output, report)
    }

    /// A pattern that matches nothing is an error, or a check in CI would pass on a misspelt name.
    pub fn found_nothing(&self) -> Result<(), Failure> {
        if let Some(pattern) = &self.function {
            return Err(Failure::new(format_args!("no function matches `{pattern}`")));
        }
        output::note(output::warning("no code was found"));
        Ok(())
    }
}

/// It has colour if standard output is a terminal that wants it.
pub fn stdout_pen() -> Pen {
    Pen { colour: AutoStream::choice(&std::io::stdout()) != ColorChoice::Never }
}

/// Prints the failures, and says whether there were any.
pub fn successes<T>(results: Vec<Result<T, Failure>>) -> (Vec<T>, bool) {
    let count = results.len();
    let successes: Vec<_> =
        results.into_iter().filter_map(|it| it.inspect_err(Failure::print).ok()).collect();
    let failed = successes.len() < count;
    (successes, failed)
}
