//! The distances that LLVM 22 keeps after an MFMA, by its own number of passes.
//!
//! These are `checkMAIHazards908`, `checkMAIHazards90A` and `checkMAIVALUHazards` of its
//! `GCNHazardRecognizer`. They are the least that any compiler keeps. `matrix` has a simpler bound
//! from above.

use super::matrix::{ADDEND, SOURCES};
use super::row::{InstPair, Need, Pick, READ, WRITTEN};
use crate::isa::Generation::{Gfx90a, Gfx908, Gfx942, Gfx950};
use crate::isa::{Details, Generation, Inst, Operand, Traits};

/// What decides how long an MFMA takes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pipe {
    /// 64-bit floats, four by four.
    SmallDouble,
    /// 64-bit floats, sixteen by sixteen.
    LargeDouble,
    /// From gfx942 on, products of 32-bit floats run on the vector unit, in so many passes.
    Single(u8),
    /// The matrix unit, or XDL, in so many passes.
    Matrix(u8),
}

impl Pipe {
    fn of(mfma: &Inst, generation: Generation) -> Pipe {
        let passes = mfma.mfma_passes(generation);
        if mfma.has_detail(Details::DOUBLE) {
            if passes < 8 { Pipe::SmallDouble } else { Pipe::LargeDouble }
        } else if generation >= Gfx942 && mfma.has_detail(Details::SINGLE_FACTORS) {
            Pipe::Single(passes)
        } else {
            Pipe::Matrix(passes)
        }
    }

    fn is_double(self) -> bool {
        matches!(self, Pipe::SmallDouble | Pipe::LargeDouble)
    }

    /// Until a VALU may read the result, or an MFMA may take it as a factor.
    fn latency(self, generation: Generation) -> u8 {
        match self {
            Pipe::SmallDouble => 6,
            Pipe::LargeDouble if generation == Gfx950 => 19,
            Pipe::LargeDouble => 11,
            Pipe::Single(passes) => passes + 2,
            Pipe::Matrix(passes) if generation == Gfx950 && passes > 2 => passes + 4,
            Pipe::Matrix(passes) => passes + 3,
        }
    }
}

/// From the write of the result to its next use.
pub(super) fn result(pair: &InstPair) -> Need {
    let (Some(first), Some(then)) = (pair.first.inst, pair.then.inst) else {
        return Need::default();
    };
    let generation = pair.generation();
    let pipe = Pipe::of(first, generation);
    let (is_read, is_written) = (pair.share(WRITTEN, READ), pair.share(WRITTEN, WRITTEN));
    // LLVM counts from the nearest MFMA that wrote a register, even past a longer one.
    let is_hidden = pair.between.accumulated.is_some_and(|newer| {
        then.operands.iter().filter_map(Operand::reg).any(|reg| reg.overlaps(newer))
    });
    let distance = match pipe {
        _ if is_hidden || !is_read && !is_written => 0,
        _ if pair.then.is(Traits::MFMA) => to_mfma(pair, first, then),
        Pipe::Matrix(passes) if generation == Gfx908 && is_read => passes + 2,
        Pipe::Matrix(passes) if generation == Gfx908 => passes - 1,
        Pipe::SmallDouble if is_read && pair.then.is(Traits::MEMORY) => 9,
        Pipe::LargeDouble if is_read && pair.then.is(Traits::MEMORY) => 18,
        Pipe::LargeDouble if !is_read => 11,
        _ => pipe.latency(generation),
    };
    Need::always(distance)
}

fn to_mfma(pair: &InstPair, first: &Inst, then: &Inst) -> u8 {
    const BESIDES_ADDEND: Pick = |place, _| place > 0 && place != 3;
    let generation = pair.generation();
    let (pipe, later) = (Pipe::of(first, generation), Pipe::of(then, generation));
    // A sparse one adds to its own result.
    let is_sparse = then.has_detail(Details::SPARSE);
    let reg = |inst: &Inst, place: usize| inst.operands.get(place).and_then(Operand::reg);
    let (result, addend) = (reg(first, 0), reg(then, if is_sparse { 0 } else { 3 }));

    let as_factor = if !pair.share(WRITTEN, if is_sparse { SOURCES } else { BESIDES_ADDEND }) {
        0
    } else if generation == Gfx908 {
        4
    } else {
        pipe.latency(generation)
    };
    let as_addend = match result.zip(addend) {
        Some((result, addend)) if result == addend => in_place(pipe, later, generation),
        Some((result, addend)) if result.overlaps(addend) => overlapping(pipe, later, generation),
        _ => 0,
    };
    as_factor.max(as_addend)
}

/// The sum is forwarded, which only the shortest instructions outrun.
fn in_place(first: Pipe, then: Pipe, generation: Generation) -> u8 {
    match (first, then) {
        (Pipe::SmallDouble, Pipe::SmallDouble) => 4,
        (Pipe::Single(2) | Pipe::Matrix(2), _) if generation >= Gfx942 => 2,
        _ => 0,
    }
}

/// The addend is a part of the result, or the result a part of the addend.
fn overlapping(first: Pipe, then: Pipe, generation: Generation) -> u8 {
    let is_gfx950 = generation == Gfx950;
    match (first, then) {
        _ if generation == Gfx908 => 2,
        (Pipe::SmallDouble | Pipe::LargeDouble | Pipe::Single(_), Pipe::Matrix(_)) => 0,
        (Pipe::SmallDouble, _) => 4,
        (Pipe::LargeDouble, _) if is_gfx950 => 17,
        (Pipe::LargeDouble, _) => 9,
        (Pipe::Single(passes), _) => passes,
        (Pipe::Matrix(passes), _) if generation == Gfx90a => passes + u8::from(then.is_double()),
        (Pipe::Matrix(passes), Pipe::Matrix(_)) => passes + 1 + u8::from(is_gfx950),
        (Pipe::Matrix(passes), _) => passes + 1 + u8::from(is_gfx950 && passes > 2),
    }
}

/// From the read of the addend to its being overwritten.
pub(super) fn addend(pair: &InstPair) -> Need {
    let generation = pair.generation();
    let distance = match pair.first.inst.map(|first| Pipe::of(first, generation)) {
        Some(Pipe::Matrix(passes)) if generation == Gfx908 => passes.saturating_sub(3),
        Some(Pipe::Matrix(passes)) => passes - 1,
        _ => 0,
    };
    Need::when(!pair.then.is(Traits::MFMA) && pair.share(ADDEND, WRITTEN), distance)
}
