//! Reports as one HTML file that needs no network.
//!
//! The summary and each function's figures are markup. Charts and listings are data, which the
//! script draws only for the function that is open, so a page of many functions costs little.

mod data;
mod diff;
mod pressure;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use rustc_hash::FxHashMap;

use super::names;
use super::pressure::Pressure;
pub use diff::diff;
pub use pressure::pressure;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
/// The most characters of a name in the summary.
const NAME_WIDTH: usize = 38;

/// Each after those that it imports.
const MODULES: [&str; 10] = [
    include_str!("script/dom.js"),
    include_str!("script/data.js"),
    include_str!("script/address.js"),
    include_str!("script/chart.js"),
    include_str!("script/lanes.js"),
    include_str!("script/listing.js"),
    include_str!("script/inspector.js"),
    include_str!("script/detail.js"),
    include_str!("script/summary.js"),
    include_str!("script/main.js"),
];

struct ReportPage<'a> {
    title: &'static str,
    lead: Markup,
    /// Of the columns after [`identity`]. One that begins with `>` is of a column of numbers.
    headings: Vec<String>,
    entries: Vec<PageEntry<'a>>,
    footer: Markup,
}

/// One function: its cells in the summary, and what is shown when it is opened.
struct PageEntry<'a> {
    function: &'a Pressure,
    cells: Markup,
    detail: Markup,
}

impl ReportPage<'_> {
    fn render(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (self.title) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    header {
                        h1 { (self.title) }
                        p { (self.lead) }
                        output #matches for="filter" {}
                        input #filter type="search" placeholder="Filter"
                            aria-label="Filter functions";
                        button #theme { "Light / dark" }
                    }
                    .panel.summary { (self.summary()) }
                    main #detail { noscript { "Charts and listings need JavaScript." } }
                    // A browser that runs scripts keeps these as text until one is opened.
                    @for (id, entry) in self.entries.iter().enumerate() {
                        noscript id={ "function-" (id) } { (entry.detail) }
                    }
                    script type="module" { (PreEscaped(script())) }
                }
            }
        };
        page.into_string()
    }

    fn summary(&self) -> Markup {
        let headings = self.headings.iter().map(String::as_str);
        let headings = ["Function", "File", "Target"].into_iter().chain(headings);
        let rows = self.entries.iter().zip(self.names_in_address()).enumerate();
        html! {
            table #summary {
                thead { tr {
                    @for heading in headings {
                        th.number[heading.starts_with('>')] {
                            button { (heading.trim_start_matches('>')) }
                        }
                    }
                } }
                tbody {
                    @for (id, (entry, name)) in rows {
                        tr data-id=(id) data-name=(name) tabindex="-1" {
                            (identity(entry.function)) (entry.cells)
                        }
                    }
                }
                tfoot { (self.footer) }
            }
        }
    }

    /// Symbols, so that an address still holds when the page is made again. The second function
    /// that is called `k` is `k*2`.
    fn names_in_address(&self) -> impl Iterator<Item = String> {
        let mut seen: FxHashMap<&str, u32> = FxHashMap::default();
        self.entries.iter().map(move |entry| {
            let name = &entry.function.name;
            let count = seen.entry(name).or_default();
            *count += 1;
            if *count == 1 { name.clone() } else { format!("{name}*{count}") }
        })
    }
}

/// The modules as one, since a page that is a single file cannot import.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ") && !line.starts_with("/** @import ")).collect()
}

/// The first cells of a summary row.
fn identity(function: &Pressure) -> Markup {
    let Pressure { name, demangled, .. } = function;
    html! {
        td.name title={ (demangled) @if name != demangled { "\n" (name) } } {
            (names::shorten(demangled, NAME_WIDTH))
        }
        td.quiet.file title=(function.file) { (without_folder(&function.file)) }
        td.quiet { (function.processor_and_prefix()) }
    }
}

fn without_folder(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn heading(function: &Pressure) -> Markup {
    html! {
        .heading {
            h2 title=(function.name) { (function.demangled) }
            span.quiet {
                (function.file) ":" (function.line) " · "
                (function.processor_and_prefix()) " wave" (function.wavefront_size)
            }
        }
        @for warning in &function.warnings { p.warning { (warning) } }
    }
}

fn card(label: &str, figure: Markup, note: Markup) -> Markup {
    html! { .panel.card { .quiet { (label) } .figure { (figure) } div { (note) } } }
}

/// The script fills it.
fn listing() -> Markup {
    html! { .panel.listing tabindex="0" role="region" aria-label="Listing" {} }
}
