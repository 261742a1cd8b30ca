//! `gcnpeep check`, each finding beside its near miss.

use serde_json::{Value, json};

use crate::{read, run, run_on, write};

const STORE: &str = "global_store_dword v0, v0, s[0:1]";

fn listing(cpu: &str, code: &str) -> String {
    format!(".amdgcn_target \"amdgcn-amd-amdhsa--{cpu}\"\n{}\n", code.replace('|', "\n"))
}

/// A kernel that gets its arguments in `s[0:1]`. Its code starts on line 3.
fn kernel(cpu: &str, code: &str, fields: &str) -> String {
    let mut fields = format!(".amdhsa_user_sgpr_kernarg_segment_ptr 1|{fields}");
    for (field, count) in [("next_free_vgpr", 32), ("next_free_sgpr", 32)] {
        if !fields.contains(field) {
            fields += &format!("|.amdhsa_{field} {count}");
        }
    }
    let descriptor = format!(".rodata|.amdhsa_kernel k|{fields}|.end_amdhsa_kernel");
    listing(cpu, &format!("k:|{code}|s_endpgm|{descriptor}"))
}

fn findings(text: &str, flags: &[&str]) -> Vec<Value> {
    let result = run_on(text, &[&["check", "-", "--format", "json"], flags].concat());
    let found = result.json()["findings"].as_array().unwrap().clone();
    assert_eq!(result.status, i32::from(!found.is_empty()), "{}", result.stderr);
    found
}

/// The text has one finding, which says each of these things.
#[track_caller]
fn finds(text: &str, kind: &str, line: u32, words: &[&str]) {
    let found = findings(text, &[]);
    let [finding] = &found[..] else { panic!("{found:#?}") };
    assert_eq!((&finding["kind"], &finding["line"]), (&json!(kind), &json!(line)), "{finding}");
    for word in words {
        assert!(finding["message"].as_str().unwrap().contains(word), "{word}: {finding}");
    }
}

#[track_caller]
fn clean(text: &str) {
    assert_eq!(findings(text, &[]), Vec::<Value>::new());
}

/// The kernel needs exactly `cure` in the place of its `_`, for the sake of its first instruction.
#[track_caller]
fn cured_by(cpu: &str, code: &str, kind: &str, cure: &str) {
    let line = 4 + code.split('|').position(|line| line == "_").unwrap() as u32;
    let words = [&format!("put `{cure}` before"), "on line 3;"];
    finds(&kernel(cpu, &code.replace("|_|", "||"), ""), kind, line, &words);
    clean(&kernel(cpu, &code.replace("|_|", &format!("|{cure}|")), ""));
}

#[test]
fn findings_quote_both_lines_and_the_cure() {
    let result = run(&["check", "testdata/check"]);
    assert_eq!((result.status, result.stderr.as_str()), (1, ""));
    insta::assert_snapshot!("text", result.stdout);
    let result = run(&["check", "testdata/check/dpp-too-soon.s", "--format", "json"]);
    insta::assert_snapshot!("json", result.stdout);
}

#[test]
fn the_readme_shows_what_is_printed() {
    let readme = read("README.md");
    let path = "testdata/check/dpp-too-soon.s";
    assert!(readme.contains(&run(&["check", path]).stdout));

    let folder = tempfile::tempdir().unwrap();
    let padded = read(path).replace("\tv_mov_b32_dpp", "\ts_nop 1\n\tv_mov_b32_dpp");
    let files = [write(&folder, "kernel.s", &padded), write(&folder, "edited.s", &read(path))];
    let said = run(&["verify", &files[0], &files[1]]).stdout;
    let said = said.replace(&format!("{}/", folder.path().display()), "");
    assert!(said.starts_with("differs") && readme.contains(&said), "{said}");
}

