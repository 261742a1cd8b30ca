//! Instructions that compilers wrote.

use std::path::{Path, PathBuf};

use super::{accepted, assert_none, compare, shared};
use crate::asm::{implied_lanes, parse_inst, print_inst};
use crate::isa::{Class, Target};

fn corpus() -> Vec<PathBuf> {
    let home = || Path::new(&std::env::var("HOME").unwrap()).join(".cache/corpus");
    let root = std::env::var_os("GCNPEEP_CORPUS").map_or_else(home, PathBuf::from);
    let files: Vec<_> =
        glob::glob(root.join("*/*.s").to_str().unwrap()).unwrap().map(Result::unwrap).collect();
    assert!(!files.is_empty(), "no corpus in {}", root.display());
    files
}

fn statements(listing: &str) -> impl Iterator<Item = &str> {
    let lines = listing.lines().filter_map(|line| line.strip_prefix('\t')?.split(';').next());
    lines.map(str::trim).filter(|line| {
        line.starts_with(|first: char| first.is_ascii_lowercase()) && !line.contains('=')
    })
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_is_known_and_encodable_and_prints_back() {
    let mut faults = Vec::new();
    for path in corpus() {
        let listing = std::fs::read_to_string(&path).unwrap();
        let mut target = Target::named(path.to_str().unwrap().rsplit('.').nth(1).unwrap()).unwrap();
        target.lanes = statements(&listing)
            .find_map(|text| implied_lanes(text, target))
            .unwrap_or(target.lanes);
        let mut vgpr_msb = 0;
        for text in statements(&listing) {
            let inst = match parse_inst(text, target, vgpr_msb) {
                Ok(inst) if inst.class() != Class::Unknown && inst.is_encodable(target) => inst,
                other => {
                    faults.push(format!(
                        "{}: {text}: {:?}",
                        target.name,
                        other.map(|inst| inst.class())
                    ));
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
                || (again.op.family, &again.operands, &again.texts)
                    != (inst.op.family, &inst.operands, &inst.texts)
            {
                faults.push(format!("{}: {text}: printed as {printed}", target.name));
            }
        }
    }
    assert_none(&faults);
}

/// The processor and the instruction of an excerpt's line, such as
/// `14 ; GFX10-NEXT: s_mov_b32 s2, s4`.
fn cut_out<'a>(file: &str, line: &'a str) -> Option<(&'static str, &'a str)> {
    let start = line.find(" s_").or(line.find(" v_"))?;
    let prefixes =
        [("GFX10", "gfx1010"), ("GFX11", "gfx1100"), ("GFX12", "gfx1200"), ("GFX7", "gfx700")];
    let prefixes = [
        &prefixes[..],
        &[("GFX8", "gfx803"), ("VI-", "gfx803"), ("GFX68", "gfx600"), ("SI-", "gfx600")],
    ];
    let context = format!("{file} {}", &line[..start]).to_uppercase();
    let processor = prefixes
        .concat()
        .iter()
        .find(|known| context.contains(known.0))
        .map_or("gfx900", |known| known.1);
    Some((processor, line[start..].trim_end_matches("global() label").trim()))
}

#[test]
#[ignore = "needs LLVM 22 and ../shared"]
fn the_excerpts_have_llvms_roles_and_print_back() {
    let mut by_target = indexmap::IndexMap::<Target, Vec<String>>::new();
    for entry in glob::glob(shared("excerpts/*.txt").to_str().unwrap()).unwrap() {
        let path = entry.unwrap();
        let excerpt = std::fs::read_to_string(&path).unwrap();
        let file = path.file_name().unwrap().to_str().unwrap();
        for (processor, text) in excerpt.lines().filter_map(|line| cut_out(file, line)) {
            let mut target = Target::named(processor).unwrap();
            target.lanes = implied_lanes(text, target).unwrap_or(target.lanes);
            by_target.entry(target).or_default().push(text.into());
        }
    }
    assert!(by_target.values().map(Vec::len).sum::<usize>() > 400);
    for (target, lines) in by_target {
        let samples = accepted(target, lines.clone());
        assert_eq!(samples.len(), lines.len(), "{target:?}");
        assert_none(&compare(target, &samples));
    }
}
