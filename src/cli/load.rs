//! Loads the listings in a file: one for a text, and one for each code object in a binary.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use indexmap::IndexSet;
use memmap2::Mmap;
use rustc_hash::FxHashMap;

use super::expand::{MacroFlags, NotExpanded};
use super::flags::TargetFlags;
use super::input::{self, Input, is_dash};
use super::{Failure, llvm, output};
use crate::Options;
use crate::object::{self, Fault, Lifted, Member};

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
            if input.options.object.is_none()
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
    fn whole(mut self) -> Result<Vec<T>, Failure> {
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
    let binary = Binary { name: input::name_of(path), options, objdump };
    let loaded = match map_binary(path) {
        Some(bytes) => binary.each(&bytes, work),
        None => input::read_bytes(path).and_then(|bytes| {
            if object::is_binary(&bytes) {
                return binary.each(&bytes, work);
            }
            let input = Input::decode(path, bytes, options)?;
            input.warn_of_omissions();
            Ok(Loaded::of(work(input)))
        }),
    };
    loaded.unwrap_or_else(|failure| Loaded::of(Err(failure)))
}

/// A library may be far larger than the limit on what is read into memory. `None` for a text, a
/// stream, or anything else that has to be read in the ordinary way.
fn map_binary(path: &Path) -> Option<Mmap> {
    if is_dash(path) || !path.is_file() {
        return None;
    }
    let (file, mut start) = (File::open(path).ok()?, [0; object::MAGIC_BYTES]);
    (&file).read_exact(&mut start).ok()?;
    if !object::is_binary(&start) {
        return None;
    }
    // SAFETY: the map is private and only read. As with a linker's inputs, it is for the user not
    // to rewrite the file in place while it is being read.
    unsafe { Mmap::map(&file) }.ok()
}

struct Binary<'a> {
    name: String,
    options: &'a Options,
    objdump: Option<&'a Path>,
}

impl Binary<'_> {
    fn each<T: Send>(
        &self,
        bytes: &[u8],
        work: impl Fn(Input) -> Result<T, Failure> + Sync,
    ) -> Result<Loaded<T>, Failure> {
        let (mut loaded, mut places) = (Loaded::default(), Vec::new());
        for (name, member) in self.chosen(object::members(bytes))? {
            match member.place {
                Ok(place) => places.push((name, place)),
                Err(Fault::Damaged(why)) => loaded.push(Err(about(&name, why))),
                Err(Fault::Unsupported(why)) => {
                    loaded.gaps.skipped.push(format!("{name} is skipped: {why}"));
                }
            }
        }
        if places.is_empty() {
            // With nothing left to report, a skip is no mere warning.
            loaded.gaps.failures.extend(loaded.gaps.skipped.drain(..).map(Failure::new));
            return Ok(loaded);
        }

        let objdump = self.objdump.or_else(|| llvm::OBJDUMP.as_deref());
        let objdump = objdump.ok_or_else(|| {
            let cure = "put one on the PATH, or name it with --objdump";
            about(&self.name, format_args!("a code object needs llvm-objdump: {cure}"))
        })?;
        let results = object::visit(bytes, &places, |name, image| {
            let Lifted { text, options } =
                object::lift(image, self.options, objdump).map_err(|error| about(name, error))?;
            work(Input { name: name.clone(), text, options })
        });
        results.into_iter().for_each(|result| loaded.push(result));
        Ok(loaded)
    }

    /// The members that `--mcpu` does not rule out, each with its name.
    fn chosen(&self, members: Vec<Member>) -> Result<Vec<(String, Member)>, Failure> {
        if members.is_empty() {
            return Err(about(&self.name, "this binary holds no AMD GPU code object"));
        }
        let is_wanted = |member: &Member| match (&self.options.mcpu, &member.target_id) {
            (Some(mcpu), Some(target_id)) => object::is_for(mcpu, target_id),
            _ => true,
        };
        if !members.iter().any(is_wanted) {
            let targets: IndexSet<_> =
                members.iter().filter_map(|member| member.target_id.as_deref()).collect();
            let targets = Vec::from_iter(targets).join(", ");
            return Err(about(&self.name, format!("--mcpu names none of its targets: {targets}")));
        }
        let named = self.names(&members).into_iter().zip(members);
        Ok(named.filter(|(_, member)| is_wanted(member)).collect())
    }

    /// `lib.so:gfx90a`, then `lib.so:gfx90a#2`. A lone code object goes by the name of its file.
    fn names(&self, members: &[Member]) -> Vec<String> {
        let file = &self.name;
        let mut seen: FxHashMap<&str, u32> = FxHashMap::default();
        let mut names = Vec::new();
        for member in members {
            names.push(match &member.target_id {
                Some(target_id) if members.len() > 1 => {
                    let count = seen.entry(target_id).or_default();
                    *count += 1;
                    let number = if *count == 1 { String::new() } else { format!("#{count}") };
                    format!("{file}:{target_id}{number}")
                }
                _ => file.clone(),
            });
        }
        names
    }
}

fn about(name: &str, message: impl std::fmt::Display) -> Failure {
    Failure::new(format_args!("{name}: {message}"))
}
