//! Cuts what follows a mnemonic into operands and modifiers.

use smallvec::SmallVec;

use super::cursor::Cursor;
use super::register::{self, Named, VgprReach};
use super::text::is_name_byte;
use super::{Stop, expression, immediate};
use crate::isa::{Format, Generation, Mods, Number, Opcode, Reg, Source, Target};

/// No instruction has as many, even with a list of addresses.
const MAX_OPERANDS: usize = 48;

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Reg(Reg),
    /// A later entry of an image's address list.
    Listed(Reg),
    Null,
    Source(Source),
    Number(Number),
    Off,
    Text(&'a str),
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind<'a>,
    pub mods: Mods,
    pub offset: u32,
}

/// A statement without its mnemonic.
#[derive(Default)]
pub struct Written<'a> {
    pub tokens: SmallVec<[Token<'a>; 8]>,
    pub modifiers: &'a str,
}

impl<'a> Token<'a> {
    pub fn new(kind: Kind<'a>, offset: usize) -> Token<'a> {
        Token { kind, mods: Mods::empty(), offset: offset as u32 }
    }
}

/// Reads to the end of the text, or to the `::` of a dual issue.
pub fn read<'a>(
    cursor: &mut Cursor<'a>,
    forms: &[Opcode],
    target: Target,
    written: &mut Written<'a>,
) -> Result<(), Stop> {
    let format = forms[0].format;
    cursor.skip_space();
    if cursor.is_done() {
        return Ok(());
    }
    if format == Format::Sopp {
        written.tokens.push(Token::new(
            immediate::read(cursor.rest().trim_end(), cursor.at, &forms[0], target)?,
            cursor.at,
        ));
        cursor.at = cursor.text.len();
        return Ok(());
    }
    let sgprs = target.sgpr_count();
    loop {
        let offset = cursor.at;
        if let Some(reg) = register::read_plain(cursor, sgprs) {
            written.tokens.push(Token::new(Kind::Reg(reg), offset));
        } else if !read_other(cursor, forms, target, written)? {
            break;
        }
        let comma = cursor.eat(",");
        cursor.skip_space();
        if cursor.is_done() {
            return if comma {
                Err(Stop::error(cursor.at, "expected an operand after `,`".into()))
            } else {
                Ok(())
            };
        }
        if written.tokens.len() > MAX_OPERANDS {
            return Err(Stop::Unknown);
        }
        if format == Format::Vopd && cursor.peek() == b':' {
            return Ok(());
        }
    }
    written.modifiers = cursor.rest().trim_end();
    cursor.at = cursor.text.len();
    Ok(())
}

/// Reads anything but a plain register. Returns false, and stays, where the modifiers begin.
fn read_other<'a>(
    cursor: &mut Cursor<'a>,
    forms: &[Opcode],
    target: Target,
    written: &mut Written<'a>,
) -> Result<bool, Stop> {
    let (offset, op) = (cursor.at, &forms[0]);
    let is_scalar = matches!(op.format, Format::Sop | Format::Sopk);
    if !is_scalar && is_modifier(*cursor, op.format, written.tokens.len()) {
        return Ok(false);
    }
    if op.format == Format::Export && written.tokens.is_empty() {
        written.tokens.push(Token::new(Kind::Text(cursor.word()), offset));
        return Ok(true);
    }
    let is_address = op.format == Format::Image && written.tokens.len() == 1;
    if is_address && cursor.peek() == b'[' && target.generation >= Generation::Gfx101 {
        for (place, reg) in register::list(cursor, target)?.into_iter().enumerate() {
            written.tokens.push(Token::new(
                if place == 0 { Kind::Reg(reg) } else { Kind::Listed(reg) },
                offset,
            ));
        }
        return Ok(true);
    }
    // A demangled name may hold anything, so the last operand of a scalar instruction takes it all.
    let takes_rest = is_scalar && written.tokens.len() + 1 >= op.slots.len();
    let token = decorated(cursor, target, takes_rest)?;
    let follows_comma = cursor.text[..offset].trim_end().ends_with(',');
    let is_first = written.tokens.is_empty() && forms.iter().any(|form| !form.slots.is_empty());
    if matches!(token.kind, Kind::Text(_)) && !follows_comma && !is_first {
        cursor.at = offset;
        return Ok(false);
    }
    written.tokens.push(token);
    Ok(true)
}

/// Whether `name:value` comes next, or a flag that may follow a comma or stand alone.
fn is_modifier(mut cursor: Cursor, format: Format, operands: usize) -> bool {
    const FLAGS: [&str; 10] =
        ["glc", "slc", "dlc", "gds", "lds", "offen", "idxen", "addr64", "clamp", "nv"];
    if !cursor.peek().is_ascii_alphabetic() {
        return false;
    }
    let word = cursor.word();
    // Two flags are spelled like registers.
    match format {
        Format::Image if operands > 2 && word.eq_ignore_ascii_case("a16") => return true,
        Format::Image | Format::Flat | Format::Buffer
            if operands > 0 && word.eq_ignore_ascii_case("scc") =>
        {
            return true;
        }
        _ => {}
    }
    cursor.peek() != b'['
        && (cursor.eat(":") && cursor.peek() != b':'
            || FLAGS.iter().any(|flag| flag.eq_ignore_ascii_case(word)))
}

