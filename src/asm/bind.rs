//! Matches what was written to a form of the opcode, and makes the instruction.

use std::sync::Arc;

use super::operands::{Kind, Token, Written};
use super::{Stop, uniform};
use crate::isa::{
    Access, Format, Generation, Inst, InstData, Mods, Number, Opcode, Operand, Quirks, Reg, Slot,
    Suffix, Takes, Target, Texts, Type, Unit, Value, mnemonic,
};

/// The first form that has room for the tokens from `start` on. Adds those that it implies.
pub fn choose(
    forms: &'static [Opcode],
    suffix: Suffix,
    written: &mut Written,
    start: usize,
    target: Target,
) -> Option<&'static Opcode> {
    let tokens = &written.tokens[start..];
    let op = forms.iter().find(|op| is_meant(op, suffix, written) && fits(op, tokens, target))?;
    if tokens.len() < op.slots.len() {
        for (place, slot) in op.slots.iter().enumerate() {
            if slot.takes_any(Takes::FIXED_VCC) {
                written.tokens.insert(start + place, Token::new(Kind::Reg(target.vcc()), 0));
            }
        }
        if op.format == Format::Smem {
            written.tokens.push(Token::new(Kind::Number(Number::Int(0)), 0));
        }
    }
    Some(op)
}

/// Whether the suffix, or else the modifiers, ask for this opcode's encoding.
fn is_meant(op: &Opcode, suffix: Suffix, written: &Written) -> bool {
    let plain = written.modifiers.is_empty();
    let mentions = |words: &[&str]| {
        !plain && {
            let modifiers = written.modifiers.to_ascii_lowercase();
            words.iter().any(|word| modifiers.contains(word))
        }
    };
    let dpp = || mentions(&["quad_perm", "row_", "wave_", "dpp8"]);
    let sdwa = || mentions(&["dst_sel", "dst_unused", "src0_sel", "src1_sel"]);
    match (op.format, suffix) {
        (Format::Sop | Format::Sopk | Format::Vop, _) if !plain => false,
        (Format::Vop3 | Format::Vop3p, Suffix::None) => !dpp() && !sdwa(),
        _ if suffix == op.suffix => true,
        (Format::Dpp, Suffix::None) => dpp(),
        (Format::Dpp, Suffix::E64) => op.suffix == Suffix::E64Dpp && dpp(),
        (Format::Dpp, Suffix::Dpp) => true,
        (Format::Sdwa, Suffix::None) => !dpp(),
        (Format::Vop3 | Format::Vop3p | Format::Interp, Suffix::E64) => op.suffix == Suffix::None,
        (Format::Vop | Format::Interp, Suffix::E32) => op.suffix == Suffix::None,
        (_, suffix) => suffix == Suffix::None,
    }
}

/// Whether the text may leave this slot out.
fn is_optional(op: &Opcode, slot: &Slot) -> bool {
    slot.takes_any(Takes::FIXED_VCC) || op.format == Format::Smem && slot.takes_any(Takes::FIELD)
}

fn fits(op: &Opcode, tokens: &[Token], target: Target) -> bool {
    let has_room = |(slot, token): (&Slot, &Token)| admits(op, slot, token, target);
    if tokens.len() == op.slots.len() {
        op.slots.iter().zip(tokens).all(has_room)
    } else if tokens.len() < op.slots.len() {
        let needed = op.slots.iter().filter(|slot| !is_optional(op, slot));
        needed.clone().count() == tokens.len() && needed.zip(tokens).all(has_room)
    } else {
        let heads = tokens.iter().filter(|token| !matches!(token.kind, Kind::Listed(_)));
        heads.clone().count() == op.slots.len() && op.slots.iter().zip(heads).all(has_room)
    }
}

#[inline]
fn admits(op: &Opcode, slot: &Slot, token: &Token, target: Target) -> bool {
    let takes = |kinds| slot.takes_any(kinds);
    let kind_fits = match token.kind {
        Kind::Reg(reg) => slot.admits(reg),
        Kind::Listed(_) => false,
        Kind::Null => takes(Takes::SCALAR),
        Kind::Source(source) => {
            slot.access == Access::Read
                && (takes(Takes::SCALAR) || source == crate::isa::Source::LdsDirect)
        }
        Kind::Number(_) | Kind::Text(_) => takes(Takes::CONSTANT | Takes::FIELD),
        Kind::Off => takes(Takes::OFF),
    };
    kind_fits && (token.mods.is_empty() || admits_mods(op, slot, token, target))
}

fn admits_mods(op: &Opcode, slot: &Slot, token: &Token, target: Target) -> bool {
    let is_vgpr = matches!(token.kind, Kind::Reg(reg) if !reg.is_scalar() && reg.count == 1);
    let has_sign_bits = matches!(
        op.format,
        Format::Vop3 | Format::Vop3p | Format::Sdwa | Format::Dpp | Format::Interp | Format::Vopd
    );
    (!token.mods.intersects(Mods::LOW | Mods::HIGH)
        || is_vgpr && target.generation >= Generation::Gfx11)
        && (!token.mods.intersects(Mods::NEG | Mods::ABS | Mods::SEXT)
            || has_sign_bits && slot.access == Access::Read)
}

