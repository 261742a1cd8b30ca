//! A straight stretch of code run on terms, for the passes that rewrite many instructions at once.
//!
//! Unlike the value graph it can follow vector registers too, lane by lane, as long as `exec` stays
//! the same: writes then leave the inactive lanes alone, so only the active ones matter.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Cursor, View};
use crate::algebra::{
    Facts, Results, Term, Terms, execute, is_lanewise, is_pure, overwrites_lanes,
};
use crate::edit::Change;
use crate::isa::{BlockId, Inst, Marks, Operand, Unit, UnitSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefId(u32);

/// A unit's contents from one write to the next.
pub struct Def {
    pub unit: Unit,
    pub term: Term,
    /// `None` if it was there when the stretch began.
    pub at: Option<usize>,
    /// In order: the instruction, and the operand if it is read and nothing more.
    pub uses: SmallVec<[(usize, Option<usize>); 2]>,
    /// It may be read after the stretch.
    pub escapes: bool,
}

#[derive(Default)]
pub struct Step {
    pub inputs: SmallVec<[DefId; 4]>,
    outputs: Range<u32>,
    /// Its results are formulas of its inputs, and it does nothing else.
    pub computes: bool,
}

impl Step {
    pub fn outputs(&self) -> impl Iterator<Item = DefId> + Clone + use<> {
        self.outputs.clone().map(DefId)
    }
}

pub struct Trace<'a> {
    pub view: &'a View<'a>,
    pub block: BlockId,
    pub range: Range<usize>,
    /// The active lanes, if vector registers are followed.
    lanes: Option<Term>,
    defs: Vec<Def>,
    steps: Vec<Step>,
    /// In order.
    by_unit: FxHashMap<Unit, Vec<DefId>>,
}