#[test]
fn a_clean_listing_prints_nothing_and_trouble_exits_2() {
    let result = run(&["check", "testdata/listings"]);
    assert_eq!((result.status, result.stdout.as_str(), result.stderr.as_str()), (0, "", ""));
    assert_eq!(run(&["check", "testdata/check", "missing.s"]).status, 2);
    assert_eq!(run(&["check", "testdata/check", "--function", "nobody"]).status, 2);
    let bad = run_on(&listing("gfx900", "s_mov_b32 s0,|s_endpgm"), &["check", "-"]);
    assert!(bad.status == 2 && bad.stderr.contains(":2:"), "{}", bad.stderr);
}

#[test]
fn each_counter_has_its_own_wait_and_count() {
    let two =
        "global_load_dword v1, v0, s[0:1]|global_load_dword v2, v0, s[0:1]|_|v_not_b32 v3, v1";
    cured_by("gfx900", two, "missing_wait", "s_waitcnt vmcnt(1)");
    cured_by("gfx1200", two, "missing_wait", "s_wait_loadcnt 0x1");
    let scalar = "s_load_dword s4, s[0:1], 0|s_cbranch_execz .L0|.L0:|_|v_mov_b32 v1, s4";
    cured_by("gfx1030", scalar, "missing_wait", "s_waitcnt lgkmcnt(0)");
    cured_by("gfx1200", scalar, "missing_wait", "s_wait_kmcnt 0x0");
    cured_by("gfx1250", &format!("{STORE}|_|v_mov_b32 v0, 0"), "missing_wait", "s_wait_xcnt 0x0");
    let across = format!("ds_write_b32 v0, v0|s_cbranch_execz .L0|.L0:|_|{STORE}");
    cured_by("gfx1010", &across, "missing_wait", "s_waitcnt_vscnt null, 0");
    let both = "flat_load_dword v2, v[0:1]|_|v_not_b32 v3, v2";
    let text = kernel("gfx900", &both.replace("|_|", "|"), ".amdhsa_system_vgpr_workitem_id 1");
    finds(&text, "missing_wait", 4, &["`s_waitcnt vmcnt(0) lgkmcnt(0)`"]);
}

#[test]
fn each_sort_of_padding_is_spelled_out() {
    let mfma = "v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], 0|_|v_not_b32 v8, v4";
    cured_by("gfx942", mfma, "hazard", "s_nop 6");
    cured_by("gfx950", mfma, "hazard", "s_nop 7");
    let long = "v_mfma_f32_32x32x2_f32 v[0:15], v16, v17, 0|v_not_b32 v18, v4";
    finds(&kernel("gfx942", long, ""), "hazard", 4, &["`s_nop 7` twice and `s_nop 1`"]);
    let pair = "s_mov_b32 s5, 0|_|v_mov_b32 v1, s5";
    let text = kernel("gfx1200", &format!("v_mov_b32 v1, s4|{}", pair.replace("|_|", "|")), "");
    finds(&text, "hazard", 5, &["(s5)", "on line 4;", "`s_wait_alu 0xfffe`"]);
    cured_by("gfx1250", "v_rcp_f32 v1, v0|_|v_not_b32 v2, v1", "hazard", "v_nop");
    let load = "s_load_dword s4, s[0:1], 0|_|v_readfirstlane_b32 s0, v0";
    cured_by("gfx1010", load, "hazard", "s_mov_b32 null, 0");
}

#[test]
fn the_nearest_mfma_that_wrote_a_register_sets_the_distance() {
    let long = "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[0:1], a[0:15]|s_nop 3";
    let short = "v_mfma_f32_4x4x1f32 a[0:3], v0, v0, a[0:3]|s_nop 3";
    let read =
        |agpr| kernel("gfx908", &format!("{long}|{short}|v_accvgpr_read_b32 v1, {agpr}"), "");
    clean(&read("a0"));
    finds(&read("a4"), "hazard", 7, &["on line 3;"]);
}

