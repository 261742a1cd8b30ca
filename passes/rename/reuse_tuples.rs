//! Builds a descriptor in a tuple that has part of it already, rather than in a second one.
//!
//! ```text
//! s_mov_b64 s[12:13], s[2:3]                   ; removed
//! s_mov_b64 s[14:15], s[10:11]                 ; s_mov_b64 s[8:9], s[2:3]
//! buffer_load_ushort v0, off, s[12:15], 0      ; buffer_load_ushort v0, off, s[8:11], 0
//! ```

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::MAX_TRIES;
use crate::algebra::{Term, Terms};
use crate::cfg::{InstId, Place};
use crate::edit::{Change, Editor};
use crate::ir::{Ssa, Use, ValueId, Viewpoint};
use crate::isa::{Access, Inst, Reg, Unit, UnitSet, Value};
use crate::passes::Work;

/// A tuple with more uses than this is not worth moving.
const MAX_USES: u32 = 512;

/// A tuple, some of whose parts were moved into it only for the instructions that read it whole.
struct BuiltTuple {
    reg: Reg,
    words: SmallVec<[Term; 8]>,
    moves: SmallVec<[InstId; 4]>,
    /// Where the first of those instructions is.
    place: Place,
    /// One of the parts that were moved.
    part: ValueId,
}

/// Another tuple, and the moves that would complete it.
struct Substitute {
    reg: Reg,
    copies: Vec<Inst>,
}

pub fn run(editor: &mut Editor, work: &Work) {
    work.each(editor, |editor, id| {
        let Editor { ssa, terms, .. } = &*editor;
        let tuple = tuple_completed_by(ssa, id)?;
        let mut substitutes = substitutes(ssa, terms, &tuple);
        substitutes.sort_by_key(|substitute| substitute.copies.len());
        substitutes.into_iter().take(MAX_TRIES).find_map(|it| substitute(editor, &tuple, it))
    });
}

/// The tuple of which this is the last of two or more moves, all in the block of its readers.
fn tuple_completed_by(ssa: &Ssa, id: InstId) -> Option<BuiltTuple> {
    if !ssa.is_move(id) {
        return None;
    }
    let part = ssa.graph.results(id).next()?;
    let reg_of = |found: Use| {
        let (user, index) = found.operand()?;
        let operand = ssa.inst(user).operands[index];
        let is_free = operand.access == Access::Read && ssa.code.block(user) == ssa.code.block(id);
        if is_free { operand.reg() } else { None }
    };
    let reg = reg_of(ssa.graph.uses(part).next()?)?;
    if usize::from(reg.count) <= ssa.inst(id).writes.len()
        || ssa.graph.def(part).use_count > MAX_USES
    {
        return None;
    }
    let first_user =
        ssa.graph.uses(part).filter_map(Use::inst).min_by_key(|&it| ssa.code.position(it))?;
    let parts: SmallVec<[ValueId; 8]> =
        reg.units().map(|unit| ssa.input_in(first_user, unit)).collect::<Option<_>>()?;

    let reads_this_tuple = |found: Use| {
        let has_these_parts = |user| {
            reg.units().zip(&parts).all(|(unit, &part)| ssa.input_in(user, unit) == Some(part))
        };
        ssa.budget.spend(1)
            && reg_of(found) == Some(reg)
            && found.inst().is_some_and(has_these_parts)
    };
    let mut moves: SmallVec<[InstId; 4]> =
        parts.iter().filter_map(|&part| ssa.maker(part)).collect();
    moves.dedup();
    moves.retain(|&mut maker| {
        ssa.code.block(maker) == ssa.code.block(id)
            && ssa.is_move(maker)
            && ssa.graph.results(maker).all(|value| ssa.graph.uses(value).all(reads_this_tuple))
    });
    let last_move = moves.iter().max_by_key(|&&maker| ssa.code.position(maker));
    if moves.len() < 2 || last_move != Some(&id) {
        return None;
    }
    let words = parts.iter().map(|&part| ssa.term(part)).collect();
    Some(BuiltTuple { reg, words, moves, place: Place::Before(first_user), part })
}

/// The tuples that hold some of the words in their places, and need fewer moves for the rest.
fn substitutes(ssa: &Ssa, terms: &Terms, tuple: &BuiltTuple) -> Vec<Substitute> {
    let view = Viewpoint { place: tuple.place, without: &tuple.moves };
    let mut starts = UnitSet::EMPTY;
    for (offset, &word) in (0..).zip(&tuple.words) {
        let holders = ssa.holders(&[word], view).into_iter();
        starts |= holders.filter_map(|it| it.first.0.checked_sub(offset).map(Unit)).collect();
    }
    let regs = starts.iter().map(|start| Reg::new(start, tuple.reg.count));
    regs.filter(|&reg| reg != tuple.reg && ssa.target.can_name(reg))
        .filter(|reg| ssa.target.sgprs().covers(reg.set()))
        .filter_map(|reg| {
            Some(Substitute { reg, copies: completion(ssa, terms, reg, tuple, view)? })
        })
        .filter(|substitute| substitute.copies.len() < tuple.moves.len())
        .collect()
}

/// Moves that give `reg` the tuple's words where it lacks them, two at a time where they can.
fn completion(
    ssa: &Ssa,
    terms: &Terms,
    reg: Reg,
    tuple: &BuiltTuple,
    view: Viewpoint,
) -> Option<Vec<Inst>> {
    let word = |unit: Unit| tuple.words[usize::from(unit.0 - reg.first.0)];
    let mut missing: UnitSet = reg.units().filter(|&it| !ssa.holds(it, word(it), view)).collect();
    let mut copies = Vec::new();
    while let Some(first) = missing.iter().next() {
        let widths = [Reg::new(first, 2), Reg::single(first)].into_iter();
        let copy = widths.filter(|to| missing.covers(to.set())).find_map(|to| {
            let words: SmallVec<[Term; 2]> = to.units().map(word).collect();
            let holders = ssa.holders(&words, view).into_iter().map(Value::Reg);
            let mut sources = holders.chain(terms.constant_operand(&words));
            sources.find_map(|from| Inst::copy(ssa.target, to, from))
        })?;
        missing -= copy.writes;
        copies.push(copy);
    }
    Some(copies)
}

fn substitute(editor: &mut Editor, tuple: &BuiltTuple, other: Substitute) -> Option<()> {
    let ssa = &editor.ssa;
    let mut users = IndexMap::<InstId, SmallVec<[(usize, Value); 2]>, FxBuildHasher>::default();
    for found in ssa.graph.uses(tuple.part) {
        let (user, index) = found.operand()?;
        users.entry(user).or_default().push((index, Value::Reg(other.reg)));
    }
    let mut changes: Vec<_> = tuple.moves.iter().map(|&id| Change::Delete(id)).collect();
    changes.extend(other.copies.into_iter().map(|copy| Change::Insert(tuple.place, copy)));
    for (user, operands) in users {
        changes.push(Change::Rewrite(user, ssa.inst(user).with(ssa.target, &operands)?));
    }
    editor.apply(changes).then_some(())
}
