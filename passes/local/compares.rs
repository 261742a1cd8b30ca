//! The part of `fold` that drops a compare whose answer, or the opposite, the instruction before it
//! leaves in SCC or could leave there.
//!
//! ```text
//! s_add_i32 s0, s0, 1         ; s_add_u32 s0, s0, 1
//! s_cmp_lg_u32 s0, 0          ; removed
//! s_cselect_b32 s3, s4, s5    ; s_cselect_b32 s3, s5, s4
//! ```

use crate::algebra::{Prim, Term, Terms, execute};
use crate::cfg::InstId;
use crate::edit::{Change, Editor};
use crate::ir::{Reliance, Ssa, ValueId, Viewpoint};
use crate::isa::{Inst, Meaning, Operation, Unit, UnitSet};

pub fn drop_compare(editor: &mut Editor, id: InstId) -> Option<()> {
    let Editor { ssa, terms, .. } = editor;
    if ssa.inst(id).writes != UnitSet::SCC {
        return None;
    }
    let result = ssa.result_in(id, Unit::SCC)?;
    let (before, later) = (ssa.value_at(Unit::SCC, Viewpoint::before(id))?, ssa.term(result));
    let mut changes = vec![Change::Delete(id)];
    let mut earlier = ssa.term(before);
    if let Some((add, unsigned, carry)) = with_carry(ssa, terms, before) {
        changes.push(Change::Replace(add, unsigned));
        earlier = carry;
    }
    // Only a plain negation: a select on any other form of it would no longer be the same term.
    let negates = |one, other| terms.with_constant(Prim::Xor, one) == Some((other, 1));
    if negates(earlier, later) || negates(later, earlier) {
        for found in ssa.graph.uses(result) {
            let reader = found.inst()?;
            changes.push(Change::Replace(reader, on_the_opposite(ssa, ssa.inst(reader))?));
        }
    } else if earlier != later || changes.len() == 1 {
        // One that repeats SCC as it is belongs to `redundant-moves`.
        return None;
    }
    editor.apply(changes).then_some(())
}

/// If a signed add of 1 made this SCC for nobody: that add, an unsigned one, and its carry.
fn with_carry(ssa: &Ssa, terms: &mut Terms, scc: ValueId) -> Option<(InstId, Inst, Term)> {
    let id = ssa.maker(scc)?;
    let add = ssa.inst(id);
    let [to, a, b] = add.operands[..] else { return None };
    if add.op.meaning?.operation != Operation::AddSigned
        || ssa.is_read(scc)
        || a.value.bits().or(b.value.bits()) != Some(1)
    {
        return None;
    }
    let meaning = Meaning::narrow(Operation::Add(false));
    let unsigned = Inst::computing(ssa.target, meaning, &[to.value, a.value, b.value])?;
    let read = |unit| ssa.input_in(id, unit).map_or(Term::ZERO, |value| ssa.term(value));
    let results = execute(terms, &unsigned, read)?;
    let &(_, carry) = results.iter().find(|&&(unit, _)| unit == Unit::SCC)?;
    Some((id, unsigned, carry))
}

/// A select or a branch that does the same when SCC is inverted.
fn on_the_opposite(ssa: &Ssa, reader: &Inst) -> Option<Inst> {
    match reader.branch_condition(ssa.target) {
        Some(condition) if ssa.reliance == Reliance::Branches => {
            Some(reader.branching_on(Some(condition.inverted()), ssa.target))
        }
        _ if reader.op.meaning?.operation == Operation::Select => {
            reader.with(ssa.target, &[(1, reader.operands[2].value), (2, reader.operands[1].value)])
        }
        _ => None,
    }
}
