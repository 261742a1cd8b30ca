//! When two instructions count as the same.
//!
//! Spelling, label numbers and the ways to write a zero do not count. Encodings count only within a
//! generation, as one generation may lack what another has.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHasher};

use super::align::AlignKey;
use crate::isa::{Class, Inst, Mods, Operand, Reg, Source, Type, Unit, Value};
use crate::report::files::RegFile;
use crate::report::function::ParsedFunction;

/// Labels that compilers number, and which may occur in an expression.
const NUMBERED_LABELS: [&str; 4] = [".LBB", ".Ltmp", ".Lpost_getpc", ".Lpost_addpc"];

/// A set of an instruction's operands, by index.
pub type OperandSet = u32;

#[derive(Clone, Copy)]
pub struct Equivalence {
    pub across_generations: bool,
    /// Registers of one file and width are alike. Which of them may differ is judged later.
    pub ignore_renames: bool,
}

/// What counts of an operand.
#[derive(PartialEq, Eq, Hash)]
struct CanonicalOperand<'a> {
    value: CanonicalValue<'a>,
    mods: Mods,
}

#[derive(PartialEq, Eq, Hash)]
enum CanonicalValue<'a> {
    Reg(Reg),
    AnyOf {
        file: RegFile,
        count: u8,
    },
    Const([u32; 2]),
    Source(Source),
    Text(Cow<'a, str>),
    /// Where a branch goes is judged by the alignment.
    Destination,
}

impl Equivalence {
    /// Of two instructions with one [`AlignKey::opcode`].
    pub fn differing_operands(
        self,
        [left, right]: [&ParsedFunction; 2],
        at: [usize; 2],
    ) -> OperandSet {
        let (one, other) = (&left.insts[at[0]], &right.insts[at[1]]);
        let (ones, others) = (self.operands(one), self.operands(other));
        let mut differing = 0;
        for index in 0..ones.len().max(others.len()) {
            let before = ones.get(index).map(|operand| self.canonical(left, one, operand));
            let after = others.get(index).map(|operand| self.canonical(right, other, operand));
            if before != after {
                differing |= 1 << index;
            }
        }
        differing
    }

    /// Whether they differ in anything but their operands.
    pub fn rest_differs(self, [left, right]: [&ParsedFunction; 2], at: [usize; 2]) -> bool {
        self.encodings_differ(&left.insts[at[0]], &right.insts[at[1]])
            || self.rest(left, at[0]) != self.rest(right, at[1])
    }

    pub fn encodings_differ(self, one: &Inst, other: &Inst) -> bool {
        !self.across_generations && one.op.mnemonic != other.op.mnemonic
    }

    pub fn keys(self, code: &ParsedFunction) -> Vec<AlignKey> {
        // Where registers are alike, what wrote them tells one instruction of a kind from the next.
        let mut writers = vec![0; if self.ignore_renames { Unit::COUNT } else { 0 }];
        let key = |(at, inst): (usize, &Inst)| {
            let opcode = opcode(inst);
            let mut hasher = FxHasher::default();
            (opcode, self.rest(code, at)).hash(&mut hasher);
            for operand in self.operands(inst) {
                self.canonical(code, inst, operand).hash(&mut hasher);
            }
            if self.ignore_renames {
                let shape = hasher.finish();
                let regs = |access: fn(&Operand) -> bool| {
                    inst.operands.iter().filter(move |it| access(it)).filter_map(Operand::reg)
                };
                for reg in regs(Operand::is_read) {
                    writers[reg.first.index()].hash(&mut hasher);
                }
                for unit in regs(Operand::is_written).flat_map(Reg::units) {
                    writers[unit.index()] = shape;
                }
            }
            AlignKey { opcode, whole: hasher.finish() as u32 }
        };
        code.insts.iter().enumerate().map(key).collect()
    }

    /// The fields of a wait lie at other bits in another generation, so its text is compared.
    fn goes_by_text(self, inst: &Inst) -> bool {
        self.across_generations && matches!(inst.class(), Class::Wait | Class::Padding)
    }

    fn operands(self, inst: &Inst) -> &[Operand] {
        if self.goes_by_text(inst) { &[] } else { &inst.operands }
    }

    fn canonical<'a>(
        self,
        code: &ParsedFunction,
        inst: &'a Inst,
        operand: &Operand,
    ) -> CanonicalOperand<'a> {
        let value = match operand.value {
            Value::Reg(reg) => match RegFile::of(reg.first, code.target) {
                Some(file) if self.ignore_renames => {
                    CanonicalValue::AnyOf { file, count: reg.count }
                }
                _ => CanonicalValue::Reg(reg),
            },
            _ if inst.label.is_some()
                && (operand.ty == Type::Field || inst.operands.len() == 1) =>
            {
                CanonicalValue::Destination
            }
            Value::Null => CanonicalValue::Const([0, 0]),
            Value::Const(bits) => CanonicalValue::Const(bits),
            Value::Source(source) => CanonicalValue::Source(source),
            Value::Text(index) => CanonicalValue::Text(without_label_numbers(inst.text(index))),
        };
        CanonicalOperand { value, mods: operand.mods }
    }

    /// What counts of an instruction beside its opcode and operands.
    fn rest<'a>(self, code: &'a ParsedFunction, at: usize) -> Cow<'a, str> {
        let inst = &code.insts[at];
        match inst.class() {
            Class::Label => "".into(),
            Class::Branch | Class::CondBranch => inst.op.name.into(),
            _ if self.goes_by_text(inst) => {
                let renamed = || code.text(at).replacen(inst.op.mnemonic, inst.op.name, 1);
                inst.as_combined_wait().unwrap_or_else(renamed).into()
            }
            _ => without_label_numbers(inst.modifiers()),
        }
    }
}

/// A number that instructions share if they may be partners. All waits pair with each other, as do
/// all branches. Unknown code pairs by its first word, with a top bit that no family has.
fn opcode(inst: &Inst) -> u32 {
    match inst.class() {
        Class::Unknown => {
            FxBuildHasher.hash_one(inst.modifiers().split(' ').next()) as u32 | 1 << 31
        }
        Class::Label => 0,
        Class::Wait => 1,
        Class::Branch | Class::CondBranch => 2,
        _ => inst.op.family + 3,
    }
}

fn without_label_numbers(text: &str) -> Cow<'_, str> {
    if !text.contains(".L") {
        return text.into();
    }
    let mut plain = String::new();
    for character in text.chars() {
        let is_number = character.is_ascii_digit() || character == '_';
        if !(is_number && NUMBERED_LABELS.iter().any(|label| plain.ends_with(label))) {
            plain.push(character);
        }
    }
    plain.into()
}
