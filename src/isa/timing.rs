//! The properties of an instruction that decide how soon another may follow it.

use super::{
    Class, Format, Generation, Inst, Marks, Operand, Reg, Source, Target, UnitSet, Value, WaitForm,
};

bitflags::bitflags! {
    /// The sorts of instruction that the hazard rules look for. An opcode has some of these, and
    /// [`Inst::traits`] adds those that depend on operands.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u64 {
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
        /// A wait on a memory counter.
        const WAIT = 1 << 14;
        /// `s_waitcnt_depctr`.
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
        /// A transcendental, which has a pipe of its own.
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
        /// `s_movrel*`, or a VALU whose registers `m0` indexes.
        const MOVREL = 1 << 45;
        const LONG_BRANCH = 1 << 46;
        /// A SALU that writes a scalar register other than `scc`.
        const SALU_RESULT = 1 << 47;
        /// A VALU that does.
        const VALU_RESULT = 1 << 48;
        const VALU_EXEC = 1 << 49;
        const SALU_M0 = 1 << 50;
        /// It writes one of [`SCRATCH_PAIR`].
        const SCRATCH_PAIR = 1 << 51;
        const READS_SCRATCH_BASE = 1 << 52;
        /// It reads `vccz` or `execz` as data.
        const READS_ZERO_FLAG = 1 << 53;
        const READS_LDS_DIRECT = 1 << 54;
        const WRITES_VCC = 1 << 55;
        /// `v_perm_pk16_*`.
        const TABLE_LOOKUP = 1 << 56;

        const VMEM = Self::BUFFER.bits() | Self::IMAGE.bits() | Self::FLAT.bits();
        /// What takes its data from VGPRs, other than a VALU.
        const MEMORY = Self::VMEM.bits() | Self::DS.bits() | Self::EXPORT.bits();
        const OPAQUE = Self::LEAVES.bits() | Self::UNKNOWN.bits();
    }
}

bitflags::bitflags! {
    /// What a rule may ask of an opcode once it has found it by its [`Traits`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Details: u32 {
        /// A matrix instruction with an index in the place of its C input.
        const SPARSE = 1;
        /// A WMMA on integers, or on floats whose format a modifier gives.
        const SLOW_WMMA = 1 << 1;
        /// Arithmetic on 64-bit floats.
        const DOUBLE = 1 << 2;
        /// An image instruction that goes through the sampler.
        const SAMPLE = 1 << 3;
        const BVH = 1 << 4;
        /// `flat_*`, whose address may lie in LDS.
        const GENERIC_ADDRESS = 1 << 5;
        /// A memory instruction that neither the counter of loads nor that of stores counts.
        const UNCOUNTED = 1 << 6;
        const ATOMIC = 1 << 7;
        /// A load of 16 bits that keeps the other half of its register.
        const HALF_LOAD = 1 << 8;
        /// It drops lines of a cache.
        const INVALIDATE = 1 << 9;
        /// `s_buffer_*`.
        const SCALAR_BUFFER = 1 << 10;
        /// `s_cmov*`.
        const CONDITIONAL_MOVE = 1 << 11;
        /// `s_version`, which never reaches the scalar unit.
        const VERSION = 1 << 12;
        const PREFETCH = 1 << 13;
        /// `ds_atomic_async_barrier_arrive_b64`.
        const BARRIER_ARRIVE = 1 << 14;
        /// `s_sendmsg*`.
        const SEND = 1 << 15;
        /// `*_addtid`, whose address is made from the number of the lane.
        const LANE_ADDRESS = 1 << 16;
        /// An MFMA whose factors are 32-bit floats.
        const SINGLE_FACTORS = 1 << 17;
        /// An LDS instruction whose VGPRs are all data.
        const NO_ADDRESS = 1 << 18;
    }
}

/// The registers whose writes disturb `src_flat_scratch_base_*` on gfx1250: `s102` and `s103`.
pub const SCRATCH_PAIR: UnitSet = UnitSet(3 << 102);

