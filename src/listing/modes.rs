//! Follows the modes that change what a vector instruction does: the VGPR banks of gfx1250, GPR
//! indexing, and VSKIP.
//!
//! Compilers switch banks and indexing off before a block ends, so the order of the text tells
//! where they are on. If one is on where paths part or meet, the whole function is in doubt.

use crate::asm::parse_inst;
use crate::isa::mnemonic::{ModeSwitch, mode_switch};
use crate::isa::{
    Class, Generation, HardwareField, HardwareRegister, Inst, Quirks, Target, Traits,
};

const SKIPS_VECTORS: &str = "it may set VSKIP, under which vector instructions do nothing";

/// The setting of `s_set_vgpr_msb` after `inst`, by the order of the text. The parser numbers VGPRs
/// by it, and [`mark_indexed`] marks the instructions for which that may be wrong.
pub fn vgpr_msb_after(inst: &Inst, before: u8) -> u8 {
    match inst.class() {
        Class::End => 0,
        // The upper byte only records the old setting.
        Class::Effect if inst.op.sets_vgpr_banks() => inst.immediate().unwrap_or(0) as u8,
        _ => before,
    }
}

/// Marks the instructions whose VGPRs may not be the ones that they name. Every label in `insts`
/// is one that code goes to.
///
/// # Errors
/// With the reason, if the function cannot be rewritten at all.
pub fn mark_indexed(insts: &mut [Inst], target: Target) -> Result<(), &'static str> {
    let mut modes = Modes::default();
    let mut all_in_doubt = false;
    for inst in insts.iter_mut() {
        if modes.hides_vgprs() && names_vgpr(inst) {
            inst.mark_indexed(target);
        }
        match inst.class() {
            Class::Label | Class::Branch | Class::CondBranch | Class::Jump | Class::Call => {
                all_in_doubt |= modes.hides_vgprs() || modes.banks != 0;
            }
            Class::End => modes = Modes { may_skip: modes.may_skip, ..Modes::default() },
            Class::Effect => modes.follow(inst, target),
            Class::Unknown => modes.follow_unknown(inst, target),
            _ => {}
        }
    }
    if all_in_doubt {
        for inst in insts.iter_mut().filter(|inst| names_vgpr(inst)) {
            inst.mark_indexed(target);
        }
    }
    if modes.may_skip { Err(SKIPS_VECTORS) } else { Ok(()) }
}

fn names_vgpr(inst: &Inst) -> bool {
    inst.operands.iter().filter_map(|operand| operand.reg()).any(|reg| !reg.is_scalar())
}

#[derive(Default)]
struct Modes {
    /// The setting of `s_set_vgpr_msb` that the parser assumed.
    banks: u8,
    /// The hardware may have another.
    banks_in_doubt: bool,
    /// GPR indexing may be on.
    may_index: bool,
    /// VSKIP may have been set, anywhere so far.
    may_skip: bool,
}

impl Modes {
    fn hides_vgprs(&self) -> bool {
        self.may_index || self.banks_in_doubt
    }

    fn follow(&mut self, inst: &Inst, target: Target) {
        if inst.op.quirks.contains(Quirks::SETS_HARDWARE) {
            let value = inst.operands.last().and_then(|operand| operand.value.bits());
            match HardwareField::of(inst, target) {
                Some(field) if field.register != HardwareRegister::Mode => {}
                Some(field) => self.write_mode(field, value.map(|value| value as u32), target),
                None => self.write_any_mode(target),
            }
            return;
        }
        // Most effects are memory instructions, whose names need not be searched.
        if !inst.op.timing.traits.contains(Traits::SALU) {
            return;
        }
        match mode_switch(inst.op.name) {
            Some(ModeSwitch::IndexingOn) => self.may_index = true,
            Some(ModeSwitch::IndexingOff) => self.may_index = false,
            Some(ModeSwitch::Banks) => {
                self.banks = vgpr_msb_after(inst, self.banks);
                self.banks_in_doubt = inst.immediate().is_none();
            }
            _ => {}
        }
    }

    /// Unknown code is taken to change a mode only by an instruction that it spells out.
    fn follow_unknown(&mut self, unknown: &Inst, target: Target) {
        for statement in unknown.modifiers().split(';').map(str::trim) {
            match mode_switch(&statement.to_ascii_lowercase()) {
                Some(ModeSwitch::Skip) => self.may_skip = true,
                // The parser has not seen this one.
                Some(ModeSwitch::Banks) => self.banks_in_doubt = true,
                Some(ModeSwitch::IndexingOn) => self.may_index = true,
                Some(ModeSwitch::IndexingOff) => self.may_index = false,
                Some(ModeSwitch::HardwareRegister) => match parse_inst(statement, target, 0) {
                    Ok(setreg) if setreg.class() == Class::Effect => self.follow(&setreg, target),
                    _ => self.write_any_mode(target),
                },
                None => {}
            }
        }
    }

    fn write_any_mode(&mut self, target: Target) {
        let whole = HardwareField { register: HardwareRegister::Mode, offset: 0, size: 32 };
        self.write_mode(whole, None, target);
    }

    /// Takes in a write to a field of MODE, of a value that is known or not.
    fn write_mode(&mut self, field: HardwareField, value: Option<u32>, target: Target) {
        let may_set = field.mask() & value.map_or(u32::MAX, |value| value << field.offset);
        if target.generation < Generation::Gfx101 {
            self.may_skip |= may_set & HardwareField::VSKIP != 0;
        }
        if target.has_gpr_indexing() {
            self.may_index |= may_set & HardwareField::GPR_INDEXING != 0;
        }
        if target.generation == Generation::Gfx125 {
            self.banks_in_doubt |= !value.is_some_and(|value| self.keeps_banks(field, value));
        }
    }

    /// The banks are bits of MODE. Whatever field it names, a write may also load them from the
    /// same bits of its value, unshifted (LLVM's `AMDGPULowerVGPREncoding`).
    fn keeps_banks(&self, field: HardwareField, value: u32) -> bool {
        const BANKS: u32 = HardwareField::VGPR_BANKS;
        // MODE has the result's bank first, and `s_set_vgpr_msb` has it last.
        let current = u32::from(self.banks.rotate_left(2)) << BANKS.trailing_zeros();
        let changed_by_field = (value << field.offset ^ current) & field.mask();
        let changed_by_value = value ^ current;
        (changed_by_field | changed_by_value) & BANKS == 0
    }
}
