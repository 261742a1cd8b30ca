//! Descriptors and metadata as a code object holds them: bit fields and MessagePack.
//!
//! Each number is filed under the name that it has in a listing, so [`Sources`] draws the same
//! conclusions from both.

use std::ops::Range;

use rmpv::ValueRef;
use rustc_hash::FxHashMap;

use super::ACCUM_GRANULE;
use super::declared::{Declared, RESOURCE_SYMBOLS, Sources, WholeBlocks};
use super::declared::{SGPRS_IN_A_BLOCK, add_metadata, starts_config};
use super::metadata::{FieldValue, Fields, Metadata, MetadataRecord};
use crate::isa::{Generation, Target};

/// A value of the metadata.
#[derive(Clone, Copy)]
enum Datum<'a> {
    Name(&'a str),
    Number(u64),
}

impl<'a> FieldValue<'a> for Datum<'a> {
    fn name(self) -> Option<&'a str> {
        if let Datum::Name(name) = self { Some(name) } else { None }
    }

    fn number(self) -> Option<i64> {
        if let Datum::Number(number) = self { number.try_into().ok() } else { None }
    }
}

/// A number that a code object holds, under the name that it has in a listing.
#[derive(Clone, Copy)]
pub struct StoredNumber<'a> {
    /// If it is of the metadata, these are the very bytes of its key.
    pub name: &'a str,
    pub value: u64,
}

/// Some bits of a descriptor.
#[derive(Clone, Copy)]
struct BitField {
    /// The byte at which its 32-bit word starts.
    word: usize,
    shift: u32,
    width: u32,
}

const fn bits(word: usize, shift: u32, width: u32) -> BitField {
    BitField { word, shift, width }
}

impl BitField {
    fn read(self, bytes: &[u8]) -> Result<u32, &'static str> {
        let word = bytes.get(self.word..).and_then(<[u8]>::first_chunk);
        let word = u32::from_le_bytes(*word.ok_or("a kernel descriptor is cut off")?);
        Ok(word >> self.shift & u32::MAX >> (32 - self.width))
    }

    /// `bytes` is a whole descriptor.
    fn write(self, bytes: &mut [u8], value: u32) {
        let mask = u32::MAX >> (32 - self.width) << self.shift;
        if let Some(word) = bytes[self.word..].first_chunk_mut() {
            *word = (u32::from_le_bytes(*word) & !mask | value << self.shift & mask).to_le_bytes();
        }
    }
}

// The layouts are those of "Kernel Descriptor" in LLVM's AMDGPUUsage, and of AMDKernelCodeT.h.
// These three words lie at the same place in both.
const RSRC1: usize = 48;
const RSRC2: usize = 52;
const PROPERTIES: usize = 56;
/// Only in a kernel descriptor.
const RSRC3: usize = 44;

pub const DESCRIPTOR_BYTES: usize = 64;
pub const KERNEL_CODE_BYTES: usize = 256;
/// In both, the distance from their start to the kernel's first instruction.
pub const ENTRY_FIELD: Range<usize> = 16..24;
// These three count in blocks, less one.
const VGPR_BLOCKS: BitField = bits(RSRC1, 0, 6);
const SGPR_BLOCKS: BitField = bits(RSRC1, 6, 4);
const ACCUM_OFFSET: BitField = bits(RSRC3, 0, 6);
/// On gfx10 and gfx11, in the same place.
const SHARED_VGPRS: BitField = bits(RSRC3, 0, 4);

