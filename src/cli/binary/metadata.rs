//! What a code object declares of its kernels, which a disassembly leaves out.

use object::LittleEndian as Le;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, SectionHeader};
use serde::Deserialize;

/// An entry of `amdhsa.kernels` in the metadata note.
#[derive(Deserialize)]
pub struct Kernel {
    #[serde(rename = ".symbol")]
    descriptor: String,
    #[serde(rename = ".wavefront_size")]
    pub wavefront_size: u32,
    #[serde(flatten)]
    others: serde_json::Map<String, serde_json::Value>,
}

/// There are none where the object has no HSA metadata.
pub fn kernels(image: &[u8]) -> Vec<Kernel> {
    #[derive(Deserialize)]
    struct Note {
        #[serde(rename = "amdhsa.kernels")]
        kernels: Vec<Kernel>,
    }
    let sections =
        FileHeader64::<Le>::parse(image).and_then(|header| header.section_headers(Le, image));
    let notes =
        sections.unwrap_or_default().iter().filter_map(|section| section.notes(Le, image).ok()?);
    let notes =
        notes.flat_map(|notes| notes.map_while(Result::ok)).filter(|note| note.name() == b"AMDGPU");
    notes
        .filter_map(|note| rmp_serde::from_slice::<Note>(note.desc()).ok())
        .flat_map(|note| note.kernels)
        .collect()
}

/// The kernels' numbers, as a compiler's listing states them.
pub fn directives(kernels: &[Kernel]) -> String {
    if kernels.is_empty() {
        return String::new();
    }
    let mut text = String::from("\n.amdgpu_metadata\n---\namdhsa.kernels:\n");
    for Kernel { descriptor, wavefront_size, others } in kernels {
        let name = descriptor.strip_suffix(".kd").unwrap_or(descriptor);
        text += &format!(
            "  - .name: {name}\n    .symbol: {descriptor}\n    .wavefront_size: {wavefront_size}\n"
        );
        text.extend(
            others
                .iter()
                .filter(|(_, value)| value.is_u64())
                .map(|(key, value)| format!("    {key}: {value}\n")),
        );
    }
    text + "...\n.end_amdgpu_metadata\n"
}
