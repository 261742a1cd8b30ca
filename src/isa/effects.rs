//! The scalar units that an instruction reads and writes, whether or not it names them.

use super::{
    Class, Format, HardwareField, HardwareRegister, Inst, Marks, Quirks, Slot, Source, Target,
    UnitSet, Value,
};

impl Source {
    /// The units that its value is made from.
    pub fn reads(self, target: Target) -> UnitSet {
        match self {
            Source::Scc => UnitSet::SCC,
            Source::Vccz => target.vcc().set(),
            Source::Execz => target.exec().set(),
            // `m0` holds the address in LDS.
            Source::LdsDirect => UnitSet::M0,
            Source::SharedBase
            | Source::SharedLimit
            | Source::PrivateBase
            | Source::PrivateLimit
            | Source::FlatScratchBaseLo
            | Source::FlatScratchBaseHi
            | Source::PopsExitingWaveId => UnitSet::EMPTY,
        }
    }
}

impl Inst {
    /// What operand `index` may be.
    pub fn slot(&self, index: usize) -> &'static Slot {
        if index == 0 {
            return &self.op.slots[0];
        }
        // Only an image has more operands than slots: its address, in slot 1, may be a list.
        let extra_addresses = self.operands.len().saturating_sub(self.op.slots.len());
        &self.op.slots[index.saturating_sub(extra_addresses).max(1)]
    }

    /// Whether the modifiers hold this word, as `glc` or as in `dst_sel:DWORD`.
    pub fn has_modifier(&self, word: &str) -> bool {
        self.modifiers().split(' ').any(|modifier| modifier == word)
    }

    /// Whether `m0` is added to the number of this operand's SGPR.
    pub(super) fn is_indexed(&self, index: usize) -> bool {
        let quirk = if index == 0 { Quirks::INDEXES_RESULT } else { Quirks::INDEXES_SOURCE };
        self.op.quirks.contains(quirk)
    }

    /// Whether what it does to registers is not known, so that it may read and write any.
    pub fn is_barrier(&self, target: Target) -> bool {
        match self.class() {
            Class::Unknown => true,
            Class::Effect if self.op.quirks.contains(Quirks::SETS_HARDWARE) => {
                use HardwareRegister::{Exceptions, Mode, SchedMode, ScratchBase};
                // These hold no register of the program. The bits of MODE that change what a
                // VGPR's name means give the instructions under them `Marks::INDEXED`.
                let register = HardwareField::of(self, target).map(|field| field.register);
                !matches!(register, Some(Mode | SchedMode | Exceptions | ScratchBase))
            }
            _ => self.op.quirks.contains(Quirks::BARRIER),
        }
    }

    /// The scalar units that it reads, and those that it writes, other than as register operands.
    #[inline]
    pub fn implicit(&self, target: Target) -> (UnitSet, UnitSet) {
        let mut reads = self.reads_without_operand(target);
        for operand in &self.operands {
            if let Value::Source(source) = operand.value {
                reads |= source.reads(target);
            }
        }
        (reads, self.writes_without_operand(target))
    }

    #[inline]
    fn reads_without_operand(&self, target: Target) -> UnitSet {
        let by_circumstance = match self.class() {
            // Under GPR indexing, `m0` holds the index and says which operands get it.
            Class::Vector if self.marks.contains(Marks::INDEXED) && target.has_gpr_indexing() => {
                UnitSet::M0
            }
            Class::Effect => self.reads_of_effect(target),
            Class::Unknown => UnitSet::ALL,
            _ => UnitSet::EMPTY,
        };
        self.op.reads | by_circumstance
    }

    /// What an effect reads because of its modifiers or the values of its operands.
    fn reads_of_effect(&self, target: Target) -> UnitSet {
        let m0_if = |modifier| {
            if self.has_modifier(modifier) { UnitSet::M0 } else { UnitSet::EMPTY }
        };
        match self.op.format {
            Format::Ds => m0_if("gds"),
            Format::Buffer | Format::Flat => m0_if("lds"),
            Format::Export => m0_if("row_en"),
            Format::Sop => self.indexed_units(0, target) | self.indexed_units(1, target),
            // Both halves of `vcc`, so that a listing need not state its wave size for this.
            Format::Sopk if self.may_get_status(target) => {
                UnitSet::SCC | UnitSet::VCC | target.exec().set()
            }
            _ => UnitSet::EMPTY,
        }
    }

    /// Whether it is an `s_getreg_b32` that may see SCC and the `vccz` and `execz` bits.
    pub fn may_get_status(&self, target: Target) -> bool {
        self.op.quirks.contains(Quirks::GETS_HARDWARE)
            && HardwareField::of(self, target)
                .is_none_or(|field| field.register == HardwareRegister::Status)
    }

    #[inline]
    fn writes_without_operand(&self, target: Target) -> UnitSet {
        match self.class() {
            Class::Effect => self.op.writes | self.indexed_units(0, target),
            Class::Unknown => UnitSet::ALL,
            _ => self.op.writes,
        }
    }

    /// If `m0` is added to operand `index`, the SGPRs that it may reach: all from its own upward.
    /// A result counts as read too, since all but one of them keep their values.
    fn indexed_units(&self, index: usize, target: Target) -> UnitSet {
        if !self.is_indexed(index) {
            return UnitSet::EMPTY;
        }
        let first = self.operands[index].reg().map_or(0, |reg| reg.first.0);
        target.sgprs() - UnitSet::below(first)
    }

    /// Works out `reads` and `writes`, and adds the literal to a `size` that lacks it.
    #[inline]
    pub fn settle(&mut self, target: Target) {
        let mut reads = self.reads_without_operand(target);
        let mut writes = self.writes_without_operand(target);
        let mut may_have_literal = self.op.quirks.contains(Quirks::FORCES_LITERAL);
        for operand in &self.operands {
            match operand.value {
                Value::Reg(reg) => {
                    if operand.is_read() {
                        reads |= reg.set();
                    }
                    if operand.is_written() {
                        writes |= reg.set();
                    }
                }
                Value::Source(source) => reads |= source.reads(target),
                // Most constants are small, and those are inline in an operand of any type.
                Value::Null | Value::Const([0..=64, 0]) => {}
                Value::Const(_) | Value::Text(_) => may_have_literal = true,
            }
        }
        let data = &mut **self;
        (data.reads, data.writes) = (reads, writes);
        if may_have_literal {
            self.size += self.literal_bytes(target);
        }
        if self.op.quirks.contains(Quirks::INDEXES_VECTORS) {
            self.marks |= Marks::INDEXED;
        }
    }

    /// Notes that a mode is on, or may be, under which the names of its VGPRs are not their
    /// numbers.
    pub fn mark_indexed(&mut self, target: Target) {
        self.marks |= Marks::INDEXED;
        let reads = self.reads_without_operand(target);
        if !self.reads.covers(reads) {
            self.reads |= reads;
        }
    }
}
