//! A guess at where the lanes that `exec` switches off go on.
//!
//! Such a lane skips the code up to the place where it is switched on again, just as if it had
//! branched there. So the blocks are cut into runs wherever `exec` changes, and each narrowing
//! opens a scope: an empty run where its lanes wait, with an edge to each place that restores them.
//! A vector write then ends a value's life only for the lanes whose way leads through it.
//!
//! A restore is matched to its scope by the register that the mask was saved in, or else closes
//! the innermost scope. That is how compilers write it, but nothing proves it.

use std::ops::Range;

use petgraph::graph::NodeIndex;
use smallvec::SmallVec;

use crate::cfg::{BlockId, Flow, LoopForest, LoopId, solve};
use crate::isa::{Class, Inst, Logic, Operand, Operation, RegSet, Unit, UnitSet, Value};

/// Scopes nest no deeper, which bounds the work of closing them.
const MAX_DEPTH: usize = 32;

/// The first run of a block has the block's number, so run 0 is the entry.
pub type RunId = NodeIndex;

/// Who goes along an edge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Traveller {
    /// As scalar registers do.
    Wave,
    /// As the parts of vector registers do.
    Lane,
}

const BOTH: &[Traveller] = &[Traveller::Wave, Traveller::Lane];

/// Instructions of one block under one `exec`.
#[derive(Default)]
struct ExecRun {
    range: Range<usize>,
    /// The scope that it is in, or `None` under the mask of the entry.
    scope: Option<RunId>,
    in_loop: Option<LoopId>,
    /// By [`Traveller`].
    predecessors: [SmallVec<[RunId; 2]>; 2],
    successors: [SmallVec<[RunId; 2]>; 2],
}

/// A scope that is still open when a loop goes round: its lanes have left the loop.
struct LoopExit {
    left: LoopId,
    scope: RunId,
}

/// The ways through a function: those of the wave, and those of a single lane.
#[derive(Default)]
pub struct LanePaths {
    runs: Vec<ExecRun>,
    /// Those that the entry reaches in reverse post-order, then the others.
    order: Vec<RunId>,
    reachable: usize,
    /// Each after the scope around it.
    scopes: Vec<RunId>,
    loop_exits: Vec<LoopExit>,
    /// The run at whose end the text runs out, if the entry reaches it.
    pub end: Option<RunId>,
}

impl LanePaths {
    pub fn new(insts: &[Inst], flow: &Flow, loops: &LoopForest) -> LanePaths {
        let first_run = |block| ExecRun {
            range: flow.range(block),
            in_loop: loops.innermost(block),
            ..ExecRun::default()
        };
        let paths =
            LanePaths { runs: flow.blocks().map(first_run).collect(), ..LanePaths::default() };
        let mut cutter = Cutter { paths, insts, flow, saved: [None; Unit::SCALARS] };
        flow.order.iter().for_each(|&block| cutter.cut_block(block));
        cutter.paths.reachable = cutter.paths.order.len();
        for block in flow.blocks().filter(|&block| flow.rank(block).is_none()) {
            cutter.cut_block(block);
        }
        cutter.paths
    }

    /// Every run, by number.
    pub fn runs(&self) -> impl ExactSizeIterator<Item = RunId> + use<> {
        (0..self.runs.len()).map(RunId::new)
    }

    /// Every run, each after those that lead to it, but for loops.
    pub fn order(&self) -> &[RunId] {
        &self.order
    }

    pub fn reachable(&self) -> &[RunId] {
        &self.order[..self.reachable]
    }

    pub fn range(&self, run: RunId) -> Range<usize> {
        self.runs[run.index()].range.clone()
    }

    pub fn predecessors(&self, run: RunId, who: Traveller) -> impl Iterator<Item = RunId> {
        self.runs[run.index()].predecessors[who as usize].iter().copied()
    }

    pub fn successors(&self, run: RunId, who: Traveller) -> impl Iterator<Item = RunId> {
        self.runs[run.index()].successors[who as usize].iter().copied()
    }

    /// By run: the set that reaches its start on any way of the wave, given what each instruction
    /// does to it.
    pub fn flow_forward(&self, step: impl Fn(usize, &mut RegSet)) -> Vec<RegSet> {
        let mut entering = vec![RegSet::default(); self.runs.len()];
        let transfer = |run: RunId, entering: &RegSet| {
            let mut set = entering.clone();
            self.range(run).for_each(|at| step(at, &mut set));
            set
        };
        let next = |run| self.successors(run, Traveller::Wave);
        solve(&self.order, &mut entering, next, transfer, RegSet::unite);
        entering
    }

