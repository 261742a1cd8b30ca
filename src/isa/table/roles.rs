//! What LLVM's descriptions of the operands leave out or get wrong.

use super::quirks::quirks;
use super::{holds, starts};
use crate::isa::{Access, Class, Format, Generation, Opcode, Slot, Takes, Target, Type, UnitSet};

pub(super) fn correct(op: &mut Opcode, target: Target) {
    correct_exec(op, target);
    correct_m0(op, target);
    if op.format == Format::Flat && starts(op.name, &["flat_", "scratch_"]) {
        op.reads |= target.flat_scratch();
    }
    correct_constants(op, target);
    for slot in narrow_sources(op) {
        // Six-bit floats come in runs of registers, which take no constant anyway.
        if slot.ty != Type::Registers {
            slot.ty = Type::Narrow;
        }
    }
    op.quirks = quirks(op, target);
    if keeps_part_of_result(op, target) {
        op.slots[0].access = Access::ReadWrite;
    }
    if target.generation == Generation::Gfx125 && !op.name.contains("ld_scale") {
        assign_bank_fields(op);
    }
}

fn correct_exec(op: &mut Opcode, target: Target) {
    if matches!(op.name, "v_readlane_b32" | "v_writelane_b32") {
        // They reach their lane whether or not it is active.
        op.reads -= UnitSet::EXEC;
    } else if op.class == Class::Vector || is_message(op) {
        op.reads |= target.exec().set();
    }
}

/// `s_sendmsg` and `s_sendmsghalt`, which send `m0` and may send `exec`.
fn is_message(op: &Opcode) -> bool {
    op.format == Format::Sopp && op.name.starts_with("s_sendmsg")
}

fn correct_m0(op: &mut Opcode, target: Target) {
    let name = op.name;
    let is_ds = op.format == Format::Ds;
    // `m0` bounds every access to LDS until gfx8. LLVM describes gfx9's with gfx8's opcodes.
    let has_bound = target.generation < Generation::Gfx9;
    if is_ds && !has_bound {
        op.reads -= UnitSet::M0;
    }
    let reaches_lds = name.starts_with("flat_") || is_ds && !holds(name, &["permute", "swizzle"]);
    let by_name =
        ["_gws_", "ds_append", "ds_consume", "ds_ordered", "_block", "movrel", "cluster_load"];
    let takes_address = holds(name, &by_name) || is_ds && name.contains("addtid");
    // These write only a part of it.
    let keeps_part = name.starts_with("s_set_gpr_idx") && op.writes.covers(UnitSet::M0);
    if has_bound && reaches_lds || takes_address || keeps_part || is_message(op) {
        op.reads |= UnitSet::M0;
    }
}

fn correct_constants(op: &mut Opcode, target: Target) {
    // The immediate of SOPK arithmetic is data, which the operation extends to 32 bits.
    if op.format == Format::Sopk && op.class == Class::Scalar {
        op.slots[1].ty = Type::B32;
        op.slots[1].takes =
            if op.name.ends_with("_u32") { Takes::UNSIGNED_HALF } else { Takes::SIGNED_HALF };
    }
    let has_long_literals =
        target.generation == Generation::Gfx125 && matches!(op.format, Format::Sop | Format::Vop);
    for slot in &mut op.slots {
        // The assembler lets a literal pass in a few of these, but they have no room for one.
        if matches!(op.format, Format::Dpp | Format::Sdwa) {
            slot.takes -= Takes::LITERAL;
        }
        if has_long_literals && slot.has_64_bits() && slot.takes_any(Takes::LITERAL) {
            slot.takes |= Takes::LONG_LITERAL;
        }
    }
}

/// The sources that LLVM types as 32 or 64 bits, though they hold something smaller or packed. An
/// inline constant there need not stand for the bits that it has elsewhere: as a 16-bit float 1.0
/// is 0x3c00, and as the scale of a matrix 0 means 1.0.
fn narrow_sources(op: &mut Opcode) -> &mut [Slot] {
    let name = op.name;
    let count = op.slots.len();
    // A name ends in the type of its first source.
    let ends_in = |types: &[&str]| name.rsplit_once('_').is_some_and(|(_, ty)| types.contains(&ty));
    let has_tiny_floats = ends_in(&["fp8", "bf8", "fp6", "bf6", "fp4"]);
    let places = if op.class == Class::Scalar && ends_in(&["f16"]) {
        usize::from(op.slots[0].access != Access::Read)..count
    } else if starts(name, &["v_mfma", "v_wmma"]) && name.contains("_scale") {
        count - 2..count
    } else if name.starts_with("v_cvt_scale_") {
        // Its scale is four exponents of a byte each.
        count - 1..count
    } else if name.starts_with("v_cvt_") && has_tiny_floats || name.starts_with("v_sat_pk") {
        1..2
    } else if name.starts_with("v_dot") && (has_tiny_floats || ends_in(&["i16"])) {
        1..3
    } else {
        0..0
    };
    &mut op.slots[places]
}

/// Whether the first operand, which LLVM takes to be only written or only read, is both.
fn keeps_part_of_result(op: &Opcode, target: Target) -> bool {
    let Some(first) = op.slots.first() else { return false };
    // These write on a condition, or one bit, or one of many registers, or exchange.
    let scalar = ["s_cmov", "s_bitset", "s_movreld", "s_movrelsd"];
    let vector = ["v_movreld", "v_movrelsd", "v_swap", "image_atomic"];
    if starts(op.name, &scalar) || starts(op.name, &vector) {
        return true;
    }
    if first.access != Access::Write || !first.takes_any(Takes::VECTOR) {
        return false;
    }
    // Until gfx8 a 16-bit result clears the other half.
    let keeps_half = op.class == Class::Vector
        && target.generation >= Generation::Gfx9
        && has_half_result(op.name);
    // DPP skips the lanes that its masks switch off, and a block load the registers that `m0` does.
    keeps_half || op.format == Format::Dpp || holds(op.name, &["d16", "_block", "pk_fp4_"])
}

/// Whether the result is 16 bits wide. A conversion names its result first, and others last.
fn has_half_result(name: &str) -> bool {
    let is_type = |word: &&str| word.trim_start_matches(['b', 'f', 'i', 'u']).parse::<u8>().is_ok();
    let first_type = name.split('_').find(is_type);
    let is_packed = holds(name, &["pk", "pack", "sad_", "permlane", "mma", "mfma"]);
    first_type.is_some_and(|word| word.ends_with("16")) && !is_packed
        || name.starts_with("v_sat_pk")
}

/// `s_set_vgpr_msb` has a field for each of three sources, and then one for the result.
fn assign_bank_fields(op: &mut Opcode) {
    const RESULT_FIELD: u8 = 3;
    // A buffer's data and the LDS address of a copy take the result's field even when only read.
    let first_is_result = op.format == Format::Buffer || op.name.contains("async_to_lds");
    // An `addtid` store has no address, and its data keeps the second field.
    let skips_address = op.name.contains("addtid") && holds(op.name, &["store", "write"]);
    let mut source_fields = u8::from(skips_address)..RESULT_FIELD;
    for (place, slot) in op.slots.iter_mut().enumerate() {
        if place == 0 && (slot.access != Access::Read || first_is_result) {
            slot.bank_field = RESULT_FIELD;
        } else if slot.ty != Type::Mask {
            slot.bank_field = source_fields.next().unwrap_or(Slot::NO_BANK_FIELD);
        }
    }
}
