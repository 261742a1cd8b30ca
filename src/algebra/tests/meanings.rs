//! Every opcode to which the table gives a meaning, on corner values. The algebra works out its
//! results, and an emulator that has its own model of the opcodes compares them with its own.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;

use crate::algebra::{Half, LaneSet, Term, Terms};
use crate::asm::parse_inst;
use crate::isa::{
    Access, Format, LaneOperation, Opcode, Operation, Table, Takes, Target, Type, Unit, UnitSet,
};

/// Between them they have every such opcode.
const PROCESSORS: [(&str, u8); 5] =
    [("gfx700", 64), ("gfx942", 64), ("gfx1030", 32), ("gfx1100", 64), ("gfx1250", 32)];
const SAMPLES: usize = 16;
const CORNERS: [u32; 14] = [
    0,
    0,
    1,
    31,
    32,
    45,
    0x8_0004,
    0x21_001f,
    0x7fff_ffff,
    0x8000_0000,
    0xffff_8001,
    !0,
    !0,
    0x1234_5678,
];

/// The encodings in which the algebra uses a meaning. A dual issue has those of its halves.
fn opcodes_with_meaning(target: Target) -> impl Iterator<Item = &'static Opcode> {
    use Format::{Sop, Sopk, Vop, Vop3, Vop3p};
    let all = Table::of(target).all().into_iter();
    all.filter(|op| op.meaning.is_some() && matches!(op.format, Sop | Sopk | Vop | Vop3 | Vop3p))
}

/// The opcode with a register of its own in each slot that takes one.
fn statement(op: &Opcode, target: Target, rng: &mut Rng) -> String {
    let operand = |(index, slot): (usize, &crate::isa::Slot)| {
        let is_agpr = match op.name {
            "v_accvgpr_read_b32" => slot.access == Access::Read,
            "v_accvgpr_write_b32" => slot.access == Access::Write,
            name => name == "v_accvgpr_mov_b32",
        };
        let file = if is_agpr {
            'a'
        } else if slot.takes_any(Takes::VECTOR) {
            'v'
        } else {
            's'
        };
        match slot.units {
            _ if slot.takes_any(Takes::FIXED_VCC) => {
                (if target.lanes == 64 { "vcc" } else { "vcc_lo" }).to_owned()
            }
            _ if slot.takes_any(Takes::HALF) => format!("{:#x}", corner(rng) as u16),
            1 => format!("{file}{}", 2 * index),
            _ => format!("{file}[{}:{}]", 2 * index, 2 * index + 1),
        }
    };
    let operands: Vec<_> = op.slots.iter().enumerate().map(operand).collect();
    format!("{} {}", op.mnemonic, operands.join(", "))
}

fn corner(rng: &mut Rng) -> u32 {
    CORNERS[rng.usize(..CORNERS.len())]
}

/// Code that gives the units these values. `exec` comes last, as vector moves need it.
fn setting(values: &BTreeMap<Unit, u32>, target: Target) -> String {
    let mut code = String::new();
    let (exec, others): (Vec<_>, Vec<_>) =
        values.iter().partition(|it| UnitSet::EXEC.contains(*it.0));
    for (&unit, value) in others.into_iter().chain(exec) {
        let name = target.unit_name(unit);
        code += &match unit {
            Unit::SCC => format!("s_cmp_eq_u32 1, {value}\n"),
            _ if unit.is_scalar() => format!("s_mov_b32 {name}, {value:#x}\n"),
            _ if unit < Unit::A0 => format!("v_mov_b32 {name}, {value:#x}\n"),
            _ => format!("s_mov_b32 s20, {value:#x}\nv_accvgpr_write_b32 {name}, s20\n"),
        };
    }
    code
}

