//! Masks at the head of a loop, which lanes leave on different trips.

use super::{Half, LaneSet, Shown, Term, Terms};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Region {
    /// The lanes that are active at the head. A slot that holds one word has only this region.
    Active,
    /// The others that were active on entry.
    Left,
    /// The rest.
    Outside,
}

pub const REGIONS: [Region; 3] = [Region::Active, Region::Left, Region::Outside];

/// The lanes of each region.
#[derive(Clone, Copy)]
pub struct Regions([LaneSet; 3]);

impl Regions {
    pub fn new(terms: &mut Terms, entered: LaneSet, active: LaneSet) -> Regions {
        let either = terms.union(entered, active);
        Regions([active, terms.difference(entered, active), terms.complement(either)])
    }

    /// Without those active lanes that a branch has shown not to exist.
    pub fn given(mut self, terms: &mut Terms, shown: Shown) -> Regions {
        let active = &mut self.0[Region::Active as usize];
        *active = terms.difference(*active, shown.empty);
        self
    }

    pub fn lanes(self, region: Region) -> LaneSet {
        self.0[region as usize]
    }
}

/// What the bits of a mask have been in one region.
#[derive(Clone, Copy, Default, PartialEq)]
enum Bits {
    /// The region has had no lanes yet.
    #[default]
    Unseen,
    Clear,
    Set,
    Any,
}

/// What a word of a mask holds on every trip.
#[derive(Default)]
pub struct MaskInvariant {
    /// By [`Half`], then by [`Region`].
    bits: [[Bits; 3]; 2],
}

impl MaskInvariant {
    /// Weakens `bits` to allow this word. True if they changed.
    pub fn allow(
        &mut self,
        terms: &mut Terms,
        word: Term,
        regions: Regions,
        halves: &[Half],
    ) -> bool {
        let before = self.bits;
        for &half in halves {
            let bits = &mut self.bits[half as usize];
            // Most words are no masks, and show it at once.
            if [Region::Active, Region::Outside].iter().all(|&it| bits[it as usize] == Bits::Any) {
                *bits = [Bits::Any; 3];
                continue;
            }
            let set = terms.word_lanes(word, half);
            for (known, lanes) in bits.iter_mut().zip(regions.0) {
                // The word says nothing of the other half.
                let lanes = terms.within(lanes, half);
                *known = match *known {
                    known if lanes == LaneSet::NONE => known,
                    Bits::Unseen | Bits::Clear if terms.are_disjoint(lanes, set) => Bits::Clear,
                    Bits::Unseen | Bits::Set if terms.is_subset(lanes, set) => Bits::Set,
                    _ => Bits::Any,
                };
            }
        }
        // The shortcut above may drop what was assumed of the lanes that have left.
        self.bits != before
    }

    /// Tells the algebra what `bits` says of the word that is assumed.
    pub fn describe(&self, terms: &mut Terms, word: Term, regions: Regions, halves: &[Half]) {
        for &half in halves {
            let [clear, set] = self.clear_and_set(terms, regions, half);
            terms.constrain_mask(word, half, clear, set);
        }
    }

    /// The lanes whose bits are known to be clear, and those whose bits are known to be set.
    pub fn clear_and_set(&self, terms: &mut Terms, regions: Regions, half: Half) -> [LaneSet; 2] {
        [Bits::Clear, Bits::Set].map(|wanted| {
            let regions = self.bits[half as usize].into_iter().zip(regions.0);
            let matching = regions.filter(|&(bits, _)| bits == wanted);
            matching.fold(LaneSet::NONE, |all, (_, lanes)| terms.union(all, lanes))
        })
    }
}

/// Which set has a lane on every trip.
#[derive(Default)]
pub struct OccupiedInvariant {
    /// A trip may start with no active lane.
    may_empty_exec: bool,
    /// A back edge does not show that the set which had a lane on entry has one.
    loses_entry_set: bool,
    assumed: Occupied,
}

#[derive(Clone, Copy, Default)]
enum Occupied {
    /// The lanes that are active at the head.
    Active,
    AsOnEntry(LaneSet),
    #[default]
    Unknown,
}

impl OccupiedInvariant {
    /// What is shown on any trip. `entered` and `active` are the lanes on entry and on that trip.
    pub fn assume(
        &mut self,
        terms: &mut Terms,
        on_entry: Shown,
        entered: LaneSet,
        active: LaneSet,
    ) -> Shown {
        let has_active_lane = !self.may_empty_exec && terms.is_subset(on_entry.occupied, entered);
        let occupied;
        (self.assumed, occupied) = if has_active_lane && (active != entered || self.loses_entry_set)
        {
            (Occupied::Active, active)
        } else if !self.loses_entry_set {
            (Occupied::AsOnEntry(on_entry.occupied), on_entry.occupied)
        } else {
            (Occupied::Unknown, LaneSet::ALL)
        };
        Shown { occupied, ..Shown::NOTHING }
    }

    /// Weakens it to allow a back edge that has these active lanes. True if it had to change.
    pub fn allow(&mut self, terms: &mut Terms, shown: Shown, active: LaneSet) -> bool {
        match self.assumed {
            Occupied::Active if !terms.is_subset(shown.occupied, active) => {
                self.may_empty_exec = true;
            }
            Occupied::AsOnEntry(set) if !terms.is_subset(shown.occupied, set) => {
                self.loses_entry_set = true;
            }
            _ => return false,
        }
        true
    }
}
