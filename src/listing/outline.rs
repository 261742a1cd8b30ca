//! All that is known of one part of a listing before any instruction is parsed.

use rustc_hash::FxHashMap;

use super::cut::{FunctionText, cut};
use super::parts::{Part, parts};
use super::scan::Scan;
use crate::Error;
use crate::asm::expression::number;
use crate::resources::declared::{RESOURCE_SYMBOLS, Sources, add_metadata};
use crate::resources::metadata::Metadata;

pub struct Outline<'t> {
    pub part: Part<'t>,
    pub scan: Scan<'t>,
    pub pieces: Vec<FunctionText<'t>>,
    /// Of each piece.
    pub sources: Vec<Sources<'t>>,
    /// How many functions the parts before it have.
    pub first: usize,
}

pub fn outlines(text: &str) -> Result<Vec<Outline<'_>>, Error> {
    let (mut outlines, mut first) = (Vec::new(), 0);
    for part in parts(text)? {
        let scan = Scan::new(text, part.range.clone(), part.line)?;
        let pieces = cut(text, &scan, part.is_derived)?;
        let (sources, count) = (sources(&scan, &pieces), pieces.len());
        outlines.push(Outline { part, scan, pieces, sources, first });
        first += count;
    }
    Ok(outlines)
}

/// The sources of each piece.
fn sources<'t>(scan: &Scan<'t>, pieces: &[FunctionText<'t>]) -> Vec<Sources<'t>> {
    let mut named: FxHashMap<&str, Sources> = FxHashMap::default();
    for (&name, descriptor) in &scan.descriptors {
        named.insert(name, Sources::of_kernel(descriptor.clone()));
    }
    for text in &scan.metadata {
        add_metadata(&Metadata::of_yaml(text), &mut named);
    }
    let mut all: Vec<_> =
        pieces.iter().map(|piece| named.remove(piece.name).unwrap_or_default()).collect();
    if !scan.symbols.is_empty() {
        for (piece, sources) in pieces.iter().zip(&mut all) {
            add_resource_symbols(scan, piece.name, sources);
        }
    }
    let following = |at: usize| pieces.partition_point(|piece| piece.span.end <= at);
    for kernel_code in &scan.kernel_codes {
        if let Some(sources) = all.get_mut(following(kernel_code.at)) {
            sources.fields.0.extend(&kernel_code.value.0);
            sources.is_kernel = true;
        }
    }
    // A register's address in bytes, and then its value.
    for [address, setting] in scan.config.as_chunks().0 {
        if let Some(sources) = all.get_mut(following(address.at))
            && let Some(address) = number(address.value)
        {
            sources.registers.push((address / 4, setting.value));
        }
    }
    all
}

/// Adds `F.num_vgpr` and its kin, which an internal function has as `.LF.num_vgpr`.
fn add_resource_symbols<'t>(scan: &Scan<'t>, function: &str, sources: &mut Sources<'t>) {
    for field in RESOURCE_SYMBOLS {
        let local = [".L", function, ".", field].concat();
        let definition = scan.symbols.get(&local[2..]).or_else(|| scan.symbols.get(&*local));
        if let Some(definition) = definition
            && !definition.varies
        {
            sources.fields.0.push((field, definition.expression));
        }
    }
}
