//! The opcodes of one processor in one wave size, read from the embedded table on first use.

mod build;
mod class;
mod quirks;
mod roles;
mod rows;

use std::cell::Cell;
use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Format, Generation, Meaning, Opcode, Target};

pub use quirks::Quirks;
use rows::{NAMES, TableRow, name_of, rows};

/// The ending of a mnemonic that picks an encoding, in the order that the assembler prefers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Suffix {
    E32,
    None,
    E64,
    Sdwa,
    Dpp,
    E64Dpp,
}

impl Suffix {
    #[inline]
    pub fn split(mnemonic: &str) -> (&str, Suffix) {
        let (length, suffix) = match mnemonic.as_bytes() {
            [b'v', .., b'_', b'e', b'3', b'2'] => (4, Suffix::E32),
            [b'v', .., b'_', b'e', b'6', b'4'] => (4, Suffix::E64),
            [b'v', .., b'_', b'e', b'6', b'4', b'_', b'd', b'p', b'p'] => (8, Suffix::E64Dpp),
            [b'v', .., b'_', b'd', b'p', b'p'] => (4, Suffix::Dpp),
            [b'v', .., b'_', b's', b'd', b'w', b'a'] => (5, Suffix::Sdwa),
            _ => (0, Suffix::None),
        };
        (&mnemonic[..mnemonic.len() - length], suffix)
    }
}

/// All the forms of a mnemonic, whatever its suffix.
#[derive(Default)]
struct Stem {
    rows: SmallVec<[TableRow; 2]>,
    /// Built from the rows on first use, as a listing needs few of the opcodes.
    forms: OnceLock<Vec<Opcode>>,
}

pub struct Table {
    target: Target,
    stems: FxHashMap<&'static str, Stem>,
    /// By [`Opcode::name`], the stems that are spelled otherwise here.
    respelled: FxHashMap<&'static str, &'static str>,
    /// The [`Opcode::name`]s that have each meaning, in order.
    by_meaning: OnceLock<FxHashMap<Meaning, Vec<&'static str>>>,
    /// By the addresses of their halves.
    pairs: Mutex<FxHashMap<[usize; 2], &'static Opcode>>,
}

thread_local! {
    /// The table that this thread asked for last, which saves a lock for each instruction.
    static LAST: Cell<Option<&'static Table>> = const { Cell::new(None) };
}

fn starts(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

fn holds(name: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| name.contains(part))
}

impl Table {
    #[inline]
    pub fn of(target: Target) -> &'static Table {
        match LAST.get() {
            Some(table) if table.is_for(target) => table,
            _ => Table::switch_to(target),
        }
    }

    #[inline]
    fn is_for(&self, target: Target) -> bool {
        let name = self.target.name;
        self.target.lanes == target.lanes
            && (std::ptr::eq(name, target.name) || name == target.name)
    }

    /// Tables are never freed, so that an instruction can hold a plain reference to its opcode.
    #[cold]
    fn switch_to(target: Target) -> &'static Table {
        static ALL: Mutex<Vec<&'static Table>> = Mutex::new(Vec::new());
        let mut all = ALL.lock().expect("reading the table does not panic");
        let table = match all.iter().find(|table| table.is_for(target)) {
            Some(&known) => known,
            None => {
                let fresh: &Table = Box::leak(Box::new(Table::read(target)));
                all.push(fresh);
                fresh
            }
        };
        LAST.set(Some(table));
        table
    }

    fn read(target: Target) -> Table {
        let rows = rows(target);
        let mut stems =
            FxHashMap::<_, Stem>::with_capacity_and_hasher(rows.len() / 2, Default::default());
        for row in rows {
            stems.entry(Suffix::split(row.mnemonic).0).or_default().rows.push(row);
        }
        let names = stems.keys().map(|&stem| (name_of(stem, target.generation), stem));
        let respelled = names.filter(|(name, stem)| name != stem).collect();
        Table { target, stems, respelled, by_meaning: OnceLock::new(), pairs: Mutex::default() }
    }

    #[inline]
    fn forms(&self, stem: &str) -> Option<&[Opcode]> {
        let stem = self.stems.get(stem)?;
        Some(stem.forms.get_or_init(|| {
            let mut forms: Vec<_> =
                stem.rows.iter().map(|&row| build::opcode(row, self.target)).collect();
            forms.sort_by_key(|form| (form.suffix, form.size));
            forms
        }))
    }

    /// The forms of a mnemonic without its suffix, in today's spelling or an older one.
    #[inline]
    pub fn spelled(&self, stem: &str) -> &[Opcode] {
        if let Some(forms) = self.forms(stem) {
            return forms;
        }
        // An older spelling is a name itself, but for gfx11's spellings on gfx12.
        match NAMES.get(stem) {
            Some(name) if self.target.generation >= Generation::Gfx12 => self.named(name),
            _ => self.named(stem),
        }
    }

    /// The forms of an [`Opcode::name`], the shortest first.
    pub fn named(&self, name: &str) -> &[Opcode] {
        // A stem may be another operation's name: `v_add_u32` has a carry on gfx8.
        let named = |stem| {
            self.forms(stem)
                .filter(|forms| forms[0].name == name && forms[0].format != Format::Vopd)
        };
        named(name).or_else(|| named(self.respelled.get(name)?)).unwrap_or_default()
    }

    /// The [`Opcode::name`]s with this meaning.
    pub fn names_of(&self, meaning: Meaning) -> &[&'static str] {
        let by_meaning = self.by_meaning.get_or_init(|| {
            let mut by_meaning = FxHashMap::<_, Vec<_>>::default();
            for name in self.stems.keys().map(|&stem| name_of(stem, self.target.generation)) {
                if let Some(meaning) = Meaning::of(name) {
                    by_meaning.entry(meaning).or_default().push(name);
                }
            }
            by_meaning.values_mut().for_each(|names| names.sort_unstable());
            by_meaning
        });
        by_meaning.get(&meaning).map_or(&[], Vec::as_slice)
    }

    /// The dual issue of two halves.
    pub fn pair(&self, halves: [&'static Opcode; 2]) -> &'static Opcode {
        let mut pairs = self.pairs.lock().expect("joining two halves does not panic");
        let key = halves.map(|half| std::ptr::from_ref(half).addr());
        pairs.entry(key).or_insert_with(|| Box::leak(Box::new(build::pair(halves))))
    }

    /// Every opcode, in the order of their mnemonics.
    #[cfg(test)]
    pub fn all(&self) -> Vec<&Opcode> {
        let mut all: Vec<_> =
            self.stems.keys().filter_map(|stem| self.forms(stem)).flatten().collect();
        all.sort_by_key(|op| op.mnemonic);
        all
    }
}
