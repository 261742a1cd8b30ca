//! A function's occupancy, and what it would take to raise it.

use serde::Serialize;

use super::RegisterUse;
use crate::isa::{Class, Limit, Os, Target, UnitSet, Usage};
use crate::report::code::Code;
use crate::report::counted;

/// How many waves of a function fit on one SIMD, by LLVM's model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Occupancy {
    /// Waves per SIMD.
    pub waves: u32,
    /// What keeps it from being more.
    pub limited_by: Limit,
    pub(crate) max_waves: u32,
    pub(crate) lds_bytes: u32,
    /// `None` where the hardware has no more slots.
    pub(crate) to_gain_a_wave: Option<Excess>,
}

/// How much of each resource must go.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Excess {
    pub sgprs: u32,
    /// AGPRs included.
    pub vgprs: u32,
    pub lds_bytes: u32,
}

/// With at most so many registers of one kind, so many waves fit.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Step {
    pub registers: u32,
    pub waves: u32,
}

impl Occupancy {
    pub(crate) fn limit(&self) -> &'static str {
        match self.limited_by {
            Limit::Hardware => "hardware",
            Limit::Vgpr => "VGPRs",
            Limit::Sgpr => "SGPRs",
            Limit::Lds => "LDS",
        }
    }

    /// `free 4 VGPRs and 2 SGPRs`.
    pub(crate) fn advice(&self) -> Option<String> {
        let Excess { sgprs, vgprs, lds_bytes } = self.to_gain_a_wave?;
        let parts = [(vgprs, "VGPR"), (sgprs, "SGPR"), (lds_bytes, "LDS byte")];
        let parts: Vec<_> = parts.into_iter().filter(|part| part.0 > 0).map(|(n, noun)| counted(n, noun)).collect();
        Some(format!("free {}", parts.join(" and ")))
    }
}

/// The occupancy, and its steps in SGPRs and in vector registers.
pub fn of(code: &Code, files: &[RegisterUse; 3]) -> (Occupancy, [Vec<Step>; 2]) {
    let target = code.target;
    let usage = usage(code, files);
    let (waves, limited_by) = usage.occupancy(target);
    let most_sgprs = |waves| Some(target.most_sgprs_for(waves)?.saturating_sub(usage.extra_sgprs));
    let to_gain_a_wave = (waves < target.max_waves()).then(|| Excess {
        sgprs: most_sgprs(waves + 1).map_or(0, |most| usage.sgprs.saturating_sub(most)),
        vgprs: target.total_vgprs(usage.vgprs, usage.agprs).saturating_sub(target.most_vgprs_for(waves + 1)),
        lds_bytes: usage.lds_bytes.saturating_sub(usage.most_lds_for(target, waves + 1)),
    });
    let occupancy =
        Occupancy { waves, limited_by, max_waves: target.max_waves(), lds_bytes: usage.lds_bytes, to_gain_a_wave };
    (occupancy, [steps(target, most_sgprs), steps(target, |waves| Some(target.most_vgprs_for(waves)))])
}

fn steps(target: Target, most_for: impl Fn(u32) -> Option<u32>) -> Vec<Step> {
    let step = |waves| Some(Step { registers: most_for(waves)?, waves });
    let mut steps: Vec<_> = (1..=target.max_waves()).rev().filter_map(step).collect();
    steps.dedup_by_key(|step| step.registers);
    steps
}

pub fn extra_sgprs(code: &Code) -> u32 {
    let (target, declared) = (code.target, &code.function.declared);
    let known = || code.insts.iter().filter(|inst| inst.class() != Class::Unknown);
    let touches = |units: UnitSet| known().any(|inst| units.intersects(inst.reads | inst.writes));
    let names = |units: UnitSet| known().any(|inst| units.intersects(inst.writes));
    target.extra_sgprs(
        declared.reserve_vcc.unwrap_or_else(|| touches(UnitSet::VCC)),
        declared.reserve_flat_scratch.unwrap_or_else(|| names(target.flat_scratch())),
        declared.reserve_xnack_mask.unwrap_or(target.xnack && target.os == Os::Hsa),
    )
}

fn usage(code: &Code, [sgpr, vgpr, agpr]: &[RegisterUse; 3]) -> Usage {
    let (target, declared) = (code.target, &code.function.declared);
    let extra_sgprs = extra_sgprs(code);
    let needed = Usage {
        sgprs: declared.total_sgprs.map_or(u32::MAX, |total| total.saturating_sub(extra_sgprs)).min(sgpr.allocated),
        extra_sgprs,
        vgprs: declared.vgprs.unwrap_or(u32::MAX).min(vgpr.allocated),
        agprs: agpr.allocated,
        lds_bytes: declared.lds_bytes.unwrap_or(0),
        workgroup_size: declared.workgroup_size,
        cu_mode: declared.wgp_mode == Some(false),
    };
    // A compiler pads the descriptor up to an occupancy that something else has set. The padding is
    // the limit only where it costs a wave.
    let (vgprs, agprs) = declared.allocated_vgprs.map_or((needed.vgprs, needed.agprs), |total| (total, 0));
    let padded = Usage { sgprs: sgpr.allocated, vgprs, agprs, ..needed };
    if padded.occupancy(target).0 < needed.occupancy(target).0 { padded } else { needed }
}
