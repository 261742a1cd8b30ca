//! Pressure for a terminal.

use anstyle::Style;

use super::trace::Row;
use super::{Lane, Pressure, RegisterUse, Trace};
use crate::report::counted;
use crate::report::live::File;
use crate::report::table::{BAD, BOLD, DIM, NOTE, PLAIN, Pen, Table};

/// An instruction longer than this pushes its own lanes aside, and no others.
const MAX_TEXT_WIDTH: usize = 72;

/// Each function in turn, with its listing if it has a trace.
pub fn render(functions: &[Pressure], pen: Pen) -> String {
    let mut out = String::new();
    for function in functions {
        if !out.is_empty() {
            out.push('\n');
        }
        overview(&mut out, pen, function);
        if let Some(trace) = &function.trace {
            longest_lived(&mut out, pen, function);
            listing(&mut out, pen, function, trace);
        }
    }
    out
}

/// One line for each function.
pub fn summary(functions: &[Pressure], pen: Pen) -> String {
    let headings =
        [">SGPRs", ">VGPRs", ">AGPRs", ">spills", ">waves", "limit", "target", "function", "file"];
    let mut table = Table::new(headings);
    for it in functions {
        let files = it.files().map(|file| format!("{}/{}", file.peak, file.allocated));
        let occupancy =
            [it.spills.to_string(), it.occupancy.waves.to_string(), it.occupancy.limit().into()];
        table.row(files.into_iter().chain(occupancy).chain([
            it.processor_and_prefix(),
            it.demangled.clone(),
            it.file.clone(),
        ]));
    }
    let mut out = String::new();
    table.write(&mut out, pen, "");
    out
}

fn overview(out: &mut String, pen: Pen, function: &Pressure) {
    let Pressure { file, line, wavefront_size, occupancy, spills, .. } = function;
    let target = function.processor_and_prefix();
    let size = counted(function.size.instructions, "instruction");
    pen.write(out, BOLD, &function.demangled);
    pen.line(out, DIM, format_args!("  {file}:{line}, {target} wave{wavefront_size}, {size}"));
    for (file, usage) in function.files_in_use() {
        pen.write(out, PLAIN, format_args!("  {}s      peak ", file.noun()));
        pen.write(out, BOLD, format_args!("{:>3}", usage.peak));
        let place = usage.peak_line.map_or(String::new(), |line| format!(", at line {line}"));
        let source =
            usage.peak_source.as_ref().map_or(String::new(), |source| format!(" ({source})"));
        pen.line(out, PLAIN, format_args!(" of {:>3} allocated{place}{source}", usage.allocated));
    }
    if let Some(registers) = spills.registers() {
        let [sgprs, vgprs] = [(spills.sgpr, "SGPR"), (spills.vgpr, "VGPR")]
            .map(|(n, it)| counted(n.unwrap_or(0), it));
        let spilled = if registers == 0 { "none".into() } else { format!("{sgprs}, {vgprs}") };
        out.push_str("  spills     ");
        pen.line(out, if registers == 0 { PLAIN } else { BAD }, spilled);
    }
    if let Some(bytes) = spills.scratch_bytes.filter(|&bytes| bytes > 0) {
        pen.line(out, PLAIN, format_args!("  scratch    {bytes} bytes for each lane"));
    }
    out.push_str("  occupancy  ");
    pen.write(out, BOLD, format_args!("{} of {} waves", occupancy.waves, occupancy.max_waves));
    if let Some(advice) = occupancy.advice() {
        pen.write(out, PLAIN, format_args!(", limited by {}: ", occupancy.limit()));
        pen.write(out, NOTE, advice);
    }
    out.push('\n');
    if function.unknown_instructions > 0 {
        let unknown = counted(function.unknown_instructions, "piece");
        pen.line(
            out,
            PLAIN,
            format_args!("  unknown    {unknown} of code, so the peaks are estimates"),
        );
    }
    loops(out, pen, function);
}

fn loops(out: &mut String, pen: Pen, function: &Pressure) {
    if function.loops.is_empty() {
        return;
    }
    let peaks =
        function.files_in_use().map(|(file, _)| [">SGPRs", ">VGPRs", ">AGPRs"][file as usize]);
    let mut table =
        Table::new(["loop at lines", ">depth"].into_iter().chain(peaks).chain([">size", "mix"]));
    for it in &function.loops {
        let place = [format!("{}-{}", it.first_line, it.last_line), it.depth.to_string()];
        let peaks = function.files_in_use().map(|(file, _)| it.peaks()[file as usize].to_string());
        table.row(
            place.into_iter().chain(peaks).chain([it.instructions.to_string(), it.mix.to_string()]),
        );
    }
    table.write(out, pen, "  ");
}

