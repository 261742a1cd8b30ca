//! Deletes the logic on a lane mask, if all that reads its result is more such logic and can do
//! without it.
//!
//! ```text
//!     s_or_b64 exec, exec, s[6:7]        ; removed
//! .L1:
//!     s_or_b64 exec, exec, s[4:5]        ; removed in turn
//!     s_and_saveexec_b64 s[4:5], vcc     ; s_and_b64 exec, s[4:5], vcc
//! ```
//!
//! One rule thus covers the inner of two restores, a region that is closed and opened again, and an
//! arm that is empty. The sets of lanes say which other masks give a reader's result.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use crate::algebra::{LaneSet, Term, Terms, execute};
use crate::cfg::{InstId, Place};
use crate::edit::{Change, Editor};
use crate::ir::{Origin, Ssa, User, ValueId, Viewpoint};
use crate::isa::{Inst, Logic, Meaning, Operation, Reg, Unit, UnitSet, Value};
use crate::passes::Work;
use crate::passes::local::select::Selector;
use crate::passes::local::{Binding, bindings_read};

/// A mask with more readers than this stays.
const MAX_READERS: usize = 4;
/// So does one that makes more words than this, those of the phis that it flows into included.
const MAX_VALUES: usize = 16;

/// The words of a mask, the low one first.
type Mask = SmallVec<[Term; 2]>;

/// The last goes first, so that an outer restore takes over from the inner ones before they are
/// relied on for less.
pub fn run(editor: &mut Editor, work: &Work) {
    let (ssa, terms) = (&editor.ssa, &editor.terms);
    let is_there = |ssa: &Ssa, id| !ssa.code.is_removed(id) && ssa.budget.spend(1);
    let mut ids = work.ids.to_vec();
    ids.retain(|&id| makes_mask(ssa, terms, id));
    for &id in ids.iter().rev() {
        if is_there(&editor.ssa, id) {
            bypass(editor, id).or_else(|| drop_save(editor, id));
        }
    }
    for id in ids {
        if is_there(&editor.ssa, id) {
            join_with_save(editor, id);
        }
    }
}

/// Whether it is logic or a move that is as wide as `exec`.
fn is_mask_logic(ssa: &Ssa, id: InstId) -> bool {
    use Operation::{Logic, Move, Not, SaveExec, WriteExec};
    ssa.inst(id).op.meaning.is_some_and(|meaning| {
        matches!(meaning.operation, Move | Not | Logic(_) | SaveExec(_) | WriteExec(_))
            && meaning.wide == (ssa.target.mask_units() == 2)
    }) && ssa.is_pure(id)
}

fn makes_mask(ssa: &Ssa, terms: &Terms, id: InstId) -> bool {
    is_mask_logic(ssa, id) && ssa.graph.results(id).any(|value| terms.is_mask(ssa.term(value)))
}

/// The instruction that is to go, and what depends on it.
struct Bypassed {
    id: InstId,
    /// Its results, and the phis that they flow into.
    values: IndexSet<ValueId, FxBuildHasher>,
    readers: SmallVec<[InstId; MAX_READERS]>,
}

impl Bypassed {
    /// For the results in some units.
    fn of(ssa: &Ssa, id: InstId, units: UnitSet) -> Option<Bypassed> {
        let results = || ssa.graph.results(id).filter(|&value| units.contains(ssa.unit(value)));
        let (mut phis, mut readers) = (SmallVec::<[ValueId; 4]>::new(), SmallVec::new());
        let mut work: SmallVec<[ValueId; 8]> = results().collect();
        while let Some(value) = work.pop() {
            for found in ssa.graph.uses(value) {
                match found.user {
                    User::Inst(reader) if readers.contains(&reader) => {}
                    User::Inst(reader) if reader != id && is_mask_logic(ssa, reader) => {
                        readers.push(reader);
                    }
                    User::Value(phi) if phis.contains(&phi) => {}
                    User::Value(phi) if matches!(ssa.graph.def(phi).origin, Origin::Phi(_)) => {
                        phis.push(phi);
                        work.push(phi);
                    }
                    _ => return None,
                }
                if readers.len() > MAX_READERS || phis.len() > MAX_VALUES {
                    return None;
                }
            }
        }
        let values = results().chain(phis).collect();
        (!readers.is_empty()).then_some(Bypassed { id, values, readers })
    }
}

fn bypass(editor: &mut Editor, id: InstId) -> Option<()> {
    let Editor { ssa, terms, .. } = editor;
    let bypassed = Bypassed::of(ssa, id, UnitSet::ALL)?;
    let mut changes = vec![Change::Delete(id)];
    for &reader in &bypassed.readers {
        if gives_the_same(ssa, terms, &bypassed, reader) == Some(true) {
            changes.push(Change::Rerun(reader));
            continue;
        }
        let mut sequence = without(ssa, terms, &bypassed, reader)?;
        changes
            .push(sequence.pop().map_or(Change::Delete(reader), |it| Change::Replace(reader, it)));
        changes.extend(sequence.into_iter().map(|it| Change::Insert(Place::Before(reader), it)));
    }
    editor.apply(changes).then_some(())
}

