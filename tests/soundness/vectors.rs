//! Rewrites of vector code, each beside the near miss that the verifier must refuse.

use super::blind_spots::hinges;

const WAVE32: &str = "gfx1030/32";
const NARROW: &str = "v_cmp_lt_u32 vcc_lo, 3, v7|s_and_saveexec_b32 s8, vcc_lo";
const RESTORE: &str = "s_or_b32 exec_lo, exec_lo, s8";

/// Shows a register to the outside, which the rewrite may have renamed.
fn stored(old: &str, new: &str) -> String {
    let store = |name| format!("global_store_dword v0, {name}, s[0:1]");
    format!("{} => {}|s_endpgm", store(old), store(new))
}

#[test]
fn a_renamed_register() {
    let code = format!("v_mul_f32 v6, v1, v2 => v_mul_f32 v3, v1, v2|_|{}", stored("v6", "v3"));
    hinges(WAVE32, true, &code, "v_not_b32 v3, v1", "v_not_b32 v4, v1");
    hinges(WAVE32, true, &code, "s_mov_b32 exec_lo, -1", NARROW);
}

#[test]
fn a_copy_forwarded_into_a_float_add() {
    let code = format!(
        "v_mov_b32 v3, v1 =>|_|v_add_f32 v4, v3, v2 => v_add_f32 v4, v1, v2|{}",
        stored("v4", "v4")
    );
    hinges(WAVE32, true, &code, "v_not_b32 v1, v1", "v_not_b32 v2, v2");
    hinges(WAVE32, true, &code, "s_or_b32 exec_lo, exec_lo, s8", "s_and_b32 exec_lo, exec_lo, s8");
}

#[test]
fn a_copy_forwarded_across_a_branch() {
    for (skip, end) in
        [("s_cbranch_scc0 .La", ""), (&format!("{NARROW}|s_cbranch_execz .La"), RESTORE)]
    {
        let code = format!("v_mov_b32 v3, v1 =>|{skip}|_|.La:|{end}|{}", stored("v3", "v1"));
        hinges(WAVE32, true, &code, "v_not_b32 v1, v1", "v_not_b32 v2, v1");
    }
}

#[test]
fn the_two_arms_of_an_if_end_a_life_together() {
    let code = format!(
        "{NARROW}|s_xor_b32 s8, exec_lo, s8|s_cbranch_execz .La|\
         v_not_b32 v6, v1 => v_not_b32 v3, v1|.La:|s_andn2_saveexec_b32 s8, s8|\
         s_cbranch_execz .Lb|_|.Lb:|{RESTORE}|{}",
        stored("v6", "v3")
    );
    hinges(WAVE32, true, &code, "v_not_b32 v5, v2", "v_not_b32 v6, v2 => v_not_b32 v3, v2");
}

#[test]
fn a_lane_that_has_left_a_loop_keeps_its_value() {
    let code = format!(
        "s_mov_b32 s8, 0|.La:|v_add_nc_u32 v1, 1, v1|v_mul_f32 v6, v1, v2 => v_mul_f32 v3, v1, v2|\
         v_cmp_lt_u32 vcc_lo, v7, v1|s_or_b32 s8, vcc_lo, s8|s_andn2_b32 exec_lo, exec_lo, s8|\
         s_cbranch_execnz .La|_|{}",
        stored("v6", "v3")
    );
    hinges(WAVE32, true, &code, "s_mov_b32 exec_lo, -1", RESTORE);
}

#[test]
fn what_crosses_lanes_sees_the_inactive_ones() {
    let readers = [
        "v_mov_b32_dpp v4, # row_shr:1 fi:1",
        "v_permlane16_b32 v4, #, s4, s5",
        "v_readlane_b32 s4, #, 5|v_mov_b32 v4, s4",
        "ds_swizzle_b32 v4, # offset:0x41f|s_waitcnt 0",
    ];
    for reader in readers {
        let (first, rest) = reader.split_once('|').unwrap_or((reader, ""));
        let [old, new] = ["v3", "v1"].map(|name| first.replace('#', name));
        let code =
            format!("s_nop 0|_|v_mov_b32 v3, v1 =>|{old} => {new}|{rest}|{}", stored("v4", "v4"));
        hinges(WAVE32, true, &code, "", "s_mov_b32 exec_lo, -1");
    }
}

