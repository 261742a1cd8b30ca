//! The graphs that the passes work on. The control flow graph is [`crate::isa::Flow`].

mod dot;
pub mod live;
mod liveness;
mod loops;
mod values;

pub use dot::dot;
pub use liveness::Liveness;
pub use loops::Loops;
pub use values::{Holding, Origin, Use, ValueGraph, ValueId};
