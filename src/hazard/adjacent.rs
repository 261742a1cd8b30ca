//! Rules about an instruction's very neighbours: replayed runs, and padding that belongs to one
//! place.

use super::code::{Code, vector_reads, vector_writes};
use super::kind::Kind;
use super::windows::HardwareField;
use super::{Cure, Hazard, Rule};
use crate::isa::Generation::{Gfx11, Gfx12, Gfx115, Gfx125, Gfx950};
use crate::isa::{Class, Inst, Reg, Unit, UnitSet, Value};

pub(super) fn check(code: &Code, found: &mut Vec<Hazard>) {
    if code.target.xnack {
        check_runs(code, Kind::SMEM, found);
        if code.generation() <= Gfx950 {
            check_runs(code, Kind::VMEM, found);
        }
    }
    let mut padded = Kind::GDS;
    if code.generation() >= Gfx11 {
        padded |= Kind::MESSAGE | Kind::LONG_BRANCH | Kind::SET_PRIORITY;
    }
    if code.generation() == Gfx125 {
        padded |= Kind::SETREG | Kind::GETREG | Kind::FLAT | Kind::DS;
    }
    for at in code.each(padded) {
        let shortfall = missing_padding(code, at) as u8;
        if shortfall > 0 {
            found.push(Hazard {
                shortfall,
                ..Hazard::new(Rule::Padding, at, UnitSet::EMPTY, Cure::None)
            });
        }
    }
}

/// How many of the padding instructions that LLVM always puts around instruction `at` are not
/// there.
fn missing_padding(code: &Code, at: usize) -> usize {
    let (kind, inst, generation) = (code.kinds[at], code.insts[at], code.generation());
    let before = |reach: usize| &code.kinds[at.saturating_sub(reach)..at];
    let after = |reach: usize| &code.kinds[at + 1..code.kinds.len().min(at + 1 + reach)];
    let lack = |need: usize, padding: Kind, kinds: &[Kind]| {
        need.saturating_sub(kinds.iter().filter(|kind| kind.contains(padding)).count())
    };
    let follows = |other: Kind| before(1).iter().any(|kind| kind.contains(other));
    match inst.op.name {
        // A wave must not end right after the wait for a GDS operation.
        _ if kind.contains(Kind::GDS) => {
            let next = code.insts[at + 1..]
                .iter()
                .take(4)
                .find(|next| !matches!(next.class(), Class::Wait | Class::Label));
            next.is_some_and(|next| next.class() == Class::End).into()
        }
        "s_sendmsg" if generation <= Gfx12 && frees_vgprs(inst) => lack(1, Kind::NOP, before(1)),
        "s_setprio" if generation <= Gfx115 && follows(Kind::EXPORT) => {
            lack(2, Kind::NOP, after(3))
        }
        // One wait follows `s_getpc_b64`, and one the two adds.
        "s_setpc_b64" if kind.contains(Kind::LONG_BRANCH) => lack(2, Kind::WAIT_ALU, before(6)),
        "global_prefetch_b8" if at < 8 => lack(1, Kind::V_NOP, before(1)),
        "ds_atomic_async_barrier_arrive_b64" => {
            lack(1, Kind::WAIT_ALU, before(1)) + lack(1, Kind::WAIT_ALU, after(1))
        }
        "s_getreg_b32" if HardwareField::of(inst).is_none_or(|field| field.is_status()) => {
            lack(1, Kind::WAIT_ALU, before(1))
        }
        _ if kind.contains(Kind::SETREG)
            && HardwareField::of(inst).is_none_or(|field| field.is("mode", 1)) =>
        {
            lack(2, Kind::V_NOP, before(2))
        }
        _ => 0,
    }
}

/// Whether an `s_sendmsg` is `MSG_DEALLOC_VGPRS`.
fn frees_vgprs(inst: &Inst) -> bool {
    inst.operands.first().is_some_and(|operand| match operand.value {
        Value::Text(index) => {
            ["dealloc", "(3"].iter().any(|part| inst.text(index).to_lowercase().contains(part))
        }
        value => value.bits() == Some(3),
    })
}

/// A set of units of any sort.
#[derive(Default)]
struct Units {
    scalar: UnitSet,
    vector: [u64; Unit::COUNT.div_ceil(64)],
}

impl Units {
    fn add(&mut self, scalar: UnitSet, vector: impl Iterator<Item = Reg>) {
        self.scalar |= scalar;
        for unit in vector.flat_map(Reg::units) {
            self.vector[unit.index() / 64] |= 1 << (unit.index() % 64);
        }
    }

    fn meets(&self, vector: impl Iterator<Item = Reg>) -> bool {
        vector
            .flat_map(Reg::units)
            .any(|unit| self.vector[unit.index() / 64] >> (unit.index() % 64) & 1 == 1)
    }
}

/// Under xnack, a run of adjacent memory instructions of one sort may be replayed whole.
fn check_runs(code: &Code, sort: Kind, found: &mut Vec<Hazard>) {
    let mut end = 0;
    for start in code.each(sort) {
        if start < end {
            continue;
        }
        end = start
            + code.kinds[start..]
                .iter()
                .take_while(|kind| kind.intersects(sort | Kind::LABEL))
                .count();
        if end - start > 1 {
            check_run(code, start, end, found);
        }
        // Unknown code may begin or end with any memory instruction.
        let is_unknown = |at: usize| code.kinds[at].contains(Kind::UNKNOWN);
        let previous = (0..start).rev().find(|&at| !code.kinds[at].contains(Kind::LABEL));
        let neighbours = [
            previous.filter(|&at| is_unknown(at)).zip(Some(start)),
            is_unknown(end).then_some((start, end)),
        ];
        for (first, then) in neighbours.into_iter().flatten() {
            found.push(replay(first, then, code.insts[start].reads | code.insts[start].writes));
        }
    }
}

fn check_run(code: &Code, start: usize, end: usize, found: &mut Vec<Hazard>) {
    let (mut reads, mut writes) = (Units::default(), Units::default());
    let mut loaded = false;
    // What the previous instruction overwrote of its own sources, which only a lone one may do.
    let mut own = None;
    for at in (start..end).filter(|&at| !code.kinds[at].contains(Kind::LABEL)) {
        let inst = code.insts[at];
        reads.add(inst.reads, vector_reads(inst));
        let units =
            inst.writes & reads.scalar | inst.reads & writes.scalar | own.unwrap_or_default();
        let vectors = reads.meets(vector_writes(inst)) || writes.meets(vector_reads(inst));
        let stores = loaded && code.kinds[at].contains(Kind::STORE);
        if at > start && (!units.is_empty() || vectors || stores || own.is_some()) {
            found.push(replay(start, at, units));
        }
        writes.add(inst.writes, vector_writes(inst));
        loaded |= !inst.writes.is_empty() || vector_writes(inst).next().is_some();
        let own_vector = vector_writes(inst)
            .any(|written| vector_reads(inst).any(|read| read.overlaps(written)));
        own =
            (own_vector || inst.writes.intersects(inst.reads)).then_some(inst.writes & inst.reads);
    }
}

fn replay(first: usize, then: usize, units: UnitSet) -> Hazard {
    Hazard { first: Some(first), ..Hazard::new(Rule::Replay, then, units, Cure::WaitStates(1)) }
}
