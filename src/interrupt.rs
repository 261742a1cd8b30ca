//! Removes temporary files when a signal ends the program, since no destructor runs then.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

/// Every temporary file and folder made so far. Their names are random, so one that is gone
/// already does no harm.
static TEMPORARIES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Makes a temporary file or folder that an interrupt does not leave behind.
pub fn temporary<T: AsRef<Path>>(make: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    static WATCHING: Once = Once::new();
    WATCHING.call_once(watch_signals);
    // Under the lock, a signal cannot come between making it and noting it.
    let mut temporaries = temporaries();
    let made = make()?;
    temporaries.push(made.as_ref().to_owned());
    Ok(made)
}

fn temporaries() -> MutexGuard<'static, Vec<PathBuf>> {
    TEMPORARIES.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
fn watch_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // What `nohup` or a shell has us ignore stays ignored, here and in the programs that we run.
    let fatal = [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    let Ok(mut signals) = signal_hook::iterator::Signals::new(fatal) else { return };
    std::thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        // The lock is held to the end, so that no other thread makes another.
        let temporaries = temporaries();
        for path in temporaries.iter() {
            let _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
        }
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    });
}

#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn watch_signals() {}
