//! From a row of the table to an opcode.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::class::class;
use super::{NAMES, Quirks, Suffix, TableRow, name_of, roles};
use crate::isa::{Class, Format, Meaning, Opcode, Slot, Target, Timing, UnitSet};

impl Opcode {
    /// An opcode that has no operands yet.
    pub(in crate::isa) fn bare(name: &'static str, class: Class, format: Format) -> Opcode {
        Opcode {
            name,
            family: FxBuildHasher.hash_one(name) as u32,
            mnemonic: name,
            class,
            format,
            meaning: Meaning::of(name),
            timing: Timing::of(name, class, format),
            lane_use: crate::isa::LaneUse::of(name, format),
            suffix: Suffix::None,
            slots: Vec::new(),
            size: 0,
            reads: UnitSet::EMPTY,
            writes: UnitSet::EMPTY,
            quirks: Quirks::empty(),
            halves: None,
        }
    }
}

fn format(word: &str) -> Format {
    match word {
        "sop" => Format::Sop,
        "sopk" => Format::Sopk,
        "sopp" => Format::Sopp,
        "smem" => Format::Smem,
        "vop" => Format::Vop,
        "vop3" => Format::Vop3,
        "vop3p" => Format::Vop3p,
        "sdwa" => Format::Sdwa,
        "dpp" => Format::Dpp,
        "vopd" => Format::Vopd,
        "interp" => Format::Interp,
        "ldsdirect" => Format::LdsDirect,
        "ds" => Format::Ds,
        "buffer" => Format::Buffer,
        "image" => Format::Image,
        "flat" => Format::Flat,
        "export" => Format::Export,
        _ => unreachable!("the table has no format {word}"),
    }
}

fn implicit_units(word: &str, name: &str, target: Target) -> UnitSet {
    match word {
        "exec" if name.ends_with("exec_b64") => UnitSet::EXEC,
        "exec" if name.ends_with("exec_b32") => UnitSet::of(target.exec().first),
        "exec" => target.exec().set(),
        "vcc" => target.vcc().set(),
        "scc" => UnitSet::SCC,
        "m0" => UnitSet::M0,
        "flat" => target.flat_scratch(),
        _ => unreachable!("the table has no implicit register {word}"),
    }
}

/// The name that a half of a dual issue has when it is alone.
fn name_of_half(operation: &str) -> &'static str {
    let stem = format!("v_{operation}");
    NAMES.get(stem.as_str()).copied().unwrap_or_else(|| stem.leak())
}

pub(super) fn opcode(row: TableRow, target: Target) -> Opcode {
    let (stem, suffix) = Suffix::split(row.mnemonic);
    let name =
        stem.strip_prefix("v_dual_").map_or_else(|| name_of(stem, target.generation), name_of_half);
    let mut words = row.signature.split(' ');
    let format = format(words.next().unwrap_or_default());
    let size = words.next().and_then(|size| size.parse().ok()).expect("a size follows the format");
    let bare = Opcode::bare(name, class(name, format), format);
    let mut op = Opcode { mnemonic: row.mnemonic, suffix, size, ..bare };
    for word in words {
        match word.split_at(1) {
            ("<", unit) => op.reads |= implicit_units(unit, name, target),
            (">", unit) => op.writes |= implicit_units(unit, name, target),
            _ => op.slots.push(Slot::read(word, target.mask_units())),
        }
    }
    roles::correct(&mut op, target);
    op
}

pub(super) fn pair(halves: [&'static Opcode; 2]) -> Opcode {
    let [x, y] = halves;
    Opcode {
        mnemonic: format!("{} :: {}", x.mnemonic, y.mnemonic).leak(),
        slots: [&x.slots[..], &y.slots[..]].concat(),
        size: x.size.max(y.size),
        reads: x.reads | y.reads,
        quirks: x.quirks | y.quirks,
        halves: Some(halves),
        ..Opcode::bare(format!("{}::{}", x.name, y.name).leak(), Class::Vector, Format::Vopd)
    }
}
