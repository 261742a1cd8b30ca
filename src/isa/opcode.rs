//! What the opcode table says of one mnemonic in one encoding.

use std::sync::LazyLock;

use super::{Meaning, Quirks, Slot, Suffix, UnitSet};

/// How an instruction takes part in a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// Not an instruction: the place where a branch lands.
    Label,
    /// Computes registers from registers (and the float mode), and does nothing else.
    Scalar,
    /// The same on the vector unit, with lane moves, DPP and matrix instructions.
    Vector,
    /// Acts beyond registers, or depends on more than them: memory, export, message, barrier,
    /// mode, `s_getreg`, `s_getpc_b64`, `s_movrel*`, `s_set_vgpr_msb`.
    Effect,
    /// Waits on a memory counter: `s_waitcnt*`, `s_wait_*cnt`, `s_wait_idle`.
    Wait,
    /// Only keeps a hazard away: `s_nop`, `v_nop`, `s_wait_alu`.
    Padding,
    /// `s_delay_alu`.
    Delay,
    /// `s_clause`.
    Clause,
    /// `s_branch`.
    Branch,
    /// `s_cbranch_*`.
    CondBranch,
    /// `s_setpc_b64` and `s_add_pc_i64`: a long branch, a return or a tail call.
    Jump,
    /// `s_swappc_b64` and `s_call_b64`.
    Call,
    /// `s_trap`.
    Trap,
    /// `s_endpgm*` and `s_code_end`.
    End,
    /// Inline assembly, data, or an opcode with no row. It reads every register and may write any.
    Unknown,
}

/// The encoding family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// A label or unknown code.
    None,
    /// SOP1, SOP2 and SOPC.
    Sop,
    Sopk,
    Sopp,
    Smem,
    /// VOP1, VOP2 and VOPC.
    Vop,
    Vop3,
    Vop3p,
    Sdwa,
    /// DPP16 and DPP8, of `_e32` and of `_e64`.
    Dpp,
    /// Dual issue.
    Vopd,
    /// VINTRP and VINTERP.
    Interp,
    /// `lds_param_load`, `lds_direct_load` and their `ds_` spellings.
    LdsDirect,
    Ds,
    /// MUBUF and MTBUF.
    Buffer,
    /// Images and tensors.
    Image,
    /// `flat_*`, `global_*`, `scratch_*` and `cluster_*`.
    Flat,
    Export,
}

#[derive(Debug)]
pub struct Opcode {
    /// One name for an operation on every generation and in every encoding, spelled as on gfx9
    /// where gfx9 has it: `s_addc_u32`, `s_load_dword`, `s_setpc_b64`, `v_add_co_u32`,
    /// `v_addc_co_u32`, `v_add_u32` (no carry), `s_waitcnt_depctr`. A dual issue is `x::y`.
    pub name: &'static str,
    /// The same for opcodes of the same `name`, and different for all others.
    pub family: u32,
    /// As this generation prints it, with any `_e32` or `_e64`.
    pub mnemonic: &'static str,
    pub class: Class,
    pub format: Format,
    /// What it computes, if that is known exactly: [`Meaning::of`] its name.
    pub meaning: Option<Meaning>,
    pub timing: super::Timing,
    pub lane_use: super::LaneUse,
    pub suffix: Suffix,
    /// In the order of the text.
    pub slots: Vec<Slot>,
    /// In bytes, without a literal.
    pub size: u8,
    /// The scalar units that it always touches without an operand for them.
    pub reads: UnitSet,
    pub writes: UnitSet,
    pub quirks: Quirks,
    /// Of a dual issue.
    pub halves: Option<[&'static Opcode; 2]>,
}

impl Opcode {
    pub fn label() -> &'static Opcode {
        static LABEL: LazyLock<Opcode> =
            LazyLock::new(|| Opcode::bare("(label)", Class::Label, Format::None));
        &LABEL
    }

    pub fn unknown() -> &'static Opcode {
        static UNKNOWN: LazyLock<Opcode> =
            LazyLock::new(|| Opcode::bare("(unknown)", Class::Unknown, Format::None));
        &UNKNOWN
    }
}
