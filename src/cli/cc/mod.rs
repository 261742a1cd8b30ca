//! `gcnpeep cc`: a clang command, with its device code optimized on the way.
//!
//! We ask the driver for its jobs (`plan`) and run them ourselves. A job that generates code for
//! the GPU, be it a compile (`compile`) or a link of bitcode (`link`), stops at assembly, which is
//! optimized and then assembled by the same clang. Every other job runs word for word, so host code
//! is what it would have been. (`-fno-integrated-as` would send the host's code through a text too,
//! and would take inline assembly's errors away from their source lines.)
//!
//! Where another program starts the job, we have it start us instead (`stand_in`).
//!
//! Code that we cannot handle never fails the build: it is built as it is, with a warning.

mod ccache;
mod compile;
mod job;
mod link;
mod link_inputs;
mod listing;
mod plan;
mod stand_in;

use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};

use super::flags::{PassFlags, RegisterFlags, ReportFlags};
use super::opt::summary::{self, ListingRecord};
use super::{Failure, output};
use crate::{Options, interrupt};
use job::{Job, JobRole};
use plan::DriverPlan;

pub use stand_in::run_as_stand_in;

/// The remedy for device code that was built without us.
const PATCH_AFTERWARDS: &str = "run `gcnpeep opt` on the file that the command made";

#[derive(clap::Args)]
pub struct CcArgs {
    #[command(flatten)]
    passes: PassFlags,
    #[command(flatten)]
    registers: RegisterFlags,
    #[command(flatten)]
    report: ReportFlags,
    /// Save each listing in DIR/before and DIR/after, and its report in DIR/reports
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// The link goes through gcnpeep too, so do not warn of device code that stays bitcode
    #[arg(long)]
    link_follows: bool,
    /// Print the summary that `opt` prints
    #[arg(short, long)]
    verbose: bool,
    /// The compiler and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    #[arg(value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

pub fn run(args: &CcArgs) -> Result<ExitCode, Failure> {
    // Our own flags lie between `gcnpeep` and the command.
    let mut flags: Vec<OsString> = std::env::args_os().skip(1).collect();
    flags.truncate(flags.len().saturating_sub(args.command.len()));
    flags.pop_if(|last| last == "--");
    run_command(args, &flags, ccache::find(&args.command[0]))
}

/// `ccache` is the program of that name, if the command starts with it.
fn run_command(
    args: &CcArgs,
    flags: &[OsString],
    ccache: Option<PathBuf>,
) -> Result<ExitCode, Failure> {
    let options = args.options()?;
    args.report.check(args.command.iter().map(Path::new))?;
    // Only device code needs the folder, so its lack is no error yet.
    let scratch = interrupt::temporary(tempfile::tempdir);
    let plan = DriverPlan::ask(&args.command, scratch.as_ref().ok().map(|folder| folder.path()))?;

    let mut records = Vec::new();
    let status = match &scratch {
        _ if !plan.generates_device_code() => execute(&mut args.as_given())?,
        Err(error) => {
            let why = format_args!("there is no temporary folder ({error})");
            warn_of_unoptimized("the device code", why, "set TMPDIR");
            execute(&mut args.as_given())?
        }
        Ok(scratch) => {
            let mut build = Build::new(args, flags, options, scratch.path());
            if let Some(mut cached) = ccache.and_then(|ccache| build.through_ccache(&ccache)) {
                // On a miss ccache runs us again, and what is left to say is said then.
                return execute(&mut cached).map(exit_code);
            }
            let status = build.run_plan(&plan)?;
            records = build.records;
            status
        }
    };
    if status.success() {
        if plan.leaves_bitcode() && !args.link_follows {
            output::note(output::warning(
                "gcnpeep never saw the device code, which stays bitcode until the link: put \
                 `gcnpeep cc --` before the link too, and give --link-follows here",
            ));
        }
        args.report.write(&records)?;
        if args.verbose {
            output::note(summary::totals(&records, 0));
        }
    }
    Ok(exit_code(status))
}

impl CcArgs {
    /// What holds for every listing of the build.
    fn options(&self) -> Result<Options, Failure> {
        Ok(Options {
            passes: self.passes.selected()?,
            spend_registers: self.registers.spend_registers,
            ..Options::default()
        })
    }

