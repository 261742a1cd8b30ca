//! Makes instructions, and changes their operands, only in ways that are surely right.
//!
//! That asks more than [`Inst::is_legal`]: an input may hold operands on which assemblers or
//! processors disagree, but a rewrite never brings one in.

use std::sync::Arc;

use smallvec::SmallVec;

use super::constant::INLINE_INTEGERS;
use super::{
    Access, Class, Format, Generation, Inst, InstData, Marks, Mods, Opcode, Operand, Quirks, Reg,
    Slot, Source, Table, Takes, Target, Type, Unit, UnitSet, Value,
};

/// An encoding names 256 vector registers. Which 256 is decided elsewhere.
const BANK_SIZE: u16 = 256;
/// See [`Quirks::LOW_VECTORS`].
const LOW_VGPRS: u16 = 128;
/// The widest run of scalar registers that an operand can be.
const MAX_SCALAR_UNITS: u8 = 16;

impl Inst {
    /// The shortest legal instruction of this [`Opcode::name`] with these operands, marked as
    /// edited. `None` if the target has none, or would not see exactly these constants.
    ///
    /// It makes scalar instructions that touch no memory, and plain vector ones. On gfx1250 the
    /// caller sees to it that `s_set_vgpr_msb` selects the banks of the VGPRs.
    pub fn new(target: Target, name: &str, values: &[Value]) -> Option<Inst> {
        let is_plain = |op: &&Opcode| {
            use Format::{Sop, Sopk, Sopp, Vop, Vop3};
            matches!(op.format, Sop | Sopk | Sopp | Vop | Vop3) && op.class != Class::Unknown
        };
        let forms = Table::of(target).named(name).iter().filter(is_plain);
        forms.filter_map(|op| Inst::in_form(target, op, values)).min_by_key(|inst| inst.size)
    }

    pub(super) fn in_form(target: Target, op: &'static Opcode, values: &[Value]) -> Option<Inst> {
        if op.slots.len() != values.len() {
            return None;
        }
        let mut inst = Inst { size: op.size, marks: Marks::EDITED, ..Inst::bare(op) };
        for (slot, &value) in op.slots.iter().zip(values) {
            // The table does not say which slots take an AGPR.
            let is_agpr = value.reg().is_some_and(|reg| reg.first >= Unit::A0);
            if is_agpr || !may_introduce(op, slot, value, target) {
                return None;
            }
            let operand = Operand { value, access: slot.access, ty: slot.ty, mods: Mods::empty() };
            inst.operands.push(operand);
        }
        inst.settle(target);
        let is_apart = inst.overwritten_sources(target).next().is_none();
        (is_apart && inst.all_fit_together(target)).then_some(inst)
    }

    /// This instruction with other values in some operands, marked as edited, in the same
    /// encoding. `None` if that is not legal, or it would not see exactly these constants.
    pub fn with(&self, target: Target, changes: &[(usize, Value)]) -> Option<Inst> {
        if matches!(self.class(), Class::Unknown | Class::Label) {
            return None;
        }
        for &(index, value) in changes {
            let stays = self.operands.get(index)?.value == value;
            if !stays && !self.may_replace(index, value, target) {
                return None;
            }
        }
        let mut operands: SmallVec<[Operand; 4]> = SmallVec::from_slice(&self.operands);
        for &(index, value) in changes {
            operands[index].value = value;
        }
        let mut inst = Inst {
            data: Arc::new(InstData { operands, texts: self.texts.clone(), ..*self.data }),
            size: self.size - self.literal_bytes(target),
            marks: self.marks | Marks::EDITED,
            ..*self
        };
        inst.settle(target);
        (inst.all_fit_together(target) && inst.overlaps_only_as(self, target)).then_some(inst)
    }

    /// Whether the encoding lets operand `index` be another register. The `vcc` of an `_e32`
    /// compare, for one, cannot be.
    pub fn can_rename(&self, index: usize) -> bool {
        match self.operands[index].reg() {
            Some(reg) if reg.is_scalar() => {
                self.slot(index).takes_any(Takes::SCALAR) && !self.is_indexed(index)
            }
            Some(_) => !self.op.quirks.contains(Quirks::FIXED_VECTORS),
            None => false,
        }
    }

    /// Whether a source may be in VGPRs or in AGPRs, whatever the other operands are: a factor of
    /// an MFMA, and from gfx90a on all that a store stores.
    fn takes_either_file(&self, index: usize, target: Target) -> bool {
        let name = self.op.name;
        if name.starts_with("v_mfma") {
            return matches!(index, 1 | 2);
        }
        let data = if self.op.format == Format::Buffer { 0 } else { 1 };
        let stores = ["global_store_", "flat_store_", "buffer_store_", "ds_write_b"];
        target.has_unified_vgprs()
            && index == data
            && stores.iter().any(|start| name.starts_with(start))
            && self.keeps_to_active_lanes()
    }

