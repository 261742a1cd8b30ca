//! A short cut for most of what compilers write: arithmetic on registers and integers, spaced as
//! LLVM prints it. Whatever it declines is left to the general parser, which it must agree with.

use super::cursor::Cursor;
use super::{expression, immediate, register};
use crate::isa::{
    Class, Format, Inst, InstData, Mods, Number, Opcode, Operand, Reg, Slot, Suffix, Table, Takes,
    Target, Unit, Value,
};

#[inline]
pub fn parse(text: &str, target: Target) -> Option<Inst> {
    // Memory instructions have modifiers, or at least are few.
    if !text.starts_with(['v', 's']) {
        return None;
    }
    let at = memchr::memchr(b' ', text.as_bytes())?;
    let (stem, suffix) = Suffix::split(&text[..at]);
    let op = Table::of(target).spelled(stem).iter().find(|op| op.suffix == suffix)?;
    let is_arithmetic =
        matches!(op.format, Format::Sop | Format::Sopk | Format::Vop | Format::Vop3);
    if op.format == Format::Sopp && op.slots.len() == 1 {
        return immediate(op, &text[at + 1..], target);
    }
    if !is_arithmetic || op.class == Class::Unknown {
        return None;
    }
    let mut cursor = Cursor { at: at + 1, ..Cursor::new(text) };
    let mut data = InstData::default();
    let sgprs = target.sgpr_count();
    for slot in &op.slots {
        if !data.operands.is_empty() {
            pass(&mut cursor, b", ")?;
        }
        data.operands.push(operand(slot, value(&mut cursor, slot, sgprs, target)?));
    }
    if !cursor.is_done() {
        return None;
    }
    let mut inst = Inst { size: op.size, ..Inst::with_data(op, data) };
    inst.settle(target);
    Some(inst)
}

/// A wait or a hint, given as named fields.
fn immediate(op: &'static Opcode, text: &str, target: Target) -> Option<Inst> {
    let bits = immediate::encode(text, op, target)?;
    let mut data = InstData { reads: op.reads, writes: op.writes, ..InstData::default() };
    data.operands.push(operand(&op.slots[0], Value::constant(bits.into())));
    Some(Inst { size: op.size, ..Inst::with_data(op, data) })
}

#[inline]
fn operand(slot: &Slot, value: Value) -> Operand {
    Operand { value, access: slot.access, ty: slot.ty, mods: Mods::empty() }
}

#[inline]
fn pass<const N: usize>(cursor: &mut Cursor, bytes: &[u8; N]) -> Option<()> {
    (cursor.text.as_bytes().get(cursor.at..)?.first_chunk()? == bytes).then(|| cursor.at += N)
}

#[inline]
fn value(cursor: &mut Cursor, slot: &Slot, sgprs: u16, target: Target) -> Option<Value> {
    let reg = match register::read_plain(cursor, sgprs) {
        Some(reg) => reg,
        None if matches!(cursor.peek(), b'0'..=b'9' | b'-') => {
            if !slot.takes_any(Takes::CONSTANT) {
                return None;
            }
            let negative = pass(cursor, b"-").is_some();
            let number = expression::literal(cursor)?;
            let number = Number::Int(if negative { number.wrapping_neg() } else { number });
            return slot.bits_of(number, target).map(Value::constant);
        }
        None if pass(cursor, b"vcc_lo").is_some() => Reg::single(Unit::VCC_LO),
        None if pass(cursor, b"vcc").is_some() => Reg::new(Unit::VCC_LO, 2),
        None if pass(cursor, b"null").is_some() => {
            return (target.has_null() && slot.takes_any(Takes::SCALAR)).then_some(Value::Null);
        }
        None => return None,
    };
    let aligned = reg.count == 1 || reg.first.0.is_multiple_of(target.alignment(reg));
    (aligned && slot.admits(reg)).then_some(Value::Reg(reg))
}

/// Whether the operands, as a compiler spaces them, surely hold no symbol.
pub fn has_only_registers_and_numbers(operands: &str) -> bool {
    /// Whether the processor has them all does not matter here.
    const SGPRS: u16 = 106;
    let mut cursor = Cursor::new(operands);
    loop {
        let is_plain = register::read_plain(&mut cursor, SGPRS).is_some()
            || match cursor.peek() {
                b'0'..=b'9' => expression::literal(&mut cursor).is_some(),
                _ => matches!(cursor.word(), "vcc" | "vcc_lo" | "exec" | "exec_lo" | "m0"),
            };
        if !is_plain || pass(&mut cursor, b", ").is_none() {
            return is_plain && cursor.is_done();
        }
    }
}
