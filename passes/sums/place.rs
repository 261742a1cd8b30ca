//! Finds the place for a sum's new code, and what it replaces there.

use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::chains::{Builder, Kind, Order};
use super::registers;
use super::web::Webs;
use crate::algebra::{Item, Sum, Term, Terms};
use crate::analysis::{DefId, Trace};
use crate::edit::{Batch, Change};
use crate::isa::{Generation, Unit};

pub struct Plan {
    /// The new code goes before this instruction.
    pub at: usize,
    pub window: Range<usize>,
    pub changes: Vec<Change>,
    /// Instructions, then bytes.
    pub saved: (usize, usize),
}

/// A result of the old code that something else still reads.
pub struct Output {
    pub def: DefId,
    pub column: usize,
}

/// The old code without a web, and the place where the new code will be.
pub struct Site<'a> {
    pub trace: &'a Trace<'a>,
    pub at: usize,
    pub dead: BTreeSet<usize>,
    pub outputs: Vec<Output>,
    /// No change may lie at or after this.
    pub ceiling: usize,
}

/// The shortest new code for a sum within `bounds`, if any is shorter than the old.
pub fn best(
    webs: &Webs,
    terms: &mut Terms,
    sum: &Sum,
    bounds: Range<usize>,
    batch: &Batch,
) -> Option<Plan> {
    let trace = webs.trace;
    let (target, kind) =
        (trace.view.target, if trace.follows_vectors() { Kind::Vector } else { Kind::Scalar });
    let leaves: FxHashSet<Term> = sum
        .columns
        .iter()
        .flatten()
        .flat_map(|entry| factors(entry.0))
        .filter(|&term| terms.bits(term).is_none())
        .collect();
    let has_pairs =
        kind == Kind::Scalar && target.generation >= Generation::Gfx12 && sum.columns.len() == 2;
    let whole = Site::new(webs, sum, &leaves, &bounds, bounds.start);
    let fewest = fewest_instructions(sum);
    if whole.dead.len() <= if has_pairs { 1 } else { fewest } {
        return None;
    }

    // The new code takes the place of an old instruction: as early as its inputs allow, as late as
    // its first reader allows, or last of all.
    let open = |&at: &usize| !batch.is_barred(at) && !whole.is_needed(Unit::SCC, at);
    let made = |&leaf: &Term| webs.defs(leaf).first().map(|&def| trace.def(def));
    let inputs: Vec<_> = leaves.iter().map(made).collect::<Option<_>>()?;
    let has_inputs = |&at: &usize| {
        inputs
            .iter()
            .all(|def| def.at < Some(at) && !trace.view.in_flight[at].results.contains(def.unit))
    };
    let first_read = whole
        .outputs
        .iter()
        .filter_map(|output| whole.readers(output.def).next())
        .map(|reader| reader.0)
        .min();
    let possible = || whole.dead.iter().copied().filter(open).filter(has_inputs);
    let places = [
        possible().next(),
        possible().rfind(|&at| first_read.is_none_or(|first| at < first)),
        possible().next_back(),
    ];

    let mut plans = vec![];
    for at in places.into_iter().flatten().collect::<BTreeSet<_>>() {
        let site = Site::new(webs, sum, &leaves, &bounds, at);
        let Some(homes) = site.homes(webs, &leaves) else { continue };
        let wanted: Vec<bool> = (0..sum.columns.len())
            .map(|column| site.outputs.iter().any(|output| output.column == column))
            .collect();
        let orders = Order::all(kind).into_iter().take(if fewest >= site.dead.len() {
            0
        } else if sum.columns.len() > 1 {
            usize::MAX
        } else {
            1
        });
        let mut programs: Vec<_> = orders
            .filter_map(|order| {
                Builder::new(target, terms, &homes).chains(sum, &wanted, kind, order)
            })
            .collect();
        programs
            .extend(has_pairs.then(|| Builder::new(target, terms, &homes).pairs(sum)).flatten());
        programs.sort_by_key(|program| program.ops.len());
        for program in programs.iter().filter(|program| program.ops.len() < site.dead.len()) {
            if plans.iter().all(|plan: &Plan| plan.saved.0 < site.dead.len() - program.ops.len()) {
                let plan = registers::assign(&site, program).and_then(|changes| site.plan(changes));
                plans.extend(
                    plan.filter(|plan| trace.allows(terms, plan.window.clone(), &plan.changes)),
                );
            }
        }
    }
    plans.into_iter().rev().max_by_key(|plan| plan.saved)
}

fn factors(item: Item) -> impl Iterator<Item = Term> {
    let both = match item {
        Item::Constant(_) => [None, None],
        Item::Word(word) => [Some(word), None],
        Item::Low(a, b) | Item::High(a, b) => [Some(a), Some(b)],
    };
    both.into_iter().flatten()
}

/// No chains are shorter than this: each product is made, and each column adds up its items.
fn fewest_instructions(sum: &Sum) -> usize {
    let count = |items: &[(Item, i32)], products_only: bool| -> usize {
        let counted = items
            .iter()
            .filter(|entry| !products_only || matches!(entry.0, Item::Low(..) | Item::High(..)));
        counted.map(|entry| entry.1.unsigned_abs() as usize).sum()
    };
    let mut carries = 0;
    let columns = sum.columns.iter().map(|items| {
        let adds = count(items, false).saturating_sub(1).max(carries);
        carries = adds.min(1);
        adds + count(items, true)
    });
    columns.sum()
}

