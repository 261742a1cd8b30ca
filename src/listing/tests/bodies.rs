//! Labels, branches, frozen code and what is unsupported.

use std::sync::Arc;

use super::*;

#[track_caller]
fn assert_shape(processor: &str, text: &str, expected: &str) {
    let body = body(processor, text);
    assert_eq!((shape(&body).as_str(), body.unsupported), (expected, None));
    assert!(body.insts.iter().zip(0..).all(|(inst, index)| inst.origin == index));
}

#[test]
fn only_labels_that_code_goes_to_are_instructions() {
    let text = "f:|.Ltmp0:|s_nop 0|.La: .Ltmp1:|s_cbranch_scc1 .La|s_cbranch_scc0 1f|1: s_branch 1b|1:|.Lend:";
    assert_shape("gfx900", text, "s_nop .La: s_cbranch_scc1>.La s_cbranch_scc0>1 1: s_branch>1");
    assert_eq!(
        body("gfx900", text).all_labels,
        ["f", ".Ltmp0", ".La", ".Ltmp1", "1", "1", ".Lend"]
    );
    assert_shape("gfx900", "f:|s_branch g|.globl g|g: s_endpgm", "s_branch");
}

#[test]
fn comments_of_every_kind_are_passed_over() {
    let text = "# 1 \"x\"|s_mov_b32 s0, /* s_nop 0|; */ 1 // c|/* s_nop 0|*/ S_NOP 0 ; /*|.file \"/*;\"|s_endpgm";
    assert_shape("gfx900", text, "s_mov_b32 s_nop s_endpgm");
    assert_eq!(
        body("gfx900", text).insts.iter().map(|inst| inst.line).collect::<Vec<_>>(),
        [2, 5, 7]
    );
}

#[test]
fn inline_assembly_and_data_are_unknown_and_padding_is_not_code() {
    assert_shape(
        "gfx900",
        "f:|;;#ASMSTART|;;#ASMEND|.long 0xbf800000|s_endpgm|.fill 4, 4, 0|.Lend:",
        "? ? s_endpgm",
    );
    assert_shape(
        "gfx900",
        ";;#ASMSTART|1: s_nop 0|s_cbranch_scc1 1b|;;#ASMEND|s_endpgm",
        "? s_endpgm",
    );
    assert_shape("gfx900", "s_nop 0|.long 0", "s_nop ?");
    assert_shape(
        "gfx900",
        "s_nop 0|.pushsection .data|.long 5|.popsection|s_endpgm",
        "s_nop s_endpgm",
    );
    assert_shape("gfx1030", "s_endpgm|s_code_end|s_code_end", "s_endpgm");
    let text = |code: &str| {
        body("gfx900", &format!(";;#ASMSTART|{code}|;;#ASMEND")).insts[0].modifiers().to_owned()
    };
    assert_ne!(text("s_setprio 1"), text("s_setprio 2"));
}

#[test]
fn an_address_is_frozen_from_its_getpc_to_its_last_add() {
    let text = "s_nop 0|s_getpc_b64 s[4:5]|s_sext_i32_i16 s5, s5|s_add_u32 s4, s4, x@rel32@lo+12|s_mov_b32 s9, 0|s_addc_u32 s5, s5, x@rel32@hi+24|s_mov_b32 s6, s4";
    assert_shape(
        "gfx1200",
        text,
        "s_nop *s_getpc_b64 *s_sext_i32_i16 *s_add_u32 *s_mov_b32 *s_addc_u32 s_mov_b32",
    );
    assert_shape(
        "gfx900",
        "s_getpc_b64 s[0:1]|s_add_u32 s0, s2, 4|s_add_u32 s0, s0, 16",
        "*s_getpc_b64 s_add_u32 s_add_u32",
    );
}

#[test]
fn a_long_branch_goes_to_its_label() {
    let text = ".La:|s_getpc_b64 s[0:1]|.Lp:|s_add_u32 s0, s0, (.La-.Lp)&4294967295|s_addc_u32 s1, s1, (.La-.Lp)>>32|s_setpc_b64 s[0:1]";
    assert_shape(
        "gfx900",
        &format!("f:|s_nop 0|{text}"),
        "s_nop .La: *s_getpc_b64 *s_add_u32 *s_addc_u32 *s_setpc_b64>.La",
    );
    assert_shape(
        "gfx1250",
        "s_add_pc_i64 .La-.Lp|.Lp:|s_nop 0|.La:|s_endpgm",
        "*s_add_pc_i64>.La s_nop .La: s_endpgm",
    );
    assert!(
        body(
            "gfx900",
            &format!(
                "f:|s_nop 0|{}",
                text.replace(".Lp:|", ".Lp: s_nop 0|").replace(".Lp: s_nop 0", "s_nop 0|.Lp:")
            )
        )
        .unsupported
        .is_some()
    );
}

