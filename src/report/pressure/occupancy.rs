//! A function's occupancy, and what it would take to raise it.

use serde::Serialize;

use super::allocation::Allocation;
use crate::isa::{Limit, Target, Usage};
use crate::report::counted;

/// How many waves of a function fit on one SIMD.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Occupancy {
    /// Waves per SIMD.
    pub waves: u32,
    /// What keeps it from being more.
    pub limited_by: Limit,
    pub(crate) max_waves: u32,
    pub(crate) lds_bytes: u32,
    /// The limit is registers that the descriptor reserves and the code does not need.
    pub(crate) padded: bool,
    /// `None` where no saving would help.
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
pub struct OccupancyStep {
    pub registers: u32,
    pub waves: u32,
}

impl Occupancy {
    pub(super) fn of(target: Target, Allocation { given, needed, .. }: &Allocation) -> Occupancy {
        let (waves, limit_as_given) = given.occupancy(target);
        let (waves_unpadded, limit_unpadded) = needed.occupancy(target);
        // Padding is there on purpose, as with `amdgpu-waves-per-eu`, and no saving in the code
        // would take it away.
        let padded = waves < waves_unpadded;
        let limited_by = if padded { limit_as_given } else { limit_unpadded };
        let can_gain = !padded && !matches!(limited_by, Limit::Hardware | Limit::Workgroups);
        Occupancy {
            waves,
            limited_by,
            max_waves: target.max_waves(),
            lds_bytes: given.lds_bytes,
            padded,
            to_gain_a_wave: can_gain.then(|| Excess::over(waves + 1, needed, target)),
        }
    }

    pub(crate) fn limit(&self) -> &'static str {
        match self.limited_by {
            Limit::Hardware => "hardware",
            Limit::Vgpr | Limit::Sgpr if self.padded => "padding",
            Limit::Vgpr => "VGPRs",
            Limit::Sgpr => "SGPRs",
            Limit::Lds => "LDS",
            Limit::Workgroups => "workgroups",
        }
    }

    /// What follows the limit, such as `free 4 VGPRs and 2 SGPRs to gain a wave`.
    pub(crate) fn advice(&self) -> Option<String> {
        if self.padded {
            return Some("the descriptor reserves more registers than the code needs".into());
        }
        if self.limited_by == Limit::Workgroups {
            return Some(
                "a compute unit holds only 16, so larger ones would give more waves".into(),
            );
        }
        let Excess { sgprs, vgprs, lds_bytes } = self.to_gain_a_wave?;
        let parts = [(vgprs, "VGPR"), (sgprs, "SGPR"), (lds_bytes, "LDS byte")];
        let parts = parts.into_iter().filter(|&(count, _)| count > 0);
        let parts: Vec<_> = parts.map(|(count, noun)| counted(count, noun)).collect();
        Some(format!("free {} to gain a wave", parts.join(" and ")))
    }
}

impl Excess {
    /// What `usage` has beyond the most that lets `waves` fit.
    fn over(waves: u32, usage: &Usage, target: Target) -> Excess {
        let most_sgprs = most_numbered_sgprs(waves, usage, target).unwrap_or(u32::MAX);
        let vgprs = target.total_vgprs(usage.vgprs, usage.agprs);
        Excess {
            sgprs: usage.sgprs.saturating_sub(most_sgprs),
            vgprs: vgprs.saturating_sub(target.most_vgprs_for(waves)),
            lds_bytes: usage.lds_bytes.saturating_sub(usage.most_lds_for(target, waves)),
        }
    }
}

fn most_numbered_sgprs(waves: u32, usage: &Usage, target: Target) -> Option<u32> {
    Some(target.most_sgprs_for(waves)?.saturating_sub(usage.extra_sgprs))
}

/// Each from the most waves to the fewest.
#[derive(Clone, Debug)]
pub struct OccupancySteps {
    pub sgprs: Vec<OccupancyStep>,
    /// AGPRs included.
    pub vgprs: Vec<OccupancyStep>,
}

impl OccupancySteps {
    pub(super) fn of(target: Target, usage: &Usage) -> OccupancySteps {
        let steps = |most_for: &dyn Fn(u32) -> Option<u32>| {
            let step = |waves| Some(OccupancyStep { registers: most_for(waves)?, waves });
            let mut steps: Vec<_> = (1..=target.max_waves()).rev().filter_map(step).collect();
            steps.dedup_by_key(|step| step.registers);
            steps
        };
        OccupancySteps {
            sgprs: steps(&|waves| most_numbered_sgprs(waves, usage, target)),
            vgprs: steps(&|waves| Some(target.most_vgprs_for(waves))),
        }
    }
}
