//! `gcnpeep pressure`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::input::{self, READABLE};
use super::load::Loaded;
use super::view::{self, Format, ViewFlags};
use super::{Exit, Failure, output};
use crate::report::pressure::{self, Pressure, text};
use crate::report::{self, page};

#[derive(clap::Args)]
pub struct Args {
    /// Listings, code objects, or folders of them; - is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print the listing, with counts and a lane for each register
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
    #[command(flatten)]
    view: ViewFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    functions: &'a [Pressure],
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let files = input::find(&args.paths, READABLE);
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
    args.view.write(match args.view.format {
        Format::Text if args.summary => text::summary(&functions, args.view.pen()),
        Format::Text => text::render(&functions, args.view.pen()),
        Format::Json => report::json(&Report { functions: &functions }),
        Format::Html => page::pressure(&functions),
    })?;

    let mut is_breached = false;
    for function in &functions {
        let place = format!("{}:{}: {}", function.file, function.line, function.demangled);
        function
            .warnings
            .iter()
            .for_each(|warning| output::note(output::warning(format_args!("{place}: {warning}"))));
        for breach in breaches(function, args) {
            output::note(format_args!("{place}: {breach}"));
            is_breached = true;
        }
    }
    let has_limits = args.max_sgprs.or(args.max_vgprs).or(args.min_occupancy).is_some();
    Ok(view::exit(is_breached, has_limits, &gaps))
}

fn measure(path: &Path, args: &Args) -> Loaded<Vec<Pressure>> {
    let traced = args.annotate || args.view.format == Format::Html;
    args.view.read.each(path, &args.view.options(args.prefix.as_ref()), |input| {
        let measured =
            pressure::measure(&input.text, &input.options, args.view.function.as_ref(), traced);
        let measured = measured.map_err(|error| input.blame(&error))?;
        let named = |function| Pressure { file: input.name.clone(), ..function };
        Ok(measured.into_iter().map(named).collect())
    })
}

fn breaches(function: &Pressure, args: &Args) -> impl Iterator<Item = String> {
    // A descriptor that declares too few does not get a function under a limit.
    let [sgprs, vgprs] = [&function.sgpr, &function.vgpr].map(|file| file.allocated.max(file.used));
    let waves = function.occupancy.waves;
    let breaches = [
        args.max_sgprs
            .filter(|&most| sgprs > most)
            .map(|most| format!("{sgprs} SGPRs, above --max-sgprs {most}")),
        args.max_vgprs
            .filter(|&most| vgprs > most)
            .map(|most| format!("{vgprs} VGPRs, above --max-vgprs {most}")),
        args.min_occupancy
            .filter(|&least| waves < least)
            .map(|it| format!("occupancy {waves}, below --min-occupancy {it}")),
    ];
    breaches.into_iter().flatten()
}
