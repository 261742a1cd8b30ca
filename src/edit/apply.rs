//! The code as a batch would leave it, delay hints repaired.

use std::ops::RangeInclusive;

use typed_arena::Arena;

use super::Step;
use super::batch::{Change, Edit};
use crate::hazard;
use crate::isa::{Class, Generation, Inst, Target, UnitSet, Value};

/// Where an edit shows in the new code.
pub struct Mark {
    /// The instruction that it made or changed, or the one after what it deleted.
    pub at: usize,
    pub edit: usize,
    pub deletes: bool,
    /// What the instructions that came and went there name.
    pub units: UnitSet,
}

pub struct Draft<'a> {
    pub insts: Vec<&'a Inst>,
    /// For each, its index in the earlier code, if it stays or is changed in place.
    pub source: Vec<Option<usize>>,
    /// For each and for the end, the index of the earlier instruction that it is or stands before.
    pub place: Vec<usize>,
    /// In order.
    pub marks: Vec<Mark>,
    /// An instruction that its hint can no longer reach.
    pub stale_hint: Option<usize>,
}

impl<'a> Draft<'a> {
    pub fn new(
        arena: &'a Arena<Inst>,
        before: &[&'a Inst],
        edits: &[Edit],
        target: Target,
    ) -> Draft<'a> {
        let mut changes: Vec<(usize, &Change)> = edits
            .iter()
            .enumerate()
            .flat_map(|(edit, Edit { changes, .. })| {
                changes.iter().map(move |change| (edit, change))
            })
            .collect();
        changes.sort_by_key(|(_, change)| change.order());
        let room = before.len() + 1;
        let (insts, source, place) =
            (Vec::with_capacity(room), Vec::with_capacity(room), Vec::with_capacity(room));
        let mut draft = Draft { insts, source, place, marks: vec![], stale_hint: None };

        let mut next = 0;
        for group in changes.chunk_by(|a, b| a.1.at() == b.1.at()) {
            let at = group[0].1.at();
            draft.copy(before, next..at);
            // Text that is put before a label goes after the instruction above it.
            let beside = before
                .get(at)
                .copied()
                .filter(|inst| inst.class() != Class::Label || at == 0)
                .unwrap_or_else(|| before[at - 1]);
            let placed = |inst: &Inst, beside: &Inst| {
                &*arena.alloc(Inst { origin: beside.origin, line: beside.line, ..inst.clone() })
            };
            let mut last = None;
            for &(edit, change) in group {
                let insts = change
                    .added()
                    .into_iter()
                    .chain(before.get(at).copied().filter(|_| change.order().1));
                let units =
                    insts.fold(UnitSet::EMPTY, |units, inst| units | inst.reads | inst.writes);
                draft.marks.push(Mark {
                    at: draft.insts.len(),
                    edit,
                    deletes: change.added().is_none(),
                    units,
                });
                match change {
                    Change::Insert(_, inst) => draft.push(placed(inst, beside), None, at),
                    _ => last = Some(change),
                }
            }
            if let Some(Change::Replace(_, inst)) = last {
                draft.push(placed(inst, before[at]), Some(at), at);
            }
            next = at + usize::from(last.is_some());
        }
        draft.copy(before, next..before.len());
        draft.place.push(before.len());
        draft.repair_hints(arena, before, target);
        draft
    }

    fn push(&mut self, inst: &'a Inst, source: Option<usize>, place: usize) {
        self.insts.push(inst);
        self.source.push(source);
        self.place.push(place);
    }

    fn copy(&mut self, before: &[&'a Inst], range: std::ops::Range<usize>) {
        self.insts.extend(&before[range.clone()]);
        self.source.extend(range.clone().map(Some));
        self.place.extend(range);
    }

    fn repair_hints(&mut self, arena: &'a Arena<Inst>, before: &[&Inst], target: Target) {
        if target.generation < Generation::Gfx11 {
            return;
        }
        let mut dropped = vec![];
        for (at, bits) in hazard::repair_delays(before, &self.insts, &self.source) {
            match self.insts[at].with(target, &[(0, Value::constant(bits.into()))]) {
                Some(hint) if bits != 0 => self.insts[at] = arena.alloc(hint),
                _ => dropped.push(at),
            }
        }
        fn without<T>(list: &mut Vec<T>, dropped: &[usize]) {
            let (mut dropped, mut indices) = (dropped.iter().peekable(), 0..);
            list.retain(|_| dropped.next_if_eq(&&indices.next().expect("endless")).is_none());
        }
        without(&mut self.insts, &dropped);
        without(&mut self.source, &dropped);
        without(&mut self.place, &dropped);
        self.marks
            .iter_mut()
            .for_each(|mark| mark.at -= dropped.partition_point(|&at| at < mark.at));
        self.stale_hint = hazard::stale_delay(before, &self.insts, &self.source);
    }

    /// The earlier instructions that the one at `at` may stand for.
    pub fn origin(&self, at: usize) -> RangeInclusive<usize> {
        match self.source.get(at) {
            Some(&Some(source)) => source..=source,
            Some(None) => {
                let above = self.source[..at].iter().rev().find_map(|&source| source);
                let below = self.source[at..].iter().find_map(|&source| source);
                above.map_or(0, |above| above + 1)..=below.unwrap_or(self.place[self.insts.len()])
            }
            None => self.place[at]..=self.place[at],
        }
    }

    /// The instructions, the new ones moved to `arena`, and what became of each earlier one.
    pub fn keep<'b>(
        &self,
        arena: &'b Arena<Inst>,
        before: &[&'b Inst],
    ) -> (Vec<&'b Inst>, Vec<Step<'b>>) {
        let (mut insts, mut steps) = (Vec::with_capacity(self.insts.len()), Vec::<Step>::new());
        let mut next = 0;
        let delete_up_to = |end: usize, next: usize, steps: &mut Vec<Step<'b>>| {
            steps.extend(before[next..end].iter().map(|&inst| Step {
                line: inst.line,
                removed: Some(inst),
                added: vec![],
            }));
        };
        for ((&inst, &source), &place) in self.insts.iter().zip(&self.source).zip(&self.place) {
            delete_up_to(place, next, &mut steps);
            next = place + usize::from(source.is_some());
            match source.map(|at| before[at]) {
                Some(old) if std::ptr::eq(old, inst) => insts.push(old),
                removed => {
                    let inst = &*arena.alloc(inst.clone());
                    insts.push(inst);
                    match steps.last_mut() {
                        Some(step)
                            if step.line == inst.line
                                && step.removed.is_none()
                                && removed.is_none() =>
                        {
                            step.added.push(inst)
                        }
                        _ => steps.push(Step { line: inst.line, removed, added: vec![inst] }),
                    }
                }
            }
        }
        delete_up_to(before.len(), next, &mut steps);
        (insts, steps)
    }
}
