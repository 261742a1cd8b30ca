//! The table, the parser, the printer and the legality rules, each held against LLVM.

mod edits;
mod listings;
mod opcodes;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use super::{parse_inst, print_inst};
use crate::isa::{Access, Class, Format, Inst, Quirks, Target, Unit, UnitSet};

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path)
}

/// A processor of each generation, and some in both wave sizes.
fn targets() -> Vec<Target> {
    let names = "gfx600 gfx700 gfx803 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1013 gfx1030 gfx1100 gfx1151 gfx1201 gfx1250";
    let wide = ["gfx1012", "gfx1102", "gfx1200"]
        .map(|name| Target { lanes: 64, ..Target::named(name).unwrap() });
    names.split(' ').map(|name| Target::named(name).unwrap()).chain(wide).collect()
}

fn assert_none(faults: &[String]) {
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults[..faults.len().min(60)].join("\n")
    );
}

fn features(target: Target) -> String {
    format!("+wavefrontsize{},-real-true16", target.lanes)
}

fn run_on(command: &mut Command, lines: &[String]) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, lines.join("\n") + "\n").unwrap();
    command.arg(file.path()).output().unwrap()
}

fn llvm_mc(version: u8, target: Target, features: &str) -> Command {
    let mut command = Command::new(format!("llvm-mc-{version}"));
    command.args([
        "-triple=amdgcn",
        &format!("-mcpu={}", target.name),
        &format!("-mattr={features}"),
    ]);
    command
}

/// An instruction as the assembler prints it, and its bytes.
#[derive(Clone, Debug, PartialEq)]
struct Assembled {
    text: String,
    bytes: Vec<String>,
}

fn assemble(target: Target, lines: &[String]) -> Vec<Option<Assembled>> {
    assemble_by(llvm_mc(22, target, &features(target)), lines)
}

/// For each line, what the assembler made of it, unless it refused.
fn assemble_by(mut assembler: Command, lines: &[String]) -> Vec<Option<Assembled>> {
    let labelled: Vec<_> =
        lines.iter().enumerate().map(|(at, line)| format!("Line{at}: {line}")).collect();
    let output = run_on(assembler.arg("-show-encoding"), &labelled);
    let (stdout, stderr) =
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    let read = |part: &str| {
        let (text, bytes) = part.split_once(":\n")?.1.split_once("; encoding: [")?;
        Some(Assembled {
            text: text.trim().into(),
            bytes: bytes.split_once(']')?.0.split(',').map(String::from).collect(),
        })
    };
    let mut verdicts: Vec<_> = stdout.split("Line").skip(1).map(read).collect();
    assert_eq!(verdicts.len(), lines.len(), "{stderr}");
    for error in stderr.lines().filter(|line| line.contains(": error: ")) {
        verdicts[error.split(':').nth(1).unwrap().parse::<usize>().unwrap() - 1] = None;
    }
    verdicts
}

/// The units that LLVM says each line reads and writes.
fn roles(target: Target, lines: &[String]) -> Vec<[BTreeSet<Unit>; 2]> {
    let mut referee = Command::new(shared("referee/same-behaviour"));
    let output = run_on(
        referee.args(["--mcpu", target.name, "--mattr", &features(target), "--roles"]),
        lines,
    );
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
    );
    let rows =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let units = |row: &serde_json::Value, keys: [&str; 2]| {
        let names = keys
            .into_iter()
            .flat_map(|key| row[key].as_array().unwrap())
            .map(|name| name.as_str().unwrap());
        let names = names.flat_map(|name| match name {
            "vccz" => target.vcc().units().collect(),
            "execz" => target.exec().units().collect(),
            _ => Vec::from_iter(super::parse_reg(name, target).ok().map(|reg| reg.first)),
        });
        names.collect()
    };
    let both =
        |row| [units(&row, ["uses", "implicit_uses"]), units(&row, ["defs", "implicit_defs"])];
    rows.map(Result::unwrap).map(both).collect()
}

fn our_roles(inst: &Inst) -> [BTreeSet<Unit>; 2] {
    [(inst.reads, Access::Write), (inst.writes, Access::Read)].map(|(scalars, other)| {
        let named = inst
            .operands
            .iter()
            .filter(|operand| operand.access != other)
            .filter_map(|operand| operand.reg());
        named.flat_map(|reg| reg.units()).chain(scalars.iter()).collect()
    })
}

