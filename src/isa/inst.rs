//! One instruction, with its operands resolved.

use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Class, Opcode, Reg, Unit, UnitSet};

/// A label of one function, numbered from 0 in the order of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LabelId(pub u32);

/// A value that the hardware supplies in place of a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Scc,
    Vccz,
    Execz,
    SharedBase,
    SharedLimit,
    PrivateBase,
    PrivateLimit,
    FlatScratchBaseLo,
    FlatScratchBaseHi,
    PopsExitingWaveId,
    LdsDirect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Reg(Reg),
    /// Reads as zero and drops what is written to it.
    Null,
    /// The low and high words that the instruction really sees, after any extension. The high
    /// word is 0 unless the operand has 64 bits. A constant whose bits are in any doubt (16-bit,
    /// packed, `lit()`, a 64-bit value that the assembler would cut) is `Text`.
    Const([u32; 2]),
    Source(Source),
    /// A symbol, an expression or a field such as `off` or `hwreg(...)`: see [`Inst::text`].
    Text(u8),
}

impl Value {
    pub fn constant(bits: u64) -> Value {
        Value::Const([bits as u32, (bits >> 32) as u32])
    }

    pub fn reg(self) -> Option<Reg> {
        match self {
            Value::Reg(reg) => Some(reg),
            _ => None,
        }
    }

    pub fn bits(self) -> Option<u64> {
        match self {
            Value::Const([low, high]) => Some(u64::from(high) << 32 | u64::from(low)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    Write,
    /// Tied, conditional or partial: the result depends on what the register held. That a vector
    /// write keeps its inactive lanes does not count.
    ReadWrite,
}

/// What an operand holds, which decides what a constant means there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// 32 bits of any kind. The 16-bit immediate of SOPK arithmetic is one, extended.
    B32,
    /// 64 bits, a literal being zero-extended.
    B64,
    I64,
    F64,
    /// 16-bit or packed: never given a constant.
    Narrow,
    /// One bit for each lane.
    Mask,
    /// Only registers: an address, a descriptor, memory data, a matrix.
    Registers,
    /// Part of the encoding. The immediate of a SOPP instruction (`s_nop`, `s_clause`, the waits,
    /// `s_delay_alu`) is a `Const` of its encoded bits, however it was spelled.
    Field,
}

bitflags::bitflags! {
    /// How an operand is written, beyond its value.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Mods: u8 {
        const NEG = 1;
        const ABS = 1 << 1;
        const SEXT = 1 << 2;
        /// `v0.l`.
        const LOW = 1 << 3;
        /// `v0.h`.
        const HIGH = 1 << 4;
    }
}

bitflags::bitflags! {
    /// Facts about one instruction that its opcode does not give.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Marks: u8 {
        /// Made or changed by a pass, so it is printed and not copied.
        const EDITED = 1;
        /// It must stay exactly as written, and nothing may come between two such neighbours.
        const FROZEN = 1 << 1;
        /// It reaches vector registers that it does not name (`v_movrel*`, GPR indexing), or
        /// their bank (`s_set_vgpr_msb`) is in doubt.
        const INDEXED = 1 << 2;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub value: Value,
    pub access: Access,
    pub ty: Type,
    pub mods: Mods,
}

impl Operand {
    pub fn reg(&self) -> Option<Reg> {
        self.value.reg()
    }

    pub fn is_read(&self) -> bool {
        self.access != Access::Write
    }

    pub fn is_written(&self) -> bool {
        self.access != Access::Read
    }
}

/// The parts of an instruction that stay text, with spacing and case made uniform.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Texts {
    pub operands: Vec<Box<str>>,
    /// What follows the operands (`offset:16 glc`), or all of an unknown instruction.
    pub modifiers: Box<str>,
}

