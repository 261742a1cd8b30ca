//! The command line: flags, files, processes and exit codes. Nothing else in the crate prints.

mod about;
mod binary;
mod cc;
mod check;
mod diff;
mod expand;
mod failure;
mod flags;
mod folders;
mod graph;
mod input;
mod launch;
mod llvm;
mod load;
mod opt;
mod output;
mod overwrite;
mod pressure;
mod source_text;
mod verify;
mod view;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use failure::Failure;

/// A peephole optimizer for AMD GPU assembly that proves every change
#[derive(Parser)]
#[command(name = "gcnpeep", version)]
#[command(
    after_help = "Exit status: 0 done, 1 a difference, a finding or a broken limit, 2 bad input or usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Optimize listings or code objects, and prove each change
    Opt(opt::OptArgs),
    /// Prove that one listing, or code object, may replace another
    Verify(verify::VerifyArgs),
    /// Find hazards, missing waits and unwritten registers in a listing
    Check(check::CheckArgs),
    /// Measure register pressure and occupancy
    Pressure(pressure::PressureArgs),
    /// Compare two listings, function by function
    Diff(diff::DiffArgs),
    /// Print the value graph or the control flow, for Graphviz
    Graph(graph::GraphArgs),
    /// Run a clang command, with its device code optimized on the way
    Cc(cc::CcArgs),
    /// List the processors that --mcpu takes
    Targets,
    /// List the passes that --passes takes, in the order in which they run
    Passes,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

/// How a command that ran to its end came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    /// A difference, a missing proof, a finding or a broken limit.
    Found = 1,
    /// Some input was bad, and the command has said which.
    Trouble = 2,
}

/// Runs the program on the arguments of this process.
pub fn main() -> ExitCode {
    if let Some(result) = cc::run_as_stand_in() {
        return result.unwrap_or_else(fail);
    }
    let result = match Cli::parse().command {
        Command::Opt(args) => opt::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Pressure(args) => pressure::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Graph(args) => graph::run(&args),
        Command::Cc(args) => return cc::run(&args).unwrap_or_else(fail),
        Command::Targets => about::targets(),
        Command::Passes => about::passes(),
        Command::Completions { shell } => about::completions(shell),
        Command::Man => about::man(),
    };
    result.map_or_else(fail, |exit| ExitCode::from(exit as u8))
}

fn fail(failure: Failure) -> ExitCode {
    failure.print();
    ExitCode::from(Exit::Trouble as u8)
}
