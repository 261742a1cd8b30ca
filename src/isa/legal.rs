//! Which operands an instruction may have.
//!
//! Each operand must fit its slot, and together they must obey the limits on literals, on the
//! constant bus and on overlaps. The assembler checks only some of these.

use smallvec::SmallVec;

use super::{
    Access, Class, Format, Generation, Inst, Operand, Quirks, Reg, Slot, Source, Takes, Target,
    Type, Unit, UnitSet, Value,
};

/// Of a matrix instruction's operands, the one that is added to the product.
const ACCUMULATOR: usize = 3;
/// Of the operands of `v_lshl_add_u64`, the shift.
const SHIFT: usize = 2;
const MAX_SHORT_SHIFT: u64 = 4;

/// An operand that takes a word or two after the instruction.
struct Literal<'a> {
    operand: &'a Operand,
    bytes: u8,
}

impl Inst {
    /// Whether it can be encoded, and no result overlaps a source that it must lie apart from.
    pub fn is_legal(&self, target: Target) -> bool {
        self.is_encodable(target) && self.overwritten_sources(target).next().is_none()
    }

    /// The same, but for the overlaps that `old` has too, between the very same registers.
    /// Compilers leave some, as where the half of a source that is overwritten is undefined.
    pub fn is_legal_in_place_of(&self, old: &Inst, target: Target) -> bool {
        self.is_encodable(target) && self.overlaps_only_as(old, target)
    }

    /// Whether the operands are each of a kind that the encoding has room for, and fit together.
    pub fn is_encodable(&self, target: Target) -> bool {
        self.each_fits(target) && self.all_fit_together(target)
    }

    fn each_fits(&self, target: Target) -> bool {
        self.operands.iter().enumerate().all(|(index, operand)| {
            let slot = self.slot(index);
            match operand.value {
                Value::Text(text) => {
                    slot.takes_any(Takes::ANY_LITERAL)
                        || slot.text_literal_bytes(self.text(text), target) == 0
                }
                // The loads that transpose 6-bit values take any three VGPRs.
                Value::Reg(reg) if self.op.quirks.contains(Quirks::UNALIGNED_RESULT) => {
                    index == 0 && slot.admits(reg) || slot.fits(operand.value, target)
                }
                value => slot.fits(value, target),
            }
        })
    }

    pub(super) fn all_fit_together(&self, target: Target) -> bool {
        if !self.literals_fit(target) {
            return false;
        }
        self.class() != Class::Vector
            || self.bus_fits(target)
                && self.scalar_result_fits()
                && self.shift_fits()
                && self.banks_fit(target)
                && self.files_fit()
    }

