//! How far a kernel's register counts may rise at no cost in waves, and must fall to gain one.

use super::Declared;
use crate::isa::{Extents, Generation, Os, Target, Usage};

/// `vcc`, `xnack_mask` and `flat_scratch`.
pub const MOST_EXTRA_SGPRS: u32 = 6;
/// Where AGPRs follow the VGPRs in one file, they start at a multiple of this.
pub const ACCUM_GRANULE: u32 = 4;
/// An operand names no more VGPRs than this by itself.
const NAMEABLE_VGPRS: u32 = 256;

/// The counts of an amdhsa kernel with a descriptor. No other's can be raised.
#[derive(Clone, Copy)]
pub struct Headroom {
    target: Target,
    /// As it was compiled.
    usage: Usage,
    /// What stays declared however few registers the code comes to name: padding, the needs of
    /// callees, and what hardware fills in.
    least_sgprs: u32,
    least_vectors: u32,
    /// AGPRs that are declared, whether or not the code names them.
    agprs: u32,
    shares_vgprs: bool,
}

impl Headroom {
    /// `named` is what the kernel's code names as it was compiled.
    pub fn of(declared: &Declared, target: Target, named: Extents) -> Option<Headroom> {
        let (sgprs, vectors) = (declared.sgprs?, declared.allocated_vgprs?);
        let padding = |count: u32, need: u32| if count > need { count } else { 0 };
        let headroom = Headroom {
            target,
            usage: declared.usage(target, sgprs),
            least_sgprs: padding(sgprs, named.sgprs).max(declared.preloaded_sgprs?.min(sgprs)),
            least_vectors: padding(vectors, target.total_vgprs(named.vgprs, named.agprs)),
            agprs: declared.agprs.unwrap_or(0),
            shares_vgprs: declared.shares_vgprs,
        };
        // Counts that do not cover the code say nothing of its waves.
        let covers =
            sgprs >= named.sgprs && vectors >= target.total_vgprs(named.vgprs, named.agprs);
        (target.os == Os::Hsa && covers).then_some(headroom)
    }

    /// The waves per SIMD, if the code names so many registers and the counts follow it.
    pub fn waves(&self, named: Extents) -> u32 {
        let vectors = self.target.total_vgprs(named.vgprs, named.agprs).max(self.least_vectors);
        let mut usage = self.usage;
        if !self.target.has_fixed_sgpr_count() {
            usage.sgprs = named.sgprs.max(self.least_sgprs);
        }
        if !self.shares_vgprs {
            usage.vgprs = vectors;
        }
        usage.occupancy(self.target).0
    }

    /// The ways to name fewer registers that gain a wave, each with as many as may stay.
    pub fn extents_for_one_more_wave(&self, named: Extents) -> Vec<Extents> {
        let (target, waves) = (self.target, self.waves(named) + 1);
        let most_sgprs = target.most_sgprs_for(waves).unwrap_or(u32::MAX);
        let sgprs = named.sgprs.min(most_sgprs.saturating_sub(self.usage.extra_sgprs));
        let most = target.most_vgprs_for(waves);
        let mut goals = Vec::new();
        if target.has_unified_vgprs() && named.agprs > 0 {
            let vgprs = most.saturating_sub(named.agprs) / ACCUM_GRANULE * ACCUM_GRANULE;
            let agprs = most.saturating_sub(named.vgprs.next_multiple_of(ACCUM_GRANULE));
            goals.push(Extents { sgprs, vgprs: named.vgprs.min(vgprs), ..named });
            goals.push(Extents { sgprs, agprs: named.agprs.min(agprs), ..named });
        } else {
            goals.push(Extents {
                sgprs,
                vgprs: named.vgprs.min(most),
                agprs: named.agprs.min(most),
            });
        }
        goals.dedup();
        goals.retain(|&goal| self.waves(goal) >= waves);
        goals
    }

    /// The most numbered SGPRs that allow as many waves as `named` do, both with the extras that
    /// the kernel declares and with all six.
    pub fn most_sgprs(&self, named: u32) -> u32 {
        let (target, count) = (self.target, named.max(self.least_sgprs));
        if target.has_fixed_sgpr_count() {
            return named;
        }
        let most_with = |extras: u32| {
            let most = target.most_sgprs_for(target.waves_with_sgprs(count.saturating_add(extras)));
            most.map_or(u32::MAX, |total| total.saturating_sub(extras))
        };
        // Until gfx7 the extras are among the SGPRs that can be named.
        let taken = if target.generation <= Generation::Gfx7 { MOST_EXTRA_SGPRS } else { 0 };
        let nameable = u32::from(target.sgpr_count()) - taken;
        most_with(self.usage.extra_sgprs).min(most_with(MOST_EXTRA_SGPRS)).min(nameable).max(named)
    }

    /// The most vector registers, AGPRs included, that allow as many waves as `named` do.
    pub fn most_vectors(&self, named: Extents) -> u32 {
        let target = self.target;
        let count = target.total_vgprs(named.vgprs, named.agprs).max(self.least_vectors);
        if self.shares_vgprs {
            return count;
        }
        target.most_vgprs_for(target.waves_with_vgprs(count)).max(count)
    }

    /// How many of those may be VGPRs.
    pub fn most_vgprs(&self, named: Extents) -> u32 {
        let (most, agprs) = (self.most_vectors(named), named.agprs.max(self.agprs));
        let below_agprs = if self.target.has_unified_vgprs() && agprs > 0 {
            most.saturating_sub(agprs) / ACCUM_GRANULE * ACCUM_GRANULE
        } else {
            most
        };
        below_agprs.min(NAMEABLE_VGPRS).max(named.vgprs)
    }
}
