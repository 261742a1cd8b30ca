//! What one function's own code asks of its declared register counts.

use crate::cfg::Returns;
use crate::isa::{Class, Inst, Quirks, Target, Unit, UnitSet};
use crate::listing::{Body, Function};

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
            sgprs: 0,
            vgprs: 0,
            uses_vcc: false,
            hides_registers: false,
            calls: calls(function, body),
        };
        let mut named = UnitSet::EMPTY;
        for inst in &body.insts {
            if inst.class() == Class::Unknown {
                footprint.hides_registers = true;
                continue;
            }
            footprint.hides_registers |=
                inst.op.quirks.intersects(Quirks::INDEXES_RESULT | Quirks::INDEXES_SOURCE);
            footprint.uses_vcc |= (inst.reads | inst.writes).intersects(UnitSet::VCC);
            for reg in inst.operands.iter().filter_map(|operand| operand.reg()) {
                if reg.is_scalar() {
                    named |= reg.set();
                } else if reg.first < Unit::A0 {
                    let end = u32::from(reg.first.0 - Unit::V0.0) + u32::from(reg.count);
                    footprint.vgprs = footprint.vgprs.max(end);
                }
            }
        }
        footprint.sgprs = count_of(named, function.target);
        footprint
    }
}

/// Whether it makes a call or a tail call.
fn calls(function: &Function, body: &Body) -> bool {
    let returns =
        if function.kernel { Returns::None } else { Returns::of(&body.insts, function.target) };
    let is_tail_call = |inst: &Inst| inst.leaves() && !returns.includes(inst);
    body.insts.iter().any(|inst| inst.class() == Class::Call || is_tail_call(inst))
}

/// The highest numbered SGPR that the code names, plus one.
pub fn sgprs_used<'a>(insts: impl IntoIterator<Item = &'a Inst>, target: Target) -> u32 {
    let used =
        insts.into_iter().flat_map(|inst| &inst.operands).filter_map(|operand| operand.reg());
    count_of(used.fold(UnitSet::EMPTY, |set, reg| set | reg.set()), target)
}

fn count_of(named: UnitSet, target: Target) -> u32 {
    (named & target.sgprs()).last().map_or(0, |unit| u32::from(unit.0) + 1)
}
