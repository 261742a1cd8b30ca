//! Deletes padding that the input needed and the code no longer does.
//!
//! ```text
//! v_readfirstlane_b32 s4, v0
//! s_nop 3                         ; removed, once the load below is given another register
//! buffer_load_dword v1, off, s[0:3], s4
//! ```
//!
//! Padding for which no rule gives a reason stays: its author may know something that we do not.

use smallvec::SmallVec;

use crate::cfg::InstId;
use crate::edit::{Change, Editor};
use crate::passes::Work;

/// The longest row of padding that is taken as one.
const MAX_ROW: usize = 8;

pub fn run(editor: &mut Editor, work: &Work) {
    if !editor.records.is_empty() {
        work.each(editor, drop_row);
    }
}

/// A long distance takes several `s_nop`s in a row, which have one cause.
fn drop_row(editor: &mut Editor, id: InstId) -> Option<()> {
    let ssa = &editor.ssa;
    if !editor.is_plain_padding(id)
        || ssa.code.previous(id).is_some_and(|above| editor.is_plain_padding(above))
    {
        return None;
    }
    let rest = ssa.code.after(id).take_while(|&next| editor.is_plain_padding(next));
    let row: SmallVec<[InstId; 2]> = [id].into_iter().chain(rest).take(MAX_ROW).collect();
    let is_dropped = !editor.is_needed(&row)
        && editor.had_a_known_cause(&row)
        && editor.apply(row.into_iter().map(Change::Delete).collect());
    is_dropped.then_some(())
}
