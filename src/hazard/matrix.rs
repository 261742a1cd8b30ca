//! The rules of the matrix units: MFMA and dot products on CDNA, WMMA on RDNA.
//!
//! A source in backquotes is a function of LLVM's `GCNHazardRecognizer`.

use super::RuleSet::{Agreed, Strict};
use super::row::{ANY, Clock, InstPair, Need, Pick, READ, RuleRow, WRITTEN, row};
use super::{Rule, mfma};
use crate::isa::Generation::{Gfx11, Gfx90a, Gfx125, Gfx908, Gfx942, Gfx950};
use crate::isa::{Details, Inst, Operand, Traits};

#[rustfmt::skip]
pub(super) const ROWS: &[RuleRow] = &[
    row!(MatrixResult, Gfx908..=Gfx950, MFMA => VALU | MEMORY, 20 WaitStates, mfma_result)
        .only(Strict),
    row!(MatrixResult, Gfx908..=Gfx950, MFMA => VALU | MEMORY, 20 WaitStates, mfma::result)
        .only(Agreed),
    row!(MatrixInput, Gfx908..=Gfx950, MFMA => VALU | MEMORY, 15 WaitStates, mfma_input)
        .only(Strict),
    row!(MatrixInput, Gfx908..=Gfx950, MFMA => VALU | MEMORY, 15 WaitStates, mfma::addend)
        .only(Agreed),
    // `checkMAIVALUHazards`.
    row!(DoubleMatrix, Gfx90a..=Gfx950, DOUBLE_MFMA => DOUBLE_FMA,
        2 WaitStates, |_| Need::always(2)),
    row!(Accumulator, Gfx908..=Gfx908, ACC_WRITE => VALU, 3 WaitStates, accumulator_write),
    row!(Accumulator, Gfx90a..=Gfx950, DOT => VALU | MEMORY, 3 WaitStates, dot_result),
    row!(VgprToMemory, Gfx908..=Gfx90a, VALU => VMEM | DS, 2 WaitStates, vgpr_to_memory),
    row!(Wmma, Gfx11..=Gfx125, WMMA => WMMA, 1 Valus, wmma_to_wmma),
    row!(Wmma, Gfx125..=Gfx125, WMMA => VALU, 17 Valus, beside_wmma).only(Strict),
    row!(Wmma, Gfx125..=Gfx125, WMMA => VALU, 9 Valus, beside_wmma_exactly).only(Agreed),
];

/// Every matrix instruction is written `D, A, B, C`, a sparse one with an index in place of C.
const FACTORS: Pick = |place, _| place == 1 || place == 2;
pub(super) const ADDEND: Pick = |place, _| place == 3;
pub(super) const SOURCES: Pick = |place, _| place > 0;

/// `checkMAIHazards908`, `checkMAIHazards90A` and `checkMAIVALUHazards`.
fn mfma_result(pair: &InstPair) -> Need {
    if !pair.share(WRITTEN, ANY) {
        return Need::default();
    }
    let generation = pair.generation();
    // The sum is forwarded from one MFMA to the next of the same opcode (LLVM pull request
    // 218363), which only the shortest instructions outrun.
    if let (Some(first), Some(then)) = (pair.first.inst, pair.then.inst)
        && first.op.family == then.op.family
        && pair.between.is_straight
        && !pair.share(WRITTEN, FACTORS)
        && accumulates(then, first)
    {
        let passes = first.mfma_passes(generation);
        return if pair.first.is(Traits::DOUBLE_MFMA) {
            Need::when(passes < 8, 4)
        } else {
            Need::when(passes == 2 && generation >= Gfx942, 2)
        };
    }
    // LLVM may take the time of any MFMA nearby for that of the first, most of all where paths
    // join.
    let passes = if pair.first.is_seen() { pair.context.longest_mfma } else { 16 };
    let latency = match generation {
        Gfx908 => 2,
        Gfx950 if passes > 2 => 4,
        _ => 3,
    };
    Need::always(passes + latency)
}

/// Whether `then` adds to exactly the result of `first`, and to no part of it in any other way.
fn accumulates(then: &Inst, first: &Inst) -> bool {
    let reg = |inst: &Inst, place: usize| inst.operands.get(place).and_then(Operand::reg);
    let Some(result) = reg(first, 0) else { return false };
    let addend = if then.has_detail(Details::SPARSE) { 0 } else { 3 };
    let overlaps = |place: usize| reg(then, place).is_some_and(|reg| reg.overlaps(result));
    reg(then, addend) == Some(result)
        && (3..then.operands.len()).all(|place| place == addend || !overlaps(place))
}

