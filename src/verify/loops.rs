//! What is assumed at the head of a loop.
//!
//! Every slot is first assumed to keep the value that it came in with. Those that do not are next
//! assumed equal if they came in equal, and their classes are then split until every back edge
//! agrees. Assumptions only weaken, so this ends; and once a whole run breaks none, they hold on
//! every trip by induction.
//!
//! Lanes leave a loop at different times, so vector registers and masks are judged apart in three
//! [`Region`]s. A register that the loop writes before it reads is then equal in the lanes that
//! have left, whatever it came in with. And the mask that collects those lanes is known to hold
//! exactly them, so that `exec` is known again after the loop.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::machine::Machine;
use super::slots::Slot;
use super::state::State;
use super::{BEFORE, SIDES, Side};
use crate::algebra::{
    Half, LaneSet, MaskInvariant, OccupiedInvariant, REGIONS, Region, Regions, Shown, Term, Terms,
};
use crate::isa::Unit;

const EXEC: [Unit; 2] = [Unit::EXEC_LO, Unit::EXEC_HI];

/// What one assumption is about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    side: Side,
    slot: Slot,
    region: Region,
}

impl Cell {
    /// Its value in a state. Without regions, vector registers are not followed.
    fn value(self, terms: &mut Terms, state: &State, regions: Option<Regions>) -> Term {
        let contents = state.get(self.side, self.slot);
        match regions.filter(|_| self.slot.is_vector()).map(|it| it.lanes(self.region)) {
            // Any value will do for no lanes, so let all such cells be equal.
            Some(LaneSet::NONE) => Term::ZERO,
            Some(lanes) => terms.read_lanes(contents, lanes),
            None => contents,
        }
    }

    fn is_exec(self) -> bool {
        self.side == BEFORE && EXEC.map(Slot::of).contains(&self.slot)
    }
}

/// The assumptions about a cell that does not keep its value.
#[derive(Default)]
struct Varying {
    /// Cells of one class are equal on every trip if they come in equal.
    class: u32,
    /// A finer class that the current run calls for.
    next_class: u32,
    /// The value that the current run gave it.
    assumed: Option<Term>,
    /// It has come back with something else than the return address that it came in with.
    loses_return_address: bool,
    /// In case it is a word of a mask.
    mask: MaskInvariant,
}

/// How the current run came into the loop.
struct Entry {
    state: State,
    /// The active lanes, if vector registers are followed.
    lanes: Option<LaneSet>,
}

#[derive(Default)]
pub struct Head {
    varying: BTreeMap<Cell, Varying>,
    /// Lanes become active that were not on entry.
    widens_exec: bool,
    occupied: OccupiedInvariant,
    entry: Option<Entry>,
}

impl Head {
    /// Turns the machine's state on entering the loop into the one on any trip.
    pub fn enter(&mut self, machine: &mut Machine) {
        let target = machine.contract.target;
        let follows_vectors = machine.follows_vectors();
        let Machine { terms, state, return_words, .. } = machine;
        // A second way into the loop need not have passed the same branch.
        let shown = std::mem::replace(&mut state.shown, Shown::NOTHING);
        let entered = follows_vectors.then(|| state.active_lanes(terms, target));
        let on_entry = entered.map(|lanes| Regions::new(terms, lanes, lanes));
        let entry = self.entry.insert(Entry { state: state.clone(), lanes: entered });

        let mut choices = FxHashMap::default();
        for (cell, varying) in &mut self.varying {
            let value = cell.value(terms, &entry.state, on_entry);
            let is_scc = cell.slot == Slot::of(Unit::SCC);
            let return_word =
                if varying.loses_return_address { None } else { return_words.get(&value).copied() };
            let key = (value, varying.class, is_scc, return_word);
            let options: &[Term] = if is_scc { &[Term::ZERO, Term::ONE] } else { &[] };
            let choice = *choices.entry(key).or_insert_with(|| terms.choice(options));
            return_words.extend(return_word.map(|word| (choice, word)));
            (varying.assumed, varying.next_class) = (Some(choice), varying.class);
            if !cell.slot.is_vector() {
                state.set(cell.side, cell.slot, choice);
            }
        }
        if let (Some(entered), Some(on_entry)) = (entered, on_entry) {
            let regions = self.assume_masks(machine, entered, on_entry);
            self.assume_vectors(machine, entered, regions);
            let active = regions.lanes(Region::Active);
            machine.state.shown = self.occupied.assume(&mut machine.terms, shown, entered, active);
        }
    }

    /// Forgets the last run, which this one need not follow into the loop.
    pub fn reset(&mut self) {
        self.entry = None;
    }

    pub fn is_entered(&self) -> bool {
        self.entry.is_some()
    }

