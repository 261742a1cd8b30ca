use std::process::Command;

use super::{Fragment, retarget};
use crate::isa::Target;
use crate::{Error, Options, hazard};

const PRODUCT: &str = "\
s_mul_i32 s1, s1, s2
s_mul_i32 s3, s0, s3
s_mul_hi_u32 s4, s0, s2
s_add_i32 s3, s4, s3
s_mul_i32 s0, s0, s2
s_add_i32 s1, s3, s1
";

const LOOP: &str = "\
; Adds up the bits.
\ts_movk_i32 s6, 0x8000
.Lagain:
\ts_ff1_i32_b32 s2, s0 ; lowest
\ts_bitset0_b32 s0, s2
\ts_add_u32 s4, s4, s2
\ts_addc_u32 s5, s5, 0.15915494
\ts_andn2_b32 s7, s0, s6
\ts_cbranch_scc1 .Lagain
";

fn options(processor: &str, live_out: Option<&str>) -> Options {
    Options {
        mcpu: Some(processor.into()),
        live_out: live_out.map(String::from),
        ..Options::default()
    }
}

fn write(text: &str, from: &str, to: &str) -> Result<String, Error> {
    retarget(text, &options(from, None), to).map(|result| result.text)
}

#[test]
fn code_takes_the_new_spellings_and_comes_back() {
    let new = write(LOOP, "gfx900", "gfx1250").unwrap();
    let renamed =
        [("ff1", "ctz"), ("add_u32", "add_co_u32"), ("addc", "add_co_ci"), ("andn2", "and_not1")];
    assert_eq!(
        new,
        renamed.iter().fold(LOOP.to_owned(), |text, (old, new)| text.replace(old, new))
    );
    assert_eq!(write(&new, "gfx1250", "gfx900").unwrap(), LOOP);
    assert_eq!(write(LOOP, "gfx900", "gfx700").unwrap(), LOOP.replace("0.15915494", "0x3e22f983"));
}

#[test]
fn a_wide_product_becomes_one_instruction() {
    let result = retarget(PRODUCT, &options("gfx900", Some("s0-s1")), "gfx1250").unwrap();
    assert_eq!(result.text, "s_mul_u64 s[0:1], s[0:1], s[2:3]\n");
    let outcome = &result.functions[0];
    assert_eq!(
        (&*outcome.target, outcome.before.instructions, outcome.after.instructions),
        ("gfx1250", 6, 1)
    );
}

#[test]
fn the_result_is_padded_for_any_surroundings() {
    let hazards = |text: &str| {
        let text = format!("s_wait_alu 0\n{text}");
        let fragment = Fragment::read(&text, &options("gfx1200", None)).unwrap();
        let all = hazard::scan(&fragment.body.insts, fragment.function.target, false);
        Vec::from_iter(all.into_iter().filter(|hazard| hazard.rule == hazard::Rule::SgprPair))
    };
    assert!(!hazards(LOOP).is_empty());
    let padded = write(LOOP, "gfx900", "gfx1200").unwrap();
    assert_eq!(hazards(&padded), [], "{padded}");
    assert_eq!(
        write("s_mov_b32 m0, s0\n", "gfx1100", "gfx900").unwrap(),
        "s_mov_b32 m0, s0\ns_nop 0\n"
    );
}

#[test]
fn a_hint_is_dropped_where_there_is_none() {
    let text = "s_mul_i32 s0, s0, s1\ns_delay_alu instid0(SALU_CYCLE_1)\ns_mul_i32 s0, s0, s2\n";
    assert_eq!(
        write(text, "gfx1100", "gfx1030").unwrap(),
        "s_mul_i32 s0, s0, s1\ns_mul_i32 s0, s0, s2\n"
    );
    assert_eq!(write(text, "gfx1100", "gfx1151").unwrap(), text);
}

#[test]
fn what_would_change_is_refused_with_its_line() {
    let cases = [
        ("gfx900", "gfx803", "s_mul_hi_u32 s0, s1, s2", "no such instruction"),
        ("gfx900", "gfx1200", "s_cmpk_eq_u32 s0, 5", "no such instruction"),
        ("gfx1030", "gfx900", "s_add_u32 null, s1, s2", "no such instruction or operand"),
        ("gfx1250", "gfx1200", "s_mov_b64 s[0:1], 0x100000000", "no such instruction or operand"),
        ("gfx900", "gfx1250", "s_mov_b64 s[0:1], -17", "not known"),
        ("gfx1030", "gfx900", "s_mov_b32 s102, 0", "s102 is missing"),
        ("gfx900", "gfx1030", "s_mov_b32 flat_scratch_lo, 0", "flat_scratch_lo is missing"),
        ("gfx1200", "gfx1100", "s_mov_b32 s0, ttmp9", "ttmp9 is missing or has another purpose"),
        ("gfx900", "gfx1250", "s_mov_b64 exec, s[0:1]", "a mask of 64 lanes"),
        ("gfx1151", "gfx1200", "s_max_f32 s0, s1, s2", "NaN"),
        ("gfx900", "gfx1100", "s_waitcnt lgkmcnt(0)", "waited for"),
        ("gfx900", "gfx1100", "s_setpc_b64 s[30:31]", "convention"),
        ("gfx900", "gfx1100", "s_load_dword s0, s[0:1], 0", "only scalar arithmetic"),
        ("gfx900", "gfx1100", "v_mov_b32 v0, s0", "only scalar arithmetic"),
        ("gfx900", "gfx1100", "s_frobnicate", "unknown"),
    ];
    for (from, to, line, why) in cases {
        let error = write(&format!("s_mov_b32 s8, 1\n{line}\n"), from, to).unwrap_err();
        assert!(error.line == Some(2) && error.message.contains(why), "{line}: {error}");
    }
    let stated = format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n{PRODUCT}");
    assert!(write(&stated, "gfx900", "gfx1100").unwrap_err().message.contains("states its target"));
    assert!(
        write(PRODUCT, "gfx900", "gfx2").unwrap_err().message.contains("not a known processor")
    );
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_result_assembles_on_every_generation() {
    let mut targets = Target::all();
    targets.dedup_by_key(|target| target.generation);
    for (to, (text, live_out)) in
        targets.iter().flat_map(|to| [(LOOP, None), (PRODUCT, Some("s0-s1"))].map(|it| (to, it)))
    {
        let result = retarget(text, &options("gfx900", live_out), to.name);
        if text == PRODUCT && to.generation < crate::isa::Generation::Gfx9 {
            assert_eq!(result.unwrap_err().line, Some(3));
            continue;
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, result.unwrap().text).unwrap();
        let mut assembler = Command::new("llvm-mc-22");
        let output =
            assembler.args(["-triple=amdgcn", "-mcpu", to.name]).arg(file.path()).output().unwrap();
        assert!(
            output.status.success(),
            "{}: {}",
            to.name,
            String::from_utf8_lossy(&output.stderr)
        );
    }
}
