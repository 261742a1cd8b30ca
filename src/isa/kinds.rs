//! What readers and reports ask of an opcode, beyond its class and its meaning.

use super::{
    Class, Details, Format, Generation, Inst, Opcode, Operand, Operation, Reg, Target, Traits,
    WaitForm,
};

impl Opcode {
    /// For a branch on `exec`: whether it is taken when no lane is active.
    pub fn is_taken_with_empty_exec(&self) -> Option<bool> {
        match self.name {
            "s_cbranch_execz" => Some(true),
            "s_cbranch_execnz" => Some(false),
            _ => None,
        }
    }

    pub fn is_scalar_move(&self) -> bool {
        self.meaning.is_some_and(|meaning| meaning.operation == Operation::Move)
    }

    /// Whether it is `s_set_vgpr_msb`.
    pub fn sets_vgpr_banks(&self) -> bool {
        self.timing.traits.contains(Traits::VGPR_BANK)
    }

    /// Whether it ends the wave in the ordinary way.
    pub fn is_plain_end(&self) -> bool {
        self.name == "s_endpgm"
    }

    /// The minimum and maximum of floats were renamed when their rules for NaN changed.
    pub fn treats_nan_as(&self, other: &Opcode) -> bool {
        self.mnemonic.contains("_num_") == other.mnemonic.contains("_num_")
    }

    /// Whether every LLVM that knows it reads the names of its immediate's fields. LLVM 14 has none
    /// for those of `s_waitcnt_depctr`.
    pub fn has_portable_field_names(&self) -> bool {
        self.class == Class::Delay || matches!(self.timing.wait, WaitForm::Waitcnt)
    }

    /// Whether LLVM prints its immediate in hexadecimal, however small it is.
    pub fn has_hexadecimal_immediate(&self) -> bool {
        self.class == Class::Clause || super::mnemonic::is_wait(self.name)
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

    /// The registers that say where it loads, stores or calls: addresses, offsets and descriptors.
    /// The coordinates of an image are left out, since they may be padded.
    pub fn address_registers(&self) -> Vec<Reg> {
        let read = |operand: &&Operand| operand.is_read() && !operand.is_written();
        let sources = || self.operands.iter().filter(read).filter_map(Operand::reg);
        let scalars = || sources().filter(|reg| reg.is_scalar());
        let first_vector = || sources().find(|reg| !reg.is_scalar());
        match self.op.format {
            _ if self.class() == Class::Call => scalars().collect(),
            // It cannot fault, and any address will do.
            _ if self.has_detail(Details::PREFETCH) => Vec::new(),
            Format::Smem => {
                // A store has its data first, and then the same operands as a load.
                let has_data = self.operands.len() > 2
                    && self.operands[0].reg().is_some()
                    && !self.operands[0].is_written();
                scalars().skip(has_data.into()).collect()
            }
            Format::Buffer => {
                // The index and the offset come right before the descriptor.
                let is_scalar = |operand: &Operand| operand.reg().is_some_and(Reg::is_scalar);
                let before = self.operands.iter().take_while(|it| !is_scalar(it)).last();
                before.and_then(Operand::reg).into_iter().chain(scalars()).collect()
            }
            Format::Flat | Format::Ds => {
                let has_address = !self.has_detail(Details::LANE_ADDRESS | Details::NO_ADDRESS);
                // A scratch store with no vector address has `off` in its place.
                let is_off = self.operands.first().is_some_and(|first| first.reg().is_none());
                let address = if has_address && !is_off { first_vector() } else { None };
                address.into_iter().chain(scalars()).collect()
            }
            Format::Image => scalars().collect(),
            _ => Vec::new(),
        }
    }
}

impl Target {
    /// Whether the encoding of an image instruction says how many registers its address has.
    pub fn encodes_image_address_size(self) -> bool {
        self.generation >= Generation::Gfx101
    }
}
