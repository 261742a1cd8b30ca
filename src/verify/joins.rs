//! What is known where paths meet.
//!
//! At a loop's head every register is first assumed to keep the value that it came in with. Those
//! that do not are next assumed equal if they came in equal, and their classes are then split until
//! every back edge agrees. Assumptions only weaken, so this ends; and once a whole run breaks none,
//! they hold on every trip by induction.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::algebra::{Term, Terms};
use crate::isa::Unit;

/// The registers of both versions at a block's edge.
#[derive(Clone)]
pub struct State {
    /// By slot.
    pub values: Vec<Term>,
    /// The vector registers that may differ between the versions, in order.
    pub differing: Vec<Unit>,
}

/// The state in which one of `incoming` holds. Slots that agree on every path stay equal.
pub fn merge(terms: &mut Terms, mut incoming: Vec<Rc<State>>) -> State {
    let mut state =
        Rc::unwrap_or_clone(incoming.pop().expect("a reachable block has a predecessor"));
    let mut choices: FxHashMap<SmallVec<[Term; 4]>, Term> = FxHashMap::default();
    for (slot, value) in state.values.iter_mut().enumerate() {
        if incoming.iter().any(|other| other.values[slot] != *value) {
            let options = incoming.iter().map(|other| other.values[slot]).chain([*value]).collect();
            *value = *choices.entry(options).or_insert_with_key(|options| terms.choice(options));
        }
    }
    for other in &incoming {
        unite(&mut state.differing, &other.differing);
    }
    state
}

fn unite(set: &mut Vec<Unit>, more: &[Unit]) -> bool {
    let before = set.len();
    set.extend(more);
    set.sort_unstable();
    set.dedup();
    set.len() > before
}

/// What is assumed at the head of one loop.
#[derive(Default)]
pub struct Head {
    /// For each slot, 0 if it keeps its value, else its class.
    classes: Vec<u16>,
    differing: Vec<Unit>,
    /// The values that the current run gave the slots.
    assumed: Vec<Term>,
    /// Finer classes that the current run calls for.
    refined: Option<Vec<u16>>,
}

impl Head {
    /// Turns the state on entering the loop into the one on any trip. The slots in `conditions`
    /// hold 0 or 1.
    pub fn enter(&mut self, terms: &mut Terms, state: &mut State, conditions: [usize; 2]) {
        self.classes.resize(state.values.len(), 0);
        self.refined = None;
        let mut choices: FxHashMap<(Term, u16, bool), Term> = FxHashMap::default();
        for (slot, (value, &class)) in state.values.iter_mut().zip(&self.classes).enumerate() {
            if class != 0 {
                let condition = conditions.contains(&slot);
                let options: &[Term] = if condition { &[Term::ZERO, Term::ONE] } else { &[] };
                *value = *choices
                    .entry((*value, class, condition))
                    .or_insert_with(|| terms.choice(options));
            }
        }
        unite(&mut state.differing, &self.differing);
        self.differing.clone_from(&state.differing);
        self.assumed.clone_from(&state.values);
    }

    /// Takes in the state on a back edge. True if a register changes that was assumed not to.
    pub fn come_back(&mut self, state: &State) -> bool {
        let mut broken = unite(&mut self.differing, &state.differing);
        let mut agreed: FxHashMap<Term, Term> = FxHashMap::default();
        let mut splits = false;
        for (class, (&assumed, &value)) in
            self.classes.iter_mut().zip(self.assumed.iter().zip(&state.values))
        {
            if *class != 0 {
                splits |= *agreed.entry(assumed).or_insert(value) != value;
            } else if value != assumed {
                (*class, broken) = (1, true);
            }
        }
        if splits {
            let mut numbers: FxHashMap<(u16, Term, Term), u16> = FxHashMap::default();
            let classes = self.refined.get_or_insert_with(|| self.classes.clone());
            for (slot, class) in classes.iter_mut().enumerate().filter(|(_, class)| **class != 0) {
                let next = numbers.len() as u16 + 1;
                *class = *numbers
                    .entry((*class, self.assumed[slot], state.values[slot]))
                    .or_insert(next);
            }
        }
        broken
    }

    /// Splits the classes that the run showed to disagree. True if there were any.
    ///
    /// This waits for a run in which no register changed unexpectedly. Before that, values are
    /// mostly the constants of a first trip, on which equal sums may simplify apart.
    pub fn split(&mut self) -> bool {
        self.refined.take().map(|classes| self.classes = classes).is_some()
    }
}
