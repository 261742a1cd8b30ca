//! The passes. Each looks at some instructions and hands the [`Editor`] transactions, which take
//! effect at once or not at all. A pass need only be a good guesser: the editor refuses what would
//! change a value or open a hazard. `docs/passes.md` has examples.

mod control;
mod local;
mod rename;
mod rounds;
mod sums;
mod vector;

pub use rounds::run_rounds;

use crate::cfg::InstId;
use crate::edit::Editor;
use crate::ir::{Files, Reliance};

const SCALAR: &[Files] = &[Files::Scalar];
const VECTOR: &[Files] = &[Files::All];
const BOTH: &[Files] = &[Files::Scalar, Files::All];

/// What a pass is to look at.
pub struct Work<'w> {
    /// Instructions that write a scalar register or a spill lane, and padding, in reverse
    /// post-order. Some may have been deleted since the list was made.
    pub ids: &'w [InstId],
    /// The same for vector instructions, if their registers have values.
    vector_ids: &'w [InstId],
    /// The lists have all such instructions, and not only those near the latest edits.
    pub is_whole: bool,
}

impl Work<'_> {
    /// The same work, on the vector instructions.
    fn vectors(&self) -> Self {
        Work { ids: self.vector_ids, ..*self }
    }

    /// Tries a rule on each instruction that is still there. A rule gives up by returning `None`.
    fn each(&self, editor: &mut Editor, mut rule: impl FnMut(&mut Editor, InstId) -> Option<()>) {
        for &id in self.ids {
            if !editor.ssa.code.is_removed(id) && !editor.ssa.budget.is_spent() {
                rule(editor, id);
            }
        }
    }
}

pub struct Pass {
    pub name: &'static str,
    pub purpose: &'static str,
    /// The rounds that it runs in, by the registers that have values there.
    rounds: &'static [Files],
    run: fn(&mut Editor, &Work),
}

impl Pass {
    pub fn relies_on_branches(&self) -> bool {
        control::PASSES.iter().any(|it| it.name == self.name)
    }
}

/// What terms may rest on. If one pass needs to know of branches, all get to know.
pub fn reliance(passes: &[&Pass]) -> Reliance {
    if passes.iter().any(|it| it.relies_on_branches()) {
        Reliance::Branches
    } else {
        Reliance::Values
    }
}

/// In the order in which they run. The list is gone through until nothing changes, which happens
/// because every edit lowers the count of instructions, their weight, their bytes, their depth in
/// loops or the highest register, and raises none that comes before.
pub const PASSES: &[Pass] = &[
    Pass {
        name: "dead-code",
        purpose: "deletes instructions whose results are never read",
        rounds: BOTH,
        run: local::dead_code::run,
    },
    Pass {
        name: "redundant-moves",
        purpose: "deletes instructions whose results are already there",
        rounds: SCALAR,
        run: local::redundant_moves::run,
    },
    control::MASKS,
    control::CONDITIONS,
    control::BRANCHES,
    control::SKIPS,
    Pass {
        name: "sums",
        purpose: "regroups multi-word sums and products into carry chains",
        rounds: BOTH,
        run: sums::run,
    },
    Pass {
        name: "vector-moves",
        purpose: "deletes vector moves and arithmetic whose results are at hand",
        rounds: VECTOR,
        run: vector::vector_moves::run,
    },
    Pass {
        name: "detours",
        purpose: "keeps scalars and masks from passing through a VGPR",
        rounds: VECTOR,
        run: vector::detours::run,
    },
    Pass {
        name: "forward",
        purpose: "gives users the source of a copy, or the constant itself",
        rounds: SCALAR,
        run: local::forward::run,
    },
    Pass {
        name: "fold",
        purpose: "replaces instructions by cheaper ones for the values known",
        rounds: SCALAR,
        run: local::fold::run,
    },
    Pass {
        name: "spills",
        purpose: "keeps spilled values in scalar registers, and drops unread spills",
        rounds: SCALAR,
        run: rename::spills::run,
    },
    Pass {
        name: "coalesce",
        purpose: "computes a value in the register that it is copied to",
        rounds: BOTH,
        run: rename::coalesce::run,
    },
    Pass {
        name: "wide-sums",
        purpose: "computes per-lane multi-word sums and products afresh, with multiply-adds",
        rounds: VECTOR,
        run: sums::wide_sums::run,
    },
    Pass {
        name: "lane-sums",
        purpose: "regroups per-lane sums whose carries were made words",
        rounds: VECTOR,
        run: sums::lane_sums::run,
    },
    Pass {
        name: "pair",
        purpose: "joins two 32-bit instructions into one of 64 bits",
        rounds: SCALAR,
        run: local::pair::run,
    },
    Pass {
        name: "reuse-tuples",
        purpose: "builds a descriptor where its constant half already is",
        rounds: SCALAR,
        run: rename::reuse_tuples::run,
    },
    Pass {
        name: "pack",
        purpose: "lowers the highest registers where that gains a wave",
        rounds: BOTH,
        run: rename::pack::run,
    },
    Pass {
        name: "keep-values",
        purpose: "keeps a value in a free register rather than making it again",
        rounds: SCALAR,
        run: rename::keep_values::run,
    },
    Pass {
        name: "hoist",
        purpose: "moves scalar instructions and vector moves out of loops that do not change them",
        rounds: BOTH,
        run: rename::hoist::run,
    },
    Pass {
        name: "constants",
        purpose: "gives each constant its shortest encoding",
        rounds: SCALAR,
        run: local::constants::run,
    },
    Pass {
        name: "encodings",
        purpose: "gives vector instructions the short encoding",
        rounds: VECTOR,
        run: vector::encodings::run,
    },
    Pass {
        name: "vector-pair",
        purpose: "joins vector moves into one of 64 bits, or into a dual issue",
        rounds: VECTOR,
        run: vector::vector_pair::run,
    },
    Pass {
        name: "padding",
        purpose: "deletes an s_nop or ALU wait whose cause another pass removed",
        rounds: BOTH,
        run: local::padding::run,
    },
];
