//! A kernel's descriptor and metadata as the directives of a listing, and its new counts back.

use std::fmt::Write;

use super::program::{LinkedProgram, Routine};
use crate::asm::expression::number;
use crate::isa::{Class, Extents, Os, UnitSet};
use crate::object::elf::{Descriptor, Symbol};
use crate::object::relocations::Relocation;
use crate::resources::encoded::{self, ENTRY_FIELD, KERNEL_CODE_BYTES, StoredNumber};
use crate::resources::metadata::Fields;
use crate::resources::{Declared, MOST_EXTRA_SGPRS, SGPRS_IN_A_BLOCK};

/// The fields of the metadata that follow the code.
pub const METADATA_COUNTS: [&str; 3] = [".sgpr_count", ".vgpr_count", ".agpr_count"];
/// What else of the metadata bears on a kernel's occupancy.
const WORKGROUP_SIZE: &str = ".max_flat_workgroup_size";
const NEXT_FREE_SGPR: &str = ".amdhsa_next_free_sgpr";
const NEXT_FREE_VGPR: &str = ".amdhsa_next_free_vgpr";
const ACCUM_OFFSET: &str = ".amdhsa_accum_offset";

pub struct Kernel<'a> {
    pub descriptor: Descriptor<'a>,
    declared: Declared,
    numbers: Vec<StoredNumber<'a>>,
}

impl<'a> Kernel<'a> {
    pub fn of(symbol: &Symbol<'a>) -> Option<Kernel<'a>> {
        let (declared, numbers) = (symbol.declared.clone(), symbol.numbers.clone());
        Some(Kernel { descriptor: symbol.descriptor?, declared, numbers })
    }

    /// How many bytes of its function's symbol are not code.
    pub fn header_bytes(&self) -> u64 {
        if self.descriptor.is_header { KERNEL_CODE_BYTES as u64 } else { 0 }
    }

    /// The address of the field that gives the distance to its code.
    pub fn entry_field(&self) -> u64 {
        self.descriptor.address.wrapping_add(ENTRY_FIELD.start as u64)
    }

    /// The address at which its waves start.
    pub fn entry(&self, relocations: &[Relocation]) -> Option<u64> {
        if let Ok(at) = relocations.binary_search_by_key(&self.entry_field(), |it| it.place) {
            // The relocation counts from the field, and the hardware from the descriptor.
            return relocations[at].address?.checked_sub(ENTRY_FIELD.start as u64);
        }
        let distance = self.descriptor.bytes.get(ENTRY_FIELD)?.try_into().ok()?;
        Some(self.descriptor.address.wrapping_add(u64::from_le_bytes(distance)))
    }

    fn number(&self, name: &str) -> Option<&StoredNumber<'a>> {
        self.numbers.iter().find(|number| number.name == name)
    }

    fn count(&self, name: &str) -> Option<u32> {
        self.number(name)?.value.try_into().ok()
    }
}

/// The registers that hardware keeps at the top of a wave's SGPRs. A descriptor does not say which
/// of them its count includes, so it is worked out from the code.
#[derive(Clone, Copy)]
pub struct ReservedSgprs {
    vcc: bool,
    flat_scratch: bool,
    /// How many SGPRs they take, with the mask of xnack.
    sgprs: u32,
}

impl ReservedSgprs {
    pub fn of(program: &LinkedProgram, routine: &Routine) -> ReservedSgprs {
        let target = routine.target;
        let mut named = routine.named_scalars;
        if routine.code.iter().any(|it| matches!(it.inst.class(), Class::Call | Class::Jump)) {
            let callees = program.routines.iter().filter(|other| other.kernel.is_none());
            named = callees.fold(named, |named, callee| named | callee.named_scalars);
        }
        let init = |kernel: &Kernel| kernel.count(".amdhsa_user_sgpr_flat_scratch_init");
        let vcc = named.intersects(UnitSet::VCC);
        let flat_scratch = named.intersects(target.flat_scratch())
            || routine.kernel.as_ref().and_then(init) == Some(1);
        ReservedSgprs {
            vcc,
            flat_scratch,
            sgprs: target.extra_sgprs(vcc, flat_scratch, target.xnack),
        }
    }
}

/// The counts of a kernel's descriptor, as its directives state them.
pub struct DescriptorAllocation {
    reserved: ReservedSgprs,
    numbered_sgprs: u32,
    /// What the count of SGPRs has beyond those.
    extra_sgprs: u32,
    vgprs: u32,
}

impl DescriptorAllocation {
    /// What the hardware gives a wave: the counts in whole blocks. This is what a proof goes by.
    pub fn granted(
        routine: &Routine,
        kernel: &Kernel,
        reserved: ReservedSgprs,
    ) -> DescriptorAllocation {
        let blocks = kernel.declared.whole_blocks;
        let numbered_sgprs = match blocks.and_then(|blocks| blocks.sgprs) {
            Some(total) => total.saturating_sub(reserved.sgprs),
            None => routine.target.sgpr_count().into(),
        };
        let vgprs = blocks.map_or(0, |blocks| blocks.vgprs);
        DescriptorAllocation { reserved, numbered_sgprs, extra_sgprs: reserved.sgprs, vgprs }
    }

