//! Moves a kernel's values out of its highest SGPRs, where that lets one more wave run.
//!
//! From gfx10 on SGPRs never limit occupancy, and there nothing is renamed.

use std::cmp::Reverse;

use super::renaming::{Renaming, changes};
use super::web::Web;
use crate::edit::Editor;
use crate::ir::Ssa;
use crate::isa::{Class, Extents, Os, UnitSet};
use crate::passes::Work;
use crate::resources::Declared;

/// With more webs than this to move, the kernel is left alone.
const MAX_WEBS: usize = 256;

pub fn run(editor: &mut Editor, work: &Work) {
    if work.is_whole {
        pack(editor, work.declared);
    }
}

fn pack(editor: &mut Editor, declared: &Declared) -> Option<()> {
    let ssa = &editor.ssa;
    let below_limit = UnitSet::below(sgprs_for_one_more_wave(ssa, declared)?);
    let too_high = ssa.target.sgprs() - below_limit;
    let mut webs: Vec<Web> = Vec::new();
    for value in ssa.graph.values().filter(|&value| too_high.contains(ssa.unit(value))) {
        let is_named = ssa.maker(value).is_some()
            || ssa.graph.uses(value).any(|found| found.operand().is_some());
        if is_named && !webs.iter().any(|web| web.contains(value)) {
            if webs.len() == MAX_WEBS {
                return None;
            }
            webs.push(Web::of(ssa, value)?);
        }
    }
    // Tuples are the hardest to place.
    webs.sort_by_key(|web| Reverse(web.alignment));
    let mut renaming = Renaming::default();
    let numbers: Vec<usize> = webs.into_iter().map(|web| renaming.lift(web)).collect();
    for number in numbers {
        renaming.place_anywhere(editor, number, editor.spare_sgprs() & below_limit)?;
    }
    let changes = changes(ssa, renaming.renamed(ssa)?);
    // The registers that were given up must not count as spare any more.
    editor.apply(changes).then(|| editor.rebuild())
}

/// How many SGPRs the code may name to gain a wave, if naming fewer would gain one.
fn sgprs_for_one_more_wave(ssa: &Ssa, declared: &Declared) -> Option<u16> {
    let target = ssa.target;
    // Only on amdhsa is the declared count lowered.
    if !ssa.contract.kernel
        || target.os != Os::Hsa
        || target.waves_with_sgprs(u32::MAX) >= target.max_waves()
    {
        return None;
    }
    let sgprs = Extents::of(ssa.code.insts(), target).sgprs;
    let limit = declared.usage(target, sgprs).sgprs_to_gain_a_wave(target)?;

    // A callee or unknown code may use any register, and padding that was asked for stays.
    let hides_registers = ssa.code.insts().any(|inst| {
        inst.class() == Class::Call || ssa.contract.is_barrier(inst) && inst.class() != Class::Label
    });
    let is_padded = declared.sgprs? > Extents::of(ssa.code.input, target).sgprs;
    let is_possible = !hides_registers && !is_padded && declared.preloaded_sgprs <= Some(limit);
    is_possible.then_some(limit as u16)
}
