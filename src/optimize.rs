//! The pipeline: parse, rewrite, emit, prove.

use rayon::prelude::*;
use typed_arena::Arena;

use crate::analysis::View;
use crate::asm::print_inst;
use crate::contract::Contract;
use crate::counts::{Footprint, Footprints, lower_counts};
use crate::edit::{self, Code, Step};
use crate::ir::Loops;
use crate::isa::{Class, Flow, Inst, Target};
use crate::listing::{Body, Function, Listing};
use crate::passes::{Input, Layout, PASSES, Pass};
use crate::verify::{Version, prove};
use crate::{Counts, Error, Optimized, Options, Outcome, Rewrite, Status};

/// The passes stop by themselves. This only guards against a bug that would keep them going.
const MAX_BATCHES: usize = 1000;

/// The name and the purpose of each pass, in the order in which they run.
pub(crate) fn passes() -> Vec<(&'static str, &'static str)> {
    PASSES.iter().map(|pass| (pass.name, pass.purpose)).collect()
}

/// Optimizes a listing. Functions run in parallel, on rayon's current thread pool.
///
/// Each changed function is parsed again from the text that was made for it, and proved against
/// the input. One that cannot be proved is kept as it was, with [`Status::Unproved`].
///
/// # Errors
/// If the listing cannot be read, or an option is wrong.
pub fn optimize(text: &str, options: &Options) -> Result<Optimized, Error> {
    let wanted = |name: &str| {
        options.passes.as_ref().is_none_or(|names| names.iter().any(|wanted| wanted == name))
    };
    if let Some(name) =
        options.passes.iter().flatten().find(|&name| PASSES.iter().all(|pass| pass.name != name))
    {
        return Err(Error::new(format!("there is no pass `{name}`")));
    }
    let passes: Vec<&Pass> = PASSES.iter().filter(|pass| wanted(pass.name)).collect();
    let listing = Listing::read(text, options)?;
    if let Some(reason) = listing.read_only.as_ref().filter(|_| !options.preview) {
        return Err(Error::new(reason));
    }
    let results: Vec<_> = listing
        .functions
        .par_iter()
        .map(|function| function_of(&listing, function, &passes, options))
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
    match lower_counts(&listing, &footprints, &text) {
        Ok(Some(lowered)) => text = lowered,
        Ok(None) => {}
        Err(fault) => warnings.push(format!(
            "the declared register counts stay as they were, as lower ones fail the check: {fault}"
        )),
    }
    Ok(Optimized { text, functions, warnings })
}

/// What became of one function.
struct Done {
    outcome: Outcome,
    /// The text that takes the place of its span.
    replacement: Option<String>,
    footprints: Footprints,
}

fn function_of(
    listing: &Listing,
    function: &Function,
    passes: &[&Pass],
    options: &Options,
) -> Result<Done, Error> {
    let body = listing.body(function)?;
    let contract = Contract::new(function, &body, options)?;
    let before = Counts::of(&body.insts);
    let mut outcome = Outcome {
        name: function.name.clone(),
        target: function.target.name.to_owned(),
        status: Status::Unchanged,
        reason: unknown_code(&body, function.target),
        before,
        after: before,
        removed_in_loops: 0,
        rewrites: vec![],
    };
    let footprint = Footprint::of(function, &body);
    let kept = |outcome| Done {
        outcome,
        replacement: None,
        footprints: Footprints { before: footprint, after: footprint },
    };
    if let Some(reason) = &body.unsupported {
        let reason = Some(reason.clone());
        return Ok(kept(Outcome { status: Status::Skipped, reason, ..outcome }));
    }

    let text = {
        let arena = Arena::new();
        let code = rewrite(&arena, &contract, function, &body, passes, &mut outcome.rewrites);
        if outcome.rewrites.is_empty() {
            return Ok(kept(outcome));
        }
        outcome.removed_in_loops = in_loops(&body.insts).saturating_sub(in_loops(&code.insts));
        match crate::hazard::reconcile_delays(
            function.target,
            &body.insts.iter().collect::<Vec<_>>(),
            &code.insts,
        ) {
            Some(insts) => listing.emit(function, &body, &insts.iter().collect::<Vec<_>>()),
            None => listing.emit(function, &body, &code.insts),
        }
    };
    match proved(listing, function, &contract, &body, &text) {
        Ok(emitted) => {
            outcome.rewrites.sort_by_key(|rewrite| rewrite.line);
            let after = Counts::of(&emitted.insts);
            Ok(Done {
                outcome: Outcome { status: Status::Optimized, after, ..outcome },
                replacement: Some(text),
                footprints: Footprints {
                    before: footprint,
                    after: Footprint::of(function, &emitted),
                },
            })
        }
        Err(Rejection { status, reason }) => Ok(kept(Outcome {
            status,
            reason: Some(reason),
            removed_in_loops: 0,
            rewrites: vec![],
            ..outcome
        })),
    }
}

