//! Keeps a listing's declared register counts in step with its code.

pub mod check;
mod footprint;
pub mod lower;

pub use footprint::{Footprint, sgprs_used};
pub use lower::{Footprints, lower_counts};
