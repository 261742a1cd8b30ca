//! Which files are compared with which.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::cli::Failure;
use crate::cli::folders::find_code;
use crate::cli::input::is_dash;

/// One side of a comparison.
#[derive(Clone)]
pub struct FileVersion {
    pub path: PathBuf,
    /// Where it belongs, and so where the files beside it are. For git, `path` is only a copy.
    pub home: PathBuf,
    /// What reports call it, if not by its path.
    pub name: Option<String>,
}

impl FileVersion {
    fn at(path: PathBuf) -> FileVersion {
        FileVersion { home: path.clone(), path, name: None }
    }
}

/// Before and after. A file of a folder or a commit may have no partner.
pub type FilePair = [Option<FileVersion>; 2];

#[derive(Default)]
pub struct FilePairs {
    pub pairs: Vec<FilePair>,
    /// Of the folders that could not be read.
    pub failures: Vec<Failure>,
}

/// The files of two folders pair by their paths within them. A file pairs with its namesake in a
/// folder.
pub fn pair(before: &Path, after: &Path) -> FilePairs {
    let namesake = |folder: &Path, file: &Path| folder.join(file.file_name().unwrap_or_default());
    let paths = match [before, after].map(|path| !is_dash(path) && path.is_dir()) {
        [false, false] => [before.into(), after.into()],
        [true, false] => [namesake(before, after), after.into()],
        [false, true] => [before.into(), namesake(after, before)],
        [true, true] => return pair_folders([before, after]),
    };
    FilePairs { pairs: vec![paths.map(|path| Some(FileVersion::at(path)))], failures: Vec::new() }
}

fn pair_folders(folders: [&Path; 2]) -> FilePairs {
    let mut pairs: BTreeMap<PathBuf, FilePair> = BTreeMap::new();
    let mut failures = Vec::new();
    for (side, folder) in folders.into_iter().enumerate() {
        let files = find_code(&[folder.into()]);
        failures.extend(files.failures);
        for file in files.found {
            pairs.entry(file.relative).or_default()[side] = Some(FileVersion::at(file.path));
        }
    }
    FilePairs { pairs: pairs.into_values().collect(), failures }
}
