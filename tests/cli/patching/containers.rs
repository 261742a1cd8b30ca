//! Code objects inside other files, and the files that `opt` writes.

use std::io::Write;

use super::*;
use crate::build::{HIP, OPENCL, extract, sections};
use crate::code_objects::bundle;

const ARCHES: &str = "--offload-arch=gfx90a:xnack- --offload-arch=gfx1100";

fn optimized(rows: &[Value]) -> usize {
    statuses(rows).into_iter().filter(|&status| status == "optimized").count()
}

#[test]
#[ignore = "needs clang 22, its tools and lld"]
fn bundles_objects_archives_and_libraries_are_patched() {
    let desk = Desk::new();
    for flags in [
        "--cuda-device-only -c",
        "-c && llvm-ar-22 rc in.a in && mv in.a in #",
        "-fPIC -shared -no-hip-rt --offload-new-driver",
        "-c",
    ] {
        desk.ok(&format!("{HIP} {ARCHES} -o in {flags}"));
        assert_eq!(optimized(&patch(&desk, "in")), 2, "{flags}");
    }
    assert_eq!(sections(&desk, "in", &[".text"]), sections(&desk, "short", &[".text"]));
    desk.ok("gcnpeep opt in -o short --mcpu gfx1100");
    let is_same = |target| {
        let [old, new] = ["in", "short"].map(|file| bytes(&desk, &extract(&desk, file, target)));
        old == new
    };
    assert_eq!(["gfx90a:xnack-", "gfx1100"].map(is_same), [true, false]);
}

#[test]
#[ignore = "needs clang 22, its tools and lld"]
fn llvm_unpacks_a_compressed_bundle_that_was_packed_again() {
    let desk = Desk::new();
    for version in [2, 3] {
        let format = format!("COMPRESSED_BUNDLE_FORMAT_VERSION={version}");
        desk.ok(&format!("{format} {HIP} {ARCHES} --cuda-device-only --offload-compress -c -o in"));
        assert_eq!(optimized(&patch(&desk, "in")), 2);
        let unbundle = "clang-offload-bundler-22 --unbundle --type=o --verbose \
                        --targets=hipv4-amdgcn-amd-amdhsa--gfx1100";
        let said = desk.ok(&format!("{unbundle} --input=short --output=short.co")).err;
        assert!(said.contains("Hashes match: Yes"), "{said}");
        desk.ok(&format!("{unbundle} --input=in --output=in.co && gcnpeep verify in.co short.co"));
        assert!(bytes(&desk, "in.co") != bytes(&desk, "short.co"));
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_compressed_bundle_that_would_not_fit_stays() {
    let desk = Desk::new();
    // The dead move is all that keeps the two copies of the kernel alike.
    let sleeps: String = (0..200).map(|at| format!("s_sleep {}|s_nop 7|", at * 37 % 127)).collect();
    let dead = sleeps.replace("s_nop 7", "s_mov_b32 s9, 7");
    link(&desk, "gfx1030", &format!("kernel k|{dead}s_endpgm|end k"));
    let image = bytes(&desk, "k.hsaco");
    let plain = [bundle(&[("gfx1030", &image)]), image[place(&image, "k")].to_vec()].concat();
    for (level, status) in [(0, "optimized"), (9, "skipped")] {
        let mut encoder =
            flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::new(level));
        encoder.write_all(&plain).unwrap();
        let size = (plain.len() as u32).to_le_bytes();
        desk.write(
            "in",
            [&b"CCOB\x01\0\0\0"[..], &size, &[0; 8], &encoder.finish().unwrap()].concat(),
        );
        let row = &patch(&desk, "in")[0];
        assert_eq!(row["status"], status);
        assert_eq!(bytes(&desk, "in") == bytes(&desk, "short"), status == "skipped");
        assert!(row["reason"].as_str().is_none_or(|it| it.contains("would no longer fit")));
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_binary_is_taken_when_it_is_named() {
    let desk = Desk::new();
    desk.ok(&format!(
        "mkdir in && cp k.s in && {OPENCL} -mcpu=gfx900 -o in/w.co && cp in/w.co w.co"
    ));
    desk.ok("gcnpeep opt in --in-place && cmp in/w.co w.co");
    desk.ok("gcnpeep opt in/w.co k.s --out-dir out && test -x out/w.co && ! cmp w.co out/w.co");
    desk.ok("gcnpeep opt in/w.co --in-place && cmp in/w.co out/w.co");
    desk.ok("cat w.co | gcnpeep opt -o - | cmp - out/w.co");
    desk.ok("gcnpeep opt w.co --passes none -o same.co && cmp w.co same.co");
    assert!(desk.ok("gcnpeep opt w.co -o x --explain").err.contains(": removed `s_"));
    desk.refused("gcnpeep opt w.co", "give -o FILE");
    desk.refused("gcnpeep opt w.co -o x --emit-mcpu gfx803", "takes a listing");
    desk.refused("gcnpeep opt w.co -o x --llvm-mc ./missing", "cannot run ./missing");
    desk.refused("gcnpeep opt w.co -o x --report w.co", "would replace this input");
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_damaged_code_object_fails_the_file_and_an_unknown_one_is_left() {
    let desk = Desk::new();
    desk.ok(&format!("{OPENCL} -mcpu=gfx900 -o new.co && {OPENCL} -mcpu=gfx700 -o old.co"));
    let (new, old) = (bytes(&desk, "new.co"), bytes(&desk, "old.co"));
    let whole = bundle(&[("gfx700", &old), ("gfx900", &new)]);
    desk.write("in", &whole);
    assert_eq!(optimized(&patch(&desk, "in")), optimized(&patch(&desk, "new.co")));
    assert!(desk.ok("gcnpeep opt in -o short").err.contains("in:gfx700 is skipped"));
    desk.refused("gcnpeep opt old.co -o out", "cannot disassemble gfx700");

    let cut = &whole[..whole.len() - 9];
    desk.write("in", cut);
    desk.refused("gcnpeep opt in --in-place", "in:gfx900: the code object is cut off");
    assert!(bytes(&desk, "in") == cut && !desk.path("out").exists());
}

#[test]
#[ignore = "needs LLVM 22, Python and Debian's librocrand1"]
fn a_shipped_library_is_patched_and_still_loads() {
    let desk = Desk::new();
    let plain = "/usr/lib/*/librocrand.so.1";
    desk.ok(&format!("gcnpeep opt {plain} --out-dir patched --report r.json"));
    let report = desk.json("r.json");
    let rows = report["functions"].as_array().unwrap();
    assert!(optimized(rows) > rows.len() / 2);
    assert!(statuses(rows).iter().all(|status| ["optimized", "unchanged"].contains(status)));
    let patched = "patched/librocrand.so.1";
    desk.ok(&format!("test $(cat {plain} | wc -c) = $(wc -c < {patched})"));
    desk.ok(&format!("gcnpeep verify {plain} {patched}"));
    desk.ok(&format!("gcnpeep opt {patched} -o again && cmp {patched} again"));
    let load =
        "import ctypes; ctypes.CDLL('librocrand.so.1'); print(open('/proc/self/maps').read())";
    let maps = desk.ok(&format!("LD_LIBRARY_PATH=$PWD/patched python3 -c \"{load}\"")).out;
    assert!(maps.contains(patched), "{maps}");
}