#[test]
fn what_opens_a_function_is_frozen() {
    assert_shape("gfx900", "f:|s_waitcnt 0|s_nop 0|s_waitcnt 0", "*s_waitcnt s_nop s_waitcnt");
    let entry =
        "s_mov_b64 s[64:65], 0|v_nop|global_prefetch_b8 v0, s[64:65] scope:SCOPE_SE|s_endpgm";
    assert_shape("gfx1250", entry, "*s_mov_b64 *v_nop *global_prefetch_b8 s_endpgm");
}

#[test]
fn preloading_arguments_makes_a_second_entry() {
    let descriptor =
        "|.rodata|.amdhsa_kernel f|.amdhsa_user_sgpr_kernarg_preload_length 2|.end_amdhsa_kernel";
    let entered = |text: String| {
        let body = body("gfx942", &text);
        (
            shape(&body),
            body.second_entry.map(|label| body.labels[label.0 as usize].clone()).unwrap(),
        )
    };
    let loads = "f:|s_load_dword s2, s[0:1], 0|s_branch .Lb|.p2align 8|.Ltmp0:|.Lb:|s_endpgm";
    let expected = ("*s_load_dword *s_branch>.Lb .Lb: s_endpgm".to_owned(), ".Lb".to_owned());
    assert_eq!(entered(format!("{loads}{descriptor}")), expected);
    assert_eq!(entered(loads.to_owned()), expected);
    assert_eq!(
        entered(format!("f:|s_trap 2|.fill 63, 4, 0xbf800000|s_endpgm{descriptor}")).0,
        "*s_trap *? (place 0): s_endpgm"
    );
}

#[test]
fn vgprs_have_their_bank_or_are_marked() {
    let banked = body(
        "gfx1250",
        "s_set_vgpr_msb 64|v_mov_b32 v1 /*v257*/, v2|s_set_vgpr_msb 0x4000|v_mov_b32 v1, v2",
    );
    let written = |index: usize| {
        banked.insts[index].operands[0].reg().unwrap().first.0 - crate::isa::Unit::V0.0
    };
    assert_eq!([written(1), written(3)], [257, 1]);
    let mode =
        "s_setreg_b32 hwreg(HW_REG_WAVE_MODE), s0|v_mov_b32 v0, 0|s_set_vgpr_msb 0|v_mov_b32 v0, 0";
    assert_shape("gfx1250", mode, "s_setreg_b32 ~v_mov_b32 s_set_vgpr_msb v_mov_b32");
    let on = "v_mov_b32 v0, 0|s_set_gpr_idx_on s0, gpr_idx(DST)|v_mov_b32 v0, 0";
    assert_shape(
        "gfx900",
        &format!("{on}|s_set_gpr_idx_off|v_mov_b32 v0, 0"),
        "v_mov_b32 s_set_gpr_idx_on ~v_mov_b32 s_set_gpr_idx_off v_mov_b32",
    );
    assert_shape(
        "gfx900",
        &format!(".La:|{on}|s_branch .La"),
        ".La: ~v_mov_b32 s_set_gpr_idx_on ~v_mov_b32 s_branch>.La",
    );
}

#[test]
fn a_mode_that_is_on_where_paths_meet_puts_the_whole_function_in_doubt() {
    let code = "s_cbranch_scc1 .La|s_set_vgpr_msb 64|.La:|v_mov_b32 v0, 0";
    assert_shape("gfx1250", code, "s_cbranch_scc1>.La s_set_vgpr_msb .La: ~v_mov_b32");
    // No branch goes to a label of the debug information.
    let code = "s_set_vgpr_msb 64|.Ltmp0:|v_mov_b32 v0, 0";
    assert_shape("gfx1250", code, "s_set_vgpr_msb v_mov_b32");
}

#[test]
fn a_function_that_may_set_vskip_is_unsupported() {
    let is_unsupported = |processor, code| body(processor, code).unsupported.is_some();
    assert!(is_unsupported("gfx900", "s_setvskip s0, 0"));
    assert!(is_unsupported("gfx900", "s_setreg_b32 hwreg(HW_REG_MODE), s0"));
    assert!(is_unsupported("gfx700", "s_setreg_imm32_b32 hwreg(1, 28, 1), 1"));
    assert!(is_unsupported("gfx900", "s_setreg_imm32_b32 hwreg(which, 28, 1), 1"));
    assert!(is_unsupported("gfx900", ";;#ASMSTART|s_setreg_b32 hwreg(1), s0|;;#ASMEND"));
    assert!(!is_unsupported("gfx900", ";;#ASMSTART|s_setreg_b32 hwreg(1, 0, 4), s0|;;#ASMEND"));
    assert!(!is_unsupported("gfx700", "s_setreg_imm32_b32 hwreg(1, 28, 1), 0"));
    assert!(!is_unsupported("gfx900", "s_setreg_b32 hwreg(HW_REG_MODE, 0, 23), s0"));
    assert!(!is_unsupported("gfx1030", "s_setreg_b32 hwreg(HW_REG_MODE), s0"));
}

