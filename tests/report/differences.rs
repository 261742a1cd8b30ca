//! What is a difference, and what is only a renaming.

use gcnpeep::{Change, diff};

use crate::{BEFORE, options, read, run, write};

/// The change, and how many lines of the first listing are shown as changed or removed.
fn compare(before: &str, after: &str, ignore_renames: bool) -> (Change, usize) {
    let mut options = options("gfx900");
    options.ignore_renames = ignore_renames;
    let function = &diff(before, after, &options).unwrap()[0];
    (function.change, function.to_string().lines().filter(|line| line.starts_with('-')).count())
}

/// A function from statements parted by `|`.
fn code(statements: &str) -> String {
    statements.replace('|', "\n") + "\n"
}

fn renamed(before: &str, after: &str) -> (Change, usize) {
    compare(&code(before), &code(after), true)
}

#[test]
fn comments_directives_spacing_and_label_numbers_are_no_difference() {
    let before = read(BEFORE);
    let after = before
        .replace("LBB0_1", "LBB7_12")
        .replace(".loc\t1 12 0", "; why\n.Ltmp3:\n;;#ASMSTART\n;;#ASMEND");
    let after = after
        .replace("s6, s6, 1", "s6,s6,  0x1")
        .replace("v_sub_f32_e32", "V_SUB_F32")
        .replace('\n', "\r\n");
    assert_eq!(compare(&before, &after, false), (Change::Same, 0));
}

#[test]
fn a_generations_spelling_is_no_difference() {
    let folder = tempfile::tempdir().unwrap();
    let old = "s_load_dwordx2 s[0:1], s[4:5], 0x0|s_waitcnt lgkmcnt(0)|s_addc_u32 s0, s0, 1|s_andn2_b32 s0, s0, s1\
               |v_add_u32_e32 v0, s0, v0|global_store_dword v0, v0, s[0:1]|s_endpgm";
    let new = "s_load_b64 s[0:1], s[4:5], 0x0|s_waitcnt lgkmcnt(0)|s_add_co_ci_u32 s0, s0, 1|s_and_not1_b32 s0, s0, s1\
               |v_add_nc_u32_e32 v0, s0, v0|global_store_b32 v0, v0, s[0:1]|s_endpgm";
    let old = write(&folder, "old.s", &code(old));
    for (wait, status) in
        [("s_waitcnt lgkmcnt(0)", 0), ("s_wait_kmcnt 0x0", 0), ("s_wait_loadcnt 0x0", 1)]
    {
        let new = write(&folder, "new.s", &code(&new.replace("s_waitcnt lgkmcnt(0)", wait)));
        let result = run(&["diff", &old, &new, "--mcpu", "gfx900", "--mcpu-b", "gfx1200"]);
        assert_eq!(result.status, status, "{}{}", result.stdout, result.stderr);
    }
}

#[test]
fn a_branch_to_another_place_is_a_difference() {
    let branches = |first, second| {
        code(&format!("s_cbranch_scc0 {first}|s_cbranch_vccz {second}|.L1:|s_nop 0|.L2:|s_endpgm"))
    };
    assert_eq!(
        compare(&branches(".L1", ".L2"), &branches(".L2", ".L1"), true),
        (Change::Changed, 2)
    );
}

#[test]
fn modifiers_encodings_and_unknown_code_are_compared() {
    for (before, after) in [
        ("ds_read_b32 v0, v1 offset:4", "ds_read_b32 v0, v1 offset:8"),
        ("v_add_f32_e64 v0, v1, v2", "v_add_f32_e64 v0, -v1, v2"),
        ("v_add_f32_e64 v0, v1, v2", "v_add_f32_e32 v0, v1, v2"),
        ("s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(0)"),
        ("s_nop 0|v_future_b32 v0, v1", "s_nop 0|v_future_b32 v0, v2"),
    ] {
        assert_eq!(renamed(before, after), (Change::Changed, 1), "{after}");
    }
}

#[test]
fn a_descriptor_that_changes_alone_is_a_difference() {
    let before = read(BEFORE);
    assert_eq!(
        compare(&before, &before.replace("free_vgpr 9", "free_vgpr 27"), false),
        (Change::Changed, 0)
    );
}

#[test]
fn swapped_ranges_are_renames_only_and_one_more_operand_is_one_line() {
    let before = read(BEFORE);
    let swaps = [
        ("v[4:5]", "v[2:3]"),
        ("v3, v4, v5", "v5, v2, v3"),
        ("v2, v3, v3", "v4, v5, v5"),
        ("v2, 0", "v4, 0"),
        ("v0, v2", "v0, v4"),
    ];
    let after = swaps.iter().fold(before.clone(), |text, (old, new)| text.replace(old, new));
    assert_eq!(compare(&before, &after, false), (Change::Changed, 5));
    assert_eq!(compare(&before, &after, true), (Change::RenamesOnly, 0));
    for (old, new) in [
        ("v5, v2, v3", "v5, v2, v4"),
        ("v5, v2, v3", "v5, v3, v2"),
        ("v1, 8, v1", "v4, 8, v1"),
        ("v1, 8,", "v1, 4,"),
    ] {
        assert_eq!(compare(&before, &after.replace(old, new), true), (Change::Changed, 1), "{new}");
    }
}