    fn as_given(&self) -> Command {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]);
        command
    }
}

/// A command that generates device code, as it is being run.
struct Build<'a> {
    args: &'a CcArgs,
    /// `cc` and its flags, as they were given.
    flags: &'a [OsString],
    options: Options,
    /// A temporary folder.
    scratch: &'a Path,
    /// Of the listings that are part of the result so far.
    records: Vec<ListingRecord>,
}

impl<'a> Build<'a> {
    fn new(args: &'a CcArgs, flags: &'a [OsString], options: Options, scratch: &'a Path) -> Self {
        Build { args, flags, options, scratch, records: Vec::new() }
    }

    /// Stops at the first job that fails.
    fn run_plan(&mut self, plan: &DriverPlan) -> Result<ExitStatus, Failure> {
        if plan.needs_driver() {
            return self.link_under_driver(plan);
        }
        plan.speak_for_driver(self.args.command.iter().any(|argument| argument == "-v"));
        for (index, job) in plan.jobs.iter().enumerate() {
            let status = self.run_job(plan, index)?;
            if !status.success() {
                clean_up_after(job, status);
                return Ok(status);
            }
        }
        Ok(ExitStatus::default())
    }

    fn run_job(&mut self, plan: &DriverPlan, index: usize) -> Result<ExitStatus, Failure> {
        let job = &plan.jobs[index];
        let is_optimized_by = |earlier: &Job| {
            earlier.role() == JobRole::CompilesToAssembly && earlier.output() == Some(job.input())
        };
        match job.role() {
            JobRole::CompilesToObject | JobRole::CompilesToAssembly => {
                self.compile(job, &plan.lineage(index))
            }
            JobRole::Assembles if !plan.jobs[..index].iter().any(is_optimized_by) => {
                self.assemble_input(job, &plan.lineage(index))
            }
            JobRole::LinksDevice => self.link(job, &plan.clang_for(job), &plan.lineage(index)),
            JobRole::WrapsLinks => self.link_under_wrapper(plan, index),
            _ => self.in_colour(job).run(),
        }
    }

    /// The driver saw a pipe for its standard error, and so did not ask for colour.
    fn in_colour(&self, job: &Job) -> Job {
        let is_choice = |argument: &OsString| argument.to_string_lossy().contains("color");
        let is_terminal =
            anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never;
        if is_terminal && job.has("-cc1") && !self.args.command.iter().any(is_choice) {
            job.clone().with(["-fcolor-diagnostics"])
        } else {
            job.clone()
        }
    }
}

/// Does what the driver does when a job fails.
fn clean_up_after(job: &Job, status: ExitStatus) {
    if !job.is_clang() || status.code().is_none() {
        Failure::new(format_args!("{} failed ({status})", job.program().display())).print();
    }
    // An old output would pass for the result of this build.
    if let Some(file) = job.output().filter(|&file| file != "-" && Path::new(file).is_file()) {
        let _ = std::fs::remove_file(file);
    }
}

fn warn_of_unoptimized(what: impl Display, why: impl Display, remedy: &str) {
    output::note(output::warning(format_args!(
        "gcnpeep leaves {what} as it is, because {why}\nTo optimize it, {remedy}."
    )));
}

fn execute(command: &mut Command) -> Result<ExitStatus, Failure> {
    command.status().map_err(|error| Failure::cannot_run(command.get_program(), error))
}

/// As a shell gives it: a signal counts as 128 and its number.
fn exit_code(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ExitCode::from(128 + signal as u8);
    }
    ExitCode::from(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
}
