//! Optimizes a code object in place. No function grows, so each keeps its address and its size.
//!
//! The code is lifted to an ordinary listing, in which every distance is a label or a symbol. That
//! is optimized as any other, assembled by the user's LLVM, and written over the old code. Then the
//! result is read afresh and proved against the original, as `verify` does for any two code
//! objects. So only the reading and that comparison are trusted.

mod alignment;
mod assembler;
mod compare;
mod counts;
mod entries;
mod labels;
mod links;
mod program;
mod source;
mod surroundings;

use std::path::Path;

use object::Object;

use super::ObjectFault;
use super::elf::CodeObject;
use crate::listing::outline::{Outline, outlines};
use crate::{Error, Optimized, Options, Outcome, Refusal, Status};
use assembler::{RoutineText, assemble};
use compare::{Ground, Objection, compare};
use program::LinkedProgram;
use source::{LiftedSource, Purpose};

/// `s_nop 0`, which fills the bytes that a function no longer needs.
const PADDING: [u8; 4] = 0xbf80_0000_u32.to_le_bytes();

/// The user's tools.
#[derive(Clone, Copy)]
pub struct Llvm<'p> {
    pub objdump: &'p Path,
    pub assembler: &'p Path,
}

/// A code object, and what happened to each of its functions.
pub struct Patched {
    /// As long as the original. `None` if nothing changed.
    pub image: Option<Vec<u8>>,
    pub functions: Vec<Outcome>,
    pub warnings: Vec<String>,
}

impl Patched {
    /// Takes every change back.
    pub fn abandon(&mut self, status: Status, reason: &str) {
        self.image = None;
        self.warnings.clear();
        for function in self.functions.iter_mut().filter(|it| it.status == Status::Optimized) {
            function.keep_input(status, reason);
        }
    }
}

/// New code for one function, padded to the length of the old.
struct Replacement {
    routine: usize,
    bytes: Vec<u8>,
}

/// Optimizes a code object.
pub fn patch(image: &[u8], options: &Options, llvm: Llvm) -> Result<Patched, ObjectFault> {
    let program = LinkedProgram::read(image, options, llvm.objdump)?;
    let source = LiftedSource::of(&program, Purpose::Optimizing);
    let Optimized { text, mut functions, .. } =
        crate::optimize(&source.text, &source::options_for(options)).map_err(unreadable)?;
    for (outcome, routine) in functions.iter_mut().zip(&program.routines) {
        outcome.name.clone_from(&routine.name);
        source.renumber(outcome);
        if let Some(reason) = &routine.pinned {
            outcome.keep_input(Status::Skipped, reason);
        }
    }
    let mut patched = Patched { image: None, functions, warnings: Vec::new() };
    let outline = outlines(&text).map_err(unreadable)?.remove(0);
    let mut replacements = replacements(&program, &text, &outline, &mut patched.functions, llvm)?;

    // Each round drops at least one function. Nearly always there is only one round.
    while !replacements.is_empty() {
        let image = with_replacements(&program, &outline, &replacements);
        let result = LinkedProgram::read(&image, options, llvm.objdump)?;
        let text_of = |it: &Replacement| RoutineText::of(&text, &outline, it.routine);
        let texts: Vec<_> = replacements.iter().map(text_of).collect();
        let objections = compare(&program, &result, &texts, options, llvm)?;
        if objections.is_empty() {
            patched.warnings = stale_information(&program, &replacements);
            patched.image = Some(image);
            break;
        }
        for Objection { routine, ground, refusal } in objections {
            let (status, reason) = verdict(ground, refusal);
            let Some(at) = replacements.iter().position(|it| Some(it.routine) == routine) else {
                patched.abandon(status, &reason);
                return Ok(patched);
            };
            patched.functions[replacements.remove(at).routine].keep_input(status, &reason);
        }
    }
    Ok(patched)
}

