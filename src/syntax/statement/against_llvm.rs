//! The table, the parser, the printer and the legality rules, each held against LLVM 22.

use std::path::{Path, PathBuf};

use super::{implied_lanes, parse_inst, print_inst};
use crate::isa::{Class, Format, Target};

fn corpus() -> Vec<PathBuf> {
    let home = || Path::new(&std::env::var("HOME").unwrap()).join(".cache/corpus");
    let root = std::env::var_os("GCNPEEP_CORPUS").map_or_else(home, PathBuf::from);
    let files: Vec<_> = glob::glob(root.join("*/*.s").to_str().unwrap()).unwrap().map(Result::unwrap).collect();
    assert!(!files.is_empty(), "no corpus in {}", root.display());
    files
}

fn statements(listing: &str) -> impl Iterator<Item = &str> {
    let lines = listing.lines().filter_map(|line| line.strip_prefix('\t')?.split(';').next());
    lines
        .map(str::trim)
        .filter(|line| line.starts_with(|first: char| first.is_ascii_lowercase()) && !line.contains('='))
}

fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(60)].join("\n"));
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_is_known_and_legal_and_prints_back() {
    let mut faults = Vec::new();
    for path in corpus() {
        let listing = std::fs::read_to_string(&path).unwrap();
        let mut target = Target::named(path.to_str().unwrap().rsplit('.').nth(1).unwrap()).unwrap();
        target.lanes = statements(&listing).find_map(|text| implied_lanes(text, target)).unwrap_or(target.lanes);
        let mut vgpr_msb = 0;
        for text in statements(&listing) {
            let inst = match parse_inst(text, target, vgpr_msb) {
                Ok(inst) if inst.class() != Class::Unknown && inst.is_legal(target) => inst,
                other => {
                    faults.push(format!("{}: {text}: {:?}", target.name, other.map(|inst| inst.class())));
                    continue;
                }
            };
            if inst.op.name == "s_set_vgpr_msb" {
                vgpr_msb = inst.immediate().unwrap() as u8;
            }
            let printed = print_inst(&inst, target);
            let again = parse_inst(&printed, target, vgpr_msb).unwrap();
            // The compiler's comments give the full number of each VGPR.
            let same_banks = !text.contains("/*") && !printed.contains("/*") || printed == text;
            if !same_banks
                || (again.op.family, &again.operands, &again.texts) != (inst.op.family, &inst.operands, &inst.texts)
            {
                faults.push(format!("{}: {text}: printed as {printed}", target.name));
            }
        }
    }
    assert_none(&faults);
}
