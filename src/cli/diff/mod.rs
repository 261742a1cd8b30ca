//! `gcnpeep diff`.

mod files;
mod git;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::input::{Input, is_dash};
use super::load::{Gaps, Loaded};
use super::view::{self, ViewFlags};
use super::{Exit, Failure, launch, output};
use crate::Options;
use crate::report::diff::gate::{self, Criterion};
use crate::report::diff::stat::Totals;
use crate::report::diff::text::{self, DiffLayout};
use crate::report::diff::{
    self, DiffSettings, Difference, HandPair, KeptRows, NamedText, stat_text,
};
use crate::report::{self, page};
use files::{FilePair, FilePairs, FileVersion};
use git::GitCall;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum DiffFormat {
    Text,
    Json,
    /// One page that needs no network
    Html,
    /// The figures of --stat, for a pull request
    Markdown,
}

#[derive(clap::Args)]
pub struct DiffArgs {
    /// A listing, a code object or a folder; - is standard input
    #[arg(value_name = "A")]
    before: PathBuf,
    /// Another. It may be left out where two prefixes of A are compared
    #[arg(value_name = "B")]
    after: Option<PathBuf>,
    /// What else git gives an external diff program
    #[arg(hide = true)]
    from_git: Vec<PathBuf>,
    /// Hide values that only moved to other registers
    #[arg(long)]
    ignore_renames: bool,
    /// Print the change in each function's figures, the worst first, and the totals
    #[arg(long)]
    stat: bool,
    /// Print the two versions in two columns
    #[arg(short = 'y', long, conflicts_with = "stat")]
    side_by_side: bool,
    /// How many instructions to print around each difference
    #[arg(short = 'U', long, value_name = "N", default_value_t = diff::CONTEXT as u32)]
    context: u32,
    /// Exit with 1 only if one of these gets worse, or nothing is compared: occupancy, spills,
    /// scratch, lds, vgprs, sgprs, lost, instructions=N%, loops=N%
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    fail_on: Vec<Criterion>,
    /// Exit with 1 only if registers or spills rise, or occupancy falls
    #[arg(long)]
    fail_on_regression: bool,
    /// Compare function A of the first side with function B of the second
    #[arg(long, value_name = "A=B")]
    pair: Vec<HandPair>,
    /// The check prefix to read from LLVM test files. Given twice, that of A and that of B
    #[arg(long)]
    prefix: Vec<String>,
    /// The processor of B, where it does not state it and it is not that of --mcpu
    #[arg(long, value_name = "gfxNNN")]
    mcpu_b: Option<String>,
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: DiffFormat,
    #[command(flatten)]
    view: ViewFlags,
}

impl DiffArgs {
    fn is_gate(&self) -> bool {
        self.fail_on_regression || !self.fail_on.is_empty()
    }
}

#[derive(Serialize)]
struct DiffReport<'a> {
    functions: &'a [Difference],
    totals: Totals,
}

pub fn run(args: &DiffArgs) -> Result<Exit, Failure> {
    let paths = [&args.before].into_iter().chain(&args.after).chain(&args.from_git);
    if let Some(call) = GitCall::of(&Vec::from_iter(paths.map(PathBuf::as_path))) {
        return run_for_git(call, args);
    }
    let FilePairs { pairs, failures } = files::pair(&args.before, second_path(args)?);
    args.view.check(pairs.iter().flatten().flatten().map(|version| version.path.as_path()))?;
    let compared: Vec<_> = pairs.par_iter().map(|pair| compare(pair, args)).collect();
    let Loaded { results, mut gaps } = Loaded::joined(compared);
    gaps.failures.extend(failures);
    gaps.print();
    let functions: Vec<_> = results.into_iter().flatten().collect();
    if functions.is_empty() {
        if !gaps.failures.is_empty() {
            return Ok(Exit::Trouble);
        }
        args.view.found_nothing()?;
    }
    // A pair that is misspelt would leave its functions out of every figure.
    if let Some(unused) = args.pair.iter().find(|pair| !functions.iter().any(|it| pair.joins(it))) {
        return Err(Failure::new(format_args!("--pair {unused} names no two functions")));
    }
    write(&functions, args)?;

    if !args.is_gate() {
        let differs = functions.iter().any(|function| function.change.differs());
        return Ok(view::exit(differs, false, &gaps));
    }
    let mut has_failed = fails_gate(&functions, args);
    if functions.iter().all(|function| function.both().is_none()) {
        let why = "no function is on both sides, so nothing was compared";
        let fails = !args.fail_on.is_empty();
        output::note(if fails { why.into() } else { output::warning(why) });
        has_failed |= fails;
    }
    Ok(view::exit(has_failed, true, &gaps))
}

fn second_path(args: &DiffArgs) -> Result<&Path, Failure> {
    if let Some(third) = args.from_git.first() {
        return Err(Failure::new(format_args!("{} is one path too many", third.display())));
    }
    match (&args.after, args.prefix.len()) {
        (_, 3..) => Err(Failure::new("--prefix may be given at most twice")),
        (Some(after), _) => Ok(after),
        (None, 2) => Ok(&args.before),
        (None, _) => Err(Failure::new("give two listings, or one with --prefix A --prefix B")),
    }
}

