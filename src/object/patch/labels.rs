//! Gives labels to the places where branches land.
//!
//! The proof pairs two functions by their labels, which a binary does not keep. So the labels of
//! the second are read from the text that it was assembled from or, without that, guessed. A branch
//! always gets a label that stands where it really lands, and so a wrong guess can only cost the
//! proof.

use std::ops::{Range, RangeInclusive};

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::program::{Decoded, Routine};
use super::source::label_in;
use crate::isa::Class;

/// How many labels on either side of the nearest are considered for a landing.
const NEIGHBOURS: usize = 8;

/// Instructions go by their indices.
pub struct RoutineLabels {
    /// For each label, the instruction that it stands before. They ascend, and may coincide.
    pub places: Vec<usize>,
    /// The label that each branch names.
    pub of_branch: FxHashMap<usize, usize>,
    /// The branches of the two functions differ, so the labels may well be paired wrongly.
    pub is_doubtful: bool,
}

#[derive(Clone, Copy)]
struct LocalBranch {
    at: usize,
    landing: usize,
}

fn branches(routine: &Routine) -> Vec<LocalBranch> {
    let branch =
        |(at, it): (usize, &Decoded)| Some(LocalBranch { at, landing: it.link?.landing()? });
    routine.code.iter().enumerate().filter_map(branch).collect()
}

impl RoutineLabels {
    /// One label at each landing.
    pub fn of(routine: &Routine) -> RoutineLabels {
        let branches = branches(routine);
        let mut places: Vec<_> = branches.iter().map(|branch| branch.landing).collect();
        places.sort_unstable();
        places.dedup();
        let label = |landing| places.partition_point(|&place| place < landing);
        let of_branch = branches.iter().map(|it| (it.at, label(it.landing))).collect();
        RoutineLabels { places, of_branch, is_doubtful: false }
    }

    /// The labels of the lifted and optimized `text` that a routine was assembled from.
    pub fn as_written(text: &str, routine: &Routine) -> Option<RoutineLabels> {
        // The assembler adds nothing but `s_nop`, so all other instructions go by their count.
        let is_counted = |statement: &str| !statement.starts_with("s_nop");
        let mut counted =
            (0..routine.code.len()).filter(|&at| is_counted(&routine.code[at].text)).peekable();
        let (mut windows, mut of_branch, mut first) = (Vec::new(), FxHashMap::default(), 0);
        for line in text.lines().map(str::trim) {
            if line.ends_with(':') {
                let last = counted.peek().copied().unwrap_or(routine.code.len());
                windows.extend(label_in(line).map(|_| first..=last));
            } else if line.starts_with(char::is_lowercase) && is_counted(line) {
                let at = counted.next()?;
                of_branch.extend(label_in(line).map(|label| (at, label)));
                first = at + 1;
            }
        }
        let mut places = vec![None; windows.len()];
        for LocalBranch { at, landing } in branches(routine) {
            if *places.get_mut(*of_branch.get(&at)?)?.get_or_insert(landing) != landing {
                return None;
            }
        }
        let places = with_unused_labels(&places, &windows, routine.code.len())?;
        Some(RoutineLabels { places, of_branch, is_doubtful: false })
    }

    /// These labels of `before`, at their places in `after`.
    pub fn carried_over(&self, before: &Routine, after: &Routine) -> RoutineLabels {
        let guess = self.by_order(before, after).or_else(|| self.by_likeness(before, after));
        guess.unwrap_or_else(|| RoutineLabels { is_doubtful: true, ..RoutineLabels::of(after) })
    }

    /// Where no branch was removed or aimed elsewhere, the nth has the label that the nth had.
    fn by_order(&self, before: &Routine, after: &Routine) -> Option<RoutineLabels> {
        let (old, new) = (branches(before), branches(after));
        if old.len() != new.len() {
            return None;
        }
        let (old_stretches, new_stretches) = (stretches(before), stretches(after));
        let mut places = vec![None; self.places.len()];
        let mut of_branch = FxHashMap::default();
        for (old, new) in old.iter().zip(&new) {
            let label = self.of_branch[&old.at];
            let place = *places[label].get_or_insert(new.landing);
            if place != new.landing || old_stretches[old.landing] != new_stretches[place] {
                return None;
            }
            of_branch.insert(new.at, label);
        }
        let places: Vec<_> = places.into_iter().collect::<Option<_>>()?;
        places.is_sorted().then_some(RoutineLabels { places, of_branch, is_doubtful: false })
    }