    fn literals(&self, target: Target) -> impl Iterator<Item = Literal<'_>> {
        self.operands.iter().enumerate().filter_map(move |(index, operand)| {
            if !matches!(operand.value, Value::Const(_) | Value::Text(_)) {
                return None;
            }
            let slot = self.slot(index);
            if !slot.takes_any(Takes::ANY_LITERAL) {
                return None;
            }
            let bytes = match operand.value {
                Value::Text(text) => slot.text_literal_bytes(self.text(text), target),
                constant => slot.literal_bytes(constant.bits()?, target)?,
            };
            (bytes > 0).then_some(Literal { operand, bytes })
        })
    }

    /// The size of its literal, or 0.
    pub(super) fn literal_bytes(&self, target: Target) -> u8 {
        self.literals(target).map(|literal| literal.bytes).max().unwrap_or(0)
    }

    /// There is room for one literal, which several operands may share.
    fn literals_fit(&self, target: Target) -> bool {
        let mut operands = self.literals(target).map(|literal| literal.operand);
        let Some(first) = operands.next() else { return true };
        // The long form of a dual issue, 12 bytes by itself, has room for none.
        if self.op.format == Format::Vopd && self.size >= 16 {
            return false;
        }
        operands.all(|other| match (first.value, other.value) {
            (Value::Const(a), Value::Const(b)) => a == b && first.ty == other.ty,
            // A symbol needs a relocation for each use, so it is not shared even with itself.
            (Value::Text(a), Value::Text(b)) => {
                self.text(a) == self.text(b)
                    && self.text(a).starts_with(|letter: char| letter.is_ascii_digit())
            }
            _ => false,
        })
    }

    /// The constant bus brings a vector instruction its scalar registers and its literal. It has
    /// one slot until gfx9, and two from gfx10 on.
    fn bus_fits(&self, target: Target) -> bool {
        let quirks = self.op.quirks;
        let has_one_slot =
            target.generation < Generation::Gfx101 || quirks.contains(Quirks::ONE_BUS_SLOT);
        let mut used = usize::from(self.literals(target).next().is_some())
            + usize::from(self.op.reads.intersects(UnitSet::VCC))
            + usize::from(self.op.reads.intersects(UnitSet::M0));
        // Operands that name the same register share a slot. `s2` and `s[2:3]` do not.
        let mut distinct = SmallVec::<[Value; 8]>::new();
        for (index, operand) in self.operands.iter().enumerate() {
            let is_on_bus = match operand.value {
                _ if !operand.is_read() => false,
                Value::Reg(reg) if reg.first == Unit::M0 => !quirks.contains(Quirks::FREE_M0),
                Value::Reg(reg) => reg.is_scalar(),
                Value::Source(source) => source != Source::LdsDirect,
                _ => false,
            };
            if is_on_bus && self.slot(index).takes_any(Takes::FIXED_VCC) {
                used += 1;
            } else if is_on_bus && !distinct.contains(&operand.value) {
                distinct.push(operand.value);
            }
        }
        used + distinct.len() <= if has_one_slot { 1 } else { 2 }
    }

    /// Whether its result lies on a source that it may not have read by then. Some compilers do
    /// that.
    pub fn may_spoil_its_sources(&self, target: Target) -> bool {
        self.overwritten_sources(target).next().is_some()
    }

    pub(super) fn overlaps_only_as(&self, old: &Inst, target: Target) -> bool {
        let is_as_before = |index: usize| old.operands.get(index) == self.operands.get(index);
        self.overwritten_sources(target).all(|source| {
            let mut results = (0..self.operands.len()).filter(|&it| self.operands[it].is_written());
            old.op.family == self.op.family && is_as_before(source) && results.all(is_as_before)
        })
    }

    /// The operands that a result may overwrite before they are read.
    pub(super) fn overwritten_sources(&self, target: Target) -> impl Iterator<Item = usize> {
        let early_masks = self.early_mask_results(target);
        let is_at_risk = self.op.quirks.contains(Quirks::EARLY_CLOBBER)
            || !early_masks.is_empty()
            || self.op.format == Format::Vopd && target.has_dual_issue();
        let candidates = if is_at_risk { 0..self.operands.len() } else { 0..0 };
        candidates.filter(move |&index| {
            let operand = &self.operands[index];
            let scalars = match operand.value {
                Value::Reg(reg) => reg.set(),
                Value::Source(source) => source.reads(target),
                _ => UnitSet::EMPTY,
            };
            // A carry-in is safe, as each half of the wave reads only its own word of it.
            let is_under_mask = operand.ty != Type::Mask && scalars.intersects(early_masks);
            let is_clobbered =
                self.is_early_clobbered(index) || self.is_overwritten_by_first_half(index);
            operand.access == Access::Read && (is_under_mask || is_clobbered)
        })
    }

    /// An instruction that runs in several passes may write part of its result before it has read
    /// all of its sources. A matrix may still accumulate exactly in place.
    fn is_early_clobbered(&self, index: usize) -> bool {
        let (Some(result), Some(source)) = (self.operands[0].reg(), self.operands[index].reg())
        else {
            return false;
        };
        let quirks = self.op.quirks;
        let is_in_place =
            quirks.contains(Quirks::MATRIX) && index == ACCUMULATOR && source == result;
        quirks.contains(Quirks::EARLY_CLOBBER) && source.overlaps(result) && !is_in_place
    }

    /// RDNA runs 64 lanes as two halves, and the second sees what the first has written of a lane
    /// mask (the RDNA3 manual, section 7.2.3.2). These are the units of such masks.
    fn early_mask_results(&self, target: Target) -> UnitSet {
        let runs_in_halves = target.lanes == 64 && target.generation >= Generation::Gfx101;
        // A vector instruction with a lane mask for a result has no other scalar result.
        let writes_mask = self.class() == Class::Vector && self.writes.len() > 1;
        if runs_in_halves && writes_mask { self.writes } else { UnitSet::EMPTY }
    }

    /// `vcc` may not be the result of a `v_s_*` instruction (the RDNA4 manual, section 7.10).
    fn scalar_result_fits(&self) -> bool {
        !(self.op.quirks.contains(Quirks::PSEUDO_SCALAR) && self.writes.intersects(UnitSet::VCC))
    }

    /// Of the vector ALU, only matrices and the moves that are made for them reach AGPRs.
    fn files_fit(&self) -> bool {
        let is_agpr = |operand: &Operand| operand.reg().is_some_and(|reg| reg.first >= Unit::A0);
        let mut agprs = self.operands.iter().map(is_agpr);
        match self.op.name {
            "v_accvgpr_read_b32" => agprs.eq([false, true]),
            "v_accvgpr_write_b32" => agprs.eq([true, false]),
            "v_accvgpr_mov_b32" => agprs.eq([true, true]),
            _ => self.op.quirks.contains(Quirks::MATRIX) || !agprs.any(|it| it),
        }
    }

    /// `v_lshl_add_u64` shifts by 0 to 4 only.
    fn shift_fits(&self) -> bool {
        !self.op.quirks.contains(Quirks::SHORT_SHIFT)
            || self.operands[SHIFT].value.bits().is_none_or(|shift| shift <= MAX_SHORT_SHIFT)
    }
}

impl Slot {
    /// Whether it has room for the value.
    pub(super) fn fits(&self, value: Value, target: Target) -> bool {
        match value {
            Value::Reg(reg) => self.fits_register(reg, target),
            Value::Null => self.takes_any(Takes::SCALAR) && target.has_null(),
            Value::Source(_) => self.access == Access::Read,
            Value::Const(_) => match value.bits().and_then(|it| self.literal_bytes(it, target)) {
                Some(0) => self.takes_any(Takes::INLINE | Takes::HALF | Takes::FIELD),
                Some(_) => self.takes_any(Takes::ANY_LITERAL),
                None => false,
            },
            Value::Text(_) => false,
        }
    }

    fn fits_register(&self, reg: Reg, target: Target) -> bool {
        if self.takes_any(Takes::FIXED_VCC) {
            return reg == target.vcc();
        }
        let kind = match reg.first {
            Unit::M0 => Takes::M0,
            Unit::EXEC_LO | Unit::EXEC_HI => Takes::EXEC,
            first if first.is_scalar() => Takes::SCALAR,
            _ => Takes::VECTOR,
        };
        self.takes_any(kind) && self.has_width_of(reg) && target.can_name(reg)
    }
}
