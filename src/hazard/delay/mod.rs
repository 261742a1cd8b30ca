//! `s_delay_alu`, a hint that finds the instructions it describes by counting.
//!
//! Each of its two halves names a consumer, by counting instructions forward, and a producer, by
//! counting VALUs or transcendentals back from there. A number of cycles names no producer.

mod likeness;
mod reconcile;

use std::ops::RangeInclusive;

use crate::isa::{Class, Inst, Traits};

pub use reconcile::reconcile_delays;

/// The most instructions that the second half can skip.
const LONGEST_SKIP: usize = 5;

/// How many waits in a row we look past for a consumer.
const MOST_FILLERS: usize = 64;

const VALU: Counted = Counted { list: 0, base: 0, reach: 4 };
const TRANS: Counted = Counted { list: 1, base: 4, reach: 3 };

/// A unit whose instructions a hint can count.
#[derive(Clone, Copy)]
struct Counted {
    /// Its place in [`Listing::counted`].
    list: usize,
    /// The code for a count of 1, less 1.
    base: u16,
    /// The highest count.
    reach: u16,
}

impl Counted {
    fn of(code: u16) -> Option<Counted> {
        [VALU, TRANS]
            .into_iter()
            .find(|unit| (unit.base + 1..=unit.base + unit.reach).contains(&code))
    }
}

/// What one half says: that `consumer` needs the delay `code`.
#[derive(Clone, Copy)]
struct Half {
    consumer: usize,
    code: u16,
    skip: usize,
}

impl Half {
    fn claim(self) -> (usize, u16) {
        (self.consumer, self.code)
    }
}

struct Listing<'a> {
    insts: &'a [&'a Inst],
    /// Where the VALUs are, and where the transcendentals.
    counted: [Vec<usize>; 2],
    labels: Vec<usize>,
    hints: Vec<usize>,
}

/// Waits and padding compute nothing, so a delay that falls on one holds back what follows it.
fn is_filler(inst: &Inst) -> bool {
    matches!(inst.class(), Class::Wait | Class::Delay)
        || inst.op.timing.traits.intersects(Traits::NOP | Traits::WAIT_ALU)
}

impl<'a> Listing<'a> {
    fn new(insts: &'a [&'a Inst]) -> Listing<'a> {
        let mut listing =
            Listing { insts, counted: Default::default(), labels: Vec::new(), hints: Vec::new() };
        for (at, inst) in insts.iter().enumerate() {
            let kind = inst.op.timing.traits;
            match inst.class() {
                Class::Label => listing.labels.push(at),
                Class::Delay => listing.hints.push(at),
                _ if kind.contains(Traits::VALU) => {
                    listing.counted[usize::from(kind.contains(Traits::TRANS))].push(at)
                }
                _ => {}
            }
        }
        listing
    }

    fn following(&self, at: usize) -> impl Iterator<Item = usize> {
        (at + 1..self.insts.len()).filter(|&at| self.insts[at].class() != Class::Label)
    }

    fn halves(&self, hint: usize) -> impl Iterator<Item = Half> {
        let bits = self.insts[hint].immediate().unwrap_or(0) as u16;
        let fields = [(bits & 15, 0), (bits >> 7 & 15, usize::from(bits >> 4 & 7))];
        fields.into_iter().filter(|&(code, _)| code != 0).map(move |(code, skip)| {
            let target = self.following(hint).nth(skip).unwrap_or(self.insts.len());
            let fillers = self.insts[target..]
                .iter()
                .take(MOST_FILLERS)
                .take_while(|inst| is_filler(inst))
                .count();
            Half { consumer: target + fillers, code, skip }
        })
    }

    /// How many instructions of the unit come before `at`.
    fn rank(&self, unit: Counted, at: usize) -> usize {
        self.counted[unit.list].partition_point(|&other| other < at)
    }

    /// How many come before the label above `at`, beyond which the count depends on the path.
    fn rank_of_label(&self, unit: Counted, at: usize) -> usize {
        self.labels[..self.labels.partition_point(|&label| label < at)]
            .last()
            .map_or(0, |&label| self.rank(unit, label))
    }
}

struct Edit<'a> {
    before: Listing<'a>,
    after: Listing<'a>,
    /// For each instruction of `before`, and the end of the text, where it is now.
    places: Vec<Option<usize>>,
}