/// Whether we may differ from LLVM on whether the instruction reads the unit.
fn read_is_corrected(inst: &Inst, unit: Unit, we_read: bool, target: Target) -> bool {
    let name = inst.op.name;
    let kept = |operand: &crate::isa::Operand| {
        operand.access == Access::ReadWrite
            && operand.reg().is_some_and(|reg| reg.units().any(|part| part == unit))
    };
    if !we_read {
        // The lane moves ignore exec, and what a trap handler reads is not the instruction's doing.
        return name == "s_trap"
            || UnitSet::EXEC.contains(unit)
                && matches!(name, "v_readlane_b32" | "v_writelane_b32");
    }
    match unit {
        // LLVM does not model that STATUS shows SCC and whether the two masks are zero.
        _ if inst.may_get_status(target) => {
            (UnitSet::SCC | UnitSet::VCC | UnitSet::EXEC).contains(unit)
        }
        Unit::M0 => {
            inst.class() == Class::Effect
                || inst.op.quirks.contains(Quirks::INDEXES_VECTORS)
                || is_lds(inst)
        }
        Unit::EXEC_LO | Unit::EXEC_HI => {
            name.starts_with("s_sendmsg") || inst.op.quirks.contains(Quirks::INDEXES_VECTORS)
        }
        _ if target.flat_scratch().contains(unit) => inst.op.format == Format::Flat,
        _ => !unit.is_scalar() && inst.operands.iter().any(kept),
    }
}

fn is_lds(inst: &Inst) -> bool {
    inst.operands
        .iter()
        .any(|operand| operand.value == crate::isa::Value::Source(crate::isa::Source::LdsDirect))
}

fn roles_differ(inst: &Inst, theirs: &[BTreeSet<Unit>; 2], target: Target) -> Option<String> {
    let ours = our_roles(inst);
    if inst.op.quirks.intersects(Quirks::INDEXES_RESULT | Quirks::INDEXES_SOURCE) {
        return (!ours[0].is_superset(&theirs[0]) || !ours[1].is_superset(&theirs[1]))
            .then(|| "indexing".into());
    }
    let differing = ours[0].symmetric_difference(&theirs[0]);
    let reads =
        differing.filter(|&&unit| !read_is_corrected(inst, unit, ours[0].contains(&unit), target));
    let all = reads
        .map(|unit| (0, unit))
        .chain(ours[1].symmetric_difference(&theirs[1]).map(|unit| (1, unit)));
    let words = all.map(|(role, unit)| {
        let who = if ours[role].contains(unit) { "we" } else { "they" };
        format!("only {who} {} {}", ["read", "write"][role], target.unit_name(*unit))
    });
    Some(words.take(3).collect::<Vec<_>>().join(", ")).filter(|words| !words.is_empty())
}

/// The lines that the assembler accepts, each with what it made of it.
fn accepted(target: Target, lines: Vec<String>) -> Vec<(String, Assembled)> {
    let verdicts = assemble(target, &lines);
    lines.into_iter().zip(verdicts).filter_map(|(line, verdict)| Some((line, verdict?))).collect()
}

/// What is wrong with our reading of lines that the assembler accepts.
fn compare(target: Target, samples: &[(String, Assembled)]) -> Vec<String> {
    let roles = roles(target, &Vec::from_iter(samples.iter().map(|sample| sample.0.clone())));
    assert_eq!(roles.len(), samples.len());
    let (mut faults, mut respelled, mut expected) = (Vec::new(), Vec::new(), Vec::new());
    for ((line, theirs), roles) in samples.iter().zip(roles) {
        let unmodelled = ["_fork", "_join", "s_subvector_loop", "s_rfe", "s_setvskip"];
        let fault = match parse_inst(line, target, 0) {
            Err(fault) => Some(fault.message),
            Ok(_) if unmodelled.iter().any(|name| line.contains(name)) => None,
            Ok(inst) if inst.class() == Class::Unknown => Some("unknown".into()),
            Ok(inst) if usize::from(inst.size) != theirs.bytes.len() => {
                Some(format!("not {} bytes", inst.size))
            }
            Ok(inst) => {
                let printed = print_inst(&inst, target);
                if printed != line.trim() {
                    respelled.push(printed);
                    expected.push((line, &theirs.bytes));
                }
                roles_differ(&inst, &roles, target)
            }
        };
        faults.extend(fault.map(|fault| format!("{} {line}: {fault}", target.name)));
    }
    for ((printed, verdict), (line, bytes)) in
        respelled.iter().zip(assemble(target, &respelled)).zip(expected)
    {
        if verdict.is_none_or(|copy| copy.bytes != *bytes) {
            faults.push(format!("{} {line}: printed as {printed}", target.name));
        }
    }
    faults
}
