//! Expands macros and symbolic registers with the user's `llvm-mc`.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

use super::input::{self, Input};
use super::{Failure, llvm};
use crate::asm::{to_bytes, to_text};
use crate::isa::Target;
use crate::listing::{Expansion, Provenance, needs_expanding, stated_target};
use crate::{Error, interrupt};

#[derive(clap::Args)]
pub struct MacroFlags {
    /// A folder to search for the files that a source includes, before its own
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Set a symbol before a source's macros are expanded
    #[arg(long, value_name = "NAME=VALUE")]
    defsym: Vec<String>,
    /// The llvm-mc that expands macros [default: the newest on the PATH]
    #[arg(long, value_name = "PROGRAM")]
    llvm_mc: Option<PathBuf>,
}

/// There is no assembler to expand the macros of a source.
pub struct NotExpanded;

impl MacroFlags {
    /// Has a source with macros read as its expansion. Its text stays the user's own.
    pub fn expand(&self, input: &mut Input, path: &Path) -> Result<Option<NotExpanded>, Failure> {
        if !needs_expanding(&input.text, &input.options) {
            return Ok(None);
        }
        // Without a known processor, reading the text will say what is wrong.
        let Some(target) = AssemblerTarget::of(input) else { return Ok(None) };
        let Some(program) = self.llvm_mc.as_ref().or_else(|| llvm::ASSEMBLER.as_ref()) else {
            return Ok(Some(NotExpanded));
        };
        let marked = Expansion::marked(&input.text).map_err(|error| input.blame(&error))?;
        let assemble = |lanes| self.assemble(program, &target, lanes, &marked, path);

        let mut result = assemble(input.options.wavefront_size)?;
        // Only its masks or its descriptor may say that a source is for waves of 64.
        if result.is_err() && input.options.wavefront_size.is_none() && target.processor.lanes == 32
        {
            result = assemble(Some(64))?.or(result);
        }
        let output = result.map_err(|error| input.blame(&error))?;
        input.provenance = Provenance::Expanded(Arc::new(Expansion::of_output(&output)));
        Ok(None)
    }

    /// The outer error is of running the assembler, and the inner is its verdict on the source.
    fn assemble(
        &self,
        program: &Path,
        target: &AssemblerTarget,
        lanes: Option<u32>,
        marked: &Expansion,
        path: &Path,
    ) -> Result<Result<String, Error>, Failure> {
        let mut source = tempfile::tempfile().map_err(Failure::new)?;
        source
            .write_all(&to_bytes(&marked.text))
            .and_then(|()| source.rewind())
            .map_err(Failure::new)?;
        // What a source prints with `.print` goes to standard output.
        let expanded = interrupt::temporary(tempfile::NamedTempFile::new).map_err(Failure::new)?;

        let mut command = Command::new(program);
        command.arg(format!("-triple={}", target.triple));
        command.arg(format!("-mcpu={}", target.processor.name));
        command.args(target.features.iter().map(|feature| format!("-mattr={feature}")));
        command.args(lanes.map(|lanes| format!("-mattr=+wavefrontsize{lanes}")));
        command.args(self.defsym.iter().map(|definition| format!("--defsym={definition}")));
        let own_folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        for folder in self.include.iter().map(PathBuf::as_path).chain(own_folder) {
            command.arg("-I").arg(folder);
        }
        command.arg("-o").arg(expanded.path()).stdin(source);
        let done = command.output().map_err(|error| Failure::cannot_run(program, error))?;
        Ok(match complaint(program, &done, marked) {
            Some(error) => Err(error),
            None => Ok(to_text(input::read_bytes(expanded.path())?)),
        })
    }
}

/// The flags that make the assembler agree with a source's `.amdgcn_target`.
struct AssemblerTarget {
    triple: String,
    processor: Target,
    /// Such as `-xnack`.
    features: Vec<String>,
}

impl AssemblerTarget {
    fn of(input: &Input) -> Option<AssemblerTarget> {
        let (triple, id) = match stated_target(&input.text) {
            Some(stated) => stated.split_at(stated.find("gfx")?),
            None => ("amdgcn-amd-amdhsa", input.options.mcpu.as_deref()?),
        };
        let with_sign_first = |feature: &str| {
            let (name, sign) = feature.split_at_checked(feature.len().checked_sub(1)?)?;
            Some(format!("{sign}{name}"))
        };
        Some(AssemblerTarget {
            triple: triple.trim_end_matches('-').to_owned(),
            processor: Target::named(id)?,
            features: id.split(':').skip(1).filter_map(with_sign_first).collect(),
        })
    }
}

/// The assembler's first error, at the user's line.
fn complaint(program: &Path, done: &Output, marked: &Expansion) -> Option<Error> {
    let said = String::from_utf8_lossy(&done.stderr);
    // An LLVM that is older than the processor only warns.
    if done.status.success() && !said.contains("not a recognized processor") {
        return None;
    }
    let first_error = said.lines().find_map(|line| line.split_once("error: "));
    let why = match first_error {
        // A place such as `<instantiation>:2:1` means nothing to the user, unlike one in a file.
        Some((place, message)) if place.starts_with('<') => message.to_owned(),
        Some((place, message)) => format!("{place}{message}"),
        None => said.lines().next().unwrap_or("it failed").to_owned(),
    };
    let source_line = |text: &str| {
        let place = text.trim_start_matches("Included from ").strip_prefix("<stdin>:")?;
        let line: usize = place.split(':').next()?.parse().ok()?;
        marked.lines.get(line.checked_sub(1)?).copied()
    };
    let line = said.lines().filter(|line| !line.contains("warning: ")).find_map(source_line);
    Some(Error { line, ..Error::new(format!("{} cannot expand it: {why}", program.display())) })
}