/// Only a gate ends with anything but 0, as that stops git.
fn run_for_git(call: GitCall, args: &DiffArgs) -> Result<Exit, Failure> {
    let pair = match call {
        GitCall::Changed(pair) => pair,
        GitCall::Unmerged(path) => {
            output::print(format!("* Unmerged path {}\n", path.display()))?;
            return Ok(Exit::Done);
        }
    };
    let versions = || pair.iter().flatten();
    args.view.check(versions().flat_map(|it| [it.path.as_path(), it.home.as_path()]))?;
    let Loaded { results, gaps } =
        if git::holds_code(&pair) { compare(&pair, args) } else { Loaded::default() };
    gaps.print();
    let functions: Vec<_> = results.into_iter().flatten().collect();
    if !functions.is_empty() {
        if args.stat
            && let Some(version) = versions().next_back()
        {
            output::print(format!("{}\n", version.home.display()))?;
        }
        write(&functions, args)?;
    } else if args.format == DiffFormat::Text && args.view.function.is_none() {
        git::print_plain_diff(&pair)?;
    }
    if !args.is_gate() {
        return Ok(Exit::Done);
    }
    Ok(view::exit(fails_gate(&functions, args), true, &gaps))
}

fn write(functions: &[Difference], args: &DiffArgs) -> Result<(), Failure> {
    let (view, pen) = (&args.view, args.view.pen());
    let layout = if args.side_by_side { DiffLayout::SideBySide } else { DiffLayout::Unified };
    match args.format {
        DiffFormat::Text if args.stat => {
            view.write_text(&stat_text::terminal(functions, pen, view::terminal_width()))
        }
        DiffFormat::Text => view.write_text(&text::render(functions, pen, layout)),
        DiffFormat::Json => {
            view.write(&report::json(&DiffReport { functions, totals: Totals::of(functions) }))
        }
        DiffFormat::Html => view.write(&page::diff(functions)),
        DiffFormat::Markdown => view.write(&stat_text::markdown(functions)),
    }
}

/// Names each function that fails, and says whether any does.
fn fails_gate(functions: &[Difference], args: &DiffArgs) -> bool {
    for criterion in args.fail_on.iter().filter(|criterion| criterion.is_blind_to(functions)) {
        let why = "no function declares that figure on both sides";
        output::note(output::warning(format_args!("--fail-on {criterion} tests nothing: {why}")));
    }
    let breaches = gate::breaches(functions, &args.fail_on, args.fail_on_regression);
    breaches.iter().for_each(output::note);
    !breaches.is_empty()
}

fn compare(pair: &FilePair, args: &DiffArgs) -> Loaded<Vec<Difference>> {
    let mut gaps = Gaps::default();
    let sides = load(pair, args, &mut gaps);
    // The functions of a file that cannot be read would seem to be added or lost.
    if !gaps.failures.is_empty() {
        return Loaded { results: Vec::new(), gaps };
    }
    let rows = match args.format {
        DiffFormat::Html => KeptRows::All,
        DiffFormat::Text | DiffFormat::Json if !args.stat => {
            KeptRows::Context(args.context as usize)
        }
        _ => KeptRows::None,
    };
    let settings = DiffSettings { only: args.view.function.as_ref(), pairs: &args.pair, rows };
    let inputs: Vec<_> = sides.iter().flatten().collect();
    let texts = inputs.iter().map(|Input { name, text, options, provenance }| NamedText {
        name,
        text,
        options,
        provenance,
    });
    let compared = diff::compare(&Vec::from_iter(texts), sides[0].len(), &settings);
    let mut loaded = Loaded { results: Vec::new(), gaps };
    loaded.push(compared.map_err(|error| inputs[error.input].blame(&error)));
    loaded
}

/// The listings of each side.
fn load(pair: &FilePair, args: &DiffArgs, gaps: &mut Gaps) -> [Vec<Input>; 2] {
    // Where only one side has Triton's record beside it, as with a copy, LDS has not changed.
    let [first_record, second_record] =
        pair.each_ref().map(|side| launch::recorded_beside(&side.as_ref()?.home));
    let options = |prefix, recorded_launch| Options {
        ignore_renames: args.ignore_renames,
        recorded_launch,
        ..args.view.options(prefix)
    };
    let first = options(args.prefix.first(), first_record.clone().or(second_record.clone()));
    let mut second = options(args.prefix.last(), second_record.or(first_record));
    second.mcpu = args.mcpu_b.clone().or(second.mcpu);

    let mut load = |side: &Option<FileVersion>, options| {
        let Some(FileVersion { path, home, name }) = side else { return Vec::new() };
        let loaded = args.view.read.each_of_copy(path, home, options, Ok);
        gaps.add(loaded.gaps);
        let mut inputs = loaded.results;
        if let Some(name) = name {
            let path = path.display().to_string();
            inputs.iter_mut().for_each(|input| input.name = input.name.replacen(&path, name, 1));
        }
        inputs
    };
    let before = load(&pair[0], &first);
    // Standard input can be read only once.
    let after = if pair.iter().all(|side| side.as_ref().is_some_and(|it| is_dash(&it.path))) {
        let again = |input: &Input| {
            let mut input = input.clone();
            input.options.prefix.clone_from(&second.prefix);
            // A code object states its own processor.
            if input.provenance.object().is_none() {
                input.options.mcpu.clone_from(&second.mcpu);
            }
            input
        };
        before.iter().map(again).collect()
    } else {
        load(&pair[1], &second)
    };
    [before, after]
}
