//! Random programs, for every generation and wave size.

use std::collections::BTreeMap;

use gcnpeep::verify;

use super::programs::Generator;
use super::*;

pub const SECTIONS: &[&str] = &["scalar", "scalar", "carry", "carry", "vector", "memory"];

pub const IN_CONSTRUCTS: &[&str] = &["scalar", "arm", "arm", "arm", "arm"];

/// Vector moves under divergent control flow. Kernels keep a value in a VGPR so high that it costs
/// a wave.
pub fn moves_in_constructs(generator: Generator, functions: usize) -> String {
    let mut sections = vec!["moves"; 4];
    sections.extend(generator.has_dual_issue().then_some("dual"));
    generator.structured().with_far_vgpr().listing(functions, 8, &sections)
}

/// Optimizes a listing and checks what needs no referee.
pub fn settled(name: &str, text: &str, machine: Machine) -> String {
    let once = optimized(name, text, &options(machine));
    assert!(once.lines().count() < text.lines().count(), "{name}: nothing was removed");
    assert_eq!(verify(text, &once, &options(machine)).unwrap(), [], "{name}");
    let twice = optimize(&once, &options(machine)).unwrap();
    for function in twice.functions {
        let is_settled = function.status == Status::Unchanged;
        let case =
            Case { name: format!("{name}-again"), texts: [&once, &twice.text], flags: Vec::new() };
        assert!(is_settled, "a second run changes {}: {:?}", function.name, case.save());
    }
    once
}

#[test]
fn random_programs_are_proved_and_settle_in_one_run() {
    for seed in seeds() {
        for (number, machine) in (0..).zip(Machine::all()) {
            let name = format!("quick-{}-{}-{seed}", machine.cpu, machine.lanes);
            settled(
                &name,
                &Generator::new(machine, seed << 8 | number).listing(6, 8, SECTIONS),
                machine,
            );
        }
    }
}

#[test]
fn structured_programs_are_proved_and_settle_in_one_run() {
    for seed in seeds() {
        for (number, machine) in (0..).zip(Machine::all()) {
            let name = format!("structured-{}-{}-{seed}", machine.cpu, machine.lanes);
            let generator = Generator::new(machine, seed << 8 | number).structured();
            settled(&name, &generator.listing(6, 8, IN_CONSTRUCTS), machine);
        }
    }
}

#[test]
fn vector_moves_are_proved_and_settle_in_one_run() {
    for seed in seeds() {
        for (number, machine) in (0..).zip(Machine::all()) {
            let name = format!("moves-{}-{}-{seed}", machine.cpu, machine.lanes);
            let generator = Generator::new(machine, seed << 8 | number);
            settled(&name, &moves_in_constructs(generator, 6), machine);
        }
    }
}

/// The listing with the padding and the waits that LLVM would give it. The referee cannot always
/// tell a new hazard from an old one close by.
pub fn padded(name: &str, text: &str, machine: Machine) -> String {
    let [path, _] = Case { name: name.to_owned(), texts: [text, ""], flags: Vec::new() }.save();
    let mut referee = Command::new(shared("referee/no-new-hazards"));
    let output = referee.arg(path).args(machine.referee_flags()).arg("--json").output().unwrap();
    let verdict: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut insertions = BTreeMap::<u64, String>::new();
    for need in verdict["hazards"].as_array().unwrap_or_else(|| panic!("{verdict}")) {
        let statements = need["inserts"]
            .as_str()
            .unwrap()
            .split("; ")
            .map(|statement| format!("\t{statement}\n"));
        insertions.entry(need["line"].as_u64().unwrap()).or_default().extend(statements);
    }
    let lines = (1..).zip(text.split_inclusive('\n'));
    lines
        .flat_map(|(number, line)| [insertions.get(&number).map_or("", String::as_str), line])
        .collect()
}

#[test]
#[ignore = "needs ../shared/referee"]
fn both_referees_accept_optimized_random_programs() {
    let mut objections = Vec::new();
    for seed in seeds() {
        for (number, machine) in (128..).zip(Machine::all()) {
            let generator = || Generator::new(machine, seed << 8 | number);
            let listings = [
                ("random", generator().listing(48, 10, SECTIONS)),
                ("shaped", generator().structured().listing(16, 8, IN_CONSTRUCTS)),
                ("moved", moves_in_constructs(generator(), 16)),
            ];
            for (kind, text) in listings {
                let name = format!("{kind}-{}-{}-{seed}", machine.cpu, machine.lanes);
                let text = padded(&name, &text, machine);
                let result = settled(&name, &text, machine);
                objections.extend(
                    Case { name, texts: [&text, &result], flags: machine.referee_flags() }
                        .objections("40"),
                );
            }
        }
    }
    assert!(objections.is_empty(), "{}", objections.join("\n"));
}
