//! Words, lines and ranges of assembly text.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

/// Whether the byte can be part of a symbol, a mnemonic or a number.
#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 256 {
            table[byte] = (byte as u8).is_ascii_alphanumeric()
                || matches!(byte as u8, b'_' | b'.' | b'$' | 128..);
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// The length of the name, number or string at the start. A string ends with its line at the
/// latest.
#[inline]
pub fn name_length(bytes: &[u8]) -> usize {
    if bytes.first() != Some(&b'"') {
        return bytes.iter().take_while(|&&byte| is_name_byte(byte)).count();
    }
    let mut at = 1;
    loop {
        match bytes[at..] {
            [] | [b'\n', ..] => return at,
            [b'"', ..] => return at + 1,
            [b'\\', b'"' | b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
}

/// The names and numbers in some text, without any `@rel32` after them.
pub fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            let start = text.bytes().position(|byte| is_name_byte(byte) || byte == b'"')?;
            let is_specifier = text[..start].ends_with('@');
            let (word, rest) = text[start..].split_at(name_length(&text.as_bytes()[start..]));
            text = rest;
            if !is_specifier {
                return Some(unquoted(word));
            }
        }
    })
}

pub fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\''])
}

/// The place of the next line feed, or the end.
pub fn line_end(text: &str, from: usize) -> usize {
    memchr(b'\n', &text.as_bytes()[from..]).map_or(text.len(), |length| from + length)
}

pub fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |feed| feed + 1)
}

pub fn count_lines(bytes: &[u8]) -> u32 {
    memchr_iter(b'\n', bytes).count() as u32
}

/// Where `inner`, a slice of `text`, lies in it.
pub fn range_in(text: &str, inner: &str) -> Range<usize> {
    let start = inner.as_ptr().addr() - text.as_ptr().addr();
    start..start + inner.len()
}

/// Some of the user's text for a message, cut short if it is long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("`{}...`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// The text with each range replaced. The ranges are in order and apart.
pub fn splice(
    text: &str,
    changes: impl IntoIterator<Item = (Range<usize>, impl AsRef<str>)>,
) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, new) in changes {
        result.extend([&text[copied..range.start], new.as_ref()]);
        copied = range.end;
    }
    result + &text[copied..]
}

pub fn last_operand(operands: &str) -> &str {
    let is_quoted = operands.starts_with('"');
    operands.rsplit(|c| c == ',' && !is_quoted).next().unwrap_or(operands).trim_ascii()
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
