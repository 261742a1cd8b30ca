//! What a listing states about each function, gathered from all the places that may state it.

use rustc_hash::FxHashMap;

use super::metadata::{FieldValue, Fields, Metadata};
use crate::isa::{Generation, Target, Usage};

/// What the descriptor, the metadata and the resource symbols say, never the comments.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// Numbered SGPRs, without `vcc` and the other extras.
    pub sgprs: Option<u32>,
    /// Without AGPRs.
    pub vgprs: Option<u32>,
    pub agprs: Option<u32>,
    pub lds_bytes: Option<u32>,
    /// With the extras, as the metadata counts them.
    pub total_sgprs: Option<u32>,
    /// The descriptor's `.amdhsa_next_free_vgpr`, which takes in AGPRs and deliberate padding.
    pub allocated_vgprs: Option<u32>,
    pub accum_offset: Option<u32>,
    /// All that the descriptor of a code object keeps of its counts.
    pub whole_blocks: Option<WholeBlocks>,
    pub scratch_bytes: Option<u32>,
    pub sgpr_spills: Option<u32>,
    pub vgpr_spills: Option<u32>,
    /// The most work-items in a group.
    pub workgroup_size: Option<u32>,
    pub wgp_mode: Option<bool>,
    pub reserve_vcc: Option<bool>,
    pub reserve_flat_scratch: Option<bool>,
    pub reserve_xnack_mask: Option<bool>,
    /// The user and system SGPRs that hardware fills in before a kernel starts.
    pub preloaded_sgprs: Option<u32>,
    /// How many of those hold kernel arguments.
    pub preloaded_arguments: u32,
    /// The VGPRs that hardware fills in with the work-item's id.
    pub preloaded_vgprs: u32,
    /// The halves of a wave64 share some VGPRs, which are those above the declared count.
    pub shares_vgprs: bool,
}

/// What one step of the count of SGPRs in `PGM_RSRC1` stands for.
pub const SGPRS_IN_A_BLOCK: u32 = 8;

/// The counts in `PGM_RSRC1`, which are rounded up.
#[derive(Clone, Copy, Debug)]
pub struct WholeBlocks {
    /// With the extras. From gfx10 on, every wave has all SGPRs and none are counted.
    pub sgprs: Option<u32>,
    /// With AGPRs.
    pub vgprs: u32,
}

impl WholeBlocks {
    pub fn of(rsrc1: u32, target: Target) -> WholeBlocks {
        let sgprs = ((rsrc1 >> 6 & 0xf) + 1) * SGPRS_IN_A_BLOCK;
        WholeBlocks {
            sgprs: (target.generation < Generation::Gfx101).then_some(sgprs),
            vgprs: ((rsrc1 & 0x3f) + 1) * target.vgpr_block(),
        }
    }
}

impl Declared {
    /// What a wave of an amdhsa kernel would take with this many numbered SGPRs.
    pub fn usage(&self, target: Target, sgprs: u32) -> Usage {
        let [vcc, flat_scratch] =
            [self.reserve_vcc, self.reserve_flat_scratch].map(|reserved| reserved != Some(false));
        Usage {
            sgprs,
            extra_sgprs: target.extra_sgprs(
                vcc,
                flat_scratch,
                self.reserve_xnack_mask.unwrap_or(target.xnack),
            ),
            vgprs: self.allocated_vgprs.or(self.vgprs).unwrap_or(0),
            lds_bytes: self.lds_bytes.unwrap_or(0),
            workgroup_size: self.workgroup_size,
            cu_mode: self.wgp_mode == Some(false),
            ..Usage::default()
        }
    }
}

/// The places that speak of one function.
pub struct Sources<'t, V = &'t str> {
    /// The fields of its `.amdhsa_kernel`, its `.amd_kernel_code_t` and its metadata, and its
    /// resource symbols by their last word. No two of those share a name.
    pub fields: Fields<'t, V>,
    pub is_kernel: bool,
    /// Pairs of a hardware register and its value.
    pub registers: Vec<(i64, V)>,
    pub whole_blocks: Option<WholeBlocks>,
    /// What PAL's registers say of the wave size.
    pal_lanes: Option<u8>,
}

