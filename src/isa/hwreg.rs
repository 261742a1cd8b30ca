//! The hardware registers that `s_getreg_b32` and `s_setreg*` reach, and which bits of them.

use super::{Generation, Inst, Quirks, Target, Value};

/// The hardware registers, told apart as far as a rewrite has to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HardwareRegister {
    /// MODE: rounding and denormals, and the bits that [`HardwareField`] has constants for.
    Mode,
    /// STATUS, and gfx12's STATE_PRIV. They hold SCC and the `vccz` and `execz` bits.
    Status,
    /// SCHED_MODE, which switches expert scheduling on.
    SchedMode,
    /// The flags and the enables of exceptions.
    Exceptions,
    /// From gfx10 on, either half of the address of scratch memory.
    ScratchBase,
    /// It shows no register of the program, but what a write to it does is not known.
    Other,
}

/// By name, without `HW_REG_` and gfx12's `WAVE_`. Any other name may be a symbol for any number.
const NAMES: [(HardwareRegister, &[&str]); 6] = [
    (HardwareRegister::Mode, &["MODE"]),
    (HardwareRegister::Status, &["STATUS", "STATE_PRIV"]),
    (HardwareRegister::SchedMode, &["SCHED_MODE"]),
    (HardwareRegister::Exceptions, &["TRAPSTS", "EXCP_FLAG_PRIV", "EXCP_FLAG_USER", "TRAP_CTRL"]),
    (
        HardwareRegister::ScratchBase,
        &["FLAT_SCR_LO", "FLAT_SCR_HI", "SCRATCH_BASE_LO", "SCRATCH_BASE_HI"],
    ),
    (
        HardwareRegister::Other,
        &[
            "GPR_ALLOC",
            "HW_ID",
            "HW_ID1",
            "HW_ID2",
            "IB_STS",
            "IB_STS2",
            "LDS_ALLOC",
            "POPS_PACKER",
            "SHADER_CYCLES",
            "SHADER_CYCLES_HI",
            "SHADER_CYCLES_LO",
            "SH_MEM_BASES",
            "TBA_HI",
            "TBA_LO",
            "TMA_HI",
            "TMA_LO",
            "XCC_ID",
            "XNACK_MASK",
            "XNACK_STATE_PRIV",
        ],
    ),
];

impl HardwareRegister {
    fn named(name: &str) -> Option<HardwareRegister> {
        let name = name.strip_prefix("HW_REG_")?;
        let name = name.strip_prefix("WAVE_").unwrap_or(name);
        NAMES.iter().find(|(_, names)| names.contains(&name)).map(|&(register, _)| register)
    }

    /// The numbers are those of `Hwreg::Id` in LLVM's `SIDefines.h`.
    fn numbered(id: u32, generation: Generation) -> HardwareRegister {
        let from_gfx12 = generation >= Generation::Gfx12;
        match id {
            1 => HardwareRegister::Mode,
            2 => HardwareRegister::Status,
            3 if !from_gfx12 => HardwareRegister::Exceptions,
            4 if from_gfx12 => HardwareRegister::Status,
            17..=19 if from_gfx12 => HardwareRegister::Exceptions,
            20 | 21 if generation >= Generation::Gfx101 => HardwareRegister::ScratchBase,
            26 if from_gfx12 => HardwareRegister::SchedMode,
            _ => HardwareRegister::Other,
        }
    }
}

/// `hwreg(register, offset, size)`: a run of bits in a hardware register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HardwareField {
    pub register: HardwareRegister,
    /// The lowest bit, from 0 to 31.
    pub offset: u32,
    /// How many bits, from 1 to 32.
    pub size: u32,
}

impl HardwareField {
    /// In MODE on gfx8-9: `m0` is added to the numbers of VGPRs.
    pub const GPR_INDEXING: u32 = 1 << 27;
    /// In MODE until gfx9: vector instructions are skipped.
    pub const VSKIP: u32 = 1 << 28;
    /// In MODE on gfx1250: the banks of VGPRs, in four fields of two bits.
    pub const VGPR_BANKS: u32 = 0xff << 12;

    /// The field that an `s_getreg_b32` or `s_setreg*` names. `None` for any other instruction,
    /// and for a field that is given by a symbol or an expression and so may be any.
    pub fn of(inst: &Inst, target: Target) -> Option<HardwareField> {
        let operand = if inst.op.quirks.contains(Quirks::GETS_HARDWARE) {
            inst.operands.last()?
        } else if inst.op.quirks.contains(Quirks::SETS_HARDWARE) {
            inst.operands.first()?
        } else {
            return None;
        };
        match operand.value {
            Value::Const([bits, _]) => Some(HardwareField::decode(bits, target.generation)),
            Value::Text(text) => HardwareField::parse(inst.text(text), target.generation),
            _ => None,
        }
    }

    /// The immediate has the register in bits 5:0, the offset in 10:6 and the size less 1 in 15:11.
    fn decode(bits: u32, generation: Generation) -> HardwareField {
        HardwareField {
            register: HardwareRegister::numbered(bits & 63, generation),
            offset: bits >> 6 & 31,
            size: (bits >> 11 & 31) + 1,
        }
    }

    fn parse(text: &str, generation: Generation) -> Option<HardwareField> {
        let list = text.strip_prefix("hwreg(")?.strip_suffix(')')?;
        let arguments: Vec<&str> = list.split(',').map(str::trim).collect();
        let (register, offset, size) = match arguments[..] {
            [register] => (register, 0, 32),
            [register, offset, size] => (register, number(offset)?, number(size)?),
            _ => return None,
        };
        let register = match number(register) {
            Some(id) => HardwareRegister::numbered(id, generation),
            None => HardwareRegister::named(register)?,
        };
        let is_in_range = offset < 32 && (1..=32).contains(&size);
        is_in_range.then_some(HardwareField { register, offset, size })
    }

    /// The bits of the register that it covers.
    pub fn mask(self) -> u32 {
        u32::MAX >> (32 - self.size) << self.offset
    }
}

/// A decimal or hexadecimal number. After any other leading zero the assembler reads another base.
fn number(text: &str) -> Option<u32> {
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None if text.len() > 1 && text.starts_with('0') => None,
        None => text.parse().ok(),
    }
}
