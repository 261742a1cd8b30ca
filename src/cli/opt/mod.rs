//! `gcnpeep opt`.

mod patching;
mod plan;
pub mod summary;

use std::num::NonZero;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::binary::{FileContents, LlvmFlags};
use super::flags::{ContractFlags, PassFlags, ReportFlags};
use super::input::Input;
use super::load::load;
use super::view::stdout_pen;
use super::{Exit, Failure, output, overwrite};
use crate::asm::to_bytes;
use crate::optimize::optimize_listing;
use crate::report::diff::rewrites;
use crate::{Error, Options};
use plan::{FileJob, FilePlan};
use summary::{Detail, ListingRecord};

#[derive(clap::Args)]
pub struct OptArgs {
    /// Listings, binaries with GPU code, or folders of .s, .asm and .amdgcn files; - is standard
    /// input
    #[arg(value_name = "PATH", default_value = "-")]
    paths: Vec<PathBuf>,
    /// Write the result here [default: standard output]
    #[arg(short, long, value_name = "FILE", group = "destination")]
    output: Option<PathBuf>,
    /// Write each result below this folder
    #[arg(long, value_name = "DIR", group = "destination")]
    out_dir: Option<PathBuf>,
    /// Replace each file that changes
    #[arg(long, group = "destination")]
    in_place: bool,
    /// Write nothing, but show each change with its pass. Disassembly is read too
    #[arg(long, group = "destination")]
    diff: bool,
    #[command(flatten)]
    llvm: LlvmFlags,
    #[command(flatten)]
    contract: ContractFlags,
    /// Write a fragment of scalar arithmetic for this other processor
    #[arg(long, value_name = "gfxNNN", conflicts_with = "diff")]
    emit_mcpu: Option<String>,
    #[command(flatten)]
    passes: PassFlags,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<u8>>,
    #[command(flatten)]
    report: ReportFlags,
    /// Print only warnings and errors
    #[arg(short, long)]
    quiet: bool,
}

impl OptArgs {
    fn detail(&self) -> Detail {
        self.report.detail(if self.quiet { Detail::Warnings } else { Detail::Notes })
    }
}

pub fn run(args: &OptArgs) -> Result<Exit, Failure> {
    let options =
        Options { passes: args.passes.selected()?, preview: args.diff, ..args.contract.options() };
    let FilePlan { jobs, failures } = FilePlan::new(args)?;
    failures.iter().for_each(Failure::print);
    let threads = args.jobs.map_or(0, |jobs| jobs.get().into());
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(Failure::new)?;
    let progress = progress_bar(jobs.len());
    let results: Vec<_> = pool.install(|| {
        let results = jobs.par_iter().with_max_len(1).map(|job| optimize_file(job, &options, args));
        results.inspect(|_| progress.inc(1)).collect()
    });
    progress.finish_and_clear();

    let (mut records, mut failed) = (Vec::new(), failures.len());
    for result in results {
        match result {
            Ok(Finished { diff, records: more }) => {
                output::print_styled(&diff)?;
                more.iter().flat_map(|record| &record.remarks).for_each(output::note);
                records.extend(more);
            }
            Err(failure) => {
                failure.print();
                failed += 1;
            }
        }
    }
    if !records.is_empty() {
        args.report.write(&records)?;
        if !args.quiet {
            output::note(summary::totals(&records, failed));
        }
    }
    Ok(if failed == 0 { Exit::Done } else { Exit::Trouble })
}

/// What is left to print of one file.
#[derive(Default)]
struct Finished {
    diff: String,
    /// A binary may hold several listings.
    records: Vec<ListingRecord>,
}

fn optimize_file(job: &FileJob, options: &Options, args: &OptArgs) -> Result<Finished, Failure> {
    let inputs = match job.output() {
        None => load(&job.source, options, args.llvm.objdump.as_deref())?,
        Some(path) => match FileContents::read(&job.source, options)? {
            FileContents::Text(input) => vec![input],
            FileContents::Binary(binary) => {
                let records = patching::optimize_binary(&binary, job, path, options, args)?;
                return Ok(Finished { records, ..Finished::default() });
            }
        },
    };
    let mut finished = Finished::default();
    for input in inputs {
        let optimized = match &args.emit_mcpu {
            Some(processor) => crate::retarget::retarget(&input.text, &input.options, processor),
            None => input.listing().and_then(|listing| optimize_listing(&listing, &input.options)),
        };
        let optimized = optimized.map_err(|error| refusal(&input, error))?;
        match job.output() {
            Some(path) => write_listing(job, path, &input, &optimized.text)?,
            None => {
                finished.diff +=
                    &rewrites::render(&input.name, &input.text, &optimized.functions, stdout_pen());
            }
        }
        finished.records.push(ListingRecord::new(input.name, optimized, args.detail()));
    }
    Ok(finished)
}

fn refusal(input: &Input, mut error: Error) -> Failure {
    if !input.options.preview && input.listing().is_ok_and(|it| it.read_only.is_some()) {
        error.message += ". `opt --diff` shows what there is to gain";
    }
    input.blame(&error)
}

fn write_listing(job: &FileJob, path: &Path, input: &Input, text: &str) -> Result<(), Failure> {
    let is_changed = text != input.text;
    if is_changed
        && overwrite::replaces_source(path, &job.source, &to_bytes(&input.text))
        && !input.listing().is_ok_and(|listing| !listing.is_extract)
    {
        let message = "replacing it would lose all of it but the code: write that to another file";
        return Err(Failure::about(path, message));
    }
    if job.prepare(path, is_changed)? {
        output::write(path, to_bytes(text))?;
    }
    Ok(())
}

/// It draws itself only on a terminal.
fn progress_bar(files: usize) -> ProgressBar {
    if files < 2 {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files")
        .expect("the template is valid");
    ProgressBar::new(files as u64).with_style(style)
}
