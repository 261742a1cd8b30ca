//! The pipeline for one function: parse, rewrite, emit, prove.

use typed_arena::Arena;

use crate::asm::print_inst;
use crate::contract::Contract;
use crate::counts::{Footprint, Footprints};
use crate::edit::{Editor, Record};
use crate::ir::Files;
use crate::isa::{Class, Inst, LaneMove, RegSet, Target};
use crate::listing::{Body, Function, Listing};
use crate::passes::{Pass, reliance, run_rounds};
use crate::verify::{Version, prove};
use crate::{Counts, Error, Options, Outcome, Rewrite, Status, Waves};

/// What became of one function.
pub struct Done {
    pub outcome: Outcome,
    /// The text that takes the place of its span.
    pub replacement: Option<String>,
    pub footprints: Footprints,
}

/// Optimizes a function. If the proof runs out of its budget, tries again with fewer passes, whose
/// results take far less to prove.
pub fn optimize_function(
    listing: &Listing,
    function: &Function,
    passes: &[&Pass],
    options: &Options,
) -> Result<Done, Error> {
    let body = listing.body(function)?;
    let contract = Contract::new(function, &body, options)?;
    let job = Job { listing, function, body: &body, contract: &contract, options };
    if let Some(reason) = &body.unsupported {
        return Ok(job.kept(Status::Skipped, reason));
    }
    let full = Scope { passes, files: Files::All, keeps_spill_registers: false };
    let shortage = match job.attempt(full)? {
        Ok(done) => return Ok(done),
        Err(OutOfBudget(reason)) => reason,
    };
    let straight: Vec<_> = passes.iter().copied().filter(|it| !it.relies_on_branches()).collect();
    for (passes, left) in [(passes, "vector code"), (&straight, "vector code or its branches")] {
        if let Ok(mut done) = job.attempt(Scope { passes, files: Files::Scalar, ..full })? {
            done.outcome.reason = Some(format!("{shortage}, so no pass touched its {left}"));
            return Ok(done);
        }
    }
    Ok(job.kept(Status::Unchanged, &shortage))
}

/// What one attempt may change.
#[derive(Clone, Copy)]
struct Scope<'p> {
    passes: &'p [&'p Pass],
    files: Files,
    /// See [`Editor::keeps_spill_registers`].
    keeps_spill_registers: bool,
}

/// A function as it came.
struct Job<'a> {
    listing: &'a Listing<'a>,
    function: &'a Function,
    body: &'a Body,
    contract: &'a Contract,
    options: &'a Options,
}

/// Says which budget of the proof ran out.
struct OutOfBudget(String);

