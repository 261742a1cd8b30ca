//! All that is known of one part of a listing before any instruction is parsed.

use super::cut::{Piece, cut};
use super::declared::{Sources, sources};
use super::parts::{Part, parts};
use super::scan::Scan;
use crate::Error;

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
