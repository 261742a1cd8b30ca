//! Each integer scalar instruction on corner values. The optimizer works out the result and SCC,
//! and the referee, which has its own model of them, runs both versions.

use gcnpeep::Options;

use crate::{assert_accepted, optimize};

/// Operands, and the instructions that take them. `K` is a 16-bit immediate.
const FORMS: [(&str, &str); 11] = [
    (
        "s8, s0, s2",
        "add_u32 addc_u32 sub_u32 subb_u32 add_i32 sub_i32 mul_i32 mul_hi_u32 mul_hi_i32 absdiff_i32 min_u32 min_i32 \
         and_b32 or_b32 xor_b32 nand_b32 nor_b32 xnor_b32 andn2_b32 orn2_b32 lshl_b32 lshr_b32 ashr_i32 bfm_b32 bfe_u32 \
         bfe_i32 cselect_b32 lshl1_add_u32 lshl4_add_u32 pack_ll_b32_b16 pack_lh_b32_b16 pack_hh_b32_b16",
    ),
    (
        "s8, s0",
        "not_b32 abs_i32 brev_b32 wqm_b32 quadmask_b32 bcnt0_i32_b32 bcnt1_i32_b32 ff0_i32_b32 ff1_i32_b32 flbit_i32_b32 \
         flbit_i32 sext_i32_i8 sext_i32_i16 bitset0_b32 bitset1_b32 cmov_b32",
    ),
    ("s8, K", "addk_i32 mulk_i32 cmovk_i32 cmpk_lt_i32 cmpk_ge_u32 cmpk_eq_i32"),
    (
        "s8, s[0:1]",
        "bcnt0_i32_b64 bcnt1_i32_b64 ff0_i32_b64 ff1_i32_b64 flbit_i32_b64 flbit_i32_i64",
    ),
    ("s[8:9], s[0:1]", "not_b64 brev_b64 wqm_b64 quadmask_b64 cmov_b64"),
    ("s[8:9], s[0:1], s[2:3]", "and_b64 nor_b64 xnor_b64 andn2_b64 orn2_b64 cselect_b64"),
    ("s[8:9], s[0:1], s2", "lshl_b64 lshr_b64 ashr_i64 bfe_u64 bfe_i64"),
    ("s[8:9], s0", "bitset0_b64 bitset1_b64 bitreplicate_b64_b32"),
    (
        "s0, s2",
        "cmp_eq_u32 cmp_lg_i32 cmp_lt_u32 cmp_le_i32 cmp_gt_i32 cmp_ge_u32 bitcmp0_b32 bitcmp1_b32",
    ),
    ("s[0:1], s[2:3]", "cmp_eq_u64 cmp_lg_u64"),
    ("s[0:1], s2", "bitcmp0_b64 bitcmp1_b64"),
];

const CORNERS: [u32; 12] =
    [0, 1, 31, 32, 45, 0x8_0004, 0x21_001f, 0x7fff_ffff, 0x8000_0000, 0xffff_8001, !0, 0x1234_5678];

/// The listing, and the same with every instruction above worked out.
fn folded() -> (String, String) {
    let mut random = fastrand::Rng::with_seed(3);
    let mut text = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n".to_owned();
    for (operands, name) in
        FORMS.iter().flat_map(|form| form.1.split_whitespace().map(|name| (form.0, name)))
    {
        text += &format!("{name}:\n");
        for _ in 0..12 {
            let mut corner = || CORNERS[random.usize(..CORNERS.len())];
            text.extend(
                [0, 1, 2, 3, 8, 9].map(|unit| format!("s_mov_b32 s{unit}, {:#x}\n", corner())),
            );
            text += &format!("s_cmp_eq_u32 0, {}\n", corner() & 1);
            text += &format!(
                "s_{name} {}\n",
                operands.replace('K', &format!("{:#x}", corner() as u16))
            );
            text +=
                "s_cselect_b32 s10, 1, 0\nv_mov_b32 v2, s8\nv_mov_b32 v3, s9\nv_mov_b32 v4, s10\n";
            text += "global_store_dwordx3 v[0:1], v[2:4], off\ns_nop 7\n";
        }
        text += "s_endpgm\n";
    }
    let result = optimize(&text, &Options::default()).text;
    (text, result)
}

#[test]
fn the_scc_of_each_instruction_on_constants_is_worked_out() {
    let (_, result) = folded();
    let reads_scc =
        result.lines().filter(|line| line.starts_with("s_cselect_b32") && line.ends_with(", 1, 0"));
    assert_eq!(reads_scc.collect::<Vec<_>>(), [""; 0]);
}

#[test]
#[ignore = "needs LLVM 22 and ../shared"]
fn the_referee_gets_the_same_results() {
    let (text, result) = folded();
    assert_accepted("same-behaviour", &text, &result, &["--runs".into(), "2".into()]);
}
