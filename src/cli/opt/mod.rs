//! `gcnpeep opt`.

mod plan;
pub mod summary;

use std::num::NonZero;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::flags::{ContractFlags, PassFlags, ReportFlags};
use super::input::Input;
use super::{Exit, Failure, output};
use crate::Options;
use plan::{Destination, Job};
use summary::{Detail, Record};

#[derive(clap::Args)]
pub struct Args {
    /// Listings, or folders of .s, .asm and .amdgcn files; - is standard input
    #[arg(value_name = "PATH", default_value = "-")]
    paths: Vec<PathBuf>,
    /// Write the listing here [default: standard output]
    #[arg(short, long, value_name = "FILE", group = "destination")]
    output: Option<PathBuf>,
    /// Write each listing below this folder
    #[arg(long, value_name = "DIR", group = "destination")]
    out_dir: Option<PathBuf>,
    /// Replace each listing that changes
    #[arg(long, group = "destination")]
    in_place: bool,
    #[command(flatten)]
    contract: ContractFlags,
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

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let options = Options { passes: args.passes.selected()?, ..args.contract.options() };
    let jobs = plan::jobs(args)?;
    let threads = args.jobs.map_or(0, |jobs| jobs.get().into());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(Failure::new)?;
    let progress = progress_bar(jobs.len());
    let results: Vec<_> = pool.install(|| {
        let results = jobs.par_iter().with_max_len(1).map(|job| optimize_file(job, &options, args));
        results.inspect(|_| progress.inc(1)).collect()
    });
    progress.finish_and_clear();

    let mut records = Vec::new();
    for result in results {
        match result {
            Ok(record) => {
                record.remarks.iter().for_each(output::note);
                records.push(record);
            }
            Err(failure) => failure.print(),
        }
    }
    let failed = jobs.len() - records.len();
    if !records.is_empty() {
        args.report.write(&records)?;
        if !args.quiet {
            output::note(summary::totals(&records, failed));
        }
    }
    Ok(if failed == 0 { Exit::Done } else { Exit::Trouble })
}

fn optimize_file(job: &Job, options: &Options, args: &Args) -> Result<Record, Failure> {
    let input = Input::read(&job.source, options)?;
    let optimized = crate::optimize(&input.text, &input.options).map_err(|error| input.blame(&error))?;
    match &job.destination {
        Destination::InPlace if optimized.text == input.text => {}
        Destination::InPlace => output::write(&job.source, &optimized.text)?,
        Destination::File(path) => output::write(path, &optimized.text)?,
        Destination::InNewFolder(path) => {
            let folder = path.parent().unwrap_or(path);
            std::fs::create_dir_all(folder).map_err(|error| Failure::about(folder, error))?;
            output::write(path, &optimized.text)?;
        }
    }
    let detail = if args.quiet { Detail::Warnings } else { Detail::Notes };
    Ok(Record::new(input.name, optimized, args.report.detail(detail)))
}

/// It draws itself only on a terminal.
fn progress_bar(files: usize) -> ProgressBar {
    if files < 2 {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files").expect("the template is valid");
    ProgressBar::new(files as u64).with_style(style)
}
