//! Sends control straight to where it is known to go.
//!
//! ```text
//!     s_mov_b64 s[4:5], -1              ; removed by `dead-code`, as is the test
//!     s_cbranch_scc1 .L1
//!     ...
//!     s_mov_b64 s[4:5], 0               ; s_branch .L2
//! .L1:
//!     s_andn2_b64 vcc, exec, s[4:5]
//!     s_cbranch_vccnz .L2               ; removed
//! ```
//!
//! No code is copied, and no path runs more than it did. Every new edge brings the live registers
//! of its block what they had on some old path, so what is known of the old code holds throughout,
//! and all the edits can be planned on it at once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{are_dead_at, below, branch_of, trail};
use crate::algebra::Terms;
use crate::cfg::{BlockId, InstId, Place};
use crate::edit::{Change, Editor};
use crate::ir::Ssa;
use crate::isa::{BranchCondition, Class, Inst};
use crate::passes::Work;

/// A branch reaches 2^15 words either way. Some are left for alignment and for later edits.
const REACH_IN_BYTES: u64 = 120 << 10;

pub fn run(editor: &mut Editor, work: &Work) {
    let Editor { ssa, terms, .. } = editor;
    if !work.is_whole || !ssa.budget.spend(ssa.code.flow.len()) {
        return;
    }
    let mut planner = Planner::new(ssa, terms);
    let order = || ssa.code.flow.order.iter().copied();
    let mut plans: Vec<_> = order().filter_map(|block| planner.jump_past_test(block)).collect();
    plans.extend(order().filter_map(|block| planner.shorten(block)));
    editor.reroute(plans);
}

struct Planner<'s, 'a> {
    ssa: &'s Ssa<'a>,
    terms: &'s mut Terms,
    /// For each block that can be aimed at, a branch that names it.
    namers: FxHashMap<BlockId, &'a Inst>,
    /// By block, in bytes. Unknown code counts as too long to cross.
    offsets: Vec<u64>,
    /// The branches that some plan changes.
    planned: FxHashSet<InstId>,
    /// The blocks that some new jump leads to.
    jumped_to: FxHashSet<BlockId>,
}

impl<'s, 'a> Planner<'s, 'a> {
    fn new(ssa: &'s Ssa<'a>, terms: &'s mut Terms) -> Self {
        let mut namers = FxHashMap::default();
        for block in ssa.code.flow.blocks() {
            let Some(branch) = branch_of(ssa, block).map(|id| ssa.inst(id)) else { continue };
            // What `1f` or `1b` means depends on where it stands.
            if !branch.text(0).starts_with(|first: char| first.is_ascii_digit()) {
                namers.extend(ssa.code.flow.aim(branch).map(|aim| (aim, branch)));
            }
        }
        let (offsets, planned, jumped_to) = Default::default();
        Planner { ssa, terms, namers, offsets, planned, jumped_to }
    }

    /// Gives a block that runs into a test a jump to where the test would send it, if no other way
    /// in takes that branch. The branch pays for the jump.
    fn jump_past_test(&mut self, from: BlockId) -> Option<Vec<Change>> {
        let (ssa, code) = (self.ssa, &self.ssa.code);
        if code.is_empty(from)
            || code.exits(from)[..] != [below(from)]
            || branch_of(ssa, from).is_some()
        {
            return None;
        }
        let later = code.flow.blocks().skip(from.index() + 1);
        let test = later.clone().find(|&block| !code.is_empty(block))?;
        let branch =
            branch_of(ssa, test).filter(|&id| ssa.inst(id).class() == Class::CondBranch)?;
        let aim = self.shortcut(from, below(from))?;
        let ways_in = later.take_while(|&block| block <= test);
        for to in ways_in.clone() {
            if self.jumped_to.contains(&to) {
                return None;
            }
            for other in code.flow.predecessors(to).filter(|other| !(from..test).contains(other)) {
                let stops = trail::follow(ssa, self.terms, other, to);
                if stops.iter().find(|stop| stop.is_shortcut)?.block != below(test) {
                    return None;
                }
            }
        }
        let jump = self.branch_to(aim, from, None)?;
        // A new way in might need the branch.
        ways_in.for_each(|block| _ = self.namers.remove(&block));
        self.planned.insert(branch);
        self.jumped_to.insert(aim);
        Some(vec![Change::Insert(Place::End(from), jump), Change::Delete(branch)])
    }

