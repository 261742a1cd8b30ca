//! Quotes the source files that debug information names.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::listing::Location;

/// No source is larger, and a listing may name any file.
const MAX_SOURCE_BYTES: u64 = 16 << 20;
const MAX_QUOTED_CHARACTERS: usize = 100;

/// The lines of each file that has been asked for. One that cannot be read has none.
#[derive(Default)]
pub struct SourceFiles {
    lines: RefCell<FxHashMap<PathBuf, Vec<String>>>,
}

impl SourceFiles {
    pub fn quote(&self, location: &Location) -> Option<String> {
        let mut files = self.lines.borrow_mut();
        let lines = files.entry(location.path()).or_insert_with_key(|path| read_lines(path));
        let line = lines.get((location.line as usize).checked_sub(1)?)?.trim();
        let printable = |character: char| if character.is_control() { ' ' } else { character };
        Some(line.chars().map(printable).take(MAX_QUOTED_CHARACTERS).collect())
    }
}

fn read_lines(path: &Path) -> Vec<String> {
    if !path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_SOURCE_BYTES) {
        return Vec::new();
    }
    let bytes = std::fs::read(path).unwrap_or_default();
    String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect()
}
