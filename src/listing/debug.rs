//! Whether debug information locates anything in registers, which a rewrite makes stale.

use memchr::memmem;

use crate::asm::expression::number;
use crate::asm::text::{line_end, words};

/// The call frame instruction that computes the frame's address.
const DW_CFA_DEF_CFA_EXPRESSION: i64 = 0x0f;

/// Whether debug information may say that a variable or a saved value is in a register.
/// The compiler's comments tell; without those, any list of locations may.
pub fn locates_in_registers(text: &str) -> bool {
    let mut values = after_each(text, "DEBUG_VALUE:").peekable();
    let names_register =
        |value: &str| ["$sgpr", "$vcc", "$vgpr", "$agpr"].iter().any(|name| value.contains(name));
    let locates_variable = match values.peek() {
        Some(_) => values.any(names_register),
        None => after_each(text, ".debug_loc").next().is_some(),
    };
    locates_variable || after_each(text, ".cfi_").any(locates_saved_value)
}

/// Whether a `.cfi_` directive says in which register another is saved. One that defines the
/// frame's address does not: that is a constant or comes from `s32` or `s33`, which keep their use.
fn locates_saved_value(directive: &str) -> bool {
    match words(directive).next() {
        Some("escape") => {
            words(directive).nth(1).and_then(number) != Some(DW_CFA_DEF_CFA_EXPRESSION)
        }
        Some("llvm_def_aspace_cfa") | None => false,
        Some(name) => name == "register" || name.starts_with("llvm_"),
    }
}

/// The rest of the line, at each place where `word` is found.
fn after_each<'t>(text: &'t str, word: &'static str) -> impl Iterator<Item = &'t str> {
    memmem::find_iter(text.as_bytes(), word).map(|at| &text[at + word.len()..line_end(text, at)])
}
