//! The class of each opcode.
//!
//! A scalar opcode is pure, or an effect, only if it is listed here or has a meaning. So one that
//! a later table brings is unknown code until someone has looked at it.

use super::starts;
use crate::isa::{Class, Format, Meaning};

/// Scalar float arithmetic, by the name without its last type. It depends on the float mode too.
const FLOAT_OPERATIONS: &[&str] = &[
    "s_add",
    "s_ceil",
    "s_cvt_f16",
    "s_cvt_f32",
    "s_cvt_hi_f32",
    "s_cvt_i32",
    "s_cvt_pk_rtz_f16",
    "s_cvt_u32",
    "s_floor",
    "s_fmaak",
    "s_fmac",
    "s_fmamk",
    "s_max",
    "s_maximum",
    "s_min",
    "s_minimum",
    "s_mul",
    "s_rndne",
    "s_sub",
    "s_trunc",
];

/// What acts beyond registers, or depends on more than them, but touches no register that its row
/// and its quirks do not show. Memory instructions are known by their format.
const EFFECTS: &[&str] = &[
    "s_alloc_vgpr",
    "s_barrier",
    "s_barrier_init",
    "s_barrier_join",
    "s_barrier_leave",
    "s_barrier_signal",
    "s_barrier_signal_isfirst",
    "s_barrier_wait",
    "s_decperflevel",
    "s_denorm_mode",
    "s_get_barrier_state",
    "s_get_shader_cycles_u64",
    "s_getpc_b64",
    "s_getreg_b32",
    "s_icache_inv",
    "s_incperflevel",
    "s_inst_prefetch",
    "s_monitor_sleep",
    "s_movreld_b32",
    "s_movreld_b64",
    "s_movrels_b32",
    "s_movrels_b64",
    "s_movrelsd_2_b32",
    "s_round_mode",
    "s_sendmsg",
    "s_sendmsg_rtn_b32",
    "s_sendmsg_rtn_b64",
    "s_sendmsghalt",
    "s_set_gpr_idx_idx",
    "s_set_gpr_idx_mode",
    "s_set_gpr_idx_off",
    "s_set_gpr_idx_on",
    "s_set_vgpr_msb",
    "s_sethalt",
    "s_setkill",
    "s_setprio",
    "s_setprio_inc_wg",
    "s_setreg_b32",
    "s_setreg_imm32_b32",
    "s_sleep",
    "s_sleep_var",
    "s_ttracedata",
    "s_ttracedata_imm",
    "s_version",
    "s_wait_event",
    "s_wakeup",
    "s_wakeup_barrier",
    "v_clrexcp",
    "v_illegal",
    "v_pipeflush",
];

pub(super) fn class(name: &str, format: Format) -> Class {
    match name {
        "s_nop" | "v_nop" | "s_waitcnt_depctr" => Class::Padding,
        "s_delay_alu" => Class::Delay,
        "s_clause" => Class::Clause,
        "s_branch" => Class::Branch,
        "s_setpc_b64" | "s_add_pc_i64" => Class::Jump,
        "s_swappc_b64" | "s_call_b64" => Class::Call,
        "s_trap" => Class::Trap,
        "s_wait_idle" => Class::Wait,
        "s_endpgm" | "s_endpgm_saved" | "s_endpgm_ordered_ps_done" | "s_code_end" => Class::End,
        _ if EFFECTS.contains(&name) => Class::Effect,
        _ => class_in_format(name, format),
    }
}

fn class_in_format(name: &str, format: Format) -> Class {
    use Format::*;
    let is_wait = name.starts_with("s_wait") && name.ends_with("cnt");
    let conditions = ["s_cbranch_scc", "s_cbranch_vcc", "s_cbranch_exec", "s_cbranch_cdbg"];
    match format {
        Vop | Vop3 | Vop3p | Sdwa | Dpp | Vopd | Interp => Class::Vector,
        Smem | LdsDirect | Ds | Buffer | Image | Flat | Export => Class::Effect,
        Sopk | Sopp if is_wait => Class::Wait,
        Sopp if starts(name, &conditions) => Class::CondBranch,
        Sop | Sopk if Meaning::of(name).is_some() || is_float_operation(name) => Class::Scalar,
        Sop | Sopk | Sopp | None => Class::Unknown,
    }
}

fn is_float_operation(name: &str) -> bool {
    match name.rsplit_once('_') {
        Some((stem, "f16" | "f32")) => {
            FLOAT_OPERATIONS.contains(&stem) || stem.starts_with("s_cmp_")
        }
        Some((stem, "i32" | "u32")) => stem == "s_cvt_f32",
        _ => false,
    }
}
