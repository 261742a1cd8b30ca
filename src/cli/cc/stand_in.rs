//! Lets another program start gcnpeep in the place of a linker or a compiler.
//!
//! Clang and ccache take the path of a program, and no arguments for it. So the path is a link to
//! this program, in a folder of its own, and a file beside the link says what to do.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use serde::{Deserialize, Serialize};

use super::job::Job;
use super::plan::Lineage;
use super::{Build, CcArgs, exit_code, run_command};
use crate::cli::Failure;
use crate::cli::opt::summary::ListingRecord;

const ORDERS: &str = "gcnpeep-stand-in.json";
/// Each link that has run leaves its records in a file whose name starts so.
const RECORDS: &str = "records";

/// What the file beside the link says.
#[derive(Deserialize, Serialize)]
struct Orders {
    version: String,
    /// `cc` and its flags.
    flags: Vec<OsString>,
    duty: Duty,
}

#[derive(Deserialize, Serialize)]
enum Duty {
    /// The arguments are a compiler and its own.
    Launcher,
    /// The arguments are meant for `linker`.
    Linker { linker: String, clang: PathBuf, lineage: Lineage },
}

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    args: CcArgs,
}

/// A link to this program, with its orders.
pub struct StandIn {
    pub program: PathBuf,
}

impl StandIn {
    fn new(scratch: &Path, name: &str, orders: &Orders) -> io::Result<StandIn> {
        let folder = tempfile::tempdir_in(scratch)?.keep();
        let stand_in = StandIn { program: folder.join(name) };
        fs::write(stand_in.orders(), serde_json::to_vec(orders)?)?;
        #[cfg(unix)]
        std::os::unix::fs::symlink(std::env::current_exe()?, &stand_in.program)?;
        #[cfg(not(unix))]
        fs::copy(std::env::current_exe()?, &stand_in.program)?;
        Ok(stand_in)
    }

    pub fn folder(&self) -> &Path {
        self.program.parent().unwrap_or(Path::new(""))
    }

    /// The file of its orders. A launcher's holds all that decides its results, and nothing else.
    pub fn orders(&self) -> PathBuf {
        self.program.with_file_name(ORDERS)
    }

    /// The records of each link that it has run, in a fixed order.
    pub fn finished_links(&self) -> Result<Vec<Vec<ListingRecord>>, Failure> {
        let read = || -> io::Result<Vec<Vec<ListingRecord>>> {
            let mut files = Vec::new();
            for entry in fs::read_dir(self.folder())? {
                let entry = entry?;
                if entry.file_name().to_string_lossy().starts_with(RECORDS) {
                    files.push(fs::read(entry.path())?);
                }
            }
            files.sort();
            files.iter().map(|file| Ok(serde_json::from_slice(file)?)).collect()
        };
        read().map_err(|error| Failure::about(self.folder(), error))
    }

    /// Links may run at the same time, so each has a file of its own.
    fn leave_records(&self, records: &[ListingRecord]) -> io::Result<()> {
        let mut file = tempfile::Builder::new().prefix(RECORDS).tempfile_in(self.folder())?;
        file.write_all(&serde_json::to_vec(records)?)?;
        file.keep()?;
        Ok(())
    }

    fn play(&self, orders: &[u8], arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
        let Orders { flags, duty, .. } =
            serde_json::from_slice(orders).map_err(|it| Failure::about(&self.orders(), it))?;
        let parse = |command: Vec<OsString>| {
            Flags::parse_from(flags.iter().cloned().chain(["--".into()]).chain(command)).args
        };
        let Duty::Linker { linker, clang, lineage } = duty else {
            return run_command(&parse(arguments), &flags, None);
        };
        let words = arguments.into_iter().map(OsString::into_string).collect::<Result<Vec<_>, _>>();
        let words = words.map_err(|word| Failure::about(Path::new(&word), "it is not UTF-8"))?;
        let args = parse(vec![linker.clone().into()]);
        let mut build = Build::new(&args, &flags, args.options()?, self.folder());
        let status = build.link(&Job::from_iter([linker]).with(words), &clang, &lineage)?;
        self.leave_records(&build.records).map_err(|error| Failure::about(self.folder(), error))?;
        Ok(exit_code(status))
    }
}

/// Plays the part that this process was started for. `None` if it was started as `gcnpeep`.
pub fn run_as_stand_in() -> Option<Result<ExitCode, Failure>> {
    let mut arguments = std::env::args_os();
    let stand_in = StandIn { program: arguments.next()?.into() };
    // A bare name was found on the path, and says nothing of a folder.
    if !stand_in.program.is_absolute() {
        return None;
    }
    let orders = fs::read(stand_in.orders()).ok()?;
    Some(stand_in.play(&orders, arguments.collect()))
}

impl Build<'_> {
    /// A program that does what `gcnpeep cc` with our flags does.
    pub(super) fn stand_in_for_launcher(&self) -> Result<StandIn, Failure> {
        self.stand_in("gcnpeep-cc", Duty::Launcher)
    }

    /// A program called `name` that links as `linker` does, but optimizes on the way.
    pub(super) fn stand_in_for_linker(
        &self,
        name: &str,
        linker: &str,
        clang: &Path,
        lineage: &Lineage,
    ) -> Result<StandIn, Failure> {
        let (linker, clang, lineage) = (linker.to_owned(), clang.to_owned(), lineage.clone());
        self.stand_in(name, Duty::Linker { linker, clang, lineage })
    }

    fn stand_in(&self, name: &str, duty: Duty) -> Result<StandIn, Failure> {
        let version = env!("CARGO_PKG_VERSION").to_owned();
        let orders = Orders { version, flags: self.flags.to_vec(), duty };
        StandIn::new(self.scratch, name, &orders).map_err(|it| Failure::about(self.scratch, it))
    }
}
