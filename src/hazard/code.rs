//! A function as the hazard rules see it.

use std::sync::LazyLock;

use petgraph::Direction::Incoming;

use super::context::Context;
use crate::cfg::{BlockId, Code, InstId, Place};
use crate::isa::{Generation, Inst, Opcode, Operand, Reg, Traits, UnitSet};

/// An instruction where it stands, or the end of the text.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    /// `None` for the end of the text.
    pub id: Option<InstId>,
    pub traits: Traits,
    pub inst: &'a Inst,
}

impl Step<'_> {
    /// Where the text runs out, unseen code follows as it does after a jump.
    pub fn end_of_text() -> Step<'static> {
        static NOTHING: LazyLock<Inst> = LazyLock::new(|| Inst::bare(Opcode::label()));
        Step { id: None, traits: Traits::LEAVES | Traits::ENDS_BLOCK, inst: &NOTHING }
    }

    /// An instruction that is not in the code.
    pub fn unplaced(inst: &Inst) -> Step<'_> {
        Step { id: None, traits: inst.traits(), inst }
    }

    /// Whether it has one of these traits.
    pub fn is(self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    /// Whether control may leave the function here for good.
    pub fn is_exit(self) -> bool {
        self.traits.contains(Traits::LEAVES | Traits::ENDS_BLOCK)
    }
}

#[derive(Clone, Copy)]
pub(super) struct HazardCode<'a> {
    pub code: &'a Code<'a>,
    /// By id.
    pub traits: &'a [Traits],
    pub context: &'a Context,
}

/// Of code that has not been edited.
pub(super) fn traits_by_id(insts: &[Inst]) -> Vec<Traits> {
    insts.iter().map(Inst::traits).collect()
}

impl<'a> HazardCode<'a> {
    pub fn new(code: &'a Code<'a>, traits: &'a [Traits], context: &'a Context) -> HazardCode<'a> {
        HazardCode { code, traits, context }
    }

    pub fn generation(self) -> Generation {
        self.context.generation()
    }

    pub fn traits_of(self, id: InstId) -> Traits {
        self.traits[id.index()]
    }

    pub fn step(self, id: InstId) -> Step<'a> {
        Step { id: Some(id), traits: self.traits_of(id), inst: self.code.inst(id) }
    }

    /// Unreachable ones too: a kernel may have a second entry.
    pub fn predecessors(self, block: BlockId) -> impl Iterator<Item = BlockId> + use<'a> {
        self.code.flow.graph.neighbors_directed(block, Incoming)
    }

    /// The text from a place on, whatever the branches do.
    pub fn text_below(self, place: Place) -> impl Iterator<Item = InstId> + use<'a> {
        let code = self.code;
        let first_after = move |block: BlockId| {
            (block.index() + 1..code.flow.len()).find_map(|later| code.first(BlockId::new(later)))
        };
        let first = match place {
            Place::Before(id) => Some(id),
            Place::End(block) => first_after(block),
        };
        std::iter::successors(first, move |&id| {
            code.next(id).or_else(|| first_after(code.block(id)))
        })
    }

    /// The text before a place, the nearest first.
    pub fn text_above(self, place: Place) -> impl Iterator<Item = InstId> + use<'a> {
        let code = self.code;
        let last_before = move |block: BlockId| {
            (0..block.index()).rev().find_map(|earlier| code.last(BlockId::new(earlier)))
        };
        let nearest = code.above(place).or_else(|| last_before(code.block_at(place)));
        std::iter::successors(nearest, move |&id| {
            code.previous(id).or_else(|| last_before(code.block(id)))
        })
    }
}

pub(super) fn union(traits: &[Traits]) -> Traits {
    traits.iter().fold(Traits::empty(), |all, &traits| all | traits)
}

pub(super) fn vector_of(operand: &Operand) -> Option<Reg> {
    operand.reg().filter(|reg| !reg.is_scalar())
}

pub(super) fn vector_reads(inst: &Inst) -> impl Iterator<Item = Reg> {
    inst.operands.iter().filter(|operand| operand.is_read()).filter_map(vector_of)
}

pub(super) fn vector_writes(inst: &Inst) -> impl Iterator<Item = Reg> {
    inst.operands.iter().filter(|operand| operand.is_written()).filter_map(vector_of)
}

/// The scalar units among the operands that `chosen` picks.
pub(super) fn scalars(inst: &Inst, chosen: impl Fn(&Operand) -> bool) -> UnitSet {
    let regs = inst.operands.iter().filter(|operand| chosen(operand)).filter_map(Operand::reg);
    regs.fold(UnitSet::EMPTY, |units, reg| units | reg.set())
}
