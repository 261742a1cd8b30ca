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
/// The runs to cut at, from the most telling to the least: their length, and whether operands
/// count.
const ANCHORS: [(usize, bool); 4] = [(8, true), (24, false), (2, true), (6, false)];

/// Only instructions with the same `opcode` are paired, and those with the same `whole` for choice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct AlignKey {
    pub opcode: u32,
    pub whole: u32,
}

struct Stretch {
    left: Range<usize>,
    right: Range<usize>,
    /// The first of `ANCHORS` that is still to try.
    stage: usize,
}

struct Aligner<'a> {
    left: &'a [AlignKey],
    right: &'a [AlignKey],
    partners: Vec<Option<u32>>,
    table: Vec<u16>,
}

/// For each key on the left, its partner on the right. Partners ascend.
pub fn align(left: &[AlignKey], right: &[AlignKey]) -> Vec<Option<u32>> {
    let mut aligner = Aligner { left, right, partners: vec![None; left.len()], table: Vec::new() };
    let mut todo = vec![Stretch { left: 0..left.len(), right: 0..right.len(), stage: 0 }];
    while let Some(mut piece) = todo.pop() {
        aligner.trim(&mut piece);
        let is_small = piece.left.len().max(piece.right.len()) <= MAX_WHOLE;
        if is_small || piece.stage == ANCHORS.len() {
            aligner.slide(piece, if is_small { MAX_WHOLE } else { WINDOW });
            continue;
        }
        let (mut from, stage) = ((piece.left.start, piece.right.start), piece.stage + 1);
        for (left, right) in aligner.anchors(&piece) {
            aligner.pair(left, right);
            if from.0 < left && from.1 < right {
                todo.push(Stretch { left: from.0..left, right: from.1..right, stage });
            }
            from = (left + 1, right + 1);
        }
        todo.push(Stretch { left: from.0..piece.left.end, right: from.1..piece.right.end, stage });
    }
    aligner.partners
}

impl Aligner<'_> {
    fn pair(&mut self, left: usize, right: usize) {
        self.partners[left] = Some(right as u32);
    }

    fn trim(&mut self, Stretch { left, right, .. }: &mut Stretch) {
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
    fn anchors(&self, piece: &Stretch) -> Vec<(usize, usize)> {
        let (length, with_operands) = ANCHORS[piece.stage];
        let hash = |run: &[AlignKey]| {
            let words = run.iter().map(|key| if with_operands { key.whole } else { key.opcode });
            words.fold(0, |hash: u64, word| FxBuildHasher.hash_one(hash ^ u64::from(word)))
        };
        // By run: how often each side has it, and where it last did.
        let mut seen: FxHashMap<u64, [(u32, u32); 2]> = FxHashMap::default();
        seen.reserve(piece.left.len());
        for (at, run) in piece.left.clone().zip(self.left[piece.left.clone()].windows(length)) {
            let (count, place) = &mut seen.entry(hash(run)).or_default()[0];
            (*count, *place) = (*count + 1, at as u32);
        }
        for (at, run) in piece.right.clone().zip(self.right[piece.right.clone()].windows(length)) {
            if let Some([_, (count, place)]) = seen.get_mut(&hash(run)) {
                (*count, *place) = (*count + 1, at as u32);
            }
        }
        let middle = |start: u32| start as usize + length / 2;
        let unique = seen.into_values().filter(|[left, right]| left.0 == 1 && right.0 == 1);
        let mut unique: Vec<_> =
            unique.map(|[left, right]| (middle(left.1), middle(right.1))).collect();
        unique.retain(|&(left, right)| self.left[left].opcode == self.right[right].opcode);
        unique.sort_unstable();
        longest_ascending(&unique)
    }

    /// Aligns a window at a time. Unless it holds all that is left, the end of the path through it
    /// may be wrong for lack of what follows, and is left to the next.
    fn slide(&mut self, mut piece: Stretch, window: usize) {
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

/// The longest subsequence whose second members ascend.
fn longest_ascending(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    // By length: the pair that ends the lowest subsequence that long.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (at, pair) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&end| pairs[end].1 < pair.1);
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
