//! Assembles the debug sections of a listing, which are nothing but data directives.
//!
//! No code is assembled. A label in the code stands for the number of its line, so the ranges that
//! the sections give come out as ranges of lines.

use gimli::{EndianSlice, LittleEndian, SectionId};
use rustc_hash::FxHashMap;

use super::dwarf::Dwarf;
use crate::asm::directives::data_size;
use crate::asm::expression::{NameScope, evaluate};
use crate::asm::lexer::{Statement, StatementKind};
use crate::listing::sections::Sections;

/// Those that inlined calls and their ranges are found in.
const NEEDED: [SectionId; 5] = [
    SectionId::DebugInfo,
    SectionId::DebugAbbrev,
    SectionId::DebugAddr,
    SectionId::DebugRanges,
    SectionId::DebugRngLists,
];

/// An assembler makes `.debug_line` out of the `.loc`s, so a listing has none, and yet each unit
/// refers to it. This is one of version 2 with no files and no rows.
const EMPTY_LINE_PROGRAM: &[u8] = &[13, 0, 0, 0, 2, 0, 7, 0, 0, 0, 1, 1, 0, 1, 1, 0, 0];

#[derive(Default)]
pub struct DebugSections<'t> {
    /// In the order of [`NEEDED`].
    contents: [Vec<u8>; NEEDED.len()],
    labels: FxHashMap<&'t str, i64>,
}

impl NameScope for DebugSections<'_> {
    /// A label that is not known is in a section of no interest, or not reached yet.
    fn symbol(&self, name: &str) -> Option<i64> {
        Some(self.labels.get(name).copied().unwrap_or(0))
    }

    fn call(&self, _: &str, _: &[i64]) -> Option<i64> {
        None
    }
}

impl<'t> DebugSections<'t> {
    pub fn assemble(
        statements: impl Iterator<Item = Statement<'t>>,
        input_line: impl Fn(u32) -> u32,
    ) -> DebugSections<'t> {
        let mut assembled = DebugSections::default();
        let mut data = Vec::new();
        let mut sections = Sections::starting_in(".text");
        for statement in statements {
            let is_directive = statement.kind == StatementKind::Directive;
            if is_directive && sections.follow(&statement.word(), &statement) != Ok(false) {
                continue;
            }
            if let Some(index) = NEEDED.iter().position(|id| sections.current.is(id.name())) {
                data.push((index, statement));
            } else if statement.kind == StatementKind::Label && sections.current.is_text {
                assembled.labels.insert(statement.head, input_line(statement.line).into());
            }
        }
        // The first round finds where the labels among the data lie. No size depends on those.
        for _ in 0..2 {
            assembled.contents = Default::default();
            data.iter().for_each(|(section, statement)| assembled.add(*section, statement));
        }
        assembled
    }

    pub fn dwarf(&self) -> Dwarf<'_> {
        let section = |id| {
            let bytes = match NEEDED.iter().position(|&needed| needed == id) {
                Some(index) => &self.contents[index],
                None if id == SectionId::DebugLine => EMPTY_LINE_PROGRAM,
                None => &[],
            };
            Ok::<_, std::convert::Infallible>(EndianSlice::new(bytes, LittleEndian))
        };
        let Ok(dwarf) = Dwarf::load(section);
        dwarf
    }

    fn add(&mut self, section: usize, statement: &Statement<'t>) {
        if statement.kind == StatementKind::Label {
            self.labels.insert(statement.head, self.contents[section].len() as i64);
            return;
        }
        let (word, operands) = (statement.word(), statement.rest.trim_ascii());
        let mut bytes = std::mem::take(&mut self.contents[section]);
        let values = operands.split(',').map(|operand| evaluate(operand, self).unwrap_or(0));
        match &*word {
            ".ascii" => bytes.extend(unescaped(operands)),
            ".asciz" | ".string" => bytes.extend(unescaped(operands).into_iter().chain([0])),
            ".uleb128" => values.for_each(|value| {
                bytes.extend(gimli::leb128::write::Leb128::unsigned(value as u64).bytes());
            }),
            ".sleb128" => values.for_each(|value| {
                bytes.extend(gimli::leb128::write::Leb128::signed(value).bytes());
            }),
            ".byte" | ".short" | ".long" | ".quad" => {
                let size = data_size(&word, "0").unwrap_or(0);
                values.for_each(|value| bytes.extend(&value.to_le_bytes()[..size]));
            }
            _ => {}
        }
        self.contents[section] = bytes;
    }
}

/// The bytes of a string as a compiler writes it, with its quotes.
fn unescaped(string: &str) -> Vec<u8> {
    let mut rest = string.as_bytes().get(1..string.len().saturating_sub(1)).unwrap_or_default();
    let mut bytes = Vec::new();
    while let Some(&first) = rest.first() {
        let (byte, length) = match *rest {
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), 4)
            }
            [b'\\', b'b', ..] => (8, 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'f', ..] => (12, 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', other, ..] => (other, 2),
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}
