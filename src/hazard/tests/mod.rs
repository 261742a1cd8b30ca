mod counters;
mod edits;
mod hints;
#[allow(dead_code, reason = "the tests of the whole optimizer use the rest")]
#[path = "../../../tests/soundness/programs.rs"]
mod programs;
mod referee;
mod rules;

use super::*;
use crate::Options;
use crate::listing::Listing;

/// Statements with `;` between them, for a processor such as `gfx900` or `gfx1100/64`.
fn parse(cpu: &str, code: &str) -> (Target, Vec<Inst>) {
    let (cpu, lanes) =
        cpu.split_once('/').map_or((cpu, None), |(cpu, lanes)| (cpu, lanes.parse().ok()));
    let lanes = lanes.or(Target::named(cpu).map(|target| target.lanes.into()));
    let options =
        Options { mcpu: Some(cpu.to_owned()), wavefront_size: lanes, ..Options::default() };
    let text = code.replace(';', "\n") + "\n";
    let listing = Listing::read(&text, &options).unwrap();
    let function = &listing.functions[0];
    (function.target, listing.body(function).unwrap().insts)
}

/// Two versions in one text: `old => new` is changed in place, `old =>` deleted, `=> new` inserted.
struct Versions {
    target: Target,
    before: Vec<Inst>,
    after: Vec<Inst>,
    source: Vec<Option<usize>>,
}

impl Versions {
    fn new(cpu: &str, code: &str) -> Versions {
        let (mut before, mut after, mut source) = (Vec::new(), Vec::new(), Vec::new());
        for statement in code.split(';') {
            let (old, new) = statement.split_once("=>").unwrap_or((statement, statement));
            let (old, new) = (
                Some(old.trim()).filter(|it| !it.is_empty()),
                Some(new.trim()).filter(|it| !it.is_empty()),
            );
            source.extend(new.map(|_| old.map(|_| before.len())));
            before.extend(old);
            after.extend(new);
        }
        let (target, before) = parse(cpu, &before.join(";"));
        Versions { target, before, after: parse(cpu, &after.join(";")).1, source }
    }

    fn introduced(&self, kernel: bool) -> Vec<Hazard> {
        let origin = |at: usize| {
            let place =
                self.source[at..].iter().find_map(|&from| from).unwrap_or(self.before.len());
            place..=place
        };
        introduced([&self.before, &self.after], self.target, kernel, origin)
    }
}

/// What a kernel of this code risks.
fn rules(cpu: &str, code: &str) -> Vec<Rule> {
    let (target, insts) = parse(cpu, &format!("{code}; s_endpgm"));
    assert!(insts.iter().all(|inst| inst.class() != crate::isa::Class::Unknown), "{code}");
    let mut rules: Vec<_> = scan(&insts, target, true).iter().map(|hazard| hazard.rule).collect();
    rules.dedup();
    rules
}

/// The pair needs exactly `count` of `filler` between them.
#[track_caller]
fn needs(cpu: &str, first: &str, count: usize, filler: &str, then: &str, rule: Rule) {
    let code = |count: usize| format!("{first}; {}{then}", format!("{filler}; ").repeat(count));
    assert_eq!(rules(cpu, &code(count - 1)), [rule], "{cpu}: {}", code(count - 1));
    assert_eq!(rules(cpu, &code(count)), [], "{cpu}: {}", code(count));
}

#[track_caller]
fn waits(cpu: &str, first: &str, count: usize, then: &str, rule: Rule) {
    needs(cpu, first, count, "s_mov_b32 s50, 0", then, rule);
}

#[track_caller]
fn clean(cpu: &str, code: &str) {
    assert_eq!(rules(cpu, code), [], "{cpu}: {code}");
}

/// The code has the hazard, unless `end` stands in the place of its `_`.
#[track_caller]
fn ended_by(cpu: &str, code: &str, end: &str, rule: Rule) {
    assert!(rules(cpu, &code.replace(" _;", " s_nop 7;")).contains(&rule), "{cpu}: {code}");
    clean(cpu, &code.replace(" _;", &format!(" {end};")));
}

#[track_caller]
fn new_rules(cpu: &str, kernel: bool, edit: &str) -> Vec<Rule> {
    Versions::new(cpu, edit).introduced(kernel).iter().map(|hazard| hazard.rule).collect()
}
