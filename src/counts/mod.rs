//! Keeps a listing's declared register counts in step with its code.

pub mod adjust;
pub mod check;
mod figures;
mod footprint;

pub use adjust::{Footprints, adjust_counts};
pub use footprint::Footprint;

use crate::asm::expression::number;
use crate::isa::RegFile;

/// The fields that count `vcc` and the other extra SGPRs too.
const TOTALS: [&str; 3] = [".sgpr_count", "NumSGPRs", "wavefront_sgpr_count"];
const BLOCKS: &str = "granulated_wavefront_sgpr_count";

/// The last word of the resource symbol that counts a file.
fn symbol_of(file: RegFile) -> &'static str {
    ["numbered_sgpr", "num_vgpr", "num_agpr"][file.index()]
}

/// By file, the symbol that stands for the callees of an indirect call: the most that any function
/// but a kernel needs.
pub const MOST_OF_ANY_CALLEE: [&str; 3] =
    ["amdgpu.max_num_sgpr", "amdgpu.max_num_vgpr", "amdgpu.max_num_agpr"];

/// The function's own share of a resource symbol: all of `12`, or the first of `max(12, callee)`.
fn own_share(expression: &str) -> Option<(&str, u32)> {
    let share = expression
        .strip_prefix("max(")
        .and_then(|list| list.split(',').next())
        .unwrap_or(expression);
    Some((share, literal(share)?))
}

fn literal(text: &str) -> Option<u32> {
    number(text)?.try_into().ok()
}