#[test]
fn a_numeric_branch_is_unsupported_but_lands() {
    let body = body("gfx900", "s_cbranch_scc1 2|s_mov_b32 s0, 0x12345|s_nop 0|s_branch 65531");
    assert_eq!(
        shape(&body),
        "(place 0): s_cbranch_scc1>(place 1) s_mov_b32 (place 1): s_nop s_branch>(place 0)"
    );
    assert!(body.unsupported.unwrap().contains("number"));
}

#[test]
fn code_that_may_be_entered_or_measured_unseen_is_unsupported() {
    let cases = [
        ("s_branch .La|;;#ASMSTART|.La:|;;#ASMEND|s_endpgm", "inline assembly"),
        (";;#ASMSTART|s_branch .La|;;#ASMEND|.La:|s_endpgm", "inline assembly"),
        (";;#ASMSTART|s_branch 1|;;#ASMEND|s_endpgm", "number"),
        ("s_nop 0|;;#ASMSTART|.globl x|x:|;;#ASMEND|s_endpgm", "global"),
        ("s_mov_b32 s0, .La|.La:|s_endpgm", "address taken"),
        ("s_call_b64 s[0:1], .La|.La:|s_endpgm", "address taken"),
        ("s_nop 0|.La:|s_endpgm|.rodata|.quad .La", "address taken"),
        ("f:|s_nop 0|.La:|s_endpgm|g:|s_branch .La", "another function"),
        ("f:|s_nop 0|.globl g|g:|s_endpgm", "runs on into `g`"),
        ("s_branch .La+4|.La:|s_nop 0|s_endpgm", "computed"),
        ("s_getpc_b64 s[0:1]|s_add_u32 s0, s0, s2|s_addc_u32 s1, s1, 0", "program counter"),
        ("f:|s_endpgm|g:|s_getpc_b64 s[0:1]|s_add_u32 s0, s0, -12", "distance"),
        ("s_add_u32 s0, s0, x@rel32@lo+4", "relative"),
        (".set x, 4|s_mov_b32 s[x], 0", "llvm-mc"),
        (".set x, 4|s_mov_b32 s0, x|.set x, 5|s_mov_b32 s0, x", "llvm-mc"),
        (".macro s_nop n|s_endpgm|.endm|s_nop 0", "llvm-mc"),
        (".rept 2|s_add_u32 s0, s0, 1|.endr", "llvm-mc"),
        (".include \"macros.inc\"|s_endpgm", "llvm-mc"),
    ];
    for (text, reason) in cases {
        let found = body("gfx900", text).unsupported.unwrap_or_default();
        assert!(found.contains(reason), "{text}: {found}");
    }
    assert_shape(
        "gfx900",
        "s_nop 0|.La:|s_endpgm|.section .debug_info|.quad .La",
        "s_nop s_endpgm",
    );
}

#[test]
#[ignore = "needs LLVM 14 and 22"]
fn the_compilers_long_branches_are_branches() {
    let source = "define amdgpu_kernel void @f(i1 %c) {\nbr i1 %c, label %a, label %b
        a: call void asm sideeffect \"NOPS\", \"\"()\nbr label %b
        b: store volatile i32 0, i32 addrspace(3)* null\nret void }"
        .replace("NOPS", &"v_nop\\0A".repeat(40));
    for (llc, processor) in [
        ("llc-14", "gfx900"),
        ("llc-22", "gfx700"),
        ("llc-22", "gfx1100"),
        ("llc-22", "gfx1200"),
        ("llc-22", "gfx1250"),
    ] {
        let text = run(
            llc,
            &["-mtriple=amdgcn-amd-amdhsa", "-mcpu", processor, "-amdgpu-s-branch-bits=6"],
            &source,
        );
        let body = body(processor, &String::from_utf8(text).unwrap());
        let jumps: Vec<_> = body.insts.iter().filter(|inst| inst.class() == Class::Jump).collect();
        assert!(
            matches!(jumps[..], [jump] if jump.label.is_some()) && body.unsupported.is_none(),
            "{}",
            shape(&body)
        );
    }
}

#[test]
fn a_statement_is_parsed_once_where_it_means_the_same() {
    let text = "v_mov_b32 v0, v1\n  v_mov_b32 v0, v1 ; again\ns_set_vgpr_msb 1\nv_mov_b32 v0, v1\n\
                s_set_vgpr_msb 0\n.pushsection .data\nv_mov_b32 v0, v1\n.popsection\ns_endpgm\n";
    let listing = Listing::read(text, &mcpu("gfx1250")).unwrap();
    let function = &listing.functions[0];
    let body = listing.body(function).unwrap();
    let edited = listing.parse_edited(function, &body, &format!("s_nop 0\n{text}")).unwrap();
    let sharers = |other: &Body| -> Vec<u32> {
        let shares = |inst: &&crate::isa::Inst| Arc::ptr_eq(&inst.data, &body.insts[0].data);
        other.insts.iter().filter(shares).map(|inst| inst.line).collect()
    };
    assert_eq!((sharers(&body), sharers(&edited)), (vec![1, 2], vec![2, 3]));
    assert_eq!(print_inst(&edited.insts[4], function.target), "v_mov_b32_e32 v0, v1 /*v257*/");
}
