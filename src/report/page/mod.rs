//! Reports as one HTML file that needs no network.
//!
//! The summary and each function's figures are markup. Charts and listings are data, which
//! `page.js` draws only for the chosen function and the lines in view, so size costs little.

mod diff;
mod pressure;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;

use super::pressure::{OccupancyStep, Pressure, Timeline};
pub use diff::diff;
pub use pressure::pressure;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// What the script draws for one function. `page.js` describes the same shapes.
#[derive(Serialize)]
struct View<'a> {
    charts: Vec<Chart<'a>>,
    /// The files whose counts the listing shows.
    columns: Vec<usize>,
    rows: Vec<Row<'a>>,
    lanes: &'a [Timeline],
}

/// Its style, its loop depth, and its line on each side.
#[derive(Serialize)]
struct Row<'a>(&'static str, u32, Vec<Option<Line<'a>>>);

/// Its number, its text, the pressure in each file, its highlights, and its source.
#[derive(Serialize)]
struct Line<'a>(u32, &'a str, [u16; 3], &'a [[usize; 2]], &'a str);

#[derive(Serialize)]
struct Chart<'a> {
    title: &'static str,
    /// The files whose pressure it adds up.
    files: &'static [usize],
    /// For each side.
    allocated: Vec<u32>,
    steps: &'a [OccupancyStep],
}

impl<'a> View<'a> {
    /// The steps are those of the last side.
    fn new(sides: &[&'a Pressure], rows: Vec<Row<'a>>, lanes: &'a [Timeline]) -> View<'a> {
        let last = sides[sides.len() - 1];
        let has_agprs = sides.iter().any(|side| side.agpr.allocated.max(side.agpr.used) > 0);
        let chart = |title, files: &'static [usize]| {
            let allocated = |side: &&Pressure| match files {
                &[file] => side.files()[file].allocated,
                _ => side.processor.total_vgprs(side.vgpr.allocated, side.agpr.allocated),
            };
            Chart {
                title,
                files,
                allocated: sides.iter().map(allocated).collect(),
                steps: &last.steps[files[0].min(1)],
            }
        };
        let mut charts = match (has_agprs, last.processor.has_unified_vgprs()) {
            (false, _) => vec![chart("VGPRs", &[1])],
            (true, false) => vec![chart("VGPRs", &[1]), chart("AGPRs", &[2])],
            (true, true) => vec![chart("VGPRs + AGPRs", &[1, 2])],
        };
        charts.push(chart("SGPRs", &[0]));
        View { charts, columns: (0..2 + usize::from(has_agprs)).collect(), rows, lanes }
    }

    fn markup(&self) -> Markup {
        let json = serde_json::to_string(self).expect("every key is a string");
        // No text of the user's can then end the element.
        html! { script type="application/json" { (PreEscaped(json.replace('<', "\\u003c"))) } }
    }
}

/// One function: its cells in the summary, and what is shown when it is chosen.
struct Entry {
    cells: Markup,
    detail: Markup,
}

/// A heading that begins with `>` is that of a column of numbers.
fn page(title: &str, lead: Markup, headings: &[&str], entries: &[Entry], footer: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header { h1 { (title) } p { (lead) } input #filter type="search" placeholder="Filter" aria-label="Filter functions"; button #theme { "Light / dark" } }
                .panel.summary {
                    table #summary {
                        thead { tr { @for heading in headings {
                            th.number[heading.starts_with('>')] { button { (heading.trim_start_matches('>')) } }
                        } } }
                        tbody { @for (id, entry) in entries.iter().enumerate() { tr data-id=(id) tabindex="0" { (entry.cells) } } }
                        tfoot { (footer) }
                    }
                }
                main #detail { noscript { "Charts and listings need JavaScript." } }
                // A browser that runs scripts keeps these as text, and parses only the one that is
                // chosen.
                @for (id, entry) in entries.iter().enumerate() { noscript id={ "function-" (id) } { (entry.detail) } }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    page.into_string()
}

/// The first cells of a summary row.
fn identity(function: &Pressure) -> Markup {
    html! {
        td.name title=(function.name) { (function.demangled) }
        td.quiet.file title=(function.file) { (function.file.rsplit('/').next().unwrap_or_default()) }
        td.quiet { (function.processor_and_prefix()) }
    }
}

fn heading(function: &Pressure) -> Markup {
    html! {
        .heading {
            h2 { (function.demangled) }
            span.quiet { (function.file) ":" (function.line) " · " (function.processor_and_prefix()) " wave" (function.wavefront_size) }
        }
        @for warning in &function.warnings { p.warning { (warning) } }
    }
}

fn card(label: &str, figure: Markup, note: Markup) -> Markup {
    html! { .panel.card { .quiet { (label) } .figure { (figure) } div { (note) } } }
}
