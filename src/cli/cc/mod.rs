//! `gcnpeep cc`: a clang command, with its device assembly optimized on the way.
//!
//! We ask the driver for its jobs and run them ourselves. A job that compiles for the GPU stops at
//! assembly, which the same clang then assembles. Every other job runs word for word, so host code
//! is what it would have been. (`-fno-integrated-as` would send the host's code through a text too,
//! and would take inline assembly's errors away from their source lines.)
//!
//! A listing that we cannot handle never fails the build: it is built as it is, with a warning.

mod jobs;

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus, Stdio};

use super::flags::{PassFlags, ReportFlags};
use super::input::Input;
use super::opt::summary::{self, Detail, Record};
use super::{Failure, output};
use crate::Options;
use crate::asm::to_bytes;
use crate::interrupt;
use crate::isa::Target;
use jobs::{Job, Role};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    passes: PassFlags,
    #[command(flatten)]
    report: ReportFlags,
    /// Print the summary that `opt` prints
    #[arg(short, long)]
    verbose: bool,
    /// The compiler and its arguments
    #[arg(required = true, trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

pub fn run(args: &Args) -> Result<ExitCode, Failure> {
    let passes = args.passes.selected()?;
    args.report.check(args.command.iter().map(Path::new))?;
    let scratch = interrupt::temporary(tempfile::tempdir).map_err(Failure::new)?;
    let plan = ask_for_jobs(&args.command, scratch.path())?;
    let (jobs, other_lines) = jobs::parse(&plan);
    let assembly = scratch.path().join("device.s").display().to_string();
    let mut build =
        Build { args, passes, assembly, optimized: Vec::new(), records: Vec::new(), finished: 0 };

    let status =
        if jobs.iter().all(|job| matches!(job.role(), Role::Other | Role::CompilesToBitcode)) {
            execute(&args.command)?
        } else {
            let verbose = args.command.iter().any(|arg| arg == "-v");
            let is_message = |line: &str| {
                ["warning: ", "remark: ", "note: "].iter().any(|kind| line.contains(kind))
            };
            if verbose {
                output::note(plan.trim_end());
            } else {
                other_lines.into_iter().filter(|line| is_message(line)).for_each(output::note);
            }
            build.run_all(&jobs)?
        };
    if status.success() {
        if jobs::bypass_assembly(&jobs) {
            output::note(output::warning(
                "gcnpeep never saw the device code, so it is not optimized: with -fgpu-rdc, --offload-new-driver, \
                 -flto or -emit-llvm, clang keeps it as bitcode until the link",
            ));
        }
        args.report.write(&build.records)?;
        if args.verbose {
            output::note(summary::totals(&build.records, 0));
        }
    }
    Ok(exit_code(status))
}

/// What the driver prints for `-###`, with its temporary files in `scratch`. It is empty if the
/// driver refuses the command, which it will explain when it is run in earnest.
fn ask_for_jobs(command: &[OsString], scratch: &Path) -> Result<String, Failure> {
    if command.iter().any(|arg| arg == "-###") {
        return Ok(String::new());
    }
    // After `--`, everything is a file.
    let (options, files) = command
        .split_at(command.iter().rposition(|arg| arg == "--").unwrap_or(command.len()).max(1));
    let mut driver = Command::new(&options[0]);
    driver.args(&options[1..]).arg("-###").args(files).env("TMPDIR", scratch).stdin(Stdio::null());
    let done = driver.output().map_err(|error| Failure::cannot_run(&options[0], error))?;
    if !done.status.success() {
        return Ok(String::new());
    }
    Ok(String::from_utf8(done.stderr).unwrap_or_else(|_| {
        output::note(output::warning(
            "gcnpeep optimizes nothing here: a path or an argument is not UTF-8",
        ));
        String::new()
    }))
}

struct Build<'a> {
    args: &'a Args,
    passes: Option<Vec<String>>,
    /// A temporary file for the listing in hand.
    assembly: String,
    /// Listings that earlier jobs wrote, and that are optimized already.
    optimized: Vec<String>,
    records: Vec<Record>,
    /// How many of the records are of earlier jobs.
    finished: usize,
}

