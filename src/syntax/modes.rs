//! Follows the modes under which a VGPR's name is not its number: the banks of gfx1250, and GPR
//! indexing. Compilers switch both off before a block ends, so the order of the text tells where
//! they are on. If a block ends otherwise, the whole function is in doubt.

use crate::isa::{Class, Generation, Inst, Marks, Target};

#[derive(Default)]
pub struct Modes {
    banks: u8,
    banks_in_doubt: bool,
    indexing: bool,
    all_in_doubt: bool,
}

impl Modes {
    pub fn vgpr_msb(&self) -> u8 {
        self.banks
    }

    /// Marks the instruction, whose source is `text`, and takes in what it changes.
    pub fn follow(&mut self, inst: &mut Inst, text: &str, target: Target) {
        if (self.indexing || self.banks_in_doubt) && names_vgpr(inst) {
            inst.marks |= Marks::INDEXED;
        }
        let is_on = self.indexing || self.banks_in_doubt || self.banks != 0;
        match inst.class() {
            Class::Branch | Class::CondBranch | Class::Jump => self.all_in_doubt |= is_on,
            Class::End => *self = Modes { all_in_doubt: self.all_in_doubt, ..Modes::default() },
            Class::Unknown => {
                let text = text.to_ascii_lowercase();
                self.indexing |= text.rfind("s_set_gpr_idx_on") > text.rfind("s_set_gpr_idx_off");
                self.banks_in_doubt |= text.contains("s_set_vgpr_msb");
            }
            Class::Effect | Class::Scalar => match inst.op.name {
                "s_set_gpr_idx_on" => self.indexing = true,
                "s_set_gpr_idx_off" => self.indexing = false,
                "s_set_vgpr_msb" => {
                    let setting = inst.immediate();
                    (self.banks, self.banks_in_doubt) =
                        (setting.unwrap_or(0) as u8, setting.is_none());
                }
                "s_setreg_b32" | "s_setreg_imm32_b32"
                    if target.generation == Generation::Gfx125 =>
                {
                    self.banks_in_doubt |= self.may_change_banks(inst, text);
                }
                _ => {}
            },
            _ => {}
        }
    }

    /// A write to any field of MODE may set the banks from bits 19:12 of its value, which have
    /// the destination's first.
    fn may_change_banks(&self, setreg: &Inst, text: &str) -> bool {
        let text = text.to_ascii_uppercase();
        let is_other_register = text.contains("HW_REG_")
            && !text.contains("HW_REG_MODE")
            && !text.contains("WAVE_MODE");
        let value = setreg.operands.last().and_then(|operand| operand.value.bits());
        !is_other_register
            && value.is_none_or(|value| (value >> 12) as u8 != self.banks.rotate_left(2))
    }

    pub fn finish(&self, insts: &mut [Inst]) {
        if self.all_in_doubt {
            insts
                .iter_mut()
                .filter(|inst| names_vgpr(inst))
                .for_each(|inst| inst.marks |= Marks::INDEXED);
        }
    }
}

fn names_vgpr(inst: &Inst) -> bool {
    inst.operands.iter().filter_map(|operand| operand.reg()).any(|reg| !reg.is_scalar())
}
