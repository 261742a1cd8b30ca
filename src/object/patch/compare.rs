//! Proves that one code object may replace another.
//!
//! Both are lifted to listings, which the verifier judges. That is enough only if a listing says
//! all that its bytes do, so each function that differs must assemble to its own bytes again.

use super::assembler::{RoutineText, assemble};
use super::labels::RoutineLabels;
use super::program::LinkedProgram;
use super::source::{self, LiftedSource, Purpose};
use super::{Llvm, surroundings, unreadable};
use crate::counts::check::WHOLE;
use crate::listing::outline::outlines;
use crate::object::ObjectFault;
use crate::{Options, Refusal};

pub struct Objection {
    /// `None` if it concerns no one routine.
    pub routine: Option<usize>,
    pub ground: Ground,
    pub refusal: Refusal,
}

#[derive(Clone, Copy)]
pub enum Ground {
    Proof,
    /// LLVM's text for the function does not give its bytes back.
    InexactDisassembly,
}

/// Why `after` may not replace `before`: at most one objection for each routine. `texts` are those
/// that routines of `after` were assembled from, in order, as far as they are known.
pub fn compare(
    before: &LinkedProgram,
    after: &LinkedProgram,
    texts: &[RoutineText],
    options: &Options,
    llvm: Llvm,
) -> Result<Vec<Objection>, ObjectFault> {
    let mut comparison = ObjectComparison { before, after, objections: Vec::new() };
    comparison.check_lists();
    if !comparison.objections.is_empty() {
        return Ok(comparison.objections);
    }
    if let Some(what) = surroundings::first_difference(before, after) {
        comparison.differs(None, format!("outside the code, {what} differs"));
    }
    comparison.check_pinned();

    let old_labels: Vec<_> = before.routines.iter().map(RoutineLabels::of).collect();
    let carry_over = |(index, labels): (usize, &RoutineLabels)| {
        let (old, new) = (&before.routines[index], &after.routines[index]);
        let known = texts.binary_search_by_key(&index, |text| text.routine).ok();
        let written = known.and_then(|at| RoutineLabels::as_written(texts[at].text, new));
        written.unwrap_or_else(|| labels.carried_over(old, new))
    };
    let new_labels: Vec<_> = old_labels.iter().enumerate().map(carry_over).collect();
    let old = LiftedSource::of(before, Purpose::Proving { original: before, labels: &old_labels });
    let new = LiftedSource::of(after, Purpose::Proving { original: before, labels: &new_labels });
    comparison.check_exact(before, &old, llvm)?;
    comparison.check_exact(after, &new, llvm)?;

    let options = source::options_for(options);
    for refusal in crate::verify(&old.text, &new.text, &options).map_err(unreadable)? {
        let routine = source::routine_of(&refusal.function);
        let [old_start, new_start] = comparison.first_lines(routine);
        let refusal = Refusal {
            differs: refusal.differs && !routine.is_some_and(|it| new_labels[it].is_doubtful),
            line_before: old.disassembly_line(refusal.line_before).unwrap_or(old_start),
            line_after: new.disassembly_line(refusal.line_after).unwrap_or(new_start),
            ..refusal
        };
        comparison.object(routine, Ground::Proof, refusal);
    }
    Ok(comparison.objections)
}

struct ObjectComparison<'c> {
    before: &'c LinkedProgram<'c>,
    after: &'c LinkedProgram<'c>,
    objections: Vec<Objection>,
}

impl ObjectComparison<'_> {
    fn first_lines(&self, routine: Option<usize>) -> [u32; 2] {
        let line = |program: &LinkedProgram| Some(program.routines.get(routine?)?.line);
        [self.before, self.after].map(|program| line(program).unwrap_or(1))
    }

    fn object(&mut self, routine: Option<usize>, ground: Ground, refusal: Refusal) {
        if self.objections.iter().all(|earlier| earlier.routine != routine) {
            let name = routine.map_or(WHOLE, |index| &self.before.routines[index].name);
            let refusal = Refusal { function: name.to_owned(), ..refusal };
            self.objections.push(Objection { routine, ground, refusal });
        }
    }

    fn differs(&mut self, routine: Option<usize>, message: String) {
        self.object(
            routine,
            Ground::Proof,
            Refusal::difference(self.first_lines(routine), message),
        );
    }

    fn doubt(&mut self, routine: Option<usize>, ground: Ground, message: String) {
        let refusal = Refusal::difference(self.first_lines(routine), message);
        self.object(routine, ground, Refusal { differs: false, ..refusal });
    }

    /// The two must have the same functions, in the same order.
    fn check_lists(&mut self) {
        let (old, new) = (&self.before.routines, &self.after.routines);
        let same = old.iter().zip(new).take_while(|(old, new)| old.name == new.name).count();
        let message = match (old.get(same), new.get(same)) {
            (None, None) => return,
            (Some(old), Some(new)) => format!("{} stands where {} stood", new.name, old.name),
            (Some(old), None) => format!("the function {} is gone", old.name),
            (None, Some(new)) => format!("the function {} is new", new.name),
        };
        self.doubt(None, Ground::Proof, message);
    }

    /// The distances in and to a pinned function are not all known, so nothing may move.
    fn check_pinned(&mut self) {
        let (before, after) = (self.before, self.after);
        let has_moved = layout(before) != layout(after);
        for (index, (old, new)) in before.routines.iter().zip(&after.routines).enumerate() {
            if let Some(reason) = old.pinned.as_ref().or(new.pinned.as_ref())
                && (has_moved || old.bytes != new.bytes)
            {
                let message = format!("it must stay as it is, and where it is: {reason}");
                self.doubt(Some(index), Ground::Proof, message);
            }
        }
    }

    /// A disassembler may drop bits that it does not expect, or print a literal as an inline
    /// constant.
    fn check_exact(
        &mut self,
        program: &LinkedProgram,
        source: &LiftedSource,
        llvm: Llvm,
    ) -> Result<(), ObjectFault> {
        let outline = outlines(&source.text).map_err(unreadable)?.remove(0);
        let is_changed = |&index: &usize| {
            self.before.routines[index].code_bytes() != self.after.routines[index].code_bytes()
        };
        let changed = (0..program.routines.len()).filter(is_changed);
        let texts: Vec<_> = changed.map(|it| RoutineText::of(&source.text, &outline, it)).collect();
        for (text, result) in texts.iter().zip(assemble(program, &texts, llvm.assembler)?) {
            let routine = &program.routines[text.routine];
            let message = match result {
                Ok(bytes) if bytes == routine.code_bytes() || bytes == routine.modern_bytes() => {
                    continue;
                }
                Ok(bytes) => {
                    let same = bytes.iter().zip(routine.bytes).take_while(|(a, b)| a == b).count();
                    let address = routine.addresses.start + same as u64 / 4 * 4;
                    format!("its disassembly does not give its bytes at {address:#x} back")
                }
                Err(complaint) => complaint,
            };
            self.doubt(Some(text.routine), Ground::InexactDisassembly, message);
        }
        Ok(())
    }
}

/// Where each routine and each section starts.
fn layout(program: &LinkedProgram) -> Vec<u64> {
    let sections = program.sections.iter().map(|section| section.start);
    program.routines.iter().map(|routine| routine.addresses.start).chain(sections).collect()
}
