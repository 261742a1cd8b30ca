//! Differences for a terminal.

use anstyle::Style;

use super::metrics::Verdict;
use super::rows::FacingRow;
use super::{Change, DiffLine, DiffRow, Difference, facing, stat};
use crate::report::table::{BAD, BOLD, DIM, GOOD, NOTE, PLAIN, Pen};

/// An instruction longer than this pushes its own right half aside, and no others.
const MAX_HALF_WIDTH: usize = 72;
/// Of a line number in one of two columns, with the gap after it.
const NUMBER_WIDTH: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DiffLayout {
    Unified,
    SideBySide,
}

/// The functions that are not the same, under the names of their files.
pub fn render(functions: &[Difference], pen: Pen, layout: DiffLayout) -> String {
    let mut out = String::new();
    let mut last_files = None;
    for difference in functions.iter().filter(|it| it.change != Change::Same) {
        let files = difference.both().map(|(before, after)| (&before.file, &after.file));
        if files != last_files
            && let Some((before, after)) = files
        {
            pen.line(&mut out, BOLD, format_args!("--- {before}\n+++ {after}"));
            last_files = files;
        }
        function(&mut out, pen, difference, layout);
    }
    let only = |change| functions.iter().all(|it| it.change == Change::Same || it.change == change);
    if !out.is_empty() && only(Change::RenamesOnly) {
        pen.line(&mut out, GOOD, "renames only: nothing else changed");
    }
    out
}

pub fn function(out: &mut String, pen: Pen, difference: &Difference, layout: DiffLayout) {
    pen.write(out, NOTE.bold(), format_args!("@@ {}", difference.name));
    let Some((before, after)) = difference.both() else {
        let file = &difference.latest().file;
        let place = if file.is_empty() { String::new() } else { format!(", only in {file}") };
        return pen.line(out, PLAIN, format_args!(": {}{place}", difference.change.word()));
    };
    if before.demangled != after.demangled {
        pen.write(out, PLAIN, format_args!(", was {}", before.demangled));
    }
    match difference.change {
        Change::Changed => pen.write(out, PLAIN, format_args!(": {}", difference.lines)),
        change => pen.write(out, PLAIN, format_args!(": {}", change.word())),
    }
    for (metric, delta) in stat::changes(before, after) {
        out.push_str("; ");
        pen.write(out, colour(metric.judge(delta)), format_args!("{} {delta}", metric.name));
    }
    out.push('\n');
    let lefts = difference.hunks.iter().flatten().filter_map(|row| row.before.as_ref());
    let width = lefts.map(|line| line.text.len() + 2).max().unwrap_or(0).min(MAX_HALF_WIDTH);
    for (place, hunk) in difference.hunks.iter().enumerate() {
        if place > 0 {
            pen.line(out, DIM, "    ...");
        }
        match layout {
            DiffLayout::Unified => hunk.iter().for_each(|row| unified(out, pen, row)),
            DiffLayout::SideBySide => side_by_side(out, pen, hunk, width),
        }
    }
}

fn unified(out: &mut String, pen: Pen, row: &DiffRow) {
    if !row.kind.differs()
        && let (Some(before), Some(after)) = (&row.before, &row.after)
    {
        pen.write(out, DIM, format_args!(" {:>6} {:>6}  ", before.line, after.line));
        instruction(out, pen, PLAIN, after);
        return out.push('\n');
    }
    if let Some(before) = &row.before {
        pen.write(out, BAD, format_args!("-{:>6}         ", before.line));
        instruction(out, pen, BAD, before);
        out.push('\n');
    }
    if let Some(after) = &row.after {
        pen.write(out, GOOD, format_args!("+       {:>6}  ", after.line));
        instruction(out, pen, GOOD, after);
        out.push('\n');
    }
}

fn side_by_side(out: &mut String, pen: Pen, hunk: &[DiffRow], width: usize) {
    for FacingRow { kind, before, after } in facing(hunk) {
        let (left, right) = if kind.differs() { (BAD, GOOD) } else { (PLAIN, PLAIN) };
        let written = before.map_or(0, |line| NUMBER_WIDTH + half(out, pen, left, line));
        let sign = match (before, after) {
            _ if !kind.differs() => ' ',
            (_, None) => '<',
            (None, _) => '>',
            _ => '|',
        };
        let padding = (NUMBER_WIDTH + width).saturating_sub(written);
        pen.write(out, PLAIN, format_args!("{:padding$} {sign}", ""));
        if let Some(line) = after {
            half(out, pen, right, line);
        }
        out.push('\n');
    }
}

/// Returns the width of the instruction.
fn half(out: &mut String, pen: Pen, style: Style, line: &DiffLine) -> usize {
    pen.write(out, DIM, format_args!("{:>6}  ", line.line));
    instruction(out, pen, style, line)
}

/// Writes an instruction indented, or a label, with its highlights. Returns its width.
pub fn instruction(out: &mut String, pen: Pen, style: Style, line: &DiffLine) -> usize {
    let indent = if line.text.ends_with(':') { "" } else { "  " };
    out.push_str(indent);
    let mut from = 0;
    for &[start, end] in &line.highlights {
        pen.write(out, style, &line.text[from..start]);
        pen.write(out, style.invert(), &line.text[start..end]);
        from = end;
    }
    pen.write(out, style, &line.text[from..]);
    indent.len() + line.text.len()
}

pub fn colour(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Hurt => BAD,
        Verdict::Neither => PLAIN,
        Verdict::Helped => GOOD,
    }
}
