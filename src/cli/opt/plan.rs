//! Decides which files `opt` reads and where each result goes, before any is written.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::OptArgs;
use crate::cli::input::{self, ASSEMBLY, FoundFile, FoundFiles, READABLE, is_dash};
use crate::cli::overwrite::source_of;
use crate::cli::{Failure, output};

pub struct FilePlan {
    pub jobs: Vec<FileJob>,
    /// Of the folders that could not be read.
    pub failures: Vec<Failure>,
}

pub struct FileJob {
    pub source: PathBuf,
    pub destination: Destination,
}

#[derive(Clone)]
pub enum Destination {
    File(PathBuf),
    /// A file whose folder is made if it is missing.
    InNewFolder(PathBuf),
    InPlace,
    /// Only the changes are shown.
    Diff,
}

impl FileJob {
    /// Where the listing is written, if it is.
    pub fn output(&self) -> Option<&Path> {
        match &self.destination {
            Destination::File(path) | Destination::InNewFolder(path) => Some(path),
            Destination::InPlace => Some(&self.source),
            Destination::Diff => None,
        }
    }

    /// Makes the folder of its output, `path`. Gives whether there is anything to write.
    pub fn prepare(&self, path: &Path, is_changed: bool) -> Result<bool, Failure> {
        if let (Destination::InNewFolder(_), Some(folder)) = (&self.destination, path.parent()) {
            std::fs::create_dir_all(folder).map_err(|error| Failure::about(folder, error))?;
        }
        Ok(is_changed || !matches!(self.destination, Destination::InPlace))
    }
}

impl FilePlan {
    pub fn new(args: &OptArgs) -> Result<FilePlan, Failure> {
        let plan = if args.diff {
            FilePlan::of(input::find(&args.paths, READABLE), &Destination::Diff)
        } else if args.out_dir.is_none() && !args.in_place {
            one_file(args)?
        } else if args.paths.iter().any(|path| is_dash(path)) {
            let message = "--out-dir and --in-place need files or folders, not standard input";
            return Err(Failure::new(message));
        } else if let Some(folder) = &args.out_dir {
            into_folder(&args.paths, folder)?
        } else {
            FilePlan::of(input::find(&args.paths, ASSEMBLY), &Destination::InPlace)
        };
        args.report.check(plan.jobs.iter().map(|job| job.source.as_path()))?;
        plan.check_outputs(args.report.report.as_deref())?;
        Ok(plan)
    }

    fn of(files: FoundFiles, destination: &Destination) -> FilePlan {
        let job = |file: FoundFile| FileJob { source: file.path, destination: destination.clone() };
        FilePlan { jobs: files.found.into_iter().map(job).collect(), failures: files.failures }
    }

    /// A listing may replace its own input, but no other, and the report must not replace it.
    fn check_outputs(&self, report: Option<&Path>) -> Result<(), Failure> {
        let sources: FxHashSet<_> =
            self.jobs.iter().filter_map(|job| source_of(&job.source)).collect();
        let report = report.and_then(output::replaced_file);
        for job in &self.jobs {
            let Some(path) = job.output() else { continue };
            let Some(file) = output::replaced_file(path) else { continue };
            if report.as_ref() == Some(&file) {
                return Err(Failure::about(path, "the report and a listing would both go here"));
            }
            if sources.contains(&file) && source_of(&job.source) != Some(file) {
                let source = job.source.display();
                let message = format_args!("the result of {source} would replace this input");
                return Err(Failure::about(path, message));
            }
        }
        Ok(())
    }
}

fn one_file(args: &OptArgs) -> Result<FilePlan, Failure> {
    match args.paths.as_slice() {
        [source] if !source.is_dir() => {
            let destination = Destination::File(args.output.clone().unwrap_or("-".into()));
            Ok(FilePlan {
                jobs: vec![FileJob { source: source.clone(), destination }],
                failures: Vec::new(),
            })
        }
        _ => Err(Failure::new("several files, or a folder, need --out-dir DIR or --in-place")),
    }
}

fn into_folder(paths: &[PathBuf], folder: &Path) -> Result<FilePlan, Failure> {
    let real_folder = folder.canonicalize().ok();
    let in_folder = |path: &Path| {
        real_folder
            .as_ref()
            .is_some_and(|folder| path.canonicalize().is_ok_and(|path| path.starts_with(folder)))
    };
    let (mut sources, mut failures) = (IndexMap::new(), Vec::new());
    for named in paths {
        // With `opt . --out-dir out`, the results of an earlier run are not input.
        let skips_results = named.is_dir() && !in_folder(named);
        let files = input::find(std::slice::from_ref(named), ASSEMBLY);
        failures.extend(files.failures);
        for FoundFile { path, relative } in files.found {
            if skips_results && in_folder(&path) {
                continue;
            }
            let result = folder.join(relative);
            if let Some(other) = sources.insert(result.clone(), path.clone())
                && other != path
            {
                let (other, path, result) = (other.display(), path.display(), result.display());
                return Err(Failure::new(format_args!(
                    "{other} and {path} would both be written to {result}"
                )));
            }
        }
    }
    let job = |(result, source)| FileJob { source, destination: Destination::InNewFolder(result) };
    Ok(FilePlan { jobs: sources.into_iter().map(job).collect(), failures })
}
