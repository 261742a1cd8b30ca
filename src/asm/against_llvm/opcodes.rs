//! Every opcode of the table, and whatever LLVM finds in random bytes.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::LazyLock;

use rayon::prelude::*;

use super::{
    Assembled, accepted, assemble_by, assert_none, compare, features, llvm_mc, run_on, targets,
};
use crate::asm::{parse_inst, print_inst};
use crate::isa::{
    Access, Format, Generation, Inst, Marks, Opcode, Reg, Slot, Table, Takes, Target, Type, Unit,
};

/// A different register for each place, and a vector one where there is a choice.
fn operand(op: &Opcode, place: u16, slot: &Slot, vectors: Unit, target: Target) -> String {
    let units = if slot.units == 0 { 8 } else { slot.units };
    match slot.takes {
        takes if takes.contains(Takes::FIXED_VCC) => target.reg_name(target.vcc()),
        takes if takes.contains(Takes::VECTOR) => {
            target.reg_name(Reg::new(Unit(vectors.0 + 32 * place), units))
        }
        takes if takes.contains(Takes::SCALAR) && op.name.starts_with("s_waitcnt_") => {
            "null".into()
        }
        takes if takes.contains(Takes::SCALAR) => {
            target.reg_name(Reg::new(Unit(16 * place), units))
        }
        takes if takes.contains(Takes::M0) => "m0".into(),
        Takes::OFF => "off".into(),
        Takes::FORCED_LITERAL => "0x1234".into(),
        _ if op.format == Format::Export => "mrt0".into(),
        _ if slot.ty == Type::Field && op.name.starts_with("v_interp_mov") && place == 1 => {
            "p10".into()
        }
        _ if slot.ty == Type::Field && !op.name.starts_with("s_") => "attr0.x".into(),
        _ if op.name == "s_set_vgpr_msb" => "0".into(),
        _ => "1".into(),
    }
}

fn modifiers(op: &Opcode) -> &'static [&'static str] {
    match op.format {
        Format::Dpp if op.name.contains("64") => &["row_shl:1", "row_newbcast:1", "row_share:1"],
        Format::Dpp => &["row_shl:1"],
        Format::Ds => &["", "gds"],
        Format::Flat if op.name.contains("atomic") && op.slots[0].access == Access::Write => {
            &["glc", "sc0", "th:TH_ATOMIC_RETURN"]
        }
        Format::Flat => &["", "lds"],
        Format::Buffer => match op.slots.iter().rev().nth(2).map(|address| address.units) {
            Some(1) => &["offen", "offen tfe", "offen lds"],
            Some(2) => &["idxen offen", "idxen offen tfe", "idxen offen lds"],
            _ => &["", "tfe", "lds"],
        },
        _ => &[""],
    }
}

/// The widths of an image's operands follow from its name and modifiers in ways that only LLVM
/// knows.
fn images(op: &Opcode, target: Target) -> Vec<String> {
    let list = |widths: &[u8]| {
        let regs = widths
            .iter()
            .zip(1..)
            .map(|(&units, n)| target.reg_name(Reg::new(Unit(Unit::V0.0 + 16 * n), units)));
        format!("[{}]", regs.collect::<Vec<_>>().join(", "))
    };
    let mnemonic = op.mnemonic;
    if op.name.contains("bvh") {
        let addresses =
            ["v[16:26]".into(), "v[16:27]".into(), list(&[1, 1, 3, 3, 3]), list(&[2, 1, 3, 3, 3])];
        let plain = addresses.map(|address| format!("{mnemonic} v[0:3], {address}, s[0:3]"));
        let long =
            [1, 2].map(|last| format!("{mnemonic} v[0:9], {}, s[0:3]", list(&[2, 2, 3, 3, last])));
        return [&plain[..], &long[..]].concat();
    }
    let sampler = if op.slots.len() > 3 { ", s[8:11]" } else { "" };
    let dim = match target.generation {
        old if old < Generation::Gfx101 => "unorm",
        _ if op.name.contains("msaa") => "dim:SQ_RSRC_IMG_2D_MSAA",
        _ => "dim:SQ_RSRC_IMG_1D",
    };
    let data = match op.name {
        name if name.contains("cmpswap") => ("v[0:1]", 3),
        name if name.contains("gather")
            || name.contains("msaa") && target.generation >= Generation::Gfx11 =>
        {
            ("v[0:3]", 1)
        }
        _ => ("v0", 1),
    };
    let addresses = (1..=6u8).map(|count| match target.generation {
        Generation::Gfx12 if count > 4 => list(&[1, 1, 1, count - 3]),
        Generation::Gfx12 if count > 1 => list(&vec![1; count.into()]),
        _ => target.reg_name(Reg::new(Unit(Unit::V0.0 + 16), count)),
    });
    addresses
        .map(|address| {
            format!("{mnemonic} {}, {address}, s[0:7]{sampler} dmask:{} {dim}", data.0, data.1)
        })
        .collect()
}

