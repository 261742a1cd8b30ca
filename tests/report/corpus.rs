//! Real listings, against LLVM's figures and counts made without this crate.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use gcnpeep::{Change, Options, diff, pressure};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::{read, run};

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    files
        .filter(|path| {
            path.extension().is_some_and(|extension| extension == "s" || extension == "txt")
        })
        .collect()
}

pub fn corpus() -> Vec<PathBuf> {
    let default = || std::env::home_dir().unwrap().join(".cache/corpus");
    let files = files_in(&std::env::var_os("GCNPEEP_CORPUS").map_or_else(default, PathBuf::from));
    assert!(files.len() > 100);
    files
}

/// The `; Occupancy` of one function, less what LLVM 22 overlooks by not rounding SGPRs and LDS.
fn occupancy_in_whole_granules(function: &str, listing: &str) -> Option<u32> {
    let number = |text: &str, key: &str| {
        text.split_once(key)?.1.split_whitespace().next()?.parse::<u32>().ok()
    };
    let stated = number(function, "; Occupancy: ")?;
    let processor = listing.split_once("--gfx")?.1.split(['"', ':']).next()?;
    let sgprs = number(function, "; NumSGPRsForWavesPerEU: ")?;
    let by_sgprs = match processor.as_bytes() {
        [b'6' | b'7', _, _] => 512 / (sgprs.next_multiple_of(8) + 16),
        [_, _, _] => 800 / (sgprs.next_multiple_of(16) + 16),
        _ => stated,
    };
    let lds = number(function, "; LDSByteSize: ")?;
    // Of the corpus, only kernels for these come close to a step in LDS.
    if lds == 0 || !["900", "90a", "942"].contains(&processor) {
        return Some(stated.min(by_sgprs));
    }
    let symbol = format!(" {}.kd\n", function.lines().next()?);
    let metadata = listing.split_once(&symbol)?.0;
    let size = number(&metadata[metadata.rfind(".max_flat")?..], "_size: ")?;
    let by_lds = (65_536 / lds.next_multiple_of(512) * size.div_ceil(64)).div_ceil(4);
    Some(stated.min(by_sgprs).min(by_lds))
}

#[test]
#[ignore = "needs the corpus"]
fn occupancy_is_llvms_in_whole_granules_and_allocations_cover_the_peaks() {
    let mut compared = 0;
    for path in corpus() {
        let text = read(&path);
        let stripped: String =
            text.lines().flat_map(|line| [line.split(';').next().unwrap(), "\n"]).collect();
        let functions = pressure(&stripped, &Options::default()).unwrap();
        for function in &functions {
            let place = format!("{}: {}", path.display(), function.name);
            assert!(function.warnings.is_empty(), "{place}: {:?}", function.warnings);
            assert!(
                [&function.sgpr, &function.vgpr, &function.agpr]
                    .iter()
                    .all(|it| it.peak <= it.allocated),
                "{place}"
            );
        }
        for part in text.split("; -- Begin function ").skip(1) {
            let Some(waves) = occupancy_in_whole_granules(part, &text) else { continue };
            let function = functions
                .iter()
                .find(|function| part.lines().next() == Some(&function.name))
                .unwrap();
            assert_eq!(function.occupancy.waves, waves, "{}: {}", path.display(), function.name);
            compared += 1;
        }
    }
    assert!(compared > 800, "{compared}");
}