/// `checkMAIHazards908` and `checkMAIVALUHazards`: an MFMA reads its C input pass by pass.
fn mfma_input(pair: &InstPair) -> Need {
    // Unseen code is kept further away for the sake of its result.
    let overwrites =
        pair.first.is_seen() && !pair.then.is(Traits::MFMA) && pair.share(ADDEND, WRITTEN);
    Need::when(overwrites, pair.context.longest_mfma.saturating_sub(1))
}

/// `checkMAIHazards908`.
fn accumulator_write(pair: &InstPair) -> Need {
    if pair.is_strict() {
        Need::when(pair.share(WRITTEN, ANY), 3)
    } else if pair.then.is(Traits::MFMA) && !pair.share(WRITTEN, FACTORS) {
        Need::when(pair.share(WRITTEN, ADDEND), 1)
    } else {
        Need::when(pair.share(WRITTEN, ANY), 3)
    }
}

/// `checkMAIVALUHazards`: only the same dot product may accumulate at once.
fn dot_result(pair: &InstPair) -> Need {
    if !pair.is_strict() && pair.then.is(Traits::MFMA) {
        return Need::default();
    }
    let both = pair.first.inst.zip(pair.then.inst);
    let is_chained = both.is_some_and(|(first, then)| std::ptr::eq(first.op, then.op));
    Need::when(pair.share(WRITTEN, if is_chained { FACTORS } else { ANY }), 3)
}

/// `checkMAILdStHazards` and `checkMAIVALUHazards`. Memory waits for a VALU by itself, unless
/// `v_accvgpr_*` (gfx908) or a double MFMA (gfx90a) is that VALU or comes between. The strict
/// rules do not ask where in the function those are.
fn vgpr_to_memory(pair: &InstPair) -> Need {
    let is_upset = if !pair.is_strict() {
        if pair.generation() == Gfx908 {
            pair.first.is(Traits::ACC_READ)
                || pair.between.traits.intersects(Traits::ACC_READ | Traits::ACC_WRITE)
        } else {
            pair.between.traits.contains(Traits::DOUBLE_MFMA)
        }
    } else if pair.generation() == Gfx908 {
        pair.context.has(Traits::ACC_READ | Traits::ACC_WRITE) || !pair.first.is_seen()
    } else {
        pair.context.has(Traits::DOUBLE_MFMA)
    };
    Need::when(is_upset && pair.share(WRITTEN, READ), 2)
}

fn feeds_factor(pair: &InstPair) -> bool {
    let is_sparse = pair.then.may(|inst| inst.has_detail(Details::SPARSE));
    pair.share(WRITTEN, if is_sparse { SOURCES } else { FACTORS })
}

/// `fixWMMAHazards`.
fn wmma_to_wmma(pair: &InstPair) -> Need {
    Need::when(feeds_factor(pair), 1)
}

/// `fixWMMACoexecutionHazards`: on gfx1250 other VALUs run beside a WMMA. LLVM pull request 203145
/// has the numbers of gfx1251.
fn beside_wmma(pair: &InstPair) -> Need {
    let mut valus = if pair.first.may(|inst| inst.has_detail(Details::SLOW_WMMA)) { 8 } else { 4 };
    if pair.context.target.has_half_rate_wmma() {
        valus *= 2;
    }
    if pair.then.may_be(Traits::WMMA) {
        // Unseen code may be a plain VALU as well.
        return Need::when(!pair.then.is_seen() || feeds_factor(pair), valus + 1);
    }
    Need::when(pair.share(WRITTEN, ANY) || pair.share(SOURCES, WRITTEN), valus)
}

/// The same, with the exceptions that LLVM 22 makes.
fn beside_wmma_exactly(pair: &InstPair) -> Need {
    let (Some(first), Some(then)) = (pair.first.inst, pair.then.inst) else {
        return Need::default();
    };
    let Some(valus) = first.valus_beside_wmma() else { return Need::default() };
    if pair.then.is(Traits::WMMA) {
        return Need::when(then.valus_beside_wmma().is_some() && feeds_factor(pair), valus + 1);
    }
    // It overlooks the results of a dual issue, and takes a transcendental to wait by itself.
    let inputs = if first.has_detail(Details::SPARSE) { SOURCES } else { FACTORS };
    let overwrites = pair.share(WRITTEN, WRITTEN) || pair.share(inputs, WRITTEN);
    let is_linked = pair.share(WRITTEN, READ) || overwrites && then.op.halves.is_none();
    Need::when(is_linked && !pair.then.is(Traits::TRANS), valus)
}
