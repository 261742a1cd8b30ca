//! What reports ask of an opcode, beyond its class and its meaning.

use super::{Format, Generation, Inst, Opcode, Target};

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

impl Inst {
    /// For one of gfx12's waits on a single counter: how earlier generations write it.
    pub fn as_combined_wait(&self) -> Option<String> {
        let field = match self.op.name {
            "s_wait_loadcnt" => "vmcnt",
            "s_wait_kmcnt" | "s_wait_dscnt" => "lgkmcnt",
            "s_wait_expcnt" => "expcnt",
            _ => return None,
        };
        Some(format!("s_waitcnt {field}({})", self.immediate()?))
    }
}

impl Target {
    /// Whether the encoding of an image instruction says how many registers its address has.
    pub fn encodes_image_address_size(self) -> bool {
        self.generation >= Generation::Gfx101
    }
}
