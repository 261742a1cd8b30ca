//! A function's occupancy, and what it would take to raise it.

use serde::Serialize;

use crate::isa::{Limit, Target, Usage};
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
        let parts: Vec<_> =
            parts.into_iter().filter(|part| part.0 > 0).map(|(n, noun)| counted(n, noun)).collect();
        Some(format!("free {}", parts.join(" and ")))
    }
}

/// The occupancy, and its steps in SGPRs and in vector registers.
pub fn of(target: Target, usage: Usage) -> (Occupancy, [Vec<Step>; 2]) {
    let (waves, limited_by) = usage.occupancy(target);
    let most_sgprs = |waves| Some(target.most_sgprs_for(waves)?.saturating_sub(usage.extra_sgprs));
    let to_gain_a_wave = (waves < target.max_waves()).then(|| Excess {
        sgprs: most_sgprs(waves + 1).map_or(0, |most| usage.sgprs.saturating_sub(most)),
        vgprs: target
            .total_vgprs(usage.vgprs, usage.agprs)
            .saturating_sub(target.most_vgprs_for(waves + 1)),
        lds_bytes: usage.lds_bytes.saturating_sub(usage.most_lds_for(target, waves + 1)),
    });
    let occupancy = Occupancy {
        waves,
        limited_by,
        max_waves: target.max_waves(),
        lds_bytes: usage.lds_bytes,
        to_gain_a_wave,
    };
    (
        occupancy,
        [steps(target, most_sgprs), steps(target, |waves| Some(target.most_vgprs_for(waves)))],
    )
}

fn steps(target: Target, most_for: impl Fn(u32) -> Option<u32>) -> Vec<Step> {
    let step = |waves| Some(Step { registers: most_for(waves)?, waves });
    let mut steps: Vec<_> = (1..=target.max_waves()).rev().filter_map(step).collect();
    steps.dedup_by_key(|step| step.registers);
    steps
}
