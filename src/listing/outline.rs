//! All that is known of one part of a listing before any instruction is parsed.

use rustc_hash::FxHashMap;

use super::cut::{Piece, cut};
use super::parts::{Part, parts};
use super::scan::Scan;
use crate::Error;
use crate::asm::expression::number;
use crate::resources::declared::{RESOURCE_SYMBOLS, Sources, add_metadata};
use crate::resources::metadata::Metadata;

pub struct Outline<'t> {
    pub part: Part<'t>,
    pub scan: Scan<'t>,
    pub pieces: Vec<Piece<'t>>,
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
fn sources<'t>(scan: &Scan<'t>, pieces: &[Piece<'t>]) -> Vec<Sources<'t>> {
    let mut named: FxHashMap<&str, Sources> = FxHashMap::default();
    for (&name, descriptor) in &scan.descriptors {
        named.insert(name, Sources::of_kernel(descriptor.clone()));
    }
    for text in &scan.metadata {
        add_metadata(&Metadata::of_yaml(text), &mut named);
    }
    let mut symbol = String::new();
    let mut all: Vec<_> =
        pieces.iter().map(|piece| named.remove(piece.name).unwrap_or_default()).collect();
    for (piece, sources) in pieces.iter().zip(&mut all).filter(|_| !scan.symbols.is_empty()) {
        for field in RESOURCE_SYMBOLS {
            symbol.clear();
            symbol.extend([".L", piece.name, ".", field]);
            let definition =
                scan.symbols.get(&symbol[2..]).or_else(|| scan.symbols.get(&symbol[..]));
            sources
                .fields
                .0
                .extend(definition.filter(|it| !it.varies).map(|it| (field, it.expression)));
        }
    }
    let following = |at: usize| pieces.partition_point(|piece| piece.span.end <= at);
    for (at, fields) in &scan.kernel_codes {
        if let Some(sources) = all.get_mut(following(*at)) {
            sources.fields.0.extend(&fields.0);
            sources.is_kernel = true;
        }
    }
    for pair in scan.config.chunks_exact(2) {
        if let (Some(sources), Some(address)) =
            (all.get_mut(following(pair[0].0)), number(pair[0].1))
        {
            sources.registers.push((address / 4, pair[1].1));
        }
    }
    all
}
