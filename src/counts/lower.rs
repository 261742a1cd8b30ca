//! Lowers the declared SGPR counts of `amdhsa` functions whose highest register fell.
//!
//! A figure falls only if it was exactly what the code needed. One that was higher is padding or
//! stands for something unseen, and stays. What callees need is known only through the resource
//! symbols, so without those a function that calls keeps its counts.

use std::ops::Range;

use memchr::memmem;

use super::Footprint;
use super::check::{Counted, compare_counts};
use crate::asm::expression::number;
use crate::asm::splice;
use crate::asm::text::{line_end, range_in, words};
use crate::isa::{Generation, Os, Usage};
use crate::listing::outline::{Outline, outlines};
use crate::listing::{Function, Listing};
use crate::resources::declared::SGPRS_IN_A_BLOCK;
use crate::resources::symbols::{Definition, Symbols};

/// Stands for the callees of an indirect call: the most that any function but a kernel needs.
pub const MOST_OF_ANY_CALLEE: &str = "amdgpu.max_num_sgpr";
/// The fields that count `vcc` and the other extras too.
pub const TOTALS: [&str; 3] = [".sgpr_count", "NumSGPRs", "wavefront_sgpr_count"];
pub const BLOCKS: &str = "granulated_wavefront_sgpr_count";
const MOST_EXTRAS: u32 = 6;

/// A count as it was and as it is now.
#[derive(Clone, Copy)]
struct Fall {
    from: u32,
    to: u32,
}

impl Fall {
    /// The same fall of a figure that takes in the extras, if `total` is one.
    fn with_extras(self, total: u32) -> Option<Fall> {
        let extras = total.checked_sub(self.from).filter(|&extras| extras <= MOST_EXTRAS)?;
        Some(Fall { from: total, to: self.to + extras })
    }

    fn in_blocks(self) -> Fall {
        let blocks = |total: u32| total.max(1).div_ceil(SGPRS_IN_A_BLOCK) - 1;
        Fall { from: blocks(self.from), to: blocks(self.to) }
    }
}

/// The function's own share of a resource symbol: all of `12`, or the first of `max(12, callee)`.
pub fn own_share(expression: &str) -> Option<(&str, u32)> {
    let share = expression
        .strip_prefix("max(")
        .and_then(|list| list.split(',').next())
        .unwrap_or(expression);
    Some((share, literal(share)?))
}

fn literal(text: &str) -> Option<u32> {
    number(text)?.try_into().ok()
}

/// A function's footprint in the input and in the result.
#[derive(Clone, Copy)]
pub struct Footprints {
    pub before: Footprint,
    pub after: Footprint,
}

/// `text`, which is `listing` with new code in its functions, with its counts lowered. `None` if
/// none can fall.
///
/// # Errors
/// The lowered counts fail the check that `verify` makes of them, which is a bug here.
pub fn lower_counts(
    listing: &Listing,
    footprints: &[Footprints],
    text: &str,
) -> Result<Option<String>, String> {
    let own_fall = |(function, Footprints { before, after }): (&Function, &Footprints)| {
        let can_fall = function.target.os == Os::Hsa && !after.hides_registers;
        if !can_fall || after.sgprs >= before.sgprs {
            return None;
        }
        Some(OwnFall { fall: Fall { from: before.sgprs, to: after.sgprs }, calls: after.calls })
    };
    let falls: Vec<_> = listing.functions.iter().zip(footprints).map(own_fall).collect();
    if falls.iter().all(Option::is_none) {
        return Ok(None);
    }

    let unlowered = outlines(text).map_err(|error| error.message)?;
    if !has_the_functions_of(listing, &unlowered) {
        return Err("the result has other functions".to_owned());
    }
    let mut editor = Editor { text, edits: Vec::new() };
    for outline in unlowered.iter().filter(|outline| !outline.pieces.is_empty()) {
        let range = outline.first..outline.first + outline.pieces.len();
        editor.lower_part(outline, &listing.functions[range.clone()], &falls[range]);
    }
    if editor.edits.is_empty() {
        return Ok(None);
    }
    editor.edits.sort_by_key(|(range, _)| range.start);
    editor.edits.dedup_by_key(|(range, _)| range.start);
    let lowered = splice(text, editor.edits);
    check_lowered(listing, footprints, text, &unlowered, &lowered)?;
    Ok(Some(lowered))
}

/// Judges the `lowered` text against `text`, which still has the input's counts.
pub fn check_lowered(
    listing: &Listing,
    footprints: &[Footprints],
    text: &str,
    unlowered: &[Outline],
    lowered: &str,
) -> Result<(), String> {
    let outlines = outlines(lowered).map_err(|error| error.message)?;
    if !has_the_functions_of(listing, &outlines) {
        return Err("the result has other functions".to_owned());
    }
    let (before, after): (Vec<_>, Vec<_>) =
        footprints.iter().map(|function| (function.before, function.after)).unzip();
    let functions = &listing.functions;
    let refusals = compare_counts(
        &Counted { text, outlines: unlowered, functions, footprints: &before },
        &Counted { text: lowered, outlines: &outlines, functions, footprints: &after },
    );
    match refusals.first() {
        Some(refusal) => Err(format!("{}: {}", refusal.function, refusal.message)),
        None => Ok(()),
    }
}

fn has_the_functions_of(listing: &Listing, outlines: &[Outline]) -> bool {
    let names = outlines.iter().flat_map(|outline| &outline.pieces).map(|piece| piece.name);
    names.eq(listing.functions.iter().map(|function| function.name.as_str()))
}

/// How far a function's own code fell, whatever its callees need.
#[derive(Clone, Copy)]
struct OwnFall {
    fall: Fall,
    calls: bool,
}

