//! Files that users have, each of which was modelled on a public report.

use super::*;
use crate::isa::{Target, Value};
use crate::{Status, optimize, pressure, verify};

fn input(name: &str) -> String {
    std::fs::read_to_string(format!("{}/testdata/input/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn lanes(text: &str, options: &Options) -> Vec<u8> {
    Listing::read(text, options).unwrap().functions.iter().map(|it| it.target.lanes).collect()
}

/// What the source of the last instruction is: `r` a register, `s` a symbol, `?` unknown code.
fn last_source(text: &str) -> char {
    let body = bodies(&text.replace('|', "\n"), &mcpu("gfx90a")).unwrap().pop().unwrap();
    match body.insts.last().unwrap().operands.get(1).map(|operand| operand.value) {
        Some(Value::Reg(_) | Value::Source(_)) => 'r',
        Some(Value::Text(_)) => 's',
        _ => '?',
    }
}

#[test]
fn a_name_is_a_register_or_a_symbol_as_it_is_for_the_assembler() {
    for name in ["S1", "A0", "S256", "M0", "Vcc_lo", "EXEC_LO", "V2", "SCC", "NULL", "Ttmp3"] {
        for definition in [
            ".set NAME, 12",
            ".equ NAME, 12",
            ".equiv NAME, 12",
            "NAME = 12",
            ".rodata|NAME: .long 1|.text",
            ".comm NAME, 4",
            ".amdgpu_lds NAME, 4, 4",
            ".globl x, NAME",
            ".extern NAME",
        ] {
            let text = format!("{definition}|v_mov_b32 v0, NAME").replace("NAME", name);
            assert_eq!(last_source(&text), 's', "{text}");
        }
    }
    for name in ["s1", "S1", "A0", "s256", "m0", "vcc"] {
        assert_eq!(last_source(&format!("s_mov_b32 s0, {name}@abs32@lo")), 's', "{name}");
    }
    assert_eq!(last_source(".set s1, 12|v_mov_b32 v0, s1"), 'r');
    assert_eq!(last_source("S_MOV_B32 S1, 0|V_MOV_B32 V0, S1"), 'r');
    // The assembler's command line may define it, or the author may mean the register.
    assert_eq!(last_source("s_cmp_eq_u32 S1, 0|v_mov_b32 v0, S1"), '?');
    assert_eq!(last_source(".set S1, 12|V_MOV_B32 V0, S1"), '?');
    assert!(body("gfx900", "#define S1 12|v_mov_b32 v0, S1").is_unexpanded);
    assert!(!body("gfx900", "# define the sum|v_mov_b32 v0, s1").is_unexpanded);
}

#[test]
fn a_symbol_is_not_replaced_as_the_register_that_it_looks_like() {
    let text = ".set S1, 12\ns_mov_b32 s1, s5\nv_lshlrev_b32_e32 v1, S1, v1\n\
                global_store_dword v0, v1, s[2:3]\ns_endpgm\n";
    let options = mcpu("gfx1030");
    assert_eq!(optimize(text, &options).unwrap().text, text.replace("s_mov_b32 s1, s5\n", ""));
    assert!(!verify(text, &text.replace("v1, S1", "v1, s5"), &options).unwrap().is_empty());
}

#[test]
fn data_among_instructions_may_be_a_branch_unless_it_is_padding() {
    let options = mcpu("gfx900");
    let around = |data: &str| format!("s_nop 7\n{data}\ns_mov_b32 s8, 0x1234\ns_endpgm\n");
    for data in [
        ".long 0xbf850002",
        ".int 0xbf800000, 0xbf850002",
        ".short 2, 0xbf85",
        ".byte 2, 0, 0x85, 0xbf",
        ".quad 0xbf850002bf800000",
        ".fill 1, 4, 0xbf850002",
        ".p2alignl 3, 0xbf850002",
        ".ascii \"\\002\\000\\205\\277\"",
        ".long symbol",
        ";;#ASMSTART\n.long 0xbf850002\n;;#ASMEND",
    ] {
        let text = around(data);
        let outcome = optimize(&text, &options).unwrap().functions.remove(0);
        assert_eq!(outcome.status, Status::Skipped, "{data}");
        assert!(outcome.reason.unwrap().contains("may be a branch"), "{data}");
        let shorter = text.replace("s_mov_b32", "s_movk_i32");
        assert!(!verify(&text, &shorter, &options).unwrap().is_empty(), "{data}");
    }
    for padding in [".long 0xbf800000", ".fill 3, 4, 3214868480", ".p2align 4", ".zero 8"] {
        assert_eq!(bodies(&around(padding), &options).unwrap()[0].unsupported, None, "{padding}");
    }
    assert_eq!(body("gfx900", "s_endpgm|.long 0xbf850002").unsupported, None);
}

#[test]
fn a_counted_branch_ties_the_code_past_a_label_but_no_declared_function() {
    for branch in [".long 0xbf850002", "s_cbranch_scc1 2"] {
        let text = format!("f:\n{branch}\ns_endpgm\nrest:\ns_endpgm\n.globl g\ng:\ns_endpgm\n");
        let bodies = bodies(&text, &mcpu("gfx900")).unwrap();
        let tied: Vec<_> = bodies.iter().map(|body| body.unsupported.is_some()).collect();
        assert_eq!(tied, [true, true, false], "{branch}");
    }
}

#[test]
fn the_reason_for_skipping_names_its_line() {
    let bodies = bodies(&input("long-branch-by-hand.s"), &mcpu("gfx90a")).unwrap();
    assert!(bodies[0].unsupported.as_ref().unwrap().starts_with("line 7: "));
}

#[test]
fn the_code_implies_the_wave_size() {
    let none = Options::default();
    assert_eq!(lanes(&input("pal-kernel.s"), &none), [32, 32]);
    let dual = input("dual-issue-implies-wave32.s");
    let wide = Options { wavefront_size: Some(64), ..Options::default() };
    assert_eq!(lanes(&dual, &none), [32]);
    assert!(Listing::read(&dual, &wide).is_err_and(|error| error.line == Some(5)));
    for (processor, text, size) in [
        ("gfx1100", "v_wmma_f32_16x16x16_f16 v[0:3], v[8:15], v[16:23], v[0:3]", 64),
        ("gfx1200", "v_wmma_f32_16x16x16_f16 v[0:3], v[8:9], v[16:17], v[0:3]", 64),
        ("gfx1170", "v_wmma_f32_16x16x16_f16 v[0:3], v[8:9], v[16:17], v[0:3]", 64),
        (
            "gfx1170",
            "v_swmmac_f32_16x16x32_f16 v[0:7], v[8:11], v[16:23], v24\ns_not_b64 exec, 0",
            32,
        ),
    ] {
        assert_eq!(lanes(text, &mcpu(processor)), [size], "{text}");
    }
}

#[test]
fn the_wave_size_is_noted_when_what_showed_it_is_gone() {
    let options = mcpu("gfx1030");
    let text = "f:\ns_mov_b64 s[4:5], exec\nglobal_store_dword v0, v1, s[0:1]\ns_endpgm\n";
    let output = optimize(text, &options).unwrap().text;
    let without_move = text.replace("s_mov_b64 s[4:5], exec\n", "");
    assert_eq!(output, format!("; gcnpeep: wavefront-size=64\n{without_move}"));
    assert_eq!(lanes(&output, &options), [64]);
    assert_eq!(verify(text, &output, &options).unwrap(), []);
    assert_eq!(optimize(&output, &options).unwrap().text, output);
    assert_eq!(optimize(&text.replace("exec", "0"), &options).unwrap().text, without_move);
}

#[test]
fn a_count_has_the_assemblers_value() {
    assert_eq!(read(&input("shifted-count.s")).functions[0].declared.allocated_vgprs, Some(35));
}

#[test]
fn processors_that_llvm_22_lacks_are_known() {
    let test = input("gfx940.ll");
    let targets = |text: &str| -> Vec<_> {
        read(text).functions.iter().map(|function| function.target.name).collect()
    };
    for name in ["gfx940", "gfx941", "gfx1170", "gfx1250-strict"] {
        assert_eq!(targets(&test.replace("=gfx940", &format!("={name}"))), ["gfx900", name]);
    }
    for target in Target::listed() {
        assert_eq!(shape(&body(target.name, "s_mov_b32 s0, 1")), "s_mov_b32");
    }
    let future = test.replace("=gfx940", "=gfx9999");
    assert_eq!(targets(&future), ["gfx900"]);
    let warnings = optimize(&future, &Options::default()).unwrap().warnings;
    assert!(warnings[0].contains("GFX940 is left out: `gfx9999`"), "{warnings:?}");
    let asked = Options { prefix: Some("GFX940".into()), ..Options::default() };
    assert!(Listing::read(&future, &asked).is_err());
}

#[test]
fn a_debuggers_and_an_old_disassemblers_output_are_read() {
    let debugger = input("debugger-disassembly.s");
    let old = input("old-objdump-header.s");
    let examined = debugger.replace("<+", "<accum+").replace("Dump of", "(gdb) x/24i $pc #");
    let raw = debugger.replace(">:\t", ">:\t00 02 0a c0\t").replace("1 14", "1 14 # 0x5c <a+92>");
    let addressed = old.replace("accum:", "0000000000001600 accum:");
    for text in [debugger, examined, raw, old, addressed] {
        let functions = pressure(&text, &mcpu("gfx90a")).unwrap();
        let [function] = functions.as_slice() else { panic!("{text}") };
        let figures = (function.name.as_str(), function.size.instructions, function.loops.len());
        assert_eq!(figures, ("accum", 24, 1), "{text}");
        assert!(optimize(&text, &mcpu("gfx90a")).is_err());
    }
}

#[test]
fn only_debug_information_that_names_a_register_goes_stale() {
    let warns = |directive: &str| {
        let text = format!("f:\n{directive}\ns_mov_b32 s4, 7\ns_endpgm\n");
        !optimize(&text, &mcpu("gfx1030")).unwrap().warnings.is_empty()
    };
    assert!(!warns(".cfi_escape 0x0f, 0x04, 0x30, 0x36, 0xe9, 0x02\n.cfi_undefined 16"));
    assert!(!warns(";DEBUG_VALUE: f:n <- 7"));
    assert!(warns(".cfi_escape 0x10, 0x10, 0x08, 0x90, 0x3e, 0x93, 0x04, 0x90, 0x3f, 0x93, 0x04"));
    assert!(warns(".cfi_llvm_register_pair 16, 62, 32, 63, 32"));
    assert!(warns(";DEBUG_VALUE: f:n <- $sgpr4"));
}
