//! Which operands an instruction may have, and making instructions that have only such.

use smallvec::SmallVec;

use super::table::{Quirks, Table};
use super::{
    Access, Class, Format, Generation, Inst, Marks, Mods, Opcode, Operand, Reg, Slot, Source,
    Takes, Target, Type, Unit, UnitSet, Value,
};

impl Inst {
    /// The shortest legal instruction of this [`Opcode::name`] with these operands, marked as
    /// edited. `None` if the target has none, or would not see exactly these constants.
    ///
    /// It makes scalar instructions that touch no memory, and plain vector ones. On gfx1250 the
    /// caller sees to it that `s_set_vgpr_msb` selects the banks of the VGPRs.
    pub fn new(target: Target, name: &str, values: &[Value]) -> Option<Inst> {
        let plain = |op: &&Opcode| {
            matches!(
                op.format,
                Format::Sop | Format::Sopk | Format::Sopp | Format::Vop | Format::Vop3
            ) && op.class != Class::Unknown
                && op.slots.len() == values.len()
        };
        let forms = Table::of(target).named(name).iter().filter(plain);
        forms.filter_map(|op| Inst::in_form(target, op, values)).min_by_key(|inst| inst.size)
    }

    fn in_form(target: Target, op: &'static Opcode, values: &[Value]) -> Option<Inst> {
        let mut inst = Inst { size: op.size, marks: Marks::EDITED, ..Inst::bare(op) };
        for (slot, &value) in op.slots.iter().zip(values) {
            if !may_introduce(op, slot, value, target)
                || value.reg().is_some_and(|reg| reg.first >= Unit::A0)
            {
                return None;
            }
            inst.operands.push(Operand {
                value,
                access: slot.access,
                ty: slot.ty,
                mods: Mods::empty(),
            });
        }
        inst.settle(target);
        inst.all_fit_together(target).then_some(inst)
    }

    /// This instruction with other values in some operands, marked as edited, in the same
    /// encoding. `None` if that is not legal, or it would not see exactly these constants.
    pub fn with(&self, target: Target, changes: &[(usize, Value)]) -> Option<Inst> {
        let allowed = |&(index, value): &(usize, Value)| {
            self.operands
                .get(index)
                .is_some_and(|old| old.value == value || self.may_replace(index, value, target))
        };
        if matches!(self.class(), Class::Unknown | Class::Label) || !changes.iter().all(allowed) {
            return None;
        }
        let mut inst = Inst {
            operands: SmallVec::from_slice(&self.operands),
            texts: self.texts.clone(),
            ..*self
        };
        inst.size -= self.literal_bytes(target);
        inst.marks |= Marks::EDITED;
        for &(index, value) in changes {
            inst.operands[index].value = value;
        }
        inst.settle(target);
        inst.all_fit_together(target).then_some(inst)
    }

    /// Whether the encoding lets operand `index` be another register. The `vcc` of an `_e32`
    /// compare, for one, cannot be.
    pub fn can_rename(&self, index: usize) -> bool {
        self.operands[index].reg().is_some_and(|reg| match reg.is_scalar() {
            true => self.slot(index).takes_any(Takes::SCALAR) && !self.is_indexed(index),
            false => !self.op.quirks.contains(Quirks::FIXED_VECTORS),
        })
    }

    /// Whether the operands are each of a kind that the encoding has room for, and fit together.
    pub fn is_legal(&self, target: Target) -> bool {
        self.each_fits(target) && self.all_fit_together(target)
    }

    fn all_fit_together(&self, target: Target) -> bool {
        self.literals_fit(target) && (self.class() != Class::Vector || self.bus_fits(target))
    }

    fn each_fits(&self, target: Target) -> bool {
        self.operands.iter().enumerate().all(|(index, operand)| match operand.value {
            Value::Text(text) => {
                let slot = self.slot(index);
                slot.takes_any(Takes::ANY_LITERAL)
                    || slot.text_literal_bytes(self.text(text), target) == 0
            }
            value => fits(self.slot(index), value, target),
        })
    }

    fn may_replace(&self, index: usize, value: Value, target: Target) -> bool {
        let (old, slot) = (&self.operands[index], self.slot(index));
        let old_vector = old.reg().filter(|reg| !reg.is_scalar());
        let keeps_meaning = match value.reg().filter(|reg| !reg.is_scalar()) {
            // The bank of a VGPR is set elsewhere, and an AGPR shares a bit with its neighbours.
            Some(new) => match old_vector {
                Some(old) => (old.first.0 - Unit::V0.0) / 256 == (new.first.0 - Unit::V0.0) / 256,
                None => new.first < Unit::A0 && target.generation != Generation::Gfx125,
            },
            // A packed 64-bit operand is not read from scalar registers as it is from vector ones.
            None => !(old_vector.is_some() && slot.ty == Type::Narrow && slot.units > 1),
        };
        let keeps_width =
            slot.units != 0 || value.reg().map(|reg| reg.count) == old.reg().map(|reg| reg.count);
        keeps_meaning
            && keeps_width
            && !old.mods.intersects(Mods::LOW | Mods::HIGH)
            && !self.is_indexed(index)
            && !matches!(old.value, Value::Text(_) if slot.ty == Type::Field)
            && may_introduce(self.op, slot, value, target)
    }

