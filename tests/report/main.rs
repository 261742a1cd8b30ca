//! `gcnpeep pressure` and `gcnpeep diff`.

mod check;
mod check_referee;
mod commands;
mod corpus;
mod differences;
mod figures;
mod gate;
mod liveness;
mod page;
mod sources;

use std::path::Path;

use gcnpeep::Options;
use serde_json::Value;

const BEFORE: &str = "testdata/report/before.s";
const AFTER: &str = "testdata/report/after.s";

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}", self.stderr))
    }
}

fn command() -> assert_cmd::Command {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_gcnpeep"));
    command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command
}

fn finish(command: &mut assert_cmd::Command) -> Run {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code().unwrap(), stdout, stderr }
}

fn run(args: &[&str]) -> Run {
    finish(command().args(args))
}

fn run_on(input: &str, args: &[&str]) -> Run {
    finish(command().args(args).write_stdin(input))
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

/// Returns the path.
fn write(folder: &tempfile::TempDir, name: &str, text: &str) -> String {
    let path = folder.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, text).unwrap();
    path.to_str().unwrap().into()
}

fn options(mcpu: &str) -> Options {
    let mut options = Options::default();
    options.mcpu = Some(mcpu.into());
    options
}
