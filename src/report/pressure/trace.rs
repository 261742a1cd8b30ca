//! Pressure in detail: at each line, and for each register.

use serde::Serialize;

use crate::report::code::Code;
use crate::report::live::{Liveness, bits};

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
