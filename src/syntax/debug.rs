//! What debug information says of the code.

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::lexer::{Kind, Lexer, line_end, words};
use super::parts::parts;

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
    /// The line of each, and the file and line that it names.
    rows: Vec<(u32, usize, u32)>,
}

impl LineTable {
    pub fn of(text: &str) -> LineTable {
        let mut table = LineTable::default();
        for part in parts(text).unwrap_or_default() {
            let mut files = FxHashMap::default();
            let statements =
                Lexer::new(&text[..part.range.end], part.range.start, part.line).flatten();
            for directive in statements.filter(|statement| statement.kind == Kind::Directive) {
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
                        let row = files.get(file).zip(line.parse().ok());
                        table.rows.extend(row.map(|(&file, line)| (directive.line, file, line)));
                    }
                    _ => {}
                }
            }
        }
        table
    }

    /// By the last `.loc` within these lines that names a line of the source.
    pub fn find(&self, first: u32, last: u32) -> Option<Location> {
        let rows = self.rows[..self.rows.partition_point(|row| row.0 <= last)].iter().rev();
        let &(_, file, line) = rows.take_while(|row| row.0 >= first).find(|row| row.2 != 0)?;
        Some(Location { file: self.files[file].clone(), line })
    }
}

/// Whether debug information may say that a variable or a saved value is in a scalar register.
/// The compiler's comments tell; without those, any list of locations may.
pub fn locates_scalars(text: &str) -> bool {
    let has = |word: &str| memmem::find(text.as_bytes(), word.as_bytes()).is_some();
    let mut values = memmem::find_iter(text.as_bytes(), "DEBUG_VALUE:")
        .map(|at| &text[at..line_end(text, at)])
        .peekable();
    let in_variables = match values.peek() {
        Some(_) => values.any(|value| value.contains("$sgpr") || value.contains("$vcc")),
        None => has(".debug_loc"),
    };
    in_variables || [".cfi_escape", ".cfi_register", ".cfi_llvm_"].into_iter().any(has)
}
