//! Gives the two sides of a copy one register, so that the copy can go.
//!
//! ```text
//! s_add_u32 s4, s2, 1     ; s_add_u32 s8, s2, 1
//! s_mov_b32 s8, s4        ; removed
//! ```

use rustc_hash::FxHashSet;

use super::groups::GroupId;
use super::{Obstacle, Plan, Renamer, distance};
use crate::edit::{Batch, Change};
use crate::ir::ValueId;
use crate::passes::Input;

/// How many other groups may be moved out of the way for one copy.
const MAX_EVICTIONS: usize = 3;

pub fn run(Input { view, layout, .. }: &mut Input, batch: &mut Batch) {
    let graph = &view.graph;
    let sides = |at: usize| {
        Some([
            graph.results(at).next()?,
            graph.inputs(at).map(|input| input.0).min_by_key(|&value| graph.def(value).unit)?,
        ])
    };

    let mut copies: Vec<(usize, [ValueId; 2])> = graph
        .busy(0..view.insts.len())
        .filter(|&at| view.is_move(at))
        .filter_map(|at| Some((at, sides(at)?)))
        .collect();
    copies.retain(|(at, sides)| {
        !batch.is_barred(*at) && sides.iter().any(|&value| !graph.def(value).pinned)
    });
    if copies.is_empty() {
        return;
    }
    let groups = layout.groups(view);
    copies.retain(|(_, sides)| {
        sides.iter().any(|&value| groups.is_movable(groups.of(value)))
            && groups.of(sides[0]) != groups.of(sides[1])
    });
    if copies.is_empty() {
        return;
    }
    // Copies in loops have the first pick of the registers.
    copies.sort_by_key(|&(at, _)| u32::MAX - view.loops.depth(view.flow.block_of(at)));

    let mut renamer = Renamer::new(view, layout);
    for evictions in [0, MAX_EVICTIONS] {
        let mut failed = FxHashSet::default();
        for &(at, [to, from]) in &copies {
            let mut ways = [(to, from), (from, to)];
            ways.sort_by_key(|way| renamer.groups.members(renamer.groups.of(way.0)).len());
            for (moving, staying) in ways {
                let (group, shift) = (
                    renamer.groups.of(moving),
                    distance(renamer.unit(moving), renamer.unit(staying)),
                );
                if renamer.is_settled(to)
                    || renamer.is_settled(from)
                    || !failed.insert((group, shift))
                {
                    continue;
                }
                if let Some(plan) =
                    make_way(&renamer, group, shift, renamer.groups.of(staying), evictions)
                {
                    propose(&mut renamer, batch, at, plan);
                }
            }
        }
    }
}

/// A plan that shifts `group`, after moving up to `evictions` others to wherever they fit.
fn make_way(
    renamer: &Renamer,
    group: GroupId,
    shift: i16,
    partner: GroupId,
    evictions: usize,
) -> Option<Plan> {
    // The evicted groups are first only taken out, by a shift that stands for any.
    let mut evicted = Plan::default();
    let mut plan = loop {
        let mut plan = evicted.clone();
        match renamer.shift(&mut plan, group, shift) {
            Ok(()) => break plan,
            Err(Obstacle::Group(other)) if other != partner && evicted.shifts.len() < evictions => {
                (renamer.groups.is_movable(other) && !renamer.settled.contains_key(&other))
                    .then_some(())?;
                evicted.shifts.push((other, i16::MAX));
            }
            Err(_) => return None,
        }
    };
    for (other, _) in evicted.shifts {
        plan.shifts.retain(|shift| shift.0 != other);
        renamer
            .places(other, renamer.spare())
            .find(|&shift| renamer.shift(&mut plan, other, shift).is_ok())?;
    }
    Some(plan)
}

/// Every copy that the plan turns into a move to itself goes, and its two sides stay together.
fn propose(renamer: &mut Renamer, batch: &mut Batch, key: usize, mut plan: Plan) -> Option<()> {
    let view = renamer.view;
    let mut changes = vec![];
    for (at, inst) in renamer.rewrite(&plan, batch)? {
        if !view.is_move(at) || inst.operands[0].value != inst.operands[1].value {
            changes.push(Change::Replace(at, inst));
            continue;
        }
        changes.push(Change::Delete(at));
        for value in view.graph.results(at).chain(view.graph.inputs(at).map(|input| input.0)) {
            let group = renamer.groups.of(value);
            if renamer.groups.is_movable(group)
                && plan.shift_of(group) == 0
                && !renamer.is_settled(value)
            {
                plan.shifts.push((group, 0));
            }
        }
    }
    renamer.propose(batch, key, plan, changes).then_some(())
}
