//! Descriptors and metadata as a code object holds them: bit fields and MessagePack.
//!
//! Each number is filed under the name that it has in a listing, so [`Sources`] draws the same
//! conclusions from both.

use rmpv::ValueRef;
use rustc_hash::FxHashMap;

use super::declared::{Declared, RESOURCE_SYMBOLS, Sources, WholeBlocks};
use super::declared::{add_metadata, starts_config};
use super::metadata::{Fields, Metadata, Record, Value};
use crate::isa::{Generation, Target};

/// A value of the metadata.
#[derive(Clone, Copy)]
enum Datum<'a> {
    Name(&'a str),
    Number(u64),
}

impl<'a> Value<'a> for Datum<'a> {
    fn name(self) -> Option<&'a str> {
        if let Datum::Name(name) = self { Some(name) } else { None }
    }

    fn number(self) -> Option<i64> {
        if let Datum::Number(number) = self { number.try_into().ok() } else { None }
    }
}

/// Some bits of a descriptor.
#[derive(Clone, Copy)]
struct Bits {
    /// The byte at which its 32-bit word starts.
    word: usize,
    shift: u32,
    width: u32,
}

const fn bits(word: usize, shift: u32, width: u32) -> Bits {
    Bits { word, shift, width }
}

impl Bits {
    fn read(self, bytes: &[u8]) -> Result<u32, &'static str> {
        let word = bytes.get(self.word..).and_then(<[u8]>::first_chunk);
        let word = u32::from_le_bytes(*word.ok_or("a kernel descriptor is cut off")?);
        Ok(word >> self.shift & u32::MAX >> (32 - self.width))
    }
}

// The layouts are those of "Kernel Descriptor" in LLVM's AMDGPUUsage, and of AMDKernelCodeT.h.
// These three words lie at the same place in both.
const RSRC1: usize = 48;
const RSRC2: usize = 52;
const PROPERTIES: usize = 56;
/// Only in a kernel descriptor.
const RSRC3: usize = 44;

const IN_BOTH: [(&str, Bits); 12] = [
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
const IN_DESCRIPTOR: [(&str, Bits); 3] = [
    (".amdhsa_group_segment_fixed_size", bits(0, 0, 32)),
    (".amdhsa_private_segment_fixed_size", bits(4, 0, 32)),
    (".amdhsa_user_sgpr_kernarg_preload_length", bits(PROPERTIES, 16, 7)),
];
const IN_KERNEL_CODE: [(&str, Bits); 4] = [
    ("workitem_private_segment_byte_size", bits(60, 0, 32)),
    ("workgroup_group_segment_byte_size", bits(64, 0, 32)),
    ("wavefront_sgpr_count", bits(84, 0, 16)),
    ("workitem_vgpr_count", bits(84, 16, 16)),
];
const WAVE32: Bits = bits(PROPERTIES, 10, 1);
const FROM_GFX10: [(&str, Bits); 2] = [
    (".amdhsa_wavefront_size32", WAVE32),
    (".amdhsa_workgroup_processor_mode", bits(RSRC1, 29, 1)),
];

/// Deeper than any metadata that a compiler writes.
const MAX_METADATA_DEPTH: usize = 32;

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
            let offset = (bits(RSRC3, 0, 6).read(bytes)? + 1) * 4;
            self.add(kernel, ".amdhsa_accum_offset", offset.into());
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
        own_fields: &[(&'static str, Bits)],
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

    pub fn declared(&self, function: &str, target: Target) -> Declared {
        let count = |datum: Datum| datum.number()?.try_into().ok();
        let sources = self.named.get(function);
        sources.map(|sources| sources.declared(target, count)).unwrap_or_default()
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
    metadata.records.push(Record { key, parent, fields: Fields::default() });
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
