//! Lays two versions of a function side by side.
//!
//! An *anchor* is an instruction that both must have, in the same order: a label, an effect, a
//! jump, or anything that is not a plain function of its operands. If its inputs are equal so
//! are its results, whatever it does. Between two anchors each version may compute as it likes.
//! Instructions there are paired too where they look alike, but that only saves work.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::slots::Slots;
use super::{AFTER, BEFORE, Refusal, SIDES, Side, Version};
use crate::algebra::{has_ordinary_results, is_pure};
use crate::asm::print_inst;
use crate::cfg::{BlockId, Flow};
use crate::isa::{
    BranchCondition, Class, Format, Inst, LaneMove, Marks, Opcode, Operand, Target, Type, UnitSet,
    Value,
};

/// How far ahead an instruction's counterpart is looked for.
const LOOKAHEAD: usize = 6;
/// The same for a branch.
const BRANCH_LOOKAHEAD: usize = 64;

/// How an instruction takes part in the proof, from the freest to the most bound.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Padding or a hint, which changes no value.
    Filler,
    Scalar,
    /// A move between an SGPR and a lane that has a slot of its own.
    Spill,
    /// It computes lane by lane, or reads one known lane or the first active one.
    Vector,
    /// To a label, always or on a register. The other version need not have it: see `branches`.
    Branch,
    Anchor,
}

/// Places are indices into each version's instructions.
#[derive(Clone, Copy)]
pub enum Step {
    /// The same instruction in both.
    Same([u32; 2]),
    /// One instruction, with other registers or constants.
    Alike([u32; 2]),
    Only {
        side: u8,
        at: u32,
    },
}

impl Step {
    /// Its place in one version, if it has one there.
    pub fn place(self, wanted: Side) -> Option<u32> {
        match self {
            Step::Same(places) | Step::Alike(places) => Some(places[wanted]),
            Step::Only { side, at } if usize::from(side) == wanted => Some(at),
            Step::Only { .. } => None,
        }
    }

    pub fn places(self) -> Option<[u32; 2]> {
        match self {
            Step::Same(places) | Step::Alike(places) => Some(places),
            Step::Only { .. } => None,
        }
    }
}

pub struct Pairing<'a> {
    pub target: Target,
    pub versions: [Version<'a>; 2],
    pub slots: Slots,
    /// Every instruction of both versions, each version's in its own order.
    pub steps: Vec<Step>,
    /// Over `steps`. A block ends at a branch of either version, and the edges are the later one's.
    pub flow: Flow,
    /// The same blocks with the edges of the earlier version, if it has other branches.
    pub earlier_flow: Option<Flow>,
    /// Spills apart, both have the same vector instructions on the same vector registers.
    pub keeps_vector_code: bool,
}

impl<'a> Pairing<'a> {
    pub fn new(target: Target, versions: [Version<'a>; 2]) -> Result<Pairing<'a>, Refusal> {
        let slots = Slots::new(target, versions);
        let mut aligner = Aligner { target, versions, slots: &slots, keeps_vector_code: true };
        let steps = aligner.align()?;
        let keeps_vector_code = aligner.keeps_vector_code;
        let is_changed_branch = |&step: &Step| {
            !matches!(step, Step::Same(_)) && inst_of(versions, step).is_plain_branch(target)
        };
        let has_other_branches = steps.iter().any(is_changed_branch);
        let earlier_flow = has_other_branches.then(|| flow_of(BEFORE, &steps, versions, target));
        let flow = flow_of(AFTER, &steps, versions, target);
        Ok(Pairing { target, versions, slots, steps, flow, earlier_flow, keeps_vector_code })
    }

    /// The block that a plain branch goes to when it is taken.
    pub fn aim(&self, branch: &Inst) -> BlockId {
        self.flow.aim(branch).expect("a plain branch has a label")
    }

    /// Whether a branch has changed, or a scalar instruction that reads or writes `exec`.
    pub fn changes_control(&self) -> bool {
        let touches_exec = |inst: &Inst| {
            inst.class() == Class::Scalar && (inst.reads | inst.writes).intersects(UnitSet::EXEC)
        };
        let is_change =
            |&step: &Step| matches!(step, Step::Only { .. }) && touches_exec(self.inst_of(step));
        self.earlier_flow.is_some() || self.steps.iter().any(is_change)
    }

    pub fn inst(&self, side: Side, at: u32) -> &'a Inst {
        &self.versions[side].insts()[at as usize]
    }

    /// The instruction of a step: that of the earlier version if both have one.
    pub fn inst_of(&self, step: Step) -> &'a Inst {
        inst_of(self.versions, step)
    }

