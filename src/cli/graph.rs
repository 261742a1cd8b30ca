//! `gcnpeep graph`.

use std::path::PathBuf;

use glob::Pattern;

use super::load::ReadFlags;
use super::{Exit, Failure, output, overwrite};
use crate::Options;
use crate::report::selected;

#[derive(clap::Args)]
pub struct GraphArgs {
    /// A listing or a code object; - is standard input
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// The function to draw, mangled or not, or a glob [default: each in turn]
    #[arg(long, value_name = "NAME")]
    function: Option<Pattern>,
    /// Draw the control flow instead of the values
    #[arg(long)]
    cfg: bool,
    /// Write the graph here [default: standard output]
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// The registers that are live where the text ends without a return, such as s0-s7,v0 [default:
    /// all but scc]
    #[arg(long, value_name = "REGISTERS")]
    live_out: Option<String>,
    /// The check prefix to read from an LLVM test file [default: each in turn]
    #[arg(long)]
    prefix: Option<String>,
    #[command(flatten)]
    read: ReadFlags,
}

pub fn run(args: &GraphArgs) -> Result<Exit, Failure> {
    overwrite::check_report(&args.output, [args.path.as_path()])?;
    let options = Options {
        live_out: args.live_out.clone(),
        prefix: args.prefix.clone(),
        ..args.read.target.options()
    };
    let mut graphs = String::new();
    for input in args.read.load(&args.path, &options)? {
        let listing = input.listing().map_err(|error| input.blame(&error))?;
        for function in selected(&listing, args.function.as_ref()) {
            graphs += &crate::ir::dot(&listing, function, &input.options, args.cfg)
                .map_err(|error| input.blame(&error))?;
        }
    }
    match &args.function {
        _ if !graphs.is_empty() => output::write(&args.output, graphs).map(|()| Exit::Done),
        Some(name) => Err(Failure::about(&args.path, format_args!("no function matches `{name}`"))),
        None => Err(Failure::about(&args.path, "no code was found")),
    }
}
