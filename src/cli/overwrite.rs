//! Refuses an output that would take the place of something that cannot be made again.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::input::is_dash;
use super::{Failure, output};
use crate::listing::holds_code;
use crate::object;

/// How much of a file is read to tell whether it is a listing.
const SAMPLE_BYTES: u64 = 1 << 20;

/// The one name of the file that an input is read from. A pipe has none.
pub fn source_of(input: &Path) -> Option<PathBuf> {
    // The shell may have opened a file as standard input.
    if is_dash(input) { Path::new("/dev/stdin") } else { input }.canonicalize().ok()
}

/// Checks that a report may be written to `report`: it is none of the `inputs`, and no listing.
/// The second catches `--report a.s b.s`, where the flag's own file was forgotten.
pub fn check_report<'a>(
    report: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), Failure> {
    let Some(file) = output::replaced_file(report).filter(|file| file.exists()) else {
        return Ok(());
    };
    if inputs.into_iter().any(|input| source_of(input).as_ref() == Some(&file)) {
        return Err(Failure::about(report, "the report would replace this input"));
    }
    if is_listing(&file) {
        return Err(Failure::about(report, "it holds code, and a report does not replace that"));
    }
    Ok(())
}

fn is_listing(file: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(file).and_then(|file| file.take(SAMPLE_BYTES).read_to_end(&mut start));
    read.is_ok() && (object::is_binary(&start) || holds_code(&String::from_utf8_lossy(&start)))
}

/// Whether writing to `destination` replaces the file from which `bytes` were read as `source`.
pub fn replaces_source(destination: &Path, source: &Path, bytes: &[u8]) -> bool {
    let Some(file) = output::replaced_file(destination) else { return false };
    match source_of(source).filter(|source| source.is_file()) {
        Some(source) => source == file,
        // Behind a pipe, the file shows only by its contents.
        None => fs::read(file).is_ok_and(|contents| contents == bytes),
    }
}
