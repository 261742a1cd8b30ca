//! Deletes padding that the input needed and the code no longer does.
//!
//! ```text
//! v_readfirstlane_b32 s4, v0
//! s_nop 3                         ; removed, once the load below is given another register
//! buffer_load_dword v1, off, s[0:3], s4
//! ```
//!
//! Padding for which no rule gives a reason stays: its author may know something that we do not.

use rustc_hash::FxHashSet;

use super::Input;
use crate::analysis::View;
use crate::edit::{Batch, Change};
use crate::hazard::{self, Basis};
use crate::isa::{AluWait, Class, Inst, Marks};

pub fn run(Input { view, original, .. }: &mut Input, batch: &mut Batch) {
    let untouched = || {
        view.insts.len() == original.len()
            && view.insts.iter().all(|inst| !inst.marks.contains(Marks::EDITED))
    };
    if !view.insts.iter().any(|inst| is_padding(inst)) || untouched() {
        return;
    }
    let origins = |insts: &[&Inst], needed: Vec<usize>| {
        needed.into_iter().map(|at| insts[at].origin).collect::<FxHashSet<_>>()
    };
    let original: Vec<&Inst> = original.iter().collect();
    let had_cause = origins(&original, needed(view, &original));
    let has_cause: FxHashSet<usize> = needed(view, view.insts).into_iter().collect();
    for (at, inst) in view.insts.iter().enumerate().filter(|(_, inst)| is_padding(inst)) {
        let was_needed = had_cause.contains(&inst.origin)
            || inst.marks.contains(Marks::EDITED) && !is_padding(original[inst.origin as usize]);
        if was_needed && !has_cause.contains(&at) {
            batch.propose(at, vec![Change::Delete(at)]);
        }
    }
}

fn is_padding(inst: &Inst) -> bool {
    inst.class() == Class::Padding
        && !inst.marks.contains(Marks::FROZEN)
        && match inst.op.name {
            "s_nop" => true,
            "s_waitcnt_depctr" => AluWait::of(inst).is_only_scalar(),
            _ => false,
        }
}

/// The padding that stands before an instruction which would be at risk if there were none at all.
fn needed(view: &View, insts: &[&Inst]) -> Vec<usize> {
    let mut runs: Vec<(std::ops::Range<usize>, usize)> = vec![];
    for at in (0..insts.len()).filter(|&at| is_padding(insts[at])) {
        match runs.last_mut() {
            Some((run, _)) if run.end == at => run.end += 1,
            _ => runs.push((at..at + 1, 0)),
        }
    }
    let mut kept: Vec<&Inst> = Vec::with_capacity(insts.len());
    let mut next = 0;
    for (run, place) in &mut runs {
        kept.extend(&insts[next..run.start]);
        (*place, next) = (kept.len(), run.end);
    }
    kept.extend(&insts[next..]);
    let hazards = hazard::scan(
        &Vec::from_iter(kept.iter().copied().cloned()),
        view.target,
        view.contract.kernel,
    );
    let at_risk: FxHashSet<usize> = hazards
        .iter()
        .filter(|hazard| hazard.basis == Basis::Code)
        .map(|hazard| hazard.index(kept.len()))
        .collect();
    let guarded = |place: usize| {
        (place..kept.len()).find(|&at| kept[at].class() != Class::Delay).unwrap_or(kept.len())
    };
    runs.into_iter()
        .filter(|&(_, place)| at_risk.contains(&guarded(place)))
        .flat_map(|(run, _)| run)
        .collect()
}
