//! What one function's own code asks of its declared register counts.

use super::{Body, Function, sgprs_used};
use crate::isa::{Class, Inst, Quirks, Unit, UnitSet, Value};

/// All that lowering and checking the counts need to know of a function, so that its instructions
/// need not be kept or parsed again.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The highest numbered SGPR that it names, plus one.
    pub sgprs: u32,
    /// The same for VGPRs.
    pub vgprs: u32,
    pub uses_vcc: bool,
    /// It may reach scalar registers that it does not name.
    pub hides_registers: bool,
    /// Other code may run in its registers.
    pub calls: bool,
}

impl Footprint {
    pub fn of(function: &Function, body: &Body) -> Footprint {
        let mut footprint = Footprint {
            sgprs: sgprs_used(&body.insts, function.target),
            vgprs: 0,
            uses_vcc: false,
            hides_registers: false,
            calls: calls(function, body),
        };
        for inst in &body.insts {
            if inst.class() == Class::Unknown {
                footprint.hides_registers = true;
                continue;
            }
            footprint.hides_registers |=
                inst.op.quirks.intersects(Quirks::INDEXES_RESULT | Quirks::INDEXES_SOURCE);
            footprint.uses_vcc |= (inst.reads | inst.writes).intersects(UnitSet::VCC);
            for reg in inst.operands.iter().filter_map(|operand| operand.reg()) {
                if (Unit::V0..Unit::A0).contains(&reg.first) {
                    let end = u32::from(reg.first.0 - Unit::V0.0) + u32::from(reg.count);
                    footprint.vgprs = footprint.vgprs.max(end);
                }
            }
        }
        footprint
    }
}

/// A jump may be a tail call, unless it is the plain return of a function that takes no address.
fn calls(function: &Function, body: &Body) -> bool {
    let takes_address = body.insts.iter().any(|inst| inst.op.name == "s_getpc_b64");
    let is_return = |inst: &Inst| {
        let from = inst.operands.first().map(|operand| operand.value);
        !function.kernel
            && !takes_address
            && matches!(from, Some(Value::Reg(pair)) if pair.first.0 == 30)
    };
    body.insts.iter().any(|inst| match inst.class() {
        Class::Call => true,
        Class::Jump => inst.label.is_none() && !is_return(inst),
        Class::Branch | Class::CondBranch => inst.label.is_none(),
        _ => false,
    })
}
