//! `gcnpeep verify`.

use std::path::PathBuf;

use super::binary::{Binary, FileContents, LlvmFlags, about};
use super::flags::ContractFlags;
use super::input::{Input, is_dash, name_of};
use super::load::Loaded;
use super::{Exit, Failure, output};
use crate::object::{self, MemberPlace, patch};
use crate::{Options, Refusal};

#[derive(clap::Args)]
pub struct VerifyArgs {
    /// The original listing or binary, or - for standard input
    before: PathBuf,
    /// The one that is to replace it, or -
    after: PathBuf,
    #[command(flatten)]
    contract: ContractFlags,
    #[command(flatten)]
    llvm: LlvmFlags,
}

pub fn run(args: &VerifyArgs) -> Result<Exit, Failure> {
    if is_dash(&args.before) && is_dash(&args.after) {
        return Err(Failure::new("only one of the two listings can be standard input"));
    }
    let options = args.contract.options();
    let read = |path| FileContents::read(path, &options);
    let (lines, scope) = match (read(&args.before)?, read(&args.after)?) {
        (FileContents::Text(before), FileContents::Text(after)) => {
            (of_listings(&before, &after, &options)?, "")
        }
        (FileContents::Binary(before), FileContents::Binary(after)) => {
            let is_whole = object::is_code_object(before.bytes());
            let scope = if is_whole { "" } else { ", as far as their GPU code goes" };
            (of_binaries(&before, &after, &options, &args.llvm)?, scope)
        }
        _ => return Err(Failure::new("only one of the two is a binary: give two of one kind")),
    };
    if lines.is_empty() {
        let (before, after) = (name_of(&args.before), name_of(&args.after));
        output::print(format!("proved: {after} may replace {before}{scope}\n"))?;
        return Ok(Exit::Done);
    }
    output::print(lines.concat())?;
    Ok(Exit::Found)
}

fn lines_of(refusals: &[Refusal], before: &str, after: &str) -> Vec<String> {
    let line = |refusal: &Refusal| {
        let Refusal { function, line_before, line_after, message, .. } = refusal;
        let verdict = if refusal.differs { "differs" } else { "cannot prove" };
        let places = format!("{before}:{line_before} and {after}:{line_after}");
        format!("{verdict}: {function}: {places}: {message}\n")
    };
    refusals.iter().map(line).collect()
}

fn of_listings(before: &Input, after: &Input, options: &Options) -> Result<Vec<String>, Failure> {
    let refusals = crate::verify(&before.text, &after.text, options)
        .map_err(|error| [before, after][error.input].blame(&error))?;
    Ok(lines_of(&refusals, &before.name, &after.name))
}

/// Their code objects are paired in order.
fn of_binaries(
    before: &Binary,
    after: &Binary,
    options: &Options,
    llvm: &LlvmFlags,
) -> Result<Vec<String>, Failure> {
    let mut lines = Vec::new();
    let mut places = |binary: &Binary| {
        let mut loaded = binary.places(options)?;
        lines.extend(loaded.gaps.skipped.drain(..).map(|it| format!("cannot prove: {it}\n")));
        loaded.whole()
    };
    let (old, new) = (places(before)?, places(after)?);
    if old.len() != new.len() {
        let (name, count) = (&after.name, crate::report::counted(new.len(), "code object"));
        lines.push(format!("differs: {name} has {count}, and {} has {}\n", before.name, old.len()));
        return Ok(lines);
    }
    let llvm = llvm.tools_for(before)?;
    let pairs: Vec<(_, MemberPlace)> =
        old.into_iter().zip(new).map(|((name, place), other)| ((name, [other]), place)).collect();
    let results = object::visit(before.bytes(), &pairs, |(old_name, other), old_image| {
        object::visit(after.bytes(), other, |new_name, new_image| {
            match patch::verify(old_image, new_image, options, llvm) {
                Ok(refusals) => Ok(lines_of(&refusals, old_name, new_name)),
                Err(error) => Err(about([old_name, new_name][error.input], error)),
            }
        })
    });
    let mut loaded = Loaded::default();
    results.into_iter().flatten().for_each(|result| loaded.push(result));
    lines.extend(loaded.whole()?.concat());
    Ok(lines)
}
