//! `pressure` in terms of the source, of the launch, and of what it had to guess.

use serde_json::{Value, json};

use crate::{command, finish, read, run, run_on, write};

fn measure(listing: &str, flags: &[&str]) -> Value {
    let report = run_on(listing, &[&["pressure", "-", "--format", "json"], flags].concat()).json();
    report["functions"][0].clone()
}

/// One line is inlined at two places, and each makes values that are live at the peak.
const INLINED: &str = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx900"
k:
.file 1 "FOLDER" "fp.h"
.file 2 "k.hip"
.loc 1 2 5 ; fp.h:2:5 @[ my curve.h:40:3 @[ C:\src\k.hip:7 ] ]
ds_read_b64 v[2:3], v0
v_mov_b32 v6, 0
.loc 2 8 1 ; k.hip:8:1
v_mov_b32 v1, 1
.loc 1 2 5 ; fp.h:2:5 @[ my curve.h:41:3 @[ C:\src\k.hip:7 ] ]
ds_read_b64 v[4:5], v0
.loc 2 9 1
ds_write2_b64 v0, v[2:3], v[4:5]
ds_write_b32 v1, v6
s_endpgm
"#;

#[test]
fn the_peak_has_its_inline_stack_and_its_values_by_source_line() {
    let vgpr = &measure(INLINED, &[])["vgpr"];
    assert_eq!(vgpr["peak_source"], "fp.h:2");
    assert_eq!(vgpr["peak_inlined_at"], json!(["my curve.h:41", r"C:\src\k.hip:7"]));
    let group =
        |it: &Value| json!([it["count"], it["stack"][1], it["from_entry"], it["registers"]]);
    let groups: Value = vgpr["by_source"].as_array().unwrap().iter().map(group).collect();
    let expected = json!([
        [3, "my curve.h:40", false, ["v[2:3]", "v6"]],
        [2, "my curve.h:41", false, ["v[4:5]"]],
        [1, null, true, ["v0"]],
        [1, null, false, ["v1"]],
    ]);
    assert_eq!((groups, &vgpr["peak"]), (expected, &json!(7)));
    assert_eq!(measure(&INLINED.replace('\n', "\r\n"), &[])["vgpr"], *vgpr);

    let said = run_on(INLINED, &["pressure", "-"]).stdout;
    assert!(said.contains(r"inlined at my curve.h:41 < C:\src\k.hip:7"), "{said}");
    assert!(said.contains(r"3  fp.h:2 < my curve.h:40 < C:\src\k.hip:7  v[2:3] v6"), "{said}");
}

#[test]
fn the_annotated_listing_quotes_the_source() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder, "fp.h", "// Products.\n    return a * b;\n");
    let listing = INLINED.replace("FOLDER", folder.path().to_str().unwrap());
    let said = run_on(&listing, &["pressure", "-", "--annotate"]).stdout;
    let sources: Vec<_> = said.lines().filter_map(|line| line.trim().strip_prefix("; ")).collect();
    let expected = [
        r"fp.h:2 < my curve.h:40 < C:\src\k.hip:7:  return a * b;",
        "k.hip:8",
        r"fp.h:2 < my curve.h:41 < C:\src\k.hip:7:  return a * b;",
        "k.hip:9",
    ];
    assert_eq!(sources, expected);
}

fn waves(listing: &str, flags: &[&str]) -> Value {
    measure(listing, flags)["occupancy"]["waves"].clone()
}

#[test]
fn flags_give_what_is_known_only_at_launch() {
    let listing = read("testdata/figures/lds-at-launch.s");
    assert_eq!(waves(&listing, &[]), 8);
    assert_eq!(waves(&listing, &["--lds", "32768"]), 2);
    assert_eq!(waves(&listing, &["--lds", "32768", "--workgroup-size", "128"]), 1);
    // It comes on top of the 21,800 bytes that this one declares.
    assert_eq!(waves(&read("testdata/figures/lds-granule.s"), &["--lds", "11000"]), 1);

    let warnings = |flags: &[&str]| measure(&listing, flags)["warnings"].to_string();
    assert!(warnings(&["--workgroup-size", "512"]).contains("at most 256"));
    assert!(warnings(&["--lds", "4000000000"]).contains("more than the 65536"));
    assert_eq!(warnings(&["--lds", "65536", "--workgroup-size", "256"]), "[]");
}

