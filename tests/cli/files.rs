//! Bad files, odd destinations, closed pipes and full disks.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::{Desk, GCNPEEP, LISTING, Run, optimized};

#[test]
fn what_is_not_a_listing_is_refused_by_name() {
    let desk = Desk::new();
    desk.refused("gcnpeep opt missing.s", "cannot read missing.s");
    desk.write("noise", b"s_nop 0\n\xff\xfe\x00\x01");
    desk.refused("gcnpeep opt noise", "zero byte");
    desk.refused(&format!("gcnpeep opt '{GCNPEEP}'"), "is a binary");
    desk.write("empty.s", "");
    assert_eq!(desk.ok("gcnpeep opt empty.s").out, "");
}

#[test]
fn an_oversized_file_is_refused_unread() {
    let desk = Desk::new();
    File::create(desk.path("huge.s")).unwrap().set_len(1 << 36).unwrap();
    desk.refused("gcnpeep opt huge.s", "larger than the limit");
}

#[test]
fn a_replaced_file_keeps_its_permissions_and_its_links() {
    let desk = Desk::new();
    let mode = |name| fs::metadata(desk.path(name)).unwrap().permissions().mode() & 0o777;
    desk.ok(
        "chmod 640 k.s; mkdir sub; ln -s ../k.s sub/link.s; gcnpeep opt sub/link.s -o sub/link.s",
    );
    assert_eq!((desk.read("k.s"), mode("k.s")), (optimized(), 0o640));
    assert!(desk.path("sub/link.s").is_symlink());
    desk.ok("umask 022; ln -s new.s dangling.s; gcnpeep opt k.s -o dangling.s");
    assert_eq!((desk.read("new.s"), mode("new.s")), (optimized(), 0o644));
    desk.refused("ln -s loop.s loop.s; gcnpeep opt k.s -o loop.s", "symbolic links");
    desk.refused("gcnpeep opt k.s -o nowhere/k.s", "cannot write nowhere/k.s");
}

#[test]
fn devices_pipes_and_open_descriptors_are_written_through() {
    let desk = Desk::new();
    for output in ["-o /dev/stdout >> log", "-o /dev/fd/3 3>> log", "-o /dev/stderr 2>> log"] {
        desk.ok(&format!("echo first > log; gcnpeep opt -q k.s {output}"));
        assert_eq!(desk.read("log"), format!("first\n{}", optimized()));
    }
    assert_eq!(desk.ok("mkfifo pipe; cat pipe & gcnpeep opt k.s -o pipe; wait").out, optimized());
    assert!(desk.ok("gcnpeep opt k.s -o /dev/null --report /dev/stdout").out.starts_with('{'));
}

#[test]
fn a_closed_pipe_changes_no_verdict() {
    let desk = Desk::new();
    desk.write("wrong.s", LISTING.replace("v0, v1", "v0, v2"));
    for (line, code) in
        [("opt k.s", 0), ("man", 0), ("verify k.s wrong.s", 1), ("opt missing.s", 2)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(GCNPEEP);
        command
            .args(line.split(' '))
            .current_dir(desk.path(""))
            .stdout(writer.try_clone().unwrap())
            .stderr(writer);
        assert_eq!(Run::from(command.output().unwrap()).code, code, "{line}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let desk = Desk::new();
    for output in ["> /dev/full", "-o /dev/full", "--report /dev/full"] {
        desk.refused(&format!("gcnpeep opt k.s {output}"), "No space left");
    }
}

#[test]
fn a_write_that_fails_half_way_leaves_the_old_file_and_nothing_else() {
    let desk = Desk::new();
    let long = format!("{LISTING}{}", "; padding\n".repeat(1000));
    desk.write("k.s", &long);
    desk.refused("trap '' XFSZ; ulimit -f 1; gcnpeep opt --in-place k.s", "cannot write k.s");
    assert_eq!((desk.read("k.s"), desk.ok("ls -A").out), (long, "k.s\n".into()));
}
