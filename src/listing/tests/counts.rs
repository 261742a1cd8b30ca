//! Declared counts: adjusting them, and checking them.

use super::*;
use crate::counts::adjust::check_adjusted;
use crate::counts::{Footprint, Footprints, adjust_counts};
use crate::listing::Function;
use crate::listing::outline::outlines;
use crate::verify::compare_surroundings;

/// The listing after `from` becomes `to` in its code, with its counts as they were.
fn edit_code(listing: &Listing, from: &str, to: &str) -> (String, Vec<Footprints>) {
    let replace = |function: &Function| {
        let text = listing.text[function.span.clone()].replace(from, to);
        let before = Footprint::of(function, &listing.body(function).unwrap());
        let after = Footprint::of(function, &listing.parse_as(function, &text).unwrap());
        (Some(text), Footprints { before, after })
    };
    let (replacements, footprints): (Vec<_>, _) = listing.functions.iter().map(replace).unzip();
    (listing.assemble(&replacements), footprints)
}

/// The same with its counts adjusted. The check must accept that.
fn rename(text: &str, from: &str, to: &str) -> String {
    let listing = read(text);
    let (edited, footprints) = edit_code(&listing, from, to);
    let spends = footprints.iter().any(Footprints::have_risen);
    let result = adjust_counts(&listing, &footprints, &edited, spends).unwrap().unwrap_or(edited);
    assert_eq!(compare_surroundings(&listing, &read(&result), &[], spends).unwrap(), []);
    result
}

/// The lines that differ, other than instructions.
fn lowered(text: &str, from: &str, to: &str) -> Vec<String> {
    let result = rename(text, from, to);
    let changed = result
        .lines()
        .zip(text.lines())
        .filter(|(new, old)| new != old && !new.trim().starts_with("s_") && !new.contains("v_"));
    changed.map(|(new, _)| new.trim().to_owned()).collect()
}

const KERNEL: &str = r#"	.amdgcn_target "amdgcn-amd-amdhsa--gfx900:xnack-"
	.globl k
	.p2align 8
	.type k,@function
k:
	s_mov_b32 s90, 0
	s_endpgm
	.section .rodata,"a",@progbits
	.amdhsa_kernel k
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_next_free_vgpr 4
		.amdhsa_next_free_sgpr 91
		.amdhsa_reserve_flat_scratch 0
	.end_amdhsa_kernel
	.text
.Lend:
	.set k.numbered_sgpr, 91
; TotalNumSgprs: 93
; SGPRBlocks: 11
; NumSGPRsForWavesPerEU: 93
; Occupancy: 8
	.amdgpu_metadata
amdhsa.kernels:
  - .name: k
    .sgpr_count: 93
	.end_amdgpu_metadata
"#;

#[test]
fn every_place_falls_with_the_highest_register() {
    let expected = [
        ".amdhsa_next_free_sgpr 60",
        ".set k.numbered_sgpr, 60",
        "; TotalNumSgprs: 62",
        "; SGPRBlocks: 7",
        "; NumSGPRsForWavesPerEU: 62",
        "; Occupancy: 10",
        ".sgpr_count: 62",
    ];
    assert_eq!(lowered(KERNEL, "s90", "s59"), expected);
    assert_eq!(lowered(&KERNEL.replace('\n', "\r\n"), "s90", "s59"), expected);
    assert_eq!(
        lowered(&KERNEL.replace(".set k.numbered_sgpr, 91", ""), "s90", "s59").len(),
        expected.len() - 1
    );
    assert_eq!(lowered(&rename(KERNEL, "s90", "s59"), "s90", "s59"), [""; 0]);
}

