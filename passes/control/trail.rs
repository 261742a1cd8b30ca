//! Follows one edge through scalar code and through the branches whose outcome is known on it.

use smallvec::SmallVec;

use super::{below, branch_of};
use crate::algebra::{Shown, Term, Terms, execute};
use crate::cfg::{BlockId, InstId};
use crate::ir::Ssa;
use crate::isa::{Class, Unit, UnitSet};

/// How many instructions and labels one edge is followed through.
const MAX_STEPS: usize = 48;

/// A block that control surely comes to.
#[derive(Clone, Copy)]
pub struct Stop {
    pub block: BlockId,
    /// What the instructions on the way there write.
    pub written: UnitSet,
    /// There are some.
    pub is_shortcut: bool,
}

/// The stops after the edge's own end, in order.
pub fn follow(ssa: &Ssa, terms: &mut Terms, from: BlockId, to: BlockId) -> SmallVec<[Stop; 4]> {
    let mut trail = Trail { ssa, terms, from, to, passed: SmallVec::new(), steps: 0 };
    let mut stops = SmallVec::new();
    let mut stop = Stop { block: to, written: UnitSet::EMPTY, is_shortcut: false };
    while let Some(next) = trail.pass(stop) {
        stops.push(next);
        stop = next;
    }
    ssa.budget.spend(trail.steps);
    stops
}

struct Trail<'s, 'a> {
    ssa: &'s Ssa<'a>,
    terms: &'s mut Terms,
    from: BlockId,
    to: BlockId,
    /// The arithmetic so far. Most trails end before a branch has need of its results.
    passed: SmallVec<[InstId; 8]>,
    steps: usize,
}

impl Trail<'_, '_> {
    /// The stop after this one, if nothing in the block has an effect.
    fn pass(&mut self, mut stop: Stop) -> Option<Stop> {
        let (ssa, block) = (self.ssa, stop.block);
        // A way past a loop's head would be a second way into the loop.
        if block == ssa.code.flow.last() || ssa.loops.headed_by(block).is_some() {
            return None;
        }
        let branch = branch_of(ssa, block);
        for id in ssa.code.ids_in(block) {
            let inst = ssa.inst(id);
            self.steps += 1;
            match inst.class() {
                _ if self.steps > MAX_STEPS || ssa.contract.is_barrier(inst) => return None,
                Class::Label | Class::Delay => continue,
                _ if Some(id) == branch || inst.waits_only_for_scalar_results() => {}
                // Hardly any code leaves `exec` unread.
                _ if ssa.is_pure(id) && !inst.writes.intersects(UnitSet::EXEC) => {
                    self.passed.push(id);
                }
                _ => return None,
            }
            stop.written |= inst.writes;
            stop.is_shortcut = true;
        }
        stop.block = match branch {
            Some(id) if self.is_taken(id)? => ssa.code.flow.aim(ssa.inst(id))?,
            _ => below(block),
        };
        Some(stop)
    }

    fn is_taken(&mut self, branch: InstId) -> Option<bool> {
        let Trail { ssa, terms, from, to, .. } = self;
        let Some(condition) = ssa.inst(branch).branch_condition(ssa.target) else {
            return Some(true);
        };
        let shown = ssa.shown_on_edge(terms, *from, *to);
        let contents = self.contents(shown, condition.tested.set())?;
        let mut words = [Term::ZERO; 2];
        for (word, unit) in words.iter_mut().zip(condition.tested.units()) {
            *word = latest(&contents, unit);
        }
        let test = self.terms.test(condition.tested, words, shown, self.ssa.target);
        let is_zero = self.terms.bits(test.is_nonzero)? == 0;
        Some(is_zero == condition.taken_if_zero)
    }

    /// Runs the arithmetic so far on what the edge brings, and lists what each unit has held.
    fn contents(&mut self, shown: Shown, tested: UnitSet) -> Option<Vec<(Unit, Term)>> {
        let ssa = self.ssa;
        let insts = || self.passed.iter().map(|&id| ssa.inst(id));
        let brought = insts().rev().fold(tested, |live, inst| (live - inst.writes) | inst.reads);
        let mut contents = Vec::new();
        for unit in brought.iter() {
            let value = ssa.ranges.live_at(unit, ssa.code.end(self.from))?.value;
            contents.push((unit, ssa.term(value)));
        }
        for inst in insts() {
            for (unit, term) in execute(self.terms, inst, |unit| latest(&contents, unit))? {
                contents.push((unit, self.terms.canonical(unit, term, shown, ssa.target)));
            }
        }
        Some(contents)
    }
}

fn latest(contents: &[(Unit, Term)], unit: Unit) -> Term {
    contents.iter().rfind(|&&(other, _)| other == unit).map_or(Term::ZERO, |&(_, term)| term)
}
