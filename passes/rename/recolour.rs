//! Finds registers below a limit for all webs, changing few of them.
//!
//! The webs above the limit are lifted. Each in turn takes the place where it is in the way of the
//! least, and lifts those. A web grows heavier each time it is lifted, so the search does not go
//! round in circles. Webs are looked at only when they are met.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::web::{OperandRef, Web};
use crate::cfg::InstId;
use crate::hazard::Hazard;
use crate::ir::{Budget, Ssa, ValueId};
use crate::isa::{Class, Extents, Inst, Reg, RegFile, Unit, Value};

/// A step is one look at a register or a conflict.
const MAX_STEPS: usize = 4_000_000;
/// How far above a hazard the memory instruction that owns its register is looked for.
const MAX_OWNER_DISTANCE: usize = 1024;

/// An index into [`Recolouring::webs`].
type WebId = usize;

/// A web may not be shifted by `distance` more than `other` is, which is never if it is `None`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Conflict {
    other: Option<WebId>,
    distance: i16,
}

struct Placement {
    web: Web,
    /// From its lowest unit to its highest, as they are in the code.
    hull: Reg,
    /// `None` while it is lifted.
    shift: Option<i16>,
    times_lifted: u32,
    conflicts: Vec<Conflict>,
    /// `conflicts` has those of the live ranges, and not only those that hazards have shown.
    knows_neighbours: bool,
}

pub struct Recolouring {
    named: Extents,
    goal: Extents,
    webs: Vec<Placement>,
    /// The values that have been met. `None` for those that cannot move.
    web_of_value: FxHashMap<ValueId, Option<WebId>>,
    web_of_operand: FxHashMap<OperandRef, WebId>,
    lifted: Vec<WebId>,
    budget: Budget,
}

impl Recolouring {
    /// `None` if a value above the `goal` cannot move.
    pub fn new(ssa: &Ssa, named: Extents, goal: Extents) -> Option<Recolouring> {
        let mut plan = Recolouring {
            named,
            goal,
            webs: Vec::new(),
            web_of_value: FxHashMap::default(),
            web_of_operand: FxHashMap::default(),
            lifted: Vec::new(),
            budget: Budget::new(MAX_STEPS),
        };
        for file in RegFile::ALL {
            let too_high: Vec<Unit> =
                file.first(named.get(file)).skip(goal.get(file) as usize).collect();
            let (Some(&first), Some(&last)) = (too_high.first(), too_high.last()) else { continue };
            if too_high.iter().any(|&unit| ssa.tracked.holds_spills(unit)) {
                return None;
            }
            for value in ssa.graph.values().filter(|&it| (first..=last).contains(&ssa.unit(it))) {
                if ssa.maker(value).is_some()
                    || ssa.graph.uses(value).any(|it| it.operand().is_some())
                {
                    let web = plan.web_of(ssa, value)?;
                    plan.lift(web);
                }
            }
        }
        Some(plan)
    }

    /// Places every lifted web, and gives the instructions that change.
    pub fn solve(&mut self, ssa: &Ssa) -> Option<IndexMap<InstId, Inst, FxBuildHasher>> {
        // Tuples are the hardest to place.
        while let Some(next) =
            (0..self.lifted.len()).max_by_key(|&it| self.webs[self.lifted[it]].hull.count)
        {
            let web = self.lifted.swap_remove(next);
            self.place(ssa, web)?;
        }
        let mut renamed = IndexMap::default();
        for moved in self.webs.iter().filter(|it| it.shift != Some(0)) {
            for &OperandRef { id, .. } in &moved.web.operands {
                renamed.insert(id, ssa.inst(id).with(ssa.target, &self.new_operands(ssa, id)?)?);
            }
        }
        Some(renamed)
    }

