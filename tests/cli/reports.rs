//! `pressure` and `diff` with the tools around them: clang, llvm-mc and git.

use serde_json::{Value, json};

use crate::{Desk, GCNPEEP};

const HIP: &str = "clang-22 -nogpulib -nogpuinc -O3 --cuda-device-only --offload-arch=gfx942 -S";

fn report(desk: &Desk, command: &str) -> Vec<Value> {
    desk.ok(&format!("gcnpeep {command} --format json > report.json; [ $? != 2 ]"));
    desk.json("report.json")["functions"].as_array().unwrap().clone()
}

#[test]
#[ignore = "needs LLVM 22"]
fn comments_debug_sections_and_code_objects_give_the_same_inline_stacks() {
    let desk = Desk::new();
    desk.ok("cp $DATA/../figures/inlined.cl .");
    let clang = "clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 inlined.cl";
    for flags in ["-g", "-gdwarf-4 -ffunction-sections", "-gline-tables-only -gz"] {
        desk.ok(&format!(
            "{clang} {flags} -S -o k.s && {clang} {flags} -c -o k.o && {clang} {flags} -o k.hsaco &&
            sed 's/;.*//' k.s > bare.s"
        ));
        let stacks = |file: &str| -> Vec<Value> {
            let functions = report(&desk, &format!("pressure {file} --annotate"));
            let rows =
                functions.iter().flat_map(|function| function["listing"].as_array().unwrap());
            rows.filter_map(|row| row.get("stack").cloned()).collect()
        };
        let from_comments = stacks("k.s");
        for (product, sum) in [(6, 13), (7, 13), (6, 14), (7, 14), (6, 19)] {
            let stack = [2, product, sum].map(|line| format!("inlined.cl:{line}"));
            assert!(from_comments.contains(&json!(stack)), "{stack:?}");
        }
        for file in ["bare.s", "k.o", "k.hsaco"] {
            assert_eq!(stacks(file), from_comments, "{file} with {flags}");
        }
        assert!(desk.ok("gcnpeep pressure k.o --annotate").out.contains("return (ulong)a * b;"));
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn compiled_changes_are_seen_as_what_they_are() {
    let desk = Desk::new();
    let compile = |source: &str, flag: &str, to: &str| {
        desk.ok(&format!("{HIP} $DATA/../figures/{source}.hip {flag} -o {to}"));
    };
    compile("scratch-grows", "-DN=16", "a.s");
    compile("scratch-grows", "-DN=1024", "b.s");
    let result = desk.sh("gcnpeep diff a.s b.s --fail-on scratch");
    assert!(result.code == 1 && result.err.contains("regressed: scratch"), "{result:?}");
    desk.ok("gcnpeep diff b.s a.s --fail-on scratch");

    compile("new-parameter", "", "a.s");
    compile("new-parameter", "-DV=1", "b.s");
    let changes: Vec<_> =
        report(&desk, "diff a.s b.s").iter().map(|it| it["change"].clone()).collect();
    assert_eq!(changes, ["changed"]);

    compile("template", "", "a.s");
    desk.ok(
        "gcnpeep pressure a.s --function 'gemm*' && gcnpeep pressure a.s --function 'gemm<64>'",
    );
}

const WITH_MACROS: &str = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:xnack-\"
.include \"load.inc\"
k:
  .print \"expanding\"
  LOAD first
.rept COUNT
  LOAD first+2
.endr
done: ds_write_b128 v0, v[first:first+3]
  s_endpgm
";
const INCLUDED: &str = ".set first, 4\n.macro LOAD to\nds_read_b64 v[\\to:\\to+1], v0\n.endm\n";

#[test]
#[ignore = "needs LLVM 22"]
fn macros_are_expanded_and_reported_at_the_users_lines() {
    let desk = Desk::new();
    desk.write("src/k.s", WITH_MACROS);
    desk.write("include/load.inc", INCLUDED);
    let flags = "-I include --defsym COUNT=2";
    let function = &report(&desk, &format!("pressure src/k.s {flags} --annotate"))[0];
    let vgpr = &function["vgpr"];
    assert_eq!([&function["line"], &vgpr["peak"], &vgpr["peak_line"], &vgpr["used"]], [3, 5, 7, 8]);
    let lines: Value =
        function["listing"].as_array().unwrap().iter().map(|it| it["line"].clone()).collect();
    assert_eq!((lines, &function["warnings"]), (json!([5, 7, 7, 9, 10]), &json!([])));

    desk.write(
        "src/new.s",
        format!("\u{feff}{}", WITH_MACROS.replace("first+2", "8").replace('\n', "\r\n")),
    );
    let shown = desk.sh(&format!("gcnpeep diff src/k.s src/new.s {flags}")).out;
    assert!(shown.contains("+            7    ds_read_b64 v[8:9], v0"), "{shown}");

    desk.refused("gcnpeep pressure src/k.s --defsym COUNT=2", "src/k.s:2:");
    desk.write("src/load.inc", INCLUDED.replace("ds_read", "ds_reed"));
    desk.refused("gcnpeep pressure src/k.s --defsym COUNT=2", "src/k.s:5:");
    desk.refused("gcnpeep pressure src/k.s --llvm-mc ./missing", "cannot run ./missing");
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_source_measures_as_its_expansion_does() {
    let desk = Desk::new();
    let figures = |file: &str| {
        let function = &report(&desk, &format!("pressure {file}"))[0];
        ["/sgpr/peak", "/vgpr/peak", "/vgpr/allocated", "/size", "/wavefront_size"]
            .map(|pointer| function.pointer(pointer).unwrap().clone())
    };
    assert_eq!(
        figures("$DATA/../dialects/macros.s"),
        figures("$DATA/../dialects/macros-expanded.s")
    );

    desk.write("wide.s", "x = 3\nv_cmp_eq_u32 s[0:1], v0, v[x]\ns_endpgm\n");
    let [_, vgprs, allocated, _, lanes] = figures("wide.s --mcpu gfx1030");
    assert_eq!([vgprs, allocated, lanes], [2, 4, 64]);
}

#[test]
fn without_an_assembler_macros_are_named_and_fail_a_limit() {
    let desk = Desk::new();
    let pressure = format!("PATH=/nowhere '{GCNPEEP}' pressure $DATA/../dialects/macros.s");
    assert!(desk.ok(&pressure).err.contains("--llvm-mc"));
    assert_eq!(desk.sh(&format!("{pressure} --max-vgprs 100")).code, 1);
}

#[test]
#[ignore = "needs git"]
fn git_can_use_it_as_its_diff_program_and_its_difftool() {
    let desk = Desk::new();
    let git =
        "GIT_CONFIG_GLOBAL=/dev/null git -c user.name=test -c user.email=test@example.invalid";
    let listing = desk.read("k.s");
    desk.write("notes.md", "old words\n");
    desk.write("gone.s", listing.replace("store:", "gone:").replace("s4", "s9"));
    desk.write("moved.s", format!("{listing}{}", "; A line that stays the same.\n".repeat(20)));
    desk.ok(&format!("{git} init -q . && {git} add . && {git} commit -qm first"));
    desk.write("k.s", listing.replace("v1", "v2"));
    desk.write("notes.md", "new words\n");
    desk.write("broken.s", "global_store_dword v0, v1, s[0:1]\n");
    desk.ok(&format!("rm gone.s; {git} mv moved.s there.s; sed -i s/s4/s5/ there.s; {git} add ."));

    let shown = desk.ok(&format!("{git} -c diff.external='gcnpeep diff' diff HEAD")).out;
    let expected = [
        "--- a/k.s\n+++ b/k.s\n@@ store: 1 line changed",
        "--- a/moved.s\n+++ b/there.s\n@@ store: 1 line changed",
        "@@ gone: lost, only in a/gone.s",
        "-old words\n+new words",
        "+global_store_dword",
    ];
    assert!(expected.iter().all(|words| shown.contains(words)), "{shown}");
    let gate = format!("{git} -c diff.external='gcnpeep diff --fail-on vgprs' diff HEAD --");
    desk.ok(&format!("{gate} notes.md gone.s"));
    assert!(desk.sh(&format!("{gate} k.s")).err.contains("regressed: VGPRs 2 -> 3"));

    let tool =
        "-c difftool.gcnpeep.cmd='gcnpeep diff \"$LOCAL\" \"$REMOTE\"' difftool -y -t gcnpeep";
    for mode in ["", "--dir-diff"] {
        let shown = desk.sh(&format!("{git} {tool} {mode} HEAD -- k.s")).out;
        assert!(shown.contains("@@ store: 1 line changed"), "{mode}: {shown}");
    }
}
