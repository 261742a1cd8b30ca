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

/// Each generation's processors, and whether they can replay memory instructions.
const PROCESSORS: [(Generation, bool, &[&str]); 15] = [
    (Generation::Gfx6, false, &["gfx600", "gfx601", "gfx602"]),
    (Generation::Gfx7, false, &["gfx700", "gfx701", "gfx702", "gfx703", "gfx704", "gfx705"]),
    (Generation::Gfx8, false, &["gfx802", "gfx803", "gfx805"]),
    (Generation::Gfx8, true, &["gfx801", "gfx810"]),
    (
        Generation::Gfx9,
        true,
        &["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c", "gfx9-generic"],
    ),
    (Generation::Gfx908, true, &["gfx908"]),
    (Generation::Gfx90a, true, &["gfx90a"]),
    (Generation::Gfx942, true, &["gfx942", "gfx9-4-generic"]),
    (Generation::Gfx950, true, &["gfx950"]),
    (Generation::Gfx101, true, &["gfx1010", "gfx1011", "gfx1012", "gfx1013", "gfx10-1-generic"]),
    (
        Generation::Gfx103,
        false,
        &[
            "gfx1030",
            "gfx1031",
            "gfx1032",
            "gfx1033",
            "gfx1034",
            "gfx1035",
            "gfx1036",
            "gfx10-3-generic",
        ],
    ),
    (Generation::Gfx11, false, &["gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx11-generic"]),
    (Generation::Gfx115, false, &["gfx1150", "gfx1151", "gfx1152", "gfx1153"]),
    (Generation::Gfx12, false, &["gfx1200", "gfx1201", "gfx12-generic"]),
    (Generation::Gfx125, true, &["gfx1250", "gfx1251"]),
];

/// Other names that LLVM has for a processor.
const OTHER_NAMES: [(&str, &str); 18] = [
    ("tahiti", "gfx600"),
    ("pitcairn", "gfx601"),
    ("verde", "gfx601"),
    ("hainan", "gfx602"),
    ("oland", "gfx602"),
    ("kaveri", "gfx700"),
    ("hawaii", "gfx701"),
    ("kabini", "gfx703"),
    ("mullins", "gfx703"),
    ("bonaire", "gfx704"),
    ("carrizo", "gfx801"),
    ("iceland", "gfx802"),
    ("tonga", "gfx802"),
    ("fiji", "gfx803"),
    ("polaris10", "gfx803"),
    ("polaris11", "gfx803"),
    ("tongapro", "gfx805"),
    ("stoney", "gfx810"),
];

/// Processors that LLVM 22 does not have, each with the one that it is treated as. LLVM has
/// dropped the first two, and gained the others since.
const RELATIVES: [(&str, &str); 9] = [
    ("gfx940", "gfx942"),
    ("gfx941", "gfx942"),
    ("gfx1154", "gfx1153"),
    ("gfx1170", "gfx1153"),
    ("gfx1171", "gfx1153"),
    ("gfx1172", "gfx1153"),
    ("gfx11-7-generic", "gfx1153"),
    ("gfx1250-strict", "gfx1250"),
    ("gfx12-5-generic", "gfx1250"),
];

fn relatives() -> impl Iterator<Item = Target> {
    RELATIVES.iter().filter_map(|&(name, model)| {
        Some(Target { name, ..processors().find(|target| target.name == model)? })
    })
}

fn processors() -> impl Iterator<Item = Target> {
    PROCESSORS.iter().flat_map(|&(generation, xnack, names)| {
        let lanes = if generation < Generation::Gfx101 { 64 } else { 32 };
        names.iter().map(move |&name| Target { name, generation, lanes, xnack, os: Os::Unknown })
    })
}

impl Target {
    /// The processor `gfx900` or `gfx90a:xnack-` in its default wave size, with no OS.
    pub fn named(id: &str) -> Option<Target> {
        let id = id.to_ascii_lowercase();
        let mut parts = id.split(':');
        let name = parts.next()?;
        let name = OTHER_NAMES.iter().find(|other| other.0 == name).map_or(name, |other| other.1);
        let mut target = processors().chain(relatives()).find(|target| target.name == name)?;
        for feature in parts {
            match feature {
                "xnack-" => target.xnack = false,
                "xnack+" | "sramecc+" | "sramecc-" => {}
                _ => return None,
            }
        }
        Some(target)
    }

    /// Every processor that LLVM 22 has, and so the opcode table too.
    #[cfg(test)]
    pub fn all() -> Vec<Target> {
        Target::listed().into_iter().filter(|target| target.model() == target.name).collect()
    }

    /// The processor whose rows of the opcode table this one has.
    pub fn model(self) -> &'static str {
        let relative = RELATIVES.iter().find(|&&(name, _)| name == self.name);
        relative.map_or(self.name, |&(_, model)| model)
    }

    /// RDNA 4m: gfx11.5 with the matrix, 8-bit float, minimum and maximum instructions of gfx12.
    pub fn is_gfx11_7(self) -> bool {
        self.name.starts_with("gfx117") || self.name == "gfx11-7-generic"
    }

    /// Every processor, as [`Target::named`] gives it.
    pub fn listed() -> Vec<Target> {
        let mut all: Vec<_> = processors().chain(relatives()).collect();
        all.sort_by_key(|target| {
            (target.generation, target.name.ends_with("generic"), target.name)
        });
        all
    }

    /// Whether the processor can run waves of this many lanes.
    pub fn has_lanes(self, lanes: u8) -> bool {
        match lanes {
            32 => self.generation >= Generation::Gfx101,
            64 => self.generation != Generation::Gfx125,
            _ => false,
        }
    }

    /// Whether compilers start short loops at a cache line, for the sake of the prefetcher.
    pub fn aligns_loops(self) -> bool {
        self.generation >= Generation::Gfx101
    }

    pub fn has_both_wave_sizes(self) -> bool {
        self.has_lanes(32) && self.has_lanes(64)
    }

    /// `s0` and up: the scalar registers that have no other purpose.
    pub fn sgprs(self) -> UnitSet {
        UnitSet::below(self.sgpr_count())
    }

    pub fn sgpr_count(self) -> u16 {
        match self.generation {
            Generation::Gfx6 | Generation::Gfx7 => 104,
            generation if generation < Generation::Gfx101 => 102,
            _ => 106,
        }
    }

    /// Whether a kernel finds all three parts of a work-item's id in `v0`.
    pub fn packs_workitem_ids(self) -> bool {
        self.has_unified_vgprs() || self.generation >= Generation::Gfx11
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