/// One use of the opcode on known values, and code that sets what the algebra says it gives.
fn sample(op: &'static Opcode, target: Target, rng: &mut Rng) -> [String; 2] {
    let statement = statement(op, target, rng);
    let inst = parse_inst(&statement, target, 0).expect(&statement);
    let operation = op.meaning.unwrap().operation;
    let mut inputs = BTreeMap::from([(Unit::SCC, rng.u32(..2))]);
    for unit in target.exec().units() {
        inputs
            .insert(unit, if matches!(operation, Operation::Lanes(_)) { !0 } else { corner(rng) });
    }
    for (index, operand) in inst.operands.iter().enumerate() {
        // All lanes get the same, so a mask is full or empty.
        let mask = if rng.bool() { !0 } else { 0 };
        let is_short_shift = operation == Operation::Lanes(LaneOperation::ShiftAdd)
            && op.meaning.unwrap().wide
            && index == 2;
        for unit in operand.reg().into_iter().flat_map(|reg| reg.units()) {
            let value = if is_short_shift { rng.u32(..=4) } else { corner(rng) };
            inputs.insert(unit, if operand.ty == Type::Mask { mask } else { value });
        }
    }
    // 64-bit logic on `exec` reads both words, whatever the size of the wave.
    inputs.entry(Unit::EXEC_HI).or_insert(0);

    let mut terms = Terms::with_capacity(0);
    let known: BTreeMap<_, _> =
        inputs.iter().map(|(&unit, &it)| (unit, terms.constant(it))).collect();
    let mut outputs = BTreeMap::new();
    let mut sees_scc = true;
    for (unit, term) in
        super::run_on_registers(&mut terms, &inst, target, |unit| known[&unit]).expect(&statement)
    {
        match value_of(&mut terms, term) {
            Some(value) => _ = outputs.insert(unit, value),
            // The manuals disagree on it.
            None if unit == Unit::SCC && matches!(operation, Operation::Max(_)) => sees_scc = false,
            None => panic!("{statement}: {} is not worked out", target.unit_name(unit)),
        }
    }
    let start = format!("s_mov_b64 exec, -1\n{}", setting(&inputs, target));
    // A callee sees the low SGPRs, `exec` and every vector register.
    let end = format!(
        "{}s_mov_b32 s20, 0\ns_mov_b64 s[22:23], vcc\ns_swappc_b64 s[30:31], s[28:29]\n",
        if sees_scc { "s_cselect_b32 s21, 1, 0\n" } else { "" }
    );
    [statement + "\n", setting(&outputs, target)].map(|middle| format!("{start}{middle}{end}"))
}

fn value_of(terms: &mut Terms, term: Term) -> Option<u32> {
    let is_full =
        [Half::Low, Half::High].iter().any(|&it| terms.word_lanes(term, it) == LaneSet::ALL);
    if is_full { Some(!0) } else { terms.bits(term) }
}

/// A listing with a function for each opcode, and the same with the results worked out.
fn listings(target: Target) -> [String; 2] {
    let mut rng = Rng::with_seed(3);
    let mut texts =
        [(); 2].map(|()| format!(".amdgcn_target \"amdgcn-amd-amdhsa--{}\"\n", target.name));
    for op in opcodes_with_meaning(target) {
        let samples: Vec<_> = (0..SAMPLES).map(|_| sample(op, target, &mut rng)).collect();
        for (side, text) in texts.iter_mut().enumerate() {
            let code: String = samples.iter().map(|sample| sample[side].as_str()).collect();
            writeln!(text, ".type f_{0},@function\nf_{0}:\n{code}s_endpgm", op.mnemonic).unwrap();
        }
    }
    texts
}

fn targets() -> [Target; 5] {
    PROCESSORS.map(|(name, lanes)| Target { lanes, ..Target::named(name).unwrap() })
}

#[test]
fn every_meaning_in_the_table_is_worked_out_on_constants() {
    let names = |targets: &[Target]| -> BTreeSet<_> {
        targets.iter().flat_map(|&target| opcodes_with_meaning(target)).map(|op| op.name).collect()
    };
    assert_eq!(names(&targets()), names(&Target::all()));
    for target in targets() {
        let [before, after] = listings(target);
        assert_ne!(before, after);
    }
}

#[test]
#[ignore = "needs LLVM 22 and ../shared"]
fn the_emulator_gets_the_same_results() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["before.s", "after.s"].map(|name| folder.path().join(name));
    for target in targets() {
        for (path, text) in paths.iter().zip(listings(target)) {
            std::fs::write(path, text).unwrap();
        }
        let emulator =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/referee/same-behaviour");
        let lanes = format!("+wavefrontsize{}", target.lanes);
        let verdict = Command::new(emulator)
            .args(&paths)
            .args(["--runs", "2", "--mattr", &lanes])
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&[verdict.stdout, verdict.stderr].concat()).into_owned();
        assert!(verdict.status.success(), "{}: {said}", target.name);
    }
}
