//! One function of a listing, parsed and ready to measure.

use glob::Pattern;

use super::live::{Loops, Paths};
use crate::isa::{Class, Flow, Inst, Registers, Target};
use crate::syntax::{self, Function, Listing};
use crate::{Error, Options};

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
}

impl<'a> Code<'a> {
    pub fn new(listing: &'a Listing<'a>, function: &'a Function, options: &Options) -> Result<Code<'a>, Error> {
        let target = function.target;
        let syntax::Body { mut insts, labels, .. } = listing.body(function)?;
        if insts.iter().any(|inst| inline_assembly(inst).is_some()) {
            insts = with_inline_assembly_parsed(insts, target);
        }
        let flow = Flow::new(&insts);
        let loops = Loops::new(&flow);
        let paths = Paths::new(&insts, &flow, &loops);
        let live_out = options.live_out.as_deref().map(|list| syntax::parse_registers(list, target)).transpose()?;
        Ok(Code { listing, function, target, insts, labels, loops, paths, live_out })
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
            _ => syntax::print_inst(inst, self.target),
        }
    }
}

/// The statements of a block of inline assembly, which the parser gives as one unknown instruction.
fn inline_assembly(inst: &Inst) -> Option<impl Iterator<Item = &str>> {
    let is_block = inst.class() == Class::Unknown && inst.modifiers().to_ascii_uppercase().contains("#ASM");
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
            let stays = |inst: &Inst| !matches!(inst.class(), Class::Branch | Class::CondBranch | Class::Jump);
            let inst = syntax::parse_inst(statement, target, 0).ok().filter(stays);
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
    listing.functions.iter().filter(|function| pattern.is_none_or(|it| matches(it, &function.name))).collect()
}
