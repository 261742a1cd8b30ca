//! The other forms in which users have code.

use super::*;

/// Each sample, its processor if it names none, its functions, and whether it can be assembled.
const SAMPLES: [(&str, Option<&str>, &[&str], bool); 13] = [
    ("clang-bundle.s", None, &[FOLD, MIX, FOLD, MIX], true),
    ("clang-debug.s", None, &["mix", "__clang_ocl_kern_imp_mix"], true),
    ("clang-save-temps.s", None, &[FOLD, MIX], true),
    ("triton.s", None, &["embedding_bag"], true),
    ("macros.s", None, &["mix"], true),
    ("macros-expanded.s", None, &["mix"], true),
    ("objdump.txt", Some("gfx1030"), &[FOLD, MIX], false),
    ("objdump-stripped.txt", Some("gfx1030"), &[".text", MIX], false),
    ("radv-aco.txt", Some("gfx1030"), &["Compute Shader"], false),
    ("radv-llvm.txt", Some("gfx1030"), &["main"], false),
    ("radeonsi.txt", Some("gfx900"), &["main", "ps_epilog"], false),
    ("rga.txt", Some("gfx1030"), &["main"], false),
    (
        "compiler-explorer.txt",
        Some("gfx1100"),
        &["fold(unsigned int, unsigned int)", "void mix<1>(unsigned int*, unsigned int)"],
        false,
    ),
];
const FOLD: &str = "_ZL4foldjj";
const MIX: &str = "_Z3mixILi1EEvPjj";

pub fn samples() -> impl Iterator<Item = (String, Options)> {
    SAMPLES
        .iter()
        .map(|&(name, processor, ..)| (sample(name), processor.map_or_else(Options::default, mcpu)))
}

#[test]
fn every_dialect_is_read_with_its_own_line_numbers() {
    for ((text, options), (name, _, functions, can_be_assembled)) in samples().zip(SAMPLES) {
        let listing = Listing::read(&text, &options).unwrap();
        assert_eq!(
            (&names(&listing)[..], listing.read_only.is_none()),
            (functions, can_be_assembled),
            "{name}"
        );
        let lines: Vec<_> = text.lines().collect();
        for body in bodies(&text, &options).unwrap() {
            assert_eq!(body.unsupported.is_some(), name == "macros.s", "{name}");
            for inst in body
                .insts
                .iter()
                .filter(|inst| matches!(inst.class(), Class::Scalar | Class::CondBranch))
            {
                assert!(
                    lines[inst.line as usize - 1].contains(inst.op.mnemonic),
                    "{name}: {}",
                    inst.line
                );
                assert_eq!(
                    inst.label.is_some(),
                    inst.class() == Class::CondBranch,
                    "{name}: {}",
                    inst.line
                );
            }
        }
        assert_eq!(meaning(&listing.text, &options), meaning(&text, &options), "{name}");
    }
}

#[test]
fn a_file_as_users_save_it_reads_the_same() {
    for (text, options) in samples() {
        let numbered: String =
            text.lines().zip(1..).map(|(line, number)| format!("{number:6}\t{line}\n")).collect();
        let variants = [
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
            text.replace('\t', "    ").replace('\n', "  \n\n"),
            format!("Output of my kernel\n\n{}", text.trim_end()),
            numbered,
        ];
        for variant in variants {
            assert_eq!(meaning(&variant, &options), meaning(&text, &options), "{variant}");
        }
    }
}

#[test]
fn disassembly_has_the_same_flow_with_numbers_as_with_labels() {
    let flow = |name: &str| {
        let body = bodies(&sample(name), &mcpu("gfx1030")).unwrap().remove(1);
        body.insts.iter().map(|inst| (inst.op.name, inst.label)).collect::<Vec<_>>()
    };
    assert_eq!(flow("objdump.txt"), flow("objdump-stripped.txt"));
    let stripped = "0100 <.text>:\ns_setpc_b64 s[30:31] // 0100: BE801D1E\ns_waitcnt 0 // 0104: BF8C0000\ns_endpgm // 0108: BF810000\n...";
    assert_eq!(names(&Listing::read(stripped, &mcpu("gfx900")).unwrap()), [".text", "(0x104)"]);
}

#[test]
fn the_comment_of_a_disassembler_may_follow_another() {
    let text =
        "0100 <k>:\nv_mov_b32 v0 /*v256*/, v1 /*v257*/// 0100: 7E000301\ns_endpgm // 0104: 0";
    assert_eq!(bodies(text, &mcpu("gfx1250")).unwrap()[0].insts.len(), 2);
}

