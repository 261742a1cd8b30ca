//! Finds the padding that brings the head of a loop to the start of a cache line.
//!
//! A binary has it as a run of `s_nop 0`. Written as an alignment, it keeps the head there when the
//! code before it shrinks.

use std::ops::Range;

use super::labels::RoutineLabels;
use super::program::{Decoded, Routine};
use crate::isa::mnemonic;

/// In bytes.
pub const CACHE_LINE: u64 = 64;
/// One more would fill a whole line.
const MOST_FILLERS: usize = CACHE_LINE as usize / 4 - 1;

pub struct LoopAlignment {
    /// The head of the loop.
    pub label: usize,
    /// The indices of the instructions that the alignment stands for.
    pub padding: Range<usize>,
}

impl LoopAlignment {
    /// `None` unless the label stands at the start of a cache line. The padding may be empty.
    fn at(label: usize, routine: &Routine, labels: &RoutineLabels) -> Option<LoopAlignment> {
        let head = *labels.places.get(label)?;
        if !routine.code.get(head)?.addresses.start.is_multiple_of(CACHE_LINE) {
            return None;
        }
        let earlier_label = labels.places[..label].last().copied().unwrap_or(0);
        let room = &routine.code[head.saturating_sub(MOST_FILLERS).max(earlier_label)..head];
        let fillers = room.iter().rev().take_while(|it| mnemonic::is_filler(&it.text)).count();
        Some(LoopAlignment { label, padding: head - fillers..head })
    }
}

/// Those that have any padding, in order. The labels are [`RoutineLabels::of`] the routine.
pub fn of_loops(routine: &Routine) -> Vec<LoopAlignment> {
    if !routine.target.aligns_loops() {
        return Vec::new();
    }
    let labels = RoutineLabels::of(routine);
    let backward_label = |(at, decoded): (usize, &Decoded)| {
        (decoded.link?.landing()? <= at).then(|| labels.of_branch[&at])
    };
    let mut heads: Vec<_> = routine.code.iter().enumerate().filter_map(backward_label).collect();
    heads.sort_unstable();
    heads.dedup();
    let alignments = heads.into_iter().filter_map(|it| LoopAlignment::at(it, routine, &labels));
    alignments.filter(|alignment| !alignment.padding.is_empty()).collect()
}

/// The alignments that `original` jumps over, as they are in `routine`, which is a version of it.
///
/// The proof lets no unreachable instruction come or go, so it must see these as alignments.
/// Padding that runs is shown to it as it is, since it counts as wait states.
pub fn never_run(
    original: &Routine,
    routine: &Routine,
    labels: &RoutineLabels,
) -> Vec<LoopAlignment> {
    let landings = RoutineLabels::of(original).places;
    let is_jumped_over = |LoopAlignment { padding, .. }: &LoopAlignment| {
        let previous = original.code[..padding.start].last();
        previous.is_some_and(|it| mnemonic::stops(it.inst.op.name))
            && landings.binary_search(&padding.start).is_err()
    };
    let alignments = of_loops(original).into_iter().filter(is_jumped_over);
    alignments.filter_map(|alignment| LoopAlignment::at(alignment.label, routine, labels)).collect()
}
