//! Chooses scalar registers again, starting from the input's own choice.
//!
//! Values that must move together form a *group*: those that meet in a phi, the halves of a tuple,
//! and the two sides of a tied operand. A group can be shifted by a number of units if every one of
//! its values finds its new unit free, or holding the same term, for as long as it lives.

mod coalesce;
mod groups;
mod hoist;
mod keep;
mod pack;

pub use coalesce::run as coalesce;
pub use hoist::run as hoist;
pub use keep::run as keep;
pub use pack::run as pack;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::algebra::Term;
use crate::analysis::{Ranges, Span, View};
use crate::edit::{Batch, Change};
use crate::ir::{Use, ValueId};
use crate::isa::{Inst, Reg, Unit, UnitSet, Value};
use groups::{GroupId, Groups};

/// A claim on a unit for some time. It may share the unit with values of the same term.
#[derive(Clone, Copy)]
pub struct Claim {
    pub unit: Unit,
    pub span: Span,
    pub term: Option<Term>,
}

/// Shifts and further claims that are to be made together.
#[derive(Clone, Default)]
pub struct Plan {
    shifts: SmallVec<[(GroupId, i16); 2]>,
    claims: Vec<Claim>,
}

impl Plan {
    fn shift_of(&self, group: GroupId) -> i16 {
        self.shifts.iter().find(|shift| shift.0 == group).map_or(0, |shift| shift.1)
    }
}

/// Why a claim fails.
enum Obstacle {
    Group(GroupId),
    Other,
}

/// What renaming needs to know of a view. The passes share it, and work it out when one needs it.
#[derive(Default)]
pub struct Layout {
    groups: OnceCell<Groups>,
    lives: OnceCell<Lives>,
}

struct Lives {
    ranges: Ranges,
    /// The spans of the values that can move, in the order of the values.
    spans: Vec<(ValueId, Span)>,
}

impl Layout {
    fn groups(&self, view: &View) -> &Groups {
        self.groups.get_or_init(|| Groups::new(view))
    }

    fn lives(&self, view: &View) -> &Lives {
        self.lives.get_or_init(|| {
            let (groups, ranges) = (self.groups(view), Ranges::new(view));
            let taken = (view.graph.units - UnitSet::EXEC).iter().flat_map(|unit| ranges.of(unit));
            let mut spans: Vec<_> = taken
                .filter_map(|&(span, value)| {
                    Some((value.filter(|&value| groups.is_movable(groups.of(value)))?, span))
                })
                .collect();
            spans.sort_unstable();
            Lives { ranges, spans }
        })
    }
}

pub struct Renamer<'a> {
    view: &'a View<'a>,
    groups: &'a Groups,
    lives: &'a Lives,
    /// By unit, the claims of this batch: the last time and the term, by the first. They do not
    /// overlap.
    claimed: Vec<BTreeMap<u32, (u32, Option<Term>)>>,
    /// The groups that this batch has shifted, or that must stay where it found them.
    settled: FxHashMap<GroupId, i16>,
}

fn shifted(unit: Unit, shift: i16) -> Option<Unit> {
    unit.0.checked_add_signed(shift).map(Unit).filter(|unit| unit.is_scalar())
}

fn distance(from: Unit, to: Unit) -> i16 {
    to.0 as i16 - from.0 as i16
}

