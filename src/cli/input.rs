//! Finds and reads the files that a command is given.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Failure, output};
use crate::listing::{Listing, Provenance};
use crate::{Error, Options};

pub const MAX_FILE_BYTES: u64 = crate::asm::MAX_FILE_BYTES as u64;

/// The extensions of the files in a folder that `opt` takes.
pub const ASSEMBLY: &[&str] = &["s", "asm", "amdgcn"];
/// The extensions of the files in a folder that the commands that only read take.
pub const READABLE: &[&str] = &["s", "asm", "amdgcn", "isa", "txt", "hsaco", "co"];

/// One listing, and how to read it.
#[derive(Clone)]
pub struct Input {
    /// What messages and reports call it.
    pub name: String,
    /// It may hold bytes that are not UTF-8, which `to_bytes` restores.
    pub text: String,
    pub options: Options,
    pub provenance: Provenance,
}

impl Input {
    pub fn decode(path: &Path, bytes: Vec<u8>, options: &Options) -> Result<Input, Failure> {
        let name = name_of(path);
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            return Err(Failure::new(format_args!(
                "{name} is in UTF-16, which no assembler reads: save it as UTF-8"
            )));
        }
        let text = crate::asm::to_text(bytes);
        Ok(Input { name, text, options: options.clone(), provenance: Provenance::Text })
    }

    /// Cuts it into functions.
    pub fn listing(&self) -> Result<Listing<'_>, Error> {
        Listing::read_with(&self.text, &self.options, &self.provenance)
    }

    /// Says which prefixes of a test file cannot be read.
    pub fn warn_of_omissions(&self) {
        for omission in crate::listing::omissions(&self.text, &self.options) {
            output::note(output::warning(format_args!("{}: {omission}", self.name)));
        }
    }

    /// Shows an error of the library in this listing's text.
    pub fn blame(&self, error: &Error) -> Failure {
        Failure::in_text(&self.name, &self.text, error)
    }
}

/// A file that was named, or found in a folder.
pub struct FoundFile {
    pub path: PathBuf,
    /// The path from the folder that was named, or else the file's own name.
    pub relative: PathBuf,
}

/// The files that some paths stand for.
#[derive(Default)]
pub struct FoundFiles {
    pub found: Vec<FoundFile>,
    /// Of the folders that could not be read, or held no listing.
    pub failures: Vec<Failure>,
}

impl FoundFiles {
    fn add_folder(&mut self, folder: &Path, extensions: &[&str]) {
        let is_wanted =
            |actual: &OsStr| extensions.iter().any(|known| actual.eq_ignore_ascii_case(known));
        let earlier = self.found.len() + self.failures.len();
        for entry in WalkDir::new(folder).sort_by_file_name() {
            match entry.map(walkdir::DirEntry::into_path) {
                Ok(path) if path.extension().is_some_and(is_wanted) && !path.is_dir() => {
                    let relative = path.strip_prefix(folder).unwrap_or(&path).into();
                    // Reading a pipe might never end, and a link may lead nowhere.
                    match path.metadata() {
                        Ok(found) if !found.is_file() => {}
                        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                        _ => self.found.push(FoundFile { path, relative }),
                    }
                }
                Ok(_) => {}
                Err(error) => {
                    let place = error.path().unwrap_or(folder).display();
                    let why = error.io_error().map_or(error.to_string(), io::Error::to_string);
                    self.failures.push(Failure::new(format_args!("cannot read {place}: {why}")));
                }
            }
        }
        if self.found.len() + self.failures.len() == earlier {
            let endings = extensions.join(", .");
            self.failures
                .push(Failure::about(folder, format_args!("no file in it ends in .{endings}")));
        }
    }
}

/// Replaces each folder by the files below it that have one of the extensions, in order of name.
pub fn find(paths: &[PathBuf], extensions: &[&str]) -> FoundFiles {
    let mut files = FoundFiles::default();
    for path in paths {
        if !is_dash(path) && path.is_dir() {
            files.add_folder(path, extensions);
        } else {
            let relative = path.file_name().unwrap_or_default().into();
            files.found.push(FoundFile { path: path.clone(), relative });
        }
    }
    files
}

/// Whether the path stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn name_of(path: &Path) -> String {
    if is_dash(path) { "<stdin>".into() } else { path.display().to_string() }
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    let bytes = if is_dash(path) {
        read_limited(io::stdin().lock(), 0)
    } else {
        File::open(path).and_then(|file| read_limited(&file, file.metadata()?.len()))
    };
    bytes.map_err(|error| Failure::new(format_args!("cannot read {}: {error}", name_of(path))))
}

/// `size` is 0 for a stream, which has to be read to be measured.
fn read_limited(source: impl Read, size: u64) -> io::Result<Vec<u8>> {
    if size <= MAX_FILE_BYTES {
        let mut bytes = Vec::with_capacity(size as usize);
        if source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_FILE_BYTES {
            return Ok(bytes);
        }
    }
    Err(io::Error::other(format!("it is larger than the limit of {} GiB", MAX_FILE_BYTES >> 30)))
}
