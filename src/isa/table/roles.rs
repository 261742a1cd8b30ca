//! What LLVM's descriptions of the opcodes leave out or get wrong.

use crate::isa::{Access, Class, Format, Generation, Opcode, Takes, Target, Type, UnitSet};

bitflags::bitflags! {
    /// Ways in which an opcode's roles or legality depend on more than its slots.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Quirks: u8 {
        /// Its result or its source is the named SGPR plus `m0`.
        const INDEXES_RESULT = 1;
        const INDEXES_SOURCE = 1 << 1;
        /// It reaches VGPRs that it does not name.
        const INDEXES_VECTORS = 1 << 2;
        /// An atomic that returns, if a modifier asks it to, in the register of its data.
        const RETURNS_IN_PLACE = 1 << 3;
        /// The constant bus has one slot for it even from gfx10 on.
        const ONE_BUS_SLOT = 1 << 4;
        /// `v_writelane_b32`, which has `m0` for free.
        const FREE_M0 = 1 << 5;
        /// Its vector operands obey rules that are not modelled: banks, halves, overlap.
        const FIXED_VECTORS = 1 << 6;
        /// One of its slots is a literal whatever it holds.
        const FORCES_LITERAL = 1 << 7;
    }
}

fn starts(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

fn holds(name: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| name.contains(part))
}

pub(super) fn class(name: &str, format: Format) -> Class {
    const UNMODELLED: &[&str] =
        &["_fork", "s_cbranch_join", "s_subvector_loop", "s_rfe", "s_setvskip"];
    const SCALAR_EFFECTS: &[&str] = &[
        "s_get",
        "s_set",
        "s_sendmsg",
        "s_barrier",
        "s_wakeup",
        "s_sleep",
        "s_alloc",
        "s_movrel",
        "s_version",
    ];
    match name {
        "s_nop" | "v_nop" | "s_waitcnt_depctr" => Class::Padding,
        "s_delay_alu" => Class::Delay,
        "s_clause" => Class::Clause,
        "s_branch" => Class::Branch,
        "s_setpc_b64" | "s_add_pc_i64" => Class::Jump,
        "s_swappc_b64" | "s_call_b64" => Class::Call,
        "s_trap" => Class::Trap,
        "s_wait_event" | "v_illegal" | "v_pipeflush" | "v_clrexcp" => Class::Effect,
        _ if name.starts_with("v_") => Class::Vector,
        _ if holds(name, UNMODELLED) => Class::Unknown,
        _ if name.starts_with("s_wait") => Class::Wait,
        _ if name.starts_with("s_cbranch") => Class::CondBranch,
        _ if starts(name, &["s_endpgm", "s_code_end"]) => Class::End,
        _ if matches!(format, Format::Sop | Format::Sopk) && !starts(name, SCALAR_EFFECTS) => {
            Class::Scalar
        }
        _ => Class::Effect,
    }
}

pub(super) fn correct(op: &mut Opcode, target: Target) {
    correct_implicit(op, target);
    correct_constants(op, target);
    op.quirks = quirks(op, target);
    if keeps_part_of_result(op, target) {
        op.slots[0].access = Access::ReadWrite;
    }
    if target.generation == Generation::Gfx125 && !op.name.contains("ld_scale") {
        assign_bank_fields(op);
    }
}

fn correct_implicit(op: &mut Opcode, target: Target) {
    let name = op.name;
    if op.class == Class::Vector {
        op.reads |= target.exec().set();
    }
    if matches!(name, "v_readlane_b32" | "v_writelane_b32") {
        op.reads -= UnitSet::EXEC;
    }
    if name.starts_with("s_sendmsg") && op.format == Format::Sopp {
        op.reads |= target.exec().set() | UnitSet::M0;
    }
    if name.starts_with("s_set_gpr_idx") && op.writes.covers(UnitSet::M0) {
        op.reads |= UnitSet::M0;
    }
    if op.format == Format::Flat && starts(name, &["flat_", "scratch_"]) {
        op.reads |= target.flat_scratch();
    }
    // m0 bounds LDS until gfx9, which shares LLVM's descriptions with gfx8.
    let bounded = target.generation < Generation::Gfx9;
    if op.format == Format::Ds && !bounded {
        op.reads -= UnitSet::M0;
    }
    let reaches_lds = name.starts_with("flat_")
        || op.format == Format::Ds && !holds(name, &["permute", "swizzle"]);
    let addressed_by_m0 =
        ["_gws_", "ds_append", "ds_consume", "ds_ordered", "_block", "movrel", "cluster_load"];
    if bounded && reaches_lds
        || holds(name, &addressed_by_m0)
        || op.format == Format::Ds && name.contains("addtid")
    {
        op.reads |= UnitSet::M0;
    }
}

