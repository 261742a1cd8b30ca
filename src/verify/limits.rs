//! The parts of the contract that values do not show: encodings, registers that belong to others,
//! clauses and hazards.

use rustc_hash::FxHashSet;

use super::Refusal;
use super::pairing::{Pairing, Step};
use crate::contract::Contract;
use crate::hazard;
use crate::isa::{Class, Inst, Operand, Unit, UnitSet};

pub fn check(contract: &Contract, pairing: &Pairing) -> Result<(), Refusal> {
    let origins = pairing.origins();
    let [before, after] = pairing.versions;
    let lines = |at: usize| [before.line(*origins[at].start() as usize), after.line(at)];
    let refuse = |at, message: String| Err(Refusal::difference(lines(at), message));
    let target = after.function.target;

    let declared = before.function.declared.sgprs.filter(|_| contract.kernel).unwrap_or(0);
    let allowed = contract.writable(before.insts().iter())
        | UnitSet::below(declared.min(127) as u16) & target.sgprs();
    for (at, inst) in
        after.insts().iter().enumerate().filter(|(_, inst)| !contract.is_barrier(inst))
    {
        if let Some(unit) = (inst.writes - allowed).last() {
            return refuse(
                at,
                format!("{} is written, and is not this function's to use", target.unit_name(unit)),
            );
        }
        let origin = before.insts().get(*origins[at].start() as usize);
        if !super::pairing::identical(origin, Some(inst))
            && !origin
                .map_or_else(|| inst.is_legal(target), |old| inst.is_legal_in_place_of(old, target))
            && !is_in(inst, before.insts(), &origins[at])
        {
            return refuse(at, "the instruction has operands that are not legal".into());
        }
    }
    if let Some((at, unit)) = early_vector(pairing) {
        let message = format!(
            "{} is used sooner than it was, and may belong to a load",
            target.unit_name(unit)
        );
        return Err(Refusal::doubt(lines(at), message));
    }

    let lists = pairing.versions.map(|version| version.body.insts.iter().collect::<Vec<&Inst>>());
    let mut source = vec![None; lists[1].len()];
    for &step in &pairing.steps {
        if let Step::Anchor([old, new]) = step {
            source[new as usize] = Some(old as usize);
        }
    }
    if let Err(at) = hazard::clauses_kept(&lists[0], &lists[1], &source) {
        return refuse(at, "s_clause covers other instructions".into());
    }
    let origin = |at: usize| *origins[at].start() as usize..=*origins[at].end() as usize;
    let versions = [before.insts(), after.insts()];
    match hazard::introduced(versions, target, contract.kernel, origin).first() {
        Some(hazard) => {
            refuse(hazard.index(after.insts().len()), format!("a new hazard: {}", hazard.rule))
        }
        None => Ok(()),
    }
}

/// Whether the input had it too: the rules for legality refuse some forms that are merely unusual.
fn is_in(inst: &Inst, insts: &[Inst], range: &std::ops::RangeInclusive<u32>) -> bool {
    range.clone().any(|at| super::pairing::identical(insts.get(at as usize), Some(inst)))
}

/// A loose instruction of the later version that touches a VGPR before it is known to be safe.
///
/// We do not follow the counters of vector memory. A register is safe to read, or to write, once
/// the earlier version has done so since the last memory instruction that named it and before the
/// next wait.
fn early_vector(pairing: &Pairing) -> Option<(usize, Unit)> {
    if !pairing.tracks_vectors && pairing.lanes.is_empty() {
        return None;
    }
    fn vectors(inst: &Inst) -> impl Iterator<Item = (Unit, bool)> {
        let units = |operand: &Operand| {
            operand.reg().filter(|reg| !reg.is_scalar()).into_iter().flat_map(|reg| reg.units())
        };
        inst.operands
            .iter()
            .flat_map(move |operand| units(operand).map(|unit| (unit, operand.is_written())))
    }
    let is_fence = |step: &Step| matches!(step, Step::Anchor(at) if !matches!(pairing.inst(0, at[0]).class(), Class::Vector | Class::Scalar));
    let mut safe: FxHashSet<(Unit, bool)> = FxHashSet::default();
    for stretch in pairing.steps.split_inclusive(is_fence) {
        for &step in stretch {
            if let Step::Anchor([at, _]) | Step::Loose { side: 0, at } = step {
                let uses = vectors(pairing.inst(0, at)).filter(|_| !is_fence(&step));
                safe.extend(uses.flat_map(|(unit, written)| [(unit, written), (unit, false)]));
            }
        }
        for &step in stretch {
            match step {
                Step::Loose { side: 1, at } => {
                    if let Some((unit, _)) =
                        vectors(pairing.inst(1, at)).find(|access| !safe.contains(access))
                    {
                        return Some((at as usize, unit));
                    }
                }
                Step::Anchor([at, _]) if is_fence(&step) => match pairing.inst(0, at) {
                    inst if matches!(inst.class(), Class::Effect | Class::Wait | Class::Clause) => {
                        for (unit, written) in vectors(inst) {
                            safe.remove(&(unit, true));
                            safe.remove(&(unit, !written));
                        }
                    }
                    _ => safe.clear(),
                },
                _ => {}
            }
        }
    }
    None
}
