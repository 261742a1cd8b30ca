//! Each rule beside its near miss.

use super::*;

const LOAD: &str = "buffer_load_dword v1, off, s[0:3], s4";

#[test]
fn scalar_results_of_a_valu_take_time() {
    let first = "v_readfirstlane_b32 s4, v0";
    for cpu in ["gfx600", "gfx700", "gfx803", "gfx942"] {
        waits(cpu, first, 5, LOAD, Rule::SgprToMemory);
    }
    clean("gfx1030", &format!("{first}; {LOAD}"));
    clean("gfx900", &format!("v_readfirstlane_b32 s5, v0; {LOAD}"));
    waits("gfx900", first, 4, "v_readlane_b32 s0, v1, s4", Rule::SgprToLaneSelect);
    clean("gfx900", &format!("{first}; v_writelane_b32 v1, s4, 0"));
    waits("gfx942", first, 2, "v_mov_b32 v1, s4", Rule::SgprToValu);
    clean("gfx90a", &format!("{first}; v_mov_b32 v1, s4"));
    waits("gfx600", first, 4, "s_load_dword s0, s[4:5], 0", Rule::SgprToScalarLoad);
    waits(
        "gfx600",
        "s_mov_b32 s4, 0",
        4,
        "s_buffer_load_dword s0, s[4:7], 0",
        Rule::SgprToScalarLoad,
    );
    clean("gfx600", "s_mov_b32 s4, 0; s_load_dword s0, s[4:5], 0");

    let compare = "v_cmp_eq_u32 vcc, v0, v1";
    waits("gfx700", compare, 4, "v_div_fmas_f32 v0, v1, v2, v3", Rule::VccToDivide);
    waits("gfx900", compare, 5, "v_mov_b32 v0, src_vccz", Rule::ZeroFlagAsData);
    let narrow = "v_cmpx_eq_u32 vcc, v0, v1";
    waits("gfx803", narrow, 5, "v_mov_b32_dpp v2, v3 row_shr:1", Rule::ExecToValu);
    waits("gfx908", narrow, 4, "v_accvgpr_write_b32 a0, v3", Rule::ExecToValu);
    waits("gfx942", narrow, 4, "v_readlane_b32 s0, v3, 0", Rule::ExecToValu);
    clean("gfx90a", &format!("{narrow}; v_readlane_b32 s0, v3, 0"));
}

#[test]
fn vector_results_take_time() {
    let first = "v_mov_b32 v0, 0";
    waits("gfx900", first, 2, "v_mov_b32_dpp v1, v0 row_shr:1", Rule::VgprToValu);
    clean("gfx900", &format!("{first}; v_mov_b32_dpp v1, v2 row_shr:1"));
    waits("gfx942", first, 1, "v_readfirstlane_b32 s0, v0", Rule::VgprToValu);
    waits("gfx90a", first, 2, "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]", Rule::VgprToValu);
    waits("gfx950", first, 2, "v_permlane16_swap_b32 v0, v1", Rule::VgprToValu);
    waits(
        "gfx600",
        "v_interp_p1_f32 v0, v1, attr0.x",
        1,
        "v_readfirstlane_b32 s0, v0",
        Rule::VgprToValu,
    );
    waits("gfx942", "v_rcp_f32 v0, v1", 1, "v_mov_b32 v2, v0", Rule::PartialResult);
    clean("gfx942", "v_rcp_f32 v0, v1; v_rcp_f32 v2, v0");
    waits(
        "gfx942",
        "v_mov_b32_sdwa v0, v1 dst_sel:WORD_1",
        1,
        "v_mov_b32 v2, v0",
        Rule::PartialResult,
    );
    clean("gfx942", "v_mov_b32_sdwa v0, v1 dst_sel:DWORD; v_mov_b32 v2, v0");
}

