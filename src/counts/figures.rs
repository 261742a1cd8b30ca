//! Rewrites the figures that follow from one function's register counts: those of its descriptor,
//! its metadata and the compiler's comments.

use std::ops::Range;

use memchr::memmem;

use super::{BLOCKS, TOTALS, literal};
use crate::asm::splice;
use crate::asm::text::{line_end, range_in};
use crate::isa::{Generation, Usage};
use crate::listing::Function;
use crate::listing::outline::Outline;
use crate::resources::metadata::Fields;
use crate::resources::{ACCUM_GRANULE, MOST_EXTRA_SGPRS, SGPRS_IN_A_BLOCK};

/// A count as it was and as it is now.
#[derive(Clone, Copy)]
pub struct CountStep {
    pub from: u32,
    pub to: u32,
}

impl CountStep {
    pub fn at(count: u32) -> CountStep {
        CountStep { from: count, to: count }
    }

    pub fn rises(self) -> bool {
        self.to > self.from
    }

    pub fn falls(self) -> bool {
        self.to < self.from
    }

    fn map(self, change: impl Fn(u32) -> u32) -> CountStep {
        CountStep { from: change(self.from), to: change(self.to) }
    }

    fn with(self, other: CountStep, combine: impl Fn(u32, u32) -> u32) -> CountStep {
        CountStep { from: combine(self.from, other.from), to: combine(self.to, other.to) }
    }

    /// The same step of a figure that takes in the extra SGPRs, if `total` is one.
    fn with_extras(self, total: u32) -> Option<CountStep> {
        let extras = total.checked_sub(self.from).filter(|&extras| extras <= MOST_EXTRA_SGPRS)?;
        Some(self.map(|count| count + extras))
    }

    /// As `PGM_RSRC1` has it.
    fn in_blocks(self, size: u32) -> CountStep {
        self.map(|count| count.max(1).div_ceil(size) - 1)
    }
}

/// The places that state one function's counts.
struct CountSites<'p, 't> {
    function: &'p Function,
    fields: &'p Fields<'t>,
    comments: &'t str,
}

impl<'t> CountSites<'_, 't> {
    fn comment(&self, name: &str) -> Option<&'t str> {
        let start = format!("; {name}: ");
        let at = memmem::find(self.comments.as_bytes(), start.as_bytes())? + start.len();
        Some(self.comments[at..line_end(self.comments, at)].trim_ascii())
    }
}

/// The edits of a listing's figures so far.
pub struct Figures<'t> {
    text: &'t str,
    edits: Vec<(Range<usize>, String)>,
}

