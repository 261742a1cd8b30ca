//! Processors, and the choices that a listing makes on top of one.

use super::{Reg, Unit, UnitSet};

/// Processors that share hazards and most opcodes. The order is the order of release within
/// GCN and CDNA, then within RDNA.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    Gfx6,
    Gfx7,
    Gfx8,
    Gfx9,
    Gfx908,
    Gfx90a,
    Gfx942,
    Gfx950,
    Gfx101,
    Gfx103,
    Gfx11,
    Gfx115,
    Gfx12,
    Gfx125,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Os {
    Hsa,
    Pal,
    Mesa,
    /// The triple names none, or there is no triple.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// As LLVM spells it: `gfx90a`, `gfx10-3-generic`.
    pub name: &'static str,
    pub generation: Generation,
    /// 32 or 64.
    pub lanes: u8,
    /// Memory instructions may be replayed.
    pub xnack: bool,
    pub os: Os,
}

impl Target {
    /// The processor `gfx900` or `gfx90a:xnack-` in its default wave size, with no OS.
    pub fn named(_id: &str) -> Option<Target> {
        todo!()
    }

    /// Every processor, as [`Target::named`] gives it.
    pub fn all() -> Vec<Target> {
        todo!()
    }

    /// `s0` and up: the scalar registers that have no other purpose.
    pub fn sgprs(self) -> UnitSet {
        UnitSet::below(match self.generation {
            Generation::Gfx6 | Generation::Gfx7 => 104,
            generation if generation < Generation::Gfx101 => 102,
            _ => 106,
        })
    }

    /// How many units a lane mask takes.
    pub fn mask_units(self) -> u8 {
        self.lanes / 32
    }

    pub fn exec(self) -> Reg {
        Reg::new(Unit::EXEC_LO, self.mask_units())
    }

    pub fn vcc(self) -> Reg {
        Reg::new(Unit::VCC_LO, self.mask_units())
    }
}