impl<'a> Renamer<'a> {
    pub fn new(view: &'a View<'a>, layout: &'a Layout) -> Renamer<'a> {
        let claimed = vec![BTreeMap::new(); Unit::SCALARS];
        Renamer {
            view,
            groups: layout.groups(view),
            lives: layout.lives(view),
            claimed,
            settled: FxHashMap::default(),
        }
    }

    fn spans(&self, value: ValueId) -> impl Iterator<Item = Span> {
        let spans = &self.lives.spans[self.lives.spans.partition_point(|span| span.0 < value)..];
        spans.iter().take_while(move |span| span.0 == value).map(|span| span.1)
    }

    /// The SGPRs that a value with no wish of its own may take.
    pub fn spare(&self) -> UnitSet {
        self.view.writable & self.view.target.sgprs()
    }

    fn unit(&self, value: ValueId) -> Unit {
        self.view.graph.def(value).unit
    }

    fn is_settled(&self, value: ValueId) -> bool {
        self.settled.contains_key(&self.groups.of(value))
    }

    /// Claims the units from `first` on for these values throughout the spans, if nothing stands in
    /// the way.
    fn hold(&self, plan: &mut Plan, first: Unit, values: &[ValueId], spans: &[Span]) -> bool {
        let parts = |&span| {
            (first.0..).zip(values).map(move |(unit, &value)| Claim {
                unit: Unit(unit),
                span,
                term: Some(self.view.term(value)),
            })
        };
        spans.iter().flat_map(parts).all(|claim| self.claim(plan, claim))
    }

    /// Adds a claim to the plan, if nothing stands in its way.
    pub fn claim(&self, plan: &mut Plan, claim: Claim) -> bool {
        let free = self.obstacle(plan, claim).is_none();
        plan.claims.extend(free.then_some(claim));
        free
    }

    fn obstacle(&self, plan: &Plan, Claim { unit, span, term }: Claim) -> Option<Obstacle> {
        let overlaps = |other: &Claim| {
            other.unit == unit && other.span.first <= span.last && span.first <= other.span.last
        };
        if !self.view.writable.contains(unit) {
            return Some(Obstacle::Other);
        }
        let earlier = self.claimed[unit.index()].range(..=span.last).rev().map(|other| other.1);
        if earlier
            .take_while(|other| other.0 >= span.first)
            .any(|other| term.is_none() || other.1 != term)
            || plan
                .claims
                .iter()
                .any(|other| overlaps(other) && (term.is_none() || other.term != term))
        {
            return Some(Obstacle::Other);
        }
        self.lives.ranges.during(unit, span).find_map(|value| {
            let Some(value) = value else { return Some(Obstacle::Other) };
            let group = self.groups.of(value);
            let has_left = plan.shift_of(group) != 0
                || self.settled.get(&group).is_some_and(|&shift| shift != 0);
            (!has_left && Some(self.view.term(value)) != term).then_some(Obstacle::Group(group))
        })
    }

    /// Adds the shift of a group to the plan, or leaves the plan as it was.
    fn shift(&self, plan: &mut Plan, group: GroupId, shift: i16) -> Result<(), Obstacle> {
        if self.settled.contains_key(&group) || plan.shifts.iter().any(|other| other.0 == group) {
            return Err(Obstacle::Other);
        }
        if shift != 0 && !self.groups.can_shift(group, shift) {
            return Err(Obstacle::Other);
        }
        plan.shifts.push((group, shift));
        let mut claims = vec![];
        for &value in self.groups.members(group).iter().filter(|_| shift != 0) {
            for span in self.spans(value) {
                let claim = shifted(self.unit(value), shift).map(|unit| Claim {
                    unit,
                    span,
                    term: Some(self.view.term(value)),
                });
                if let Some(obstacle) =
                    claim.map_or(Some(Obstacle::Other), |claim| self.obstacle(plan, claim))
                {
                    plan.shifts.pop();
                    return Err(obstacle);
                }
                claims.extend(claim);
            }
        }
        plan.claims.extend(claims);
        Ok(())
    }

    /// The shifts that take all of a group into `units`, the lowest first.
    fn places(&self, group: GroupId, units: UnitSet) -> impl Iterator<Item = i16> + use<> {
        let taken: UnitSet =
            self.groups.members(group).iter().map(|&value| self.unit(value)).collect();
        let lowest = taken.0.trailing_zeros() as u16;
        let fits =
            move |to: &Unit| taken.iter().all(|unit| units.contains(Unit(unit.0 - lowest + to.0)));
        units
            .iter()
            .filter(fits)
            .map(move |to| distance(Unit(lowest), to))
            .filter(|&shift| shift != 0)
    }

    /// The instructions that the plan's shifts change, with their new registers.
    fn rewrite(&self, plan: &Plan, batch: &Batch) -> Option<IndexMap<usize, Inst, FxBuildHasher>> {
        let graph = &self.view.graph;
        let mut operands: IndexMap<usize, SmallVec<[(usize, Value); 2]>, FxBuildHasher> =
            IndexMap::default();
        for &(group, shift) in plan.shifts.iter().filter(|shift| shift.1 != 0) {
            for &value in self.groups.members(group) {
                let reads = graph.uses(value).filter_map(|how| match how {
                    Use::Operand(at, index) => Some((at as usize, usize::from(index))),
                    _ => None,
                });
                for (at, index) in reads.chain(groups::written_operand(self.view, value)) {
                    let reg = self.view.insts[at].operands[index].reg()?;
                    operands
                        .entry(at)
                        .or_default()
                        .push((index, Value::Reg(Reg::new(shifted(reg.first, shift)?, reg.count))));
                }
            }
        }
        operands
            .into_iter()
            .map(|(at, changes)| Some((at, batch.current(at)?.with(self.view.target, &changes)?)))
            .collect()
    }

    /// Proposes the changes and, if the gate takes them, makes the plan's claims stand.
    pub fn propose(
        &mut self,
        batch: &mut Batch,
        key: usize,
        plan: Plan,
        changes: Vec<Change>,
    ) -> bool {
        if !batch.propose(key, changes) {
            return false;
        }
        self.settled.extend(plan.shifts);
        for Claim { unit, mut span, term } in plan.claims {
            let claimed = &mut self.claimed[unit.index()];
            while let Some((&first, &(last, _))) =
                claimed.range(..=span.last).next_back().filter(|other| other.1.0 >= span.first)
            {
                claimed.remove(&first);
                span = Span { first: span.first.min(first), last: span.last.max(last) };
            }
            claimed.insert(span.first, (span.last, term));
        }
        true
    }
}