/// Goes round the passes until each has seen the code and left it alone.
fn rewrite<'a>(
    arena: &'a Arena<Inst>,
    contract: &Contract,
    function: &Function,
    body: &'a Body,
    passes: &[&Pass],
    rewrites: &mut Vec<Rewrite>,
) -> Code<'a> {
    let mut code = Code::new(body.insts.iter().collect());
    let mut turns = passes.iter().cycle();
    for _ in (0..MAX_BATCHES).filter(|_| !passes.is_empty()) {
        let (view, mut terms) = View::new(contract, &code.insts, &code.flow);
        let mut input = Input {
            view: &view,
            terms: &mut terms,
            original: &body.insts,
            declared: &function.declared,
            layout: &Layout::default(),
        };
        let mut round = turns.by_ref().take(passes.len());
        let changed = round.find_map(|pass| {
            Some((
                pass.name,
                edit::run(arena, &code, &view, |batch| (pass.run)(&mut input, batch))?,
            ))
        });
        let Some((pass, (next, steps))) = changed else { break };
        let print = |inst| print_inst(inst, contract.target);
        rewrites.extend(steps.into_iter().map(|Step { line, removed, added }| Rewrite {
            line,
            pass,
            removed: removed.map(print),
            added: added.into_iter().map(print).collect(),
        }));
        code = next;
    }
    code
}

/// Why new code cannot be used.
struct Rejection {
    status: Status,
    reason: String,
}

/// The code of the new text, once it is proved.
fn proved(
    listing: &Listing,
    function: &Function,
    contract: &Contract,
    body: &Body,
    text: &str,
) -> Result<Body, Rejection> {
    let unproved = |reason| Rejection { status: Status::Unproved, reason };
    let emitted = listing
        .parse_edited(function, body, text)
        .map_err(|error| unproved(format!("the result does not parse: {}", error.message)))?;
    match prove(contract, Version { function, body }, Version { function, body: &emitted }) {
        Ok(()) => {}
        Err(refusal) if refusal.out_of_budget => {
            return Err(Rejection { status: Status::Unchanged, reason: refusal.message });
        }
        Err(refusal) => {
            return Err(unproved(format!("line {}: {}", refusal.line_before, refusal.message)));
        }
    }
    let (before, after) = (Counts::of(&body.insts), Counts::of(&emitted.insts));
    if after.instructions > before.instructions || after.bytes > before.bytes {
        return Err(unproved("the result is larger".to_owned()));
    }
    Ok(emitted)
}

fn unknown_code(body: &Body, target: Target) -> Option<String> {
    let mut unknown = body.insts.iter().filter(|inst| inst.class() == Class::Unknown);
    let first = unknown.next()?;
    let more = match unknown.count() {
        0 => String::new(),
        count => format!(", like {count} more"),
    };
    let text = print_inst(first, target);
    let text = text.lines().next().map_or(String::new(), |line| format!(" (`{}`)", line.trim()));
    Some(format!("line {}: unknown code or inline assembly{text} is a barrier{more}", first.line))
}

/// How many instructions lie inside loops.
fn in_loops<I: std::borrow::Borrow<Inst>>(insts: &[I]) -> usize {
    let flow = Flow::new(insts);
    let loops = Loops::new(&flow);
    let looping = flow
        .blocks()
        .filter(|&block| loops.depth(block) > 0)
        .flat_map(|block| &insts[flow.range(block)]);
    looping.filter(|inst| (*inst).borrow().class() != Class::Label).count()
}