impl<'t> Figures<'t> {
    pub fn new(text: &'t str) -> Figures<'t> {
        Figures { text, edits: Vec::new() }
    }

    /// The text with the edits, if there are any.
    pub fn finish(mut self) -> Option<String> {
        self.edits.sort_by_key(|(range, _)| range.start);
        self.edits.dedup_by_key(|(range, _)| range.start);
        (!self.edits.is_empty()).then(|| splice(self.text, self.edits))
    }

    /// Gives a plain number the new count, if it is the old one or no longer enough. Returns what
    /// became of it then. An expression follows its symbols by itself.
    pub fn follow(&mut self, figure: Option<&str>, step: CountStep) -> Option<CountStep> {
        let (figure, from) = (figure?, literal(figure?)?);
        if from != step.from && !(step.rises() && from < step.to) {
            return None;
        }
        if from != step.to {
            self.edits.push((range_in(self.text, figure), step.to.to_string()));
        }
        Some(CountStep { from, to: step.to })
    }

    /// The same for a figure of the descriptor, which is worth `value`. If the code has outgrown an
    /// expression that may not follow, that gives way to a number.
    fn allocate(
        &mut self,
        figure: Option<&str>,
        value: Option<u32>,
        step: CountStep,
    ) -> Option<CountStep> {
        let text = figure?;
        if step.rises() && literal(text).is_none() && value? < step.to {
            self.edits.push((range_in(self.text, text), step.to.to_string()));
        }
        self.follow(figure, step)
    }

    /// `steps` has, by file, what the function needs with its callees.
    pub fn adjust_function(
        &mut self,
        outline: &Outline<'t>,
        index: usize,
        function: &Function,
        [sgprs, vgprs, agprs]: [CountStep; 3],
    ) {
        let end =
            outline.pieces.get(index + 1).map_or(outline.part.range.end, |next| next.span.start);
        let comments = &self.text[outline.pieces[index].span.end..end];
        let places = CountSites { function, fields: &outline.sources[index].fields, comments };
        let changes = |step: CountStep| step.from != step.to;
        let is_fixed = function.kernel && function.target.has_fixed_sgpr_count();
        let (mut scalars, mut vectors) = (None, None);
        if changes(sgprs) && !is_fixed {
            scalars = self.adjust_scalars(&places, sgprs);
        }
        if changes(vgprs) || changes(agprs) {
            vectors = self.adjust_vectors(&places, vgprs, agprs);
        }
        if scalars.is_some() || vectors.is_some() {
            self.raise_occupancy(&places, scalars, vectors);
        }
    }

    /// Returns the SGPRs that hardware allocates, extras included, if those follow.
    fn adjust_scalars(
        &mut self,
        places: &CountSites<'_, 't>,
        step: CountStep,
    ) -> Option<CountStep> {
        let CountSites { function, fields, .. } = places;
        let extras = function.declared.usage(function.target, 0).extra_sgprs;
        let mut follow_total = |figure: Option<&str>| {
            let total = step.with_extras(literal(figure?)?);
            self.follow(figure, total.unwrap_or(step.map(|count| count + extras)))
        };
        for name in TOTALS {
            follow_total(fields.get(name));
        }
        follow_total(places.comment("TotalNumSgprs").or_else(|| places.comment("NumSgprs")));

        // The rest describes what the hardware allocates, so it stays if that is padded.
        match follow_total(fields.get("wavefront_sgpr_count")) {
            Some(total) => self.follow(fields.get(BLOCKS), total.in_blocks(SGPRS_IN_A_BLOCK))?,
            None => {
                self.allocate(fields.get(".amdhsa_next_free_sgpr"), function.declared.sgprs, step)?
            }
        };
        let figure = places.comment("NumSGPRsForWavesPerEU");
        let total = self.follow(figure, step.with_extras(literal(figure?)?)?)?;
        if function.target.generation < Generation::Gfx101 {
            self.follow(places.comment("SGPRBlocks"), total.in_blocks(SGPRS_IN_A_BLOCK));
        }
        Some(total)
    }

    /// Returns the vector registers that hardware allocates, if those follow.
    fn adjust_vectors(
        &mut self,
        places: &CountSites<'_, 't>,
        vgprs: CountStep,
        agprs: CountStep,
    ) -> Option<CountStep> {
        let CountSites { function: Function { declared, target, .. }, fields, .. } = places;
        let total = vgprs.with(agprs, |vgprs, agprs| target.total_vgprs(vgprs, agprs));
        self.follow(fields.get(".vgpr_count"), total);
        self.follow(fields.get(".agpr_count"), agprs);
        for (name, step) in [("NumVgprs", vgprs), ("NumAgprs", agprs), ("TotalNumVgprs", total)] {
            self.follow(places.comment(name), step);
        }

        let mut allocated = total.map(|count| count.max(1));
        if let Some(given) = declared.accum_offset {
            let figure = fields.get(".amdhsa_accum_offset");
            let wanted = vgprs.map(|count| count.max(1).next_multiple_of(ACCUM_GRANULE));
            let offset = self.allocate(figure, Some(given), wanted);
            let offset = offset.unwrap_or(CountStep { from: given, to: given.max(wanted.to) });
            self.follow(places.comment("AccumOffset"), offset);
            let encoded = places.comment("COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET");
            self.follow(encoded, offset.in_blocks(ACCUM_GRANULE));
            // The AGPRs lie behind the offset, which itself must lie within the allocation.
            let behind = |offset: u32, agprs: u32| match agprs {
                0 => (offset + 1).saturating_sub(ACCUM_GRANULE),
                _ => offset + agprs,
            };
            allocated = allocated.with(offset.with(agprs, behind), u32::max);
        }
        let figure = fields.get(".amdhsa_next_free_vgpr");
        let allocated = self.allocate(figure, declared.allocated_vgprs, allocated)?;
        self.follow(places.comment("NumVGPRsForWavesPerEU"), allocated);
        self.follow(places.comment("VGPRBlocks"), allocated.in_blocks(target.vgpr_block()));
        Some(allocated)
    }

    /// Only where registers were the limit: any other may come from an attribute that no listing
    /// shows. A count that is `None` stays as it is.
    fn raise_occupancy(
        &mut self,
        places: &CountSites,
        sgprs: Option<CountStep>,
        vectors: Option<CountStep>,
    ) {
        let Function { declared, target, .. } = places.function;
        let given = declared.usage(*target, declared.sgprs.unwrap_or(0));
        let sgprs = sgprs.unwrap_or(CountStep::at(given.sgprs + given.extra_sgprs));
        let vectors = vectors.unwrap_or(CountStep::at(given.vgprs));
        let was = target.waves_with_sgprs(sgprs.from).min(target.waves_with_vgprs(vectors.from));
        let usage = Usage { sgprs: sgprs.to, extra_sgprs: 0, vgprs: vectors.to, ..given };
        let (is, _) = usage.occupancy(*target);
        // LLVM 22 and older state more waves than the SGPRs allow.
        let figure = places.comment("Occupancy");
        let figure = figure.filter(|it| literal(it).is_some_and(|it| (was..is).contains(&it)));
        self.edits.extend(figure.map(|figure| (range_in(self.text, figure), is.to_string())));
    }
}
