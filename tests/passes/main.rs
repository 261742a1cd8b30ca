//! The passes, on the cases in `testdata/passes` and on the compiler output in `testdata/listings`.

mod cases;
mod kernels;
mod listings;
mod packing;

use std::path::{Path, PathBuf};
use std::process::Command;

use gcnpeep::{Optimized, Options, Status};

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Optimizes, and checks what holds of every result: it is proved, `verify` agrees, and it is
/// final.
fn optimize(text: &str, options: &Options) -> Optimized {
    let result = gcnpeep::optimize(text, options).unwrap_or_else(|error| panic!("{error}\n{text}"));
    for function in &result.functions {
        assert!(
            matches!(function.status, Status::Optimized | Status::Unchanged),
            "{function:?}\n{text}"
        );
    }
    assert_eq!(gcnpeep::verify(text, &result.text, options).unwrap(), [], "{text}");
    assert_eq!(
        gcnpeep::optimize(&result.text, options).unwrap().text,
        result.text,
        "a second run changes it"
    );
    result
}

/// Has one of the referees judge a rewrite.
fn assert_accepted(referee: &str, before: &str, after: &str, flags: &[String]) {
    let folder = tempfile::tempdir().unwrap();
    let paths = [("before.s", before), ("after.s", after)].map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    let verdict = Command::new(in_project("../shared/referee").join(referee))
        .args(paths)
        .args(flags)
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&verdict.stdout) + String::from_utf8_lossy(&verdict.stderr);
    assert!(verdict.status.success(), "{referee}: {said}\n{before}\n{after}");
}
