//! The sorts of instruction that the hazard rules tell apart.

use crate::isa::{Class, Format, Inst, Source, UnitSet, Value};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Kind: u64 {
        const LABEL = 1;
        /// It may go on somewhere else in the function, or nowhere.
        const ENDS_BLOCK = 1 << 1;
        /// Code that we cannot see runs next: a call, a trap, a jump out, the end of the text.
        const LEAVES = 1 << 2;
        const UNKNOWN = 1 << 3;
        /// A call or a trap.
        const CALL = 1 << 4;
        /// Every scalar encoding but memory, so waits and branches too.
        const SALU = 1 << 5;
        const VALU = 1 << 6;
        const SMEM = 1 << 7;
        const BUFFER = 1 << 8;
        const IMAGE = 1 << 9;
        const FLAT = 1 << 10;
        const DS = 1 << 11;
        const EXPORT = 1 << 12;
        const LDS_DIRECT = 1 << 13;
        const WAIT = 1 << 14;
        const WAIT_ALU = 1 << 15;
        const NOP = 1 << 16;
        const V_NOP = 1 << 17;
        /// A memory instruction that is not a plain load.
        const STORE = 1 << 18;
        const FLOAT_ATOMIC = 1 << 19;
        const GDS = 1 << 20;
        /// Its scalar result arrives some time later.
        const LATE_RESULT = 1 << 21;
        const MESSAGE = 1 << 22;
        const SETREG = 1 << 23;
        /// `s_getreg` and `s_rfe`.
        const GETREG = 1 << 24;
        const DENORM_MODE = 1 << 25;
        const VGPR_BANK = 1 << 26;
        const CACHE_FLUSH = 1 << 27;
        const BRANCH_ON_VCC = 1 << 28;
        const SET_PRIORITY = 1 << 29;
        const DPP = 1 << 30;
        const INTERP = 1 << 31;
        /// `v_readlane` and `v_readfirstlane`.
        const READ_LANE = 1 << 32;
        const WRITE_LANE = 1 << 33;
        const PERMLANE = 1 << 34;
        const DIV_FMAS = 1 << 35;
        const TRANS = 1 << 36;
        /// It may write only a part of its VGPR.
        const PARTIAL = 1 << 37;
        const DOT = 1 << 38;
        const MFMA = 1 << 39;
        const DOUBLE_MFMA = 1 << 40;
        const DOUBLE_FMA = 1 << 41;
        const ACC_WRITE = 1 << 42;
        const ACC_READ = 1 << 43;
        const WMMA = 1 << 44;
        const MOVREL = 1 << 45;
        const LONG_BRANCH = 1 << 46;
        /// It writes a scalar register other than `scc`.
        const SALU_RESULT = 1 << 47;
        const VALU_RESULT = 1 << 48;
        const VALU_EXEC = 1 << 49;
        const SALU_M0 = 1 << 50;
        /// It writes `s102` or `s103`.
        const SCRATCH_PAIR = 1 << 51;
        const READS_SCRATCH_BASE = 1 << 52;
        /// It reads `vccz` or `execz` as data.
        const READS_ZERO_FLAG = 1 << 53;
        const READS_LDS_DIRECT = 1 << 54;
        const WRITES_VCC = 1 << 55;

        const VMEM = Self::BUFFER.bits() | Self::IMAGE.bits() | Self::FLAT.bits();
        /// What takes its data from VGPRs, other than a VALU.
        const MEMORY = Self::VMEM.bits() | Self::DS.bits() | Self::EXPORT.bits();
        const OPAQUE = Self::LEAVES.bits() | Self::UNKNOWN.bits();
    }
}

/// The registers whose writes disturb `src_flat_scratch_base_*` on gfx1250.
pub(super) const SCRATCH_PAIR: UnitSet = UnitSet(3 << 102);

const BY_PREFIX: &[(&[&str], Kind)] = &[
    (&["s_nop"], Kind::NOP),
    (&["v_nop"], Kind::V_NOP),
    (&["s_waitcnt_depctr"], Kind::WAIT_ALU),
    (&["ds_gws_", "ds_ordered_count", "ds_add_gs_reg", "ds_sub_gs_reg"], Kind::GDS),
    (
        &["s_sendmsg_rtn", "s_barrier_signal_isfirst", "s_barrier_leave", "s_get_barrier_state"],
        Kind::LATE_RESULT,
    ),
    (&["s_sendmsg", "s_ttracedata"], Kind::MESSAGE),
    (&["s_setreg", "s_setvskip"], Kind::SETREG),
    (&["s_getreg", "s_rfe"], Kind::GETREG),
    (&["s_denorm_mode"], Kind::DENORM_MODE),
    (&["s_set_vgpr_msb"], Kind::VGPR_BANK),
    (&["s_icache_inv"], Kind::CACHE_FLUSH),
    (&["s_cbranch_vcc"], Kind::BRANCH_ON_VCC),
    (&["s_setprio"], Kind::SET_PRIORITY),
    (&["s_movrel"], Kind::MOVREL),
    (&["v_interp"], Kind::INTERP),
    (&["v_readlane", "v_readfirstlane"], Kind::READ_LANE),
    (&["v_writelane"], Kind::WRITE_LANE),
    (&["v_permlane"], Kind::PERMLANE),
    (&["v_div_fmas"], Kind::DIV_FMAS),
    (
        &["v_exp_", "v_log_", "v_rcp_", "v_rsq_", "v_sqrt_", "v_sin_", "v_cos_", "v_tanh_", "v_s_"],
        Kind::TRANS,
    ),
    (&["v_cvt_scalef32_", "v_cvt_sr_", "v_cvt_pk_fp8", "v_cvt_pk_bf8"], Kind::PARTIAL),
    (&["v_dot"], Kind::DOT),
    (&["v_mfma_", "v_smfmac_"], Kind::MFMA),
    (&["v_mfma_f64"], Kind::DOUBLE_MFMA),
    (&["v_fma_f64", "v_fmac_f64"], Kind::DOUBLE_FMA),
    (&["v_accvgpr_write"], Kind::ACC_WRITE),
    (&["v_accvgpr_read"], Kind::ACC_READ),
    (&["v_wmma_", "v_swmmac_"], Kind::WMMA),
];

