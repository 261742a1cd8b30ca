//! How many waves of a kernel fit on one SIMD.
//!
//! This is LLVM's model since its pull requests 201342 and 205637, which allocate SGPRs and LDS in
//! granules. LLVM 22 does neither, so its `; Occupancy` may be higher.

use serde::Serialize;

use super::{Generation, Target};

/// The work-items in a group where the listing does not say: the most that hardware allows.
const DEFAULT_WORKGROUP_SIZE: u32 = 1024;

/// What each wave is given for the trap handler, beyond its own SGPRs.
const TRAP_HANDLER_SGPRS: u32 = 16;

/// A group of several waves takes one of these, whether or not it waits at it.
const BARRIERS_PER_CU: u32 = 16;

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
    /// The groups are small, and a compute unit holds only so many.
    Workgroups,
}

/// What the groups that run side by side share: a compute unit, or a pair of them.
struct Host {
    lds_bytes: u32,
    simds: u32,
    barriers: u32,
}

/// The registers of one kind that a SIMD has, and how many are allocated at a time.
struct RegisterFile {
    size: u32,
    granule: u32,
}

impl Usage {
    /// Waves per SIMD, and the first of the limits that allows no more.
    pub fn occupancy(&self, target: Target) -> (u32, Limit) {
        self.limits(target).into_iter().min_by_key(|&(waves, _)| waves).expect("there are limits")
    }

    /// The waves that each resource would allow if it were the only one.
    pub fn limits(&self, target: Target) -> [(u32, Limit); 5] {
        [
            (target.max_waves(), Limit::Hardware),
            (self.waves_with_barriers(target), Limit::Workgroups),
            (target.waves_with_vgprs(target.total_vgprs(self.vgprs, self.agprs)), Limit::Vgpr),
            (target.waves_with_sgprs(self.sgprs.saturating_add(self.extra_sgprs)), Limit::Sgpr),
            (self.waves_with_lds(target), Limit::Lds),
        ]
    }

    /// The most LDS that a group may have if a SIMD is to hold `waves`, which is at least 1.
    pub fn most_lds_for(&self, target: Target, waves: u32) -> u32 {
        let host = self.host(target);
        let groups = ((waves - 1) * host.simds + 1).div_ceil(self.waves_per_group(target));
        host.lds_bytes / groups / target.lds_granule() * target.lds_granule()
    }

    fn waves_with_lds(&self, target: Target) -> u32 {
        let granules = self.lds_bytes.div_ceil(target.lds_granule());
        let pool = self.host(target).lds_bytes / target.lds_granule();
        self.waves_of_groups(target, pool.checked_div(granules).unwrap_or(u32::MAX))
    }

    fn waves_with_barriers(&self, target: Target) -> u32 {
        if self.waves_per_group(target) == 1 {
            return target.max_waves();
        }
        self.waves_of_groups(target, self.host(target).barriers)
    }

    /// Those of the fullest SIMD, where groups do not spread evenly.
    fn waves_of_groups(&self, target: Target, groups: u32) -> u32 {
        let waves = groups.saturating_mul(self.waves_per_group(target));
        waves.div_ceil(self.host(target).simds).clamp(1, target.max_waves())
    }

    fn waves_per_group(&self, target: Target) -> u32 {
        self.workgroup_size.unwrap_or(DEFAULT_WORKGROUP_SIZE).div_ceil(target.lanes.into()).max(1)
    }

    fn host(&self, target: Target) -> Host {
        let (lds_kib, simds, compute_units) = match target.generation {
            Generation::Gfx6 => (32, 4, 1),
            Generation::Gfx950 => (160, 4, 1),
            Generation::Gfx125 => (320, 4, 1),
            generation if generation < Generation::Gfx101 => (64, 4, 1),
            _ if self.cu_mode => (64, 2, 1),
            _ => (128, 4, 2),
        };
        Host { lds_bytes: lds_kib * 1024, simds, barriers: compute_units * BARRIERS_PER_CU }
    }
}

impl Target {
    /// The bytes of LDS that one step of the size in `COMPUTE_PGM_RSRC2` stands for.
    pub fn lds_block(self) -> u32 {
        match self.generation {
            Generation::Gfx6 => 256,
            Generation::Gfx950 => 1280,
            Generation::Gfx125 => 2048,
            _ => 512,
        }
    }

    /// The bytes of LDS that are allocated at a time. From gfx10.3 on that is more than a block:
    /// see `lds_alloc_granularity` in Mesa.
    fn lds_granule(self) -> u32 {
        let least = if self.generation >= Generation::Gfx103 { 1024 } else { 0 };
        self.lds_block().max(least)
    }

    /// The vector registers that one step of the count in `PGM_RSRC1` stands for.
    pub fn vgpr_block(self) -> u32 {
        match self.generation {
            Generation::Gfx125 => 16,
            _ if self.lanes == 32 || self.has_unified_vgprs() => 8,
            _ => 4,
        }
    }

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

    /// Whether its kernels always declare the same number of SGPRs, to avoid a hardware fault.
    pub fn has_fixed_sgpr_count(self) -> bool {
        matches!(self.name, "gfx802" | "gfx805")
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
        let Some(RegisterFile { size, granule }) = self.sgpr_file() else {
            return self.max_waves();
        };
        let per_wave = total.clamp(1, size).next_multiple_of(granule) + TRAP_HANDLER_SGPRS;
        (size / per_wave).clamp(1, self.max_waves())
    }