const TRAITS_BY_PREFIX: &[(&[&str], Traits)] = &[
    (&["s_nop"], Traits::NOP),
    (&["v_nop"], Traits::V_NOP),
    (&["s_waitcnt_depctr"], Traits::WAIT_ALU),
    (&["ds_gws_", "ds_ordered_count", "ds_add_gs_reg", "ds_sub_gs_reg"], Traits::GDS),
    (
        &["s_sendmsg_rtn", "s_barrier_signal_isfirst", "s_barrier_leave", "s_get_barrier_state"],
        Traits::LATE_RESULT,
    ),
    (&["s_sendmsg", "s_ttracedata"], Traits::MESSAGE),
    (&["s_setreg", "s_setvskip"], Traits::SETREG),
    (&["s_getreg", "s_rfe"], Traits::GETREG),
    (&["s_denorm_mode"], Traits::DENORM_MODE),
    (&["s_set_vgpr_msb"], Traits::VGPR_BANK),
    (&["s_icache_inv"], Traits::CACHE_FLUSH),
    (&["s_cbranch_vcc"], Traits::BRANCH_ON_VCC),
    (&["s_setprio"], Traits::SET_PRIORITY),
    (&["s_movrel"], Traits::MOVREL),
    (&["v_interp"], Traits::INTERP),
    (&["v_readlane", "v_readfirstlane"], Traits::READ_LANE),
    (&["v_writelane"], Traits::WRITE_LANE),
    (&["v_permlane"], Traits::PERMLANE),
    (&["v_perm_pk16"], Traits::TABLE_LOOKUP),
    (&["v_div_fmas"], Traits::DIV_FMAS),
    (
        &["v_exp_", "v_log_", "v_rcp_", "v_rsq_", "v_sqrt_", "v_sin_", "v_cos_", "v_tanh_", "v_s_"],
        Traits::TRANS,
    ),
    (&["v_cvt_scalef32_", "v_cvt_sr_", "v_cvt_pk_fp8", "v_cvt_pk_bf8"], Traits::PARTIAL),
    (&["v_dot"], Traits::DOT),
    (&["v_mfma_", "v_smfmac_"], Traits::MFMA),
    (&["v_mfma_f64"], Traits::DOUBLE_MFMA),
    (&["v_fma_f64", "v_fmac_f64"], Traits::DOUBLE_FMA),
    (&["v_accvgpr_write"], Traits::ACC_WRITE),
    (&["v_accvgpr_read"], Traits::ACC_READ),
    (&["v_wmma_", "v_swmmac_"], Traits::WMMA),
];

/// Each applies to the names that hold one of its parts.
const DETAILS_BY_PART: &[(&[&str], Details)] = &[
    (&["v_smfmac_", "v_swmmac_"], Details::SPARSE),
    (&["_iu8", "_iu4", "f8f6f4", "_f4"], Details::SLOW_WMMA),
    (&["_f64"], Details::DOUBLE),
    (&["image_sample", "image_gather", "image_get_lod", "image_msaa_load"], Details::SAMPLE),
    (&["image_bvh"], Details::BVH),
    (&["flat_"], Details::GENERIC_ADDRESS),
    (
        &["buffer_inv", "buffer_wb", "buffer_gl", "_prefetch", "_async_", "tensor_", "ds_nop"],
        Details::UNCOUNTED,
    ),
    (&["atomic"], Details::ATOMIC),
    (&["d16"], Details::HALF_LOAD),
    (&["buffer_wbinvl1", "buffer_gl", "global_inv"], Details::INVALIDATE),
    (&["s_buffer_"], Details::SCALAR_BUFFER),
    (&["s_cmov"], Details::CONDITIONAL_MOVE),
    (&["s_version"], Details::VERSION),
    (&["global_prefetch"], Details::PREFETCH),
    (&["ds_atomic_async_barrier_arrive"], Details::BARRIER_ARRIVE),
    (&["s_sendmsg"], Details::SEND),
    (&["addtid"], Details::LANE_ADDRESS),
    (&["ds_gws_", "ds_swizzle", "_gs_reg"], Details::NO_ADDRESS),
];

