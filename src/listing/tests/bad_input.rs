//! Input that is wrong, too large or damaged.

use super::*;
use crate::verify::verify;

#[test]
fn bad_input_is_refused_with_its_line() {
    let cases = [
        (".text\nmain:\n  pushq %rbp\n  retq", 3, "not AMD GPU assembly"),
        ("s_nop 0\n\x7fELF\0", 2, "binary"),
        ("s_nop 0\rs_nop 0\r", 1, "carriage return"),
        ("s_nop 0\ns_branch .Lnowhere", 2, "`.Lnowhere`, which is not defined"),
        (".La:\ns_nop 0\n.La:", 3, "defined twice"),
        ("s_nop 0\ns_mov_b32 s200, 0", 2, "s200"),
        ("s_nop 0\n.amdhsa_kernel f\n.amdhsa_next", 2, "cut off"),
        ("s_nop 0\n;;#ASMSTART\ns_nop 0", 2, "cut off"),
        ("s_nop 0 /* and", 1, "cut off"),
        (".rept 2\ns_nop 0", 1, "cut off"),
        (
            "# __CLANG_OFFLOAD_BUNDLE____START__ hip-amdgcn-amd-amdhsa--gfx900\ns_nop 0",
            1,
            "cut off",
        ),
        (".type f,@function\nf: ; @f\n; %bb.0:\ns_nop 0\ns_mov_b32 s0,", 5, ""),
        ("s_nop 0\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"", 2, "contradicts"),
        ("s_nop 0\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx9999\"", 2, "not a known processor"),
    ];
    for (text, line, message) in cases {
        let error =
            bodies(text, &mcpu("gfx900")).err().unwrap_or_else(|| panic!("{text} was accepted"));
        assert!(error.line == Some(line) && error.message.contains(message), "{text}: {error}");
    }
    assert!(bodies("s_nop 0", &Options::default()).err().unwrap().message.contains("--mcpu"));
    assert_eq!(
        bodies("s_nop 0\nf:  s_mov_b32 s200, 0", &mcpu("gfx900")).err().unwrap().column,
        Some(14)
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    let cases = [
        format!("; {}", "x".repeat(16 << 20)),
        format!("s_mov_b32 s0, {}1", "1+".repeat(40_000)),
        format!("s_mov_b32 s0, {}1", "(".repeat(65)),
        format!(".set x, {}1", "(".repeat(65)),
        ".if 1\n".repeat(65),
        ".macro m\n".repeat(65),
        ".pushsection .data\n".repeat(65),
        (0..300).map(|prefix| format!("; P{prefix}: s_nop 0\n")).collect(),
    ];
    for text in cases {
        assert!(
            bodies(&text, &mcpu("gfx900")).err().unwrap().message.contains("over the limit"),
            "{}",
            &text[..20]
        );
    }
}

#[test]
fn damaged_listings_are_read_or_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for (text, options) in super::dialects::samples() {
        for _ in 0..40 {
            let mut bytes = text.clone().into_bytes();
            for _ in 0..3 {
                let (at, length) = (random.usize(..bytes.len()), random.usize(..40));
                let piece: Vec<_> =
                    bytes.iter().copied().skip(random.usize(..bytes.len())).take(length).collect();
                bytes.splice(at..bytes.len().min(at + random.usize(..40)), piece);
            }
            let damaged = String::from_utf8_lossy(&bytes);
            match bodies(&damaged, &options) {
                Ok(_) => {
                    assert_eq!(verify(&damaged, &damaged, &options), Ok(vec![]), "{damaged}");
                    accepted += 1;
                }
                Err(error) => {
                    let is_inside = |line| line as usize <= damaged.lines().count();
                    assert!(error.line.is_none_or(is_inside), "{error}: {damaged}");
                }
            }
        }
    }
    assert!(accepted > 100);
}
