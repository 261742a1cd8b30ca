//! What is wrong with one listing: hazards, registers that nothing writes, and registers that the
//! descriptor does not declare.

mod declared;
mod hazards;
mod unwritten;

use glob::Pattern;
use rayon::prelude::*;
use serde::Serialize;

use super::function::ParsedFunction;
use super::names;
use crate::isa::{Class, Target, Unit};
use crate::listing::{Listing, is_gap};
use crate::{Error, Options};

/// A message names no more registers than this.
const MOST_NAMED: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Hazard,
    /// For a memory instruction.
    MissingWait,
    UnwrittenRegister,
    UndeclaredRegister,
}

/// One fault of a function.
#[derive(Debug)]
pub struct Finding {
    pub kind: FindingKind,
    /// Of the instruction at fault.
    pub line: u32,
    /// That instruction, as it is printed.
    pub instruction: String,
    pub problem: String,
    pub cause: Option<Cause>,
    /// What to do, where "this" is the instruction at fault.
    pub cure: String,
    /// Only the strict rules ask for it.
    pub is_strict: bool,
}

/// The earlier instruction that has a part in a finding.
#[derive(Debug)]
pub struct Cause {
    pub line: u32,
    pub instruction: String,
}

/// What was found in one function.
pub struct CheckedFunction {
    pub name: String,
    /// In the order of the text.
    pub findings: Vec<Finding>,
    /// The lines of the instructions that are not known, and so are not checked.
    pub unknown_lines: Vec<u32>,
}

impl Finding {
    /// All of it in one sentence, for a reader who does not see the lines.
    pub fn message(&self) -> String {
        let Finding { problem, instruction, line, cure, .. } = self;
        let cause = match &self.cause {
            Some(Cause { line, instruction }) => format!(", after `{instruction}` on line {line}"),
            None => String::new(),
        };
        format!("{problem}: `{instruction}` on line {line}{cause}; {cure}")
    }

    /// About instruction `at`, with no cause.
    fn new(
        kind: FindingKind,
        code: &ParsedFunction,
        at: usize,
        problem: String,
        cure: String,
    ) -> Finding {
        let (line, instruction) = (code.insts[at].line, code.text(at));
        Finding { kind, line, instruction, problem, cause: None, cure, is_strict: false }
    }
}

impl Cause {
    fn at(code: &ParsedFunction, at: usize) -> Cause {
        Cause { line: code.insts[at].line, instruction: code.text(at) }
    }
}

/// Checks the functions that match the pattern.
pub fn check(
    listing: &Listing,
    options: &Options,
    only: Option<&Pattern>,
    is_strict: bool,
) -> Result<Vec<CheckedFunction>, Error> {
    let check_one =
        |function| check_function(&ParsedFunction::new(listing, function, options)?, is_strict);
    // Collected twice, so that the error is that of the first function at fault.
    let checked: Vec<_> = names::selected(listing, only).into_par_iter().map(check_one).collect();
    checked.into_iter().collect()
}

fn check_function(code: &ParsedFunction, is_strict: bool) -> Result<CheckedFunction, Error> {
    let mut findings = hazards::find(code, is_strict)?;
    // Only a descriptor says what the hardware gives a function.
    if code.function.kernel {
        findings.extend(unwritten::find(code));
        findings.extend(declared::find(code));
    }
    findings.sort_by_key(|finding| finding.line);
    let unknown = code.insts.iter().filter(|inst| inst.class() == Class::Unknown && !is_gap(inst));
    let unknown_lines = unknown.map(|inst| inst.line).collect();
    Ok(CheckedFunction { name: code.function.name.clone(), findings, unknown_lines })
}

/// `s4, s5`, or `v0, v1, v2, v3 and 12 more`.
fn listed(units: impl IntoIterator<Item = Unit>, target: Target) -> String {
    let mut units = units.into_iter();
    let names: Vec<String> =
        units.by_ref().take(MOST_NAMED).map(|unit| target.unit_name(unit)).collect();
    match units.count() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}
