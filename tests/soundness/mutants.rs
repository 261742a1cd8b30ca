//! The verifier can fail: it must refuse every damaged listing that behaves differently.

use std::collections::BTreeMap;

use fastrand::Rng;
use gcnpeep::verify;

use super::programs::Generator;
use super::*;

const MUTANTS_PER_LISTING: usize = 50;

/// Parts of mnemonics that can stand for each other without changing the operands.
const SIBLINGS: &[&[&str]] = &[
    &["_addc_", "_subb_"],
    &["_add_co_ci_", "_sub_co_ci_"],
    &["s_add_u32", "s_addc_u32", "s_add_i32", "s_sub_u32", "s_mul_i32", "s_or_b32"],
    &["s_add_co_u32", "s_add_co_ci_u32", "s_add_co_i32", "s_mul_i32"],
    &["s_mul_i32", "s_mul_hi_u32", "s_mul_hi_i32"],
    &["_add_", "_sub_"],
    &["_and_", "_or_", "_xor_"],
    &["_lshl_", "_lshr_"],
    &["_eq_", "_lt_", "_ge_"],
    &["_lg_", "_eq_"],
    &["s_mov_b", "s_cmov_b", "s_not_b"],
    &["s_cselect_", "s_and_"],
    &["_u32", "_i32"],
    &["_scc0", "_scc1"],
];

/// The statement deleted, or with another opcode, register or constant. `None` if the one chosen
/// does not apply.
fn mutate_statement(lines: &[&str], at: usize, rng: &mut Rng) -> Option<String> {
    let statement = lines[at];
    let (mnemonic, operands) =
        statement.trim().split_once([' ', '\t']).unwrap_or((statement.trim(), ""));
    let mut operands: Vec<String> = operands.split(", ").map(str::to_owned).collect();
    let operand = rng.choice(&mut operands)?;
    let mut mnemonic = mnemonic.to_owned();
    match rng.u8(..4) {
        0 => return Some(String::new()),
        1 => {
            let applies = |group: &&[&'static str]| {
                Some((*group.iter().find(|part| mnemonic.contains(**part))?, group.to_vec()))
            };
            let (part, group) =
                rng.choice(SIBLINGS.iter().filter_map(applies).collect::<Vec<_>>())?;
            mnemonic =
                mnemonic.replacen(part, rng.choice(group).filter(|other| *other != part)?, 1);
        }
        2 => {
            let (file, rest) =
                operand.split_at_checked(1).filter(|(file, _)| ["s", "v"].contains(file))?;
            *operand = match rest.trim_matches(['[', ']']).split_once(':') {
                None => format!("{file}{}", rest.parse::<u32>().ok()? ^ rng.u32(1..4)),
                Some((low, high)) => {
                    let (low, high) = (low.parse::<u32>().ok()?, high.parse::<u32>().ok()?);
                    let moved = low ^ (high - low + 1).next_power_of_two();
                    format!("{file}[{moved}:{}]", moved + high - low)
                }
            };
        }
        _ => {
            let value = operand
                .strip_prefix("0x")
                .map_or(operand.parse(), |hex| i64::from_str_radix(hex, 16))
                .ok()?;
            *operand = (value ^ 1 << rng.u32(..5)).to_string();
        }
    }
    Some(format!("\t{mnemonic} {}", operands.join(", ")))
}

/// The branch at a line dropped, inverted, or aimed at another label of its function.
fn mutate_branch(lines: &[&str], at: usize, rng: &mut Rng) -> Option<String> {
    let (mnemonic, label) = lines[at].trim().split_once(' ')?;
    if !mnemonic.contains("branch") {
        return None;
    }
    match rng.u8(..3) {
        0 => Some(String::new()),
        1 => {
            let senses = [("nz", "z"), ("z", "nz"), ("0", "1"), ("1", "0")];
            let inverted = |(old, new)| Some(format!("{}{new}", mnemonic.strip_suffix(old)?));
            Some(format!("\t{} {label}", senses.into_iter().find_map(inverted)?))
        }
        _ => {
            let is_inside = |line: &&&str| !line.contains("@function");
            let (above, below) = lines.split_at(at);
            let own =
                above.iter().rev().take_while(is_inside).chain(below.iter().take_while(is_inside));
            let labels = own.filter_map(|line| Some(line.split_once(':')?.0));
            let others: Vec<_> =
                labels.filter(|it| it.starts_with(".LBB") && *it != label).collect();
            Some(format!("\t{mnemonic} {}", rng.choice(others)?))
        }
    }
}

/// Gives a statement for the line at an index, or `None` to be asked again.
type Mutator = fn(&[&str], usize, &mut Rng) -> Option<String>;

/// A line's number, and what stands in its place.
type Mutant = (usize, String);

fn apply<'a>(lines: &[&'a str], mutants: &[&'a Mutant]) -> String {
    let mut lines = lines.to_vec();
    mutants.iter().for_each(|(at, statement)| lines[*at] = statement);
    lines.join("\n") + "\n"
}

/// An objection to each of these statements, which `verify` could not read, that LLVM assembles.
fn valid_statements(name: &str, text: &str, flags: &[String], all: &[String]) -> Vec<String> {
    let (_, target) = text.split_once("--gfx").unwrap();
    let number = target.split(['"', ':']).next().unwrap();
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.unreadable.s"));
    fs::write(&path, all.join("\n")).unwrap();
    let mut assembler = Command::new("llvm-mc-22");
    assembler.args(["-triple=amdgcn-amd-amdhsa", &format!("-mcpu=gfx{number}")]).args(flags);
    let errors = String::from_utf8(assembler.arg(&path).output().unwrap().stderr).unwrap();
    let valid = (1..).zip(all).filter(|(line, _)| !errors.contains(&format!(".s:{line}:")));
    valid
        .map(|(_, statement)| format!("{name}: `{statement}` is valid, and was not read"))
        .collect()
}