    pub fn role(&self, inst: &Inst) -> Role {
        role(inst, self.target, &self.slots)
    }

    /// The lines where the two functions start.
    pub fn first_lines(&self) -> [u32; 2] {
        self.versions.map(|version| version.function.line)
    }

    /// For each later instruction and for the end, the earlier ones that it may stand for: one if
    /// it surely is that one, else all from the last such instruction up to the next.
    pub fn origins(&self) -> Vec<RangeInclusive<u32>> {
        let is_sure = |&[old, new]: &[u32; 2]| {
            let inst = self.inst(BEFORE, old);
            match self.role(inst) {
                Role::Anchor => true,
                // Moves, integer arithmetic and branches come and go, so their pairs may be a
                // coincidence.
                Role::Branch => identical(inst, self.inst(AFTER, new)),
                Role::Vector => self.keeps_vector_code || inst.op.meaning.is_none(),
                _ => false,
            }
        };
        let ends = self.versions.map(|version| version.insts().len() as u32);
        let mut origins = Vec::with_capacity(ends[AFTER] as usize + 1);
        let mut start = 0;
        let pairs = self.steps.iter().filter_map(|step| step.places());
        for [old, new] in pairs.filter(is_sure).chain([ends]) {
            origins.resize(new as usize, start..=old);
            origins.push(old..=old);
            start = old + 1;
        }
        origins
    }
}

fn inst_of<'a>(versions: [Version<'a>; 2], step: Step) -> &'a Inst {
    let (side, at) = match step {
        Step::Same(places) | Step::Alike(places) => (BEFORE, places[BEFORE]),
        Step::Only { side, at } => (side.into(), at),
    };
    &versions[side].insts()[at as usize]
}

/// The control flow graph of one version, over the steps of both.
fn flow_of(side: Side, steps: &[Step], versions: [Version; 2], target: Target) -> Flow {
    // It has no label to go to, so it only ends a block.
    let never_taken = Inst::bare(Opcode::branch(target, Some(BranchCondition::on_scc(true))));
    let inst = |&step: &Step| match (step.place(side), inst_of(versions, step)) {
        (Some(at), _) => &versions[side].insts()[at as usize],
        (None, other) if other.is_plain_branch(target) => &never_taken,
        (None, other) => other,
    };
    Flow::new(&steps.iter().map(inst).collect::<Vec<_>>())
}

fn role(inst: &Inst, target: Target, slots: &Slots) -> Role {
    match inst.class() {
        Class::Padding | Class::Delay if !inst.marks.contains(Marks::FROZEN) => Role::Filler,
        Class::Scalar if is_pure(inst, target) => Role::Scalar,
        Class::Vector if has_ordinary_results(inst, target) => match LaneMove::of(inst, target) {
            Some(lane_move) if slots.lane(lane_move.lane()).is_some() => Role::Spill,
            Some(_) => Role::Vector,
            // What such a register holds is spread over several slots.
            None if slots.names_spill_register(inst) => Role::Anchor,
            None if inst.computes_by_lane() || inst.first_lane_source().is_some() => Role::Vector,
            None => Role::Anchor,
        },
        Class::Branch | Class::CondBranch if inst.is_plain_branch(target) => Role::Branch,
        _ => Role::Anchor,
    }
}

struct Aligner<'a> {
    target: Target,
    versions: [Version<'a>; 2],
    slots: &'a Slots,
    keeps_vector_code: bool,
}

