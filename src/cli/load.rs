//! Loads the listings in a file: one for a text, and one for each code object in a binary.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::binary::{Binary, FileContents, about};
use super::expand::{MacroFlags, NotExpanded};
use super::flags::TargetFlags;
use super::input::Input;
use super::{Failure, output};
use crate::Options;
use crate::object::{self, Lifted, ObjectFault};

/// The flags of the commands that only read.
#[derive(clap::Args)]
pub struct ReadFlags {
    #[command(flatten)]
    pub target: TargetFlags,
    /// The llvm-objdump that reads code objects [default: the newest on the PATH]
    #[arg(long, value_name = "PROGRAM", visible_alias = "llvm-objdump")]
    objdump: Option<PathBuf>,
    #[command(flatten)]
    macros: MacroFlags,
}

impl ReadFlags {
    /// The listings in a file. Any that cannot be read is a failure of the whole.
    pub fn load(&self, path: &Path, options: &Options) -> Result<Vec<Input>, Failure> {
        self.each(path, options, Ok).whole()
    }

    /// Gives each listing in a file to `work`. Only a few are held at a time, as the disassembly of
    /// a library may not fit in memory.
    pub fn each<T: Send>(
        &self,
        path: &Path,
        options: &Options,
        work: impl Fn(Input) -> Result<T, Failure> + Sync,
    ) -> Loaded<T> {
        self.each_of_copy(path, path, options, work)
    }

    /// The same for a copy of the file that belongs at `home`, among the files that it includes.
    pub fn each_of_copy<T: Send>(
        &self,
        path: &Path,
        home: &Path,
        options: &Options,
        work: impl Fn(Input) -> Result<T, Failure> + Sync,
    ) -> Loaded<T> {
        let unexpanded = OnceLock::new();
        let mut loaded = each(path, options, self.objdump.as_deref(), |mut input| {
            if input.provenance.object().is_none()
                && let Some(NotExpanded) = self.macros.expand(&mut input, home)?
            {
                let cure = "put an llvm-mc on the PATH, or name one with --llvm-mc";
                unexpanded
                    .get_or_init(|| format!("{}: its macros are skipped: {cure}", input.name));
            }
            work(input)
        });
        loaded.gaps.skipped.extend(unexpanded.into_inner());
        loaded
    }
}

/// What came of some listings.
pub struct Loaded<T> {
    pub results: Vec<T>,
    pub gaps: Gaps,
}

/// What a report leaves out.
#[derive(Default)]
pub struct Gaps {
    pub failures: Vec<Failure>,
    /// What may be sound but cannot be read here, each with its name and the reason.
    pub skipped: Vec<String>,
}

impl Gaps {
    /// Notes a code object that cannot be read.
    pub fn add_fault(&mut self, name: &str, fault: ObjectFault) {
        match fault {
            ObjectFault::Damaged(why) | ObjectFault::NoTool(why) => {
                self.failures.push(about(name, why))
            }
            ObjectFault::Unsupported(why) => self.skipped.push(format!("{name} is skipped: {why}")),
        }
    }

    /// With nothing left to report, a skip is no mere warning.
    pub fn make_skips_fail(&mut self) {
        self.failures.extend(self.skipped.drain(..).map(Failure::new));
    }

    pub fn add(&mut self, other: Gaps) {
        self.failures.extend(other.failures);
        self.skipped.extend(other.skipped);
    }

    pub fn print(&self) {
        self.failures.iter().for_each(Failure::print);
        self.skipped.iter().for_each(|skipped| output::note(output::warning(skipped)));
    }
}

impl<T> Default for Loaded<T> {
    fn default() -> Loaded<T> {
        Loaded { results: Vec::new(), gaps: Gaps::default() }
    }
}

impl<T> Loaded<T> {
    pub fn of(result: Result<T, Failure>) -> Loaded<T> {
        let mut loaded = Loaded::default();
        loaded.push(result);
        loaded
    }

    pub fn push(&mut self, result: Result<T, Failure>) {
        match result {
            Ok(result) => self.results.push(result),
            Err(failure) => self.gaps.failures.push(failure),
        }
    }

    /// The results, unless any listing failed.
    pub fn whole(mut self) -> Result<Vec<T>, Failure> {
        let last_failure = self.gaps.failures.pop();
        self.gaps.print();
        last_failure.map_or(Ok(self.results), Err)
    }

    pub fn joined(parts: impl IntoIterator<Item = Loaded<T>>) -> Loaded<T> {
        let mut all = Loaded::default();
        for Loaded { results, gaps } in parts {
            all.results.extend(results);
            all.gaps.add(gaps);
        }
        all
    }
}

/// As [`ReadFlags::load`], with macros left as they are.
pub fn load(path: &Path, options: &Options, objdump: Option<&Path>) -> Result<Vec<Input>, Failure> {
    each(path, options, objdump, Ok).whole()
}

fn each<T: Send>(
    path: &Path,
    options: &Options,
    objdump: Option<&Path>,
    work: impl Fn(Input) -> Result<T, Failure> + Sync,
) -> Loaded<T> {
    let loaded = FileContents::read(path, options).and_then(|contents| match contents {
        FileContents::Binary(binary) => each_of_binary(&binary, options, objdump, work),
        FileContents::Text(input) => {
            input.warn_of_omissions();
            Ok(Loaded::of(work(input)))
        }
    });
    loaded.unwrap_or_else(|failure| Loaded::of(Err(failure)))
}

fn each_of_binary<T: Send>(
    binary: &Binary,
    options: &Options,
    objdump: Option<&Path>,
    work: impl Fn(Input) -> Result<T, Failure> + Sync,
) -> Result<Loaded<T>, Failure> {
    let Loaded { results: places, gaps } = binary.places(options)?;
    let mut loaded = Loaded { results: Vec::new(), gaps };
    if places.is_empty() {
        return Ok(loaded);
    }
    let objdump = binary.objdump(objdump)?;
    let results = object::visit(binary.bytes(), &places, |name, image| {
        let Lifted { text, options, provenance } =
            object::lift(image, options, objdump).map_err(|error| about(name, error))?;
        work(Input { name: name.clone(), text, options, provenance })
    });
    results.into_iter().for_each(|result| loaded.push(result));
    Ok(loaded)
}
