//! The gate through which every edit reaches a function.
//!
//! A transaction is a few deletions, replacements and insertions that stand or fall together. The
//! gate checks that they touch nothing that must stay (`permits`), that nothing grows (`cost`),
//! that every read still finds its value ([`Ssa::update`]) and that no hazard opens (`padding`).
//! Then they take effect at once, so the next rule sees the function as it now is.

mod branches;
mod cost;
mod free;
mod hints;
mod padding;
mod permits;

use std::cell::{Cell, OnceCell};

use typed_arena::Arena;

pub use cost::Cost;
pub use free::Obstacle;

use crate::algebra::Terms;
use crate::cfg::{Code, CodeEdit, InstId, Place};
use crate::contract::Contract;
use crate::hazard::Monitor;
use crate::ir::{Files, Reliance, Ssa, Tracked, Updated};
use crate::isa::{Extents, Inst, Marks};
use crate::outcome::Remark;
use branches::Blocks;
use permits::Permits;

/// A function has no more values than this for what its calls and unknown code may write.
const MAX_MAY_DEFS: usize = 1 << 20;

#[derive(Clone, Debug)]
pub enum Change {
    Delete(InstId),
    /// The same operation on other operands: those that it reads hold what the old ones did, and
    /// those that it writes get what the old ones got. A spill or a reload may become a move.
    Rewrite(InstId, Inst),
    /// Another computation in its place.
    Replace(InstId, Inst),
    /// It stays as it is, but may find other values in its operands.
    Rerun(InstId),
    /// Those at one place keep their order.
    Insert(Place, Inst),
}

impl Change {
    fn rerun(&self) -> Option<InstId> {
        if let Change::Rerun(id) = *self { Some(id) } else { None }
    }
}

/// What was done at one line of the input.
pub struct Record<'a> {
    pub pass: &'static str,
    pub line: u32,
    pub removed: Option<&'a Inst>,
    pub added: Vec<&'a Inst>,
}

pub struct Editor<'a> {
    pub ssa: Ssa<'a>,
    pub terms: Terms,
    /// The name under which edits are recorded.
    pub pass: &'static str,
    pub records: Vec<Record<'a>>,
    pub remarks: Vec<Remark>,
    /// The instructions in and around each transaction so far, which may be open to further edits.
    pub neighbours: Vec<InstId>,
    /// Since the last [`Editor::rebuild`], a pass has wanted a register that it could have spent.
    pub lacks_registers: Cell<bool>,
    /// One lane of each VGPR that holds spills is to stay in use.
    pub keeps_spill_registers: bool,
    /// Of the code at about the last build.
    extents: OnceCell<Extents>,
    arena: &'a Arena<Inst>,
    /// The function as it came.
    original: &'a [Inst],
    blocks: Blocks,
    awaits_rebuild: bool,
    permits: Permits,
    /// Made for the first transaction that gets as far, as many functions have none.
    monitor: OnceCell<Monitor>,
    /// The same for the function as it came, to try edits on.
    input_monitor: Option<(Code<'a>, Monitor)>,
    /// What all transactions have saved.
    savings: Cost,
}

impl<'a> Editor<'a> {
    /// `None` if the function has too many calls or too much unknown code.
    pub fn new(
        contract: &'a Contract,
        insts: &'a [Inst],
        arena: &'a Arena<Inst>,
        reliance: Reliance,
    ) -> Option<Self> {
        let tracked = Tracked::new(contract, insts.iter(), Files::Scalar);
        if tracked.may_defs > MAX_MAY_DEFS {
            return None;
        }
        let mut ssa = Ssa::new(contract, insts, reliance);
        Some(Editor {
            terms: ssa.build(tracked),
            ssa,
            pass: "",
            records: Vec::new(),
            remarks: Vec::new(),
            neighbours: Vec::new(),
            lacks_registers: Cell::new(false),
            keeps_spill_registers: false,
            extents: OnceCell::new(),
            arena,
            original: insts,
            blocks: Blocks::True,
            awaits_rebuild: false,
            permits: Permits::new(insts),
            monitor: OnceCell::new(),
            input_monitor: None,
            savings: Cost::default(),
        })
    }

    /// Lets no pass run until the next [`Editor::rebuild`].
    pub fn end_round(&mut self) {
        self.awaits_rebuild = true;
    }

    pub fn awaits_rebuild(&self) -> bool {
        self.awaits_rebuild
    }

    /// Builds the scalar values afresh. Edits keep them true, but may leave a range longer than it
    /// need be, or two equal values with different terms.
    pub fn rebuild(&mut self) {
        self.settle_hazards();
        self.awaits_rebuild = false;
        self.remarks.clear();
        // What an edit costs depends on the hints, so they must be those that a second run finds.
        if self.blocks != Blocks::True || self.has_delay_hints() {
            self.cut_blocks_afresh();
        }
        self.neighbours.clear();
        self.lacks_registers.set(false);
        self.extents.take();
        self.rebuild_with(Tracked::new(self.ssa.contract, self.ssa.code.insts(), Files::Scalar));
    }

    /// Gives the vector registers values too, until the next rebuild. False if there are none, or
    /// if that would take too many. No edit may have been made since the last build.
    pub fn follow_vectors(&mut self) -> bool {
        if self.ssa.contract.aliases_agprs {
            return false;
        }
        let tracked = Tracked::new(self.ssa.contract, self.ssa.code.insts(), Files::All);
        if tracked.may_defs > MAX_MAY_DEFS || !tracked.has_vectors() {
            return false;
        }
        self.rebuild_with(tracked);
        true
    }

