//! Hardware hazards: the places where an instruction comes too soon after another.

use crate::isa::{Class, Flow, Format, Inst, Target, UnitSet};

/// What the hazard rules need to know of an opcode, worked out once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits;

impl Traits {
    pub fn of(_name: &str, _class: Class, _format: Format) -> Traits {
        Traits
    }
}

/// A row of the hazard tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {}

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

/// A need that the code does not meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hazard {
    pub rule: Rule,
    /// The instruction that opens the window, for the rules that count a distance.
    pub first: Option<usize>,
    /// The instruction at risk; the length of the list for the end of the text.
    pub then: usize,
    /// The scalar registers concerned, if the rule is about some.
    pub units: UnitSet,
    /// By how much the distance is too short; 1 for the rules that count none.
    pub shortfall: u8,
    pub cure: Cure,
}

/// Every unmet need of a function, in the order of `then`.
pub fn scan(_target: Target, _kernel: bool, _insts: &[&Inst], _flow: &Flow) -> Vec<Hazard> {
    todo!()
}

/// The hazards of `after` that `before` did not have, or had with a smaller shortfall or fewer
/// registers. `origin` gives, for an index of the later code, the earlier instructions that it
/// may stand for.
pub fn introduced(
    _before: &[Hazard],
    _after: &[Hazard],
    _origin: impl Fn(usize) -> std::ops::RangeInclusive<usize>,
) -> Vec<Hazard> {
    todo!()
}

/// For each instruction, and for the end of the text, the scalar units that memory instructions
/// hold just before it.
pub fn in_flight(_target: Target, _insts: &[&Inst], _flow: &Flow) -> Vec<InFlight> {
    todo!()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InFlight {
    /// Results that have not landed: neither to be read nor written.
    pub results: UnitSet,
    /// Sources that a replay may read again: not to be written.
    pub sources: UnitSet,
}

/// Makes the `s_delay_alu` hints of `after` describe what those of `before` did. `source` gives,
/// for each instruction of `after`, its index in `before` if it stays or is changed in place.
/// Returns the index in `after` and the new immediate of each hint that must change, 0 to drop it.
pub fn repair_delays(_before: &[&Inst], _after: &[&Inst], _source: &[Option<usize>]) -> Vec<(usize, u16)> {
    todo!()
}
