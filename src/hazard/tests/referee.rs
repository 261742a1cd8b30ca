//! Holds the rules against LLVM's own, through `no-new-hazards`.

use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;

use super::edits::blind_edit;
use super::programs::{Generator, Machine};
use super::*;
use crate::isa::Class;
use crate::listing::Function;

/// `GCNPEEP_SEEDS` repeats the tests with more seeds, and on the whole corpus.
pub fn seeds() -> u64 {
    std::env::var("GCNPEEP_SEEDS").map_or(1, |count| count.parse().unwrap())
}

fn referee(texts: &[&str], flags: &[String]) -> serde_json::Value {
    let directory = tempfile::tempdir().unwrap();
    let mut command = Command::new(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/referee/no-new-hazards"),
    );
    for (number, text) in texts.iter().enumerate() {
        let path = directory.path().join(format!("{number}.s"));
        std::fs::write(&path, text).unwrap();
        command.arg(path);
    }
    let output = command.args(flags).args(["--delay-alu", "--json"]).output().unwrap();
    let verdict: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(verdict["not_lifted"], serde_json::json!([]), "{}", verdict["error"]);
    verdict
}

#[test]
#[ignore = "needs ../shared/referee"]
fn every_need_that_llvm_finds_in_careless_code_is_found() {
    let (mut missed, mut met) = (Vec::new(), 0);
    for (seed, machine) in
        (0..seeds()).flat_map(|seed| Machine::all().into_iter().map(move |machine| (seed, machine)))
    {
        let text = Generator::new(machine, seed).listing(120, 15, &["hazard"]);
        let listing = Listing::read(
            &text,
            &Options { wavefront_size: Some(machine.lanes), ..Options::default() },
        )
        .unwrap();
        let verdict = referee(&[&text], &machine.referee_flags());
        for function in &listing.functions {
            let insts = listing.body(function).unwrap().insts;
            let mut found = scan(&insts, function.target, function.kernel);
            // What is only supposed of unseen code would explain a need by chance.
            let is_call = |id: InstId| insts[id.index()].class() == Class::Call;
            found.retain(|hazard| {
                let at_entry = hazard.first.is_none() && matches!(hazard.cure, Cure::WaitStates(_));
                hazard.basis == Basis::Code && !at_entry && !hazard.first.is_some_and(is_call)
            });
            for need in verdict["hazards"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|need| need["function"] == *function.name)
            {
                let at = insts
                    .partition_point(|inst| u64::from(inst.line) < need["line"].as_u64().unwrap());
                // A label touches no register. LLVM drains loads there, ahead of a loop, so that
                // the loop need not wait on each trip.
                if need["instruction"].as_str().unwrap().ends_with(':') {
                    continue;
                }
                let states = need["needs"]["wait states"].as_u64().unwrap_or(0);
                // LLVM puts what it needs ahead of the padding that is there already.
                let is_filler = |inst: &Inst| matches!(inst.class(), Class::Padding | Class::Wait);
                let explains = |hazard: &Hazard| {
                    // LLVM waits right after the write of a mask, and we name the latest place.
                    let then = match hazard.first {
                        Some(write) if hazard.rule.belongs_to_first() => write.index() + 1,
                        _ => hazard.index(insts.len()),
                    };
                    then <= at
                        && insts[then..at].iter().all(is_filler)
                        && u64::from(hazard.shortfall) >= states
                };
                if found.iter().any(explains) {
                    met += 1;
                } else {
                    missed.push(format!(
                        "{machine:?}, seed {seed}: {need}\n{}",
                        &text[function.span.clone()]
                    ));
                }
            }
        }
    }
    missed.sort_by_key(String::len);
    missed.iter().for_each(|miss| println!("{}", miss.lines().next().unwrap()));
    assert!(
        missed.is_empty(),
        "{} of {met} missed:\n{}",
        missed.len(),
        missed[..missed.len().min(3)].join("\n")
    );
    assert!(met > 2000, "{met}");
}

/// Keeps as many blind edits as the rules allow, and gives the new text and how many those are.
fn edit_blindly(listing: &Listing, function: &Function, rng: &mut Rng) -> (String, usize) {
    let (body, target) = (listing.body(function).unwrap(), function.target);
    let before: Vec<_> = body.insts.iter().collect();
    let mut edits: Vec<Option<Option<Inst>>> = vec![None; before.len()];
    let apply = |edits: &[Option<Option<Inst>>]| -> (Vec<Inst>, Vec<Option<usize>>) {
        let edited = |(at, edit): (usize, &Option<Option<Inst>>)| {
            Some((edit.clone().unwrap_or_else(|| Some(before[at].clone()))?, Some(at)))
        };
        edits.iter().enumerate().filter_map(edited).unzip()
    };
    for _ in 0..before.len().min(400_000 / before.len().max(1)) {
        let at = rng.usize(..before.len());
        let Some(edit) = blind_edit(before[at], target, rng) else { continue };
        let previous = edits[at].replace(edit);
        let (after, source) = apply(&edits);
        let origin = |at: usize| source.get(at).map_or(before.len(), |from| from.unwrap());
        let new = introduced([&body.insts, &after], target, function.kernel, |at| {
            origin(at)..=origin(at)
        });
        if !new.is_empty()
            || clauses_kept(&before, &after.iter().collect::<Vec<_>>(), &source).is_err()
        {
            edits[at] = previous;
        }
    }
    let arena = typed_arena::Arena::new();
    let mut code = Code::new(&body.insts);
    for (at, edit) in edits.iter().enumerate() {
        match edit {
            Some(Some(changed)) => code.replace(InstId::new(at), changed),
            Some(None) => code.remove(InstId::new(at)),
            None => {}
        }
    }
    if body.insts.iter().any(|inst| inst.class() == Class::Delay) {
        super::hints::update_hints(&mut code, target, &arena);
    }
    let text = listing.emit(function, &body, &code.insts().collect::<Vec<_>>());
    (text, edits.iter().flatten().count())
}

#[test]
#[ignore = "needs ../shared/referee and the corpus"]
fn blind_edits_that_the_rules_allow_pass_llvm() {
    let home = || PathBuf::from(std::env::var("HOME").unwrap()).join(".cache/corpus");
    let corpus = std::env::var("GCNPEEP_CORPUS").map_or_else(|_| home(), PathBuf::from);
    let pattern = corpus.join(if seeds() > 1 { "*/*.s" } else { "indexing/*.s" });
    let (mut rejected, mut kept) = (Vec::new(), 0);
    for path in glob::glob(pattern.to_str().unwrap()).unwrap().map(Result::unwrap) {
        let text = std::fs::read_to_string(&path).unwrap();
        let listing = Listing::read(&text, &Options::default()).unwrap();
        let mut rng = Rng::with_seed(seeds());
        let replace = |function| {
            let (text, count) = edit_blindly(&listing, function, &mut rng);
            kept += count;
            Some(text)
        };
        let edited = listing.assemble(&listing.functions.iter().map(replace).collect::<Vec<_>>());
        let verdict = referee(&[&text, &edited], &[]);
        if verdict["hazards"] != serde_json::json!([])
            || verdict["clauses"] != serde_json::json!([])
        {
            let kept = std::env::temp_dir().join(path.file_name().unwrap());
            std::fs::write(&kept, edited).unwrap();
            rejected.push(format!(
                "{}: {} {}",
                kept.display(),
                verdict["hazards"][0],
                verdict["clauses"][0]
            ));
        }
    }
    assert!(rejected.is_empty(), "{}", rejected.join("\n"));
    assert!(kept > 2000, "{kept}");
}