    fn web_of(&mut self, ssa: &Ssa, value: ValueId) -> Option<WebId> {
        if let Some(&known) = self.web_of_value.get(&value) {
            return known;
        }
        let mut web = Web::seed(value);
        let is_movable = web.grow(ssa, usize::MAX, &self.budget).is_some();
        let id = is_movable.then_some(self.webs.len());
        self.web_of_value.extend(web.values.iter().map(|&value| (value, id)));
        let id = id?;
        self.web_of_operand.extend(web.operands.iter().map(|&operand| (operand, id)));
        let units = web.units(ssa);
        let (first, last) = (units.iter().next()?, units.iter().last()?);
        self.webs.push(Placement {
            web,
            hull: Reg::new(first, (last.0 - first.0 + 1).min(u8::MAX.into()) as u8),
            shift: Some(0),
            times_lifted: 0,
            conflicts: Vec::new(),
            knows_neighbours: false,
        });
        Some(id)
    }

    fn lift(&mut self, web: WebId) {
        if self.webs[web].shift.take().is_some() {
            self.webs[web].times_lifted += 1;
            self.lifted.push(web);
        }
    }

    /// `None` for a web that is lifted.
    fn shift_of(&self, web: Option<WebId>) -> Option<i16> {
        web.map_or(Some(0), |web| self.webs[web].shift)
    }

    fn place(&mut self, ssa: &Ssa, web: WebId) -> Option<()> {
        let file = RegFile::of(self.webs[web].hull.first, ssa.target)?;
        self.find_neighbours(ssa, web, file)?;
        let shifts = self.cheapest_shifts(web, file);
        let shift = shifts.into_iter().find(|&shift| {
            self.webs[web].shift = Some(shift);
            self.is_legal(ssa, web)
        })?;
        let is_hit =
            |it: &&Conflict| self.shift_of(it.other).map(|by| by + it.distance) == Some(shift);
        let conflicts = self.webs[web].conflicts.iter();
        let in_the_way: Vec<WebId> = conflicts.filter(is_hit).filter_map(|it| it.other).collect();
        in_the_way.into_iter().for_each(|other| self.lift(other));
        self.budget
            .spend(self.webs[web].conflicts.len() + self.goal.get(file) as usize)
            .then_some(())
    }

    /// Notes what is live together with a web, in any register of its file.
    fn find_neighbours(&mut self, ssa: &Ssa, web: WebId, file: RegFile) -> Option<()> {
        if std::mem::replace(&mut self.webs[web].knows_neighbours, true) {
            return Some(());
        }
        let mut found = FxHashSet::default();
        for value in self.webs[web].web.values.clone() {
            for span in ssa.live_range(value) {
                for unit in file.first(self.named.get(file)) {
                    let distance = unit.0 as i16 - ssa.unit(value).0 as i16;
                    if ssa.tracked.holds_spills(unit) {
                        found.insert(Conflict { other: None, distance });
                    }
                    for segment in ssa.ranges.during(unit, span) {
                        self.budget.spend(1);
                        // Equal values may share a register.
                        if ssa.term(segment.value) != ssa.term(value) {
                            found.insert(Conflict {
                                other: self.web_of(ssa, segment.value),
                                distance,
                            });
                        }
                    }
                }
                if !self.budget.spend(self.named.get(file) as usize) {
                    return None;
                }
            }
        }
        let mut found: Vec<_> = found.into_iter().filter(|it| it.other != Some(web)).collect();
        found.sort_unstable_by_key(|conflict| (conflict.other, conflict.distance));
        self.webs[web].conflicts.append(&mut found);
        Some(())
    }

    /// The shifts that keep a web below the goal and off what cannot move, by what they would lift.
    fn cheapest_shifts(&self, web: WebId, file: RegFile) -> Vec<i16> {
        let Placement { hull, conflicts, web: Web { alignment, .. }, .. } = &self.webs[web];
        let starts = (self.goal.get(file) + 1).saturating_sub(hull.count.into());
        let Some(lowest) = file.first(starts).next() else { return Vec::new() };
        let least_shift = lowest.0 as i16 - hull.first.0 as i16;
        let mut costs = vec![0_u32; starts as usize];
        for conflict in conflicts {
            let Some(shift) = self.shift_of(conflict.other) else { continue };
            let start = usize::try_from(shift + conflict.distance - least_shift).ok();
            if let Some(cost) = start.and_then(|start| costs.get_mut(start)) {
                let weight = conflict.other.map_or(u32::MAX, |other| self.webs[other].weight());
                *cost = cost.saturating_add(weight);
            }
        }
        let mut options: Vec<(i16, u32)> = (least_shift..).zip(costs).collect();
        options.retain(|&(shift, cost)| cost < u32::MAX && shift % i16::from(*alignment) == 0);
        options.sort_by_key(|&(shift, cost)| (cost, shift != 0));
        options.into_iter().map(|(shift, _)| shift).collect()
    }