/// Why no form fits, if the text is surely at fault.
pub fn explain(forms: &[Opcode], tokens: &[Token], end: usize, target: Target) -> Option<Stop> {
    let needed = |op: &Opcode| op.slots.iter().filter(|slot| !is_optional(op, slot)).count();
    let fewest = forms.iter().map(needed).min()?;
    if tokens.len() < fewest {
        let (name, found) = (Suffix::split(forms[0].mnemonic).0, tokens.len());
        let plural = if fewest == 1 { "" } else { "s" };
        return Some(Stop::error(
            end,
            format!("`{name}` needs {fewest} operand{plural}, but has {found}"),
        ));
    }
    let mut masks = forms
        .iter()
        .filter(|op| op.slots.len() == tokens.len())
        .flat_map(|op| op.slots.iter().zip(tokens));
    masks.find_map(|(slot, token)| match token.kind {
        Kind::Reg(reg) if slot.ty == Type::Mask && reg.is_scalar() && reg.count != slot.units => {
            let (name, bits, lanes) =
                (target.reg_name(reg), 32 * u32::from(reg.count), target.lanes);
            let message =
                format!("the lane mask `{name}` has {bits} bits, but the wave size is {lanes}");
            Some(Stop::error(token.offset as usize, message))
        }
        _ => None,
    })
}

pub fn instruction(
    op: &'static Opcode,
    written: &Written,
    target: Target,
    vgpr_msb: u8,
) -> Result<Inst, Stop> {
    let mut data = InstData::default();
    let mut texts = Vec::new();
    let mut place = 0;
    for token in &written.tokens {
        place += usize::from(!matches!(token.kind, Kind::Listed(_)));
        let slot = &op.slots[place - 1];
        let mut keep = |text: String| {
            texts.push(text.into_boxed_str());
            Value::Text(texts.len() as u8 - 1)
        };
        let value = match token.kind {
            Kind::Reg(reg) | Kind::Listed(reg) if reg.count == 1 && vgpr_msb == 0 => {
                Value::Reg(reg)
            }
            Kind::Reg(reg) | Kind::Listed(reg) => {
                Value::Reg(placed(reg, op, slot, token, target, vgpr_msb)?)
            }
            Kind::Null => Value::Null,
            Kind::Source(source) => Value::Source(source),
            Kind::Number(number) => {
                slot.bits_of(number, target).map_or_else(|| keep(number.spell()), Value::constant)
            }
            Kind::Off => keep("off".into()),
            // The target of an export, or an attribute.
            Kind::Text(text) if slot.ty == Type::Field && !mnemonic::is_scalar(op.name) => {
                keep(text.to_lowercase())
            }
            Kind::Text(text) => keep(uniform::operand(text)),
        };
        let access = match (slot.access, token.kind) {
            (Access::Write, _) if token.mods.intersects(Mods::LOW | Mods::HIGH) => {
                Access::ReadWrite
            }
            // Of its addresses, a ray query gives back only the origin and the direction.
            (_, Kind::Reg(reg) | Kind::Listed(reg))
                if op.format == Format::Image && place == 2 && reg.count != 3 =>
            {
                Access::Read
            }
            (access, _) => access,
        };
        data.operands.push(Operand { value, access, ty: slot.ty, mods: token.mods });
    }
    if !texts.is_empty() || !written.modifiers.is_empty() {
        data.texts = Some(Arc::new(Texts {
            operands: texts,
            modifiers: uniform::modifiers(written.modifiers).into(),
        }));
    }
    let mut inst = Inst::with_data(op, data);
    inst.complete(target, vgpr_msb != 0);
    Ok(inst)
}

/// The register in its bank, once it is known to be aligned.
fn placed(
    reg: Reg,
    op: &Opcode,
    slot: &Slot,
    token: &Token,
    target: Target,
    vgpr_msb: u8,
) -> Result<Reg, Stop> {
    let fault = |problem| {
        Stop::error(token.offset as usize, format!("`{}` {problem}", target.reg_name(reg)))
    };
    let alignment = target.alignment(reg);
    // The loads that transpose 6-bit values take any three VGPRs.
    if !(reg.first.0.is_multiple_of(alignment)
        || reg.count == 3 && op.quirks.contains(Quirks::UNALIGNED_RESULT))
    {
        return Err(fault(format!("must start at a multiple of {alignment} on {}", target.name)));
    }
    if reg.is_scalar() || vgpr_msb == 0 {
        return Ok(reg);
    }
    let bank = u16::from(vgpr_msb) >> (2 * slot.bank_field) & 3;
    let banked = Reg::new(Unit(reg.first.0 + 256 * bank), reg.count);
    target
        .has_units(banked)
        .then_some(banked)
        .ok_or_else(|| fault(format!("is out of range in bank {bank}")))
}