    /// All the operands share one literal. A symbol is not shared even with itself.
    fn literals_fit(&self, target: Target) -> bool {
        let mut literals = self.literals(target);
        let Some((first, _)) = literals.next() else { return true };
        let is_number = |text| self.text(text).starts_with(|letter: char| letter.is_ascii_digit());
        let same = |other: &Operand| match (first.value, other.value) {
            (Value::Text(a), Value::Text(b)) => self.text(a) == self.text(b) && is_number(a),
            (Value::Const(a), Value::Const(b)) => a == b && first.ty == other.ty,
            _ => false,
        };
        let long_pair = self.op.format == Format::Vopd && self.size >= 16;
        !long_pair && literals.all(|(other, _)| same(other))
    }

    /// A vector instruction has one or two paths for the scalar registers and the literal it reads.
    fn bus_fits(&self, target: Target) -> bool {
        let old = target.generation < Generation::Gfx101;
        let free =
            self.op.quirks.contains(Quirks::FREE_M0).then_some(Value::Reg(Reg::single(Unit::M0)));
        let mut distinct = SmallVec::<[Value; 8]>::new();
        let mut used = usize::from(self.literals(target).next().is_some());
        used += [UnitSet::VCC, UnitSet::M0]
            .iter()
            .filter(|&&unit| self.op.reads.intersects(unit))
            .count();
        for (index, operand) in
            self.operands.iter().enumerate().filter(|(_, operand)| operand.is_read())
        {
            let on_bus = match operand.value {
                Value::Reg(reg) => reg.is_scalar() && Some(operand.value) != free,
                Value::Source(source) => source != Source::LdsDirect,
                _ => false,
            };
            if self.slot(index).takes_any(Takes::FIXED_VCC) {
                used += 1;
            } else if on_bus && !distinct.contains(&operand.value) {
                distinct.push(operand.value);
            }
        }
        used + distinct.len()
            <= if old || self.op.quirks.contains(Quirks::ONE_BUS_SLOT) { 1 } else { 2 }
    }
}

/// Whether the slot has room for the value.
fn fits(slot: &Slot, value: Value, target: Target) -> bool {
    match value {
        Value::Reg(reg) if slot.takes_any(Takes::FIXED_VCC) => reg == target.vcc(),
        Value::Reg(reg) => {
            let kind = match reg.first {
                Unit::M0 => Takes::M0,
                Unit::EXEC_LO | Unit::EXEC_HI => Takes::EXEC,
                first if first.is_scalar() => Takes::SCALAR,
                _ => Takes::VECTOR,
            };
            let nameable = target.can_name(reg) || kind == Takes::VECTOR && reg.count == 3;
            slot.takes_any(kind) && (slot.units == reg.count || slot.units == 0) && nameable
        }
        Value::Null => slot.takes_any(Takes::SCALAR) && target.has_null(),
        Value::Source(_) => slot.access == Access::Read,
        Value::Const(_) => match value.bits().and_then(|bits| slot.literal_bytes(bits, target)) {
            Some(0) => slot.takes_any(Takes::INLINE | Takes::HALF | Takes::FIELD),
            Some(_) => slot.takes_any(Takes::ANY_LITERAL),
            None => false,
        },
        Value::Text(_) => false,
    }
}

/// Whether every assembler and processor surely agree on the value, which asks more than [`fits`].
fn may_introduce(op: &Opcode, slot: &Slot, value: Value, target: Target) -> bool {
    let sure = match value {
        Value::Reg(reg) if !reg.is_scalar() => {
            !op.quirks.contains(Quirks::FIXED_VECTORS) && target.can_name(reg)
        }
        Value::Reg(_) if op.class == Class::Wait => false,
        Value::Reg(reg) if reg.first.0 < target.sgpr_count() => true,
        Value::Reg(reg) if reg.count > 16 => false,
        Value::Reg(reg) => {
            let ttmps = UnitSet::below(target.ttmps().end) - UnitSet::below(target.ttmps().start);
            let usable = target.sgprs()
                | UnitSet::VCC
                | UnitSet::EXEC
                | UnitSet::M0
                | target.flat_scratch()
                | ttmps;
            let takes_exec_hi = slot.ty != Type::Mask && op.format != Format::Flat;
            usable.covers(reg.set()) && (takes_exec_hi || reg.first != Unit::EXEC_HI)
        }
        Value::Null => slot.ty != Type::Registers && slot.access != Access::ReadWrite,
        Value::Source(source) => {
            source == Source::Scc && op.class == Class::Scalar && slot.takes_any(Takes::INLINE)
        }
        Value::Const([low, high]) => match slot.ty {
            Type::Field => {
                op.format == Format::Sopp && low >> 16 == 0 && op.name != "s_set_gpr_idx_mode"
            }
            // A literal of 32 bits is extended in a way that depends on the operation.
            Type::B64 | Type::I64
                if value.bits().and_then(|bits| slot.literal_bytes(bits, target)) == Some(4) =>
            {
                low >> 31 == 0 || op.name == "s_mov_b64"
            }
            // Such a half would be written as a number that means something else.
            Type::F64 if slot.takes_any(Takes::FORCED_LITERAL) => high != 0 && high != u32::MAX,
            Type::F64 if low == 0 => high == 0 || (65..-16i32 as u32).contains(&high),
            Type::F64 if high == 0 => low <= 64,
            Type::F64 if high == u32::MAX => low >= -16i32 as u32,
            _ => true,
        },
        Value::Text(_) => false,
    };
    sure && fits(slot, value, target)
}
