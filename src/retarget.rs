//! Writes a fragment of scalar arithmetic for another processor.
//!
//! Each instruction is carried over as it is, the passes then run for the new processor, and the
//! result is padded for its hazards and proved against the input, each on its own target.

mod carry;
mod padding;
#[cfg(test)]
mod tests;

use crate::contract::Contract;
use crate::isa::{Inst, Target};
use crate::listing::{Body, Function, Listing};
use crate::verify::{Version, prove};
use crate::{Counts, Error, Optimized, Options, Outcome, Status, optimize};

/// A listing of one function, parsed.
struct Fragment<'a> {
    listing: Listing<'a>,
    function: Function,
    body: Body,
}

impl<'a> Fragment<'a> {
    fn read(text: &'a str, options: &Options) -> Result<Fragment<'a>, Error> {
        let listing = Listing::read(text, options)?;
        let function = match listing.functions.as_slice() {
            [] => return Err(Error::new("there is no code to write for another processor")),
            [only] => only.clone(),
            [_, second, ..] => {
                let hint = if second.prefix.is_some() { ": choose with --prefix" } else { "" };
                return Err(Error::at(
                    second.line,
                    format!("--emit-mcpu takes one fragment, and this is a second{hint}"),
                ));
            }
        };
        let body = listing.body(&function)?;
        Ok(Fragment { listing, function, body })
    }

    fn version(&self) -> Version<'_> {
        Version { function: &self.function, body: &self.body }
    }

    /// The text with this code in it. Of a test file or an excerpt, only the code is kept.
    fn with_code(&self, insts: &[Inst], target: Target) -> String {
        let mut function = self.function.clone();
        function.target = target;
        let code = self.listing.emit(&function, &self.body, &insts.iter().collect::<Vec<_>>());
        if self.listing.is_extract {
            return code;
        }
        let text = &self.listing.text;
        [&text[..function.span.start], &code, &text[function.span.end..]].concat()
    }
}

/// Optimizes `text` and writes it for `processor`.
pub fn retarget(text: &str, options: &Options, processor: &str) -> Result<Optimized, Error> {
    let input = Fragment::read(text, options)?;
    let (from, to) = (input.function.target, destination(&input, processor)?);
    let carried =
        input.body.insts.iter().filter_map(|inst| carry::carry_over(inst, from, to).transpose());
    let carried: Vec<Inst> = carried.collect::<Result<_, _>>()?;
    let respelled = input.with_code(&carried, to);
    let (mcpu, wavefront_size) = (Some(processor.into()), Some(to.lanes.into()));
    let new_options = Options { mcpu, wavefront_size, prefix: None, ..options.clone() };
    let stated = |_| {
        Error::at(
            input.function.line,
            "--emit-mcpu takes a fragment, and this listing states its target",
        )
    };
    let reread = Fragment::read(&respelled, &new_options).map_err(stated)?;
    let mut result = optimize(&respelled, &new_options)?;

    let mut contract = Contract::new(&input.function, &input.body, options)?;
    if to.generation != from.generation {
        let optimized = Fragment::read(&result.text, &new_options)?;
        let padded = padding::padded(&optimized.body.insts, contract.at_end(), to);
        if let added @ 1.. = padded.len() - optimized.body.insts.len() {
            let why = "the code around the fragment may use the same registers";
            result
                .warnings
                .push(format!("added {added} s_nop or s_wait_alu for {}, where {why}", to.name));
            result.text = optimized.with_code(&padded, to);
        }
    }

    // What the code before a fragment leaves pending is that code's to end, on any processor.
    contract.kernel = true;
    let output = Fragment::read(&result.text, &new_options)?;
    prove(&contract, input.version(), output.version()).map_err(|refusal| {
        Error::at(
            refusal.line_before,
            format!("this cannot be written for {}: {}", to.name, refusal.message),
        )
    })?;
    for outcome in &mut result.functions {
        (outcome.before, outcome.after) =
            (Counts::of(&input.body.insts), Counts::of(&output.body.insts));
        if outcome.status == Status::Unchanged && result.text != text {
            outcome.status = Status::Optimized;
        }
        restore_lines(outcome, &reread.body.insts, &carried);
    }
    Ok(result)
}

/// The new target, in the old wave size if it has that.
fn destination(input: &Fragment, processor: &str) -> Result<Target, Error> {
    let Function { target: from, line, kernel, .. } = input.function;
    let Some(named) = Target::named(processor) else {
        return Err(Error::new(format!(
            "--emit-mcpu {processor} is not a known processor: `gcnpeep targets` lists them"
        )));
    };
    if let Some(reason) = input.listing.read_only.as_ref().or(input.body.unsupported.as_ref()) {
        return Err(Error::at(line, reason));
    }
    if kernel {
        return Err(Error::at(
            line,
            "--emit-mcpu takes a fragment, and a kernel's descriptor is for one processor",
        ));
    }
    Ok(Target {
        lanes: if named.has_lanes(from.lanes) { from.lanes } else { named.lanes },
        os: from.os,
        ..named
    })
}

/// Gives each rewrite its line in the input, where hints and a test file's other lines still count.
fn restore_lines(outcome: &mut Outcome, reread: &[Inst], carried: &[Inst]) {
    for rewrite in &mut outcome.rewrites {
        let place = reread.partition_point(|inst| inst.line < rewrite.line);
        rewrite.line = carried.get(place).map_or(rewrite.line, |inst| inst.line);
    }
}