    /// Folds, inverts or aims further the branch that ends a block.
    fn shorten(&mut self, block: BlockId) -> Option<Vec<Change>> {
        let ssa = self.ssa;
        let id = branch_of(ssa, block).filter(|id| !self.planned.contains(id))?;
        let (old, aim) = (ssa.inst(id), ssa.code.flow.aim(ssa.inst(id))?);
        let condition = old.branch_condition(ssa.target);
        let is_taken = ssa.taken_when(self.terms, id).and_then(|it| self.terms.bits(it));
        if is_taken == Some(0) {
            return Some(vec![Change::Delete(id)]);
        }
        if is_taken.is_none()
            && let Some(plan) = condition.and_then(|it| self.merge_with_jump(id, it))
        {
            return Some(plan);
        }
        let kept = if is_taken.is_some() { None } else { condition };
        let further = self.shortcut(block, aim).and_then(|to| self.branch_to(to, block, kept));
        let folded = || is_taken.map(|_| old.branching_on(None, ssa.target));
        Some(vec![Change::Replace(id, further.or_else(folded)?)])
    }

    /// Makes one branch of a conditional one and the jump after it.
    ///
    /// ```text
    ///     s_cbranch_execz .L1     ; s_cbranch_execnz .L2
    ///     s_branch .L2            ; removed
    /// .L1:
    /// ```
    fn merge_with_jump(&mut self, id: InstId, condition: BranchCondition) -> Option<Vec<Change>> {
        let (ssa, code) = (self.ssa, &self.ssa.code);
        let (block, next) = (code.block(id), below(code.block(id)));
        // With a label, the jump would not be its block's first.
        let jump = branch_of(ssa, next).filter(|&jump| code.first(next) == Some(jump))?;
        if ssa.inst(jump).class() != Class::Branch {
            return None;
        }
        if ssa.inst(jump).label == ssa.inst(id).label {
            return Some(vec![Change::Delete(id)]);
        }
        // The inverted branch stands one word higher.
        if !code.adjoins(next, ssa.inst(id)) || !self.reaches(block, code.flow.aim(ssa.inst(jump))?)
        {
            return None;
        }
        self.planned.insert(jump);
        let inverted = ssa.inst(jump).branching_on(Some(condition.inverted()), ssa.target);
        Some(vec![Change::Replace(id, inverted), Change::Delete(jump)])
    }

    /// The furthest label that an edge could lead to in its place, to save some instructions.
    fn shortcut(&mut self, from: BlockId, to: BlockId) -> Option<BlockId> {
        let ssa = self.ssa;
        let stops = trail::follow(ssa, self.terms, from, to);
        let is_fit = |stop: &&trail::Stop| {
            // What is known at a loop's head, and what can be hoisted, needs it to have one way in.
            let enters_loop = ssa.loops.headed_by(stop.block).is_some()
                && !ssa.code.flow.is_back_edge(from, stop.block);
            stop.is_shortcut
                && !enters_loop
                && self.namers.contains_key(&stop.block)
                && are_dead_at(ssa, stop.written, stop.block)
        };
        stops.iter().rfind(is_fit).map(|stop| stop.block)
    }

    fn branch_to(
        &mut self,
        aim: BlockId,
        from: BlockId,
        condition: Option<BranchCondition>,
    ) -> Option<Inst> {
        let branch = self.namers[&aim].branching_on(condition, self.ssa.target);
        self.reaches(from, aim).then_some(branch)
    }

    /// Whether a branch at the end of one block reaches the start of another.
    fn reaches(&mut self, from: BlockId, to: BlockId) -> bool {
        let code = &self.ssa.code;
        if self.offsets.is_empty() {
            let size = |id| match code.inst(id) {
                inst if inst.class() == Class::Unknown => REACH_IN_BYTES,
                inst => inst.size.into(),
            };
            let mut offset = 0;
            for block in code.flow.blocks() {
                self.offsets.push(offset);
                offset += code.ids_in(block).map(size).sum::<u64>();
            }
        }
        self.offsets[below(from).index()].abs_diff(self.offsets[to.index()]) < REACH_IN_BYTES
    }
}
