//! No command destroys a file that cannot be made again, or leaves a temporary one.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;

use crate::{Desk, GCNPEEP, LISTING, Run, optimized};

const TEST: &str = "; GFX900-LABEL: f:\n; GFX900: s_endpgm\ndefine void @f() {\n  ret void\n}\n";

#[test]
fn a_test_file_is_never_replaced_by_its_code() {
    let desk = Desk::new();
    desk.write("t.ll", TEST);
    desk.ok("ln -s t.ll link.ll; mkdir sub");
    for line in [
        "gcnpeep opt t.ll -o t.ll",
        "gcnpeep opt t.ll -o sub/../link.ll",
        "gcnpeep opt link.ll -o t.ll",
        "gcnpeep opt t.ll --out-dir .",
        "gcnpeep opt -o t.ll < t.ll",
        "cat t.ll | gcnpeep opt -o t.ll",
    ] {
        desk.refused(line, "would lose");
        assert_eq!(desk.read("t.ll"), TEST, "{line}");
    }
    desk.ok("cp t.ll copy; gcnpeep opt t.ll -o copy; grep -q '^f:' copy");
}

#[test]
fn a_listing_may_replace_itself_but_no_other_input() {
    let desk = Desk::new();
    for line in ["k.s -o k.s", "k.s --out-dir .", "-o k.s < k.s"] {
        desk.write("k.s", LISTING);
        desk.ok(&format!("gcnpeep opt {line}"));
        assert_eq!(desk.read("k.s"), optimized());
    }
    desk.write("in/out/a.s", LISTING);
    desk.write("out/a.s", "s_nop 1\n");
    desk.refused("gcnpeep opt in out/a.s --out-dir .", "would replace this input");
    assert_eq!(desk.read("out/a.s"), "s_nop 1\n");
}

#[test]
fn a_report_replaces_no_input_and_no_listing() {
    let desk = Desk::new();
    desk.write("in/b.s", LISTING);
    desk.write("t.ll", TEST);
    for (line, words) in [
        ("opt k.s --report k.s", "replace this input"),
        ("opt --report k.s in/b.s", "holds code"),
        ("opt --report t.ll k.s", "holds code"),
        ("opt k.s -o new.s --report ./new.s", "both go here"),
        ("opt k.s --out-dir out --report out/k.s", "both go here"),
        ("cc --report k.s true", "holds code"),
        ("pressure k.s -o k.s", "replace this input"),
        ("pressure in -o in/b.s", "replace this input"),
        ("pressure -o k.s in/b.s", "holds code"),
        ("pressure - -o k.s < k.s", "k.s"),
        ("diff k.s in/b.s -o in/b.s", "replace this input"),
        ("graph k.s -o k.s", "replace this input"),
    ] {
        desk.refused(&format!("gcnpeep {line}"), words);
        let files = ["k.s", "in/b.s", "t.ll"].map(|name| desk.read(name));
        assert_eq!(files, [LISTING, LISTING, TEST], "{line}");
    }
}

#[test]
fn a_report_replaces_an_earlier_report() {
    let desk = Desk::new();
    desk.write("k.s", LISTING.replace("store:", "global_sum:"));
    desk.write("new.s", optimized().replace("store:", "global_sum:"));
    for line in [
        "opt k.s --report",
        "pressure k.s -o",
        "pressure k.s --summary -o",
        "pressure k.s --annotate -o",
        "pressure k.s --format html -o",
        "diff k.s new.s --fail-on-regression -o",
        "diff k.s new.s --fail-on-regression -y -o",
        "diff k.s new.s --fail-on-regression --stat -o",
        "graph k.s -o",
    ] {
        desk.ok(&format!("gcnpeep {line} report && gcnpeep {line} report"));
    }
}

#[test]
fn a_folder_that_cannot_be_read_stops_no_other() {
    let desk = Desk::new();
    desk.write("in/z.s", LISTING);
    desk.ok(&format!("cp '{GCNPEEP}' .; mkdir in/locked; chmod -R a+rwX .; chmod 0 in/locked"));
    let refused = |arguments: &str| {
        let mut command = Command::new(desk.path("gcnpeep"));
        command.args(arguments.split(' ')).current_dir(desk.path(""));
        // Root may read any folder.
        if desk.path("k.s").metadata().unwrap().uid() == 0 {
            command.uid(65534);
        }
        let run = Run::from(command.output().unwrap());
        assert!(run.code == 2 && run.err.contains("cannot read in/locked"), "{run:?}");
        run.out
    };
    refused("opt in --out-dir out");
    assert_eq!(desk.read("out/z.s"), optimized());
    assert!(refused("pressure in").contains("store"));
    assert!(refused("diff in out").contains("s_mov_b32"));
    desk.ok("rmdir in/locked");
}

#[test]
fn a_signal_leaves_no_temporary_file() {
    let desk = Desk::new();
    // This compiler stops the gcnpeep that started it, and waits until that is gone.
    let script = "ls -A tmp > seen; kill -TERM $PPID; while kill -0 $PPID; do sleep 0.01; done\n";
    desk.write("compiler", script);
    desk.ok("mkdir tmp");
    let mut command = Command::new(GCNPEEP);
    command.args(["cc", "sh", "compiler"]).current_dir(desk.path(""));
    let status = command.env("TMPDIR", desk.path("tmp")).status().unwrap();
    assert_eq!(status.signal(), Some(15));
    assert_eq!((desk.read("seen").lines().count(), desk.ok("ls -A tmp").out.as_str()), (1, ""));
}
