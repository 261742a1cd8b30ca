//! `opt` and `verify` on code objects.

mod containers;
mod corpus;
mod functions;
mod proofs;

use std::ops::Range;

use object::{Object, ObjectSection, ObjectSymbol};
use serde_json::Value;

use crate::Desk;
use crate::code_objects::build;

/// A move that nothing reads, far from any hazard.
const DEAD: &str = "s_nop 7|s_nop 7|s_mov_b32 s9, 7|s_nop 7";
const STORE: &str = "buffer_store_dword v0, off, s[0:3], s4";

/// Links `k.hsaco` from `code`, which has `|` between its lines. `kernel NAME` or `function NAME`
/// opens a function, and `end NAME` closes it.
fn link(desk: &Desk, processor: &str, code: &str) {
    let mut text = format!(".amdgcn_target \"amdgcn-amd-amdhsa--{processor}\"\n.text\n");
    let mut descriptors = String::from(".rodata\n");
    for line in code.split('|').map(str::trim) {
        text += &match line.split_once(' ') {
            Some((kind @ ("kernel" | "function"), name)) => {
                if kind == "kernel" {
                    descriptors += &format!(
                        ".p2align 6\n.amdhsa_kernel {name}\n.amdhsa_next_free_vgpr 4\n\
                         .amdhsa_next_free_sgpr 40\n.end_amdhsa_kernel\n"
                    );
                }
                format!(
                    ".globl {name}\n.protected {name}\n.type {name},@function\n.p2align 8\n{name}:\n"
                )
            }
            Some(("end", name)) => format!(".size {name}, .-{name}\n"),
            _ => format!("{line}\n"),
        };
    }
    desk.write("k.s", text + &descriptors);
    build(desk, processor);
}

fn bytes(desk: &Desk, file: &str) -> Vec<u8> {
    std::fs::read(desk.path(file)).unwrap()
}

/// Where a symbol's bytes lie in a code object.
fn place(image: &[u8], symbol: &str) -> Range<usize> {
    let object = object::File::parse(image).unwrap();
    let mut symbols = object.symbols().chain(object.dynamic_symbols());
    let symbol = symbols.find(|it| it.name() == Ok(symbol)).unwrap();
    let section = object.section_by_index(symbol.section_index().unwrap()).unwrap();
    let start = section.file_range().unwrap().0 + symbol.address() - section.address();
    start as usize..(start + symbol.size()) as usize
}

/// Patches `file` to `short`, and gives the report's rows. The result must be proved, must have the
/// same size, and must be left alone by a second run.
#[track_caller]
fn patch(desk: &Desk, file: &str) -> Vec<Value> {
    desk.ok(&format!("gcnpeep opt {file} -o short --report r.json"));
    desk.ok(&format!("gcnpeep verify {file} short"));
    let again = desk.ok("gcnpeep opt short -o again && cmp short again").err;
    assert!(!again.contains(" optimized"), "{again}");
    assert_eq!(bytes(desk, "short").len(), bytes(desk, file).len());
    let rows = desk.json("r.json")["functions"].as_array().unwrap().clone();
    assert!(rows.iter().all(|row| row["status"] != "unproved"), "{rows:?}");
    rows
}

/// The same for one code object, in which nothing may change but the optimized functions, their
/// descriptors and at most three counts in the metadata for each.
#[track_caller]
fn patch_alone(desk: &Desk, file: &str) -> Vec<Value> {
    let rows = patch(desk, file);
    let (old, mut new) = (bytes(desk, file), bytes(desk, "short"));
    let object = object::File::parse(&*old).unwrap();
    let changed: Vec<_> = rows.iter().filter(|row| row["status"] == "optimized").collect();
    for name in changed.iter().map(|row| row["name"].as_str().unwrap()) {
        let code = place(&old, name);
        assert!(new[code.clone()] != old[code.clone()], "{name} is as it was");
        new[code.clone()].copy_from_slice(&old[code]);
        if object.dynamic_symbols().any(|it| it.name() == Ok(&format!("{name}.kd"))) {
            // `PGM_RSRC3` and `PGM_RSRC1`.
            let start = place(&old, &format!("{name}.kd")).start;
            new[start + 44..start + 52].copy_from_slice(&old[start + 44..start + 52]);
        }
    }
    let note = object.section_by_name(".note").and_then(|it| it.file_range()).unwrap_or_default();
    let others: Vec<_> = (0..old.len()).filter(|&at| old[at] != new[at]).collect();
    assert!(
        others.iter().all(|&at| (note.0..note.0 + note.1).contains(&(at as u64))),
        "{others:?}"
    );
    assert!(others.len() <= 3 * changed.len());
    rows
}

fn removed(rows: &[Value]) -> u64 {
    let count = |row: &Value, side: &str| row[side]["instructions"].as_u64().unwrap();
    rows.iter().map(|row| count(row, "before") - count(row, "after")).sum()
}

fn statuses(rows: &[Value]) -> Vec<&str> {
    rows.iter().map(|row| row["status"].as_str().unwrap()).collect()
}