#[test]
fn tritons_record_beside_a_listing_gives_them_too() {
    let folder = tempfile::tempdir().unwrap();
    let listing = write(&folder, "k.amdgcn", &read("testdata/figures/lds-at-launch.s"));
    let waves = |record: &str, flags: &[&str]| {
        write(&folder, "k.json", record);
        let report = run(&[&["pressure", &listing, "--format", "json"], flags].concat()).json();
        report["functions"][0]["occupancy"]["waves"].clone()
    };
    let record = r#"{"name": "k", "shared": 32768, "num_warps": 4, "warp_size": 64, "kpack": 1}"#;
    assert_eq!(waves(record, &[]), 2);
    assert_eq!(waves(&record.replace(": 4", ": 2"), &[]), 1);
    assert_eq!(waves(record, &["--lds", "16384"]), 4);
    assert_eq!(waves(&record.replace("\"k\"", "\"another\""), &[]), 8);
    assert_eq!(waves(r#"{"schema": 1, "files": []}"#, &[]), 8);
}

#[test]
fn where_agprs_share_the_file_the_peak_is_that_of_the_sum() {
    let listing = "ds_read_b128 v[2:5], v0
        ds_write_b128 v0, v[2:5]
        ds_read_b96 a[0:2], v0
        ds_read_b64 v[2:3], v0
        ds_write_b64 v0, v[2:3]
        ds_read_b32 a3, v0
        ds_write_b128 v0, a[0:3]
        s_endpgm";
    let function = measure(listing, &["--mcpu", "gfx942", "--annotate"]);
    let place = |key: &str| json!([function[key]["peak"], function[key]["peak_line"]]);
    let places = ["vgpr", "agpr", "vgpr_and_agpr"].map(place);
    assert_eq!(places, [json!([5, 1]), json!([4, 6]), json!([6, 4])]);
    assert_eq!(function["vgpr_and_agpr"]["allocated"], 12);
    let values = function["vgpr_and_agpr"]["longest_lived"].as_array().unwrap();
    let registers: Vec<_> = values.iter().map(|value| &value["register"]).collect();
    assert_eq!(registers, ["v0", "a[0:2]", "v[2:3]"]);

    let apart = measure("v_accvgpr_write_b32 a0, v0\ns_endpgm", &["--mcpu", "gfx908"]);
    assert_eq!(apart.get("vgpr_and_agpr"), None);
}

#[test]
fn a_figure_that_rests_on_a_guess_says_so() {
    let causes = |code: &str, flags: &[&str]| {
        measure(code, &[&["--mcpu", "gfx900"], flags].concat())["estimates"]["peaks"].clone()
    };
    let at_line_2 = |cause: &str| json!([{"cause": cause, "line": 2}]);
    assert_eq!(causes("s_nop 0\ns_endpgm", &[]), json!([]));
    assert_eq!(causes("s_nop 0\ns_setpc_b64 s[30:31]", &[]), at_line_2("return"));
    assert_eq!(causes("s_nop 0\ns_setpc_b64 s[4:5]", &[]), at_line_2("tail_call"));
    assert_eq!(causes("s_nop 0\ns_swappc_b64 s[30:31], s[4:5]\ns_endpgm", &[]), at_line_2("call"));
    assert_eq!(causes("s_nop 0\nv_future v0\ns_endpgm", &[]), at_line_2("unknown_code"));
    assert_eq!(causes("s_nop 0\ns_nop 0", &[]), at_line_2("end_of_text"));
    assert_eq!(causes("s_nop 0\ns_nop 0", &["--live-out", "v0"]), json!([]));
    let said = run_on("s_setpc_b64 s[30:31]", &["pressure", "-", "--mcpu", "gfx900"]).stdout;
    assert!(said.contains("estimate   the peaks: what is read by a return (line 1)"), "{said}");

    let kernel = read("testdata/figures/lds-at-launch.s");
    let assumed =
        |code: &str, flags: &[&str]| measure(code, flags)["estimates"]["occupancy"].clone();
    assert_eq!(assumed(&kernel, &[]), json!(["lds_at_launch"]));
    assert_eq!(assumed(&kernel, &["--lds", "0"]), json!([]));
    assert_eq!(assumed(&kernel.replace("ds_write_b32", "ds_swizzle_b32"), &[]), json!([]));
    let any_size = kernel.replace(".max_flat_workgroup_size", ".other");
    assert_eq!(assumed(&any_size, &["--lds", "40000"]), json!(["workgroup_size"]));
}

#[test]
fn a_disassembled_image_instruction_reads_the_unread_registers_after_its_address() {
    let disassembly = "0000 <k>:
        v_mov_b32_e32 v0, 0 // 0000: 0
        v_mov_b32_e32 v1, 0 // 0004: 0
        image_store v2, v0, s[4:11] dmask:0x1 unorm // 0008: 0
        s_endpgm // 0010: 0";
    let function = measure(disassembly, &["--mcpu", "gfx900"]);
    assert_eq!(function["vgpr"]["peak"], 3);
    assert_eq!(function["vgpr"]["peak_line"], 3);
    assert_eq!(function["estimates"]["peaks"][0]["cause"], "image_address");
    let rows = measure(disassembly, &["--mcpu", "gfx900", "--annotate"])["listing"].clone();
    assert_eq!(rows[2]["vgpr"], 3);
}

#[test]
fn a_pattern_need_not_have_the_return_type() {
    let listing = "_Z4gemmILi64EEvPf: s_endpgm\n_Z6regemmPf: s_endpgm";
    for pattern in ["gemm*", "gemm<64>", "gemm<64>(float[*])", "void gemm<64>", "_Z4*"] {
        let report = run_on(
            listing,
            &["pressure", "-", "--mcpu=gfx942", "--summary", "--function", pattern],
        );
        assert_eq!(report.stdout.lines().count(), 2, "{pattern}");
        assert!(report.stdout.contains("void gemm<64>(float*)"), "{pattern}");
    }
}

#[test]
fn a_folder_yields_only_listings() {
    let folder = tempfile::tempdir().unwrap();
    let in_folder = |args: &[&str]| finish(command().current_dir(&folder).args(args));
    write(&folder, "build/CMakeCache.txt", "// Flags, if any\nCMAKE_C_FLAGS:STRING=-O2\n");
    write(&folder, "build/host.s", "main:\n\tmovl $0, %eax\n\tret\n");
    let nothing = in_folder(&["pressure", "build"]);
    assert!(nothing.status == 2 && nothing.stderr.contains("no file in it holds"));

    write(&folder, "build/k.s", &read(crate::BEFORE));
    write(&folder, "build/dump.txt", &read(crate::AFTER));
    let found = in_folder(&["pressure", "build", "--summary"]);
    assert_eq!((found.status, found.stdout.lines().count(), &*found.stderr), (0, 5, ""));
    assert_eq!(in_folder(&["diff", "build", "build"]).status, 0);
    // A file that is named is read, whatever it is.
    assert_eq!(in_folder(&["pressure", "build/host.s"]).status, 2);
}
