//! Register pressure, differences between listings, and faults in one. Each is computed once, as
//! data, which text, JSON and the page only render.

pub mod check;
pub mod diff;
mod files;
mod function;
mod live;
pub mod names;
pub mod page;
pub mod pressure;
mod table;

use std::fmt::Display;

use serde::Serialize;

pub use names::{demangle, selected};
pub use table::Pen;

/// The version of the JSON that the commands write.
const SCHEMA: u32 = 1;

/// A JSON document: the schema's version, then the fields of `report`.
pub fn json(report: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Document<T> {
        schema: u32,
        #[serde(flatten)]
        report: T,
    }
    serde_json::to_string_pretty(&Document { schema: SCHEMA, report })
        .expect("every key is a string")
        + "\n"
}

/// `1 loop`, `2 loops`.
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1.into() { "" } else { "s" })
}
