//! Pairs the instructions of two versions by their looks, as someone with only the texts must.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::is_filler;
use crate::hazard::code::vector_of;
use crate::isa::{Class, Format, Inst, Traits};

/// How many pairs of like instructions may be tried for each instruction, and how many more.
const TRIES_PER_INSTRUCTION: usize = 64;
const SPARE_TRIES: usize = 1 << 20;

/// What an instruction is compared by. `None` leaves it to a later sieve.
type Look = fn(&Inst) -> Option<u64>;

/// Each sieve pairs what it can in the gaps that the earlier ones left, the surest first. A strict
/// one pairs all that it sees, or nothing.
struct Sieve {
    look: Look,
    strict: bool,
}

const SIEVES: [Sieve; 8] = [
    Sieve {
        look: |inst| (inst.class() == Class::Label).then(|| digest(inst.label)),
        strict: false,
    },
    Sieve { look: |inst| is_landmark(inst).then(|| vector_look(inst)), strict: false },
    Sieve { look: |inst| is_landmark(inst).then(|| opcode(inst)), strict: false },
    Sieve { look: |inst| is_salu(inst).then(|| opcode(inst)), strict: true },
    Sieve {
        look: |inst| (is_salu(inst) && !inst.op.name.starts_with("s_mov")).then(|| opcode(inst)),
        strict: true,
    },
    Sieve { look: |inst| is_salu(inst).then(|| scalar_look(inst, usize::MAX)), strict: false },
    Sieve { look: |inst| is_salu(inst).then(|| scalar_look(inst, 1)), strict: false },
    Sieve { look: |inst| is_salu(inst).then(|| opcode(inst)), strict: false },
];

fn digest(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

fn is_salu(inst: &Inst) -> bool {
    let kind = inst.op.timing.traits;
    kind.contains(Traits::SALU)
        && !kind.contains(Traits::ENDS_BLOCK)
        && inst.class() != Class::Call
        && !is_filler(inst)
}

fn is_landmark(inst: &Inst) -> bool {
    inst.class() != Class::Label && !is_salu(inst) && !is_filler(inst)
}

fn opcode(inst: &Inst) -> u64 {
    digest((inst.op.family, inst.op.format == Format::Dpp, inst.op.format == Format::Sdwa))
}

fn vector_look(inst: &Inst) -> u64 {
    inst.operands.iter().filter_map(vector_of).fold(opcode(inst), |look, reg| digest((look, reg)))
}

/// The opcode and the first so many operands.
fn scalar_look(inst: &Inst, operands: usize) -> u64 {
    let texts = inst.texts.as_ref().filter(|_| operands >= inst.operands.len());
    inst.operands
        .iter()
        .take(operands)
        .fold(digest((inst.op.family, texts)), |look, it| digest((look, it.value)))
}

/// A stretch of the earlier version and one of the later.
type Gap = [Range<usize>; 2];

/// For each later instruction, the earlier one that it looks like. Waits and padding look like
/// nothing. `None` if the search would take too long.
pub fn pair(before: &[&Inst], after: &[&Inst]) -> Option<Vec<Option<usize>>> {
    let mut source = vec![None; after.len()];
    let mut tries = after.len() * TRIES_PER_INSTRUCTION + SPARE_TRIES;
    let mut gaps: Vec<Gap> = vec![[0..before.len(), 0..after.len()]];
    for sieve in &SIEVES {
        for [mut old, mut new] in std::mem::take(&mut gaps) {
            let seen = |insts: &[&Inst], range: &Range<usize>| -> (Vec<usize>, Vec<u64>) {
                range.clone().filter_map(|at| Some((at, (sieve.look)(insts[at])?))).unzip()
            };
            let ((old_places, old_looks), (new_places, new_looks)) =
                (seen(before, &old), seen(after, &new));
            let pairs = match old_looks == new_looks {
                true => (0..old_looks.len()).map(|at| (at, at)).collect(),
                false if sieve.strict => Vec::new(),
                false => common_runs(&old_looks, &new_looks, &mut tries)?,
            };
            let mut leave =
                |gap: Gap| gaps.extend(gap.iter().all(|side| !side.is_empty()).then_some(gap));
            for (from, to) in pairs.into_iter().map(|(from, to)| (old_places[from], new_places[to]))
            {
                source[to] = Some(from);
                leave([old.start..from, new.start..to]);
                (old.start, new.start) = (from + 1, to + 1);
            }
            leave([old, new]);
        }
    }
    Some(source)
}

/// Ratcliff and Obershelp's matching: the first of the longest common runs, and then the same on
/// each side of it. The pairs are in order.
fn common_runs(old: &[u64], new: &[u64], tries: &mut usize) -> Option<Vec<(usize, usize)>> {
    let mut places: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    new.iter().enumerate().for_each(|(at, &look)| places.entry(look).or_default().push(at));
    let mut pairs = Vec::new();
    let mut gaps: Vec<Gap> = vec![[0..old.len(), 0..new.len()]];
    while let Some([olds, news]) = gaps.pop() {
        let (mut longest, mut from, mut to) = (0, 0, 0);
        for start in olds.clone() {
            let like = places
                .get(&old[start])
                .map_or(&[][..], |like| &like[like.partition_point(|&at| at < news.start)..]);
            *tries = tries.checked_sub(1)?;
            for &other in like.iter().take_while(|&&at| at < news.end) {
                let is_inside_a_run =
                    start > olds.start && other > news.start && old[start - 1] == new[other - 1];
                let run = old[start..olds.end].iter().zip(&new[other..news.end]);
                let length =
                    if is_inside_a_run { 0 } else { run.take_while(|(a, b)| a == b).count() };
                *tries = tries.checked_sub(length + 1)?;
                if length > longest {
                    (longest, from, to) = (length, start, other);
                }
            }
        }
        if longest > 0 {
            pairs.extend((from..from + longest).zip(to..));
            gaps.extend([
                [olds.start..from, news.start..to],
                [from + longest..olds.end, to + longest..news.end],
            ]);
        }
    }
    pairs.sort_unstable();
    Some(pairs)
}