impl<V> Default for Sources<'_, V> {
    fn default() -> Self {
        let (fields, registers) = Default::default();
        Sources { fields, is_kernel: false, registers, whole_blocks: None, pal_lanes: None }
    }
}

impl<'t> Sources<'t> {
    pub fn of_kernel(descriptor: Fields<'t>) -> Sources<'t> {
        Sources { fields: descriptor, is_kernel: true, ..Sources::default() }
    }
}

pub const RESOURCE_SYMBOLS: [&str; 6] =
    ["numbered_sgpr", "num_vgpr", "num_agpr", "uses_vcc", "uses_flat_scratch", "private_seg_size"];

/// PAL's name for each hardware stage, its `PGM_RSRC1` register, and the register and bit that ask
/// for wave32.
const STAGES: [(&str, i64, i64, u32); 7] = [
    (".cs", COMPUTE_RSRC1, 0x2e00, 15),
    (".ps", 0x2c0a, 0xa1b6, 15),
    (".vs", 0x2c4a, 0xa2d5, 23),
    (".gs", 0x2c8a, 0xa2d5, 22),
    (".es", 0x2cca, 0xa2d5, 22),
    (".hs", 0x2d0a, 0xa2d5, 21),
    (".ls", 0x2d4a, 0xa2d5, 21),
];
const COMPUTE_RSRC1: i64 = 0x2e12;
/// `.AMDGPU.config` gives spill counts as if they were registers.
const SGPR_SPILLS: i64 = 1;
const VGPR_SPILLS: i64 = 2;

/// Whether a register is the first that `.AMDGPU.config` sets for a function.
pub fn starts_config(register: i64) -> bool {
    STAGES.iter().any(|&(_, rsrc1, ..)| rsrc1 == register)
}

/// Gives each function the records that speak of it.
pub fn add_metadata<'t, V: FieldValue<'t>>(
    Metadata { records, registers }: &Metadata<'t, V>,
    named: &mut FxHashMap<&'t str, Sources<'t, V>>,
) {
    for record in records {
        let parent = record.parent.map(|index| &records[index]);
        let name_in = |fields: &Fields<'t, V>, keys: &[&str]| fields.any(keys)?.name();
        let name = match (record.key, parent.map(|parent| parent.key)) {
            ("amdhsa.kernels", _) => name_in(&record.fields, &[".symbol"])
                .and_then(|symbol| symbol.strip_suffix(".kd"))
                .or(name_in(&record.fields, &[".name"])),
            ("CodeProps", _) => parent.and_then(|parent| name_in(&parent.fields, &["Name"])),
            (_, Some(".hardware_stages")) => {
                name_in(&record.fields, &[".entry_point_symbol", ".entry_point"])
            }
            (name, Some(".shader_functions")) => Some(name),
            _ => None,
        };
        let Some(name) = name else { continue };
        let sources = named.entry(name).or_default();
        sources.fields.0.extend(&record.fields.0);
        if let Some(&(_, rsrc1, control, bit)) = STAGES.iter().find(|&&(key, ..)| key == record.key)
            && let Some(&value) = registers.get(&rsrc1)
        {
            sources.registers.push((rsrc1, value));
            sources.registers.extend(registers.get(&(rsrc1 + 1)).map(|&value| (rsrc1 + 1, value)));
            let control = registers.get(&control).and_then(|value| value.number());
            sources.pal_lanes =
                control.map(|control| if control >> bit & 1 == 1 { 32 } else { 64 });
        }
    }
}

/// How many SGPRs each switch of a descriptor asks for. `.amdhsa_user_sgpr_count` sums these up.
const USER_SGPRS: [(&str, u32); 8] = [
    (".amdhsa_user_sgpr_private_segment_buffer", 4),
    (".amdhsa_user_sgpr_dispatch_ptr", 2),
    (".amdhsa_user_sgpr_queue_ptr", 2),
    (".amdhsa_user_sgpr_kernarg_segment_ptr", 2),
    (".amdhsa_user_sgpr_dispatch_id", 2),
    (".amdhsa_user_sgpr_flat_scratch_init", 2),
    (".amdhsa_user_sgpr_private_segment_size", 1),
    (".amdhsa_user_sgpr_kernarg_preload_length", 1),
];

/// The last dimension whose work-item id is preloaded, in both kinds of descriptor.
const WORKITEM_IDS: [&str; 2] = [".amdhsa_system_vgpr_workitem_id", "enable_vgpr_workitem_id"];

/// The switches for one system SGPR each, in both kinds of descriptor, with their defaults.
const SYSTEM_SGPRS: [([&str; 2], u32); 5] = [
    ([".amdhsa_system_sgpr_workgroup_id_x", "enable_sgpr_workgroup_id_x"], 1),
    ([".amdhsa_system_sgpr_workgroup_id_y", "enable_sgpr_workgroup_id_y"], 0),
    ([".amdhsa_system_sgpr_workgroup_id_z", "enable_sgpr_workgroup_id_z"], 0),
    ([".amdhsa_system_sgpr_workgroup_info", "enable_sgpr_workgroup_info"], 0),
    (
        [
            ".amdhsa_system_sgpr_private_segment_wavefront_offset",
            "enable_sgpr_private_segment_wave_byte_offset",
        ],
        0,
    ),
];

impl<'t, V: FieldValue<'t>> Sources<'t, V> {
    /// The wave size, if it is stated.
    pub fn lanes(&self) -> Option<u8> {
        let value = |names: &[&str]| self.fields.any(names)?.number();
        let switch =
            value(&[".amdhsa_wavefront_size32", "enable_wavefront_size32"]).map(|on| on != 0);
        let is_32 =
            switch.or(value(&[".wavefront_size", "WavefrontSize"]).map(|lanes| lanes == 32));
        is_32.map(|is_32| if is_32 { 32 } else { 64 }).or(self.pal_lanes)
    }