#[test]
fn a_wide_store_reads_its_data_late() {
    let (store, then) = ("buffer_store_dwordx4 v[0:3], off, s[0:3],", "v_mov_b32 v2, 0");
    waits("gfx700", &format!("{store} 0"), 1, then, Rule::WideStore);
    waits("gfx942", "global_store_dwordx3 v[4:5], v[0:2], off", 2, then, Rule::WideStore);
    clean("gfx900", &format!("{store} s4; {then}"));
    clean("gfx900", &format!("flat_store_dwordx2 v[0:1], v[2:3]; {then}"));
}

#[test]
fn special_registers_take_time() {
    let m0 = "s_mov_b32 m0, s0";
    waits("gfx600", m0, 1, "s_sendmsg sendmsg(MSG_INTERRUPT)", Rule::M0);
    waits("gfx803", m0, 1, "ds_write_b32 v0, v1 gds; s_nop 0", Rule::M0);
    waits("gfx900", m0, 1, "s_movrels_b32 s0, s1", Rule::M0);
    waits("gfx900", m0, 1, "buffer_load_dword off, s[0:3], 0 lds", Rule::M0);
    clean("gfx803", &format!("{m0}; ds_write_b32 v0, v1"));

    let set = "s_setreg_b32 hwreg(HW_REG_MODE, 4, 2), s0";
    waits("gfx900", set, 2, "s_getreg_b32 s0, hwreg(HW_REG_MODE)", Rule::SetReg);
    waits("gfx700", set, 1, set, Rule::SetReg);
    waits("gfx900", "s_setreg_b32 hwreg(HW_REG_MODE), s0", 2, "v_mov_b32 v0, 0", Rule::SetReg);
    clean("gfx900", &format!("{set}; v_mov_b32 v0, 0"));
    needs("gfx900", "s_icache_inv", 16, "s_nop 0", "s_endpgm", Rule::InstructionCache);
    waits(
        "gfx1030",
        "global_atomic_fmax v0, v1, s[0:1]",
        3,
        "s_denorm_mode 0",
        Rule::AtomicToDenormMode,
    );
    waits(
        "gfx1250",
        "v_nop; v_nop; s_setreg_imm32_b32 hwreg(1), 0",
        1,
        "s_set_vgpr_msb 0",
        Rule::ModeToVgprBank,
    );

    let image = "image_sample v0, [v1, v3], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D";
    waits("gfx1010", image, 1, LOAD, Rule::ScatteredAddresses);
    waits("gfx1010", "v_writelane_b32 v0, s0, 0", 1, image, Rule::ScatteredAddresses);
    clean("gfx1010", &format!("{}; {LOAD}", image.replace("[v1, v3]", "v[1:2]")));
}

#[test]
fn matrix_results_take_their_passes() {
    let (long, read) =
        ("v_mfma_f32_32x32x4f16 a[0:31], v[0:1], v[2:3], a[0:31]", "v_accvgpr_read_b32 v4, a0");
    for (cpu, count) in [("gfx908", 18), ("gfx90a", 19), ("gfx942", 19), ("gfx950", 20)] {
        waits(cpu, long, count, read, Rule::MatrixResult);
        clean(cpu, &format!("{long}; {long}; v_accvgpr_read_b32 v4, a32"));
    }
    waits(
        "gfx942",
        "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], 0",
        7,
        read,
        Rule::MatrixResult,
    );
    waits(
        "gfx90a",
        "v_mfma_f32_16x16x4f32 v[0:3], v8, v9, v[4:7]",
        7,
        "v_mov_b32 v4, 0",
        Rule::MatrixInput,
    );
    let double = "v_mfma_f64_4x4x4f64 v[0:1], v[2:3], v[2:3], 0";
    waits("gfx942", double, 2, "v_fma_f64 v[4:5], v[4:5], v[4:5], v[4:5]", Rule::DoubleMatrix);
    waits("gfx908", "v_accvgpr_write_b32 a0, v0", 3, read, Rule::Accumulator);
    waits("gfx908", read, 2, "ds_write_b32 v4, v4", Rule::VgprToMemory);
    let (wide, narrow) = (
        "v_mfma_f32_16x16x32_f16 v[0:3], v[4:7], v[8:11], v[0:3]",
        "v_mfma_f32_16x16x16_f16 v[0:3], v[12:13], v[14:15], v[0:3]",
    );
    waits("gfx950", wide, 8, narrow, Rule::MatrixResult);
    clean("gfx950", &format!("{wide}; {wide}"));
    let dot = "v_dot2_i32_i16 v0, v1, v2, v0";
    waits("gfx90a", dot, 3, "v_mov_b32 v3, v0", Rule::Accumulator);
    clean("gfx90a", &format!("{dot}; {dot}"));
}

