//! Gives a constant an encoding that needs no literal.
//!
//! ```text
//! s_mov_b32 s4, 0x1234        ; s_movk_i32 s4, 0x1234
//! s_mov_b32 s5, 0x80000000    ; s_brev_b32 s5, 1
//! s_cmp_lt_u32 s6, 0x100      ; s_cmpk_lt_u32 s6, 0x100
//! ```

use smallvec::{SmallVec, smallvec};

use super::bindings_read;
use super::select::Selector;
use crate::cfg::InstId;
use crate::edit::{Change, Editor};
use crate::ir::Viewpoint;
use crate::isa::{Inst, Meaning, Operation, Sign, Target, Value};
use crate::passes::Work;

/// The size of a scalar instruction without a literal.
const SHORT: u8 = 4;

pub fn run(editor: &mut Editor, work: &Work) {
    work.each(editor, shorten);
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
            && new.writes == old.writes
            && !wanted.is_empty()
            && selector.reads_of(std::slice::from_ref(new), &wanted).is_some()
    })?;
    editor.apply(vec![Change::Replace(id, new)]).then_some(())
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
        Operation::AddSigned | Operation::Mul => found.push(spell(operation, &[bits])),
        // The sign decides how 16 bits are extended, and for equality nothing else.
        Operation::Compare(relation, _) => {
            let signs = [Sign::Unsigned, Sign::Signed];
            found.extend(signs.map(|sign| spell(Operation::Compare(relation, sign), &[bits])));
        }
        _ => return None,
    }
    Some(found)
}
