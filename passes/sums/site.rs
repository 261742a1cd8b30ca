//! Finds the place for a sum's new code, and what it replaces there.

use std::collections::BinaryHeap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::program::{Homes, Storage};
use super::stretch::Stretch;
use crate::algebra::{Item, Sum, Term, Terms};
use crate::cfg::{InstId, Place, Position};
use crate::edit::Editor;
use crate::ir::{Span, Ssa, Use, ValueId};
use crate::isa::Unit;

/// The words that go into a sum, other than constants.
pub type Leaves = IndexSet<Term, FxBuildHasher>;

pub fn leaves(terms: &Terms, sum: &Sum) -> Leaves {
    let mut leaves = Leaves::default();
    for &(item, _) in sum.columns.iter().flatten() {
        match item {
            Item::Constant(_) => {}
            Item::Word(word) => leaves.extend([word]),
            Item::Low(a, b) | Item::High(a, b) => leaves.extend([a, b]),
        }
    }
    leaves.retain(|&word| terms.bits(word).is_none());
    leaves
}

/// A result of the old code that something else still reads.
pub struct Output {
    pub value: ValueId,
    pub column: usize,
}

/// The old code without a web, and the place where the new code will be.
pub struct Site<'s> {
    pub stretch: &'s Stretch,
    /// The new code goes just before this instruction.
    place: Option<InstId>,
    pub position: Position,
    /// The web's instructions, the last first.
    pub dead: IndexSet<InstId, FxBuildHasher>,
    pub outputs: Vec<Output>,
}

impl<'s> Site<'s> {
    /// With all of the web that could go, wherever the new code is.
    pub fn whole(ssa: &Ssa, stretch: &'s Stretch, sum: &Sum, leaves: &Leaves) -> Site<'s> {
        Site::new(ssa, stretch, sum, leaves, None)
    }

    pub fn before(
        ssa: &Ssa,
        stretch: &'s Stretch,
        sum: &Sum,
        leaves: &Leaves,
        place: InstId,
    ) -> Site<'s> {
        Site::new(ssa, stretch, sum, leaves, Some(place))
    }

