//! Reads, writes and edges that the text of an instruction does not show.

use super::blind_spots::hinges;

/// Shows `v0` and `s4` to the outside.
const END: &str = "buffer_store_dword v0, off, s[0:3], s4|s_endpgm";

/// The write may go before the second reader, and must stay before the first.
#[track_caller]
fn only_first_reads(cpu: &str, write: &str, reader: &str, other: &str) {
    hinges(cpu, true, &format!("{write} =>|s_nop 7|_|s_nop 7|{END}"), reader, other);
}

#[test]
fn an_operand_that_the_hardware_makes_from_a_register() {
    let plain = "v_mov_b32 v0, src_shared_base";
    only_first_reads("gfx1030/32", "s_cmp_eq_u32 s5, 0", "v_mov_b32 v0, src_scc", plain);
    only_first_reads("gfx1030/32", "s_mov_b32 vcc_lo, s5", "s_mov_b32 s4, src_vccz", plain);
    only_first_reads("gfx1030/32", "s_mov_b32 m0, s5", "v_mov_b32 v0, src_lds_direct", plain);
    let code = format!(
        "s_mov_b32 s9, exec_lo|s_mov_b32 exec_lo, s5 =>|_|s_mov_b32 exec_lo, s9|s_nop 7|{END}"
    );
    hinges("gfx1030/32", true, &code, "s_mov_b32 s4, src_execz", "s_mov_b32 s4, src_vccz");
}

#[test]
fn status_holds_scc_and_vccz() {
    let get = |field| format!("s_getreg_b32 s4, {field}");
    let mode = get("hwreg(HW_REG_MODE)");
    for field in ["hwreg(HW_REG_STATUS, 10, 1)", "hwreg(2)", "0xf802", "hwreg(which)"] {
        only_first_reads("gfx1030/32", "s_mov_b32 vcc_lo, s5", &get(field), &mode);
    }
    only_first_reads("gfx1200/32", "s_cmp_eq_u32 s5, 0", &get("hwreg(HW_REG_STATE_PRIV)"), &mode);
}

#[test]
fn a_write_to_a_hardware_register_may_set_scc() {
    let code = format!("s_cmp_eq_u32 0, 0|_|s_cselect_b32 s4, 1, 2 => s_mov_b32 s4, 1|{END}");
    let set = |register| format!("s_setreg_b32 hwreg({register}, 9, 1), s5");
    hinges("gfx1200/32", true, &code, &set("HW_REG_STATE_PRIV"), &set("HW_REG_MODE"));
    hinges("gfx1200/32", true, &code, &set("which"), &set("26"));
}

#[test]
fn the_bits_of_mode_that_change_vector_instructions() {
    let code =
        format!("s_nop 7|_|s_mov_b32 m0, s5 =>|s_nop 7|v_mov_b32 v0, v1|s_set_gpr_idx_off|{END}");
    let set = |field, value| format!("s_setreg_imm32_b32 hwreg(HW_REG_MODE, {field}), {value}");
    hinges("gfx900", true, &code, &set("26, 2", 2), &set("26, 2", 1));

    let code =
        format!("s_nop 7|_|s_mov_b32 s4, 1 =>|s_nop 7|v_readfirstlane_b32 s4, v1|s_nop 7|{END}");
    hinges("gfx900", true, &code, &set("28, 1", 1), &set("28, 1", 0));
    hinges("gfx900", true, &code, "s_setvskip s5, 0", "s_nop 0");

    let code = "v_writelane_b32 v6, s0, 0|v_nop|v_nop|_|\
                v_readlane_b32 s2, v6, 0 => s_mov_b32 s2, s0|s_nop 7|\
                global_store_b32 v0, v1, s[2:3]|s_endpgm";
    hinges("gfx1250", true, code, &set("14, 2", 1), &set("25, 1", 1));
    hinges("gfx1250", true, code, &set("25, 1", 0x4001), &set("12, 8", 0));
}

#[test]
fn a_call_through_another_pair_reads_and_writes_everything() {
    let (private, usual) = ("s_swappc_b64 s[58:59], s[6:7]", "s_swappc_b64 s[30:31], s[6:7]");
    for write in ["s_mov_b32 s40, 1", "s_mov_b32 vcc_lo, 1", "s_cmp_eq_u32 s5, 0"] {
        hinges("gfx1030/32", true, &format!("{write} =>|_|s_endpgm"), private, usual);
    }
    let code = format!("s_mov_b32 s32, 16|_|s_mov_b32 s4, s32 => s_mov_b32 s4, 16|{END}");
    hinges("gfx1030/32", true, &code, private, usual);
}

/// The last write of `s4` is dead at a return, and an argument at a tail call.
#[track_caller]
fn returns_only_with_second(code: &str, pair: &str, tail_call: &str, returning: &str) {
    let code = format!("s_waitcnt 0|{code}|s_mov_b32 s4, 7 =>|s_setpc_b64 {pair}");
    hinges("gfx1030/32", false, &code, tail_call, returning);
}

#[test]
fn a_return_gets_the_entry_value_of_the_link() {
    let spilled = "v_writelane_b32 v40, s30, 0|v_writelane_b32 v40, s31, 1|_|\
                   v_readlane_b32 s30, v40, 0|v_readlane_b32 s31, v40, 1|\
                   buffer_load_dword v40, off, s[0:3], s32|s_waitcnt 0";
    let call = "s_swappc_b64 s[30:31], s[16:17]";
    for spoiler in [
        "v_writelane_b32 v40, s16, 1",
        "v_writelane_b32 v40, s30, 1",
        "v_writelane_b32 v40, s16, m0",
        "v_mov_b32 v40, v0",
        "v_movreld_b32 v0, v1",
        "buffer_load_dwordx2 v[39:40], off, s[0:3], s32|s_waitcnt 0",
        "s_swappc_b64 s[58:59], s[16:17]",
        ";;#ASMSTART|;;#ASMEND",
        "s_cbranch_scc0 .La|v_writelane_b32 v40, s16, 0|.La:",
        ".La:|v_readlane_b32 s8, v40, 2|v_writelane_b32 v40, s8, 0|s_cbranch_scc0 .La",
    ] {
        returns_only_with_second(spilled, "s[30:31]", spoiler, call);
    }
    returns_only_with_second(&spilled.replace("v40", "v1"), "s[30:31]", call, "s_nop 0");

    let (copy, swapped) = ("s_mov_b64 s[6:7], s[30:31]", "s_mov_b32 s6, s31|s_mov_b32 s7, s30");
    returns_only_with_second("_", "s[6:7]", swapped, copy);
    let saved = format!("s_mov_b64 s[34:35], s[30:31]|{call}|_");
    returns_only_with_second(&saved, "s[6:7]", copy, "s_mov_b64 s[6:7], s[34:35]");
}

#[test]
fn a_function_may_both_return_and_make_a_tail_call() {
    let code = "s_waitcnt 0|s_cbranch_scc0 .La|s_mov_b32 s4, 7 =>|_|\
                .La:|s_cbranch_vccz .Lb|s_setpc_b64 s[16:17]|.Lb:|s_setpc_b64 s[30:31]";
    hinges("gfx1030/32", false, code, "s_setpc_b64 s[16:17]", "s_setpc_b64 s[30:31]");
}