#[test]
fn a_result_that_may_be_left_as_it_was() {
    let writers = [
        ("v_mov_b32_dpp v4, v1 row_shr:1", "v_mov_b32 v4, v1"),
        ("v_permlane16_b32 v4, v1, s4, s5", "v_mov_b32 v4, v1"),
        ("v_writelane_b32 v4, s4, m0", "v_mov_b32 v4, s4"),
        ("v_mov_b32_sdwa v4, v1 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE", "v_mov_b32 v4, v1"),
        ("v_add_f16 v4, v1, v2", "v_add_f32 v4, v1, v2"),
        ("global_load_short_d16 v4, v0, s[0:1]", "global_load_ushort v4, v0, s[0:1]"),
        (
            "image_load v[4:5], v0, s[8:15] dmask:1 dim:SQ_RSRC_IMG_1D tfe",
            "image_load v[4:5], v0, s[8:15] dmask:3 dim:SQ_RSRC_IMG_1D",
        ),
        ("buffer_load_dword v[4:5], off, s[0:3], 0 tfe", "buffer_load_dword v4, off, s[0:3], 0"),
    ];
    let code = format!("v_mov_b32 v4, 0 =>|_|s_waitcnt 0|{}", stored("v4", "v4"));
    for (partial, whole) in writers {
        hinges(WAVE32, true, &code, partial, whole);
    }
}

#[test]
fn floats_commute_but_keep_their_mode_and_their_operation() {
    let code = format!("s_nop 0|_|{}", stored("v4", "v4"));
    let swapped = |name| format!("{name} v4, v1, v2 => {name} v4, v2, v1");
    hinges(WAVE32, true, &code, &swapped("v_sub_f32"), &swapped("v_mul_f32"));
    let tied = |new| format!("v_mov_b32 v4, v3 =>|v_fmac_f32 v4, v1, v2 => v_fma_f32 v4, {new}");
    hinges(WAVE32, true, &code, &tied("v3, v1, v2"), &tied("v2, v1, v3"));
    let moved = format!("v_add_f32 v4, v1, v2 =>|_|=> v_add_f32 v4, v1, v2|{}", stored("v4", "v4"));
    hinges(WAVE32, true, &moved, "s_round_mode 1", "s_waitcnt 0");
}

#[test]
fn the_first_lane_has_a_copied_scalar_only_if_some_lane_is_active() {
    let read = "v_readfirstlane_b32 s4, v3 => s_mov_b32 s4, s5|s_mov_b32 m0, s4|s_sendmsg 1";
    let code = format!("{NARROW}|_|v_mov_b32 v3, s5 =>|{read}|.La:|s_endpgm");
    hinges(WAVE32, true, &code, "", "s_cbranch_execz .La");
    let code = format!("s_nop 0|_|{read}|s_endpgm");
    hinges(WAVE32, true, &code, "v_mbcnt_lo_u32_b32 v3, -1, s5", "v_mov_b32 v3, s5");
}

#[test]
fn moves_that_are_paired() {
    let paired = |cpu, wrong: &str, right: &str| {
        let code = "v_mov_b32 v4, v2 =>|v_mov_b32 v5, v3 =>|_|\
                    global_store_dwordx2 v0, v[4:5], s[0:1]|s_endpgm";
        hinges(cpu, true, code, &format!("=> {wrong}"), &format!("=> {right}"));
    };
    let packed = |parts| format!("v_pk_mov_b32 v[4:5], v[2:3], v[2:3] op_sel:[{parts}]");
    paired("gfx942", &packed("1,0"), &packed("0,1"));
    paired("gfx942", "v_mov_b64 v[4:5], v[0:1]", "v_mov_b64 v[4:5], v[2:3]");
    let dual = |x, y| format!("v_dual_mov_b32 v4, {x} :: v_dual_mov_b32 v5, {y}");
    paired("gfx1100/32", &dual("v3", "v2"), &dual("v2", "v3"));
}

