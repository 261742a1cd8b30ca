//! Finds the edit behind a new hazard, and pads for it where that pays.
//!
//! A wrong guess costs a good edit, never correctness: the hazard is still there on the next try.

use rustc_hash::FxHashSet;

use super::apply::{Draft, Mark};
use super::batch::{Change, Edit};
use crate::hazard::{Cure, Hazard};
use crate::isa::{Class, Inst, Marks, Target, UnitSet, Value};

/// How many changes on each side of a hazard are looked at.
const NEARBY: usize = 96;
/// The most wait states of one `s_nop` that every processor honours.
const LONGEST_NOP: u32 = 8;

/// The edits to bar. If there are none, padding was added to some, and the batch is worth another
/// look.
pub fn hazards(
    draft: &Draft,
    hazards: &[Hazard],
    edits: &mut [Edit],
    target: Target,
    suspects: usize,
    may_cure: bool,
) -> Vec<usize> {
    let mut guilty = vec![];
    // One wait often ends several hazards, so an edit gets one at a time.
    let (mut cured_edits, mut cured_places) = (FxHashSet::default(), FxHashSet::default());
    for hazard in hazards {
        let then = hazard.index(draft.insts.len());
        let ranked = rank(draft, then, |mark| suspicion(mark, hazard, then));
        let edit = ranked[0];
        if cured_edits.contains(&edit) || cured_places.contains(&then) {
            continue;
        }
        if may_cure && cure(draft, hazard, &mut edits[edit], target).is_some() {
            cured_edits.insert(edit);
            cured_places.insert(then);
        } else {
            guilty.extend(ranked.into_iter().take(suspects));
        }
    }
    guilty
}

/// The edits nearest to an instruction of the new code.
pub fn nearest(draft: &Draft, at: usize, suspects: usize) -> Vec<usize> {
    let mut ranked = rank(draft, at, |mark| u8::from(mark.deletes));
    ranked.truncate(suspects);
    ranked
}

/// The edits around `at`: the least innocent first, and among equals those just above it.
fn rank(draft: &Draft, at: usize, innocence: impl Fn(&Mark) -> u8) -> Vec<usize> {
    let split = draft.marks.partition_point(|mark| mark.at <= at);
    let mut marks: Vec<_> = draft.marks[..split]
        .iter()
        .rev()
        .take(NEARBY)
        .chain(draft.marks[split..].iter().take(NEARBY))
        .collect();
    marks.sort_by_key(|mark| innocence(mark));
    let mut seen = FxHashSet::default();
    marks.into_iter().map(|mark| mark.edit).filter(|&edit| seen.insert(edit)).collect()
}

fn suspicion(mark: &Mark, hazard: &Hazard, then: usize) -> u8 {
    let first = hazard.first.map(|id| id.index());
    const EVEN: u128 = u128::MAX / 3;
    let pairs = (hazard.units.0 | hazard.units.0 >> 1) & EVEN;
    let related = mark.units.intersects(UnitSet(pairs | pairs << 1));
    let is_an_end = !mark.deletes && (mark.at == then || Some(mark.at) == first);
    let inside = first.is_some_and(|first| first < mark.at && mark.at <= then);
    match () {
        _ if is_an_end && related => 0,
        _ if inside && mark.deletes => 1,
        _ if related && mark.at <= then => 2,
        _ if is_an_end || inside => 3,
        _ => 4,
    }
}

/// Makes the padding before the instruction at risk stronger or, if the edit still gains, adds
/// some.
fn cure(draft: &Draft, hazard: &Hazard, edit: &mut Edit, target: Target) -> Option<()> {
    let then = hazard.index(draft.insts.len());
    let (name, bits) = match hazard.cure {
        Cure::WaitStates(states) => ("s_nop", u32::from(states) - 1),
        Cure::WaitAlu(wait) => ("s_waitcnt_depctr", wait.0.into()),
        _ => return None,
    };
    let padding = |bits: u32| {
        Inst::new(target, name, &[Value::constant(bits.into())])
            .filter(|_| name != "s_nop" || bits < LONGEST_NOP)
    };
    let is_free =
        |at: usize| !draft.insts.get(at).is_some_and(|inst| inst.marks.contains(Marks::FROZEN));
    let above = (0..then).rev().find(|&at| draft.insts[at].class() != Class::Delay)?;
    if let (Some(source), true) =
        (draft.source[above], draft.insts[above].op.name == name && is_free(above))
    {
        let old = draft.insts[above].immediate()?;
        if let Some(stronger) = padding(if name == "s_nop" { old + bits + 1 } else { old & bits })
            .filter(|new| new.immediate() != Some(old))
        {
            edit.changes.push(Change::Replace(source, stronger));
            return Some(());
        }
    }
    if edit.saved[0] < 2 || edit.saved[1] < 4 || !(is_free(above) || is_free(then)) {
        return None;
    }
    // Among the instructions that the edit inserts at one place, those before `then` come first.
    let place = draft.place[then];
    let earlier = draft.place[..then].iter().rev().take_while(|&&other| other == place).count();
    let mut inserts =
        (0..edit.changes.len()).filter(|&index| edit.changes[index].order() == (place, false));
    let index = inserts.nth(earlier).unwrap_or(edit.changes.len());
    edit.changes.insert(index, Change::Insert(place, padding(bits)?));
    edit.saved = [edit.saved[0] - 1, edit.saved[1] - 4];
    Some(())
}
