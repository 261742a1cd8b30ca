//! Tells a renamed register from a changed operand.
//!
//! Two functions differ only in names if their paired instructions match the [`RegisterWebs`] of
//! one with those of the other, one to one, and no pinned web has moved: each read then sees the
//! same write in both. Where no such match exists, the one that most operands agree on is taken,
//! and the rest are the changes.
//!
//! One changed operand can join or split webs, which shows as several. So whole registers are
//! matched in the same way, and the reading with fewer changed lines wins.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::compare::OperandSet;
use super::webs::{Movable, RegisterWebs};
use crate::isa::{Inst, Reg, Unit};
use crate::report::files::RegFile;
use crate::report::function::ParsedFunction;

/// A write counts for more, so that a changed read is blamed on the line that reads.
const WRITE_VOTES: u32 = 3;
const READ_VOTES: u32 = 2;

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
pub fn changed_operands(sides: [&ParsedFunction; 2], partners: &[Option<u32>]) -> Vec<OperandSet> {
    let mut occurrences = Vec::new();
    for (left, partner) in partners.iter().enumerate() {
        if let &Some(right) = partner {
            collect(sides, [left, right as usize], &mut occurrences);
        }
    }
    let webs: [RegisterWebs; 2] =
        rayon::join(|| RegisterWebs::new(sides[0]), || RegisterWebs::new(sides[1])).into();
    let by_register = || {
        let register = |it: &Occurrence, side: usize| webs[side].register(it.units[side]);
        disagreements(&occurrences, partners.len(), register)
    };
    let by_web = || {
        let web = |it: &Occurrence, side: usize| {
            webs[side].web(it.at[side] as usize, it.places[side].into())
        };
        disagreements(&occurrences, partners.len(), web)
    };
    let readings: [Vec<OperandSet>; 2] = rayon::join(by_register, by_web).into();
    let lines = |reading: &Vec<OperandSet>| reading.iter().filter(|&&set| set != 0).count();
    readings.into_iter().min_by_key(lines).expect("there are two readings")
}

/// Adds the operands of a pair that are registers of one file and width on both sides.
fn collect(sides: [&ParsedFunction; 2], at: [usize; 2], occurrences: &mut Vec<Occurrence>) {
    let [left, right]: [&Inst; 2] = [0, 1].map(|side| &sides[side].insts[at[side]]);
    let mut places = [0, 0];
    for (operand, (one, other)) in (0..).zip(left.operands.iter().zip(&right.operands)) {
        let kind =
            |reg: Reg, side: usize| Some((RegFile::of(reg.first, sides[side].target)?, reg.count));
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

/// By instruction on the left: the operands that go against the match that most agree on.
/// `movable` gives what an occurrence stands for on one side.
fn disagreements(
    occurrences: &[Occurrence],
    instructions: usize,
    movable: impl Fn(&Occurrence, usize) -> Movable,
) -> Vec<OperandSet> {
    // The match that an occurrence asks for, unless that would move something pinned.
    let proposal = |it: &Occurrence| {
        let [left, right] = [0, 1].map(|side| movable(it, side));
        let has_moved = it.units[0] != it.units[1];
        if has_moved && (left.is_pinned || right.is_pinned) {
            None
        } else {
            Some([left.id, right.id])
        }
    };
    let mut votes: FxHashMap<[u32; 2], u32> = FxHashMap::default();
    for it in occurrences {
        if let Some(proposal) = proposal(it) {
            *votes.entry(proposal).or_default() +=
                if it.written { WRITE_VOTES } else { READ_VOTES };
        }
    }
    let mut votes: Vec<_> = votes.into_iter().collect();
    votes.sort_unstable_by_key(|&(proposal, count)| (Reverse(count), proposal));
    let (mut partners, mut taken) = (FxHashMap::default(), FxHashSet::default());
    for ([left, right], _) in votes {
        if !partners.contains_key(&left) && !taken.contains(&right) {
            partners.insert(left, right);
            taken.insert(right);
        }
    }
    let mut changed = vec![0; instructions];
    for it in occurrences {
        if proposal(it).is_none_or(|[left, right]| partners.get(&left) != Some(&right)) {
            changed[it.at[0] as usize] |= 1 << it.operand;
        }
    }
    changed
}
