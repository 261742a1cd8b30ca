//! Finds the user's LLVM tools.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The newest of each on the `PATH`.
pub static OBJDUMP: LazyLock<Option<PathBuf>> = LazyLock::new(|| newest("llvm-objdump"));
pub static ASSEMBLER: LazyLock<Option<PathBuf>> = LazyLock::new(|| newest("llvm-mc"));

/// Distributions install several, as `llvm-mc-22`, and the plain name is often the oldest.
fn newest(tool: &str) -> Option<PathBuf> {
    let is_tool = |path: &PathBuf| {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        // `llvm-mca` is another tool.
        stem.strip_prefix(tool).is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('-'))
    };
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
    let entries = folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let programs = entries.map(|entry| entry.path()).filter(is_tool);
    let versions = programs.filter_map(|program| Some((major_version(&program)?, program)));
    versions.min_by_key(|&(version, _)| Reverse(version)).map(|(_, program)| program)
}

fn major_version(program: &Path) -> Option<u32> {
    let banner = Command::new(program).arg("--version").output().ok()?.stdout;
    let banner = String::from_utf8_lossy(&banner);
    let (_, version) = banner.split_once("LLVM version ")?;
    version.split('.').next()?.parse().ok()
}
