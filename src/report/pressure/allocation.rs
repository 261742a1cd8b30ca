//! The registers that a function is given, from what its listing or code object declares.

use crate::isa::{Class, Inst, Limit, Marks, Os, UnitSet, Usage};
use crate::options::Launch;
use crate::report::counted;
use crate::report::files::RegFile;
use crate::report::function::ParsedFunction;
use crate::resources::{SGPRS_IN_A_BLOCK, WholeBlocks};

pub struct Allocation {
    /// By file.
    pub counts: [u32; 3],
    /// By file: as many as the code may name.
    pub declared: [u32; 3],
    /// VGPRs and AGPRs, as they count towards occupancy.
    pub vector_total: u32,
    /// What hardware gives a wave, which decides the occupancy.
    pub given: Usage,
    /// The same without padding.
    pub needed: Usage,
    pub warnings: Vec<String>,
}

/// The count of one kind of register.
#[derive(Clone, Copy)]
struct Allotment {
    given: u32,
    /// By the code and its callees, and no more than is given.
    needed: u32,
}

impl Allotment {
    fn new(given: u32, needed: u32) -> Allotment {
        Allotment { given, needed: needed.min(given) }
    }
}

impl Allocation {
    /// `used` is, by file, the highest register that the code names, plus one.
    pub fn of(code: &ParsedFunction, used: [u32; 3], launch: Launch) -> Allocation {
        let (target, declared) = (code.target, &code.function.declared);
        let [used_sgprs, used_vgprs, used_agprs] = used;
        let ScalarAllotments { sgprs, extra_sgprs } = ScalarAllotments::of(code, used_sgprs);
        let VectorAllotments { vgprs, agprs, total } =
            VectorAllotments::of(code, used_vgprs, used_agprs);

        let stated = declared.usage(target, sgprs.given);
        let lds_bytes = stated.lds_bytes.saturating_add(launch.lds_bytes.unwrap_or(0));
        let workgroup_size = launch.workgroup_size.or(stated.workgroup_size);
        let usage =
            |sgprs, vgprs| Usage { sgprs, extra_sgprs, vgprs, lds_bytes, workgroup_size, ..stated };
        let given = usage(sgprs.given, total.given);
        let needed = usage(sgprs.needed, total.needed);
        // Where the groups limit the waves anyway, a compiler pads the descriptor up to that limit.
        let (waves, limit) = needed.occupancy(target);
        let (waves_as_given, _) = given.occupancy(target);
        let padding_is_free =
            matches!(limit, Limit::Lds | Limit::Workgroups) && waves_as_given == waves;
        // It pads SGPRs wherever anything else is the limit, and its metadata has the true count.
        let (waves_without_sgpr_padding, _) = usage(sgprs.needed, total.given).occupancy(target);
        let sgpr_padding_is_free =
            declared.total_sgprs.is_some() && waves_without_sgpr_padding == waves_as_given;
        let files = [sgprs, vgprs, agprs];
        let shown = |count: Allotment| if padding_is_free { count.needed } else { count.given };
        let shown_sgprs = if sgpr_padding_is_free { sgprs.needed } else { shown(sgprs) };
        let counts = [shown_sgprs, shown(vgprs), shown(agprs)];
        let declared = files.map(|file| file.given);
        let mut warnings = warnings(code, declared, used);
        warnings.extend(why_not_launched(code, &given));
        Allocation { counts, declared, vector_total: shown(total), given, needed, warnings }
    }
}

/// What a function needs, if nothing states it. Code that is not in sight may need all there is.
fn unstated(code: &ParsedFunction, used: u32) -> u32 {
    let hides_registers = |inst: &Inst| {
        matches!(inst.class(), Class::Call | Class::Unknown) || inst.marks.contains(Marks::INDEXED)
    };
    if code.insts.iter().any(hides_registers) { u32::MAX } else { used }
}

struct ScalarAllotments {
    sgprs: Allotment,
    /// `vcc` and the others that lie above the numbered ones.
    extra_sgprs: u32,
}

impl ScalarAllotments {
    fn of(code: &ParsedFunction, used: u32) -> ScalarAllotments {
        let declared = &code.function.declared;
        let ExtraSgprs { certain, likely } = ExtraSgprs::of(code);
        // A total does not say how many of it are extras, so no guess may make it seem too small.
        let extras_in = |total: u32| likely.min(total.saturating_sub(used)).max(certain);
        let numbered = |total: u32| total.saturating_sub(extras_in(total));
        let stated = declared.total_sgprs.map(numbered);
        let needed = stated.unwrap_or_else(|| unstated(code, used)).max(used);

        // The descriptor has the last word, as hardware reads nothing else.
        let (given, extra_sgprs) = match (declared.whole_blocks, declared.sgprs) {
            (Some(WholeBlocks { sgprs: Some(rounded), .. }), _) => {
                // The metadata is more exact, unless the descriptor is padded or the two disagree.
                // LLVM 14 leaves the extras for xnack out of it.
                let fits = |&(sgprs, extras): &(u32, u32)| {
                    let blocks = sgprs.saturating_add(extras).max(1).div_ceil(SGPRS_IN_A_BLOCK);
                    sgprs >= used && blocks == rounded / SGPRS_IN_A_BLOCK
                };
                let mut readings = declared.total_sgprs.into_iter().flat_map(|total| {
                    [extras_in(total), likely].map(|extras| (numbered(total), extras))
                });
                readings.find(fits).unwrap_or((numbered(rounded), extras_in(rounded)))
            }
            // This descriptor has no count of SGPRs, so none can be too low.
            (Some(_), sgprs) => (sgprs.or(stated).unwrap_or(0).max(used), likely),
            (None, Some(sgprs)) => (sgprs, likely),
            (None, None) => {
                (stated.unwrap_or(used), declared.total_sgprs.map_or(likely, extras_in))
            }
        };
        ScalarAllotments { sgprs: Allotment::new(given, needed), extra_sgprs }
    }
}

