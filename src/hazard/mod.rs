//! Hardware hazards: the places where an instruction comes too soon after another.
//!
//! [`scan`] lists what a function needs and does not have. An edit is safe if it adds nothing to
//! that list and makes nothing in it worse. [`introduced`] decides that for two whole versions, and
//! a [`Monitor`] for one small edit, with the same rules.
//!
//! The rules may therefore ask for too much, which only costs edits, so long as one finding cannot
//! hide another. Hence a rule that counts a distance reports every pair of instructions, and what
//! is only supposed of unseen code is kept apart, by its [`Basis`], from what the code shows.
//!
//! [`audit`] applies the rules to one version for its author. There, asking for too much would be a
//! false alarm, so it can be held to [`RuleSet::Agreed`].
//!
//! There are three sorts of rule:
//! - Those that count a distance are the rows of `windows` and `matrix`, which `walk` follows.
//! - Those that carry a state are in `counters`, `memory`, `scalar`, `forwarding` and `unseen`,
//!   which `track` runs.
//! - Those about an instruction's very neighbours are in `adjacent`.

mod adjacent;
mod audit;
mod cause;
mod clause;
mod code;
mod context;
mod counters;
mod cure;
mod delay;
mod events;
mod finding;
mod forwarding;
mod matrix;
mod memory;
mod mfma;
mod monitor;
mod row;
mod rule;
mod scalar;
#[cfg(test)]
mod tests;
mod track;
mod unseen;
mod walk;
mod windows;

use std::ops::RangeInclusive;

use crate::cfg::{Code, InstId};
use crate::isa::{Inst, LaneOperation, Meaning, Reg, Target, Unit, UnitSet, Value};
use code::{HazardCode, traits_by_id};
use context::Context;
use finding::{Allowed, merge_alike};
use walk::{WalkBudget, Walker};

pub use audit::audit;
pub use clause::{clauses_kept, covered};
pub use context::{EntryKind, RuleSet};
pub use cure::{Cure, Padding};
pub use delay::{HintEdit, hint_edits, new_stalls, stalls_in};
pub use finding::{Basis, Hazard};
pub use monitor::{Monitor, Reserved};
pub use rule::Rule;

/// Every unmet need of a function, in the order of `then`. `kernel` says that the hardware starts
/// the function, so that nothing ran before it.
pub fn scan(insts: &[Inst], target: Target, kernel: bool) -> Vec<Hazard> {
    let code = Code::new(insts);
    let traits = traits_by_id(insts);
    let context = Context::new(insts, &traits, target, kernel);
    find_all(HazardCode::new(&code, &traits, &context))
}

/// What must come between a vector add that writes a carry and the next one, which reads it.
pub fn between_carries(target: Target) -> Cure {
    let link = |mask: Reg| {
        let (word, mask) = (Value::Reg(Reg::single(Unit::V0)), Value::Reg(mask));
        Inst::computing(target, Meaning::lanes(LaneOperation::Add), &[word, mask, word, word, mask])
    };
    let masks = [target.vcc(), Reg::new(Unit(0), target.mask_units())];
    let cures = masks.into_iter().filter_map(link).filter_map(|link| {
        let hazards = scan(&[link.clone(), link], target, true);
        hazards.iter().find(|hazard| hazard.then.is_some()).map(|hazard| hazard.cure)
    });
    cures.reduce(Cure::and).unwrap_or(Cure::None)
}

/// The hazards of `after` that `before` does not have, or has with a smaller shortfall or fewer
/// registers. `origin` gives, for an index of `after` or its length, the indices of `before` that
/// it may stand for.
pub fn introduced(
    [before, after]: [&[Inst]; 2],
    target: Target,
    kernel: bool,
    origin: impl Fn(usize) -> RangeInclusive<usize>,
) -> Vec<Hazard> {
    let later = Code::new(after);
    let later_traits = traits_by_id(after);
    let earlier_traits = traits_by_id(before);
    // One context for both, or an edit could change what is asked of code that it did not touch.
    let mut context = Context::new(before, &earlier_traits, target, kernel);
    context.take_in(after, &later_traits);

    let mut found = find_all(HazardCode::new(&later, &later_traits, &context));
    if !found.is_empty() {
        let earlier = Code::new(before);
        let known = find_all(HazardCode::new(&earlier, &earlier_traits, &context));
        let allowed = Allowed::new(known, before.len());
        let origin = |id: Option<InstId>| origin(id.map_or(after.len(), InstId::index));
        found.retain(|hazard| !allowed.covers(hazard, origin));
    }
    found
}

fn find_all(code: HazardCode) -> Vec<Hazard> {
    let mut found = find_local(code);
    for mut tracker in track::trackers(code.context) {
        tracker.solve(code, false, &mut found);
    }
    merge_alike(&mut found);
    found
}

/// The findings of the rules that carry no state, in code that has not been edited.
fn find_local(code: HazardCode) -> Vec<Hazard> {
    let mut found = Vec::new();
    let mut budget = WalkBudget::for_function(code.traits.len());
    Walker::default().check_all(code, &mut budget, &mut found);
    adjacent::check_all(code, &mut found);
    if budget.is_spent() {
        found.push(Hazard::new(Rule::Unchecked, None, UnitSet::ALL, Cure::None));
    }
    found
}
