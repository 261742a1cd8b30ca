//! What `opt` says about its work: remarks, totals and the JSON report.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::cli::output::warning;
use crate::report::counted;
use crate::report::names::{demangle, shorten};
use crate::{Counts, Optimized, Outcome, Rewrite, Status, Waves};

/// The report has the waves of the others.
const MAX_KERNELS_NAMED: usize = 10;
/// How much of a row is left for such a name.
const NAME_WIDTH: usize = 60;

/// How much to say. Each level includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Detail {
    Warnings,
    Notes,
    Rewrites,
}

/// What is kept of a listing once it is written.
#[derive(Deserialize, Serialize)]
pub struct ListingRecord {
    file: String,
    functions: Vec<Outcome>,
    /// Lines for standard error.
    pub remarks: Vec<String>,
}

impl ListingRecord {
    pub fn new(file: String, optimized: Optimized, detail: Detail) -> ListingRecord {
        let Optimized { mut functions, warnings, .. } = optimized;
        let mut remarks: Vec<_> =
            warnings.iter().map(|text| warning(format_args!("{file}: {text}"))).collect();
        for function in &mut functions {
            let rewrites = std::mem::take(&mut function.rewrites);
            if detail >= Detail::Rewrites {
                remarks.extend(rewrites.iter().map(|rewrite| explanation(&file, rewrite)));
                remarks.extend(function.remarks.iter().map(|remark| {
                    format!(
                        "{file}:{}: {}: left alone: {}",
                        remark.line, remark.pass, remark.reason
                    )
                }));
            }
            remarks.extend(reason(&file, function, detail));
        }
        ListingRecord { file, functions, remarks }
    }
}

fn explanation(file: &str, rewrite: &Rewrite) -> String {
    let added = rewrite
        .added
        .iter()
        .map(|inst| format!("`{}`", inst.trim()))
        .collect::<Vec<_>>()
        .join(", ");
    let change = match rewrite.removed.as_deref().map(str::trim) {
        Some(removed) if added.is_empty() => format!("removed `{removed}`"),
        Some(removed) => format!("replaced `{removed}` with {added}"),
        None => format!("added {added}"),
    };
    format!("{file}:{}: {}: {change}", rewrite.line, rewrite.pass)
}

fn reason(file: &str, function: &Outcome, detail: Detail) -> Option<String> {
    let (name, reason) = (&function.name, function.reason.as_ref()?);
    Some(match function.status {
        Status::Skipped => warning(format_args!("{file}: {name} is skipped: {reason}")),
        Status::Unproved => warning(format_args!(
            "{file}: {name} is unproved and kept as it was, which is a bug in gcnpeep: {reason}"
        )),
        _ if detail < Detail::Notes => return None,
        Status::Optimized | Status::Unchanged => format!("note: {file}: {name}: {reason}"),
    })
}

/// The summary of a run in which `failed` more files gave no result.
pub fn totals(records: &[ListingRecord], failed: usize) -> String {
    let functions = || records.iter().flat_map(|record| &record.functions);
    let mut text = match (records, failed) {
        ([only], 0) => only.file.clone(),
        (_, 0) => counted(records.len(), "file"),
        _ => format!("{} ({failed} more failed)", counted(records.len(), "file")),
    };
    text += &format!(": {}", counted(functions().count(), "function"));
    for (status, word) in [
        (Status::Optimized, "optimized"),
        (Status::Unchanged, "unchanged"),
        (Status::Skipped, "skipped"),
        (Status::Unproved, "unproved"),
    ] {
        let count = functions().filter(|function| function.status == status).count();
        if count > 0 {
            let _ = write!(text, ", {count} {word}");
        }
    }
    let row = |label: &str, figure: fn(&Counts) -> usize| {
        let before: usize = functions().map(|function| figure(&function.before)).sum();
        let after: usize = functions().map(|function| figure(&function.after)).sum();
        let percent = (after as f64 - before as f64) * 100.0 / before.max(1) as f64;
        format!("\n  {label:12} {before:>8} -> {after:<8} {percent:>+6.1}%")
    };
    text += &row("instructions", |counts| counts.instructions);
    let in_loops: usize = functions().map(|function| function.removed_in_loops).sum();
    if in_loops > 0 {
        let _ = write!(text, "  ({in_loops} removed in loops)");
    }
    text += &row("scalar ALU", |counts| counts.scalar_alu);
    text += &row("scalar moves", |counts| counts.scalar_moves);
    text += &row("vector ALU", |counts| counts.vector_alu);
    text += &row("bytes", |counts| counts.bytes);
    text += &waves(functions());
    let lacking = functions().filter(|function| function.lacked_registers).count();
    if lacking > 0 {
        let kernels = counted(lacking, "kernel");
        let _ =
            write!(text, "\n  --spend-registers may gain more in {kernels}, at no cost in waves");
    }
    text
}

/// A row for each of the first kernels that gain a wave.
fn waves<'a>(functions: impl Iterator<Item = &'a Outcome>) -> String {
    let kernels = functions.filter_map(|function| Some((&function.name, function.waves?)));
    let gains: Vec<_> = kernels.filter(|(_, waves)| waves.after != waves.before).collect();
    let mut text = String::new();
    for (name, Waves { before, after }) in gains.iter().take(MAX_KERNELS_NAMED) {
        let name = shorten(&demangle(name), NAME_WIDTH);
        let _ = write!(text, "\n  {:12} {before:>8} -> {after:<8} in {name}", "waves");
    }
    if let Some(more @ 1..) = gains.len().checked_sub(MAX_KERNELS_NAMED) {
        let _ = write!(text, "\n  and a wave or more in {}", counted(more, "other kernel"));
    }
    text
}

pub fn json(records: &[ListingRecord]) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct Report<'a> {
        schema: u32,
        functions: Vec<FunctionRow<'a>>,
    }
    #[derive(Serialize)]
    struct FunctionRow<'a> {
        file: &'a str,
        #[serde(flatten)]
        outcome: &'a Outcome,
    }
    let rows = records.iter().flat_map(|record| {
        record.functions.iter().map(|outcome| FunctionRow { file: &record.file, outcome })
    });
    Ok(serde_json::to_string_pretty(&Report { schema: 1, functions: rows.collect() })? + "\n")
}