impl Job<'_> {
    fn unchanged(&self) -> Done {
        let Job { function, body, .. } = *self;
        let (before, footprint) = (Counts::of(&body.insts), Footprint::of(function, body));
        let footprints = Footprints { before: footprint, after: footprint };
        let outcome = Outcome {
            name: function.name.clone(),
            target: function.target.name.to_owned(),
            status: Status::Unchanged,
            reason: unknown_code(body, function.target),
            before,
            after: before,
            waves: self.waves(&footprints),
            removed_in_loops: 0,
            lacked_registers: false,
            remarks: vec![],
            rewrites: vec![],
        };
        Done { outcome, replacement: None, footprints }
    }

    fn kept(&self, status: Status, reason: &str) -> Done {
        let mut done = self.unchanged();
        done.outcome.keep_input(status, reason);
        done
    }

    fn waves(&self, footprints: &Footprints) -> Option<Waves> {
        let headroom = self.contract.headroom?;
        let before = headroom.waves(footprints.before.named);
        Some(Waves { before, after: headroom.waves(footprints.as_declared()) })
    }

    /// Runs the passes, and proves the result.
    fn attempt(&self, scope: Scope) -> Result<Result<Done, OutOfBudget>, Error> {
        let mut done = self.unchanged();
        let Some(text) = self.rewrite(scope, &mut done.outcome) else {
            return Ok(Ok(done));
        };
        let emitted = match self.proved(&text) {
            Ok(emitted) => emitted,
            Err(Rejection::Unproved(reason)) => {
                return Ok(Ok(self.kept(Status::Unproved, &reason)));
            }
            Err(Rejection::OutOfBudget(shortage)) => return Ok(Err(shortage)),
        };
        // A second run must find nothing, as what it did could not be proved against this input.
        let later = Contract::new(self.function, &emitted, self.options)?;
        // The proof follows a VGPR that held spills lane by lane, and no pass may reuse it.
        let frees_a_register = !scope.keeps_spill_registers
            && spill_registers(self.body, later.target) != spill_registers(&emitted, later.target);
        if frees_a_register && would_change(&later, &emitted, scope) {
            return self.attempt(Scope { keeps_spill_registers: true, ..scope });
        }
        // What a function must give back is read from its code. Once the last reader of a
        // register's entry value is gone, it may show that the register was never saved.
        if later.asks_less_than(self.contract) && would_change(&later, &emitted, scope) {
            let reason = "its result would seem to owe its callers less than it does";
            return Ok(Ok(self.kept(Status::Unchanged, reason)));
        }
        done.footprints.after = Footprint::of(self.function, &emitted);
        done.outcome.status = Status::Optimized;
        done.outcome.after = Counts::of(&emitted.insts);
        done.outcome.waves = self.waves(&done.footprints);
        Ok(Ok(Done { replacement: Some(text), ..done }))
    }

    /// The text that the passes make, if they change anything. `outcome` gets their account of it.
    fn rewrite(&self, scope: Scope, outcome: &mut Outcome) -> Option<String> {
        let Job { listing, function, body, contract, .. } = *self;
        let arena = Arena::new();
        let Some(mut editor) = Editor::new(contract, &body.insts, &arena, reliance(scope.passes))
        else {
            outcome.reason =
                Some("it has too many calls or too much unknown code to follow".into());
            return None;
        };
        let looping = in_loops(&editor);
        editor.keeps_spill_registers = scope.keeps_spill_registers;
        let cut_short = run_rounds(&mut editor, scope.passes, scope.files);
        outcome.lacked_registers = editor.lacks_registers.get();
        outcome.remarks = std::mem::take(&mut editor.remarks);
        outcome.reason = cut_short.or(outcome.reason.take());
        if editor.records.is_empty() {
            return None;
        }
        outcome.removed_in_loops = looping.saturating_sub(in_loops(&editor));
        let records = std::mem::take(&mut editor.records);
        let insts: Vec<&Inst> = editor.ssa.code.insts().collect();
        // The values go first, so that they and the text never take memory together.
        drop(editor);
        outcome.rewrites = records.into_iter().map(|it| printed(it, function.target)).collect();
        outcome.rewrites.sort_by_key(|rewrite| rewrite.line);
        Some(listing.emit(function, body, &insts))
    }

    /// The code of the new text, once it is proved.
    fn proved(&self, text: &str) -> Result<Body, Rejection> {
        let Job { listing, function, body, contract, .. } = *self;
        let emitted = listing.parse_edited(function, body, text).map_err(|error| {
            Rejection::Unproved(format!("the result does not parse: {}", error.message))
        })?;
        let proof =
            prove(contract, Version { function, body }, Version { function, body: &emitted });
        proof.map_err(|refusal| match refusal.out_of_budget {
            true => Rejection::OutOfBudget(OutOfBudget(refusal.message)),
            false => {
                Rejection::Unproved(format!("line {}: {}", refusal.line_before, refusal.message))
            }
        })?;
        let (before, after) = (Counts::of(&body.insts), Counts::of(&emitted.insts));
        if after.instructions > before.instructions || after.bytes > before.bytes {
            return Err(Rejection::Unproved("the result is larger".to_owned()));
        }
        Ok(emitted)
    }
}

/// Why new code cannot be used.
enum Rejection {
    Unproved(String),
    OutOfBudget(OutOfBudget),
}

fn spill_registers(body: &Body, target: Target) -> RegSet {
    let spilled_to = |inst| match LaneMove::of(inst, target)? {
        LaneMove::Write { to, .. } => Some(to.vgpr),
        LaneMove::Read { .. } => None,
    };
    body.insts.iter().filter_map(spilled_to).collect()
}

/// Whether the passes find anything to do in some code.
fn would_change(contract: &Contract, body: &Body, scope: Scope) -> bool {
    let arena = Arena::new();
    Editor::new(contract, &body.insts, &arena, reliance(scope.passes)).is_some_and(|mut editor| {
        editor.keeps_spill_registers = scope.keeps_spill_registers;
        run_rounds(&mut editor, scope.passes, scope.files);
        !editor.records.is_empty()
    })
}

fn printed(Record { pass, line, removed, added }: Record, target: Target) -> Rewrite {
    let print = |inst| print_inst(inst, target);
    Rewrite {
        line,
        pass,
        removed: removed.map(print),
        added: added.into_iter().map(print).collect(),
    }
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
