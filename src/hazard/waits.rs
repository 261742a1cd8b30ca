//! What the wait instructions wait for.

use crate::isa::{Generation, Inst, Value};

/// The immediate of `s_waitcnt_depctr`. A field waits for its counter to fall to its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct AluWait(pub u16);

impl AluWait {
    pub const NONE: AluWait = AluWait(!0);
    pub const SA_SDST: AluWait = AluWait(!1);
    pub const VA_VCC: AluWait = AluWait(!(1 << 1));
    pub const VM_VSRC: AluWait = AluWait(!(7 << 2));
    pub const VA_SDST: AluWait = AluWait(!(7 << 9));
    pub const VA_VDST: AluWait = AluWait(!(15 << 12));

    /// Of an `s_waitcnt_depctr`.
    pub fn of(inst: &Inst) -> AluWait {
        inst.immediate().map_or(AluWait::NONE, |bits| AluWait(bits as u16))
    }

    pub const fn and(self, other: AluWait) -> AluWait {
        AluWait(self.0 & other.0)
    }

    /// Whether each field that `need` has at 0 is at 0 here.
    pub fn meets(self, need: AluWait) -> bool {
        self.0 & !need.0 == 0
    }

    /// How many VALUs may still be running after it.
    pub fn valus(self) -> u8 {
        (self.0 >> 12) as u8
    }
}

/// The counts that a wait for memory leaves outstanding. `None` where it does not wait.
#[derive(Clone, Copy, Default)]
pub(super) struct MemoryWait {
    pub scalar: Option<u32>,
    pub exports: Option<u32>,
    /// These three are only read from gfx12's spellings.
    pub loads: Option<u32>,
    pub stores: Option<u32>,
    pub addresses: Option<u32>,
}

impl MemoryWait {
    pub fn of(inst: &Inst, generation: Generation) -> MemoryWait {
        let none = MemoryWait::default();
        // The forms with a register add its value to the count.
        let count = match &inst.operands[..] {
            [register, count] if register.value == Value::Null => {
                count.value.bits().map(|bits| bits as u32)
            }
            _ => inst.immediate(),
        };
        let field = |shift: u32, mask: u32| count.map(|bits| bits >> shift & mask);
        match inst.op.name {
            "s_waitcnt" if generation >= Generation::Gfx11 => {
                MemoryWait { scalar: field(4, 63), exports: field(0, 7), ..none }
            }
            "s_waitcnt" => {
                let width = if generation >= Generation::Gfx101 { 63 } else { 15 };
                MemoryWait { scalar: field(8, width), exports: field(4, 7), ..none }
            }
            "s_waitcnt_lgkmcnt" | "s_wait_kmcnt" => MemoryWait { scalar: count, ..none },
            "s_waitcnt_expcnt" | "s_wait_expcnt" => MemoryWait { exports: count, ..none },
            "s_wait_loadcnt" => MemoryWait { loads: count, ..none },
            "s_wait_loadcnt_dscnt" => MemoryWait { loads: field(8, 63), ..none },
            "s_wait_storecnt" => MemoryWait { stores: count, ..none },
            "s_wait_storecnt_dscnt" => MemoryWait { stores: field(8, 63), ..none },
            "s_wait_xcnt" => MemoryWait { addresses: count, ..none },
            "s_wait_idle" => MemoryWait { scalar: Some(0), exports: Some(0), ..none },
            _ => none,
        }
    }
}
