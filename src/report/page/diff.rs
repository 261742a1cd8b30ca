//! The page of `gcnpeep diff`.

use maud::{Markup, html};

use super::data::FunctionData;
use super::{PageEntry, ReportPage, card, heading, listing};
use crate::report::diff::metrics::{self, Delta, Metric, MetricRole, Verdict};
use crate::report::diff::stat::{self, Total, Totals};
use crate::report::diff::{Change, Difference};
use crate::report::pressure::Pressure;

/// The functions that differ come first, and of those the worst.
pub fn diff(functions: &[Difference]) -> String {
    let totals = Totals::of(functions);
    let mut functions = stat::worst_first(functions);
    functions.sort_by_key(|function| match function.change {
        Change::Changed => 0,
        Change::Added => 1,
        Change::Lost => 2,
        Change::RenamesOnly => 3,
        Change::Same => 4,
    });
    // A column of nothing but zeros would only push the others out of view.
    let is_in_use = |metric: &&Metric| {
        let mut deltas = functions.iter().filter_map(|function| delta_of(metric, function));
        deltas.any(|delta| delta.before + delta.after > 0)
    };
    let columns: Vec<_> = metrics::RESOURCES_FIRST.iter().filter(is_in_use).collect();

    let headings = columns.iter().map(|metric| format!(">{}", metric.name));
    let page = ReportPage {
        title: "Differences",
        lead: html! { (totals) "." },
        headings: std::iter::once("Change".into()).chain(headings).collect(),
        entries: functions.iter().map(|function| entry(function, &columns)).collect(),
        footer: html! {
            (footer_row("All functions", &columns, &totals, |total| total.all))
            (footer_row("Affected functions", &columns, &totals, |total| total.affected))
        },
    };
    page.render()
}

/// A function that is added or lost is compared with itself.
fn delta_of(metric: &Metric, difference: &Difference) -> Option<Delta> {
    let latest = difference.latest();
    metric.delta(difference.before.as_ref().unwrap_or(latest), latest)
}

fn class_of(verdict: Verdict) -> &'static str {
    verdict.word().unwrap_or("quiet")
}

/// It sorts by the change.
fn cell(metric: &Metric, delta: Delta) -> Markup {
    html! {
        td.number data-key=(delta.amount()) {
            @if delta.amount() == 0 {
                (delta.after)
            } @else {
                span.quiet { (delta.before) " → " }
                b class=(class_of(metric.judge(delta))) { (delta.after) }
            }
        }
    }
}

fn footer_row(
    label: &str,
    columns: &[&Metric],
    totals: &Totals,
    sum: fn(&Total) -> Delta,
) -> Markup {
    html! {
        tr {
            th colspan="4" { (label) }
            @for metric in columns {
                @if metric.role == MetricRole::Occupancy {
                    td {}
                } @else {
                    (cell(metric, sum(&totals.metrics[metric.key])))
                }
            }
        }
    }
}

fn entry<'a>(difference: &'a Difference, columns: &[&Metric]) -> PageEntry<'a> {
    let verdict = difference.verdict();
    let cells = html! {
        td class=(class_of(verdict)) { (verdict.word().unwrap_or(difference.change.word())) }
        @for metric in columns {
            @match delta_of(metric, difference) {
                Some(delta) => (cell(metric, delta)),
                None => td.number.quiet data-key="0" { "-" },
            }
        }
    };
    PageEntry { function: difference.latest(), cells, detail: detail(difference) }
}

fn detail(difference: &Difference) -> Markup {
    let deltas = metrics::RESOURCES_FIRST.iter().filter_map(|metric| {
        let delta = delta_of(metric, difference)?;
        (delta.before + delta.after > 0).then_some((metric, delta))
    });
    html! {
        (heading(difference.latest()))
        .cards { @for (metric, delta) in deltas { (metric_card(metric, delta)) } }
        @if difference.hunks.is_empty() {
            @if difference.both().is_some() { p { "The code is the same." } }
        } @else {
            @let data = FunctionData::of_difference(difference);
            .charts {}
            (toolbar(difference, data.has_changes()))
            (listing())
            (data.markup())
        }
    }
}

fn metric_card(metric: &Metric, delta: Delta) -> Markup {
    let figure = html! {
        @if delta.amount() != 0 { small { (delta.before) " → " } }
        (delta.after)
    };
    let note = html! { span class=(class_of(metric.judge(delta))) { (delta.change()) } };
    card(metric.name, figure, note)
}

fn toolbar(difference: &Difference, has_changes: bool) -> Markup {
    let version =
        |function: &Pressure| html! { (function.file) " " (function.processor_and_prefix()) };
    html! {
        .toolbar {
            @if let Some((before, after)) = difference.both() {
                span.key.before { (version(before)) }
                span.key.after { (version(after)) }
                span.tally {
                    @if difference.change == Change::RenamesOnly { "Renames only: " }
                    (difference.lines)
                }
            } @else {
                span { "This function was " (difference.change.word()) "." }
            }
            @if has_changes {
                span.stepper {
                    button data-step="-1" { "Previous change" }
                    output.position {}
                    button data-step="1" { "Next change" }
                }
            }
        }
    }
}
