//! One code object: where its functions lie, and what it declares for them.

use std::borrow::Cow;
use std::ops::Range;

use object::LittleEndian as Le;
use object::elf::{SHF_ALLOC, SHN_ABS, STT_NOTYPE, Sym64};
use object::read::elf::{ElfFile64, ElfSection64, ElfSymbol64, SectionHeader};
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol};
use object::{SectionIndex, SectionKind, SymbolKind, SymbolSection};
use rustc_hash::FxHashMap;

use super::machine;
use crate::Error;
use crate::isa::Target;
use crate::resources::encoded::{DESCRIPTOR_BYTES, KERNEL_CODE_BYTES, StoredNumber};
use crate::resources::{Declared, Encoded};

/// `STT_AMDGPU_HSA_KERNEL`: a kernel that starts with an `amd_kernel_code_t`.
const OLD_KERNEL: u8 = 10;

pub struct CodeObject<'a> {
    pub file: ElfFile64<'a, Le>,
    /// Such as `gfx90a:xnack-`.
    pub target_id: String,
    pub target: Target,
}

/// A function, by the symbol table.
pub struct Symbol<'a> {
    pub name: String,
    /// Counted from [`CodeObject::base`].
    pub addresses: Range<u64>,
    pub is_kernel: bool,
    /// The wave size, if it is stated.
    pub lanes: Option<u8>,
    pub declared: Declared,
    /// What `declared` was worked out from.
    pub numbers: Vec<StoredNumber<'a>>,
    pub descriptor: Option<Descriptor<'a>>,
    /// Where the symbol table has each local label that lies inside it, in the file.
    pub labels: Vec<usize>,
}

/// What the hardware is told of a kernel.
#[derive(Clone, Copy)]
pub struct Descriptor<'a> {
    /// Counted from [`CodeObject::base`].
    pub address: u64,
    pub bytes: &'a [u8],
    /// It is an `amd_kernel_code_t`, and so the start of its function's symbol.
    pub is_header: bool,
}

/// A symbol that starts a function or some data among the code.
struct SymbolExtent<'a> {
    /// `None` for data.
    function: Option<&'a str>,
    addresses: Range<u64>,
    /// Without a `.size`, it reaches to the next one.
    is_sized: bool,
}

pub fn damaged(error: impl std::fmt::Display) -> Error {
    Error::new(format!("the code object is damaged: {error}"))
}

impl<'a> CodeObject<'a> {
    pub fn parse(image: &'a [u8]) -> Result<CodeObject<'a>, Error> {
        let file = ElfFile64::parse(image).map_err(damaged)?;
        let target_id = machine::target_id(file.elf_header());
        let target = Target::named(&target_id).ok_or_else(|| damaged("no known processor"))?;
        let target = Target { os: machine::os(file.elf_header()), ..target };
        Ok(CodeObject { file, target_id, target })
    }

    /// What to add to an address in a section, so that no two sections overlap. Before linking,
    /// each starts at 0.
    pub fn base(&self, section: SectionIndex) -> u64 {
        if self.is_linked() { 0 } else { (section.0 as u64) << 32 }
    }

    pub fn is_linked(&self) -> bool {
        self.file.kind() != ObjectKind::Relocatable
    }

    /// Its address, counted from [`CodeObject::base`].
    pub fn start_of(&self, section: &ElfSection64<Le>) -> u64 {
        self.base(section.index()).wrapping_add(section.address())
    }

    /// Counted from [`CodeObject::base`]. `None` unless it lies in a section.
    pub fn address_of(&self, symbol: &ElfSymbol64<Le>) -> Option<u64> {
        self.base(symbol.section_index()?).checked_add(symbol.address())
    }

    /// Where in the file some bytes of it lie.
    pub fn range_of(&self, bytes: &[u8]) -> Range<usize> {
        if bytes.is_empty() {
            return 0..0;
        }
        let start = bytes.as_ptr().addr() - self.file.data().as_ptr().addr();
        start..start + bytes.len()
    }

    /// The sections that have a place in the GPU's memory.
    pub fn loaded_sections(&self) -> impl Iterator<Item = ElfSection64<'a, '_, Le>> {
        self.file.sections().filter(|it| it.elf_section_header().sh_flags(Le).contains(SHF_ALLOC))
    }

    /// The bytes at some addresses of one code section.
    pub fn code_at(&self, addresses: &Range<u64>) -> Option<&'a [u8]> {
        self.code_sections().find_map(|section| {
            let offset =
                |address: u64| usize::try_from(address.checked_sub(self.start_of(&section))?).ok();
            section.data().ok()?.get(offset(addresses.start)?..offset(addresses.end)?)
        })
    }

