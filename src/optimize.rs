//! The pipeline: parse, rewrite, emit, prove.

use rayon::prelude::*;
use typed_arena::Arena;

use crate::asm::print_inst;
use crate::contract::Contract;
use crate::counts::{Footprint, Footprints, adjust_counts};
use crate::edit::{Editor, Record};
use crate::ir::Files;
use crate::isa::{Class, Inst, Target};
use crate::listing::{Body, Function, Listing};
use crate::passes::{PASSES, Pass, reliance, run_rounds};
use crate::verify::{Version, prove};
use crate::{Counts, Error, Optimized, Options, Outcome, Rewrite, Status, Waves};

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
        .map(|function| function_of(listing, function, &passes, Files::All, options))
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
    Ok(function_of(listing, function, &passes, Files::All, options)?.outcome)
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
    files: Files,
    options: &Options,
) -> Result<Done, Error> {
    let body = listing.body(function)?;
    let contract = Contract::new(function, &body, options)?;
    let before = Counts::of(&body.insts);
    let footprint = Footprint::of(function, &body);
    let waves = |after: Footprint| {
        let headroom = contract.headroom?;
        let declared = Footprints { before: footprint, after }.as_declared();
        Some(Waves { before: headroom.waves(footprint.named), after: headroom.waves(declared) })
    };
    let mut outcome = Outcome {
        name: function.name.clone(),
        target: function.target.name.to_owned(),
        status: Status::Unchanged,
        reason: unknown_code(&body, function.target),
        before,
        after: before,
        waves: waves(footprint),
        removed_in_loops: 0,
        lacked_registers: false,
        remarks: vec![],
        rewrites: vec![],
    };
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
        let Some(mut editor) = Editor::new(&contract, &body.insts, &arena, reliance(passes)) else {
            let reason = Some("it has too many calls or too much unknown code to follow".into());
            return Ok(kept(Outcome { reason, ..outcome }));
        };
        let looping = in_loops(&editor);
        let cut_short = run_rounds(&mut editor, passes, files);
        outcome.lacked_registers = editor.lacks_registers.get();
        outcome.remarks = std::mem::take(&mut editor.remarks);
        outcome.reason = cut_short.or(outcome.reason);
        if editor.records.is_empty() {
            return Ok(kept(outcome));
        }
        outcome.removed_in_loops = looping.saturating_sub(in_loops(&editor));
        let records = std::mem::take(&mut editor.records);
        let insts: Vec<&Inst> = editor.ssa.code.insts().collect();
        drop(editor);
        outcome.rewrites = records.into_iter().map(|it| rewrite(it, function.target)).collect();
        listing.emit(function, &body, &insts)
    };
    match proved(listing, function, &contract, &body, &text) {
        Ok(emitted) if is_unsettled(function, &contract, &emitted, passes, options)? => {
            let reason = "its result would seem to owe its callers less than it does".to_owned();
            Ok(kept(Outcome {
                reason: Some(reason),
                removed_in_loops: 0,
                rewrites: vec![],
                ..outcome
            }))
        }
        Ok(emitted) => {
            outcome.rewrites.sort_by_key(|rewrite| rewrite.line);
            let footprints =
                Footprints { before: footprint, after: Footprint::of(function, &emitted) };
            let (after, waves) = (Counts::of(&emitted.insts), waves(footprints.after));
            Ok(Done {
                outcome: Outcome { status: Status::Optimized, after, waves, ..outcome },
                replacement: Some(text),
                footprints,
            })
        }
        // A proof that need not follow vector registers takes far less.
        Err(Rejection { status: Status::Unchanged, reason }) if files == Files::All => {
            let mut done = function_of(listing, function, passes, Files::Scalar, options)?;
            done.outcome.reason.get_or_insert(format!("its vector code stays as it is: {reason}"));
            Ok(done)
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

/// Whether a second run would change the result.
///
/// What a function must give back is read from its code. Once the last reader of a register's entry
/// value is gone, it may show that the register was never saved, and a second run would take
/// liberties that could not be proved against the first input.
fn is_unsettled(
    function: &Function,
    contract: &Contract,
    result: &Body,
    passes: &[&Pass],
    options: &Options,
) -> Result<bool, Error> {
    let later = Contract::new(function, result, options)?;
    if !later.asks_less_than(contract) {
        return Ok(false);
    }
    let arena = Arena::new();
    Ok(Editor::new(&later, &result.insts, &arena, reliance(passes)).is_some_and(|mut editor| {
        run_rounds(&mut editor, passes, Files::All);
        !editor.records.is_empty()
    }))
}

fn rewrite(Record { pass, line, removed, added }: Record, target: Target) -> Rewrite {
    let print = |inst| print_inst(inst, target);
    Rewrite {
        line,
        pass,
        removed: removed.map(print),
        added: added.into_iter().map(print).collect(),
    }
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
fn in_loops(Editor { ssa, .. }: &Editor) -> usize {
    let looping = ssa.code.flow.blocks().filter(|&block| ssa.loops.depth(block) > 0);
    let ids = looping.flat_map(|block| ssa.code.ids_in(block));
    ids.filter(|&id| ssa.inst(id).class() != Class::Label).count()
}
