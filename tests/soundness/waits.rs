//! Rewrites that compute the right values, and are wrong only in when they do.

use gcnpeep::{Options, Status, optimize};

use super::blind_spots::hinges;

const EXPERT: &str = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2";
const NORMAL: &str = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 0";

#[test]
fn a_source_wait_stays_in_expert_mode() {
    let code = "s_nop 0|_|ds_store_b32 v0, v1|s_wait_alu depctr_vm_vsrc(0) =>|\
                v_mul_lo_u32 v1, v0, v0|s_wait_alu depctr_va_vdst(0)|ds_store_b32 v0, v1|s_endpgm";
    for cpu in ["gfx1201/32", "gfx1250"] {
        hinges(cpu, true, code, EXPERT, NORMAL);
    }
}

#[test]
fn a_count_of_valus_follows_those_that_go() {
    let code = format!(
        "{EXPERT}|v_mul_lo_u32 v2, v1, v1|v_readlane_b32 s4, v9, 0 =>|_|\
         s_wait_alu depctr_va_vdst(1)|ds_load_b32 v1, v0|s_wait_dscnt 0|\
         s_wait_alu depctr_va_vdst(0)|ds_store_b32 v1, v2|s_endpgm"
    );
    hinges("gfx1250", true, &code, "s_nop 0", "v_readlane_b32 s5, v9, 1");
}

#[test]
fn a_wide_scalar_load_keeps_off_its_address_under_xnack() {
    let code = |load: &str| {
        format!(
            "s_mov_b64 s[8:9], s[0:1] =>|{load}, s[8:9], 0 => {load}, s[0:1], 0|\
             s_waitcnt lgkmcnt(0)|buffer_store_dword v0, off, s[0:3], s4|s_endpgm"
        )
    };
    let (wide, narrow) = (code("s_load_dwordx4 s[0:3]"), code("s_load_dword s0"));
    hinges("gfx900", true, "s_nop 0|_|s_endpgm", &wide, &narrow);
}

/// What becomes of a function of this code, which has no descriptor.
fn status(cpu: &str, code: &str) -> Status {
    let text = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{cpu}\"|.text|.type f,@function|f:|{code}|\
         .Lend:|.size f, .Lend-f|"
    );
    let mut options = Options::default();
    options.wavefront_size = Some(64);
    optimize(&text.replace('|', "\n"), &options).unwrap().functions[0].status
}

#[test]
fn dead_code_in_a_clause_or_above_the_opening_wait_is_no_failed_proof() {
    let in_clause =
        "s_mul_i32 s36, s4, s11|s_clause 0x3|s_addc_u32 s3, s3, s5|v_mov_b32_e32 v5, s3|s_endpgm";
    let above_wait = "s_mov_b32 s4, 1.0|s_waitcnt 0|s_setpc_b64 s[30:31]";
    for (cpu, code) in [("gfx1010", in_clause), ("gfx803", above_wait)] {
        assert!(matches!(status(cpu, code), Status::Optimized | Status::Unchanged), "{code}");
    }
}
