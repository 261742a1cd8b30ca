//! Statements and edits, with no need of LLVM.

use std::collections::{BTreeSet, HashMap};

use super::{Cursor, implied_lanes, parse_any, parse_inst, parse_reg, plain, print_inst};
use crate::isa::{Class, Inst, Marks, Table, Target, UnitSet, Value};

fn target(name: &str) -> Target {
    let (name, lanes) =
        name.split_once('/').map_or((name, None), |(name, lanes)| (name, lanes.parse().ok()));
    let target = Target::named(name).unwrap();
    Target { lanes: lanes.unwrap_or(target.lanes), ..target }
}

/// The rows of a table whose columns are set apart by ` ~ `, the first being a target.
fn rows<const N: usize>(table: &str) -> impl Iterator<Item = (Target, [&str; N])> {
    table.lines().filter(|line| !line.trim().is_empty()).map(|line| {
        let columns: Vec<_> = line.split(" ~").map(str::trim).collect();
        (target(columns[0]), columns[1..].try_into().unwrap())
    })
}

fn parse(text: &str, target: Target) -> Inst {
    parse_inst(text, target, 0).unwrap_or_else(|fault| panic!("{text}: {fault:?}"))
}

fn value(text: &str, target: Target) -> Value {
    match text.strip_prefix("0x") {
        Some(digits) => Value::constant(u64::from_str_radix(digits, 16).unwrap()),
        None if text == "null" => Value::Null,
        None => Value::Reg(parse_reg(text, target).unwrap()),
    }
}

#[test]
fn every_spelling_reads_as_the_usual_one() {
    for (target, [written, usual]) in rows(include_str!("../../testdata/statements/spellings.txt"))
    {
        let (inst, same) = (parse(written, target), parse(usual, target));
        assert_ne!(inst.class(), Class::Unknown, "{written}");
        assert_eq!(print_inst(&inst, target), usual);
        assert_eq!(
            (&inst.operands, &inst.texts, inst.size),
            (&same.operands, &same.texts, same.size),
            "{written}"
        );
    }
}

#[test]
fn scalar_roles_include_what_the_text_does_not_show() {
    for (target, [text, reads, writes]) in rows(include_str!("../../testdata/statements/roles.txt"))
    {
        let inst = parse(text, target);
        let units = |names: &str| {
            names
                .split_whitespace()
                .flat_map(|name| parse_reg(name, target).unwrap().units())
                .collect::<UnitSet>()
        };
        assert_eq!((inst.reads, inst.writes), (units(reads), units(writes)), "{text}");
    }
}

#[test]
fn constants_are_what_the_hardware_sees() {
    for (target, [text, bits, size]) in
        rows(include_str!("../../testdata/statements/constants.txt"))
    {
        let inst = parse(text, target);
        let constant = inst.operands.iter().find(|operand| operand.reg().is_none()).unwrap();
        let seen = constant.value.bits().map_or("text".into(), |bits| format!("{bits:#x}"));
        assert_eq!((&*seen, &*inst.size.to_string()), (bits, size), "{text}");
    }
}

#[test]
fn bad_statements_are_faults_and_strange_ones_unknown() {
    for (target, [text, expected]) in rows(include_str!("../../testdata/statements/faults.txt")) {
        match parse_inst(text, target, 0) {
            Ok(inst) => {
                assert_eq!(expected, "unknown", "{text}");
                assert_eq!(
                    (inst.class(), inst.reads, inst.writes),
                    (Class::Unknown, UnitSet::ALL, UnitSet::ALL),
                    "{text}"
                );
            }
            Err(fault) => {
                assert_eq!(format!("{}: {}", fault.offset, fault.message), expected, "{text}")
            }
        }
    }
}

#[test]
fn an_edit_is_made_only_if_it_is_legal() {
    for (target, [text, change, expected]) in
        rows(include_str!("../../testdata/statements/edits.txt"))
    {
        let (index, new) = change.split_once('=').unwrap();
        let inst = Inst { origin: 7, line: 9, ..parse(text, target) };
        let edited = inst.with(target, &[(index.parse().unwrap(), value(new, target))]);
        assert_eq!(
            edited.as_ref().map_or("refused".into(), |inst| print_inst(inst, target)),
            expected,
            "{text}"
        );
        if let Some(inst) = edited {
            let same = parse(expected, target);
            assert_eq!(
                (inst.reads, inst.writes, inst.size),
                (same.reads, same.writes, same.size),
                "{expected}"
            );
            assert_eq!((inst.origin, inst.line, inst.marks), (7, 9, Marks::EDITED));
        }
    }
}

