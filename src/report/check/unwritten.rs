//! Finds addresses, descriptors and branch conditions that come from a register which no path
//! writes and the hardware does not preload.
//!
//! Compilers read such registers on purpose where the value does not matter: the old lanes of a
//! mask, or the unused half of a pair. So a read is no finding by itself. Its result counts as
//! undefined only if the operation cannot hide the source, and only if it is so on every path.

use std::collections::BTreeMap;

use super::{Cause, Finding, FindingKind, listed};
use crate::cfg::BlockId;
use crate::isa::{
    Class, Inst, LaneOperation, Logic, Marks, Meaning, Operand, Operation, Reg, RegSet, Traits,
    Unit, UnitSet,
};
use crate::report::function::ParsedFunction;

/// A scalar operand of this many registers is a descriptor.
const DESCRIPTOR_UNITS: u8 = 4;

/// Where an undefined value comes from.
#[derive(Clone, Copy)]
struct UnwrittenOrigin {
    /// The register that nothing wrote.
    unit: Unit,
    /// The instruction that read it, if the value has been passed on since.
    reader: Option<usize>,
}

/// Which registers may hold a value at some place.
#[derive(Clone, Default)]
struct Definitions {
    defined: RegSet,
    /// Code has run whose writes the text does not show.
    is_all_defined: bool,
    /// Of the undefined registers, those that were computed from another.
    origins: BTreeMap<Unit, UnwrittenOrigin>,
}

pub(super) fn find(code: &ParsedFunction) -> Vec<Finding> {
    let Some(at_entry) = Definitions::at_launch(code) else { return Vec::new() };
    // A jump through a register may come back anywhere, with anything written.
    if code.insts.iter().any(Inst::leaves) {
        return Vec::new();
    }
    let run = |block: BlockId, state: &mut Definitions| {
        code.flow.range(block).for_each(|at| state.follow(&code.insts[at], at));
    };
    let entering = code.flow.solve_forward(at_entry, run, Definitions::merge);

    let mut findings = Vec::new();
    let mut reported = RegSet::default();
    for (block, state) in code.flow.blocks().zip(entering) {
        let Some(mut state) = state else { continue };
        for at in code.flow.range(block) {
            findings.extend(check_uses(code, at, &state, &mut reported));
            state.follow(&code.insts[at], at);
        }
    }
    findings
}

/// Each unwritten register is reported once.
fn check_uses(
    code: &ParsedFunction,
    at: usize,
    state: &Definitions,
    reported: &mut RegSet,
) -> Option<Finding> {
    let inst = &code.insts[at];
    let is_branch = inst.class() == Class::CondBranch;
    let used = if is_branch {
        inst.reads.iter().map(Reg::single).collect()
    } else {
        inst.address_registers()
    };
    let (mut unwritten, mut reader, mut is_descriptor) = (RegSet::default(), None, false);
    for reg in used {
        for origin in reg.units().filter_map(|unit| state.origin(unit)) {
            if !reported.contains(origin.unit) {
                unwritten.insert(origin.unit);
                reader = reader.or(origin.reader);
                is_descriptor |= reg.is_scalar() && reg.count >= DESCRIPTOR_UNITS;
            }
        }
    }
    if !reported.unite(&unwritten) {
        return None;
    }

    let what = if is_branch {
        "a branch condition"
    } else if is_descriptor {
        "a descriptor"
    } else {
        "an address"
    };
    let names = listed(unwritten.iter(), code.target);
    let problem = format!(
        "{what} is taken from {names}, which no path writes and the hardware does not preload"
    );
    let finding = Finding::new(
        FindingKind::UnwrittenRegister,
        code,
        at,
        problem,
        format!("write {names} first"),
    );
    Some(Finding { cause: reader.map(|reader| Cause::at(code, reader)), ..finding })
}

impl Definitions {
    /// `None` if the descriptor does not say what is preloaded.
    fn at_launch(code: &ParsedFunction) -> Option<Definitions> {
        let (target, declared) = (code.target, &code.function.declared);
        let sgprs = declared.preloaded_sgprs?.min(target.sgpr_count().into());
        // The hardware or the trap handler sees to `exec`, `ttmp` and the like.
        let special = UnitSet::ALL - target.sgprs() - UnitSet::VCC - UnitSet::SCC - UnitSet::M0;
        let mut defined = RegSet::from(special | UnitSet::below(sgprs as u16));
        defined.extend(Reg::new(Unit::V0, declared.preloaded_vgprs as u8).units());
        Some(Definitions { defined, ..Definitions::default() })
    }

