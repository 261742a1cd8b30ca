//! Changed branches and masks, each beside the near miss that the verifier must refuse.

use super::blind_spots::hinges;

const WAVE32: &str = "gfx1030/32";
const STORE: &str = "global_store_dword v0, v1, s[0:1]";
const OTHER_STORE: &str = "global_store_dword v0, v2, s[0:1]";
const NARROW: &str = "v_cmp_lt_u32 vcc_lo, 3, v7|s_and_saveexec_b32 s8, vcc_lo";
const RESTORE: &str = "s_or_b32 exec_lo, exec_lo, s8";

#[test]
fn a_branch_whose_condition_is_known() {
    let code = |change| format!("s_nop 0|_|{change}|{STORE}|.La:|s_endpgm");
    let (zero, exec) = ("s_mov_b32 vcc_lo, 0", "s_mov_b32 vcc_lo, exec_lo");
    hinges(WAVE32, true, &code("s_cbranch_vccnz .La =>"), exec, zero);
    let always = code("s_cbranch_vccnz .La => s_branch .La");
    hinges(WAVE32, true, &always, &format!("{NARROW}|{exec}"), exec);
    let again = code("s_cbranch_scc1 .La =>");
    let first = |test| format!("{test} .La|{OTHER_STORE}");
    hinges(WAVE32, true, &again, &first("s_cbranch_scc0"), &first("s_cbranch_scc1"));
}

#[test]
fn a_branch_to_the_next_line_or_to_a_jump() {
    let code = format!("s_cbranch_scc1 .La =>|_|.La:|{STORE}|s_endpgm");
    hinges(WAVE32, true, &code, "v_not_b32 v1, v1", "s_not_b32 s9, s9");
    let code = format!(
        "s_cbranch_scc1 .La => s_cbranch_scc1 .Lb|{STORE}|.La:|_|s_branch .Lb|.Lb:|{STORE}|s_endpgm"
    );
    hinges(WAVE32, true, &code, "s_waitcnt 0", "");
}

#[test]
fn a_branch_over_a_jump() {
    let code = format!("s_nop 0|_|s_branch .Lb =>|.La:|{STORE}|.Lb:|s_endpgm");
    let becomes = |new| format!("s_cbranch_execz .La => {new} .Lb");
    hinges(WAVE32, false, &code, &becomes("s_cbranch_execz"), &becomes("s_cbranch_execnz"));
}

#[test]
fn a_loop_may_not_end_sooner_or_never() {
    let code = ".La:|s_add_u32 s4, s4, 1|s_cmp_lt_u32 s4, 9|_|.Lb:|s_endpgm";
    let inverted = "s_cbranch_scc1 .La => s_cbranch_scc0 .Lb|=> s_branch .La";
    hinges(WAVE32, true, code, "s_cbranch_scc1 .La =>", inverted);
    hinges(WAVE32, true, code, "s_cbranch_scc1 .La => s_branch .La", inverted);
}

#[test]
fn a_uniform_condition_needs_an_active_lane_to_go_through_vcc() {
    for (cpu, suffix, width, mask) in [(WAVE32, "_lo", 32, "s4"), ("gfx900", "", 64, "s[4:5]")] {
        let narrow = format!(
            "v_cmp_lt_u32 vcc{suffix}, 3, v7|s_and_b{width} exec{suffix}, exec{suffix}, vcc{suffix}"
        );
        let code = format!(
            "{narrow}|_|s_cmp_lt_u32 s6, s7|s_cselect_b{width} {mask}, -1, 0 =>|\
             s_andn2_b{width} vcc{suffix}, exec{suffix}, {mask} =>|\
             s_cbranch_vccnz .La => s_cbranch_scc0 .La|s_sendmsg 1|.La:|s_endpgm"
        );
        hinges(cpu, true, &code, "", "s_cbranch_execz .La");
        // On the second trip, the lanes are those that the back edge has tested.
        let looping = code
            .replace(&format!("{narrow}|_"), ".Lb:")
            .replace(".La:", &format!(".La:|{narrow}|_"));
        hinges(cpu, true, &looping, "s_cbranch_scc1 .Lb", "s_cbranch_execnz .Lb");
    }
}

