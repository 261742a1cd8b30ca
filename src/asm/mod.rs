//! The text of one instruction.
//!
//! The operands are read without regard to the opcode, and then matched against the forms that
//! the table has for the mnemonic.

#[cfg(test)]
mod against_llvm;
mod bind;
pub mod bytes;
mod cursor;
pub mod directives;
pub mod expression;
mod immediate;
pub mod lexer;
pub mod limits;
mod operands;
mod plain;
mod print;
mod register;
#[cfg(test)]
mod tests;
pub mod text;
mod uniform;

use crate::Error;
use crate::isa::{
    Class, Format, Generation, Inst, Opcode, Reg, Registers, Suffix, Table, Target, Unit,
};
use bytes::describe;
use cursor::Cursor;
use operands::Written;
use register::Named;
use text::name_length;

pub use bytes::{to_bytes, to_text};
pub use limits::MAX_FILE_BYTES;
pub use plain::has_only_registers_and_numbers;
pub use print::print_inst;
pub use register::{Capitals, is_register_in_capitals};
pub use text::splice;

/// What is wrong with a statement, and at which of its bytes.
#[derive(Debug)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

/// Why a statement gave no instruction.
enum Stop {
    /// It may well be right, but the table has no such thing.
    Unknown,
    Error(Box<SyntaxError>),
}

impl Stop {
    #[cold]
    fn error(offset: usize, message: String) -> Stop {
        Stop::Error(Box::new(SyntaxError { offset, message }))
    }
}

/// Parses a statement that has no label or comment. An unknown mnemonic or form gives an
/// instruction of class `Unknown`. `vgpr_msb` is the setting of `s_set_vgpr_msb` in force.
pub fn parse_inst(text: &str, target: Target, vgpr_msb: u8) -> Result<Inst, SyntaxError> {
    parse_with(text, target, vgpr_msb, Capitals::Registers)
}

/// [`parse_inst`], for a listing in which a name such as `S1` may be a symbol.
pub fn parse_with(
    text: &str,
    target: Target,
    vgpr_msb: u8,
    capitals: Capitals,
) -> Result<Inst, SyntaxError> {
    if vgpr_msb == 0
        && let Some(inst) = plain::parse(text, target)
    {
        return Ok(inst);
    }
    parse_any(Cursor { capitals, ..Cursor::new(text) }, target, vgpr_msb)
}

fn parse_any(cursor: Cursor, target: Target, vgpr_msb: u8) -> Result<Inst, SyntaxError> {
    let text = cursor.text;
    if let Some((offset, character)) = stray_character(text) {
        let message = format!("{} cannot be part of an instruction", describe(character));
        return Err(SyntaxError { offset, message });
    }
    match parse_known(cursor, target, vgpr_msb) {
        Ok(inst) => Ok(inst),
        Err(Stop::Unknown) => Ok(Inst::unknown(text)),
        Err(Stop::Error(fault)) => Err(*fault),
    }
}

/// The first character that the assembler takes only between quotes, and its place. It may look
/// like a blank, a minus or the `s` of a register, and would hide the operand that it is part of.
fn stray_character(text: &str) -> Option<(usize, char)> {
    let is_stray = |byte: u8| !matches!(byte, b' '..=b'~' | b'\t' | b'\r' | b'\n');
    let mut at = 0;
    loop {
        at += text[at..].bytes().position(|byte| byte == b'"' || is_stray(byte))?;
        match text[at..].chars().next()? {
            '"' => at += name_length(&text.as_bytes()[at..]),
            character => return Some((at, character)),
        }
    }
}

/// Whether the statement is valid only if its names in capitals are registers.
pub fn needs_capital_registers(text: &str, target: Target) -> bool {
    let is_valid =
        |capitals| parse_known(Cursor { capitals, ..Cursor::new(text) }, target, 0).is_ok();
    is_valid(Capitals::Registers) && !is_valid(Capitals::Symbols)
}

