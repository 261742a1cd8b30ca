//! The hazards of one function, as its author would want to hear of them.
//!
//! A comparison of two versions needs every pair of instructions that come too close. An author
//! needs each missing piece of padding once, with both of its ends. So here a finding's cure is
//! taken to be in place from there on, and the findings at one instruction are merged.

use std::ops::Range;

use super::code::{HazardCode, traits_by_id, vector_of};
use super::context::{Context, EntryKind, RuleSet};
use super::finding::merge_alike;
use super::walk::WalkBudget;
use super::{Cure, Hazard, Rule, cause, find_local, track};
use crate::cfg::{Code, InstId, Returns};
use crate::isa::{Inst, Target, Traits, UnitSet, Wait};

/// The unmet needs of a function, in the order of the text. [`Rule::Unchecked`] is among them if
/// the search gave up.
pub fn audit(insts: &[Inst], target: Target, entry: EntryKind, rules: RuleSet) -> Vec<Hazard> {
    let as_written;
    let mut insts = insts;
    if rules == RuleSet::Agreed && insts.iter().any(Inst::reaches_unnamed_sgprs) {
        as_written = Vec::from_iter(insts.iter().map(Inst::as_written));
        insts = &as_written;
    }
    let (linked, traits) = (Code::new(insts), traits_by_id(insts));
    let context = Context::for_audit(insts, &traits, target, entry, rules);
    let code = HazardCode::new(&linked, &traits, &context);

    let mut nearby = find_local(code);
    nearby.retain(|hazard| context.admits(hazard));
    let mut found = with_earlier_cures(code, nearby);
    for mut tracker in track::trackers(&context) {
        tracker.solve(code, false, &mut found);
    }
    if entry == EntryKind::Call {
        found.extend(missing_opening_wait(code));
    }
    if rules == RuleSet::Agreed && found.iter().any(|hazard| hazard.rule.is_at_exit()) {
        // A tail call leaves its loads to the opening wait of the next function.
        let returns = Returns::of(insts, target);
        let is_return =
            |id: InstId| entry == EntryKind::Call && returns.includes(&insts[id.index()]);
        found.retain(|hazard| !hazard.rule.is_at_exit() || hazard.then.is_some_and(is_return));
    }

    merge_alike(&mut found);
    let mut found = one_for_each_cure(found);
    let mut budget = WalkBudget::for_function(insts.len());
    for hazard in found.iter_mut().filter(|hazard| hazard.first.is_none()) {
        hazard.first = cause::find(code, hazard, &mut budget);
    }
    found
}

/// Takes off each need what the padding for an earlier one already gives it.
fn with_earlier_cures(code: HazardCode, mut found: Vec<Hazard>) -> Vec<Hazard> {
    merge_alike(&mut found);
    let mut kept: Vec<Hazard> = Vec::new();
    for at_one_place in found.chunk_by(|one, other| one.then == other.then) {
        let remaining = at_one_place.iter().filter_map(|hazard| remainder(code, hazard, &kept));
        kept.extend(one_for_each_cure(remaining.collect()));
    }
    kept
}

/// What is left of a need once the `earlier` ones are cured, if anything is.
fn remainder(code: HazardCode, hazard: &Hazard, earlier: &[Hazard]) -> Option<Hazard> {
    /// No window is longer than this, and each cure adds at least one to the distance.
    const MOST_CURES: usize = 32;
    let length = code.traits.len();
    let mut cure = hazard.cure;
    for passed in surely_passed(code, hazard) {
        let before_end = &earlier[..earlier.partition_point(|it| it.index(length) < passed.end)];
        let within = before_end.iter().rev().take_while(|it| it.index(length) >= passed.start);
        for other in within.take(MOST_CURES) {
            let has_same_cause = hazard.first.is_some() && other.first == hazard.first;
            if cure == Cure::None && has_same_cause && other.rule == hazard.rule {
                return None;
            }
            cure = cure.less(other.cure)?;
        }
    }
    Some(Hazard { cure, ..*hazard })
}

/// The instructions that every path from one end of a hazard to the other goes through: the rest of
/// the one's block, and the start of the other's.
fn surely_passed(code: HazardCode, hazard: &Hazard) -> [Range<usize>; 2] {
    let flow = &code.code.flow;
    let block = hazard.then.map_or(flow.last(), |id| code.code.block(id));
    let up_to_then = flow.range(block).start..hazard.index(code.traits.len());
    match hazard.first {
        Some(first) if up_to_then.contains(&first.index()) => {
            [first.index() + 1..up_to_then.end, 0..0]
        }
        Some(first) => [first.index() + 1..flow.range(code.code.block(first)).end, up_to_then],
        None => [0..0, up_to_then],
    }
}

/// Merges the findings at one instruction whose cures are of one sort, into the most demanding.
fn one_for_each_cure(found: Vec<Hazard>) -> Vec<Hazard> {
    let mut merged: Vec<Hazard> = Vec::new();
    for hazard in found {
        let mut here = merged.iter_mut().rev().take_while(|other| other.then == hazard.then);
        let is_alike = |other: &&mut Hazard| {
            other.cure.is_of_sort(hazard.cure)
                && (hazard.cure != Cure::None || other.rule == hazard.rule)
        };
        match here.find(is_alike) {
            Some(other) => {
                let cure = other.cure.and(hazard.cure);
                if cure != other.cure && cure == hazard.cure {
                    *other = hazard;
                }
                other.cure = cure;
            }
            None => merged.push(hazard),
        }
    }
    merged
}

/// LLVM makes calls with loads still in flight, so a callee waits before it touches a register
/// (`SIInsertWaitcnts`, for a function that is no entry).
fn missing_opening_wait(code: HazardCode) -> Option<Hazard> {
    let mut missing = Wait::at_callee_entry(code.generation());
    for id in code.code.ids() {
        let step = code.step(id);
        let has_registers = step.inst.operands.iter().any(|it| vector_of(it).is_some())
            || (step.inst.reads | step.inst.writes).intersects(code.context.target.sgprs());
        if step.is(Traits::UNKNOWN) {
            return None;
        } else if step.is(Traits::WAIT) {
            missing = missing.less(Wait::of(step.inst, code.generation()))?;
        } else if has_registers || step.is(Traits::ENDS_BLOCK) {
            let cure = Cure::Memory(missing);
            return Some(Hazard::new(Rule::CallersLoad, step.id, UnitSet::EMPTY, cure));
        }
    }
    None
}
