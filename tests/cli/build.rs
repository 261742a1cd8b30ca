//! `cc` in front of one compile.

use object::{Object, ObjectSection, ObjectSymbol};

use crate::Desk;

pub const OPENCL: &str = "clang-22 -target amdgcn-amd-amdhsa -nogpulib -O2 $DATA/wide.cl";
pub const HIP: &str = "clang-22 -nogpulib -nogpuinc -O2 $DATA/wide.hip";

pub fn sections(desk: &Desk, file: &str, names: &[&str]) -> Vec<Vec<u8>> {
    let bytes = std::fs::read(desk.path(file)).unwrap();
    let object = object::File::parse(&*bytes).unwrap();
    names
        .iter()
        .map(|name| object.section_by_name(name).unwrap().data().unwrap().to_vec())
        .collect()
}

/// In bytes. Sections are padded, so their sizes would not show a gain.
pub fn size(desk: &Desk, file: &str, function: &str) -> u64 {
    let bytes = std::fs::read(desk.path(file)).unwrap();
    object::File::parse(&*bytes).unwrap().symbol_by_name(function).unwrap().size()
}

/// Copies the code object for `target` out of a host object, to `FILE.TARGET`.
pub fn extract(desk: &Desk, file: &str, target: &str) -> String {
    desk.write("bundle", &sections(desk, file, &[".hip_fatbin"])[0]);
    let flags = format!("--targets=hipv4-amdgcn-amd-amdhsa--{target} --output={file}.{target}");
    desk.ok(&format!("clang-offload-bundler-22 --unbundle --type=o --input=bundle {flags}"));
    format!("{file}.{target}")
}

/// `direct` and `same` must agree, and `short` must have a shorter kernel.
#[track_caller]
pub fn compare(desk: &Desk, [direct, same, short]: [&str; 3]) {
    let parts = |file| sections(desk, file, &[".text", ".rodata", ".note"]);
    assert!(parts(direct) == parts(same), "{direct} and {same} differ");
    assert!(size(desk, short, "wide") < size(desk, direct, "wide"), "{short} is no shorter");
}

pub fn build_three_ways(desk: &Desk, command: &str) {
    desk.ok(&format!("{command} -o direct"));
    assert_eq!(desk.ok(&format!("gcnpeep cc --passes none -- {command} -o same")).err, "");
    let said = desk.ok(&format!("gcnpeep cc --report r.json -- {command} -o short")).err;
    assert!(said.is_empty() || command.contains(" -g"), "{said}");
}

#[test]
fn a_command_that_builds_no_device_code_passes_through() {
    let desk = Desk::new();
    desk.write(
        "compiler",
        "#!/bin/sh\ncase $* in *'-###'*) exit;; esac\ncat; echo \"$*\" >&2; exit 7\n",
    );
    let run = desk.sh("echo source | gcnpeep cc -- sh compiler -c 'a b.c' --passes");
    assert_eq!((run.code, &*run.out, &*run.err), (7, "source\n", "-c a b.c --passes\n"));
    desk.refused("gcnpeep cc -- ./no-compiler -c a.c", "cannot run ./no-compiler");
}

#[test]
#[ignore = "needs clang 22 and lld"]
fn opencl_gets_shorter_and_is_otherwise_the_direct_build() {
    let desk = Desk::new();
    for flags in [
        "-mcpu=gfx900",
        "-mcpu=gfx90a:xnack+ -c",
        "-mcpu=gfx1100 -mwavefrontsize64",
        "-mcpu=gfx1030 -g -gz",
        "-mcpu=gfx942 -mcode-object-version=4",
    ] {
        build_three_ways(&desk, &format!("{OPENCL} {flags}"));
        compare(&desk, ["direct", "same", "short"]);
        desk.ok("gcnpeep verify direct short");
    }
}

#[test]
#[ignore = "needs clang 22, its tools and lld"]
fn hip_gets_shorter_for_each_target_and_keeps_its_host_code() {
    let desk = Desk::new();
    build_three_ways(
        &desk,
        &format!("{HIP} -c --offload-arch=gfx90a:xnack- --offload-arch=gfx1100"),
    );
    for target in ["gfx90a:xnack-", "gfx1100"] {
        compare(
            &desk,
            ["direct", "same", "short"]
                .map(|file| extract(&desk, file, target))
                .each_ref()
                .map(|file| &**file),
        );
    }
    assert_eq!(sections(&desk, "direct", &[".text"]), sections(&desk, "short", &[".text"]));
    assert_eq!(desk.json("r.json")["functions"][1]["file"], "wide.hip:gfx90a");
}

