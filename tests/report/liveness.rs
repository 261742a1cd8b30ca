//! The rules of pressure. Each line of a case ends in the count that is expected there.

use crate::run_on;

#[track_caller]
fn check_with(file: &str, flags: &[&str], listing: &str) {
    let report =
        run_on(listing, &[&["pressure", "-", "--annotate", "--format", "json"], flags].concat())
            .json();
    let rows = report["functions"][0]["listing"].as_array().unwrap();
    let count_at =
        |line: usize| rows.iter().find(|row| row["line"] == line).map(|row| row[file].to_string());
    let mut checked = 0;
    for (line, text) in (1..).zip(listing.lines()) {
        if let Some((_, expected)) = text.rsplit_once("; ") {
            assert_eq!(count_at(line).as_deref(), Some(expected), "line {line}: {text}");
            checked += 1;
        }
    }
    assert!(checked > 0);
}

#[track_caller]
fn check(file: &str, listing: &str) {
    check_with(file, &["--mcpu", "gfx90a"], listing);
}

#[test]
fn pressure_is_the_larger_of_before_and_after_without_special_registers() {
    check(
        "sgpr",
        "s_add_u32 s0, s0, s1                ; 2
         s_mov_b64 vcc, exec                 ; 1
         s_mov_b64 s[4:5], vcc               ; 3
         s_mov_b32 m0, s0                    ; 1
         s_endpgm                            ; 0",
    );
}

#[test]
fn tied_and_partial_writes_read_their_destination() {
    for write in ["v_fmac_f32 v1, s0, v0", "v_writelane_b32 v1, s0, 3", "ds_read_u16_d16_hi v1, v0"]
    {
        check(
            "vgpr",
            &format!("v_mov_b32 v1, 0\ns_nop 0 ; 2\n{write}\nds_write_b32 v0, v1\ns_endpgm"),
        );
    }
    check("vgpr", "v_mov_b32 v1, 0\ns_nop 0 ; 1\nv_mov_b32 v1, s0\nds_write_b32 v0, v1\ns_endpgm");
    check("sgpr", "s_mov_b32 s1, 0\ns_nop 0 ; 1\ns_cmov_b32 s1, 1\ns_mov_b32 m0, s1\ns_endpgm");
}

#[test]
fn a_value_is_live_all_round_a_loop() {
    check(
        "sgpr",
        "s_mov_b32 s0, 5        ; 1
         s_mov_b32 s1, 0        ; 2
         .L1:
         s_add_u32 s1, s1, s0   ; 2
         s_cmp_eq_u32 s1, 50    ; 2
         s_cbranch_scc0 .L1     ; 2
         s_endpgm               ; 0",
    );
}

#[test]
fn a_write_under_a_narrower_exec_does_not_end_a_life() {
    let pairs = [
        ("s_and_saveexec_b64 s[0:1], vcc", "s_or_b64 exec, exec, s[0:1]"),
        ("s_mov_b64 s[0:1], exec\nv_cmpx_eq_u32 vcc, s4, v0", "s_mov_b64 exec, s[0:1]"),
        ("s_mov_b64 exec, 1", "s_mov_b64 exec, -1"),
        (
            "s_and_saveexec_b64 s[0:1], vcc\ns_and_saveexec_b64 s[2:3], s[4:5]",
            "s_or_b64 exec, exec, s[0:1]",
        ),
    ];
    for (narrow, restore) in pairs {
        let body = "s_nop 0 ; 2\nv_mov_b32 v1, 1";
        let listing = format!(
            "v_mov_b32 v1, 0\ns_nop 0 ; 2\n{narrow}\n{body}\n{restore}\nds_write_b32 v0, v1\ns_endpgm"
        );
        check("vgpr", &listing);
    }
}

#[test]
fn a_write_ends_a_life_that_no_waiting_lane_needs() {
    check(
        "vgpr",
        "s_and_saveexec_b64 s[0:1], vcc
         v_mov_b32 v1, 1                 ; 2
         ds_write_b32 v0, v1             ; 2
         s_nop 0                         ; 1
         v_mov_b32 v1, 2                 ; 2
         ds_write_b32 v0, v1             ; 2
         s_or_b64 exec, exec, s[0:1]     ; 0
         s_endpgm",
    );
}

