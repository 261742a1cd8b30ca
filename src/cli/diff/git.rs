//! What git asks of an external diff program.
//!
//! It calls the program for every file that changed, whatever its kind, and gives up on the rest
//! if the program exits with anything but 0.

use std::path::{Path, PathBuf};

use similar::TextDiff;

use super::files::{FilePair, FileVersion};
use crate::asm::{to_bytes, to_text};
use crate::cli::folders::may_hold_code;
use crate::cli::{Failure, input, output};

/// Git sets it for an external diff program.
const COUNTER_VARIABLE: &str = "GIT_DIFF_PATH_COUNTER";

pub enum GitCall {
    Changed(Box<FilePair>),
    /// A file with conflicts, of which git gives only the name.
    Unmerged(PathBuf),
}

impl GitCall {
    /// From `PATH OLD-FILE OLD-HASH OLD-MODE NEW-FILE NEW-HASH NEW-MODE`, which for a file that
    /// has moved go on with its new path and a message.
    pub fn of(arguments: &[&Path]) -> Option<GitCall> {
        let (old_path, new_path, old, new) = match *arguments {
            [path] if std::env::var_os(COUNTER_VARIABLE).is_some() => {
                return Some(GitCall::Unmerged(path.into()));
            }
            [path, old, _, _, new, _, _] => (path, path, old, new),
            [old_path, old, _, _, new, _, _, new_path, _] => (old_path, new_path, old, new),
            _ => return None,
        };
        let is_mode = |mode: &Path| {
            mode.to_str().is_some_and(|mode| mode == "." || u32::from_str_radix(mode, 8).is_ok())
        };
        if !is_mode(arguments[3]) || !is_mode(arguments[6]) {
            return None;
        }
        let version = |side: &str, home: &Path, copy: &Path| {
            let name = Some(format!("{side}/{}", home.display()));
            let exists = copy != Path::new("/dev/null");
            exists.then(|| FileVersion { path: copy.into(), home: home.into(), name })
        };
        Some(GitCall::Changed(Box::new([version("a", old_path, old), version("b", new_path, new)])))
    }
}

pub fn holds_code(pair: &FilePair) -> bool {
    pair.iter().flatten().any(|version| may_hold_code(&version.home, &version.path))
}

/// Prints an ordinary diff, so that no change to another kind of file goes unseen.
pub fn print_plain_diff(pair: &FilePair) -> Result<(), Failure> {
    let [old_name, new_name] = pair
        .each_ref()
        .map(|side| side.as_ref().and_then(|it| it.name.as_deref()).unwrap_or("/dev/null"));
    let read = |side: &Option<FileVersion>| match side {
        Some(version) => input::read_bytes(&version.path),
        None => Ok(Vec::new()),
    };
    let (old, new) = (read(&pair[0])?, read(&pair[1])?);
    if old != new && (old.contains(&0) || new.contains(&0)) {
        return output::print(format!("Binary files {old_name} and {new_name} differ\n"));
    }
    let (old, new) = (to_text(old), to_text(new));
    let diff =
        TextDiff::from_lines(&old, &new).unified_diff().header(old_name, new_name).to_string();
    output::print(to_bytes(&diff))
}
