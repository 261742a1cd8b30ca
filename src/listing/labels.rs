//! Tells labels apart, numbered ones too: `1:` may be defined many times, and `1f` and `1b` are the
//! next and the last of them.

use rustc_hash::FxHashMap;

use crate::asm::text::is_digits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LabelKey<'t> {
    pub name: &'t str,
    /// Which numbered label of that name it is, from 1. It is 0 for any other label.
    pub instance: u32,
}

impl<'t> LabelKey<'t> {
    pub fn named(name: &'t str) -> LabelKey<'t> {
        LabelKey { name, instance: 0 }
    }
}

/// Gives keys to labels and their uses, which must be met in the order of the text.
#[derive(Default)]
pub struct LabelKeys<'t> {
    /// How often each number has been defined so far.
    counts: FxHashMap<&'t str, u32>,
}

impl<'t> LabelKeys<'t> {
    pub fn define(&mut self, name: &'t str) -> LabelKey<'t> {
        if !is_digits(name) {
            return LabelKey::named(name);
        }
        let count = self.counts.entry(name).or_default();
        *count += 1;
        LabelKey { name, instance: *count }
    }

    /// The label that a word of an operand would be, unless it is a number.
    pub fn refer(&self, word: &'t str) -> Option<LabelKey<'t>> {
        if !word.starts_with(|first: char| first.is_ascii_digit()) {
            return Some(LabelKey::named(word));
        }
        let name = word.strip_suffix(['f', 'b']).filter(|name| is_digits(name))?;
        let last = self.counts.get(name).copied().unwrap_or(0);
        Some(LabelKey { name, instance: last + u32::from(word.ends_with('f')) })
    }
}
