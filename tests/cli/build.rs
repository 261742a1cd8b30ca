//! Inside a build: clang, CMake and Triton.

use object::{Object, ObjectSection, ObjectSymbol};

use crate::{Desk, ROOT};

pub const OPENCL: &str = "clang-22 -target amdgcn-amd-amdhsa -nogpulib -O2 $DATA/wide.cl";
pub const HIP: &str = "clang-22 -nogpulib -nogpuinc -O2 $DATA/wide.hip";

fn sections(desk: &Desk, file: &str, names: &[&str]) -> Vec<Vec<u8>> {
    let bytes = std::fs::read(desk.path(file)).unwrap();
    let object = object::File::parse(&*bytes).unwrap();
    names
        .iter()
        .map(|name| object.section_by_name(name).unwrap().data().unwrap().to_vec())
        .collect()
}

/// In bytes. Sections are padded, so their sizes would not show a gain.
fn size(desk: &Desk, file: &str, function: &str) -> u64 {
    let bytes = std::fs::read(desk.path(file)).unwrap();
    object::File::parse(&*bytes).unwrap().symbol_by_name(function).unwrap().size()
}

/// Copies the code object for `target` out of a host object, to `FILE.TARGET`.
fn extract(desk: &Desk, file: &str, target: &str) -> String {
    desk.write("bundle", &sections(desk, file, &[".hip_fatbin"])[0]);
    let flags = format!("--targets=hipv4-amdgcn-amd-amdhsa--{target} --output={file}.{target}");
    desk.ok(&format!("clang-offload-bundler-22 --unbundle --type=o --input=bundle {flags}"));
    format!("{file}.{target}")
}

/// `direct` and `same` must agree, and `short` must have a shorter kernel.
#[track_caller]
fn compare(desk: &Desk, [direct, same, short]: [&str; 3]) {
    let parts = |file| sections(desk, file, &[".text", ".rodata", ".note"]);
    assert!(parts(direct) == parts(same), "{direct} and {same} differ");
    assert!(size(desk, short, "wide") < size(desk, direct, "wide"), "{short} is no shorter");
}

fn build_three_ways(desk: &Desk, command: &str) {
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
#[ignore = "needs clang 22, its tools and lld"]
fn device_code_that_bypasses_us_is_reported() {
    let desk = Desk::new();
    let hip = format!("{HIP} --offload-arch=gfx90a");
    for (command, bypasses) in [
        (format!("{hip} -c --offload-new-driver"), true),
        (format!("{hip} -c -fgpu-rdc -o rdc.o"), true),
        (
            "clang-22 --hip-link -fgpu-rdc --offload-arch=gfx90a -nogpulib -no-hip-rt -r rdc.o"
                .into(),
            true,
        ),
        (format!("{OPENCL} -mcpu=gfx900 -flto -c -o lto.o"), true),
        ("clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib lto.o".into(), true),
        (format!("{hip} -c --offload-host-only"), false),
        (format!("{hip} -E"), false),
        (format!("{hip} -fsyntax-only"), false),
        (format!("{hip} -c --save-temps"), false),
    ] {
        let said = desk.ok(&format!("gcnpeep cc -- {command}")).err;
        assert_eq!(said.contains("never saw the device code"), bypasses, "{command}: {said}");
    }
}

#[test]
#[ignore = "needs CMake, clang 22, its tools and lld"]
fn it_serves_as_cmakes_hip_launcher() {
    let desk = Desk::new();
    // CMake insists on the package of ROCm's runtime, of which the kernel uses nothing.
    let runtime = "add_library(hip-lang::device INTERFACE IMPORTED)\nset(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)";
    desk.write("rocm/lib/cmake/hip-lang/hip-lang-config.cmake", runtime);
    let project = "cmake_minimum_required(VERSION 3.21)\nproject(wide HIP)\nadd_library(wide OBJECT wide.hip)";
    desk.write("CMakeLists.txt", project);
    desk.ok("cp $DATA/wide.hip .");
    let configure = "cmake -DCMAKE_HIP_COMPILER=clang++-22 -DCMAKE_HIP_COMPILER_ROCM_ROOT=$PWD/rocm \
        -DCMAKE_HIP_COMPILER_FORCED=ON -DCMAKE_HIP_ARCHITECTURES=gfx900 -DCMAKE_HIP_FLAGS='-O2 -nogpulib -nogpuinc'";
    let sizes = [("direct", ""), ("short", "gcnpeep;cc;--")].map(|(folder, launcher)| {
        desk.ok(&format!(
            "{configure} -B {folder} '-DCMAKE_HIP_COMPILER_LAUNCHER={launcher}' && cmake --build {folder}"
        ));
        size(&desk, &extract(&desk, &format!("{folder}/CMakeFiles/wide.dir/wide.hip.o"), "gfx900"), "wide")
    });
    assert!(sizes[1] < sizes[0], "{sizes:?}");
}

#[test]
#[ignore = "needs Triton, in the Python that $GCNPEEP_TRITON_PYTHON names or in the corpus's"]
fn tritons_code_object_gets_shorter_and_is_cached_apart() {
    let desk = Desk::new();
    let python =
        "${GCNPEEP_TRITON_PYTHON:-${XDG_CACHE_HOME:-$HOME/.cache}/gcnpeep-corpus/venv/bin/python}";
    let compile = format!(
        "TRITON_CACHE_DIR=$PWD/cache PYTHONPATH='{ROOT}/tools' {python} -B $DATA/ring.py out"
    );
    let [direct, short, same, again] = ["", "gcnpeep", "gcnpeep --passes none", ""].map(|hook| {
        desk.ok(&format!("{compile} {hook}"));
        size(&desk, "out", "ring")
    });
    assert!(short < direct && same == direct && again == direct, "{direct} {short} {same} {again}");
    assert!(
        desk.sh(&format!("{compile} gcnpeep --passes bogus"))
            .err
            .contains("ValueError: error: there is no pass")
    );
}