    /// Takes out the makers of the sum's words, where all their readers come after the place, and
    /// whatever only they needed.
    fn new(
        ssa: &Ssa,
        stretch: &'s Stretch,
        sum: &Sum,
        leaves: &Leaves,
        place: Option<InstId>,
    ) -> Site<'s> {
        let position = place.map_or(stretch.span.first, |id| ssa.code.position(id));
        let mut site =
            Site { stretch, place, position, dead: IndexSet::default(), outputs: vec![] };
        let mut columns = FxHashMap::default();
        for (column, words) in sum.words.iter().enumerate() {
            columns.extend(words.iter().map(|&word| (word, column)));
        }
        let maker = |value| stretch.maker(ssa, value).map(|id| (ssa.code.position(id), id));
        let values = columns.keys().flat_map(|&word| stretch.values_of(ssa, word));
        let mut makers: BinaryHeap<_> = values.filter_map(maker).collect();
        let mut previous = None;
        while let Some((_, id)) = makers.pop() {
            let is_detour = stretch.storage == Storage::Scalar
                && (ssa.reads_first_lane(ssa.inst(id)) || ssa.computes_lanes(ssa.inst(id)));
            if previous.replace(id) == Some(id) || !(stretch.computes(ssa, id) || is_detour) {
                continue;
            }
            ssa.budget.spend(1);
            let mut words = ssa.graph.results(id).filter_map(|it| stretch.word_if_known(it));
            if words.any(|word| leaves.contains(&word) && !stretch.takes(ssa, id, word)) {
                continue;
            }
            let read = ssa.graph.results(id).filter(|&it| site.readers(ssa, it).next().is_some());
            let outputs = read.map(|value| site.as_output(ssa, value, &columns));
            if let Some(outputs) = outputs.collect::<Option<Vec<_>>>() {
                site.outputs.extend(outputs);
                site.dead.insert(id);
                let inputs = ssa.graph.inputs(id).filter(|input| input.is_read());
                makers.extend(inputs.filter_map(|input| maker(input.value)));
            }
        }
        site.outputs.reverse();
        site
    }

    /// A value as one that the new code will make, if it can in time for all its readers.
    fn as_output(
        &self,
        ssa: &Ssa,
        value: ValueId,
        columns: &FxHashMap<Term, usize>,
    ) -> Option<Output> {
        let unit = ssa.unit(value);
        let column = *columns.get(&self.stretch.word_if_known(value)?)?;
        let is_output = unit.is_scalar() == (self.stretch.storage == Storage::Scalar)
            && unit != Unit::SCC
            && self.read_positions(ssa, value).all(|position| position >= self.position);
        is_output.then_some(Output { value, column })
    }

    pub fn place(&self) -> Place {
        Place::Before(self.place.expect("only the whole site has no place"))
    }

    /// The uses of a value that stay.
    pub fn readers(&self, ssa: &Ssa, value: ValueId) -> impl Iterator<Item = Use> {
        let uses = self.stretch.uses(ssa, value);
        uses.filter(|found| found.inst().is_none_or(|id| !self.dead.contains(&id)))
    }

    /// Where those in the stretch are.
    pub fn read_positions(&self, ssa: &Ssa, value: ValueId) -> impl Iterator<Item = Position> {
        let users = self.readers(ssa, value).filter_map(|found| self.stretch.user(ssa, found));
        users.map(|id| ssa.code.position(id))
    }

    fn is_dead(&self, ssa: &Ssa, value: ValueId) -> bool {
        ssa.maker(value).is_some_and(|maker| self.dead.contains(&maker))
    }

    /// Whether a unit can hold a new value from `first` to `last`, once the web is gone.
    pub fn is_free(&self, editor: &Editor, unit: Unit, span: Span) -> bool {
        let ssa = &editor.ssa;
        let goes_away = |value| {
            let is_older = || {
                self.stretch.maker(ssa, value).is_none_or(|it| ssa.code.position(it) < span.first)
            };
            let outlives = || {
                let at_end = ssa.ranges.live_at(unit, self.stretch.span.last.next());
                at_end.is_some_and(|segment| segment.value == value)
            };
            self.is_dead(ssa, value)
                || is_older()
                    && !outlives()
                    && self.read_positions(ssa, value).all(|position| position < span.first)
        };
        editor.obstacle(unit, &[span], goes_away).is_none()
    }

    /// The instructions of the web whose place the new code may take: as early as its inputs
    /// allow, as late as its first reader allows, and last of all.
    pub fn places(&self, editor: &Editor, leaves: &Leaves) -> Vec<InstId> {
        let ssa = &editor.ssa;
        let inputs = leaves.iter().map(|&leaf| self.stretch.first_value_of(ssa, leaf));
        let Some(inputs) = inputs.collect::<Option<Vec<ValueId>>>() else { return vec![] };
        let makers = inputs.iter().filter_map(|&value| self.stretch.maker(ssa, value));
        let last_made = makers.map(|id| ssa.code.position(id)).max();
        let read = self.outputs.iter().flat_map(|output| self.read_positions(ssa, output.value));
        let first_read = read.min();

        let mut possible: Vec<InstId> = self.dead.iter().rev().copied().collect();
        possible.retain(|&id| {
            let position = ssa.code.position(id);
            Some(position) > last_made
                && editor.may_insert(Place::Before(id))
                && self.is_free(editor, Unit::SCC, Span::at(position))
        });
        // The loads of the inputs have landed from some place on.
        let units: Vec<Unit> = inputs.iter().map(|&value| ssa.unit(value)).collect();
        let too_early = possible.partition_point(|&id| {
            let in_flight = editor.reserved(Place::Before(id)).results;
            units.iter().any(|&unit| in_flight.contains(unit))
        });
        let possible = &possible[too_early..];
        let is_before_readers =
            |id: &&InstId| first_read.is_none_or(|first| editor.ssa.code.position(**id) < first);
        let places = [possible.first(), possible.iter().rfind(is_before_readers), possible.last()];
        let mut places: Vec<InstId> = places.into_iter().flatten().copied().collect();
        places.dedup();
        places
    }

    /// Where each input is at the new code's place. A scalar register is better than a vector one.
    pub fn homes(&self, editor: &Editor, leaves: &Leaves) -> Option<Homes> {
        let in_flight = editor.reserved(self.place()).results;
        let ssa = &editor.ssa;
        let is_there = |&value: &ValueId| {
            let unit = ssa.unit(value);
            let made = self.stretch.maker(ssa, value).map(|_| ssa.def_point(value).position);
            let since =
                Span { first: made.unwrap_or(self.stretch.span.first), last: self.position };
            let is_harmless = |other| other == value || self.is_dead(ssa, other);
            (ssa.readable().contains(unit) || !unit.is_scalar())
                && !in_flight.contains(unit)
                && !self.is_dead(ssa, value)
                && since.first <= since.last
                && ssa.ranges.during(unit, since).all(|segment| is_harmless(segment.value))
        };
        let home = |leaf| {
            let units = self.stretch.values_of(ssa, leaf).filter(is_there).map(|it| ssa.unit(it));
            units.min_by_key(|unit| !unit.is_scalar())
        };
        leaves.iter().map(|&leaf| Some((leaf, home(leaf)?))).collect()
    }
}
