//! What an instruction adds to the counters that waits look at.
//!
//! This follows `updateEventWaitcntAfter` in LLVM's `SIInsertWaitcnts`.

use super::code::Step;
use crate::isa::{Counter, Details, ExportTarget, Generation, Traits};

/// A sort of work that a counter counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Event {
    Load,
    Sample,
    Bvh,
    /// It counts as a load, and owns no register.
    Invalidate,
    /// `flat_*` counts twice, since its address may lie in memory or in LDS.
    FlatInMemory,
    FlatInLds,
    Store,
    Lds,
    Gds,
    /// A scalar load or a message. Its registers are the business of `memory::ScalarLoads`.
    Scalar,
    ExportPosition,
    ExportParameter,
    ExportOther,
    /// GDS, and on gfx6 a store, reads its data as late as an export does.
    LateData,
    LdsDirect,
    /// The pipes of the vector unit, in expert scheduling mode.
    Valu,
    DoubleValu,
    Transcendental,
    Matrix,
    /// The reading of sources, in expert scheduling mode.
    LdsSource,
    FlatSource,
    BufferSource,
}

impl Event {
    pub const ALL: [Event; 22] = [
        Event::Load,
        Event::Sample,
        Event::Bvh,
        Event::Invalidate,
        Event::FlatInMemory,
        Event::FlatInLds,
        Event::Store,
        Event::Lds,
        Event::Gds,
        Event::Scalar,
        Event::ExportPosition,
        Event::ExportParameter,
        Event::ExportOther,
        Event::LateData,
        Event::LdsDirect,
        Event::Valu,
        Event::DoubleValu,
        Event::Transcendental,
        Event::Matrix,
        Event::LdsSource,
        Event::FlatSource,
        Event::BufferSource,
    ];

    pub fn counter(self, generation: Generation) -> Counter {
        let is_split = generation >= Generation::Gfx12;
        match self {
            Event::Sample if is_split => Counter::Sample,
            Event::Bvh if is_split => Counter::Bvh,
            Event::Store if generation >= Generation::Gfx101 => Counter::Store,
            Event::Load
            | Event::Sample
            | Event::Bvh
            | Event::Invalidate
            | Event::FlatInMemory
            | Event::Store => Counter::Load,
            Event::Scalar if is_split => Counter::Scalar,
            Event::FlatInLds | Event::Lds | Event::Gds | Event::Scalar => Counter::Lds,
            Event::ExportPosition
            | Event::ExportParameter
            | Event::ExportOther
            | Event::LateData
            | Event::LdsDirect => Counter::Export,
            Event::Valu | Event::DoubleValu | Event::Transcendental | Event::Matrix => {
                Counter::Valu
            }
            Event::LdsSource | Event::FlatSource | Event::BufferSource => Counter::Source,
        }
    }

    /// Before gfx9 `flat_*` is also the way to global memory, and then needs no wait for LDS.
    pub fn may_need_no_wait(self, generation: Generation) -> bool {
        self == Event::FlatInLds && generation < Generation::Gfx9
    }

    pub fn is_valu(self) -> bool {
        matches!(self, Event::Valu | Event::DoubleValu | Event::Transcendental | Event::Matrix)
    }

    /// Events of one queue finish in the order of their issue, so that a count says which have.
    /// The queue is named by one of its events. `None` if these finish in any order.
    pub fn queue(self, generation: Generation) -> Option<Event> {
        match self {
            Event::Scalar => None,
            Event::FlatInLds if generation < Generation::Gfx101 => None,
            Event::FlatInLds => Some(Event::Lds),
            Event::DoubleValu => Some(Event::Valu),
            _ if self.counter(generation) == Counter::Load => Some(Event::Load),
            _ => Some(self),
        }
    }

    /// Whether LLVM trusts no count but 0 for an event like this while `other` is under way.
    pub fn is_upset_by(self, other: Event, generation: Generation) -> bool {
        // Before gfx10 a `flat_*` may leave either counter early.
        let is_early = |event: Event| {
            generation < Generation::Gfx101
                && matches!(event, Event::FlatInMemory | Event::FlatInLds)
        };
        let is_double = |event: Event| event == Event::DoubleValu;
        self.counter(generation) == other.counter(generation)
            && (self.queue(generation) != other.queue(generation)
                || is_early(other)
                || is_double(self) != is_double(other))
    }

    /// The event by which a memory instruction or a message finishes, if a counter counts it.
    pub fn completion(step: Step) -> Option<Event> {
        let inst = step.inst;
        if step.is(Traits::LATE_RESULT) || inst.has_detail(Details::SEND) {
            Some(Event::Scalar)
        } else if inst.has_detail(Details::UNCOUNTED) {
            None
        } else if step.is(Traits::GDS) {
            Some(Event::Gds)
        } else if step.is(Traits::DS) {
            Some(Event::Lds)
        } else if step.is(Traits::LDS_DIRECT) {
            Some(Event::LdsDirect)
        } else if step.is(Traits::EXPORT) {
            Some(match inst.export_target() {
                ExportTarget::Position => Event::ExportPosition,
                ExportTarget::Parameter => Event::ExportParameter,
                ExportTarget::Other => Event::ExportOther,
            })
        } else if step.is(Traits::VMEM) {
            Some(Event::vector_memory(step))
        } else {
            None
        }
    }

    fn vector_memory(step: Step) -> Event {
        let inst = step.inst;
        let returns = inst.operands.iter().any(|operand| operand.is_written());
        // A load to LDS names no result, and counts as a load all the same.
        let is_load = returns || !inst.op.timing.traits.contains(Traits::STORE);
        if inst.has_detail(Details::INVALIDATE) {
            Event::Invalidate
        } else if !is_load {
            Event::Store
        } else if inst.has_detail(Details::GENERIC_ADDRESS) {
            Event::FlatInMemory
        } else if inst.has_detail(Details::SAMPLE) {
            Event::Sample
        } else if inst.has_detail(Details::BVH) {
            Event::Bvh
        } else {
            Event::Load
        }
    }

    /// The event that an instruction is in expert scheduling mode, besides its completion.
    pub fn in_expert_mode(step: Step) -> Option<Event> {
        if step.is(Traits::WMMA) {
            Some(Event::Matrix)
        } else if step.is(Traits::TRANS) {
            Some(Event::Transcendental)
        } else if step.is(Traits::VALU) && step.inst.has_detail(Details::DOUBLE) {
            Some(Event::DoubleValu)
        } else if step.is(Traits::VALU) {
            Some(Event::Valu)
        } else if step.is(Traits::FLAT) {
            Some(Event::FlatSource)
        } else if step.is(Traits::DS) {
            Some(Event::LdsSource)
        } else if step.is(Traits::VMEM) {
            Some(Event::BufferSource)
        } else {
            None
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct EventSet(u32);

impl EventSet {
    pub fn insert(&mut self, event: Event) {
        self.0 |= 1 << event as u32;
    }

    pub fn remove(&mut self, event: Event) {
        self.0 &= !(1 << event as u32);
    }

    pub fn iter(self) -> impl Iterator<Item = Event> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let event = *Event::ALL.get(rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(event)
        })
    }
}

impl std::ops::BitOrAssign for EventSet {
    fn bitor_assign(&mut self, other: EventSet) {
        self.0 |= other.0;
    }
}