    /// Whether the web's instructions obey the rules of banks and overlaps, as far as their other
    /// webs are placed.
    fn is_legal(&self, ssa: &Ssa, web: WebId) -> bool {
        self.webs[web].web.operands.iter().all(|&OperandRef { id, .. }| {
            self.budget.spend(8);
            let operands = self.new_operands(ssa, id);
            operands.is_none_or(|operands| ssa.inst(id).with(ssa.target, &operands).is_some())
        })
    }

    /// `None` if one of the instruction's webs is lifted.
    fn new_operands(&self, ssa: &Ssa, id: InstId) -> Option<SmallVec<[(usize, Value); 4]>> {
        let mut changed = SmallVec::new();
        for (index, operand) in ssa.inst(id).operands.iter().enumerate() {
            if let Some(&web) = self.web_of_operand.get(&OperandRef { id, index }) {
                let (old, shift) = (operand.reg()?, self.webs[web].shift?);
                let first = Unit(old.first.0.checked_add_signed(shift)?);
                changed.push((index, Value::Reg(Reg::new(first, old.count))));
            }
        }
        Some(changed)
    }

    /// Parts the values that have come to share a register at some hazard. `None` if there are
    /// none.
    pub fn avoid(&mut self, ssa: &Ssa, hazards: &[Hazard]) -> Option<()> {
        let mut clashes = Vec::new();
        for hazard in hazards {
            let then = hazard.then?;
            // The rules that follow memory do not say which instruction owns the register.
            let above = (0..ssa.inst(then).origin as usize).rev().map(InstId::new);
            let near = above.take(MAX_OWNER_DISTANCE);
            let owners = near.filter(|&id| ssa.inst(id).class() == Class::Effect);
            let mut firsts = hazard.first.into_iter().chain(owners);
            clashes.push(firsts.find_map(|first| self.clash(ssa, first, then))?);
        }
        for values in clashes {
            let webs = values.map(|value| self.web_of(ssa, value));
            for [one, other] in [[0, 1], [1, 0]] {
                let distance = ssa.unit(values[other]).0 as i16 - ssa.unit(values[one]).0 as i16;
                if let Some(web) = webs[one] {
                    self.webs[web].conflicts.push(Conflict { other: webs[other], distance });
                }
            }
            let moved = webs.into_iter().flatten().find(|&web| self.webs[web].shift != Some(0))?;
            self.lift(moved);
        }
        Some(())
    }

    /// A value of each instruction, one of them written, that the plan puts into one register.
    fn clash(&self, ssa: &Ssa, first: InstId, then: InstId) -> Option<[ValueId; 2]> {
        let new_unit = |value| {
            let web = self.web_of_value.get(&value).copied().flatten();
            ssa.unit(value).0.checked_add_signed(self.shift_of(web)?)
        };
        let values = |id| ssa.graph.results(id).chain(ssa.graph.inputs(id).map(|it| it.value));
        let mut pairs = values(first).flat_map(|one| values(then).map(move |other| [one, other]));
        pairs.find(|&[one, other]| {
            ssa.unit(one) != ssa.unit(other)
                && new_unit(one) == new_unit(other)
                && (ssa.maker(one) == Some(first) || ssa.maker(other) == Some(then))
        })
    }
}

impl Placement {
    /// What it costs to lift.
    fn weight(&self) -> u32 {
        (1 + self.times_lifted)
            * (u32::from(self.hull.count) + self.web.operands.len().max(1).ilog2())
    }
}
