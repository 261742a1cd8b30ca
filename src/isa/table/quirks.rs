//! Ways in which an opcode's roles or legality depend on more than its slots.

use super::{holds, starts};
use crate::isa::{Format, Generation, Opcode, Takes, Target};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Quirks: u32 {
        /// Its result is the named SGPR plus `m0`.
        const INDEXES_RESULT = 1;
        /// Its source is the named SGPR plus `m0`.
        const INDEXES_SOURCE = 1 << 1;
        /// It reaches VGPRs that it does not name.
        const INDEXES_VECTORS = 1 << 2;
        /// An effect that may read and write any register.
        const BARRIER = 1 << 3;
        /// `s_getreg_b32`.
        const GETS_HARDWARE = 1 << 4;
        /// `s_setreg_b32` and `s_setreg_imm32_b32`.
        const SETS_HARDWARE = 1 << 5;
        /// An atomic that returns, if a modifier asks it to, in the register of its data.
        const RETURNS_IN_PLACE = 1 << 6;
        /// The constant bus has one slot for it even from gfx10 on.
        const ONE_BUS_SLOT = 1 << 7;
        /// `v_writelane_b32`, whose `m0` takes no slot of the constant bus.
        const FREE_M0 = 1 << 8;
        /// Its vector operands obey rules that are not modelled, so they stay as they are.
        const FIXED_VECTORS = 1 << 9;
        /// One of its slots is a literal whatever it holds.
        const FORCES_LITERAL = 1 << 10;
        /// Its first result must lie apart from its sources.
        const EARLY_CLOBBER = 1 << 11;
        /// A matrix multiply, or the load of its scales.
        const MATRIX = 1 << 12;
        /// `v_s_*`: a vector instruction from a scalar to a scalar.
        const PSEUDO_SCALAR = 1 << 13;
        /// `v_lshl_add_u64`, whose shift has a short range.
        const SHORT_SHIFT = 1 << 14;
        /// Its result may start at an odd VGPR even where other tuples may not.
        const UNALIGNED_RESULT = 1 << 15;
        /// One bit of a VGPR's number picks its half, so it reaches only the first 128.
        const LOW_VECTORS = 1 << 16;
    }
}

/// The quirks that go by the start of the name.
const BY_PREFIX: [(Quirks, &[&str]); 11] = [
    (Quirks::INDEXES_RESULT, &["s_movreld", "s_movrelsd"]),
    (Quirks::INDEXES_SOURCE, &["s_movrels"]),
    (Quirks::INDEXES_VECTORS, &["v_movrel", "v_swaprel"]),
    // `s_alloc_vgpr` changes which VGPRs exist.
    (Quirks::BARRIER, &["s_movrel", "s_alloc_vgpr"]),
    (Quirks::GETS_HARDWARE, &["s_getreg"]),
    (Quirks::SETS_HARDWARE, &["s_setreg"]),
    (Quirks::ONE_BUS_SLOT, &["v_lshlrev_b64", "v_lshrrev_b64", "v_ashrrev_i64"]),
    (Quirks::FREE_M0, &["v_writelane_b32"]),
    (Quirks::MATRIX, &["v_mfma", "v_smfmac", "v_wmma", "v_swmmac"]),
    (Quirks::PSEUDO_SCALAR, &["v_s_"]),
    (Quirks::SHORT_SHIFT, &["v_lshl_add_u64"]),
];

pub(super) fn quirks(op: &Opcode, target: Target) -> Quirks {
    let name = op.name;
    let by_prefix = BY_PREFIX.iter().filter(|(_, prefixes)| starts(name, prefixes));
    let mut quirks: Quirks = by_prefix.map(|&(quirk, _)| quirk).collect();
    quirks.set(
        Quirks::RETURNS_IN_PLACE,
        matches!(op.format, Format::Buffer | Format::Smem) && name.contains("atomic"),
    );
    quirks.set(Quirks::FIXED_VECTORS, has_fixed_vectors(op, target));
    let is_fixed = quirks.contains(Quirks::FIXED_VECTORS);
    quirks.set(Quirks::LOW_VECTORS, !is_fixed && has_low_vectors(op, target));
    quirks.set(
        Quirks::FORCES_LITERAL,
        op.slots.iter().any(|slot| slot.takes_any(Takes::FORCED_LITERAL)),
    );
    let Some(result) = op.slots.first() else { return quirks };
    // LLVM 22 marks every MFMA with more than four registers of result, but for the scaled ones.
    let is_wide_mfma = name.starts_with("v_mfma") && result.units > 4;
    // gfx11.5 shares these opcodes with gfx11, but not the fault (LLVM's `MADIntraFwdBug`).
    let is_cured = target.generation == Generation::Gfx115 && name.starts_with("v_mad_");
    quirks.set(Quirks::EARLY_CLOBBER, result.early_clobber && !is_cured || is_wide_mfma);
    quirks.set(Quirks::UNALIGNED_RESULT, result.units == 3 && name.contains("_tr"));
    quirks
}

fn has_fixed_vectors(op: &Opcode, target: Target) -> bool {
    // GWS data that must be even, scaled conversions, and indexed moves.
    let has_own_rules = holds(op.name, &["qsad", "gws", "scale", "rel"]);
    // On gfx1250 banks come into the rules for both.
    let is_banked = op.format == Format::Vopd || has_low_vectors(op, target);
    matches!(op.format, Format::Interp | Format::LdsDirect)
        || has_own_rules
        || is_banked && target.generation == Generation::Gfx125
}

/// From gfx11 on, a short encoding with a 16-bit operand.
fn has_low_vectors(op: &Opcode, target: Target) -> bool {
    const SHORT_DPP_BYTES: u8 = 8;
    target.generation >= Generation::Gfx11
        && (op.format == Format::Vop || op.format == Format::Dpp && op.size == SHORT_DPP_BYTES)
        && holds(op.name, &["16", "p8", "f8", "sat_pk"])
}
