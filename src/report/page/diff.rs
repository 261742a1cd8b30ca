//! The page of `gcnpeep diff`.

use std::cmp::Ordering;

use maud::{Markup, html};

use super::{Entry, Line, Row, View, card, heading, identity, page};
use crate::report::diff::metrics::{Delta, METRICS, Metric};
use crate::report::diff::stat::{self, Totals};
use crate::report::diff::{self, Change, Difference, RowKind};
use crate::report::pressure::Pressure;

/// The functions that differ come first.
pub fn diff(functions: &[Difference]) -> String {
    let totals = Totals::of(functions);
    let mut functions: Vec<_> = functions.iter().collect();
    functions.sort_by_key(|it| [4, 3, 0, 1, 2][it.change as usize]);
    let entries: Vec<_> = functions.iter().filter_map(|it| entry(it)).collect();
    let metrics: Vec<_> = METRICS.iter().map(|metric| format!(">{}", metric.name)).collect();
    let headings: Vec<_> = ["Function", "File", "Target", "Change"]
        .into_iter()
        .chain(metrics.iter().map(|it| &**it))
        .collect();
    let footer = html! {
        tr { th colspan="4" { "All functions" } @for (metric, total) in METRICS.iter().zip(totals.metrics.values()) { (cell(metric, total.all)) } }
        tr { th colspan="4" { "Affected functions" } @for (metric, total) in METRICS.iter().zip(totals.metrics.values()) { (cell(metric, total.affected)) } }
    };
    page("Differences", html! { (totals) "." }, &headings, &entries, footer)
}

fn style(judgement: Ordering) -> &'static str {
    match judgement {
        Ordering::Greater => "helped",
        Ordering::Equal => "quiet",
        Ordering::Less => "hurt",
    }
}

/// It sorts by the change.
fn cell(metric: &Metric, delta: Delta) -> Markup {
    html! {
        td.number data-key=(delta.amount()) {
            @if delta.amount() == 0 { (delta.after) } @else {
                span.quiet { (delta.before) " → " } b class=(style(metric.judge(delta))) { (delta.after) }
            }
        }
    }
}

fn entry(difference: &Difference) -> Option<Entry> {
    let function = difference.after.as_ref().or(difference.before.as_ref())?;
    let verdict =
        difference.both().map_or(Ordering::Equal, |(before, after)| stat::verdict(before, after));
    let cells = html! {
        (identity(function))
        td class=(style(verdict)) { (difference.change.word()) (["; hurt", "", "; helped"][(verdict as i8 + 1) as usize]) }
        @for metric in &METRICS {
            @match metric.delta(difference.before.as_ref().unwrap_or(function), function) {
                Some(delta) => (cell(metric, delta)),
                None => td.number.quiet data-key="0" { "-" },
            }
        }
    };
    let detail = html! {
        (heading(function))
        @match difference.both() {
            Some((before, after)) => (comparison(difference, before, after)),
            None => p { "This function was " (difference.change.word()) "." },
        }
    };
    Some(Entry { cells, detail })
}

fn comparison(difference: &Difference, before: &Pressure, after: &Pressure) -> Markup {
    let figure = |metric: &Metric, delta: Delta| {
        let figure =
            html! { @if delta.amount() != 0 { small { (delta.before) " → " } } (delta.after) };
        let change = if delta.amount() == 0 { "unchanged".into() } else { delta.change() };
        card(metric.name, figure, html! { span class=(style(metric.judge(delta))) { (change) } })
    };
    let deltas = METRICS.iter().filter_map(|metric| Some((metric, metric.delta(before, after)?)));
    html! {
        .cards { @for (metric, delta) in deltas.filter(|(_, delta)| delta.before + delta.after > 0) { (figure(metric, delta)) } }
        @if difference.hunks.is_empty() {
            p { "The code is the same." }
        } @else {
            .charts {}
            .toolbar {
                span.key.before { (before.file) " " (before.processor_and_prefix()) }
                span.key.after { (after.file) " " (after.processor_and_prefix()) }
                span.count { @if difference.change == Change::RenamesOnly { "Renames only: " } (difference.lines) }
                button data-step="-1" { "Previous change" }
                button data-step="1" { "Next change" }
            }
            .panel.listing {}
            (view(difference, before, after).markup())
        }
    }
}

fn view<'a>(difference: &'a Difference, before: &'a Pressure, after: &'a Pressure) -> View<'a> {
    let line = |line: Option<&'a diff::DiffLine>| {
        line.map(|it| Line(it.line, &it.text, it.pressure, &it.highlights, ""))
    };
    let rows =
        difference.hunks.iter().flat_map(|hunk| diff::facing(hunk)).map(|(kind, left, right)| {
            let style = match kind {
                RowKind::Same => "same",
                RowKind::Renamed => "renamed",
                _ => "changed",
            };
            Row(style, 0, vec![line(left), line(right)])
        });
    View::new(&[before, after], rows.collect(), &[])
}
