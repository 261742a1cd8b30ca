//! The text of the table, whose notation `docs/targets.md` explains.
//!
//! A *stem* is a mnemonic without the suffix that picks an encoding.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::isa::{Generation, Target};

const GENERATED: &str = include_str!("generated.txt");
const BY_HAND: &str = include_str!("by_hand.txt");
/// Each section of rows starts with this, and then its targets.
const SECTION_START: &str = "\non ";

/// A mnemonic, and the line that describes it.
#[derive(Clone, Copy)]
pub(super) struct TableRow {
    pub mnemonic: &'static str,
    pub signature: &'static str,
}

/// Each stem's name, where the two differ.
pub(super) static NAMES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let sections = [GENERATED, BY_HAND].into_iter().filter_map(|it| it.rsplit_once("\nnames\n"));
    let entries = sections.flat_map(|(_, names)| names.split_ascii_whitespace());
    entries.filter_map(|entry| entry.split_once('=')).collect()
});

/// The name of a stem. Before gfx9 every vector add has a carry, whatever it is called.
pub(super) fn name_of(stem: &'static str, generation: Generation) -> &'static str {
    match stem {
        "v_add_i32" | "v_add_u32" if generation < Generation::Gfx9 => "v_add_co_u32",
        "v_sub_i32" | "v_sub_u32" if generation < Generation::Gfx9 => "v_sub_co_u32",
        "v_subrev_i32" | "v_subrev_u32" if generation < Generation::Gfx9 => "v_subrev_co_u32",
        _ => NAMES.get(stem).unwrap_or(&stem),
    }
}

/// Every form of every opcode that the target has.
pub(super) fn rows(target: Target) -> Vec<TableRow> {
    let mut rows = listed_rows(target.model(), target.lanes);
    // LLVM 22 lacks gfx11.7, which is gfx11.5 with some of gfx12's vector instructions.
    if target.is_gfx11_7() {
        let is_from_gfx12 = |row: &TableRow| {
            let families = ["wmma", "swmmac", "fp8", "bf8", "_num_", "minimum", "maximum"];
            row.mnemonic.starts_with("v_") && families.iter().any(|it| row.mnemonic.contains(it))
        };
        rows.retain(|row| !is_from_gfx12(row));
        rows.extend(listed_rows("gfx1200", target.lanes).into_iter().filter(is_from_gfx12));
    }
    rows
}

fn listed_rows(processor: &str, lanes: u8) -> Vec<TableRow> {
    let order = ProcessorOrder::read();
    let mut rows = Vec::new();
    for text in [GENERATED, BY_HAND] {
        for start in memchr::memmem::find_iter(text.as_bytes(), SECTION_START) {
            let mut lines = text[start + SECTION_START.len()..].lines();
            let targets = lines.next().unwrap_or_default();
            if targets.split(' ').any(|entry| order.covers(entry, processor, lanes)) {
                read_section(lines, &mut rows);
            }
        }
    }
    rows
}

/// Up to an empty line, each signature is followed by indented lines of mnemonics.
fn read_section(lines: impl Iterator<Item = &'static str>, rows: &mut Vec<TableRow>) {
    let mut signature = "";
    for line in lines.take_while(|line| !line.is_empty()) {
        match line.strip_prefix("  ") {
            Some(list) => {
                rows.extend(list.split(' ').map(|mnemonic| TableRow { mnemonic, signature }))
            }
            None => signature = line,
        }
    }
}

/// Each processor's place in the table's `processors` line, to which its ranges refer.
struct ProcessorOrder {
    places: FxHashMap<&'static str, usize>,
}

impl ProcessorOrder {
    fn read() -> ProcessorOrder {
        let line = GENERATED.lines().find_map(|line| line.strip_prefix("processors "));
        let processors = line.expect("the table lists its processors").split(' ');
        ProcessorOrder { places: processors.zip(0..).collect() }
    }

    /// Whether an entry such as `gfx600..gfx705` or `gfx1100/32` holds the processor and wave size.
    fn covers(&self, entry: &str, processor: &str, lanes: u8) -> bool {
        let (range, has_lanes) = match entry.split_once('/') {
            Some((range, only)) => (range, only.parse() == Ok(lanes)),
            None => (entry, true),
        };
        let (first, last) = range.split_once("..").unwrap_or((range, range));
        has_lanes && (self.places[first]..=self.places[last]).contains(&self.places[processor])
    }
}
