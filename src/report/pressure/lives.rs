//! Where the values that are live at a peak come from, and where they are last used.
//!
//! Both follow the wave's ways through the function. Several writes may reach the peak, and
//! several reads may follow it: the order of the text only chooses among those.

use std::cmp::Reverse;

use petgraph::Direction;
use serde::Serialize;

use crate::isa::{Reg, Unit};
use crate::report::code::Code;
use crate::report::live::{Liveness, Transfer, Travel, bits};

/// How many values are listed at a peak.
const LISTED_VALUES: usize = 8;
/// The most registers that are shown as one value.
const MAX_TUPLE: usize = 32;

/// A value that is live at a peak.
#[derive(Clone, Debug, Serialize)]
pub struct LiveValue {
    pub register: String,
    /// The line of a write that reaches the peak. `None` if it comes from the entry.
    pub defined: Option<u32>,
    /// `None` if no line reads it.
    pub last_used: Option<u32>,
    /// For how many instructions it lives, short of going round a loop.
    pub length: usize,
}

/// Where a value starts and ends, by instruction.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Life {
    defined: Option<usize>,
    last_used: Option<usize>,
    length: usize,
}

/// The longest-lived of the values that are live at an instruction: just after it, or just before.
pub fn longest_lived(code: &Code, banks: &[Liveness], at: usize, after: bool) -> Vec<LiveValue> {
    let lives: Vec<_> =
        banks.iter().flat_map(|live| Peak::new(code, live, at, after).lives()).collect();
    let tuples = lives.chunk_by(|(unit, life), (next_unit, next_life)| {
        unit.index() + 1 == next_unit.index() && life == next_life
    });
    let value = |tuple: &[(Unit, Life)]| {
        let (first, life) = tuple[0];
        LiveValue {
            register: code.target.reg_name(Reg::new(first, tuple.len() as u8)),
            defined: life.defined.map(|at| code.insts[at].line),
            last_used: life.last_used.map(|at| code.insts[at].line),
            length: life.length,
        }
    };
    let mut values: Vec<_> = tuples.flat_map(|tuple| tuple.chunks(MAX_TUPLE)).map(value).collect();
    values.sort_by_key(|value| Reverse(value.length));
    values.truncate(LISTED_VALUES);
    values
}

/// The registers of one bank at a peak.
struct Peak<'a> {
    code: &'a Code<'a>,
    live: &'a Liveness,
    at: usize,
    /// The first instruction below the peak: `at` itself, or the next.
    below: usize,
    registers: u128,
}

impl<'a> Peak<'a> {
    fn new(code: &'a Code, live: &'a Liveness, at: usize, after: bool) -> Peak<'a> {
        let step = live.steps[at];
        let registers = if after { step.after } else { step.before };
        Peak { code, live, at, below: at + usize::from(after), registers }
    }

    fn lives(&self) -> Vec<(Unit, Life)> {
        let leading_here = self.follow(Direction::Incoming, |at| self.defines(at));
        let leading_on = self.follow(Direction::Outgoing, |at| self.ends(at));
        let life = |bit: usize| self.life(1_u128 << bit, &leading_here, &leading_on);
        bits(self.registers).map(|bit| (self.live.bank.unit(bit), life(bit))).collect()
    }

    fn life(&self, register: u128, leading_here: &[u128], leading_on: &[u128]) -> Life {
        let steps = &self.live.steps;
        let (above, below) = (0..self.below, self.below..steps.len());
        let reaches_peak = |&at: &usize| leading_here[at] & register != 0;
        let holds_it = |&at: &usize| leading_on[at] & steps[at].before & register != 0;

        let defines = |at: &usize| reaches_peak(at) && self.defines(*at) & register != 0;
        let mut defined = above.clone().rfind(defines);
        // A write further down comes first only where the entry gives the register no value.
        let is_input = self.live.inputs & register != 0 && (self.below == 0 || reaches_peak(&0));
        let first_row = defined.unwrap_or(0) + 1;
        if defined.is_none() && !is_input {
            defined = below.clone().rfind(defines);
        }

        let uses = |at: &usize| holds_it(at) && steps[*at].reads & register != 0;
        Life {
            defined,
            last_used: below.clone().rfind(uses).or_else(|| above.clone().rfind(uses)),
            length: (first_row..above.end).filter(reaches_peak).count()
                + (first_row.max(below.start)..below.end).filter(holds_it).count(),
        }
    }

    /// The registers that get a new value from an instruction.
    fn defines(&self, at: usize) -> u128 {
        let step = self.live.steps[at];
        step.writes | self.live.results(&self.code.insts[at]) & !step.before
    }

    /// The registers whose value does not outlive an instruction. A write leaves the old value
    /// alive where lanes that are switched off still need it.
    fn ends(&self, at: usize) -> u128 {
        let step = self.live.steps[at];
        !step.before | step.writes & step.reads
    }

    /// By instruction: the registers that get there from the peak, going in `direction`, with no
    /// instruction on the way that `stops` them.
    fn follow(&self, direction: Direction, stops: impl Fn(usize) -> u128) -> Vec<u128> {
        let paths = &self.code.paths;
        let is_forward = direction == Direction::Outgoing;
        let meets_peak_first = is_forward == (self.below == self.at);
        let in_order = |node| {
            let range = paths.range(node);
            (0..range.len())
                .map(move |step| if is_forward { range.start + step } else { range.end - 1 - step })
        };
        let joining = |at: usize| if at == self.at { self.registers } else { 0 };
        let arriving = |at: usize| if meets_peak_first { joining(at) } else { 0 };
        let transfer = |at: usize| {
            let add = if meets_peak_first { joining(at) & !stops(at) } else { joining(at) };
            Transfer { add, remove: stops(at) }
        };
        let entering = paths.solve(direction, Travel::Wave, |node| {
            in_order(node).map(transfer).fold(Transfer::default(), Transfer::then)
        });
        let mut reached = vec![0; self.live.steps.len()];
        for node in paths.nodes() {
            let mut set = entering[node.index()];
            for at in in_order(node) {
                reached[at] = set | arriving(at);
                set = transfer(at).apply(set);
            }
        }
        reached
    }
}
