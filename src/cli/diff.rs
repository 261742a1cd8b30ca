//! `gcnpeep diff`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;

use super::input::{self, Input, READABLE, is_dash};
use super::load::Loaded;
use super::view::{self, Format, ViewFlags};
use super::{Exit, Failure, output};
use crate::Options;
use crate::report::diff::stat::{self, Totals};
use crate::report::diff::text::{self, Layout};
use crate::report::diff::{self, Difference, Settings, Source};
use crate::report::{self, page};

#[derive(clap::Args)]
pub struct Args {
    /// A listing, a code object or a folder; - is standard input
    #[arg(value_name = "A")]
    before: PathBuf,
    /// Another. It may be left out where two prefixes of A are compared
    #[arg(value_name = "B")]
    after: Option<PathBuf>,
    /// Hide values that only moved to other registers
    #[arg(long)]
    ignore_renames: bool,
    /// Print the change in each function's figures, and the totals
    #[arg(long)]
    stat: bool,
    /// Print the two versions in two columns
    #[arg(short = 'y', long, conflicts_with = "stat")]
    side_by_side: bool,
    /// How many instructions to print around each difference
    #[arg(short = 'U', long, value_name = "N", default_value_t = diff::CONTEXT as u32)]
    context: u32,
    /// Exit with 1 only if registers or spills rise, or occupancy falls
    #[arg(long)]
    fail_on_regression: bool,
    /// The check prefix to read from LLVM test files. Given twice, that of A and that of B
    #[arg(long)]
    prefix: Vec<String>,
    /// The processor of B, where it does not state it and it is not that of --mcpu
    #[arg(long, value_name = "gfxNNN")]
    mcpu_b: Option<String>,
    #[command(flatten)]
    view: ViewFlags,
}

#[derive(Serialize)]
struct Report<'a> {
    functions: &'a [Difference],
    totals: Totals,
}

/// The files to compare. One of a folder may have no partner.
type FilePair = [Option<PathBuf>; 2];

struct FilePairs {
    pairs: Vec<FilePair>,
    /// Of the folders that could not be read.
    failures: Vec<Failure>,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let FilePairs { pairs, failures } = file_pairs(args)?;
    args.view.check(pairs.iter().flatten().flatten().map(PathBuf::as_path))?;
    let results: Vec<_> = pairs.par_iter().map(|pair| compare(pair, args)).collect();
    let Loaded { results, mut gaps } = Loaded::joined(results);
    gaps.failures.extend(failures);
    gaps.print();
    let functions: Vec<_> = results.into_iter().flatten().collect();
    if functions.is_empty() {
        if !gaps.failures.is_empty() {
            return Ok(Exit::Trouble);
        }
        args.view.found_nothing()?;
    }
    let layout = if args.side_by_side { Layout::SideBySide } else { Layout::Unified };
    args.view.write(match args.view.format {
        Format::Text if args.stat => text::stat(&functions, args.view.pen()),
        Format::Text => text::render(&functions, args.view.pen(), layout),
        Format::Json => {
            report::json(&Report { functions: &functions, totals: Totals::of(&functions) })
        }
        Format::Html => page::diff(&functions),
    })?;

    let mut found = functions.iter().any(|function| function.change.differs());
    if args.fail_on_regression {
        found = false;
        for (before, after) in
            functions.iter().filter(|function| function.regressed).filter_map(Difference::both)
        {
            let regressions = stat::regressions(before, after).join(", ");
            output::note(format_args!(
                "{}:{}: {} regressed: {regressions}",
                after.file, after.line, after.demangled
            ));
            found = true;
        }
    }
    Ok(view::exit(found, args.fail_on_regression, &gaps))
}

/// The files of two folders pair by their paths within them. A file pairs with its namesake in a
/// folder.
fn file_pairs(args: &Args) -> Result<FilePairs, Failure> {
    let before = &args.before;
    let after = match (&args.after, args.prefix.len()) {
        (_, 3..) => return Err(Failure::new("--prefix may be given at most twice")),
        (Some(after), _) => after,
        (None, 2) => before,
        (None, _) => {
            return Err(Failure::new("give two listings, or one with --prefix A --prefix B"));
        }
    };
    let namesake =
        |folder: &PathBuf, file: &PathBuf| folder.join(file.file_name().unwrap_or_default());
    let pair = match [before, after].map(|path| !is_dash(path) && path.is_dir()) {
        [false, false] => [before.clone(), after.clone()],
        [true, false] => [namesake(before, after), after.clone()],
        [false, true] => [before.clone(), namesake(after, before)],
        [true, true] => {
            let mut pairs: BTreeMap<PathBuf, FilePair> = BTreeMap::new();
            let mut failures = Vec::new();
            for (side, folder) in [before, after].into_iter().enumerate() {
                let files = input::find(std::slice::from_ref(folder), READABLE);
                failures.extend(files.failures);
                for file in files.found {
                    pairs.entry(file.relative).or_default()[side] = Some(file.path);
                }
            }
            return Ok(FilePairs { pairs: pairs.into_values().collect(), failures });
        }
    };
    Ok(FilePairs { pairs: vec![pair.map(Some)], failures: Vec::new() })
}

fn compare(pair: &FilePair, args: &Args) -> Loaded<Vec<Difference>> {
    let options =
        |prefix| Options { ignore_renames: args.ignore_renames, ..args.view.options(prefix) };
    let (first, mut second) = (options(args.prefix.first()), options(args.prefix.last()));
    second.mcpu = args.mcpu_b.clone().or(second.mcpu);
    let load = |path: &Option<PathBuf>, options| {
        path.as_ref().map(|path| args.view.read.each(path, options, Ok)).unwrap_or_default()
    };
    let Loaded { results: mut inputs, mut gaps } = load(&pair[0], &first);
    let split = inputs.len();
    // Standard input can be read only once.
    if pair.iter().all(|path| path.as_deref().is_some_and(is_dash)) {
        let again = |it: &Input| Input {
            name: it.name.clone(),
            text: it.text.clone(),
            options: if it.options.object.is_some() { &it.options } else { &second }.clone(),
        };
        inputs.extend(inputs.iter().map(again).collect::<Vec<_>>());
    } else {
        let after = load(&pair[1], &second);
        inputs.extend(after.results);
        gaps.add(after.gaps);
    }
    // The functions of a file that cannot be read would seem to be added or lost.
    if !gaps.failures.is_empty() {
        return Loaded { results: Vec::new(), gaps };
    }

    let sources: Vec<_> = inputs
        .iter()
        .map(|it| Source { name: &it.name, text: &it.text, options: &it.options })
        .collect();
    let context = match args.view.format {
        Format::Html => Some(usize::MAX),
        _ => (!args.stat).then_some(args.context as usize),
    };
    let settings = Settings { only: args.view.function.as_ref(), context };
    let compared = diff::compare(&sources, split, &settings);
    let mut loaded = Loaded { results: Vec::new(), gaps };
    loaded.push(compared.map_err(|error| inputs[error.input].blame(&error)));
    loaded
}
