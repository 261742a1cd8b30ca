//! The passes that choose registers again, starting from the input's own choice.

pub mod coalesce;
pub mod hoist;
pub mod keep_values;
pub mod pack;
mod recolour;
mod renaming;
pub mod reuse_tuples;
pub mod spills;
mod web;

/// How many registers that look free are tried for one edit. The editor may still refuse one: a
/// memory instruction may own it, or its use may open a hazard.
const MAX_TRIES: usize = 4;
