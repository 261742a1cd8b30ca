//! What compilers emit, and the figures that the manual promises for it.

use gcnpeep::{Counts, Optimized, Options};

use crate::{assert_accepted, in_project, optimize};

fn read(name: &str) -> String {
    std::fs::read_to_string(in_project("testdata/listings").join(format!("{name}.s"))).unwrap()
}

fn with_live_out(list: &str) -> Options {
    let mut options = Options::default();
    options.live_out = Some(list.to_owned());
    options
}

fn after(result: &Optimized, function: &str) -> Counts {
    result.functions.iter().find(|outcome| outcome.name == function).unwrap().after
}

/// The instructions of a function.
fn code(text: &str, function: &str) -> String {
    let lines = text.lines().skip_while(|line| !line.starts_with(&format!("{function}:")));
    let lines = lines
        .take_while(|line| !line.starts_with(".Lfunc_end"))
        .filter_map(|line| line.strip_prefix('\t'));
    lines
        .filter(|line| line.starts_with(char::is_lowercase))
        .map(|line| format!("{line}\n"))
        .collect()
}

#[test]
fn shader_multiplies_reach_the_schoolbook_count() {
    for producer in ["dag", "gisel", "gisel14"] {
        let text = read(&format!("shadermul.{producer}.gfx900"));
        assert_eq!(
            after(&optimize(&text, &with_live_out("s0-s7")), "s_mul_i256").instructions,
            120,
            "{producer}"
        );

        let mut options = with_live_out("s0-s1");
        let narrow = code(&optimize(&text, &options).text, "s_mul_i64");
        assert_eq!(narrow.lines().count(), 6, "{producer}");
        options.mcpu = Some("gfx1200".into());
        let wide = optimize(&narrow, &options).text;
        assert!(
            wide.starts_with("s_mul_u64 s[0:1], ") && wide.lines().count() == 1,
            "{producer}: {wide}"
        );
    }
}

#[test]
fn kernel_multiplies_do_too() {
    let result = optimize(&read("widemul.dag.gfx900"), &Options::default());
    assert_eq!(after(&result, "mul_i256").scalar_alu, 120);
    insta::assert_snapshot!(code(&result.text, "umul_wide_i64"));
}

#[test]
fn a_sum_whose_words_are_loaded_over_one_another_is_taken_in_pieces() {
    let add =
        |word| format!("s_add_u32 s0, s0, s{word}\ns_cselect_b32 s4, 1, 0\ns_add_i32 s1, s1, s4\n");
    let adds: String = (16..32).map(add).collect();
    let text = format!("{adds}s_load_dwordx16 s[16:31], s[2:3], 0\ns_waitcnt lgkmcnt(0)\n{adds}");
    let mut options = with_live_out("s0-s1");
    (options.mcpu, options.passes) = (Some("gfx1030".into()), Some(vec!["sums".into()]));
    assert_eq!(optimize(&text, &options).functions[0].after.scalar_alu, 2 * 16 * 2);
}

#[test]
fn chains_fold_in_vector_registers() {
    let result = optimize(&read("shadermul.gisel14.gfx700"), &with_live_out("s0-s7"));
    let count = after(&result, "s_mul_i256").instructions;
    assert!(count <= 190, "{count}");

    let add3 = code(&optimize(&read("threeword.gfx1030"), &Options::default()).text, "add3");
    assert_eq!(
        add3.lines()
            .filter(|line| line.starts_with("v_add") || line.starts_with("v_cndmask"))
            .count(),
        3
    );
    insta::assert_snapshot!(add3);
}

#[test]
fn a_montgomery_multiply_loses_a_third() {
    let outcome = optimize(&read("montgomery.gfx942"), &Options::default()).functions.remove(0);
    assert_eq!((outcome.before.instructions, outcome.after.instructions), (342, 228));
}

#[test]
fn descriptors_take_few_moves() {
    let [dag, gisel] = ["dag", "gisel"].map(|producer| {
        optimize(&read(&format!("descriptors.{producer}.gfx700")), &Options::default())
    });
    assert_eq!([&dag, &gisel].map(|result| after(result, "load_1d").scalar_moves), [4, 4]);
    assert!(after(&dag, "fma_three_buffers").scalar_moves <= 6);
    insta::assert_snapshot!(code(&dag.text, "fma_three_buffers"));
}

#[test]
fn debug_information_changes_nothing() {
    let text = read("widemul.dag.gfx900");
    let lines = text.lines().enumerate().map(|(index, line)| match line.starts_with("\ts_") {
        true => format!("\t.loc 1 {index} 0\n.Ltmp{index}:\n\t;DEBUG_VALUE: x <- $sgpr4\n{line}\n"),
        false => format!("{line}\n"),
    });
    let [plain, debug] = [text.clone(), lines.collect()]
        .map(|text| code(&optimize(&text, &Options::default()).text, "mul_i256"));
    assert_eq!(plain, debug);
}

#[test]
#[ignore = "needs LLVM 22 and ../shared"]
fn the_referees_accept_the_shader_and_vector_multiplies() {
    let shaders = ["dag.gfx900", "gisel.gfx900", "gisel14.gfx900", "gisel14.gfx700"]
        .map(|name| format!("shadermul.{name}"));
    for name in shaders.iter().map(String::as_str).chain(["threeword.gfx1030"]) {
        let text = read(name);
        let result = optimize(&text, &with_live_out("s0-s7")).text;
        assert_accepted("same-behaviour", &text, &result, &["--live-out".into(), "s0-s7".into()]);
        assert_accepted("no-new-hazards", &text, &result, &[]);
    }
}
