//! `cc` in front of a link that generates device code.

use crate::Desk;
use crate::build::{HIP, OPENCL, build_three_ways, compare, extract, sections};

const TARGETS: [&str; 2] = ["gfx90a:xnack-", "gfx1100"];
const ARCHES: &str = "--offload-arch=gfx90a:xnack- --offload-arch=gfx1100";
const DEVICE_LINK: &str = "clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx900 -O2";

/// Builds the host file three ways, and compares the code objects in it.
#[track_caller]
fn compare_hip(desk: &Desk, command: &str) {
    build_three_ways(desk, command);
    for target in TARGETS {
        let [direct, same, short] = ["direct", "same", "short"].map(|it| extract(desk, it, target));
        compare(desk, [&direct, &same, &short]);
        desk.ok(&format!("gcnpeep verify {direct} {short}"));
    }
    let report = desk.json("r.json");
    let functions = report["functions"].as_array().unwrap();
    assert_eq!(functions.iter().filter(|it| it["status"] == "optimized").count(), TARGETS.len());
}

#[test]
#[ignore = "needs clang 22, its tools and lld"]
fn the_new_driver_links_within_each_compile() {
    let desk = Desk::new();
    for flags in ["", "-mwavefrontsize64 --save-temps"] {
        compare_hip(&desk, &format!("{HIP} {ARCHES} -c --offload-new-driver -cuid=one {flags}"));
        assert_eq!(sections(&desk, "direct", &[".text"]), sections(&desk, "short", &[".text"]));
        assert_eq!(desk.json("r.json")["functions"][0]["file"], "wide.hip:gfx1100");
    }
}

#[test]
#[ignore = "needs clang 22, its tools and lld"]
fn relocatable_code_is_optimized_by_the_link_of_either_driver() {
    let desk = Desk::new();
    for driver in ["--offload-new-driver", "--no-offload-new-driver"] {
        let flags = format!("{ARCHES} -fgpu-rdc {driver}");
        let compile = format!("gcnpeep cc --link-follows -- {HIP} {flags} -fPIC -c -o k.o");
        assert_eq!(desk.ok(&compile).err, "");
        compare_hip(&desk, &format!("clang-22 -O2 {flags} --hip-link -no-hip-rt -shared k.o"));
    }
}

#[test]
#[ignore = "needs clang 22, its tools and lld"]
fn the_old_driver_compiles_and_links_in_one_command_reproducibly() {
    let desk = Desk::new();
    let flags = "--offload-arch=gfx900 -fgpu-rdc --no-offload-new-driver -fPIC -no-hip-rt -shared";
    let [first, second] = [(); 2].map(|()| {
        desk.ok(&format!("gcnpeep cc --report r.json -- {HIP} {flags} -o k.so"));
        assert_eq!(desk.json("r.json")["functions"][0]["status"], "optimized");
        sections(&desk, "k.so", &[".hip_fatbin"])
    });
    assert!(first == second);
}

#[test]
#[ignore = "needs clang 22, llvm-ar and lld"]
fn a_direct_link_takes_bitcode_in_every_form() {
    let desk = Desk::new();
    desk.write("other.cl", "kernel void other(global int *out) { *out *= 3; }\n");
    desk.ok(&format!("{OPENCL} -mcpu=gfx900 -flto -c && {DEVICE_LINK} -nogpulib -c other.cl"));
    desk.ok("llvm-ar-22 rc libwide.a wide.o && llvm-ar-22 rcT thin.a wide.o && echo wide.o > list");
    for command in [
        format!("{OPENCL} other.cl -mcpu=gfx1100 -mwavefrontsize64 -flto -flto-partitions=3"),
        format!("{OPENCL} -mcpu=gfx942 -flto -g"),
        format!("{DEVICE_LINK} wide.o other.o"),
        format!("{DEVICE_LINK} -Wl,--whole-archive -L. -lwide"),
        format!("{DEVICE_LINK} -Wl,-u,wide thin.a"),
        format!("{DEVICE_LINK} -Wl,@list"),
    ] {
        build_three_ways(&desk, &command);
        compare(&desk, ["direct", "same", "short"]);
        desk.ok("gcnpeep verify direct short");
    }
}

#[test]
#[ignore = "needs clang 22 and lld"]
fn a_link_that_fails_speaks_once_and_leaves_no_old_output() {
    let desk = Desk::new();
    desk.write("k.cl", "void missing(void); kernel void k(void) { missing(); }\n");
    desk.write("out", "old");
    let run = desk.sh(&format!("gcnpeep cc -- {DEVICE_LINK} -nogpulib -flto k.cl -o out"));
    assert_eq!((run.code, run.err.matches("symbol: missing").count()), (1, 1), "{}", run.err);
    assert!(!run.err.contains("warning") && !desk.path("out").exists(), "{}", run.err);
}

#[test]
#[ignore = "needs clang 22, its tools and lld"]
fn a_warning_of_unoptimized_code_names_a_remedy() {
    let desk = Desk::new();
    let hip = format!("{HIP} --offload-arch=gfx90a");
    let link_too = Some("put `gcnpeep cc --` before the link too");
    for (command, remedy) in [
        (format!("{hip} -c -fgpu-rdc"), link_too),
        (format!("{hip} -c -fgpu-rdc --offload-new-driver"), link_too),
        (format!("{OPENCL} -mcpu=gfx900 -flto=thin -c -o thin.o"), link_too),
        (format!("{DEVICE_LINK} thin.o"), Some("build with full LTO")),
        (format!("{OPENCL} -mcpu=gfx900 -flto -Wl,--lto-emit-asm"), Some("leave that out")),
        (format!("{hip} -c --offload-host-only"), None),
        (format!("{hip} -E"), None),
        (format!("{hip} -fsyntax-only"), None),
        (format!("{hip} -c --save-temps"), None),
    ] {
        let said = desk.ok(&format!("gcnpeep cc -- {command}")).err;
        assert!(remedy.map_or(said.is_empty(), |it| said.contains(it)), "{command}: {said}");
    }
    // Neither the listings of ThinLTO nor ours are left behind.
    assert_eq!(desk.ok("ls | grep '[.]lto[.]'").out, "a.out.lto.s\n");
}
