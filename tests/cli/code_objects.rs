//! Binaries, read through `llvm-objdump`.

use serde_json::Value;

use crate::build::{HIP, OPENCL};
use crate::{Desk, GCNPEEP};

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
    for target in desk.ok("gcnpeep targets").out.lines().filter_map(|line| line.split(' ').next()) {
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
