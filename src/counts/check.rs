//! Checks that declared register counts cover what the code needs, and rise no further than a
//! kernel may spend.
//!
//! `verify` runs this on any two listings, and `opt` on the counts that it has just adjusted.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{BLOCKS, Footprint, MOST_OF_ANY_CALLEE, TOTALS, own_share, symbol_of};
use crate::Refusal;
use crate::asm::text::{count_lines, range_in};
use crate::isa::{Generation, RegFile, Unit};
use crate::listing::Function;
use crate::listing::cut::piece_at;
use crate::listing::outline::Outline;
use crate::resources::symbols::Symbols;
use crate::resources::{ACCUM_GRANULE, Headroom, MOST_EXTRA_SGPRS, SGPRS_IN_A_BLOCK};

/// The name that a refusal has if it concerns no one function.
pub const WHOLE: &str = "(listing)";

/// The fields that may follow the code.
pub const COUNT_FIELDS: [(&str, Resource); 12] = [
    (".amdhsa_next_free_sgpr", Resource::File(RegFile::Scalar)),
    ("numbered_sgpr", Resource::File(RegFile::Scalar)),
    (TOTALS[0], Resource::SgprsAndExtras),
    (TOTALS[1], Resource::SgprsAndExtras),
    (TOTALS[2], Resource::SgprsAndExtras),
    (BLOCKS, Resource::SgprBlocks),
    (".amdhsa_next_free_vgpr", Resource::Allocation),
    (ACCUM_OFFSET, Resource::File(RegFile::Vector)),
    ("num_vgpr", Resource::File(RegFile::Vector)),
    (".vgpr_count", Resource::Vectors),
    ("num_agpr", Resource::File(RegFile::Accumulator)),
    (".agpr_count", Resource::File(RegFile::Accumulator)),
];
/// Those that stay as they are, so that the code must keep within them.
const FIXED_FIELDS: [(&str, Resource); 3] = [
    ("workitem_vgpr_count", Resource::Vectors),
    (".amdhsa_reserve_vcc", Resource::Vcc),
    ("uses_vcc", Resource::Vcc),
];
const ACCUM_OFFSET: &str = ".amdhsa_accum_offset";

/// What a field counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Resource {
    File(RegFile),
    SgprsAndExtras,
    SgprBlocks,
    /// VGPRs and AGPRs, as they count towards occupancy.
    Vectors,
    /// The same, with the AGPRs where the descriptor puts them.
    Allocation,
    Vcc,
}

/// Which registers a need takes in.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Named,
    /// With those that the code may reach without naming them.
    Possible,
}

const REACHES: [Reach; 2] = [Reach::Named, Reach::Possible];

/// One version of a listing, with what its counts are judged by.
pub struct Counted<'o, 't> {
    pub text: &'t str,
    pub outlines: &'o [Outline<'t>],
    pub functions: &'o [Function],
    /// Of each function.
    pub footprints: &'o [Footprint],
}

/// Why the counts of `after` may not replace those of `before`. Lines count in the plain texts.
/// A kernel's may rise if it `spends` registers.
pub fn compare_counts(before: &Counted, after: &Counted, spends: bool) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    for (old, new) in before.outlines.iter().zip(after.outlines) {
        let same_functions =
            old.pieces.iter().map(|piece| piece.name).eq(new.pieces.iter().map(|piece| piece.name));
        // A function that is lost or new is refused as such.
        if old.pieces.is_empty() || !same_functions {
            continue;
        }
        let mut was = PartCounts::new(before, old, old);
        let mut is = PartCounts::new(after, new, old);
        for index in 0..old.pieces.len() {
            refusals.extend(compare_function(&mut was, &mut is, index, spends));
        }
        for (file, name) in RegFile::ALL.into_iter().zip(MOST_OF_ANY_CALLEE) {
            if let (Some(old), Some(new)) = (was.of_any_callee(file), is.of_any_callee(file)) {
                refusals.extend(compare_figures(WHOLE, name, &old, &new, 0));
            }
        }
    }
    refusals
}

/// One declared count.
struct Figure<'t> {
    listing: &'t str,
    /// As it is written, within `listing`.
    text: &'t str,
    value: Option<i64>,
    /// The least that covers the code.
    need: i64,
}

