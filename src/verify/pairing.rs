//! Lays two versions of a function side by side.
//!
//! An *anchor* is an instruction that both have, in the same order: a label, a branch, an effect,
//! or anything whose meaning we do not know. If its inputs are equal so are its results, whatever
//! it does. The instructions between anchors are *loose*: each version runs its own.

use std::ops::RangeInclusive;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Refusal, Version};
use crate::algebra::{is_lanewise, is_pure};
use crate::asm::print_inst;
use crate::isa::{
    Class, Flow, Format, Inst, Lane, LaneMove, Marks, Operand, Target, Type, Unit, Value,
};

/// Indices are into the instructions of the earlier version (side 0) and the later (side 1).
#[derive(Clone, Copy)]
pub enum Step {
    Anchor([u32; 2]),
    Loose { side: u8, at: u32 },
}

pub struct Pairing<'a> {
    pub versions: [Version<'a>; 2],
    /// Between two anchors come the loose instructions of side 0, then those of side 1.
    pub steps: Vec<Step>,
    /// Over `steps`.
    pub flow: Flow,
    /// The lanes that loose instructions move values through.
    pub lanes: IndexSet<Lane, FxBuildHasher>,
    /// Whether any vector arithmetic is loose. If none is, the vector registers stay equal.
    pub tracks_vectors: bool,
}

/// Which vector instructions are loose. The fewer, the quicker the proof.
#[derive(Default)]
struct Freedom {
    lanes: IndexSet<Lane, FxBuildHasher>,
    lane_holders: FxHashSet<Unit>,
    arithmetic: bool,
}

impl Freedom {
    fn is_loose(&self, inst: &Inst, target: Target) -> bool {
        match inst.class() {
            Class::Padding | Class::Delay => !inst.marks.contains(Marks::FROZEN),
            Class::Scalar => is_pure(inst, target),
            Class::Vector if self.arithmetic && is_lanewise(inst) => !inst
                .operands
                .iter()
                .filter_map(Operand::reg)
                .any(|reg| self.lane_holders.contains(&reg.first)),
            Class::Vector => !self.lanes.is_empty() && LaneMove::of(inst, target).is_some(),
            _ => false,
        }
    }
}

