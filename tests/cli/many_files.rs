//! `opt --out-dir` and `opt --in-place`.

use std::os::unix::fs::MetadataExt;

use crate::{Desk, LISTING, optimized};

fn tree() -> Desk {
    let desk = Desk::new();
    desk.write("in/a.s", LISTING);
    desk.write("in/deep/B.S", LISTING);
    desk.write("in/done.s", optimized());
    desk.write("in/notes.md", "not a listing");
    desk
}

#[test]
fn a_folder_is_mirrored_and_one_bad_file_stops_no_other() {
    let desk = tree();
    desk.write("in/bad.s", LISTING.replace("s4", "s400"));
    let run =
        desk.refused("gcnpeep opt in k.s missing.s --out-dir out --report r.json", "in/bad.s:3");
    assert!(
        run.err.contains("4 files (2 more failed): 4 functions, 3 optimized, 1 unchanged"),
        "{}",
        run.err
    );
    assert_eq!(
        desk.ok("find out -type f | sort").out,
        "out/a.s\nout/deep/B.S\nout/done.s\nout/k.s\n"
    );
    assert_eq!(desk.ok("cat out/*.s out/deep/*").out, optimized().repeat(4));
    let report = desk.json("r.json");
    let files: Vec<_> =
        report["functions"].as_array().unwrap().iter().map(|row| &row["file"]).collect();
    assert_eq!(files, ["in/a.s", "in/deep/B.S", "in/done.s", "k.s"]);
}

#[test]
fn in_place_touches_only_what_changes() {
    let desk = tree();
    let inode = || desk.path("in/done.s").metadata().unwrap().ino();
    let before = inode();
    assert_eq!(desk.ok("gcnpeep opt --in-place in").out, "");
    assert_eq!(
        (desk.read("in/a.s"), desk.read("in/deep/B.S"), inode()),
        (optimized(), optimized(), before)
    );
}

#[test]
fn earlier_results_are_not_input() {
    let desk = tree();
    desk.ok("gcnpeep opt in --out-dir in/out && gcnpeep opt in --out-dir in/out");
    assert!(desk.path("in/out/a.s").exists() && !desk.path("in/out/out").exists());
}

#[test]
fn an_unclear_destination_is_refused_before_anything_is_written() {
    let desk = tree();
    desk.write("a.s", LISTING);
    desk.refused("gcnpeep opt a.s in --out-dir out", "both be written to out/a.s");
    desk.refused("gcnpeep opt a.s k.s -o out", "--out-dir");
    desk.refused("gcnpeep opt in", "--in-place");
    desk.refused("gcnpeep opt --in-place < k.s", "standard input");
    desk.refused("gcnpeep opt k.s --in-place --out-dir out", "cannot be used with");
    desk.refused("mkdir none; gcnpeep opt none --out-dir out", "no file in it");
    assert!(!desk.path("out").exists());
}

#[test]
fn a_test_file_gives_a_listing_for_a_prefix_and_is_never_replaced_by_it() {
    let desk = Desk::new();
    let checks = |prefix| {
        format!("; {prefix}-LABEL: f:\n; {prefix}: s_mov_b32 s4, 7\n; {prefix}-NEXT: s_endpgm\n")
    };
    let test =
        format!("{}{}define void @f() {{\n  ret void\n}}\n", checks("GFX900"), checks("GFX1030"));
    desk.write("t.ll", &test);
    assert_eq!(desk.ok("gcnpeep opt t.ll").out.matches("s_endpgm").count(), 2);
    let one = desk.ok("gcnpeep opt t.ll --prefix GFX1030").out;
    assert!(
        one.contains("gfx1030") && !one.contains("gfx900") && !one.contains("s_mov_b32"),
        "{one}"
    );
    desk.refused("gcnpeep opt t.ll --in-place", "would lose");
    assert_eq!(desk.read("t.ll"), test);
}