    /// By run: the vector registers that the lanes that are switched off there will read, given
    /// what is live into each run.
    pub fn kept_for_waiting_lanes(&self, live_in: &[RegSet], loops: &LoopForest) -> Vec<RegSet> {
        let mut in_scope = vec![RegSet::default(); self.runs.len()];
        for &scope in &self.scopes {
            let mut kept = live_in[scope.index()].clone();
            kept.scalars = UnitSet::EMPTY;
            if let Some(outer) = self.runs[scope.index()].scope {
                kept.unite(&in_scope[outer.index()]);
            }
            in_scope[scope.index()] = kept;
        }
        let mut in_loop = vec![RegSet::default(); loops.len()];
        for LoopExit { left, scope } in &self.loop_exits {
            in_loop[left.index()].unite(&in_scope[scope.index()]);
        }
        for id in loops.ids().rev() {
            if let Some(parent) = loops[id].parent {
                let outer = in_loop[parent.index()].clone();
                in_loop[id.index()].unite(&outer);
            }
        }
        let kept = |run: &ExecRun| {
            let mut kept = run.scope.map(|it| in_scope[it.index()].clone()).unwrap_or_default();
            if let Some(id) = run.in_loop {
                kept.unite(&in_loop[id.index()]);
            }
            kept
        };
        self.runs.iter().map(kept).collect()
    }

    /// The scopes that a run is in, from the inside out.
    fn scopes_around(&self, run: RunId) -> impl Iterator<Item = RunId> {
        let outer = |run: &RunId| self.runs[run.index()].scope;
        std::iter::successors(outer(&run), outer)
    }

    fn add_run(&mut self, run: ExecRun) -> RunId {
        let id = RunId::new(self.runs.len());
        self.runs.push(run);
        self.order.push(id);
        id
    }

    fn add_edge(&mut self, from: RunId, to: RunId, travellers: &[Traveller]) {
        for &who in travellers {
            self.runs[from.index()].successors[who as usize].push(to);
            self.runs[to.index()].predecessors[who as usize].push(from);
        }
    }
}

/// What an instruction does to `exec`. One that does both is an `else`: the lanes that ran now
/// wait, and those that waited run.
#[derive(Clone, Copy)]
struct ExecSwitch {
    /// How many scopes it closes.
    closes: usize,
    /// It switches lanes off.
    opens: bool,
}

struct Cutter<'a> {
    paths: LanePaths,
    insts: &'a [Inst],
    flow: &'a Flow,
    /// By SGPR: how many scopes were open when it took a mask to restore.
    saved: [Option<usize>; Unit::SCALARS],
}

