//! The program, as users run it.
#![cfg(unix)]

mod build;
mod code_objects;
mod commands;
mod device_links;
mod files;
mod launchers;
mod many_files;
mod overwriting;
mod pasted;
mod patching;
mod reports;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

const GCNPEEP: &str = env!("CARGO_BIN_EXE_gcnpeep");
const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The move on line 3 is dead.
const LISTING: &str = "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx1030\"
store:
\ts_mov_b32 s4, 7
\tglobal_store_dword v0, v1, s[0:1]
\ts_endpgm
";

fn optimized() -> String {
    LISTING.replace("\ts_mov_b32 s4, 7\n", "")
}

/// A folder to work in, which holds [`LISTING`] as `k.s`.
struct Desk(tempfile::TempDir);

/// What a command did.
#[derive(Debug, PartialEq)]
struct Run {
    code: i32,
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Desk {
        let desk = Desk(tempfile::tempdir().unwrap());
        desk.write("k.s", LISTING);
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Runs a shell line, with `gcnpeep` on the path and the test inputs in `$DATA`.
    fn sh(&self, line: &str) -> Run {
        let folder = std::path::Path::new(GCNPEEP).parent().unwrap().display();
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(self.0.path());
        shell.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()));
        shell
            .env("DATA", format!("{ROOT}/testdata/cli"))
            .env("NO_COLOR", "1")
            .env_remove("CLICOLOR_FORCE");
        shell.output().unwrap().into()
    }

    /// Runs a shell line that must succeed.
    #[track_caller]
    fn ok(&self, line: &str) -> Run {
        let run = self.sh(line);
        assert_eq!(run.code, 0, "{line}\n{}{}", run.out, run.err);
        run
    }

    /// Runs a shell line that must exit 2, and say `words` on standard error.
    #[track_caller]
    fn refused(&self, line: &str, words: &str) -> Run {
        let run = self.sh(line);
        assert!(
            run.code == 2 && run.err.contains(words),
            "{line} exits {}:\n{}",
            run.code,
            run.err
        );
        run
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}