/// Reads a value with any `-`, `|..|`, `neg(..)`, `abs(..)` or `sext(..)` around it.
fn decorated<'a>(
    cursor: &mut Cursor<'a>,
    target: Target,
    takes_rest: bool,
) -> Result<Token<'a>, Stop> {
    let offset = cursor.at;
    let mut mods = Mods::empty();
    let mut closers = SmallVec::<[&str; 2]>::new();
    if matches!(cursor.peek() | 0x20, b'-' | b'|' | b'n' | b'a') || cursor.ahead(1) | 0x20 == b'e' {
        if cursor.eat_call("neg") {
            mods |= Mods::NEG;
            closers.push(")");
        } else if cursor.peek() == b'-' && is_negated_operand(*cursor, target) {
            mods |= Mods::NEG;
            cursor.at += 1;
        }
        for (flag, name) in [(Mods::ABS, "abs"), (Mods::SEXT, "sext")] {
            if cursor.eat_call(name) {
                mods |= flag;
                closers.push(")");
            }
        }
        if cursor.eat("|") {
            mods |= Mods::ABS;
            closers.push("|");
        }
        cursor.skip_space();
    }
    let kind = match register::read(cursor, target, VgprReach::Bank)? {
        Some(Named::Reg(reg)) => Kind::Reg(reg),
        Some(Named::Null) => Kind::Null,
        Some(Named::Source(source)) => Kind::Source(source),
        None => constant(cursor, takes_rest, closers.last() == Some(&"|"))?,
    };
    if matches!(kind, Kind::Reg(_)) && cursor.peek() == b'.' {
        mods |= if cursor.eat(".l") {
            Mods::LOW
        } else {
            cursor.eat(".h").then_some(Mods::HIGH).ok_or(Stop::Unknown)?
        };
    }
    match closers.iter().rev().find(|closer| !cursor.eat(closer)) {
        Some(closer) if cursor.is_done() => {
            Err(Stop::error(cursor.at, format!("expected `{closer}`")))
        }
        Some(_) => Err(Stop::Unknown),
        None => Ok(Token { kind, mods, offset: offset as u32 }),
    }
}

/// Whether the `-` that comes next flips a sign bit. Before a number or a symbol it is arithmetic.
fn is_negated_operand(mut cursor: Cursor, target: Target) -> bool {
    cursor.at += 1;
    cursor.eat("|")
        || cursor.eat_call("abs")
        || !matches!(register::read(&mut cursor, target, VgprReach::Bank), Ok(None))
}

fn constant<'a>(
    cursor: &mut Cursor<'a>,
    takes_rest: bool,
    in_bars: bool,
) -> Result<Kind<'a>, Stop> {
    let mut ahead = *cursor;
    if let Some(value) = expression::literal(&mut ahead)
        && matches!(ahead.peek(), 0 | b',')
    {
        *cursor = ahead;
        return Ok(Kind::Number(Number::Int(value)));
    }
    let length = if takes_rest { cursor.rest().len() } else { extent(cursor.rest(), in_bars) };
    let text = cursor.rest()[..length].trim_end();
    if text.is_empty() {
        return Err(Stop::error(cursor.at, "expected an operand".into()));
    }
    let kind = classify(text, cursor.at)?;
    cursor.at += length;
    Ok(kind)
}

/// What an operand is that is not a register.
pub fn classify(text: &str, offset: usize) -> Result<Kind<'_>, Stop> {
    if let Some(number) = expression::constant(text) {
        return Ok(Kind::Number(number));
    }
    if text.bytes().all(is_name_byte) {
        return Ok(if text.eq_ignore_ascii_case("off") { Kind::Off } else { Kind::Text(text) });
    }
    let count = |bracket| text.bytes().filter(|&byte| byte == bracket).count();
    if count(b'(') > count(b')') || text.ends_with(['+', '-', '*', '&', '|', '@', ',']) {
        return Err(Stop::error(offset + text.len(), "the operand is cut short".into()));
    }
    // The argument of a macro may be a register, and only a demangled name has commas in it.
    let is_strange = text.contains('\\') || text.contains(',') && !text.contains('(');
    if is_strange { Err(Stop::Unknown) } else { Ok(Kind::Text(text)) }
}

/// How long an expression is. Outside brackets a space ends it, unless an operator stands beside.
fn extent(text: &str, in_bars: bool) -> usize {
    let bytes = text.as_bytes();
    let (mut depth, mut complete, mut spaced) = (0usize, false, false);
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b' ' | b'\t' | b'\r' => {
                spaced = true;
                continue;
            }
            b',' | b':' | b')' | b']' if depth == 0 => return at,
            b'|' if depth == 0 && in_bars => return at,
            _ if depth == 0 && complete && spaced && is_name_byte(byte) => return at,
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth -= 1,
            _ => {}
        }
        (complete, spaced) = (is_name_byte(byte) || byte == b')', false);
    }
    bytes.len()
}