#[test]
fn padding_preloaded_registers_and_hidden_uses_stay() {
    let padded = KERNEL.replace("free_sgpr 91", "free_sgpr 98");
    assert_eq!(
        lowered(&padded, "s90", "s9"),
        [".set k.numbered_sgpr, 10", "; TotalNumSgprs: 12", ".sgpr_count: 12"]
    );
    assert_eq!(lowered(KERNEL, "s90", "s0")[0], ".amdhsa_next_free_sgpr 5");
    assert_eq!(
        lowered(&KERNEL.replace("gfx900:xnack-", "gfx802"), "s90", "s9"),
        [".set k.numbered_sgpr, 10"]
    );
    assert_eq!(lowered(&KERNEL.replace("amd-amdhsa", "mesa-mesa3d"), "s90", "s9"), [""; 0]);
    for hidden in
        [";;#ASMSTART\n;;#ASMEND", "s_movrels_b32 s0, s1", "s_swappc_b64 s[30:31], s[0:1]"]
    {
        assert_eq!(
            lowered(&KERNEL.replace("s_endpgm", &format!("{hidden}\ns_endpgm")), "s90", "s40"),
            [""; 0]
        );
    }
}

const MATRIX_KERNEL: &str = r#"	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.type k,@function
k:
	v_accvgpr_mov_b32 a15, a0
	v_mov_b32 v81, s9
	s_endpgm
	.rodata
	.amdhsa_kernel k
		.amdhsa_next_free_vgpr 100
		.amdhsa_next_free_sgpr 10
		.amdhsa_accum_offset 84
	.end_amdhsa_kernel
	.set k.num_vgpr, 82
	.set k.num_agpr, 16
; NumVgprs: 82
; VGPRBlocks: 12
; Occupancy: 4
	.amdgpu_metadata
amdhsa.kernels:
  - .name: k
    .max_flat_workgroup_size: 256
    .vgpr_count: 100
	.end_amdgpu_metadata
"#;

#[test]
fn vector_counts_fall_and_rise_with_the_code() {
    let fallen = [
        ".amdhsa_next_free_vgpr 96",
        ".amdhsa_accum_offset 80",
        ".set k.num_vgpr, 79",
        "; NumVgprs: 79",
        "; VGPRBlocks: 11",
        "; Occupancy: 5",
        ".vgpr_count: 96",
    ];
    assert_eq!(lowered(MATRIX_KERNEL, "v81", "v78"), fallen);
    let risen = lowered(MATRIX_KERNEL, "v81", "v110");
    assert_eq!(risen[..2], [".amdhsa_next_free_vgpr 128", ".amdhsa_accum_offset 112"]);
    // The AGPRs stay behind an offset that was padded.
    let padded = MATRIX_KERNEL.replace("offset 84", "offset 88").replace("vgpr 100", "vgpr 104");
    assert_eq!(lowered(&padded, "v81", "v3")[0], ".set k.num_vgpr, 4");
}

#[test]
fn counts_rise_only_on_request_and_only_as_far_as_costs_no_wave() {
    let is_accepted = |after: &str, spends: bool| {
        compare_surroundings(&read(MATRIX_KERNEL), &read(after), &[], spends).unwrap().is_empty()
    };
    for (field, from, last) in [("free_vgpr", 100, 128), ("free_sgpr", 10, 74)] {
        let with =
            |count| MATRIX_KERNEL.replace(&format!("{field} {from}"), &format!("{field} {count}"));
        assert!(is_accepted(&with(last), true) && !is_accepted(&with(last), false));
        assert!(!is_accepted(&with(last + 1), true));
    }
    assert!(!is_accepted(&MATRIX_KERNEL.replace("offset 84", "offset 88"), true));
    assert!(!is_accepted(&MATRIX_KERNEL.replace("offset 84", "offset 80"), true));
    assert!(!is_accepted(&MATRIX_KERNEL.replace("v81", "v84"), true));
}