#[test]
fn one_cure_is_one_finding() {
    let uses = "v_not_b32 v8, v4|v_not_b32 v9, v5|s_cbranch_execz .L0|.L0:|v_not_b32 v10, v6";
    let load = format!("global_load_dwordx4 v[4:7], v0, s[0:1]|_|{uses}");
    cured_by("gfx942", &load, "missing_wait", "s_waitcnt vmcnt(0)");
    let mfma = format!("v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], 0|_|{uses}");
    cured_by("gfx942", &mfma, "hazard", "s_nop 6");

    let arms =
        "ds_read_b32 v1, v0|s_cbranch_execz .L0|v_not_b32 v2, v1|s_endpgm|.L0:|v_not_b32 v3, v1";
    assert_eq!(findings(&kernel("gfx900", arms, ""), &[]).len(), 2);
}

#[test]
fn inline_assembly_is_checked_at_its_own_lines() {
    let block = ";;#ASMSTART|; a comment||1:|v_not_b32 v2, v1|ds_read_b32 v1, v0|\
                 s_cbranch_execnz 1b|;;#ASMEND";
    finds(&kernel("gfx900", block, ""), "missing_wait", 7, &["on line 8"]);
    let across = ";;#ASMSTART|v_not_b32 v1, v0|;;#ASMEND|_|v_mov_b32_dpp v2, v1 row_shr:1";
    finds(&kernel("gfx900", &across.replace("|_|", "|"), ""), "hazard", 6, &["`s_nop 1`"]);
}

#[test]
fn a_callee_waits_at_both_ends_but_not_before_a_tail_call() {
    let callee = |code: &str| listing("gfx900", &format!("f:|{code}"));
    let back = "s_setpc_b64 s[30:31]";
    finds(&callee(&format!("v_not_b32 v0, v0|{back}")), "missing_wait", 3, &["caller's loads"]);
    clean(&listing("gfx900", &format!("v_not_b32 v0, v0|{back}")));
    let loaded = "s_waitcnt 0|ds_read_b32 v0, v0";
    finds(&callee(&format!("{loaded}|{back}")), "missing_wait", 5, &["on line 4", "lgkmcnt(0)"]);
    clean(&callee(&format!("{loaded}|s_setpc_b64 s[16:17]")));
}

#[test]
fn strict_adds_what_compilers_break_and_what_is_only_supposed() {
    let old = "v_readfirstlane_b32 s4, v0|buffer_store_dword v0, off, s[0:3], s4|s_endpgm";
    let unseen = "s_frobnicate|v_mov_b32_dpp v2, v0 row_shr:1";
    let onto_address = "s_load_dwordx2 s[0:1], s[0:1], 0";
    for (text, words) in [
        (listing("gfx700", old), "put `s_nop 4`"),
        (kernel("gfx900", unseen, ""), "if unseen code has just run"),
        (kernel("gfx900", onto_address, ""), "load into other registers"),
    ] {
        clean(&text);
        let strict = run_on(&text, &["check", "-", "--strict"]);
        assert!(strict.status == 1 && strict.stdout.starts_with("warning"), "{}", strict.stdout);
        assert!(strict.stdout.contains(words), "{}", strict.stdout);
    }
    let text = read("testdata/check/dpp-too-soon.s");
    assert_eq!(findings(&text, &["--strict"]), findings(&text, &[]));
    let warning = run_on(&kernel("gfx900", unseen, ""), &["check", "-"]).stderr;
    assert!(warning.contains(":3: 1 unknown instruction"), "{warning}");
}