/// Proves that the code object `after` may replace `before`. The list is empty if it may.
pub fn verify(
    before: &[u8],
    after: &[u8],
    options: &Options,
    llvm: Llvm,
) -> Result<Vec<Refusal>, Error> {
    // They need not even be of a processor that LLVM can disassemble.
    if before == after && CodeObject::parse(before).and_then(|it| it.functions()).is_ok() {
        return Ok(Vec::new());
    }
    let error = |fault: ObjectFault| Error::new(fault.message());
    let read = |image| LinkedProgram::read(image, options, llvm.objdump).map_err(error);
    let (old, new) = (read(before)?, read(after).map_err(Error::in_second_input)?);
    let objections = compare(&old, &new, &[], options, llvm).map_err(error)?;
    // Where many branches have gone, the guess of the labels may be to blame. If `after` is what
    // patching makes, that knows the labels, and proves just these bytes.
    let is_patched =
        || patch(before, options, llvm).is_ok_and(|it| it.image.as_deref() == Some(after));
    if !objections.is_empty() && objections.iter().all(|it| !it.refusal.differs) && is_patched() {
        return Ok(Vec::new());
    }
    Ok(objections.into_iter().map(|objection| objection.refusal).collect())
}

/// Goes through all that reads a code object before LLVM is needed, as if nothing disassembled.
#[cfg(fuzzing)]
pub fn read_without_llvm(image: &[u8]) -> Result<(), ObjectFault> {
    let object = CodeObject::parse(image)?;
    let symbols = object.functions()?;
    object.without_labels(&symbols);
    let program = LinkedProgram::of(object, &symbols, &[], None)?;
    assert_eq!(surroundings::first_difference(&program, &program), None);
    let source = LiftedSource::of(&program, Purpose::Optimizing);
    let optimized = crate::optimize(&source.text, &Options::default()).expect("it can be read");
    assert_eq!(optimized.functions.len(), program.routines.len());
    Ok(())
}

fn unreadable(error: Error) -> ObjectFault {
    ObjectFault::Unsupported(format!("its disassembly cannot be read: {}", error.message))
}

/// Assembles the optimized functions. One that gives no code that fits is kept as it was.
fn replacements(
    program: &LinkedProgram,
    text: &str,
    outline: &Outline,
    outcomes: &mut [Outcome],
    llvm: Llvm,
) -> Result<Vec<Replacement>, ObjectFault> {
    let changed = (0..outcomes.len()).filter(|&it| outcomes[it].status == Status::Optimized);
    let texts: Vec<_> = changed.map(|routine| RoutineText::of(text, outline, routine)).collect();
    let assembled = assemble(program, &texts, llvm.assembler)?;
    let mut replacements = Vec::new();
    for (RoutineText { routine, .. }, result) in texts.into_iter().zip(assembled) {
        let (old, outcome) = (program.routines[routine].bytes, &mut outcomes[routine]);
        match result {
            Err(complaint) => outcome.keep_input(Status::Skipped, &complaint),
            // The assembler pads a branch of a length that gfx10.1 gets wrong.
            Ok(bytes) if bytes.len() > old.len() => {
                outcome.keep_input(Status::Unchanged, "the assembler's padding would not fit");
            }
            Ok(mut bytes) => {
                bytes.extend(PADDING.iter().cycle().take(old.len() - bytes.len()));
                if bytes == old {
                    outcome.keep_input(Status::Unchanged, "only its padding could go");
                } else {
                    replacements.push(Replacement { routine, bytes });
                }
            }
        }
    }
    Ok(replacements)
}

/// `outline` is that of the optimized listing, which has the new counts.
fn with_replacements(
    program: &LinkedProgram,
    outline: &Outline,
    replacements: &[Replacement],
) -> Vec<u8> {
    let mut image = program.object.file.data().to_vec();
    for Replacement { routine: index, bytes } in replacements {
        let routine = &program.routines[*index];
        image[program.object.range_of(routine.bytes)].copy_from_slice(bytes);
        counts::store(program, routine, &outline.sources[*index].fields, &mut image);
    }
    image
}

fn verdict(ground: Ground, refusal: Refusal) -> (Status, String) {
    match ground {
        Ground::InexactDisassembly => (Status::Skipped, refusal.message),
        Ground::Proof if refusal.out_of_budget => (Status::Unchanged, refusal.message),
        Ground::Proof => {
            (Status::Unproved, format!("line {}: {}", refusal.line_before, refusal.message))
        }
    }
}

/// Warns of what describes the old code, and is left as it is.
fn stale_information(program: &LinkedProgram, replacements: &[Replacement]) -> Vec<String> {
    let mut warnings = Vec::new();
    if program.object.file.section_by_name(".debug_line").is_some() {
        warnings.push("its line tables and other debug information are now stale".to_owned());
    }
    if replacements.iter().any(|it| program.routines[it.routine].has_labels) {
        let cure = "`llvm-strip --discard-all` removes them";
        warnings.push(format!("the local labels in its symbol table are now stale: {cure}"));
    }
    warnings
}