/// What the hazard rules need to know of an opcode, worked out once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    pub traits: Traits,
    pub details: Details,
    pub wait: WaitForm,
}

impl Timing {
    pub(super) fn of(name: &str, class: Class, format: Format) -> Timing {
        let mut traits = Traits::of_class(class) | Traits::of_format(format);
        for (prefixes, named) in TRAITS_BY_PREFIX {
            if prefixes.iter().any(|prefix| name.starts_with(prefix)) {
                traits |= *named;
            }
        }
        let mut details = Details::empty();
        for (parts, named) in DETAILS_BY_PART {
            if parts.iter().any(|part| name.contains(part)) {
                details |= *named;
            }
        }
        let has_single_factors = name.ends_with("f32") && !name.ends_with("xf32");
        details.set(Details::SINGLE_FACTORS, traits.contains(Traits::MFMA) && has_single_factors);

        if traits.intersects(Traits::VMEM | Traits::SMEM) && !name.contains("_load") {
            let is_atomic = details.contains(Details::ATOMIC);
            let reads_image =
                traits.contains(Traits::IMAGE) && !name.contains("store") && !is_atomic;
            traits.set(Traits::STORE, !reads_image);
            let is_float = name.contains("atomic_f") || name.contains("_f32");
            traits.set(Traits::FLOAT_ATOMIC, is_atomic && is_float);
        }
        // LLVM keeps `op_sel_hi` in the bit that elsewhere selects the half written, and pads for
        // both.
        let matrix = Traits::MFMA | Traits::ACC_READ | Traits::ACC_WRITE;
        if format == Format::Vop3p && !traits.intersects(matrix) {
            traits |= Traits::PARTIAL;
        }
        Timing { traits, details, wait: WaitForm::of(name, format) }
    }
}

impl Traits {
    fn of_class(class: Class) -> Traits {
        match class {
            Class::Label => Traits::LABEL,
            Class::Unknown => Traits::UNKNOWN,
            Class::Wait => Traits::WAIT,
            Class::Call | Class::Trap => Traits::CALL | Traits::LEAVES,
            Class::Jump => Traits::ENDS_BLOCK | Traits::LONG_BRANCH,
            Class::Branch | Class::CondBranch | Class::End => Traits::ENDS_BLOCK,
            _ => Traits::empty(),
        }
    }

    fn of_format(format: Format) -> Traits {
        match format {
            Format::None => Traits::empty(),
            Format::Sop | Format::Sopk | Format::Sopp => Traits::SALU,
            Format::Smem => Traits::SMEM | Traits::LATE_RESULT,
            Format::Vop
            | Format::Vop3
            | Format::Vop3p
            | Format::Vopd
            | Format::Interp
            | Format::Sdwa => Traits::VALU,
            Format::Dpp => Traits::VALU | Traits::DPP,
            Format::LdsDirect => Traits::LDS_DIRECT,
            Format::Ds => Traits::DS,
            Format::Buffer => Traits::BUFFER,
            Format::Image => Traits::IMAGE,
            Format::Flat => Traits::FLAT,
            Format::Export => Traits::EXPORT,
        }
    }
}

impl Inst {
    /// Its opcode's traits, and what its operands add.
    pub fn traits(&self) -> Traits {
        let traits = self.op.timing.traits;
        if traits.intersects(Traits::VALU | Traits::SALU) {
            self.alu_traits(traits)
        } else {
            traits | self.memory_traits(traits)
        }
    }

    pub fn has_detail(&self, details: Details) -> bool {
        self.op.timing.details.intersects(details)
    }