impl Figure<'_> {
    fn line(&self) -> u32 {
        count_lines(&self.listing.as_bytes()[..range_in(self.listing, self.text).start]) + 1
    }
}

/// The counts of one part of one version.
struct PartCounts<'o, 't> {
    text: &'t str,
    outline: &'o Outline<'t>,
    functions: &'o [Function],
    footprints: &'o [Footprint],
    symbols: Symbols<'o, 't>,
    /// By [`Reach`] and by file, the need of each function with its callees, and last that of
    /// whatever an indirect call reaches.
    needs: [[Vec<u32>; 3]; 2],
    /// The same for `vcc`: 0 or 1.
    vcc_needs: Vec<u32>,
}

impl<'o, 't: 'o> PartCounts<'o, 't> {
    /// What hidden code may reach is taken from the `original`, whose compiler knew.
    fn new(listing: &Counted<'o, 't>, outline: &'o Outline<'t>, original: &Outline) -> Self {
        let range = outline.first..outline.first + outline.pieces.len();
        let functions = &listing.functions[range.clone()];
        let footprints = &listing.footprints[range];
        let callers = callers(outline, functions, footprints);
        let spread = |own_need: &dyn Fn(usize) -> u32| {
            with_callees((0..functions.len()).map(own_need).chain([0]).collect(), &callers)
        };
        let own_need = |reach: Reach, file: RegFile, index: usize| {
            let named = footprints[index].named.get(file);
            if reach == Reach::Named || !footprints[index].hides(file) {
                return named;
            }
            let symbol = original.sources[index].fields.get(symbol_of(file));
            let declared = symbol.and_then(own_share).map(|(_, share)| share);
            declared.unwrap_or(Unit::COUNT as u32).max(named)
        };
        PartCounts {
            text: listing.text,
            outline,
            functions,
            footprints,
            symbols: Symbols::new(&outline.scan.symbols, functions[0].target),
            needs: REACHES
                .map(|reach| RegFile::ALL.map(|file| spread(&|it| own_need(reach, file, it)))),
            vcc_needs: spread(&|index| footprints[index].uses_vcc.into()),
        }
    }

    fn figure(
        &mut self,
        index: usize,
        name: &str,
        resource: Resource,
        reach: Reach,
    ) -> Option<Figure<'t>> {
        let fields = &self.outline.sources[index].fields;
        let text = fields.get(name)?;
        let Function { declared, target, .. } = &self.functions[index];
        let [sgprs, vgprs, agprs] = self.needs[reach as usize].each_ref().map(|it| it[index]);
        // The hardware fills these in, whether or not the code reads them.
        let sgprs = sgprs.max(declared.preloaded_sgprs.unwrap_or(0));
        let vgprs = vgprs.max(declared.preloaded_vgprs);
        let vcc = declared.reserve_vcc.unwrap_or(self.vcc_needs[index] > 0);
        let flat_scratch = declared.reserve_flat_scratch == Some(true);
        let with_extras = sgprs + target.extra_sgprs(vcc, flat_scratch, target.xnack);
        let need = match resource {
            Resource::File(file) => [sgprs, vgprs, agprs][file.index()],
            Resource::SgprsAndExtras => with_extras,
            // RDNA gives every wave all its SGPRs.
            Resource::SgprBlocks if target.generation >= Generation::Gfx101 => 0,
            Resource::SgprBlocks => with_extras.max(1).div_ceil(SGPRS_IN_A_BLOCK) - 1,
            Resource::Vectors => target.total_vgprs(vgprs, agprs),
            Resource::Allocation => {
                match fields.get(ACCUM_OFFSET).and_then(|it| self.symbols.count(it)) {
                    Some(offset) if agprs > 0 => vgprs.max(offset.saturating_add(agprs)),
                    Some(offset) => vgprs.max(offset.saturating_sub(ACCUM_GRANULE - 1)),
                    None => target.total_vgprs(vgprs, agprs),
                }
            }
            Resource::Vcc => self.vcc_needs[index],
        };
        Some(self.evaluate(text, need))
    }

    /// How far a kernel that spends registers may raise a figure.
    fn ceiling(&self, index: usize, resource: Resource) -> Option<u32> {
        let (Function { declared, target, .. }, named) =
            (&self.functions[index], self.footprints[index].named);
        let room = Headroom::of(declared, *target, named)?;
        match resource {
            Resource::File(RegFile::Scalar) => Some(room.most_sgprs(named.sgprs)),
            Resource::SgprsAndExtras => Some(room.most_sgprs(named.sgprs) + MOST_EXTRA_SGPRS),
            Resource::File(RegFile::Vector) | Resource::Vectors | Resource::Allocation => {
                Some(room.most_vectors(named))
            }
            _ => None,
        }
    }

    fn of_any_callee(&mut self, file: RegFile) -> Option<Figure<'t>> {
        let text = self.outline.scan.symbols.get(MOST_OF_ANY_CALLEE[file.index()])?.expression;
        let need = *self.needs[Reach::Possible as usize][file.index()].last()?;
        Some(self.evaluate(text, need))
    }

    fn evaluate(&mut self, text: &'t str, need: u32) -> Figure<'t> {
        let value = self.symbols.count(text).map(i64::from);
        Figure { listing: self.text, text, value, need: need.into() }
    }
}

