//! The debug sections of a code object, with their relocations applied.

use std::borrow::Cow;
use std::convert::Infallible;

use gimli::{DwarfSections, EndianSlice, LittleEndian, SectionId};
use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SectionKind};

use super::elf::CodeObject;
use super::objdump::Disassembly;
use crate::listing::LineTable;

// The relocations that debug sections have.
const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_ABS32: u32 = 6;

pub fn line_table(object: &CodeObject, disassembly: &Disassembly) -> LineTable {
    let load = |id: SectionId| Ok::<_, Infallible>(relocated(object, id).unwrap_or_default());
    let Ok(sections) = DwarfSections::load(load);
    let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, LittleEndian));
    LineTable::of_dwarf(&dwarf, &|addresses| disassembly.lines_of(&addresses))
}

/// Addresses of code are counted from [`CodeObject::base`].
fn relocated<'a>(object: &CodeObject<'a>, id: SectionId) -> Option<Cow<'a, [u8]>> {
    let section = object.file.section_by_name(id.name())?;
    let mut bytes = section.uncompressed_data().ok()?;
    for (offset, relocation) in section.relocations() {
        let width = match relocation.flags() {
            RelocationFlags::Elf { r_type } if r_type.0 == R_AMDGPU_ABS64 => 8,
            RelocationFlags::Elf { r_type } if r_type.0 == R_AMDGPU_ABS32 => 4,
            _ => continue,
        };
        let RelocationTarget::Symbol(symbol) = relocation.target() else { continue };
        let symbol = object.file.symbol_by_index(symbol).ok()?;
        let home = symbol.section_index().and_then(|it| object.file.section_by_index(it).ok());
        let base = match home {
            Some(home) if home.kind() == SectionKind::Text => object.base(home.index()),
            _ => 0,
        };
        let value = base.wrapping_add(symbol.address()).wrapping_add_signed(relocation.addend());
        let place = bytes.to_mut().get_mut(usize::try_from(offset).ok()?..)?.get_mut(..width)?;
        place.copy_from_slice(&value.to_le_bytes()[..width]);
    }
    Some(bytes)
}
