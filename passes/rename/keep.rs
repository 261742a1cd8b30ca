//! Keeps a value in a register that is free, rather than making it a second time.
//!
//! ```text
//! s_mov_b32 s0, 0x5a827999    ; s_mov_b32 s7, 0x5a827999
//! v_add3_u32 v0, v0, v1, s0   ; v_add3_u32 v0, v0, v1, s7
//! s_mul_i32 s0, s2, s3
//! s_mov_b32 s0, 0x5a827999    ; removed
//! v_add3_u32 v2, v2, v3, s0   ; v_add3_u32 v2, v2, v3, s7
//! ```

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::groups::written_operand;
use super::{Claim, Plan, Renamer, distance};
use crate::algebra::Term;
use crate::analysis::{Paths, Span, View};
use crate::edit::{Batch, Change};
use crate::ir::ValueId;
use crate::isa::{Unit, UnitSet};
use crate::passes::Input;

/// How many earlier makers of a value are tried, the nearest first.
const MAX_MAKERS: usize = 3;

pub fn run(Input { view, .. }: &mut Input, batch: &mut Batch) {
    let mut makers: IndexMap<SmallVec<[Term; 2]>, Vec<usize>, FxBuildHasher> = IndexMap::default();
    for at in view.graph.busy(0..view.insts.len()).filter(|&at| made(view, at).is_some()) {
        makers
            .entry(made(view, at).into_iter().flatten().map(|value| view.term(value)).collect())
            .or_default()
            .push(at);
    }
    let mut renamer = None;
    for makers in makers.values().filter(|makers| makers.len() > 1) {
        for (index, &again) in makers.iter().enumerate().skip(1) {
            let scc_is_read = view
                .graph
                .results(again)
                .any(|value| view.graph.def(value).unit == Unit::SCC && view.graph.def(value).reads > 0);
            if scc_is_read || !view.is_pure(again) || batch.is_barred(again) {
                continue;
            }
            let mut earlier = makers[..index].iter().rev().take(MAX_MAKERS);
            if let Some((first, paths)) =
                earlier.find_map(|&first| Some((first, Paths::back(view.flow, again, &[first])?)))
            {
                keep(renamer.get_or_insert_with(|| Renamer::new(view)), batch, first, again, &paths);
            }
        }
    }
}

/// The values in the one register that instruction `at` writes, besides SCC.
fn made<'a>(view: &'a View, at: usize) -> Option<impl Iterator<Item = ValueId> + use<'a>> {
    let inst = view.insts[at];
    let reg = inst.operands.first().filter(|operand| !operand.is_read())?.reg()?;
    let ordinary = view.target.sgprs().covers(reg.set()) && inst.writes - UnitSet::SCC == reg.set() && view.is_pure(at);
    ordinary.then(|| view.graph.results(at).filter(|&value| view.graph.def(value).unit != Unit::SCC))
}

/// Finds one register for both results that is free on the paths from the first to the second.
fn keep(renamer: &mut Renamer, batch: &mut Batch, first: usize, again: usize, paths: &Paths) -> Option<()> {
    let view = renamer.view;
    let values: SmallVec<[ValueId; 2]> = made(view, first)?.collect();
    let sides = [values[0], made(view, again)?.next()?];
    if sides.iter().any(|&value| renamer.is_settled(value) || written_operand(view, value).is_none())
        || batch.is_touched(first)
    {
        return None;
    }
    let groups = sides.map(|value| renamer.groups.of(value));
    let own = sides.map(|value| renamer.unit(value));
    let plan = own.into_iter().chain(renamer.spare().iter()).find_map(|unit| {
        let shifts = own.map(|from| distance(from, unit));
        let mut plan = Plan::default();
        let mut moves = groups.into_iter().zip(shifts).take(if groups[0] == groups[1] { 1 } else { 2 });
        if groups[0] == groups[1] && own[0] != own[1]
            || !moves.all(|(group, shift)| renamer.shift(&mut plan, group, shift).is_ok())
        {
            return None;
        }
        let mut claims = paths.between.iter().flat_map(|range| {
            (0..).zip(&values).map(move |(part, &value)| Claim {
                unit: Unit(unit.0 + part),
                span: Span::across(range),
                term: Some(view.term(value)),
            })
        });
        claims.all(|claim| renamer.claim(&mut plan, claim)).then_some(plan)
    })?;
    let renamed = renamer.rewrite(&plan, batch)?.into_iter().filter(|&(at, _)| at != again);
    let changes = renamed.map(|(at, inst)| Change::Replace(at, inst)).chain([Change::Delete(again)]).collect();
    renamer.propose(batch, again, plan, changes).then_some(())
}
