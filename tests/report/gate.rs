//! `diff` as a gate: what fails it, what it pairs, and its tables.

use serde_json::{Value, json};

use crate::{AFTER, BEFORE, Run, command, finish, run, write};

/// A kernel for gfx900 that stores in a loop.
#[derive(Clone, Copy)]
struct Kernel<'a> {
    name: &'a str,
    sgprs: u32,
    vgprs: u32,
    scratch: u32,
    lds: u32,
    sgpr_spills: u32,
    vgpr_spills: u32,
    before_loop: usize,
    in_loop: usize,
}

/// It has 100 instructions, of which 10 are in its loop.
const PLAIN: Kernel = Kernel {
    name: "k",
    sgprs: 10,
    vgprs: 10,
    scratch: 80,
    lds: 100,
    sgpr_spills: 5,
    vgpr_spills: 0,
    before_loop: 89,
    in_loop: 9,
};

fn listing(kernels: &[Kernel]) -> String {
    let mut text = String::from(".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n");
    let mut metadata = String::from(".amdgpu_metadata\namdhsa.kernels:\n");
    for (index, kernel) in kernels.iter().enumerate() {
        let Kernel { name, sgprs, vgprs, scratch, lds, sgpr_spills, vgpr_spills, .. } = kernel;
        let [before_loop, in_loop] =
            [kernel.before_loop, kernel.in_loop].map(|count| "ds_write_b32 v0, v1\n".repeat(count));
        text += &format!(
            "{name}:\n{before_loop}.L{index}:\n{in_loop}s_cbranch_scc1 .L{index}\ns_endpgm
            .amdhsa_kernel {name}
            .amdhsa_next_free_sgpr {sgprs}
            .amdhsa_next_free_vgpr {vgprs}
            .amdhsa_private_segment_fixed_size {scratch}
            .amdhsa_group_segment_fixed_size {lds}
            .end_amdhsa_kernel\n"
        );
        metadata += &format!(
            "- {{.name: {name}, .sgpr_spill_count: {sgpr_spills}, .vgpr_spill_count: {vgpr_spills}}}\n"
        );
    }
    text + &metadata + ".end_amdgpu_metadata\n"
}

fn diff(before: &[Kernel], after: &[Kernel], flags: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    write(&folder, "a.s", &listing(before));
    write(&folder, "b.s", &listing(after));
    finish(
        command()
            .current_dir(&folder)
            .env("COLUMNS", "100")
            .args(["diff", "a.s", "b.s"])
            .args(flags),
    )
}

fn named(name: &str) -> Kernel<'_> {
    Kernel { name, ..PLAIN }
}

#[test]
fn each_criterion_fails_on_its_own_figure_and_no_other() {
    let criteria =
        ["occupancy", "spills", "scratch", "lds", "vgprs", "sgprs", "instructions=5%", "loops=20%"];
    let cases = [
        (Kernel { scratch: 4112, ..PLAIN }, "scratch"),
        (Kernel { lds: 101, ..PLAIN }, "lds"),
        (Kernel { vgprs: 11, ..PLAIN }, "vgprs"),
        (Kernel { vgprs: 25, ..PLAIN }, "occupancy vgprs"),
        (Kernel { sgprs: 11, ..PLAIN }, "sgprs"),
        (Kernel { sgpr_spills: 6, ..PLAIN }, "spills"),
        (Kernel { sgpr_spills: 0, vgpr_spills: 1, ..PLAIN }, "spills"),
        (Kernel { before_loop: 95, ..PLAIN }, "instructions=5%"),
        (Kernel { in_loop: 12, ..PLAIN }, "loops=20%"),
        (Kernel { before_loop: 92, in_loop: 11, ..PLAIN }, ""),
        (Kernel { scratch: 0, lds: 0, vgprs: 2, sgprs: 1, before_loop: 0, ..PLAIN }, ""),
    ];
    for (after, expected) in cases {
        let fails = |criterion: &&str| match diff(&[PLAIN], &[after], &["--fail-on", criterion]) {
            Run { status: 0, stderr, .. } if stderr.is_empty() => false,
            Run { status: 1, stderr, .. } if stderr.contains("k regressed") => true,
            Run { status, stderr, .. } => panic!("{criterion}: {status}: {stderr}"),
        };
        assert_eq!(criteria.into_iter().filter(fails).collect::<Vec<_>>().join(" "), expected);
    }
    let said = diff(&[PLAIN], &[cases[0].0], &["--fail-on", "occupancy,scratch"]).stderr;
    assert_eq!(said, "b.s:2: k regressed: scratch 80 -> 4112\n");
}

#[test]
fn a_lost_function_fails_only_where_asked_and_comparing_nothing_always() {
    let both = [PLAIN, named("other")];
    let lost = diff(&both, &[PLAIN], &["--fail-on", "lost"]);
    assert!(lost.status == 1 && lost.stderr.contains("other is lost"), "{}", lost.stderr);
    assert_eq!(diff(&both, &[PLAIN], &["--fail-on", "occupancy"]).status, 0);
    assert_eq!(diff(&[PLAIN], &both, &["--fail-on", "lost"]).status, 0);
    for (before, after) in
        [(&both[..], &[][..]), (&[], &both), (&[], &[]), (&both[..1], &both[1..])]
    {
        let result = diff(before, after, &["--fail-on", "occupancy"]);
        assert!(result.status == 1 && result.stderr.contains("nothing was compared"));
    }
}

