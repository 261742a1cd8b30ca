//! Remembers what each statement of a text was parsed to, so that none is parsed twice and equal
//! instructions share their operands.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::asm::text::range_in;
use crate::isa::Inst;

/// Statements of one text, all parsed for the same target and with the VGPR banks at 0. It does
/// not borrow the text, which each call is given again.
#[derive(Default)]
pub struct ParsedStatements {
    /// Indices into `entries`. They are small, so the table grows and is searched cheaply.
    table: HashTable<u32>,
    entries: Vec<ParsedStatement>,
}

struct ParsedStatement {
    /// As the parser gave it, before anything around it had a say.
    inst: Inst,
    start: u32,
    end: u32,
}

impl ParsedStatement {
    fn bytes<'t>(&self, text: &'t str) -> &'t [u8] {
        &text.as_bytes()[self.start as usize..self.end as usize]
    }
}

/// A statement's text, hashed once for all the tables that it is looked up in.
#[derive(Clone, Copy)]
pub struct StatementKey<'t> {
    pub text: &'t str,
    hash: u64,
}

impl StatementKey<'_> {
    pub fn new(statement: &str) -> StatementKey<'_> {
        StatementKey { text: statement, hash: FxBuildHasher.hash_one(statement.as_bytes()) }
    }
}

impl ParsedStatements {
    pub fn with_capacity(statements: usize) -> ParsedStatements {
        ParsedStatements { table: HashTable::with_capacity(statements), entries: Vec::new() }
    }

    /// What a statement of `text` with the same bytes as the key's was parsed to.
    pub fn get(&self, text: &str, key: StatementKey) -> Option<&Inst> {
        let entry = |index: &u32| &self.entries[*index as usize];
        let is_same = |index: &u32| entry(index).bytes(text) == key.text.as_bytes();
        self.table.find(key.hash, is_same).map(|index| &entry(index).inst)
    }

    /// The key's statement is a slice of `text`.
    pub fn insert(&mut self, text: &str, key: StatementKey, inst: Inst) {
        let range = range_in(text, key.text);
        let index = self.entries.len() as u32;
        self.entries.push(ParsedStatement {
            inst,
            start: range.start as u32,
            end: range.end as u32,
        });
        let hash = |&index: &u32| FxBuildHasher.hash_one(self.entries[index as usize].bytes(text));
        self.table.insert_unique(key.hash, index, hash);
    }
}
