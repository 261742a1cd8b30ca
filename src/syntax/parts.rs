//! The listings within one text, each with symbols and a target of its own: those of an offload
//! bundle, or one for each check prefix of an LLVM test.

use std::ops::Range;

use memchr::memmem;

use super::lexer::{count_lines, cut_off, line_end, line_start};
use crate::Error;

const BUNDLE_START: &str = "__CLANG_OFFLOAD_BUNDLE____START__";
const BUNDLE_END: &str = "__CLANG_OFFLOAD_BUNDLE____END__";
/// Opens a listing made of check lines or of an excerpt, and is followed by its prefix if it has one.
pub const EXCERPT: &str = "; gcnpeep excerpt";

#[derive(Clone, Debug)]
pub struct Part<'t> {
    pub range: Range<usize>,
    pub line: u32,
    /// What follows the marker that opens it: the target in a bundle, the prefix of an excerpt.
    pub title: &'t str,
    pub is_excerpt: bool,
}

/// The parts that hold AMD GPU code.
pub fn parts(text: &str) -> Result<Vec<Part<'_>>, Error> {
    let mut parts: Vec<Part> = Vec::new();
    let is_excerpt = text.trim_start_matches('\u{feff}').starts_with(EXCERPT);
    let marker = if is_excerpt { EXCERPT } else { BUNDLE_START };
    let is_marker = |&at: &usize| {
        text[..at].trim_end_matches([' ', '#', '/', ';', '\u{feff}']).bytes().last().is_none_or(|it| it == b'\n')
    };
    let starts: Vec<usize> = memmem::find_iter(text.as_bytes(), marker).filter(is_marker).collect();
    if starts.is_empty() {
        return Ok(vec![Part { range: 0..text.len(), line: 1, title: "", is_excerpt }]);
    }
    let (mut counted, mut line) = (0, 1);
    for (index, &at) in starts.iter().enumerate() {
        let mut range = line_end(text, at)..starts.get(index + 1).copied().unwrap_or(text.len());
        line += count_lines(&text.as_bytes()[counted..at]);
        counted = at;
        let title = text[at + marker.len()..range.start].trim();
        if !is_excerpt {
            let length = memmem::rfind(text[range.clone()].as_bytes(), BUNDLE_END.as_bytes());
            let end = range.start + length.ok_or_else(|| cut_off(line, BUNDLE_START, BUNDLE_END))?;
            range.end = line_start(text, end);
        }
        if is_excerpt || title.contains("-amdgcn") || title.contains("-amdgpu") {
            parts.push(Part { range, line, title, is_excerpt });
        }
    }
    Ok(parts)
}
