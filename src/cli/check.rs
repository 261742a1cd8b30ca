//! `gcnpeep check`.

use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer};
use glob::Pattern;
use rayon::prelude::*;
use serde::Serialize;

use super::failure::{Mark, quote};
use super::input::Input;
use super::load::{Loaded, ReadFlags};
use super::{Exit, Failure, folders, output, view};
use crate::Options;
use crate::listing::cut::NAMELESS;
use crate::report::check::{CheckedFunction, Finding, FindingKind, check};
use crate::report::{self, counted, demangle};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum CheckFormat {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct CheckArgs {
    /// Listings, code objects, or folders of them; - is standard input
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// Also apply the rules that compilers break, and suppose the worst of code that is not shown
    #[arg(long)]
    strict: bool,
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: CheckFormat,
    /// Only the functions whose name matches, mangled or not
    #[arg(long, value_name = "GLOB")]
    function: Option<Pattern>,
    /// The check prefix to read from an LLVM test file [default: each in turn]
    #[arg(long)]
    prefix: Option<String>,
    #[command(flatten)]
    read: ReadFlags,
}

#[derive(Serialize)]
struct CheckReport {
    findings: Vec<ShownFinding>,
}

#[derive(Serialize)]
struct ShownFinding {
    file: String,
    function: String,
    line: u32,
    kind: FindingKind,
    message: String,
    /// With its lines quoted, and in colour. Empty for JSON.
    #[serde(skip)]
    rendered: String,
}

/// What is kept of one listing, whose text may be too large to keep.
struct CheckedListing {
    functions: usize,
    findings: Vec<ShownFinding>,
    warning: Option<String>,
}

pub fn run(args: &CheckArgs) -> Result<Exit, Failure> {
    let files = folders::find_code(&args.paths);
    let checked: Vec<_> = files.found.par_iter().map(|file| check_file(&file.path, args)).collect();
    let Loaded { results, mut gaps } = Loaded::joined(checked);
    gaps.failures.extend(files.failures);
    gaps.print();
    if results.iter().all(|listing| listing.functions == 0) {
        if !gaps.failures.is_empty() {
            return Ok(Exit::Trouble);
        }
        view::found_nothing(args.function.as_ref())?;
    }
    for warning in results.iter().filter_map(|listing| listing.warning.as_ref()) {
        output::note(output::warning(warning));
    }

    let findings: Vec<_> = results.into_iter().flat_map(|listing| listing.findings).collect();
    let has_found = !findings.is_empty();
    match args.format {
        CheckFormat::Text => {
            let rendered: Vec<&str> = findings.iter().map(|it| it.rendered.as_str()).collect();
            output::print_styled(&rendered.join("\n"))?;
        }
        CheckFormat::Json => output::print(report::json(&CheckReport { findings }))?,
    }
    Ok(view::exit(has_found, true, &gaps))
}

fn check_file(path: &Path, args: &CheckArgs) -> Loaded<CheckedListing> {
    let options = Options { prefix: args.prefix.clone(), ..args.read.target.options() };
    args.read.each(path, &options, |input| {
        let listing = input.listing().map_err(|error| input.blame(&error))?;
        let functions = check(&listing, &input.options, args.function.as_ref(), args.strict)
            .map_err(|error| input.blame(&error))?;
        Ok(CheckedListing {
            functions: functions.len(),
            findings: show(&input, &functions, args.format),
            warning: warn_of_unknown(&input, &functions),
        })
    })
}

fn show(input: &Input, functions: &[CheckedFunction], format: CheckFormat) -> Vec<ShownFinding> {
    let (mut shown, mut lines) = (Vec::new(), None);
    for CheckedFunction { name, findings, .. } in functions {
        for finding in findings {
            let mut rendered = String::new();
            if format == CheckFormat::Text {
                let lines = lines.get_or_insert_with(|| Vec::from_iter(input.text.lines()));
                rendered = render(finding, name, &input.name, lines);
            }
            shown.push(ShownFinding {
                file: input.name.clone(),
                function: name.clone(),
                line: finding.line,
                kind: finding.kind,
                message: finding.message(),
                rendered,
            });
        }
    }
    shown
}

fn render(finding: &Finding, function: &str, file: &str, lines: &[&str]) -> String {
    let level = if finding.is_strict { Level::WARNING } else { Level::ERROR };
    let title = level.primary_title(match function {
        NAMELESS => finding.problem.clone(),
        _ => format!("{}: {}", demangle(function), finding.problem),
    });
    let mark = |number: u32, kind, label| Mark {
        number,
        line: lines.get(number as usize - 1).copied().unwrap_or_default(),
        column: None,
        kind,
        label: Some(label),
    };
    let mut marks = vec![mark(finding.line, AnnotationKind::Primary, finding.cure.as_str())];
    let mut note = None;
    match &finding.cause {
        // One line of a source may be a macro, and stand for both instructions.
        Some(cause) if cause.line == finding.line => {
            note = Some(format!("`{}` follows `{}`", finding.instruction, cause.instruction));
        }
        Some(cause) if finding.kind == FindingKind::UnwrittenRegister => {
            marks.push(mark(cause.line, AnnotationKind::Context, "it is read here"));
        }
        Some(cause) => marks.push(mark(cause.line, AnnotationKind::Context, "it follows this")),
        None => {}
    }
    let notes = note.map(|note| Level::NOTE.message(note));
    Renderer::styled().render(&[title.elements(quote(file, marks)).elements(notes)]) + "\n"
}

fn warn_of_unknown(input: &Input, functions: &[CheckedFunction]) -> Option<String> {
    let mut lines = functions.iter().flat_map(|function| &function.unknown_lines);
    let first = lines.next()?;
    let unknown = counted(1 + lines.count(), "unknown instruction");
    Some(format!("{}:{first}: {unknown} could not be checked, the first here", input.name))
}