    /// The sections that a disassembler prints, in its order.
    pub fn code_sections(&self) -> impl Iterator<Item = ElfSection64<'a, '_, Le>> {
        self.file.sections().filter(|it| it.kind() == SectionKind::Text && it.size() > 0)
    }

    /// In the order of their addresses.
    pub fn functions(&self) -> Result<Vec<Symbol<'a>>, Error> {
        let mut encoded = self.declarations()?;
        let extents = self.extents(&encoded);
        let functions = || extents.iter().filter_map(|it| Some((it.function?, &it.addresses)));
        if let Some(config) = self.file.section_by_name(".AMDGPU.config") {
            encoded.add_config(functions().map(|(name, _)| name), config.data().map_err(damaged)?);
        }
        let (descriptors, labels) = (self.descriptors(), self.labels());
        let symbol = |(name, addresses): (&str, &Range<u64>)| {
            let lanes = encoded.lanes(name).filter(|&lanes| self.target.has_lanes(lanes));
            let target = Target { lanes: lanes.unwrap_or(self.target.lanes), ..self.target };
            let first_label = labels.partition_point(|&(address, _)| address <= addresses.start);
            let inside = labels[first_label..].iter().take_while(|(it, _)| *it < addresses.end);
            Symbol {
                name: name.to_owned(),
                addresses: addresses.clone(),
                is_kernel: encoded.is_kernel(name),
                lanes,
                declared: encoded.declared(name, target),
                numbers: encoded.numbers(name),
                descriptor: descriptors.get(name).copied(),
                labels: inside.map(|&(_, entry)| entry).collect(),
            }
        };
        Ok(functions().map(symbol).collect())
    }

    /// The file with the local labels inside these functions set apart from the code. A
    /// disassembler starts afresh at each, and one that is stale may lie within an instruction.
    pub fn without_labels(&self, functions: &[Symbol]) -> Cow<'a, [u8]> {
        let mut image = Cow::Borrowed(self.file.data());
        for entry in functions.iter().flat_map(|function| &function.labels) {
            let section = entry + std::mem::offset_of!(Sym64<Le>, st_shndx);
            image.to_mut()[section..][..2].copy_from_slice(&SHN_ABS.0.to_le_bytes());
        }
        image
    }

    /// The address of each local label, in order, and where its entry lies in the file.
    fn labels(&self) -> Vec<(u64, usize)> {
        let entry = |it: &ElfSymbol64<Le>| self.range_of(object::bytes_of(it.elf_symbol())).start;
        let labels = self.file.symbols().filter(is_label);
        let mut labels: Vec<_> =
            labels.filter_map(|label| Some((self.address_of(&label)?, entry(&label)))).collect();
        labels.sort_unstable();
        labels
    }

    /// By the name of the kernel.
    fn descriptors(&self) -> FxHashMap<&'a str, Descriptor<'a>> {
        let descriptor = |symbol: ElfSymbol64<'a, '_, Le>| {
            let (name, is_header) = (symbol.name().ok()?, is_old_kernel(&symbol));
            let kernel = if is_header { name } else { name.strip_suffix(".kd")? };
            let length = if is_header { KERNEL_CODE_BYTES } else { DESCRIPTOR_BYTES };
            let bytes = self.bytes_from(&symbol).get(..length)?;
            Some((kernel, Descriptor { address: self.address_of(&symbol)?, bytes, is_header }))
        };
        self.symbols().filter_map(descriptor).collect()
    }

    /// A stripped object has only its dynamic symbols.
    fn symbols(&self) -> impl Iterator<Item = ElfSymbol64<'a, '_, Le>> {
        let is_stripped = self.file.symbols().next().is_none();
        if is_stripped { self.file.dynamic_symbols() } else { self.file.symbols() }
    }

    fn declarations(&self) -> Result<Encoded<'a>, Error> {
        let mut encoded = Encoded::new(self.target);
        for symbol in self.symbols() {
            let Ok(name) = symbol.name() else { continue };
            if symbol.section() == SymbolSection::Absolute {
                encoded.add_resource_symbol(name, symbol.address());
            } else if symbol.is_undefined() {
                continue;
            } else if let Some(kernel) = name.strip_suffix(".kd") {
                encoded.add_descriptor(kernel, self.bytes_from(&symbol)).map_err(damaged)?;
            } else if is_old_kernel(&symbol) {
                encoded.add_kernel_code(name, self.bytes_from(&symbol)).map_err(damaged)?;
            }
        }
        for section in self.file.elf_section_table().iter() {
            for note in section.notes(Le, self.file.data()).map_err(damaged)?.into_iter().flatten()
            {
                let note = note.map_err(damaged)?;
                if note.name() == b"AMDGPU" {
                    encoded.add_metadata(note.desc()).map_err(damaged)?;
                }
            }
        }
        Ok(encoded)
    }

    /// From the symbol to the end of its section.
    fn bytes_from(&self, symbol: &ElfSymbol64<'a, '_, Le>) -> &'a [u8] {
        let bytes = || {
            let section = self.file.section_by_index(symbol.section_index()?).ok()?;
            let offset = symbol.address().checked_sub(section.address())?;
            section.data().ok()?.get(usize::try_from(offset).ok()?..)
        };
        bytes().unwrap_or_default()
    }

    /// They are in order and apart. A symbol within a function that has a size is only a label.
    fn extents(&self, encoded: &Encoded) -> Vec<SymbolExtent<'a>> {
        let mut extents: Vec<_> =
            self.symbols().filter_map(|it| self.extent(&it, encoded)).collect();
        // Of several names for one place, a kernel's comes first, then one with a size.
        extents.sort_by_key(|it| {
            let is_kernel = it.function.is_some_and(|name| encoded.is_kernel(name));
            (it.addresses.start, !is_kernel, !it.is_sized)
        });
        extents.dedup_by(|next, kept| {
            let start = next.addresses.start;
            let is_kernel = next.function.is_some_and(|name| encoded.is_kernel(name));
            let is_label = kept.is_sized && start < kept.addresses.end && !is_kernel;
            if is_label || start == kept.addresses.start {
                return true;
            }
            kept.addresses.end = kept.addresses.end.min(start);
            false
        });
        extents
    }

    fn extent(
        &self,
        symbol: &ElfSymbol64<'a, '_, Le>,
        encoded: &Encoded,
    ) -> Option<SymbolExtent<'a>> {
        let section = self.file.section_by_index(symbol.section_index()?).ok()?;
        let name = symbol.name().ok()?;
        let function = match symbol.kind() {
            _ if section.kind() != SectionKind::Text => return None,
            SymbolKind::Data => None,
            SymbolKind::Text => Some(name),
            _ if symbol.is_global() || encoded.is_kernel(name) => Some(name),
            _ => return None,
        };
        let base = self.base(section.index());
        let start = base.checked_add(symbol.address())?;
        let limit = base.checked_add(section.address())?.checked_add(section.size())?;
        let is_sized = symbol.size() > 0;
        let end = if is_sized { start.saturating_add(symbol.size()).min(limit) } else { limit };
        (start < end).then_some(SymbolExtent { function, addresses: start..end, is_sized })
    }
}

/// Whether it only names a place for a reader, so that no other file can refer to it.
pub fn is_label(symbol: &ElfSymbol64<Le>) -> bool {
    symbol.is_local() && symbol.elf_symbol().st_type() == STT_NOTYPE
}

fn is_old_kernel(symbol: &ElfSymbol64<Le>) -> bool {
    symbol.elf_symbol().st_type().0 == OLD_KERNEL
}
