//! Which registers are live at each instruction.
//!
//! SGPRs follow the wave through the control flow graph. VGPRs and AGPRs follow each lane through
//! [`Paths`], and also count while a lane that `exec` has switched off will need them. A vector
//! register counts only once something may have been put in it.
//!
//! Calls, returns and unknown code read registers that the text does not show. They are taken to
//! read the values that nothing has read yet, since those can have no other purpose.

mod bank;
mod loops;
mod paths;

use petgraph::Direction;
use petgraph::graph::NodeIndex;
use rustc_hash::FxHashMap;

use super::code::Code;
use crate::isa::{Class, Inst, Marks, Reg, Unit};
pub use bank::{Bank, File, bits};
pub use loops::{LoopId, Loops};
pub use paths::{Paths, Transfer, Travel};

/// Where the calling convention puts things, as bits of the first bank of a file.
const SCALAR_ARGUMENTS: u128 = ((1 << 30) - 1) | 0b11 << 32;
const SCALAR_PRESERVED: u128 = !0 << 30;
const VECTOR_ARGUMENTS: u128 = (1 << 32) - 1;
/// `v31` carries the work-item ids, however few the arguments are.
const CONSECUTIVE_ARGUMENTS: u128 = VECTOR_ARGUMENTS >> 1;
const RETURN_ADDRESS: Reg = Reg::new(Unit(30), 2);

/// The registers of one bank at one instruction.
#[derive(Clone, Copy, Default)]
pub struct Step {
    pub reads: u128,
    pub writes: u128,
    pub before: u128,
    /// Live after it, or written by it.
    pub after: u128,
}

pub struct Liveness {
    pub bank: Bank,
    /// By instruction.
    pub steps: Vec<Step>,
    /// By node of the paths: what the lanes that enter it will read.
    pub entering: Vec<u128>,
    /// The registers whose value at the entry is read.
    pub inputs: u128,
    /// By instruction: what it reads without naming it.
    pub handed: FxHashMap<usize, u128>,
    /// What is live where the text runs out.
    pub at_end: u128,
}

impl Liveness {
    pub fn new(code: &Code, bank: Bank) -> Liveness {
        let steps = code.insts.iter().map(|inst| {
            let (reads, writes) = bank.accesses(inst);
            Step { reads, writes, ..Step::default() }
        });
        let steps = steps.collect();
        let mut live = Liveness {
            bank,
            steps,
            entering: vec![],
            inputs: 0,
            handed: Default::default(),
            at_end: 0,
        };
        live.find_inputs(code);
        live.mark_filled(code);
        live.hand_over(code);
        live.solve(code);
        live
    }

    /// What an instruction may write without naming it.
    pub fn results(&self, inst: &Inst) -> u128 {
        if inst.class() == Class::Call && self.bank.first == Unit::V0 {
            VECTOR_ARGUMENTS
        } else {
            0
        }
    }

    /// An input is read at a place that no write reaches, short of going round a loop.
    fn find_inputs(&mut self, code: &Code) {
        let mut written = vec![0; code.paths.len()];
        for &node in code.paths.reachable() {
            let before = code.paths.neighbors(node, Direction::Incoming, Travel::Wave);
            let mut set = before.fold(0, |set, from| set | written[from.index()]);
            for at in code.paths.range(node) {
                let (inst, step) = (&code.insts[at], self.steps[at]);
                // Unknown code may as well be writing what it names.
                set |= if inst.class() == Class::Unknown { step.reads } else { 0 };
                self.inputs |= step.reads & !set;
                set |= step.writes | self.results(inst);
            }
            written[node.index()] = set;
        }
    }

    /// Sets `before` and `after` to the registers that may hold something.
    fn mark_filled(&mut self, code: &Code) {
        let filled = code.paths.solve(Direction::Outgoing, Travel::Wave, |node| {
            let given = if node.index() == 0 { self.inputs } else { 0 };
            Transfer {
                add: code.paths.range(node).fold(given, |set, at| set | self.fills(code, at)),
                remove: 0,
            }
        });
        for node in code.paths.nodes() {
            let mut set = filled[node.index()] | self.inputs;
            for at in code.paths.range(node) {
                self.steps[at].before = set | self.steps[at].reads;
                set |= self.fills(code, at);
                self.steps[at].after = set;
            }
        }
    }