    fn alu_traits(&self, mut traits: Traits) -> Traits {
        if !(self.writes - UnitSet::SCC).is_empty() {
            let is_valu = traits.contains(Traits::VALU);
            traits |= if is_valu { Traits::VALU_RESULT } else { Traits::SALU_RESULT };
            traits.set(Traits::VALU_EXEC, is_valu && self.writes.intersects(UnitSet::EXEC));
            traits.set(Traits::SALU_M0, !is_valu && self.writes.intersects(UnitSet::M0));
            traits.set(Traits::WRITES_VCC, self.writes.intersects(UnitSet::VCC));
            traits.set(Traits::SCRATCH_PAIR, self.writes.intersects(SCRATCH_PAIR));
        }
        for operand in self.operands.iter() {
            if let Value::Source(source) = operand.value {
                traits |= match source {
                    Source::Vccz | Source::Execz => Traits::READS_ZERO_FLAG,
                    Source::FlatScratchBaseLo | Source::FlatScratchBaseHi => {
                        Traits::READS_SCRATCH_BASE
                    }
                    Source::LdsDirect => Traits::READS_LDS_DIRECT,
                    _ => Traits::empty(),
                };
            }
        }
        // A branch or a jump that names no label of this function goes to another.
        if traits.contains(Traits::ENDS_BLOCK) && self.class() != Class::End && self.label.is_none()
        {
            traits = (traits - Traits::LONG_BRANCH) | Traits::LEAVES;
        }
        if self.marks.contains(Marks::INDEXED) {
            traits |= Traits::MOVREL;
        }
        let is_partial = match self.op.format {
            Format::Sdwa => {
                !self.modifiers().split(' ').any(|word| word.eq_ignore_ascii_case("dst_sel:dword"))
            }
            Format::Vop3 => self.modifiers().contains("op_sel"),
            _ => false,
        };
        if is_partial { traits | Traits::PARTIAL } else { traits }
    }

    fn memory_traits(&self, of_opcode: Traits) -> Traits {
        let has_result = || self.operands.iter().any(|operand| operand.is_written());
        if of_opcode.contains(Traits::DS) && self.modifiers().ends_with("gds") {
            Traits::GDS
        } else if of_opcode.contains(Traits::SMEM) && self.writes.intersects(SCRATCH_PAIR) {
            Traits::SCRATCH_PAIR
        } else if of_opcode.intersects(Traits::VMEM) && !has_result() {
            // A load to LDS is a store there.
            Traits::STORE
        } else {
            Traits::empty()
        }
    }

    /// How many passes of four cycles an MFMA takes at most.
    pub fn mfma_passes(&self, generation: Generation) -> u8 {
        let name = self.op.mnemonic;
        let is_double = self.has_detail(Details::DOUBLE);
        if name.contains("_4x4x") {
            return if is_double { 6 } else { 2 };
        }
        let passes = if name.contains("_16x16x") && !is_double { 8 } else { 16 };
        // gfx942 halved the time of those that take one block of narrow factors.
        let slow_parts = ["_2b", "_4b", "x4_f32", "x2_f32"];
        // Formats 0 and 1 have eight bits, and the others fewer.
        let is_narrow = |format| self.modifier_number(format).is_some_and(|number| number >= 2);
        let is_slow = is_double
            || slow_parts.iter().any(|part| name.contains(part))
            || name.contains("f8f6f4") && !(is_narrow("cbsz") && is_narrow("blgp"));
        if generation >= Generation::Gfx942 && !is_slow { passes / 2 } else { passes }
    }

    /// Of a WMMA on gfx1250: how many VALUs run beside it. `None` if it takes the vector unit.
    pub fn valus_beside_wmma(&self) -> Option<u8> {
        let name = self.op.name;
        if name.ends_with("_f32") || self.has_detail(Details::DOUBLE) {
            return None;
        }
        let is_narrow = |format| {
            let value = self.modifier_value(format).unwrap_or("8");
            !value.ends_with(['8', '0', '1'])
        };
        let is_slow = name.contains("_iu")
            || name.contains("f8f6f4") && !(is_narrow("matrix_a_fmt") && is_narrow("matrix_b_fmt"));
        let dense = if is_slow { 8 } else { 4 };
        Some(if self.has_detail(Details::SPARSE) { dense / 2 } else { dense })
    }

