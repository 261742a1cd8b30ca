//! Pairs the instructions of two functions, in time linear in their length.
//!
//! Equal ends are paired first. A piece that is small enough is then aligned in the best way, by a
//! table. A larger one is cut at runs that occur once on each side, for each of a few kinds of run
//! in turn, and a small table slides along whatever nothing cuts.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

/// The longest piece that one table aligns.
const MAX_WHOLE: usize = 1024;
/// The side of the table that slides.
const WINDOW: usize = 96;
/// What a pair is worth if only its opcodes agree. Equal operands add 1.
const OPCODE_SCORE: u16 = 2;
/// The runs to cut at, from the most telling to the least.
const ANCHORS: [AnchorKind; 4] = [
    AnchorKind { length: 8, with_operands: true },
    AnchorKind { length: 24, with_operands: false },
    AnchorKind { length: 2, with_operands: true },
    AnchorKind { length: 6, with_operands: false },
];

#[derive(Clone, Copy)]
struct AnchorKind {
    length: usize,
    with_operands: bool,
}

/// An instruction on each side that are sure to be partners.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct AlignAnchor {
    left: usize,
    right: usize,
}

/// How often one side has some run, and where the last one starts.
#[derive(Clone, Copy, Default)]
struct Sightings {
    count: u32,
    start: u32,
}

/// Only instructions with the same `opcode` are paired, and those with the same `whole` for choice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct AlignKey {
    pub opcode: u32,
    pub whole: u32,
}

/// What is still to align between two anchors.
struct UnalignedPiece {
    left: Range<usize>,
    right: Range<usize>,
    /// The first of `ANCHORS` that is still to try.
    stage: usize,
}

struct KeyAligner<'a> {
    left: &'a [AlignKey],
    right: &'a [AlignKey],
    partners: Vec<Option<u32>>,
    /// Only kept for its memory.
    table: Vec<u16>,
}

/// For each key on the left, its partner on the right. Partners ascend.
pub fn align(left: &[AlignKey], right: &[AlignKey]) -> Vec<Option<u32>> {
    let mut aligner =
        KeyAligner { left, right, partners: vec![None; left.len()], table: Vec::new() };
    let mut todo = vec![UnalignedPiece { left: 0..left.len(), right: 0..right.len(), stage: 0 }];
    while let Some(mut piece) = todo.pop() {
        aligner.trim(&mut piece);
        let is_small = piece.left.len().max(piece.right.len()) <= MAX_WHOLE;
        if is_small || piece.stage == ANCHORS.len() {
            aligner.slide(piece, if is_small { MAX_WHOLE } else { WINDOW });
            continue;
        }
        let stage = piece.stage + 1;
        let mut rest =
            UnalignedPiece { left: piece.left.clone(), right: piece.right.clone(), stage };
        for AlignAnchor { left, right } in aligner.anchors(&piece) {
            aligner.pair(left, right);
            if rest.left.start < left && rest.right.start < right {
                let (left, right) = (rest.left.start..left, rest.right.start..right);
                todo.push(UnalignedPiece { left, right, stage });
            }
            (rest.left.start, rest.right.start) = (left + 1, right + 1);
        }
        todo.push(rest);
    }
    aligner.partners
}

impl KeyAligner<'_> {
    fn pair(&mut self, left: usize, right: usize) {
        self.partners[left] = Some(right as u32);
    }

    /// Pairs the equal instructions at both ends, and takes them off.
    fn trim(&mut self, UnalignedPiece { left, right, .. }: &mut UnalignedPiece) {
        while left.start < left.end
            && right.start < right.end
            && self.left[left.start] == self.right[right.start]
        {
            self.pair(left.start, right.start);
            (left.start, right.start) = (left.start + 1, right.start + 1);
        }
        while left.start < left.end
            && right.start < right.end
            && self.left[left.end - 1] == self.right[right.end - 1]
        {
            (left.end, right.end) = (left.end - 1, right.end - 1);
            self.pair(left.end, right.end);
        }
    }

    /// The middles of the runs that occur once on each side, as many as keep their order.
    fn anchors(&self, piece: &UnalignedPiece) -> Vec<AlignAnchor> {
        let AnchorKind { length, with_operands } = ANCHORS[piece.stage];
        let hash = |run: &[AlignKey]| {
            let words = run.iter().map(|key| if with_operands { key.whole } else { key.opcode });
            words.fold(0, |hash: u64, word| FxBuildHasher.hash_one(hash ^ u64::from(word)))
        };
        // By the hash of a run, and then by side.
        let mut seen: FxHashMap<u64, [Sightings; 2]> = FxHashMap::default();
        seen.reserve(piece.left.len());
        let note = |sightings: &mut Sightings, start: usize| {
            *sightings = Sightings { count: sightings.count + 1, start: start as u32 };
        };
        for (at, run) in piece.left.clone().zip(self.left[piece.left.clone()].windows(length)) {
            let [on_left, _] = seen.entry(hash(run)).or_default();
            note(on_left, at);
        }
        for (at, run) in piece.right.clone().zip(self.right[piece.right.clone()].windows(length)) {
            if let Some([_, on_right]) = seen.get_mut(&hash(run)) {
                note(on_right, at);
            }
        }
        let mut anchors = Vec::new();
        for sightings in seen.into_values().filter(|sides| sides.iter().all(|it| it.count == 1)) {
            let [left, right] = sightings.map(|it| it.start as usize + length / 2);
            // Two runs may have one hash by chance.
            if self.left[left].opcode == self.right[right].opcode {
                anchors.push(AlignAnchor { left, right });
            }
        }
        anchors.sort_unstable();
        longest_ascending(&anchors)
    }

    /// Aligns a window at a time. Unless it holds all that is left, the end of the path through it
    /// may be wrong for lack of what follows, and is left to the next.
    fn slide(&mut self, mut piece: UnalignedPiece, window: usize) {
        while !piece.left.is_empty() && !piece.right.is_empty() {
            let (rows, columns) = (piece.left.len().min(window), piece.right.len().min(window));
            let left = &self.left[piece.left.start..][..rows];
            let right = &self.right[piece.right.start..][..columns];
            fill(&mut self.table, left, right);
            let trusted = |side: &Range<usize>| {
                if side.len() <= window { side.len() } else { window * 3 / 4 }
            };
            let (mut row, mut column) = (0, 0);
            while row < trusted(&piece.left) && column < trusted(&piece.right) {
                let best = |row: usize, column: usize| self.table[row * (columns + 1) + column];
                let (gain, here) = (score(left[row], right[column]), best(row, column));
                let (skip_left, skip_right) =
                    (here == best(row + 1, column), here == best(row, column + 1));
                let left_is_longer = piece.left.len() - row > piece.right.len() - column;
                if gain > 0 && here == gain + best(row + 1, column + 1) {
                    self.partners[piece.left.start + row] =
                        Some((piece.right.start + column) as u32);
                    (row, column) = (row + 1, column + 1);
                } else if skip_left && (left_is_longer || !skip_right) {
                    row += 1;
                } else {
                    column += 1;
                }
            }
            piece.left.start += row;
            piece.right.start += column;
            self.trim(&mut piece);
        }
    }
}

