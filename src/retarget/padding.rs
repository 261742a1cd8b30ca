//! Pads a fragment so that no code around it can meet a hazard that only the new processor has.

use crate::hazard::{self, Cure};
use crate::isa::{AluWait, Class, Generation, Inst, Target, UnitSet};

pub fn padded(insts: &[Inst], live_at_end: UnitSet, target: Target) -> Vec<Inst> {
    if target.generation == Generation::Gfx12 {
        return with_waits(insts, live_at_end, target);
    }
    // Scalar code is no danger to itself elsewhere, but a window may still be open at its end.
    let hazards = hazard::scan(insts, target, true);
    let open = hazards.iter().filter_map(|hazard| match hazard.cure {
        Cure::WaitStates(count) if hazard.then.is_none() => Some(count),
        _ => None,
    });
    let mut padded = insts.to_vec();
    if let Some(count) = open.max() {
        append(&mut padded, Inst::nop(target, count));
    }
    padded
}

fn append(insts: &mut Vec<Inst>, padding: Option<Inst>) {
    let made = padding.zip(insts.last());
    let placed = made.map(|(new, last)| Inst { origin: last.origin, line: last.line, ..new });
    insts.extend(placed);
}

/// On gfx12 a scalar result must be waited for if vector code has ever read its register, and the
/// code before a fragment may have. A compiler pads a function that is not a kernel the same way.
fn with_waits(insts: &[Inst], live_at_end: UnitSet, target: Target) -> Vec<Inst> {
    let mut padded: Vec<Inst> = Vec::with_capacity(insts.len());
    let mut pending = UnitSet::EMPTY;
    for inst in insts {
        let joins = matches!(inst.class(), Class::Label | Class::Branch | Class::CondBranch);
        let waits = AluWait::of(inst).meets(AluWait::SA_SDST);
        if pending.intersects(if joins { UnitSet::ALL } else { inst.reads }) {
            append(&mut padded, Inst::alu_wait(target, AluWait::SA_SDST));
            pending = UnitSet::EMPTY;
        } else if waits || inst.class() == Class::End {
            pending = UnitSet::EMPTY;
        }
        pending |= inst.writes & (target.sgprs() | UnitSet::VCC);
        padded.push(inst.clone());
    }
    if pending.intersects(live_at_end) {
        append(&mut padded, Inst::alu_wait(target, AluWait::SA_SDST));
    }
    padded
}