impl Aligner<'_> {
    /// The steps, or a refusal of the first two anchors that do not match.
    fn align(&mut self) -> Result<Vec<Step>, Refusal> {
        let [old, new] = self.versions.map(|version| version.insts());
        let mut steps = Vec::with_capacity(old.len().max(new.len()) * 9 / 8);
        let mut next = [0, 0];
        while next != [old.len(), new.len()] {
            let step = match (old.get(next[BEFORE]), new.get(next[AFTER])) {
                (Some(old), Some(new)) if identical(old, new) => {
                    Step::Same(next.map(|at| at as u32))
                }
                _ => self.changed_step(next)?,
            };
            for side in SIDES {
                next[side] += usize::from(step.place(side).is_some());
            }
            steps.push(step);
        }
        Ok(steps)
    }

    /// The step to take where the next instructions are not identical.
    fn changed_step(&mut self, next: [usize; 2]) -> Result<Step, Refusal> {
        let rest = SIDES.map(|side| &self.versions[side].insts()[next[side]..]);
        // The end of the text is an anchor too.
        let roles = rest.map(|rest| rest.first().map_or(Role::Anchor, |inst| self.role(inst)));
        let has_lone_test =
            |&side: &Side| roles[side] == Role::Branch && self.is_lone_test(side, rest);
        let alone = if let Some(side) = SIDES.into_iter().find(has_lone_test) {
            Some(side)
        } else if roles[BEFORE] != roles[AFTER] {
            Some(if roles[BEFORE] < roles[AFTER] { BEFORE } else { AFTER })
        } else if roles[BEFORE] == Role::Branch {
            None
        } else if roles[BEFORE] == Role::Anchor {
            match rest {
                [[old, ..], [new, ..]] if are_alike(old, new) => None,
                _ => return Err(self.mismatch(next)),
            }
        } else {
            self.side_to_skip(rest, roles[BEFORE])
        };
        let Some(side) = alone else {
            if roles[BEFORE] != Role::Spill {
                self.keeps_vector_code &= have_same_vectors(&rest[BEFORE][0], &rest[AFTER][0]);
            }
            return Ok(Step::Alike(next.map(|at| at as u32)));
        };
        self.keeps_vector_code &= roles[side] != Role::Vector;
        Ok(Step::Only { side: side as u8, at: next[side] as u32 })
    }

    /// Whether a version's next instruction is a conditional branch that the other seems to lack.
    fn is_lone_test(&self, side: Side, rest: [&[Inst]; 2]) -> bool {
        let tests = |side: Side| {
            let near = rest[side].iter().take(BRANCH_LOOKAHEAD);
            let free = near.take_while(|inst| self.role(inst) != Role::Anchor);
            free.filter(|inst| inst.class() == Class::CondBranch)
        };
        let (ours, other) = (&rest[side][0], AFTER - side);
        if ours.class() != Class::CondBranch {
            return false;
        }
        match tests(other).next() {
            Some(theirs) => {
                theirs.label != ours.label && tests(side).count() > tests(other).count()
            }
            None => {
                let mut near = rest[other].iter().take(BRANCH_LOOKAHEAD);
                rest[other].len() < BRANCH_LOOKAHEAD || near.any(|it| self.role(it) == Role::Anchor)
            }
        }
    }

    /// Of two instructions in one role, the version whose instruction seems to have no counterpart.
    /// `None` if the two are counterparts.
    fn side_to_skip(&self, rest: [&[Inst]; 2], role: Role) -> Option<Side> {
        let [old, new] = rest.map(|rest| &rest[0]);
        let is_counterpart = |a: &Inst, b: &Inst| match role {
            Role::Vector => are_alike(a, b) && have_same_vectors(a, b),
            _ => identical(a, b),
        };
        if is_counterpart(old, new) {
            return None;
        }
        for (side, wanted) in [(BEFORE, new), (AFTER, old)] {
            if rest[side].iter().skip(1).take(LOOKAHEAD).any(|it| is_counterpart(it, wanted)) {
                return Some(side);
            }
        }
        if are_alike(old, new) { None } else { Some(BEFORE) }
    }

    fn role(&self, inst: &Inst) -> Role {
        role(inst, self.target, self.slots)
    }

    fn mismatch(&self, at: [usize; 2]) -> Refusal {
        let insts = SIDES.map(|side| self.versions[side].insts().get(at[side]));
        let [old, new] = insts.map(|inst| match inst {
            None => "the end".to_owned(),
            Some(inst) if inst.class() == Class::Label => "a label".to_owned(),
            Some(inst) => format!("`{}`", print_inst(inst, self.target)),
        });
        let lines = SIDES.map(|side| self.versions[side].line(at[side]));
        let message = format!("{new} stands where {old} stood");
        // Other arithmetic may compute the same, and other branches may take the same paths.
        let may_be_equivalent = |inst: &Inst| {
            use Class::{Branch, CondBranch, Scalar, Vector};
            matches!(inst.class(), Vector | Scalar | Branch | CondBranch)
                && !inst.marks.contains(Marks::FROZEN)
        };
        if insts.into_iter().flatten().any(may_be_equivalent) {
            Refusal::doubt(lines, message)
        } else {
            Refusal::difference(lines, message)
        }
    }
}

