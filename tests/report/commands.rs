//! What the commands print, and how they exit.

use insta::assert_snapshot;
use serde_json::json;

use crate::{AFTER, BEFORE, command, finish, read, run, run_on, write};

#[test]
fn pressure_as_text() {
    assert_snapshot!("pressure", run(&["pressure", AFTER]).stdout);
    assert_snapshot!("summary", run(&["pressure", "--summary", BEFORE, AFTER]).stdout);
    assert_snapshot!(
        "annotate",
        run(&["pressure", "--annotate", "--function", "su*", BEFORE]).stdout
    );
}

#[test]
fn pressure_as_json() {
    let report = run(&["pressure", "--format", "json", AFTER]).json();
    let sum = &report["functions"][0];
    assert_eq!(report["schema"], 1);
    assert_eq!([&sum["file"], &sum["name"], &sum["target"]], [AFTER, "_Z3sumPfi", "gfx900"]);
    let keys = ["peak", "peak_line", "peak_source", "allocated", "used"];
    assert_eq!(json!(keys.map(|key| &sum["vgpr"][key])), json!([5, 15, "sum.hip:12", 27, 27]));
    assert_eq!((&sum["sgpr"]["peak"], &sum["agpr"]["peak_line"]), (&json!(4), &json!(null)));
    assert_eq!(
        (&sum["occupancy"]["waves"], &sum["occupancy"]["limited_by"]),
        (&json!(9), &json!("vgpr"))
    );
    assert_eq!(sum["occupancy"]["to_gain_a_wave"], json!({"sgprs": 0, "vgprs": 3, "lds_bytes": 0}));
}

#[test]
fn nested_loops_include_their_inner_ones() {
    let listing = ".L1:\ns_mov_b32 s0, 0\n.L2:\nds_read_b64 v[2:3], v0\ns_cbranch_vccz .L2\ns_cbranch_scc0 .L1\ns_endpgm\n";
    let report = run_on(listing, &["pressure", "-", "--mcpu", "gfx900", "--format", "json"]).json();
    let keys = ["first_line", "last_line", "depth", "instructions", "sgpr_peak", "vgpr_peak"];
    let loops = report["functions"][0]["loops"].as_array().unwrap().iter();
    let loops: Vec<_> = loops.map(|it| keys.map(|key| it[key].as_u64().unwrap())).collect();
    assert_eq!(loops, [[1, 6, 1, 4, 1, 3], [3, 5, 2, 2, 0, 3]]);
}

#[test]
fn a_value_for_the_next_trip_of_a_loop_is_last_used_above_its_definition() {
    let listing = ".L1:\nds_write_b32 v0, v1\nv_mov_b32 v1, 0\nds_read_b64 v[2:3], v0\ns_cbranch_scc0 .L1\ns_endpgm\n";
    let report =
        run_on(listing, &["pressure", "-", "--mcpu", "gfx900", "--annotate", "--format", "json"])
            .json();
    let values = &report["functions"][0]["vgpr"]["longest_lived"];
    assert_eq!(values[1], json!({"register": "v1", "defined": 3, "last_used": 2, "length": 2}));
    assert_eq!(
        values[2],
        json!({"register": "v[2:3]", "defined": 4, "last_used": null, "length": 0})
    );
}

#[test]
fn opt_shows_what_it_would_do_and_which_pass_does_it() {
    let result = run_on(
        "s_nop 0\ns_mov_b32 s0, 1\ns_mov_b32 s0, 2\n",
        &["opt", "--diff", "--mcpu", "gfx1100"],
    );
    let changes: Vec<_> =
        result.stdout.lines().skip(2).filter(|line| line.starts_with(['-', '+'])).collect();
    let [change] = changes[..] else { panic!("{}{}", result.stdout, result.stderr) };
    let (line, pass) = change.split_once(" ; ").unwrap();
    assert_eq!((result.status, line.trim_end()), (0, "-     2    s_mov_b32 s0, 1"));
    assert!(run(&["passes"]).stdout.lines().any(|known| known.starts_with(pass)), "{pass}");
}

#[test]
fn a_descriptor_that_declares_too_few_registers_is_warned_of() {
    assert_eq!(run(&["pressure", BEFORE]).stderr, "");
    let listing = read(BEFORE).replace("free_vgpr 9", "free_vgpr 5").replacen(
        "free_sgpr 7",
        "free_sgpr 6",
        1,
    );
    // The resource symbols still give the right counts, but hardware does not read those.
    let listing = listing + ".set _Z3sumPfi.num_vgpr, 9\n.set _Z3sumPfi.numbered_sgpr, 7\n";
    let result = run_on(&listing, &["pressure", "-"]);
    assert!(result.stderr.contains(
        "<stdin>:6: sum(float*, int): the kernel descriptor declares 5 VGPRs, but the code uses 6"
    ));
    assert!(result.stderr.contains("declares 6 SGPRs, but the code uses 7"));
    assert_eq!(result.status, 0);
}

#[test]
fn the_gaps_of_an_excerpt_are_shown_but_are_no_instructions() {
    let excerpt = "10: s_mov_b32 s0, 1\n14: s_mov_b32 s1, s0\n";
    let shown = run_on(excerpt, &["pressure", "-", "--mcpu", "gfx900", "--annotate"]).stdout;
    assert!(shown.contains(", 2 instructions") && shown.contains("(lines left out)"), "{shown}");
}

#[test]
fn limits_decide_the_exit_status() {
    for (flag, kept, broken) in
        [("--max-sgprs", "7", "6"), ("--max-vgprs", "27", "26"), ("--min-occupancy", "9", "10")]
    {
        assert_eq!(run(&["pressure", AFTER, flag, kept]).status, 0);
        let result = run(&["pressure", AFTER, flag, broken]);
        assert_eq!(result.status, 1);
        assert!(result.stderr.contains(&format!("{flag} {broken}")), "{}", result.stderr);
    }
}