impl<'a> Site<'a> {
    /// Takes out the makers of the sum's words, where all their readers come after `at`, and
    /// whatever only they needed.
    fn new(
        webs: &Webs<'a>,
        sum: &Sum,
        leaves: &FxHashSet<Term>,
        bounds: &Range<usize>,
        at: usize,
    ) -> Site<'a> {
        let trace = webs.trace;
        let mut site =
            Site { trace, at, dead: BTreeSet::new(), outputs: vec![], ceiling: bounds.end };
        let columns: FxHashMap<Term, usize> = sum
            .words
            .iter()
            .enumerate()
            .flat_map(|(column, words)| words.iter().map(move |&word| (word, column)))
            .collect();
        let mut work: BinaryHeap<usize> = columns
            .keys()
            .flat_map(|&word| webs.defs(word))
            .filter_map(|&def| trace.def(def).at)
            .collect();
        let mut last = None;
        while let Some(maker) = work.pop() {
            if last.replace(maker) == Some(maker)
                || !bounds.contains(&maker)
                || !trace.step(maker).computes
            {
                continue;
            }
            let step = trace.step(maker);
            let is_read = |&id: &DefId| trace.def(id).escapes || site.readers(id).next().is_some();
            let replaced = |id: DefId| {
                let def = trace.def(id);
                let can = def.unit.is_scalar() != trace.follows_vectors() && def.unit != Unit::SCC;
                let column = *columns
                    .get(&def.term)
                    .filter(|_| can && site.readers(id).next().is_none_or(|first| first.0 >= at))?;
                Some(Output { def: id, column })
            };
            let makes_input = step
                .outputs()
                .map(|id| trace.def(id).term)
                .any(|term| leaves.contains(&term) && !webs.takes(maker, term));
            if let Some(outputs) = step
                .outputs()
                .filter(is_read)
                .map(replaced)
                .collect::<Option<Vec<_>>>()
                .filter(|_| !makes_input)
            {
                site.outputs.extend(outputs);
                site.dead.insert(maker);
                work.extend(step.inputs.iter().filter_map(|&input| trace.def(input).at));
            }
        }
        site.outputs.reverse();
        site
    }

    /// The instructions that stay and read it, in order, each with its operand if that can change.
    pub fn readers(&self, def: DefId) -> impl DoubleEndedIterator<Item = (usize, Option<usize>)> {
        self.trace.def(def).uses.iter().copied().filter(|user| !self.dead.contains(&user.0))
    }

    /// Whether code that stays needs what the unit holds just before instruction `at`.
    pub fn is_needed(&self, unit: Unit, at: usize) -> bool {
        match self.trace.held(unit, at) {
            Some(id) if self.trace.def(id).at.is_some_and(|maker| self.dead.contains(&maker)) => {
                false
            }
            Some(id) => {
                self.trace.def(id).escapes
                    || self.readers(id).next_back().is_some_and(|last| last.0 >= at)
            }
            None => !unit.is_scalar() || self.trace.live_scalars(at).contains(unit),
        }
    }

    fn start(&self) -> usize {
        self.dead.first().map_or(self.at, |&first| first.min(self.at))
    }

    /// Where each input is at the new code's place. A scalar register is better than a vector one.
    fn homes(&self, webs: &Webs, leaves: &FxHashSet<Term>) -> Option<FxHashMap<Term, Unit>> {
        let trace = self.trace;
        let usable = trace.view.readable() - trace.view.in_flight[self.at].results;
        let is_there = |&id: &DefId| {
            let def = trace.def(id);
            (usable.contains(def.unit) || !def.unit.is_scalar())
                && trace.held_without(def.unit, self.at, |maker| self.dead.contains(&maker))
                    == Some(id)
                && (def.at >= Some(self.start()) || trace.live(def.unit, self.start()).is_some())
        };
        let home = |leaf| {
            webs.defs(leaf)
                .iter()
                .copied()
                .filter(is_there)
                .map(|id| trace.def(id).unit)
                .min_by_key(|unit| !unit.is_scalar())
        };
        leaves.iter().map(|&leaf| Some((leaf, home(leaf)?))).collect()
    }

    fn plan(&self, mut changes: Vec<Change>) -> Option<Plan> {
        let inserted =
            || changes.iter().filter(|change| !change.order().1).filter_map(Change::added);
        let bytes =
            self.dead.iter().map(|&at| usize::from(self.trace.view.insts[at].size)).sum::<usize>();
        let saved = (
            self.dead.len().checked_sub(inserted().count()).filter(|&saved| saved > 0)?,
            bytes.checked_sub(inserted().map(|inst| usize::from(inst.size)).sum())?,
        );
        changes.extend(self.dead.iter().map(|&at| Change::Delete(at)));
        changes.sort_by_key(Change::order);
        Some(Plan { at: self.at, window: self.start()..changes.last()?.at() + 1, changes, saved })
    }
}