#[test]
fn some_windows_count_valus() {
    let valu = "s_nop 7; v_mov_b32 v40, 0";
    let (trans, user) = ("v_rcp_f32 v0, v1", "v_mov_b32 v2, v0");
    needs("gfx1100", trans, 6, valu, user, Rule::Transcendental);
    ended_by(
        "gfx1100",
        &format!("{trans}; _; {user}"),
        "s_waitcnt_depctr 0xfff",
        Rule::Transcendental,
    );
    needs("gfx1100", trans, 2, "v_rcp_f32 v9, v8", user, Rule::Transcendental);
    clean("gfx1150", &format!("{trans}; {user}"));
    needs("gfx1250", trans, 1, "v_nop", "v_mov_b32 v1, 0", Rule::Transcendental);
    let permute = "v_cmpx_eq_u32 v0, v1; v_nop; _; v_permlane16_b32 v0, v1, s0, s1";
    ended_by("gfx1010", permute, "v_mov_b32 v1, v1", Rule::CompareToPermute);
    needs("gfx1100", user, 3, valu, "lds_param_load v0, attr0.x wait_vdst:3", Rule::LdsDirect);

    let stored = "ds_store_b32 v0, v0; _; lds_param_load v0, attr0.x wait_vdst:0";
    ended_by("gfx1100", stored, valu, Rule::LdsDirectAfterMemory);

    let wmma = "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]";
    needs(
        "gfx1100",
        wmma,
        1,
        "v_nop",
        "v_wmma_f32_16x16x16_f16 v[24:31], v[0:7], v[8:15], 0",
        Rule::Wmma,
    );
    clean("gfx1100", &format!("{wmma}; {wmma}"));
    needs("gfx1250", &wmma.replace("x16_f16", "x32_f16"), 4, "v_nop", user, Rule::Wmma);

    let wmma = wmma.replace("x16_f16", "x32_f16");
    needs("gfx1251", &wmma, 8, "v_nop", user, Rule::Wmma);
    let reader = "v_wmma_f32_16x16x32_f16 v[24:31], v[0:7], v[8:15], 0";
    needs("gfx1250", &wmma, 5, "v_nop", reader, Rule::Wmma);
    needs("gfx1251", &wmma, 9, "v_nop", reader, Rule::Wmma);
    needs(
        "gfx1251",
        &wmma.replace("f32_16x16x32_f16", "i32_16x16x64_iu8"),
        16,
        "v_nop",
        user,
        Rule::Wmma,
    );

    let lookup = "v_perm_pk16_b4_u4 v[2:3], v4, v5, v[6:7]";
    ended_by("gfx1250", &format!("{lookup}; _; v_mov_b32 v9, 0"), "v_nop", Rule::TableLookup);
    let follower = format!("{lookup}; v_readlane_b32 s0, v9, 0 => s_mov_b32 s0, s1; s_endpgm");
    assert_eq!(new_rules("gfx1250", true, &follower), [Rule::TableLookup]);
    waits(
        "gfx1250",
        "s_mov_b32 s102, 0",
        10,
        "s_mov_b32 s0, src_flat_scratch_base_lo",
        Rule::ScratchBase,
    );

    let mixed = "v_mov_b32 v0, 0; s_mov_b64 exec, -1; v_mov_b32 v1, 0";
    needs("gfx1100/64", mixed, 5, valu, "v_or_b32 v2, v0, v1", Rule::PartialForwarding);
    needs(
        "gfx1100/64",
        "v_mov_b32 v0, 0",
        3,
        valu,
        &format!("{}; v_or_b32 v2, v0, v1", &mixed[17..]),
        Rule::PartialForwarding,
    );
    clean(
        "gfx1100/64",
        "s_mov_b64 exec, -1; v_mov_b32 v0, 0; v_mov_b32 v1, 0; v_or_b32 v2, v0, v1",
    );
}

