//! The immediates of the waits and of `s_delay_alu`, which are written as lists of named fields.

use super::cursor::Cursor;
use super::operands::{Kind, classify};
use super::{Stop, expression};
use crate::isa::{Class, ImmediateField, Number, Opcode, Target};

/// Reads all that follows the mnemonic of a SOPP instruction.
pub fn read<'a>(
    text: &'a str,
    offset: usize,
    op: &Opcode,
    target: Target,
) -> Result<Kind<'a>, Stop> {
    let encoded = encode(text, op, target);
    match encoded
        .map_or_else(|| classify(text, offset), |bits| Ok(Kind::Number(Number::Int(bits.into()))))?
    {
        Kind::Number(Number::Int(bits)) if (-0x8000..=0xffff).contains(&bits) => {
            Ok(Kind::Number(Number::Int(bits & 0xffff)))
        }
        // Every reader of a wait or a hint counts on knowing its bits.
        Kind::Text(_) | Kind::Off
            if !matches!(op.class, Class::Branch | Class::CondBranch | Class::Effect)
                || op.sets_vgpr_banks() =>
        {
            Err(Stop::Unknown)
        }
        Kind::Text(_) | Kind::Off => Ok(Kind::Text(text)),
        _ => Err(Stop::Unknown),
    }
}

/// The bits of a list of fields such as `vmcnt(0) & lgkmcnt(1)`.
pub fn encode(text: &str, op: &Opcode, target: Target) -> Option<u32> {
    let fields = text.ends_with(')').then(|| ImmediateField::all_of(op, target))?;
    let mut cursor = Cursor::new(text);
    let mut bits = fields.iter().map(ImmediateField::default_bits).sum();
    while !cursor.is_done() {
        let word = cursor.word();
        let (name, saturates) =
            word.strip_suffix("_sat").map_or((word, false), |name| (name, true));
        let field = fields.iter().find(|field| field.name.eq_ignore_ascii_case(name))?;
        if !cursor.eat("(") {
            return None;
        }
        cursor.skip_space();
        let value =
            if field.values.is_empty() {
                u32::try_from(expression::integer(&mut cursor)?).ok()?
            } else {
                let word = cursor.word();
                // Most names differ only at their end.
                let last = word.bytes().last().map(|byte| byte.to_ascii_uppercase());
                field.values.iter().position(|name| {
                    name.bytes().last() == last && name.eq_ignore_ascii_case(word)
                })? as u32
            };
        let most = field.highest();
        if value > most && !saturates || !cursor.eat(")") {
            return None;
        }
        bits = field.put(bits, value.min(most));
        cursor.skip_space();
        cursor.at += usize::from(matches!(cursor.peek(), b'&' | b',' | b'|'));
        cursor.skip_space();
    }
    Some(bits)
}

/// Text for the immediate that every LLVM which knows the instruction reads as these bits.
pub fn spell(bits: u32, op: &Opcode, target: Target) -> String {
    let fields = ImmediateField::all_of(op, target);
    let named =
        fields.iter().filter(|field| bits & field.mask != field.default_bits()).map(|field| {
            let value = field.get(bits);
            format!(
                "{}({})",
                field.name,
                field.values.get(value as usize).map_or(value.to_string(), |name| name.to_string())
            )
        });
    let text = named.collect::<Vec<_>>().join(if op.class == Class::Delay { " | " } else { " " });
    if op.has_portable_field_names() && encode(&text, op, target) == Some(bits) {
        text
    } else if op.has_hexadecimal_immediate() || bits > 64 {
        format!("{bits:#x}")
    } else {
        bits.to_string()
    }
}