impl<'a> Trace<'a> {
    /// Runs from the cursor to `end`, in its block. To follow vector registers, `escapes` says
    /// which may be read afterwards; the stretch must then neither write `exec` nor reach registers
    /// that it does not name.
    pub fn new(
        start: &Cursor<'a>,
        end: usize,
        terms: &mut Terms,
        escapes: Option<&dyn Fn(Unit) -> bool>,
    ) -> Trace<'a> {
        let view = start.view;
        let (block, range) = (start.block, start.at..end);
        let mut trace = Trace {
            view,
            block,
            range,
            lanes: None,
            defs: vec![],
            steps: vec![],
            by_unit: FxHashMap::default(),
        };
        let mut live = view.live.within(view.flow, block, start.at) & view.graph.units;
        if escapes.is_some() {
            live |= view.target.exec().set();
        }
        for unit in live.iter() {
            let term = start.holding[unit.index()].map(|value| view.term(value));
            trace.define(unit, term.unwrap_or_else(|| terms.input(Facts::of_unit(unit))), None);
        }
        trace.lanes = escapes.map(|_| terms.lanes_of(view.target, |unit| trace.contents(unit)));
        for at in start.at..end {
            trace.add(at, terms);
        }
        let live = view.live.within(view.flow, block, end);
        for (&unit, defs) in &trace.by_unit {
            let last = &mut trace.defs[defs[defs.len() - 1].0 as usize];
            last.escapes = if unit.is_scalar() {
                live.contains(unit)
            } else {
                escapes.is_some_and(|escapes| escapes(unit))
            };
        }
        trace
    }

    fn add(&mut self, at: usize, terms: &mut Terms) {
        let (view, inst) = (self.view, self.view.insts[at]);
        let mut step = Step::default();
        if self.lanes.is_none() && view.graph.busy(at..at + 1).next().is_none() {
            let exec = (inst.reads | view.contract.observes(inst)) & view.graph.units;
            exec.iter().for_each(|unit| self.read(&mut step, at, unit, None, terms));
            return self.steps.push(step);
        }
        for (unit, operand) in self.sources(inst) {
            self.read(&mut step, at, unit, operand, terms);
        }
        let first = self.defs.len() as u32;
        if let Some(results) = self.compute(inst, terms, |unit| self.contents(unit)) {
            step.computes = true;
            results.into_iter().for_each(|(unit, term)| self.define(unit, term, Some(at)));
        } else {
            view.graph.results(at).for_each(|value| {
                self.define(view.graph.def(value).unit, view.term(value), Some(at))
            });
            for unit in self.vectors(inst, Operand::is_written) {
                self.define(unit, terms.input(Facts::ANY), Some(at));
            }
        }
        step.outputs = first..self.defs.len() as u32;
        self.steps.push(step);
    }

    /// The units that an instruction needs, each with its operand if another register would do.
    fn sources(&self, inst: &Inst) -> SmallVec<[(Unit, Option<usize>); 8]> {
        let contract = self.view.contract;
        let mut sources = SmallVec::new();
        let mut implicit = contract.observes(inst) | contract.may_write(inst);
        if !contract.is_barrier(inst) {
            implicit |= inst.implicit(self.view.target).0;
            for (index, operand) in inst.operands.iter().enumerate() {
                let Some(reg) = operand.reg().filter(|reg| reg.is_scalar() || self.lanes.is_some())
                else {
                    continue;
                };
                if operand.is_read() || !reg.is_scalar() && !overwrites_lanes(inst) {
                    let free = reg.is_scalar()
                        && !operand.is_written()
                        && !inst.marks.contains(Marks::FROZEN)
                        && inst.can_rename(index);
                    sources.extend(reg.units().map(|unit| (unit, free.then_some(index))));
                }
            }
        }
        sources.extend((implicit & self.view.graph.units).iter().map(|unit| (unit, None)));
        sources
    }

    fn vectors(&self, inst: &Inst, wanted: fn(&Operand) -> bool) -> SmallVec<[Unit; 4]> {
        let regs = inst
            .operands
            .iter()
            .filter(|operand| self.lanes.is_some() && wanted(operand))
            .filter_map(Operand::reg);
        regs.filter(|reg| !reg.is_scalar()).flat_map(|reg| reg.units()).collect()
    }

    fn compute(
        &self,
        inst: &Inst,
        terms: &mut Terms,
        read: impl Fn(Unit) -> Term,
    ) -> Option<Results> {
        if !(is_pure(inst, self.view.target) || self.lanes.is_some() && is_lanewise(inst)) {
            return None;
        }
        let mut results = execute(terms, inst, self.view.target, read)?;
        for (_, term) in results.iter_mut().filter(|result| !result.0.is_scalar()) {
            *term = terms.in_lane(*term, self.lanes?);
        }
        Some(results)
    }

    fn contents(&self, unit: Unit) -> Term {
        self.by_unit
            .get(&unit)
            .and_then(|defs| defs.last())
            .map_or(Term::ZERO, |&def| self.def(def).term)
    }

    fn define(&mut self, unit: Unit, term: Term, at: Option<usize>) {
        self.by_unit.entry(unit).or_default().push(DefId(self.defs.len() as u32));
        self.defs.push(Def { unit, term, at, uses: SmallVec::new(), escapes: false });
    }

    fn read(
        &mut self,
        step: &mut Step,
        at: usize,
        unit: Unit,
        operand: Option<usize>,
        terms: &mut Terms,
    ) {
        if !self.by_unit.contains_key(&unit) {
            self.define(unit, terms.input(Facts::of_unit(unit)), None);
        }
        let def = *self.by_unit[&unit].last().expect("just made");
        self.defs[def.0 as usize].uses.push((at, operand));
        step.inputs.push(def);
    }

    pub fn def(&self, id: DefId) -> &Def {
        &self.defs[id.0 as usize]
    }

    pub fn defs(&self) -> impl DoubleEndedIterator<Item = DefId> + use<> {
        (0..self.defs.len() as u32).map(DefId)
    }

    pub fn step(&self, at: usize) -> &Step {
        &self.steps[at - self.range.start]
    }

    pub fn follows_vectors(&self) -> bool {
        self.lanes.is_some()
    }

    /// What a unit holds just before instruction `at`.
    pub fn held(&self, unit: Unit, at: usize) -> Option<DefId> {
        let defs = self.by_unit.get(&unit)?;
        defs[..defs.partition_point(|&def| self.def(def).at < Some(at))].last().copied()
    }

    /// What it would hold there if the instructions for which `is_gone` holds were deleted.
    pub fn held_without(
        &self,
        unit: Unit,
        at: usize,
        is_gone: impl Fn(usize) -> bool,
    ) -> Option<DefId> {
        let mut held = self.held(unit, at)?;
        while let Some(maker) = self.def(held).at.filter(|&maker| is_gone(maker)) {
            held = self.held(unit, maker)?;
        }
        Some(held)
    }

    /// What a unit holds just before instruction `at`, if it will still be read.
    pub fn live(&self, unit: Unit, at: usize) -> Option<DefId> {
        self.held(unit, at).filter(|&id| {
            self.def(id).escapes || self.def(id).uses.last().is_some_and(|last| last.0 >= at)
        })
    }

    /// The scalar units that are live just before instruction `at`.
    pub fn live_scalars(&self, at: usize) -> UnitSet {
        self.view.live.within(self.view.flow, self.block, at)
    }

    /// Whether the changes, which are in order and within `window`, give every instruction that
    /// stays the values that it had, and leave every live register as it was. They may use only
    /// what is live at the window's start, so changes in windows that do not overlap cannot disturb
    /// each other.
    pub fn allows(&self, terms: &mut Terms, window: Range<usize>, changes: &[Change]) -> bool {
        // What the units that either version has written now hold.
        let mut written: FxHashMap<Unit, Option<Term>> = FxHashMap::default();
        let original = |unit| self.live(unit, window.start).map(|def| self.def(def).term);
        let mut changes = changes.iter().peekable();
        for at in window.start..=window.end {
            let mut staying = (at < window.end).then(|| self.view.insts[at]);
            while let Some(change) = changes.next_if(|change| change.at() == at) {
                let read = |unit| written.get(&unit).copied().unwrap_or_else(|| original(unit));
                match change {
                    Change::Delete(_) => staying = None,
                    Change::Replace(_, inst) => staying = Some(inst),
                    Change::Insert(_, inst) => {
                        let exec = self.view.target.exec().set();
                        let read = |unit| {
                            read(unit).or(self
                                .held(unit, at)
                                .filter(|_| exec.contains(unit))
                                .map(|def| self.def(def).term))
                        };
                        let known =
                            self.sources(inst).iter().all(|source| read(source.0).is_some());
                        let Some(results) = self
                            .compute(inst, terms, |unit| read(unit).unwrap_or(Term::ZERO))
                            .filter(|_| known)
                        else {
                            return false;
                        };
                        written.extend(results.into_iter().map(|(unit, term)| (unit, Some(term))));
                    }
                }
            }
            if at == window.end {
                break;
            }
            let read = |unit| written.get(&unit).copied().unwrap_or_else(|| original(unit));
            let step = self.step(at);
            let wanted = step.inputs.iter().map(|&def| self.def(def));
            let fed = match staying {
                None => true,
                Some(inst) if std::ptr::eq(inst, self.view.insts[at]) => {
                    wanted.into_iter().all(|def| {
                        !written.contains_key(&def.unit) || read(def.unit) == Some(def.term)
                    })
                }
                Some(inst) => self
                    .sources(inst)
                    .iter()
                    .map(|source| read(source.0))
                    .eq(wanted.map(|def| Some(def.term))),
            };
            if !fed {
                return false;
            }
            for def in step.outputs().map(|def| self.def(def)) {
                match staying {
                    Some(_) => drop(written.insert(def.unit, Some(def.term))),
                    None => drop(written.entry(def.unit).or_insert_with(|| original(def.unit))),
                }
            }
        }
        let unnamed = self.live_scalars(window.start) - self.view.graph.units;
        written.iter().all(|(&unit, &term)| match self.live(unit, window.end) {
            Some(def) => term == Some(self.def(def).term),
            None => {
                !unnamed.contains(unit) && (unit.is_scalar() || self.by_unit.contains_key(&unit))
            }
        })
    }
}
