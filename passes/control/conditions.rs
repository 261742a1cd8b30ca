//! Has a branch test its condition where that arises, and drops one that needs no condition.
//!
//! ```text
//! s_cmp_lt_u32 s6, s7
//! s_cselect_b64 s[2:3], -1, 0        ; removed
//! s_andn2_b64 vcc, exec, s[2:3]      ; removed
//! s_cbranch_vccnz .L1                ; s_cbranch_scc0 .L1
//! ```
//!
//! That is the same only while some lane is active, which the terms take into account.

use super::branch_of;
use crate::cfg::{InstId, Place};
use crate::edit::{Change, Editor};
use crate::ir::Viewpoint;
use crate::isa::{BranchCondition, Unit};
use crate::passes::Work;
use crate::passes::local::select::Selector;
use crate::passes::local::{Binding, freed_by};

/// The last goes first, since an inner branch that goes may leave the outer one nothing to skip.
pub fn run(editor: &mut Editor, work: &Work) {
    for block in editor.ssa.code.flow.blocks().rev() {
        let Some(id) = branch_of(&editor.ssa, block) else { continue };
        if !editor.ssa.budget.spend(1) {
            return;
        }
        if editor.ssa.code.leads_to_next_line(id) {
            drop_branch(editor, id);
        } else if work.is_whole {
            test_scc(editor, id);
        }
    }
}

fn drop_branch(editor: &mut Editor, id: InstId) {
    let with_test = freed_by(&editor.ssa, id, &[]).into_iter().chain([id]);
    if !editor.apply(with_test.map(Change::Delete).collect()) {
        editor.apply(vec![Change::Delete(id)]);
    }
}

fn test_scc(editor: &mut Editor, id: InstId) -> Option<()> {
    let Editor { ssa, terms, .. } = editor;
    let freeable = freed_by(ssa, id, &[]);
    if freeable.is_empty() {
        return None;
    }
    let taken_when = ssa.taken_when(terms, id)?;
    // A known outcome is for `branches`.
    if terms.bits(taken_when).is_some() {
        return None;
    }
    let senses = [(false, taken_when), (true, terms.negate(taken_when))];
    let (old, target) = (ssa.inst(id), ssa.target);
    let branch = |if_zero| old.branching_on(Some(BranchCondition::on_scc(if_zero)), target);

    let mut transactions = Vec::new();
    for (if_zero, term) in senses {
        let wanted = [Binding { unit: Unit::SCC, term }];
        let freed = freed_by(ssa, id, &wanted);
        let view = Viewpoint { place: Place::Before(id), without: &freed };
        if !freed.is_empty() && ssa.holds(Unit::SCC, term, view) {
            let deletions = freed.iter().copied().map(Change::Delete);
            transactions.push(deletions.chain([Change::Replace(id, branch(if_zero))]).collect());
        }
    }
    // Otherwise the compare is made again, if that takes the place of two instructions.
    let view = Viewpoint { place: Place::Before(id), without: &freeable };
    let mut selector = Selector::new(ssa, terms, view);
    let compares = if freeable.len() > 1 { selector.condition(taken_when) } else { vec![] };
    for compare in compares {
        let wanted = [Binding { unit: Unit::SCC, term: taken_when }];
        let read = selector.reads_of(std::slice::from_ref(&compare), &wanted);
        if read.is_some() {
            let new = [Change::Insert(view.place, compare), Change::Replace(id, branch(false))];
            transactions.push(freeable.iter().copied().map(Change::Delete).chain(new).collect());
        }
    }
    transactions.into_iter().any(|changes: Vec<Change>| editor.apply(changes)).then_some(())
}
