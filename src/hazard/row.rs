//! How a rule that counts a distance is written down.

use std::ops::RangeInclusive;

use super::code::{Step, vector_of};
use super::context::{Context, RuleSet};
use super::{Cure, Rule};
use crate::isa::{
    AluWait, Class, Counter, Details, Format, Generation, Inst, Operand, Reg, Traits, UnitSet, Wait,
};

/// One rule: an instruction with a `then` trait must keep its distance from one with a `first`.
pub(super) struct RuleRow {
    pub rule: Rule,
    pub on: RangeInclusive<Generation>,
    pub first: Traits,
    pub then: Traits,
    pub clock: Clock,
    /// From this distance on, no pair needs more.
    pub window: u8,
    pub need: fn(&InstPair) -> Need,
    /// `None` if it belongs to both sets of rules.
    pub only_in: Option<RuleSet>,
}

impl RuleRow {
    pub const fn only(self, rules: RuleSet) -> RuleRow {
        RuleRow { only_in: Some(rules), ..self }
    }
}

/// A [`RuleRow`]: `rule, generations, first traits => then traits, window clock, need`.
macro_rules! row {
    (
        $rule:ident, $on:expr, $($first:ident)|+ => $($then:ident)|+,
        $window:literal $clock:ident, $need:expr
    ) => {
        RuleRow {
            rule: Rule::$rule,
            on: $on,
            first: Traits::empty()$(.union(Traits::$first))+,
            then: Traits::empty()$(.union(Traits::$then))+,
            clock: Clock::$clock,
            window: $window,
            need: $need,
            only_in: None,
        }
    };
}
pub(super) use row;

/// The distance that a pair needs.
#[derive(Clone, Copy, Default)]
pub(super) struct Need {
    pub distance: u8,
    /// The scalar units that are the reason.
    pub units: UnitSet,
}

impl Need {
    pub fn always(distance: u8) -> Need {
        Need::when(true, distance)
    }

    pub fn when(is_linked: bool, distance: u8) -> Need {
        Need { distance: if is_linked { distance } else { 0 }, units: UnitSet::EMPTY }
    }

    /// For a pair that these scalar units link, if there are any.
    pub fn through(units: UnitSet, distance: u8) -> Need {
        Need { units, ..Need::when(!units.is_empty(), distance) }
    }
}

/// What a distance is counted in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Clock {
    WaitStates,
    /// Wait states, until a VALU or a wait for memory.
    IdleWaitStates,
    /// Not delay hints, which the sequencer folds into the next instruction.
    Instructions,
    Valus,
    /// Not `v_nop`, which never reaches the vector unit.
    WorkingValus,
    /// VALUs, until memory or a wait drains them.
    ValusInFlight,
    /// Any SALU that computes, or a wait for scalar loads, closes the window.
    UntilSalu,
    /// Any VALU, or a wait for memory to read its sources, closes the window.
    UntilValu,
    /// Writes of scalar registers, `scc` among them, until a wait for them all.
    ScalarWrites,
}

impl Clock {
    const CLOSES: u8 = u8::MAX;
    const SCALAR_WAIT: AluWait = AluWait::SA_SDST.and(AluWait::VA_SDST);

    /// What an instruction adds to the distance. That does not depend on the distance so far, so a
    /// window can be measured from either end.
    pub fn ticks(self, step: Step, generation: Generation) -> u8 {
        let inst = step.inst;
        let waits_for = |need| step.is(Traits::WAIT_ALU) && AluWait::of(inst).meets(need);
        let drains = |counter| step.is(Traits::WAIT) && Wait::of(inst, generation).drains(counter);
        let counts = match self {
            Clock::IdleWaitStates if step.is(Traits::VALU | Traits::WAIT) => return Clock::CLOSES,
            Clock::WaitStates | Clock::IdleWaitStates if step.is(Traits::NOP) => {
                return inst.nop_wait_states(generation);
            }
            Clock::WaitStates | Clock::IdleWaitStates => !step.is(Traits::LABEL),
            Clock::Instructions => !matches!(inst.class(), Class::Label | Class::Delay),
            Clock::ValusInFlight if step.is(Traits::MEMORY) || waits_for(AluWait::VA_VDST) => {
                return Clock::CLOSES;
            }
            Clock::Valus | Clock::ValusInFlight => step.is(Traits::VALU),
            Clock::WorkingValus => step.is(Traits::VALU) && !step.is(Traits::V_NOP),
            Clock::UntilSalu if step.is(Traits::WAIT) => drains(Counter::Scalar),
            Clock::UntilSalu => {
                step.is(Traits::SALU)
                    && inst.op.format != Format::Sopp
                    && !inst.has_detail(Details::VERSION)
            }
            Clock::UntilValu => {
                step.is(Traits::VALU | Traits::EXPORT) || waits_for(AluWait::VM_VSRC)
            }
            Clock::ScalarWrites if waits_for(Clock::SCALAR_WAIT) => return Clock::CLOSES,
            Clock::ScalarWrites => step.is(Traits::SALU | Traits::VALU) && !inst.writes.is_empty(),
        };
        counts.into()
    }