#[test]
fn a_kernel_spends_registers_on_request_and_says_when_it_could() {
    let twice = "s_mov_b32 s0, 0x12345\nv_add3_u32 v0, v0, v1, s0\nv_readfirstlane_b32 s0, v0\n\
                 s_nop 4\nds_write_b32 v0, v1\nv_add_u32 v0, s0, v0\n"
        .repeat(2);
    let text = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\nk:\n{twice}ds_write_b32 v0, v1\ns_endpgm\n\
         .rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 2\n.amdhsa_next_free_sgpr 1\n\
         .end_amdhsa_kernel\n"
    );
    let thrifty = crate::optimize(&text, &Options::default()).unwrap();
    assert!(thrifty.text == text && thrifty.functions[0].lacked_registers);
    let spending = Options { spend_registers: true, ..Options::default() };
    let result = crate::optimize(&text, &spending).unwrap();
    assert!(result.text.contains("next_free_sgpr 2") && !result.functions[0].lacked_registers);
    assert_eq!(crate::verify(&text, &result.text, &spending).unwrap(), []);
    assert_ne!(crate::verify(&text, &result.text, &Options::default()).unwrap(), []);
}

/// The kernel uses `s90` and calls a function that uses `s70`.
fn caller() -> String {
    let call = "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, f@rel32@lo+4\ns_addc_u32 s5, s5, f@rel32@hi+12\ns_swappc_b64 s[30:31], s[4:5]";
    let callee = ".type f,@function\nf:\ns_mov_b32 s70, 0\ns_setpc_b64 s[30:31]\n.set .Lf.numbered_sgpr, 71\n";
    let kernel = KERNEL
        .replace("s_endpgm", &format!("{call}\ns_endpgm"))
        .replace("sgpr, 91", "sgpr, max(91, .Lf.numbered_sgpr)");
    format!("{kernel}{callee}.set amdgpu.max_num_sgpr, 71\n")
}

#[test]
fn a_caller_falls_no_further_than_its_callee() {
    let first = lowered(&caller(), "s90", "s40");
    assert_eq!(
        first[..2],
        [".amdhsa_next_free_sgpr 71", ".set k.numbered_sgpr, max(41, .Lf.numbered_sgpr)"]
    );
    let then = lowered(&rename(&caller(), "s90", "s40"), "s70", "s50");
    assert_eq!(then[0], ".amdhsa_next_free_sgpr 51");
    assert_eq!(
        then[then.len() - 2..],
        [".set .Lf.numbered_sgpr, 51", ".set amdgpu.max_num_sgpr, 51"]
    );
    let indirect = caller().replace("91, .Lf.numbered_sgpr", "91, amdgpu.max_num_sgpr");
    assert_eq!(lowered(&indirect, "s70", "s50"), [".set .Lf.numbered_sgpr, 51"]);
}

#[test]
fn counts_that_were_lowered_too_far_are_caught() {
    let listing = read(KERNEL);
    let (edited, footprints) = edit_code(&listing, "s90", "s59");
    let check = |count: &str| {
        let lowered = edited.replace("free_sgpr 91", count);
        check_adjusted(&listing, &footprints, &edited, &outlines(&edited).unwrap(), &lowered, false)
    };
    assert_eq!(check("free_sgpr 60"), Ok(()));
    assert!(check("free_sgpr 59").unwrap_err().contains("does not cover the 60"));
}

#[test]
fn opt_keeps_the_counts_and_warns_if_lowering_them_fails_the_check() {
    // The kernel's symbol leaves out its callee, which `s90` happened to cover.
    let text = caller()
        .replace("max(91, .Lf.numbered_sgpr)", "max(91, 0)")
        .replace("s_mov_b32 s90, 0", "s_mov_b32 s90, s90\ns_nop 7");
    let result = crate::optimize(&text, &Options::default()).unwrap();
    assert!(!result.text.contains("s90") && result.text.contains("next_free_sgpr 91"));
    assert!(result.warnings[0].contains("does not cover the 71"), "{:?}", result.warnings);
}

