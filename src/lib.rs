//! A peephole optimizer for AMD GPU assembly that proves every change.
#![allow(dead_code, unused_imports)]

#[doc(hidden)]
pub mod cli;

mod error;

mod hazard;

mod isa;

mod optimize;

mod options;

mod syntax;

pub use error::Error;
pub use optimize::{Counts, Optimized, Outcome, Refusal, Rewrite, Status, optimize, verify};
pub use options::Options;
