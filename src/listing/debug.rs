//! What debug information says of the code.

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::parts::parts;
use crate::asm::expression::number;
use crate::asm::lexer::{Lexer, StatementKind};
use crate::asm::text::{line_end, words};

/// A place in the source that a listing was compiled from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: String,
    pub line: u32,
}

/// The `.loc` directives of a listing.
#[derive(Default)]
pub struct LineTable {
    files: Vec<String>,
    rows: Vec<LineRow>,
}

/// One `.loc`.
struct LineRow {
    listing_line: u32,
    /// An index into [`LineTable::files`].
    file: usize,
    /// 0 for code that no line of the source accounts for.
    source_line: u32,
}

impl LineTable {
    /// `input_line` gives the line of the input for one of `text`.
    pub fn of(text: &str, input_line: impl Fn(u32) -> u32) -> LineTable {
        let mut table = LineTable::default();
        for part in parts(text).unwrap_or_default() {
            let mut files = FxHashMap::default();
            let statements =
                Lexer::new(&text[..part.range.end], part.range.start, part.line).flatten();
            for directive in
                statements.filter(|statement| statement.kind == StatementKind::Directive)
            {
                let mut operands = words(directive.rest);
                match (directive.head, operands.next(), operands.next()) {
                    (".file", Some(number), Some(first)) => {
                        // Where a second string follows, the first is the folder.
                        let name = operands
                            .next()
                            .filter(|&word| !matches!(word, "md5" | "source"))
                            .unwrap_or(first);
                        files.insert(number, table.files.len());
                        table.files.push(name.to_owned());
                    }
                    (".loc", Some(file), Some(line)) => {
                        if let (Some(&file), Ok(source_line)) = (files.get(file), line.parse()) {
                            let listing_line = input_line(directive.line);
                            table.rows.push(LineRow { listing_line, file, source_line });
                        }
                    }
                    _ => {}
                }
            }
        }
        table
    }

    /// By the last `.loc` within these lines that names a line of the source.
    pub fn find(&self, first: u32, last: u32) -> Option<Location> {
        let end = self.rows.partition_point(|row| row.listing_line <= last);
        let mut rows = self.rows[..end].iter().rev().take_while(|row| row.listing_line >= first);
        let row = rows.find(|row| row.source_line != 0)?;
        Some(Location { file: self.files[row.file].clone(), line: row.source_line })
    }
}

/// The call frame instruction that computes the frame's address.
const DW_CFA_DEF_CFA_EXPRESSION: i64 = 0x0f;

/// Whether debug information may say that a variable or a saved value is in a register.
/// The compiler's comments tell; without those, any list of locations may.
pub fn locates_in_registers(text: &str) -> bool {
    let mut values = after_each(text, "DEBUG_VALUE:").peekable();
    let names_register =
        |value: &str| ["$sgpr", "$vcc", "$vgpr", "$agpr"].iter().any(|name| value.contains(name));
    let locates_variable = match values.peek() {
        Some(_) => values.any(names_register),
        None => after_each(text, ".debug_loc").next().is_some(),
    };
    locates_variable || after_each(text, ".cfi_").any(locates_saved_value)
}

/// Whether a `.cfi_` directive says in which register another is saved. One that defines the
/// frame's address does not: that is a constant or comes from `s32` or `s33`, which keep their use.
fn locates_saved_value(directive: &str) -> bool {
    match words(directive).next() {
        Some("escape") => {
            words(directive).nth(1).and_then(number) != Some(DW_CFA_DEF_CFA_EXPRESSION)
        }
        Some("llvm_def_aspace_cfa") | None => false,
        Some(name) => name == "register" || name.starts_with("llvm_"),
    }
}

/// The rest of the line, at each place where `word` is found.
fn after_each<'t>(text: &'t str, word: &'static str) -> impl Iterator<Item = &'t str> {
    memmem::find_iter(text.as_bytes(), word).map(|at| &text[at + word.len()..line_end(text, at)])
}
