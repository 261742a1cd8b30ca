//! Writes a code object as a listing that a compiler might have written.
//!
//! Symbols are named by number, so that no name in the file can be taken for anything else.

use std::fmt::{Display, Write};

use super::alignment::{self, CACHE_LINE};
use super::counts::{self, DescriptorAllocation, ReservedSgprs};
use super::labels::RoutineLabels;
use super::links::{CodeLink, DistancePart};
use super::program::{Decoded, LinkedProgram, Routine, SymbolicAddress};
use crate::isa::Os;
use crate::listing::wave_size_note;
use crate::{Options, Outcome};

const ROUTINE: &str = "function_";
const SECTION: &str = "section_";
/// The symbol for address 0.
const IMAGE: &str = "image";
/// How far into a scalar instruction its literal lies.
const LITERAL_OFFSET: u64 = 4;

pub struct LiftedSource {
    pub text: String,
    /// For each line of its code, the line of the disassembly.
    lines: Vec<u32>,
}

#[derive(Clone, Copy)]
pub enum Purpose<'p> {
    /// The listing has what the compiler most likely meant: exact counts, and aligned loops.
    Optimizing,
    /// The listing has only what the hardware sees. It is to be compared with that of `original`,
    /// and so has these labels in each routine.
    Proving { original: &'p LinkedProgram<'p>, labels: &'p [RoutineLabels] },
}

/// The options for a lifted listing, which states its own target and has no loose end.
pub fn options_for(options: &Options) -> Options {
    Options { mcpu: None, wavefront_size: None, live_out: None, prefix: None, ..options.clone() }
}

pub fn routine_symbol(index: usize) -> String {
    format!("{ROUTINE}{index}")
}

/// The inverse of [`routine_symbol`].
pub fn routine_of(symbol: &str) -> Option<usize> {
    symbol.strip_prefix(ROUTINE)?.parse().ok()
}

/// The number of the first label in a line of the listing, if a branch may land there.
pub fn label_in(line: &str) -> Option<usize> {
    let (_, rest) = line.split_once(".L")?.1.split_once('_')?;
    rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
}

/// The address that a symbol of the listing stands for.
pub fn address_of(program: &LinkedProgram, symbol: &str) -> Option<u64> {
    if let Some(index) = symbol.strip_prefix(SECTION) {
        return Some(program.sections.get(index.parse::<usize>().ok()?)?.start);
    } else if symbol == IMAGE {
        return Some(0);
    }
    Some(program.routines.get(routine_of(symbol)?)?.addresses.start)
}

impl LiftedSource {
    pub fn of(program: &LinkedProgram, purpose: Purpose) -> LiftedSource {
        let mut source = LiftedSource { text: String::new(), lines: Vec::new() };
        let system = match program.object.target.os {
            Os::Hsa => "amd-amdhsa",
            Os::Pal => "amd-amdpal",
            Os::Mesa => "mesa-mesa3d",
            Os::Unknown => "unknown-unknown",
        };
        let target_id = &program.object.target_id;
        source.push(1, format_args!("\t.amdgcn_target \"amdgcn-{system}--{target_id}\""));
        for index in 0..program.routines.len() {
            source.routine(program, index, purpose);
        }
        source.descriptors(program, purpose);
        source
    }

    /// The line of the disassembly for one of the text.
    pub fn disassembly_line(&self, line: u32) -> Option<u32> {
        self.lines.get((line as usize).checked_sub(1)?).copied()
    }

    /// A reason may open with the line that it is about.
    pub fn renumbered(&self, reason: &str) -> String {
        let renumber = || {
            let (line, rest) = reason.strip_prefix("line ")?.split_once(':')?;
            Some(format!("line {}:{rest}", self.disassembly_line(line.parse().ok()?)?))
        };
        renumber().unwrap_or_else(|| reason.to_owned())
    }

    /// Has an outcome speak of the lines of the disassembly.
    pub fn renumber(&self, outcome: &mut Outcome) {
        outcome.reason = outcome.reason.as_deref().map(|reason| self.renumbered(reason));
        for rewrite in &mut outcome.rewrites {
            rewrite.line = self.disassembly_line(rewrite.line).unwrap_or(rewrite.line);
        }
    }

    fn push(&mut self, line: u32, text: impl Display) {
        let _ = writeln!(self.text, "{text}");
        self.lines.push(line);
    }

