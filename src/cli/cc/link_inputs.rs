//! Finds the bitcode among a linker's inputs.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use object::read::archive::ArchiveFile;

use super::job::Job;

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";
const ARCHIVE_MAGICS: [&[u8]; 2] = [b"!<arch>\n", b"!<thin>\n"];

/// A file of bitcode, or an archive that holds some.
pub struct BitcodeInput {
    pub path: PathBuf,
    /// The words of the job that name it: one, or two for `-l NAME`.
    words: Range<usize>,
    /// It is an archive that holds machine code too.
    is_mixed: bool,
}

pub fn bitcode_inputs(link: &Job) -> Vec<BitcodeInput> {
    let mut inputs = Vec::new();
    let mut next = 1;
    while let Some(word) = link.words.get(next) {
        let takes_value = matches!(word.as_str(), "-o" | "-l" | "-L");
        let words = next..link.words.len().min(next + 1 + usize::from(takes_value));
        next = words.end;
        let whole = link.words[words.clone()].concat();
        let path = match whole.strip_prefix("-l") {
            Some(name) => find_library(link, name),
            None if whole.starts_with('-') => None,
            None => Some(whole.into()),
        };
        let Some(path) = path else { continue };
        let are_bitcode = members_are_bitcode(&path).unwrap_or_default();
        if are_bitcode.contains(&true) {
            inputs.push(BitcodeInput { path, words, is_mixed: are_bitcode.contains(&false) });
        }
    }
    inputs
}

/// The link without the inputs that are all bitcode.
pub fn without_bitcode(link: &Job, inputs: &[BitcodeInput]) -> Job {
    let mut job = link.clone();
    for input in inputs.iter().rev().filter(|input| !input.is_mixed) {
        job.words.drain(input.words.clone());
    }
    job
}

/// The file for `-lNAME` or `-l:FILE`.
fn find_library(link: &Job, name: &str) -> Option<PathBuf> {
    let files = match name.strip_prefix(':') {
        Some(file) => vec![file.to_owned()],
        None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
    };
    let folders = link.words.iter().enumerate().filter_map(|(at, word)| match word.as_str() {
        "-L" => link.words.get(at + 1).map(String::as_str),
        word => word.strip_prefix("-L"),
    });
    let mut paths =
        folders.flat_map(|folder| files.iter().map(move |it| Path::new(folder).join(it)));
    paths.find(|path| path.is_file())
}

/// For each member of an archive, or else for the file itself, whether it is bitcode.
fn members_are_bitcode(path: &Path) -> Option<Vec<bool>> {
    let start = first_bytes(path)?;
    if !ARCHIVE_MAGICS.contains(&start.as_slice()) {
        return Some(vec![start.starts_with(BITCODE_MAGIC)]);
    }
    let bytes = std::fs::read(path).ok()?;
    let archive = ArchiveFile::parse(&*bytes).ok()?;
    let is_bitcode = |member: object::read::archive::ArchiveMember| {
        if member.is_thin() {
            let file = path.parent()?.join(std::str::from_utf8(member.name()).ok()?);
            return Some(first_bytes(&file)?.starts_with(BITCODE_MAGIC));
        }
        Some(member.data(&*bytes).ok()?.starts_with(BITCODE_MAGIC))
    };
    archive.members().map(|member| is_bitcode(member.ok()?)).collect()
}

/// As many as an archive's magic has. A pipe is left unread, for the linker.
fn first_bytes(path: &Path) -> Option<Vec<u8>> {
    if !path.is_file() {
        return None;
    }
    let mut start = Vec::new();
    File::open(path).ok()?.take(ARCHIVE_MAGICS[0].len() as u64).read_to_end(&mut start).ok()?;
    Some(start)
}
