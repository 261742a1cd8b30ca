//! What the script draws for one function. `script/data.js` has the same shapes as types.
//!
//! A row is an instruction or a label or, in a diff, the two that face each other. What every row
//! has is kept in columns, which are a third of the size in JSON.

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexSet;
use maud::{Markup, PreEscaped, html};
use serde::Serialize;

use crate::listing::Location;
use crate::report::diff::{DiffLine, Difference, RowKind, facing};
use crate::report::files::{LiveCounts, RegFile};
use crate::report::pressure::{
    AnnotatedBlock, Annotation, OccupancyStep, Pressure, RegisterUse, Timeline,
};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FunctionData<'a> {
    /// Before and after, or the only version.
    sides: Vec<SideColumns<'a>>,
    /// Those whose counts the listing shows, by [`RegFile::index`].
    files: Vec<usize>,
    charts: Vec<ChartData<'a>>,
    /// By row. A diff has none.
    loop_depths: Vec<u32>,
    /// Each run of rows that differ.
    changes: Vec<Range<usize>>,
    /// The rows that differ only in the names of registers.
    renamed: Vec<usize>,
    lanes: &'a [Timeline],
    blocks: &'a [AnnotatedBlock],
    sources: SourceColumns<'a>,
}

/// One version of the function, by row.
#[derive(Default, Serialize)]
struct SideColumns<'a> {
    /// 0 where only the other side has code.
    lines: Vec<u32>,
    texts: Vec<&'a str>,
    /// By file. A count stays level where only the other side has code.
    counts: [Vec<u16>; 3],
    /// In the UTF-16 units that the script counts in.
    highlights: BTreeMap<usize, Vec<Range<usize>>>,
}

#[derive(Serialize)]
struct ChartData<'a> {
    title: &'static str,
    /// Those whose counts it adds up.
    files: Vec<usize>,
    sides: Vec<ChartSide>,
    /// Of the last side.
    steps: &'a [OccupancyStep],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ChartSide {
    allocated: u32,
    peak: u32,
    peak_row: usize,
}

#[derive(Default, Serialize)]
struct SourceColumns<'a> {
    /// Those whose inline stack is not that of the row above.
    rows: Vec<usize>,
    /// For each of those, indices into `locations`.
    stacks: Vec<Vec<usize>>,
    locations: IndexSet<&'a Location>,
}

impl<'a> FunctionData<'a> {
    pub fn of_pressure(function: &'a Pressure, annotation: &'a Annotation) -> FunctionData<'a> {
        let (mut side, mut sources) = (SideColumns::default(), SourceColumns::default());
        for (index, row) in annotation.rows.iter().enumerate() {
            side.push(row.line, &row.text, row.counts());
            if !row.stack.is_empty() {
                let stack = row.stack.iter().map(|it| sources.locations.insert_full(it).0);
                sources.stacks.push(stack.collect());
                sources.rows.push(index);
            }
        }
        FunctionData {
            loop_depths: annotation.rows.iter().map(|row| row.loop_depth).collect(),
            lanes: &annotation.timelines,
            blocks: &annotation.blocks,
            sources,
            ..FunctionData::with_charts(&[function], vec![side])
        }
    }

    /// The hunks must hold every row.
    pub fn of_difference(difference: &'a Difference) -> FunctionData<'a> {
        let (mut before, mut after) = (SideColumns::default(), SideColumns::default());
        let (mut changes, mut renamed) = (Vec::<Range<usize>>::new(), Vec::new());
        for (index, row) in difference.hunks.iter().flat_map(|hunk| facing(hunk)).enumerate() {
            before.push_diff_line(row.before);
            after.push_diff_line(row.after);
            match (row.kind, changes.last_mut()) {
                (RowKind::Same, _) => {}
                (RowKind::Renamed, _) => renamed.push(index),
                (_, Some(change)) if change.end == index => change.end += 1,
                _ => changes.push(index..index + 1),
            }
        }
        let versions = [(&difference.before, before), (&difference.after, after)];
        let (functions, sides): (Vec<_>, Vec<_>) = versions
            .into_iter()
            .filter_map(|(function, side)| Some((function.as_ref()?, side)))
            .unzip();
        // To mark every row of an added or lost function would say nothing.
        if sides.len() == 1 {
            changes.clear();
        }
        FunctionData { changes, renamed, ..FunctionData::with_charts(&functions, sides) }
    }

    /// Whether there are changes to step through.
    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    pub fn markup(&self) -> Markup {
        let json = serde_json::to_string(self).expect("every key is a string or a number");
        // No text of the user's can then end the element.
        html! { script type="application/json" { (PreEscaped(json.replace('<', "\\u003c"))) } }
    }

    fn with_charts(functions: &[&'a Pressure], sides: Vec<SideColumns<'a>>) -> FunctionData<'a> {
        use RegFile::{Accumulator, Scalar, Vector};
        let last = functions[functions.len() - 1];
        let chart = |title, files: &[RegFile], usage: fn(&Pressure) -> &RegisterUse| {
            let side = |(function, side): (&&Pressure, &SideColumns)| {
                let RegisterUse { allocated, peak, peak_index, .. } = *usage(function);
                ChartSide { allocated, peak, peak_row: side.row_of(peak_index) }
            };
            ChartData {
                title,
                files: files.iter().map(|file| file.index()).collect(),
                sides: functions.iter().zip(&sides).map(side).collect(),
                steps: if files == [Scalar] { &last.steps.sgprs } else { &last.steps.vgprs },
            }
        };
        let has_agprs = functions.iter().any(|function| function.has_agprs());
        let mut charts = Vec::new();
        if functions.iter().any(|function| function.vgpr_and_agpr.is_some()) {
            charts.push(chart("VGPRs + AGPRs", &[Vector, Accumulator], |function| {
                function.vgpr_and_agpr.as_ref().unwrap_or(&function.vgpr)
            }));
        } else {
            charts.push(chart("VGPRs", &[Vector], |function| &function.vgpr));
            if has_agprs {
                charts.push(chart("AGPRs", &[Accumulator], |function| &function.agpr));
            }
        }
        charts.push(chart("SGPRs", &[Scalar], |function| &function.sgpr));
        let files = RegFile::ALL.into_iter().filter(|&file| file != Accumulator || has_agprs);
        let files = files.map(RegFile::index).collect();
        FunctionData { sides, files, charts, ..FunctionData::default() }
    }
}

impl<'a> SideColumns<'a> {
    fn push(&mut self, line: u32, text: &'a str, counts: LiveCounts) {
        self.lines.push(line);
        self.texts.push(text);
        self.counts.iter_mut().zip(counts).for_each(|(column, count)| column.push(count));
    }

    fn push_diff_line(&mut self, line: Option<&'a DiffLine>) {
        let Some(DiffLine { line, text, highlights, pressure }) = line else {
            let level = self.counts.each_ref().map(|column| column.last().copied().unwrap_or(0));
            return self.push(0, "", level);
        };
        if !highlights.is_empty() {
            let units = |bytes: usize| text[..bytes].encode_utf16().count();
            let spans = highlights.iter().map(|&[start, end]| units(start)..units(end));
            self.highlights.insert(self.lines.len(), spans.collect());
        }
        self.push(*line, text, *pressure);
    }

    /// The row of the instruction with this index.
    fn row_of(&self, index: usize) -> usize {
        let mut rows = (0..self.lines.len()).filter(|&row| self.lines[row] > 0);
        rows.nth(index).unwrap_or(0)
    }
}