/// The larger part of an instruction. Instructions with the same text share one, and a change
/// through [`Inst`] first makes a copy.
#[derive(Clone, Debug, Default)]
pub struct InstData {
    /// In the order of the text, with any `vcc` that the text may omit put in its place. A dual
    /// issue has those of both halves. VGPRs have their full number, bank included.
    pub operands: SmallVec<[Operand; 4]>,
    pub texts: Option<Arc<Texts>>,
    /// The scalar units that the instruction itself reads, named or not. What a callee, a trap
    /// handler or the code after a jump reads is the contract's business and is not here.
    pub reads: UnitSet,
    pub writes: UnitSet,
}

/// One function may hold 500,000, so it is kept to 40 bytes.
#[derive(Clone, Debug)]
pub struct Inst {
    pub op: &'static Opcode,
    /// Its fields are reached as if they were the instruction's own.
    pub data: Arc<InstData>,
    /// Of a label, itself; of a branch or long branch, where it goes within the function.
    pub label: Option<LabelId>,
    /// The index of the parsed instruction that this one is, replaces or stands beside.
    pub origin: u32,
    /// The line of that instruction, from 1.
    pub line: u32,
    /// In bytes.
    pub size: u8,
    pub marks: Marks,
}

const _: () = assert!(size_of::<Inst>() <= 40);

impl Deref for Inst {
    type Target = InstData;

    fn deref(&self) -> &InstData {
        &self.data
    }
}

impl DerefMut for Inst {
    fn deref_mut(&mut self) -> &mut InstData {
        Arc::make_mut(&mut self.data)
    }
}

impl Inst {
    /// The place where a branch lands.
    pub fn label(id: LabelId) -> Inst {
        thread_local!(static LABEL: Inst = Inst::bare(Opcode::label()));
        Inst { label: Some(id), ..LABEL.with(Inst::clone) }
    }

    /// Code or data of which nothing is known, not even the size.
    pub fn unknown(text: &str) -> Inst {
        let modifiers = text.split_whitespace().collect::<Vec<_>>().join(" ").into();
        let texts = Some(Arc::new(Texts { operands: Vec::new(), modifiers }));
        let (reads, writes) = (UnitSet::ALL, UnitSet::ALL);
        Inst::with_data(Opcode::unknown(), InstData { texts, reads, writes, ..InstData::default() })
    }

    /// An instruction that has no operands yet.
    pub fn bare(op: &'static Opcode) -> Inst {
        Inst::with_data(op, InstData::default())
    }

    /// An instruction that has no place or size yet.
    pub fn with_data(op: &'static Opcode, data: InstData) -> Inst {
        let data = Arc::new(data);
        Inst { op, data, label: None, origin: 0, line: 0, size: 0, marks: Marks::empty() }
    }

    /// Of a dual issue, the opcode of each half (named as when it is alone) and its operands.
    pub fn halves(&self) -> Option<[(&'static Opcode, Range<usize>); 2]> {
        let [x, y] = self.op.halves?;
        Some([(x, 0..x.slots.len()), (y, x.slots.len()..self.operands.len())])
    }

    /// The VGPRs and AGPRs that it names and writes.
    pub fn vector_results(&self) -> impl Iterator<Item = Unit> {
        let written = self.operands.iter().filter(|operand| operand.is_written());
        written.filter_map(Operand::reg).filter(|reg| !reg.is_scalar()).flat_map(Reg::units)
    }

    pub fn class(&self) -> Class {
        self.op.class
    }

    /// The text of a [`Value::Text`] operand.
    pub fn text(&self, index: u8) -> &str {
        self.texts.as_ref().map_or("", |texts| &texts.operands[usize::from(index)])
    }

    /// Whether some operand is a [`Value::Text`].
    #[inline]
    pub fn has_text_operand(&self) -> bool {
        self.texts.is_some() && self.operands.iter().any(|it| matches!(it.value, Value::Text(_)))
    }

    pub fn modifiers(&self) -> &str {
        self.texts.as_ref().map_or("", |texts| &texts.modifiers)
    }

    /// The encoded immediate of a SOPP instruction.
    pub fn immediate(&self) -> Option<u32> {
        Some(self.operands.first()?.value.bits()? as u32)
    }
}