    pub fn counts_jumps(self) -> bool {
        matches!(self, Clock::WaitStates | Clock::IdleWaitStates)
    }

    pub fn cure(self, shortfall: u8) -> Cure {
        match self {
            Clock::WaitStates | Clock::IdleWaitStates => Cure::WaitStates(shortfall),
            Clock::Instructions => Cure::Valus(1),
            Clock::Valus => Cure::Valus(shortfall),
            Clock::ValusInFlight => Cure::WaitAlu(AluWait::VA_VDST),
            Clock::UntilValu => Cure::WaitAlu(AluWait::VM_VSRC),
            Clock::ScalarWrites => Cure::WaitAlu(Clock::SCALAR_WAIT),
            Clock::WorkingValus | Clock::UntilSalu => Cure::None,
        }
    }
}

/// One end of a window. Code that we cannot see has no `inst`, and has every trait at once.
#[derive(Clone, Copy)]
pub(super) struct WindowEnd<'a> {
    pub inst: Option<&'a Inst>,
    traits: Traits,
}

/// Picks operands by their place and role.
pub(super) type Pick = fn(usize, &Operand) -> bool;
pub(super) const READ: Pick = |_, operand| operand.is_read();
pub(super) const WRITTEN: Pick = |_, operand| operand.is_written();
pub(super) const ANY: Pick = |_, _| true;

impl<'a> WindowEnd<'a> {
    pub const UNSEEN: WindowEnd<'static> = WindowEnd { inst: None, traits: Traits::all() };

    pub fn at(step: Step<'a>) -> WindowEnd<'a> {
        if step.is(Traits::OPAQUE) {
            WindowEnd::UNSEEN
        } else {
            WindowEnd { inst: Some(step.inst), traits: step.traits }
        }
    }

    pub fn is_seen(self) -> bool {
        self.inst.is_some()
    }

    /// Whether it may have one of these traits.
    pub fn may_be(self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    /// Whether it is known to have one of them.
    pub fn is(self, traits: Traits) -> bool {
        self.is_seen() && self.may_be(traits)
    }

    /// Whether `test` may hold of it.
    pub fn may(self, test: impl Fn(&Inst) -> bool) -> bool {
        self.inst.is_none_or(test)
    }

    /// The scalar units that `of` gives, or all that unseen code may touch.
    pub fn units(self, of: impl Fn(&Inst) -> UnitSet) -> UnitSet {
        self.inst.map_or(UnitSet::ALL, of) - UnitSet::SCC
    }

    pub fn reads(self) -> UnitSet {
        self.units(|inst| inst.reads)
    }

    pub fn writes(self) -> UnitSet {
        self.units(|inst| inst.writes)
    }

    /// Whether `test` holds of one of the picked vector registers. It gets `None` for "any".
    fn any_vector(self, pick: Pick, test: impl Fn(Option<Reg>) -> bool) -> bool {
        let Some(inst) = self.inst else { return test(None) };
        inst.operands.iter().enumerate().any(|(place, operand)| {
            pick(place, operand) && vector_of(operand).is_some_and(|reg| test(Some(reg)))
        })
    }
}

/// The two ends of a window.
pub(super) struct InstPair<'a> {
    pub context: &'a Context,
    pub first: WindowEnd<'a>,
    pub then: WindowEnd<'a>,
    /// `first` is whatever ran before the function.
    pub from_entry: bool,
    pub between: Between,
}

/// What has happened between the two. Under the strict rules that is since the last label or
/// branch, and so on every path. Otherwise it is on the shortest.
#[derive(Clone, Copy, Default)]
pub(super) struct Between {
    /// What SALUs have written, if `first` is the entry or a call.
    pub replaced: UnitSet,
    pub transcendentals: u8,
    /// The result of the latest MFMA that overwrote some of that of `first`.
    pub accumulated: Option<Reg>,
    /// Those of all the instructions.
    pub traits: Traits,
    /// The way leads through no label or branch.
    pub is_straight: bool,
}

impl InstPair<'_> {
    pub fn generation(&self) -> Generation {
        self.context.generation()
    }

    pub fn is_strict(&self) -> bool {
        self.context.is_strict()
    }

    /// The scalar units that `first` wrote. Like LLVM, we let a later write hide none of a known
    /// instruction's.
    pub fn written(&self) -> UnitSet {
        self.first.writes() - self.between.replaced
    }

    /// Whether the picked operands of the two may share a vector register.
    pub fn share(&self, of_first: Pick, of_then: Pick) -> bool {
        self.first.any_vector(of_first, |one| {
            self.then.any_vector(of_then, |other| {
                one.zip(other).is_none_or(|(one, other)| one.overlaps(other))
            })
        })
    }
}
