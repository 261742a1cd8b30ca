//! Makes the declared register counts of `amdhsa` functions follow their code.
//!
//! A figure falls only if it was exactly what the code needed. One that was higher is padding or
//! stands for something unseen, and stays unless the code outgrows it. What callees need is known
//! only through the resource symbols, so without those the counts of a caller do not fall.

use rustc_hash::FxHashMap;

use super::check::{Counted, compare_counts};
use super::figures::{CountStep, Figures};
use super::{Footprint, MOST_OF_ANY_CALLEE, own_share, symbol_of};
use crate::asm::text::words;
use crate::isa::{Extents, Os, RegFile};
use crate::listing::outline::{Outline, outlines};
use crate::listing::{Function, Listing};
use crate::resources::symbols::{Definition, Symbols};

/// A function's footprint in the input and in the result.
#[derive(Clone, Copy)]
pub struct Footprints {
    pub before: Footprint,
    pub after: Footprint,
}

impl Footprints {
    /// How a function's own need of a file changed, if a count is to follow that.
    fn step(&self, function: &Function, file: RegFile) -> Option<CountStep> {
        let step = CountStep { from: self.before.named.get(file), to: self.after.named.get(file) };
        let is_followed = step.rises() || step.falls() && !self.after.hides(file);
        (function.target.os == Os::Hsa && is_followed).then_some(step)
    }

    /// What the counts will surely cover once they are adjusted. A callee may hold them up.
    pub fn as_declared(&self) -> Extents {
        let [sgprs, vgprs, agprs] = RegFile::ALL.map(|file| {
            let (before, after) = (self.before.named.get(file), self.after.named.get(file));
            if self.after.calls || self.after.hides(file) { before.max(after) } else { after }
        });
        Extents { sgprs, vgprs, agprs }
    }

    pub fn have_risen(&self) -> bool {
        RegFile::ALL.iter().any(|&file| self.after.named.get(file) > self.before.named.get(file))
    }
}

/// `text`, which is `listing` with new code in its functions, with counts to match. `None` if none
/// changes. A kernel's rise only if it `spends` registers.
///
/// # Errors
/// The new counts fail the check that `verify` makes of them, which is a bug here.
pub fn adjust_counts(
    listing: &Listing,
    footprints: &[Footprints],
    text: &str,
    spends: bool,
) -> Result<Option<String>, String> {
    let has_changed = |(function, footprints): (&Function, &Footprints)| {
        RegFile::ALL.iter().any(|&file| footprints.step(function, file).is_some())
    };
    if !listing.functions.iter().zip(footprints).any(has_changed) {
        return Ok(None);
    }

    let as_given = outlines(text).map_err(|error| error.message)?;
    if !has_the_functions_of(listing, &as_given) {
        return Err("the result has other functions".to_owned());
    }
    let mut figures = Figures::new(text);
    for outline in as_given.iter().filter(|outline| !outline.pieces.is_empty()) {
        let range = outline.first..outline.first + outline.pieces.len();
        let (functions, footprints) = (&listing.functions[range.clone()], &footprints[range]);
        let steps = RegFile::ALL
            .map(|file| adjust_symbols(&mut figures, outline, functions, footprints, file));
        for (index, function) in functions.iter().enumerate() {
            figures.adjust_function(outline, index, function, steps.each_ref().map(|it| it[index]));
        }
    }
    let adjusted = figures.finish();
    if adjusted.is_some() || footprints.iter().any(Footprints::have_risen) {
        let result = adjusted.as_deref().unwrap_or(text);
        check_adjusted(listing, footprints, text, &as_given, result, spends)?;
    }
    Ok(adjusted)
}