    fn may_replace(&self, index: usize, value: Value, target: Target) -> bool {
        let old = &self.operands[index];
        let slot = self.slot(index);
        // The half of a register, or the first of a run that `m0` indexes, is not just a value.
        let vector = |value: Value| value.reg().filter(|reg| !reg.is_scalar());
        let is_half = old.mods.intersects(Mods::LOW | Mods::HIGH);
        if is_half && vector(old.value).and(vector(value)).is_none() || self.is_indexed(index) {
            return false;
        }
        // A field that is text, such as a label or `hwreg(...)`, is part of the operation.
        if slot.ty == Type::Field && matches!(old.value, Value::Text(_)) {
            return false;
        }
        // Where the modifiers decide the width, only the old operand shows it.
        let width = |value: Value| value.reg().map(|reg| reg.count);
        if slot.units == 0 && width(value) != width(old.value) {
            return false;
        }
        let bank = |reg: Reg| (reg.first.0 - Unit::V0.0) / BANK_SIZE;
        let means_the_same = match (vector(old.value), vector(value)) {
            // `s_set_vgpr_msb` selects a VGPR's bank, and one bit makes several operands AGPRs.
            (Some(old), Some(new)) => {
                bank(old) == bank(new) || self.takes_either_file(index, target)
            }
            (None, Some(new)) => {
                new.first < Unit::A0
                    && target.generation != Generation::Gfx125
                    && !self.op.quirks.contains(Quirks::MATRIX)
            }
            // A packed 64-bit operand is not read from scalar registers as it is from vector
            // ones, and neither is the scale of a matrix.
            (Some(_), None) => {
                let is_packed_pair = slot.ty == Type::Narrow && slot.units > 1;
                !is_packed_pair && !self.op.quirks.contains(Quirks::MATRIX)
            }
            (None, None) => true,
        };
        means_the_same && may_introduce(self.op, slot, value, target)
    }
}

/// Whether the slot has room for the value, and every assembler and processor agree on it.
fn may_introduce(op: &Opcode, slot: &Slot, value: Value, target: Target) -> bool {
    let is_sure = match value {
        Value::Reg(reg) if reg.is_scalar() => is_sure_scalar(op, slot, reg, target),
        Value::Reg(reg) => {
            let is_too_high =
                op.quirks.contains(Quirks::LOW_VECTORS) && reg.first.0 >= Unit::V0.0 + LOW_VGPRS;
            !is_too_high && !op.quirks.contains(Quirks::FIXED_VECTORS)
        }
        // `null` is one word or two of zeros, or a result that is dropped.
        Value::Null => {
            !matches!(slot.ty, Type::Registers | Type::Narrow) && slot.access != Access::ReadWrite
        }
        Value::Source(source) => {
            source == Source::Scc && op.class == Class::Scalar && slot.takes_any(Takes::INLINE)
        }
        Value::Const(_) => {
            value.bits().is_some_and(|bits| is_sure_constant(op, slot, bits, target))
        }
        Value::Text(_) => false,
    };
    is_sure && slot.fits(value, target)
}

fn is_sure_scalar(op: &Opcode, slot: &Slot, reg: Reg, target: Target) -> bool {
    // The register of `s_waitcnt_vscnt` and its kin must be `null` on gfx11.
    if op.class == Class::Wait {
        return false;
    }
    if reg.first.0 < target.sgpr_count() {
        return true;
    }
    // Versions of LLVM differ on `exec_hi` as a lane mask of wave32 and as an address.
    let may_be_refused = slot.ty == Type::Mask || op.format == Format::Flat;
    if reg.count > MAX_SCALAR_UNITS || reg.first == Unit::EXEC_HI && may_be_refused {
        return false;
    }
    // That leaves out `xnack_mask`, `tba` and `tma`, which not every processor lets code name.
    let ttmps = UnitSet::below(target.ttmps().end) - UnitSet::below(target.ttmps().start);
    let usable = UnitSet::VCC | UnitSet::EXEC | UnitSet::M0 | target.flat_scratch() | ttmps;
    usable.covers(reg.set())
}

fn is_sure_constant(op: &Opcode, slot: &Slot, bits: u64, target: Target) -> bool {
    let low = bits as u32;
    let high = (bits >> 32) as u32;
    match slot.ty {
        // `s_set_gpr_idx_mode` takes only four bits.
        Type::Field => {
            let is_plain = op.format == Format::Sopp || op.class == Class::Wait;
            is_plain && low >> 16 == 0 && op.name != "s_set_gpr_idx_mode"
        }
        // Whether a literal of 32 bits is extended with its sign depends on the operation.
        Type::B64 | Type::I64 if slot.literal_bytes(bits, target) == Some(4) => {
            low >> 31 == 0 || op.name == "s_mov_b64"
        }
        // The assembler takes a number that fits 32 bits for the high word of a double, unless it
        // is an inline integer. These cases would be printed as a number that means another value.
        Type::F64 if slot.takes_any(Takes::FORCED_LITERAL) => high != 0 && high != u32::MAX,
        Type::F64 if low == 0 => high == 0 || !INLINE_INTEGERS.contains(&(high as i32).into()),
        Type::F64 if high == 0 || high == u32::MAX => INLINE_INTEGERS.contains(&(bits as i64)),
        _ => true,
    }
}
