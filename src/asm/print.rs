//! An instruction as text.

use std::ops::Range;

use super::immediate;
use super::register::SOURCES;
use crate::isa::{Class, Format, Generation, Inst, Mods, Opcode, Reg, Target, Type, Unit, Value};

/// The instruction as LLVM would print it.
pub fn print_inst(inst: &Inst, target: Target) -> String {
    if matches!(inst.class(), Class::Unknown | Class::Label) {
        return inst.modifiers().into();
    }
    let text = match inst.halves() {
        Some(halves) => {
            halves.map(|(op, operands)| statement(inst, op, operands, target)).join(" :: ")
        }
        None => statement(inst, inst.op, 0..inst.operands.len(), target),
    };
    if inst.modifiers().is_empty() { text } else { format!("{text} {}", inst.modifiers()) }
}

fn statement(inst: &Inst, op: &Opcode, operands: Range<usize>, target: Target) -> String {
    let mut parts: Vec<_> = operands.map(|index| operand(inst, index, target)).collect();
    if parts.len() > op.slots.len() {
        let addresses: Vec<_> = parts.drain(1..2 + parts.len() - op.slots.len()).collect();
        parts.insert(1, format!("[{}]", addresses.join(", ")));
    }
    match parts.as_slice() {
        [] => op.mnemonic.into(),
        [place, data @ ..] if op.format == Format::Export => {
            format!("{} {place} {}", op.mnemonic, data.join(", "))
        }
        _ => [op.mnemonic, " ", &parts.join(", ")].concat(),
    }
}

fn operand(inst: &Inst, index: usize, target: Target) -> String {
    let operand = &inst.operands[index];
    let has = |flag| operand.mods.contains(flag);
    let mut text = match operand.value {
        Value::Reg(reg) => register(reg, operand.mods, target),
        Value::Null => "null".into(),
        Value::Source(source) => {
            SOURCES.iter().filter(|known| known.1 == source).map(|known| known.0).collect()
        }
        Value::Text(text) => inst.text(text).into(),
        Value::Const([bits, _]) if operand.ty == Type::Field => field(bits, inst.op, target),
        Value::Const(_) => inst.slot(index).spell(operand.value.bits().unwrap_or_default(), target),
    };
    if has(Mods::SEXT) {
        text = format!("sext({text})");
    }
    if has(Mods::ABS) {
        text = format!("|{text}|");
    }
    match operand.value {
        _ if !has(Mods::NEG) => text,
        Value::Const(_) | Value::Text(_) if !has(Mods::ABS) => format!("neg({text})"),
        _ => format!("-{text}"),
    }
}

/// A VGPR beyond the first bank has its number within the bank, and the whole of it in a comment.
fn register(reg: Reg, mods: Mods, target: Target) -> String {
    let half = [(Mods::LOW, ".l"), (Mods::HIGH, ".h")]
        .iter()
        .find(|half| mods.contains(half.0))
        .map_or("", |h| h.1);
    let name = target.reg_name(reg) + half;
    match reg.first.0.checked_sub(Unit::V0.0) {
        Some(number @ 256..) if reg.first < Unit::A0 => {
            format!(
                "{}{half} /*{name}*/",
                target.reg_name(Reg::new(Unit(Unit::V0.0 + number % 256), reg.count))
            )
        }
        _ => name,
    }
}

fn field(bits: u32, op: &Opcode, target: Target) -> String {
    match op.format {
        Format::Sopp => immediate::spell(bits, op, target),
        // Only gfx7 has an offset of 32 bits, and it has no sign.
        Format::Smem if (bits as i32) < 0 && target.generation > Generation::Gfx7 => {
            format!("-{:#x}", bits.wrapping_neg())
        }
        Format::Smem => format!("{bits:#x}"),
        _ if (-16..=64).contains(&(bits as i32)) => (bits as i32).to_string(),
        _ => format!("{bits:#x}"),
    }
}