#[test]
fn each_value_may_move_on_its_own() {
    let before = "v_mov_b32 v1, 1|ds_write_b32 v0, v1|v_mov_b32 v1, 2|ds_write_b32 v0, v1|s_endpgm";
    let after = "v_mov_b32 v2, 1|ds_write_b32 v0, v2|v_mov_b32 v3, 2|ds_write_b32 v0, v3|s_endpgm";
    assert_eq!(renamed(before, after), (Change::RenamesOnly, 0));
    assert_eq!(renamed(before, &after.replace("v0, v3", "v0, v2")), (Change::Changed, 1));
}

#[test]
fn swapped_inputs_of_a_subtract_are_no_renaming() {
    assert_eq!(
        renamed("s_sub_u32 s0, s1, s2|s_endpgm", "s_sub_u32 s0, s2, s1|s_endpgm"),
        (Change::Changed, 1)
    );
}

#[test]
fn writes_that_meet_at_one_read_must_move_together() {
    let skips = [
        ("s_cbranch_scc0 .L1", ".L1:"),
        ("s_and_saveexec_b64 s[0:1], vcc", "s_or_b64 exec, exec, s[0:1]"),
    ];
    for (skip, join) in skips {
        let with = |first, second| {
            format!(
                "v_mov_b32 {first}, 1|{skip}|v_mov_b32 {second}, 2|ds_write_b32 v0, {second}|{join}|ds_write_b32 v0, {first}|s_endpgm"
            )
        };
        assert_eq!(renamed(&with("v1", "v1"), &with("v2", "v2")).0, Change::RenamesOnly);
        assert_eq!(renamed(&with("v1", "v1"), &with("v1", "v2")).0, Change::Changed);
    }
}

#[test]
fn arguments_and_results_may_not_move() {
    for listing in [
        "v_mov_b32 vX, 1|ds_write_b32 v40, vX|v_future_b32 v40, v0|s_endpgm",
        "v_mov_b32 vX, 1|s_setpc_b64 s[30:31]",
        "v_mov_b32 vX, 1|s_swappc_b64 s[30:31], s[4:5]|s_endpgm",
        "s_swappc_b64 s[30:31], s[4:5]|ds_write_b32 v40, vX|s_endpgm",
    ] {
        assert_eq!(
            renamed(&listing.replace('X', "0"), &listing.replace('X', "1")).0,
            Change::Changed,
            "{listing}"
        );
    }
    let temporary = "v_add_u32 vX, 1, v0|v_mul_lo_u32 v0, vX, vX|s_setpc_b64 s[30:31]";
    assert_eq!(
        renamed(&temporary.replace('X', "5"), &temporary.replace('X', "6")).0,
        Change::RenamesOnly
    );
}

/// Straight code in which each instruction is `v_sub_u32 a, b, c`, and what it stores at the end.
fn subtractions(program: &[[usize; 3]]) -> (String, u64) {
    let mut registers = [11_u64, 22, 33, 44];
    let mut text = String::new();
    for &[result, left, right] in program {
        registers[result] =
            registers[left].wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(7) ^ registers[right];
        text += &format!("v_sub_u32 v{result}, v{left}, v{right}\n");
    }
    (text + "ds_write_b32 v0, v0\ns_endpgm\n", registers[0])
}

#[test]
fn what_is_called_a_renaming_computes_the_same() {
    let mut rng = fastrand::Rng::with_seed(4);
    let mut renamings = 0;
    for _ in 0..3000 {
        let program: Vec<_> = (0..5).map(|_| [(); 3].map(|()| rng.usize(..4))).collect();
        let mut other = program.clone();
        for _ in 0..rng.usize(1..4) {
            other[rng.usize(..5)][rng.usize(..3)] = rng.usize(..4);
        }
        let ((before, expected), (after, actual)) = (subtractions(&program), subtractions(&other));
        if compare(&before, &after, true).0 == Change::RenamesOnly {
            assert_eq!(expected, actual, "{before}\n{after}");
            renamings += 1;
        }
    }
    assert!(renamings > 20, "{renamings}");
}

#[test]
fn functions_pair_by_name_in_any_order() {
    let function = |name: &str| format!(".type {name},@function\n{name}:\ns_endpgm\n");
    let [before, after] =
        [["a", "_Z1bi", "c"], ["d", "_Z1bi", "a"]].map(|names| names.map(function).concat());
    let functions = diff(&before, &after, &options("gfx900")).unwrap();
    let changes: Vec<_> =
        functions.iter().map(|function| (&*function.name, function.change)).collect();
    assert_eq!(
        changes,
        [("a", Change::Same), ("b(int)", Change::Same), ("c", Change::Lost), ("d", Change::Added)]
    );
}

#[test]
fn an_error_says_which_listing_it_is_in() {
    let error = diff("s_endpgm\n", "s_nop 0\ns_mov_b32 s999, 0\n", &options("gfx900")).unwrap_err();
    assert_eq!((error.input, error.line), (1, Some(2)));
}

#[test]
fn a_changed_branch_is_one_change() {
    let shape =
        "s_cmp_eq_u32 s0, 0|_|.L1:|s_sendmsg 1|s_cbranch_execz .L2|s_sendmsg 2|.L2:|s_endpgm";
    let with = |branch| code(&shape.replace("|_|", branch));
    let before = with("|s_cbranch_vccz .L1|");
    for branch in ["|s_cbranch_vccz .L2|", "|s_cbranch_scc0 .L1|", "|s_branch .L2|"] {
        let shown = diff(&before, &with(branch), &options("gfx900")).unwrap()[0].to_string();
        assert!(
            shown.contains(": 1 line changed;") || shown.contains(": 1 line changed\n"),
            "{shown}"
        );
    }
    assert_eq!(compare(&before, &with("|"), false), (Change::Changed, 1));
}