    /// `None` if the register may hold a value.
    fn origin(&self, unit: Unit) -> Option<UnwrittenOrigin> {
        if self.is_all_defined || self.defined.contains(unit) {
            return None;
        }
        Some(self.origins.get(&unit).copied().unwrap_or(UnwrittenOrigin { unit, reader: None }))
    }

    /// Of a register that is undefined as a whole.
    fn origin_of_whole(&self, reg: Reg) -> Option<UnwrittenOrigin> {
        let is_undefined = reg.units().all(|unit| self.origin(unit).is_some());
        if is_undefined { self.origin(reg.first) } else { None }
    }

    fn follow(&mut self, inst: &Inst, at: usize) {
        if inst.traits().intersects(Traits::OPAQUE) || inst.marks.contains(Marks::INDEXED) {
            self.is_all_defined = true;
        }
        if self.is_all_defined {
            return;
        }
        let sources = || inst.operands.iter().filter(|it| it.is_read()).filter_map(Operand::reg);
        let results = || inst.operands.iter().filter(|it| it.is_written()).filter_map(Operand::reg);
        let passed_on = |origin: UnwrittenOrigin| UnwrittenOrigin {
            reader: origin.reader.or(Some(at)),
            ..origin
        };

        if is_move(inst)
            && let (Some(result), Some(source)) = (results().next(), sources().next())
        {
            // Either half of a pair may be undefined by itself.
            let origins: Vec<_> = source.units().map(|unit| self.origin(unit)).collect();
            for (unit, origin) in result.units().zip(origins) {
                self.write(unit, origin.map(passed_on));
            }
            return;
        }
        let mut origin = None;
        if shows_every_source(inst) {
            origin = sources().find_map(|reg| self.origin_of_whole(reg)).map(passed_on);
        }
        let vector_results = results().filter(|reg| !reg.is_scalar()).flat_map(Reg::units);
        for unit in inst.writes.iter().chain(vector_results) {
            self.write(unit, origin);
        }
    }

    /// `origin` is that of the value, if it is undefined.
    fn write(&mut self, unit: Unit, origin: Option<UnwrittenOrigin>) {
        match origin {
            None => self.defined.insert(unit),
            // The inactive lanes keep what they had.
            Some(_) if !unit.is_scalar() && self.defined.contains(unit) => {}
            Some(origin) => {
                self.defined.remove(unit);
                self.origins.insert(unit, origin);
            }
        }
    }

    /// Says whether the other path defines anything new.
    fn merge(&mut self, other: &Definitions) -> bool {
        let grew = other.is_all_defined && !self.is_all_defined;
        self.is_all_defined |= other.is_all_defined;
        self.defined.unite(&other.defined) || grew
    }
}

fn is_move(inst: &Inst) -> bool {
    let operation = inst.op.meaning.map(|meaning| meaning.operation);
    matches!(operation, Some(Operation::Move | Operation::Lanes(LaneOperation::Move)))
}

/// Whether its result is of no use if any one source is undefined. An `or` is left out, since it is
/// how a compiler puts the lanes or the bits that matter beside those that do not.
fn shows_every_source(inst: &Inst) -> bool {
    use LaneOperation as Lane;
    use Operation::{
        Add, AddSigned, Compare, Lanes, Mul, Not, ShiftAdd, ShiftLeft, ShiftRight, Sub, SubSigned,
        TestBit,
    };
    let Some(Meaning { operation, .. }) = inst.op.meaning else {
        return inst.op.timing.traits.contains(Traits::READ_LANE);
    };
    match operation {
        Operation::Logic(logic) | Lanes(Lane::Logic(logic)) => {
            matches!(logic, Logic::And | Logic::AndNotFirst | Logic::AndNotSecond)
        }
        Add(_) | Sub(_) | AddSigned | SubSigned | ShiftAdd(_) | Mul | Not | ShiftLeft
        | ShiftRight(_) | TestBit(_) | Compare(..) => true,
        Lanes(operation) => !matches!(operation, Lane::Select),
        _ => false,
    }
}
