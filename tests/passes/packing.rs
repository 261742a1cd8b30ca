//! Renaming that gains a wave, and what `pressure` foretells of it.

use gcnpeep::{Options, pressure};
use serde_json::{Value, json};

use crate::{assert_accepted, optimize};

fn waves(text: &str) -> u32 {
    pressure(text, &Options::default()).unwrap()[0].occupancy.waves
}

/// A kernel with 60 values live at once, in two of every three registers from `s2` to `s90`.
fn scattered(processor: &str) -> String {
    let units: Vec<_> = (2..=90).filter(|unit| unit % 3 != 1).collect();
    let mut text = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{processor}\"\n.text\n.globl k\n.type k,@function\nk:\n"
    );
    text.extend(units.iter().map(|unit| format!("s_mul_i32 s{unit}, s0, {}\n", 1001 + 2 * unit)));
    text.extend(units.iter().map(|unit| format!("v_xor_b32 v0, s{unit}, v0\n")));
    text += "ds_write_b32 v0, v0\ns_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel k\n";
    text + ".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 91\n.end_amdhsa_kernel\n"
}

#[test]
fn packing_gains_a_wave_and_happens_only_then() {
    let text = scattered("gfx900");
    assert_eq!([waves(&text), waves(&optimize(&text, &Options::default()).text)], [6, 8]);

    let mut options = Options::default();
    (options.passes, options.wavefront_size) = (Some(vec!["pack".into()]), Some(32));
    let roomy = scattered("gfx1030");
    assert_eq!(optimize(&roomy, &options).text, roomy);
}

#[test]
#[ignore = "needs LLVM 22 and ../shared"]
fn the_assembled_descriptor_shows_the_gain() {
    use object::{Object, ObjectSection};
    let text = scattered("gfx900");
    let result = optimize(&text, &Options::default()).text;
    let blocks = [&text, &result].map(|text| {
        let mut assembler = assert_cmd::Command::new("llvm-mc-22");
        let output = assembler
            .args(["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=obj"])
            .write_stdin(text.as_str())
            .unwrap();
        let file = object::File::parse(&*output.stdout).unwrap();
        let descriptor = file.section_by_name(".rodata").unwrap().data().unwrap();
        // Bits 9 to 6 of COMPUTE_PGM_RSRC1, in blocks of 8 SGPRs.
        (u16::from_le_bytes([descriptor[48], descriptor[49]]) >> 6 & 15) + 1
    });
    assert_eq!(blocks, [13, 10]);
    ["same-behaviour", "no-new-hazards"]
        .iter()
        .for_each(|referee| assert_accepted(referee, &text, &result, &[]));
}

/// A kernel for gfx90a that loads a pair into `v[64:65]`, one granule above eight waves.
fn with_a_high_pair(reader: &str) -> String {
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a\"
.text
.type k,@function
k:
global_load_dwordx2 v[64:65], v0, s[0:1]
s_waitcnt vmcnt(0)
{reader}
global_store_dword v0, v2, s[0:1]
s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_next_free_vgpr 66
.amdhsa_next_free_sgpr 2
.amdhsa_accum_offset 68
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.end_amdhsa_kernel
"
    )
}

fn slack(text: &str) -> Value {
    serde_json::to_value(&pressure(text, &Options::default()).unwrap()[0]).unwrap()["slack"].take()
}

#[test]
fn a_vector_tuple_moves_down_and_the_descriptor_follows() {
    let text = with_a_high_pair("v_mul_f32 v2, v64, v65");
    assert_eq!(slack(&text), json!({"closed_by_opt": true}));
    let result = optimize(&text, &Options::default());
    assert_eq!([waves(&text), waves(&result.text)], [7, 8]);
    assert_eq!(result.functions[0].waves.map(|it| [it.before, it.after]), Some([7, 8]));
    assert!(!result.text.contains("accum_offset 68"), "{}", result.text);
    assert_eq!(slack(&result.text), Value::Null);
}

#[test]
fn a_register_whose_idle_lanes_are_read_stays() {
    let text = with_a_high_pair("v_mov_b32_dpp v2, v65 row_shr:1 row_mask:0xf bank_mask:0xf");
    assert_eq!(slack(&text), json!({"closed_by_opt": false}));
    assert_eq!(optimize(&text, &Options::default()).text, text);
}
