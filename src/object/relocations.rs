//! The places in a code object that the linker or the loader has yet to fill in.

use object::read::elf::ElfSymbol64;
use object::{LittleEndian as Le, Object, ObjectSection, ObjectSymbol, ObjectSymbolTable};
use object::{RelocationFlags, RelocationTarget};

use super::elf::CodeObject;

/// Addresses are counted from [`CodeObject::base`].
pub struct Relocation<'a> {
    pub place: u64,
    /// One of LLVM's `R_AMDGPU_*`.
    pub kind: u32,
    /// Empty if it has none.
    pub symbol: &'a str,
    pub addend: i64,
    /// The symbol plus the addend, unless the symbol is defined elsewhere.
    pub address: Option<u64>,
}

/// Those of what is loaded, in the order of their places.
pub fn relocations<'a>(object: &CodeObject<'a>) -> Vec<Relocation<'a>> {
    let file = &object.file;
    let table = if object.is_linked() { file.dynamic_symbol_table() } else { file.symbol_table() };
    let read = |place: u64, relocation: object::Relocation| {
        let symbol: Option<ElfSymbol64<'a, '_, Le>> = match relocation.target() {
            RelocationTarget::Symbol(index) => table.and_then(|it| it.symbol_by_index(index).ok()),
            _ => None,
        };
        let base = symbol.map_or(Some(0), |symbol| object.address_of(&symbol));
        let kind = match relocation.flags() {
            RelocationFlags::Elf { r_type } => r_type.0,
            _ => 0,
        };
        Relocation {
            place,
            kind,
            symbol: symbol.and_then(|symbol| symbol.name().ok()).unwrap_or_default(),
            addend: relocation.addend(),
            address: base.map(|base| base.wrapping_add_signed(relocation.addend())),
        }
    };
    let mut all = Vec::new();
    if object.is_linked() {
        let dynamic = file.dynamic_relocations().into_iter().flatten();
        all.extend(dynamic.map(|(place, relocation)| read(place, relocation)));
    } else {
        for section in object.loaded_sections() {
            let start = object.start_of(&section);
            let own = section.relocations();
            all.extend(own.map(|(offset, it)| read(start.wrapping_add(offset), it)));
        }
    }
    all.sort_by_key(|relocation| relocation.place);
    all
}