/// What must agree of a function. A code object has no symbols for what an internal function that
/// is no kernel declares, so there the figures are those of the code alone.
fn figures(function: &Value, hides_addresses: bool) -> Value {
    let of_code = ["/name", "/kernel", "/wavefront_size", "/warnings", "/size/scalar_alu"];
    let of_files = ["sgpr", "vgpr", "agpr"];
    let mut pointers = Vec::from(of_code.map(String::from));
    pointers.extend(of_files.iter().flat_map(|it| [format!("/{it}/peak"), format!("/{it}/used")]));
    if function["kernel"] == true {
        pointers.extend(of_files.map(|file| format!("/{file}/allocated")));
        pointers.extend(["/occupancy", "/spills"].map(String::from));
    }
    pointers.retain(|pointer| !(hides_addresses && pointer == "/vgpr/peak"));
    let depths = function["loops"].as_array().unwrap().iter().map(|it| it["depth"].clone());
    let figure = |pointer: String| (pointer.clone(), function.pointer(&pointer).unwrap().clone());
    let mut figures: Value =
        pointers.into_iter().map(figure).chain([("loops".into(), depths.collect())]).collect();
    // Only the descriptor has the padding, and that of a code object counts in blocks of up to 8.
    if function["occupancy"]["padded"] == true {
        let allocated = function["vgpr"]["allocated"].as_u64().unwrap();
        figures["/vgpr/allocated"] = allocated.next_multiple_of(8).into();
    }
    figures
}

