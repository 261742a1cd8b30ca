//! The spellings of a register.

use super::cursor::Cursor;
use super::text::is_name_byte;
use super::{Stop, expression};
use crate::isa::{Generation, Reg, Source, Target, Unit};

/// The most units that one operand has.
const MAX_TUPLE: i64 = 32;
const LONGEST_NAME: usize = "src_flat_scratch_base_lo".len();

/// The names that LLVM prints. It also reads each without `src_`.
pub const SOURCES: [(&str, Source); 11] = [
    ("src_scc", Source::Scc),
    ("src_vccz", Source::Vccz),
    ("src_execz", Source::Execz),
    ("src_shared_base", Source::SharedBase),
    ("src_shared_limit", Source::SharedLimit),
    ("src_private_base", Source::PrivateBase),
    ("src_private_limit", Source::PrivateLimit),
    ("src_flat_scratch_base_lo", Source::FlatScratchBaseLo),
    ("src_flat_scratch_base_hi", Source::FlatScratchBaseHi),
    ("src_pops_exiting_wave_id", Source::PopsExitingWaveId),
    ("src_lds_direct", Source::LdsDirect),
];

#[derive(Clone, Copy)]
pub enum Named {
    Reg(Reg),
    Null,
    Source(Source),
}

/// What a register's name is when it has a capital in it, as `S1` and `Vcc` have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capitals {
    /// As in AMD's manuals.
    Registers,
    /// As for the assembler.
    Symbols,
    /// The listing does not show which, so an instruction that has one is unknown code.
    InDoubt,
}

/// Whether a name is a register's on some processor, but for its capitals.
pub fn is_register_in_capitals(name: &str) -> bool {
    // A register that the processor lacks is an error, so any processor will do.
    let is_register = |target| {
        let mut cursor = Cursor::new(name);
        !matches!(unlisted(&mut cursor, target, VgprReach::Whole), Ok(None))
    };
    name.len() <= LONGEST_NAME
        && name.bytes().any(|byte| byte.is_ascii_uppercase())
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && Target::named("gfx900").is_some_and(is_register)
}

/// Which VGPRs may be named.
#[derive(Clone, Copy, PartialEq)]
pub enum VgprReach {
    /// An operand starts in the first 256, and `s_set_vgpr_msb` does the rest.
    Bank,
    Whole,
}

/// The registers that share a prefix: the first unit, and how many there are.
fn file(prefix: &str, target: Target) -> Option<(u16, u16)> {
    Some(match prefix {
        "s" => (0, target.sgpr_count()),
        "v" => (Unit::V0.0, if target.generation == Generation::Gfx125 { 1024 } else { 256 }),
        "a" | "acc" => (Unit::A0.0, if target.has_agprs() { 256 } else { 0 }),
        "ttmp" => (target.ttmps().start, target.ttmps().len() as u16),
        _ => return None,
    })
}

/// Reads `s4` or `v[12:13]`, which most operands are, or else moves nowhere.
#[inline]
pub fn read_plain(cursor: &mut Cursor, sgprs: u16) -> Option<Reg> {
    let bytes = cursor.text.as_bytes().get(cursor.at..)?;
    let (base, limit, rest) = match bytes {
        [b'v', rest @ ..] => (Unit::V0.0, 256, rest),
        [b's', rest @ ..] => (0, sgprs, rest),
        _ => return None,
    };
    let (first, last, rest) = match rest {
        [b'[', rest @ ..] => {
            let (first, [b':', rest @ ..]) = decimal(rest)? else { return None };
            let (last, [b']', rest @ ..]) = decimal(rest)? else { return None };
            (first, last, rest)
        }
        _ => decimal(rest).map(|(number, rest)| (number, number, rest))?,
    };
    let is_whole = rest.first().is_none_or(|&next| !is_name_byte(next) && next != b'@');
    (is_whole && last < limit && last.wrapping_sub(first) < MAX_TUPLE as u16).then(|| {
        cursor.at += bytes.len() - rest.len();
        Reg::new(Unit(base + first), (last - first + 1) as u8)
    })
}

/// A number of up to three digits, and what follows it. A leading zero may mean octal.
#[inline]
fn decimal(bytes: &[u8]) -> Option<(u16, &[u8])> {
    let digit = |byte: &u8| u16::from(byte - b'0');
    match bytes {
        [a @ b'1'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', rest @ ..] => {
            Some((100 * digit(a) + 10 * digit(b) + digit(c), rest))
        }
        [a @ b'1'..=b'9', b @ b'0'..=b'9', rest @ ..] => Some((10 * digit(a) + digit(b), rest)),
        [a @ b'0'..=b'9', rest @ ..] => Some((digit(a), rest)),
        _ => None,
    }
}

/// Reads a register if one comes next, up to any `.l` or `.h`.
pub fn read(cursor: &mut Cursor, target: Target, range: VgprReach) -> Result<Option<Named>, Stop> {
    let start = cursor.at;
    let mut ahead = *cursor;
    let named = match ahead.peek() {
        b'[' => Some(Named::Reg(joined(&list(&mut ahead, target)?, start, target)?)),
        _ => unlisted(&mut ahead, target, range)?,
    };
    if named.is_some() {
        *cursor = ahead;
    }
    Ok(named)
}