impl Build<'_> {
    /// Stops at the first job that fails.
    fn run_all(&mut self, jobs: &[Job]) -> Result<ExitStatus, Failure> {
        for job in jobs {
            self.finished = self.records.len();
            let status = self.run(job)?;
            if !status.success() {
                if !job.is_clang() || status.code().is_none() {
                    Failure::new(format_args!("{} failed ({status})", job.0[0])).print();
                }
                return Ok(status);
            }
        }
        Ok(ExitStatus::default())
    }

    fn run(&mut self, job: &Job) -> Result<ExitStatus, Failure> {
        match job.role() {
            Role::CompilesToObject | Role::CompilesToAssembly => self.compile(job),
            Role::Assembles
                if job.input() != "-" && !self.optimized.iter().any(|path| path == job.input()) =>
            {
                match self.optimize(job, job.input()) {
                    Some(text) => self.assemble(&text, &job.with_input(&self.assembly), job),
                    None => execute(&job.0),
                }
            }
            _ => self.execute(job),
        }
    }

    fn compile(&mut self, job: &Job) -> Result<ExitStatus, Failure> {
        let status = self.execute(&job.to_assembly(&self.assembly))?;
        if !status.success() {
            return Ok(status);
        }
        let assembly = self.assembly.clone();
        let text = match self.optimize(job, &assembly) {
            Some(text) => text,
            None => std::fs::read(&assembly)
                .map_err(|error| Failure::about(Path::new(&assembly), error))?,
        };
        if job.role() == Role::CompilesToObject {
            return self.assemble(&text, &job.assembler(&assembly), job);
        }
        let path = job.value("-o").unwrap_or("-");
        output::write(Path::new(path), text)?;
        self.optimized.push(path.into());
        Ok(status)
    }

    /// The optimized text of the listing at `path`, unless it has warned that there is none.
    fn optimize(&mut self, job: &Job, path: &str) -> Option<Vec<u8>> {
        let cpu = job.value("-target-cpu");
        let lanes = cpu.and_then(Target::named).map(|target| target.lanes.into());
        let wavefront_size = if job.has("+wavefrontsize64") { Some(64) } else { lanes };
        let options = Options {
            mcpu: cpu.map(String::from),
            wavefront_size,
            passes: self.passes.clone(),
            ..Options::default()
        };
        let name =
            format!("{}:{}", job.value("-main-file-name").unwrap_or(path), cpu.unwrap_or("amdgcn"));
        let optimized = Input::read(Path::new(path), &options)
            .map_err(|_| crate::Error::new("it cannot be read as text"))
            .and_then(|input| crate::optimize(&input.text, &options));
        match optimized {
            Ok(optimized) => {
                let text = to_bytes(&optimized.text).into_owned();
                let detail = if self.args.verbose { Detail::Notes } else { Detail::Warnings };
                let record = Record::new(name, optimized, self.args.report.detail(detail));
                record.remarks.iter().for_each(output::note);
                self.records.push(record);
                Some(text)
            }
            Err(error) => {
                output::note(output::warning(format_args!(
                    "gcnpeep leaves {name} as it is: {error}"
                )));
                None
            }
        }
    }

    /// Runs `assembler` on the text. Clang prints some things that it cannot read back, and then
    /// `original` builds the object directly.
    fn assemble(
        &mut self,
        text: &[u8],
        assembler: &Job,
        original: &Job,
    ) -> Result<ExitStatus, Failure> {
        let path = Path::new(&self.assembly);
        std::fs::write(path, text).map_err(|error| Failure::about(path, error))?;
        let mut command = Command::new(&assembler.0[0]);
        let done = command.args(&assembler.0[1..]).stdout(Stdio::inherit()).output();
        let done = done.map_err(|error| Failure::cannot_run(&assembler.0[0], error))?;
        let why = String::from_utf8_lossy(&done.stderr);
        if done.status.success() {
            if original.role() == Role::Assembles {
                why.lines().for_each(output::note);
            }
            return Ok(done.status);
        }
        self.records.truncate(self.finished);
        let status = self.execute(original)?;
        if status.success() {
            output::note(output::warning(format_args!(
                "gcnpeep leaves {} as it is, because clang refuses the listing: {}",
                original.input(),
                why.trim_end()
            )));
        }
        Ok(status)
    }

    /// The driver saw a pipe for its standard error, and so did not ask for colour.
    fn execute(&self, job: &Job) -> Result<ExitStatus, Failure> {
        let chosen = |arg: &OsString| arg.to_string_lossy().contains("color");
        let terminal =
            anstream::AutoStream::choice(&std::io::stderr()) != anstream::ColorChoice::Never;
        let mut words = job.0.clone();
        if terminal && job.has("-cc1") && !self.args.command.iter().any(chosen) {
            words.push("-fcolor-diagnostics".into());
        }
        execute(&words)
    }
}

fn execute(words: &[impl AsRef<std::ffi::OsStr>]) -> Result<ExitStatus, Failure> {
    Command::new(&words[0])
        .args(&words[1..])
        .status()
        .map_err(|error| Failure::cannot_run(&words[0], error))
}

/// As a shell gives it: a signal counts as 128 and its number.
fn exit_code(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ExitCode::from(128 + signal as u8);
    }
    ExitCode::from(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
}
