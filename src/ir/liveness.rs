//! Which scalar units hold a value that may yet be read.

use crate::contract::Contract;
use crate::isa::{BlockId, Flow, Inst, UnitSet};

pub struct Liveness {
    /// By instruction, and for the end of the text.
    before: Vec<UnitSet>,
    /// By block.
    leaving: Vec<UnitSet>,
    /// By block: the units that it may write.
    pub written: Vec<UnitSet>,
}

impl Liveness {
    pub fn new(contract: &Contract, insts: &[&Inst], flow: &Flow) -> Liveness {
        // `before` first takes what each instruction needs from the block's own reads.
        let mut before = vec![UnitSet::EMPTY; insts.len() + 1];
        let mut entering = vec![UnitSet::EMPTY; flow.len()];
        let (mut killed, mut written) = (entering.clone(), entering.clone());
        for &block in &flow.order {
            let index = block.index();
            for at in flow.range(block).rev() {
                let inst = insts[at];
                entering[index] =
                    (entering[index] - inst.writes) | inst.reads | contract.observes(inst);
                killed[index] |= inst.writes;
                written[index] |= inst.writes | contract.may_write(inst);
                before[at] = entering[index];
            }
        }

        let mut leaving = vec![UnitSet::EMPTY; flow.len()];
        leaving[flow.last().index()] = contract.at_end();
        before[insts.len()] = contract.at_end();
        let mut work = flow.order.clone();
        let mut queued = vec![true; flow.len()];
        while let Some(block) = work.pop() {
            let index = block.index();
            queued[index] = false;
            entering[index] |= leaving[index] - killed[index];
            for from in flow.predecessors(block) {
                if !leaving[from.index()].covers(entering[index]) {
                    leaving[from.index()] |= entering[index];
                    if !std::mem::replace(&mut queued[from.index()], true) {
                        work.push(from);
                    }
                }
            }
        }

        for &block in &flow.order {
            let mut through = leaving[block.index()];
            for at in flow.range(block).rev() {
                through -= insts[at].writes;
                before[at] |= through;
            }
        }
        Liveness { before, leaving, written }
    }

    pub fn before(&self, at: usize) -> UnitSet {
        self.before[at]
    }

    /// What is live at a place in a block: before instruction `at`, or after the last.
    pub fn within(&self, flow: &Flow, block: BlockId, at: usize) -> UnitSet {
        if at == flow.range(block).end { self.leaving[block.index()] } else { self.before[at] }
    }
}
