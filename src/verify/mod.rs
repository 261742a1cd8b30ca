//! Proves that one function may replace another, from their parsed text alone.
//!
//! The verifier takes no hint from the passes and shares none of their analyses. It lays the two
//! versions side by side (`pairing`), runs them in step on symbolic values until what it assumes at
//! every loop holds (`run`), and then checks what values cannot show (`limits`). It is sound but
//! not complete: instructions other than scalar arithmetic, lane moves and plain vector arithmetic
//! must appear in the same order in both.

mod joins;
mod limits;
mod pairing;
mod run;
mod slots;
mod surroundings;
mod vectors;

use rayon::prelude::*;

use crate::contract::Contract;
use crate::isa::Inst;
use crate::listing::{Body, Function, Listing};
use crate::{Error, Options};
use pairing::Pairing;
pub(crate) use surroundings::compare_surroundings;

/// A function that could not be proved equivalent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// Its name.
    pub function: String,
    /// True if a difference was found, false if there is only no proof.
    pub differs: bool,
    /// Where it shows in the first listing.
    pub line_before: u32,
    /// Where it shows in the second.
    pub line_after: u32,
    /// What shows there.
    pub message: String,
    /// The proof stopped at a limit on its work, which says nothing against the function.
    pub(crate) out_of_budget: bool,
}

impl Refusal {
    pub(crate) fn difference(lines: [u32; 2], message: impl Into<String>) -> Refusal {
        let [line_before, line_after] = lines;
        Refusal {
            function: String::new(),
            differs: true,
            line_before,
            line_after,
            message: message.into(),
            out_of_budget: false,
        }
    }

    fn doubt(lines: [u32; 2], message: impl Into<String>) -> Refusal {
        Refusal { differs: false, ..Refusal::difference(lines, message) }
    }

    fn out_of_budget(lines: [u32; 2], purpose: &str) -> Refusal {
        let message = format!("the proof ran out of its budget for {purpose}");
        Refusal { out_of_budget: true, ..Refusal::doubt(lines, message) }
    }
}

/// One version of a function.
#[derive(Clone, Copy)]
pub(crate) struct Version<'a> {
    pub function: &'a Function,
    pub body: &'a Body,
}

impl Version<'_> {
    fn insts(&self) -> &[Inst] {
        &self.body.insts
    }

    /// The line of instruction `at`, or of the last if there is none there.
    fn line(&self, at: usize) -> u32 {
        self.insts().get(at).or(self.insts().last()).map_or(self.function.line, |inst| inst.line)
    }
}

/// Proves that `after` may replace `before`. The list is empty if it may.
///
/// # Errors
/// If either listing cannot be read, or an option is wrong.
pub fn verify(before: &str, after: &str, options: &Options) -> Result<Vec<Refusal>, Error> {
    let old = Listing::read(before, options)?;
    let new = Listing::read(after, options).map_err(Error::in_second_input)?;
    // A fragment that lost every instruction is no longer found as a function.
    let emptied = new.functions.is_empty() && old.functions.len() == 1;
    let others = if emptied { &old.functions } else { &new.functions };
    let verdicts: Vec<_> = (old.functions.par_iter().zip(others))
        .map(|(function, other)| {
            let body = old.body(function)?;
            let rewritten = if emptied { old.parse_as(other, "") } else { new.body(other) }
                .map_err(Error::in_second_input)?;
            let contract = Contract::new(function, &body, options)?;
            let lines = [function.line, other.line];
            let verdict = if function.name != other.name {
                Err(Refusal::difference(lines, format!("{} stands in its place", other.name)))
            } else if function.target != other.target || function.kernel != other.kernel {
                Err(Refusal::difference(
                    lines,
                    "the target, the wave size or the kind of function differs",
                ))
            } else {
                prove(
                    &contract,
                    Version { function, body: &body },
                    Version { function: other, body: &rewritten },
                )
            };
            Ok(verdict.err().map(|refusal| Refusal { function: function.name.clone(), ..refusal }))
        })
        .collect();
    let mut refusals: Vec<_> =
        verdicts.into_iter().filter_map(Result::transpose).collect::<Result<_, Error>>()?;

    let last_line = |text: &str| text.lines().count().max(1) as u32;
    let lost =
        old.functions.iter().skip(others.len()).map(|f| (f, [f.line, last_line(after)], "is gone"));
    let added = new
        .functions
        .iter()
        .skip(old.functions.len())
        .map(|f| (f, [last_line(before), f.line], "is new"));
    refusals.extend(lost.chain(added).map(|(function, lines, what)| Refusal {
        function: function.name.clone(),
        ..Refusal::difference(lines, format!("the function {what}"))
    }));
    refusals.extend(compare_surroundings(&old, &new)?);
    Ok(refusals)
}

/// Proves one function. The refusal's `function` is left empty.
pub(crate) fn prove(contract: &Contract, before: Version, after: Version) -> Result<(), Refusal> {
    let versions = [before, after];
    let lines = versions.map(|version| version.function.line);
    if before.body.all_labels != after.body.all_labels
        || before.body.second_entry != after.body.second_entry
    {
        return Err(Refusal::difference(lines, "the labels differ"));
    }
    if let Some(reason) = before.body.unsupported.as_ref().or(after.body.unsupported.as_ref()) {
        let [old, new] = [before.insts(), after.insts()];
        return match (0..old.len().max(new.len()))
            .find(|&at| !pairing::identical(old.get(at), new.get(at)))
        {
            None => Ok(()),
            Some(at) => Err(Refusal::doubt(
                versions.map(|v| v.line(at)),
                format!("it must stay as it is: {reason}"),
            )),
        };
    }
    let pairing = Pairing::new(versions)?;
    run::check(contract, &pairing)?;
    limits::check(contract, &pairing)
}