#[test]
fn the_check_refuses_what_may_not_change() {
    let before = format!("{}.rodata\ntable: .long 1\n", rename(&caller(), "s90", "s40"));
    let cases = [
        ("free_sgpr 71", "free_sgpr 72", "rises"),
        ("free_sgpr 71", "free_sgpr 41", "does not cover"),
        (".sgpr_count: 73", ".sgpr_count: 72", "does not cover"),
        (".Lf.numbered_sgpr, 71", ".Lf.numbered_sgpr, 70", "does not cover"),
        ("max_num_sgpr, 71", "max_num_sgpr, 70", "does not cover"),
        ("s70", "s71", "does not cover"),
        ("s_mov_b32 s70", "v_mov_b32 v4", "next_free_vgpr"),
        ("free_sgpr 71", "free_sgpr x", "cannot be worked out"),
        ("segment_buffer 1", "segment_buffer 0", "outside the code"),
        (".long 1", ".long 2", "outside the code"),
        (".p2align 8", "", "outside the code"),
    ];
    for (from, to, reason) in cases {
        let refusals =
            compare_surroundings(&read(&before), &read(&before.replace(from, to)), &[], false)
                .unwrap();
        assert!(
            refusals.iter().any(|refusal| refusal.message.contains(reason)),
            "{to}: {refusals:?}"
        );
    }
    let respaced = before
        .replace('\t', "  ")
        .replace(", ", ",")
        .replace('\n', " ; note\r\n\r\n")
        .replace("93 ; note", "93");
    let respaced = respaced.replace(": k ; note", ": k").replace(": 73 ; note", ": 73");
    assert_eq!(compare_surroundings(&read(&before), &read(&respaced), &[], false).unwrap(), []);
}

#[test]
#[ignore = "needs LLVM 14 and 22"]
fn lowered_counts_are_what_the_compiler_declares_and_the_assembler_encodes() {
    use object::{Object, ObjectSection};
    for (llc, processor) in [
        ("llc-14", "gfx700"),
        ("llc-14", "gfx906"),
        ("llc-22", "gfx803"),
        ("llc-22", "gfx900"),
        ("llc-22", "gfx942"),
        ("llc-22", "gfx1100"),
    ] {
        let compile = |register: &str| {
            let file = &register[..1];
            let code = format!(
                "call void asm sideeffect \"{file}_mov_b32 {register}, 0\", \"~{{{register}}}\"()"
            );
            let source = format!(
                "define amdgpu_kernel void @k() \"amdgpu-flat-work-group-size\"=\"1,256\" {{\n{code}\nret void }}"
            );
            let text = String::from_utf8(run(
                llc,
                &["-mtriple=amdgcn-amd-amdhsa", "-mcpu", processor],
                &source,
            ))
            .unwrap();
            text.replace(";;#ASM", "; ")
        };
        let (high, low) = (compile("s95"), compile("s59"));
        let result = rename(&high, "s95", "s59");
        // LLVM 22 states more waves than the SGPRs allow.
        let but_waves = |text: &str| -> Vec<_> {
            text.lines().filter(|line| !line.contains("Occupancy")).map(str::to_owned).collect()
        };
        assert_eq!(but_waves(&result), but_waves(&low));
        for [from, to] in [["v130", "v60"], ["v85", "v95"]] {
            assert_eq!(but_waves(&rename(&compile(from), from, to)), but_waves(&compile(to)));
        }
        let blocks = |text: &str| {
            let flags = ["-triple=amdgcn-amd-amdhsa", "-mcpu", processor, "-filetype=obj"];
            let bytes = run(&llc.replace("llc", "llvm-mc"), &flags, text);
            let file = object::File::parse(&bytes[..]).unwrap();
            let descriptor = file.section_by_name(".rodata").unwrap().data().unwrap();
            u16::from_le_bytes([descriptor[48], descriptor[49]]) >> 6 & 0xf
        };
        assert!(blocks(&result) < blocks(&high) || processor == "gfx1100");
    }
}