    /// Lines the two up by their opcodes, and gives each landing the label that comes nearest.
    fn by_likeness(&self, before: &Routine, after: &Routine) -> Option<RoutineLabels> {
        let partners = partners(before, after);
        let windows: Vec<_> = self.places.iter().map(|&it| window(&partners, it, after)).collect();
        let mut places = vec![None; self.places.len()];
        let mut of_branch = FxHashMap::default();
        for LocalBranch { at, landing } in branches(after) {
            let partner = partners.binary_search_by_key(&at, |partner| partner.new).ok();
            let former = partner.and_then(|it| self.of_branch.get(&partners[it].old)).copied();
            let nearest = windows.partition_point(|window| *window.end() < landing);
            let near = nearest.saturating_sub(NEIGHBOURS)..windows.len().min(nearest + NEIGHBOURS);
            let cost = |&label: &usize| {
                let (first, last) = (*windows[label].start(), *windows[label].end());
                let distance = landing.abs_diff(landing.clamp(first, last));
                // A branch is aimed elsewhere to skip a label, so the later one is the likelier.
                (distance, former != Some(label), std::cmp::Reverse(label))
            };
            let is_free = |&label: &usize| places[label].is_none_or(|place| place == landing);
            let label = near.chain(former).filter(is_free).min_by_key(cost)?;
            places[label] = Some(landing);
            of_branch.insert(at, label);
        }
        let places = with_unused_labels(&places, &windows, after.code.len())?;
        Some(RoutineLabels { places, of_branch, is_doubtful: true })
    }
}

/// Whether a rewrite keeps the instruction, in its order among the others of which this is true.
fn is_effect(decoded: &Decoded) -> bool {
    use Class::{Branch, CondBranch, Delay, Padding, Scalar, Vector};
    !matches!(decoded.inst.class(), Scalar | Vector | Padding | Delay | Branch | CondBranch)
}

/// For each instruction and for the end, how many effects and branches come before it.
fn stretches(routine: &Routine) -> Vec<usize> {
    let mut count = 0;
    let stretch = |decoded: &Decoded| {
        let earlier = count;
        count += usize::from(is_effect(decoded) || decoded.link.is_some());
        earlier
    };
    let mut stretches: Vec<_> = routine.code.iter().map(stretch).collect();
    stretches.push(count);
    stretches
}

/// An instruction of each function that are taken to be the same.
#[derive(Clone, Copy)]
struct Partners {
    old: usize,
    new: usize,
}

/// They ascend in both functions. Effects are paired first, and then what lies between them.
fn partners(before: &Routine, after: &Routine) -> Vec<Partners> {
    let pair = |old: Range<usize>, new: Range<usize>, takes: fn(&Decoded) -> bool| {
        let old: Vec<_> = old.filter(|&at| takes(&before.code[at])).collect();
        let new: Vec<_> = new.filter(|&at| takes(&after.code[at])).collect();
        let opcodes = |routine: &Routine, indices: &[usize]| -> Vec<&'static str> {
            indices.iter().map(|&at| routine.code[at].inst.op.name).collect()
        };
        let mut found = Vec::new();
        let (old_opcodes, new_opcodes) = (opcodes(before, &old), opcodes(after, &new));
        for step in capture_diff_slices(Algorithm::Myers, &old_opcodes, &new_opcodes) {
            if let DiffOp::Equal { old_index, new_index, len } = step {
                let run = old[old_index..][..len].iter().zip(&new[new_index..]);
                found.extend(run.map(|(&old, &new)| Partners { old, new }));
            }
        }
        found
    };
    let is_work = |it: &Decoded| !matches!(it.inst.class(), Class::Padding | Class::Delay);
    let end = Partners { old: before.code.len(), new: after.code.len() };
    let (mut all, mut start) = (Vec::new(), Partners { old: 0, new: 0 });
    for effect in pair(0..end.old, 0..end.new, is_effect) {
        all.extend(pair(start.old..effect.old, start.new..effect.new, is_work));
        all.push(effect);
        start = Partners { old: effect.old + 1, new: effect.new + 1 };
    }
    all.extend(pair(start.old..end.old, start.new..end.new, is_work));
    all
}

/// The places in `after` that lie between the same partners as `place` does in the original.
fn window(partners: &[Partners], place: usize, after: &Routine) -> RangeInclusive<usize> {
    let next = partners.partition_point(|partner| partner.old < place);
    let first = partners[..next].last().map_or(0, |partner| partner.new + 1);
    first..=partners.get(next).map_or(after.code.len(), |partner| partner.new)
}

/// Puts each label that no branch names any more at the start of its window, as far as its
/// neighbours allow. `None` if the others are out of order.
fn with_unused_labels(
    used: &[Option<usize>],
    windows: &[RangeInclusive<usize>],
    last: usize,
) -> Option<Vec<usize>> {
    let (mut places, mut limit) = (vec![0; used.len()], last);
    for label in (0..used.len()).rev() {
        limit = used[label].unwrap_or(limit);
        places[label] = used[label].unwrap_or(limit.min(*windows[label].start()));
    }
    for label in (1..used.len()).filter(|&label| used[label].is_none()) {
        places[label] = places[label].max(places[label - 1]);
    }
    places.is_sorted().then_some(places)
}
