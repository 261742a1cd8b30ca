//! What is known of a text beyond what it says.

use std::sync::Arc;

use super::{Expansion, LineTable};
use crate::resources::ObjectFacts;

#[derive(Clone, Debug, Default)]
pub enum Provenance {
    /// The text is all there is.
    #[default]
    Text,
    /// It is the disassembly of a code object, whose symbols, notes and debug sections say more.
    CodeObject { facts: Arc<ObjectFacts>, line_table: Arc<LineTable> },
    /// It has macros, and this is read in its place.
    Expanded(Arc<Expansion>),
}

impl Provenance {
    pub fn object(&self) -> Option<&ObjectFacts> {
        match self {
            Provenance::CodeObject { facts, .. } => Some(facts),
            Provenance::Text | Provenance::Expanded(_) => None,
        }
    }
}