/// How many extra SGPRs a wave is given.
struct ExtraSgprs {
    /// Those that are declared, or that the code writes.
    certain: u32,
    /// With those that a compiler would reserve for callees and for xnack.
    likely: u32,
}

impl ExtraSgprs {
    fn of(code: &ParsedFunction) -> ExtraSgprs {
        let (target, declared) = (code.target, &code.function.declared);
        let known = || code.insts.iter().filter(|inst| inst.class() != Class::Unknown);
        let writes = |units: UnitSet| known().any(|inst| units.intersects(inst.writes));
        let (writes_vcc, writes_scratch) = (writes(UnitSet::VCC), writes(target.flat_scratch()));
        let extras = |for_callees: bool, for_xnack: bool| {
            target.extra_sgprs(
                declared.reserve_vcc.unwrap_or(writes_vcc || for_callees),
                declared.reserve_flat_scratch.unwrap_or(writes_scratch),
                declared.reserve_xnack_mask.unwrap_or(for_xnack),
            )
        };
        let calls = known().any(|inst| inst.class() == Class::Call);
        ExtraSgprs {
            certain: extras(false, false),
            likely: extras(calls, target.xnack && (target.os == Os::Hsa || code.function.kernel)),
        }
    }
}

struct VectorAllotments {
    vgprs: Allotment,
    agprs: Allotment,
    /// What counts towards occupancy.
    total: Allotment,
}

impl VectorAllotments {
    fn of(code: &ParsedFunction, used_vgprs: u32, used_agprs: u32) -> VectorAllotments {
        let (target, declared) = (code.target, &code.function.declared);
        let Some(allocated) = declared.allocated_vgprs else {
            let vgprs = declared.vgprs.unwrap_or(used_vgprs);
            let agprs = declared.agprs.unwrap_or(used_agprs);
            let total = target.total_vgprs(vgprs, agprs);
            let [vgprs, agprs, total] = [vgprs, agprs, total].map(|it| Allotment::new(it, it));
            return VectorAllotments { vgprs, agprs, total };
        };
        // Metadata that is too low does no harm while the blocks of the descriptor cover the code.
        let allocated = match declared.whole_blocks {
            Some(blocks) if allocated < target.total_vgprs(used_vgprs, used_agprs) => blocks.vgprs,
            _ => allocated,
        };
        let vgprs = declared.vgprs.unwrap_or_else(|| unstated(code, used_vgprs)).max(used_vgprs);
        let agprs = declared.agprs.unwrap_or(0).max(used_agprs);
        let total = Allotment::new(allocated, target.total_vgprs(vgprs, agprs));

        // A descriptor does not say exactly how its total is shared.
        let accum_offset = if target.has_unified_vgprs() { declared.accum_offset } else { None };
        let (given_vgprs, given_agprs) = match accum_offset {
            Some(offset) if offset >= allocated => (allocated, 0),
            // The offset only says where `a0` lies: the registers from there on are VGPRs too.
            Some(offset) if used_vgprs > offset => (allocated, agprs.min(allocated - offset)),
            Some(offset) => (vgprs.min(offset), agprs.min(allocated - offset)),
            None if agprs > 0 => (vgprs.min(allocated), agprs.min(allocated)),
            None => (allocated, 0),
        };
        VectorAllotments {
            vgprs: Allotment::new(given_vgprs, vgprs),
            agprs: Allotment::new(given_agprs, agprs),
            total,
        }
    }
}

fn warnings(code: &ParsedFunction, given: [u32; 3], used: [u32; 3]) -> Vec<String> {
    let declarer = if code.function.kernel { "the kernel descriptor" } else { "the listing" };
    let too_few =
        RegFile::ALL.into_iter().zip(given).zip(used).filter(|&((_, given), used)| used > given);
    let warning = |((file, given), used): ((RegFile, u32), u32)| {
        format!("{declarer} declares {}, but the code uses {used}", counted(given, file.noun()))
    };
    let unexpanded =
        code.unexpanded.iter().map(|cure| format!("some registers are not counted, as {cure}"));
    too_few.map(warning).chain(unexpanded).collect()
}

/// The figures mean little for a launch that would be refused.
fn why_not_launched(code: &ParsedFunction, usage: &Usage) -> Option<String> {
    if let (Some(size), Some(most)) = (usage.workgroup_size, code.function.declared.workgroup_size)
        && size > most
    {
        return Some(format!("it is compiled for groups of at most {most}, not of {size}"));
    }
    let most = usage.most_lds_for(code.target, 1);
    (usage.lds_bytes > most)
        .then(|| format!("{} bytes of LDS are more than the {most} there are", usage.lds_bytes))
}
