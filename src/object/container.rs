//! Finds the code objects in a binary, and those that should be there and cannot be read.
//!
//! Libraries, archives and offload bundles all hold code objects whole, so looking for their ELF
//! headers serves for every container. A container's own table is read only to see what is missing.

use std::ops::Range;

use memchr::memmem;
use object::LittleEndian as Le;
use object::elf::{EM_AMDGPU, FileHeader64};
use object::read::archive::ArchiveFile;
use object::read::elf::{FileHeader, SectionHeader};
use rayon::prelude::*;

use super::compressed::{COMPRESSED_MAGIC, packed_end, repack, unpack};
use super::machine;
use crate::Error;
use crate::isa::Target;

/// A 64-bit little-endian ELF file begins so.
const ELF_MAGIC: &[u8] = b"\x7fELF\x02\x01\x01";
const ARCHIVE_MAGIC: &[u8] = b"!<arch>\n";
const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
/// How much of a file [`is_binary`] looks at.
pub const MAGIC_BYTES: usize = BUNDLE_MAGIC.len();

/// The magic of a bundle is also a string in programs, where no small count follows it.
const MAX_BUNDLE_ENTRIES: u64 = 1024;

pub fn is_binary(bytes: &[u8]) -> bool {
    let magics = [b"\x7fELF", ARCHIVE_MAGIC, BUNDLE_MAGIC, COMPRESSED_MAGIC];
    magics.iter().any(|magic| bytes.starts_with(magic))
}

/// Whether the file is one code object, and no container.
pub fn is_code_object(file: &[u8]) -> bool {
    gpu_header(file).is_some()
}

/// A code object, or the place where one should be.
pub struct Member {
    /// Such as `gfx90a:xnack-`. `None` for a fault that hides even that.
    pub target_id: Option<String>,
    pub place: Result<MemberPlace, ObjectFault>,
}

#[derive(Clone)]
pub struct MemberPlace {
    /// Where the compressed bundle starts that holds it, if one does.
    compressed_at: Option<usize>,
    /// In the file, or in that bundle once it is unpacked.
    range: Range<usize>,
}

impl MemberPlace {
    /// Whether the two lie in one compressed bundle, or both in none.
    pub fn is_packed_with(&self, other: &MemberPlace) -> bool {
        self.compressed_at == other.compressed_at
    }
}

/// Why a member cannot be read.
pub enum ObjectFault {
    Damaged(String),
    /// It may be sound, but is of a kind that is not known here.
    Unsupported(String),
    /// A program that it needs cannot be run.
    NoTool(String),
}

impl ObjectFault {
    pub fn message(&self) -> &str {
        let (ObjectFault::Damaged(why) | ObjectFault::Unsupported(why) | ObjectFault::NoTool(why)) =
            self;
        why
    }
}

impl From<Error> for ObjectFault {
    fn from(error: Error) -> ObjectFault {
        ObjectFault::Damaged(error.message)
    }
}

/// Those of the file itself in order, then those of each compressed bundle.
pub fn members(file: &[u8]) -> Vec<Member> {
    let (mut members, mut unpacked, mut searched) = (Vec::new(), Vec::new(), 0);
    for start in memmem::find_iter(file, COMPRESSED_MAGIC) {
        // A small version and a small method, of 16 bits each.
        let is_header = matches!(file[start + COMPRESSED_MAGIC.len()..], [1..16, 0, 0..16, 0, ..]);
        if start < searched || !is_header {
            continue;
        }
        match unpack(file, start) {
            Ok(bundle) => {
                unpacked.extend(plain_members(&bundle, 0..bundle.len(), Some(start)));
                // A stream may hold stretches as they are, and what they show is not a member.
                members.extend(plain_members(file, searched..start, None));
                searched = packed_end(file, start).unwrap_or(start);
            }
            Err(fault) => unpacked.push(Member { target_id: None, place: Err(fault) }),
        }
    }
    members.extend(plain_members(file, searched..file.len(), None));
    members.append(&mut unpacked);
    if is_cut_short(file) {
        let fault =
            ObjectFault::Damaged("the file is cut off, so code objects may be missing".into());
        members.push(Member { target_id: None, place: Err(fault) });
    }
    members
}

/// Gives the bytes at each place to `read`, with its label, several at a time. The results are in
/// order.
pub fn visit<L: Sync, T: Send>(
    file: &[u8],
    places: &[(L, MemberPlace)],
    read: impl Fn(&L, &[u8]) -> T + Sync,
) -> Vec<T> {
    let mut results = Vec::new();
    for group in places.chunk_by(|(_, one), (_, next)| one.is_packed_with(next)) {
        let (_, MemberPlace { compressed_at, .. }) = group[0];
        let unpacked = compressed_at.and_then(|start| unpack(file, start).ok());
        let bytes = unpacked.as_deref().unwrap_or(file);
        // A file that has changed since it was searched gives no bytes, which are no code object.
        let image = |place: &MemberPlace| bytes.get(place.range.clone()).unwrap_or_default();
        let group = group.par_iter().with_max_len(1);
        results.par_extend(group.map(|(label, place)| read(label, image(place))));
    }
    results
}

