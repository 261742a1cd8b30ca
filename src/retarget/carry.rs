//! Carries one instruction over to another processor, or says why that would change it.

use crate::Error;
use crate::asm::print_inst;
use crate::isa::{Class, Generation, Inst, Marks, Target, Traits, Unit, UnitSet, Value};

/// The same instruction on the new target, or nothing for a hint that it has no use for.
pub fn carry_over(inst: &Inst, from: Target, to: Target) -> Result<Option<Inst>, Error> {
    let refuse = |why: &str| {
        let text = print_inst(inst, from);
        let text = text.lines().next().unwrap_or_default();
        Error::at(inst.line, format!("`{text}` cannot be written for {}: {why}", to.name))
    };
    if let Some(why) = obstacle(inst, from, to) {
        return Err(refuse(&why));
    }
    match inst.class() {
        Class::Delay if to.generation < Generation::Gfx11 => return Ok(None),
        Class::Label | Class::Branch | Class::CondBranch => return Ok(Some(inst.clone())),
        _ => {}
    }
    let values: Vec<Value> = inst.operands.iter().map(|operand| operand.value).collect();
    let new = Inst::new(to, inst.op.name, &values)
        .ok_or_else(|| refuse("it has no such instruction or operand"))?;
    if !new.op.treats_nan_as(inst.op) {
        return Err(refuse("it treats NaN differently"));
    }
    let is_same = (new.op.mnemonic, new.size) == (inst.op.mnemonic, inst.size)
        && from.generation == to.generation;
    let marks = if is_same { Marks::empty() } else { Marks::EDITED };
    Ok(Some(Inst { origin: inst.origin, line: inst.line, marks, ..new }))
}

/// Why the instruction would not mean the same, even if the new target had it.
fn obstacle(inst: &Inst, from: Target, to: Target) -> Option<String> {
    const CONVENTION: &str =
        "calls and returns follow a convention that differs between processors";
    let is = |traits| inst.op.timing.traits.intersects(traits);
    let tests_scc = inst.branch_condition(from).is_some_and(|it| it.tested.first == Unit::SCC);
    let why = match inst.class() {
        Class::Unknown => Some("it is unknown code"),
        Class::Call | Class::Jump | Class::Trap => Some(CONVENTION),
        Class::Branch | Class::CondBranch if inst.label.is_none() => Some(CONVENTION),
        Class::CondBranch if !tests_scc => Some("only branches on scc are carried over"),
        _ if is(Traits::WAIT | Traits::WAIT_ALU) => {
            Some("what must be waited for differs between processors")
        }
        Class::Padding if is(Traits::NOP) && inst.immediate() > Some(7) => {
            Some("how long it waits differs between processors")
        }
        Class::Scalar if inst.texts.is_some() => {
            Some("the bits of a symbol or of this constant are not known")
        }
        Class::Scalar | Class::Label | Class::Branch | Class::CondBranch | Class::Delay => None,
        _ if is(Traits::NOP) || inst.op.is_plain_end() => None,
        _ => Some("only scalar arithmetic is carried over"),
    };
    let masks = UnitSet::VCC | UnitSet::EXEC;
    let used = inst.reads | inst.writes;
    let foreign = (used - (from.sgprs() & to.sgprs()) - masks - UnitSet::M0 - UnitSet::SCC).last();
    match (why, foreign) {
        (Some(why), _) => Some(why.into()),
        (_, Some(unit)) => {
            Some(format!("{} is missing or has another purpose there", from.unit_name(unit)))
        }
        _ if from.lanes != to.lanes && used.intersects(masks) => Some(format!(
            "it uses a mask of {} lanes, and waves there have {}",
            from.lanes, to.lanes
        )),
        _ => None,
    }
}
