//! What descriptors, metadata and resource symbols declare, from text or from a code object.

pub mod declared;
pub mod encoded;
mod headroom;
pub mod metadata;
mod object_facts;
pub mod symbols;

pub use declared::{Declared, SGPRS_IN_A_BLOCK, WholeBlocks};
pub use encoded::Encoded;
pub use headroom::{ACCUM_GRANULE, Headroom, MOST_EXTRA_SGPRS};
pub use object_facts::{FunctionSymbol, ObjectFacts};
