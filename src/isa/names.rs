//! Which registers a target has, and what they are called.

use std::ops::Range;

use super::{Generation, Reg, Target, Unit, UnitSet};

/// Two scalar units that have a name, and each a name that ends in `_lo` or `_hi`.
#[derive(Clone, Copy)]
struct NamedPair {
    name: &'static str,
    reg: Reg,
}

const fn pair(name: &'static str, first: u16) -> NamedPair {
    NamedPair { name, reg: Reg::new(Unit(first), 2) }
}

const VCC: NamedPair = pair("vcc", Unit::VCC_LO.0);
const EXEC: NamedPair = pair("exec", Unit::EXEC_LO.0);
const GFX7_FLAT_SCRATCH: NamedPair = pair("flat_scratch", 104);
const FLAT_SCRATCH: NamedPair = pair("flat_scratch", 102);
const XNACK_MASK: NamedPair = pair("xnack_mask", 104);
/// The trap handler's code and memory. gfx9 gave their numbers to four more `ttmp` registers.
const TBA: NamedPair = pair("tba", 108);
const TMA: NamedPair = pair("tma", 110);

impl Target {
    /// The units of `ttmp0` and up.
    pub fn ttmps(self) -> Range<u16> {
        if self.generation < Generation::Gfx9 { 112..124 } else { 108..124 }
    }

    /// The units of `flat_scratch`, on the generations where it is a register.
    pub fn flat_scratch(self) -> UnitSet {
        self.pair_named("flat_scratch").map_or(UnitSet::EMPTY, Reg::set)
    }

    fn pairs(self) -> &'static [NamedPair] {
        match self.generation {
            Generation::Gfx6 => &[VCC, EXEC, TBA, TMA],
            Generation::Gfx7 => &[VCC, EXEC, GFX7_FLAT_SCRATCH, TBA, TMA],
            Generation::Gfx8 => &[VCC, EXEC, FLAT_SCRATCH, XNACK_MASK, TBA, TMA],
            later if later < Generation::Gfx101 => &[VCC, EXEC, FLAT_SCRATCH, XNACK_MASK],
            _ => &[VCC, EXEC],
        }
    }

    fn pair_named(self, name: &str) -> Option<Reg> {
        self.pairs().iter().find(|pair| pair.name == name).map(|pair| pair.reg)
    }

    /// The register of this lower-case name, among those that have no number: `vcc`, `exec_lo`,
    /// `m0`.
    pub fn special_reg(self, name: &str) -> Option<Reg> {
        if name == "m0" {
            Some(Reg::single(Unit::M0))
        } else if let Some(pair) = name.strip_suffix("_lo") {
            Some(Reg::single(self.pair_named(pair)?.unit(0)))
        } else if let Some(pair) = name.strip_suffix("_hi") {
            Some(Reg::single(self.pair_named(pair)?.unit(1)))
        } else {
            self.pair_named(name)
        }
    }

    pub fn has_null(self) -> bool {
        self.generation >= Generation::Gfx101
    }

    pub fn has_agprs(self) -> bool {
        (Generation::Gfx908..=Generation::Gfx950).contains(&self.generation)
    }

    /// Whether it has the mode of `s_set_gpr_idx_on`, in which `m0` is added to VGPR numbers.
    pub fn has_gpr_indexing(self) -> bool {
        (Generation::Gfx8..=Generation::Gfx950).contains(&self.generation)
    }

    /// The number of which a tuple's first unit must be a multiple.
    pub fn alignment(self, reg: Reg) -> u16 {
        let even_vectors = (Generation::Gfx90a..=Generation::Gfx950).contains(&self.generation)
            || self.generation == Generation::Gfx125;
        match reg.count {
            1 => 1,
            2 if reg.is_scalar() => 2,
            _ if reg.is_scalar() => 4,
            _ if even_vectors => 2,
            _ => 1,
        }
    }

    /// Whether an operand can name these units.
    pub fn can_name(self, reg: Reg) -> bool {
        self.has_units(reg) && reg.first.0.is_multiple_of(self.alignment(reg))
    }

    /// Whether these units exist and are of one kind.
    pub fn has_units(self, reg: Reg) -> bool {
        let first = reg.first.0;
        let end = first + u16::from(reg.count);
        let within = |range: Range<u16>| range.start <= first && end <= range.end;
        let exists = if reg.is_scalar() {
            within(0..self.sgpr_count())
                || within(self.ttmps())
                || reg == Reg::single(Unit::M0)
                || self.pairs().iter().any(|pair| within(pair.reg.first.0..pair.reg.unit(2).0))
        } else {
            let vgprs = if self.generation == Generation::Gfx125 { 1024 } else { 256 };
            within(Unit::V0.0..Unit::V0.0 + vgprs)
                || self.has_agprs() && within(Unit::A0.0..Unit::COUNT as u16)
        };
        exists && reg.count > 0
    }

    /// `s4`, `vcc_lo`, `scc`, `v300`.
    pub fn unit_name(self, unit: Unit) -> String {
        self.reg_name(Reg::single(unit))
    }

    /// `s[4:7]`, `vcc`, `v3`.
    pub fn reg_name(self, reg: Reg) -> String {
        if let Some(NamedPair { name, reg: pair }) =
            self.pairs().iter().find(|pair| pair.reg.overlaps(Reg::single(reg.first)))
        {
            return match reg.count {
                1 if reg.first == pair.first => format!("{name}_lo"),
                1 => format!("{name}_hi"),
                _ => name.to_string(),
            };
        }
        let (prefix, base) = match reg.first {
            Unit::M0 => return "m0".into(),
            Unit::SCC => return "scc".into(),
            first if first >= Unit::A0 => ("a", Unit::A0.0),
            first if first >= Unit::V0 => ("v", Unit::V0.0),
            first if self.ttmps().contains(&first.0) => ("ttmp", self.ttmps().start),
            _ => ("s", 0),
        };
        let first = reg.first.0 - base;
        match reg.count {
            1 => format!("{prefix}{first}"),
            count => format!("{prefix}[{first}:{}]", first + u16::from(count) - 1),
        }
    }
}