struct Editor<'t> {
    text: &'t str,
    edits: Vec<(Range<usize>, String)>,
}

impl<'t> Editor<'t> {
    /// Rewrites a figure if it is a plain number and is the old count. Gives whether it was.
    fn lower(&mut self, figure: Option<&str>, fall: Fall) -> bool {
        let Some(figure) = figure.filter(|figure| literal(figure) == Some(fall.from)) else {
            return false;
        };
        if fall.to < fall.from {
            self.edits.push((range_in(self.text, figure), fall.to.to_string()));
        }
        true
    }

    fn lower_part(
        &mut self,
        outline: &Outline<'t>,
        functions: &[Function],
        falls: &[Option<OwnFall>],
    ) {
        let expression = |index: usize| outline.sources[index].fields.get("numbered_sgpr");
        let floor = |index: usize, fall: Fall| Fall {
            to: fall.to.max(functions[index].declared.preloaded_sgprs.unwrap_or(0)).min(fall.from),
            ..fall
        };
        let mut rewritten = Vec::new();
        let mut most = Fall { from: 0, to: 0 };
        for (index, function) in functions.iter().enumerate() {
            let Some((whole, (share, from))) =
                expression(index).and_then(|it| Some((it, own_share(it)?)))
            else {
                continue;
            };
            let fall = match falls[index] {
                // The symbol of a caller that does not name its callees may count them in.
                Some(own) if own.calls && share == whole => Fall { from, to: from },
                Some(own) if own.fall.from == from => floor(index, own.fall),
                _ => Fall { from, to: from },
            };
            if fall.to < fall.from {
                self.lower(Some(share), fall);
                rewritten.push((whole.as_ptr(), whole.replacen(share, &fall.to.to_string(), 1)));
            }
            if !function.kernel {
                most = Fall { from: most.from.max(fall.from), to: most.to.max(fall.to) };
            }
        }
        // While a call relies on it, it may stand for code in another file too.
        let old = &outline.scan.symbols;
        if !old.values().any(|it| words(it.expression).any(|word| word == MOST_OF_ANY_CALLEE)) {
            self.lower(old.get(MOST_OF_ANY_CALLEE).map(|it| it.expression), most);
        }

        let rewritten: rustc_hash::FxHashMap<_, _> = rewritten.into_iter().collect();
        let now = |expression: &'t str| {
            rewritten.get(&expression.as_ptr()).map_or(expression, String::as_str)
        };
        let new = old
            .iter()
            .map(|(&name, &it)| (name, Definition { expression: now(it.expression), ..it }))
            .collect();
        let target = functions[0].target;
        let (mut before, mut after) = (Symbols::new(old, target), Symbols::new(&new, target));
        for (index, function) in functions.iter().enumerate() {
            let fall = match expression(index) {
                Some(it) => {
                    before.count(it).zip(after.count(now(it))).map(|(from, to)| Fall { from, to })
                }
                None => falls[index].filter(|own| !own.calls).map(|own| own.fall),
            };
            // These two processors always declare the same number, to avoid a hardware fault.
            let is_fixed = function.kernel && matches!(target.name, "gfx802" | "gfx805");
            if let Some(fall) =
                fall.map(|fall| floor(index, fall)).filter(|fall| fall.to < fall.from && !is_fixed)
            {
                self.lower_function(outline, index, function, fall);
            }
        }
    }

    fn lower_function(
        &mut self,
        outline: &Outline<'t>,
        index: usize,
        function: &Function,
        fall: Fall,
    ) {
        let fields = &outline.sources[index].fields;
        let end =
            outline.pieces.get(index + 1).map_or(outline.part.range.end, |next| next.span.start);
        let comments = &self.text[outline.pieces[index].span.end..end];
        let comment = |name: &str| {
            let at = memmem::find(comments.as_bytes(), format!("; {name}: ").as_bytes())?
                + name.len()
                + 4;
            Some(comments[at..line_end(comments, at)].trim_ascii())
        };
        let mut lower_total = |figure: Option<&str>| {
            fall.with_extras(literal(figure?)?).inspect(|&total| _ = self.lower(figure, total))
        };
        for name in TOTALS {
            lower_total(fields.get(name));
        }
        lower_total(comment("TotalNumSgprs").or_else(|| comment("NumSgprs")));

        // The rest describes what the hardware allocates, so it stays if that is padded.
        let allocated = match lower_total(fields.get("wavefront_sgpr_count")) {
            Some(total) => self.lower(fields.get(BLOCKS), total.in_blocks()),
            None => self.lower(fields.get(".amdhsa_next_free_sgpr"), fall),
        };
        if !allocated {
            return;
        }
        let figure = comment("NumSGPRsForWavesPerEU");
        let Some(total) = figure.and_then(literal).and_then(|total| fall.with_extras(total)) else {
            return;
        };
        self.lower(figure, total);
        if function.target.generation < Generation::Gfx101 {
            self.lower(comment("SGPRBlocks"), total.in_blocks());
            self.raise_occupancy(comment("Occupancy"), function, total);
        }
    }

    /// Only where SGPRs were the limit: any other may come from an attribute that no listing shows.
    fn raise_occupancy(&mut self, figure: Option<&str>, function: &Function, total: Fall) {
        let (declared, target) = (&function.declared, function.target);
        let usage = Usage { extra_sgprs: 0, ..declared.usage(target, total.to) };
        let (was, is) = (target.waves_with_sgprs(total.from), usage.occupancy(target).0);
        // LLVM 22 and older state more waves than the SGPRs allow.
        let figure = figure.filter(|it| literal(it).is_some_and(|it| (was..is).contains(&it)));
        self.edits.extend(figure.map(|figure| (range_in(self.text, figure), is.to_string())));
    }
}
