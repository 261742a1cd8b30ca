//! One function of a listing, parsed and ready to measure.

use glob::Pattern;

use super::live::{Loops, Paths};
use crate::isa::{Access, Class, Flow, Inst, Mods, Operand, Reg, Registers, Target, Type, Value};
use crate::listing::{Function, Listing};
use crate::{Error, Options};

/// How the reader of excerpts marks what it cannot read.
const UNREAD: &str = ";;#UNKNOWN ";
/// The most registers that are looked for in an unknown instruction.
const MAX_GUESSED: usize = 16;

pub struct Code<'a> {
    listing: &'a Listing<'a>,
    pub function: &'a Function,
    pub target: Target,
    pub insts: Vec<Inst>,
    labels: Vec<String>,
    pub loops: Loops,
    pub paths: Paths,
    /// What the user says is live where the text runs out.
    pub live_out: Option<Registers>,
    /// How to expand its macros, if it has any.
    pub unexpanded: Option<String>,
}

impl<'a> Code<'a> {
    pub fn new(
        listing: &'a Listing<'a>,
        function: &'a Function,
        options: &Options,
    ) -> Result<Code<'a>, Error> {
        let target = function.target;
        let crate::listing::Body { mut insts, labels, unsupported, is_unexpanded, .. } =
            listing.body(function)?;
        if insts.iter().any(|inst| inline_assembly(inst).is_some()) {
            insts = with_inline_assembly_parsed(insts, target);
        }
        for inst in insts.iter_mut().filter(|inst| inst.class() == Class::Unknown) {
            inst.operands = inst
                .modifiers()
                .split([' ', ','])
                .filter_map(|word| read_of(word, target))
                .take(MAX_GUESSED)
                .collect();
        }
        let unexpanded = if is_unexpanded { unsupported } else { None };
        let flow = Flow::new(&insts);
        let loops = Loops::new(&flow);
        let paths = Paths::new(&insts, &flow, &loops);
        let live_out = options
            .live_out
            .as_deref()
            .map(|list| crate::asm::parse_registers(list, target))
            .transpose()?;
        Ok(Code { listing, function, target, insts, labels, loops, paths, live_out, unexpanded })
    }

    /// `file:line` of the source of an instruction, by `.loc`.
    pub fn source(&self, at: usize) -> Option<String> {
        let location = self.listing.location(self.function, self.insts[at].line)?;
        Some(format!("{}:{}", location.file, location.line))
    }

    /// An instruction or label as a report shows it, whatever the dialect of the listing.
    pub fn text(&self, at: usize) -> String {
        let inst = &self.insts[at];
        match (inst.class(), inst.label) {
            (Class::Label, Some(label)) => format!("{}:", self.labels[label.0 as usize]),
            _ if crate::listing::is_gap(inst) => "(lines left out)".into(),
            (Class::Unknown, _) => inst.modifiers().trim_start_matches(UNREAD).into(),
            _ => crate::asm::print_inst(inst, self.target),
        }
    }
}

/// An unknown instruction is taken to read each register that it names.
fn read_of(word: &str, target: Target) -> Option<Operand> {
    let listed = crate::asm::parse_registers(word.trim_matches(['-', '|']), target).ok()?;
    let mut units = listed.scalar.iter().chain(listed.vector);
    let reg =
        Reg::new(units.next()?, u8::try_from(units.count() + 1).ok().filter(|&count| count <= 32)?);
    Some(Operand {
        value: Value::Reg(reg),
        access: Access::Read,
        ty: Type::Registers,
        mods: Mods::empty(),
    })
}

/// The statements of a block of inline assembly, which the parser gives as one unknown instruction.
fn inline_assembly(inst: &Inst) -> Option<impl Iterator<Item = &str>> {
    let is_block =
        inst.class() == Class::Unknown && inst.modifiers().to_ascii_uppercase().contains("#ASM");
    is_block.then(|| inst.modifiers().split(" ; ").skip(1))
}

/// The optimizer leaves inline assembly alone, but its registers count like any others.
fn with_inline_assembly_parsed(insts: Vec<Inst>, target: Target) -> Vec<Inst> {
    let mut parsed = Vec::with_capacity(insts.len());
    for block in insts {
        let Some(statements) = inline_assembly(&block).map(Vec::from_iter) else {
            parsed.push(block);
            continue;
        };
        for (line, statement) in (block.line + 1..).zip(statements) {
            // Its labels are not known, so neither is where its branches go.
            let stays = |inst: &Inst| {
                !matches!(inst.class(), Class::Branch | Class::CondBranch | Class::Jump)
            };
            let inst = crate::asm::parse_inst(statement, target, 0).ok().filter(stays);
            parsed.push(Inst { line, ..inst.unwrap_or_else(|| Inst::unknown(statement)) });
        }
    }
    parsed
}

/// A function's name as its author wrote it.
pub fn demangle(name: &str) -> String {
    // Without the prefix, a name such as `f` would be read as the type `float`.
    let symbol = name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(name).ok()).flatten();
    symbol.and_then(|symbol| symbol.demangle().ok()).unwrap_or_else(|| name.to_owned())
}

/// The functions whose name, mangled or not, matches the pattern.
pub fn selected<'a>(listing: &'a Listing, pattern: Option<&Pattern>) -> Vec<&'a Function> {
    let matches = |pattern: &Pattern, name: &str| {
        let plain = demangle(name);
        let bare = plain.split('(').next().unwrap_or(name);
        [name, &plain, bare].iter().any(|name| pattern.matches(name))
    };
    listing
        .functions
        .iter()
        .filter(|function| pattern.is_none_or(|it| matches(it, &function.name)))
        .collect()
}
