//! Finds the wave size of each function, which no directive gives for the listing as a whole.

use super::cut::FunctionText;
use crate::Error;
use crate::asm::lexer::{Lexer, Statement, StatementKind};
use crate::asm::text::{line_start, words};
use crate::asm::{implied_lanes, parse_inst};
use crate::isa::{Target, Unit, UnitSet, mnemonic};

/// Opens the comment above a function whose wave size no longer shows once it is optimized.
const NOTE: &str = "; gcnpeep: wavefront-size=";

/// What the text around a function says of its wave size.
#[derive(Clone, Copy)]
pub struct Stated {
    pub lanes: Option<u8>,
    /// The size that applies unless the code or the user says otherwise.
    pub default: Option<u8>,
}

/// A wave size, and the line that shows it.
#[derive(Clone, Copy)]
struct Evidence {
    lanes: u8,
    line: u32,
}

/// The line to put above a function, to state its wave size.
pub fn note(lanes: u8) -> String {
    format!("{NOTE}{lanes}")
}

/// The size that a [`note`] on the line above the piece gives.
pub fn noted(text: &str, piece: &FunctionText) -> Option<u8> {
    let above = text[..piece.span.start].trim_ascii_end();
    let (_, lanes) = above[line_start(above, above.len())..].split_once(NOTE)?;
    lanes.parse().ok().filter(|lanes| matches!(lanes, 32 | 64))
}

/// The wave size of each piece, given what is `stated` of each and the user's `flag`.
pub fn lanes(
    text: &str,
    pieces: &[FunctionText],
    stated: &[Stated],
    target: Target,
    flag: Option<u32>,
) -> Result<Vec<u8>, Error> {
    let given = flag.map(|lanes| checked_flag(lanes, target)).transpose()?;
    if !target.has_both_wave_sizes() {
        return Ok(vec![target.lanes; pieces.len()]);
    }
    let common = unanimous(stated.iter().filter_map(|stated| stated.lanes));
    let evidence = |(piece, stated): (&FunctionText, &Stated)| {
        let at_start = |lanes| Evidence { lanes, line: piece.line };
        let own = stated.lanes.map(at_start).or_else(|| implied(code(text, piece), target));
        own.or(common.map(at_start))
    };
    let known: Vec<Option<Evidence>> = pieces.iter().zip(stated).map(evidence).collect();
    let fallback = given.or(unanimous(known.iter().flatten().map(|known| known.lanes)));

    let mut sizes = Vec::with_capacity(pieces.len());
    for ((piece, stated), known) in pieces.iter().zip(stated).zip(known) {
        if let (Some(Evidence { lanes, line }), Some(given)) = (known, given)
            && lanes != given
        {
            let message = format!(
                "--wavefront-size {given} contradicts the listing, which has waves of {lanes}"
            );
            return Err(Error::at(line, message));
        }
        let lanes = known.map(|known| known.lanes).or(fallback);
        let lanes = lanes.or_else(|| lanes_of_exec(code(text, piece))).or(stated.default);
        if lanes.is_none()
            && let Some(line) = depends_on_lanes(code(text, piece), target)
        {
            let message =
                "the wave size matters here and is not stated: give --wavefront-size 32 or 64";
            return Err(Error::at(line, message));
        }
        sizes.push(lanes.unwrap_or(target.lanes));
    }
    Ok(sizes)
}

fn checked_flag(flag: u32, target: Target) -> Result<u8, Error> {
    u8::try_from(flag).ok().filter(|&lanes| target.has_lanes(lanes)).ok_or_else(|| {
        Error::new(format!("--wavefront-size {flag} is not a wave size of {}", target.name))
    })
}

fn code<'t>(text: &'t str, piece: &FunctionText) -> impl Iterator<Item = Statement<'t>> + use<'t> {
    let statements = Lexer::new(&text[..piece.span.end], piece.span.start, piece.line).flatten();
    statements.filter(|statement| statement.kind == StatementKind::Instruction)
}

/// The first instruction that is valid in only one size: by the width of a lane mask or of a
/// matrix, or as a dual issue.
fn implied<'t>(mut code: impl Iterator<Item = Statement<'t>>, target: Target) -> Option<Evidence> {
    code.find_map(|statement| {
        // Most instructions have only VGPRs and numbers, and need not be parsed twice over.
        let may_tell = |byte: u8| matches!(byte.to_ascii_lowercase(), b's' | b'c' | b't' | b':');
        if !statement.rest.bytes().any(may_tell) {
            return None;
        }
        Some(Evidence { lanes: implied_lanes(&statement.code(), target)?, line: statement.line })
    })
}

pub fn unanimous(mut sizes: impl Iterator<Item = u8>) -> Option<u8> {
    sizes.next().filter(|&first| sizes.all(|lanes| lanes == first))
}

/// The wave size that a disassembly suggests, whichever size it was printed for.
pub fn lanes_by_exec(disassembly: &str) -> Option<u8> {
    let suggested = |function: &str| {
        lanes_of_exec(function.lines().filter_map(|line| Lexer::new(line, 0, 1).next()?.ok()))
    };
    unanimous(disassembly.split("\n\n").filter_map(suggested))
}

/// The wave size that scalar code suggests by treating all of `exec` as a mask, or only its low
/// half.
fn lanes_of_exec<'t>(code: impl Iterator<Item = Statement<'t>>) -> Option<u8> {
    let (mut low, mut high) = (false, false);
    for statement in code.filter(|statement| statement.head.starts_with(['s', 'S'])) {
        for word in words(statement.text).map(str::to_ascii_lowercase) {
            let width = mnemonic::exec_width(&word);
            if word == "exec" || width == Some(64) {
                return Some(64);
            }
            low |= word == "exec_lo" || width == Some(32);
            high |= word.ends_with("_hi");
        }
    }
    (low && !high).then_some(32)
}

/// The line of an instruction whose meaning depends on the wave size. That vector instructions
/// obey more of `exec` in one size counts only if the code also names `exec_hi`.
fn depends_on_lanes<'t>(code: impl Iterator<Item = Statement<'t>>, target: Target) -> Option<u32> {
    let (mut obeys_exec, mut names_exec_hi) = (None, false);
    for statement in code {
        let parse = |lanes| parse_inst(&statement.code(), Target { lanes, ..target }, 0).ok();
        let (Some(narrow), Some(wide)) = (parse(32), parse(64)) else { continue };
        let differing = UnitSet(narrow.reads.0 ^ wide.reads.0 | narrow.writes.0 ^ wide.writes.0);
        let selects_lane = mnemonic::selects_lane(wide.op.name);
        let lane = wide.operands.get(2).and_then(|operand| operand.value.bits());
        if !(differing - UnitSet::EXEC).is_empty()
            || selects_lane && lane.is_some_and(|lane| lane >= 32)
        {
            return Some(statement.line);
        }
        if !differing.is_empty() {
            obeys_exec.get_or_insert(statement.line);
        }
        names_exec_hi |= (narrow.reads | narrow.writes).contains(Unit::EXEC_HI);
    }
    if names_exec_hi { obeys_exec } else { None }
}
