//! Picks the listings and code objects out of a build folder, which holds much else.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Failure;
use super::input::{self, ASSEMBLY, FoundFiles, READABLE, is_dash};
use crate::asm::to_text;
use crate::listing::holds_code;
use crate::object;

/// How much of a file is read to tell what it is.
const SAMPLE_BYTES: u64 = 1 << 20;
/// What an assembly file for a GPU may have in place of any instruction of its own.
const SIGNS_OF_ASSEMBLY: [&str; 6] =
    ["amdgcn", "amdhsa", ".amdgpu", ".include", ".macro", "__CLANG_OFFLOAD_BUNDLE__"];

/// The files that were named, and the listings and code objects in the folders that were.
pub fn find_code(paths: &[PathBuf]) -> FoundFiles {
    let mut all = FoundFiles::default();
    for path in paths {
        let mut files = input::find(std::slice::from_ref(path), READABLE);
        if !is_dash(path) && path.is_dir() {
            files.found.retain(|file| may_hold_code(&file.path, &file.path));
            if files.found.is_empty() && files.failures.is_empty() {
                all.failures.push(Failure::about(path, "no file in it holds AMD GPU code"));
            }
        }
        all.found.extend(files.found);
        all.failures.extend(files.failures);
    }
    all
}

/// Whether the file at `path`, which goes by `name`, is worth reading. One that cannot be opened,
/// or is called a code object, is, so that its fault is reported.
pub fn may_hold_code(name: &Path, path: &Path) -> bool {
    let has_extension = |extensions: &[&str]| {
        name.extension()
            .is_some_and(|it| extensions.iter().any(|known| it.eq_ignore_ascii_case(known)))
    };
    let mut sample = Vec::new();
    let read = File::open(path).and_then(|file| file.take(SAMPLE_BYTES).read_to_end(&mut sample));
    if read.is_err() || has_extension(&["hsaco", "co"]) || object::is_binary(&sample) {
        return true;
    }
    // Without its zeros, a listing in UTF-16 is recognized too, and then gets its own message.
    sample.retain(|&byte| byte != 0);
    let text = to_text(sample);
    let has_signs = || SIGNS_OF_ASSEMBLY.iter().any(|sign| text.contains(sign));
    has_extension(ASSEMBLY) && has_signs() || has_extension(READABLE) && holds_code(&text)
}
