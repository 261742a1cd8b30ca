//! Live ranges: for each unit, which value it must hold when.
//!
//! A value's range covers every path from its definition to its uses. One that is never read still
//! has the moment at which it is written, so the ranges show every write. After an edit a range
//! may be longer than it need be, and never shorter.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::ValueId;
use crate::cfg::Position;
use crate::isa::Unit;

/// A stretch of the text, both ends included. It may run through several blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub first: Position,
    pub last: Position,
}

impl Span {
    pub fn at(position: Position) -> Span {
        Span { first: position, last: position }
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    pub fn contains(self, position: Position) -> bool {
        self.overlaps(Span::at(position))
    }

    fn hull(self, other: Span) -> Span {
        Span { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    /// The same positions, in order and in as few spans as can be.
    pub fn merged(mut spans: Vec<Span>) -> Vec<Span> {
        spans.sort_unstable();
        spans.dedup_by(|next, kept| {
            let touches = next.first <= kept.last.next();
            if touches {
                *kept = kept.hull(*next);
            }
            touches
        });
        spans
    }
}

/// One piece of a value's range.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub span: Span,
    pub value: ValueId,
}

impl Segment {
    /// Segments that do not overlap, in order, with the neighbours of one value joined.
    pub(super) fn joined(mut segments: Vec<Segment>) -> Vec<Segment> {
        segments.sort_by_key(|segment| segment.span.first);
        segments.dedup_by(|next, kept| {
            let continues = next.value == kept.value && next.span.first == kept.span.last.next();
            if continues {
                kept.span.last = next.span.last;
            }
            continues
        });
        segments
    }
}

/// A segment without its first position, which is its key. Packed, as there is one for each write.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct SegmentTail {
    last: Position,
    value: ValueId,
}

fn segment((&first, tail): (&Position, &SegmentTail)) -> Segment {
    Segment { span: Span { first, last: tail.last }, value: tail.value }
}

/// What a unit's map had under a key before it was changed.
struct RangeUndo {
    unit: Unit,
    first: Position,
    tail: Option<SegmentTail>,
}

#[derive(Default)]
pub struct LiveRanges {
    /// By unit. The segments of one do not overlap.
    units: Vec<BTreeMap<Position, SegmentTail>>,
    /// For each value that has had several segments: a span around them all.
    hulls: FxHashMap<ValueId, Span>,
    journal: Vec<RangeUndo>,
}

impl LiveRanges {
    /// Gives a unit its first segments. `def_of` says where a value is defined.
    pub(super) fn fill(
        &mut self,
        unit: Unit,
        segments: Vec<Segment>,
        def_of: impl Fn(ValueId) -> Position,
    ) {
        let segments = Segment::joined(segments);
        for segment in &segments {
            self.note_spread(*segment, def_of(segment.value));
        }
        let entry = |Segment { span, value }| (span.first, SegmentTail { last: span.last, value });
        *self.map_mut(unit) = segments.into_iter().map(entry).collect();
    }

    fn note_spread(&mut self, Segment { span, value }: Segment, def: Position) {
        if !span.contains(def) {
            let hull = self.hulls.entry(value).or_insert(Span::at(def));
            *hull = hull.hull(span);
        }
    }

    /// The last segment of a unit that begins at or before a position.
    pub fn latest(&self, unit: Unit, position: Position) -> Option<Segment> {
        self.units.get(unit.index())?.range(..=position).next_back().map(segment)
    }

    /// The value that a unit must hold at a position.
    pub fn live_at(&self, unit: Unit, position: Position) -> Option<Segment> {
        self.latest(unit, position).filter(|segment| segment.span.last >= position)
    }

    /// The segments of a unit that overlap a span, the last first.
    pub fn during(&self, unit: Unit, span: Span) -> impl Iterator<Item = Segment> + use<'_> {
        let mut earlier = self.units.get(unit.index()).map(|map| map.range(..=span.last));
        std::iter::from_fn(move || earlier.as_mut()?.next_back().map(segment))
            .take_while(move |segment| segment.span.last >= span.first)
    }

    /// The range of a value that is defined in `unit` at `def`.
    pub(super) fn spans(
        &self,
        unit: Unit,
        value: ValueId,
        def: Position,
    ) -> impl Iterator<Item = Span> + use<'_> {
        let hull = self.hulls.get(&value).copied().unwrap_or(Span::at(def));
        self.during(unit, hull).filter(move |found| found.value == value).map(|found| found.span)
    }

    /// Adds a span, in which no other value is live, to the range of a value defined at `def`.
    pub(super) fn extend(
        &mut self,
        unit: Unit,
        Segment { mut span, value }: Segment,
        def: Position,
    ) {
        let around = Span { first: span.first.previous(), last: span.last.next() };
        let touching: smallvec::SmallVec<[Segment; 2]> =
            self.during(unit, around).filter(|other| other.value == value).collect();
        span = touching.iter().fold(span, |span, other| span.hull(other.span));
        for other in touching.iter().filter(|other| other.span.first != span.first) {
            self.remove(unit, other.span);
        }
        self.note_spread(Segment { span, value }, def);
        let tail = self.map_mut(unit).insert(span.first, SegmentTail { last: span.last, value });
        self.journal.push(RangeUndo { unit, first: span.first, tail });
    }

    /// Removes the segment that has this span.
    pub(super) fn remove(&mut self, unit: Unit, span: Span) {
        let tail = self.map_mut(unit).remove(&span.first);
        self.journal.push(RangeUndo { unit, first: span.first, tail });
    }

    fn map_mut(&mut self, unit: Unit) -> &mut BTreeMap<Position, SegmentTail> {
        if self.units.len() <= unit.index() {
            self.units.resize_with(unit.index() + 1, BTreeMap::new);
        }
        &mut self.units[unit.index()]
    }

    pub(super) fn commit(&mut self) {
        self.journal.clear();
    }

    pub(super) fn roll_back(&mut self) {
        while let Some(RangeUndo { unit, first, tail }) = self.journal.pop() {
            match tail {
                Some(tail) => self.units[unit.index()].insert(first, tail),
                None => self.units[unit.index()].remove(&first),
            };
        }
    }
}
