//! Tells a renamed register from a changed operand.
//!
//! Two functions differ only in names if their paired instructions match the [`Webs`] of one with
//! those of the other, one to one, and no pinned web has moved: each read then sees the same write
//! in both. Where no such match exists, the one that most operands agree on is taken, and the rest
//! are the changes.
//!
//! One changed operand can join or split webs, which shows as several. So whole registers are
//! matched in the same way, and the reading with fewer changed lines wins.

use std::cmp::Reverse;

use super::compare::OperandSet;
use super::webs::Webs;
use crate::isa::{Inst, Reg, Unit};
use crate::report::code::Code;
use crate::report::live::File;

/// One register unit of a paired operand.
struct Occurrence {
    /// The instruction on each side.
    at: [u32; 2],
    units: [Unit; 2],
    /// Its place among the register units of each instruction.
    places: [u8; 2],
    operand: u8,
    written: bool,
}

/// By instruction on the left: the operands that differ from its partner's by more than a renaming.
pub fn changed_operands(sides: [&Code; 2], partners: &[Option<u32>]) -> Vec<OperandSet> {
    let mut occurrences = Vec::new();
    for (left, right) in
        partners.iter().enumerate().filter_map(|(left, right)| Some((left, (*right)? as usize)))
    {
        collect(sides, [left, right], &mut occurrences);
    }
    let webs: [Webs; 2] = rayon::join(|| Webs::new(sides[0]), || Webs::new(sides[1])).into();
    let by_register = || {
        let name = |it: &Occurrence, side: usize| {
            (it.units[side].0.into(), webs[side].pinned_units[it.units[side].index()])
        };
        disagreements(&occurrences, partners.len(), [Unit::COUNT; 2], name)
    };
    let by_web = || {
        let name = |it: &Occurrence, side: usize| {
            webs[side].at(it.at[side] as usize, it.places[side].into())
        };
        disagreements(&occurrences, partners.len(), [webs[0].len(), webs[1].len()], name)
    };
    let readings: [Vec<OperandSet>; 2] = rayon::join(by_register, by_web).into();
    let lines = |reading: &Vec<OperandSet>| reading.iter().filter(|&&set| set != 0).count();
    readings.into_iter().min_by_key(lines).expect("there are two readings")
}

/// Adds the operands of a pair that are registers of one file and width on both sides.
fn collect(sides: [&Code; 2], at: [usize; 2], occurrences: &mut Vec<Occurrence>) {
    let [left, right]: [&Inst; 2] = [0, 1].map(|side| &sides[side].insts[at[side]]);
    let mut places = [0, 0];
    for (operand, (one, other)) in (0..).zip(left.operands.iter().zip(&right.operands)) {
        let kind = |reg: Reg, side: usize| Some((File::of(reg, sides[side].target)?, reg.count));
        if let (Some(a), Some(b)) = (one.reg(), other.reg())
            && kind(a, 0).is_some_and(|it| Some(it) == kind(b, 1))
        {
            occurrences.extend((0..a.count).map(|part| Occurrence {
                at: at.map(|at| at as u32),
                units: [a, b].map(|reg| reg.unit(part.into())),
                places: places.map(|place| place + part),
                operand,
                written: one.is_written(),
            }));
        }
        places[0] += one.reg().map_or(0, |reg| reg.count);
        places[1] += other.reg().map_or(0, |reg| reg.count);
    }
}

/// `name` gives what an occurrence stands for on one side, as a number below that side's `sizes`,
/// and whether that is pinned.
fn disagreements(
    occurrences: &[Occurrence],
    instructions: usize,
    sizes: [usize; 2],
    name: impl Fn(&Occurrence, usize) -> (u32, bool),
) -> Vec<OperandSet> {
    let pair = |it: &Occurrence| {
        let ((left, left_pinned), (right, right_pinned)) = (name(it, 0), name(it, 1));
        (it.units[0] == it.units[1] || !(left_pinned || right_pinned)).then_some((left, right))
    };
    let mut votes: rustc_hash::FxHashMap<(u32, u32), u32> = Default::default();
    for it in occurrences {
        // A write counts for more, so that a changed read is blamed on the line that reads.
        pair(it)
            .into_iter()
            .for_each(|pair| *votes.entry(pair).or_default() += 2 + u32::from(it.written));
    }
    let mut votes: Vec<_> = votes.into_iter().collect();
    votes.sort_unstable_by_key(|&(pair, count)| (Reverse(count), pair));
    let (mut partner, mut taken) = (vec![None; sizes[0]], vec![false; sizes[1]]);
    for ((left, right), _) in votes {
        if partner[left as usize].is_none() && !std::mem::replace(&mut taken[right as usize], true)
        {
            partner[left as usize] = Some(right);
        }
    }
    let mut changed = vec![0; instructions];
    for it in occurrences {
        if pair(it).is_none_or(|(left, right)| partner[left as usize] != Some(right)) {
            changed[it.at[0] as usize] |= 1 << it.operand;
        }
    }
    changed
}