/// The callers of each function. One more entry stands for whatever an indirect call reaches.
fn callers(outline: &Outline, functions: &[Function], footprints: &[Footprint]) -> Vec<Vec<usize>> {
    let named: FxHashMap<_, _> =
        outline.pieces.iter().enumerate().map(|(index, piece)| (piece.name, index)).collect();
    let any_callee = functions.len();
    let mut callers = vec![Vec::new(); any_callee + 1];
    let mut names_a_callee = vec![false; functions.len()];
    for reference in &outline.scan.references {
        if let (Some(&callee), Some(caller)) =
            (named.get(reference.key.name), piece_at(&outline.pieces, reference.at))
        {
            callers[callee].push(caller);
            names_a_callee[caller] = true;
        }
    }
    for (index, function) in functions.iter().enumerate() {
        if !function.kernel {
            callers[index].push(any_callee);
        }
        if footprints[index].calls && !names_a_callee[index] {
            callers[any_callee].push(index);
        }
    }
    callers
}

/// Raises each need to that of its callees. The greatest go first, so that each rises once.
fn with_callees(mut needs: Vec<u32>, callers: &[Vec<usize>]) -> Vec<u32> {
    let mut order: Vec<_> = (0..needs.len()).collect();
    order.sort_by_key(|&index| Reverse(needs[index]));
    for start in order {
        let mut stack = vec![start];
        while let Some(callee) = stack.pop() {
            for &caller in &callers[callee] {
                if needs[caller] < needs[callee] {
                    needs[caller] = needs[callee];
                    stack.push(caller);
                }
            }
        }
    }
    needs
}

fn compare_function(
    before: &mut PartCounts,
    after: &mut PartCounts,
    index: usize,
    spends: bool,
) -> Option<Refusal> {
    let fields = COUNT_FIELDS.into_iter().chain(FIXED_FIELDS);
    let mut readings = fields.flat_map(|field| REACHES.map(|reach| (field, reach)));
    readings.find_map(|((name, resource), reach)| {
        let old = before.figure(index, name, resource, reach)?;
        let new = after.figure(index, name, resource, reach)?;
        let ceiling = if spends { before.ceiling(index, resource) } else { None };
        compare_figures(&before.functions[index].name, name, &old, &new, ceiling.unwrap_or(0))
    })
}

/// A figure may rise as far as `ceiling`.
fn compare_figures(
    function: &str,
    name: &str,
    old: &Figure,
    new: &Figure,
    ceiling: u32,
) -> Option<Refusal> {
    let message = match (old.value, new.value) {
        (Some(was), Some(is)) if is > was.max(ceiling.into()) => match ceiling {
            0 => format!("`{name}` rises from {was} to {is}"),
            _ => format!("`{name}` rises from {was} to {is}, and only {ceiling} cost no wave"),
        },
        // Where the input's count fell short of its code, the output's may fall short by as much.
        (Some(was), Some(is)) if new.need - is > (old.need - was).max(0) => {
            format!("`{name}` is {is}, which does not cover the {} that may be needed", new.need)
        }
        (Some(_), Some(_)) => return None,
        (None, _) if old.text == new.text => return None,
        _ => format!("`{name}` changed, and its value cannot be worked out"),
    };
    let refusal = Refusal::difference([old.line(), new.line()], message);
    Some(Refusal { function: function.to_owned(), ..refusal })
}
