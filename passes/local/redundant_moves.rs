//! Deletes an instruction whose results, as far as they are read, are already in their registers.
//!
//! ```text
//! s_mov_b32 s4, s2            s_and_b32 s0, s1, s2
//! s_mov_b32 s2, s4 ; removed  s_cmp_lg_u32 s0, 0   ; removed
//! ```

use super::{bindings_read, freed_by};
use crate::cfg::InstId;
use crate::edit::{Change, Editor};
use crate::ir::Viewpoint;
use crate::passes::Work;

pub fn run(editor: &mut Editor, work: &Work) {
    work.each(editor, already_there);
}

fn already_there(editor: &mut Editor, id: InstId) -> Option<()> {
    let ssa = &editor.ssa;
    let read = ssa.read_results(id);
    // One with no result that is read is `dead-code`'s.
    if read.is_empty()
        || !read.iter().all(|&value| ssa.recurs_in_its_unit(value))
        || !ssa.is_pure(id)
    {
        return None;
    }
    let results = bindings_read(ssa, id);
    if !results.iter().all(|it| ssa.holds(it.unit, it.term, Viewpoint::before(id))) {
        return None;
    }
    let deleted = freed_by(ssa, id, &results).into_iter().chain([id]);
    editor.apply(deleted.map(Change::Delete).collect()).then_some(())
}
