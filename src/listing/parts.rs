//! The listings within one text, each with symbols and a target of its own: those of an offload
//! bundle, or those that were derived from another dialect.

use std::fmt;
use std::ops::Range;

use memchr::memmem;

use crate::Error;
use crate::asm::lexer::cut_off;
use crate::asm::text::{count_lines, line_end, line_start};

const BUNDLE_START: &str = "__CLANG_OFFLOAD_BUNDLE____START__";
const BUNDLE_END: &str = "__CLANG_OFFLOAD_BUNDLE____END__";
/// Opens a derived listing, so that it reads the same way once it has been written out.
pub const DERIVED: &str = "; gcnpeep listing";

/// What the first line of a derived listing says.
#[derive(Clone, Copy, Debug, Default)]
pub struct Header<'t> {
    pub prefix: Option<&'t str>,
    pub lanes: Option<u8>,
}

impl fmt::Display for Header<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(DERIVED)?;
        self.prefix.iter().try_for_each(|prefix| write!(out, " prefix={prefix}"))?;
        self.lanes.iter().try_for_each(|lanes| write!(out, " wavefront-size={lanes}"))
    }
}

#[derive(Clone, Debug)]
pub struct Part<'t> {
    pub range: Range<usize>,
    pub line: u32,
    /// What follows the marker that opens it, which in a bundle is the target.
    pub title: &'t str,
    /// It may be incomplete, and was not written for an assembler.
    pub is_derived: bool,
}

impl<'t> Part<'t> {
    pub fn header(&self) -> Header<'t> {
        let value = |name: &str| self.title.split(' ').find_map(|word| word.strip_prefix(name));
        let lanes = value("wavefront-size=")
            .and_then(|it| it.parse().ok())
            .filter(|lanes| matches!(lanes, 32 | 64));
        Header { prefix: value("prefix="), lanes }
    }
}

/// The parts that hold AMD GPU code.
pub fn parts(text: &str) -> Result<Vec<Part<'_>>, Error> {
    let is_derived = text.trim_start_matches('\u{feff}').starts_with(DERIVED);
    let marker = if is_derived { DERIVED } else { BUNDLE_START };
    let opens_line = |&at: &usize| {
        text[..at]
            .trim_end_matches([' ', '\t', '#', '/', ';', '\u{feff}'])
            .bytes()
            .last()
            .is_none_or(|it| it == b'\n')
    };
    let starts: Vec<usize> =
        memmem::find_iter(text.as_bytes(), marker).filter(opens_line).collect();
    if starts.is_empty() {
        return Ok(vec![Part { range: 0..text.len(), line: 1, title: "", is_derived }]);
    }
    let (mut parts, mut counted, mut line) = (Vec::new(), 0, 1);
    for (index, &at) in starts.iter().enumerate() {
        let mut range = line_end(text, at)..starts.get(index + 1).copied().unwrap_or(text.len());
        line += count_lines(&text.as_bytes()[counted..at]);
        counted = at;
        let title = text[at + marker.len()..range.start].trim();
        if !is_derived {
            let length = memmem::rfind(text[range.clone()].as_bytes(), BUNDLE_END.as_bytes());
            let end =
                range.start + length.ok_or_else(|| cut_off(line, BUNDLE_START, BUNDLE_END))?;
            range.end = line_start(text, end);
        }
        if is_derived || title.contains("-amdgcn") || title.contains("-amdgpu") {
            parts.push(Part { range, line, title, is_derived });
        }
    }
    Ok(parts)
}