#[test]
fn a_saveexec_that_llvm_overlooks_excuses_no_other_write_of_exec() {
    let edit = |new| format!("{LOAD}; s_and_saveexec_b32 s8, s9 => {new}; s_endpgm");
    assert_eq!(new_rules("gfx1010", true, &edit("s_and_saveexec_b32 s7, s9")), []);
    let explicit = edit("s_and_b32 exec_lo, exec_lo, s9");
    assert_eq!(new_rules("gfx1010", true, &explicit), [Rule::MemorySource]);
}

#[test]
fn gfx10_reads_sources_late() {
    for end in ["v_nop", "s_waitcnt 0", "s_waitcnt_depctr 0xffe3"] {
        ended_by("gfx1010", &format!("{LOAD}; _; s_mov_b32 s4, 0"), end, Rule::MemorySource);
    }
    for end in ["s_mov_b32 null, 0", "s_waitcnt lgkmcnt(0)"] {
        ended_by(
            "gfx1010",
            "s_load_dword s4, s[0:1], 0; _; v_readlane_b32 s1, v0, 0",
            end,
            Rule::ScalarLoadSource,
        );
    }
    for end in ["v_cmp_eq_u32 vcc_lo, v0, v1", "s_waitcnt_depctr 0xfffe"] {
        ended_by("gfx1010", "s_mov_b32 s0, exec_lo; _; v_cmpx_eq_u32 v0, v1", end, Rule::ExecRead);
    }
    clean("gfx1030", &format!("{LOAD}; s_mov_b32 s4, 0"));
    let across = format!("ds_write_b32 v0, v0; s_cbranch_scc0 .L0; .L0:; _; {LOAD}");
    ended_by("gfx1010", &across, "s_waitcnt_vscnt null, 0", Rule::LdsAcrossBranch);
}

#[test]
fn a_wave64_mask_needs_a_wait_after_its_next_write() {
    let (cpu, select) = ("gfx1100/64", "v_cndmask_b32 v0, v1, v2, s[0:1]");
    let salu = format!("{select}; s_mov_b32 s1, 0; v_mov_b32 v0, 0; _; s_mov_b32 s2, s1");
    for rule in [Rule::MaskWrite, Rule::MaskWriteBySalu, Rule::MaskRead] {
        ended_by(cpu, &salu, "s_waitcnt_depctr 0xfffe", rule);
    }
    let valu = format!("{select}; v_readlane_b32 s1, v0, 0; _; v_mov_b32 v0, s1");
    ended_by(cpu, &valu, "s_waitcnt_depctr 0xf1ff", Rule::MaskWrite);
    clean(
        cpu,
        &format!(
            "{select}; s_mov_b32 s1, 0; s_waitcnt_depctr 0xfffe; s_mov_b32 s1, 1; s_mov_b32 s2, s1"
        ),
    );
    let carried = "v_add_co_ci_u32 v0, vcc, v1, v2, vcc; s_mov_b32 vcc_lo, 0; _; s_mov_b32 s2, s1";
    ended_by(cpu, carried, "s_waitcnt_depctr 0xfffe", Rule::MaskWrite);
    clean("gfx1100", "v_cndmask_b32 v0, v1, v2, s0; s_mov_b32 s0, 0; s_mov_b32 s2, s0");
    // LLVM 19 leaves this without a wait, because of the read of s4.
    let folded = format!(
        "{select}; v_mov_b32 v0, s4 => v_mov_b32 v0, 1; s_mov_b32 s1, 0; s_mov_b32 s2, s1; s_endpgm"
    );
    assert_eq!(new_rules(cpu, true, &folded), [Rule::MaskWriteBySalu]);
}