impl Cutter<'_> {
    fn cut_block(&mut self, block: BlockId) {
        let mut run = block;
        self.paths.order.push(run);
        for at in self.flow.range(block) {
            let inst = &self.insts[at];
            if inst.class() == Class::Unknown {
                continue;
            }
            if inst.writes.intersects(UnitSet::EXEC) {
                let switch = self.switch(inst, run);
                run = self.split(run, at + 1, switch);
            } else if !inst.writes.is_empty() {
                self.note_saved_mask(inst, run);
            }
        }
        if block == self.flow.last() && self.flow.rank(block).is_some() {
            self.paths.end = Some(run);
        }
        for next in self.flow.successors(block) {
            self.connect(block, run, next);
        }
    }

    /// `run` is the last of `block`.
    fn connect(&mut self, block: BlockId, run: RunId, next: BlockId) {
        let scope = self.paths.runs[run.index()].scope;
        let has_no_lanes = scope.is_some() && self.needs_empty_exec(block, next);
        self.paths.add_edge(run, next, if has_no_lanes { &[Traveller::Wave] } else { BOTH });
        let ExecRun { scope: known, in_loop, .. } = self.paths.runs[next.index()];
        if self.flow.rank(block).is_none() || scope == known {
            return;
        }
        if self.flow.is_back_edge(block, next) {
            self.paths
                .loop_exits
                .extend(in_loop.zip(scope).map(|(left, scope)| LoopExit { left, scope }));
        } else if self.depth(run) > self.depth(next) {
            // Where ways of different depths meet, lanes may be waiting in the deeper one.
            self.paths.runs[next.index()].scope = scope;
        }
    }

    /// Whether the wave goes this way only when `exec` is zero.
    fn needs_empty_exec(&self, block: BlockId, next: BlockId) -> bool {
        let Some(last) = self.insts[self.flow.range(block)].last() else { return false };
        let is_taken = next.index() != block.index() + 1;
        self.flow.successors(block).count() == 2
            && last.op.is_taken_with_empty_exec() == Some(is_taken)
    }

    fn depth(&self, run: RunId) -> usize {
        self.paths.scopes_around(run).count()
    }

    /// Ends `run` before instruction `at`, and returns the run that follows it.
    fn split(&mut self, run: RunId, at: usize, ExecSwitch { closes, opens }: ExecSwitch) -> RunId {
        let paths = &mut self.paths;
        let closed: Vec<_> = paths.scopes_around(run).take(closes).collect();
        let outer = paths.scopes_around(run).nth(closes);
        let in_loop = paths.runs[run.index()].in_loop;
        let end = std::mem::replace(&mut paths.runs[run.index()].range.end, at);
        let new_run = |range, scope| ExecRun { range, scope, in_loop, ..ExecRun::default() };
        let opened = opens.then(|| paths.add_run(new_run(at..at, outer)));
        let next = paths.add_run(new_run(at..end, opened.or(outer)));

        let is_else = opens && closes > 0;
        paths.add_edge(run, next, if is_else { &[Traveller::Wave] } else { BOTH });
        if let Some(opened) = opened {
            paths.add_edge(run, opened, &[Traveller::Lane]);
            paths.scopes.push(opened);
        }
        for (place, &scope) in closed.iter().enumerate() {
            // An `else` wakes only the lanes of its own `if`. Those of inner scopes wait on.
            let is_outermost = place + 1 == closes;
            let resumes_at = if is_outermost { next } else { opened.unwrap_or(next) };
            paths.add_edge(scope, resumes_at, &[Traveller::Lane]);
        }
        next
    }

    /// For an instruction that does not write `exec`.
    fn note_saved_mask(&mut self, inst: &Inst, run: RunId) {
        // A mask that is changed in place, as by the `s_xor` before an `else`, keeps its scope.
        if let Some(result) = result_of(inst).filter(|&result| !inst.reads.contains(result)) {
            let copies_exec =
                operation(inst) == Some(Operation::Move) && inst.reads.intersects(UnitSet::EXEC);
            self.saved[result.index()] = copies_exec.then(|| self.depth(run));
        }
    }

    /// For an instruction that writes `exec`.
    fn switch(&mut self, inst: &Inst, run: RunId) -> ExecSwitch {
        use Operation::{Move, SaveExec, WholeQuads};
        let depth = self.depth(run);
        let source = inst.operands.iter().filter(|it| it.is_read()).filter_map(mask_in).next_back();
        let is_all_lanes =
            inst.operands.iter().any(|it| matches!(it.value, Value::Const([u32::MAX, _])));
        let opened_since = source.and_then(|mask| depth.checked_sub(self.saved[mask.index()]?));
        let matched = opened_since.unwrap_or(depth.min(1));
        let restore = |closes| ExecSwitch { closes, opens: false };
        let switch = match operation(inst) {
            // Code that runs in every lane for a moment, and helper lanes, wake nobody.
            Some(SaveExec(Logic::Or)) if is_all_lanes => restore(0),
            Some(WholeQuads) => restore(0),
            Some(Move) if is_all_lanes => restore(depth),
            Some(Move) if opened_since.is_some() => restore(matched),
            Some(Operation::Logic(Logic::Or) | SaveExec(Logic::Or)) => restore(matched),
            Some(SaveExec(Logic::AndNotSecond)) => ExecSwitch { closes: matched, opens: true },
            _ => ExecSwitch { closes: 0, opens: depth < MAX_DEPTH },
        };
        // A loop collects the lanes that have left it in the source of its `s_andn2`.
        let leaves_loop = operation(inst) == Some(Operation::Logic(Logic::AndNotSecond));
        let mask = result_of(inst).or(if leaves_loop { source } else { None });
        if let Some(mask) = mask {
            self.saved[mask.index()] = Some(depth - switch.closes);
        }
        switch
    }
}

fn operation(inst: &Inst) -> Option<Operation> {
    Some(inst.op.meaning?.operation)
}

fn result_of(inst: &Inst) -> Option<Unit> {
    inst.operands.first().filter(|operand| operand.is_written()).and_then(mask_in)
}

/// The first unit of a scalar operand that could hold a saved mask.
fn mask_in(operand: &Operand) -> Option<Unit> {
    let reg = operand.reg()?;
    (reg.is_scalar() && !reg.set().intersects(UnitSet::EXEC)).then_some(reg.first)
}
