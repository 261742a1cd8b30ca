//! What each command prints, and how it exits.

use serde_json::json;

use crate::{Desk, LISTING, optimized};

#[test]
fn opt_is_a_filter_with_a_summary() {
    let desk = Desk::new();
    for line in ["gcnpeep opt k.s", "gcnpeep opt - < k.s", "gcnpeep opt --jobs 1 -o - < k.s"] {
        assert_eq!(desk.ok(line).out, optimized());
    }
    insta::assert_snapshot!(desk.ok("gcnpeep opt k.s").err, @r"
    k.s: 1 function, 1 optimized
      instructions        3 -> 2         -33.3%
      scalar ALU          1 -> 0        -100.0%
      scalar moves        1 -> 0        -100.0%
      vector ALU          0 -> 0          +0.0%
      bytes              16 -> 12        -25.0%
    ");
    assert_eq!(desk.ok("gcnpeep opt -q k.s").err, "");
}

#[test]
fn explain_names_the_line_and_a_pass_that_does_it_alone() {
    let desk = Desk::new();
    let said = desk.ok("gcnpeep opt -q --explain k.s").err;
    let pass = said
        .strip_prefix("k.s:3: ")
        .and_then(|rest| rest.strip_suffix(": removed `s_mov_b32 s4, 7`\n"));
    let pass = pass.unwrap_or_else(|| panic!("{said}"));
    assert!(desk.ok("gcnpeep passes").out.lines().any(|line| line.starts_with(pass)));
    assert_eq!(desk.ok(&format!("gcnpeep opt --passes {pass} k.s")).out, optimized());
    assert_eq!(desk.ok("gcnpeep opt --passes none k.s").out, LISTING);
    desk.refused("gcnpeep opt --passes none,bogus k.s", pass);
}

#[test]
fn the_report_has_a_row_for_each_function() {
    let desk = Desk::new();
    desk.ok("gcnpeep opt k.s --report r.json");
    let counts = |all, moves, bytes| json!({"instructions": all, "scalar_alu": moves, "scalar_moves": moves, "vector_alu": 0, "bytes": bytes});
    let row = json!({
        "file": "k.s", "name": "store", "target": "gfx1030", "status": "optimized", "reason": null,
        "before": counts(3, 1, 16), "after": counts(2, 0, 12), "removed_in_loops": 0,
        "lacked_registers": false, "waves": null,
    });
    assert_eq!(desk.json("r.json"), json!({"schema": 1, "functions": [row]}));
}

#[test]
fn a_skipped_function_comes_with_its_reason() {
    let desk = Desk::new();
    let listing = LISTING.replace("\ts_endpgm", "\ts_branch 0\n\ts_endpgm");
    desk.write("k.s", &listing);
    let run = desk.ok("gcnpeep opt -q k.s --report r.json");
    let report = desk.json("r.json");
    let reason = report["functions"][0]["reason"].as_str().unwrap();
    assert_eq!(
        (run.out, run.err),
        (listing, format!("warning: k.s: store is skipped: {reason}\n"))
    );
}

#[test]
fn a_fragment_takes_its_target_and_its_results_from_flags() {
    let desk = Desk::new();
    desk.write("f.s", "s_mov_b32 s0, 1\ns_mov_b32 s5, 2\n");
    desk.refused("gcnpeep opt f.s", "--mcpu");
    desk.refused("gcnpeep opt k.s --mcpu gfx900", "gfx1030");
    desk.refused("gcnpeep opt k.s --wavefront-size 16", "32, 64");
    assert_eq!(desk.ok("gcnpeep opt f.s --mcpu gfx1200").out, desk.read("f.s"));
    assert_eq!(
        desk.ok("gcnpeep opt f.s --mcpu gfx1200 --live-out s0 -o g.s; cat g.s").out,
        "s_mov_b32 s0, 1\n"
    );
    desk.ok("gcnpeep verify f.s g.s --mcpu gfx1200 --live-out s0");
    assert_eq!(desk.sh("gcnpeep verify f.s g.s --mcpu gfx1200").code, 1);
}

#[test]
fn verify_names_the_lines_and_the_file_at_fault() {
    let desk = Desk::new();
    assert_eq!(
        desk.ok("gcnpeep opt k.s | gcnpeep verify k.s -").out,
        "proved: <stdin> may replace k.s\n"
    );
    desk.write("wrong.s", optimized().replace("v0, v1", "v0, v2"));
    let run = desk.sh("gcnpeep verify k.s wrong.s");
    assert!(
        run.code == 1 && run.out.starts_with("differs: store: k.s:4 and wrong.s:3: "),
        "{run:?}"
    );
    desk.write("bad.s", LISTING.replace("s4", "s400"));
    desk.refused("gcnpeep verify k.s bad.s", "bad.s:3");
    desk.refused("gcnpeep verify - - < k.s", "only one");
}

#[test]
fn an_error_quotes_its_line_with_a_caret() {
    let desk = Desk::new();
    desk.write("bad.s", LISTING.replace("s4, 7", "s400, 7 ; größe"));
    let run = desk.refused("gcnpeep opt bad.s -o out.s", "bad.s:3:12");
    assert!(
        run.err.contains("3 |     s_mov_b32 s400, 7 ; größe\n  |               ^"),
        "{}",
        run.err
    );
    assert!(!desk.path("out.s").exists());
}

#[test]
fn the_program_describes_itself() {
    let desk = Desk::new();
    let targets = desk.ok("gcnpeep targets").out;
    let waves = |name| targets.lines().find_map(|line| line.strip_prefix(name)).map(str::trim);
    assert_eq!(
        ["gfx600", "gfx1100", "gfx1251"].map(waves),
        ["wave64", "wave32, wave64", "wave32"].map(Some)
    );
    for shell in ["bash", "zsh", "fish"] {
        assert!(desk.ok(&format!("gcnpeep completions {shell}")).out.contains("live-out"));
    }
    let manual = desk.ok("gcnpeep man").out;
    assert!(
        [".TH gcnpeep 1", "GCNPEEP VERIFY", r"\-\-out\-dir"]
            .iter()
            .all(|words| manual.contains(words))
    );
}

#[test]
fn graph_draws_the_functions_that_are_asked_for() {
    let desk = Desk::new();
    desk.write("k.s", format!("{LISTING}.type other,@function\nother:\n\ts_endpgm\n"));
    let graphs = |flags| desk.ok(&format!("gcnpeep graph k.s {flags}")).out;
    assert_eq!(
        ["", "--function store"].map(|flags| graphs(flags).matches("digraph").count()),
        [2, 1]
    );
    assert!(
        graphs("--function store").contains("s_mov_b32")
            && !graphs("--function other").contains("s_mov_b32")
    );
    assert_ne!(graphs("--cfg"), graphs(""));
    desk.refused("gcnpeep graph k.s --function stor", "no function matches `stor`");
}

#[test]
fn disassembly_is_only_previewed() {
    let desk = Desk::new();
    let code =
        "\ts_mov_b32 s4, 7 // 000000001600: BE840387\n\ts_endpgm // 000000001604: BF810000\n";
    desk.write("d.txt", format!("0000000000001600 <f>:\n{code}"));
    assert_eq!(desk.refused("gcnpeep opt d.txt --mcpu gfx1030", "`opt --diff` shows").out, "");
    assert!(desk.ok("gcnpeep opt --diff d.txt --mcpu gfx1030").out.contains("s_mov_b32 s4, 7"));
}
