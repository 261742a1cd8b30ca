//! Hardware hazards: the places where an instruction comes too soon after another.
//!
//! [`scan`] lists what a function needs and does not have. An edit is safe if [`introduced`] finds
//! nothing in the later list that the earlier one lacks. The rules may therefore ask for too much,
//! which only costs edits, so long as one finding cannot hide another. Hence a rule that counts a
//! distance reports every pair of instructions, no finding is ever taken as cured, and what is
//! only supposed of unseen code is kept apart, by its [`Basis`], from what the code shows.

mod adjacent;
mod clause;
mod code;
mod delay;
mod forwarding;
mod kind;
mod matrix;
mod memory;
mod rule;
mod scalar;
#[cfg(test)]
mod tests;
mod track;
mod waits;
mod walk;
mod windows;

use std::ops::RangeInclusive;

use crate::isa::{Flow, Generation, Inst, Target, UnitSet};
use code::Code;
use kind::Kind;

pub use clause::clauses_kept;
pub use delay::{reconcile_delays, repair_delays, stale_delay};
pub use kind::Traits;
pub use memory::{InFlight, in_flight};
pub use rule::Rule;

/// What ends a hazard when it is put right before the instruction at risk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cure {
    /// This many more wait states.
    WaitStates(u8),
    /// `s_waitcnt_depctr` with this immediate.
    WaitAlu(u16),
    /// Nothing that the optimizer may insert.
    None,
}

/// What a finding rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// The instructions that it names, and the calling convention.
    Code,
    /// The worst that unknown instructions may have left behind.
    UnknownCode,
    /// The worst that the code before the entry, or a callee, may have left behind. An input that
    /// takes no such care of a register shows that none is needed, so each is reported only once.
    Outside,
}

/// A need that the code does not meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hazard {
    pub rule: Rule,
    pub basis: Basis,
    /// The instruction that opens the window, for the rules that count a distance. `None` for the
    /// other rules, and for a window that is open at the entry.
    pub first: Option<usize>,
    /// The instruction at risk; the length of the list for the end of the text.
    pub then: usize,
    /// The scalar registers concerned, if the rule is about some.
    pub units: UnitSet,
    /// By how much the distance is too short; 1 for the rules that count none.
    pub shortfall: u8,
    pub cure: Cure,
}

impl Hazard {
    /// A finding of a rule that counts no distance.
    fn new(rule: Rule, then: usize, units: UnitSet, cure: Cure) -> Hazard {
        Hazard { rule, basis: Basis::Code, first: None, then, units, shortfall: 1, cure }
    }

    fn key(&self) -> (Rule, Basis, Option<usize>, usize) {
        (self.rule, self.basis, self.first, self.then)
    }
}

/// Every unmet need of a function, in the order of `then`. `kernel` says that the hardware starts
/// the function, so that nothing ran before it.
pub fn scan(target: Target, kernel: bool, insts: &[&Inst], flow: &Flow) -> Vec<Hazard> {
    let code = Code::new(target, kernel, insts, flow);
    let mut found = Vec::new();
    walk::check(&code, &mut found);
    adjacent::check(&code, &mut found);
    track::check::<memory::Pending>(&code, &mut found);
    match target.generation {
        Generation::Gfx101 => track::check::<scalar::LateReads>(&code, &mut found),
        Generation::Gfx11 | Generation::Gfx115 if target.lanes == 64 => {
            track::check::<scalar::Masks>(&code, &mut found);
            track::check::<forwarding::RecentWrites>(&code, &mut found);
        }
        Generation::Gfx12 => track::check::<scalar::Pairs>(&code, &mut found),
        Generation::Gfx125 if code.has(Kind::VMEM | Kind::SMEM | Kind::UNKNOWN) => {
            track::check::<memory::Sources>(&code, &mut found);
        }
        _ => {}
    }

    // Several paths may lead to one finding: keep the worst of them.
    found.sort_unstable_by_key(|hazard| (hazard.then, hazard.key(), u8::MAX - hazard.shortfall));
    found.dedup_by(|other, kept| {
        let same = other.key() == kept.key();
        if same {
            kept.units |= other.units;
            if let (Cure::WaitAlu(one), Cure::WaitAlu(another)) = (kept.cure, other.cure) {
                kept.cure = Cure::WaitAlu(one & another);
            }
        }
        same
    });
    found
}

/// The hazards of `after` that `before` did not have, or had with a smaller shortfall or fewer
/// registers. `origin` gives, for an index of the later code, the earlier instructions that it
/// may stand for.
pub fn introduced(
    before: &[Hazard],
    after: &[Hazard],
    origin: impl Fn(usize) -> RangeInclusive<usize>,
) -> Vec<Hazard> {
    let mut known = before.to_vec();
    known.sort_unstable_by_key(Hazard::key);
    let is_new = |hazard: &&Hazard| {
        let anywhere = hazard.basis == Basis::Outside;
        // The wait for a mask write belongs to the write, whatever follows it.
        let thens = if anywhere || hazard.rule.follows_first() {
            0..=usize::MAX
        } else {
            origin(hazard.then)
        };
        let (low, high) = match hazard.first.map(&origin) {
            _ if anywhere => (None, Some(usize::MAX)),
            Some(firsts) => (Some(*firsts.start()), Some(*firsts.end())),
            None => (None, None),
        };
        let start = known
            .partition_point(|old| old.key() < (hazard.rule, hazard.basis, low, *thens.start()));
        let covered = known[start..]
            .iter()
            .take_while(|old| old.key() <= (hazard.rule, hazard.basis, high, *thens.end()))
            .filter(|old| thens.contains(&old.then) && old.shortfall >= hazard.shortfall)
            .map(|old| old.units)
            .reduce(|all, units| all | units);
        hazard.rule == Rule::Tangled || !covered.is_some_and(|units| units.covers(hazard.units))
    };
    after.iter().filter(is_new).copied().collect()
}
