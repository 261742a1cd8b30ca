//! Writes to the standard streams and to files.
//!
//! A reader that closes its pipe has seen all it wants, so that is no error and leaves the exit
//! status as it would have been.

use std::fmt::Display;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};

use super::Failure;
use super::input::is_dash;
use crate::interrupt;

/// As many as Linux follows.
const MAX_SYMLINKS: usize = 40;
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

/// Writes to standard output, byte for byte.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    to_stdout(io::stdout().lock(), bytes.as_ref())
}

/// Writes to standard output, without the colours unless that is a terminal that wants them.
pub fn print_styled(text: &str) -> Result<(), Failure> {
    to_stdout(anstream::stdout().lock(), text.as_bytes())
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn note(message: impl Display) {
    let _ = anstream::stderr().write_all(format!("{message}\n").as_bytes());
}

/// A message marked as a warning, for [`note`].
pub fn warning(message: impl Display) -> String {
    format!("{WARNING}warning{WARNING:#}: {message}")
}

/// Gives a file new contents, all or nothing. `-` is standard output.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    write_with(path, bytes.as_ref(), None)
}

/// The same, but a new file gets the permissions of `model`, so that a program still runs.
pub fn write_like(path: &Path, bytes: &[u8], model: &Path) -> Result<(), Failure> {
    let model = model.metadata().ok().filter(|found| found.is_file() && !is_dash(model));
    write_with(path, bytes, model.map(|model| model.permissions()))
}

fn write_with(path: &Path, bytes: &[u8], if_new: Option<Permissions>) -> Result<(), Failure> {
    if is_dash(path) || path == Path::new("/dev/stdout") {
        return print(bytes);
    }
    let written = replaceable(path).and_then(|file| match file {
        Some(file) => replace(&file, bytes, if_new),
        None => to_stream(File::options().append(true).open(path)?, bytes),
    });
    written.map_err(|error| Failure::new(format_args!("cannot write {}: {error}", path.display())))
}

/// The one name of the file that [`write`] would replace or make. A stream has none.
pub fn replaced_file(path: &Path) -> Option<PathBuf> {
    if is_dash(path) {
        return None;
    }
    match replaceable(path) {
        Ok(file) => {
            let file = file?;
            Some(folder_of(&file).canonicalize().ok()?.join(file.file_name()?))
        }
        // Its folder is yet to be made.
        Err(_) => std::path::absolute(path).ok(),
    }
}

fn to_stdout(stdout: impl Write, bytes: &[u8]) -> Result<(), Failure> {
    to_stream(stdout, bytes)
        .map_err(|error| Failure::new(format_args!("cannot write to standard output: {error}")))
}

fn to_stream(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// The regular file that `path` leads to, which need not exist yet. There is none for a device, a
/// pipe, or a descriptor that is already open, such as `/dev/fd/3`.
fn replaceable(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_path_buf();
    for _ in 0..MAX_SYMLINKS {
        let folder = folder_of(&path).canonicalize()?;
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        match path.symlink_metadata() {
            Ok(found) if found.is_symlink() => path = folder.join(path.read_link()?),
            Ok(found) => return Ok(found.is_file().then_some(path)),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Some(path)),
            Err(error) => return Err(error),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn replace(path: &Path, bytes: &[u8], if_new: Option<Permissions>) -> io::Result<()> {
    // `File::create_new` gives the permissions of any new file, where `tempfile` would keep it
    // private.
    let mut fresh = interrupt::temporary(|| {
        let mut builder = tempfile::Builder::new();
        builder.prefix(".gcnpeep").make_in(folder_of(path), |at| File::create_new(at))
    })?;
    let old = fs::metadata(path).ok();
    if let Some(permissions) = old.as_ref().map(|old| old.permissions()).or(if_new) {
        fresh.as_file().set_permissions(permissions)?;
    }
    fresh.as_file_mut().write_all(bytes)?;
    if old.is_some() {
        // Otherwise a crash could lose both versions.
        fresh.as_file().sync_data()?;
    }
    fresh.persist(path)?;
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
