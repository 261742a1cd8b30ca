//! What depends on how an instruction is written, beyond its opcode: its size, and whether its
//! modifiers make it keep part of its result.

use super::{Access, Format, Generation, Inst, Marks, Quirks, Takes, Target, Value};

impl Inst {
    /// Works out the rest of an instruction that has only its opcode, operands and modifiers.
    /// `is_banked` says that `s_set_vgpr_msb` is not 0.
    pub fn complete(&mut self, target: Target, is_banked: bool) {
        if keeps_old_value(self) {
            self.operands[0].access = Access::ReadWrite;
        }
        // Each operand of a swap is a source and a result, and those may have different banks.
        if is_banked && self.op.name.contains("swap") {
            self.marks |= Marks::INDEXED;
        }
        self.size = size_without_literal(self, target);
        self.settle(target);
    }
}

/// Whether the modifiers make the first operand both read and written.
fn keeps_old_value(inst: &Inst) -> bool {
    let has = |word| inst.has_modifier(word);
    let is_vector_result =
        || inst.operands[0].is_written() && inst.slot(0).takes_any(Takes::VECTOR);
    match inst.op.format {
        _ if inst.operands.is_empty() => false,
        _ if inst.op.quirks.contains(Quirks::RETURNS_IN_PLACE) => {
            has("glc") || has("sc0") || inst.modifiers().contains("RETURN")
        }
        Format::Sdwa => {
            let whole = has("dst_sel:DWORD") || !inst.modifiers().contains("dst_sel");
            is_vector_result()
                && !whole
                && !has("dst_unused:UNUSED_PAD")
                && !has("dst_unused:UNUSED_SEXT")
        }
        Format::Buffer | Format::Image => {
            is_vector_result() && ["tfe", "lwe", "d16", "lds"].into_iter().any(has)
        }
        _ => false,
    }
}

fn size_without_literal(inst: &Inst, target: Target) -> u8 {
    let op = inst.op;
    match op.format {
        Format::Image if target.generation >= Generation::Gfx12 => 12,
        Format::Image => op.size + 4 * (inst.operands.len() - op.slots.len()).div_ceil(4) as u8,
        Format::Smem if target.generation == Generation::Gfx7 => {
            let offset = inst.operands.last().map(|offset| offset.value);
            if matches!(offset, Some(Value::Const([(256..), _]) | Value::Text(_))) { 8 } else { 4 }
        }
        Format::Vopd if target.generation == Generation::Gfx125 && needs_long_pair(inst) => 12,
        _ => op.size,
    }
}

/// The short dual issue has no sign bits, starts with no integer operation, and has one even and
/// one odd result.
fn needs_long_pair(inst: &Inst) -> bool {
    let Some([(x, _), (_, second)]) = inst.halves() else { return false };
    let parity = |index: usize| inst.operands[index].reg().map(|reg| reg.first.0 % 2);
    let starts_with_integer =
        !x.name.contains("_f32") && !matches!(x.name, "v_mov_b32" | "v_cndmask_b32");
    starts_with_integer
        || parity(0) == parity(second.start)
        || inst.operands.iter().any(|one| !one.mods.is_empty())
}