    fn routine(&mut self, program: &LinkedProgram, index: usize, purpose: Purpose) {
        let (routine, symbol) = (&program.routines[index], routine_symbol(index));
        let (labels, alignments) = match purpose {
            Purpose::Optimizing => (&RoutineLabels::of(routine), alignment::of_loops(routine)),
            Purpose::Proving { original, labels } => {
                let (original, labels) = (&original.routines[index], &labels[index]);
                (labels, alignment::never_run(original, routine, labels))
            }
        };
        let bases = long_branch_bases(routine);
        let operands = OperandWriter { program, index, labels, bases: &bases };

        self.push(routine.line, format_args!("\t.type {symbol},@function"));
        self.push(routine.line, wave_size_note(routine.target.lanes));
        self.push(routine.line, format_args!("{symbol}:"));
        let mut alignments = alignments.into_iter().peekable();
        let mut places = labels.places.iter().enumerate().peekable();
        for (at, decoded) in routine.code.iter().enumerate() {
            while let Some((label, _)) = places.next_if(|&(_, &place)| place == at) {
                if alignments.next_if(|alignment| alignment.label == label).is_some() {
                    self.push(decoded.line, format_args!("\t.balign {CACHE_LINE}"));
                }
                self.push(decoded.line, format_args!("{}:", operands.label(label)));
            }
            if alignments.peek().is_some_and(|alignment| alignment.padding.contains(&at)) {
                continue;
            }
            match operands.linked(at, decoded) {
                Some(operand) => {
                    let start = decoded.before_last_operand();
                    self.push(decoded.line, format_args!("\t{start}{operand}"));
                }
                None => self.push(decoded.line, format_args!("\t{}", decoded.text)),
            }
            if bases.binary_search(&at).is_ok() {
                self.push(decoded.line, format_args!("{}:", operands.base_label(at)));
            }
        }
        let last_line = routine.code.last().map_or(routine.line, |last| last.line);
        for (label, _) in places {
            self.push(last_line, format_args!("{}:", operands.label(label)));
        }
        self.push(last_line, format_args!("\t.size {symbol}, .-{symbol}"));
    }

    fn descriptors(&mut self, program: &LinkedProgram, purpose: Purpose) {
        let mut metadata = String::new();
        self.text.push_str("\t.rodata\n");
        for (index, routine) in program.routines.iter().enumerate() {
            let Some(kernel) = &routine.kernel else { continue };
            let allocation = match purpose {
                Purpose::Optimizing => DescriptorAllocation::requested(
                    routine,
                    kernel,
                    ReservedSgprs::of(program, routine),
                ),
                Purpose::Proving { original, .. } => {
                    let earlier = &original.routines[index];
                    let reserved = ReservedSgprs::of(original, earlier);
                    let granted = DescriptorAllocation::granted(routine, kernel, reserved);
                    match &earlier.kernel {
                        Some(it) => granted.risen_from(
                            &DescriptorAllocation::granted(earlier, it, reserved),
                            routine,
                        ),
                        None => granted,
                    }
                }
            };
            counts::write_descriptor(&mut self.text, &routine_symbol(index), kernel, &allocation);
            counts::write_metadata(&mut metadata, &routine_symbol(index), kernel);
        }
        let (opening, closing) = (".amdgpu_metadata\n---", "...\n\t.end_amdgpu_metadata");
        let _ = writeln!(self.text, "\t{opening}\namdhsa.kernels:\n{metadata}{closing}");
    }
}

/// The instructions from whose end a long branch counts, in order.
fn long_branch_bases(routine: &Routine) -> Vec<usize> {
    let base = |decoded: &Decoded| match decoded.link {
        Some(CodeLink::LongBranch { base, .. }) => Some(base),
        _ => None,
    };
    let mut bases: Vec<_> = routine.code.iter().filter_map(base).collect();
    bases.dedup();
    bases
}

/// Spells the distances of one routine.
struct OperandWriter<'w, 'a> {
    program: &'w LinkedProgram<'a>,
    index: usize,
    labels: &'w RoutineLabels,
    bases: &'w [usize],
}

impl OperandWriter<'_, '_> {
    fn label(&self, label: usize) -> String {
        format!(".L{}_{label}", self.index)
    }

    fn base_label(&self, base: usize) -> String {
        format!(".L{}_pc{}", self.index, self.bases.partition_point(|&other| other < base))
    }

    /// The last operand of the instruction at `at`, if it has a link.
    fn linked(&self, at: usize, decoded: &Decoded) -> Option<String> {
        Some(match decoded.link? {
            CodeLink::Branch { .. } => self.label(self.labels.of_branch[&at]),
            CodeLink::LongBranch { base, part, .. } => {
                let (landing, base) =
                    (self.label(self.labels.of_branch[&at]), self.base_label(base));
                match part {
                    DistancePart::Low => format!("({landing}-{base})&4294967295"),
                    DistancePart::High => format!("({landing}-{base})>>32"),
                    DistancePart::Whole => format!("{landing}-{base}"),
                }
            }
            CodeLink::Address { address, origin, part } => {
                let (symbol, offset) = match self.program.symbolic(address) {
                    SymbolicAddress::Routine(index) => (routine_symbol(index), 0),
                    SymbolicAddress::InSection { section, offset } => {
                        (format!("{SECTION}{section}"), offset)
                    }
                    SymbolicAddress::Absolute(address) => (IMAGE.to_owned(), address),
                };
                let relocation = match part {
                    DistancePart::Low => "rel32@lo",
                    DistancePart::High => "rel32@hi",
                    DistancePart::Whole => "rel64",
                };
                // A relocation counts from the literal, and the program counter lies before that.
                let lead = decoded.addresses.start + LITERAL_OFFSET - origin;
                format!("{symbol}@{relocation}{:+}", offset.wrapping_add(lead) as i64)
            }
        })
    }
}