/// The wave size that the statement implies, if it is valid in only one of the target's two.
pub fn implied_lanes(text: &str, target: Target) -> Option<u8> {
    if target.generation < Generation::Gfx101 || !text.trim_start().starts_with(['v', 'V']) {
        return None;
    }
    let parses = |lanes| parse_known(Cursor::new(text), Target { lanes, ..target }, 0).is_ok();
    let valid = |lanes| target.has_lanes(lanes) && parses(lanes);
    match (valid(32), valid(64)) {
        (true, false) => Some(32),
        (false, true) => Some(64),
        _ => None,
    }
}

/// Reads one register or tuple in any spelling: `s4`, `v[0:3]`, `vcc`, `ttmp9`, `scc`.
pub fn parse_reg(text: &str, target: Target) -> Result<Reg, SyntaxError> {
    let mut cursor = Cursor::new(text);
    cursor.skip_space();
    let named = register::read(&mut cursor, target, register::VgprReach::Whole);
    cursor.skip_space();
    match named {
        Ok(Some(Named::Reg(reg))) if cursor.is_done() => Ok(reg),
        Ok(Some(Named::Source(crate::isa::Source::Scc))) if cursor.is_done() => {
            Ok(Reg::single(Unit::SCC))
        }
        Err(Stop::Error(fault)) => Err(*fault),
        _ => {
            Err(SyntaxError { offset: 0, message: format!("`{}` is not a register", text.trim()) })
        }
    }
}

fn parse_known(mut cursor: Cursor, target: Target, vgpr_msb: u8) -> Result<Inst, Stop> {
    let table = Table::of(target);
    let mut written = Written::default();
    let mut op = read_one(&mut cursor, table, target, &mut written)?;
    if op.format == Format::Vopd {
        if !cursor.eat("::") {
            return Err(Stop::error(
                cursor.at,
                format!("`{}` needs `::` and a second half", op.mnemonic),
            ));
        }
        let second = read_one(&mut cursor, table, target, &mut written)?;
        if second.format != Format::Vopd {
            return Err(Stop::Unknown);
        }
        op = table.pair([op, second]);
    }
    if !cursor.is_done() {
        return Err(Stop::Unknown);
    }
    bind::instruction(op, &written, target, vgpr_msb)
}

/// Reads a mnemonic and its operands, which are added to `written`, and finds their form.
fn read_one<'a>(
    cursor: &mut Cursor<'a>,
    table: &'static Table,
    target: Target,
    written: &mut Written<'a>,
) -> Result<&'static Opcode, Stop> {
    cursor.skip_space();
    let mnemonic = cursor.word();
    let (mut stem, mut suffix) = Suffix::split(mnemonic);
    let mut forms = table.spelled(stem);
    if forms.is_empty() {
        let lower = mnemonic.to_ascii_lowercase();
        (stem, suffix) = Suffix::split(&lower);
        forms = table.spelled(stem);
    }
    if forms.first().is_none_or(|first| first.class == Class::Unknown) {
        return Err(Stop::Unknown);
    }
    let start = written.tokens.len();
    operands::read(cursor, forms, target, written)?;
    bind::choose(forms, suffix, written, start, target).ok_or_else(|| {
        let tokens = &written.tokens[start..];
        bind::explain(forms, tokens, cursor.at, target).unwrap_or(Stop::Unknown)
    })
}

/// Reads a list such as `s0-s7,v0,vcc`.
pub fn parse_registers(list: &str, target: Target) -> Result<Registers, Error> {
    let mut registers = Registers::default();
    for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
        let wrong = |why: &str| {
            Error::new(format!("{} in the list of registers: {why}", text::quoted(item)))
        };
        let parse =
            |name: &str| parse_reg(name.trim(), target).map_err(|fault| wrong(&fault.message));
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let kind =
            |name: &str| name.trim().trim_end_matches(|c: char| !c.is_alphabetic()).to_lowercase();
        let (start, end) = (parse(first)?, parse(last)?);
        if kind(first) != kind(last) || end.first < start.first {
            return Err(wrong("a range runs upwards within one kind, as in s0-s7"));
        }
        let units = (start.first.0..end.unit(end.count.into()).0).map(Unit);
        registers.scalar |= units.clone().collect();
        registers.vector.extend(units.filter(|unit| !unit.is_scalar()));
    }
    Ok(registers)
}