#[test]
fn a_borrow_may_be_spread_by_a_shift() {
    let code = "v_mov_b32 v3, 0 =>|s_mov_b32 s4, -7 =>|s_mov_b32 s5, -1 =>|\
                v_lshl_add_u64 v[4:5], v[2:3], 0, s[4:5] => v_subrev_co_u32 v4, vcc, 7, v2|_|\
                v_mov_b32 v6, v5 =>|v_mov_b32 v2, v1 =>|v_lshl_add_u64 v[6:7], v[2:3], 0, v[6:7] =>|\
                v_and_b32 v7, 1, v7 => s_nop 1|v_cmp_eq_u32 vcc, 1, v7 => v_subbrev_co_u32 v6, vcc, 0, v1, vcc|\
                s_nop 1|v_cndmask_b32 v4, v4, v6, vcc|global_store_dword v0, v4, s[0:1]|s_endpgm";
    hinges("gfx942", true, code, "v_lshrrev_b32 v7, 30, v5 =>", "v_ashrrev_i32 v7, 31, v5 =>");
}

#[test]
fn vector_counts_fall_only_as_far_as_the_code_allows() {
    let listing = |[total, offset]: [u32; 2], extra: &str| {
        format!(
            ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\nk:\nv_mov_b32 v5, 0\n{extra}\n\
             v_accvgpr_write_b32 a2, v5\ns_endpgm\n.rodata\n.amdhsa_kernel k\n\
             .amdhsa_next_free_sgpr 8\n.amdhsa_next_free_vgpr {total}\n\
             .amdhsa_accum_offset {offset}\n.end_amdhsa_kernel\n"
        )
    };
    let is_accepted = |counts, extra| {
        let (before, after) = (listing([24, 16], extra), listing(counts, extra));
        gcnpeep::verify(&before, &after, &Default::default()).unwrap().is_empty()
    };
    assert!(is_accepted([11, 8], "") && is_accepted([19, 16], ""));
    for counts in [[10, 8], [11, 4], [18, 16], [25, 16], [24, 20]] {
        assert!(!is_accepted(counts, ""), "{counts:?}");
    }
    let unseen = ";;#ASMSTART\n;;#ASMEND";
    assert!(is_accepted([24, 16], unseen) && !is_accepted([19, 16], unseen));
}

#[test]
fn each_move_takes_its_own_files() {
    let code = format!("v_not_b32 v1, v0|_|{}", stored("v3", "v3"));
    let copy = |opcode| format!("v_mov_b32 v3, v1 => {opcode} v3, v1");
    for wrong in ["v_accvgpr_mov_b32", "v_accvgpr_read_b32", "v_accvgpr_write_b32"] {
        hinges("gfx90a", true, &code, &copy(wrong), &copy("v_mov_b32_e64"));
    }
}

#[test]
fn a_spill_lane_counts_at_a_join_for_as_long_as_anything_may_read_it() {
    let arm = "s_cbranch_scc0 .La|v_writelane_b32 v9, s4, 1 => v_writelane_b32 v9, s5, 1|.La:";
    let reload = "v_readlane_b32 s6, v9, 1|s_mov_b32 m0, s6|s_sendmsg 1";
    let code = format!("v_writelane_b32 v9, s3, 1|.Lb:|{reload}|{arm}|_|s_endpgm");
    for reader in [
        reload,
        "s_cbranch_vccz .Lb",
        "global_store_dword v0, v9, s[0:1]",
        "s_swappc_b64 s[30:31], s[10:11]",
    ] {
        hinges(WAVE32, true, &code, reader, "v_readlane_b32 s6, v9, 2");
    }
}

#[test]
fn a_branch_out_that_is_not_taken_changes_no_register() {
    let other = ".type g,@function|g:|s_endpgm";
    let code = format!("v_mov_b32 v3, 0|_|v_mov_b32 v3, 0 =>|{}|{other}", stored("v3", "v3"));
    hinges(WAVE32, true, &code, "s_swappc_b64 s[30:31], s[4:5]", "s_cbranch_scc1 g");
}