    fn fills(&self, code: &Code, at: usize) -> u128 {
        self.steps[at].reads | self.steps[at].writes | self.results(&code.insts[at])
    }

    /// Adds the reads that the text does not show.
    fn hand_over(&mut self, code: &Code) {
        let unread = code.paths.solve(Direction::Outgoing, Travel::Wave, |node| {
            code.paths
                .range(node)
                .fold(Transfer::default(), |all, at| all.then(self.unread_by(code, at)))
        });
        let never_written = self.steps.iter().fold(self.bank.named, |set, step| set & !step.writes);
        for node in code.paths.nodes() {
            let mut set = unread[node.index()];
            for at in code.paths.range(node) {
                let (step, transfer) = (self.steps[at], self.unread_by(code, at));
                let handed = self.handed_by(&code.insts[at], set & !step.reads, never_written);
                let handed = handed & self.bank.named & step.before & !step.reads;
                if handed != 0 {
                    self.handed.insert(at, handed);
                    self.steps[at].reads |= handed;
                }
                set = transfer.apply(set);
            }
            if Some(node) == code.paths.end {
                self.at_end = code
                    .live_out
                    .as_ref()
                    .map_or(set, |listed| self.bank.listed(listed) & self.bank.named);
            }
        }
    }

    /// How an instruction changes the set of registers that are written and not yet read.
    fn unread_by(&self, code: &Code, at: usize) -> Transfer {
        let step = self.steps[at];
        match code.insts[at].class() {
            Class::Call => Transfer { add: 0, remove: step.reads | step.writes | self.arguments() },
            Class::Unknown => Transfer { add: 0, remove: !0 },
            _ => Transfer { add: step.writes, remove: step.reads },
        }
    }

    fn arguments(&self) -> u128 {
        match self.bank.first {
            Unit(0) => SCALAR_ARGUMENTS,
            Unit::V0 => VECTOR_ARGUMENTS,
            _ => 0,
        }
    }

    fn handed_by(&self, inst: &Inst, unread: u128, never_written: u128) -> u128 {
        let scalar = self.bank.file == File::Scalar;
        // Vector arguments and results fill the registers from `v0` up.
        let below = || match self.bank.first {
            Unit::V0 => (2 << (unread & CONSECUTIVE_ARGUMENTS | 1).ilog2()) - 1,
            _ => 0,
        };
        match inst.class() {
            Class::Call => unread & self.arguments() | below(),
            Class::Jump if inst.label.is_some() => 0,
            Class::Jump if scalar => {
                let returns =
                    inst.operands.iter().any(|operand| operand.reg() == Some(RETURN_ADDRESS));
                (unread | never_written) & SCALAR_PRESERVED | if returns { 0 } else { unread }
            }
            Class::Jump => unread | below(),
            Class::Unknown => unread,
            _ if !scalar && inst.marks.contains(Marks::INDEXED) => unread,
            _ => 0,
        }
    }

    /// Cuts `before` and `after` down to the registers that are still needed.
    fn solve(&mut self, code: &Code) {
        let paths = &code.paths;
        let at_end = self.at_end;
        let needed_after = |node: NodeIndex| if Some(node) == paths.end { at_end } else { 0 };
        let transfers: Vec<_> = (paths.nodes())
            .map(|node| {
                let steps = self.steps[paths.range(node)].iter().rev();
                let last = Transfer { add: needed_after(node), remove: 0 };
                steps.fold(last, |all, step| {
                    all.then(Transfer { add: step.reads, remove: step.writes })
                })
            })
            .collect();
        let leaving =
            paths.solve(Direction::Incoming, self.bank.travel(), |node| transfers[node.index()]);
        self.entering =
            transfers.iter().zip(&leaving).map(|(transfer, &set)| transfer.apply(set)).collect();

        let scalar = self.bank.file == File::Scalar;
        let waiting =
            if scalar { vec![0; paths.len()] } else { paths.waiting(&self.entering, &code.loops) };
        let anything = if scalar { !0 } else { 0 };
        for node in paths.nodes() {
            let (mut live, waiting) =
                (leaving[node.index()] | needed_after(node), waiting[node.index()]);
            for step in self.steps[paths.range(node)].iter_mut().rev() {
                step.after = (live | waiting) & (step.after | anything) | step.writes;
                live = live & !step.writes | step.reads;
                step.before = (live | waiting) & (step.before | anything);
            }
        }
    }
}
