//! Checks one small edit at a time, at a cost that does not grow with the function.

use std::ops::RangeInclusive;

use super::code::{HazardCode, traits_by_id};
use super::context::Context;
use super::finding::{Allowed, merge_alike};
use super::track::{Tracker, trackers};
use super::walk::{WalkBudget, Walker, present_traits};
use super::{Cure, Hazard, Rule, adjacent, find_local};
use crate::cfg::{Code, CodeEdit, InstId, Place};
use crate::isa::{Inst, RegSet, Target, Traits, UnitSet};

/// Each edited instruction adds this much to the budget of steps, so that edits with short effects
/// can still be checked once others have used up the function's share.
const STEPS_PER_EDIT: usize = 512;

/// The registers that the function's own memory instructions hold at some place.
#[derive(Clone, Debug, Default)]
pub struct Reserved {
    /// Results that have not landed: neither to be read nor written.
    pub results: RegSet,
    /// Sources that are still to be read: not to be written.
    pub sources: RegSet,
}

/// Follows a [`Code`] through its edits. After [`Monitor::check`] comes [`Monitor::commit`] or
/// [`Monitor::discard`], as the code's edits are committed or rolled back, or more edits and
/// another check.
pub struct Monitor {
    context: Context,
    /// By id.
    traits: Vec<Traits>,
    /// What `traits` held for the instructions that uncommitted edits have replaced.
    replaced_traits: Vec<(InstId, Traits)>,
    /// Every trait that some instruction has had.
    present: Traits,
    allowed: Allowed,
    walker: Walker,
    trackers: Vec<Box<dyn Tracker>>,
    budget: WalkBudget,
}

impl Monitor {
    /// Learns which hazards the input leaves unmet. No edit of `code` may have been committed.
    /// `kernel` says that the hardware starts the function.
    pub fn new(code: &Code, target: Target, kernel: bool) -> Monitor {
        if !code.pending().is_empty() {
            return Monitor::new(&Code::new(code.input), target, kernel);
        }
        let traits = traits_by_id(code.input);
        let context = Context::new(code.input, &traits, target, kernel);
        let input = HazardCode::new(code, &traits, &context);
        let mut found = find_local(input);
        let mut trackers = trackers(&context);
        for tracker in &mut trackers {
            tracker.solve(input, true, &mut found);
        }
        // If the input cannot be checked, then neither can the result.
        let is_unchecked = found.iter().any(|hazard| hazard.rule == Rule::Unchecked);
        Monitor {
            present: present_traits(input),
            allowed: Allowed::new(found, code.input.len()),
            budget: if is_unchecked {
                WalkBudget::NONE
            } else {
                WalkBudget::for_function(traits.len())
            },
            context,
            traits,
            replaced_traits: Vec::new(),
            walker: Walker::default(),
            trackers,
        }
    }

    /// The hazards that the pending edits of `code` add to those of the input, or make worse.
    /// [`Rule::Unchecked`] is among them if that cannot be found out.
    pub fn check(&mut self, code: &Code) -> Vec<Hazard> {
        self.discard();
        let unchecked = || vec![Hazard::new(Rule::Unchecked, None, UnitSet::ALL, Cure::None)];
        let Some(edited_traits) = self.note_traits(code) else { return unchecked() };
        self.budget.grant(STEPS_PER_EDIT * code.pending().len());

        let mut places: Vec<Place> =
            code.pending().iter().map(|edit| place_of(code, edit.id())).collect();
        places.sort_unstable_by_key(|&place| code.position_at(place));
        places.dedup();

        let edited = HazardCode::new(code, &self.traits, &self.context);
        let mut found = Vec::new();
        self.walker.check_around(edited, self.present, &places, &mut self.budget, &mut found);
        adjacent::check_around(edited, self.present, &places, &mut self.budget, &mut found);
        for tracker in &mut self.trackers {
            if edited_traits.intersects(tracker.concerns()) || code.redirected().next().is_some() {
                tracker.update(edited, &places, &mut self.budget, &mut found);
            }
        }
        if self.budget.is_spent() { unchecked() } else { self.only_new(code, found) }
    }

