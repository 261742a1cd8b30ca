//! Moves a kernel's values out of its highest SGPRs, where that lets one more wave run.
//!
//! From gfx10 on SGPRs never limit occupancy, and there nothing is renamed.

use indexmap::IndexSet;

use super::{Plan, Renamer};
use crate::counts::sgprs_used;
use crate::edit::{Batch, Change};
use crate::isa::{Class, Os, UnitSet};
use crate::passes::Input;

/// With more groups than this to move, the kernel is left alone.
const MAX_GROUPS: usize = 256;

pub fn run(input: &mut Input, batch: &mut Batch) {
    pack(input, batch);
}

fn pack(
    Input { view, layout, declared, original, .. }: &mut Input,
    batch: &mut Batch,
) -> Option<()> {
    // Only on amdhsa is the declared count lowered, and it gains nothing if it is padded or a
    // callee's.
    if !view.contract.kernel
        || view.target.os != Os::Hsa
        || view.target.waves_with_sgprs(u32::MAX) >= view.target.max_waves()
    {
        return None;
    }
    let sgprs = sgprs_used(view.insts.iter().copied(), view.target);
    let limit = declared.usage(view.target, sgprs).sgprs_to_gain_a_wave(view.target)?;
    let opaque = view.insts.iter().any(|inst| {
        inst.class() == Class::Call
            || view.contract.is_barrier(inst) && inst.class() != Class::Label
    });
    if opaque
        || declared.sgprs? > sgprs_used(*original, view.target)
        || declared.preloaded_sgprs > Some(limit)
    {
        return None;
    }

    let mut renamer = Renamer::new(view, layout);
    let (low, high) = (
        renamer.spare() & UnitSet::below(limit as u16),
        view.target.sgprs() - UnitSet::below(limit as u16),
    );
    let stranded = view.graph.values().filter(|&value| {
        let def = view.graph.def(value);
        high.contains(def.unit)
            && (view.graph.writer(value).is_some()
                || view.graph.uses(value).any(|how| matches!(how, crate::ir::Use::Operand(..))))
    });
    let mut groups: Vec<_> = stranded
        .map(|value| renamer.groups.of(value))
        .collect::<IndexSet<_>>()
        .into_iter()
        .collect();
    if groups.len() > MAX_GROUPS || !groups.iter().all(|&group| renamer.groups.is_movable(group)) {
        return None;
    }
    // Tuples are the hardest to place.
    groups.sort_by_key(|&group| {
        [4, 2, 1].iter().filter(|&&shift| renamer.groups.can_shift(group, shift)).count()
    });
    let mut plan = Plan::default();
    for group in groups {
        renamer.places(group, low).find(|&shift| renamer.shift(&mut plan, group, shift).is_ok())?;
    }
    let changes: Vec<_> = renamer
        .rewrite(&plan, batch)?
        .into_iter()
        .map(|(at, inst)| Change::Replace(at, inst))
        .collect();
    renamer.propose(batch, changes.first()?.at(), plan, changes).then_some(())
}
