//! What reports ask of an opcode, beyond its class and its meaning.

use super::{Format, Opcode};

impl Opcode {
    /// For a branch on `exec`: whether it is taken when no lane is active.
    pub fn is_taken_with_empty_exec(&self) -> Option<bool> {
        match self.name {
            "s_cbranch_execz" => Some(true),
            "s_cbranch_execnz" => Some(false),
            _ => None,
        }
    }

    /// Whether it needs LDS to be allocated. The shuffles only go through its crossbar.
    pub fn uses_lds(&self) -> bool {
        let needs_none = ["permute", "swizzle", "ds_nop", "ds_gws"];
        self.format == Format::Ds && !needs_none.iter().any(|part| self.name.contains(part))
    }
}
