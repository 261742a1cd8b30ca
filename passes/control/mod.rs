//! The passes that rely on which way a branch went, and on which lanes a mask has.

mod branches;
mod conditions;
mod masks;
mod skips;
mod trail;

use super::{Pass, SCALAR};
use crate::cfg::{BlockId, InstId};
use crate::ir::Ssa;
use crate::isa::UnitSet;

pub const MASKS: Pass = Pass {
    name: "masks",
    purpose: "deletes the saves, restores and other lane masks that their readers can do without",
    rounds: SCALAR,
    run: masks::run,
};

pub const CONDITIONS: Pass = Pass {
    name: "conditions",
    purpose: "branches on SCC where a condition went through a mask, and not to the next line",
    rounds: SCALAR,
    run: conditions::run,
};

pub const BRANCHES: Pass = Pass {
    name: "branches",
    purpose: "folds and threads branches whose outcome is known, and drops what is then unreached",
    rounds: SCALAR,
    run: branches::run,
};

pub const SKIPS: Pass = Pass {
    name: "skips",
    purpose: "drops an s_cbranch_execz over code that costs less than the branch",
    rounds: SCALAR,
    run: skips::run,
};

pub const PASSES: [Pass; 4] = [MASKS, CONDITIONS, BRANCHES, SKIPS];

/// The branch that ends a block, if it is one that may be changed.
fn branch_of(ssa: &Ssa, block: BlockId) -> Option<InstId> {
    ssa.code.last(block).filter(|&last| ssa.inst(last).is_plain_branch(ssa.target))
}

/// The block that comes next in the text.
fn below(block: BlockId) -> BlockId {
    BlockId::new(block.index() + 1)
}

/// Whether nothing reads what these units hold at the start of a block.
fn are_dead_at(ssa: &Ssa, units: UnitSet, block: BlockId) -> bool {
    units.iter().all(|unit| ssa.ranges.live_at(unit, ssa.code.start(block)).is_none())
}
