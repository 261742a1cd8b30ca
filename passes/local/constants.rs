//! Gives a constant an encoding that needs no literal.
//!
//! ```text
//! s_mov_b32 s4, 0x1234        ; s_movk_i32 s4, 0x1234
//! s_mov_b32 s5, 0x80000000    ; s_brev_b32 s5, 1
//! s_cmp_lt_u32 s6, 0x100      ; s_cmpk_lt_u32 s6, 0x100
//! s_or_b32 s7, s7, 0x10000    ; s_bitset1_b32 s7, 16
//! ```

use smallvec::{SmallVec, smallvec};

use super::bindings_read;
use super::select::Selector;
use crate::cfg::InstId;
use crate::edit::{Change, Editor};
use crate::ir::Viewpoint;
use crate::isa::{Inst, Logic, Meaning, Operation, Sign, Target, Unit, Value};
use crate::passes::Work;

/// The size of a scalar instruction without a literal.
const SHORT: u8 = 4;

pub fn run(editor: &mut Editor, work: &Work) {
    work.each(editor, |editor, id| shorten(editor, id).or_else(|| move_if_not(editor, id)));
}

fn shorten(editor: &mut Editor, id: InstId) -> Option<()> {
    let Editor { ssa, terms, .. } = editor;
    let old = ssa.inst(id);
    if old.size <= SHORT || !ssa.is_pure(id) {
        return None;
    }
    let mut shorter = spellings(old, ssa.target)?.into_iter().flatten();
    let wanted = bindings_read(ssa, id);
    let mut selector = Selector::new(ssa, terms, Viewpoint::before(id));
    let new = shorter.find(|new| {
        new.size < old.size
            && old.writes.covers(new.writes)
            && !wanted.is_empty()
            && selector.reads_of(std::slice::from_ref(new), &wanted).is_some()
    })?;
    editor.apply(vec![Change::Replace(id, new)]).then_some(())
}

/// Inverts the compare of a select that keeps its register if SCC is 1.
///
/// ```text
/// s_cmp_lg_u32 s7, 3             ; s_cmp_eq_u32 s7, 3
/// s_cselect_b32 s6, s6, 0x3e8    ; s_cmovk_i32 s6, 0x3e8
/// ```
fn move_if_not(editor: &mut Editor, id: InstId) -> Option<()> {
    let ssa = &editor.ssa;
    let old = ssa.inst(id);
    if old.size <= SHORT || old.op.meaning?.operation != Operation::Select {
        return None;
    }
    let [to, kept, constant] = [0, 1, 2].map(|index| old.operands[index].value);
    let move_if = Inst::computing(ssa.target, Meaning::narrow(Operation::MoveIf), &[to, constant])?;
    let scc = ssa.input_in(id, Unit::SCC)?;
    if to != kept || move_if.size > SHORT || ssa.graph.uses(scc).count() > 1 {
        return None;
    }
    let compare = ssa.maker(scc)?;
    let inverted = ssa.inst(compare).opposite_compare(ssa.target)?;
    editor
        .apply(vec![Change::Replace(compare, inverted), Change::Replace(id, move_if)])
        .then_some(())
}

/// Instructions that may do the same.
fn spellings(inst: &Inst, target: Target) -> Option<SmallVec<[Option<Inst>; 3]>> {
    let Meaning { operation, wide } = inst.op.meaning?;
    let bits = inst.operands.iter().find_map(|operand| operand.value.bits())?;
    let spell = |operation, constants: &[u64]| {
        let mut values: SmallVec<[Value; 3]> = smallvec![inst.operands[0].value];
        values.extend(constants.iter().map(|&bits| Value::constant(bits)));
        Inst::computing(target, Meaning { operation, wide }, &values)
    };
    let mut found = SmallVec::new();
    match operation {
        Operation::Move => {
            let reversed = if wide { bits.reverse_bits() } else { bits.reverse_bits() >> 32 };
            let (width, offset) = (bits.count_ones(), bits.trailing_zeros());
            let is_one_run = bits.unbounded_shr(offset).trailing_ones() == width;
            found.push(spell(Operation::Move, &[bits]));
            found.push(spell(Operation::Reverse, &[reversed]));
            if is_one_run {
                found.push(spell(Operation::FieldMask, &[width.into(), offset.into()]));
            }
        }
        // These have a form that takes its first source from its result's register.
        Operation::Mul => found.push(spell(operation, &[bits])),
        Operation::AddSigned | Operation::Add(false) => {
            found.push(spell(Operation::AddSigned, &[bits]));
        }
        Operation::Select => found.push(spell(Operation::MoveIf, &[bits])),
        Operation::Logic(Logic::Or) => {
            found.push(spell(Operation::SetBit(true), &[bits.trailing_zeros().into()]));
        }
        Operation::Logic(Logic::And) => {
            found.push(spell(Operation::SetBit(false), &[bits.trailing_ones().into()]));
        }
        // The sign decides how 16 bits are extended, and for equality nothing else.
        Operation::Compare(relation, _) => {
            let signs = [Sign::Unsigned, Sign::Signed];
            found.extend(signs.map(|sign| spell(Operation::Compare(relation, sign), &[bits])));
        }
        _ => return None,
    }
    Some(found)
}
