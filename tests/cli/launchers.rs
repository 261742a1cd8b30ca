//! The recipes of `docs/integration.md`: hipcc, CMake, ccache and Triton.

use crate::build::{HIP, extract, size};
use crate::{Desk, ROOT};

/// The size of the kernel `wide` in a host object or library.
fn kernel_size(desk: &Desk, file: &str) -> u64 {
    size(desk, &extract(desk, file, "gfx900"), "wide")
}

#[test]
#[ignore = "needs hipcc, and clang 22's tools"]
fn hipcc_compiles_and_links_through_us() {
    let desk = Desk::new();
    let kernel =
        "extern \"C\" __global__ void wide(__uint128_t *out, __uint128_t a, __uint128_t b)";
    desk.write("k.hip", format!("#include <hip/hip_runtime.h>\n{kernel} {{ *out = a * b; }}\n"));
    let hipcc = "hipcc --offload-arch=gfx900 -O3 -fPIC";
    desk.ok(&format!(
        "{hipcc} -c k.hip -o direct & gcnpeep cc -- {hipcc} -c k.hip -o short && wait $!"
    ));
    assert!(kernel_size(&desk, "short") < kernel_size(&desk, "direct"));
    desk.ok(&format!("gcnpeep cc --link-follows -- {hipcc} -fgpu-rdc -c k.hip"));
    desk.ok(&format!("gcnpeep cc -- {hipcc} -fgpu-rdc -shared k.o -o linked"));
    assert!(kernel_size(&desk, "linked") < kernel_size(&desk, "direct"));
}

#[test]
#[ignore = "needs CMake 4.1, as $GCNPEEP_CMAKE or `cmake`, and clang 22, its tools and lld"]
fn it_serves_as_cmakes_launcher_of_the_compiler_and_the_linker() {
    let desk = Desk::new();
    // CMake insists on the package of ROCm's runtime, of which the kernel uses nothing.
    let runtime = "add_library(hip-lang::device INTERFACE IMPORTED)
        set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)";
    desk.write("rocm/lib/cmake/hip-lang/hip-lang-config.cmake", runtime);
    let project = "cmake_minimum_required(VERSION 4.1)
        project(wide HIP)
        add_library(whole SHARED wide.hip)
        add_library(relocatable SHARED wide.hip)
        target_compile_options(relocatable PRIVATE -fgpu-rdc)
        target_link_options(relocatable PRIVATE -fgpu-rdc --hip-link)";
    desk.write("CMakeLists.txt", project);
    desk.ok("cp $DATA/wide.hip .");
    let cmake = "\"${GCNPEEP_CMAKE:-cmake}\"";
    let configure = "-DCMAKE_HIP_COMPILER=clang++-22 -DCMAKE_HIP_COMPILER_ROCM_ROOT=$PWD/rocm \
        -DCMAKE_HIP_COMPILER_FORCED=ON -DCMAKE_HIP_ARCHITECTURES=gfx900 \
        -DCMAKE_HIP_FLAGS='-O2 -nogpulib -nogpuinc -no-hip-rt'";
    let launchers = "-DCMAKE_HIP_COMPILER_LAUNCHER='gcnpeep;cc;--link-follows;--' \
        -DCMAKE_HIP_LINKER_LAUNCHER='gcnpeep;cc;--'";
    for (folder, launchers) in [("direct", ""), ("short", launchers)] {
        desk.ok(&format!("{cmake} {configure} -B {folder} {launchers}"));
        let said = desk.ok(&format!("{cmake} --build {folder}")).err;
        assert!(!said.contains("gcnpeep"), "{said}");
    }
    for library in ["libwhole.so", "librelocatable.so"] {
        let [direct, short] =
            ["direct", "short"].map(|folder| kernel_size(&desk, &format!("{folder}/{library}")));
        assert!(short < direct, "{library}: {direct} {short}");
    }
}

#[test]
#[ignore = "needs ccache, and clang 22, its tools and lld"]
fn ccache_may_come_first_or_second_and_keeps_the_builds_apart() {
    let desk = Desk::new();
    desk.ok("mkdir masquerade && ln -s \"$(command -v ccache)\" masquerade/clang-22");
    let ccache = |line: &str| desk.ok(&format!("export CCACHE_DIR=$PWD/cache; {line}"));
    let hits = || {
        let counts = ccache("ccache --print-stats | grep '^direct_cache_hit' | cut -f2").out;
        counts.trim().parse::<u32>().unwrap()
    };
    let build = |launcher: &str, copy: &str| {
        let command = format!("{HIP} --offload-arch=gfx900 -c -o k.o");
        assert_eq!(ccache(&format!("rm -f k.o; {launcher} {command} && cp k.o {copy}")).err, "");
        kernel_size(&desk, copy)
    };
    let plain = build("ccache", "plain");
    for launcher in
        ["gcnpeep cc -- ccache", "ccache gcnpeep cc --", "PATH=$PWD/masquerade:$PATH gcnpeep cc --"]
    {
        let short = build(launcher, "short");
        assert!(short < plain, "{launcher}");
        let earlier = hits();
        assert_eq!([build(launcher, "short"), build(launcher, "short")], [short; 2], "{launcher}");
        assert_eq!(hits(), earlier + 2, "{launcher}");
        desk.ok("gcnpeep verify plain short");
    }
    assert_eq!(build("gcnpeep cc --passes none -- ccache", "same"), plain);
    assert_eq!(build("ccache", "same"), plain);
    assert!(build("CCACHE_DISABLE=1 gcnpeep cc -- ccache", "short") < plain);
    // A hit would write no report.
    build("gcnpeep cc --report r.json -- ccache", "short");
    assert_eq!(desk.json("r.json")["functions"][0]["status"], "optimized");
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