    /// Keeps the edits of the last check.
    pub fn commit(&mut self) {
        self.replaced_traits.clear();
        self.trackers.iter_mut().for_each(|tracker| tracker.commit());
    }

    /// Forgets them.
    pub fn discard(&mut self) {
        while let Some((id, traits)) = self.replaced_traits.pop() {
            self.traits[id.index()] = traits;
        }
        self.trackers.iter_mut().for_each(|tracker| tracker.discard());
    }

    /// Solves the rules that carry a state afresh, in code that has no pending edits, and gives
    /// the new hazards that this shows.
    ///
    /// Inside a loop, [`Monitor::check`] may go on believing a fact whose cause is gone. That makes
    /// it ask for padding that is no longer needed. It can also miss a need, in one case: on gfx12,
    /// once no VALU reads a pair of SGPRs, LLVM stops counting a SALU's read of it as a wait.
    pub fn settle(&mut self, code: &Code) -> Vec<Hazard> {
        let edited = HazardCode::new(code, &self.traits, &self.context);
        let mut found = Vec::new();
        for tracker in &mut self.trackers {
            tracker.solve(edited, true, &mut found);
        }
        self.only_new(code, found)
    }

    /// What memory instructions hold at a place, in code that has no unchecked edits.
    pub fn reserved(&self, code: &Code, place: Place) -> Reserved {
        let edited = HazardCode::new(code, &self.traits, &self.context);
        let mut reserved = Reserved::default();
        for tracker in &self.trackers {
            tracker.reserve(edited, place, &mut reserved);
        }
        reserved
    }

    /// Works out the traits of the new instructions, and gives those of all that came or went.
    /// `None` if one changes the context, and so what is asked of the whole function.
    fn note_traits(&mut self, code: &Code) -> Option<Traits> {
        self.traits.resize(code.id_count(), Traits::empty());
        let mut edited = Traits::empty();
        let mut context = self.context.clone();
        for &edit in code.pending() {
            let (id, inst) = (edit.id(), code.inst(edit.id()));
            if matches!(edit, CodeEdit::Removed(_)) {
                edited |= self.traits[id.index()];
                continue;
            }
            let traits = inst.traits();
            let old = std::mem::replace(&mut self.traits[id.index()], traits);
            self.replaced_traits.push((id, old));
            self.present |= traits;
            edited |= old | traits;
            context.take_in(std::slice::from_ref::<Inst>(inst), &[traits]);
        }
        (context == self.context).then_some(edited)
    }

    fn only_new(&self, code: &Code, mut found: Vec<Hazard>) -> Vec<Hazard> {
        found.retain(|hazard| !self.allowed.covers(hazard, |id| origin(code, id)));
        merge_alike(&mut found);
        found
    }
}

/// Just before an instruction, or where it stood if it is removed.
fn place_of(code: &Code, id: InstId) -> Place {
    if !code.is_removed(id) {
        return Place::Before(id);
    }
    // A removed instruction keeps its links, which may lead to others that were removed later.
    let block = code.block(id);
    let next = match code.before(id).find(|&id| !code.is_removed(id)) {
        Some(above) => code.next(above),
        None => code.first(block),
    };
    next.map_or(Place::End(block), Place::Before)
}

/// The indices of the input that an instruction, or the end of the text, may stand for: a new one
/// stands for any between its nearest neighbours from the input.
pub(super) fn origin(code: &Code, id: Option<InstId>) -> RangeInclusive<usize> {
    let length = code.input.len();
    let Some(id) = id else { return length..=length };
    if id.index() < length {
        return id.index()..=id.index();
    }
    let block = code.flow.range(code.block(id));
    let above = code.before(id).map(InstId::index).find(|&index| index < length);
    let below = code.after(id).map(InstId::index).find(|&index| index < length);
    above.map_or(block.start, |index| index + 1)..=below.unwrap_or(block.end)
}
