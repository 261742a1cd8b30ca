//! Recovers the multi-word sum that a web of adds and carries computes, and computes it afresh.
//!
//! ```text
//! s_add_u32 s0, s0, s2         ; s_add_u32 s0, s0, s2
//! s_cselect_b32 s4, 1, 0       ; s_addc_u32 s1, s1, s3
//! s_add_i32 s1, s1, s3
//! s_add_i32 s1, s1, s4
//! ```
//!
//! `recover` finds the sums in a `stretch` of code. `chains` and `pairs` spell one as a `program`,
//! `site` finds that a place, and `registers` gives it registers. None of that has to be right: the
//! editor takes new code only if running it gives the very terms that the old code did.

mod chains;
pub mod lane_sums;
mod pairs;
mod program;
mod recover;
mod registers;
mod site;
mod stretch;
pub mod wide_sums;

use std::cmp::Reverse;

use super::Work;
use crate::algebra::{Item, Sum};
use crate::cfg::InstId;
use crate::edit::{Change, Cost, Editor};
use crate::ir::Ssa;
use crate::isa::{Meaning, Operation, Unit};
use chains::Order;
use program::{Homes, Program, Storage};
use registers::SlowSgprs;
use site::Site;
use stretch::Stretch;

/// How many ways to compute one sum are offered to the editor, the best first.
const MAX_PLANS: usize = 6;
/// A sum that is this much longer than it need be, and has no plan, is worth taking in pieces.
const LARGE_EXCESS: usize = 8;
/// So many steps of the algebra's proofs, that new words are the old ones, count as one of the
/// pass.
const PROOF_STEPS_PER_STEP: usize = 16;

pub fn run(editor: &mut Editor, work: &Work) {
    let seeds = work.ids.iter().copied().filter(|&id| joins_a_web(&editor.ssa, id)).collect();
    regroup_around(editor, seeds, Storage::Scalar);
}

/// Whether it is a 64-bit add or multiply, or an add that takes the word of another, or a saved
/// carry. Without one, no sum has more than one grouping.
fn joins_a_web(ssa: &Ssa, id: InstId) -> bool {
    let Some(Meaning { operation, wide }) = ssa.inst(id).op.meaning else { return false };
    if ssa.code.is_removed(id) || matches!(operation, Operation::Lanes(_)) {
        return false;
    }
    if !operation.is_additive() || wide {
        return wide && (operation == Operation::Mul || operation.is_additive());
    }
    // Where there are 64-bit adds and multiplies, even a plain chain can be shorter.
    let has_pairs = || pairs::exist_on(ssa.target);
    ssa.graph.inputs(id).any(|input| {
        let maker = ssa.maker(input.value).filter(|&it| ssa.code.block(it) == ssa.code.block(id));
        let Some(made_by) = maker.and_then(|maker| ssa.inst(maker).op.meaning) else {
            return false;
        };
        match made_by.operation {
            Operation::Compare(..) | Operation::Select | Operation::Logic(_) | Operation::Move => {
                true
            }
            Operation::Mul | Operation::MulHigh(_) => has_pairs(),
            other => other.is_additive() && (ssa.unit(input.value) != Unit::SCC || has_pairs()),
        }
    })
}

/// Regroups the sums near some instructions, which are in order, into results of this storage.
fn regroup_around(editor: &mut Editor, seeds: Vec<InstId>, storage: Storage) {
    let slow_sgprs = SlowSgprs::default();
    let mut seeds = seeds.into_iter().peekable();
    while let Some(seed) = seeds.next() {
        let mut stretches = Vec::from_iter(Stretch::around(editor, seed, &mut seeds, storage));
        while let Some(mut stretch) = stretches.pop() {
            // A sum whose words are never all in registers at one place is taken in pieces.
            // In vector registers, such sums are for `wide-sums`.
            let left = regroup(editor, &mut stretch, &slow_sgprs);
            if left == Left::LongSum && storage == Storage::Scalar {
                let halves = stretch.halves(&editor.ssa).into_iter().flatten();
                stretches.extend(halves.filter_map(|ids| stretch.part(editor, ids)));
            }
        }
    }
}

/// What regrouping has left in a stretch.
#[derive(PartialEq)]
enum Left {
    Little,
    /// A sum that takes far more instructions than it needs, or a large web that is no one sum.
    LongSum,
}