/// Leaves the mask from around an `if` in its register when the `else` begins, so that the restore
/// at the end needs nothing of `exec`, and those just before it can go.
///
/// ```text
/// s_andn2_saveexec_b64 s[4:5], s[4:5]    ; s_andn2_b64 exec, s[4:5], exec
/// ...
/// s_or_b64 exec, exec, s[4:5]
/// ```
fn drop_save(editor: &mut Editor, id: InstId) -> Option<()> {
    let Editor { ssa, terms, .. } = editor;
    let (old, exec) = (ssa.inst(id), Value::Reg(ssa.target.exec()));
    let Meaning { operation: Operation::SaveExec(logic), wide } = old.op.meaning? else {
        return None;
    };
    if old.operands[0].value != old.operands[1].value {
        return None;
    }
    let save = Bypassed::of(ssa, id, old.operands[0].reg()?.set())?;
    let mut changes = Vec::new();
    for &reader in &save.readers {
        if !gives_the_same(ssa, terms, &save, reader)? {
            return None;
        }
        changes.push(Change::Rerun(reader));
    }
    let meaning = Meaning { operation: Operation::Logic(logic), wide };
    let plain = Inst::computing(ssa.target, meaning, &[exec, old.operands[1].value, exec])?;
    changes.push(Change::Replace(id, plain));
    editor.apply(changes).then_some(())
}

/// Whether a reader has the same results on what the registers held before the bypassed one.
fn gives_the_same(
    ssa: &Ssa,
    terms: &mut Terms,
    bypassed: &Bypassed,
    reader: InstId,
) -> Option<bool> {
    let mut inputs = SmallVec::<[Binding; 6]>::new();
    for input in ssa.graph.inputs(reader) {
        let unit = ssa.unit(input.value);
        let term = match ssa.maker(input.value) {
            _ if !bypassed.values.contains(&input.value) => ssa.term(input.value),
            Some(maker) => ssa.term_at(unit, Viewpoint::before(maker))?,
            // The phi would have another term, which only a new build can give it.
            None => return None,
        };
        inputs.push(Binding { unit, term });
    }
    let read = |unit| inputs.iter().find(|it| it.unit == unit).map_or(Term::ZERO, |it| it.term);
    let results = execute(terms, ssa.inst(reader), read)?;
    let (block, wanted) = (ssa.code.block(reader), bindings_read(ssa, reader));
    Some(results.into_iter().all(|(unit, term)| {
        let wanted = wanted.iter().find(|it| it.unit == unit);
        wanted.is_none_or(|it| it.term == ssa.canonical(terms, block, unit, term))
    }))
}

/// Other instructions for a reader's results, perhaps none. `exec` is made before a save of it,
/// which may overwrite a source.
fn without(
    ssa: &Ssa,
    terms: &mut Terms,
    bypassed: &Bypassed,
    reader: InstId,
) -> Option<SmallVec<[Inst; 2]>> {
    let (wanted, exec) = (bindings_read(ssa, reader), ssa.target.exec());
    let view = Viewpoint { place: Place::Before(reader), without: &[bypassed.id] };
    let is_clean = |unit| ssa.value_at(unit, view).is_none_or(|it| !bypassed.values.contains(&it));
    let named = ssa.inst(reader).operands[0].reg()?;
    let mut sources = masks_read(ssa, reader);
    sources.extend(masks_read(ssa, bypassed.id));

    let mut sequence = SmallVec::new();
    for to in [exec].into_iter().chain((named != exec).then_some(named)) {
        let part: SmallVec<[Binding; 2]> =
            wanted.iter().copied().filter(|it| to.set().contains(it.unit)).collect();
        if part.iter().all(|it| is_clean(it.unit) && ssa.holds(it.unit, it.term, view)) {
            continue;
        }
        if part.len() != usize::from(to.count) {
            return None;
        }
        let mask: Mask = part.iter().map(|it| it.term).collect();
        let recipes = recipes(ssa, terms, &mask, &sources);
        let mut selector = Selector::new(ssa, terms, view);
        let mut insts =
            recipes.iter().filter_map(|it| selector.make(it.operation, Some(to), &it.sources));
        sequence.push(insts.find(|inst| inst.reads.iter().all(is_clean))?);
    }
    // Two for one is no loss only if it undoes a save, which `coalesce` may then take away.
    (sequence.len() < 2 || bypassed.readers.len() == 1).then_some(sequence)
}

