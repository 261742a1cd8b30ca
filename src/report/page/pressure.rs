//! The page of `gcnpeep pressure`.

use maud::{Markup, html};

use super::{Entry, Line, Row, View, card, heading, identity, page};
use crate::report::counted;
use crate::report::files::RegFile;
use crate::report::pressure::{Annotation, LoopFigures, Pressure, RegisterUse};

const HEADINGS: [&str; 11] = [
    "Function",
    "File",
    "Target",
    ">Instructions",
    ">Loops",
    ">SGPRs",
    ">VGPRs",
    ">AGPRs",
    ">Spills",
    ">Waves",
    "Limit",
];

/// The most loops that are listed beside a function. The chart and the listing mark them all.
const LISTED_LOOPS: usize = 200;

pub fn pressure(functions: &[Pressure]) -> String {
    let entries: Vec<_> =
        functions.iter().map(|it| Entry { cells: cells(it), detail: detail(it) }).collect();
    let lead = html! { (counted(functions.len(), "function")) ". Registers are given as peak / allocated." };
    page("Register pressure", lead, &HEADINGS, &entries, html! {})
}

fn cells(function: &Pressure) -> Markup {
    let Pressure { occupancy, spills, .. } = function;
    let spilled = spills.registers().unwrap_or(0);
    html! {
        (identity(function))
        td.number { (function.size.instructions) }
        td.number { (function.loops.len()) }
        @for file in function.files() {
            td.number data-key=(file.peak) { (file.peak) span.quiet { " / " (file.allocated) } }
        }
        td.number.hurt[spilled > 0] data-key=(spilled) { (spills) }
        td.number.waves style={ "--share:" (100 * occupancy.waves / occupancy.max_waves) "%" } { (occupancy.waves) }
        td { (occupancy.limit()) }
    }
}

fn detail(function: &Pressure) -> Markup {
    let Pressure { occupancy, spills, .. } = function;
    let files: Vec<_> = function.files_in_use().collect();
    html! {
        (heading(function))
        .cards {
            (card("Occupancy", html! { (occupancy.waves) small { " of " (occupancy.max_waves) " waves" } }, html! {
                @match occupancy.advice() {
                    Some(advice) => { "Limited by " (occupancy.limit()) ": " b { (advice) } },
                    None => "The most that the hardware holds",
                }
            }))
            @for (file, usage) in &files { (peak(*file, usage)) }
            (card("Spills", html! { (spills) }, html! {
                @if let Some(bytes) = spills.scratch_bytes { (bytes) " bytes of scratch" } @else { "Not declared" }
            }))
        }
        .charts {}
        .columns {
            .panel.listing {}
            aside.panel {
                @for (file, usage) in files.iter().filter(|(_, usage)| usage.peak > 0).rev() { (values(*file, usage)) }
                @if !function.loops.is_empty() { h3 { "Loops" } }
                @for it in function.loops.iter().take(LISTED_LOOPS) { (one_loop(it, &files)) }
                @if function.loops.len() > LISTED_LOOPS { p.quiet { "and " (function.loops.len() - LISTED_LOOPS) " more" } }
            }
        }
        @if let Some(trace) = &function.annotation { (view(function, trace).markup()) }
    }
}

fn link(line: u32) -> Markup {
    html! { button.link data-line=(line) { (line) } }
}

fn peak(file: RegFile, usage: &RegisterUse) -> Markup {
    let figure = html! { (usage.peak) small { " of " (usage.allocated) " allocated" } };
    let place = html! {
        @if let Some(line) = usage.peak_line { "At line " (link(line)) }
        @if let Some(source) = &usage.peak_source { span.quiet title=(source) { " " (source.rsplit('/').next().unwrap_or_default()) } }
    };
    card(&format!("Peak {}s", file.noun()), figure, place)
}

fn values(file: RegFile, usage: &RegisterUse) -> Markup {
    html! {
        h3 { "Longest-lived at the " (file.noun()) " peak" }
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

fn one_loop(it: &LoopFigures, files: &[(RegFile, &RegisterUse)]) -> Markup {
    html! {
        p.loop style={ "--depth:" (it.depth.min(6)) } {
            (link(it.first_line)) "–" (link(it.last_line)) ": peak"
            @for (file, _) in files { " " b { (it.peaks()[*file as usize]) } " " (file.noun()) }
            br;
            span.quiet { (it.mix) }
        }
    }
}

fn view<'a>(function: &'a Pressure, trace: &'a Annotation) -> View<'a> {
    let rows = trace.rows.iter().map(|row| {
        let source =
            row.source.as_deref().and_then(|source| source.rsplit('/').next()).unwrap_or_default();
        Row(
            "same",
            row.loop_depth,
            vec![Some(Line(row.line, &row.text, [row.sgpr, row.vgpr, row.agpr], &[], source))],
        )
    });
    View::new(&[function], rows.collect(), &trace.timelines)
}
