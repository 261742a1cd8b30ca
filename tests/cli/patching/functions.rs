//! What is lifted from one code object, and what stays.

use super::*;
use crate::build::OPENCL;

/// The address of each instruction of a function, and its text.
fn disassembly(desk: &Desk, file: &str, function: &str) -> Vec<(u64, String)> {
    let text = desk.ok(&format!("llvm-objdump-22 --disassemble-symbols={function} {file}")).out;
    let instruction = |line: &str| {
        let (code, comment) = line.split_once("// ")?;
        Some((u64::from_str_radix(comment.split(':').next()?, 16).ok()?, code.trim().to_owned()))
    };
    text.lines().filter_map(instruction).collect()
}

/// Where each `s_getpc_b64` leads, with the first add after it.
fn addresses_taken(desk: &Desk, file: &str, function: &str) -> Vec<u64> {
    let code = disassembly(desk, file, function);
    let goal = |at: usize| {
        let (_, add) = code[at..].iter().find(|(_, text)| text.starts_with("s_add")).unwrap();
        let digits = add.rsplit("0x").next().unwrap().trim_end_matches(')');
        let distance = u64::from_str_radix(digits, 16).unwrap() as i32;
        code[at + 1].0.wrapping_add_signed(distance.into())
    };
    (0..code.len()).filter(|&at| code[at].1.starts_with("s_get")).map(goal).collect()
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_compiled_kernel_gains_what_its_listing_does() {
    let desk = Desk::new();
    for flags in ["-mcpu=gfx900", "-mcpu=gfx942 -g", "-mcpu=gfx1100 -mwavefrontsize64"] {
        desk.ok(&format!("{OPENCL} {flags} -S -o w.s && {OPENCL} {flags} -o w.hsaco"));
        desk.ok("gcnpeep opt w.s -o out.s --report listing.json");
        let gain = removed(desk.json("listing.json")["functions"].as_array().unwrap());
        assert!(gain > 0);
        assert_eq!(removed(&patch_alone(&desk, "w.hsaco")), gain, "{flags}");
        let said = desk.ok("gcnpeep opt w.hsaco -q -o short").err;
        assert_eq!(said.contains("line tables"), flags.contains("-g"), "{said}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn addresses_of_data_and_of_functions_stay_right_when_code_moves() {
    let desk = Desk::new();
    let in_halves =
        "s_getpc_b64 s[6:7]|s_add_u32 s6, s6, X@rel32@lo+4|s_addc_u32 s7, s7, X@rel32@hi+12";
    let extended = "s_getpc_b64 s[6:7]|s_sext_i32_i16 s7, s7|s_add_co_u32 s6, s6, X@rel32@lo+8|\
                    s_add_co_ci_u32 s7, s7, X@rel32@hi+16";
    let whole = "s_get_pc_i64 s[6:7]|s_add_nc_u64 s[6:7], s[6:7], X@rel64+4";
    for (processor, address) in [("gfx900", in_halves), ("gfx1200", extended), ("gfx1250", whole)] {
        let [table, callee] = ["table", "callee"].map(|symbol| address.replace('X', symbol));
        let code = format!(
            "kernel k|{DEAD}|s_mov_b32 s9, 0|{table}|s_load_dword s10, s[6:7], 0|s_wait_idle_|\
             {callee}|s_swappc_b64 s[30:31], s[6:7]|s_endpgm|end k|\
             function callee|s_setpc_b64 s[30:31]|end callee|.rodata|.long 0|table:|.long 1"
        );
        let wait = if processor == "gfx900" { "s_waitcnt 0" } else { "s_wait_kmcnt 0" };
        link(&desk, processor, &code.replace("s_wait_idle_", wait));
        assert_eq!(statuses(&patch_alone(&desk, "k.hsaco")), ["optimized", "unchanged"]);
        let taken = addresses_taken(&desk, "k.hsaco", "k");
        assert_eq!((taken.len(), addresses_taken(&desk, "short", "k")), (2, taken));
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn branches_keep_their_landings() {
    let desk = Desk::new();
    let far = "s_getpc_b64 s[6:7]|.Lpc:|s_add_u32 s6, s6, (.Lloop-.Lpc)&4294967295|\
               s_addc_u32 s7, s7, (.Lloop-.Lpc)>>32|s_setpc_b64 s[6:7]";
    // The block between the two labels becomes empty.
    let code = format!(
        "kernel k|.Lloop:|{STORE}|{DEAD}|s_cbranch_scc0 .La|s_cbranch_vccz .Lb|{far}|\
         .La:|s_mov_b32 s8, 1|.Lb:|s_barrier|s_endpgm|end k"
    );
    link(&desk, "gfx1030", &code);
    assert!(removed(&patch_alone(&desk, "k.hsaco")) >= 2);
    let code = disassembly(&desk, "short", "k");
    assert_eq!(addresses_taken(&desk, "short", "k"), [code[0].0]);
    for (address, text) in code.iter().filter(|(_, text)| text.starts_with("s_cbranch")) {
        let landing = address + 4 + 4 * text.rsplit(' ').next().unwrap().parse::<u64>().unwrap();
        assert!(code.contains(&(landing, "s_barrier".to_owned())), "{code:?}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn an_aligned_loop_stays_aligned() {
    let desk = Desk::new();
    let dead = "s_mov_b32 s9, 7|".repeat(19);
    let code = format!("kernel k|{dead}.p2align 6|.La:|{STORE}|s_cbranch_scc0 .La|s_endpgm|end k");
    link(&desk, "gfx1030", &code.replace("kernel k|", "kernel k|s_barrier|"));
    assert_eq!(removed(&patch_alone(&desk, "k.hsaco")), 19);
    let code = disassembly(&desk, "short", "k");
    assert_eq!(code.iter().position(|(_, text)| text.starts_with("buffer_store")), Some(16));
}

#[test]
#[ignore = "needs LLVM 22"]
fn an_alignment_that_is_jumped_over_may_grow_or_vanish() {
    let desk = Desk::new();
    let body = format!(".La:|{STORE}|.Lb:|{STORE}|s_cbranch_scc0 .La|s_endpgm");
    for (kept, dead) in [(1, 3), (15, 3)] {
        let start = "s_barrier|".repeat(kept) + &"s_mov_b32 s9, 7|".repeat(dead);
        link(&desk, "gfx1030", &format!("kernel k|{start}s_branch .Lb|.p2align 6|{body}|end k"));
        assert_eq!(removed(&patch_alone(&desk, "k.hsaco")), dead as u64);
        let code = disassembly(&desk, "short", "k");
        assert_eq!(code.iter().position(|(_, text)| text.starts_with("buffer_store")), Some(16));
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_second_entry_of_a_kernel_that_preloads_arguments_stays() {
    let desk = Desk::new();
    let flags = "-mcpu=gfx942 -mllvm -amdgpu-kernarg-preload-count=8";
    desk.ok(&format!("{OPENCL} {flags} -o w.hsaco"));
    assert!(removed(&patch_alone(&desk, "w.hsaco")) > 0);
    let [old, new] = ["w.hsaco", "short"].map(|file| disassembly(&desk, file, "wide"));
    let header = old.iter().take_while(|(address, _)| *address < old[0].0 + 256).count();
    assert_eq!((&*old[header - 1].1, &old[..header]), ("s_nop 0", &new[..header]));
}

#[test]
#[ignore = "needs LLVM 22"]
fn counts_fall_unless_they_are_padded() {
    let desk = Desk::new();
    let listing = |next_free: u32, stated: u32| {
        let code = format!("{DEAD}|s_mov_b32 s89, 0|s_nop 7|{STORE}|s_endpgm").replace('|', "\n");
        format!(
            ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n.globl k\n.type k,@function\nk:\n{code}
            .size k, .-k\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 4\n.amdhsa_accum_offset 4
            .amdhsa_next_free_sgpr {next_free}\n.end_amdhsa_kernel\n.amdgpu_metadata\n---
amdhsa.version: [1, 2]\namdhsa.kernels:
  - {{.name: k, .symbol: k.kd, .sgpr_count: {stated}, .vgpr_count: 1, .wavefront_size: 64,
     .kernarg_segment_size: 0, .kernarg_segment_align: 4, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .max_flat_workgroup_size: 64}}\n...\n.end_amdgpu_metadata\n"
        )
    };
    // The code is left with five SGPRs, and this processor keeps six more.
    for (next_free, stated, expected) in
        [(90, 96, (16, 11)), (100, 96, (112, 11)), (90, 90, (16, 5))]
    {
        desk.write("k.s", listing(next_free, stated));
        build(&desk, "gfx942");
        patch_alone(&desk, "k.hsaco");
        let image = bytes(&desk, "short");
        let rsrc1 = u16::from_le_bytes(*image[place(&image, "k.kd")][48..].first_chunk().unwrap());
        let stated = desk.ok("llvm-readelf-22 -n short | sed -n 's/.*sgpr_count: *//p'").out;
        assert_eq!((((rsrc1 >> 6 & 15) + 1) * 8, stated.trim().parse().unwrap()), expected);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn what_may_be_entered_or_cannot_be_lifted_stays_with_the_reason() {
    let desk = Desk::new();
    let take = |goal: &str| {
        format!(
            "s_getpc_b64 s[6:7]|s_add_u32 s6, s6, {goal}@rel32@lo+4|s_addc_u32 s7, s7, {goal}@rel32@hi+12"
        )
    };
    let computed = "s_getpc_b64 s[6:7]|s_add_u32 s6, s6, s8|s_addc_u32 s7, s7, 0";
    // What lies in the middle of `f`, what `g` does, what follows both, and the reason for `f`.
    let cases = [
        ("", "", "", None),
        ("local_label:", "", "", None),
        ("", &*take("f"), "", None),
        ("", computed, "", None),
        ("", "", ".data|.quad f", None),
        (".globl way_in|way_in:", "", "", Some("the symbol `way_in` lies inside it")),
        (".Lin:", "s_cbranch_scc0 .Lin", "", Some("branches into it")),
        (".Lin:", &take(".Lin"), "", Some("takes an address inside it")),
        (".Lin:", "", ".data|.quad .Lin", Some("a relocation points inside it")),
        (".Lin:", "", "s_branch .Lin", Some("branches into it")),
        ("", &format!("{computed}|s_setpc_b64 s[6:7]"), "", Some("computes an address")),
        (computed, "", "", Some("uses the program counter")),
        ("s_cbranch_scc0 g", "", "", Some("a branch that cannot be followed")),
        (".long 0xffffffff", "", "", Some("no instruction")),
        // `s_barrier`, with a bit set that it does not use.
        (".long 0xbf8a0100", "", "", Some("")),
        (&format!("{}|s_setpc_b64 s[6:7]", take("t")), "", ".rodata|t:|.long 0", Some("a table")),
    ];
    for (middle, other, after, reason) in cases {
        let code = format!(
            "kernel f|{DEAD}|s_mov_b32 s9, 0|{middle}|{STORE}|s_endpgm|end f|kernel g|{other}|s_endpgm|end g|{after}"
        );
        link(&desk, "gfx900", &code);
        let row = &patch_alone(&desk, "k.hsaco")[0];
        let said = row["reason"].as_str().unwrap_or_default();
        match reason {
            None => assert_eq!(row["status"], "optimized", "{code}: {said}"),
            Some(reason) => {
                assert!(row["status"] == "skipped" && said.contains(reason), "{code}: {row}")
            }
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_stale_label_is_warned_of_and_does_not_mislead_us() {
    let desk = Desk::new();
    let code =
        format!("kernel k|s_mov_b32 s9, 7|again:|{STORE}|s_cbranch_scc0 again|s_endpgm|end k");
    link(&desk, "gfx1030", &code);
    assert_eq!(removed(&patch_alone(&desk, "k.hsaco")), 1);
    assert!(desk.ok("gcnpeep opt k.hsaco -o short").err.contains("local labels"));
    desk.ok("gcnpeep pressure short --format json > p.json");
    assert_eq!(desk.json("p.json")["functions"][0]["loops"][0]["instructions"], 2);
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_stripped_object_keeps_the_code_that_has_no_symbol() {
    let desk = Desk::new();
    let code = format!(
        "kernel k|{DEAD}|s_mov_b32 s9, 0|s_getpc_b64 s[6:7]|s_add_u32 s6, s6, helper@rel32@lo+4|\
         s_addc_u32 s7, s7, helper@rel32@hi+12|s_swappc_b64 s[30:31], s[6:7]|s_endpgm|end k|\
         .type helper,@function|helper:|s_waitcnt 0|{DEAD}|s_setpc_b64 s[30:31]|end helper"
    );
    link(&desk, "gfx900", &code);
    assert_eq!(statuses(&patch_alone(&desk, "k.hsaco")), ["optimized", "optimized"]);
    assert_eq!(statuses(&patch_alone(&desk, "bare.hsaco")), ["optimized", "skipped"]);
    assert_eq!(addresses_taken(&desk, "short", "k"), addresses_taken(&desk, "bare.hsaco", "k"));
    let unlinked = patch_alone(&desk, "k.o");
    assert!(unlinked[0]["reason"].as_str().unwrap().contains("link it first"), "{unlinked:?}");
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_wave_size_that_nothing_shows_is_not_guessed() {
    let desk = Desk::new();
    let callee = |body| format!("function f|s_waitcnt 0|{DEAD}|{body}|s_setpc_b64 s[30:31]|end f");
    link(&desk, "gfx1030", &callee("v_add_co_u32 v0, s4, v0, v1"));
    assert!(patch(&desk, "k.hsaco")[0]["reason"].as_str().unwrap().contains("--wavefront-size"));
    assert!(
        desk.ok("gcnpeep opt k.hsaco -o short --wavefront-size 32").err.contains("1 optimized")
    );
    link(&desk, "gfx1030", &callee("s_and_b32 exec_lo, exec_lo, s4"));
    assert_eq!(statuses(&patch(&desk, "k.hsaco")), ["optimized"]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_part_of_a_shader_may_run_on_and_branch_to_its_end() {
    let desk = Desk::new();
    let code =
        format!("function f|{DEAD}|s_mov_b32 s9, 0|s_cbranch_scc0 .Lend|{STORE}|.Lend:|end f");
    link(&desk, "gfx900", &code);
    assert_eq!(statuses(&patch_alone(&desk, "k.hsaco")), ["optimized"]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn only_the_unused_field_that_older_assemblers_leave_empty_may_be_lost() {
    for (field, status) in [(0x7e, "optimized"), (0, "optimized"), (5, "skipped")] {
        let desk = Desk::new();
        // `v_cmpx_gt_u64_e64 s[2:3], v[0:1]`
        let compare = format!(".long {:#x}, 0x20002", 0xd4f4_0000_u32 | field);
        link(&desk, "gfx1030", &format!("kernel k|{compare}|{DEAD}|{STORE}|s_endpgm|end k"));
        assert_eq!(statuses(&patch_alone(&desk, "k.hsaco")), [status], "{field}");
    }
}
