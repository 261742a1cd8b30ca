//! Control flow: blocks, loops, dominators, the dataflow solver, and code that can be edited.

mod code;
mod dominators;
mod flow;
mod loops;
mod returns;
mod solver;
#[cfg(test)]
mod tests;

pub use code::{Code, CodeEdit, InstId, Place, Position};
pub use dominators::Dominators;
pub use flow::{BlockId, Flow};
pub use loops::{LoopForest, LoopId};
pub use returns::Returns;
pub use solver::solve;