#[test]
fn a_new_instruction_has_the_targets_spelling_and_shortest_form() {
    let table = "
        gfx700 ~ v_add_co_u32 v0 vcc s1 v2 ~ v_add_i32_e32 v0, vcc, s1, v2
        gfx803 ~ v_add_co_u32 v0 s[2:3] s1 v2 ~ v_add_u32_e64 v0, s[2:3], s1, v2
        gfx803 ~ v_add_u32 v0 s1 v2 ~ refused
        gfx1030 ~ v_add_u32 v0 s1 v2 ~ v_add_nc_u32_e32 v0, s1, v2
        gfx1030 ~ v_addc_co_u32 v0 vcc_lo v1 v2 vcc_lo ~ v_add_co_ci_u32_e32 v0, vcc_lo, v1, v2, vcc_lo
        gfx1200 ~ s_addc_u32 s0 s1 0x0 ~ s_add_co_ci_u32 s0, s1, 0
        gfx1200 ~ v_mad_u64_u32 v[0:1] null s1 s2 0x0 ~ v_mad_co_u64_u32 v[0:1], null, s1, s2, 0
        gfx1100 ~ v_mad_u64_u32 v[0:1] null v2 v3 v[0:1] ~ refused
        gfx1150 ~ v_mad_u64_u32 v[0:1] null v2 v3 v[0:1] ~ v_mad_u64_u32 v[0:1], null, v2, v3, v[0:1]
        gfx942 ~ v_lshl_add_u64 v[0:1] v[2:3] 0x4 v[4:5] ~ v_lshl_add_u64 v[0:1], v[2:3], 4, v[4:5]
        gfx942 ~ v_lshl_add_u64 v[0:1] v[2:3] 0x5 v[4:5] ~ refused
        gfx1100 ~ s_mul_u64 s[0:1] s[2:3] s[4:5] ~ refused
        gfx900 ~ s_movk_i32 s0 0xffff8000 ~ s_movk_i32 s0, 0x8000
        gfx900 ~ s_movk_i32 s0 0x8000 ~ refused
        gfx900 ~ s_mov_b32 scc s0 ~ refused
        gfx1100 ~ s_delay_alu 0x91 ~ s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)";
    for (target, [request, expected]) in rows(table) {
        let words: Vec<_> = request.split(' ').collect();
        let values: Vec<_> = words[1..].iter().map(|word| value(word, target)).collect();
        let made = Inst::new(target, words[0], &values);
        assert_eq!(made.map_or("refused".into(), |inst| print_inst(&inst, target)), expected);
    }
}

#[test]
fn an_early_clobber_result_lies_apart_but_a_matrix_accumulates_in_place() {
    let table = "
        gfx90a ~ v_mfma_f32_32x32x8f16 v[0:15], v[20:21], v[22:23], v[0:15] ~ legal
        gfx90a ~ v_mfma_f32_32x32x8f16 v[0:15], v[20:21], v[22:23], v[2:17] ~ illegal
        gfx90a ~ v_mfma_f32_32x32x8f16 v[0:15], v[0:1], v[22:23], 0 ~ illegal
        gfx90a ~ v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[22:23], 0 ~ legal
        gfx90a ~ v_mfma_f32_16x16x16f16 v[0:3], v[0:1], v[2:3], 0 ~ legal
        gfx1100 ~ v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7] ~ legal
        gfx1100 ~ v_wmma_f32_16x16x16_f16 v[0:7], v[0:7], v[16:23], v[0:7] ~ illegal
        gfx1200 ~ v_swmmac_f32_16x16x32_f16 v[0:7], v[8:11], v[16:23], v24 ~ legal
        gfx1200 ~ v_swmmac_f32_16x16x32_f16 v[0:7], v[8:11], v[16:23], v7 ~ illegal
        gfx900 ~ v_qsad_pk_u16_u8 v[0:1], v[2:3], v4, v[0:1] ~ illegal
        gfx950 ~ v_cvt_scalef32_pk32_f16_fp6 v[0:15], v[14:19], v20 ~ illegal";
    for (target, [text, expected]) in rows(table) {
        assert_eq!(parse(text, target).is_legal(target), expected == "legal", "{text}");
    }
}

