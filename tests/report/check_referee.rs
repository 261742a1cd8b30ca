//! `gcnpeep check`, against LLVM's own hazard passes.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use rayon::prelude::*;
use serde_json::Value;

use crate::corpus::corpus;
use crate::{read, run, write};

#[allow(dead_code, reason = "the tests of the optimizer use the rest")]
#[path = "../soundness/programs.rs"]
mod programs;

/// `GCNPEEP_SEEDS` makes the samples larger.
fn seeds() -> u64 {
    std::env::var("GCNPEEP_SEEDS").map_or(1, |count| count.parse().unwrap())
}

/// What LLVM would insert into a file.
fn needs(path: &str, flags: &[String]) -> Vec<Value> {
    let referee = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/referee/no-new-hazards");
    let output = Command::new(referee).arg(path).args(flags).arg("--json").output().unwrap();
    let verdict: Value = serde_json::from_slice(&output.stdout).unwrap();
    verdict["hazards"].as_array().unwrap_or_else(|| panic!("{path}: {verdict}")).clone()
}

fn findings(path: &str, flags: &[&str]) -> Vec<Value> {
    let report = run(&[&["check", path, "--format", "json"], flags].concat()).json();
    report["findings"].as_array().unwrap().clone()
}

fn line_of(item: &Value) -> usize {
    item["line"].as_u64().unwrap() as usize
}

#[test]
#[ignore = "needs the corpus"]
fn compiled_code_has_no_finding() {
    let files = corpus();
    let paths: Vec<&str> = files.iter().map(|path| path.to_str().unwrap()).collect();
    let result = run(&[&["check"], &paths[..]].concat());
    assert_eq!((result.status, result.stdout.as_str(), result.stderr.as_str()), (0, "", ""));
}

/// What became of one deleted wait.
struct Deletion {
    place: String,
    is_asked_back: bool,
    is_found: bool,
}

/// Deletes one wait or one piece of padding from each function of a listing.
fn delete_waits(path: &Path, rng: &mut Rng) -> Vec<Deletion> {
    let text = read(path);
    let mut lines: Vec<&str> = text.lines().collect();
    let is_wait = |line: &str| {
        ["s_wait", "s_nop", "v_nop"].iter().any(|start| line.trim_start().starts_with(start))
    };
    let ends = (0..lines.len()).filter(|&at| lines[at].starts_with(".Lfunc_end"));
    let bounds: Vec<usize> = [0].into_iter().chain(ends).collect();
    let mut deleted = Vec::new();
    for function in bounds.windows(2).map(|pair| pair[0]..pair[1]) {
        let waits: Vec<usize> = function.clone().filter(|&at| is_wait(lines[at])).collect();
        if let Some(at) = rng.choice(waits) {
            deleted.push((function, format!("{}:{}:{}", path.display(), at + 1, lines[at])));
            lines[at] = "";
        }
    }

    let folder = tempfile::tempdir().unwrap();
    let edited = write(&folder, "edited.s", &(lines.join("\n") + "\n"));
    let known = needs(path.to_str().unwrap(), &[]);
    let is_new = |need: &Value| {
        !known.iter().any(|old| old["line"] == need["line"] && old["inserts"] == need["inserts"])
    };
    let asked: Vec<usize> =
        needs(&edited, &[]).iter().filter(|it| is_new(it)).map(line_of).collect();
    let found: Vec<usize> = findings(&edited, &[]).iter().map(line_of).collect();
    let outcome = |(function, place): (std::ops::Range<usize>, String)| {
        let is_within = |line: &usize| function.contains(&(line - 1));
        let (is_asked_back, is_found) = (asked.iter().any(is_within), found.iter().any(is_within));
        Deletion { place, is_asked_back, is_found }
    };
    deleted.into_iter().map(outcome).collect()
}

#[test]
#[ignore = "needs ../shared/referee and the corpus"]
fn nearly_every_deleted_wait_that_llvm_asks_back_is_found() {
    let mut files = corpus();
    if seeds() == 1 {
        files = files.into_iter().step_by(5).collect();
    }
    let rounds: Vec<_> =
        (0..seeds()).flat_map(|seed| files.iter().map(move |path| (seed, path))).collect();
    let delete = |(number, &(seed, path)): (usize, &(u64, &std::path::PathBuf))| {
        delete_waits(path, &mut Rng::with_seed(seed << 16 | number as u64))
    };
    let deletions: Vec<Deletion> = rounds.par_iter().enumerate().flat_map(delete).collect();

    let asked = deletions.iter().filter(|it| it.is_asked_back).count();
    let disputed = || deletions.iter().filter(|it| it.is_asked_back != it.is_found);
    for Deletion { place, is_found, .. } in disputed() {
        println!("{} {place}", if *is_found { "only we want" } else { "missed" });
    }
    let missed = disputed().filter(|it| it.is_asked_back).count();
    println!("{} deleted, {asked} asked back, {missed} of those missed", deletions.len());
    assert!(asked > 100 && missed * 20 <= asked);
}

/// The text with what LLVM would insert.
fn with_insertions(text: &str, needs: &[Value]) -> String {
    let mut insertions = BTreeMap::<usize, String>::new();
    for need in needs {
        let statements = need["inserts"].as_str().unwrap().split("; ");
        insertions
            .entry(line_of(need))
            .or_default()
            .extend(statements.map(|it| format!("\t{it}\n")));
    }
    let padded = (1..)
        .zip(text.split_inclusive('\n'))
        .flat_map(|(number, line)| [insertions.get(&number).map_or("", String::as_str), line]);
    padded.collect()
}

#[test]
#[ignore = "needs ../shared/referee"]
fn straight_careless_code_that_llvm_has_padded_has_no_hazard() {
    // The referee inserts no wait for the LDS half of `flat_*`, and leaves wait fields as they are.
    // LLVM's search visits each block once, and so may miss the shortest path through branches.
    let unjudged = ["flat_load", "lds_param_load", ".LBB"];
    let is_judged = |line: &&str| !unjudged.iter().any(|part| line.contains(part));
    let alarms = |(seed, machine): (u64, programs::Machine)| {
        let careless = programs::Generator::new(machine, seed).listing(60, 12, &["hazard"]);
        let name = format!("padded-{}-{}-{seed}.s", machine.cpu, machine.lanes);
        let path = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
        let mut text: String = careless.split_inclusive('\n').filter(is_judged).collect();
        // One of LLVM's cures may call for another.
        for _ in 0..2 {
            std::fs::write(&path, &text).unwrap();
            text = with_insertions(&text, &needs(&path, &machine.referee_flags()));
        }
        std::fs::write(&path, text).unwrap();
        let mut found = findings(&path, &["--wavefront-size", &machine.lanes.to_string()]);
        found.retain(|finding| finding["kind"] == "hazard" || finding["kind"] == "missing_wait");
        Vec::from_iter(found.iter().map(|finding| format!("{name}: {}", finding["message"])))
    };
    let machines = |seed| programs::Machine::all().into_iter().map(move |machine| (seed, machine));
    let cases: Vec<_> = (0..seeds()).flat_map(machines).collect();
    let alarms: Vec<String> = cases.into_par_iter().flat_map(alarms).collect();
    assert!(alarms.is_empty(), "{}", alarms.join("\n"));
}
