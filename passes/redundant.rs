//! Deletes an instruction whose results, as far as they are read, are already in their registers.
//!
//! ```text
//! s_mov_b32 s4, s2            s_and_b32 s0, s1, s2
//! s_mov_b32 s2, s4 ; removed  s_cmp_lg_u32 s0, 0   ; removed
//! ```

use smallvec::SmallVec;

use super::Input;
use crate::edit::{Batch, Change, Ledger};
use crate::ir::ValueId;

pub fn run(Input { view, .. }: &mut Input, batch: &mut Batch) {
    let mut ledger = Ledger::new(view);
    view.walk(|cursor| {
        let read = view.graph.results(cursor.at).filter(|&result| ledger.reads(result) > 0);
        let earlier: Option<SmallVec<[ValueId; 3]>> = read
            .map(|result| {
                let there = cursor.value(view.graph.def(result).unit)?;
                (view.term(there) == view.term(result) && ledger.is_there(there)).then_some(there)
            })
            .collect();
        if let Some(earlier) =
            earlier.filter(|earlier| !earlier.is_empty() && view.is_pure(cursor.at))
        {
            let freed = ledger.freed(batch, &[cursor.at], &earlier);
            ledger.propose(batch, cursor.at, vec![Change::Delete(cursor.at)], &earlier, &freed);
        }
    });
}
