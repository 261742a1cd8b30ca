//! The figures of a diff as tables, for a terminal or in Markdown.

use rustc_hash::FxHashMap;

use super::metrics::{Delta, METRICS, Metric, MetricRole};
use super::stat::{self, Totals};
use super::text::colour;
use super::{Change, Difference};
use crate::report::names;
use crate::report::pressure::Pressure;
use crate::report::table::{BOLD, DIM, PLAIN, Pen, TextTable};

/// A name is not cut shorter than this, however many figures stand beside it.
const MIN_NAME_WIDTH: usize = 28;
const MARKDOWN_NAME_WIDTH: usize = 60;

/// The figures of each affected function, the totals, and the functions added and lost. Names are
/// shortened so that the lines fit in `width`.
pub fn terminal(functions: &[Difference], pen: Pen, width: usize) -> String {
    let mut out = String::new();
    let totals = Totals::of(functions);
    if totals.affected > 0 {
        let figures_width = each_function(functions, 0, |_| String::new()).width();
        let name_width = (width + "function".len()).saturating_sub(figures_width);
        let table = each_function(functions, name_width.max(MIN_NAME_WIDTH), str::to_owned);
        table.uncapped().write(&mut out, pen, "");
        out.push('\n');
    }
    all_functions(&totals).write(&mut out, pen, "");
    out.push('\n');
    for (change, name) in unpaired(functions, width.saturating_sub(7).max(MIN_NAME_WIDTH)) {
        pen.line(&mut out, PLAIN, format_args!("{}: {name}", change.word()));
    }
    pen.line(&mut out, BOLD, totals);
    out
}

/// The same for a pull request, with the verdict first.
pub fn markdown(functions: &[Difference]) -> String {
    let totals = Totals::of(functions);
    let mut out = format!("**{totals}**\n\n");
    if totals.affected > 0 {
        each_function(functions, MARKDOWN_NAME_WIDTH, code_span).write_markdown(&mut out);
        out.push('\n');
    }
    all_functions(&totals).write_markdown(&mut out);
    let unpaired = unpaired(functions, MARKDOWN_NAME_WIDTH);
    if !unpaired.is_empty() {
        out.push('\n');
    }
    for (change, name) in unpaired {
        out += &format!("- {}: {}\n", change.word(), code_span(&name));
    }
    out
}

/// Markdown shows the text as it is, whatever it holds.
fn code_span(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let space = if longest_run > 0 { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

/// The affected functions, the worst first, with the figures that changed in any of them. `quote`
/// is applied to the names of functions and files.
fn each_function(
    functions: &[Difference],
    name_width: usize,
    quote: fn(&str) -> String,
) -> TextTable {
    let mut affected = stat::worst_first(functions);
    affected.retain(|function| function.is_affected());
    let has_changed = |metric: &&Metric| {
        let mut deltas = affected.iter().filter_map(|function| function.delta(metric));
        deltas.any(|delta| delta.amount() != 0)
    };
    let metrics: Vec<_> = METRICS.iter().filter(has_changed).collect();
    let files: Vec<_> = functions.iter().filter_map(|it| Some(&it.after.as_ref()?.file)).collect();
    let has_many_files = files.iter().any(|file| *file != files[0]);

    let mut headings = vec!["function".to_owned()];
    headings.extend(metrics.iter().map(|metric| format!(">{}", metric.name)));
    headings.push(String::new());
    headings.extend(has_many_files.then(|| "file".into()));
    let mut table = TextTable::new(headings.iter().map(String::as_str));
    let afters: Vec<_> = affected.iter().map(|function| function.latest()).collect();
    for (difference, name) in affected.iter().zip(short_names(&afters, name_width)) {
        let mut cells = vec![(PLAIN, quote(&name))];
        cells.extend(metrics.iter().map(|metric| match difference.delta(metric) {
            Some(delta) => (colour(metric.judge(delta)), delta.to_string()),
            None => (PLAIN, "-".into()),
        }));
        let verdict = difference.verdict();
        cells.push((colour(verdict), verdict.word().unwrap_or_default().into()));
        if has_many_files {
            // A file's name is never shortened, so it counts in the width of the figures.
            let file = &difference.latest().file;
            cells.push((DIM, if name_width == 0 { file.clone() } else { quote(file) }));
        }
        table.styled_row(cells);
    }
    table
}

/// Names of at most `width` characters. Those that would then look alike end in their line.
fn short_names(functions: &[&Pressure], width: usize) -> Vec<String> {
    let shortened: Vec<_> =
        functions.iter().map(|it| names::shorten(&it.demangled, width)).collect();
    let mut uses: FxHashMap<_, usize> = FxHashMap::default();
    for (function, name) in functions.iter().zip(&shortened) {
        *uses.entry((&function.file, name)).or_default() += 1;
    }
    let distinct = |(function, name): (&&Pressure, &String)| {
        if uses[&(&function.file, name)] == 1 {
            return name.clone();
        }
        let line = format!(" :{}", function.line);
        names::shorten(&function.demangled, width.saturating_sub(line.len())) + &line
    };
    functions.iter().zip(&shortened).map(distinct).collect()
}

fn all_functions(totals: &Totals) -> TextTable {
    let headings = ["total", ">all functions", ">", ">affected functions", ">", ">helped", ">hurt"];
    let mut table = TextTable::new(headings);
    for (metric, total) in METRICS.iter().zip(totals.metrics.values()) {
        let sum = |delta: Delta| {
            if metric.role == MetricRole::Occupancy {
                return [(PLAIN, String::new()), (PLAIN, String::new())];
            }
            [(PLAIN, delta.to_string()), (colour(metric.judge(delta)), delta.change())]
        };
        let mut cells = vec![(PLAIN, metric.name.to_owned())];
        cells.extend([total.all, total.affected].into_iter().flat_map(sum));
        cells.extend([total.helped, total.hurt].map(|count| (PLAIN, count.to_string())));
        table.styled_row(cells);
    }
    table
}

/// The functions that were lost, then those that were added.
fn unpaired(functions: &[Difference], width: usize) -> Vec<(Change, String)> {
    let mut unpaired = Vec::new();
    for change in [Change::Lost, Change::Added] {
        let changed = functions.iter().filter(|function| function.change == change);
        let sides: Vec<_> = changed.map(Difference::latest).collect();
        unpaired.extend(short_names(&sides, width).into_iter().map(|name| (change, name)));
    }
    unpaired
}
