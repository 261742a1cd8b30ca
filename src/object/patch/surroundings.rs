//! Compares what two code objects hold besides their code and their register counts.
//!
//! They may have been linked apart, so addresses are compared by what they are the address of.

use object::elf::{SHT_FINI_ARRAY, SHT_INIT_ARRAY, SHT_NOBITS, SHT_PROGBITS};
use object::read::elf::{ElfSection64, FileHeader, ProgramHeader, SectionHeader};
use object::{LittleEndian as Le, Object, ObjectSection, ObjectSymbol, SectionKind};
use rmpv::Value as Document;

use super::counts::METADATA_COUNTS;
use super::program::LinkedProgram;
use crate::asm::text::quoted;
use crate::resources::encoded::{MAX_METADATA_DEPTH, blank_what_follows_the_code};

/// The loaded sections that only describe the code, or that a linker sizes to suit the layout.
const DESCRIPTIVE: [&str; 2] = [".eh_frame", ".relro_padding"];
/// It is not loaded, but Mesa sets the hardware's registers from it.
const CONFIG: &str = ".AMDGPU.config";

/// Clang marks each HIP source with a symbol that ends in a hash of its command line.
const UNIT_ID: &[u8] = b"__hip_cuid_";

/// One thing that must be the same in both.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fixture {
    name: String,
    value: Vec<u8>,
}

impl Fixture {
    fn new(name: impl Into<String>, value: impl std::fmt::Debug) -> Fixture {
        Fixture { name: name.into(), value: format!("{value:?}").into_bytes() }
    }
}

/// Names what differs, if anything does.
pub fn first_difference(before: &LinkedProgram, after: &LinkedProgram) -> Option<String> {
    let (old, new) = (fixtures(before), fixtures(after));
    let same = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    // They are sorted, so of two with different names the lesser is missing from the other list.
    [old.get(same), new.get(same)].into_iter().flatten().min().map(|it| it.name.clone())
}

fn fixtures(program: &LinkedProgram) -> Vec<Fixture> {
    let file = &program.object.file;
    let header = file.elf_header();
    let ident = (header.e_ident.os_abi, header.e_ident.abi_version);
    let segments = file.elf_program_headers().iter().map(|it| (it.p_type(Le), it.p_flags(Le)));
    let sections = program.sections.iter().map(|section| section.name);
    let mut all = vec![
        Fixture::new("the header", (ident, header.e_type(Le), header.e_flags(Le))),
        Fixture::new("the list of segments", segments.collect::<Vec<_>>()),
        Fixture::new("the list of sections", sections.collect::<Vec<_>>()),
    ];
    for section in file.sections() {
        all.extend(notes(program, &section));
    }
    for section in program.object.loaded_sections().chain(file.section_by_name(CONFIG)) {
        all.extend(data(program, &section));
    }
    all.extend(descriptors(program));
    all.extend(exported_symbols(program));
    all.extend(relocations(program));
    all.sort();
    all
}

fn data(program: &LinkedProgram, section: &ElfSection64<Le>) -> Option<Fixture> {
    let name = section.name().unwrap_or_default();
    // The other types are the linker's tables, which follow from the symbols and the relocations.
    let holds_data = matches!(
        section.elf_section_header().sh_type(Le),
        SHT_PROGBITS | SHT_NOBITS | SHT_INIT_ARRAY | SHT_FINI_ARRAY
    );
    let is_describing = DESCRIPTIVE.iter().any(|prefix| name.starts_with(prefix));
    if !holds_data || section.kind() == SectionKind::Text || is_describing {
        return None;
    }
    let bytes = section.data().unwrap_or_default();
    let (mut value, whole) = (bytes.to_vec(), program.object.range_of(bytes));
    // The descriptors are compared by themselves.
    for kernel in program.routines.iter().filter_map(|routine| routine.kernel.as_ref()) {
        let descriptor = program.object.range_of(kernel.descriptor.bytes);
        if whole.start <= descriptor.start && descriptor.end <= whole.end {
            value[descriptor.start - whole.start..descriptor.end - whole.start].fill(0);
        }
    }
    value.extend(format!("{:?}", (section.size(), section.flags())).bytes());
    Some(Fixture { name: format!("the section {}", quoted(name)), value })
}