pub fn identical(old: &Inst, new: &Inst) -> bool {
    (old.op.family, old.op.format, old.size) == (new.op.family, new.op.format, new.size)
        && (old.label, old.marks) == (new.label, new.marks)
        && (Arc::ptr_eq(&old.data, &new.data)
            || old.operands == new.operands && old.texts == new.texts)
}

/// Whether they are one instruction but for where their values come from and go.
fn are_alike(old: &Inst, new: &Inst) -> bool {
    let is_plain_vector = |inst: &Inst| matches!(inst.op.format, Format::Vop | Format::Vop3);
    // A wait becomes frozen when the dead code above it goes, and it opens the function.
    let has_same_form = (old.op.family, old.label, old.marks)
        == (new.op.family, new.label, new.marks - Marks::FROZEN)
        && (old.op.format == new.op.format || is_plain_vector(old) && is_plain_vector(new))
        && old.texts == new.texts
        && old.operands.len() == new.operands.len();
    if !has_same_form || old.marks.contains(Marks::FROZEN) {
        return false;
    }
    // The callee looks for its return address in one place.
    if old.class() == Class::Call && old.writes != new.writes {
        return false;
    }
    // Under indexing a register's name is part of an address.
    if old.marks.contains(Marks::INDEXED) && !have_same_vectors(old, new) {
        return false;
    }
    old.operands.iter().zip(&new.operands).all(|(a, b)| are_alike_operands(a, b, old.op.format))
}

fn are_alike_operands(old: &Operand, new: &Operand, format: Format) -> bool {
    if (old.access, old.ty, old.mods) != (new.access, new.ty, new.mods) {
        return false;
    }
    let is_uniform = |value: Value| match value {
        Value::Reg(reg) => reg.is_scalar(),
        value => matches!(value, Value::Const(_) | Value::Null),
    };
    match (old.value, new.value) {
        (Value::Reg(a), Value::Reg(b)) => a.is_scalar() == b.is_scalar() && a.count == b.count,
        (a, b) if a == b => true,
        (a, b) => {
            // The offset of a scalar load counts other units as a constant than in a register.
            let takes_numbers = matches!(old.ty, Type::B32 | Type::B64 | Type::I64 | Type::F64)
                && old.mods.is_empty()
                && format != Format::Smem;
            is_uniform(a) && is_uniform(b) && (takes_numbers || !old.is_read())
        }
    }
}

/// Of two instructions that are alike.
fn have_same_vectors(old: &Inst, new: &Inst) -> bool {
    let is_scalar = |operand: &Operand| operand.reg().is_none_or(|reg| reg.is_scalar());
    old.operands.iter().zip(&new.operands).all(|(a, b)| is_scalar(a) || a.value == b.value)
}
