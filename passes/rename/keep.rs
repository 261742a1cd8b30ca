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

use super::{Plan, Renamer, distance};
use crate::algebra::Term;
use crate::analysis::{Paths, Span, View, merged};
use crate::edit::{Batch, Change};
use crate::ir::ValueId;
use crate::isa::{Unit, UnitSet};
use crate::passes::Input;

/// How many earlier makers of a value are tried, the nearest first.
const MAX_MAKERS: usize = 3;

/// A register that this batch keeps a value in, and the places where the input made that value.
struct Home {
    unit: Unit,
    makers: Vec<usize>,
}

pub fn run(Input { view, layout, .. }: &mut Input, batch: &mut Batch) {
    let mut makers: IndexMap<SmallVec<[Term; 2]>, SmallVec<[usize; 2]>, FxBuildHasher> =
        IndexMap::default();
    for at in view.graph.busy(0..view.insts.len()) {
        if let Some(values) = made(view, at) {
            makers.entry(values.map(|value| view.term(value)).collect()).or_default().push(at);
        }
    }
    let mut renamer = None;
    for makers in makers.values().filter(|makers| makers.len() > 1) {
        let mut home: Option<Home> = None;
        for (index, &again) in makers.iter().enumerate().skip(1) {
            let is_read_scc =
                |value| view.graph.def(value).unit == Unit::SCC && view.graph.def(value).reads > 0;
            if view.graph.results(again).any(is_read_scc) || batch.is_barred(again) {
                continue;
            }
            if let (Some(home), Some(renamer)) = (&mut home, &mut renamer)
                && let Some(paths) = Paths::back(view.flow, again, &home.makers)
                && keep(renamer, batch, &[again], std::iter::once(home.unit), &paths).is_some()
            {
                home.makers.push(again);
                continue;
            }
            let mut earlier = makers[..index].iter().rev().take(MAX_MAKERS);
            let Some((first, paths)) =
                earlier.find_map(|&first| Some((first, Paths::back(view.flow, again, &[first])?)))
            else {
                continue;
            };
            let renamer = renamer.get_or_insert_with(|| Renamer::new(view, layout));
            let own = [first, again]
                .into_iter()
                .filter_map(|at| view.insts[at].operands[0].reg())
                .map(|reg| reg.first);
            // A register that is live where the value is made again holds something else.
            let spare = renamer.spare() - view.live.before(again);
            if let Some(unit) =
                keep(renamer, batch, &[first, again], own.chain(spare.iter()), &paths)
            {
                home = Some(Home { unit, makers: vec![first, again] });
            }
        }
    }
}

/// The values in the one register that instruction `at` writes, besides SCC.
fn made<'a>(view: &'a View, at: usize) -> Option<impl Iterator<Item = ValueId> + use<'a>> {
    let inst = view.insts[at];
    let reg = inst.operands.first().filter(|operand| !operand.is_read())?.reg()?;
    let ordinary = view.target.sgprs().covers(reg.set())
        && inst.writes - UnitSet::SCC == reg.set()
        && view.is_pure(at);
    ordinary
        .then(|| view.graph.results(at).filter(|&value| view.graph.def(value).unit != Unit::SCC))
}

/// Moves the results of `makers` to the first of `units` that is free on the paths to the last
/// maker, and deletes that one.
fn keep(
    renamer: &mut Renamer,
    batch: &mut Batch,
    makers: &[usize],
    mut units: impl Iterator<Item = Unit>,
    paths: &Paths,
) -> Option<Unit> {
    let (view, again) = (renamer.view, *makers.last()?);
    let values: SmallVec<[ValueId; 2]> = made(view, again)?.collect();
    let sides: SmallVec<[ValueId; 2]> =
        makers.iter().map(|&at| made(view, at)?.next()).collect::<Option<_>>()?;
    if sides.iter().any(|&value| renamer.is_settled(value))
        || makers.iter().any(|&at| batch.is_touched(at))
    {
        return None;
    }
    let spans = merged(paths.between.iter().map(Span::across).collect());
    let (unit, plan) = units.find_map(|unit| {
        let mut shifts: SmallVec<[_; 2]> = sides
            .iter()
            .map(|&value| (renamer.groups.of(value), distance(renamer.unit(value), unit)))
            .collect();
        shifts.dedup();
        let mut plan = Plan::default();
        let fits = shifts
            .iter()
            .all(|&(group, shift)| shift == 0 || renamer.groups.can_shift(group, shift))
            && renamer.hold(&mut plan, unit, &values, &spans)
            && shifts.iter().all(|&(group, shift)| renamer.shift(&mut plan, group, shift).is_ok());
        fits.then_some((unit, plan))
    })?;
    let renamed = renamer.rewrite(&plan, batch)?.into_iter().filter(|&(at, _)| at != again);
    let changes = renamed
        .map(|(at, inst)| Change::Replace(at, inst))
        .chain([Change::Delete(again)])
        .collect();
    renamer.propose(batch, again, plan, changes).then_some(unit)
}
