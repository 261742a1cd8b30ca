//! A function as the hazard rules see it.

use super::kind::Kind;
use super::matrix::passes;
use crate::isa::{Flow, Generation, Inst, Operand, Reg, Target, UnitSet};

pub(super) const CHUNK: usize = 8;

/// What ran just before the first instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Entry {
    /// Nothing.
    Launch,
    Call,
    /// Anything: this is a shader part or a fragment.
    Fallthrough,
}

pub(super) struct Code<'a> {
    pub target: Target,
    pub entry: Entry,
    pub insts: &'a [&'a Inst],
    pub flow: &'a Flow,
    /// One for each instruction, and one for the end of the text.
    pub kinds: Vec<Kind>,
    /// The union of each [`CHUNK`] of `kinds`, and one more, so that a search can stride over most
    /// code.
    chunks: Vec<Kind>,
    present: Kind,
    /// The most passes that an MFMA here takes.
    pub passes: u8,
}

impl<'a> Code<'a> {
    pub fn new(target: Target, kernel: bool, insts: &'a [&'a Inst], flow: &'a Flow) -> Code<'a> {
        let mut kinds = Vec::with_capacity(insts.len() + 1);
        kinds.extend(insts.iter().map(|inst| Kind::of(inst)));
        let mut present = union(&kinds);
        let opens_with_wait = kinds
            .iter()
            .find(|kind| !kind.contains(Kind::LABEL))
            .is_some_and(|kind| kind.contains(Kind::WAIT));
        let entry = if kernel {
            Entry::Launch
        } else if opens_with_wait
            || kinds.iter().any(|kind| kind.contains(Kind::LEAVES | Kind::ENDS_BLOCK))
        {
            Entry::Call
        } else {
            Entry::Fallthrough
        };
        kinds.push(Kind::LEAVES | Kind::ENDS_BLOCK);
        let chunks = kinds.chunks(CHUNK).map(union).chain([Kind::all()]).collect();
        if flow.rank(flow.last()).is_some() {
            present |= Kind::LEAVES;
        }
        let code = Code { target, entry, insts, flow, kinds, chunks, present, passes: 0 };
        let passes = code.each(Kind::MFMA).map(|at| passes(insts[at], target.generation)).max();
        Code { passes: passes.unwrap_or(0), ..code }
    }

    pub fn generation(&self) -> Generation {
        self.target.generation
    }

    /// Whether some instruction is of one of these kinds.
    pub fn has(&self, kinds: Kind) -> bool {
        self.present.intersects(kinds)
    }

    /// The index of each instruction of one of these kinds.
    pub fn each(&self, kinds: Kind) -> impl Iterator<Item = usize> {
        self.each_before(kinds, Kind::all())
    }

    /// The same, but it may leave out those that no instruction of the kinds `near` follows within
    /// [`CHUNK`].
    pub fn each_before(&self, kinds: Kind, near: Kind) -> impl Iterator<Item = usize> {
        let chunks =
            self.chunks.windows(2).take(if self.has(kinds) { usize::MAX } else { 0 }).enumerate();
        let chunks = chunks.filter(move |(_, pair)| {
            pair[0].intersects(kinds) && (pair[0] | pair[1]).intersects(near)
        });
        let places =
            chunks.flat_map(|(chunk, _)| chunk * CHUNK..self.insts.len().min((chunk + 1) * CHUNK));
        places.filter(move |&at| self.kinds[at].intersects(kinds))
    }
}

pub(super) fn union(kinds: &[Kind]) -> Kind {
    kinds.iter().fold(Kind::empty(), |all, &kind| all | kind)
}

/// The vector registers among some operands.
pub(super) fn vectors<'a>(
    operands: impl IntoIterator<Item = &'a Operand>,
) -> impl Iterator<Item = Reg> {
    operands.into_iter().filter_map(Operand::reg).filter(|reg| !reg.is_scalar())
}

pub(super) fn vector_reads(inst: &Inst) -> impl Iterator<Item = Reg> {
    vectors(inst.operands.iter().filter(|operand| operand.is_read()))
}

pub(super) fn vector_writes(inst: &Inst) -> impl Iterator<Item = Reg> {
    vectors(inst.operands.iter().filter(|operand| operand.is_written()))
}

/// The scalar units among the operands that `chosen` picks.
pub(super) fn scalars(inst: &Inst, chosen: impl Fn(&Operand) -> bool) -> UnitSet {
    let regs = inst.operands.iter().filter(|operand| chosen(operand)).filter_map(Operand::reg);
    regs.fold(UnitSet::EMPTY, |units, reg| units | reg.set())
}
