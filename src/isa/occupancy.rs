//! How many waves of a kernel fit on one SIMD, by LLVM's model of each processor.

use serde::Serialize;

use super::{Generation, Target};

/// The work-items in a group where the listing does not say: the most that hardware allows.
const DEFAULT_WORKGROUP_SIZE: u32 = 1024;

/// The steps of the SGPR limit, as (greatest total, waves), from the most waves to the fewest.
const SGPR_STEPS_GFX6: &[(u32, u32)] =
    &[(48, 10), (56, 9), (64, 8), (72, 7), (80, 6), (u32::MAX, 5)];
const SGPR_STEPS_GFX8: &[(u32, u32)] = &[(80, 10), (88, 9), (100, 8), (u32::MAX, 7)];

/// What one wave of a kernel takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Numbered SGPRs.
    pub sgprs: u32,
    /// See [`Target::extra_sgprs`].
    pub extra_sgprs: u32,
    /// Without AGPRs.
    pub vgprs: u32,
    pub agprs: u32,
    /// For the whole workgroup.
    pub lds_bytes: u32,
    /// The most work-items in a group.
    pub workgroup_size: Option<u32>,
    /// On gfx10 and later, a group runs on one compute unit and not on a pair.
    pub cu_mode: bool,
}

/// What keeps a kernel from having more waves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Limit {
    /// Nothing: the SIMD has no more wave slots.
    Hardware,
    /// Vector registers, AGPRs included.
    Vgpr,
    /// Scalar registers.
    Sgpr,
    /// The local data share.
    Lds,
}

impl Usage {
    /// Waves per SIMD, and the first of the limits that allows no more.
    pub fn occupancy(&self, target: Target) -> (u32, Limit) {
        self.limits(target)
            .into_iter()
            .min_by_key(|&(waves, _)| waves)
            .expect("there are four limits")
    }

    /// The waves that each resource would allow if it were the only one.
    pub fn limits(&self, target: Target) -> [(u32, Limit); 4] {
        [
            (target.max_waves(), Limit::Hardware),
            (target.waves_with_vgprs(target.total_vgprs(self.vgprs, self.agprs)), Limit::Vgpr),
            (target.waves_with_sgprs(self.sgprs.saturating_add(self.extra_sgprs)), Limit::Sgpr),
            (self.waves_with_lds(target), Limit::Lds),
        ]
    }

    /// The greatest count of numbered SGPRs that gives one more wave, if SGPRs alone stand in its
    /// way.
    pub fn sgprs_to_gain_a_wave(&self, target: Target) -> Option<u32> {
        let waves = self.occupancy(target).0;
        let sgprs = target.most_sgprs_for(waves + 1)?.checked_sub(self.extra_sgprs)?;
        (Usage { sgprs, ..*self }.occupancy(target).0 > waves).then_some(sgprs)
    }

    /// The most LDS that a group may have if a SIMD is to hold `waves`, which is at least 2.
    pub fn most_lds_for(&self, target: Target, waves: u32) -> u32 {
        let (pool, simds) = self.lds_pool(target);
        pool / ((waves - 1) * simds + 1).div_ceil(self.waves_per_group(target))
    }

    /// That of the fullest SIMD, where groups do not spread evenly.
    fn waves_with_lds(&self, target: Target) -> u32 {
        let (pool, simds) = self.lds_pool(target);
        let groups = pool / self.lds_bytes.max(1);
        groups
            .saturating_mul(self.waves_per_group(target))
            .div_ceil(simds)
            .clamp(1, target.max_waves())
    }

    fn waves_per_group(&self, target: Target) -> u32 {
        self.workgroup_size.unwrap_or(DEFAULT_WORKGROUP_SIZE).div_ceil(target.lanes.into()).max(1)
    }

    /// The bytes of LDS that a group draws on, and the SIMDs that share them.
    fn lds_pool(&self, target: Target) -> (u32, u32) {
        let (kib, simds) = match target.generation {
            Generation::Gfx6 => (32, 4),
            Generation::Gfx950 => (160, 4),
            Generation::Gfx125 => (320, 4),
            generation if generation < Generation::Gfx101 => (64, 4),
            _ if self.cu_mode => (64, 2),
            _ => (128, 4),
        };
        (kib * 1024, simds)
    }
}

impl Target {
    /// The wave slots of a SIMD.
    pub fn max_waves(self) -> u32 {
        match self.generation {
            _ if self.has_unified_vgprs() => 8,
            generation if generation < Generation::Gfx101 => 10,
            Generation::Gfx101 => 20,
            _ => 16,
        }
    }

    /// Whether VGPRs and AGPRs come out of one file.
    pub fn has_unified_vgprs(self) -> bool {
        matches!(self.generation, Generation::Gfx90a | Generation::Gfx942 | Generation::Gfx950)
    }

    /// The SGPRs that a wave is given beyond the numbered ones. They lie at fixed places above
    /// those, so the highest that is reserved decides.
    pub fn extra_sgprs(self, vcc: bool, flat_scratch: bool, xnack_mask: bool) -> u32 {
        let for_vcc = if vcc { 2 } else { 0 };
        match self.generation {
            Generation::Gfx942 | Generation::Gfx950 => 6,
            generation if generation >= Generation::Gfx101 => for_vcc,
            Generation::Gfx6 | Generation::Gfx7 if flat_scratch => 4,
            Generation::Gfx6 | Generation::Gfx7 => for_vcc,
            _ if flat_scratch => 6,
            _ if xnack_mask => 4,
            _ => for_vcc,
        }
    }

