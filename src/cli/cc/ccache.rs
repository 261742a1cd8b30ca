//! A command that starts with ccache.
//!
//! If we ran its jobs ourselves, nothing would be cached. So ccache runs the command, and on a miss
//! starts the compiler through us. Our version and flags go into its key, which keeps optimized and
//! plain objects apart.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Build;
use super::job::Job;

/// ccache's own path, if `program` is ccache or a link to it that has a compiler's name.
pub fn find(program: &OsStr) -> Option<PathBuf> {
    let program = Path::new(program);
    let file = if program.components().count() > 1 {
        program.to_owned()
    } else {
        let path = env::var_os("PATH")?;
        env::split_paths(&path).map(|folder| folder.join(program)).find(|file| file.is_file())?
    };
    file.canonicalize().ok().filter(|file| file.file_stem() == Some(OsStr::new("ccache")))
}

impl Build<'_> {
    /// The command, set up to be cached. `None` if it has to be built without the cache.
    pub(super) fn through_ccache(&self, ccache: &Path) -> Option<Command> {
        // A hit would bring back the object, and none of our own files.
        if self.args.keep.is_some() || self.args.report.report.is_some() {
            return None;
        }
        let stand_in = self.stand_in_for_launcher().ok()?;
        // ccache splits its prefix at spaces.
        if stand_in.program.to_string_lossy().contains(' ') {
            return None;
        }
        // The variable overrides the user's own setting, which so has to be repeated in it.
        let setting = ["--get-config", "extra_files_to_hash"];
        let theirs = Job::from_iter([ccache.to_str()?]).with(setting).answer()?;
        let theirs = env::split_paths(&theirs).filter(|file| !file.as_os_str().is_empty());
        let key_files = env::join_paths(theirs.chain([stand_in.orders()])).ok()?;

        let mut command = self.args.as_given();
        command.env("CCACHE_PREFIX", &stand_in.program).env("CCACHE_EXTRAFILES", key_files);
        Some(command)
    }
}