/// Texts of which at least one should be a valid instance of the opcode.
fn candidates(op: &Opcode, target: Target) -> Vec<String> {
    let operands = |vectors: &dyn Fn(u16) -> Unit| -> Vec<_> {
        op.slots
            .iter()
            .zip(0..)
            .map(|(slot, place)| operand(op, place, slot, vectors(place), target))
            .collect()
    };
    let (mnemonic, plain) = (op.mnemonic, operands(&|_| Unit::V0));
    let texts = match op.format {
        Format::Image if op.name.starts_with("image_") => return images(op, target),
        Format::Export => vec![format!("{} {}", plain[0], plain[1..].join(", "))],
        Format::Vopd => {
            let half = format!("{mnemonic} {}", plain.join(", "));
            return vec![
                format!("{half} :: v_dual_mov_b32 v7, v3"),
                format!("v_dual_mov_b32 v7, v3 :: {half}"),
            ];
        }
        _ if op.name.contains("accvgpr") || op.name.contains("mfma") => {
            let in_agprs = |places: u8| {
                operands(&|place| if places >> place & 1 == 1 { Unit::A0 } else { Unit::V0 })
            };
            [0, 1, 2, 3, 9].map(|places| in_agprs(places).join(", ")).to_vec()
        }
        _ if op.name == "v_writelane_b32" => vec!["v0, s1, 2".into()],
        _ => vec![plain.join(", ")],
    };
    // With no modifier to say otherwise, these hold 8-bit values.
    let eight_bits = |text: &String| text.replace("v[32:39], v[64:71]", "v[32:47], v[64:79]");
    let texts = texts.iter().map(|text| {
        if op.name.starts_with("v_wmma") && op.name.contains("f8f6f4") {
            eight_bits(text)
        } else {
            text.clone()
        }
    });
    texts
        .flat_map(|text| {
            modifiers(op).iter().map(move |modifiers| format!("{mnemonic} {text} {modifiers}"))
        })
        .collect()
}

/// Valid instances of a target's opcodes.
pub struct Samples {
    pub target: Target,
    pub valid: Vec<(String, Assembled)>,
    /// The opcodes that have none.
    missing: Vec<String>,
}

pub static SAMPLES: LazyLock<Vec<Samples>> =
    LazyLock::new(|| targets().into_iter().map(samples).collect());

fn samples(target: Target) -> Samples {
    // These need the other mode of the assembler, and the corpus holds them.
    let has_whole_registers = |op: &&Opcode| !matches!(op.name, "v_mov_b16" | "v_swap_b16");
    let all = Table::of(target).all().into_iter().filter(has_whole_registers);
    let all: Vec<_> = all.map(|op| candidates(op, target)).collect();
    let valid = accepted(target, all.concat());
    let texts: BTreeSet<_> = valid.iter().map(|sample| &sample.0).collect();
    let missing = all.iter().filter(|tries| !tries.iter().any(|text| texts.contains(text)));
    let missing = missing.map(|tries| format!("{} {}: refused", target.name, tries[0])).collect();
    Samples { target, valid, missing }
}

#[test]
#[ignore = "needs LLVM 22 and ../shared"]
fn every_opcode_has_llvms_roles_and_size() {
    let faults = SAMPLES.par_iter().flat_map_iter(|samples| {
        assert!(samples.valid.len() > 900);
        samples.missing.iter().cloned().chain(compare(samples.target, &samples.valid))
    });
    assert_none(&faults.collect::<Vec<_>>());
}