    /// PAL runs waves of 64 unless a register asks for 32, but LLVM sets that only for shaders.
    pub fn default_lanes(&self) -> Option<u8> {
        self.fields.any(&[".entry_point_symbol", ".entry_point"]).map(|_| 64)
    }

    /// `evaluate` gives the count that a value stands for.
    pub fn declared(&self, target: Target, mut evaluate: impl FnMut(V) -> Option<u32>) -> Declared {
        let mut count =
            |names: &[&str]| names.iter().find_map(|name| evaluate(self.fields.get(name)?));
        let has_descriptor = self.fields.get(".amdhsa_next_free_sgpr").is_some();
        let mut reserve = |field: &str, symbol: &str| match self.fields.get(field) {
            None if has_descriptor => Some(true),
            _ => count(&[field, symbol]).map(|value| value != 0),
        };
        let mut declared = Declared {
            reserve_vcc: reserve(".amdhsa_reserve_vcc", "uses_vcc"),
            reserve_flat_scratch: reserve(".amdhsa_reserve_flat_scratch", "uses_flat_scratch"),
            reserve_xnack_mask: count(&[".amdhsa_reserve_xnack_mask"]).map(|value| value != 0),
            sgprs: count(&[".amdhsa_next_free_sgpr", "numbered_sgpr"]),
            total_sgprs: count(&[".sgpr_count", "wavefront_sgpr_count"]),
            vgprs: count(&["num_vgpr"]),
            agprs: count(&["num_agpr", ".agpr_count"]),
            allocated_vgprs: count(&[".amdhsa_next_free_vgpr"]),
            whole_blocks: self.whole_blocks,
            accum_offset: count(&[".amdhsa_accum_offset"]),
            lds_bytes: count(&[
                ".amdhsa_group_segment_fixed_size",
                "workgroup_group_segment_byte_size",
                ".lds_size",
            ]),
            scratch_bytes: count(&[
                ".amdhsa_private_segment_fixed_size",
                "workitem_private_segment_byte_size",
                ".scratch_memory_size",
                "private_seg_size",
            ]),
            sgpr_spills: count(&[".sgpr_spill_count", "NumSpilledSGPRs"]),
            vgpr_spills: count(&[".vgpr_spill_count", "NumSpilledVGPRs"]),
            workgroup_size: count(&[".max_flat_workgroup_size", "MaxFlatWorkGroupSize"]),
            wgp_mode: count(&[".amdhsa_workgroup_processor_mode", "enable_wgp_mode"])
                .map(|value| value != 0),
            preloaded_arguments: count(&[".amdhsa_user_sgpr_kernarg_preload_length"]).unwrap_or(0),
            preloaded_sgprs: None,
            preloaded_vgprs: match count(&WORKITEM_IDS) {
                _ if !self.is_kernel => 0,
                Some(last) if !target.packs_workitem_ids() => last.min(2) + 1,
                _ => 1,
            },
            shares_vgprs: count(&[".amdhsa_shared_vgpr_count"]).is_some_and(|count| count > 0),
        };
        let total_vgprs = count(&[".vgpr_count", "workitem_vgpr_count"]);
        if let Some(WholeBlocks { vgprs, .. }) = self.whole_blocks {
            // The metadata is more exact, unless the descriptor is padded or the two disagree.
            let agrees =
                |total: &u32| total.div_ceil(target.vgpr_block()) == vgprs / target.vgpr_block();
            // A descriptor cannot ask for no VGPRs, so a compiler writes 1 for an empty kernel.
            let exact = total_vgprs.map(|total| total.max(1));
            declared.allocated_vgprs = Some(exact.filter(agrees).unwrap_or(vgprs));
        }
        let total_vgprs = total_vgprs.or(declared.allocated_vgprs);
        let below_agprs = match declared.accum_offset {
            Some(offset) if target.has_unified_vgprs() => offset,
            _ => u32::MAX,
        };
        declared.vgprs = declared.vgprs.or(total_vgprs.map(|total| total.min(below_agprs)));
        declared.preloaded_sgprs = self.is_kernel.then(|| self.preloaded_sgprs(&mut evaluate));
        self.add_registers(&mut declared, target, evaluate);
        declared
    }

