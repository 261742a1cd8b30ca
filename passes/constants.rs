//! Gives a constant an encoding that needs no literal.
//!
//! ```text
//! s_mov_b32 s4, 0x1234        ; s_movk_i32 s4, 0x1234
//! s_mov_b32 s5, 0x80000000    ; s_brev_b32 s5, 1
//! s_cmp_lt_u32 s6, 0x100      ; s_cmpk_lt_u32 s6, 0x100
//! ```

use super::Input;
use super::select::Selector;
use crate::edit::{Batch, Change, Ledger};
use crate::isa::{Inst, Meaning, Operation, Target, Value};

pub fn run(Input { view, terms, .. }: &mut Input, batch: &mut Batch) {
    let ledger = Ledger::new(view);
    view.walk(|cursor| {
        let (at, old) = (cursor.at, cursor.inst());
        if old.size > 4 && view.is_pure(at) {
            let wanted: Vec<_> = view
                .graph
                .results(at)
                .map(|value| (view.graph.def(value).unit, view.term(value)))
                .collect();
            let mut selector = Selector { cursor, ledger: &ledger, terms };
            let mut shorter = spellings(old, view.target)
                .into_iter()
                .filter(|new| new.size < old.size && new.writes == old.writes);
            if let Some(new) =
                shorter.find(|new| selector.computes(std::slice::from_ref(new), &wanted).is_some())
            {
                batch.propose(at, vec![Change::Replace(at, new)]);
            }
        }
    });
}

/// Instructions that may do the same.
fn spellings(inst: &Inst, target: Target) -> Vec<Inst> {
    let values: Vec<Value> = inst.operands.iter().map(|operand| operand.value).collect();
    let (Some(bits), Some(Meaning { operation, wide })) =
        (values.iter().find_map(|value| value.bits()), inst.op.meaning)
    else {
        return vec![];
    };
    let (to, constant) = (values[0], Value::constant(bits));
    let spell = |name: &str, values: &[Value]| Inst::new(target, name, values);
    let options = match operation {
        Operation::Move => {
            let reversed =
                if wide { bits.reverse_bits() } else { (bits as u32).reverse_bits().into() };
            let field = [bits.count_ones(), bits.trailing_zeros()]
                .map(|count| Value::constant(count.into()));
            vec![
                spell("s_movk_i32", &[to, constant]),
                spell(
                    if wide { "s_brev_b64" } else { "s_brev_b32" },
                    &[to, Value::constant(reversed)],
                ),
                spell(if wide { "s_bfm_b64" } else { "s_bfm_b32" }, &[to, field[0], field[1]]),
            ]
        }
        Operation::AddSigned => vec![spell("s_addk_i32", &[to, constant])],
        Operation::Mul => vec![spell("s_mulk_i32", &[to, constant])],
        Operation::Compare(..) => {
            let name = inst.op.name.replace("s_cmp_", "s_cmpk_");
            [name.replace("_i32", "_u32"), name.replace("_u32", "_i32")]
                .map(|name| spell(&name, &[to, constant]))
                .to_vec()
        }
        _ => vec![],
    };
    options.into_iter().flatten().collect()
}
