//! Which line of the source each line of a listing comes from, and through which inlined calls.
//!
//! A `.loc` gives the innermost line. The calls are in the comment that recent compilers write
//! beside it, and in the debug sections. A code object has only the latter.

mod dwarf;
mod sections;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::parts::parts;
use crate::asm::lexer::{Lexer, Statement, StatementKind};
use crate::asm::text::{line_end, words};
use sections::DebugSections;

/// What stands before each caller in the comment `a.h:3:5 @[ b.h:7:1 @[ c.hip:9:2 ] ]`.
const CALLER_MARK: &str = " @[ ";

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct SourceFile {
    pub name: String,
    /// What the name is relative to, or else empty.
    pub folder: String,
}

/// A line of the source that a listing was compiled from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: Arc<SourceFile>,
    pub line: u32,
}

/// A line, then the call that it was inlined at, then the call that that was inlined at, and so on.
pub type InlineStack = Vec<Location>;

impl Location {
    pub fn path(&self) -> PathBuf {
        Path::new(&self.file.folder).join(&self.file.name)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.file.name, self.line)
    }
}

impl Serialize for Location {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A line, and how it came into its function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Frame {
    location: Location,
    /// An index into [`LineTable::calls`].
    inlined_at: Option<usize>,
}

#[derive(Debug, Default)]
pub struct LineTable {
    /// By the line of the listing from which each holds. Code that no line of the source accounts
    /// for has none, and so goes with the code above it.
    rows: BTreeMap<u32, Frame>,
    calls: IndexSet<Frame>,
}

/// The files that `.file` has numbered.
type NumberedFiles = FxHashMap<u64, Arc<SourceFile>>;

impl LineTable {
    /// `input_line` gives the line of the input for one of `text`.
    pub fn of_listing(text: &str, input_line: impl Fn(u32) -> u32) -> LineTable {
        let mut table = LineTable::default();
        if !text.contains(".loc") {
            return table;
        }
        for part in parts(text).unwrap_or_default() {
            let statements =
                || Lexer::new(&text[..part.range.end], part.range.start, part.line).flatten();
            let mut files = NumberedFiles::default();
            for directive in
                statements().filter(|statement| statement.kind == StatementKind::Directive)
            {
                if directive.head == ".file" {
                    files.extend(numbered_file(directive.rest));
                } else if directive.head == ".loc"
                    && let Some(location) = location(&directive, &files)
                {
                    let end = directive.range().end;
                    let inlined_at = table.add_callers(&text[end..line_end(text, end)]);
                    table.rows.insert(input_line(directive.line), Frame { location, inlined_at });
                }
            }
            let text = &text[part.range.clone()];
            if !text.contains(CALLER_MARK) && text.contains(".debug_info") {
                let sections = DebugSections::assemble(statements(), &input_line);
                table.add_inlined_calls_of_listing(&sections.dwarf(), &files);
            }
        }
        table
    }

    /// Of the code at line `last`, in a function that starts at line `first`.
    pub fn find(&self, first: u32, last: u32) -> Option<InlineStack> {
        let (_, row) = self.rows.range(..=last).next_back().filter(|&(&line, _)| line >= first)?;
        let frames = std::iter::successors(Some(row), |frame| Some(&self.calls[frame.inlined_at?]));
        Some(frames.map(|frame| frame.location.clone()).collect())
    }

    /// Adds the calls in the comment of a `.loc`, and gives the innermost.
    fn add_callers(&mut self, comment: &str) -> Option<usize> {
        let (_, callers) = comment.split_once(CALLER_MARK)?;
        let callers = callers.trim_end_matches([' ', ']', '\r']).rsplit(CALLER_MARK);
        let mut inlined_at = None;
        for location in callers.filter_map(printed_location) {
            inlined_at = Some(self.calls.insert_full(Frame { location, inlined_at }).0);
        }
        inlined_at
    }
}

/// Reads `1 "name"` or `1 "folder" "name"`, either of which a checksum may follow.
fn numbered_file(operands: &str) -> Option<(u64, Arc<SourceFile>)> {
    let mut operands = words(operands);
    let (number, first) = (operands.next()?.parse().ok()?, operands.next()?);
    let (folder, name) = match operands.next() {
        None | Some("md5" | "source") => ("", first),
        Some(name) => (first, name),
    };
    Some((number, Arc::new(SourceFile { name: name.to_owned(), folder: folder.to_owned() })))
}

/// What a `.loc` names, unless that is line 0.
fn location(directive: &Statement, files: &NumberedFiles) -> Option<Location> {
    let mut operands = words(directive.rest);
    let file = files.get(&operands.next()?.parse().ok()?)?.clone();
    let line = operands.next()?.parse().ok()?;
    (line > 0).then_some(Location { file, line })
}

/// Reads `file:line:column` or `file:line`.
fn printed_location(text: &str) -> Option<Location> {
    fn numbered(text: &str) -> Option<(&str, u32)> {
        let (start, number) = text.rsplit_once(':')?;
        Some((start, number.parse().ok()?))
    }
    let with_last_number = numbered(text)?;
    let (name, line) = numbered(with_last_number.0).unwrap_or(with_last_number);
    let file = Arc::new(SourceFile { name: name.to_owned(), folder: String::new() });
    Some(Location { file, line })
}
