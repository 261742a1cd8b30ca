//! Moves a kernel's values out of its highest registers, where that lets one more wave run.
//!
//! It is all or nothing: a renaming that gains no wave would only make the diff longer.

use super::recolour::Recolouring;
use super::renaming::changes;
use crate::edit::Editor;
use crate::ir::{Span, Ssa};
use crate::isa::{Class, Extents, Marks, RegFile};
use crate::passes::Work;

/// How often a plan is mended for the hazards that it would open.
const MAX_PLANS: usize = 32;
/// At how many places the live registers are counted before a plan is sought.
const MAX_PROBES: usize = 256;

pub fn run(editor: &mut Editor, work: &Work) {
    if work.is_whole && gain_a_wave(editor) {
        // The registers that were given up must not count as spare any more.
        editor.end_round();
    }
}

fn gain_a_wave(editor: &mut Editor) -> bool {
    let ssa = &editor.ssa;
    let Some(headroom) = ssa.contract.headroom else { return false };
    let named = Extents::of(ssa.code.insts(), ssa.target);
    let mut goals = headroom.extents_for_one_more_wave(named);
    goals.retain(|&goal| may_fit(editor, named, goal));
    goals.into_iter().any(|goal| pack(editor, named, goal).is_some())
}

/// Whether nothing that is quick to see stands in the way.
fn may_fit(editor: &Editor, named: Extents, goal: Extents) -> bool {
    let ssa = &editor.ssa;
    let lowers_vectors = (goal.vgprs, goal.agprs) != (named.vgprs, named.agprs);
    if lowers_vectors && !(ssa.tracked.has_vectors() && editor.may_name_new_vectors()) {
        return false;
    }
    if RegFile::ALL.into_iter().any(|file| is_crowded(ssa, file, named.get(file), goal.get(file))) {
        return false;
    }
    // A callee, unknown code or an index may reach any register.
    !ssa.code.insts().any(|inst| {
        inst.class() == Class::Call
            || ssa.contract.is_barrier(inst) && inst.class() != Class::Label
            || lowers_vectors && inst.marks.contains(Marks::INDEXED)
    })
}

/// Whether more than `limit` registers are live where one above that is written.
fn is_crowded(ssa: &Ssa, file: RegFile, named: u32, limit: u32) -> bool {
    let flow = &ssa.code.flow;
    let text = Span { first: ssa.code.start(flow.order[0]), last: ssa.code.end(flow.last()) };
    let too_high = file.first(named).skip(limit as usize);
    let mut probes = too_high.flat_map(|unit| ssa.ranges.during(unit, text)).take(MAX_PROBES);
    probes.any(|segment| {
        let is_live = |&unit: &_| ssa.ranges.live_at(unit, segment.span.first).is_some();
        ssa.maker(segment.value).is_some()
            && file.first(named).filter(is_live).count() > limit as usize
    })
}

fn pack(editor: &mut Editor, named: Extents, goal: Extents) -> Option<()> {
    let mut plan = Recolouring::new(&editor.ssa, named, goal)?;
    for _ in 0..MAX_PLANS {
        let changes = changes(&editor.ssa, plan.solve(&editor.ssa)?);
        let hazards = editor.hazards_of(changes.clone())?;
        if hazards.is_empty() {
            return editor.apply(changes).then_some(());
        }
        plan.avoid(&editor.ssa, &hazards)?;
    }
    None
}