    /// A rise is judged by the registers that were spent, which are those that the code names if
    /// it reaches the last block.
    pub fn risen_from(
        self,
        original: &DescriptorAllocation,
        routine: &Routine,
    ) -> DescriptorAllocation {
        let (granted, named) = (self.numbered_sgprs, named_sgprs(routine));
        let is_spent = granted > original.numbered_sgprs
            && (named..named + SGPRS_IN_A_BLOCK).contains(&granted);
        DescriptorAllocation { numbered_sgprs: if is_spent { named } else { granted }, ..self }
    }

    /// What the compiler wrote before the counts were rounded: what the code needs, unless the
    /// blocks show that it asked for more. Only such a count may fall.
    pub fn requested(
        routine: &Routine,
        kernel: &Kernel,
        reserved: ReservedSgprs,
    ) -> DescriptorAllocation {
        let declared = &kernel.declared;
        let used = named_sgprs(routine).max(declared.preloaded_sgprs.unwrap_or(0));
        // A compiler may have reserved more than the code shows a need for, and that margin stays.
        let margin = declared.total_sgprs.and_then(|total| total.checked_sub(used));
        let extra_sgprs =
            margin.filter(|&it| it <= MOST_EXTRA_SGPRS).unwrap_or(0).max(reserved.sgprs);
        let numbered_sgprs = match declared.whole_blocks.and_then(|blocks| blocks.sgprs) {
            Some(total) if total != (used + extra_sgprs).next_multiple_of(SGPRS_IN_A_BLOCK) => {
                total.saturating_sub(extra_sgprs)
            }
            _ => used,
        };
        let vgprs = declared.allocated_vgprs.unwrap_or(0);
        DescriptorAllocation { reserved, numbered_sgprs, extra_sgprs, vgprs }
    }
}

fn named_sgprs(routine: &Routine) -> u32 {
    Extents::of(routine.code.iter().map(|decoded| &decoded.inst), routine.target).sgprs
}

/// Writes the `.amdhsa_kernel` of the function `symbol`.
pub fn write_descriptor(
    text: &mut String,
    symbol: &str,
    kernel: &Kernel,
    counts: &DescriptorAllocation,
) {
    let worked_out = [
        (NEXT_FREE_SGPR, counts.numbered_sgprs.into()),
        (NEXT_FREE_VGPR, counts.vgprs.into()),
        (".amdhsa_reserve_vcc", counts.reserved.vcc.into()),
        (".amdhsa_reserve_flat_scratch", counts.reserved.flat_scratch.into()),
    ];
    let stored = kernel.numbers.iter().filter(|number| number.name.starts_with(".amdhsa_"));
    let _ = writeln!(text, "\t.amdhsa_kernel {symbol}");
    for (name, value) in stored.map(|number| (number.name, number.value)).chain(worked_out) {
        let _ = writeln!(text, "\t\t{name} {value}");
    }
    text.push_str("\t.end_amdhsa_kernel\n");
}

/// Writes the function's item of `amdhsa.kernels`.
pub fn write_metadata(text: &mut String, symbol: &str, kernel: &Kernel) {
    let _ = writeln!(text, "  - .symbol: {symbol}.kd");
    for name in METADATA_COUNTS.into_iter().chain([WORKGROUP_SIZE]) {
        if let Some(count) = kernel.count(name) {
            let _ = writeln!(text, "    {name}: {count}");
        }
    }
}

/// Gives a kernel in `image` the counts that the optimized listing has for it in `fields`.
pub fn store(program: &LinkedProgram, routine: &Routine, fields: &Fields, image: &mut [u8]) {
    let Some(kernel) = &routine.kernel else { return };
    // Elsewhere the counts stand in places that are not followed.
    if routine.target.os != Os::Hsa || kernel.descriptor.is_header {
        return;
    }
    let changed = |name: &str, old: u32| {
        let new = u32::try_from(number(fields.get(name)?)?).ok()?;
        (new != old).then_some(new)
    };
    let old = DescriptorAllocation::requested(routine, kernel, ReservedSgprs::of(program, routine));
    let descriptor = &mut image[program.object.range_of(kernel.descriptor.bytes)];
    if let Some(numbered) = changed(NEXT_FREE_SGPR, old.numbered_sgprs) {
        encoded::store_sgprs(descriptor, routine.target, numbered + old.extra_sgprs);
    }
    if let Some(vgprs) = changed(NEXT_FREE_VGPR, old.vgprs) {
        encoded::store_vgprs(descriptor, routine.target, vgprs);
    }
    if let Some(offset) = kernel.count(ACCUM_OFFSET).and_then(|old| changed(ACCUM_OFFSET, old)) {
        encoded::store_accum_offset(descriptor, offset);
    }
    for name in METADATA_COUNTS {
        if let Some(stored) = kernel.number(name)
            && let Some(count) = changed(name, stored.value as u32)
        {
            // In MessagePack a value follows its key.
            let key = program.object.range_of(stored.name.as_bytes());
            encoded::store_metadata_count(&mut image[key.end..], count);
        }
    }
}