#[test]
fn a_criterion_that_is_misspelt_or_blind_is_named() {
    for wrong in ["vgpr", "loops=5", "loops=-1%", "lost=1%", ""] {
        assert_eq!(run(&["diff", BEFORE, AFTER, "--fail-on", wrong]).status, 2, "{wrong}");
    }
    let said = run(&["diff", BEFORE, AFTER, "--fail-on", "spills"]).stderr;
    assert!(said.contains("--fail-on spills tests nothing"), "{said}");
}

/// The symbol on each side of each function.
fn pairs(before: &[&str], after: &[&str], flags: &[&str]) -> Value {
    let [before, after] = [before, after].map(|it| Vec::from_iter(it.iter().copied().map(named)));
    let report = diff(&before, &after, &[&["--format", "json"], flags].concat()).json();
    let names = |it: &Value| json!([it["before"]["name"], it["after"]["name"]]);
    report["functions"].as_array().unwrap().iter().map(names).collect()
}

#[test]
fn a_function_whose_parameters_changed_pairs_by_name_unless_that_is_ambiguous() {
    let [one, two, three] = ["_Z5scalei", "_Z5scaleii", "_Z5scaleiii"];
    assert_eq!(pairs(&[one], &[two], &[]), json!([[one, two]]));
    assert_eq!(pairs(&[one, two], &[three, one], &[]), json!([[one, one], [two, three]]));
    assert_eq!(pairs(&[one], &[two, three], &[]), json!([[one, null], [null, two], [null, three]]));
    assert_eq!(pairs(&[one, two], &[three], &[]), json!([[one, null], [two, null], [null, three]]));
    // Another instance of a template is another function.
    let [small, large] = ["_Z1fILi1EEvi", "_Z1fILi2EEvi"];
    assert_eq!(pairs(&[small], &[large], &[]), json!([[small, null], [null, large]]));
}

#[test]
fn functions_may_be_paired_by_hand() {
    let (before, after) = (["old", "_Z1fILi1EEvi"], ["_Z1fILi2EEvi", "new", "old"]);
    let by_hand = ["--pair", "old=new", "--pair", "f<1>=f<2>"];
    assert_eq!(
        pairs(&before, &after, &by_hand),
        json!([["old", "new"], [before[1], after[0]], [null, "old"]])
    );
    let only_new = ["--pair", "old=new", "--function", "new"];
    assert_eq!(pairs(&before, &after, &only_new), json!([["old", "new"]]));
    for (wrong, words) in
        [("old=newt", "names no two"), ("old=*", "could mean"), ("old", "old=new")]
    {
        let result = diff(&before.map(named), &after.map(named), &["--pair", wrong]);
        assert!(result.status == 2 && result.stderr.contains(words), "{}", result.stderr);
    }
}

#[test]
fn statistics_put_the_worst_first() {
    let after = [
        Kernel { vgprs: 9, ..named("helped") },
        Kernel { in_loop: 10, ..named("longer") },
        Kernel { scratch: 90, ..named("some_scratch") },
        Kernel { vgprs: 25, ..named("slower") },
        Kernel { scratch: 4112, ..named("much_scratch") },
        Kernel { lds: 200, ..named("more_lds") },
    ];
    let said = diff(&after.map(|it| named(it.name)), &after, &["--stat"]).stdout;
    let rows = said.lines().skip(1).take(after.len());
    let names: Vec<_> = rows.filter_map(|row| row.split(' ').next()).collect();
    assert_eq!(names, ["slower", "much_scratch", "some_scratch", "longer", "more_lds", "helped"]);
    assert!(["80 -> 4112", "100 -> 200", "10 -> 11"].iter().all(|it| said.contains(it)), "{said}");
}

#[test]
fn long_names_are_shortened_to_fit_and_stay_apart() {
    let long = |middle: char| format!("{0}{middle}{0}", "wide_".repeat(30));
    let names = [long('a'), long('b')];
    let before = names.each_ref().map(|name| named(name));
    let said = diff(&before, &before.map(|it| Kernel { vgprs: 11, ..it }), &["--stat"]).stdout;
    let rows: Vec<_> = said.lines().skip(1).take(2).collect();
    assert!(rows.iter().all(|row| row.chars().count() == 100 && row.contains('…')), "{said}");
    assert_ne!(rows[0], rows[1]);
}

#[test]
fn statistics_as_markdown() {
    let result = run(&["diff", BEFORE, AFTER, "--format", "markdown"]);
    insta::assert_snapshot!("markdown", result.stdout);
    assert_eq!(result.status, 1);

    let folder = tempfile::tempdir().unwrap();
    let odd = |name: &str, vgpr: u32| {
        write(&folder, name, &format!("\"a|`<b>\":\nds_write_b32 v0, v{vgpr}\ns_endpgm"))
    };
    let said = run(&["diff", &odd("a.s", 1), &odd("b.s", 2), "--mcpu=gfx900", "--format=markdown"]);
    assert!(said.stdout.contains(r"| `` a\|`<b> `` | **2 -> 3** |"), "{}", said.stdout);
}
