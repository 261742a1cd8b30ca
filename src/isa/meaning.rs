//! What the integer instructions compute.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meaning;
pub struct Operation;
pub struct Relation;

impl Meaning {
    pub fn of(_name: &str) -> Option<Meaning> {
        None
    }
}