/// Puts new code objects of the same sizes at places that are all packed together. On an error,
/// which gives the reason, the file is as it was.
pub fn put_back(file: &mut [u8], images: &[(&MemberPlace, &[u8])]) -> Result<(), ObjectFault> {
    let overwrite = |bytes: &mut [u8]| {
        images.iter().for_each(|(place, image)| bytes[place.range.clone()].copy_from_slice(image));
    };
    let Some(start) = images.first().and_then(|(place, _)| place.compressed_at) else {
        overwrite(file);
        return Ok(());
    };
    let mut bundle = unpack(file, start)?;
    overwrite(&mut bundle);
    repack(file, start, &bundle)
}

/// Those that start within `stretch`.
fn plain_members(bytes: &[u8], stretch: Range<usize>, compressed_at: Option<usize>) -> Vec<Member> {
    let mut members = Vec::new();
    let starts =
        |magic| memmem::find_iter(&bytes[stretch.clone()], magic).map(|at| stretch.start + at);
    let mut searched = 0;
    for start in starts(ELF_MAGIC) {
        let Some(header) = gpu_header(&bytes[start..]) else { continue };
        if start < searched {
            continue;
        }
        let target_id = machine::target_id(header);
        let length = elf_length(&bytes[start..]);
        searched = start + length.unwrap_or(0);
        let place = match length {
            None => Err(ObjectFault::Damaged("the code object is cut off or damaged".into())),
            Some(_) if Target::named(&target_id).is_none() => Err(ObjectFault::Unsupported(
                format!("its processor, {target_id}, is not one of `gcnpeep targets`"),
            )),
            Some(_) => Ok(MemberPlace { compressed_at, range: start..searched }),
        };
        members.push(Member { target_id: Some(target_id), place });
    }
    for start in starts(BUNDLE_MAGIC) {
        members.extend(missing_entries(&bytes[start..]));
    }
    members
}

fn gpu_header(bytes: &[u8]) -> Option<&FileHeader64<Le>> {
    FileHeader64::<Le>::parse(bytes).ok().filter(|header| header.e_machine(Le) == EM_AMDGPU)
}

/// Where the section table or the last section ends. `None` if that is beyond the bytes.
fn elf_length(bytes: &[u8]) -> Option<usize> {
    let header = FileHeader64::<Le>::parse(bytes).ok()?;
    let sections = header.section_headers(Le, bytes).ok()?;
    let table = (header.e_shoff(Le), size_of_val(sections) as u64);
    let ranges = sections.iter().filter_map(|section| section.file_range(Le)).chain([table]);
    let end = ranges.map(|(start, size)| start.saturating_add(size)).max()?;
    usize::try_from(end).ok().filter(|&end| end <= bytes.len())
}

/// Whether a host's ELF file or an archive ends before its own tables say.
fn is_cut_short(file: &[u8]) -> bool {
    if file.starts_with(ARCHIVE_MAGIC) {
        let Ok(archive) = ArchiveFile::parse(file) else { return true };
        return archive.members().any(|member| member.and_then(|it| it.data(file)).is_err());
    }
    file.starts_with(ELF_MAGIC) && gpu_header(file).is_none() && elf_length(file).is_none()
}

/// The entries of a bundle that are for a GPU and do not start as a code object does.
fn missing_entries(bundle: &[u8]) -> Vec<Member> {
    let mut table = &bundle[BUNDLE_MAGIC.len()..];
    let count = integer(&mut table, 8).filter(|&count| count <= MAX_BUNDLE_ENTRIES).unwrap_or(0);
    let mut missing = Vec::new();
    for _ in 0..count {
        let Some(BundleEntry { range, id }) = BundleEntry::read(&mut table) else {
            let fault = ObjectFault::Damaged("the table of a bundle is cut off or damaged".into());
            missing.push(Member { target_id: None, place: Err(fault) });
            break;
        };
        // As in `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`.
        let Some((_, target_id)) = id.split_once("amdhsa-") else { continue };
        if range.is_empty() || bundle.get(range.start..).and_then(gpu_header).is_some() {
            continue;
        }
        let fault = match bundle.get(range) {
            Some(_) => ObjectFault::Unsupported("it is no machine code: it may be bitcode".into()),
            None => ObjectFault::Damaged("the code object is cut off".into()),
        };
        let target_id = Some(target_id.trim_start_matches('-').to_owned());
        missing.push(Member { target_id, place: Err(fault) });
    }
    missing
}

/// A row of a bundle's table. See "Bundled Binary File Layout" in clang's ClangOffloadBundler.
struct BundleEntry<'a> {
    /// From the start of the bundle.
    range: Range<usize>,
    id: &'a str,
}

impl<'a> BundleEntry<'a> {
    fn read(table: &mut &'a [u8]) -> Option<BundleEntry<'a>> {
        let mut word = || usize::try_from(integer(table, 8)?).ok();
        let (offset, size, id_length) = (word()?, word()?, word()?);
        let id = str::from_utf8(table.split_off(..id_length)?).ok()?;
        Some(BundleEntry { range: offset..offset.checked_add(size)?, id })
    }
}

/// Takes a little-endian integer of so many bytes off the front.
pub(super) fn integer(bytes: &mut &[u8], width: usize) -> Option<u64> {
    let digits = bytes.split_off(..width)?;
    Some(digits.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
}
