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

fn scan_all(target: Target, kernel: bool, insts: &[Inst]) -> Vec<Hazard> {
    scan(target, kernel, &insts.iter().collect::<Vec<_>>(), &Flow::new(insts))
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
        introduced(
            &scan_all(self.target, kernel, &self.before),
            &scan_all(self.target, kernel, &self.after),
            origin,
        )
    }
}