#[test]
fn gfx12_needs_a_wait_once_a_valu_has_read_the_pair() {
    let salu = "v_mov_b32 v0, s0; s_mov_b32 s1, 0; _; s_mov_b32 s2, s1";
    for end in ["s_wait_alu 0xfffe", "s_load_b32 s9, s[4:5], 0", LOAD] {
        ended_by("gfx1200", salu, end, Rule::SgprPair);
    }
    let valu = "v_mov_b32 v0, s0; v_readlane_b32 s1, v0, 0; _; v_mov_b32 v1, s1";
    for end in ["s_wait_alu 0xf1ff", "s_mov_b32 s9, s0"] {
        ended_by("gfx1200", valu, end, Rule::SgprPair);
    }
    clean("gfx1200", "v_mov_b32 v0, s2; s_mov_b32 s1, 0; s_mov_b32 s2, s1");
    clean("gfx1250", &salu.replace(" _;", ""));
    let callee = "s_wait_kmcnt 0; s_mov_b32 s1, 0; s_wait_alu 0xfffe =>; s_setpc_b64 s[30:31]";
    assert_eq!(new_rules("gfx1200", false, callee), [Rule::SgprPair]);
}

#[test]
fn memory_holds_registers_until_its_wait() {
    let load = "s_load_dwordx2 s[4:5], s[0:1], 0; s_waitcnt lgkmcnt(1); _; s_mov_b32 s5, 0";
    for cpu in ["gfx700", "gfx1030", "gfx1100"] {
        ended_by(cpu, load, "s_waitcnt lgkmcnt(0)", Rule::LoadInFlight);
    }
    let message = "s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_DOORBELL); _; s_mov_b32 s1, s0";
    for code in [message, "s_barrier_signal_isfirst -1; _; s_cmp_eq_u32 s0, 0"] {
        ended_by("gfx1200", code, "s_wait_kmcnt 0", Rule::LoadInFlight);
    }
    let export = "exp mrt0 v0, v0, v0, v0; _; s_mov_b64 exec, -1";
    ended_by("gfx900", export, "s_waitcnt expcnt(0)", Rule::ExportInFlight);

    let two = "global_load_b32 v0, v1, s[0:1]; global_load_b32 v2, v3, s[2:3]";
    for write in ["s_mov_b32 s0, 0", "v_mov_b32 v1, 0"] {
        for end in ["s_wait_xcnt 1", "s_wait_loadcnt 1", "s_load_b32 s9, s[4:5], 0"] {
            ended_by(
                "gfx1250",
                &format!("{two}; s_wait_xcnt 2; _; {write}"),
                end,
                Rule::SourceInFlight,
            );
        }
    }
    let stored = format!(
        "global_store_b32 v0, v1, s[4:5]; {two}; s_wait_loadcnt 0; _; s_mov_b32 exec_lo, 0"
    );
    ended_by("gfx1250", &stored, "s_wait_xcnt 0", Rule::SourceInFlight);

    let load = "buffer_load_b32 v0, v1, s[0:3], null offen";
    let dropped = format!("{load}; _; v_add_co_u32 v2, null, v3, v4");
    ended_by("gfx1250", &dropped, "s_wait_xcnt 0", Rule::SourceInFlight);
    clean("gfx1250", &format!("{load}; s_cmp_eq_u32 s4, 0"));
}