fn unlisted(cursor: &mut Cursor, target: Target, range: VgprReach) -> Result<Option<Named>, Stop> {
    let start = cursor.at;
    let word = cursor.word();
    if cursor.peek() == b'@' {
        // `s1@rel32@lo` is one word to the assembler, and compilers write it for a global `s1`.
        return Ok(None);
    } else if !word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return named(word, cursor, target, range);
    }
    let found = named(&word.to_ascii_lowercase(), cursor, target, range);
    match cursor.capitals {
        Capitals::Registers => found,
        Capitals::InDoubt if matches!(found, Ok(None)) => Ok(None),
        // Brackets show a register whatever the listing has, but not one for the assembler.
        Capitals::Symbols if !cursor.text[start..cursor.at].contains('[') => Ok(None),
        Capitals::Symbols | Capitals::InDoubt => Err(Stop::Unknown),
    }
}

/// The register, if any, that starts with `word`, which the cursor has just passed.
fn named(
    word: &str,
    cursor: &mut Cursor,
    target: Target,
    range: VgprReach,
) -> Result<Option<Named>, Stop> {
    let start = cursor.at - word.len();
    let (prefix, digits) = word.split_at(word.bytes().take_while(u8::is_ascii_lowercase).count());
    let Some((base, limit)) = file(prefix, target) else { return special(word, start, target) };
    let (first, last) = if digits.is_empty() && cursor.eat("[") {
        bounds(cursor)?
    } else {
        let number = digits.strip_suffix(".l").or(digits.strip_suffix(".h")).unwrap_or(digits);
        cursor.at -= digits.len() - number.len();
        if number.is_empty() || !number.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(None);
        }
        let number = number.parse().unwrap_or(i64::MAX);
        (number, number)
    };
    let fault = |problem| {
        Err(Stop::error(start, format!("`{}` {problem}", &cursor.text[start..cursor.at])))
    };
    if first < 0 || last >= limit.into() || first > 255 && range == VgprReach::Bank {
        return fault(format!("is out of range on {}", target.name));
    }
    if last < first || last - first >= MAX_TUPLE {
        return fault(format!("must hold from 1 to {MAX_TUPLE} registers"));
    }
    Ok(Some(Named::Reg(Reg::new(Unit(base + first as u16), (last - first + 1) as u8))))
}

/// Reads `4:7]` or `4]`.
fn bounds(cursor: &mut Cursor) -> Result<(i64, i64), Stop> {
    let first = expression::integer(cursor);
    let last = if cursor.eat(":") { expression::integer(cursor) } else { first };
    match first.zip(last) {
        Some(bounds) if cursor.eat("]") => Ok(bounds),
        _ => Err(unclosed(cursor)),
    }
}

/// What lies between closed brackets may be a symbol, which only the assembler can resolve.
fn unclosed(cursor: &Cursor) -> Stop {
    if cursor.rest().contains(']') {
        Stop::Unknown
    } else {
        Stop::error(cursor.text.len(), "expected `]`".into())
    }
}

fn special(word: &str, start: usize, target: Target) -> Result<Option<Named>, Stop> {
    if let Some(reg) = target.special_reg(word) {
        return Ok(Some(Named::Reg(reg)));
    }
    if word == "null" && target.has_null() {
        return Ok(Some(Named::Null));
    }
    let short = word.strip_prefix("src_").unwrap_or(word);
    if let Some(&(_, source)) = SOURCES.iter().find(|source| &source.0[4..] == short) {
        return Ok(Some(Named::Source(source)));
    }
    let pair = word.strip_suffix("_lo").or(word.strip_suffix("_hi")).unwrap_or(word);
    match pair {
        "null" | "flat_scratch" | "xnack_mask" | "tba" | "tma" => {
            Err(Stop::error(start, format!("{} has no register `{word}`", target.name)))
        }
        _ => Ok(None),
    }
}

/// Reads `[v0, v4, v[8:9]]`.
pub fn list(cursor: &mut Cursor, target: Target) -> Result<Vec<Reg>, Stop> {
    let mut regs = Vec::new();
    cursor.at += 1;
    loop {
        cursor.skip_space();
        match unlisted(cursor, target, VgprReach::Bank)? {
            Some(Named::Reg(reg)) if (regs.len() as i64) < MAX_TUPLE => regs.push(reg),
            _ => return Err(unclosed(cursor)),
        }
        if cursor.eat("]") {
            return Ok(regs);
        }
        if !cursor.eat(",") {
            return Err(unclosed(cursor));
        }
    }
}

/// The tuple that a list of neighbours makes.
fn joined(regs: &[Reg], start: usize, target: Target) -> Result<Reg, Stop> {
    let tuple = Reg::new(regs[0].first, regs.len() as u8);
    if tuple.units().map(Reg::single).eq(regs.iter().copied()) && target.has_units(tuple) {
        Ok(tuple)
    } else {
        Err(Stop::error(start, "the registers of a list must follow one another".into()))
    }
}
