//! The parts of the contract that values do not show: encodings, registers that belong to others,
//! clauses and hazards.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::pairing::{Pairing, Step, identical};
use super::slots::vector_units;
use super::{AFTER, BEFORE, Refusal};
use crate::contract::Contract;
use crate::hazard::{self, Rule};
use crate::isa::{Class, Extents, Inst, Unit, UnitSet};

enum Fault {
    /// An instruction of the later version is.
    Wrong { at: usize, message: String },
    /// The hazard rules could not look at every path.
    OutOfBudget,
}

/// [`Pairing::origins`], which few proofs need.
type Origins<'a> = &'a dyn Fn(usize) -> RangeInclusive<usize>;

pub fn check(contract: &Contract, pairing: &Pairing) -> Result<(), Refusal> {
    let origins = LazyCell::new(|| pairing.origins());
    let origins = |at: usize| *origins[at].start() as usize..=*origins[at].end() as usize;
    let verdict = registers_are_its_own(contract, pairing)
        .and_then(|()| changes_are_legal(pairing, &origins))
        .and_then(|()| branches_reach(pairing))
        .and_then(|()| clauses_stay(pairing))
        .and_then(|()| no_new_hazard(contract, pairing, &origins));
    let [before, after] = pairing.versions;
    verdict.map_err(|fault| match fault {
        Fault::Wrong { at, message } => {
            Refusal::difference([before.line(*origins(at).start()), after.line(at)], message)
        }
        Fault::OutOfBudget => Refusal::out_of_budget(pairing.first_lines(), "hazards"),
    })
}

/// The instructions of the later version that the earlier does not have in the same place.
fn changes<'a>(pairing: &'a Pairing) -> impl Iterator<Item = (usize, &'a Inst)> {
    let changed = pairing.steps.iter().filter(|step| !matches!(step, Step::Same(_)));
    changed.filter_map(|step| step.place(AFTER)).map(|at| (at as usize, pairing.inst(AFTER, at)))
}

fn registers_are_its_own(contract: &Contract, pairing: &Pairing) -> Result<(), Fault> {
    let target = contract.target;
    let before = pairing.versions[BEFORE];
    let mut writable = contract.writable(before.insts().iter());
    if let (true, Some(count)) = (contract.kernel, before.function.declared.sgprs) {
        writable |= UnitSet::below(count.min(target.sgpr_count().into()) as u16);
    }
    let writable_vectors = LazyCell::new(|| contract.writable_vectors(before.insts().iter()));
    let named = LazyCell::new(|| Extents::of(before.insts(), target));
    // The highest VGPR and AGPR of the input are the last that are surely allocated.
    let is_allocated = |unit: Unit| match unit.0.checked_sub(Unit::A0.0) {
        Some(number) => u32::from(number) < named.agprs,
        None => u32::from(unit.0 - Unit::V0.0) < named.vgprs || writable_vectors.contains(unit),
    };
    for (at, inst) in changes(pairing).filter(|(_, inst)| !contract.is_barrier(inst)) {
        let mut foreign = (inst.writes - writable).last();
        if contract.aliases_agprs && !pairing.keeps_vector_code {
            let message = "vector code changes where VGPRs and AGPRs overlap".to_owned();
            return Err(Fault::Wrong { at, message });
        }
        if !pairing.keeps_vector_code || pairing.slots.names_spill_register(inst) {
            foreign = foreign
                .or(vector_units(inst).find(|&unit| !is_allocated(unit)))
                .or(inst.vector_results().find(|&unit| !writable_vectors.contains(unit)));
        }
        if let Some(unit) = foreign {
            let message = format!("{} is not this function's to use", target.unit_name(unit));
            return Err(Fault::Wrong { at, message });
        }
    }
    Ok(())
}

fn changes_are_legal(pairing: &Pairing, origins: Origins) -> Result<(), Fault> {
    let target = pairing.target;
    for (at, inst) in changes(pairing).filter(|(_, inst)| !inst.is_legal(target)) {
        // The rules refuse some forms that compilers write, and those may stay.
        let earlier = pairing.versions[BEFORE].insts();
        let mut candidates = origins(at).filter_map(|origin| earlier.get(origin));
        if !candidates.any(|old| identical(old, inst) || inst.is_legal_in_place_of(old, target)) {
            let message = "the instruction has operands that are not legal".to_owned();
            return Err(Fault::Wrong { at, message });
        }
    }
    Ok(())
}

/// The size of unknown code and of alignment is left out, so the assembler has the last word.
fn branches_reach(pairing: &Pairing) -> Result<(), Fault> {
    if pairing.earlier_flow.is_none() {
        return Ok(());
    }
    let (mut offsets, mut labels, mut next) = (Vec::new(), FxHashMap::default(), 0_i64);
    for inst in pairing.versions[AFTER].insts() {
        if inst.class() == Class::Label {
            labels.insert(inst.label, next);
        }
        next += i64::from(inst.size);
        offsets.push(next);
    }
    for (at, branch) in changes(pairing).filter(|(_, inst)| inst.is_plain_branch(pairing.target)) {
        if i16::try_from((labels[&branch.label] - offsets[at]) / 4).is_err() {
            return Err(Fault::Wrong { at, message: "the branch cannot reach so far".to_owned() });
        }
    }
    Ok(())
}

fn clauses_stay(pairing: &Pairing) -> Result<(), Fault> {
    let [before, after] = pairing.versions.map(|version| version.insts());
    // `s_clause` is an anchor, so if one version has none, neither has.
    if !after.iter().any(|inst| inst.class() == Class::Clause) {
        return Ok(());
    }
    let mut sources = vec![None; after.len()];
    for [old, new] in pairing.steps.iter().filter_map(|step| step.places()) {
        sources[new as usize] = Some(old as usize);
    }
    let [before, after] = [before, after].map(|insts| insts.iter().collect::<Vec<_>>());
    hazard::clauses_kept(&before, &after, &sources)
        .map_err(|at| Fault::Wrong { at, message: "s_clause covers other instructions".to_owned() })
}

fn no_new_hazard(contract: &Contract, pairing: &Pairing, origins: Origins) -> Result<(), Fault> {
    let [before, after] = pairing.versions.map(|version| version.insts());
    // Some rules look no further than a block, and a branch that went may have made one of two.
    let mut places = Vec::new();
    let mut later = Cow::Borrowed(after);
    if pairing.earlier_flow.is_some() {
        let idle = contract.idle_labels(after.iter());
        places.extend(
            (0..after.len()).filter(|&at| after[at].label.is_none_or(|it| !idle.contains(&it))),
        );
        later = places.iter().map(|&at| after[at].clone()).collect();
        places.push(after.len());
    }
    let place = |at: usize| places.get(at).copied().unwrap_or(at);
    let origins = |at| origins(place(at));
    match hazard::introduced([before, &later], contract.target, contract.kernel, origins).first() {
        None => Ok(()),
        Some(hazard) if hazard.rule == Rule::Unchecked => Err(Fault::OutOfBudget),
        Some(hazard) => Err(Fault::Wrong {
            at: place(hazard.index(later.len())),
            message: format!("a new hazard: {}", hazard.rule),
        }),
    }
}