#[test]
fn a_register_first_written_in_a_branch_is_not_live_from_the_entry() {
    check(
        "vgpr",
        "s_nop 0                         ; 1
         s_and_saveexec_b64 s[0:1], vcc  ; 1
         s_cbranch_execz .L1             ; 1
         v_mov_b32 v1, 1                 ; 2
         .L1:
         s_or_b64 exec, exec, s[0:1]     ; 2
         ds_write_b32 v0, v1             ; 2
         s_endpgm",
    );
}

#[test]
fn both_arms_of_an_if_end_a_life_together() {
    check(
        "vgpr",
        "ds_write_b32 v0, v1                  ; 2
         s_and_saveexec_b64 s[0:1], vcc       ; 1
         s_xor_b64 s[0:1], exec, s[0:1]       ; 1
         s_cbranch_execz .L1                  ; 1
         v_mov_b32 v1, 1                      ; 2
         .L1:
         s_andn2_saveexec_b64 s[0:1], s[0:1]  ; 2
         s_nop 0                              ; 2
         v_mov_b32 v1, 2                      ; 2
         s_or_b64 exec, exec, s[0:1]          ; 2
         ds_write_b32 v0, v1                  ; 2
         s_endpgm",
    );
}

#[test]
fn lanes_that_have_left_a_loop_keep_their_values() {
    check(
        "vgpr",
        "s_mov_b64 s[0:1], 0                ; 1
         .L1:
         s_nop 0                            ; 2
         ds_read_b32 v1, v0                 ; 2
         v_cmp_eq_u32 vcc, 0, v1
         s_or_b64 s[0:1], vcc, s[0:1]
         s_andn2_b64 exec, exec, s[0:1]
         s_cbranch_execnz .L1
         s_or_b64 exec, exec, s[0:1]
         ds_write_b32 v0, v1
         s_endpgm",
    );
}

#[test]
fn a_call_reads_its_arguments_and_may_give_results() {
    check(
        "vgpr",
        "v_mov_b32 v9, 7                   ; 1
         v_mov_b32 v40, v9                 ; 1
         v_mov_b32 v0, 1                   ; 2
         v_mov_b32 v1, v0                  ; 3
         s_swappc_b64 s[30:31], s[16:17]   ; 3
         ds_write_b32 v40, v2              ; 2
         s_endpgm",
    );
}

#[test]
fn a_return_reads_results_and_what_is_given_back() {
    let listing = |counts: [u32; 5]| {
        let code = [
            "s_mov_b32 s4, s34",
            "v_add_u32 v7, s32, v0",
            "s_mov_b32 s34, s4",
            "v_mov_b32 v0, v7",
            "s_setpc_b64 s[30:31]",
        ];
        code.iter()
            .zip(counts)
            .map(|(line, count)| format!("{line} ; {count}\n"))
            .collect::<String>()
    };
    check("sgpr", &listing([4, 4, 4, 4, 4]));
    check("vgpr", &listing([1, 1, 1, 1, 1]));
}

#[test]
fn a_fragment_ends_with_what_is_unread_or_listed() {
    let listing = |count: u32| format!("s_mov_b32 s0, 1\ns_add_u32 s1, s0, 1\ns_nop 0 ; {count}");
    check("sgpr", &listing(1));
    check_with("sgpr", &["--mcpu", "gfx900", "--live-out", "s0-s7"], &listing(2));
}

#[test]
fn an_unknown_instruction_reads_what_it_names() {
    check(
        "vgpr",
        "ds_read_b64 v[2:3], v0\nds_write_b64 v0, v[2:3]\ns_nop 0 ; 2\nv_future_f64 v[4:5], -v[2:3]\ns_endpgm",
    );
}

#[test]
fn inline_assembly_counts() {
    check(
        "vgpr",
        "v_mov_b32 v1, 0\ns_nop 0 ; 2\n;;#ASMSTART\nds_write_b32 v0, v1 ; 2\n;;#ASMEND\ns_nop 0 ; 0\ns_endpgm",
    );
}

#[test]
fn tuples_count_across_banks_and_files() {
    let load = "ds_read_b128 v[126:129], v0\nds_read_b64 a[0:1], v0\n";
    let store = "ds_write_b128 v0, v[126:129]\nds_write_b64 v0, a[0:1]\ns_endpgm";
    check("vgpr", &format!("{load}s_nop 0 ; 5\n{store}"));
    check("agpr", &format!("{load}s_nop 0 ; 2\n{store}"));
}
