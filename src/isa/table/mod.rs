//! The opcodes of one processor in one wave size, read from the embedded table on first use.

mod build;
mod class;
mod quirks;
mod roles;

use std::cell::Cell;
use std::sync::{LazyLock, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Format, Generation, Opcode, Target};

pub use quirks::Quirks;

const SOURCES: [&str; 2] = [include_str!("generated.txt"), include_str!("by_hand.txt")];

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

/// A mnemonic, and the line that describes it.
#[derive(Clone, Copy)]
struct Row {
    mnemonic: &'static str,
    signature: &'static str,
}

/// All the forms of a mnemonic, whatever its suffix.
#[derive(Default)]
struct Stem {
    rows: SmallVec<[Row; 2]>,
    forms: OnceLock<Vec<Opcode>>,
}

pub struct Table {
    target: Target,
    stems: FxHashMap<&'static str, Stem>,
    /// By [`Opcode::name`], the stems that are spelled otherwise here.
    respelled: FxHashMap<&'static str, &'static str>,
    /// By the addresses of their halves.
    pairs: Mutex<FxHashMap<[usize; 2], &'static Opcode>>,
}

thread_local! {
    /// The table that this thread asked for last, and the name that it gave.
    static LAST: Cell<Option<(&'static str, &'static Table)>> = const { Cell::new(None) };
}

/// Each stem's name, where the two differ.
static NAMES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let lists = SOURCES.iter().filter_map(|source| Some(source.rsplit_once("\nnames\n")?.1));
    lists.flat_map(str::split_ascii_whitespace).filter_map(|entry| entry.split_once('=')).collect()
});

fn starts(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

fn holds(name: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| name.contains(part))
}

/// The [`Opcode::name`] of a stem. Before gfx9 every vector add has a carry, whatever it is called.
fn name_of(stem: &'static str, generation: Generation) -> &'static str {
    match stem {
        "v_add_i32" | "v_add_u32" if generation < Generation::Gfx9 => "v_add_co_u32",
        "v_sub_i32" | "v_sub_u32" if generation < Generation::Gfx9 => "v_sub_co_u32",
        "v_subrev_i32" | "v_subrev_u32" if generation < Generation::Gfx9 => "v_subrev_co_u32",
        _ => NAMES.get(stem).unwrap_or(&stem),
    }
}

/// Whether a list such as `gfx600..gfx705 gfx1100/32` holds the target.
fn covers(list: &str, target: Target, order: &FxHashMap<&str, usize>) -> bool {
    let place = order[target.model()];
    list.split(' ').any(|entry| {
        let (range, lanes) = entry
            .split_once('/')
            .map_or((entry, None), |(range, lanes)| (range, lanes.parse().ok()));
        let (first, last) = range.split_once("..").unwrap_or((range, range));
        (order[first]..=order[last]).contains(&place)
            && lanes.is_none_or(|lanes: u8| lanes == target.lanes)
    })
}

fn rows(target: Target) -> Vec<Row> {
    let mut rows = listed_rows(target);
    if target.is_gfx11_7() {
        let is_from_gfx12 = |row: &Row| {
            let families = ["wmma", "swmmac", "fp8", "bf8", "_num_", "minimum", "maximum"];
            row.mnemonic.starts_with("v_") && families.iter().any(|it| row.mnemonic.contains(it))
        };
        rows.retain(|row| !is_from_gfx12(row));
        let gfx12 = listed_rows(Target { name: "gfx1200", ..target });
        rows.extend(gfx12.into_iter().filter(is_from_gfx12));
    }
    rows
}

fn listed_rows(target: Target) -> Vec<Row> {
    let processors = SOURCES[0].lines().find_map(|line| line.strip_prefix("processors "));
    let order = processors.expect("the table lists its processors").split(' ').zip(0..).collect();
    let sections = SOURCES.iter().flat_map(|source| {
        let starts = memchr::memmem::find_iter(source.as_bytes(), "\non ");
        starts.filter_map(|start| source[start + 4..].split_once('\n'))
    });
    let mut rows = Vec::new();
    for (_, body) in sections.filter(|(list, _)| covers(list, target, &order)) {
        let mut signature = "";
        for line in body.lines().take_while(|line| !line.is_empty()) {
            match line.strip_prefix("  ") {
                Some(mnemonics) => {
                    rows.extend(mnemonics.split(' ').map(|mnemonic| Row { mnemonic, signature }))
                }
                None => signature = line,
            }
        }
    }
    rows
}

impl Table {
    #[inline]
    pub fn of(target: Target) -> &'static Table {
        match LAST.get() {
            Some((name, table))
                if std::ptr::eq(name, target.name) && table.target.lanes == target.lanes =>
            {
                table
            }
            _ => Table::switch_to(target),
        }
    }

    #[cold]
    fn switch_to(target: Target) -> &'static Table {
        static ALL: Mutex<Vec<&'static Table>> = Mutex::new(Vec::new());
        let mut all = ALL.lock().expect("reading the table does not panic");
        let known = all
            .iter()
            .find(|table| (table.target.name, table.target.lanes) == (target.name, target.lanes));
        let table = known.copied().unwrap_or_else(|| {
            all.push(Box::leak(Box::new(Table::read(target))));
            all[all.len() - 1]
        });
        LAST.set(Some((target.name, table)));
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
        Table { target, stems, respelled, pairs: Mutex::default() }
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
        let older = || {
            // Only gfx12 has renamed what gfx11 had renamed already.
            let name = NAMES
                .get(stem)
                .filter(|_| self.target.generation >= Generation::Gfx12)
                .unwrap_or(&stem);
            self.named(name)
        };
        self.forms(stem).unwrap_or_else(older)
    }

    /// The forms of an [`Opcode::name`], the shortest first.
    pub fn named(&self, name: &str) -> &[Opcode] {
        let named = |stem| {
            self.forms(stem)
                .filter(|forms| forms[0].name == name && forms[0].format != Format::Vopd)
        };
        named(name).or_else(|| named(self.respelled.get(name)?)).unwrap_or_default()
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