fn correct_constants(op: &mut Opcode, target: Target) {
    if op.format == Format::Sopk && op.class == Class::Scalar {
        op.slots[1].ty = Type::B32;
        op.slots[1].takes =
            if op.name.ends_with("_u32") { Takes::UNSIGNED_HALF } else { Takes::SIGNED_HALF };
    }
    // The assembler lets a literal pass in a few of these, but the encodings have no room for one.
    if matches!(op.format, Format::Dpp | Format::Sdwa) {
        op.slots.iter_mut().for_each(|slot| slot.takes -= Takes::LITERAL);
    }
    if target.generation == Generation::Gfx125 && matches!(op.format, Format::Sop | Format::Vop) {
        for slot in
            op.slots.iter_mut().filter(|slot| slot.has_64_bits() && slot.takes_any(Takes::LITERAL))
        {
            slot.takes |= Takes::LONG_LITERAL;
        }
    }
}

fn quirks(op: &Opcode, target: Target) -> Quirks {
    let name = op.name;
    let mut quirks = Quirks::empty();
    quirks.set(Quirks::INDEXES_RESULT, starts(name, &["s_movreld", "s_movrelsd"]));
    quirks.set(Quirks::INDEXES_SOURCE, name.starts_with("s_movrels"));
    quirks.set(Quirks::INDEXES_VECTORS, starts(name, &["v_movrel", "v_swaprel"]));
    let in_place = matches!(op.format, Format::Buffer | Format::Smem);
    quirks.set(Quirks::RETURNS_IN_PLACE, in_place && name.contains("atomic"));
    quirks.set(
        Quirks::ONE_BUS_SLOT,
        matches!(name, "v_lshlrev_b64" | "v_lshrrev_b64" | "v_ashrrev_i64"),
    );
    quirks.set(Quirks::FREE_M0, name == "v_writelane_b32");
    quirks.set(
        Quirks::FORCES_LITERAL,
        op.slots.iter().any(|slot| slot.takes_any(Takes::FORCED_LITERAL)),
    );
    let plain = matches!(
        op.format,
        Format::Vop | Format::Vop3 | Format::Ds | Format::Flat | Format::Buffer
    );
    let has_halves =
        target.generation >= Generation::Gfx11 && holds(name, &["16", "p8", "f8", "sat_pk"]);
    quirks.set(
        Quirks::FIXED_VECTORS,
        !plain || has_halves || holds(name, &["qsad", "acc", "gws", "scale", "rel"]),
    );
    quirks
}

/// Whether the result is 16 bits wide. A conversion names its result first, and others last.
fn has_half_result(name: &str) -> bool {
    let is_type = |word: &&str| word.trim_start_matches(['b', 'f', 'i', 'u']).parse::<u8>().is_ok();
    let first_type = name.split('_').find(is_type);
    let packed = holds(name, &["pk", "pack", "sad_", "permlane", "mma", "mfma"]);
    first_type.is_some_and(|word| word.ends_with("16")) && !packed || name.starts_with("v_sat_pk")
}

/// Whether the first operand, which LLVM takes to be only written or only read, is both.
fn keeps_part_of_result(op: &Opcode, target: Target) -> bool {
    let Some(first) = op.slots.first() else { return false };
    let name = op.name;
    let vector_result = first.access == Access::Write && first.takes_any(Takes::VECTOR);
    let half =
        op.class == Class::Vector && target.generation >= Generation::Gfx9 && has_half_result(name);
    starts(
        name,
        &[
            "s_cmov",
            "s_bitset",
            "s_movreld",
            "s_movrelsd",
            "v_movreld",
            "v_movrelsd",
            "v_swap",
            "image_atomic",
        ],
    ) || vector_result
        && (half || op.format == Format::Dpp || holds(name, &["d16", "_block", "pk_fp4_"]))
}

/// `s_set_vgpr_msb` has a field for each of three sources, and then one for the result.
fn assign_bank_fields(op: &mut Opcode) {
    let lds_address_first = op.name.contains("async_to_lds");
    let mut source = u8::from(op.name.contains("addtid") && holds(op.name, &["store", "write"]));
    for (place, slot) in op.slots.iter_mut().enumerate() {
        let is_data = op.format == Format::Buffer || lds_address_first;
        if place == 0 && (slot.access != Access::Read || is_data) {
            slot.bank_field = 3;
        } else if slot.ty != Type::Mask {
            slot.bank_field = if source < 3 { source } else { 4 };
            source += 1;
        }
    }
}