#[test]
fn an_unwritten_register_is_followed_to_its_use() {
    let unwritten = |code: &str, line, words: &[&str]| {
        finds(&kernel("gfx1030", code, ""), "unwritten_register", line, words);
    };
    unwritten("global_store_dword v0, v0, s[4:5]", 3, &["an address", "s4, s5"]);
    unwritten("ds_write_b32 v1, v0", 3, &["an address", "v1"]);
    unwritten("s_buffer_load_dword s4, s[0:3], 0", 3, &["a descriptor is taken from s3,"]);
    unwritten("s_cbranch_scc0 .L0|.L0:", 3, &["a branch condition", "scc"]);
    unwritten("s_cmp_eq_u32 s9, 0|s_cbranch_scc0 .L0|.L0:", 4, &["from s9,", "on line 3"]);
    let copied = "v_mov_b32 v1, s9|v_add_nc_u32 v2, v0, v1|ds_write_b32 v2, v0|ds_write_b32 v1, v0";
    unwritten(copied, 5, &["from s9,", "on line 3"]);

    for code in [
        // Data is not judged.
        "global_store_dword v0, v7, s[0:1]",
        "s_cbranch_execz .L0|v_mov_b32 v1, 0|.L0:|ds_write_b32 v1, v0",
        ".L0:|ds_write_b32 v1, v0|v_mov_b32 v1, 0|s_cbranch_execnz .L0",
        "s_andn2_b32 s4, s4, exec_lo|s_or_b32 vcc_lo, s4, exec_lo|s_cbranch_vccz .L0|.L0:",
        "s_mov_b32 s4, 0|s_mov_b64 s[6:7], s[4:5]|v_mov_b32 v1, s6|ds_write_b32 v1, v0",
        "s_swappc_b64 s[30:31], s[0:1]|ds_write_b32 v1, v0",
    ] {
        clean(&kernel("gfx1030", code, ".amdhsa_wavefront_size32 1"));
    }
    let second_id = ".amdhsa_system_vgpr_workitem_id 1";
    clean(&kernel("gfx1030", "ds_write_b32 v1, v0", second_id));
    finds(&kernel("gfx1100", "ds_write_b32 v1, v0", second_id), "unwritten_register", 3, &["v1"]);
    clean(&listing("gfx1030", "ds_write_b32 v1, v0|s_endpgm"));
}

#[test]
fn the_descriptor_must_cover_the_code() {
    let code = "v_mov_b32 v3, 0|v_mov_b32 v4, 0|s_mov_b32 s9, 0|v_mov_b32 v6, 0";
    let counts = |vgprs: u32, sgprs: u32| {
        let fields = format!(".amdhsa_next_free_vgpr {vgprs}|.amdhsa_next_free_sgpr {sgprs}");
        kernel("gfx900", code, &fields)
    };
    clean(&counts(7, 10));
    finds(&counts(4, 10), "undeclared_register", 4, &["declares 4 VGPRs", "uses 7"]);
    finds(&counts(7, 9), "undeclared_register", 5, &["declares 9 SGPRs", "uses 10"]);
    let agprs = ".amdhsa_next_free_vgpr 8|.amdhsa_accum_offset 4";
    clean(&kernel("gfx942", "v_accvgpr_write_b32 a3, 0", agprs));
    let text = kernel("gfx942", "v_accvgpr_write_b32 a4, 0", agprs);
    finds(&text, "undeclared_register", 3, &["declares 4 AGPRs"]);

    let no_extras = ".amdhsa_reserve_vcc 0|.amdhsa_reserve_flat_scratch 0";
    let text = kernel("gfx803", "v_cmp_eq_u32 vcc, v0, v0", no_extras);
    finds(&text, "undeclared_register", 3, &["vcc"]);
    clean(&text.replace("reserve_vcc 0", "reserve_vcc 1"));
}

#[test]
#[ignore = "needs LLVM"]
fn code_objects_and_macros_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let object = folder.path().join("k.co");
    let mut assembler = std::process::Command::new("llvm-mc-22");
    assembler.args(["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "-o"]);
    assert!(
        assembler
            .arg(&object)
            .arg("testdata/check/unwritten-descriptor.s")
            .status()
            .unwrap()
            .success()
    );
    let result = run(&["check", folder.path().to_str().unwrap()]);
    assert!(result.status == 1 && result.stdout.contains("from s12, s13"), "{}", result.stdout);

    let source = ".macro shift to, from|v_not_b32 v[\\from], v0|\
                  v_mov_b32_dpp v[\\to], v[\\from] row_shr:1|.endm|k:|s_nop 0|shift 2, 1|s_endpgm";
    finds(&listing("gfx900", source), "hazard", 8, &["(v1)", "`s_nop 1`"]);
}
