//! What `verify` says when it has no proof.

use gcnpeep::{Options, Refusal, verify};

/// The one refusal of a fragment for gfx1030. Each has `|` between its lines.
#[track_caller]
fn refusal(before: &str, after: &str) -> Refusal {
    let mut options = Options::default();
    options.mcpu = Some("gfx1030".into());
    options.wavefront_size = Some(32);
    let [before, after] = [before, after].map(|code| code.replace('|', "\n"));
    let mut refusals = verify(&before, &after, &options).unwrap();
    assert_eq!(refusals.len(), 1, "{refusals:?}");
    refusals.remove(0)
}

#[test]
fn it_differs_only_on_values_that_can_occur() {
    let ending = |middle: &str, last: &str| format!("{middle}|{last}|s_sendmsg 1|s_endpgm");
    let differs = |middle: &str| {
        refusal(&ending(middle, "s_mov_b32 m0, s4"), &ending(middle, "s_and_b32 m0, s4, 0xffff"))
            .differs
    };
    assert!(differs("s_load_dword s4, s[0:1], 0|s_waitcnt 0"));
    // Each of these gives only small numbers, which the algebra does not know.
    assert!(!differs("s_getreg_b32 s4, hwreg(HW_REG_MODE, 0, 4)"));
    assert!(!differs("v_cvt_f32_ubyte0 v0, v0|v_cvt_u32_f32 v0, v0|v_readlane_b32 s4, v0, 0"));
    assert!(!differs("s_cmp_lt_u32 s4, 9|s_cbranch_scc1 .La|s_endpgm|.La:"));
}

#[test]
fn a_proof_that_runs_out_of_its_budget_says_so() {
    let layers: String = (0..300)
        .map(|bound| format!("s_mov_b32 exec_lo, s8|v_cmpx_eq_u32 {bound}, v0|v_not_b32 v1, v2|"))
        .collect();
    let code = |last| format!("{layers}s_mov_b32 exec_lo, s8|{last}|ds_write_b32 v0, v1|s_endpgm");
    let refusal = refusal(&code("v_sqrt_f32 v1, v1"), &code("v_rcp_f32 v1, v1"));
    assert!(!refusal.differs && refusal.message.contains("budget"), "{refusal:?}");
}