const IN_BOTH: [(&str, BitField); 12] = [
    (".amdhsa_system_sgpr_private_segment_wavefront_offset", bits(RSRC2, 0, 1)),
    (".amdhsa_system_sgpr_workgroup_id_x", bits(RSRC2, 7, 1)),
    (".amdhsa_system_sgpr_workgroup_id_y", bits(RSRC2, 8, 1)),
    (".amdhsa_system_sgpr_workgroup_id_z", bits(RSRC2, 9, 1)),
    (".amdhsa_system_sgpr_workgroup_info", bits(RSRC2, 10, 1)),
    (".amdhsa_system_vgpr_workitem_id", bits(RSRC2, 11, 2)),
    (".amdhsa_user_sgpr_private_segment_buffer", bits(PROPERTIES, 0, 1)),
    (".amdhsa_user_sgpr_dispatch_ptr", bits(PROPERTIES, 1, 1)),
    (".amdhsa_user_sgpr_queue_ptr", bits(PROPERTIES, 2, 1)),
    (".amdhsa_user_sgpr_kernarg_segment_ptr", bits(PROPERTIES, 3, 1)),
    (".amdhsa_user_sgpr_dispatch_id", bits(PROPERTIES, 4, 1)),
    (".amdhsa_user_sgpr_flat_scratch_init", bits(PROPERTIES, 5, 1)),
];
const IN_DESCRIPTOR: [(&str, BitField); 3] = [
    (".amdhsa_group_segment_fixed_size", bits(0, 0, 32)),
    (".amdhsa_private_segment_fixed_size", bits(4, 0, 32)),
    (".amdhsa_user_sgpr_kernarg_preload_length", bits(PROPERTIES, 16, 7)),
];
const IN_KERNEL_CODE: [(&str, BitField); 4] = [
    ("workitem_private_segment_byte_size", bits(60, 0, 32)),
    ("workgroup_group_segment_byte_size", bits(64, 0, 32)),
    ("wavefront_sgpr_count", bits(84, 0, 16)),
    ("workitem_vgpr_count", bits(84, 16, 16)),
];
const WAVE32: BitField = bits(PROPERTIES, 10, 1);
const FROM_GFX10: [(&str, BitField); 2] = [
    (".amdhsa_wavefront_size32", WAVE32),
    (".amdhsa_workgroup_processor_mode", bits(RSRC1, 29, 1)),
];

/// Deeper than any metadata that a compiler writes.
pub const MAX_METADATA_DEPTH: usize = 32;

/// What one code object declares, by function.
pub struct Encoded<'a> {
    target: Target,
    named: FxHashMap<&'a str, Sources<'a, Datum<'a>>>,
}