/// Judges the `adjusted` text against `text`, which still has the input's counts.
pub fn check_adjusted(
    listing: &Listing,
    footprints: &[Footprints],
    text: &str,
    as_given: &[Outline],
    adjusted: &str,
    spends: bool,
) -> Result<(), String> {
    let outlines = outlines(adjusted).map_err(|error| error.message)?;
    if !has_the_functions_of(listing, &outlines) {
        return Err("the result has other functions".to_owned());
    }
    let (before, after): (Vec<_>, Vec<_>) =
        footprints.iter().map(|function| (function.before, function.after)).unzip();
    let functions = &listing.functions;
    let refusals = compare_counts(
        &Counted { text, outlines: as_given, functions, footprints: &before },
        &Counted { text: adjusted, outlines: &outlines, functions, footprints: &after },
        spends,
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

/// Adjusts the resource symbols of one file, and gives each function's need with its callees'.
fn adjust_symbols<'t>(
    figures: &mut Figures<'t>,
    outline: &Outline<'t>,
    functions: &[Function],
    footprints: &[Footprints],
    file: RegFile,
) -> Vec<CountStep> {
    let expression = |index: usize| outline.sources[index].fields.get(symbol_of(file));
    // What hardware fills in stays declared, whether or not the code reads it.
    let floor = |index: usize, step: CountStep| {
        let declared = &functions[index].declared;
        let preloaded = [declared.preloaded_sgprs.unwrap_or(0), declared.preloaded_vgprs, 0];
        CountStep { to: step.to.max(preloaded[file.index()].min(step.from)), ..step }
    };
    let own_step = |index: usize| footprints[index].step(&functions[index], file);
    let mut rewritten = FxHashMap::default();
    let mut most = CountStep::at(0);
    for (index, function) in functions.iter().enumerate() {
        let Some((whole, (share, from))) =
            expression(index).and_then(|it| Some((it, own_share(it)?)))
        else {
            continue;
        };
        let step = match own_step(index) {
            Some(own) if own.rises() => CountStep { from, to: from.max(own.to) },
            // The symbol of a caller that does not name its callees may count them in.
            Some(_) if footprints[index].after.calls && share == whole => CountStep::at(from),
            Some(own) if own.from == from => floor(index, own),
            _ => CountStep::at(from),
        };
        if step.to != step.from {
            figures.follow(Some(share), step);
            rewritten.insert(whole.as_ptr(), whole.replacen(share, &step.to.to_string(), 1));
        }
        if !function.kernel {
            most = CountStep { from: most.from.max(step.from), to: most.to.max(step.to) };
        }
    }
    // While a call relies on it, it may stand for code in another file too.
    let (old, any_callee) = (&outline.scan.symbols, MOST_OF_ANY_CALLEE[file.index()]);
    if most.falls() && !old.values().any(|it| words(it.expression).any(|word| word == any_callee)) {
        figures.follow(old.get(any_callee).map(|it| it.expression), most);
    }

    let now = |expression: &'t str| {
        rewritten.get(&expression.as_ptr()).map_or(expression, String::as_str)
    };
    let new = old
        .iter()
        .map(|(&name, &it)| (name, Definition { expression: now(it.expression), ..it }))
        .collect();
    let target = functions[0].target;
    let (mut before, mut after) = (Symbols::new(old, target), Symbols::new(&new, target));
    let with_callees = |index: usize| {
        let by_symbol = expression(index).map(|it| before.count(it).zip(after.count(now(it))));
        let is_known = by_symbol.is_none() && !footprints[index].after.calls;
        match (by_symbol.flatten(), own_step(index)) {
            (Some((from, to)), _) => floor(index, CountStep { from, to }),
            (None, Some(own)) if own.rises() || is_known => floor(index, own),
            _ => {
                let declared = &functions[index].declared;
                let stated = [declared.sgprs, declared.vgprs, declared.agprs][file.index()];
                let named = footprints[index].before.named.get(file);
                let is_all_named = is_known && !footprints[index].before.hides(file);
                CountStep::at(if is_all_named { named } else { named.max(stated.unwrap_or(0)) })
            }
        }
    };
    (0..functions.len()).map(with_callees).collect()
}