fn longest_lived(out: &mut String, pen: Pen, function: &Pressure) {
    for (file, usage) in function.files_in_use() {
        let Some(line) = usage.peak_line else { continue };
        pen.line(
            out,
            PLAIN,
            format_args!("\n  longest-lived values at the {} peak, line {line}", file.noun()),
        );
        let mut table = Table::new(["register", ">defined", ">last used", ">instructions"]);
        for value in &usage.longest_lived {
            let or =
                |line: Option<u32>, word: &str| line.map_or(word.into(), |line| line.to_string());
            let lines =
                [or(value.defined, "entry"), or(value.last_used, "-"), value.length.to_string()];
            table.row([value.register.clone()].into_iter().chain(lines));
        }
        table.write(out, pen, "    ");
    }
}

fn listing(out: &mut String, pen: Pen, function: &Pressure, trace: &Trace) {
    let width =
        trace.rows.iter().map(|row| row.text.len() + 2).max().unwrap_or(0).min(MAX_TEXT_WIDTH);
    let columns = columns(&trace.lanes);
    let counts: String =
        function.files_in_use().map(|(file, _)| format!("{:>5} ", file.noun())).collect();
    let legend = "W written, R read, X both, | live, * peak";
    pen.line(
        out,
        DIM,
        format_args!(
            "\n  {legend}\n   line {counts} loop {:width$} {}",
            "",
            ruler(trace, &columns)
        ),
    );
    let grid = grid(trace, &columns);
    for (row, lanes) in
        trace.rows.iter().zip(grid.chunks(columns.last().map_or(1, |last| last + 1)))
    {
        pen.write(out, DIM, format_args!("{:>7} ", row.line));
        for (file, usage) in function.files_in_use() {
            let (style, count) = count(row, file, usage);
            pen.write(out, style, count);
        }
        let depth = if row.loop_depth == 0 { String::new() } else { row.loop_depth.to_string() };
        pen.write(out, NOTE, format_args!(" {depth:>4} "));
        let indent = if row.text.ends_with(':') { "" } else { "  " };
        let text = format!("{indent}{}", row.text);
        pen.write(out, PLAIN, format_args!("{text:width$} {}", String::from_utf8_lossy(lanes)));
        out.truncate(out.trim_end_matches(' ').len());
        out.push('\n');
    }
}

fn count(row: &Row, file: File, usage: &RegisterUse) -> (Style, String) {
    let count = [row.sgpr, row.vgpr, row.agpr][file as usize];
    if count > 0 && u32::from(count) == usage.peak {
        (BAD.bold(), format!("{count:>5}*"))
    } else {
        (PLAIN, format!("{count:>5} "))
    }
}

/// By lane: its column. A space parts the files, and the registers that the code skips.
fn columns(lanes: &[Lane]) -> Vec<usize> {
    let number = |lane: &Lane| lane.name[1..].parse::<usize>().unwrap_or(0);
    let follows = |one: &Lane, next: &Lane| {
        one.name[..1] == next.name[..1] && number(one) + 1 == number(next)
    };
    let runs = lanes
        .chunk_by(follows)
        .enumerate()
        .flat_map(|(run, lanes)| std::iter::repeat_n(run, lanes.len()));
    runs.enumerate().map(|(lane, run)| lane + run).collect()
}

/// Names the lanes that start a run or are a multiple of 8, where there is room.
fn ruler(trace: &Trace, columns: &[usize]) -> String {
    let mut ruler = String::new();
    for (at, (lane, &column)) in trace.lanes.iter().zip(columns).enumerate() {
        let starts_run = at == 0 || columns[at - 1] + 1 < column;
        let round = lane.name[1..].parse().is_ok_and(|number: u32| number.is_multiple_of(8));
        if (starts_run || round) && (at == 0 || ruler.len() < column) {
            ruler = format!("{ruler:column$}{}", lane.name);
        }
    }
    ruler
}

fn grid(trace: &Trace, columns: &[usize]) -> Vec<u8> {
    let width = columns.last().map_or(1, |last| last + 1);
    let mut grid = vec![b' '; width * trace.rows.len()];
    for (lane, &column) in trace.lanes.iter().zip(columns) {
        let cell = |row: u32| row as usize * width + column;
        lane.edges
            .chunks(2)
            .flat_map(|span| span[0]..span[1])
            .for_each(|row| grid[cell(row)] = b'|');
        lane.reads.iter().for_each(|&row| grid[cell(row)] = b'R');
        lane.writes
            .iter()
            .for_each(|&row| grid[cell(row)] = if grid[cell(row)] == b'R' { b'X' } else { b'W' });
    }
    grid
}
