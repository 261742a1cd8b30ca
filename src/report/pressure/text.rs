//! Pressure for a terminal.

use super::{Pressure, RegisterUse, listing_text};
use crate::isa::Limit;
use crate::listing::Location;
use crate::report::counted;
use crate::report::table::{BAD, BOLD, DIM, NOTE, PLAIN, Pen, TextTable};

/// How many lines of the source are listed at a peak, where the listing is not shown.
const LARGEST_GROUPS: usize = 8;
/// What stands before each of a function's figures is this wide.
const LABEL_WIDTH: usize = 11;
const BOTH_VECTOR_FILES: &str = "V+AGPR";

/// Gives the text of a line of the source, if its file can be read.
pub type SourceText<'a> = &'a dyn Fn(&Location) -> Option<String>;

/// Each function in turn, with its listing if that is annotated.
pub fn render(functions: &[Pressure], pen: Pen, source_text: SourceText) -> String {
    let mut out = String::new();
    for function in functions {
        if !out.is_empty() {
            out.push('\n');
        }
        overview(&mut out, pen, function);
        loops(&mut out, pen, function);
        let Some(annotation) = &function.annotation else {
            by_source(&mut out, pen, limiting_peak(function), LARGEST_GROUPS);
            continue;
        };
        for peak in peaks_that_count(function) {
            by_source(&mut out, pen, peak, usize::MAX);
            longest_lived(&mut out, pen, peak);
        }
        listing_text::write(&mut out, pen, function, annotation, source_text);
    }
    out
}

/// One line for each function. A `~` marks an estimate.
pub fn summary(functions: &[Pressure], pen: Pen) -> String {
    let has_sums = functions.iter().any(|function| function.vgpr_and_agpr.is_some());
    let mut headings = vec![">SGPRs", ">VGPRs", ">AGPRs"];
    headings.extend(has_sums.then_some(">V+AGPRs"));
    headings.extend([">spills", ">waves", "limit", "target", "function", "file"]);
    let mut table = TextTable::new(headings);
    for function in functions {
        let mark = |is_exact: bool| if is_exact { "" } else { "~" };
        let registers = |usage: &RegisterUse| {
            let mark = mark(function.estimates.peaks.is_empty() || usage.used == 0);
            format!("{mark}{}/{}", usage.peak, usage.allocated)
        };
        let mut cells = Vec::from(function.files().map(registers));
        if has_sums {
            cells.push(function.vgpr_and_agpr.as_ref().map_or("-".into(), registers));
        }
        cells.extend([
            function.spills.to_string(),
            format!(
                "{}{}",
                mark(function.estimates.occupancy.is_empty()),
                function.occupancy.waves
            ),
            function.occupancy.limit().into(),
            function.processor_and_prefix(),
            function.demangled.clone(),
            function.file.clone(),
        ]);
        table.row(cells);
    }
    let mut out = String::new();
    table.write(&mut out, pen, "");
    out
}

/// `fp.h:13 < curve.h:40 < add.hip:7`: a line, and the calls that it was inlined at.
pub fn stack_text(stack: &[Location]) -> String {
    stack.iter().map(Location::to_string).collect::<Vec<_>>().join(" < ")
}

#[derive(Clone, Copy)]
pub struct NamedPeak<'a> {
    pub noun: &'static str,
    pub usage: &'a RegisterUse,
}

fn separate_peaks(function: &Pressure) -> impl Iterator<Item = NamedPeak<'_>> {
    function.files_in_use().map(|(file, usage)| NamedPeak { noun: file.noun(), usage })
}

fn joint_peak(function: &Pressure) -> Option<NamedPeak<'_>> {
    function.vgpr_and_agpr.as_ref().map(|usage| NamedPeak { noun: BOTH_VECTOR_FILES, usage })
}

/// That of the SGPRs first. Where VGPRs and AGPRs share a file, only their sum counts.
pub fn peaks_that_count(function: &Pressure) -> Vec<NamedPeak<'_>> {
    match joint_peak(function) {
        Some(joint) => separate_peaks(function).take(1).chain([joint]).collect(),
        None => separate_peaks(function).collect(),
    }
}

/// That of the SGPRs if they limit the occupancy, and else the highest of the others.
fn limiting_peak(function: &Pressure) -> NamedPeak<'_> {
    let peaks = peaks_that_count(function);
    let vector = peaks[1..].iter().rev().max_by_key(|it| it.usage.peak);
    match vector {
        Some(&vector) if function.occupancy.limited_by != Limit::Sgpr => vector,
        _ => peaks[0],
    }
}

fn label(out: &mut String, label: &str) {
    out.push_str(&format!("  {label:LABEL_WIDTH$}"));
}

