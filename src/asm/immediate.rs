//! The immediates of the waits and of `s_delay_alu`, which are written as lists of named fields.

use super::cursor::Cursor;
use super::operands::{Kind, classify};
use super::{Stop, expression};
use crate::isa::{Class, Generation, Number, Opcode, Target};

const PRODUCERS: &[&str] = &[
    "NO_DEP",
    "VALU_DEP_1",
    "VALU_DEP_2",
    "VALU_DEP_3",
    "VALU_DEP_4",
    "TRANS32_DEP_1",
    "TRANS32_DEP_2",
    "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1",
    "SALU_CYCLE_1",
    "SALU_CYCLE_2",
    "SALU_CYCLE_3",
];
const SKIPS: &[&str] = &["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];

/// A field's name, its bits, and the names of its values if it is not a count.
struct Field(&'static str, u32, &'static [&'static str]);

/// gfx9 and gfx10 have the two high bits of `vmcnt` apart from the four low ones.
const SPLIT: u32 = 0xc00f;

const fn counters(vm: u32, exp: u32, lgkm: u32) -> [Field; 3] {
    [Field("vmcnt", vm, &[]), Field("expcnt", exp, &[]), Field("lgkmcnt", lgkm, &[])]
}

const DELAY: [Field; 3] = [
    Field("instid0", 0xf, PRODUCERS),
    Field("instskip", 0x70, SKIPS),
    Field("instid1", 0x780, PRODUCERS),
];

/// gfx10.1 lacks the last.
const DEPENDENCIES: [Field; 7] = [
    Field("depctr_sa_sdst", 0x1, &[]),
    Field("depctr_va_vcc", 0x2, &[]),
    Field("depctr_vm_vsrc", 0x1c, &[]),
    Field("depctr_va_ssrc", 0x100, &[]),
    Field("depctr_va_sdst", 0xe00, &[]),
    Field("depctr_va_vdst", 0xf000, &[]),
    Field("depctr_hold_cnt", 0x80, &[]),
];

fn fields(op: &Opcode, target: Target) -> &'static [Field] {
    match (op.name, target.generation) {
        ("s_delay_alu", _) => &DELAY,
        ("s_waitcnt_depctr", Generation::Gfx101) => &DEPENDENCIES[..6],
        ("s_waitcnt_depctr", _) => &DEPENDENCIES,
        ("s_waitcnt", old) if old < Generation::Gfx9 => &const { counters(0xf, 0x70, 0xf00) },
        ("s_waitcnt", old) if old < Generation::Gfx101 => &const { counters(SPLIT, 0x70, 0xf00) },
        ("s_waitcnt", old) if old < Generation::Gfx11 => &const { counters(SPLIT, 0x70, 0x3f00) },
        ("s_waitcnt", _) => &const { counters(0xfc00, 0x7, 0x3f0) },
        _ => &[],
    }
}

impl Field {
    fn get(&self, bits: u32) -> u32 {
        let field = (bits & self.1) >> self.1.trailing_zeros();
        if self.1 == SPLIT { field & 0xf | field >> 10 } else { field }
    }

    fn put(&self, bits: u32, value: u32) -> u32 {
        let field =
            if self.1 == SPLIT { value | value << 10 } else { value << self.1.trailing_zeros() };
        bits & !self.1 | field & self.1
    }

    /// What it holds when it is not written: no hint, or a count that is never exceeded.
    fn default(&self) -> u32 {
        if self.2.is_empty() { self.1 } else { 0 }
    }
}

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
                || op.name == "s_set_vgpr_msb" =>
        {
            Err(Stop::Unknown)
        }
        Kind::Text(_) | Kind::Off => Ok(Kind::Text(text)),
        _ => Err(Stop::Unknown),
    }
}

/// The bits of a list of fields such as `vmcnt(0) & lgkmcnt(1)`.
pub fn encode(text: &str, op: &Opcode, target: Target) -> Option<u32> {
    let fields = text.ends_with(')').then(|| fields(op, target))?;
    let mut cursor = Cursor::new(text);
    let mut bits = fields.iter().map(Field::default).sum();
    while !cursor.is_done() {
        let word = cursor.word();
        let (name, saturates) =
            word.strip_suffix("_sat").map_or((word, false), |name| (name, true));
        let field = fields
            .iter()
            .find(|field| field.0.eq_ignore_ascii_case(name))
            .filter(|_| cursor.eat("("))?;
        cursor.skip_space();
        let value =
            if field.2.is_empty() {
                u32::try_from(expression::integer(&mut cursor)?).ok()?
            } else {
                let word = cursor.word();
                // Most names differ only at their end.
                let last = word.bytes().last().map(|byte| byte.to_ascii_uppercase());
                field.2.iter().position(|name| {
                    name.bytes().last() == last && name.eq_ignore_ascii_case(word)
                })? as u32
            };
        let most = field.get(!0);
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
    let fields = fields(op, target);
    let named = fields.iter().filter(|field| bits & field.1 != field.default()).map(|field| {
        let value = field.get(bits);
        format!(
            "{}({})",
            field.0,
            field.2.get(value as usize).map_or(value.to_string(), |name| name.to_string())
        )
    });
    let text = named.collect::<Vec<_>>().join(if op.name == "s_delay_alu" { " | " } else { " " });
    match op.name {
        // LLVM 14 has no names for the fields of `s_waitcnt_depctr`.
        "s_waitcnt" | "s_delay_alu" if encode(&text, op, target) == Some(bits) => text,
        "s_clause" | "s_waitcnt_depctr" => format!("{bits:#x}"),
        name if name.starts_with("s_wait") || bits > 64 => format!("{bits:#x}"),
        _ => bits.to_string(),
    }
}
