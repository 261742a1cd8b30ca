//! Very large functions.

use std::process::Command;

use crate::write;

/// A function of about so many lines, in small loops and branches, with random operands.
pub fn listing(lines: usize, seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut text = String::from("large:\n");
    for block in 0..lines / 25 {
        text += &format!(".L{block}:\ns_and_saveexec_b64 s[40:41], vcc\n");
        for _ in 0..21 {
            let [a, b, c] = [(); 3].map(|()| rng.u32(..32));
            text += &match rng.u32(..8) {
                0 => format!("s_mov_b32 s{a}, s{b}\n"),
                1 => format!("s_add_u32 s{a}, s{b}, s{c}\n"),
                2 => format!("s_mul_i32 s{a}, s{b}, {c}\n"),
                3 => format!("v_xor_b32_e32 v{a}, s{b}, v{c}\n"),
                4 => format!("v_add_u32_e32 v{a}, v{b}, v{c}\n"),
                5 => format!("v_mul_lo_u32 v{a}, v{b}, v{c}\n"),
                6 => format!("v_sub_f32_e32 v{a}, v{b}, v{c}\n"),
                _ => format!("ds_write_b32 v{a}, v{b}\n"),
            };
        }
        text += &format!("s_or_b64 exec, exec, s[40:41]\ns_cbranch_scc1 .L{block}\n");
    }
    text + "s_endpgm\n"
}

/// The CPU seconds of a run, which other load on the machine hardly changes.
fn cost(args: &[&str], status: i32) -> f64 {
    let script = "TIMEFORMAT='%U %S'; time \"$@\" --mcpu gfx900 >/dev/null 2>&1";
    let output = Command::new("bash")
        .args(["-c", script, "-", env!("CARGO_BIN_EXE_gcnpeep")])
        .args(args)
        .env("LC_ALL", "C")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(status), "{args:?}");
    String::from_utf8(output.stderr).unwrap().split_whitespace().map(|seconds| seconds.parse::<f64>().unwrap()).sum()
}

#[test]
#[ignore = "needs a release build"]
fn diffing_two_huge_listings_costs_at_most_three_times_optimizing_one() {
    let folder = tempfile::tempdir().unwrap();
    let text = listing(500_000, 1);
    let before = write(&folder, "before.s", &text);
    let near = write(&folder, "near.s", &text.replace("s_mov_b32 s1, s2\n", "").replace(" v7,", " v8,"));
    let far = write(&folder, "far.s", &listing(500_000, 2));
    let budget = 3.0 * cost(&["opt", &before], 0);
    for args in [&[&*near][..], &[&far], &[&far, "--ignore-renames"]] {
        let cost = cost(&[&["diff", &before], args].concat(), 1);
        assert!(cost <= budget, "{args:?}: {cost} s, against {budget} s");
    }
}