#[test]
fn vccz_needs_a_whole_write() {
    let (refresh, branch) = ("s_mov_b64 vcc, vcc", "s_cbranch_vccz .L0; .L0:");
    for reader in [branch, "s_mov_b32 s0, src_vccz", "s_getreg_b32 s0, hwreg(HW_REG_STATUS)"] {
        ended_by("gfx900", &format!("s_mov_b32 vcc_lo, 0; _; {reader}"), refresh, Rule::StaleVccz);
    }
    let loaded =
        format!("s_load_dword s0, s[0:1], 0; s_mov_b64 vcc, 0; s_waitcnt lgkmcnt(0); _; {branch}");
    ended_by("gfx700", &loaded, refresh, Rule::StaleVccz);
    clean("gfx803", &loaded.replace(" _;", ""));
    ended_by(
        "gfx900",
        &format!("s_mov_b64 vcc, 0; s_cbranch_scc0 .L0; _; {branch}"),
        refresh,
        Rule::DistantVccz,
    );
    clean("gfx1030/64", &format!("s_mov_b32 vcc_lo, 0; {branch}"));
}

#[test]
fn a_replayed_run_must_keep_its_sources() {
    let (plain, overwriting) = ("s_load_dword s4, s[0:1], 0", "s_load_dword s0, s[0:1], 0");
    waits("gfx900", plain, 1, overwriting, Rule::Replay);
    waits("gfx900", "s_load_dword s2, s[2:3], 0", 1, plain, Rule::Replay);
    waits("gfx900", "flat_load_dword v2, v[0:1]", 1, "flat_load_dword v0, v[4:5]", Rule::Replay);
    waits("gfx900", "flat_load_dword v2, v[0:1]", 1, "flat_store_dword v[0:1], v3", Rule::Replay);
    clean("gfx900", overwriting);
    let wide = "s_load_dwordx4 s[0:3], s[0:1], 0";
    for cpu in ["gfx900", "gfx1010", "gfx1250"] {
        assert!(rules(cpu, wide).contains(&Rule::LoadOntoAddress), "{cpu}");
    }
    clean("gfx900", "s_load_dwordx4 s[4:7], s[0:1], 0");
    clean("gfx900:xnack-", wide);
    clean("gfx900:xnack-", &format!("{plain}; {overwriting}"));
}

#[test]
fn padding_by_rote_stays() {
    needs(
        "gfx1100",
        "s_mov_b32 s0, 0",
        1,
        "s_nop 0",
        "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)",
        Rule::DeallocVgprs,
    );
    clean("gfx1100", "s_sendmsg sendmsg(MSG_INTERRUPT)");
    needs(
        "gfx1150",
        "exp mrt0 v0, v0, v0, v0; s_setprio 0",
        2,
        "s_nop 0",
        "s_endpgm",
        Rule::ExportPriority,
    );
    needs(
        "gfx1030",
        "ds_gws_barrier v0 gds; s_waitcnt lgkmcnt(0)",
        1,
        "s_nop 0",
        "s_endpgm",
        Rule::GdsAtEnd,
    );
    needs(
        "gfx1250",
        "s_mov_b64 s[64:65], 0",
        1,
        "v_nop",
        "global_prefetch_b8 v0, s[64:65]",
        Rule::EntrySequence,
    );
    let far = "s_getpc_b64 s[0:1]; .La:; s_waitcnt_depctr 0xfffe; s_add_u32 s0, s0, (.Lb-.La)&4294967295; \
               s_addc_u32 s1, s1, (.Lb-.La)>>32; _; s_setpc_b64 s[0:1]; .Lb:";
    ended_by("gfx1100/64", far, "s_waitcnt_depctr 0xfffe", Rule::LongBranch);
}

#[test]
fn windows_take_the_shortest_path() {
    let first = "v_readfirstlane_b32 s4, v0";
    needs(
        "gfx900",
        &format!(".L0:; {LOAD}; {first}"),
        4,
        "s_nop 0",
        "s_cbranch_scc0 .L0",
        Rule::SgprToMemory,
    );
    let arms = format!("{first}; s_cbranch_scc0 .L0; s_nop 7; s_branch .L1; .L0:");
    needs("gfx900", &arms, 4, "s_nop 0", &format!(".L1:; {LOAD}"), Rule::SgprToMemory);
}