fn score(left: AlignKey, right: AlignKey) -> u16 {
    // Without a branch, so that the loop in `fill` can be vectorized.
    u16::from(left.opcode == right.opcode) * (OPCODE_SCORE + u16::from(left.whole == right.whole))
}

/// Fills in the best score of `left[row..]` against `right[column..]`, row by row.
fn fill(table: &mut Vec<u16>, left: &[AlignKey], right: &[AlignKey]) {
    let width = right.len() + 1;
    table.clear();
    table.resize((left.len() + 1) * width, 0);
    for (row, &key) in left.iter().enumerate().rev() {
        let (this, below) = table[row * width..][..2 * width].split_at_mut(width);
        // Two loops, so that the first can be vectorized.
        for (((cell, &other), &under), &diagonal) in
            this.iter_mut().zip(right).zip(&*below).zip(&below[1..])
        {
            *cell = under.max(diagonal + score(key, other));
        }
        let mut best = 0;
        for cell in this.iter_mut().rev() {
            best = best.max(*cell);
            *cell = best;
        }
    }
}

/// The longest subsequence that ascends on the right, by patience sorting.
fn longest_ascending(pairs: &[AlignAnchor]) -> Vec<AlignAnchor> {
    // By length: the pair that ends the lowest subsequence that long.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (at, pair) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].right < pair.right);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let mut chain: Vec<_> = std::iter::successors(ends.last().copied(), |&at| previous[at])
        .map(|at| pairs[at])
        .collect();
    chain.reverse();
    chain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random(
        rng: &mut fastrand::Rng,
        length: usize,
        opcodes: u32,
        operands: u32,
    ) -> Vec<AlignKey> {
        let key = |_| {
            let opcode = rng.u32(..opcodes);
            AlignKey { opcode, whole: opcode * operands + rng.u32(..operands) }
        };
        (0..length).map(key).collect()
    }

    #[test]
    fn partners_ascend_and_share_their_opcode() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20 {
            let (opcodes, operands) = (rng.u32(1..30), rng.u32(1..30));
            let [left, right] = [rng.usize(..1500), rng.usize(..1500)]
                .map(|it| random(&mut rng, it, opcodes, operands));
            let pairs: Vec<_> = (left.iter().zip(align(&left, &right)))
                .filter_map(|(key, it)| Some((key, it?)))
                .collect();
            assert!(pairs.is_sorted_by(|one, next| one.1 < next.1));
            assert!(
                pairs.iter().all(|&(key, partner)| key.opcode == right[partner as usize].opcode)
            );
        }
    }

    #[test]
    fn all_that_survives_scattered_edits_is_paired() {
        let mut rng = fastrand::Rng::with_seed(2);
        // The second has no run that occurs once.
        for left in [random(&mut rng, 5000, 20, 50), random(&mut rng, 25, 20, 50).repeat(200)] {
            let mut right = left.clone();
            for edit in 0..40 {
                right.remove(rng.usize(..right.len()));
                right.insert(rng.usize(..right.len()), AlignKey { opcode: 100, whole: edit });
            }
            let partners = left.iter().zip(align(&left, &right));
            let equal = partners
                .filter(|&(key, partner)| partner.is_some_and(|it| right[it as usize] == *key));
            assert!(equal.count() >= left.len() - 40);
        }
    }

    #[test]
    fn a_long_insertion_is_stepped_over_though_every_operand_changed() {
        let mut rng = fastrand::Rng::with_seed(3);
        let left = random(&mut rng, 2000, 20, 50);
        let mut right: Vec<_> =
            left.iter().map(|key| AlignKey { whole: key.whole + 5000, ..*key }).collect();
        right.splice(1000..1000, random(&mut rng, 700, 20, 50));
        let partners = align(&left, &right);
        assert_eq!((partners[900], partners[1100]), (Some(900), Some(1800)));
    }
}
