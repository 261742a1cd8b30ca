//! What one function's own code asks of its declared register counts.

use crate::cfg::Returns;
use crate::isa::{Class, Extents, Inst, Marks, Quirks, RegFile, UnitSet};
use crate::listing::{Body, Function};

/// All that adjusting and checking the counts need to know of a function, so that its instructions
/// need not be kept or parsed again.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub named: Extents,
    pub uses_vcc: bool,
    /// It may reach registers that it does not name.
    hides_scalars: bool,
    hides_vectors: bool,
    /// Other code may run in its registers.
    pub calls: bool,
}

impl Footprint {
    pub fn of(function: &Function, body: &Body) -> Footprint {
        let mut footprint = Footprint {
            named: Extents::of(&body.insts, function.target),
            uses_vcc: false,
            hides_scalars: false,
            hides_vectors: function.declared.shares_vgprs,
            calls: calls(function, body),
        };
        for inst in &body.insts {
            if inst.class() == Class::Unknown {
                (footprint.hides_scalars, footprint.hides_vectors) = (true, true);
                continue;
            }
            footprint.hides_scalars |=
                inst.op.quirks.intersects(Quirks::INDEXES_RESULT | Quirks::INDEXES_SOURCE);
            footprint.hides_vectors |= inst.marks.contains(Marks::INDEXED);
            footprint.uses_vcc |= (inst.reads | inst.writes).intersects(UnitSet::VCC);
        }
        footprint
    }

    /// Whether it may reach registers of a file that it does not name.
    pub fn hides(&self, file: RegFile) -> bool {
        if file == RegFile::Scalar { self.hides_scalars } else { self.hides_vectors }
    }
}

/// Whether it makes a call or a tail call.
fn calls(function: &Function, body: &Body) -> bool {
    let returns =
        if function.kernel { Returns::None } else { Returns::of(&body.insts, function.target) };
    let is_tail_call = |inst: &Inst| inst.leaves() && !returns.includes(inst);
    body.insts.iter().any(|inst| inst.class() == Class::Call || is_tail_call(inst))
}