#[test]
fn one_finding_hides_no_other() {
    let edit =
        |code: &str| Versions::new("gfx900", &format!("{code}; {LOAD}; s_endpgm")).introduced(true);
    let (far, near) = ("v_readfirstlane_b32 s0, v0; s_nop 1", "v_readfirstlane_b32 s4, v0");
    assert_eq!(edit(&format!("s_mov_b32 s9, 0 =>; {near}")), []);
    let closer = edit(&format!("{far}; s_nop 1 => s_nop 0; {near}"));
    assert_eq!(closer.len(), 1);
    assert_eq!(
        (closer[0].first, closer[0].then, closer[0].cure),
        (Some(InstId::new(0)), Some(InstId::new(4)), Cure::WaitStates(1))
    );
    assert_eq!(edit(&format!("{near}; s_mov_b32 s9, 0 =>"))[0].shortfall, 5);
    assert_eq!(edit(&format!("{near} => v_readfirstlane_b32 s3, v0")).len(), 1);
}

#[test]
fn unseen_code_is_at_both_ends_of_every_window() {
    let closer = format!("s_mov_b32 s9, 0 =>; {LOAD}; s_endpgm");
    assert_eq!(new_rules("gfx900", true, &closer), []);
    assert!(new_rules("gfx900", false, &closer).contains(&Rule::SgprToMemory));
    for unseen in ["s_frobnicate", "s_swappc_b64 s[30:31], s[6:7]"] {
        assert!(
            new_rules("gfx900", true, &format!("{unseen}; {closer}")).contains(&Rule::SgprToMemory)
        );
        assert_eq!(new_rules("gfx900", true, &format!("{unseen}; s_nop 4; {closer}")), []);
    }
    for unseen in ["s_frobnicate", "s_setpc_b64 s[30:31]", "s_nop 0"] {
        let code = format!("v_readfirstlane_b32 s4, v0; s_mov_b32 s9, 0 =>; {unseen}");
        assert!(new_rules("gfx900", true, &code).contains(&Rule::SgprToMemory), "{unseen}");
    }
    for length in 0..20 {
        let code =
            format!("{}v_cmp_eq_u32 vcc, v0, v1; s_nop 0 =>; s_nop 0", "v_nop;".repeat(length));
        assert!(new_rules("gfx700", true, &code).contains(&Rule::VccToDivide), "{length}");
    }
    let replaced = format!("s_mov_b64 s[0:1], 0; s_mov_b64 s[2:3], 0; s_mov_b32 s4, 0; {closer}");
    assert_eq!(new_rules("gfx900", false, &replaced), []);
}

#[test]
fn a_fragment_shows_which_registers_need_care() {
    let code = |register: &str| {
        format!(
            "s_mov_b32 s0, 0; s_mov_b32 s9, s0; s_mov_b32 {register}, 1; s_wait_alu 0xfffe =>; s_mov_b32 s9, {register}; s_endpgm"
        )
    };
    assert_eq!(new_rules("gfx1200", false, &code("s0")), []);
    assert_eq!(new_rules("gfx1200", false, &code("s2")), [Rule::SgprPair]);
    let early = "s_mov_b32 s0, s1 => s_mov_b32 s2, s1; s_waitcnt lgkmcnt(0); s_endpgm";
    assert_eq!(new_rules("gfx1030", false, early), [Rule::LoadInFlight]);
    let callee = "s_waitcnt 0; s_mov_b32 s4, 0 =>; s_setpc_b64 s[30:31]";
    assert_eq!(
        new_rules("gfx803", false, &format!("=> s_mov_b32 s4, 0; {callee}")),
        [Rule::CallersLoad]
    );
}

#[test]
fn a_search_that_would_take_too_long_allows_no_edit() {
    let loads = "s_load_dword s4, s[0:1], 0; s_nop 0;".repeat(2000);
    assert_eq!(
        new_rules("gfx1010", true, &format!("{loads} v_readfirstlane_b32 s9, v0; s_endpgm")),
        [Rule::Unchecked]
    );
}