impl<'a> Encoded<'a> {
    pub fn new(target: Target) -> Encoded<'a> {
        Encoded { target, named: FxHashMap::default() }
    }

    /// The bytes at the symbol `KERNEL.kd`.
    pub fn add_descriptor(&mut self, kernel: &'a str, bytes: &[u8]) -> Result<(), &'static str> {
        self.add_kernel(kernel, bytes, &IN_DESCRIPTOR)?;
        if self.target.has_unified_vgprs() {
            let offset = (ACCUM_OFFSET.read(bytes)? + 1) * ACCUM_GRANULE;
            self.add(kernel, ".amdhsa_accum_offset", offset.into());
        } else if (Generation::Gfx101..Generation::Gfx12).contains(&self.target.generation) {
            self.add(kernel, ".amdhsa_shared_vgpr_count", SHARED_VGPRS.read(bytes)?.into());
        }
        Ok(())
    }

    /// The `amd_kernel_code_t` that a kernel of Mesa or of code object v2 starts with.
    pub fn add_kernel_code(&mut self, kernel: &'a str, bytes: &[u8]) -> Result<(), &'static str> {
        self.add_kernel(kernel, bytes, &IN_KERNEL_CODE)
    }

    fn add_kernel(
        &mut self,
        kernel: &'a str,
        bytes: &[u8],
        own_fields: &[(&'static str, BitField)],
    ) -> Result<(), &'static str> {
        let generation = self.target.generation;
        let is_rdna = generation >= Generation::Gfx101;
        let user_sgprs = bits(RSRC2, 1, if generation == Generation::Gfx125 { 6 } else { 5 });
        let mut fields =
            [&IN_BOTH, own_fields, &[(".amdhsa_user_sgpr_count", user_sgprs)]].concat();
        if is_rdna && generation != Generation::Gfx125 {
            fields.extend(FROM_GFX10);
        }
        for (name, bits) in fields {
            self.add(kernel, name, bits.read(bytes)?.into());
        }
        let lanes = self.lanes(kernel).unwrap_or(self.target.lanes);
        let blocks =
            WholeBlocks::of(bits(RSRC1, 0, 32).read(bytes)?, Target { lanes, ..self.target });
        let sources = self.named.entry(kernel).or_default();
        (sources.is_kernel, sources.whole_blocks) = (true, Some(blocks));
        Ok(())
    }

    /// An absolute symbol, which may be one such as `FUNCTION.num_vgpr`.
    pub fn add_resource_symbol(&mut self, symbol: &'a str, value: u64) {
        if let Some((function, field)) = symbol.rsplit_once('.')
            && RESOURCE_SYMBOLS.contains(&field)
        {
            self.add(function, field, value);
        }
    }

    /// `.AMDGPU.config`: for each function in turn, pairs of a register's address and its value.
    pub fn add_config(&mut self, functions: impl Iterator<Item = &'a str>, bytes: &[u8]) {
        let pair = |pair: &[u8]| {
            let word = |at| bits(at, 0, 32).read(pair).ok();
            Some((i64::from(word(0)? / 4), Datum::Number(word(4)?.into())))
        };
        let pairs: Vec<_> = bytes.chunks(8).filter_map(pair).collect();
        let runs: Vec<_> = pairs.chunk_by(|_, &(next, _)| !starts_config(next)).collect();
        let functions: Vec<_> = functions.collect();
        // Nothing but their order says whose the runs are.
        if runs.len() == functions.len() {
            for (function, run) in functions.into_iter().zip(runs) {
                self.named.entry(function).or_default().registers.extend(run);
            }
        }
    }

    /// The contents of an `AMDGPU` note.
    pub fn add_metadata(&mut self, mut note: &'a [u8]) -> Result<(), String> {
        let document = rmpv::decode::read_value_ref_with_max_depth(&mut note, MAX_METADATA_DEPTH)
            .map_err(|error| format!("its metadata cannot be read: {error}"))?;
        let mut metadata = Metadata { records: Vec::new(), registers: FxHashMap::default() };
        flatten(document, "", None, &mut metadata);
        add_metadata(&metadata, &mut self.named);
        Ok(())
    }

    fn add(&mut self, function: &'a str, field: &'a str, value: u64) {
        self.named.entry(function).or_default().fields.0.push((field, Datum::Number(value)));
    }

    pub fn is_kernel(&self, function: &str) -> bool {
        self.named.get(function).is_some_and(|sources| sources.is_kernel)
    }

    /// The wave size, if it is stated.
    pub fn lanes(&self, function: &str) -> Option<u8> {
        self.named.get(function)?.lanes()
    }

    pub fn numbers(&self, function: &str) -> Vec<StoredNumber<'a>> {
        let fields = self.named.get(function).into_iter().flat_map(|sources| &sources.fields.0);
        let number = |&(name, datum): &(&'a str, Datum)| match datum {
            Datum::Number(value) => Some(StoredNumber { name, value }),
            Datum::Name(_) => None,
        };
        fields.filter_map(number).collect()
    }

    pub fn declared(&self, function: &str, target: Target) -> Declared {
        let count = |datum: Datum| datum.number()?.try_into().ok();
        let sources = self.named.get(function);
        let mut declared = sources.map(|it| it.declared(target, count)).unwrap_or_default();
        // Patching lowers the descriptor and the metadata, and leaves the resource symbols.
        if declared.total_sgprs.is_some_and(|total| declared.sgprs > Some(total)) {
            declared.sgprs = None;
        }
        if let Some(allocated) = declared.allocated_vgprs {
            let limit = allocated.min(declared.accum_offset.unwrap_or(allocated));
            declared.vgprs = declared.vgprs.map(|vgprs| vgprs.min(limit));
        }
        declared
    }
}

fn blocks(count: u32, block: u32) -> u32 {
    count.max(1).div_ceil(block) - 1
}

/// `total` takes in the extras. From gfx10 on, SGPRs are not counted.
pub fn store_sgprs(descriptor: &mut [u8], target: Target, total: u32) {
    if target.generation < Generation::Gfx101 {
        SGPR_BLOCKS.write(descriptor, blocks(total, SGPRS_IN_A_BLOCK));
    }
}

/// `total` takes in the AGPRs.
pub fn store_vgprs(descriptor: &mut [u8], target: Target, total: u32) {
    VGPR_BLOCKS.write(descriptor, blocks(total, target.vgpr_block()));
}

pub fn store_accum_offset(descriptor: &mut [u8], offset: u32) {
    ACCUM_OFFSET.write(descriptor, blocks(offset, ACCUM_GRANULE));
}

/// Clears the fields of a descriptor that depend on where its kernel lies, how long it is and which
/// registers it uses.
pub fn blank_what_follows_the_code(descriptor: &mut [u8], target: Target) {
    descriptor[ENTRY_FIELD].fill(0);
    store_sgprs(descriptor, target, 0);
    store_vgprs(descriptor, target, 0);
    if target.has_unified_vgprs() {
        store_accum_offset(descriptor, 0);
    }
    // How much of the code to prefetch, which is only a hint.
    match target.generation {
        Generation::Gfx11 | Generation::Gfx115 => bits(RSRC3, 4, 6).write(descriptor, 0),
        Generation::Gfx12 | Generation::Gfx125 => bits(RSRC3, 4, 8).write(descriptor, 0),
        _ => {}
    }
}

/// Overwrites the MessagePack integer that `bytes` start with, if the count fits in its width.
pub fn store_metadata_count(bytes: &mut [u8], count: u32) {
    let digits = match bytes.first() {
        Some(0..=0x7f) if count <= 0x7f => 0..1,
        // 8, 16, 32 or 64 bits follow.
        Some(&marker @ 0xcc..=0xcf) => 1..1 + (1 << (marker - 0xcc)),
        _ => return,
    };
    let wide = u64::from(count).to_be_bytes();
    let (high, low) = wide.split_at(wide.len() - digits.len());
    if high.iter().all(|&byte| byte == 0) {
        bytes[digits].copy_from_slice(low);
    }
}

/// Adds a record for each mapping in the value of `key`.
fn flatten<'a>(
    value: ValueRef<'a>,
    key: &'a str,
    parent: Option<usize>,
    metadata: &mut Metadata<'a, Datum<'a>>,
) {
    let entries = match value {
        ValueRef::Map(entries) => entries,
        ValueRef::Array(items) => {
            return items.into_iter().for_each(|item| flatten(item, key, parent, metadata));
        }
        _ => return,
    };
    let index = metadata.records.len();
    metadata.records.push(MetadataRecord { key, parent, fields: Fields::default() });
    for (name, value) in entries {
        match (datum(&name), datum(&value)) {
            (Some(Datum::Name(name)), Some(value)) => {
                metadata.records[index].fields.0.push((name, value));
            }
            (Some(Datum::Name(name)), None) => flatten(value, name, Some(index), metadata),
            (Some(register), Some(value)) if key == ".registers" => {
                metadata.registers.extend(register.number().map(|register| (register, value)));
            }
            _ => {}
        }
    }
}

fn datum<'a>(value: &ValueRef<'a>) -> Option<Datum<'a>> {
    match *value {
        ValueRef::String(text) => text.into_str().map(Datum::Name),
        ValueRef::Integer(number) => number.as_u64().map(Datum::Number),
        _ => None,
    }
}
