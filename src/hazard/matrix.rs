//! The rules of the matrix units: MFMA and dot products on CDNA, WMMA on RDNA.

use super::Rule;
use super::kind::Kind;
use super::walk::{ANY, Clock, Need, Pair, Pick, READ, Row, WRITTEN, when};
use super::windows::row;
use crate::isa::Generation::{self, Gfx11, Gfx12, Gfx90a, Gfx125, Gfx908, Gfx942, Gfx950};
use crate::isa::Inst;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row!(MatrixResult, Gfx908..=Gfx950, MFMA => VALU | MEMORY, 20 WaitStates, mfma_result),
    row!(MatrixInput, Gfx908..=Gfx950, MFMA => VALU | MEMORY, 15 WaitStates, mfma_input),
    row!(DoubleMatrix, Gfx90a..=Gfx950, DOUBLE_MFMA => DOUBLE_FMA, 2 WaitStates, |_| when(true, 2)),
    row!(Accumulator, Gfx908..=Gfx908, ACC_WRITE => VALU, 3 WaitStates, |pair| when(pair.share(WRITTEN, ANY), 3)),
    row!(Accumulator, Gfx90a..=Gfx950, DOT => VALU | MEMORY, 3 WaitStates, dot_result),
    row!(VgprToMemory, Gfx908..=Gfx90a, VALU => VMEM | DS, 2 WaitStates, vgpr_to_memory),
    row!(Wmma, Gfx11..=Gfx12, WMMA => WMMA, 1 Valus, |pair| when(feeds_factor(pair), 1)),
    row!(Wmma, Gfx125..=Gfx125, WMMA => VALU, 9 Valus, beside_wmma),
];

/// Every matrix instruction is written `D, A, B, C`, a sparse one with an index in place of C.
const FACTORS: Pick = |place, _| place == 1 || place == 2;
const ADDEND: Pick = |place, _| place == 3;
const SOURCES: Pick = |place, _| place > 0;

/// How many passes of four cycles an MFMA takes at most.
pub(super) fn passes(inst: &Inst, generation: Generation) -> u8 {
    let name = inst.op.mnemonic;
    let full = match name {
        _ if name.contains("_4x4x") => return if name.contains("f64") { 6 } else { 2 },
        _ if name.contains("_16x16x") && !name.contains("f64") => 8,
        _ => 16,
    };
    // gfx942 halved the time of those that take one block of narrow factors.
    let slow =
        ["_2b", "_4b", "x4_f32", "x2_f32", "f64", "f8f6f4"].iter().any(|part| name.contains(part));
    if generation >= Gfx942 && !slow { full / 2 } else { full }
}

fn mfma_result(pair: &Pair) -> Need {
    if !pair.share(WRITTEN, ANY) {
        return when(false, 0);
    }
    let generation = pair.generation();
    // LLVM may take the time of any MFMA nearby for that of the first, most of all where paths
    // join.
    let longest = pair.first.inst.map_or(16, |_| pair.code.passes);
    if let (Some(first), Some(then)) = (pair.first.inst, pair.then.inst)
        && pair.then.is(Kind::MFMA)
        && pair.between.straight
        && !pair.share(WRITTEN, FACTORS)
        && accumulates(then, first)
    {
        // The sum is forwarded, which only the shortest instructions outrun.
        let (passes, double) = (passes(first, generation), pair.first.is(Kind::DOUBLE_MFMA));
        return when(
            passes < 8 && double || passes == 2 && generation >= Gfx942,
            if double { 4 } else { 2 },
        );
    }
    let latency = match generation {
        Gfx908 => 2,
        Gfx950 if longest > 2 => 4,
        _ => 3,
    };
    when(true, longest + latency)
}

/// Whether `then` adds to exactly the result of `first`, and to no part of it in any other way.
fn accumulates(then: &Inst, first: &Inst) -> bool {
    let reg =
        |inst: &Inst, place: usize| inst.operands.get(place).and_then(|operand| operand.reg());
    let Some(result) = reg(first, 0) else { return false };
    let addend = if then.op.name.starts_with("v_smfmac") { 0 } else { 3 };
    reg(then, addend) == Some(result)
        && (3..then.operands.len())
            .all(|place| place == addend || !reg(then, place).is_some_and(|r| r.overlaps(result)))
}

fn mfma_input(pair: &Pair) -> Need {
    // Unseen code is kept further away for the sake of its result.
    let overwrites = pair.first.inst.is_some()
        && pair.then.may(|inst| !inst.op.hazard.0.contains(Kind::MFMA))
        && pair.share(ADDEND, WRITTEN);
    when(overwrites, pair.code.passes.saturating_sub(1))
}

fn dot_result(pair: &Pair) -> Need {
    let chained = pair
        .first
        .inst
        .zip(pair.then.inst)
        .is_some_and(|(first, then)| std::ptr::eq(first.op, then.op));
    when(pair.share(WRITTEN, if chained { FACTORS } else { ANY }), 3)
}

/// Memory waits for a VALU by itself, unless `v_accvgpr_*` (gfx908) or a double MFMA (gfx90a) is
/// that VALU or comes between. We do not ask where in the function those are.
fn vgpr_to_memory(pair: &Pair) -> Need {
    let upsets = if pair.generation() == Gfx908 {
        Kind::ACC_READ | Kind::ACC_WRITE
    } else {
        Kind::DOUBLE_MFMA
    };
    when(
        (pair.code.has(upsets) || pair.first.is(upsets & Kind::ACC_READ))
            && pair.share(WRITTEN, READ),
        2,
    )
}

fn feeds_factor(pair: &Pair) -> bool {
    let sparse = pair.then.may(|inst| inst.op.name.starts_with("v_swmmac"));
    pair.share(WRITTEN, if sparse { SOURCES } else { FACTORS })
}

/// On gfx1250 other VALUs run beside a WMMA.
fn beside_wmma(pair: &Pair) -> Need {
    let slow = pair.first.may(|inst| {
        ["_iu8", "_iu4", "f8f6f4", "_f4"].iter().any(|part| inst.op.name.contains(part))
    });
    let valus = if slow { 8 } else { 4 };
    if pair.then.inst.is_some() && !pair.then.is(Kind::WMMA) {
        return when(pair.share(WRITTEN, ANY) || pair.share(SOURCES, WRITTEN), valus);
    }
    when(feeds_factor(pair), valus + 1)
}