    /// The vector registers that count towards occupancy.
    pub fn total_vgprs(self, vgprs: u32, agprs: u32) -> u32 {
        if self.has_unified_vgprs() && agprs > 0 {
            vgprs.div_ceil(4).saturating_mul(4).saturating_add(agprs)
        } else {
            vgprs.max(agprs)
        }
    }

    /// The waves that fit with this many SGPRs, extras included.
    pub fn waves_with_sgprs(self, total: u32) -> u32 {
        let step = self.sgpr_steps().iter().find(|&&(most, _)| total <= most);
        step.map_or(u32::MAX, |&(_, waves)| waves).min(self.max_waves())
    }

    /// The waves that fit with this [`Target::total_vgprs`].
    pub fn waves_with_vgprs(self, total: u32) -> u32 {
        let (file, granule) = self.vgpr_file();
        (file / granule / total.max(1).div_ceil(granule)).clamp(1, self.max_waves())
    }

    /// The most SGPRs, extras included, that let `waves` fit. `None` if any number does.
    pub fn most_sgprs_for(self, waves: u32) -> Option<u32> {
        let &(most, _) = self.sgpr_steps().iter().rfind(|&&(_, allowed)| allowed >= waves)?;
        (most != u32::MAX).then_some(most)
    }

    /// The greatest [`Target::total_vgprs`] that lets `waves` fit.
    pub fn most_vgprs_for(self, waves: u32) -> u32 {
        let (file, granule) = self.vgpr_file();
        file / granule / waves.max(1) * granule
    }

    /// From gfx10 on, every wave has a full set of SGPRs.
    fn sgpr_steps(self) -> &'static [(u32, u32)] {
        match self.generation {
            Generation::Gfx6 | Generation::Gfx7 => SGPR_STEPS_GFX6,
            generation if generation < Generation::Gfx101 => SGPR_STEPS_GFX8,
            _ => &[],
        }
    }

    /// The vector registers of a SIMD, and how many are allocated at a time.
    fn vgpr_file(self) -> (u32, u32) {
        let (file, granule) = match self.generation {
            _ if self.has_unified_vgprs() => return (512, 8),
            generation if generation < Generation::Gfx101 => return (256, 4),
            Generation::Gfx101 => (1024, 8),
            Generation::Gfx12 => (1536, 24),
            _ if matches!(self.name, "gfx1100" | "gfx1101" | "gfx1151") => (1536, 24),
            _ => (1024, 16),
        };
        let halves = u32::from(self.mask_units());
        (file / halves, granule / halves)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::Os;

    fn target(name: &'static str, generation: Generation, lanes: u8) -> Target {
        Target { name, generation, lanes, xnack: false, os: Os::Hsa }
    }

    #[test]
    fn each_resource_can_be_the_limit() {
        let gfx900 = target("gfx900", Generation::Gfx9, 64);
        let small = Usage {
            sgprs: 16,
            extra_sgprs: 2,
            vgprs: 24,
            workgroup_size: Some(256),
            ..Usage::default()
        };
        assert_eq!(small.occupancy(gfx900), (10, Limit::Hardware));
        assert_eq!(Usage { vgprs: 25, ..small }.occupancy(gfx900), (9, Limit::Vgpr));
        assert_eq!(Usage { sgprs: 87, ..small }.occupancy(gfx900), (8, Limit::Sgpr));
        assert_eq!(Usage { lds_bytes: 20_000, ..small }.occupancy(gfx900), (3, Limit::Lds));
    }

    #[test]
    fn agprs_share_the_file_from_gfx90a_on() {
        let usage = Usage { vgprs: 65, agprs: 64, ..Usage::default() };
        assert_eq!(usage.occupancy(target("gfx908", Generation::Gfx908, 64)).0, 3);
        assert_eq!(target("gfx90a", Generation::Gfx90a, 64).total_vgprs(65, 64), 132);
    }

    #[test]
    fn a_wave_is_gained_only_where_sgprs_alone_are_the_limit() {
        let gfx900 = target("gfx900", Generation::Gfx9, 64);
        let usage = Usage { sgprs: 90, extra_sgprs: 6, vgprs: 24, ..Usage::default() };
        assert_eq!(usage.sgprs_to_gain_a_wave(gfx900), Some(82));
        assert_eq!(Usage { vgprs: 32, ..usage }.sgprs_to_gain_a_wave(gfx900), None);
        assert_eq!(Usage { sgprs: 10, ..usage }.sgprs_to_gain_a_wave(gfx900), None);
        assert_eq!(usage.sgprs_to_gain_a_wave(target("gfx1030", Generation::Gfx103, 32)), None);
    }

    #[test]
    fn budgets_are_the_last_figures_that_fit() {
        let targets = [
            target("gfx700", Generation::Gfx7, 64),
            target("gfx950", Generation::Gfx950, 64),
            target("gfx1010", Generation::Gfx101, 64),
            target("gfx1100", Generation::Gfx11, 32),
        ];
        for target in targets {
            for waves in 2..=target.max_waves() {
                let vgprs = target.most_vgprs_for(waves);
                assert!(
                    target.waves_with_vgprs(vgprs) >= waves
                        && target.waves_with_vgprs(vgprs + 1) < waves
                );
                if let Some(sgprs) = target.most_sgprs_for(waves) {
                    assert!(
                        target.waves_with_sgprs(sgprs) >= waves
                            && target.waves_with_sgprs(sgprs + 1) < waves
                    );
                }
                let usage = Usage { workgroup_size: Some(192), ..Usage::default() };
                let with = |lds_bytes| Usage { lds_bytes, ..usage }.waves_with_lds(target);
                let bytes = usage.most_lds_for(target, waves);
                assert!(with(bytes) >= waves && with(bytes + 1) < waves);
            }
        }
    }
}