#[test]
#[ignore = "needs LLVM 14 and 22"]
fn what_llvm_14_prints_is_known() {
    let mut faults = Vec::new();
    for Samples { target, valid, .. } in
        SAMPLES.iter().filter(|it| ["gfx700", "gfx90a", "gfx1030"].contains(&it.target.name))
    {
        let lines = Vec::from_iter(valid.iter().map(|sample| sample.0.clone()));
        let verdicts = assemble_by(llvm_mc(14, *target, ""), &lines);
        assert!(verdicts.iter().flatten().count() > 900);
        for (line, old) in lines.iter().zip(verdicts).filter_map(|(line, old)| Some((line, old?))) {
            let [ours, theirs] = [line, &old.text].map(|text| parse_inst(text, *target, 0).ok());
            let facts = |inst: Inst| (inst.op.name, inst.size, inst.reads, inst.writes);
            if ours.map(facts) != theirs.map(facts) {
                faults.push(format!("{} {line}: {}", target.name, old.text));
            }
        }
    }
    assert_none(&faults);
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_vgpr_is_in_the_bank_that_llvm_prints() {
    let Samples { target, valid, .. } =
        SAMPLES.iter().find(|samples| samples.target.name == "gfx1250").unwrap();
    let banks = |text: &str| {
        Vec::from_iter(
            text.split("/*").skip(1).map(|rest| rest.split("*/").next().unwrap().to_owned()),
        )
    };
    let mut faults = Vec::new();
    for vgpr_msb in [0b00_11_10_01, 0b11_00_01_10] {
        let vector =
            valid.iter().map(|sample| sample.0.clone()).filter(|line| !line.starts_with("s_"));
        let lines: Vec<_> =
            [format!("s_set_vgpr_msb {vgpr_msb}")].into_iter().chain(vector).collect();
        let object = tempfile::NamedTempFile::new().unwrap();
        run_on(
            llvm_mc(22, *target, &features(*target))
                .args(["-filetype=obj", "-o"])
                .arg(object.path()),
            &lines,
        );
        let dump =
            Command::new("llvm-objdump-22").arg("-d").arg(object.path()).output().unwrap().stdout;
        let dump = String::from_utf8(dump).unwrap();
        let printed: Vec<_> =
            dump.lines().filter_map(|line| Some(line.split_once("// ")?.0.trim())).collect();
        assert_eq!(printed.len(), lines.len());
        for (line, theirs) in lines.iter().zip(printed) {
            let inst = parse_inst(line, *target, vgpr_msb).unwrap();
            if banks(&print_inst(&inst, *target)) != banks(theirs)
                && !inst.marks.contains(Marks::INDEXED)
            {
                faults.push(format!("{} {}: {}", target.name, theirs, print_inst(&inst, *target)));
            }
        }
    }
    assert_none(&faults);
}

/// Instructions that LLVM disassembles from random words and then accepts. Most encodings have
/// bits that must be zero, so the words are sparse but for where the opcodes lie.
fn disassembled(target: Target, count: usize) -> Vec<(String, Assembled)> {
    let mut random = fastrand::Rng::with_seed(target.generation as u64);
    let mut line = |_| {
        let mut sparse = || random.u32(..) & random.u32(..) & random.u32(..);
        let (first, second, third) = (sparse(), sparse(), sparse());
        let words =
            [first | random.u32(..) & [0xffff_0000, 0xffff_ff00][random.usize(..2)], second, third];
        words.iter().flat_map(|word| word.to_le_bytes()).map(|byte| format!("{byte:#x} ")).collect()
    };
    let lines: Vec<String> =
        (0..count).map(&mut line).map(|bytes: String| format!("[{bytes}]")).collect();
    let output = run_on(llvm_mc(22, target, &features(target)).arg("-disassemble"), &lines);
    let text = String::from_utf8(output.stdout).unwrap();
    let found: BTreeSet<_> = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.contains("/*") && !line.starts_with('.'))
        .collect();
    let found: Vec<_> = found
        .into_iter()
        .filter(|line| !line.starts_with("s_set_vgpr_msb") && !line.contains(" compr"))
        .map(String::from)
        .collect();
    // LLVM lets through a dual issue of an instruction that gfx1250 lacks.
    let exists =
        |line: &String| target.generation != Generation::Gfx125 || !line.contains("dot2acc");
    accepted(target, found.into_iter().filter(exists).collect())
}

#[test]
#[ignore = "needs LLVM 22 and ../shared"]
fn what_llvm_disassembles_is_known() {
    // LLVM has no disassembler for gfx6-7.
    let targets = targets().into_par_iter().filter(|target| target.generation >= Generation::Gfx8);
    let faults = targets.flat_map_iter(|target| {
        let lines = disassembled(target, 2000);
        assert!(lines.len() > 500, "{target:?}");
        compare(target, &lines)
    });
    assert_none(&faults.collect::<Vec<_>>());
}
