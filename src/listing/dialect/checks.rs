//! The check lines of an LLVM test, such as `; GFX10-NEXT: s_mov_b32 s2, s4`. Those of one prefix
//! make one listing.

use indexmap::IndexSet;

use super::excerpt::{ExcerptRow, GAP, Rows};
use super::{Lines, Plain, label, mnemonic};
use crate::isa::Target;
use crate::listing::parts::Header;
use crate::listing::processor::of_id;
use crate::{Error, Options};

/// Far more than any test has. Each prefix costs a pass over the lines.
const MAX_PREFIXES: usize = 256;

struct Check<'t> {
    prefix: &'t str,
    /// `NEXT`, `LABEL` and so on, or nothing.
    kind: &'t str,
    text: &'t str,
}

fn check(line: &str) -> Option<Check<'_>> {
    let comment = line.strip_prefix([';', '#']).or_else(|| line.strip_prefix("//"))?;
    let (name, text) = comment.trim_start_matches([';', ' ', '\t']).split_once(':')?;
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
    let kinds = ["NEXT", "LABEL", "DAG", "NOT", "SAME", "EMPTY"];
    let counted = name.split_once("-COUNT-").map(|(prefix, _)| (prefix, "COUNT"));
    let (prefix, kind) = name
        .rsplit_once('-')
        .filter(|(_, kind)| kinds.contains(kind))
        .or(counted)
        .unwrap_or((name, ""));
    let text = text.trim().trim_start_matches("{{^}}").trim_end_matches("{{$}}").trim();
    is_name.then_some(Check { prefix, kind, text })
}

/// Whether the line is a check of an instruction.
pub fn has_code(line: &str) -> bool {
    check(line).is_some_and(|check| check.kind != "NOT" && mnemonic(check.text).is_some())
}

/// What one `RUN` line compiles for, and the prefixes that check its output.
struct RunLine {
    prefixes: Vec<String>,
    triple: String,
    processor: Option<String>,
    features: String,
}

impl RunLine {
    fn new(command: &str) -> RunLine {
        let words: Vec<_> =
            command.split([' ', '\t', '=', '"', '\'']).filter(|word| !word.is_empty()).collect();
        let values = |flags: &[&str]| {
            let is_flag =
                |word: &str| word.starts_with('-') && flags.contains(&word.trim_start_matches('-'));
            words
                .windows(2)
                .filter(|pair| is_flag(pair[0]))
                .map(|pair| pair[1].to_owned())
                .collect::<Vec<_>>()
        };
        let prefixes = values(&["check-prefix", "check-prefixes"]).join(",");
        let os = values(&["mtriple", "triple"])
            .pop()
            .and_then(|it| Some(it.split('-').nth(2)?.to_owned()));
        RunLine {
            prefixes: if prefixes.is_empty() { "CHECK" } else { &prefixes }
                .split(',')
                .map(str::to_owned)
                .collect(),
            triple: format!(
                "amdgcn-amd-{}",
                os.filter(|os| !os.is_empty()).as_deref().unwrap_or("unknown")
            ),
            processor: values(&["mcpu"]).pop(),
            features: values(&["mattr"]).join(","),
        }
    }

    fn uses(&self, prefix: &str) -> bool {
        self.prefixes.iter().any(|it| it == prefix)
    }
}

fn runs<'t>(lines: impl Lines<'t>) -> Vec<RunLine> {
    let (mut runs, mut command) = (Vec::new(), String::new());
    for run in lines.filter_map(|line| check(line.text)).filter(|check| check.prefix == "RUN") {
        command.extend([run.text.trim_end_matches('\\'), " "]);
        if !run.text.ends_with('\\') {
            runs.extend(
                (command.contains("FileCheck") && !command.contains("r600"))
                    .then(|| RunLine::new(&command)),
            );
            command.clear();
        }
    }
    runs
}

/// `None` if the text is not a test, or has code of its own and no prefix was asked for.
pub fn read<'t>(lines: impl Lines<'t>, options: &Options) -> Result<Option<Plain>, Error> {
    let is_code = |text: &str| {
        let after_label = text.split_once(':').and_then(|(_, rest)| mnemonic(rest.trim()));
        mnemonic(text).is_some() || after_label.is_some() && check(text).is_none()
    };
    if options.prefix.is_none()
        && lines.clone().any(|line| !line.text.starts_with([';', '#', '/']) && is_code(line.text))
    {
        return Ok(None);
    }
    let runs = runs(lines.clone());
    let is_used = |prefix: &str| {
        runs.is_empty() && prefix == prefix.to_uppercase()
            || runs.iter().any(|run| run.uses(prefix))
    };
    let mut prefixes = IndexSet::new();
    for line in lines.clone().filter(|line| has_code(line.text)) {
        prefixes.extend(check(line.text).map(|check| check.prefix));
    }
    if prefixes.len().max(runs.len()) > MAX_PREFIXES {
        return Err(Error::new(format!(
            "the test is over the limit of {MAX_PREFIXES} prefixes or RUN lines"
        )));
    }
    let mut prefixes: Vec<&str> = prefixes.into_iter().filter(|prefix| is_used(prefix)).collect();
    if prefixes.is_empty() {
        return Ok(None);
    }
    if let Some(wanted) = options.prefix.as_deref() {
        let all = prefixes.join(", ");
        prefixes.retain(|&prefix| prefix == wanted);
        if prefixes.is_empty() {
            return Err(Error::new(format!(
                "no check line with the prefix {wanted} has code: there are {all}"
            )));
        }
    }
    let mut plain = Plain::default();
    let mut first_error = None;
    for prefix in prefixes {
        let runs: Vec<_> = runs.iter().filter(|run| run.uses(prefix)).collect();
        let (id, target, lanes) = match target(prefix, &runs, options) {
            Ok(found) => found,
            // A test gains a RUN line for each new processor, which need not cost the others.
            Err(error) if !runs.is_empty() => {
                plain.omissions.push(format!("the prefix {prefix} is left out: {error}"));
                first_error.get_or_insert(error);
                continue;
            }
            Err(error) => return Err(error),
        };
        rows(lines.clone(), prefix, &runs).write(
            Header { prefix: Some(prefix), lanes },
            Some((&id, target)),
            &mut plain,
        );
    }
    match first_error {
        Some(error) if plain.text.is_empty() => Err(error),
        _ => Ok(Some(plain)),
    }
}

