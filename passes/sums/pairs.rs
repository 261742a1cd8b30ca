//! Spells a sum of two columns as 64-bit scalar multiplies and adds, where its words lie in pairs.

use super::program::{Argument, Homes, Part, Program, Storage};
use crate::algebra::{Item, Sum, Term};
use crate::edit::Editor;
use crate::isa::{Meaning, Operation, Reg, Target, Unit};

const fn wide(operation: Operation) -> Meaning {
    Meaning { operation, wide: true }
}

pub fn exist_on(target: Target) -> bool {
    target.can_compute(wide(Operation::Mul))
}

/// A pair that goes into the sum.
struct PairInput {
    argument: Argument,
    high_word: Term,
}

pub fn spell(editor: &Editor, homes: &Homes, sum: &Sum) -> Option<Program> {
    let [low, high] = sum.columns.as_slice() else { return None };
    let mut program = Program::new(editor.ssa.target);
    // Each item of the low column accounts for some of the high one, which must come out empty.
    let mut high = high.clone();
    let (mut added, mut subtracted) = (Vec::new(), Vec::new());
    for &(item, times) in low {
        let addend = match item {
            Item::Low(a, b) => {
                let (x, y) = (input(&mut program, homes, a)?, input(&mut program, homes, b)?);
                for above in
                    [Item::High(a, b), Item::Low(a, y.high_word), Item::Low(x.high_word, b)]
                {
                    take_from(&mut high, above, times)?;
                }
                let factors = [x.argument, y.argument];
                Argument::Virtual(
                    program.push(wide(Operation::Mul), &[Storage::ScalarPair], &factors)[0],
                )
            }
            Item::Word(word) => {
                let pair = input(&mut program, homes, word)?;
                take_from(&mut high, Item::Word(pair.high_word), times)?;
                pair.argument
            }
            Item::Constant(bits) => Argument::Constant(bits.into()),
            Item::High(..) => return None,
        };
        let list = if times < 0 { &mut subtracted } else { &mut added };
        list.extend(std::iter::repeat_n(addend, times.unsigned_abs() as usize));
    }
    if high.iter().any(|&(_, times)| times != 0) {
        return None;
    }

    let (&first, added) = added.split_first()?;
    let adds = added.iter().map(|&addend| (Operation::Add(false), addend));
    let subtractions = subtracted.iter().map(|&addend| (Operation::Sub(false), addend));
    let mut total = first;
    for (operation, addend) in adds.chain(subtractions) {
        let results = program.push(wide(operation), &[Storage::ScalarPair], &[total, addend]);
        total = Argument::Virtual(results[0]);
    }
    let whole = program.steps.last()?.results[0];
    program.words = (0..2).map(|index| Some(Part { whole, index })).collect();
    Some(program)
}

fn take_from(column: &mut [(Item, i32)], item: Item, times: i32) -> Option<()> {
    let (_, count) = column.iter_mut().find(|(it, _)| *it == item || *it == item.commuted())?;
    *count -= times;
    Some(())
}

/// The pair whose low word this is.
fn input(program: &mut Program, homes: &Homes, low_word: Term) -> Option<PairInput> {
    let low = *homes.get(&low_word).filter(|unit| unit.0 % 2 == 0)?;
    let (&high_word, _) = homes.iter().find(|&(_, &unit)| unit == Unit(low.0 + 1))?;
    Some(PairInput { argument: program.input(Reg::new(low, 2), Storage::ScalarPair), high_word })
}
