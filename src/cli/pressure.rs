//! `gcnpeep pressure`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::load::Loaded;
use super::source_text::SourceFiles;
use super::view::{self, ViewFlags};
use super::{Exit, Failure, folders, launch, output};
use crate::Options;
use crate::report::pressure::{self, Depth, Pressure, text};
use crate::report::{self, page};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum PressureFormat {
    Text,
    Json,
    /// One page that needs no network
    Html,
}

#[derive(clap::Args)]
pub struct PressureArgs {
    /// Listings, code objects, or folders of them; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print the listing, with its source lines, its counts and a lane for each register
    #[arg(long)]
    annotate: bool,
    /// Print one line for each function
    #[arg(long, conflicts_with = "annotate")]
    summary: bool,
    /// Exit with 1 if a function is allocated more SGPRs
    #[arg(long, value_name = "N")]
    max_sgprs: Option<u32>,
    /// Exit with 1 if a function is allocated more VGPRs
    #[arg(long, value_name = "N")]
    max_vgprs: Option<u32>,
    /// Exit with 1 if fewer waves of a function fit on a SIMD
    #[arg(long, value_name = "N")]
    min_occupancy: Option<u32>,
    /// The check prefix to read from an LLVM test file [default: each in turn]
    #[arg(long)]
    prefix: Option<String>,
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: PressureFormat,
    #[command(flatten)]
    view: ViewFlags,
}

#[derive(Serialize)]
struct PressureReport<'a> {
    functions: &'a [Pressure],
}

pub fn run(args: &PressureArgs) -> Result<Exit, Failure> {
    let files = folders::find_code(&args.paths);
    args.view.check(files.found.iter().map(|file| file.path.as_path()))?;
    let measured: Vec<_> = files.found.par_iter().map(|file| measure(&file.path, args)).collect();
    let Loaded { results, mut gaps } = Loaded::joined(measured);
    gaps.failures.extend(files.failures);
    gaps.print();
    let functions: Vec<_> = results.into_iter().flatten().collect();
    if functions.is_empty() {
        if !gaps.failures.is_empty() {
            return Ok(Exit::Trouble);
        }
        args.view.found_nothing()?;
    }
    write(&functions, args)?;

    let mut is_breached = false;
    for function in &functions {
        let place = format!("{}:{}: {}", function.file, function.line, function.demangled);
        for warning in &function.warnings {
            output::note(output::warning(format_args!("{place}: {warning}")));
        }
        for breach in breaches(function, args) {
            output::note(format_args!("{place}: {breach}"));
            is_breached = true;
        }
    }
    let has_limits = args.max_sgprs.or(args.max_vgprs).or(args.min_occupancy).is_some();
    // A build that has left an empty file must not pass for one within its limits.
    if has_limits && functions.is_empty() {
        output::note("there is no function to hold to the limits");
        is_breached = true;
    }
    Ok(view::exit(is_breached, has_limits, &gaps))
}

fn measure(path: &Path, args: &PressureArgs) -> Loaded<Vec<Pressure>> {
    let depth = match args.format {
        PressureFormat::Text if args.summary => Depth::Figures,
        PressureFormat::Text | PressureFormat::Json if !args.annotate => Depth::Sources,
        _ => Depth::Listing,
    };
    let options = Options {
        recorded_launch: launch::recorded_beside(path),
        ..args.view.options(args.prefix.as_ref())
    };
    args.view.read.each(path, &options, |input| {
        let listing = input.listing().map_err(|error| input.blame(&error))?;
        let measured =
            pressure::measure(&listing, &input.options, args.view.function.as_ref(), depth);
        let measured = measured.map_err(|error| input.blame(&error))?;
        let named = |function| Pressure { file: input.name.clone(), ..function };
        Ok(measured.into_iter().map(named).collect())
    })
}

fn write(functions: &[Pressure], args: &PressureArgs) -> Result<(), Failure> {
    let (view, pen) = (&args.view, args.view.pen());
    match args.format {
        PressureFormat::Text if args.summary => view.write_text(&text::summary(functions, pen)),
        PressureFormat::Text => {
            let sources = SourceFiles::default();
            view.write_text(&text::render(functions, pen, &|location| sources.quote(location)))
        }
        PressureFormat::Json => view.write(&report::json(&PressureReport { functions })),
        PressureFormat::Html => view.write(&page::pressure(functions)),
    }
}

fn breaches(function: &Pressure, args: &PressureArgs) -> Vec<String> {
    let mut breaches = Vec::new();
    let limits = [
        (&function.sgpr, "SGPRs", "--max-sgprs", args.max_sgprs),
        (&function.vgpr, "VGPRs", "--max-vgprs", args.max_vgprs),
    ];
    for (usage, noun, flag, limit) in limits {
        // A descriptor that declares too few does not get a function under a limit.
        let count = usage.allocated.max(usage.used);
        if let Some(most) = limit.filter(|&most| count > most) {
            breaches.push(format!("{count} {noun}, above {flag} {most}"));
        }
    }
    let waves = function.occupancy.waves;
    if let Some(least) = args.min_occupancy.filter(|&least| waves < least) {
        breaches.push(format!("occupancy {waves}, below --min-occupancy {least}"));
    }
    breaches
}
