//! Pins the functions that may be entered anywhere but at their start, or that the loader edits.
//!
//! An address of code can come only from the program counter, a symbol, a relocation or a kernel
//! descriptor. One that is the start of a function is trusted to be called as it is.

use object::{Object, ObjectSymbol, SymbolKind};
use rustc_hash::FxHashSet;

use super::counts::Kernel;
use super::links::{CodeLink, Departure};
use super::program::{LinkedProgram, Routine, SymbolicAddress};
use crate::asm::text::quoted;
use crate::isa::{Class, Reg};
use crate::object::elf::is_label;

pub fn pin_entered(program: &mut LinkedProgram, departures: Vec<Departure>) {
    let mut pins = Pins { program, found: Vec::new() };
    pins.by_relocations();
    pins.by_code(departures);
    pins.by_symbols();
    pins.by_descriptors();
    pins.by_jump_tables();
    for Pin { routine, reason } in pins.found {
        program.routines[routine].pin(reason);
    }
}

struct Pin {
    routine: usize,
    reason: String,
}

struct Pins<'p, 'a> {
    program: &'p LinkedProgram<'a>,
    found: Vec<Pin>,
}

impl Pins<'_, '_> {
    /// Pins the function that holds the address.
    fn at(&mut self, address: u64, reason: impl FnOnce() -> String) {
        if let Some(routine) = self.program.routine_at(address) {
            self.found.push(Pin { routine, reason: reason() });
        }
    }

    /// The same, unless the address is the function's start.
    fn inside(&mut self, address: u64, reason: impl FnOnce() -> String) {
        if !matches!(self.program.symbolic(address), SymbolicAddress::Routine(_)) {
            self.at(address, reason);
        }
    }

    fn by_code(&mut self, departures: Vec<Departure>) {
        let mut computed_jump = None;
        for departure in departures {
            match departure {
                Departure::Reference { address, line } => {
                    self.inside(address, || format!("line {line} takes an address inside it"));
                }
                Departure::Branch { address, line } => {
                    self.at(address, || format!("line {line} branches into it"));
                }
                Departure::Anywhere { line } => computed_jump = computed_jump.or(Some(line)),
            }
        }
        let routines = &self.program.routines;
        for (index, routine) in routines.iter().enumerate() {
            // Any other function expects nothing of the registers that it starts with.
            if routine.kernel.is_some() && index > 0 && routines[index - 1].may_run_into_next() {
                let reason = "the code before it may run on into it".to_owned();
                self.found.push(Pin { routine: index, reason });
            }
            if let Some(line) = computed_jump {
                let reason = format!("line {line} computes an address, which may lie inside it");
                self.found.push(Pin { routine: index, reason });
            }
        }
    }

    /// A local label can be reached only by the other ways.
    fn by_symbols(&mut self) {
        let object = &self.program.object;
        for symbol in object.file.symbols().chain(object.file.dynamic_symbols()) {
            if let Some(address) = object.address_of(&symbol)
                && symbol.kind() != SymbolKind::Section
                && !is_label(&symbol)
            {
                let name = || quoted(symbol.name().unwrap_or_default());
                self.inside(address, || format!("the symbol {} lies inside it", name()));
            }
        }
    }

    fn by_relocations(&mut self) {
        let object = &self.program.object;
        let cure = if object.is_linked() { "" } else { ": link it first" };
        let kernels = self.program.routines.iter().filter_map(|routine| routine.kernel.as_ref());
        let entry_fields: FxHashSet<_> = kernels.map(Kernel::entry_field).collect();
        for relocation in &self.program.relocations {
            self.at(relocation.place, || format!("it has a relocation{cure}"));
            if let Some(address) = relocation.address
                && !entry_fields.contains(&relocation.place)
            {
                self.inside(address, || format!("a relocation points inside it{cure}"));
            }
        }
    }

    fn by_descriptors(&mut self) {
        for (index, routine) in self.program.routines.iter().enumerate() {
            let Some(kernel) = &routine.kernel else { continue };
            let entry = kernel.entry(&self.program.relocations);
            if entry != Some(routine.addresses.start) {
                let reason = || format!("the descriptor of {} points elsewhere", routine.name);
                self.found.push(Pin { routine: index, reason: reason() });
                entry.into_iter().for_each(|entry| self.at(entry, reason));
            }
        }
    }

    /// A table in data may hold distances to the function's own code, and nothing marks those.
    fn by_jump_tables(&mut self) {
        let program = self.program;
        for (index, routine) in program.routines.iter().enumerate() {
            let takes_data = routine.code.iter().any(|decoded| match decoded.link {
                Some(CodeLink::Address { address, .. }) => program.routine_at(address).is_none(),
                _ => false,
            });
            if takes_data && let Some(line) = routine.indirect_jump() {
                let reason = format!("line {line}: it may jump through a table");
                self.found.push(Pin { routine: index, reason });
            }
        }
    }
}

impl Routine<'_> {
    /// A compiler may end a function with a call that does not return, or with a trap.
    fn may_run_into_next(&self) -> bool {
        let last = self.code.iter().rev().find(|it| it.inst.class() != Class::Padding);
        self.runs_on()
            && last.is_some_and(|it| !matches!(it.inst.class(), Class::Call | Class::Trap))
    }

    /// The line of a jump that is neither a long branch nor through the return address.
    fn indirect_jump(&self) -> Option<u32> {
        let mut is_long_branch = false;
        for decoded in &self.code {
            is_long_branch |= matches!(decoded.link, Some(CodeLink::LongBranch { .. }));
            if decoded.inst.class() != Class::Jump {
                continue;
            }
            let through = decoded.inst.operands.first().and_then(|operand| operand.reg());
            let is_return = self.kernel.is_none() && through == Some(Reg::LINK);
            if !is_long_branch && !is_return {
                return Some(decoded.line);
            }
            is_long_branch = false;
        }
        None
    }
}