fn overview(out: &mut String, pen: Pen, function: &Pressure) {
    let Pressure { file, line, wavefront_size, occupancy, spills, .. } = function;
    let target = function.processor_and_prefix();
    let size = counted(function.size.instructions, "instruction");
    pen.write(out, BOLD, &function.demangled);
    pen.line(out, DIM, format_args!("  {file}:{line}, {target} wave{wavefront_size}, {size}"));
    for named in separate_peaks(function).chain(joint_peak(function)) {
        peak(out, pen, named);
    }
    if let Some(registers) = spills.registers() {
        label(out, "spills");
        if registers == 0 {
            pen.line(out, PLAIN, "none");
        } else {
            let sgprs = counted(spills.sgpr.unwrap_or(0), "SGPR");
            let vgprs = counted(spills.vgpr.unwrap_or(0), "VGPR");
            pen.line(out, BAD, format_args!("{sgprs}, {vgprs}"));
        }
    }
    if let Some(bytes @ 1..) = spills.scratch_bytes {
        label(out, "scratch");
        pen.line(out, PLAIN, format_args!("{bytes} bytes for each lane"));
    }
    if occupancy.lds_bytes > 0 {
        label(out, "LDS");
        pen.line(out, PLAIN, format_args!("{} bytes for each group", occupancy.lds_bytes));
    }
    label(out, "occupancy");
    pen.write(out, BOLD, format_args!("{} of {} waves", occupancy.waves, occupancy.max_waves));
    if let Some(advice) = occupancy.advice() {
        pen.write(out, PLAIN, format_args!(", limited by {}: ", occupancy.limit()));
        pen.write(out, NOTE, advice);
    }
    out.push('\n');
    if let Some(slack) = function.slack {
        label(out, "slack");
        pen.line(out, NOTE, slack.sentence());
    }
    for sentence in function.estimates.sentences() {
        label(out, "estimate");
        pen.line(out, DIM, sentence);
    }
}

fn peak(out: &mut String, pen: Pen, NamedPeak { noun, usage }: NamedPeak) {
    label(out, &format!("{noun}s"));
    out.push_str("peak ");
    pen.write(out, BOLD, format_args!("{:>3}", usage.peak));
    let place = usage.peak_line.map(|line| format!(", at line {line}")).unwrap_or_default();
    let source = usage.peak_source.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
    pen.line(out, PLAIN, format_args!(" of {:>3} allocated{place}{source}", usage.allocated));
    if !usage.peak_inlined_at.is_empty() {
        label(out, "");
        pen.line(out, PLAIN, format_args!("inlined at {}", stack_text(&usage.peak_inlined_at)));
    }
}

fn loops(out: &mut String, pen: Pen, function: &Pressure) {
    if function.loops.is_empty() {
        return;
    }
    let files: Vec<_> = function.files_in_use().map(|(file, _)| file).collect();
    let peaks: Vec<_> = files.iter().map(|file| format!(">{}s", file.noun())).collect();
    let peaks = peaks.iter().map(String::as_str);
    let mut table = TextTable::new(
        ["loop at lines", ">depth"].into_iter().chain(peaks).chain([">size", "mix"]),
    );
    for it in &function.loops {
        let mut cells = vec![format!("{}-{}", it.first_line, it.last_line), it.depth.to_string()];
        cells.extend(files.iter().map(|file| it.peaks()[file.index()].to_string()));
        cells.extend([it.instructions.to_string(), it.mix.to_string()]);
        table.row(cells);
    }
    table.write(out, pen, "  ");
}

/// The largest groups, up to `most`, and the sum of the rest.
fn by_source(out: &mut String, pen: Pen, NamedPeak { noun, usage }: NamedPeak, most: usize) {
    if usage.by_source.is_empty() {
        return;
    }
    pen.line(out, PLAIN, format_args!("\n  live at the {noun} peak, by the line that made it"));
    let mut table = TextTable::new([">count", "source", "registers"]);
    let (shown, rest) = usage.by_source.split_at(most.min(usage.by_source.len()));
    for group in shown {
        table.row([group.count.to_string(), group.origin(stack_text), group.registers.join(" ")]);
    }
    if !rest.is_empty() {
        let count: usize = rest.iter().map(|group| group.count).sum();
        let others = counted(rest.len(), "other line");
        table.row([count.to_string(), format!("({others}: see --annotate)")]);
    }
    table.write(out, pen, "    ");
}

fn longest_lived(out: &mut String, pen: Pen, NamedPeak { noun, usage }: NamedPeak) {
    let Some(line) = usage.peak_line else { return };
    pen.line(out, PLAIN, format_args!("\n  longest-lived values at the {noun} peak, line {line}"));
    let mut table = TextTable::new(["register", ">defined", ">last used", ">instructions"]);
    for value in &usage.longest_lived {
        let line_or = |line: Option<u32>, word: &str| line.map_or(word.into(), |it| it.to_string());
        table.row([
            value.register.clone(),
            line_or(value.defined, "entry"),
            line_or(value.last_used, "-"),
            value.length.to_string(),
        ]);
    }
    table.write(out, pen, "    ");
}
