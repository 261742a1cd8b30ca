//! Allocations, occupancy and the lives of values, each against a figure worked out by hand.

use serde_json::{Value, json};

use crate::{read, run_on};

fn measure(listing: &str) -> Value {
    run_on(listing, &["pressure", "-", "--annotate", "--format", "json"]).json()["functions"][0]
        .clone()
}

fn case(name: &str) -> String {
    read(format!("testdata/figures/{name}.s"))
}

/// A kernel that uses so many VGPRs, in a descriptor that reserves `reserved`.
fn kernel(processor: &str, used: u32, reserved: u32, workgroup_size: u32, lds: u32) -> String {
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{processor}\"
k:
ds_write_b32 v0, v{highest}
s_endpgm
.amdhsa_kernel k
.amdhsa_next_free_vgpr {reserved}
.amdhsa_next_free_sgpr 6
.amdhsa_group_segment_fixed_size {lds}
.end_amdhsa_kernel
.set k.num_vgpr, {used}
.amdgpu_metadata
amdhsa.kernels:
  - .name: k
    .max_flat_workgroup_size: {workgroup_size}
.end_amdgpu_metadata
",
        highest = used - 1
    )
}

#[test]
fn lds_is_allocated_in_granules() {
    let occupancy = &measure(&case("lds-granule"))["occupancy"];
    assert_eq!(occupancy["waves"], 2);
    assert_eq!(occupancy["to_gain_a_wave"]["lds_bytes"], 21_800 - 21_504);
}

#[test]
fn vgprs_may_lie_above_the_accum_offset_but_not_above_the_allocation() {
    let listing = case("above-accum-offset");
    let function = measure(&listing);
    assert_eq!((&function["vgpr"]["allocated"], &function["warnings"]), (&json!(72), &json!([])));
    assert_eq!(
        measure(&listing.replace("v70", "v72"))["warnings"],
        json!(["the kernel descriptor declares 72 VGPRs, but the code uses 73"])
    );
}

#[test]
fn sgprs_beyond_the_metadatas_count_are_allocated_only_if_they_cost_a_wave() {
    let allocated = |vgprs| {
        let listing = kernel("gfx900", vgprs, vgprs, 64, 0)
            .replace("next_free_sgpr 6", "next_free_sgpr 98")
            .replace("  - .name: k\n", "  - .name: k\n    .sgpr_count: 44\n");
        measure(&listing)["sgpr"]["allocated"].clone()
    };
    // Six of the 44 are `vcc` and the other extras.
    assert_eq!([allocated(62), allocated(8)], [38, 98]);
}

#[test]
fn padding_is_never_advised_away() {
    let verdict = |listing: String| {
        let occupancy = &measure(&listing)["occupancy"];
        json!([occupancy["waves"], occupancy["limited_by"], occupancy["to_gain_a_wave"]["vgprs"]])
    };
    assert_eq!(verdict(kernel("gfx1010", 10, 57, 64, 0)), json!([16, "workgroups", null]));
    assert_eq!(verdict(kernel("gfx900", 10, 65, 256, 20_000)), json!([3, "lds", 0]));
    // As `amdgpu-waves-per-eu` pads it.
    assert_eq!(verdict(kernel("gfx900", 10, 65, 256, 0)), json!([3, "vgpr", null]));
    assert_eq!(verdict(kernel("gfx900", 65, 65, 256, 0)), json!([3, "vgpr", 1]));
    assert_eq!(verdict(kernel("gfx900", 66, 84, 256, 0)), json!([3, "vgpr", 2]));

    assert_eq!(measure(&kernel("gfx1010", 10, 57, 64, 0))["vgpr"]["allocated"], 10);
    let said = run_on(&kernel("gfx900", 10, 65, 256, 0), &["pressure", "-"]).stdout;
    assert!(said.contains("limited by padding") && !said.contains("free"), "{said}");
}

/// The lines that define and last use a VGPR that is live at the peak.
fn life(listing: &str, register: &str) -> Value {
    let function = measure(listing);
    let values = function["vgpr"]["longest_lived"].as_array().unwrap();
    let value = values.iter().find(|value| value["register"] == register).unwrap();
    json!([value["defined"], value["last_used"]])
}

#[test]
fn a_write_in_another_arm_defines_nothing() {
    let listing = case("defined-in-another-arm");
    assert_eq!(life(&listing, "v1"), json!([3, 12]));
    // Once that arm runs on into the peak, it does.
    assert_eq!(life(&listing.replacen("s_endpgm", "s_nop 0", 1), "v1"), json!([6, 12]));
}

#[test]
fn a_read_in_another_arm_is_no_use() {
    let listing = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"
        v_mov_b32 v1, 1
        s_cbranch_scc1 .Lelse
        ds_read_b64 v[2:3], v0
        ds_write_b32 v0, v1
        s_endpgm
        .Lelse:
        ds_write_b32 v0, v1
        s_endpgm";
    assert_eq!(life(listing, "v1"), json!([2, 5]));
    assert_eq!(life(&listing.replacen("s_endpgm", "s_nop 0", 1), "v1"), json!([2, 8]));
}

#[test]
fn blocks_may_come_in_any_order() {
    let listing = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"
        s_branch .Lfirst
        .Lthird:
        ds_write_b32 v0, v1
        s_endpgm
        .Lsecond:
        ds_read_b64 v[2:3], v0
        s_branch .Lthird
        .Lfirst:
        v_mov_b32 v1, 1
        ds_write_b32 v0, v1
        s_branch .Lsecond";
    assert_eq!(life(listing, "v1"), json!([10, 4]));
    assert_eq!(life(listing, "v0"), json!([null, 4]));
}
