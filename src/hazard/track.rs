//! Carries the state of a rule that counts no distance along every path of a function.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::code::{Code, Entry};
use super::kind::Kind;
use super::{Basis, Hazard, Rule};
use crate::isa::{BlockId, UnitSet};

/// What may be under way at some place. The default is that nothing is.
pub(super) trait State: Clone + Default {
    /// Whether the calling convention says what a caller and a callee leave behind. `step` must
    /// then see to calls.
    const CONVENTION: bool;

    /// Runs instruction `at`, or the end of the text, and reports what it risks.
    fn step(&mut self, code: &Code, at: usize, found: &mut Vec<Hazard>);

    /// The kinds that `step` has something to do for in this state, besides unseen code.
    fn heeds(&self) -> Kind {
        Kind::all()
    }

    /// Adds what another path brings, and says whether that was anything new.
    fn merge(&mut self, other: &Self) -> bool;

    /// Supposes the worst of code that cannot be seen.
    fn suspect(&mut self, code: &Code);

    /// What the calling convention lets a caller leave behind.
    fn called(&mut self, _code: &Code) {}
}

pub(super) fn check<S: State>(code: &Code, found: &mut Vec<Hazard>) {
    solve::<S>(code, Kind::empty(), found, |_, _| {});

    let calls = !S::CONVENTION && (code.has(Kind::CALL) || code.entry == Entry::Call);
    let unknown = code.has(Kind::UNKNOWN);
    if !(calls || unknown || code.entry == Entry::Fallthrough) {
        return;
    }
    let mut supposed = Vec::new();
    solve::<S>(
        code,
        if calls { Kind::UNKNOWN | Kind::CALL } else { Kind::UNKNOWN },
        &mut supposed,
        |_, _| {},
    );
    let basis = if unknown { Basis::UnknownCode } else { Basis::Outside };
    let mut reported: Vec<(Rule, UnitSet)> = Vec::new();
    for mut hazard in supposed {
        if basis == Basis::Outside {
            let place =
                reported.iter().position(|(rule, _)| *rule == hazard.rule).unwrap_or_else(|| {
                    reported.push((hazard.rule, UnitSet::EMPTY));
                    reported.len() - 1
                });
            hazard.units -= reported[place].1;
            reported[place].1 |= hazard.units;
            if hazard.units.is_empty() {
                continue;
            }
        }
        found.push(Hazard { basis, ..hazard });
    }
}

/// Runs to a fixed point, suspecting the instructions of the `suspects` kinds and, if there are
/// any, the entry. `watch` sees the state before each instruction, the last time at its fullest.
///
/// A block runs again only when its state has grown, which it can do a bounded number of times.
/// Blocks that the entry does not reach run too: a kernel may have a second entry.
pub(super) fn solve<S: State>(
    code: &Code,
    suspects: Kind,
    found: &mut Vec<Hazard>,
    mut watch: impl FnMut(usize, &S),
) {
    let flow = code.flow;
    let mut states = vec![S::default(); flow.len()];
    match code.entry {
        Entry::Call if S::CONVENTION => states[0].called(code),
        Entry::Call | Entry::Fallthrough if !suspects.is_empty() => states[0].suspect(code),
        _ => {}
    }
    let mut queued = vec![true; flow.len()];
    let mut first_round =
        flow.blocks().filter(|&block| flow.rank(block).is_none()).chain(flow.order.iter().copied());
    let mut again: BinaryHeap<Reverse<(Option<u32>, BlockId)>> = BinaryHeap::new();
    while let Some(block) =
        first_round.next().or_else(|| again.pop().map(|Reverse((_, block))| block))
    {
        queued[block.index()] = false;
        let mut state = states[block.index()].clone();
        let range = flow.range(block);
        for at in range.start..range.end + usize::from(block == flow.last()) {
            watch(at, &state);
            if !code.kinds[at].intersects(state.heeds() | Kind::OPAQUE) {
                continue;
            }
            state.step(code, at, found);
            if code.kinds[at].intersects(suspects) {
                state.suspect(code);
            }
        }
        for next in flow.successors(block) {
            if states[next.index()].merge(&state)
                && !std::mem::replace(&mut queued[next.index()], true)
            {
                again.push(Reverse((flow.rank(next), next)));
            }
        }
    }
}

/// Ors each of the listed fields of `$other` into `$state`, and says whether any grew.
macro_rules! merge_fields {
    ($state:ident, $other:ident: $($field:ident),+) => {{
        let before = ($($state.$field,)+);
        $($state.$field |= $other.$field;)+
        before != ($($state.$field,)+)
    }};
}
pub(super) use merge_fields;
