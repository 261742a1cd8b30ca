//! The registers that a function is given, from what its listing declares.

use crate::isa::{Class, Limit, Os, UnitSet, Usage};
use crate::report::code::Code;
use crate::report::counted;
use crate::report::live::File;

pub struct Allocation {
    /// By file.
    pub counts: [u32; 3],
    /// What decides the occupancy.
    pub usage: Usage,
    pub warnings: Vec<String>,
}

impl Allocation {
    /// `used` is, by file, the highest register that the code names, plus one.
    pub fn of(code: &Code, used: [u32; 3]) -> Allocation {
        let (target, declared) = (code.target, &code.function.declared);
        let extra_sgprs = extra_sgprs(code);
        let numbered = declared.total_sgprs.map(|total| total.saturating_sub(extra_sgprs));
        // What the compiler says that the function needs, with its callees.
        let stated = [numbered.or(declared.sgprs), declared.vgprs, declared.agprs];
        let needs = [0, 1, 2].map(|file| stated[file].unwrap_or(0).max(used[file]));
        // The descriptor has the last word, as hardware reads nothing else.
        let [vgprs, agprs] = match declared.allocated_vgprs {
            Some(total) => share(code, total, needs),
            None => [1, 2].map(|file| stated[file].unwrap_or(used[file])),
        };
        let given = [declared.sgprs.or(numbered).unwrap_or(used[0]), vgprs, agprs];

        let usage = |[sgprs, vgprs, agprs]: [u32; 3]| Usage {
            sgprs,
            extra_sgprs,
            vgprs,
            agprs,
            lds_bytes: declared.lds_bytes.unwrap_or(0),
            workgroup_size: declared.workgroup_size,
            cu_mode: declared.wgp_mode == Some(false),
        };
        let padded = usage(declared.allocated_vgprs.map_or(given, |total| [given[0], total, 0]));
        let unpadded = [0, 1, 2].map(|file| needs[file].min(given[file]));
        // Where LDS limits the waves anyway, a compiler pads the descriptor up to that limit.
        let is_free = usage(unpadded).occupancy(target) == (padded.occupancy(target).0, Limit::Lds);
        let (counts, usage) = if is_free { (unpadded, usage(unpadded)) } else { (given, padded) };
        Allocation { counts, usage, warnings: warnings(code, given, used) }
    }
}

/// The VGPRs and AGPRs in a descriptor's total, which does not say exactly how it is shared.
fn share(code: &Code, total: u32, [_, vgprs, agprs]: [u32; 3]) -> [u32; 2] {
    match code.function.declared.accum_offset.filter(|_| code.target.has_unified_vgprs()) {
        Some(offset) if offset < total => [vgprs.min(offset), agprs.min(total - offset)],
        Some(_) => [total, 0],
        None if agprs > 0 => [vgprs.min(total), agprs.min(total)],
        None => [total, 0],
    }
}

fn extra_sgprs(code: &Code) -> u32 {
    let (target, declared) = (code.target, &code.function.declared);
    let known = || code.insts.iter().filter(|inst| inst.class() != Class::Unknown);
    let writes = |units: UnitSet| known().any(|inst| units.intersects(inst.writes));
    target.extra_sgprs(
        declared.reserve_vcc.unwrap_or_else(|| writes(UnitSet::VCC)),
        declared.reserve_flat_scratch.unwrap_or_else(|| writes(target.flat_scratch())),
        declared.reserve_xnack_mask.unwrap_or(target.xnack && target.os == Os::Hsa),
    )
}

fn warnings(code: &Code, given: [u32; 3], used: [u32; 3]) -> Vec<String> {
    let declarer = if code.function.kernel { "the kernel descriptor" } else { "the listing" };
    let too_few =
        File::ALL.into_iter().zip(given).zip(used).filter(|&((_, given), used)| used > given);
    let warning = |((file, given), used): ((File, u32), u32)| {
        format!("{declarer} declares {}, but the code uses {used}", counted(given, file.noun()))
    };
    let unexpanded =
        code.unexpanded.iter().map(|cure| format!("some registers are not counted, as {cure}"));
    too_few.map(warning).chain(unexpanded).collect()
}
