//! The pipeline for a listing: optimize each function, put the texts together, adjust the counts.

mod function;

use rayon::prelude::*;

use crate::counts::{Footprints, adjust_counts};
use crate::listing::{Function, Listing};
use crate::passes::{PASSES, Pass};
use crate::{Error, Optimized, Options, Outcome};
use function::optimize_function;

/// The name and the purpose of each pass, in the order in which they run.
pub(crate) fn passes() -> Vec<(&'static str, &'static str)> {
    PASSES.iter().map(|pass| (pass.name, pass.purpose)).collect()
}

/// Optimizes a listing. Functions run in parallel, on rayon's current thread pool.
///
/// Each changed function is parsed again from the text that was made for it, and proved against
/// the input. One that cannot be proved is kept as it was, with [`crate::Status::Unproved`].
///
/// # Errors
/// If the listing cannot be read, or an option is wrong.
pub fn optimize(text: &str, options: &Options) -> Result<Optimized, Error> {
    optimize_listing(&Listing::read(text, options)?, options)
}

pub fn optimize_listing(listing: &Listing, options: &Options) -> Result<Optimized, Error> {
    let wanted = |name: &str| {
        options.passes.as_ref().is_none_or(|names| names.iter().any(|wanted| wanted == name))
    };
    if let Some(name) =
        options.passes.iter().flatten().find(|&name| PASSES.iter().all(|pass| pass.name != name))
    {
        return Err(Error::new(format!("there is no pass `{name}`")));
    }
    let passes: Vec<&Pass> = PASSES.iter().filter(|pass| wanted(pass.name)).collect();
    if let Some(reason) = listing.read_only.as_ref().filter(|_| !options.preview) {
        return Err(Error::new(reason));
    }
    let results: Vec<_> = listing
        .functions
        .par_iter()
        .map(|function| optimize_function(listing, function, &passes, options))
        .collect();
    let (mut functions, mut replacements, mut footprints) = (Vec::new(), Vec::new(), Vec::new());
    for result in results {
        let done = result?;
        functions.push(done.outcome);
        replacements.push(done.replacement);
        footprints.push(done.footprints);
    }
    let mut text = listing.assemble(&replacements);
    let mut warnings = listing.warnings(&replacements);
    match adjust_counts(listing, &footprints, &text, options.spend_registers) {
        Ok(Some(adjusted)) => text = adjusted,
        Ok(None) => {}
        Err(fault) if footprints.iter().any(Footprints::have_risen) => {
            return Err(Error::new(format!("the declared register counts cannot rise: {fault}")));
        }
        Err(fault) => {
            for waves in functions.iter_mut().filter_map(|function| function.waves.as_mut()) {
                waves.after = waves.before;
            }
            warnings.push(format!(
            "the declared register counts stay as they were, as lower ones fail the check: {fault}"
        ));
        }
    }
    Ok(Optimized { text, functions, warnings })
}

/// What optimizing would do to one function, with all passes on.
pub fn outcome_of(
    listing: &Listing,
    function: &Function,
    options: &Options,
) -> Result<Outcome, Error> {
    let passes: Vec<&Pass> = PASSES.iter().collect();
    Ok(optimize_function(listing, function, &passes, options)?.outcome)
}
