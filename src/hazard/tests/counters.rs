//! The counters of vector memory and of expert scheduling mode, each beside its near miss.

use super::*;
use crate::isa::{Counter, Wait};

const EXPERT: &str = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2";

/// The findings in a kernel of this code.
fn findings(cpu: &str, code: &str) -> Vec<Hazard> {
    let (target, insts) = parse(cpu, &format!("{code}; s_endpgm"));
    scan(&insts, target, true)
}

#[test]
fn a_load_owns_its_result_until_a_wait_counts_past_it() {
    let two = "global_load_dword v1, v0, s[0:1]; global_load_dword v2, v0, s[0:1] offset:4";
    for (cpu, wait) in [("gfx900", "s_waitcnt vmcnt(N)"), ("gfx1200", "s_wait_loadcnt N")] {
        let wait = |count: &str| wait.replace('N', count);
        for access in ["v_mov_b32 v3, v1", "v_mov_b32 v1, 0", "ds_write_b32 v0, v1"] {
            let code = format!("{two}; {}; _; {access}", wait("2"));
            ended_by(cpu, &code, &wait("1"), Rule::VectorLoadInFlight);
        }
        let newer = format!("{two}; {}; _; v_mov_b32 v3, v2", wait("1"));
        ended_by(cpu, &newer, &wait("0"), Rule::VectorLoadInFlight);
        clean(cpu, &format!("{two}; v_mov_b32 v3, v0"));
    }
    let early = findings("gfx900", &format!("{two}; v_mov_b32 v3, v1"))[0];
    assert_eq!(early.first, Some(InstId::new(0)));
    assert_eq!(early.cure, Cure::Memory(Wait::for_count(Counter::Load, 1)));
}

#[test]
fn only_the_same_queue_counts() {
    let stored = "global_load_dword v1, v0, s[0:1]; global_store_dword v0, v0, s[0:1]; \
                  s_waitcnt vmcnt(1); v_mov_b32 v2, v1";
    clean("gfx900:xnack-", stored);
    assert_eq!(rules("gfx1030", stored), [Rule::VectorLoadInFlight]);

    let lds = |between: &str| {
        let code = format!("ds_read_b32 v1, v0; {between}; s_waitcnt lgkmcnt(1); v_mov_b32 v3, v1");
        Vec::from_iter(findings("gfx900", &code).iter().map(|hazard| hazard.is_disputed))
    };
    assert!(lds("ds_read_b32 v2, v0").is_empty());
    assert_eq!(lds("s_load_dword s4, s[0:1], 0"), [false]);
    assert_eq!(lds("s_load_dword s4, s[0:1], 0; ds_read_b32 v2, v0"), [true]);

    let sample = "image_sample v1, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D";
    let sampled = format!("{sample}; s_wait_loadcnt 0; _; v_mov_b32 v2, v1");
    ended_by("gfx1200", &sampled, "s_wait_samplecnt 0", Rule::VectorLoadInFlight);
    let flat = "flat_load_dword v2, v[0:1]; s_waitcnt vmcnt(0); _; v_mov_b32 v3, v2";
    ended_by("gfx900", flat, "s_waitcnt lgkmcnt(0)", Rule::VectorLoadInFlight);
}

#[test]
fn counts_take_the_shortest_path() {
    let code = "global_load_dword v1, v0, s[0:1]; s_cbranch_scc0 .L0; \
                global_load_dword v2, v0, s[0:1]; .L0:; s_waitcnt vmcnt(1); _; v_mov_b32 v3, v1";
    ended_by("gfx1030", code, "s_waitcnt vmcnt(0)", Rule::VectorLoadInFlight);
    let looped = ".L0:; _; v_mov_b32 v3, v1; ds_read_b32 v1, v0; s_cbranch_scc0 .L0";
    ended_by("gfx1030", looped, "s_waitcnt lgkmcnt(0)", Rule::VectorLoadInFlight);
}

#[test]
fn loads_land_in_order_until_gfx12() {
    let twice = "global_load_dword v1, v0, s[0:1]; global_load_dword v1, v0, s[2:3]";
    clean("gfx1100", twice);
    assert_eq!(rules("gfx1200", twice), [Rule::VectorLoadInFlight]);
}

#[test]
fn exports_and_old_stores_read_their_data_late() {
    let store = "buffer_store_dword v1, v0, s[0:3], 0 offen";
    for (cpu, reader) in [("gfx900", "exp mrt0 v1, off, off, off"), ("gfx600", store)] {
        let code = format!("{reader}; _; v_mov_b32 v1, 0");
        ended_by(cpu, &code, "s_waitcnt expcnt(0)", Rule::ExportSourceInFlight);
        clean(cpu, &format!("{reader}; v_mov_b32 v0, v1"));
    }
    clean("gfx700", &format!("{store}; v_mov_b32 v1, 0"));
    let parameter = "lds_param_load v1, attr0.x wait_vdst:0; \
                     v_interp_p10_f32 v2, v1, v0, v1 wait_exp:";
    clean("gfx1100", &format!("{parameter}0"));
    assert_eq!(rules("gfx1100", &format!("{parameter}1")), [Rule::VectorLoadInFlight]);
}

