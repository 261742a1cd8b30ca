//! `gcnpeep verify`.

use std::path::PathBuf;

use super::flags::ContractFlags;
use super::input::{Input, is_dash};
use super::{Exit, Failure, output};

#[derive(clap::Args)]
pub struct VerifyArgs {
    /// The original listing, or - for standard input
    before: PathBuf,
    /// The listing that is to replace it, or -
    after: PathBuf,
    #[command(flatten)]
    contract: ContractFlags,
}

pub fn run(args: &VerifyArgs) -> Result<Exit, Failure> {
    if is_dash(&args.before) && is_dash(&args.after) {
        return Err(Failure::new("only one of the two listings can be standard input"));
    }
    let options = args.contract.options();
    let (before, after) =
        (Input::read(&args.before, &options)?, Input::read(&args.after, &options)?);
    let refusals = crate::verify(&before.text, &after.text, &options)
        .map_err(|error| [&before, &after][error.input].blame(&error))?;
    if refusals.is_empty() {
        output::print(format!("proved: {} may replace {}\n", after.name, before.name))?;
        return Ok(Exit::Done);
    }
    let lines = refusals.iter().map(|refusal| {
        let verdict = if refusal.differs { "differs" } else { "cannot prove" };
        let places = format!(
            "{}:{} and {}:{}",
            before.name, refusal.line_before, after.name, refusal.line_after
        );
        format!("{verdict}: {}: {places}: {}\n", refusal.function, refusal.message)
    });
    output::print(lines.collect::<String>())?;
    Ok(Exit::Found)
}