#[test]
fn only_some_operands_can_be_renamed() {
    let renamable = |text| {
        let inst = parse(text, target("gfx900"));
        Vec::from_iter((0..inst.operands.len()).map(|index| inst.can_rename(index)))
    };
    assert_eq!(renamable("v_cmp_eq_u32_e32 vcc, s0, v1"), [false, true, true]);
    assert_eq!(renamable("v_cmp_eq_u32_e64 vcc, 0, v1"), [true, false, true]);
    assert_eq!(renamable("s_movrels_b32 s0, s4"), [true, false]);
}

#[test]
fn a_lane_mask_implies_the_wave_size() {
    let implied = |text| implied_lanes(text, target("gfx1100"));
    assert_eq!(implied("v_cmp_eq_u32_e32 vcc, v0, v1"), Some(64));
    assert_eq!(implied("v_cndmask_b32_e64 v0, v1, v2, s4"), Some(32));
    assert_eq!(implied("v_dual_mov_b32 v0, v2 :: v_dual_mov_b32 v1, v3"), Some(32));
    assert_eq!(implied("v_add_co_u32 v0, null, v1, v2"), None);
    assert_eq!(implied("v_cmp_eq_u32 v0, v1"), None);
}

#[test]
fn a_dual_issue_has_two_halves_and_a_vgpr_its_bank() {
    let target = target("gfx1250");
    let text =
        "v_dual_mov_b32 v0 /*v768*/, s2 :: v_dual_add_nc_u32 v1 /*v769*/, v2 /*v258*/, v3 /*v515*/";
    let inst = parse_inst(text, target, 0b11_00_10_01).unwrap();
    assert_eq!(inst.op.name, "v_mov_b32::v_add_u32");
    assert_eq!(
        inst.halves().unwrap().map(|(op, operands)| (op.name, operands)),
        [("v_mov_b32", 0..2), ("v_add_u32", 2..5)]
    );
    assert_eq!(print_inst(&inst, target), text);
}

#[test]
fn every_processor_has_a_table_and_no_two_names_share_a_family() {
    let mut names = HashMap::new();
    for target in Target::all() {
        let table = Table::of(target);
        let all = table.all();
        assert!(all.len() > 900, "{}", target.name);
        let halves = || all.iter().copied().filter(|op| op.mnemonic.starts_with("v_dual_"));
        let pairs = halves().flat_map(|x| halves().map(move |y| table.pair([x, y])));
        for op in all.iter().copied().chain(pairs) {
            assert_eq!(*names.entry(op.family).or_insert(op.name), op.name);
        }
    }
}

#[test]
fn only_opcodes_whose_control_flow_is_not_followed_lack_a_class() {
    let all = Target::all().into_iter().flat_map(|target| Table::of(target).all());
    let unknown: BTreeSet<_> =
        all.filter(|op| op.class == Class::Unknown).map(|op| op.name).collect();
    let expected = "s_cbranch_g_fork s_cbranch_i_fork s_cbranch_join s_rfe_b64 s_rfe_restore_b64 \
                    s_setvskip s_subvector_loop_begin s_subvector_loop_end";
    assert_eq!(unknown, expected.split(' ').collect());
}

#[test]
fn damage_causes_no_panic_and_the_short_cut_agrees_with_the_general_parser() {
    let mut random = fastrand::Rng::with_seed(3);
    let pieces = [
        "[",
        "]",
        "(",
        ")",
        ",",
        ":",
        "::",
        "|",
        "-",
        " ",
        "é",
        "/*",
        ".l",
        "v",
        "s",
        "0x",
        "99999999999999999999",
        "\0",
    ];
    let mut known = 0;
    for (target, [_, written]) in rows(include_str!("../../testdata/statements/spellings.txt")) {
        for _ in 0..400 {
            let start = random.usize(..written.len());
            let end = written.len().min(start + [0, 1, 3, 99][random.usize(..4)]);
            let text =
                [&written[..start], pieces[random.usize(..pieces.len())], &written[end..]].concat();
            if let Some(quick) = plain::parse(&text, target) {
                assert_eq!(
                    format!("{:?}", Ok::<_, ()>(quick)),
                    format!("{:?}", parse_any(Cursor::new(&text), target, 0)),
                    "{text}"
                );
            }
            if let Ok(inst) = parse_inst(&text, target, random.u8(..2) * 0xff) {
                known += usize::from(inst.class() != Class::Unknown && inst.is_legal(target));
                assert!(inst.class() == Class::Unknown || !print_inst(&inst, target).is_empty());
            }
        }
    }
    assert!(known > 100);
}
