//! The passes. Each reads a [`View`] and proposes edits to a [`Batch`]; `docs/passes.md` has
//! examples.

mod constants;
mod dead_code;
mod fold;
mod forward;
mod padding;
mod pair;
mod redundant;
mod rename;
mod select;
mod spills;
mod sums;
mod tuples;

pub use rename::Layout;

use crate::algebra::Terms;
use crate::analysis::View;
use crate::edit::Batch;
use crate::isa::Inst;
use crate::resources::Declared;

/// What a pass is given.
pub struct Input<'a> {
    pub view: &'a View<'a>,
    pub terms: &'a mut Terms,
    /// The function as it was before any pass.
    pub original: &'a [Inst],
    pub declared: &'a Declared,
    pub layout: &'a Layout,
}

pub struct Pass {
    pub name: &'static str,
    pub purpose: &'static str,
    pub run: fn(&mut Input, &mut Batch),
}

/// In the order in which they run. The list is gone through until nothing changes, which happens
/// because every edit lowers the count of instructions, their weight, their bytes, their depth in
/// loops or the highest register, and raises none that comes before.
pub const PASSES: [Pass; 15] = [
    Pass {
        name: "dead-code",
        purpose: "deletes scalar instructions whose results are never read",
        run: dead_code::run,
    },
    Pass {
        name: "redundant-moves",
        purpose: "deletes instructions whose results are already there",
        run: redundant::run,
    },
    Pass {
        name: "sums",
        purpose: "regroups multi-word sums and products into carry chains",
        run: sums::scalar,
    },
    Pass {
        name: "lane-sums",
        purpose: "does the same where the chains cross into vector registers",
        run: sums::vector,
    },
    Pass {
        name: "forward",
        purpose: "gives users the source of a copy, or the constant itself",
        run: forward::run,
    },
    Pass {
        name: "fold",
        purpose: "replaces instructions by cheaper ones for the values known",
        run: fold::run,
    },
    Pass {
        name: "spills",
        purpose: "keeps spilled values in scalar registers, and drops unread spills",
        run: spills::run,
    },
    Pass {
        name: "coalesce",
        purpose: "computes a value in the register that it is copied to",
        run: rename::coalesce,
    },
    Pass {
        name: "pair",
        purpose: "joins two 32-bit instructions into one of 64 bits",
        run: pair::run,
    },
    Pass {
        name: "reuse-tuples",
        purpose: "builds a descriptor where its constant half already is",
        run: tuples::run,
    },
    Pass {
        name: "keep-values",
        purpose: "keeps a value in a free register rather than making it again",
        run: rename::keep,
    },
    Pass {
        name: "hoist",
        purpose: "moves scalar instructions out of loops that do not change them",
        run: rename::hoist,
    },
    Pass {
        name: "constants",
        purpose: "gives each constant its shortest encoding",
        run: constants::run,
    },
    Pass {
        name: "padding",
        purpose: "deletes an s_nop or ALU wait whose cause another pass removed",
        run: padding::run,
    },
    Pass {
        name: "pack",
        purpose: "lowers the highest SGPR where that gains a wave",
        run: rename::pack,
    },
];
