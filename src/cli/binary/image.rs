//! Finds code objects in a binary.
//!
//! Libraries, archives and offload bundles all hold them whole, so looking for their ELF headers
//! serves for every container.

use std::io::Read;

use memchr::memmem;
use object::LittleEndian as Le;
use object::elf::{EM_AMDGPU, FileHeader64};
use object::read::elf::{FileHeader, SectionHeader};

use crate::cli::input::MAX_FILE_BYTES;

/// A 64-bit little-endian ELF file begins so.
const ELF_MAGIC: &[u8] = b"\x7fELF\x02\x01\x01";
const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
/// `EI_ABIVERSION` of code object v4, from which on `e_flags` gives xnack two bits.
const CODE_OBJECT_V4: u8 = 2;

/// The low byte of `e_flags`: `EF_AMDGPU_MACH` in LLVM's AMDGPUUsage.
#[rustfmt::skip]
const MACHINES: &[(u8, &str)] = &[
    (0x20, "gfx600"), (0x21, "gfx601"), (0x3a, "gfx602"),
    (0x22, "gfx700"), (0x23, "gfx701"), (0x24, "gfx702"), (0x25, "gfx703"), (0x26, "gfx704"), (0x3b, "gfx705"),
    (0x28, "gfx801"), (0x29, "gfx802"), (0x2a, "gfx803"), (0x3c, "gfx805"), (0x2b, "gfx810"),
    (0x2c, "gfx900"), (0x2d, "gfx902"), (0x2e, "gfx904"), (0x2f, "gfx906"), (0x31, "gfx909"), (0x32, "gfx90c"),
    (0x30, "gfx908"), (0x3f, "gfx90a"), (0x4c, "gfx942"), (0x4f, "gfx950"),
    (0x33, "gfx1010"), (0x34, "gfx1011"), (0x35, "gfx1012"), (0x42, "gfx1013"),
    (0x36, "gfx1030"), (0x37, "gfx1031"), (0x38, "gfx1032"), (0x39, "gfx1033"),
    (0x3e, "gfx1034"), (0x3d, "gfx1035"), (0x45, "gfx1036"),
    (0x41, "gfx1100"), (0x46, "gfx1101"), (0x47, "gfx1102"), (0x44, "gfx1103"),
    (0x43, "gfx1150"), (0x4a, "gfx1151"), (0x55, "gfx1152"), (0x58, "gfx1153"),
    (0x48, "gfx1200"), (0x4e, "gfx1201"), (0x49, "gfx1250"), (0x5a, "gfx1251"),
    (0x51, "gfx9-generic"), (0x5f, "gfx9-4-generic"), (0x52, "gfx10-1-generic"), (0x53, "gfx10-3-generic"),
    (0x54, "gfx11-generic"), (0x59, "gfx12-generic"),
];

/// One code object.
pub struct Image<'a> {
    pub bytes: &'a [u8],
    /// Such as `gfx90a:xnack-`.
    pub target: String,
}

/// The code objects for processors that we know. It is an error if there are only others.
pub fn find(bytes: &[u8]) -> Result<Vec<Image<'_>>, String> {
    let (mut images, mut unknown, mut searched) = (Vec::new(), None, 0);
    for start in memmem::find_iter(bytes, ELF_MAGIC) {
        let rest = &bytes[start..];
        let Ok(header) = FileHeader64::<Le>::parse(rest) else { continue };
        if start < searched || header.e_machine(Le) != EM_AMDGPU {
            continue;
        }
        let image = length(header, rest).and_then(|length| rest.get(..length));
        let image = image.ok_or("a code object in it is cut off or damaged")?;
        searched = start + image.len();
        match target(header) {
            Ok(target) => images.push(Image { bytes: image, target }),
            Err(message) => unknown = Some(message),
        }
    }
    unknown.filter(|_| images.is_empty()).map_or(Ok(images), Err)
}

/// Where the section table or the last section ends.
fn length(header: &FileHeader64<Le>, bytes: &[u8]) -> Option<usize> {
    let sections = header.section_headers(Le, bytes).ok()?;
    let table = (header.e_shoff(Le), size_of_val(sections) as u64);
    let ranges = sections.iter().filter_map(|section| section.file_range(Le)).chain([table]);
    ranges.map(|(start, size)| start.saturating_add(size)).max()?.try_into().ok()
}

fn target(header: &FileHeader64<Le>) -> Result<String, String> {
    let [machine, features, ..] = header.e_flags(Le).0.to_le_bytes();
    let known = MACHINES.iter().find(|known| known.0 == machine);
    let (_, name) = known
        .ok_or(format!("its processor, number {machine:#x}, is not one of `gcnpeep targets`"))?;
    let xnack = match features & 3 {
        _ if header.e_ident.abi_version < CODE_OBJECT_V4 => "",
        2 => ":xnack-",
        3 => ":xnack+",
        _ => "",
    };
    Ok(format!("{name}{xnack}"))
}

/// The contents of the bundles that `--offload-compress` has packed.
pub fn unpack(bytes: &[u8]) -> Result<Vec<Vec<u8>>, String> {
    let (mut bundles, mut room) = (Vec::new(), MAX_FILE_BYTES);
    for start in memmem::find_iter(bytes, b"CCOB") {
        // A version and a method, then sizes and a hash whose widths depend on the version.
        let header = match bytes[start + 4..] {
            [version @ 1..=3, 0, 1, 0, ..] => [20, 24, 32][usize::from(version) - 1],
            _ => continue,
        };
        let Some(packed) =
            bytes.get(start + header..).filter(|packed| packed.starts_with(ZSTD_MAGIC))
        else {
            continue;
        };
        let damaged = |error: &dyn std::error::Error| {
            format!("a compressed bundle in it is damaged: {error}")
        };
        let decoder =
            ruzstd::decoding::StreamingDecoder::new(packed).map_err(|error| damaged(&error))?;
        let mut bundle = Vec::new();
        let size =
            decoder.take(room + 1).read_to_end(&mut bundle).map_err(|error| damaged(&error))?;
        room = room
            .checked_sub(size as u64)
            .ok_or("unpacked, it is larger than the limit on a file's size")?;
        bundles.push(bundle);
    }
    Ok(bundles)
}