/// The masks that an instruction reads.
fn masks_read(ssa: &Ssa, id: InstId) -> SmallVec<[Mask; 4]> {
    let inst = ssa.inst(id);
    let named = inst.operands.iter().filter(|it| it.is_read()).filter_map(|it| it.reg());
    let unnamed = inst.op.reads.intersects(UnitSet::EXEC).then(|| ssa.target.exec());
    let mask = |reg: Reg| reg.units().map(|unit| Some(ssa.term(ssa.input_in(id, unit)?))).collect();
    named.chain(unnamed).filter_map(mask).collect()
}

fn lanes_of(ssa: &Ssa, terms: &mut Terms, mask: &[Term]) -> LaneSet {
    terms.mask_lanes([mask[0], mask.get(1).copied().unwrap_or(Term::ZERO)], ssa.target)
}

struct Recipe<'m> {
    operation: Operation,
    sources: SmallVec<[&'m [Term]; 2]>,
}

/// The ways to a mask from a copy of it, or from two of the `sources`.
fn recipes<'m>(
    ssa: &Ssa,
    terms: &mut Terms,
    mask: &'m Mask,
    sources: &'m [Mask],
) -> SmallVec<[Recipe<'m>; 4]> {
    let mut found: SmallVec<[_; 4]> =
        smallvec![Recipe { operation: Operation::Move, sources: smallvec![&mask[..]] }];
    let wanted = lanes_of(ssa, terms, mask);
    let sets: SmallVec<[LaneSet; 6]> = sources.iter().map(|it| lanes_of(ssa, terms, it)).collect();
    for (first, &a) in sets.iter().enumerate().filter(|&(_, &a)| a != wanted) {
        let logics: &[Logic] = if terms.is_subset(wanted, a) {
            &[Logic::And, Logic::AndNotSecond]
        } else if terms.is_subset(a, wanted) {
            &[Logic::Or]
        } else {
            continue;
        };
        for (second, &b) in sets.iter().enumerate() {
            for &logic in logics {
                let lanes = match logic {
                    Logic::And => terms.intersection(a, b),
                    Logic::Or => terms.union(a, b),
                    _ => terms.difference(a, b),
                };
                if lanes == wanted {
                    let sources = smallvec![&sources[first][..], &sources[second][..]];
                    found.push(Recipe { operation: Operation::Logic(logic), sources });
                }
            }
        }
    }
    found
}

/// Makes one instruction of a save of `exec` and the write of it that follows.
///
/// ```text
/// s_mov_b32 s2, exec_lo                 ; removed
/// s_and_b32 exec_lo, s2, vcc_lo         ; s_and_saveexec_b32 s2, vcc_lo
/// ```
fn join_with_save(editor: &mut Editor, id: InstId) -> Option<()> {
    use Logic::{And, AndNotFirst, AndNotSecond, Or, Xor};
    let Editor { ssa, terms, .. } = editor;
    let exec = ssa.target.exec();
    if ssa.inst(id).writes - UnitSet::SCC != exec.set() {
        return None;
    }
    let save = save_before(ssa, id)?;
    let saved = ssa.inst(save).operands[0].reg()?;
    // If only `id` reads the save, the joined one would make it for nobody.
    if ssa.graph.uses(ssa.result_in(save, saved.first)?).all(|found| found.inst() == Some(id)) {
        return None;
    }
    let mut wanted = bindings_read(ssa, id);
    for unit in saved.units() {
        wanted.push(Binding { unit, term: ssa.term(ssa.result_in(save, unit)?) });
    }
    let mut sources = masks_read(ssa, id);
    sources.extend(masks_read(ssa, save));
    let view = Viewpoint { place: Place::Before(id), without: &[save] };
    let mut selector = Selector::new(ssa, terms, view);
    let mut candidates = sources
        .iter()
        .flat_map(|it| [And, Or, Xor, AndNotSecond, AndNotFirst].map(|logic| (logic, it)));
    let joined = candidates.find_map(|(logic, source)| {
        let inst = selector.make(Operation::SaveExec(logic), Some(saved), &[source])?;
        selector.reads_of(std::slice::from_ref(&inst), &wanted).map(|_| inst)
    })?;
    editor.apply(vec![Change::Delete(save), Change::Replace(id, joined)]).then_some(())
}

/// The nearest instruction above that copies `exec`, if `exec` has not changed since for anything
/// but `id` to see.
fn save_before(ssa: &Ssa, id: InstId) -> Option<InstId> {
    const MAX_DISTANCE: usize = 8;
    let exec = ssa.target.exec();
    let touches_exec = |&above: &InstId| {
        let inst = ssa.inst(above);
        inst.writes.intersects(UnitSet::EXEC) || ssa.is_move(above) && inst.reads == exec.set()
    };
    let save = ssa.code.before(id).take(MAX_DISTANCE).find(touches_exec)?;
    let is_unseen = ssa
        .result_in(save, Unit::EXEC_LO)
        .is_none_or(|value| ssa.graph.uses(value).all(|found| found.inst() == Some(id)));
    let is_save = is_mask_logic(ssa, save) && ssa.inst(save).operands[0].reg() != Some(exec);
    (is_save && is_unseen).then_some(save)
}