/// What the hazard rules need to know of an opcode, worked out once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits(pub(super) Kind);

impl Traits {
    pub fn of(name: &str, class: Class, format: Format) -> Traits {
        let mut kind = Kind::of_class(class) | Kind::of_format(format);
        for (prefixes, named) in BY_PREFIX {
            if prefixes.iter().any(|prefix| name.starts_with(prefix)) {
                kind |= *named;
            }
        }
        if kind.intersects(Kind::VMEM | Kind::SMEM) && !name.contains("_load") {
            let returns_data =
                kind.contains(Kind::IMAGE) && !name.contains("store") && !name.contains("atomic");
            kind.set(Kind::STORE, !returns_data);
            kind.set(
                Kind::FLOAT_ATOMIC,
                name.contains("atomic_f") || name.contains("atomic") && name.contains("_f32"),
            );
        }
        // LLVM keeps `op_sel_hi` in the bit that elsewhere selects the half written, and pads for
        // both.
        if format == Format::Vop3p
            && !kind.intersects(Kind::MFMA | Kind::ACC_READ | Kind::ACC_WRITE)
        {
            kind |= Kind::PARTIAL;
        }
        Traits(kind)
    }
}

impl Kind {
    fn of_class(class: Class) -> Kind {
        match class {
            Class::Label => Kind::LABEL,
            Class::Unknown => Kind::UNKNOWN,
            Class::Wait => Kind::WAIT,
            Class::Call | Class::Trap => Kind::CALL | Kind::LEAVES,
            Class::Jump => Kind::ENDS_BLOCK | Kind::LONG_BRANCH,
            Class::Branch | Class::CondBranch | Class::End => Kind::ENDS_BLOCK,
            _ => Kind::empty(),
        }
    }

    fn of_format(format: Format) -> Kind {
        match format {
            Format::None => Kind::empty(),
            Format::Sop | Format::Sopk | Format::Sopp => Kind::SALU,
            Format::Smem => Kind::SMEM | Kind::LATE_RESULT,
            Format::Vop
            | Format::Vop3
            | Format::Vop3p
            | Format::Vopd
            | Format::Interp
            | Format::Sdwa => Kind::VALU,
            Format::Dpp => Kind::VALU | Kind::DPP,
            Format::LdsDirect => Kind::LDS_DIRECT,
            Format::Ds => Kind::DS,
            Format::Buffer => Kind::BUFFER,
            Format::Image => Kind::IMAGE,
            Format::Flat => Kind::FLAT,
            Format::Export => Kind::EXPORT,
        }
    }

    /// Its opcode's traits, and what its operands add.
    pub(super) fn of(inst: &Inst) -> Kind {
        let mut kind = inst.op.hazard.0;
        if !kind.intersects(Kind::VALU | Kind::SALU) {
            return kind | Kind::of_memory(inst, kind);
        }
        if !(inst.writes - UnitSet::SCC).is_empty() {
            let valu = kind.contains(Kind::VALU);
            kind |= if valu { Kind::VALU_RESULT } else { Kind::SALU_RESULT };
            kind.set(Kind::VALU_EXEC, valu && inst.writes.intersects(UnitSet::EXEC));
            kind.set(Kind::SALU_M0, !valu && inst.writes.intersects(UnitSet::M0));
            kind.set(Kind::WRITES_VCC, inst.writes.intersects(UnitSet::VCC));
            kind.set(Kind::SCRATCH_PAIR, inst.writes.intersects(SCRATCH_PAIR));
        }
        for operand in &inst.operands {
            if let Value::Source(source) = operand.value {
                kind |= match source {
                    Source::Vccz | Source::Execz => Kind::READS_ZERO_FLAG,
                    Source::FlatScratchBaseLo | Source::FlatScratchBaseHi => {
                        Kind::READS_SCRATCH_BASE
                    }
                    Source::LdsDirect => Kind::READS_LDS_DIRECT,
                    _ => Kind::empty(),
                };
            }
        }
        if kind.contains(Kind::LONG_BRANCH) && inst.label.is_none() {
            kind ^= Kind::LONG_BRANCH | Kind::LEAVES;
        }
        let partial = match inst.op.format {
            Format::Sdwa => {
                !inst.modifiers().split(' ').any(|word| word.eq_ignore_ascii_case("dst_sel:dword"))
            }
            Format::Vop3 => inst.texts.is_some() && inst.modifiers().contains("op_sel"),
            _ => false,
        };
        if partial { kind | Kind::PARTIAL } else { kind }
    }

    fn of_memory(inst: &Inst, kind: Kind) -> Kind {
        if kind.contains(Kind::DS) && inst.modifiers().ends_with("gds") {
            Kind::GDS
        } else if kind.contains(Kind::SMEM) && inst.writes.intersects(SCRATCH_PAIR) {
            Kind::SCRATCH_PAIR
        } else if kind.intersects(Kind::VMEM)
            && !inst.operands.iter().any(|operand| operand.is_written())
        {
            // A load to LDS is a store there.
            Kind::STORE
        } else {
            Kind::empty()
        }
    }
}