impl<'a> Pairing<'a> {
    pub fn new(versions: [Version<'a>; 2]) -> Result<Pairing<'a>, Refusal> {
        let mut freedom = Freedom::default();
        let mut steps = interleave(versions, &freedom);
        if steps.is_err() {
            let moves = versions.iter().flat_map(|version| {
                version
                    .insts()
                    .iter()
                    .filter_map(|inst| LaneMove::of(inst, version.function.target))
            });
            freedom.lanes = moves.map(LaneMove::lane).collect();
            freedom.lane_holders = freedom.lanes.iter().map(|lane| lane.vgpr).collect();
            steps = interleave(versions, &freedom);
        }
        if steps.is_err() {
            freedom.arithmetic = true;
            steps = interleave(versions, &freedom);
        }
        let steps = steps.map_err(|at| mismatch(versions, at))?;
        let insts: Vec<&Inst> = (steps.iter())
            .map(|&step| match step {
                Step::Anchor([at, _]) => &versions[0].body.insts[at as usize],
                Step::Loose { side, at } => &versions[usize::from(side)].body.insts[at as usize],
            })
            .collect();
        Ok(Pairing {
            versions,
            flow: Flow::new(&insts),
            steps,
            lanes: freedom.lanes,
            tracks_vectors: freedom.arithmetic,
        })
    }

    pub fn inst(&self, side: usize, at: u32) -> &'a Inst {
        &self.versions[side].body.insts[at as usize]
    }

    pub fn target(&self, side: usize) -> Target {
        self.versions[side].function.target
    }

    /// For each later instruction and for the end, the earlier ones that it may stand for: itself
    /// if it is an anchor, else all from the last anchor up to the next.
    pub fn origins(&self) -> Vec<RangeInclusive<u32>> {
        let ends = self.versions.map(|version| version.insts().len() as u32);
        let mut origins = Vec::with_capacity(ends[1] as usize + 1);
        let mut start = 0;
        for &step in self.steps.iter().chain([&Step::Anchor(ends)]) {
            if let Step::Anchor([old, new]) = step {
                origins.resize(new as usize, start..=old);
                origins.push(old..=old);
                start = old + 1;
            }
        }
        origins
    }
}

/// The steps, or the first two anchors that do not match.
fn interleave(versions: [Version; 2], freedom: &Freedom) -> Result<Vec<Step>, [usize; 2]> {
    let mut steps = Vec::with_capacity(versions[0].insts().len() * 5 / 4);
    let mut next = [0, 0];
    loop {
        for (side, version) in versions.iter().enumerate() {
            while version
                .insts()
                .get(next[side])
                .is_some_and(|inst| freedom.is_loose(inst, version.function.target))
            {
                steps.push(Step::Loose { side: side as u8, at: next[side] as u32 });
                next[side] += 1;
            }
        }
        match [0, 1].map(|side| versions[side].insts().get(next[side])) {
            [None, None] => return Ok(steps),
            [Some(old), Some(new)] if matches(old, new) => {
                steps.push(Step::Anchor(next.map(|at| at as u32)))
            }
            _ => return Err(next),
        }
        next = next.map(|at| at + 1);
    }
}

fn mismatch(versions: [Version; 2], at: [usize; 2]) -> Refusal {
    let insts = [0, 1].map(|side| versions[side].insts().get(at[side]));
    let [old, new] = [0, 1].map(|side| match insts[side] {
        None => "the end".to_owned(),
        Some(inst) if inst.class() == Class::Label => "a label".to_owned(),
        Some(inst) => format!("`{}`", print_inst(inst, versions[side].function.target)),
    });
    let lines = [0, 1].map(|side| versions[side].line(at[side]));
    let message = format!("{new} stands where {old} stood");
    // Other vector code may compute the same; other effects, branches or frozen code do not.
    let computes = |inst: &Inst| {
        matches!(inst.class(), Class::Vector | Class::Scalar) && !inst.marks.contains(Marks::FROZEN)
    };
    if insts.into_iter().flatten().any(computes) {
        Refusal::doubt(lines, message)
    } else {
        Refusal::difference(lines, message)
    }
}

pub fn identical(old: Option<&Inst>, new: Option<&Inst>) -> bool {
    let (Some(old), Some(new)) = (old, new) else { return false };
    (old.op.family, old.size, old.label) == (new.op.family, new.size, new.label)
        && old.operands == new.operands
        && old.texts == new.texts
}

/// Whether they are one instruction but for where their scalar values come from and go.
fn matches(old: &Inst, new: &Inst) -> bool {
    if old.marks.contains(Marks::FROZEN) {
        return old.marks == new.marks && identical(Some(old), Some(new));
    }
    // The callee looks for its return address in one place.
    if old.class() == Class::Call && old.writes != new.writes {
        return false;
    }
    let plain = |inst: &Inst| matches!(inst.op.format, Format::Vop | Format::Vop3);
    // The offset of a scalar load counts other units as a constant than in a register.
    let same_form = |a: &Operand, b: &Operand| match (a.value, b.value) {
        (Value::Reg(x), Value::Reg(y)) if x.is_scalar() && y.is_scalar() => x.count == y.count,
        (x, y) if x == y => true,
        (x, y) => {
            let data = |value: Value| {
                matches!(value, Value::Const(_) | Value::Null)
                    || value.reg().is_some_and(|reg| reg.is_scalar())
            };
            let numeric =
                matches!(a.ty, Type::B32 | Type::B64 | Type::I64 | Type::F64) && a.mods.is_empty();
            data(x) && data(y) && (numeric && old.op.format != Format::Smem || !a.is_read())
        }
    };
    // A wait becomes frozen when the dead code above it goes, and it opens the function.
    (old.op.family, old.label, old.marks) == (new.op.family, new.label, new.marks - Marks::FROZEN)
        && (old.op.format == new.op.format || plain(old) && plain(new))
        && old.texts == new.texts
        && old.operands.len() == new.operands.len()
        && (old.operands.iter().zip(&new.operands))
            .all(|(a, b)| (a.access, a.ty, a.mods) == (b.access, b.ty, b.mods) && same_form(a, b))
}
