//! Turns functions of a lifted listing into bytes with the user's `llvm-mc`, each for the address
//! that it has in its code object.

use std::fmt::Write as _;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Output};

use object::{Object, ObjectSection, ObjectSymbol};
use rustc_hash::FxHashMap;

use super::program::LinkedProgram;
use super::source::{address_of, routine_of, routine_symbol};
use crate::asm::text::count_lines;
use crate::listing::outline::Outline;
use crate::object::ObjectFault;
use crate::object::elf::CodeObject;
use crate::object::relocations::relocations;

// The relocations that a lifted listing has.
const R_AMDGPU_REL64: u32 = 5;
const R_AMDGPU_REL32_LO: u32 = 10;
const R_AMDGPU_REL32_HI: u32 = 11;

/// No alignment within a function is to more bytes.
const MAX_ALIGNMENT: u64 = 256;

/// The text of one of [`LinkedProgram::routines`], from its label on.
#[derive(Clone, Copy)]
pub struct RoutineText<'t> {
    pub routine: usize,
    pub text: &'t str,
}

impl<'t> RoutineText<'t> {
    pub fn of(listing: &'t str, outline: &Outline, routine: usize) -> RoutineText<'t> {
        RoutineText { routine, text: &listing[outline.pieces[routine].span.clone()] }
    }
}

/// The bytes of a function, or what the assembler has against it.
pub type Assembled = Result<Vec<u8>, String>;

/// One result for each text.
pub fn assemble(
    program: &LinkedProgram,
    texts: &[RoutineText],
    assembler: &Path,
) -> Result<Vec<Assembled>, ObjectFault> {
    let mut results = FxHashMap::default();
    for lanes in [32, 64] {
        let has_lanes = |text: &&RoutineText| program.routines[text.routine].target.lanes == lanes;
        let mut pending: Vec<_> = texts.iter().filter(has_lanes).copied().collect();
        // A run that fails gives no bytes at all, so it is repeated without the functions at fault.
        while !pending.is_empty() {
            let batch = AssemblerRun { program, assembler, lanes, texts: &pending };
            results.extend(batch.results()?);
            pending.retain(|text| !results.contains_key(&text.routine));
        }
    }
    Ok(texts.iter().filter_map(|text| results.remove(&text.routine)).collect())
}

struct AssemblerRun<'r, 'a> {
    program: &'r LinkedProgram<'a>,
    assembler: &'r Path,
    lanes: u8,
    texts: &'r [RoutineText<'r>],
}

impl AssemblerRun<'_, '_> {
    /// By routine, the bytes of all, or else the complaints about at least one.
    fn results(&self) -> Result<FxHashMap<usize, Assembled>, ObjectFault> {
        let (source, last_lines) = self.source();
        let name = self.assembler.display();
        let done = (self.run(&source))
            .map_err(|error| ObjectFault::NoTool(format!("cannot run {name}: {error}")))?;
        let said = String::from_utf8_lossy(&done.stderr);
        let failure = |why: &str| {
            let target = &self.program.object.target_id;
            ObjectFault::Unsupported(format!("{name} cannot assemble for {target}: {why}"))
        };
        // An LLVM that is older than the processor only warns.
        if said.contains("not a recognized processor") {
            return Err(failure("it does not know the processor"));
        } else if done.status.success() {
            return self.linked(&done.stdout).ok_or_else(|| failure("its output cannot be read"));
        }
        let complaint = |line: &str| {
            let (place, message) = line.strip_prefix("<stdin>:")?.split_once(": error: ")?;
            let line: u32 = place.split(':').next()?.parse().ok()?;
            let text = self.texts.get(last_lines.partition_point(|&last| last < line))?;
            Some((text.routine, Err(format!("{name} cannot assemble it: {message}"))))
        };
        let complaints: FxHashMap<_, _> = said.lines().filter_map(complaint).collect();
        if complaints.is_empty() {
            return Err(failure(said.lines().next().unwrap_or("it failed")));
        }
        Ok(complaints)
    }

    /// The assembler's input, and the last line of each text in it.
    fn source(&self) -> (String, Vec<u32>) {
        let (mut source, mut last_lines, mut lines) = (String::new(), Vec::new(), 0);
        for RoutineText { routine, text } in self.texts {
            let (symbol, start) = (routine_symbol(*routine), source.len());
            let offset = self.program.routines[*routine].addresses.start % MAX_ALIGNMENT;
            // A global symbol is left to a relocation, even where it is defined here.
            let _ = writeln!(source, ".balign {MAX_ALIGNMENT}\n.skip {offset}\n.globl {symbol}");
            let _ = writeln!(source, "{text}\n.size {symbol}, .-{symbol}");
            lines += count_lines(&source.as_bytes()[start..]);
            last_lines.push(lines);
        }
        (source, last_lines)
    }

    fn run(&self, source: &str) -> std::io::Result<Output> {
        let mut input = tempfile::tempfile()?;
        input.write_all(source.as_bytes())?;
        input.rewind()?;
        let target = self.program.object.target;
        let mut command = Command::new(self.assembler);
        command.args(["-triple=amdgcn-amd-amdhsa", "-filetype=obj", "-o", "-"]);
        command.arg(format!("-mcpu={}", target.name));
        if target.has_both_wave_sizes() {
            command.arg(format!("-mattr=+wavefrontsize{}", self.lanes));
        }
        command.stdin(input).output()
    }

    /// Takes each function out of the assembler's output, and fills in its distances.
    fn linked(&self, output: &[u8]) -> Option<FxHashMap<usize, Assembled>> {
        let object = CodeObject::parse(output).ok()?;
        let section = object.code_sections().next()?;
        let (code, base) = (section.data().ok()?, object.start_of(&section));
        let relocations = relocations(&object);
        let mut results = FxHashMap::default();
        for symbol in object.file.symbols().filter(|symbol| !symbol.is_undefined()) {
            let Some(routine) = routine_of(symbol.name().ok()?) else { continue };
            let start = usize::try_from(symbol.address()).ok()?;
            let mut bytes =
                code.get(start..)?.get(..usize::try_from(symbol.size()).ok()?)?.to_vec();
            let own = base + symbol.address()..base + symbol.address() + symbol.size();
            let first = relocations.partition_point(|it| it.place < own.start);
            for relocation in relocations[first..].iter().take_while(|it| it.place < own.end) {
                let offset = relocation.place - own.start;
                let place = self.program.routines.get(routine)?.addresses.start + offset;
                let goal = address_of(self.program, relocation.symbol)?;
                let distance = goal.wrapping_add_signed(relocation.addend).wrapping_sub(place);
                let distance = distance.to_le_bytes();
                let field = match relocation.kind {
                    R_AMDGPU_REL32_LO => &distance[..4],
                    R_AMDGPU_REL32_HI => &distance[4..],
                    R_AMDGPU_REL64 => &distance[..],
                    _ => return None,
                };
                bytes.get_mut(offset as usize..)?.get_mut(..field.len())?.copy_from_slice(field);
            }
            results.insert(routine, Ok(bytes));
        }
        self.texts.iter().all(|text| results.contains_key(&text.routine)).then_some(results)
    }
}