const TEST: &str = "\
; RUN: llc -mtriple=amdgcn -mcpu=tonga < %s | FileCheck -check-prefixes=GCN,OLD %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -mattr=+wavefrontsize64 < %s \\
; RUN:   | FileCheck --check-prefix=GCN --check-prefix NEW %s
; FIXME: s_nop 0 is wasted.
define void @one() {
; OLD-LABEL: one:
; OLD:       ; %bb.0:
; OLD-NEXT:    s_mov_b32 s0, 1
; OLD-NEXT:    s_mov_b32 s{{[0-9]+}}, 1
; OLD-NEXT:    s_endpgm
;
; NEW-LABEL: one:
; NEW:       ; %bb.0:
; NEW-NEXT:  .LBB0_1: ; %loop
; NEW-NEXT:    s_cbranch_vccz .LBB0_1
  ret void
}
; GCN-LABEL: {{^}}two:
; OLD: s_mov_b32 s0, 1
; OLD: s_not_b32 s0, s0
; GCN-NEXT: s_nop 0
; OLD-NEXT: s_brev_b32 s0, s0
; OLD-NOT: s_nop 0
";

fn described(text: &str, options: &Options) -> Vec<String> {
    let listing = Listing::read(text, options).unwrap();
    let describe = |function: &crate::listing::Function| {
        let (prefix, target) = (function.prefix.as_deref().unwrap_or("-"), function.target);
        format!(
            "{prefix} {}/{} {}: {}",
            target.name,
            target.lanes,
            function.name,
            shape(&listing.body(function).unwrap())
        )
    };
    listing.functions.iter().map(describe).collect()
}

#[test]
fn check_lines_make_a_listing_for_each_prefix() {
    let expected = [
        "OLD gfx802/64 one: s_mov_b32 ? s_endpgm",
        "OLD gfx802/64 two: s_mov_b32 ? s_not_b32 ? s_brev_b32 ?",
        "NEW gfx1100/64 one: .LBB0_1: s_cbranch_vccz>.LBB0_1",
        "GCN gfx802/64 two: s_nop ?",
    ];
    assert_eq!(described(TEST, &mcpu("gfx900")), expected);
    assert_eq!(described(&read(TEST).text, &mcpu("gfx900")), expected);
    let prefix = |name: &str| Options { prefix: Some(name.to_owned()), ..Options::default() };
    assert_eq!(described(TEST, &prefix("NEW")), expected[2..3]);
    assert!(Listing::read(TEST, &prefix("NONE")).err().unwrap().message.contains("OLD, NEW, GCN"));
}

#[test]
fn a_prefix_names_its_processor_if_nothing_else_does() {
    let processor = |prefix: &str, options: &Options| {
        let text = format!("; {prefix}-NEXT: s_nop 0");
        Listing::read(&text, options)
            .map(|listing| listing.functions[0].target.name)
            .map_err(|error| error.message)
    };
    let cases = [
        ("SI", "gfx600"),
        ("GFX68", "gfx600"),
        ("GFX90A-SDAG", "gfx90a"),
        ("GFX10PLUS", "gfx1010"),
        ("ISEL-GFX1250", "gfx1250"),
    ];
    for (prefix, expected) in cases {
        assert_eq!(processor(prefix, &Options::default()), Ok(expected));
        assert_eq!(processor(prefix, &mcpu("gfx906")), Ok("gfx906"));
    }
    assert!(processor("SIMPLE", &Options::default()).unwrap_err().contains("--mcpu"));
}

#[test]
fn a_gap_in_the_numbers_is_unknown_code() {
    let forms = [
        "Lines matching s0\n7 s_nop 0\n8 s_nop 1\n12 s_not_b32 s0, s0",
        "7:\ts_nop 0\n8-\ts_nop 1\n--\n12:\ts_not_b32 s0, s0",
        "a-1.s:7:s_nop 0\na-1.s-8-s_nop 1\nb.s:9:s_not_b32 s0, s0",
        "| H A D | a.s | 7 s_nop 0 global() label\n8 s_nop 1 global() label\n12 s_not_b32 s0, s0 global() label\n[all...] |",
    ];
    for text in forms {
        assert_eq!(
            described(text, &mcpu("gfx900")),
            ["- gfx900/64 (text): s_nop s_nop ? s_not_b32"],
            "{text}"
        );
        assert!(
            Listing::read(text, &mcpu("gfx900")).unwrap().warnings(&[None])[0]
                .contains("nothing is safe")
        );
    }
    let branches = "3 s_nop 0\n4 .La:\n5 s_cbranch_scc1 .La\n6 s_branch .Lb\n9 s_endpgm";
    let expected = [
        "- gfx900/64 (text): s_nop .La: ? s_cbranch_scc1>.La ? s_branch",
        "- gfx900/64 (line 5): s_endpgm",
    ];
    assert_eq!(described(branches, &mcpu("gfx900")), expected);
    let masks = "3 v_cmp_eq_u32 s0, 0, v0\n5 v_cmp_eq_u32 s[0:1], 0, v0";
    assert_eq!(
        described(masks, &mcpu("gfx1100")),
        ["- gfx1100/32 (text): v_cmp_eq_u32 ?", "- gfx1100/64 (line 2): v_cmp_eq_u32"]
    );
    assert_eq!(
        described("1: s_nop 0\n2: s_branch 1b", &mcpu("gfx900")),
        ["- gfx900/64 (text): 1: s_nop s_branch>1"]
    );
}
