//! The passes that change an instruction or two, and leave every value in its register.

mod compares;
pub mod constants;
pub mod dead_code;
pub mod fold;
pub mod forward;
pub mod padding;
pub mod pair;
pub mod redundant_moves;
pub(super) mod select;

use smallvec::{SmallVec, smallvec};

use crate::algebra::Term;
use crate::cfg::InstId;
use crate::ir::{Ssa, ValueId};
use crate::isa::Unit;

/// How many instructions one edit may take with it. `dead-code` gets any others.
const MAX_FREED: usize = 8;

/// That a unit holds a term, or is to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Binding {
    pub unit: Unit,
    pub term: Term,
}

pub(super) type Bindings = SmallVec<[Binding; 4]>;

impl Binding {
    fn of(ssa: &Ssa, value: ValueId) -> Binding {
        Binding { unit: ssa.unit(value), term: ssa.term(value) }
    }
}

/// The results of an instruction that are read, in the order of their units.
pub(super) fn bindings_read(ssa: &Ssa, id: InstId) -> Bindings {
    let read = ssa.read_results(id).into_iter();
    let mut bindings: Bindings = read.map(|value| Binding::of(ssa, value)).collect();
    bindings.sort_unstable_by_key(|binding| binding.unit);
    bindings
}

/// The instructions that would have no reader left, if `id` read `still_read` and nothing else.
/// The nearest come first.
pub(super) fn freed_by(ssa: &Ssa, id: InstId, still_read: &[Binding]) -> SmallVec<[InstId; 4]> {
    let mut gone: SmallVec<[InstId; 4]> = smallvec![id];
    let mut next = 0;
    while next < gone.len() && gone.len() <= MAX_FREED {
        for maker in ssa.graph.inputs(gone[next]).filter_map(|input| ssa.maker(input.value)) {
            let is_unread = |result| {
                ssa.graph.uses(result).all(|it| it.inst().is_some_and(|user| gone.contains(&user)))
                    && !still_read.contains(&Binding::of(ssa, result))
            };
            if !gone.contains(&maker)
                && ssa.graph.results(maker).all(is_unread)
                && (ssa.is_pure(maker) || ssa.computes_lanes(ssa.inst(maker)))
            {
                gone.push(maker);
            }
        }
        next += 1;
    }
    gone.remove(0);
    gone
}
