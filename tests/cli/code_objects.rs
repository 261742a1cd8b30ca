//! Binaries, read through `llvm-objdump`.

use std::io::Write;

use serde_json::{Value, json};

use crate::build::{HIP, OPENCL};
use crate::{Desk, GCNPEEP, ROOT};

fn pressure(desk: &Desk, arguments: &str) -> Vec<Value> {
    desk.ok(&format!("gcnpeep pressure --format json {arguments} > p.json"));
    desk.json("p.json")["functions"].as_array().unwrap().clone()
}

#[test]
fn a_binary_without_gpu_code_is_refused() {
    Desk::new().refused(&format!("gcnpeep pressure '{GCNPEEP}'"), "no AMD GPU code object");
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_processor_is_known_by_its_number() {
    let desk = Desk::new();
    desk.write("end.s", "end: s_endpgm\n");
    let help = desk.ok("llvm-mc-22 -triple=amdgcn -mcpu=help < /dev/null 2>&1").out;
    let ours = desk.ok("gcnpeep targets").out;
    let shared: Vec<_> = (ours.lines().filter_map(|line| line.split(' ').next()))
        .filter(|target| help.contains(&format!("Select the {target} processor")))
        .collect();
    assert_eq!(shared.len(), 53);
    for target in shared {
        desk.ok(&format!(
            "llvm-mc-22 -triple=amdgcn-amd-amdpal -mcpu={target} -filetype=obj end.s -o end.o"
        ));
        let other = if target == "gfx900" { "gfx803" } else { "gfx900" };
        let said = desk
            .refused(&format!("gcnpeep pressure end.o --mcpu {other}"), "none of its targets")
            .err;
        assert!(said.ends_with(&format!(": {target}\n")), "{said}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_code_object_measures_as_its_listing_does() {
    let desk = Desk::new();
    for flags in ["-mcpu=gfx90a", "-mcpu=gfx1100 -mwavefrontsize64", "-mcpu=gfx1200"] {
        desk.ok(&format!("{OPENCL} {flags} -S -o w.s && {OPENCL} {flags} -c -o w.o && {OPENCL} {flags} -o w.hsaco"));
        let figures = |file| {
            let kernel = &pressure(&desk, &format!("{file} --function wide"))[0];
            let paths =
                ["/target", "/sgpr/peak", "/vgpr/peak", "/vgpr/allocated", "/occupancy/waves"];
            paths.map(|path| kernel.pointer(path).unwrap().clone())
        };
        assert_eq!(
            [figures("w.o"), figures("w.hsaco")],
            [figures("w.s"), figures("w.s")],
            "{flags}"
        );
    }
    desk.ok("gcnpeep diff w.o w.hsaco");
    assert!(desk.ok("gcnpeep graph w.hsaco --function wide").out.starts_with("digraph"));
    desk.refused("gcnpeep opt w.hsaco", "--diff");
    desk.refused("gcnpeep pressure w.hsaco --wavefront-size 64", "wave32");
    desk.refused("gcnpeep pressure w.hsaco --objdump ./missing", "cannot run ./missing");
    desk.refused(
        "gcnpeep pressure w.hsaco --objdump llvm-objdump-14",
        "cannot disassemble gfx1200",
    );
    desk.refused(&format!("PATH=/nowhere '{GCNPEEP}' pressure w.hsaco"), "--objdump");
    desk.refused("head -c 900 w.hsaco > cut.hsaco; gcnpeep pressure cut.hsaco", "cut off");
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_host_object_gives_a_listing_for_each_target() {
    let desk = Desk::new();
    for packing in ["", "--offload-compress"] {
        desk.ok(&format!(
            "{HIP} -c --offload-arch=gfx90a:xnack- --offload-arch=gfx1100 {packing} -o h.o"
        ));
        let files = |flags| {
            pressure(&desk, flags).iter().map(|row| row["file"].clone()).collect::<Vec<_>>()
        };
        assert_eq!(files("h.o"), ["h.o:gfx1100", "h.o:gfx90a:xnack-"]);
        assert_eq!(files("h.o --mcpu gfx90a"), ["h.o:gfx90a:xnack-"]);
    }
}

#[test]
#[ignore = "needs LLVM 22 and Debian's librocrand1"]
fn a_shipped_library_is_read() {
    let desk = Desk::new();
    let library = "/usr/lib/*/librocrand.so.1 --mcpu gfx90a:xnack-";
    let functions = pressure(&desk, library);
    assert!(
        functions.len() > 70 && functions.iter().all(|function| function["target"] == "gfx90a")
    );
    assert!(desk.ok(&format!("gcnpeep opt --diff {library}")).out.contains("s_mov_b32"));
}

/// Assembles `k.s` to `k.o`, and links that to `k.hsaco` and, without its symbols, `bare.hsaco`.
pub fn build(desk: &Desk, processor: &str) {
    desk.ok(&format!(
        "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu={processor} -filetype=obj k.s -o k.o &&
        ld.lld-22 -shared k.o -o k.hsaco && ld.lld-22 -shared --strip-all k.o -o bare.hsaco"
    ));
}

/// For each function, the figures at these JSON pointers.
fn figures(desk: &Desk, file: &str, pointers: &[&str]) -> Value {
    let of = |function: &Value| {
        Value::from_iter(pointers.iter().map(|it| function.pointer(it).unwrap().clone()))
    };
    pressure(desk, file).iter().map(of).collect()
}

#[track_caller]
fn assert_all_forms_give(desk: &Desk, pointers: &[&str], expected: Value) {
    for file in ["k.s", "k.o", "k.hsaco", "bare.hsaco"] {
        assert_eq!(figures(desk, file, pointers), expected, "{file}");
    }
}

fn case(name: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/testdata/figures/{name}")).unwrap()
}

#[test]
#[ignore = "needs LLVM 22"]
fn static_lds_limits_a_code_object() {
    let desk = Desk::new();
    desk.write("k.hip", case("static-lds.hip"));
    desk.ok(
        "clang-22 -nogpulib -nogpuinc -O3 --cuda-device-only --offload-arch=gfx942 -S k.hip -o k.s",
    );
    build(&desk, "gfx942");
    let pointers = ["/kernel", "/occupancy/waves", "/occupancy/limited_by", "/occupancy/lds_bytes"];
    assert_all_forms_give(&desk, &pointers, json!([[true, 1, "lds", 49_152]]));
}

#[test]
#[ignore = "needs LLVM 22"]
fn kernels_written_by_hand_measure_as_their_descriptors_say() {
    let desk = Desk::new();
    let pointers = ["/name", "/vgpr/allocated", "/agpr/allocated", "/occupancy/waves", "/warnings"];
    let mfma = case("no-agpr-count.s");
    let cases = [
        (mfma.clone(), json!([["k", 64, 64, 4, []]])),
        (case("inner-label.s"), json!([["k", 64, 64, 4, []]])),
        (case("above-accum-offset.s"), json!([["k", 72, 0, 7, []]])),
        // Hardware never reads the metadata, so it may be anything.
        (mfma.replace(".sgpr_count: 14", ".sgpr_count: 2"), json!([["k", 64, 64, 4, []]])),
        (mfma.replace(".vgpr_count: 128", ".vgpr_count: 256"), json!([["k", 64, 64, 4, []]])),
        (
            mfma.replace("s[0:1]", "s[10:11]").replace("free_sgpr 8", "free_sgpr 10"),
            json!([[
                "k",
                64,
                64,
                4,
                ["the kernel descriptor declares 10 SGPRs, but the code uses 12"]
            ]]),
        ),
    ];
    for (listing, expected) in cases {
        desk.write("k.s", listing);
        build(&desk, "gfx942");
        assert_all_forms_give(&desk, &pointers, expected);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_function_is_what_its_symbol_covers() {
    let desk = Desk::new();
    desk.write(
        "k.s",
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"
        .globl part, far
        .type part,@function
        part: v_mov_b32 v1, 0
        .size part, .-part
        after_part:
        .p2align 8
        .type far,@function
        far: v_mov_b32 v1, 0
        .Lagain: s_getpc_b64 s[0:1]
        .Lpc: s_add_u32 s0, s0, (.Lthere-.Lpc)&4294967295
        s_addc_u32 s1, s1, (.Lthere-.Lpc)>>32
        s_setpc_b64 s[0:1]
        .Lthere: s_waitcnt lgkmcnt(0)
        ds_write_b32 v0, v1
        s_cbranch_scc1 .Lagain
        s_endpgm
        .size far, .-far
        .long 0x7e020280, 0x7e020280
        .p2align 8",
    );
    build(&desk, "gfx900");
    let pointers = ["/name", "/size/instructions"];
    assert_all_forms_give(&desk, &pointers, json!([["part", 1], ["far", 9]]));
    for file in ["k.s", "k.o", "bare.hsaco"] {
        assert_eq!(pressure(&desk, file)[1]["loops"][0]["instructions"], 7, "{file}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn kernels_of_both_wave_sizes_may_be_linked_together() {
    let desk = Desk::new();
    desk.write(
        "k.cl",
        "kernel void NAME(global int *p) { if (p[__builtin_amdgcn_workitem_id_x()]) p[0] = 1; }",
    );
    let clang = "clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -c k.cl";
    desk.ok(&format!(
        "{clang} -DNAME=a -o a.o && {clang} -DNAME=b -mwavefrontsize64 -o b.o &&
        ld.lld-22 -shared a.o b.o -o both.hsaco"
    ));
    let pointers = ["/name", "/wavefront_size", "/sgpr/peak", "/unknown_instructions"];
    let both = figures(&desk, "both.hsaco --function ?", &pointers);
    assert_eq!(both, figures(&desk, "a.o b.o --function ?", &pointers));
    assert_eq!([&both[0][1], &both[1][1]], [32, 64]);
}

/// An offload bundle of these targets and contents.
pub fn bundle(entries: &[(&str, &[u8])]) -> Vec<u8> {
    const TABLE_BYTES: usize = 1024;
    let word = |number: usize| (number as u64).to_le_bytes();
    let mut table = [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &word(entries.len())].concat();
    let mut contents = Vec::new();
    for (target, bytes) in entries {
        let id = format!("hipv4-amdgcn-amd-amdhsa--{target}");
        table.extend([TABLE_BYTES + contents.len(), bytes.len(), id.len()].map(word).concat());
        table.extend(id.bytes());
        contents.extend(*bytes);
    }
    table.resize(TABLE_BYTES, 0);
    [table, contents].concat()
}

/// A code object for gfx942 that gets 4 waves.
fn code_object(desk: &Desk) -> Vec<u8> {
    desk.write("k.s", case("no-agpr-count.s"));
    build(desk, "gfx942");
    std::fs::read(desk.path("k.hsaco")).unwrap()
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_skipped_code_object_is_named_and_fails_a_limit() {
    const MACHINE_BYTE: usize = 48;
    let desk = Desk::new();
    let known = code_object(&desk);
    let mut future = known.clone();
    future[MACHINE_BYTE] = 0x7f;
    for (other, name) in [(&future[..], "b:machine-0x7f"), (b"BC\xc0\xde", "b:gfx90a")] {
        desk.write("b", bundle(&[("gfx942", &known), ("gfx90a", other)]));
        let run = desk.ok("gcnpeep pressure b");
        assert!(run.out.contains("4 of 8 waves"), "{run:?}");
        assert!(run.err.contains(&format!("{name} is skipped")), "{run:?}");
        assert_eq!(desk.sh("gcnpeep pressure b --min-occupancy 1").code, 1);
        assert_eq!(desk.sh("gcnpeep diff b b --fail-on-regression").code, 1);
        assert_eq!(desk.ok("gcnpeep pressure b --min-occupancy 1 --mcpu gfx942").err, "");
    }
    desk.write("future.hsaco", future);
    desk.refused("gcnpeep pressure future.hsaco", "not one of `gcnpeep targets`");
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_container_that_is_cut_short_is_an_error_and_the_rest_is_reported() {
    let desk = Desk::new();
    let object = code_object(&desk);
    let whole = bundle(&[("gfx942", &object), ("gfx942", &object)]);
    for lost in [1, object.len() - 10, object.len()] {
        desk.write("b", &whole[..whole.len() - lost]);
        let run = desk.refused("gcnpeep pressure b", "b:gfx942#2: the code object is cut off");
        assert!(run.out.contains("4 of 8 waves"), "{run:?}");
    }
    desk.ok(&format!("{HIP} -c --offload-arch=gfx90a -o h.o && llvm-ar-22 rc h.a k.o h.o"));
    desk.ok("gcnpeep pressure h.o h.a");
    for file in ["h.o", "h.a"] {
        desk.refused(&format!("head -c -99 {file} > cut; gcnpeep pressure cut"), "is cut off");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_bundle_may_be_compressed_with_zlib() {
    let desk = Desk::new();
    let plain = bundle(&[("gfx942", &code_object(&desk))]);
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    encoder.write_all(&plain).unwrap();
    let stream = encoder.finish().unwrap();
    let narrow = |size: usize| (size as u32).to_le_bytes().to_vec();
    let wide = |size: usize| (size as u64).to_le_bytes().to_vec();
    let sizes = [
        narrow(plain.len()),
        [24 + stream.len(), plain.len()].map(narrow).concat(),
        [32 + stream.len(), plain.len()].map(wide).concat(),
    ];
    for (version, sizes) in (1..).zip(sizes) {
        let packed = [&b"CCOB"[..], &[version, 0, 0, 0], &sizes, &[0; 8], &stream].concat();
        desk.write("b", &packed);
        assert_eq!(figures(&desk, "b", &["/occupancy/waves"]), json!([[4]]));
        desk.write("b", &packed[..packed.len() - 40]);
        desk.refused("gcnpeep pressure b", "compressed bundle at byte 0 is cut off");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_binary_may_be_larger_than_a_listing() {
    let desk = Desk::new();
    let object = code_object(&desk);
    desk.write("large", bundle(&[]));
    let mut file = std::fs::File::options().append(true).open(desk.path("large")).unwrap();
    file.set_len((1 << 30) + 1).unwrap();
    file.write_all(&object).unwrap();
    assert_eq!(figures(&desk, "large", &["/occupancy/waves"]), json!([[4]]));
}
