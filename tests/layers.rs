//! Imports point one way, so that the proof depends on nothing that it checks.

use std::path::Path;

/// The modules, each of which may use only those before it.
const LAYERS: [&str; 22] = [
    "error",
    "interrupt",
    "options",
    "isa",
    "cfg",
    "asm",
    "resources",
    "listing",
    "counts",
    "algebra",
    "hazard",
    "contract",
    "outcome",
    "verify",
    "ir",
    "edit",
    "passes",
    "optimize",
    "retarget",
    "object",
    "report",
    "cli",
];

/// The modules that a text names by a path from the root, but for the tests at its end.
fn modules_named(text: &str) -> impl Iterator<Item = &str> {
    let (text, _) = text.split_once("#[cfg(test)]\nmod tests {").unwrap_or((text, ""));
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = code.flat_map(|line| line.split("crate::").skip(1)).flat_map(|path| {
        // As in `crate::{Error, interrupt}`.
        match path.strip_prefix('{') {
            Some(group) => group.split(", ").collect(),
            None => vec![path],
        }
    });
    paths.filter_map(|path| {
        let name = path.split(|it: char| !it.is_alphanumeric() && it != '_').next()?;
        name.starts_with(char::is_lowercase).then_some(name)
    })
}

#[test]
fn each_module_uses_only_those_before_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let rank = |module: &str| LAYERS.iter().position(|&layer| layer == module);
    let (mut checked, mut backwards) = (0, Vec::new());
    for folder in ["src", "passes"] {
        for entry in walkdir::WalkDir::new(root.join(folder)) {
            let entry = entry.unwrap();
            let path = entry.path().strip_prefix(root).unwrap();
            let parts: Vec<_> = path.iter().map(|it| it.to_str().unwrap()).collect();
            let is_test = parts.iter().any(|it| it.starts_with("tests") || *it == "against_llvm");
            if !path.to_str().unwrap().ends_with(".rs") || is_test {
                continue;
            }
            let module = if folder == "src" { parts[1].trim_end_matches(".rs") } else { folder };
            if ["lib", "main"].contains(&module) {
                continue;
            }
            let own = rank(module).unwrap_or_else(|| panic!("`{module}` is in no layer"));
            for used in modules_named(&std::fs::read_to_string(entry.path()).unwrap()) {
                checked += 1;
                if rank(used).is_none_or(|other| other > own) {
                    backwards.push(format!("{} uses {used}", path.display()));
                }
            }
        }
    }
    assert!(checked > LAYERS.len());
    assert!(backwards.is_empty(), "{backwards:#?}");
}
