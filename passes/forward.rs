//! Deletes a copy, a constant or a repeated computation, if every user can have its value
//! elsewhere.
//!
//! ```text
//! s_mov_b32 s4, s2          ; removed
//! v_add_u32 v0, s4, v1      ; v_add_u32 v0, s2, v1
//! ```

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Input;
use crate::algebra::{Term, Terms};
use crate::analysis::{Cursor, View};
use crate::edit::{Batch, Change, Ledger};
use crate::ir::{Use, ValueId};
use crate::isa::{Access, Format, Inst, Operand, Type, Value};

/// How many other registers are considered for one operand.
const MAX_HOLDERS: usize = 3;

/// Something else that an operand could be, and the values that it would read.
struct Alternative {
    operand: Value,
    values: SmallVec<[ValueId; 2]>,
}

/// An instruction's index and one of its operands.
type Place = (usize, usize);

pub fn run(Input { view, terms, .. }: &mut Input, batch: &mut Batch) {
    let graph = &view.graph;
    let is_candidate = |at: usize| {
        let movable = |value| {
            view.repeats(value) && graph.uses(value).all(|how| matches!(how, Use::Operand(..)))
        };
        graph.results(at).any(|value| graph.def(value).reads > 0)
            && graph.results(at).all(|value| graph.def(value).reads == 0 || movable(value))
            && view.is_pure(at)
    };
    let candidates: Vec<usize> =
        graph.busy(0..view.insts.len()).filter(|&at| is_candidate(at)).collect();
    let mut wanted = vec![false; graph.len()];
    candidates
        .iter()
        .flat_map(|&at| graph.results(at))
        .for_each(|value| wanted[value.index()] = true);

    let mut alternatives: FxHashMap<Place, Vec<Alternative>> = FxHashMap::default();
    view.walk(|cursor| {
        for (_, how) in graph.inputs(cursor.at).filter(|input| wanted[input.0.index()]) {
            if let Use::Operand(_, index) = how {
                let index = usize::from(index);
                alternatives
                    .entry((cursor.at, index))
                    .or_insert_with(|| find(cursor, terms, &cursor.inst().operands[index]));
            }
        }
    });

    // Later copies go first, so that each of a chain is forwarded to the oldest source.
    let mut ledger = Ledger::new(view);
    for &at in candidates.iter().rev() {
        bypass(view, batch, &mut ledger, &alternatives, at);
    }
}

/// Constants come first: they tie up no register.
fn find(cursor: &Cursor, terms: &Terms, operand: &Operand) -> Vec<Alternative> {
    let Some(reg) = operand.reg().filter(|_| operand.access == Access::Read) else { return vec![] };
    let Some(words) =
        reg.units().map(|unit| cursor.term(unit)).collect::<Option<SmallVec<[Term; 4]>>>()
    else {
        return vec![];
    };
    let format = cursor.inst().op.format;
    // A scalar load's constant offset is another addressing form, and SDWA would pick a part.
    let takes_constants = matches!(operand.ty, Type::B32 | Type::B64 | Type::I64 | Type::F64)
        && operand.mods.is_empty()
        && !matches!(format, Format::Smem | Format::Sdwa);
    let constant = terms.operand(&words).filter(|_| takes_constants);
    let null = constant
        .filter(|constant| constant.bits() == Some(0) && format == Format::Buffer)
        .map(|_| Value::Null);
    let constants = constant
        .into_iter()
        .chain(null)
        .map(|operand| Alternative { operand, values: SmallVec::new() });
    let holders =
        cursor.holders(&words).into_iter().filter(|&other| other != reg).take(MAX_HOLDERS);
    constants
        .chain(holders.map(|other| Alternative {
            operand: Value::Reg(other),
            values: cursor.values(other.set()).collect(),
        }))
        .collect()
}

fn bypass(
    view: &View,
    batch: &mut Batch,
    ledger: &mut Ledger,
    alternatives: &FxHashMap<Place, Vec<Alternative>>,
    at: usize,
) -> Option<()> {
    let graph = &view.graph;
    if batch.is_barred(at) || graph.results(at).any(|value| ledger.is_revived(value)) {
        return None;
    }
    let mut users: IndexMap<usize, Inst, FxBuildHasher> = IndexMap::default();
    let mut acquired = vec![];
    for how in graph.results(at).flat_map(|value| graph.uses(value)) {
        let Use::Operand(user, index) = how else { return None };
        let (user, index) = (user as usize, usize::from(index));
        let old = view.insts[user].operands[index].value;
        let Some(inst) = users
            .get(&user)
            .or(batch.current(user))
            .filter(|inst| inst.operands[index].value == old)
        else {
            continue;
        };
        let usable = alternatives.get(&(user, index))?.iter().filter(|alternative| {
            alternative
                .values
                .iter()
                .all(|&value| ledger.is_there(value) && graph.writer(value) != Some(at))
        });
        let rewritten = usable.filter_map(|alternative| {
            // An instruction may name the register twice, and have room for only one.
            let same = (0..inst.operands.len())
                .filter(|&other| inst.operands[other] == inst.operands[index]);
            let changes: SmallVec<[_; 2]> =
                same.map(|other| (other, alternative.operand)).collect();
            Some((inst.with(view.target, &changes)?, alternative))
        });
        let (inst, alternative) = rewritten.min_by_key(|(inst, _)| inst.size)?;
        acquired.extend(&alternative.values);
        users.insert(user, inst);
    }
    let changes = users
        .into_iter()
        .map(|(user, inst)| Change::Replace(user, inst))
        .chain([Change::Delete(at)]);
    batch.propose(at, changes.collect()).then(|| {
        acquired.into_iter().for_each(|value| ledger.acquire(value));
        graph.results(at).for_each(|value| ledger.forget(value));
    })
}
