//! The one gate through which edits reach the instruction list.
//!
//! A pass answers for the values: its edits, taken together, must compute the same. The gate
//! answers for the rest of the contract: frozen code, registers that are not ours, growth, clauses,
//! delay hints and hazards. Edits may depend on each other, so none is ever taken out of a batch.
//! When one proves to open a hazard it is barred, and the pass makes its batch again without it.

mod apply;
mod batch;
mod blame;
mod ledger;

pub use batch::{Batch, Change};
pub use ledger::Ledger;

use rustc_hash::FxHashSet;
use typed_arena::Arena;

use crate::analysis::View;
use crate::hazard;
use crate::isa::{Flow, Inst};
use apply::Draft;
use batch::Edit;

/// How often a pass may try again. Later tries bar more and more edits around each hazard.
const MAX_TRIES: u32 = 12;
/// How often padding is added to one batch.
const MAX_CURES: usize = 24;

/// A function's instructions, with what the gate needs to know of them.
pub struct Code<'a> {
    pub insts: Vec<&'a Inst>,
    pub flow: Flow,
}

impl<'a> Code<'a> {
    pub fn new(insts: Vec<&'a Inst>) -> Code<'a> {
        Code { flow: Flow::new(&insts), insts }
    }
}

/// What a batch did at one instruction of the earlier code.
pub struct Step<'a> {
    pub line: u32,
    pub removed: Option<&'a Inst>,
    pub added: Vec<&'a Inst>,
}

/// Runs a pass on `code`, which `view` shows, and gives the new code if there is any.
pub fn run<'a>(
    arena: &'a Arena<Inst>,
    code: &Code<'a>,
    view: &View,
    mut pass: impl FnMut(&mut Batch),
) -> Option<(Code<'a>, Vec<Step<'a>>)> {
    let mut barred = FxHashSet::default();
    for tries in 0..MAX_TRIES {
        let mut batch = Batch::new(view, &barred);
        pass(&mut batch);
        let edits = batch.finish();
        if edits.is_empty() {
            break;
        }
        match admit(arena, code, view, edits, 1 << tries.saturating_sub(3)) {
            Ok(result) => return Some(result),
            Err(keys) => barred.extend(keys),
        }
    }
    None
}

/// Applies the edits, with padding where that costs less than they gain, or names those to bar.
fn admit<'a>(
    arena: &'a Arena<Inst>,
    code: &Code<'a>,
    view: &View,
    mut edits: Vec<Edit>,
    suspects: usize,
) -> Result<(Code<'a>, Vec<Step<'a>>), Vec<usize>> {
    let before: Vec<Inst> = code.insts.iter().copied().cloned().collect();
    for cures in 0.. {
        let scratch = Arena::new();
        let draft = Draft::new(&scratch, &code.insts, &edits, view.target);
        let after: Vec<Inst> = draft.insts.iter().copied().cloned().collect();
        let hazards =
            hazard::introduced([&before, &after], view.target, view.contract.kernel, |at| {
                draft.origin(at)
            });
        let broken_clause = hazard::clauses_kept(&code.insts, &draft.insts, &draft.source).err();
        if hazards.is_empty() && broken_clause.is_none() && draft.stale_hint.is_none() {
            let (insts, steps) = draft.keep(arena, &code.insts);
            return Ok((Code::new(insts), steps));
        }
        let mut guilty =
            blame::hazards(&draft, &hazards, &mut edits, view.target, suspects, cures < MAX_CURES);
        for at in broken_clause.into_iter().chain(draft.stale_hint) {
            guilty.extend(blame::nearest(&draft, at, suspects));
        }
        if !guilty.is_empty() {
            return Err(guilty.into_iter().map(|edit| edits[edit].key).collect());
        }
    }
    unreachable!("the cures run out")
}