/// Gives how many mutants the verifier refused, and what the referee has against the others.
fn damage(
    name: &str,
    text: &str,
    options: &Options,
    flags: &[String],
    mutate: Mutator,
    rng: &mut Rng,
) -> (usize, Vec<String>) {
    let result = optimized(name, text, options);
    let lines: Vec<_> = result.lines().collect();
    let code: Vec<_> = (0..lines.len())
        .filter(|&at| ["\ts_", "\tv_"].iter().any(|it| lines[at].starts_with(it)))
        .collect();
    let (mut refused, mut accepted) = (0, BTreeMap::<_, Vec<Mutant>>::new());
    let mut unreadable = Vec::new();
    while refused + accepted.values().map(Vec::len).sum::<usize>() < MUTANTS_PER_LISTING {
        let at = code[rng.usize(..code.len())];
        let Some(mutant) = mutate(&lines, at, rng).map(|statement| (at, statement)) else {
            continue;
        };
        let Ok(refusals) = verify(text, &apply(&lines, &[&mutant]), options) else {
            unreadable.push(mutant.1);
            continue;
        };
        if refusals.is_empty() {
            let function = lines[..at].iter().rposition(|line| line.contains("@function"));
            accepted.entry(function).or_default().push(mutant);
        } else {
            refused += 1;
        }
    }

    let mut objections = valid_statements(name, text, flags, &unreadable);
    // The referee judges each function alone, so one run takes a mutant of each.
    for round in 0..accepted.values().map(Vec::len).max().unwrap_or(0) {
        let batch: Vec<_> = accepted.values().filter_map(|mutants| mutants.get(round)).collect();
        let case = Case {
            name: format!("{name}-{round}"),
            texts: [text, &apply(&lines, &batch)],
            flags: flags.to_vec(),
        };
        let (status, said) = case.judge_behaviour("40");
        objections.extend((status != 0).then_some(said));
    }
    (refused, objections)
}

#[test]
#[ignore = "needs LLVM 22, ../shared/referee and the corpus"]
fn the_verifier_refuses_every_mutant_that_behaves_differently() {
    let compiled = [
        "descriptors/dag.gfx700",
        "descriptors/gisel.gfx1100",
        "indexing/indexing.gfx942",
        "widemul/dag.gfx1200",
        "widemul/gisel14.gfx803",
    ];
    let generate = |generator: Generator| generator.listing(32, 5, random::SECTIONS);
    refuses_all_that_differ("mutant", &compiled, generate, mutate_statement);
}

#[test]
#[ignore = "needs LLVM 22, ../shared/referee and the corpus"]
fn the_verifier_refuses_every_mutant_of_a_branch_that_behaves_differently() {
    let compiled = ["darktable/liquify.gfx1100", "triton/paged_decode.gfx942"];
    let generate =
        |generator: Generator| generator.structured().listing(8, 8, random::IN_CONSTRUCTS);
    refuses_all_that_differ("rerouted", &compiled, generate, mutate_branch);
}

#[test]
#[ignore = "needs LLVM 22, ../shared/referee and the corpus"]
fn the_verifier_refuses_every_mutant_of_vector_code_that_behaves_differently() {
    let compiled = ["darktable/lut3d.gfx803", "triton/rope.gfx942", "triton/layernorm.gfx1100"];
    let generate = |generator| random::moves_in_constructs(generator, 12);
    let mutate: Mutator = |lines, at, rng| {
        if lines[at].starts_with("\tv_") { mutate_statement(lines, at, rng) } else { None }
    };
    refuses_all_that_differ("vector", &compiled, generate, mutate);
}

/// Damages what the optimizer makes of some listings of the corpus, and of one for each machine.
fn refuses_all_that_differ(
    kind: &str,
    compiled: &[&str],
    generate: fn(Generator) -> String,
    mutate: Mutator,
) {
    let home = || Path::new(&std::env::var("HOME").unwrap()).join(".cache/corpus");
    let corpus = std::env::var("GCNPEEP_CORPUS").map_or_else(|_| home(), PathBuf::from);
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let mut results = Vec::new();
        for name in compiled {
            let text = fs::read_to_string(corpus.join(format!("{name}.s"))).unwrap();
            let name = format!("{kind}-{}", name.replace('/', "-"));
            results.push(damage(&name, &text, &Options::default(), &[], mutate, &mut rng));
        }
        for machine in Machine::all() {
            let text = generate(Generator::new(machine, rng.u64(..)));
            let name = format!("{kind}-{}-{}", machine.cpu, machine.lanes);
            let flags = machine.referee_flags();
            results.push(damage(&name, &text, &options(machine), &flags, mutate, &mut rng));
        }
        let (mutants, refused) = (
            results.len() * MUTANTS_PER_LISTING,
            results.iter().map(|result| result.0).sum::<usize>(),
        );
        let objections: Vec<_> = results.into_iter().flat_map(|result| result.1).collect();
        assert!(objections.is_empty(), "seed {seed}: {}", objections.join("\n"));
        assert!(
            mutants >= 1000 && refused > mutants / 2 && refused < mutants,
            "{refused} of {mutants} were refused"
        );
        println!("{refused} of {mutants} mutants refused");
    }
}