#[test]
fn no_later_test_makes_the_entry_lanes_empty() {
    let code = format!(
        "s_mov_b32 s8, exec_lo|s_mov_b32 exec_lo, s9|s_cbranch_execz .La|{STORE}|.La:|_|\
         s_cbranch_execz .Lb =>|{STORE}|.Lb:|s_endpgm"
    );
    hinges(WAVE32, true, &code, "s_mov_b32 exec_lo, s9", "s_mov_b32 exec_lo, s8");
}

#[test]
fn a_loop_mask_is_told_from_a_carry_that_also_starts_as_zero() {
    let code = format!(
        "s_mov_b32 s9, exec_lo|s_mov_b32 s2, 0|s_mov_b32 s8, 0|.La:|v_add_co_u32 v1, s2, v6, v1|\
         v_cmp_eq_u32 vcc_lo, 0, v1|s_or_b32 s8, vcc_lo, s8|s_andn2_b32 exec_lo, exec_lo, s8|\
         s_cbranch_execnz .La|_|{RESTORE} => s_mov_b32 exec_lo, s9|{STORE}|s_endpgm"
    );
    hinges(WAVE32, true, &code, "s_mov_b32 s8, s2", "s_nop 0");
}

#[test]
fn a_flag_that_is_threaded() {
    let code = format!(
        "s_nop 0|_|s_mov_b32 s4, -1 =>|s_cbranch_scc1 .La|{STORE}|s_mov_b32 s4, 0 => s_branch .Lb|\
         .La:|s_andn2_b32 vcc_lo, exec_lo, s4 =>|s_cbranch_vccnz .Lb =>|{OTHER_STORE}|.Lb:|s_endpgm"
    );
    hinges(WAVE32, true, &code, "v_cmpx_lt_u32 3, v7", "");
}

#[test]
fn a_skip_may_go_only_over_what_does_nothing_without_lanes() {
    let code = format!(
        "{NARROW}|s_cbranch_execz .La =>|v_not_b32 v1, v1|_|.La:|{RESTORE}|v_add_f32 v1, s4, v1|\
         {STORE}|s_endpgm"
    );
    for wrong in [
        "s_not_b32 s4, s4",
        "v_readfirstlane_b32 s4, v2",
        "v_readlane_b32 s4, v2, 0",
        "v_writelane_b32 v1, s5, 0",
        "v_cmp_lt_u32 s4, v1, v2",
        "s_mov_b32 exec_lo, s8|v_not_b32 v1, v1",
        OTHER_STORE,
    ] {
        hinges(WAVE32, true, &code, wrong, "v_cmp_lt_u32 s5, v1, v2");
    }
}

#[test]
fn the_inner_of_two_restores() {
    let code = format!(
        "{NARROW}|_|s_cbranch_execz .Lb|v_cmp_lt_u32 vcc_lo, 9, v6|s_and_saveexec_b32 s9, vcc_lo|\
         s_cbranch_execz .La|{STORE}|.La:|s_or_b32 exec_lo, exec_lo, s9 =>|.Lb:|{RESTORE}|{STORE}|s_endpgm"
    );
    hinges(WAVE32, true, &code, "s_xor_b32 s8, exec_lo, s8", "");
}

#[test]
fn code_that_the_input_never_reaches_stays() {
    let code = format!("s_nop 0|_|s_mov_b32 s4, 1 =>|.La:|{STORE}|s_endpgm");
    let folded = "s_cmp_eq_u32 0, 0|s_cbranch_scc1 .La => s_branch .La";
    hinges(WAVE32, true, &code, "s_branch .La", folded);
}
