//! `s_clause`, which covers the next so many instructions whatever they are.

use std::borrow::Borrow;

use crate::isa::{Class, Inst};

/// Checks that every `s_clause` is still there and covers the same instructions. `source` gives,
/// for each instruction of `after`, its index in `before` if it stays or is changed in place.
/// The error is an index in `after`: of the clause, or of the place where one is missing.
pub fn clauses_kept(
    before: &[&Inst],
    after: &[&Inst],
    source: &[Option<usize>],
) -> Result<(), usize> {
    let (mut olds, mut news) = (clauses(before), clauses(after));
    // ALU instructions are not paired one by one, and what they compute is checked elsewhere.
    let is_alu = |inst: &Inst| matches!(inst.class(), Class::Scalar | Class::Vector);
    let is_same = |(old, new): (usize, usize)| {
        source[new] == Some(old) || is_alu(before[old]) && before[old].class() == after[new].class()
    };
    loop {
        match (olds.next(), news.next()) {
            (None, None) => return Ok(()),
            (Some(old), Some(new))
                if members(before, old).count() == members(after, new).count()
                    && members(before, old).zip(members(after, new)).all(is_same) => {}
            (None, Some(new)) => return Err(new),
            (Some(old), new) => {
                let place =
                    source.iter().position(|&from| from >= Some(old)).unwrap_or(after.len());
                return Err(new.map_or(place, |new| new.min(place)));
            }
        }
    }
}

fn clauses(insts: &[&Inst]) -> impl Iterator<Item = usize> {
    (0..insts.len()).filter(|&at| insts[at].class() == Class::Clause)
}

/// The instructions that the clause at an index covers.
pub fn covered(insts: &[impl Borrow<Inst>], clause: usize) -> impl Iterator<Item = usize> {
    let length = (insts[clause].borrow().immediate().unwrap_or(0) & 63) as usize + 1;
    let following = clause + 1..insts.len();
    following.filter(|&at| insts[at].borrow().class() != Class::Label).take(length)
}

/// Padding counts towards the length, but may come and go.
fn members(insts: &[&Inst], clause: usize) -> impl Iterator<Item = usize> {
    covered(insts, clause).filter(|&at| !matches!(insts[at].class(), Class::Padding | Class::Delay))
}
