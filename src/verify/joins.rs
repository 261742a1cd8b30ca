//! The state where paths meet. Slots that agree on every path stay equal, in one version or across
//! the two.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::machine::Machine;
use super::slots::Slot;
use super::state::State;
use super::{SIDES, Side};
use crate::algebra::{Term, Terms};
use crate::cfg::BlockId;

/// What a slot holds on each path.
type Options = SmallVec<[Term; 4]>;

impl Machine<'_> {
    /// Makes the state the one in which one of `incoming` holds, at the start of `block`.
    pub fn join(&mut self, block: BlockId, mut incoming: Vec<State>) {
        if incoming.len() == 1 {
            self.state = incoming.remove(0);
            return;
        }
        let mut changed = Vec::new();
        for other in &incoming[1..] {
            incoming[0].find_changes(other, &mut changed);
        }
        changed.sort_unstable();
        changed.dedup();
        changed.retain(|&slot| !self.spent_lanes.contains(slot, block));
        self.state = incoming[0].clone();
        let shown = incoming.iter().map(|state| state.shown);
        self.state.shown = shown.fold(self.state.shown, |a, b| self.terms.shown_on_both(a, b));

        let options = |side: Side, slot: Slot| -> Options {
            incoming.iter().map(|state| state.get(side, slot)).collect()
        };
        let paths = self.follows_vectors().then(|| {
            let empty: Vec<_> = incoming.iter().map(|state| state.shown.empty).collect();
            self.terms.paths(&empty)
        });
        let mut choices: FxHashMap<Options, Term> = FxHashMap::default();
        let mut choose = |terms: &mut Terms, options: &[Term]| {
            if options.iter().all(|&option| option == options[0]) {
                return options[0];
            }
            *choices.entry(options.into()).or_insert_with(|| {
                let ways =
                    |_: &mut Terms| Vec::from_iter(incoming.iter().map(|it| it.shown.decisions));
                if let Some(flag) = terms.join_flag(options, ways) {
                    return flag;
                }
                let choice = terms.choice(options);
                if let Some(paths) = &paths {
                    terms.define_choice(choice, paths, options);
                }
                choice
            })
        };
        for side in SIDES {
            for &slot in changed.iter().filter(|slot| !slot.is_vector()) {
                let options = options(side, slot);
                let choice = choose(&mut self.terms, &options);
                self.join_return_words(choice, &options);
                let choice = slot.unit().map_or(choice, |unit| self.canonical(unit, choice));
                self.state.set(side, slot, choice);
            }
        }

        let Some(paths) = &paths else { return };
        let target = self.contract.target;
        let exec = self.state.active_lanes(&mut self.terms, target);
        // The lane that each path has shown is still active, if it was on all of them.
        let shows_an_active_lane = |state: &State| {
            let active = state.active_lanes(&mut self.terms, target);
            self.terms.is_subset(state.shown.occupied, active)
        };
        if incoming.iter().all(shows_an_active_lane) {
            self.state.shown.occupied = self.terms.intersection(self.state.shown.occupied, exec);
        }
        for &slot in changed.iter().filter(|slot| slot.is_vector()) {
            let [before, after] = SIDES.map(|side| options(side, slot));
            let joined = self.terms.join_vectors(paths, &before, exec, &mut choose);
            let other = match after == before {
                true => joined,
                false => self.terms.join_vectors(paths, &after, exec, &mut choose),
            };
            self.state.set_both(slot, [joined, other]);
        }
    }

    fn join_return_words(&mut self, choice: Term, options: &[Term]) {
        if let Some(&word) = self.return_words.get(&options[0])
            && options.iter().all(|option| self.return_words.get(option) == Some(&word))
        {
            self.return_words.insert(choice, word);
        }
    }
}