    fn rebuild_with(&mut self, tracked: Tracked) {
        self.terms = Terms::with_capacity(0);
        self.terms = self.ssa.build(tracked.set_aside_spills_of(&self.ssa.tracked));
    }

    /// Whether an instruction may be put at a place.
    pub fn may_insert(&self, place: Place) -> bool {
        self.permits.is_open(&self.ssa, place)
    }

    /// Makes the changes, with any padding that they need and can pay for, or makes none.
    /// Each instruction may be named by one change at most.
    pub fn apply(&mut self, changes: Vec<Change>) -> bool {
        self.apply_within(changes, Cost::default())
    }

    /// The same, unless the padding would leave no slot saved.
    pub fn apply_for_gain(&mut self, changes: Vec<Change>) -> bool {
        self.apply_within(changes, Cost { slots: -1, ..Cost::default() })
    }

    /// Says why the code at an instruction stays as it is. It is forgotten at the next rebuild.
    pub fn remark(&mut self, id: InstId, reason: &'static str) {
        self.remarks.push(Remark { line: self.ssa.inst(id).line, pass: self.pass, reason });
    }

    pub fn has_delay_hints(&self) -> bool {
        self.permits.has_delay_hints
    }

    /// The same for changes that may cost as much as `allowance`.
    fn apply_within(&mut self, changes: Vec<Change>, allowance: Cost) -> bool {
        let Some((updated, saving)) = self.attempt(changes, allowance) else {
            self.ssa.roll_back();
            self.monitor.get_mut().into_iter().for_each(Monitor::discard);
            return false;
        };
        self.savings += saving;
        self.note_dropped_branches();
        self.record();
        self.monitor.get_mut().into_iter().for_each(Monitor::commit);
        self.neighbours.extend(self.ssa.commit(&mut self.terms, updated));
        true
    }

    /// Leaves the changes pending, whether or not they pass.
    fn attempt(&mut self, changes: Vec<Change>, allowance: Cost) -> Option<(Updated, Cost)> {
        let is_permitted = changes.iter().all(|change| self.permits.allows(&self.ssa, change));
        if changes.is_empty() || !is_permitted || !self.ssa.budget.spend(changes.len()) {
            return None;
        }
        self.monitor();
        let rerun: Vec<InstId> = changes.iter().filter_map(Change::rerun).collect();
        let retested = self.retested(&changes)?;
        let rewritten = self.edit_code(changes)?;
        let hints = self.hint_reserve();
        let is_affordable = |ssa: &Ssa| cost::saving(ssa, allowance - hints);
        is_affordable(&self.ssa)?;
        let updated = self.ssa.update(&mut self.terms, &rewritten, &rerun)?;
        self.tests_the_same(&retested)?;
        self.cure_hazards()?;
        Some((updated, is_affordable(&self.ssa)?))
    }

    /// Returns the instructions that were rewritten, in order.
    fn edit_code(&mut self, mut changes: Vec<Change>) -> Option<Vec<InstId>> {
        // What is deleted may mark the place of an insertion.
        changes.sort_by_key(|change| matches!(change, Change::Delete(_)));
        let mut rewritten = Vec::new();
        let mut followers = changes.len();
        for change in changes {
            followers -= 1;
            match change {
                Change::Delete(id) => self.ssa.code.remove(id),
                Change::Replace(id, inst) => self.replace(id, inst),
                Change::Rewrite(id, inst) => {
                    self.replace(id, inst);
                    rewritten.push(id);
                }
                Change::Rerun(_) => {}
                Change::Insert(place, inst) => self.insert(place, inst, followers)?,
            }
        }
        rewritten.sort_unstable();
        Some(rewritten)
    }

    fn replace(&mut self, id: InstId, inst: Inst) {
        let inst = self.allocate(inst, self.ssa.inst(id));
        self.ssa.code.replace(id, inst);
    }

    fn insert(&mut self, place: Place, inst: Inst, followers: usize) -> Option<()> {
        let code = &self.ssa.code;
        let beside = match place {
            Place::Before(id) => code.inst(id),
            Place::End(block) => &code.input[code.flow.range(block).end.saturating_sub(1)],
        };
        let inst = self.allocate(inst, beside);
        self.ssa.code.insert(place, inst, followers).map(drop)
    }

    /// Keeps a new instruction, which will be written where `beside` stood in the input.
    fn allocate(&self, mut inst: Inst, beside: &Inst) -> &'a Inst {
        (inst.origin, inst.line) = (beside.origin, beside.line);
        inst.marks |= Marks::EDITED;
        self.arena.alloc(inst)
    }

    fn record(&mut self) {
        let (code, first_record) = (&self.ssa.code, self.records.len());
        for &edit in code.pending() {
            let inst = code.inst(edit.id());
            let (removed, added) = match edit {
                CodeEdit::Removed(_) => (Some(inst), vec![]),
                CodeEdit::Replaced { old, .. } => (Some(old), vec![inst]),
                CodeEdit::Inserted(_) => (None, vec![inst]),
            };
            match self.records[first_record..].last_mut() {
                Some(last) if last.line == inst.line && last.removed.or(removed).is_none() => {
                    last.added.push(inst);
                }
                _ => self.records.push(Record { pass: self.pass, line: inst.line, removed, added }),
            }
        }
    }
}