#[test]
#[ignore = "needs clang 22"]
fn assembly_is_optimized_as_output_and_as_input() {
    let desk = Desk::new();
    let through_opt = desk.ok(&format!("{OPENCL} -mcpu=gfx900 -S -o - | gcnpeep opt")).out;
    assert_eq!(desk.ok(&format!("gcnpeep cc -- {OPENCL} -mcpu=gfx900 -S -o -")).out, through_opt);
    desk.ok("gcnpeep cc -- clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx1030 -c k.s");
    assert_eq!(sections(&desk, "k.o", &[".text"])[0].len(), 12);
    assert_eq!(desk.read("k.s"), crate::LISTING);
}

#[test]
#[ignore = "needs clang 22"]
fn messages_and_status_are_clangs() {
    let desk = Desk::new();
    for (flags, code) in
        [("-DWARN -Wall -Lunused", 0), ("-DWARN -Wall -Werror", 1), ("-DBROKEN", 1), ("--bogus", 1)]
    {
        let command = format!("{OPENCL} -mcpu=gfx900 -c {flags}");
        let direct = desk.sh(&command);
        assert!(direct.code == code && !direct.err.is_empty(), "{direct:?}");
        assert_eq!(desk.sh(&format!("gcnpeep cc -- {command}")), direct);
    }
}

#[test]
#[ignore = "needs clang 22"]
fn a_failed_compile_leaves_no_old_object() {
    let desk = Desk::new();
    for flag in ["-DBROKEN", "-Dout=+"] {
        desk.write("k.o", "old");
        let run = desk.sh(&format!("gcnpeep cc -- {OPENCL} -mcpu=gfx900 {flag} -c -o k.o"));
        assert!(run.code == 1 && !desk.path("k.o").exists(), "{run:?}");
    }
}

#[test]
#[ignore = "needs clang 22"]
fn arguments_may_be_too_long_for_the_system() {
    let desk = Desk::new();
    let macros = (0..3000).map(|index| format!("'-DM{index}=\"{}\"'\n", "x ".repeat(500)));
    desk.write("flags", macros.collect::<String>());
    build_three_ways(&desk, &format!("{OPENCL} -mcpu=gfx900 -c @flags"));
    compare(&desk, ["direct", "same", "short"]);
}

#[test]
#[ignore = "needs clang 22 and llvm-dwarfdump"]
fn a_source_named_by_way_of_the_current_folder_keeps_its_line_table() {
    let desk = Desk::new();
    desk.ok("cp $DATA/wide.cl .");
    build_three_ways(&desk, &format!("{} -mcpu=gfx900 -g -c", OPENCL.replace("$DATA", ".")));
    compare(&desk, ["direct", "same", "short"]);
    let rows = |file| {
        let dump = format!("llvm-dwarfdump-22 --debug-line {file}");
        desk.ok(&format!(
            "{dump} | grep -E '^0x|name:|dir_index|directories' | grep -v end_sequence"
        ))
        .out
    };
    assert_eq!(rows("direct"), rows("same"));
}

#[test]
#[ignore = "needs clang 22"]
fn only_device_code_needs_a_temporary_folder() {
    let desk = Desk::new();
    desk.write("host.c", "int seven(void) { return 7; }\n");
    assert_eq!(
        desk.ok("TMPDIR=/nowhere gcnpeep cc -- clang-22 -c host.c && test -s host.o").err,
        ""
    );
    let said = desk.ok(&format!("TMPDIR=/nowhere gcnpeep cc -- {OPENCL} -mcpu=gfx900 -c")).err;
    assert!(said.contains("set TMPDIR") && desk.path("wide.o").exists(), "{said}");
}

#[test]
#[ignore = "needs clang 22, its tools and lld"]
fn a_parallel_build_keeps_each_listing_under_its_own_name() {
    let desk = Desk::new();
    let compile = "gcnpeep cc --keep ../kept -- clang-22 -nogpulib -nogpuinc -O2 -c k.hip \
                   --offload-arch=gfx90a:xnack+ --offload-arch=gfx90a:xnack-";
    desk.ok("mkdir a b && cp $DATA/wide.hip a/k.hip && cp $DATA/wide.hip b/k.hip");
    desk.ok(&format!("(cd a && {compile}) & (cd b && {compile} --offload-new-driver) && wait $!"));
    let names = ["a/k.o/k.hip.gfx90a_xnack+", "a/k.o/k.hip.gfx90a_xnack-"];
    let names = [names.map(String::from), names.map(|name| name.replacen('a', "b", 1))].concat();
    for name in &names {
        desk.ok(&format!("gcnpeep verify kept/before/{name}.s kept/after/{name}.s"));
        let report = desk.json(&format!("kept/reports/{name}.json"));
        assert_eq!(report["functions"][0]["status"], "optimized");
    }
    let measured = desk.ok("gcnpeep pressure kept/after").out;
    assert!(names.iter().all(|name| measured.contains(name)), "{measured}");
    assert_eq!(desk.sh("gcnpeep diff kept/before kept/after").code, 1);
}
