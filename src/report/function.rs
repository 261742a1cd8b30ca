//! One function of a listing, parsed and ready to measure.

use rustc_hash::FxHashSet;

use super::live::LanePaths;
use crate::cfg::{Flow, LoopForest};
use crate::isa::{Access, Class, Inst, Mods, Operand, Reg, RegSet, Target, Type, Value};
use crate::listing::{Function, InlineStack, Listing};
use crate::{Error, Options};

/// How the reader of excerpts marks what it cannot read.
const UNREAD: &str = ";;#UNKNOWN ";
/// The most registers that are looked for in an unknown instruction.
const MAX_GUESSED: usize = 16;
/// The most registers in one operand.
pub const MAX_TUPLE: usize = 32;

pub struct ParsedFunction<'a> {
    listing: &'a Listing<'a>,
    pub function: &'a Function,
    pub target: Target,
    /// With inline assembly taken apart, and the registers of unknown code as its operands.
    pub insts: Vec<Inst>,
    labels: Vec<String>,
    /// Those that no code goes to, and that are not among the instructions.
    unused_labels: FxHashSet<String>,
    pub flow: Flow,
    pub loops: LoopForest,
    pub paths: LanePaths,
    /// What the user says is live where the text runs out.
    pub live_out: Option<RegSet>,
    /// How to expand its macros, if it still has any.
    pub unexpanded: Option<String>,
}

impl<'a> ParsedFunction<'a> {
    pub fn new(
        listing: &'a Listing<'a>,
        function: &'a Function,
        options: &Options,
    ) -> Result<ParsedFunction<'a>, Error> {
        let target = function.target;
        let body = listing.opened_body(function)?;
        let mut insts = body.insts;
        for inst in insts.iter_mut().filter(|inst| inst.class() == Class::Unknown) {
            let words = inst.modifiers().split([' ', ',']);
            inst.operands =
                words.filter_map(|word| read_of(word, target)).take(MAX_GUESSED).collect();
        }
        let mut unused_labels = FxHashSet::from_iter(body.all_labels);
        body.labels.iter().for_each(|label| _ = unused_labels.remove(label));
        let flow = Flow::new(&insts);
        let loops = LoopForest::new(&flow);
        let live_out = options.live_out.as_deref().map(|list| registers(list, target));
        Ok(ParsedFunction {
            listing,
            function,
            target,
            paths: LanePaths::new(&insts, &flow, &loops),
            insts,
            labels: body.labels,
            unused_labels,
            flow,
            loops,
            live_out: live_out.transpose()?,
            unexpanded: if body.is_unexpanded { body.unsupported } else { None },
        })
    }

    /// Whether a disassembler wrote it, which knows only what the encodings hold.
    pub fn is_disassembly(&self) -> bool {
        self.listing.read_only.is_some()
    }

    /// Where in the source an instruction comes from, if debug information says.
    pub fn source(&self, at: usize) -> Option<InlineStack> {
        self.listing.source(self.function, self.insts[at].line)
    }

    /// Whether it is a label that another version has too, but does not use.
    pub fn is_label_unused_in(&self, at: usize, other: &ParsedFunction) -> bool {
        let label = self.insts[at].label.filter(|_| self.insts[at].class() == Class::Label);
        label.is_some_and(|label| other.unused_labels.contains(&self.labels[label.0 as usize]))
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

fn registers(list: &str, target: Target) -> Result<RegSet, Error> {
    let listed = crate::asm::parse_registers(list, target)?;
    Ok(listed.scalar.iter().chain(listed.vector).collect())
}

/// An unknown instruction is taken to read each register that it names.
fn read_of(word: &str, target: Target) -> Option<Operand> {
    let units = registers(word.trim_matches(['-', '|']), target).ok()?;
    if units.len() > MAX_TUPLE {
        return None;
    }
    let value = Value::Reg(Reg::new(units.iter().next()?, units.len() as u8));
    Some(Operand { value, access: Access::Read, ty: Type::Registers, mods: Mods::empty() })
}
