//! The annotated listing for a terminal: each instruction with its counts, and a lane for each
//! register.

use anstyle::Style;

use super::annotation::AnnotatedRow;
use super::text::{SourceText, stack_text};
use super::{Annotation, Pressure, RegisterUse, Timeline};
use crate::report::files::RegFile;
use crate::report::table::{BAD, DIM, NOTE, PLAIN, Pen};

/// An instruction longer than this pushes its own lanes aside, and no others.
const MAX_TEXT_WIDTH: usize = 72;
const LEGEND: &str = "W written, R read, X both, | live, * peak";

pub fn write(
    out: &mut String,
    pen: Pen,
    function: &Pressure,
    Annotation { rows, timelines, .. }: &Annotation,
    source_text: SourceText,
) {
    let width = rows.iter().map(|row| row.text.len() + 2).max().unwrap_or(0).min(MAX_TEXT_WIDTH);
    let lanes = Lanes::new(timelines);
    let nouns: String =
        function.files_in_use().map(|(file, _)| format!("{:>5} ", file.noun())).collect();
    let margin = format!("   line {nouns} loop ");
    pen.line(out, DIM, format_args!("\n  {LEGEND}\n{margin}{:width$} {}", "", lanes.ruler()));

    for (row, marks) in rows.iter().zip(lanes.grid(rows.len()).chunks(lanes.width())) {
        if let Some(innermost) = row.stack.first() {
            let quote = source_text(innermost).map(|text| format!(":  {text}")).unwrap_or_default();
            out.push_str(&" ".repeat(margin.len()));
            pen.line(out, NOTE, format_args!("; {}{quote}", stack_text(&row.stack)));
        }
        pen.write(out, DIM, format_args!("{:>7} ", row.line));
        for (file, usage) in function.files_in_use() {
            let (style, count) = count(row, file, usage);
            pen.write(out, style, count);
        }
        let depth = if row.loop_depth == 0 { String::new() } else { row.loop_depth.to_string() };
        pen.write(out, NOTE, format_args!(" {depth:>4} "));
        let indent = if row.text.ends_with(':') { "" } else { "  " };
        let text = format!("{indent}{}", row.text);
        pen.write(out, PLAIN, format_args!("{text:width$} {}", String::from_utf8_lossy(marks)));
        out.truncate(out.trim_end_matches(' ').len());
        out.push('\n');
    }
}

fn count(row: &AnnotatedRow, file: RegFile, usage: &RegisterUse) -> (Style, String) {
    let count = row.counts()[file.index()];
    if count > 0 && u32::from(count) == usage.peak {
        (BAD.bold(), format!("{count:>5}*"))
    } else {
        (PLAIN, format!("{count:>5} "))
    }
}

/// The registers, side by side. A space parts the files, and the registers that the code skips.
struct Lanes<'a> {
    timelines: &'a [Timeline],
    /// Of each timeline.
    columns: Vec<usize>,
}

impl<'a> Lanes<'a> {
    fn new(timelines: &'a [Timeline]) -> Lanes<'a> {
        let mut columns = Vec::new();
        let runs = timelines.chunk_by(|one, next| one.unit_index + 1 == next.unit_index);
        for (spaces, run) in runs.enumerate() {
            let first = columns.len() + spaces;
            columns.extend(first..first + run.len());
        }
        Lanes { timelines, columns }
    }

    fn width(&self) -> usize {
        self.columns.last().map_or(1, |last| last + 1)
    }

    /// Names the lanes that start a run or are a multiple of 8, where there is room.
    fn ruler(&self) -> String {
        let mut ruler = String::new();
        for (at, (timeline, &column)) in self.timelines.iter().zip(&self.columns).enumerate() {
            let starts_run = at == 0 || self.columns[at - 1] + 1 < column;
            let has_room = at == 0 || ruler.len() < column;
            // Each file starts at a multiple of 8 itself.
            if (starts_run || timeline.unit_index.is_multiple_of(8)) && has_room {
                ruler = format!("{ruler:column$}{}", timeline.name);
            }
        }
        ruler
    }

    /// The marks of each row in turn.
    fn grid(&self, rows: usize) -> Vec<u8> {
        let mut grid = vec![b' '; self.width() * rows];
        for (timeline, &column) in self.timelines.iter().zip(&self.columns) {
            let cell = |row: usize| row * self.width() + column;
            for edges in timeline.edges.chunks(2) {
                for row in edges[0].instruction()..edges[1].next_instruction() {
                    grid[cell(row)] = b'|';
                }
            }
            for &row in &timeline.reads {
                grid[cell(row)] = b'R';
            }
            for &row in &timeline.writes {
                grid[cell(row)] = if grid[cell(row)] == b'R' { b'X' } else { b'W' };
            }
        }
        grid
    }
}
