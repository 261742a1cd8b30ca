//! Finds the words of an instruction's text that a change is in.

use smallvec::SmallVec;

use super::compare::OperandSet;
use crate::isa::{Inst, Reg, Target};
use crate::report::files::RegFile;

/// The first byte of some text, and the one after its last.
pub type ByteSpan = [usize; 2];
type Words = SmallVec<[ByteSpan; 12]>;

/// How two paired instructions differ.
pub struct OperandChanges<'a> {
    pub insts: [&'a Inst; 2],
    pub operands: OperandSet,
    pub mnemonic: bool,
}

impl OperandChanges<'_> {
    /// A register is marked if its operand changed, and any other word if its text did.
    pub fn spans(&self, texts: [&str; 2], targets: [Target; 2]) -> [Vec<ByteSpan>; 2] {
        let words = texts.map(words);
        [0, 1].map(|side| {
            let is_numbered = |reg: Reg| RegFile::of(reg.first, targets[side]).is_some();
            let operands = self.insts[side].operands.iter().enumerate();
            let mut registers =
                operands.filter(|(_, operand)| operand.reg().is_some_and(is_numbered));
            let changed = |&(place, span): &(usize, ByteSpan)| {
                let text = word(texts[side], span);
                match is_register(text).then(|| registers.next()).flatten() {
                    Some((index, _)) => self.operands >> index & 1 == 1,
                    None if place == 0 => self.mnemonic,
                    None => {
                        is_new(text, place, words[side].len(), texts[1 - side], &words[1 - side])
                    }
                }
            };
            words[side].iter().copied().enumerate().filter(changed).map(|(_, span)| span).collect()
        })
    }
}

/// The words that differ, with nothing known of the instructions but their text.
pub fn by_text(texts: [&str; 2]) -> [Vec<ByteSpan>; 2] {
    let words = texts.map(words);
    [0, 1].map(|side| {
        let changed = |&(place, span): &(usize, ByteSpan)| {
            is_new(
                word(texts[side], span),
                place,
                words[side].len(),
                texts[1 - side],
                &words[1 - side],
            )
        };
        words[side].iter().copied().enumerate().filter(changed).map(|(_, span)| span).collect()
    })
}

/// Words are compared in place where both lines have as many, and else as sets.
fn is_new(text: &str, place: usize, count: usize, other: &str, others: &[ByteSpan]) -> bool {
    let candidates = if count == others.len() { &others[place..=place] } else { others };
    candidates.iter().all(|&span| word(other, span) != text)
}

fn word(text: &str, [start, end]: ByteSpan) -> &str {
    &text[start..end]
}

fn words(text: &str) -> Words {
    let mut words = Words::new();
    let mut start = 0;
    for (at, byte) in text.bytes().chain([b' ']).enumerate() {
        if matches!(byte, b' ' | b',' | b'\t') {
            words.extend((start < at).then_some([start, at]));
            start = at + 1;
        }
    }
    words
}

/// Whether a word is a numbered register, with or without signs and brackets around it.
fn is_register(word: &str) -> bool {
    let name = word.rsplit(['(', '-']).next().unwrap_or(word).trim_start_matches(['|', '[']);
    matches!(name.as_bytes(), [b's' | b'v' | b'a', b'0'..=b'9' | b'[', ..])
}