fn regroup(editor: &mut Editor, stretch: &mut Stretch, slow_sgprs: &SlowSgprs) -> Left {
    let mut left = Left::Little;
    // From the last to the first, so that a whole sum is met before its lower words.
    for top in recover::tops(editor, stretch) {
        if editor.ssa.graph.def(top).is_removed || editor.ssa.budget.is_spent() {
            continue;
        }
        let Some(sums) = recover::sums_under(editor, stretch, stretch.word(top)) else {
            left = Left::LongSum;
            continue;
        };
        let steps_before = editor.terms.steps_on_sums();
        let plans = sums.iter().flat_map(|sum| plans(editor, stretch, sum, slow_sgprs));
        let mut plans: Vec<Plan> = plans.collect();
        plans.sort_by_key(|plan| Reverse(plan.saving));
        if plans.into_iter().take(MAX_PLANS).any(|plan| editor.apply(plan.changes)) {
            stretch.take_in_new_values(editor);
        } else if sums.iter().any(|sum| excess(editor, stretch, sum) >= LARGE_EXCESS) {
            left = Left::LongSum;
        }
        let steps = editor.terms.steps_on_sums() - steps_before;
        editor.ssa.budget.spend(steps / PROOF_STEPS_PER_STEP);
    }
    left
}

/// How many more instructions a sum takes than the shortest chains would.
fn excess(editor: &Editor, stretch: &Stretch, sum: &Sum) -> usize {
    let leaves = site::leaves(&editor.terms, sum);
    let length = Site::whole(&editor.ssa, stretch, sum, &leaves).dead.len();
    length.saturating_sub(fewest_instructions(sum))
}

/// New code for a sum, in the place of the old.
struct Plan {
    changes: Vec<Change>,
    saving: Cost,
}

/// The best few ways to compute a sum that are shorter than the way it is computed now.
fn plans(editor: &mut Editor, stretch: &Stretch, sum: &Sum, slow_sgprs: &SlowSgprs) -> Vec<Plan> {
    let leaves = site::leaves(&editor.terms, sum);
    let whole = Site::whole(&editor.ssa, stretch, sum, &leaves);
    let fits_pairs = stretch.storage == Storage::Scalar
        && sum.columns.len() == 2
        && pairs::exist_on(editor.ssa.target);
    let fewest_in_chains = fewest_instructions(sum);
    let fewest = if fits_pairs { 1 } else { fewest_in_chains };
    let mut plans: Vec<Plan> = Vec::new();
    if whole.dead.len() <= fewest {
        return plans;
    }

    for place in whole.places(editor, &leaves) {
        let site = Site::before(&editor.ssa, stretch, sum, &leaves, place);
        let Some(homes) = site.homes(editor, &leaves) else { continue };
        let mut programs = Vec::new();
        if site.dead.len() > fewest_in_chains {
            programs = chained(editor, &site, sum, &homes);
        }
        if fits_pairs {
            programs.extend(pairs::spell(editor, &homes, sum));
        }
        programs.retain(|program| program.steps.len() < site.dead.len());
        programs.sort_by_key(|program| program.steps.len());
        for program in programs {
            let at_best = (site.dead.len() - program.steps.len()) as i32;
            let as_good = plans.iter().filter(|plan| plan.saving.instructions >= at_best).count();
            if as_good < MAX_PLANS / 2 && editor.ssa.budget.spend(4 * program.steps.len()) {
                let changes = registers::assign(editor, &site, &program, slow_sgprs);
                plans.extend(changes.and_then(|changes| priced(&editor.ssa, &site, changes)));
            }
        }
    }
    plans
}

/// The sum as carry chains, in each order of its rows.
fn chained(editor: &mut Editor, site: &Site, sum: &Sum, homes: &Homes) -> Vec<Program> {
    let is_wanted = |column| site.outputs.iter().any(|output| output.column == column);
    let wanted: Vec<bool> = (0..sum.columns.len()).map(is_wanted).collect();
    let mut orders = Order::all(site.stretch.storage);
    if sum.columns.len() == 1 {
        orders.truncate(1);
    }
    let spell = |order| chains::spell(editor, homes, sum, &wanted, site.stretch.storage, order);
    orders.into_iter().filter_map(spell).collect()
}

/// The changes with the deletion of the old code, if that saves an instruction and loses nothing.
fn priced(ssa: &Ssa, site: &Site, mut changes: Vec<Change>) -> Option<Plan> {
    let inserted = changes.iter().filter_map(|change| match change {
        Change::Insert(_, inst) => Some(inst),
        _ => None,
    });
    let saving = Cost::of_all(site.dead.iter().map(|&id| ssa.inst(id))) - Cost::of_all(inserted);
    if !saving.is_no_loss() || saving.instructions == 0 {
        return None;
    }
    changes.extend(site.dead.iter().rev().map(|&id| Change::Delete(id)));
    Some(Plan { changes, saving })
}

/// No chains are shorter than this: each product is made, and each column adds up its items.
fn fewest_instructions(sum: &Sum) -> usize {
    let (mut total, mut carry_in) = (0, 0);
    for items in &sum.columns {
        let products =
            items.iter().filter(|(item, _)| matches!(item, Item::Low(..) | Item::High(..)));
        let addends: usize = items.iter().map(|(_, times)| times.unsigned_abs() as usize).sum();
        let adds = addends.saturating_sub(1).max(carry_in);
        total += products.count() + adds;
        carry_in = adds.min(1);
    }
    total
}