#[test]
fn expert_mode_orders_nothing_between_valus_and_memory() {
    let valu = "s_nop 7; v_mov_b32 v40, 0";
    for cpu in ["gfx1200", "gfx1250"] {
        let (written, read) =
            (format!("{EXPERT}; v_mov_b32 v1, 0"), format!("{EXPERT}; v_mov_b32 v2, v1"));
        let wait = "s_wait_alu depctr_va_vdst(2)";
        let (store, load) = ("ds_store_b32 v0, v1", "ds_load_b32 v1, v0");
        needs(cpu, &written, 2, valu, &format!("{wait}; {store}"), Rule::ValuResultInFlight);
        needs(cpu, &written, 2, valu, &format!("{wait}; {load}"), Rule::ValuResultInFlight);
        needs(cpu, &read, 2, valu, &format!("{wait}; {load}"), Rule::ValuSourceInFlight);
        clean(cpu, &format!("{read}; {store}"));

        let overwrite = "s_wait_alu depctr_vm_vsrc(1); v_mov_b32 v1, 0";
        let stored = format!("{EXPERT}; {store}");
        needs(cpu, &stored, 1, "ds_store_b32 v0, v2", overwrite, Rule::MemorySourceInFlight);
        clean(cpu, &format!("v_mov_b32 v1, 0; {store}; v_mov_b32 v1, 0"));
        let off = EXPERT.replace("), 2", "), 0");
        clean(cpu, &format!("{EXPERT}; {off}; v_mov_b32 v1, 0; {store}"));
    }
    // A transcendental does not finish in turn with other VALUs.
    let other_pipe = format!(
        "{EXPERT}; v_mov_b32 v1, 0; v_rcp_f32 v2, v3; s_wait_alu depctr_va_vdst(1); _; \
         ds_store_b32 v0, v1"
    );
    ended_by("gfx1200", &other_pipe, "s_wait_alu depctr_va_vdst(0)", Rule::ValuResultInFlight);
}

#[test]
fn a_fragment_shows_expert_mode_by_its_waits() {
    let lost = "ds_store_b32 v0, v1; s_wait_alu depctr_vm_vsrc(0) =>; v_mov_b32 v1, 0; s_endpgm";
    assert!(new_rules("gfx1200", false, lost).contains(&Rule::MemorySourceInFlight));
    assert_eq!(new_rules("gfx1200", true, lost), []);
}

#[test]
fn no_access_passes_a_wait_that_may_be_for_unseen_loads() {
    let moved = |register: &str| {
        format!(
            "v_mov_b32 v2, v1; => v_mov_b32 v2, {register}; s_waitcnt vmcnt(1); \
             v_mov_b32 v2, v5; s_endpgm"
        )
    };
    assert_eq!(new_rules("gfx1030", false, &moved("v5")), [Rule::UnseenResult]);
    assert_eq!(new_rules("gfx1030", false, &moved("v1")), []);
    assert_eq!(new_rules("gfx1030", true, &moved("v5")), []);
    let after_asm = format!("s_frobnicate; {}", moved("v5"));
    assert_eq!(new_rules("gfx1030", true, &after_asm), [Rule::UnseenResult]);
}

#[test]
fn a_callee_waits_for_its_loads() {
    let code = "s_waitcnt 0; ds_read_b32 v1, v0; s_waitcnt lgkmcnt(0) =>; s_setpc_b64 s[30:31]";
    assert_eq!(new_rules("gfx1030", false, code), [Rule::MemoryAtExit]);
}

#[test]
fn a_wait_that_the_input_lacks_excuses_that_counter_on_every_path() {
    let code = |branch: &str, wait: &str| {
        format!(
            "flat_load_dword v4, v[0:1]; {branch}; s_branch .Lb; .La:; flat_load_dword v4, v[2:3]; \
             .Lb:; {wait}; v_not_b32 v5, v4; s_endpgm"
        )
    };
    let (branch, wait) = ("s_cbranch_scc0 .La", "s_waitcnt vmcnt(0)");
    let always = format!("{branch} => s_branch .La");
    assert_eq!(new_rules("gfx803", true, &code(&always, wait)), []);
    let lost = new_rules("gfx803", true, &code(branch, &format!("{wait} =>")));
    assert_eq!(lost, [Rule::VectorLoadInFlight]);
}
