//! Whatever `Inst::with` and `Inst::new` make, the assembler takes in the same sense.

use fastrand::Rng;
use rayon::prelude::*;

use super::opcodes::{SAMPLES, Samples};
use super::{assemble, assemble_by, assert_none, llvm_mc};
use crate::asm::{parse_inst, print_inst};
use crate::isa::{Class, Format, Inst, Reg, Source, Target, Type, Unit, Value};

fn random_value(random: &mut Rng, like: Value) -> Value {
    const EDGES: [i64; 18] = [
        0,
        1,
        64,
        65,
        -1,
        -16,
        -17,
        0x1234,
        0x7fff,
        0x8000,
        0xffff,
        -0x8000,
        0x3f80_0000,
        0x3e22_f983,
        0x7fff_ffff,
        0x3ff0 << 48,
        0x4008 << 48,
        0x3fc4_5f30_6dc9_c882,
    ];
    let count = like.reg().filter(|_| random.u8(..8) > 0).map_or(random.u8(1..3), |reg| reg.count);
    let edge = EDGES[random.usize(..EDGES.len())] as u64;
    match random.u8(..16) {
        0..4 => Value::Reg(Reg::new(Unit(random.u16(..6) * u16::from(count)), count)),
        4..7 => Value::Reg(Reg::new(Unit(random.u16(98..128)), count)),
        7 => Value::Reg(Reg::new(Unit([106, 124, 126][random.usize(..3)]), count)),
        8 | 9 if random.u8(..8) == 0 => {
            Value::Reg(Reg::new(Unit(Unit::A0.0 + random.u16(..64)), count))
        }
        8 | 9 => Value::Reg(Reg::new(Unit(Unit::V0.0 + random.u16(..280)), count)),
        10 => [Value::Null, Value::Source(Source::Scc)][random.usize(..2)],
        11 | 12 => Value::constant(edge),
        13 => Value::constant(edge & 0xffff_ffff),
        14 => Value::constant(edge << 32),
        _ => Value::constant(random.u64(..) >> [0, 32][random.usize(..2)]),
    }
}

fn edited(samples: &Samples, tries: usize) -> Vec<Inst> {
    let target = samples.target;
    let mut random = Rng::with_seed(target.generation as u64);
    let samples = samples.valid.iter().map(|sample| parse_inst(&sample.0, target, 0).unwrap());
    let mut made = Vec::new();
    for mut inst in samples.filter(|inst| !inst.operands.is_empty()) {
        // Each try goes on from the last that succeeded, so that scalars and literals pile up.
        for _ in 0..tries {
            let index = random.usize(..inst.operands.len());
            let value = random_value(&mut random, inst.operands[index].value);
            let mut values: Vec<_> = inst.operands.iter().map(|operand| operand.value).collect();
            values[index] = value;
            let in_first_bank =
                |value: &Value| value.reg().is_none_or(|reg| reg.first.0 < Unit::V0.0 + 256);
            if random.u8(..8) == 0 && values.iter().all(in_first_bank) {
                made.extend(Inst::new(target, inst.op.name, &values));
            } else if random.u8(..8) == 0 && inst.operands[index].is_read() {
                if values.iter().all(in_first_bank) {
                    made.extend(inst.respelled(target, &[(index, value)]));
                }
            } else if let Some(changed) = inst.with(target, &[(index, value)]) {
                inst = changed;
                let dual = made.iter().rev().take(200).find_map(|it| Inst::dual(target, &inst, it));
                made.extend(dual);
                made.push(inst.clone());
            }
        }
    }
    made
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_assembler_accepts_every_edit() {
    let faults = SAMPLES.par_iter().flat_map_iter(|samples| {
        let (target, made) = (samples.target, edited(samples, 12));
        assert!(made.len() > 1000);
        let lines: Vec<_> = made.iter().map(|inst| print_inst(inst, target)).collect();
        let verdicts = assemble(target, &lines);
        let bits = |inst: &Inst| {
            Vec::from_iter(
                inst.operands.iter().filter(|one| one.ty != Type::Field).map(|one| one.value),
            )
        };
        made.into_iter().zip(lines).zip(verdicts).filter_map(move |((inst, line), verdict)| {
            let problem = match verdict {
                None => "refused".into(),
                Some(theirs) if theirs.bytes.len() != usize::from(inst.size) => {
                    format!("{} bytes", theirs.bytes.len())
                }
                Some(_) if inst.op.format == Format::Sopp => return None,
                Some(theirs) => {
                    let echo = parse_inst(&theirs.text, target, 0).unwrap();
                    (bits(&echo) != bits(&inst) || echo.op.family != inst.op.family)
                        .then_some(theirs.text)?
                }
            };
            Some(format!("{} {line}: {problem}", target.name))
        })
    });
    assert_none(&faults.collect::<Vec<_>>());
}

#[test]
#[ignore = "needs LLVM 14 and 22"]
fn padding_and_hints_are_printed_so_that_old_and_new_assemblers_read_their_bits() {
    for (version, processor) in
        [(14, "gfx600"), (14, "gfx900"), (14, "gfx1030"), (22, "gfx1100"), (22, "gfx1200")]
    {
        let target = Target::named(processor).unwrap();
        let mut random = Rng::with_seed(1);
        let names = ["s_nop", "s_clause", "s_waitcnt", "s_waitcnt_depctr", "s_delay_alu"];
        let masks = [0x7, 0x7ff, 0xf7f, 0xffff];
        let cases = names
            .iter()
            .flat_map(|name| masks.repeat(20).into_iter().map(move |mask| (name, mask)));
        let made = cases.filter_map(|(name, mask)| {
            Inst::new(target, name, &[Value::constant(random.u64(..) & mask)])
        });
        let made: Vec<_> = made.collect();
        assert!(made.iter().any(|inst| inst.class() == Class::Wait));
        let lines: Vec<_> = made.iter().map(|inst| print_inst(inst, target)).collect();
        for (inst, theirs) in made.iter().zip(assemble_by(llvm_mc(version, target, ""), &lines)) {
            let (theirs, bits) = (theirs.unwrap(), inst.immediate().unwrap());
            assert_eq!(
                theirs.bytes[..2],
                [bits & 255, bits >> 8].map(|byte| format!("{byte:#04x}")),
                "{theirs:?}"
            );
        }
    }
}
