//! Pressure in detail: at each line, and for each register.

use std::cmp::Reverse;

use serde::Serialize;

use crate::isa::{Reg, Unit};
use crate::report::code::Code;
use crate::report::live::{Liveness, bits};

/// How many values are listed at a peak.
const LISTED_VALUES: usize = 8;
/// The most registers that are shown as one value.
const MAX_TUPLE: usize = 32;

#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Trace {
    /// One for each instruction and label.
    pub rows: Vec<Row>,
    /// One for each register that the function names.
    #[serde(skip)]
    pub lanes: Vec<Lane>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub line: u32,
    pub text: String,
    pub sgpr: u16,
    pub vgpr: u16,
    pub agpr: u16,
    pub loop_depth: u32,
    /// `file:line` by `.loc`, where that differs from the row before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

/// The life of one register. Its numbers are those of rows, in ascending order.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Lane {
    pub name: String,
    /// The rows where it starts and stops being live, in turn.
    pub edges: Vec<u32>,
    pub reads: Vec<u32>,
    pub writes: Vec<u32>,
}

/// A value that is live at a peak.
#[derive(Clone, Debug, Serialize)]
pub struct LiveValue {
    pub register: String,
    /// The line that last writes it before the peak. `None` if it comes from the entry.
    pub defined: Option<u32>,
    /// `None` if no line reads it.
    pub last_used: Option<u32>,
    /// For how many instructions it lives.
    pub length: usize,
}

impl Trace {
    pub(super) fn new(code: &Code, curve: &[[u16; 3]], lanes: Vec<Lane>) -> Trace {
        let mut last_source = None;
        let row = |(at, &[sgpr, vgpr, agpr]): (usize, &[u16; 3])| Row {
            line: code.insts[at].line,
            text: code.text(at),
            sgpr,
            vgpr,
            agpr,
            loop_depth: 0,
            source: code
                .source(at)
                .filter(|source| last_source.replace(source.clone()).as_ref() != Some(source)),
        };
        let mut rows: Vec<_> = curve.iter().enumerate().map(row).collect();
        let depths = code.loops.depths();
        for node in code.paths.nodes() {
            let depth = code.paths.in_loop(node).map_or(0, |id| depths[id]);
            rows[code.paths.range(node)].iter_mut().for_each(|row| row.loop_depth = depth);
        }
        Trace { rows, lanes }
    }
}

/// A lane for each register of the bank that the function names.
pub fn lanes(code: &Code, live: &Liveness) -> Vec<Lane> {
    let mut lanes = vec![Lane::default(); u128::BITS as usize];
    let mut held = 0;
    for (row, step) in (0..).zip(&live.steps) {
        let previous = std::mem::replace(&mut held, step.before | step.after);
        bits(previous ^ held).for_each(|bit| lanes[bit].edges.push(row));
        bits(step.reads).for_each(|bit| lanes[bit].reads.push(row));
        bits(step.writes).for_each(|bit| lanes[bit].writes.push(row));
    }
    bits(held).for_each(|bit| lanes[bit].edges.push(live.steps.len() as u32));
    let named = |bit: usize| Lane {
        name: code.target.unit_name(live.bank.unit(bit)),
        ..std::mem::take(&mut lanes[bit])
    };
    bits(live.bank.named).map(named).collect()
}

/// Where a value starts and ends, by instruction.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Life {
    defined: Option<usize>,
    last_used: Option<usize>,
    /// The last that it is live at, before it is overwritten.
    until: usize,
}

/// The longest-lived of the values that are live at an instruction: just after it, or just before.
pub fn longest_lived(code: &Code, banks: &[Liveness], at: usize, after: bool) -> Vec<LiveValue> {
    let lives: Vec<_> = banks.iter().flat_map(|live| lives_at(live, at, after)).collect();
    let tuples = lives.chunk_by(|one, next| one.0.0 + 1 == next.0.0 && one.1 == next.1);
    let value = |tuple: &[(Unit, Life)]| {
        let (first, life) = tuple[0];
        LiveValue {
            register: code.target.reg_name(Reg::new(first, tuple.len() as u8)),
            defined: life.defined.map(|at| code.insts[at].line),
            last_used: life.last_used.map(|at| code.insts[at].line),
            length: life.until.max(at) - life.defined.unwrap_or(0),
        }
    };
    let mut values: Vec<_> = tuples.flat_map(|tuple| tuple.chunks(MAX_TUPLE)).map(value).collect();
    values.sort_by_key(|value| Reverse(value.length));
    values.truncate(LISTED_VALUES);
    values
}

/// Follows the order of the text, so a value that only the next trip of a loop reads is last used
/// above the line that defines it.
fn lives_at(live: &Liveness, at: usize, after: bool) -> impl Iterator<Item = (Unit, Life)> {
    let (set, point) =
        if after { (live.steps[at].after, at + 1) } else { (live.steps[at].before, at) };
    let mut lives = [Life::default(); u128::BITS as usize];
    // A register that is written and not live afterwards has no use to look for.
    let (mut open, mut unused) =
        (set, live.steps.get(point).map_or(0, |next| set & next.before & !live.at_end));
    for (at, step) in live.steps[..point].iter().enumerate().rev() {
        bits(unused & step.reads).for_each(|bit| lives[bit].last_used = Some(at));
        bits(open & step.writes).for_each(|bit| lives[bit].defined = Some(at));
        (open, unused) = (open & !step.writes, unused & !step.reads);
    }
    open = set;
    let mut held = set;
    for (at, step) in live.steps.iter().enumerate().skip(point) {
        bits(open & step.reads).for_each(|bit| lives[bit].last_used = Some(at));
        bits(held & !step.before).for_each(|bit| lives[bit].until = at.saturating_sub(1));
        held = open & step.before;
        // A write leaves the old value alive where lanes that are switched off still need it.
        open &= !(step.writes & (step.reads | !step.before));
        bits(held & !open).for_each(|bit| lives[bit].until = at);
        held &= open;
    }
    bits(held).for_each(|bit| lives[bit].until = live.steps.len() - 1);
    bits(set).map(move |bit| (live.bank.unit(bit), lives[bit]))
}
