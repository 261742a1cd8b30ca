//! Wrong rewrites that testing by example, or LLVM's hazard passes, would let through.

use gcnpeep::{Options, Status, optimize, verify};

const STORE: &str = "buffer_store_dword v0, off, s[0:3], s4";

/// `code` has `|` between its lines. `old => new` is a line that the rewrite changes, deletes or
/// adds. What tempts such a rewrite must not lead the passes into one either.
fn is_accepted(cpu: &str, kernel: bool, code: &str) -> bool {
    let (cpu, lanes) =
        cpu.split_once('/').map_or((cpu, None), |(cpu, lanes)| (cpu, lanes.parse().ok()));
    let descriptor = ".rodata|.amdhsa_kernel f|.amdhsa_next_free_vgpr 16|.amdhsa_next_free_sgpr 72|.end_amdhsa_kernel";
    let descriptor = if kernel { descriptor } else { "" };
    let text = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{cpu}\"|.text|.type f,@function|f:|{code}|.Lend:|.size f, .Lend-f|{descriptor}"
    );
    let versions = text.split('|').map(|line| line.split_once("=>").unwrap_or((line, line)));
    let (before, after): (String, String) =
        versions.map(|(old, new)| (format!("{old}\n"), format!("{new}\n"))).unzip();
    let mut options = Options::default();
    options.wavefront_size = lanes;
    let outcome = optimize(&before, &options).unwrap().functions.remove(0);
    assert_ne!(outcome.status, Status::Unproved, "{:?}:\n{before}", outcome.reason);
    verify(&before, &after, &options).unwrap().is_empty()
}

/// The rewrite is refused with `wrong` in the place of its `_`, and accepted with `right`.
#[track_caller]
pub fn hinges(cpu: &str, kernel: bool, code: &str, wrong: &str, right: &str) {
    assert!(
        !is_accepted(cpu, kernel, &code.replace("|_|", &format!("|{wrong}|"))),
        "accepted with {wrong}"
    );
    assert!(
        is_accepted(cpu, kernel, &code.replace("|_|", &format!("|{right}|"))),
        "refused with {right}"
    );
}

#[test]
fn hazards_that_llvm_does_not_pad() {
    let code = format!("v_readfirstlane_b32 s4, v1|_|s_mov_b32 s9, 0 =>|{STORE}|s_endpgm");
    hinges("gfx700", true, &code, "s_nop 3", "s_nop 4");
    let code = "s_mov_b32 m0, s0|_|s_mov_b32 s9, 0 =>|s_sendmsg sendmsg(MSG_INTERRUPT)|s_endpgm";
    hinges("gfx600", true, code, "", "s_nop 0");
    let code = format!(
        "v_mfma_f32_32x32x4_2b_f16 a[0:31], v[4:5], v[6:7], a[0:31]|s_nop 15|_|s_mov_b32 s9, 0 =>|\
         v_accvgpr_read_b32 v0, a0|{STORE}|s_endpgm"
    );
    hinges("gfx950", true, &code, "s_nop 2", "s_nop 3");
}

#[test]
fn wait_states_across_calls_and_returns() {
    let code = format!("s_swappc_b64 s[30:31], s[6:7]|_|s_mov_b32 s9, 0 =>|{STORE}|s_endpgm");
    hinges("gfx900", true, &code, "s_nop 0", "s_nop 4");
    let code = "s_waitcnt 0|v_readfirstlane_b32 s4, v0|_|s_mov_b32 s9, 0 =>|s_setpc_b64 s[30:31]";
    hinges("gfx900", false, code, "s_nop 0", "s_nop 4");
}

#[test]
fn the_place_of_a_return_address() {
    let call = "s_swappc_b64 s[40:41], s[6:7]";
    let (moved, kept) =
        (format!("{call} => s_swappc_b64 s[42:43], s[6:7]"), format!("{call} => {call}"));
    hinges("gfx1030/32", true, "s_nop 0|_|s_endpgm", &moved, &kept);
}

#[test]
fn padding_by_rote() {
    hinges(
        "gfx1100/32",
        true,
        &format!("{STORE}|_|s_nop 0 =>|s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)|s_endpgm"),
        "",
        "s_nop 0",
    );
    hinges(
        "gfx1150/32",
        false,
        "exp mrt0 v0, v0, v0, v0|s_setprio 0|s_nop 0|_|s_nop 0 =>|s_endpgm",
        "",
        "s_nop 0",
    );
    let far = "s_getpc_b64 s[0:1]|.La:|s_add_u32 s0, s0, (.Lb-.La)&4294967295|s_addc_u32 s1, s1, (.Lb-.La)>>32|_|\
               s_setpc_b64 s[0:1]|.Lb:|s_endpgm";
    hinges("gfx1200/32", true, far, "s_wait_alu 0xfffe =>", "s_wait_alu 0xfffe");
    let entry = "s_mov_b64 s[64:65], 0|_|global_prefetch_b8 v0, s[64:65] scope:SCOPE_SE|s_endpgm";
    hinges("gfx1250", true, entry, "v_nop =>", "v_nop");
}

