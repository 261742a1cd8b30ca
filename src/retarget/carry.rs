//! Carries one instruction over to another processor, or says why that would change it.

use crate::Error;
use crate::asm::print_inst;
use crate::isa::{Class, Generation, Inst, Marks, Target, UnitSet, Value};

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
    // The minimum and maximum of floats were renamed when their rules for NaN changed.
    if new.op.mnemonic.contains("_num_") != inst.op.mnemonic.contains("_num_") {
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
    let why = match (inst.class(), inst.op.name) {
        (Class::Unknown, _) => Some("it is unknown code"),
        (Class::Call | Class::Jump | Class::Trap, _) => Some(CONVENTION),
        (Class::Branch | Class::CondBranch, _) if inst.label.is_none() => Some(CONVENTION),
        (Class::CondBranch, name) if !name.contains("_scc") => {
            Some("only branches on scc are carried over")
        }
        (Class::Wait, _) | (_, "s_waitcnt_depctr") => {
            Some("what must be waited for differs between processors")
        }
        (Class::Padding, "s_nop") if inst.immediate() > Some(7) => {
            Some("how long it waits differs between processors")
        }
        (Class::Scalar, _) if inst.texts.is_some() => {
            Some("the bits of a symbol or of this constant are not known")
        }
        (Class::Scalar | Class::Label | Class::Branch | Class::CondBranch | Class::Delay, _) => {
            None
        }
        (_, "s_nop" | "s_endpgm") => None,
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