    /// Whether its modifiers select a part of its result, as LLVM's `getDstSelForwardingOperand`
    /// reads them. [`Traits::PARTIAL`] takes in all that may.
    pub fn selects_part_of_result(&self) -> bool {
        let bits = |name| {
            let list = self.modifier_value(name)?.trim_matches(['[', ']']).split(',');
            Some(list.map(|bit| bit.trim() == "1"))
        };
        match self.op.format {
            Format::Sdwa => {
                self.modifier_value("dst_sel").is_some_and(|it| !it.eq_ignore_ascii_case("dword"))
            }
            // It is on unless it is given, but for mixed precision and for products of bytes.
            Format::Vop3p => match bits("op_sel_hi").and_then(|mut bits| bits.next()) {
                Some(is_set) => is_set,
                None => !["_mix", "_dot4", "_dot8"].iter().any(|it| self.op.name.contains(it)),
            },
            _ => {
                // The conversions to narrow floats select a byte, with two bits.
                let selects_byte = self.op.timing.traits.contains(Traits::PARTIAL);
                let sources = if selects_byte { 2 } else { self.operands.len() - 1 };
                bits("op_sel").is_some_and(|bits| bits.skip(sources).any(|is_set| is_set))
            }
        }
    }

    /// Whether it is taken to touch scalar registers that it need not: `s_movrel*` any from its
    /// operand upward, and `s_getreg_b32` those that STATUS shows.
    pub fn reaches_unnamed_sgprs(&self) -> bool {
        self.op.timing.traits.intersects(Traits::MOVREL | Traits::GETREG)
    }

    /// The same instruction, taken to touch none of those.
    pub fn as_written(&self) -> Inst {
        let mut inst = self.clone();
        if self.reaches_unnamed_sgprs() {
            (inst.reads, inst.writes) = (self.op.reads, self.op.writes);
            for operand in &self.operands {
                let units = operand.reg().map_or(UnitSet::EMPTY, Reg::set);
                if operand.is_written() {
                    inst.writes |= units;
                } else {
                    inst.reads |= units;
                }
            }
        }
        inst
    }

    /// Of an image instruction: how many words of addresses follow its eight bytes.
    pub fn scattered_address_words(&self) -> u8 {
        if self.op.format == Format::Image { self.size.saturating_sub(8) / 4 } else { 0 }
    }

    /// Of a buffer access: the constant that it adds to its address.
    pub fn buffer_offset(&self) -> u32 {
        self.modifier_number("offset").unwrap_or(0)
    }

    /// Whether it sends `MSG_DEALLOC_VGPRS`, which has the number 3.
    pub fn frees_vgprs(&self) -> bool {
        let is_that_message = |operand: &Operand| match operand.value {
            Value::Text(index) => {
                let text = self.text(index).to_lowercase();
                text.contains("dealloc") || text.contains("(3")
            }
            value => value.bits() == Some(3),
        };
        self.has_detail(Details::SEND) && self.operands.first().is_some_and(is_that_message)
    }

    /// Of an export.
    pub fn export_target(&self) -> ExportTarget {
        let name = match self.operands.first().map(|operand| operand.value) {
            Some(Value::Text(index)) => self.text(index),
            _ => "",
        };
        if name.starts_with("pos") {
            ExportTarget::Position
        } else if name.starts_with("param") {
            ExportTarget::Parameter
        } else {
            ExportTarget::Other
        }
    }

    /// What follows the colon in a modifier such as `dst_sel:WORD_1`.
    fn modifier_value(&self, name: &str) -> Option<&str> {
        self.modifiers().split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix(':'))
    }

    /// The number in a modifier such as `wait_exp:3`.
    pub(super) fn modifier_number(&self, name: &str) -> Option<u32> {
        self.modifier_value(name)?.parse().ok()
    }
}

/// Where an export goes. Each sort finishes in its own order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportTarget {
    Position,
    Parameter,
    Other,
}

impl Target {
    /// Whether its WMMAs take twice the passes that those of gfx1250 do.
    pub fn has_half_rate_wmma(self) -> bool {
        self.name == "gfx1251"
    }
}
