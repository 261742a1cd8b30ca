//! A peephole optimizer for AMD GPU assembly that proves every change.

#[doc(hidden)]
pub mod cli;

mod algebra;
mod asm;
mod cfg;
mod contract;
mod counts;
mod edit;
mod error;
mod hazard;
mod interrupt;
mod ir;
mod isa;
mod listing;
mod object;
mod optimize;
mod options;
mod outcome;
#[path = "../passes/mod.rs"]
mod passes;
mod report;
mod resources;
mod retarget;
mod verify;

pub use error::Error;
pub use isa::Limit;
#[cfg(fuzzing)]
pub use object::fuzzing;
pub use optimize::optimize;
pub use options::Options;
pub use outcome::{Counts, Optimized, Outcome, Rewrite, Status, Waves};
pub use report::diff::{Change, Difference, diff};
pub use report::pressure::{Occupancy, Pressure, RegisterUse, pressure};
pub use verify::{Refusal, verify};