#[test]
fn a_file_without_code_passes_no_limit() {
    let folder = tempfile::tempdir().unwrap();
    let empty = crate::write(&folder, "empty.s", "");
    assert_eq!(run(&["pressure", &empty]).status, 0);
    assert_eq!(run(&["pressure", &empty, "--max-vgprs", "64"]).status, 1);
}

#[test]
fn a_bad_file_is_trouble_and_does_not_stop_the_rest() {
    let result = run(&["pressure", "missing.s", BEFORE]);
    assert!(
        result.status == 2
            && result.stdout.contains("clear")
            && result.stderr.contains("missing.s")
    );
    assert_eq!(run(&["diff", BEFORE, "missing.s"]).status, 2);
    assert_eq!(run(&["diff", BEFORE]).status, 2);
    assert_eq!(run(&["pressure", BEFORE, "--function", "misspelt"]).status, 2);
    assert_eq!(run(&["diff", BEFORE, AFTER, "--function", "misspelt"]).status, 2);
}

#[test]
fn diff_as_text() {
    assert_snapshot!("unified", run(&["diff", BEFORE, AFTER]).stdout);
    assert_snapshot!(
        "side_by_side",
        run(&["diff", "-y", "--ignore-renames", BEFORE, AFTER]).stdout
    );
    assert_snapshot!("stat", run(&["diff", "--stat", BEFORE, AFTER]).stdout);
}

#[test]
fn diff_as_json() {
    let report = run(&["diff", "--format", "json", "-U0", BEFORE, AFTER]).json();
    let row = &report["functions"][0]["hunks"][0][0];
    let text = "global_load_dwordx2 v[24:25], v1, s[4:5]";
    assert_eq!(
        (&row["kind"], &row["after"]),
        (&json!("changed"), &json!({"line": 15, "text": text, "highlights": [[20, 28]]}))
    );
    assert_eq!(report["totals"]["metrics"]["vgprs"]["all"], json!({"before": 11, "after": 29}));
    assert_eq!(
        [&report["schema"], &report["totals"]["helped"], &report["totals"]["hurt"]],
        [1, 1, 1]
    );
}

#[test]
fn diff_exits_with_1_for_a_difference_or_only_for_a_regression() {
    let same = run(&["diff", BEFORE, BEFORE]);
    assert_eq!((same.status, &*same.stdout), (0, ""));
    assert_eq!(run(&["diff", AFTER, BEFORE]).status, 1);
    assert_eq!(run(&["diff", AFTER, BEFORE, "--fail-on-regression"]).status, 0);
    let worse = run(&["diff", BEFORE, AFTER, "--fail-on-regression"]);
    assert!(
        worse.status == 1 && worse.stderr.contains("regressed: VGPRs 9 -> 27, occupancy 10 -> 9")
    );
    let renamed =
        run_on(&read(BEFORE).replace("v3", "v7"), &["diff", BEFORE, "-", "--ignore-renames"]);
    assert!(renamed.status == 0 && renamed.stdout.contains("renames only"));
}

#[test]
fn colour_marks_the_changed_operand_unless_it_is_turned_off() {
    let coloured = |variable: &str| {
        finish(
            command().args(["diff", BEFORE, AFTER]).env("CLICOLOR_FORCE", "1").env(variable, "1"),
        )
        .stdout
    };
    assert!(coloured("CLICOLOR").contains("\x1b[7m\x1b[32mv[24:25]\x1b[0m"));
    assert!(!coloured("NO_COLOR").contains('\x1b'));
}

#[test]
fn folders_pair_their_files_by_path() {
    let folder = tempfile::tempdir().unwrap();
    for (name, source) in [
        ("a/x/k.s", BEFORE),
        ("b/x/k.s", AFTER),
        ("a/old.s", BEFORE),
        ("a/same.s", AFTER),
        ("b/same.s", AFTER),
    ] {
        write(&folder, name, &read(source));
    }
    let result = finish(command().current_dir(&folder).args(["diff", "a", "b", "--stat"]));
    assert!(
        result.stdout.ends_with("4 functions compared: 2 affected, 1 helped, 1 hurt; 2 lost\n"),
        "{}",
        result.stdout
    );
    assert_eq!(finish(command().current_dir(&folder).args(["diff", "a/same.s", "b"])).status, 0);
}

#[test]
fn two_prefixes_of_one_test_file_are_compared() {
    let test = "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s | FileCheck -check-prefix=OLD %s
; RUN: llc -mtriple=amdgcn -mcpu=gfx1100 < %s | FileCheck -check-prefix=NEW %s
define void @f() {
; OLD-LABEL: f:
; OLD:       ; %bb.0:
; OLD-NEXT:    s_andn2_b32 s0, s0, s1
; OLD-NEXT:    s_mov_b32 s2, 1
; OLD-NEXT:    s_endpgm
;
; NEW-LABEL: f:
; NEW:       ; %bb.0:
; NEW-NEXT:    s_and_not1_b32 s0, s0, s1
; NEW-NEXT:    s_mov_b32 s2, 2
; NEW-NEXT:    s_endpgm
  ret void
}
";
    let result = run_on(test, &["diff", "--prefix", "OLD", "--prefix", "NEW", "-"]);
    assert!(
        result.status == 1 && result.stdout.contains("@@ f: 1 line changed"),
        "{}{}",
        result.stdout,
        result.stderr
    );
    let report = run_on(test, &["pressure", "--prefix", "NEW", "--format", "json", "-"]).json();
    assert_eq!(
        (&report["functions"][0]["target"], &report["functions"][1]),
        (&json!("gfx1100"), &json!(null))
    );
}