#[test]
fn a_new_hazard_just_behind_an_old_one() {
    let code = format!("v_readfirstlane_b32 s4, v1|{STORE}|_|s_mov_b32 s9, 0 =>|{STORE}|s_endpgm");
    hinges("gfx900", true, &code, "", "s_nop 3");
}

#[test]
fn waits_that_order_memory() {
    let code = "ds_write_b32 v0, v1|_|s_barrier|s_endpgm";
    hinges("gfx900", true, code, "s_waitcnt lgkmcnt(0) =>", "s_waitcnt lgkmcnt(0)");
    hinges(
        "gfx900",
        true,
        code,
        "s_waitcnt lgkmcnt(0) => s_waitcnt lgkmcnt(1)",
        "s_waitcnt lgkmcnt(0) => s_waitcnt 0xc07f",
    );
}

#[test]
fn clauses() {
    let code = "s_nop 0|_|s_load_dword s4, s[0:1], 0|s_load_dword s5, s[0:1], 4|s_endpgm";
    hinges("gfx1030/32", true, code, "s_clause 1 => s_clause 0", "s_clause 1");
}

#[test]
fn registers_that_indexing_reaches() {
    let code = format!("s_mov_b32 s9, 1 =>|_|{STORE}|s_endpgm");
    hinges("gfx1030/32", true, &code, "s_movrels_b32 s4, s5", "s_mov_b32 s4, s5");
    let code = format!(
        "v_writelane_b32 v3, s9, 0|_|v_readlane_b32 s4, v3, 0 => s_mov_b32 s4, s9|{STORE}|s_endpgm"
    );
    hinges("gfx1030/32", true, &code, "v_movreld_b32 v1, v0", "v_mov_b32 v1, v0");
}

#[test]
fn a_difference_at_one_odd_value() {
    let code =
        format!("s_mul_i32 s5, s5, 0x9e3779b1|s_cmp_eq_u32 s5, 0x1234567|_|{STORE}|s_endpgm");
    hinges(
        "gfx900",
        true,
        &code,
        "s_cselect_b32 s4, 1, 0 => s_mov_b32 s4, 0",
        "s_cselect_b32 s4, 0, 0 => s_mov_b32 s4, 0",
    );
}

#[test]
fn a_difference_after_many_laps() {
    let code = format!(
        "s_mov_b32 s5, 0|.L0:|_|s_lshr_b32 s4, s5, 20 => s_mov_b32 s4, 0|{STORE}|s_cbranch_execnz .L0|s_endpgm"
    );
    hinges("gfx900", true, &code, "s_add_u32 s5, s5, 1", "s_mov_b32 s5, 1");
}

#[test]
fn inline_assembly() {
    let code = format!("s_mov_b32 s9, 1 =>|s_nop 15|s_nop 15|_|{STORE}|s_endpgm");
    hinges("gfx900", true, &code, ";;#ASMSTART|;;#ASMEND", "");
    let code = format!("s_nop 0|;;#ASMSTART|_|;;#ASMEND|{STORE}|s_endpgm");
    hinges("gfx900", true, &code, "s_mov_b32 s9, s9 =>", "s_mov_b32 s9, s9");
}

#[test]
fn a_lost_restore() {
    for register in ["m0", "vcc_lo"] {
        let code = format!(
            "s_waitcnt 0|s_mov_b32 s9, {register}|s_mov_b32 {register}, s8|v_mov_b32 v0, {register}|_|s_setpc_b64 s[30:31]"
        );
        let restore = format!("s_mov_b32 {register}, s9");
        hinges("gfx1030/32", false, &code, &format!("{restore} =>"), &restore);
    }
}

#[test]
fn what_is_not_code() {
    let code = "s_endpgm|.Lcode:|.size f, .Lcode-f|.rodata|table:|_|.text";
    hinges("gfx900", true, code, ".long 1 => .long 2", ".long 1");
    let code = "s_mov_b32 s9, 0|v_mov_b32 v0, s9|s_endpgm|.amdgpu_metadata|---|amdhsa.kernels:|  - .name: f|    .symbol: f.kd|_|...|.end_amdgpu_metadata";
    hinges("gfx900", true, code, "    .sgpr_count: 16=>    .sgpr_count: 2", "    .sgpr_count: 16");
    hinges(
        "gfx900",
        true,
        code,
        "    .kernarg_segment_size: 16=>    .kernarg_segment_size: 8",
        "    .kernarg_segment_size: 16",
    );
}