    fn preloaded_sgprs(&self, mut evaluate: impl FnMut(V) -> Option<u32>) -> u32 {
        // A switch whose value cannot be worked out is taken to be on.
        let mut count =
            |names: &[&str]| self.fields.any(names).map(|it| evaluate(it).unwrap_or(1).min(128));
        let implied =
            USER_SGPRS.iter().map(|&(name, size)| count(&[name]).unwrap_or(0) * size).sum();
        let user = count(&[".amdhsa_user_sgpr_count", "user_sgpr_count"]).unwrap_or(0).max(implied);
        user + SYSTEM_SGPRS
            .iter()
            .map(|(names, default)| count(names).unwrap_or(*default))
            .sum::<u32>()
    }

    /// Fills in from hardware registers, which count in blocks, what nothing else gave.
    fn add_registers(
        &self,
        declared: &mut Declared,
        target: Target,
        mut evaluate: impl FnMut(V) -> Option<u32>,
    ) {
        let is_rdna = target.generation >= Generation::Gfx101;
        for &(register, value) in &self.registers {
            let Some(value) = evaluate(value) else { continue };
            if register == SGPR_SPILLS {
                declared.sgpr_spills = Some(value);
            } else if register == VGPR_SPILLS {
                declared.vgpr_spills = Some(value);
            } else if register == COMPUTE_RSRC1 + 1 {
                declared.lds_bytes.get_or_insert((value >> 15 & 0x1ff) * target.lds_block());
            } else if starts_config(register) {
                let blocks = WholeBlocks::of(value, target);
                declared.vgprs.get_or_insert(blocks.vgprs);
                if is_rdna && register == COMPUTE_RSRC1 && value != 0 {
                    declared.wgp_mode = Some(value >> 29 & 1 == 1);
                } else if declared.sgprs.is_none() {
                    declared.total_sgprs = declared.total_sgprs.or(blocks.sgprs);
                }
            }
        }
    }
}
