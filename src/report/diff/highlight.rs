//! Finds the words of an instruction's text that a change is in.

use smallvec::SmallVec;

use super::compare::OperandSet;
use crate::isa::{Inst, Reg, Target};
use crate::report::files::RegFile;

/// The first byte of some text, and the one after its last.
pub type ByteSpan = [usize; 2];

/// How two paired instructions differ.
pub struct OperandChanges<'a> {
    pub insts: [&'a Inst; 2],
    pub operands: OperandSet,
    pub mnemonic: bool,
}

impl OperandChanges<'_> {
    /// A register is marked if its operand changed, and any other word if its text did.
    pub fn spans(&self, texts: [&str; 2], targets: [Target; 2]) -> [Vec<ByteSpan>; 2] {
        let lines = texts.map(SplitLine::of);
        [0, 1].map(|side| {
            let (line, other) = (&lines[side], &lines[1 - side]);
            let operands = &self.insts[side].operands;
            let is_numbered = |reg: Reg| RegFile::of(reg.first, targets[side]).is_some();
            // The words that are numbered registers come in the order of those operands.
            let mut register_operands =
                (0..operands.len()).filter(|&index| operands[index].reg().is_some_and(is_numbered));
            let mut changed = Vec::new();
            for (place, &span) in line.spans.iter().enumerate() {
                let operand =
                    if is_register(line.word(place)) { register_operands.next() } else { None };
                let has_changed = match operand {
                    Some(index) => self.operands >> index & 1 == 1,
                    None if place == 0 => self.mnemonic,
                    None => line.has_new_word(place, other),
                };
                if has_changed {
                    changed.push(span);
                }
            }
            changed
        })
    }
}

/// The words that differ, with nothing known of the instructions but their text.
pub fn by_text(texts: [&str; 2]) -> [Vec<ByteSpan>; 2] {
    let [before, after] = texts.map(SplitLine::of);
    let new_words = |line: &SplitLine, other: &SplitLine| {
        let places = (0..line.spans.len()).filter(|&place| line.has_new_word(place, other));
        places.map(|place| line.spans[place]).collect()
    };
    [new_words(&before, &after), new_words(&after, &before)]
}

/// An instruction's text, cut into words at spaces and commas.
struct SplitLine<'a> {
    text: &'a str,
    spans: SmallVec<[ByteSpan; 12]>,
}

impl<'a> SplitLine<'a> {
    fn of(text: &'a str) -> SplitLine<'a> {
        let mut spans = SmallVec::new();
        let mut start = 0;
        for word in text.split([' ', ',', '\t']) {
            if !word.is_empty() {
                spans.push([start, start + word.len()]);
            }
            start += word.len() + 1;
        }
        SplitLine { text, spans }
    }

    fn word(&self, place: usize) -> &'a str {
        let [start, end] = self.spans[place];
        &self.text[start..end]
    }

    /// Words are compared in place where both lines have as many, and else as sets.
    fn has_new_word(&self, place: usize, other: &SplitLine) -> bool {
        if self.spans.len() == other.spans.len() {
            return self.word(place) != other.word(place);
        }
        (0..other.spans.len()).all(|other_place| other.word(other_place) != self.word(place))
    }
}

/// Whether a word is a numbered register, with or without signs and brackets around it.
fn is_register(word: &str) -> bool {
    let name = word.rsplit(['(', '-']).next().unwrap_or(word).trim_start_matches(['|', '[']);
    matches!(name.as_bytes(), [b's' | b'v' | b'a', b'0'..=b'9' | b'[', ..])
}
