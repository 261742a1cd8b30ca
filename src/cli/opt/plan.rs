//! Decides which files `opt` reads and where each result goes, before any is written.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::Args;
use crate::cli::Failure;
use crate::cli::input::{self, ASSEMBLY, Found, READABLE, is_dash};

pub struct Job {
    pub source: PathBuf,
    pub destination: Destination,
}

pub enum Destination {
    File(PathBuf),
    /// A file whose folder is made if it is missing.
    InNewFolder(PathBuf),
    InPlace,
    /// Only the changes are shown.
    Diff,
}

pub fn jobs(args: &Args) -> Result<Vec<Job>, Failure> {
    if args.diff {
        let files = input::find(&args.paths, READABLE)?.into_iter();
        return Ok(files
            .map(|file| Job { source: file.path, destination: Destination::Diff })
            .collect());
    }
    if args.out_dir.is_none() && !args.in_place {
        let destination = Destination::File(args.output.clone().unwrap_or("-".into()));
        return match args.paths.as_slice() {
            [source] if !source.is_dir() => Ok(vec![Job { source: source.clone(), destination }]),
            _ => Err(Failure::new("several files, or a folder, need --out-dir DIR or --in-place")),
        };
    }
    if args.paths.iter().any(|path| is_dash(path)) {
        return Err(Failure::new(
            "--out-dir and --in-place need files or folders, not standard input",
        ));
    }
    match &args.out_dir {
        Some(folder) => into_folder(&args.paths, folder),
        None => {
            let files = input::find(&args.paths, ASSEMBLY)?.into_iter();
            Ok(files
                .map(|file| Job { source: file.path, destination: Destination::InPlace })
                .collect())
        }
    }
}

fn into_folder(paths: &[PathBuf], folder: &Path) -> Result<Vec<Job>, Failure> {
    let real_folder = folder.canonicalize().ok();
    let in_folder = |path: &Path| {
        real_folder
            .as_ref()
            .is_some_and(|folder| path.canonicalize().is_ok_and(|path| path.starts_with(folder)))
    };
    let mut sources = IndexMap::new();
    for named in paths {
        // With `opt . --out-dir out`, the results of an earlier run are not input.
        let skips_results = named.is_dir() && !in_folder(named);
        for Found { path, relative } in input::find(std::slice::from_ref(named), ASSEMBLY)? {
            if skips_results && in_folder(&path) {
                continue;
            }
            let result = folder.join(relative);
            if let Some(other) =
                sources.insert(result.clone(), path.clone()).filter(|other| *other != path)
            {
                let (other, path, result) = (other.display(), path.display(), result.display());
                return Err(Failure::new(format_args!(
                    "{other} and {path} would both be written to {result}"
                )));
            }
        }
    }
    let job = |(result, source)| Job { source, destination: Destination::InNewFolder(result) };
    Ok(sources.into_iter().map(job).collect())
}
