//! Finds and reads the files that a command is given.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Failure;
use crate::{Error, Options};

pub const MAX_FILE_BYTES: u64 = crate::syntax::MAX_FILE_BYTES as u64;

/// The extensions of the files in a folder that `opt` takes.
pub const ASSEMBLY: &[&str] = &["s", "asm", "amdgcn"];
/// The extensions of the files in a folder that the commands that only read take.
pub const READABLE: &[&str] = &["s", "asm", "amdgcn", "isa", "txt", "hsaco", "co"];

/// One listing, and how to read it.
pub struct Input {
    /// What messages and reports call it.
    pub name: String,
    pub text: String,
    pub options: Options,
}

impl Input {
    /// Reads a text file, or standard input for `-`.
    pub fn read(path: &Path, options: &Options) -> Result<Input, Failure> {
        Input::decode(path, read_bytes(path)?, options)
    }

    pub fn decode(path: &Path, bytes: Vec<u8>, options: &Options) -> Result<Input, Failure> {
        let name = name_of(path);
        if crate::object::is_binary(&bytes) {
            return Err(Failure::new(format_args!(
                "{name} is a binary, whose code cannot be moved or assembled again: give the compiler's assembly, or \
                 build with `gcnpeep cc`. `opt --diff`, `pressure`, `diff` and `graph` read code objects"
            )));
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = memchr::memchr_iter(b'\n', valid).count() + 1;
            Failure::new(format_args!(
                "{name}:{line}: not UTF-8 text: it is a binary, or needs saving as UTF-8"
            ))
        })?;
        Ok(Input { name, text, options: options.clone() })
    }

    /// Shows an error of the library in this listing's text.
    pub fn blame(&self, error: &Error) -> Failure {
        Failure::in_text(&self.name, &self.text, error)
    }
}

/// A file that was named, or found in a folder.
pub struct Found {
    pub path: PathBuf,
    /// The path from the folder that was named, or else the file's own name.
    pub relative: PathBuf,
}

/// Replaces each folder by the files below it that have one of the extensions, in order of name.
pub fn find(paths: &[PathBuf], extensions: &[&str]) -> Result<Vec<Found>, Failure> {
    let mut found = Vec::new();
    for path in paths {
        if is_dash(path) || !path.is_dir() {
            found.push(Found {
                path: path.clone(),
                relative: path.file_name().unwrap_or_default().into(),
            });
            continue;
        }
        let earlier = found.len();
        for entry in WalkDir::new(path).sort_by_file_name() {
            let file = entry.map_err(Failure::new)?.into_path();
            let wanted = |actual: &std::ffi::OsStr| {
                extensions.iter().any(|known| actual.eq_ignore_ascii_case(known))
            };
            if file.extension().is_some_and(wanted) && file.is_file() {
                found.push(Found {
                    relative: file.strip_prefix(path).unwrap_or(&file).into(),
                    path: file,
                });
            }
        }
        if found.len() == earlier {
            return Err(Failure::about(
                path,
                format_args!("no file in it ends in .{}", extensions.join(", .")),
            ));
        }
    }
    Ok(found)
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
