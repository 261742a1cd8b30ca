//! The page of `gcnpeep pressure`.

use maud::{Markup, html};

use super::data::FunctionData;
use super::{PageEntry, ReportPage, card, heading, listing, without_folder};
use crate::listing::Location;
use crate::report::counted;
use crate::report::pressure::text::{NamedPeak, peaks_that_count, stack_text};
use crate::report::pressure::{LoopFigures, Pressure};

const HEADINGS: [&str; 8] =
    [">Instructions", ">Loops", ">SGPRs", ">VGPRs", ">AGPRs", ">Spills", ">Waves", "Limit"];

/// The most loops that are listed beside a function. The chart and the listing mark them all.
const LISTED_LOOPS: usize = 200;
/// Loops that are deeper are indented no further.
const MAX_LOOP_INDENT: u32 = 6;

pub fn pressure(functions: &[Pressure]) -> String {
    let entry = |function| PageEntry { function, cells: cells(function), detail: detail(function) };
    let count = counted(functions.len(), "function");
    let page = ReportPage {
        title: "Register pressure",
        lead: html! { (count) ". Registers are given as peak / allocated." },
        headings: HEADINGS.map(String::from).into(),
        entries: functions.iter().map(entry).collect(),
        footer: html! {},
    };
    page.render()
}

fn cells(function: &Pressure) -> Markup {
    let Pressure { occupancy, spills, .. } = function;
    let spilled = spills.registers().unwrap_or(0);
    let share = 100 * occupancy.waves / occupancy.max_waves;
    html! {
        td.number { (function.size.instructions) }
        td.number { (function.loops.len()) }
        @for file in function.files() {
            td.number data-key=(file.peak) { (file.peak) span.quiet { " / " (file.allocated) } }
        }
        td.number.hurt[spilled > 0] data-key=(spilled) { (spills) }
        td.number.waves style={ "--share:" (share) "%" } { (occupancy.waves) }
        td { (occupancy.limit()) }
    }
}

fn detail(function: &Pressure) -> Markup {
    html! {
        (heading(function))
        .cards {
            (occupancy_card(function))
            @for peak in peaks_that_count(function) { (peak_card(peak)) }
            (spills_card(function))
        }
        @if let Some(slack) = function.slack { p { "Slack: " (slack.sentence()) } }
        @for sentence in function.estimates.sentences() { p.quiet { "Estimate of " (sentence) } }
        @if let Some(annotation) = function.annotation.as_ref().filter(|it| !it.rows.is_empty()) {
            .charts {}
            .columns {
                (listing())
                aside {
                    section.panel.inspector {}
                    section.panel { (peaks_and_loops(function)) }
                }
            }
            (FunctionData::of_pressure(function, annotation).markup())
        }
    }
}

fn link(line: u32) -> Markup {
    html! { button.link data-line=(line) { (line) } }
}

fn occupancy_card(Pressure { occupancy, .. }: &Pressure) -> Markup {
    let figure = html! { (occupancy.waves) small { " of " (occupancy.max_waves) " waves" } };
    let note = html! {
        @match occupancy.advice() {
            Some(advice) => { "Limited by " (occupancy.limit()) ": " b { (advice) } },
            None => "The most that the hardware holds",
        }
    };
    card("Occupancy", figure, note)
}

fn peak_card(NamedPeak { noun, usage }: NamedPeak) -> Markup {
    let figure = html! { (usage.peak) small { " of " (usage.allocated) " allocated" } };
    let place = html! {
        @if let Some(line) = usage.peak_line {
            "At line " button.link data-row=(usage.peak_index) { (line) }
        }
        @if let Some(source) = &usage.peak_source {
            span.quiet title=(source) { " " (without_folder(source)) }
        }
    };
    card(&format!("Peak {noun}s"), figure, place)
}

fn spills_card(Pressure { spills, .. }: &Pressure) -> Markup {
    let note = html! {
        @match spills.scratch_bytes {
            Some(bytes) => { (bytes) " bytes of scratch" },
            None => "Not declared",
        }
    };
    card("Spills", html! { (spills) }, note)
}

fn peaks_and_loops(function: &Pressure) -> Markup {
    let peaks = peaks_that_count(function).into_iter().filter(|peak| peak.usage.peak > 0);
    let unlisted_loops = function.loops.len().saturating_sub(LISTED_LOOPS);
    html! {
        @for peak in peaks.rev() { (by_source(peak)) (longest_lived(peak)) }
        @if !function.loops.is_empty() { h3 { "Loops" } }
        @for figures in function.loops.iter().take(LISTED_LOOPS) { (one_loop(function, figures)) }
        @if unlisted_loops > 0 { p.quiet { "and " (unlisted_loops) " more" } }
    }
}

fn by_source(NamedPeak { noun, usage }: NamedPeak) -> Markup {
    let short_stack = |stack: &[Location]| {
        let places: Vec<_> = stack.iter().map(Location::to_string).collect();
        places.iter().map(|place| without_folder(place)).collect::<Vec<_>>().join(" < ")
    };
    html! {
        @if !usage.by_source.is_empty() {
            h3 { "The " (noun) " peak, by source line" }
            table {
                @for group in &usage.by_source {
                    tr title={ (group.registers.join(" ")) "\n" (stack_text(&group.stack)) } {
                        td.number { (group.count) }
                        td.stack { (group.origin(short_stack)) }
                    }
                }
            }
        }
    }
}

fn longest_lived(NamedPeak { noun, usage }: NamedPeak) -> Markup {
    html! {
        h3 { "Longest-lived at the " (noun) " peak" }
        table {
            tr { th { "Register" } th.number { "Defined" } th.number { "Last used" } }
            @for value in &usage.longest_lived {
                tr {
                    td.name { (value.register) }
                    td.number { (value.defined.map_or(html! { "entry" }, link)) }
                    td.number { (value.last_used.map_or(html! { "-" }, link)) }
                }
            }
        }
    }
}

fn one_loop(function: &Pressure, figures: &LoopFigures) -> Markup {
    html! {
        p.loop style={ "--depth:" (figures.depth.min(MAX_LOOP_INDENT)) } {
            (link(figures.first_line)) "–" (link(figures.last_line)) ": peak"
            @for (file, _) in function.files_in_use() {
                " " b { (figures.peaks()[file.index()]) } " " (file.noun())
            }
            br;
            span.quiet { (figures.mix) }
        }
    }
}