impl<'a> Edit<'a> {
    fn new(before: &'a [&'a Inst], after: &'a [&'a Inst], source: &[Option<usize>]) -> Edit<'a> {
        let mut places = vec![None; before.len() + 1];
        places[before.len()] = Some(after.len());
        for (at, from) in source.iter().enumerate().filter_map(|(at, from)| Some((at, (*from)?))) {
            places[from] = Some(at);
        }
        Edit { before: Listing::new(before), after: Listing::new(after), places }
    }

    /// The half as it must read now: `None` if it has lost an instruction, and with a code of 0 if
    /// its producer is now too far away.
    fn carried(&self, half: Half) -> Option<Half> {
        let consumer = self.places[half.consumer]?;
        let Some(unit) = Counted::of(half.code) else { return Some(Half { consumer, ..half }) };
        let count = usize::from(half.code - unit.base);
        let (old, new) = (self.before.rank(unit, half.consumer), self.after.rank(unit, consumer));
        let in_block = old - self.before.rank_of_label(unit, half.consumer);
        let count = if count > in_block {
            count - in_block + new - self.after.rank_of_label(unit, consumer)
        } else {
            let producer = self.places[self.before.counted[unit.list][old - count]]?;
            let rank = self.after.counted[unit.list].binary_search(&producer).ok()?;
            new.checked_sub(rank).filter(|&count| count > 0)?
        };
        let code = if count <= unit.reach.into() { unit.base + count as u16 } else { 0 };
        Some(Half { consumer, code, ..half })
    }

    /// The skips by which the hint at `hint` reaches `consumer`, once the `dropped` hints are gone.
    fn skips(
        &self,
        hint: usize,
        consumer: usize,
        dropped: &[bool],
    ) -> Option<RangeInclusive<usize>> {
        let mut least = 0;
        let ahead =
            self.after.following(hint).filter(|&at| !dropped[at]).chain([self.after.insts.len()]);
        for (skip, at) in ahead.enumerate().take(LONGEST_SKIP + MOST_FILLERS) {
            if at >= consumer {
                return (consumer > hint && least <= LONGEST_SKIP)
                    .then_some(least..=skip.min(LONGEST_SKIP));
            }
            if !is_filler(self.after.insts[at]) {
                least = skip + 1;
            }
        }
        None
    }

    /// The immediate that says as much as can be said of what the hint `old` did.
    fn encode(&self, old: usize, hint: usize, dropped: &[bool]) -> u16 {
        let (mut first, mut second) = (0, 0);
        for half in self
            .before
            .halves(old)
            .filter_map(|half| self.carried(half))
            .filter(|half| half.code != 0)
        {
            let Some(skips) = self.skips(hint, half.consumer, dropped) else { continue };
            let skip = if skips.contains(&half.skip) { half.skip } else { *skips.end() };
            if first == 0 && (skip == 0 || half.skip == 0 && skips.contains(&0)) {
                first = half.code;
            } else if second == 0 {
                second = half.code << 7 | (skip as u16) << 4;
            }
        }
        first | second
    }
}

/// Makes the `s_delay_alu` hints of `after` describe what those of `before` did. `source` gives,
/// for each instruction of `after`, its index in `before` if it stays or is changed in place.
/// Returns the index in `after` and the new immediate of each hint that must change, 0 to drop it.
///
/// Insertions can put an instruction out of its hint's reach: [`stale_delay`] finds those.
pub fn repair_delays(
    before: &[&Inst],
    after: &[&Inst],
    source: &[Option<usize>],
) -> Vec<(usize, u16)> {
    if after.iter().all(|inst| inst.class() != Class::Delay) {
        return Vec::new();
    }
    let edit = Edit::new(before, after, source);
    let mut dropped = vec![false; after.len()];
    let mut repairs = Vec::new();
    // From the last to the first, as a skip counts the hints that it passes.
    for &hint in edit.after.hints.iter().rev() {
        let Some(old) = source[hint] else { continue };
        let wanted = edit.before.halves(old).filter_map(|half| edit.carried(half));
        let near_drop = dropped[hint..].iter().take(LONGEST_SKIP + 2).any(|&gone| gone);
        if !near_drop && wanted.map(Half::claim).eq(edit.after.halves(hint).map(Half::claim)) {
            continue;
        }
        let bits = edit.encode(old, hint, &dropped);
        dropped[hint] = bits == 0;
        if bits == 0 || after[hint].immediate() != Some(bits.into()) {
            repairs.push((hint, bits));
        }
    }
    repairs.reverse();
    repairs
}

/// The first instruction of `after` that the hints do not describe as those of `before` did. A
/// half may be missing only if it has lost its consumer or its producer.
pub fn stale_delay(before: &[&Inst], after: &[&Inst], source: &[Option<usize>]) -> Option<usize> {
    if before.iter().chain(after).all(|inst| inst.class() != Class::Delay) {
        return None;
    }
    let edit = Edit::new(before, after, source);
    let sorted = |halves: &mut dyn Iterator<Item = Half>| {
        let mut said: Vec<_> = halves.map(Half::claim).collect();
        said.sort_unstable();
        said
    };
    let olds = edit.before.hints.iter().flat_map(|&hint| edit.before.halves(hint));
    let wanted = sorted(&mut olds.filter_map(|half| edit.carried(half)));
    let said = sorted(&mut edit.after.hints.iter().flat_map(|&hint| edit.after.halves(hint)));
    let same = wanted.iter().zip(&said).take_while(|(wanted, said)| wanted == said).count();
    let stale =
        wanted.get(same).into_iter().chain(said.get(same)).map(|&(consumer, _)| consumer).min();
    let adds_valus = edit.after.counted.iter().flatten().any(|&at| source[at].is_none());
    stale.or_else(|| adds_valus.then(|| out_of_reach(before, after))?)
}

/// An instruction that looks like a consumer, and is too far for any hint from what looks like its
/// producer. [`reconcile_delays`] could not mend that.
fn out_of_reach(before: &[&Inst], after: &[&Inst]) -> Option<usize> {
    let edit = Edit::new(before, after, &likeness::pair(before, after)?);
    let mut olds = edit.before.hints.iter().flat_map(|&hint| edit.before.halves(hint));
    olds.find_map(|half| edit.carried(half).filter(|half| half.code == 0)).map(|half| half.consumer)
}
