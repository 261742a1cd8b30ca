//! Tells a binary from a listing, and finds and names the code objects in it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use memmap2::Mmap;
use rustc_hash::FxHashMap;

use super::input::{self, Input, is_dash};
use super::load::Loaded;
use super::{Failure, llvm};
use crate::Options;
use crate::object::patch::Llvm;
use crate::object::{self, Member, MemberPlace};

/// The tools of the commands that prove code objects.
#[derive(clap::Args)]
pub struct LlvmFlags {
    /// The llvm-objdump that reads code objects [default: the newest on the PATH]
    #[arg(long, value_name = "PROGRAM", visible_alias = "llvm-objdump")]
    pub objdump: Option<PathBuf>,
    /// The llvm-mc that assembles their code [default: the newest on the PATH]
    #[arg(long, value_name = "PROGRAM")]
    llvm_mc: Option<PathBuf>,
}

impl LlvmFlags {
    pub fn tools_for(&self, binary: &Binary) -> Result<Llvm<'_>, Failure> {
        let objdump = binary.objdump(self.objdump.as_deref())?;
        let assembler = self.llvm_mc.as_deref().or_else(|| llvm::ASSEMBLER.as_deref());
        let assembler = assembler.ok_or_else(|| binary.needs("llvm-mc", "--llvm-mc"))?;
        Ok(Llvm { objdump, assembler })
    }
}

pub enum FileContents {
    Text(Input),
    Binary(Binary),
}

impl FileContents {
    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path, options: &Options) -> Result<FileContents, Failure> {
        let bytes: Box<dyn AsRef<[u8]> + Sync> = match map_binary(path) {
            Some(map) => Box::new(map),
            None => match input::read_bytes(path)? {
                bytes if object::is_binary(&bytes) => Box::new(bytes),
                bytes => return Input::decode(path, bytes, options).map(FileContents::Text),
            },
        };
        Ok(FileContents::Binary(Binary { name: input::name_of(path), bytes }))
    }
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

/// A file that may hold code objects.
pub struct Binary {
    pub name: String,
    bytes: Box<dyn AsRef<[u8]> + Sync>,
}

impl Binary {
    pub fn bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    /// The name and the place of each code object that `--mcpu` does not rule out.
    pub fn places(&self, options: &Options) -> Result<Loaded<(String, MemberPlace)>, Failure> {
        let mut loaded = Loaded::default();
        for (name, member) in self.chosen(options)? {
            match member.place {
                Ok(place) => loaded.results.push((name, place)),
                Err(fault) => loaded.gaps.add_fault(&name, fault),
            }
        }
        if loaded.results.is_empty() {
            loaded.gaps.make_skips_fail();
        }
        Ok(loaded)
    }

    /// The one that the user has named, or else the newest.
    pub fn objdump<'p>(&self, named: Option<&'p Path>) -> Result<&'p Path, Failure> {
        let objdump = named.or_else(|| llvm::OBJDUMP.as_deref());
        objdump.ok_or_else(|| self.needs("llvm-objdump", "--objdump"))
    }

    fn needs(&self, tool: &str, flag: &str) -> Failure {
        let cure = format!("put one on the PATH, or name it with {flag}");
        about(&self.name, format_args!("a code object needs {tool}: {cure}"))
    }

    /// The members that `--mcpu` does not rule out, each with its name.
    fn chosen(&self, options: &Options) -> Result<Vec<(String, Member)>, Failure> {
        let members = object::members(self.bytes());
        if members.is_empty() {
            return Err(about(&self.name, "this binary holds no AMD GPU code object"));
        }
        let is_wanted = |member: &Member| match (&options.mcpu, &member.target_id) {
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

pub fn about(name: &str, message: impl std::fmt::Display) -> Failure {
    Failure::new(format_args!("{name}: {message}"))
}
