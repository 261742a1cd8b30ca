//! When each scalar unit is taken, and by which value. A unit that is not taken, and that the
//! function may write, is free.

use std::ops::Range;

use super::View;
use crate::ir::{Holding, ValueId};
use crate::isa::{Class, Unit, UnitSet};

/// A stretch of the text, both ends included. Instruction `at` reads at time `2 at` and writes at
/// `2 at + 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub first: u32,
    pub last: u32,
}

impl Span {
    /// That of a value which is there before these instructions and still there after them.
    pub fn across(insts: &Range<usize>) -> Span {
        Span { first: (2 * insts.start as u32).saturating_sub(1), last: 2 * insts.end as u32 }
    }
}

pub struct Ranges {
    /// For each unit, in order. A value is `None` where it is the caller's or a load's.
    taken: Vec<Vec<(Span, Option<ValueId>)>>,
}

/// The spans that have begun and not ended.
struct Open {
    units: UnitSet,
    spans: [(u32, Option<ValueId>); Unit::SCALARS],
    ranges: Ranges,
}

impl Open {
    fn close(&mut self, units: UnitSet, last: u32) {
        for unit in (units & self.units).iter() {
            let (first, value) = self.spans[unit.index()];
            self.ranges.taken[unit.index()].push((Span { first, last }, value));
        }
        self.units -= units;
    }

    fn open(&mut self, units: UnitSet, first: u32, holding: &Holding) {
        (units - self.units)
            .iter()
            .for_each(|unit| self.spans[unit.index()] = (first, holding[unit.index()]));
        self.units |= units;
    }
}

impl Ranges {
    pub fn new(view: &View) -> Ranges {
        let ranges = Ranges { taken: vec![vec![]; Unit::SCALARS] };
        let mut open = Open { units: UnitSet::EMPTY, spans: [(0, None); Unit::SCALARS], ranges };
        let mut holding = [None; Unit::SCALARS];
        let of_interest = UnitSet::ALL - UnitSet::SCC;
        for block in view.flow.blocks().filter(|&block| view.flow.rank(block).is_some()) {
            let range = view.flow.range(block);
            let taken =
                |at| (view.live.within(view.flow, block, at) | view.reserved(at)) & of_interest;
            view.graph.enter(block, &mut holding);
            let start = 2 * range.start as u32;
            let named = (open.units & view.graph.units).iter();
            let others = named
                .filter(|unit| open.spans[unit.index()].1 != holding[unit.index()])
                .collect::<UnitSet>();
            open.close(others | (open.units - taken(range.start)), start.saturating_sub(1));
            open.open(taken(range.start), start, &holding);
            for at in range {
                let (inst, time, after) = (view.insts[at], 2 * at as u32, taken(at + 1));
                let written = (inst.writes | view.contract.may_write(inst)) & of_interest;
                if written.is_empty() && after == open.units {
                    continue;
                }
                // A vector instruction may take several passes, so its result must not replace a
                // source.
                let lingering = if inst.class() == Class::Vector {
                    inst.reads - written
                } else {
                    UnitSet::EMPTY
                };
                open.close(written | (open.units - after - lingering), time);
                view.graph.step(at, &mut holding);
                open.open(written | after, time + 1, &holding);
                open.close(open.units - after, time + 1);
            }
        }
        open.close(UnitSet::ALL, 2 * view.insts.len() as u32);
        open.ranges
    }

    pub fn of(&self, unit: Unit) -> &[(Span, Option<ValueId>)] {
        &self.taken[unit.index()]
    }

    /// What takes the unit at some time in the span.
    pub fn during(&self, unit: Unit, span: Span) -> impl Iterator<Item = Option<ValueId>> {
        let spans = self.of(unit);
        let from = spans.partition_point(|(other, _)| other.last < span.first);
        spans[from..]
            .iter()
            .take_while(move |(other, _)| other.first <= span.last)
            .map(|&(_, value)| value)
    }
}

/// The same times, in order and with no two spans overlapping.
pub fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_unstable();
    spans.dedup_by(|next, kept| {
        let overlaps = next.first <= kept.last;
        if overlaps {
            kept.last = kept.last.max(next.last);
        }
        overlaps
    });
    spans
}
