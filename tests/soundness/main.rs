//! Tries to catch the optimizer in a wrong rewrite, and the verifier in a wrong proof.
//!
//! `GCNPEEP_SEEDS=n` repeats the random tests with n seeds. A failure leaves its two listings in
//! Cargo's directory for test files, and names them.

mod blind_spots;
mod branches;
mod interpreter;
mod known_faults;
mod mutants;
mod programs;
mod random;
mod sums;
mod traps;
mod unseen;
mod vectors;
mod verdicts;
mod waits;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gcnpeep::{Options, Status, optimize};
use programs::Machine;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("GCNPEEP_SEEDS").map_or(1, |count| count.parse().unwrap())
}

fn shared(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(name)
}

fn options(machine: Machine) -> Options {
    let mut options = Options::default();
    options.wavefront_size = Some(machine.lanes);
    options
}

/// A listing and a rewrite of it.
struct Case<'a> {
    name: String,
    texts: [&'a str; 2],
    /// For the referees.
    flags: Vec<String>,
}

impl Case<'_> {
    fn save(&self) -> [PathBuf; 2] {
        [0, 1].map(|side| {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!(
                "{}.{}.s",
                self.name,
                ["before", "after"][side]
            ));
            fs::write(&path, self.texts[side]).unwrap();
            path
        })
    }

    /// The referee's exit status and what it said.
    fn judge(&self, referee: &str, flags: &[&str]) -> (i32, String) {
        let files = self.save();
        let output = Command::new(shared("referee").join(referee))
            .args(&files)
            .args(&self.flags)
            .args(flags)
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        (
            output.status.code().unwrap(),
            format!("{referee} {} {}:\n{said}", files[0].display(), files[1].display()),
        )
    }

    /// The same for the emulator, with vector compares computed. Where both functions have the same
    /// vector opcodes it takes those for unknown, and then enters arms that `v_cmp_ne v1, v1` rules
    /// out. So each random function jumps over an opcode that the other version lacks.
    fn judge_behaviour(&self, runs: &str) -> (i32, String) {
        let marked = |text: &str, opcode: &str| {
            let mut result = String::new();
            for line in text.lines() {
                result += &format!("{line}\n");
                let number = line.strip_prefix('f').and_then(|it| it.strip_suffix(':'));
                if let Some(number) = number.and_then(|it| it.parse::<u32>().ok()) {
                    let label = format!(".Lstart{number}");
                    result += &format!("\ts_branch {label}\n\t{opcode} v0, v0\n{label}:\n");
                }
            }
            result
        };
        let texts = [marked(self.texts[0], "v_ceil_f32"), marked(self.texts[1], "v_floor_f32")];
        let name = format!("{}-exact", self.name);
        Case { name, texts: [&texts[0], &texts[1]], flags: self.flags.clone() }
            .judge("same-behaviour", &["--runs", runs])
    }

    /// What the referees have against it.
    fn objections(&self, runs: &str) -> Vec<String> {
        let verdicts = [self.judge_behaviour(runs), self.judge("no-new-hazards", &["--delay-alu"])];
        verdicts.into_iter().filter(|(status, _)| *status != 0).map(|(_, said)| said).collect()
    }
}

/// The optimized listing, every function of which was understood and proved.
#[track_caller]
fn optimized(name: &str, text: &str, options: &Options) -> String {
    let result = optimize(text, options).unwrap_or_else(|error| panic!("{name}: {error}"));
    if let Some(fault) =
        result.functions.iter().find(|it| matches!(it.status, Status::Unproved | Status::Skipped))
    {
        let [path, _] =
            Case { name: name.to_owned(), texts: [text, &result.text], flags: Vec::new() }.save();
        panic!("{}: {} is {:?}: {:?}", path.display(), fault.name, fault.status, fault.reason);
    }
    result.text
}
