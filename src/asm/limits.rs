//! What is refused before any work is spent on it.

use memchr::{memchr, memchr_iter, memrchr};

use super::text::count_lines;
use crate::Error;

pub const MAX_FILE_BYTES: usize = 1 << 30;
/// Data may be one long string.
const MAX_LINE_BYTES: usize = 16 << 20;
pub const MAX_INSTRUCTION_BYTES: usize = 64 << 10;
/// Of brackets, macros and saved sections.
pub const MAX_NESTING: usize = 64;

/// Refuses what is too large, or is not lines of text.
pub fn check(text: &str) -> Result<(), Error> {
    let bytes = text.as_bytes();
    let refuse = |at: usize, message: &str| Err(Error::at(count_lines(&bytes[..at]) + 1, message));
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Error::new(format!(
            "the listing is over the limit of {} GiB",
            MAX_FILE_BYTES >> 30
        )));
    }
    if let Some(at) = memchr(0, bytes) {
        return refuse(at, "a zero byte: this is a binary or UTF-16, not assembly text in UTF-8");
    }
    if let Some(at) =
        memchr_iter(b'\r', bytes).find(|&at| !matches!(bytes[at + 1..], [] | [b'\n' | b'\r', ..]))
    {
        return refuse(
            at,
            "a carriage return with no line feed: save the file with LF or CRLF line endings",
        );
    }
    let mut start = 0;
    while let Some(window) = bytes.get(start..=start + MAX_LINE_BYTES) {
        let Some(feed) = memrchr(b'\n', window) else {
            return refuse(
                start,
                &format!("the line is over the limit of {} MiB", MAX_LINE_BYTES >> 20),
            );
        };
        start += feed + 1;
    }
    Ok(())
}

pub fn too_long(line: u32) -> Error {
    Error::at(
        line,
        format!("the instruction is over the limit of {} KiB", MAX_INSTRUCTION_BYTES >> 10),
    )
}

pub fn too_deep(line: u32) -> Error {
    Error::at(line, format!("nesting is over the limit of {MAX_NESTING} levels"))
}

/// Whether the brackets of a statement nest too deeply.
pub fn is_too_deep(text: &str) -> bool {
    let mut depth = 0_usize;
    text.len() > MAX_NESTING
        && text.bytes().any(|byte| {
            depth = (depth + usize::from(matches!(byte, b'(' | b'[')))
                .saturating_sub(matches!(byte, b')' | b']').into());
            depth > MAX_NESTING
        })
}
