//! Checks the algebra from outside: against z3, and against a separate emulator.

mod decisions;
mod identities;
mod lanes;
mod meanings;
mod z3;

use super::{Results, Term, Terms, Wave, execute, execute_in_lane};
use crate::isa::{Inst, Target, Unit, Value};

/// Runs a scalar instruction, or a vector one on whole registers, their inactive lanes included.
fn run_on_registers(
    terms: &mut Terms,
    inst: &Inst,
    target: Target,
    read: impl Fn(Unit) -> Term,
) -> Option<Results> {
    if !inst.computes_by_lane() {
        return execute(terms, inst, read);
    }
    let mask = terms.pair(Value::Reg(target.exec()), &read);
    let wave = Wave { exec: terms.mask_lanes(mask, target), mode: Term::ZERO };
    let read_active = |terms: &mut Terms, unit| terms.read_lanes(read(unit), wave.exec);
    let mut results = execute_in_lane(terms, inst, target, wave, read_active);
    for (unit, value) in results.iter_mut().filter(|(unit, _)| !unit.is_scalar()) {
        *value = terms.write_lanes(wave.exec, *value, read(*unit));
    }
    Some(results)
}