#[test]
#[ignore = "needs the corpus and LLVM 22"]
fn each_listing_and_its_code_object_give_the_same_figures() {
    let measure = |path: &Path| {
        let report = run(&["pressure", "--format", "json", path.to_str().unwrap()]).json();
        report["functions"].as_array().unwrap().clone()
    };
    let compare = |path: &PathBuf| {
        let listed = measure(path);
        let processor = listed[0]["target"].as_str().unwrap();
        // LLVM has no disassembler for these.
        if processor.starts_with("gfx6") || processor.starts_with("gfx7") {
            return Vec::new();
        }
        let os = if read(path).contains("amd-amdhsa") { "amd-amdhsa" } else { "mesa-mesa3d" };
        let object = tempfile::NamedTempFile::new().unwrap();
        let mut assembler = Command::new("llvm-mc-22");
        assembler.args([format!("-triple=amdgcn-{os}"), format!("-mcpu={processor}")]);
        assembler.arg(format!("-mattr=+wavefrontsize{}", listed[0]["wavefront_size"]));
        assembler.args(["-filetype=obj", "-o"]).args([object.path(), path]);
        assert!(assembler.status().unwrap().success(), "{}", path.display());

        let assembled = measure(object.path());
        assert_eq!(listed.len(), assembled.len(), "{}", path.display());
        let twin = |listed: &Value| assembled.iter().find(|it| it["name"] == listed["name"]);
        let pair = |listed: &Value| {
            let twin = twin(listed);
            // Before gfx10, an encoding does not say how long the address of an image is.
            let causes = twin.map(|twin| twin["estimates"]["peaks"].to_string());
            let hides_addresses = causes.is_some_and(|causes| causes.contains("image_address"));
            let figures = |function: &Value| figures(function, hides_addresses);
            (path.clone(), figures(listed), twin.map(figures))
        };
        listed.iter().map(pair).collect()
    };
    let pairs: Vec<_> = corpus().par_iter().flat_map(compare).collect();
    assert!(pairs.len() > 1000, "{}", pairs.len());
    let mut disagreements = Vec::new();
    for (path, listed, assembled) in pairs {
        let (name, assembled) = (&listed["/name"], assembled.unwrap_or_default());
        for (key, figure) in listed.as_object().unwrap() {
            if *figure != assembled[key] {
                let place = format!("{}: {name}: {key}", path.display());
                disagreements.push(format!("{place}: {figure} against {}", assembled[key]));
            }
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

/// A line of `same-behaviour --roles`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Roles {
    line: usize,
    function: String,
    label: Option<String>,
    family: String,
    defs: Vec<String>,
    uses: Vec<String>,
}

/// The textbook iteration, one instruction at a time.
fn peak_sgprs(code: &[Roles], lines: &[&str]) -> u32 {
    let set = |names: &[String]| {
        names
            .iter()
            .filter_map(|it| it.strip_prefix('s')?.parse().ok())
            .fold(0, |set, n: u32| set | 1_u128 << n)
    };
    let labels: HashMap<_, _> =
        code.iter().enumerate().filter_map(|(at, it)| Some((it.label.as_deref()?, at))).collect();
    let facts = |it: &Roles| {
        let target = it
            .family
            .contains("BRANCH")
            .then(|| labels[lines[it.line - 1].split_whitespace().nth(1).unwrap()]);
        let falls = !["S_BRANCH", "S_ENDPGM"].contains(&&*it.family);
        let kept = if it.family.starts_with("S_CMOV") { set(&it.defs) } else { 0 };
        (set(&it.uses) | kept, set(&it.defs), target, falls)
    };
    let facts: Vec<_> = code.iter().map(facts).collect();
    let mut before = vec![0; code.len() + 1];
    loop {
        let (earlier, mut peak) = (before.clone(), 0);
        for (at, &(uses, defs, target, falls)) in facts.iter().enumerate().rev() {
            let after =
                target.map_or(0, |target| before[target]) | if falls { before[at + 1] } else { 0 };
            before[at] = after & !defs | uses;
            peak = peak.max(before[at].count_ones()).max((after | defs).count_ones());
        }
        if before == earlier {
            return peak;
        }
    }
}

#[test]
#[ignore = "needs the corpus and ../shared"]
fn peak_sgprs_equal_a_count_from_llvms_operand_roles() {
    let mut compared = 0;
    for path in corpus() {
        let text = read(&path);
        let lines: Vec<_> = text.lines().collect();
        let output = Command::new("../shared/referee/same-behaviour")
            .arg("--roles")
            .arg(&path)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", path.display());
        let roles: Vec<Roles> = serde_json::Deserializer::from_slice(&output.stdout)
            .into_iter()
            .map(Result::unwrap)
            .collect();
        let functions = pressure(&text, &Options::default()).unwrap();
        for code in roles.chunk_by(|one, next| one.function == next.function) {
            let has =
                |family: &str| code.iter().any(|it| it.family.replace('_', "").contains(family));
            if has("ENDPGM") && !["SWAPPC", "SETPC", "ADDPC"].into_iter().any(has) {
                let function =
                    functions.iter().find(|function| function.name == code[0].function).unwrap();
                assert_eq!(
                    function.sgpr.peak,
                    peak_sgprs(code, &lines),
                    "{}: {}",
                    path.display(),
                    function.name
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 700, "{compared}");
}

/// The text with each register of one file renumbered. `None` if that would tear a tuple apart.
fn renumber(text: &str, file: char, map: impl Fn(u32) -> u32) -> Option<String> {
    let word = |piece: &str| {
        let word = piece.trim_end_matches(|it: char| !it.is_alphanumeric());
        let numbers = word.strip_prefix(file).map(|rest| rest.trim_start_matches('['));
        let parse = |numbers: &str| {
            numbers.split(':').map(|it| it.parse().ok()).collect::<Option<Vec<u32>>>()
        };
        let tail = &piece[word.len()..];
        match numbers.and_then(parse).as_deref() {
            Some(&[number]) => Some(format!("{file}{}{tail}", map(number))),
            Some(&[first, last]) => {
                let is_whole = (first..last).all(|it| map(it) + 1 == map(it + 1));
                is_whole.then(|| format!("{file}[{}:{}{tail}", map(first), map(last)))
            }
            _ => Some(piece.to_owned()),
        }
    };
    text.replace(" [v", " [ v")
        .split_inclusive([' ', '\t', '\n', '|', '-', '(', '.'])
        .map(word)
        .collect()
}

/// Swaps two ranges of four registers, above those that hardware fills in.
fn swap_ranges(kernel: &str, file: char, lowest: u32) -> Option<String> {
    let swaps = (lowest..64).step_by(4).flat_map(|low| [(low, low + 4), (low, low + 8)]);
    let swap = |(low, high): (u32, u32)| {
        let map = |it: u32| {
            [(low, high), (high, low)]
                .iter()
                .find(|(from, _)| it / 4 == from / 4)
                .map_or(it, |(_, to)| to + it % 4)
        };
        renumber(kernel, file, map).filter(|swapped| swapped.replace(" [ v", " [v") != kernel)
    };
    swaps.filter_map(swap).next()
}

#[test]
#[ignore = "needs the corpus"]
fn swapped_ranges_are_renames_only_and_one_more_operand_is_one_line() {
    let mut compared = 0;
    for path in corpus().iter().filter(|path| path.metadata().unwrap().len() < 400_000) {
        let text = read(path);
        let mut options = Options::default();
        options.ignore_renames = true;
        let Some((head, _)) = text.split_once("\t.amdhsa_kernel ") else { continue };
        let kernel = &head[head.rfind("; -- Begin function").unwrap()..];
        if ["s_swap", "movrel", "gpr_idx", "vgpr_msb"].iter().any(|word| kernel.contains(word)) {
            continue;
        }
        for swapped in
            [swap_ranges(kernel, 'v', 4), swap_ranges(kernel, 's', 32)].into_iter().flatten()
        {
            let compare = |edited: &str| {
                let functions = diff(&text, &text.replacen(kernel, edited, 1), &options).unwrap();
                functions.into_iter().find(|function| function.change != Change::Same).unwrap()
            };
            let function = compare(&swapped);
            assert_eq!(function.change, Change::RenamesOnly, "{}: {function}", path.display());
            let is_add = |line: &&str| {
                line.starts_with("\tv_add")
                    && line.contains("_e32")
                    && line.rsplit(", ").next().is_some_and(|it| {
                        it.starts_with('v') && it[1..].parse().is_ok_and(|n: u32| n > 3)
                    })
            };
            let Some(line) = swapped.lines().rfind(is_add) else { continue };
            let (start, rest) = swapped.rsplit_once(&format!("{line}\n")).unwrap();
            let shown =
                compare(&format!("{start}{}, v1\n{rest}", line.rsplit_once(", ").unwrap().0))
                    .to_string();
            assert_eq!(
                shown.lines().filter(|line| line.starts_with(['-', '+'])).count(),
                2,
                "{}: {shown}",
                path.display()
            );
            compared += 1;
        }
    }
    assert!(compared > 50, "{compared}");
}

/// The processor of each sample that does not state one.
const PROCESSORS: [(&str, &str); 10] = [
    ("objdump", "gfx1030"),
    ("radv", "gfx1030"),
    ("rga", "gfx1030"),
    ("radeonsi", "gfx900"),
    ("compiler-explorer", "gfx1100"),
    ("buffer", "gfx700"),
    ("wide", "gfx700"),
    ("image", "gfx1010"),
    ("gfx11", "gfx1100"),
    ("gfx12", "gfx1200"),
];

#[test]
#[ignore = "needs ../shared and LLVM 22"]
fn every_dialect_and_excerpt_is_read() {
    let files = ["dialects", "excerpts"]
        .map(|folder| files_in(&Path::new("../shared").join(folder)))
        .concat();
    assert!(files.len() >= 18);
    for path in files {
        let name = path.file_name().unwrap().to_str().unwrap();
        let mcpu = PROCESSORS.iter().find(|(start, _)| name.starts_with(start));
        let path = path.to_str().unwrap();
        let run_with =
            |args: &[&str]| run(&[args, &mcpu.map_or(vec![], |it| vec!["--mcpu", it.1])].concat());
        let report = run_with(&["pressure", path, "--format", "json"]).json();
        let functions = report["functions"].as_array().unwrap();
        let warning = functions.iter().find_map(|it| it["warnings"][0].as_str());
        assert_eq!(warning, None, "{path}");
        assert!(functions.iter().any(|it| it["sgpr"]["peak"] != 0), "{path}");
        for args in [
            &["pressure", path, "--annotate"][..],
            &["pressure", path, "--format", "html"],
            &["diff", path, path],
            &["diff", path, path, "--ignore-renames", "--format", "html"],
        ] {
            let result = run_with(args);
            assert_eq!(result.status, 0, "{args:?}: {}{}", result.stdout, result.stderr);
        }
    }
}