    /// The waves that fit with this [`Target::total_vgprs`].
    pub fn waves_with_vgprs(self, total: u32) -> u32 {
        let RegisterFile { size, granule } = self.vgpr_file();
        (size / granule / total.max(1).div_ceil(granule)).clamp(1, self.max_waves())
    }

    /// The most SGPRs, extras included, that let `waves` fit. `None` if any number does.
    pub fn most_sgprs_for(self, waves: u32) -> Option<u32> {
        let RegisterFile { size, granule } = self.sgpr_file()?;
        let most = (size / waves.max(1)).saturating_sub(TRAP_HANDLER_SGPRS) / granule * granule;
        let all = u32::from(self.sgpr_count()) + self.extra_sgprs(true, true, true);
        (most < all).then_some(most)
    }

    /// The greatest [`Target::total_vgprs`] that lets `waves` fit.
    pub fn most_vgprs_for(self, waves: u32) -> u32 {
        let RegisterFile { size, granule } = self.vgpr_file();
        size / granule / waves.max(1) * granule
    }

    /// From gfx10 on, every wave has a full set of SGPRs.
    fn sgpr_file(self) -> Option<RegisterFile> {
        match self.generation {
            Generation::Gfx6 | Generation::Gfx7 => Some(RegisterFile { size: 512, granule: 8 }),
            generation if generation < Generation::Gfx101 => {
                Some(RegisterFile { size: 800, granule: 16 })
            }
            _ => None,
        }
    }

    fn vgpr_file(self) -> RegisterFile {
        let (size, granule) = match self.generation {
            _ if self.has_unified_vgprs() => return RegisterFile { size: 512, granule: 8 },
            generation if generation < Generation::Gfx101 => {
                return RegisterFile { size: 256, granule: 4 };
            }
            Generation::Gfx101 => (1024, 8),
            Generation::Gfx12 => (1536, 24),
            _ if matches!(self.name, "gfx1100" | "gfx1101" | "gfx1151") => (1536, 24),
            _ => (1024, 16),
        };
        let halves = u32::from(self.mask_units());
        RegisterFile { size: size / halves, granule: granule / halves }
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
        assert_eq!(Usage { sgprs: 87, ..small }.occupancy(gfx900), (7, Limit::Sgpr));
        assert_eq!(Usage { lds_bytes: 20_000, ..small }.occupancy(gfx900), (3, Limit::Lds));
    }

    #[test]
    fn sgprs_come_in_granules_and_the_trap_handler_takes_some() {
        let waves = |target: Target, totals: [u32; 4]| totals.map(|it| target.waves_with_sgprs(it));
        assert_eq!(
            waves(target("gfx942", Generation::Gfx942, 64), [80, 92, 100, 106]),
            [8, 7, 6, 6]
        );
        assert_eq!(waves(target("gfx900", Generation::Gfx9, 64), [64, 65, 80, 81]), [10, 8, 8, 7]);
        assert_eq!(waves(target("gfx700", Generation::Gfx7, 64), [32, 33, 48, 104]), [10, 9, 8, 4]);
    }

    #[test]
    fn lds_comes_in_granules() {
        let waves = |target, lds_bytes| {
            Usage { lds_bytes, workgroup_size: Some(256), ..Usage::default() }.occupancy(target).0
        };
        let gfx942 = target("gfx942", Generation::Gfx942, 64);
        assert_eq!([waves(gfx942, 21_504), waves(gfx942, 21_800)], [3, 2]);
        let gfx950 = target("gfx950", Generation::Gfx950, 64);
        assert_eq!([waves(gfx950, 32_000), waves(gfx950, 32_768)], [5, 4]);
        let gfx1100 = target("gfx1100", Generation::Gfx11, 32);
        assert_eq!([waves(gfx1100, 25_600), waves(gfx1100, 26_000)], [10, 8]);
    }

    #[test]
    fn only_groups_of_several_waves_run_out_of_barriers() {
        let of = |target, size| {
            Usage { workgroup_size: Some(size), ..Usage::default() }.occupancy(target)
        };
        let gfx1010 = target("gfx1010", Generation::Gfx101, 32);
        assert_eq!(of(gfx1010, 32), (20, Limit::Hardware));
        assert_eq!(of(gfx1010, 64), (16, Limit::Workgroups));
        assert_eq!(of(gfx1010, 96), (20, Limit::Hardware));
        assert_eq!(of(target("gfx900", Generation::Gfx9, 64), 128), (8, Limit::Workgroups));
        assert_eq!(of(target("gfx1250", Generation::Gfx125, 32), 64), (8, Limit::Workgroups));
    }

    #[test]
    fn agprs_share_the_file_from_gfx90a_on() {
        let usage = Usage { vgprs: 65, agprs: 64, ..Usage::default() };
        assert_eq!(usage.occupancy(target("gfx908", Generation::Gfx908, 64)).0, 3);
        assert_eq!(target("gfx90a", Generation::Gfx90a, 64).total_vgprs(65, 64), 132);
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