    /// Says which lanes the varying masks have, and gives the regions on any trip.
    fn assume_masks(
        &mut self,
        machine: &mut Machine,
        entered: LaneSet,
        on_entry: Regions,
    ) -> Regions {
        let target = machine.contract.target;
        let Machine { terms, state, .. } = machine;
        let entry = &self.entry.as_ref().expect("the loop was entered").state;
        if !self.widens_exec {
            let outside = terms.complement(entered);
            for (&half, unit) in Half::all(target).iter().zip(EXEC) {
                let word = state.unit(BEFORE, unit);
                if word != entry.unit(BEFORE, unit) {
                    terms.constrain_mask(word, half, outside, LaneSet::NONE);
                }
            }
        }
        let active = state.active_lanes(terms, target);
        let regions = Regions::new(terms, entered, active);
        // Cells that are assumed equal share a word, which gets all that is assumed of any. With
        // less, a mask would lose its invariant for good to a cell that is yet to be told from it.
        let mut words = IndexMap::<_, _, FxBuildHasher>::default();
        for (cell, varying) in &mut self.varying {
            if !cell.slot.is_vector() && !cell.is_exec() {
                let halves = Half::possible(cell.slot.unit(), target);
                varying.mask.allow(terms, entry.get(cell.side, cell.slot), on_entry, halves);
                for &half in halves {
                    let [clear, set] = varying.mask.clear_and_set(terms, regions, half);
                    let word = state.get(cell.side, cell.slot);
                    let known = words.entry((word, half)).or_insert([LaneSet::NONE; 2]);
                    *known = [terms.union(known[0], clear), terms.union(known[1], set)];
                }
            }
        }
        for ((word, half), [clear, set]) in words {
            terms.constrain_mask(word, half, clear, set);
        }
        regions
    }

    /// Builds each vector register that has a varying cell from its regions, the widest first.
    fn assume_vectors(&self, machine: &mut Machine, entered: LaneSet, regions: Regions) {
        let mut registers: Vec<_> = self.varying.keys().map(|it| (it.side, it.slot)).collect();
        registers.dedup();
        for (side, slot) in registers.into_iter().filter(|(_, slot)| slot.is_vector()) {
            let on_entry = machine.state.get(side, slot);
            let mut contents = on_entry;
            for (region, lanes) in [
                (Region::Outside, LaneSet::ALL),
                (Region::Left, entered),
                (Region::Active, regions.lanes(Region::Active)),
            ] {
                let assumed =
                    self.varying.get(&Cell { side, slot, region }).and_then(|it| it.assumed);
                let value = assumed.unwrap_or_else(|| machine.terms.peel(on_entry, lanes));
                contents = machine.terms.write_lanes(lanes, value, contents);
            }
            machine.state.set(side, slot, contents);
        }
    }

    /// Takes in the machine's state on a back edge. True if it breaks an assumption, other than
    /// that the cells of a class are equal.
    pub fn come_back(&mut self, machine: &mut Machine) -> bool {
        let target = machine.contract.target;
        let Machine { terms, state, return_words, .. } = machine;
        let entry = self.entry.as_ref().expect("a back edge comes after its head");
        let mut is_broken = false;
        let mut regions = None;
        if let Some(entered) = entry.lanes {
            let active = state.active_lanes(terms, target);
            if !self.widens_exec && !terms.is_subset(active, entered) {
                (self.widens_exec, is_broken) = (true, true);
            }
            is_broken |= self.occupied.allow(terms, state.shown, active);
            regions = Some(Regions::new(terms, entered, active).given(terms, state.shown));
        }

        let mut changed = Vec::new();
        entry.state.find_changes(state, &mut changed);
        for (slot, side) in changed.into_iter().flat_map(|slot| SIDES.map(|side| (slot, side))) {
            for &region in if slot.is_vector() { &REGIONS[..] } else { &[Region::Active] } {
                let cell = Cell { side, slot, region };
                if !self.varying.contains_key(&cell) && !keeps(terms, cell, entry, state, regions) {
                    self.varying.insert(cell, Varying::default());
                    is_broken = true;
                }
            }
        }

        let mut classes = FxHashMap::default();
        for (cell, varying) in &mut self.varying {
            let value = cell.value(terms, state, regions);
            if let (Some(regions), false) = (regions, cell.slot.is_vector() || cell.is_exec()) {
                let halves = Half::possible(cell.slot.unit(), target);
                is_broken |= varying.mask.allow(terms, value, regions, halves);
            }
            let Some(assumed) = varying.assumed else { continue };
            let word = return_words.get(&assumed);
            if word.is_some() && word != return_words.get(&value) {
                (varying.loses_return_address, is_broken) = (true, true);
            }
            let next = classes.len() as u32 + 1;
            varying.next_class =
                *classes.entry((varying.next_class, assumed, value)).or_insert(next);
        }
        is_broken
    }

    /// Splits the classes that the run showed to disagree. True if there were any.
    ///
    /// This waits for a run that broke no other assumption. Before that, values are mostly the
    /// constants of a first trip, on which equal sums may simplify apart.
    pub fn split(&mut self) -> bool {
        let mut agreed = FxHashMap::default();
        let disagrees = self.varying.values().any(|varying| {
            *agreed.entry(varying.assumed).or_insert(varying.next_class) != varying.next_class
        });
        if disagrees {
            self.varying.values_mut().for_each(|varying| varying.class = varying.next_class);
        }
        disagrees
    }
}

/// Whether the cell holds on a back edge what its slot held in those lanes on entry.
fn keeps(
    terms: &mut Terms,
    cell: Cell,
    entry: &Entry,
    state: &State,
    regions: Option<Regions>,
) -> bool {
    let contents = [&entry.state, state].map(|state| state.get(cell.side, cell.slot));
    let Some(regions) = regions.filter(|_| cell.slot.is_vector()) else {
        return contents[0] == contents[1];
    };
    let [was, is] = contents.map(|contents| terms.peel(contents, regions.lanes(cell.region)));
    was == is
        || cell.value(terms, &entry.state, Some(regions)) == cell.value(terms, state, Some(regions))
}
