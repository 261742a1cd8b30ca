//! What follows from an instruction's operands: the units that it touches, and its literal.

use super::table::Quirks;
use super::{Class, Format, Inst, Marks, Operand, Slot, Source, Takes, Target, UnitSet, Value};

impl Inst {
    /// What operand `index` may be. Each entry of an image's address list has the address's slot.
    pub fn slot(&self, index: usize) -> &'static Slot {
        let listed = self.operands.len().saturating_sub(self.op.slots.len());
        &self.op.slots[if index == 0 { 0 } else { index.saturating_sub(listed).max(1) }]
    }

    /// Whether the modifiers hold this word, as `glc` or as in `dst_sel:DWORD`.
    pub fn has_modifier(&self, word: &str) -> bool {
        self.modifiers().split(' ').any(|modifier| modifier == word)
    }

    /// Whether `m0` is added to the number of this operand's SGPR.
    pub(super) fn is_indexed(&self, index: usize) -> bool {
        self.op.quirks.contains(if index == 0 {
            Quirks::INDEXES_RESULT
        } else {
            Quirks::INDEXES_SOURCE
        })
    }

    /// The scalar units that it reads, and those that it writes, without an operand for them.
    #[inline]
    pub fn implicit(&self, target: Target) -> (UnitSet, UnitSet) {
        match self.class() {
            Class::Scalar | Class::Vector => (self.op.reads, self.op.writes),
            _ => self.implicit_by_operands(target),
        }
    }

    fn implicit_by_operands(&self, target: Target) -> (UnitSet, UnitSet) {
        if self.class() == Class::Unknown {
            return (UnitSet::ALL, UnitSet::ALL);
        }
        let (mut reads, mut writes) = (self.op.reads, self.op.writes);
        let m0_modifier = match self.op.format {
            Format::Ds => "gds",
            Format::Buffer | Format::Flat => "lds",
            Format::Export => "row_en",
            _ => "",
        };
        if !m0_modifier.is_empty() && self.has_modifier(m0_modifier) {
            reads |= UnitSet::M0;
        }
        if self.op.quirks.intersects(Quirks::INDEXES_RESULT | Quirks::INDEXES_SOURCE) {
            for (index, operand) in
                self.operands.iter().enumerate().filter(|&(index, _)| self.is_indexed(index))
            {
                let reached =
                    target.sgprs() - UnitSet::below(operand.reg().map_or(0, |reg| reg.first.0));
                reads |= reached;
                writes |= if index == 0 { reached } else { UnitSet::EMPTY };
            }
        }
        (reads, writes)
    }

    /// The operands that need a literal, each with its size.
    pub(super) fn literals(&self, target: Target) -> impl Iterator<Item = (&Operand, u8)> {
        self.operands.iter().enumerate().filter_map(move |(index, operand)| {
            let slot = || Some(self.slot(index)).filter(|slot| slot.takes_any(Takes::ANY_LITERAL));
            let bytes = match operand.value {
                Value::Const(_) => slot()?.literal_bytes(operand.value.bits()?, target)?,
                Value::Text(text) => slot()?.text_literal_bytes(self.text(text), target),
                _ => 0,
            };
            (bytes > 0).then_some((operand, bytes))
        })
    }

    pub(super) fn literal_bytes(&self, target: Target) -> u8 {
        self.literals(target).map(|(_, bytes)| bytes).max().unwrap_or(0)
    }

    /// Works out `reads` and `writes`, and adds the literal to a `size` that lacks it.
    #[inline]
    pub fn settle(&mut self, target: Target) {
        let (mut reads, mut writes) = self.implicit(target);
        let mut has_constant = false;
        for operand in &self.operands {
            let units = match operand.value {
                Value::Reg(reg) if !reg.is_scalar() => continue,
                Value::Reg(reg) => reg.set(),
                Value::Source(Source::Scc) => UnitSet::SCC,
                Value::Source(Source::Vccz) => target.vcc().set(),
                Value::Source(Source::Execz) => target.exec().set(),
                Value::Source(Source::LdsDirect) => UnitSet::M0,
                Value::Source(_) | Value::Null => continue,
                // Counts of bits and the like, which are inline wherever a literal is not forced.
                Value::Const([(..=64), 0]) if !self.op.quirks.contains(Quirks::FORCES_LITERAL) => {
                    continue;
                }
                Value::Const(_) | Value::Text(_) => {
                    has_constant = true;
                    continue;
                }
            };
            if operand.is_read() {
                reads |= units;
            }
            if operand.is_written() {
                writes |= units;
            }
        }
        (self.reads, self.writes) = (reads, writes);
        if has_constant {
            self.size += self.literal_bytes(target);
        }
        if self.op.quirks.contains(Quirks::INDEXES_VECTORS) {
            self.marks |= Marks::INDEXED;
        }
    }
}
