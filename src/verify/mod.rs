//! Proves that one function may replace another, from their parsed text alone.
//!
//! The verifier takes no hint from the passes and shares none of their analyses.
//!
//! 1. `pairing` lays the two versions side by side. Labels, effects and whatever crosses lanes are
//!    *anchors*, which both must have in the same order. The arithmetic between is free.
//! 2. `run` executes both on terms, block by block (`machine`, `anchors`), along the ways that both
//!    take (`branches`) and through the places where those meet (`joins`), until what it assumes at
//!    each loop holds (`loops`). Every input of an anchor, and all that is live at an edge, must be
//!    equal in both.
//! 3. `trials` runs each changed sum on numbers, in case the algebra is wrong.
//! 4. `limits` checks what values cannot show: legality, registers of others, clauses and hazards.
//!
//! It is sound but not complete. If a proof fails, `witness` looks for inputs that show why.

mod active;
mod anchors;
mod branches;
mod joins;
mod limits;
mod loops;
mod machine;
mod pairing;
mod refusal;
mod run;
mod slots;
mod spent;
mod state;
mod surroundings;
mod trials;
mod witness;

use rayon::prelude::*;

use crate::contract::Contract;
use crate::counts::{Footprint, Footprints};
use crate::isa::Inst;
use crate::listing::{Body, Function, Listing};
use crate::{Error, Options};
use pairing::{Pairing, identical};
pub use refusal::Refusal;
pub(crate) use surroundings::compare_surroundings;

/// One of the two versions, as an index.
type Side = usize;
const BEFORE: Side = 0;
const AFTER: Side = 1;
const SIDES: [Side; 2] = [BEFORE, AFTER];

/// One version of a function.
#[derive(Clone, Copy)]
pub(crate) struct Version<'a> {
    pub function: &'a Function,
    pub body: &'a Body,
}

impl<'a> Version<'a> {
    fn insts(&self) -> &'a [Inst] {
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
    let is_emptied = new.functions.is_empty() && old.functions.len() == 1;
    let counterparts = if is_emptied { &old.functions } else { &new.functions };
    let judge = |(function, counterpart): (&Function, &Function)| {
        // Both get the labels that either branches to.
        let mut body = old.body(function)?;
        let rewritten = match is_emptied {
            true => old.parse_as(counterpart, ""),
            false => new.body_with_labels(counterpart, &body.kept_labels),
        };
        let rewritten = rewritten.map_err(Error::in_second_input)?;
        if rewritten.kept_labels != body.kept_labels {
            body = old.body_with_labels(function, &rewritten.kept_labels)?;
        }
        let contract = Contract::new(function, &body, options)?;
        let versions = [
            Version { function, body: &body },
            Version { function: counterpart, body: &rewritten },
        ];
        let [before, after] = versions.map(|it| Footprint::of(it.function, it.body));
        Ok((judge_function(&contract, versions), Footprints { before, after }))
    };
    let verdicts: Vec<_> = old.functions.par_iter().zip(counterparts).map(judge).collect();
    let (verdicts, footprints): (Vec<_>, Vec<_>) =
        verdicts.into_iter().collect::<Result<_, Error>>()?;
    let mut refusals: Vec<_> = verdicts.into_iter().filter_map(Result::err).collect();

    let last_line = |text: &str| text.lines().count().max(1) as u32;
    for lost in old.functions.iter().skip(counterparts.len()) {
        let lines = [lost.line, last_line(after)];
        refusals.push(Refusal::difference(lines, "the function is gone").of(&lost.name));
    }
    for added in new.functions.iter().skip(old.functions.len()) {
        let lines = [last_line(before), added.line];
        refusals.push(Refusal::difference(lines, "the function is new").of(&added.name));
    }
    refusals.extend(compare_surroundings(&old, &new, &footprints, options.spend_registers)?);
    Ok(refusals)
}

/// Proves two functions that stand in the same place in their listings.
fn judge_function(contract: &Contract, [before, after]: [Version; 2]) -> Result<(), Refusal> {
    let (old, new) = (before.function, after.function);
    let lines = [old.line, new.line];
    let verdict = if old.name != new.name {
        Err(Refusal::difference(lines, format!("{} stands in its place", new.name)))
    } else if old.target != new.target || old.kernel != new.kernel {
        Err(Refusal::difference(lines, "the target, the wave size or the kind of function differs"))
    } else {
        prove(contract, before, after)
    };
    verdict.map_err(|refusal| refusal.of(&old.name))
}

/// Proves one function. The refusal's `function` is left empty.
pub(crate) fn prove(contract: &Contract, before: Version, after: Version) -> Result<(), Refusal> {
    let versions = [before, after];
    if before.body.all_labels != after.body.all_labels
        || before.body.kept_labels != after.body.kept_labels
        || before.body.second_entry != after.body.second_entry
    {
        let lines = versions.map(|version| version.function.line);
        return Err(Refusal::difference(lines, "the labels differ"));
    }
    let [old, new] = versions.map(|version| version.insts());
    let unchanged = old.iter().zip(new).take_while(|(old, new)| identical(old, new)).count();
    if unchanged == old.len().max(new.len()) {
        return Ok(());
    }
    if let Some(reason) = before.body.unsupported.as_ref().or(after.body.unsupported.as_ref()) {
        let lines = versions.map(|version| version.line(unchanged));
        return Err(Refusal::doubt(lines, format!("it must stay as it is: {reason}")));
    }
    let pairing = Pairing::new(contract.target, versions)?;
    run::check(contract, &pairing)?;
    limits::check(contract, &pairing)
}