fn descriptors<'p>(program: &'p LinkedProgram) -> impl Iterator<Item = Fixture> + 'p {
    program.routines.iter().filter_map(|routine| {
        let descriptor = routine.kernel.as_ref()?.descriptor;
        let mut value = descriptor.bytes.to_vec();
        if !descriptor.is_header && routine.pinned.is_none() {
            blank_what_follows_the_code(&mut value, routine.target);
        }
        Some(Fixture { name: format!("the descriptor of {}", routine.name), value })
    })
}

fn notes(program: &LinkedProgram, section: &ElfSection64<Le>) -> Vec<Fixture> {
    let notes = section.elf_section_header().notes(Le, program.object.file.data());
    let mut found = Vec::new();
    for note in notes.ok().flatten().into_iter().flatten().map_while(Result::ok) {
        let mut bytes = note.desc();
        match note.name() {
            b"AMDGPU" => {
                let document =
                    rmpv::decode::read_value_with_max_depth(&mut bytes, MAX_METADATA_DEPTH);
                found.push(Fixture::new("the metadata", document.ok().map(without_counts)));
            }
            b"AMD" => found.push(Fixture::new("a note", (note.n_type(Le), bytes))),
            // Such as the build id.
            _ => {}
        }
    }
    found
}

fn without_counts(mut document: Document) -> Document {
    let Document::Map(entries) = &mut document else { return document };
    for (key, value) in entries {
        if let (Some("amdhsa.kernels"), Document::Array(kernels)) = (key.as_str(), value) {
            kernels.iter_mut().for_each(blank_counts);
        }
    }
    document
}

fn blank_counts(kernel: &mut Document) {
    let Document::Map(fields) = kernel else { return };
    for (name, value) in fields {
        if name.as_str().is_some_and(|name| METADATA_COUNTS.contains(&name)) && value.is_u64() {
            *value = Document::Nil;
        }
    }
}

fn exported_symbols<'p>(program: &'p LinkedProgram) -> impl Iterator<Item = Fixture> + 'p {
    let (object, file) = (&program.object, &program.object.file);
    let symbols = if object.is_linked() { file.dynamic_symbols() } else { file.symbols() };
    symbols.filter(|symbol| !symbol.is_local()).map(|symbol| {
        let address = object.address_of(&symbol);
        let is_code = address.is_some_and(|address| program.routine_at(address).is_some());
        let size = if is_code { 0 } else { symbol.size() };
        let place = address.map(|it| program.symbolic(it)).ok_or(symbol.address());
        let name = symbol.name_bytes().unwrap_or_default();
        let name = if name.starts_with(UNIT_ID) { UNIT_ID } else { name };
        let title = format!("the symbol {}", quoted(&String::from_utf8_lossy(name)));
        Fixture::new(title, (name, place, size, symbol.flags()))
    })
}

fn relocations<'p>(program: &'p LinkedProgram) -> impl Iterator<Item = Fixture> + 'p {
    let kernels = program.routines.iter().filter_map(|routine| routine.kernel.as_ref());
    let entry_fields: rustc_hash::FxHashSet<_> = kernels.map(|it| it.entry_field()).collect();
    // A kernel whose descriptor does not lead to its start is pinned.
    let others = program.relocations.iter().filter(move |it| !entry_fields.contains(&it.place));
    others.map(|it| {
        let goal = it.address.map(|address| program.symbolic(address)).ok_or(it.addend);
        Fixture::new("a relocation", (program.symbolic(it.place), it.kind, it.symbol, goal))
    })
}
