//! Checks that declared register counts do not rise, and still cover what the code needs.
//!
//! `verify` runs this on any two listings, and `opt` on the counts that it has just lowered.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Footprint;
use super::lower::{BLOCKS, MOST_OF_ANY_CALLEE, TOTALS, own_share};
use crate::Refusal;
use crate::asm::text::{count_lines, range_in};
use crate::isa::{Generation, Unit};
use crate::listing::Function;
use crate::listing::cut::piece_at;
use crate::listing::outline::Outline;
use crate::resources::declared::SGPRS_IN_A_BLOCK;
use crate::resources::symbols::Symbols;

/// The name that a refusal has if it concerns no one function.
pub const WHOLE: &str = "(listing)";

pub const SGPR_FIELDS: [&str; 6] =
    [".amdhsa_next_free_sgpr", "numbered_sgpr", TOTALS[0], TOTALS[1], TOTALS[2], BLOCKS];
const OTHER_FIELDS: [(&str, Resource); 6] = [
    (".amdhsa_next_free_vgpr", Resource::Vgprs),
    ("num_vgpr", Resource::Vgprs),
    (".vgpr_count", Resource::Vgprs),
    ("workitem_vgpr_count", Resource::Vgprs),
    (".amdhsa_reserve_vcc", Resource::Vcc),
    ("uses_vcc", Resource::Vcc),
];

/// What a field counts.
#[derive(Clone, Copy, PartialEq)]
enum Resource {
    NamedSgprs,
    /// With those that the code may reach without naming them.
    ReachableSgprs,
    Vgprs,
    Vcc,
}

/// One version of a listing, with what its counts are judged by.
pub struct Counted<'o, 't> {
    pub text: &'t str,
    pub outlines: &'o [Outline<'t>],
    pub functions: &'o [Function],
    /// Of each function.
    pub footprints: &'o [Footprint],
}

/// Why the counts of `after` may not replace those of `before`. Lines count in the plain texts.
pub fn compare_counts(before: &Counted, after: &Counted) -> Vec<Refusal> {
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
            refusals.extend(compare_function(&mut was, &mut is, index));
        }
        if let (Some(old), Some(new)) = (was.most_of_any_callee(), is.most_of_any_callee()) {
            refusals.extend(compare_figures(WHOLE, MOST_OF_ANY_CALLEE, &old, &new));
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
    symbols: Symbols<'o, 't>,
    /// By [`Resource`], the need of each function with its callees, and last that of whatever an
    /// indirect call reaches.
    needs: [Vec<u32>; 4],
}

impl<'o, 't: 'o> PartCounts<'o, 't> {
    /// What hidden code may reach is taken from the `original`, whose compiler knew.
    fn new(listing: &Counted<'o, 't>, outline: &'o Outline<'t>, original: &Outline) -> Self {
        let range = outline.first..outline.first + outline.pieces.len();
        let functions = &listing.functions[range.clone()];
        let footprints = &listing.footprints[range];
        let callers = callers(outline, functions, footprints);
        let own_need = |resource: Resource, index: usize| {
            let footprint = footprints[index];
            match resource {
                Resource::ReachableSgprs if footprint.hides_registers => {
                    let symbol = original.sources[index].fields.get("numbered_sgpr");
                    let declared = symbol.and_then(own_share).map(|(_, share)| share);
                    declared.unwrap_or(Unit::SCALARS as u32).max(footprint.sgprs)
                }
                Resource::NamedSgprs | Resource::ReachableSgprs => footprint.sgprs,
                Resource::Vgprs => footprint.vgprs,
                Resource::Vcc => footprint.uses_vcc.into(),
            }
        };
        let resources =
            [Resource::NamedSgprs, Resource::ReachableSgprs, Resource::Vgprs, Resource::Vcc];
        let needs = resources.map(|resource| {
            let own = (0..functions.len()).map(|index| own_need(resource, index));
            with_callees(own.chain([0]).collect(), &callers)
        });
        let symbols = Symbols::new(&outline.scan.symbols, functions[0].target);
        PartCounts { text: listing.text, outline, functions, symbols, needs }
    }

    fn figure(&mut self, index: usize, name: &str, resource: Resource) -> Option<Figure<'t>> {
        let text = self.outline.sources[index].fields.get(name)?;
        let Function { declared, target, .. } = &self.functions[index];
        let mut need = self.needs[resource as usize][index];
        if matches!(resource, Resource::NamedSgprs | Resource::ReachableSgprs) {
            // The hardware fills these in, whether or not the code reads them.
            need = need.max(declared.preloaded_sgprs.unwrap_or(0));
        }
        if TOTALS.contains(&name) || name == BLOCKS {
            let vcc = declared.reserve_vcc.unwrap_or(self.needs[Resource::Vcc as usize][index] > 0);
            let flat_scratch = declared.reserve_flat_scratch == Some(true);
            need += target.extra_sgprs(vcc, flat_scratch, target.xnack);
        }
        if name == BLOCKS {
            // RDNA gives every wave all its SGPRs.
            let is_ignored = target.generation >= Generation::Gfx101;
            need = if is_ignored { 0 } else { need.max(1).div_ceil(SGPRS_IN_A_BLOCK) - 1 };
        }
        Some(self.evaluate(text, need))
    }

    fn most_of_any_callee(&mut self) -> Option<Figure<'t>> {
        let text = self.outline.scan.symbols.get(MOST_OF_ANY_CALLEE)?.expression;
        let need = *self.needs[Resource::ReachableSgprs as usize].last()?;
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
) -> Option<Refusal> {
    let sgpr_fields = SGPR_FIELDS
        .iter()
        .flat_map(|&name| [(name, Resource::NamedSgprs), (name, Resource::ReachableSgprs)]);
    sgpr_fields.chain(OTHER_FIELDS).find_map(|(name, resource)| {
        let old = before.figure(index, name, resource)?;
        let new = after.figure(index, name, resource)?;
        compare_figures(&before.functions[index].name, name, &old, &new)
    })
}

fn compare_figures(function: &str, name: &str, old: &Figure, new: &Figure) -> Option<Refusal> {
    let message = match (old.value, new.value) {
        (Some(was), Some(is)) if is > was => format!("`{name}` rises from {was} to {is}"),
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