/// Only a `-NEXT` line is known to follow the one before it, and that may be of another prefix
/// of the same run.
fn rows<'t>(lines: impl Lines<'t>, prefix: &str, runs: &[&RunLine]) -> Rows<'t> {
    let mut rows = Rows::default();
    let gap = |rows: &mut Rows, line| {
        if rows.rows.last().is_none_or(|&(last, _)| last != GAP) {
            rows.rows.push((GAP, line));
        }
    };
    // Without RUN lines any prefix may share a run, but one that opens its own function does not.
    let mut elsewhere = None;
    for line in lines {
        if line.follows_gap {
            gap(&mut rows, line.number);
        }
        let Some(Check { prefix: other, kind, text }) = check(line.text) else { continue };
        let name = label(text)
            .or(Some(text).filter(|it| !it.contains(' ')))
            .filter(|it| kind == "LABEL" && !it.starts_with(".L") && !it.starts_with("BB"));
        let is_shared = runs.iter().any(|run| run.uses(other));
        if let Some(name) = name
            && (other == prefix || is_shared)
        {
            rows.rows.push((ExcerptRow::Function(name.trim_end_matches(':')), line.number));
            elsewhere = None;
        } else if other != prefix {
            elsewhere = name.map(|_| other).or(elsewhere);
            if (is_shared || runs.is_empty() && mnemonic(text).is_some())
                && elsewhere != Some(other)
            {
                gap(&mut rows, line.number);
            }
        } else if matches!(kind, "NEXT" | "EMPTY")
            || text.starts_with("; %bb.")
                && matches!(rows.rows.last(), Some((ExcerptRow::Function(_), _)))
        {
            rows.add(text, line.number);
        } else {
            if let (Some((row, _)), "SAME") = (rows.rows.last_mut(), kind)
                && let ExcerptRow::Instruction(start) = *row
            {
                *row = ExcerptRow::Unknown(start);
            }
            gap(&mut rows, line.number);
            if !matches!(kind, "NOT" | "SAME") {
                rows.add(text, line.number);
            }
            if matches!(kind, "DAG" | "COUNT") {
                gap(&mut rows, line.number);
            }
        }
    }
    rows
}

/// The target as a directive names it, and the wave size if a run settles it.
fn target(
    prefix: &str,
    runs: &[&RunLine],
    options: &Options,
) -> Result<(String, Target, Option<u8>), Error> {
    let named = || runs.iter().filter(|run| run.processor.is_some());
    let known = named().find(|run| run.processor.as_deref().and_then(Target::named).is_some());
    let run = known.or(named().next()).or(runs.first());
    let processor = run
        .and_then(|run| run.processor.clone())
        .or(options.mcpu.clone())
        .or_else(|| processor_in(prefix));
    // With no -mcpu, llc compiles for the oldest processor that the OS runs on.
    let oldest =
        run.map(|run| if run.triple.ends_with("hsa") { "gfx700" } else { "gfx600" }.to_owned());
    let Some(processor) = processor.or(oldest) else {
        return Err(Error::new(format!(
            "nothing names the processor of the prefix {prefix}: give --mcpu"
        )));
    };
    let has =
        |feature: &str| run.is_some_and(|run| run.features.split(',').any(|it| it == feature));
    let triple = run.map_or("amdgcn-amd-amdhsa", |run| &run.triple);
    let target = of_id(&format!("{triple}--{processor}"), None)?;
    let features = processor
        .find(':')
        .map_or(if has("-xnack") && target.xnack { ":xnack-" } else { "" }, |at| &processor[at..]);
    let lanes = run.map(|_| if has("+wavefrontsize64") { 64 } else { target.lanes });
    Ok((format!("{triple}--{}{features}", target.name), target, lanes))
}

/// The processor that a prefix such as `GFX90A-SDAG`, `GFX10PLUS` or `VI` is named after. Of
/// several, as in `GFX68`, it is the first.
fn processor_in(prefix: &str) -> Option<String> {
    const FAMILIES: [(&str, &str); 13] = [
        ("si", "gfx600"),
        ("ci", "gfx700"),
        ("vi", "gfx803"),
        ("gfx6", "gfx600"),
        ("gfx7", "gfx700"),
        ("gfx8", "gfx803"),
        ("gfx94", "gfx942"),
        ("gfx9", "gfx900"),
        ("gfx103", "gfx1030"),
        ("gfx10", "gfx1010"),
        ("gfx11", "gfx1100"),
        ("gfx125", "gfx1250"),
        ("gfx12", "gfx1200"),
    ];
    prefix.to_ascii_lowercase().split(['-', '_']).find_map(|word| {
        let exact =
            [word.len(), 7, 6].into_iter().find_map(|length| Target::named(word.get(..length)?));
        let family = FAMILIES
            .iter()
            .find(|(name, _)| word == *name || name.len() > 2 && word.starts_with(name));
        exact
            .map(|target| target.name)
            .or(family.map(|&(_, processor)| processor))
            .map(str::to_owned)
    })
}
