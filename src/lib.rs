//! A peephole optimizer for AMD GPU assembly that proves every change.
#![allow(dead_code, unused_imports)]

#[doc(hidden)]
pub mod cli;

mod error;

mod hazard;

mod isa;

mod optimize;

mod options;

mod report;

mod syntax;

pub use error::Error;
pub use isa::Limit;
pub use optimize::{Counts, Optimized, Outcome, Refusal, Rewrite, Status, optimize, verify};
pub use options::Options;
pub use report::diff::{Change, Difference, diff};
pub use report::pressure::{Occupancy, Pressure, RegisterUse, pressure};
