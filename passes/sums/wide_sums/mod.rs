//! Computes per-lane multi-word sums and products afresh, at two instructions for each product.
//!
//! ```text
//! v_mad_u64_u32 v[4:5], s[2:3], v0, v2, 0         ; v_mad_u64_u32 v[4:5], s[2:3], v0, v2, v[8:9]
//! v_mov_b32 v6, v5                                ; v_mad_u64_u32 v[6:7], s[2:3], v1, v2, v[10:11]
//! v_lshl_add_u64 v[8:9], v[6:7], 0, v[8:9]        ; v_addc_co_u32 v10, vcc, v6, v5, vcc
//! ...
//! ```
//!
//! `webs` finds the sums, and `heap` spells the `addends` of each as `operation`s on terms.
//! `region` takes the code around them apart into what may move and what may not. `schedule` then
//! lays the operations between the instructions that stay, while `allocate` gives them registers.
//! Several spellings and schedules are tried, and the editor gets the shortest.

mod addends;
mod allocate;
mod heap;
mod operation;
mod region;
mod schedule;
mod webs;

use super::program::Storage;
use super::stretch::Stretch;
use crate::cfg::InstId;
use crate::edit::Editor;
use crate::ir::Ssa;
use crate::isa::{Inst, LaneOperation, Operand, Operation};
use crate::passes::Work;
use allocate::Pool;
use heap::Spelling;
use region::{Region, SpelledWeb, Task};
use schedule::Schedule;
use webs::Web;

/// How far after a 64-bit add a reader of its high word alone is looked for.
const LOOKAHEAD: usize = 8;
/// Webs with no more instructions than this between them are rewritten together.
const MAX_GAP: usize = 24;
/// How many schedules of one region are offered to the editor, the best first.
const MAX_OFFERS: usize = 3;

const NO_SHORTER: &str = "new code for it would be no shorter";
const TOO_FEW_REGISTERS: &str = "there are too few free registers for new code";

pub fn run(editor: &mut Editor, work: &Work) {
    if !work.is_whole {
        return;
    }
    let ssa = &editor.ssa;
    let ids = ssa.code.flow.order.iter().flat_map(|&block| ssa.code.ids_in(block));
    let seeds: Vec<InstId> = ids.filter(|&id| is_seed(ssa, id)).collect();
    if seeds.is_empty() || !editor.may_name_new_vectors() {
        return;
    }
    let mut seeds = seeds.into_iter().peekable();
    while let Some(seed) = seeds.next() {
        let Some(mut stretch) = Stretch::around(editor, seed, &mut seeds, Storage::Vector) else {
            continue;
        };
        let webs = webs::find(editor, &stretch);
        for group in groups(&editor.ssa, webs) {
            if let Err(reason) = rewrite(editor, &stretch, &group) {
                editor.remark(group[group.len() - 1].last(), reason);
                // One web may have spoilt it for the others.
                for web in group.chunks(1).filter(|_| group.len() > 1) {
                    if rewrite(editor, &stretch, web).is_ok() {
                        stretch.take_in_new_values(editor);
                    }
                }
            }
            stretch.take_in_new_values(editor);
        }
    }
}

/// Whether it shows that carries travel as words here, or that products are wider than a pair.
fn is_seed(ssa: &Ssa, id: InstId) -> bool {
    let inst = ssa.inst(id);
    let Some(meaning) = inst.op.meaning else { return false };
    let Operation::Lanes(operation) = meaning.operation else { return false };
    match operation {
        LaneOperation::MulAdd | LaneOperation::ShiftAdd | LaneOperation::Add if meaning.wide => {
            let high = inst.operands[0].reg().map(|pair| pair.unit(1));
            let reads_high_alone = |operand: &Operand| {
                operand.is_read() && operand.reg().is_some_and(|reg| Some(reg.first) == high)
            };
            let mut following = ssa.code.after(id).take(LOOKAHEAD).map(|next| ssa.inst(next));
            following.any(|next| moves_or_adds(next) && next.operands.iter().any(reads_high_alone))
        }
        LaneOperation::Compare(..) => super::lane_sums::has_its_mask_added(ssa, id),
        _ => super::lane_sums::has_its_carry_saved(ssa, id),
    }
}

fn moves_or_adds(inst: &Inst) -> bool {
    use LaneOperation::{Move, MulAdd, ShiftAdd};
    inst.issues().iter().filter_map(|issue| issue.op.meaning).any(|meaning| {
        meaning.operation.is_additive()
            || matches!(meaning.operation, Operation::Lanes(Move | MulAdd | ShiftAdd))
    })
}

/// The webs that overlap or lie close together, each group in the order of their ends.
fn groups(ssa: &Ssa, mut webs: Vec<Web>) -> Vec<Vec<Web>> {
    let position = |id| ssa.code.position(id);
    webs.sort_by_key(|web| position(web.first()));
    let mut groups: Vec<Vec<Web>> = Vec::new();
    let mut reach = None;
    for web in webs {
        if reach < Some(position(web.first())) {
            groups.push(Vec::new());
        }
        let beyond = ssa.code.after(web.last()).take(MAX_GAP).last().unwrap_or(web.last());
        reach = reach.max(Some(position(beyond)));
        groups.last_mut().expect("the first web starts one").push(web);
    }
    groups.iter_mut().for_each(|group| group.sort_by_key(|web| position(web.last())));
    groups
}

/// Replaces some webs by the shortest code that can be found for them, or says why not.
fn rewrite(editor: &mut Editor, stretch: &Stretch, webs: &[Web]) -> Result<(), &'static str> {
    let region = Region::around(editor, stretch, webs).ok_or("its code has just been rewritten")?;
    let mut tasks: Vec<Task> = Vec::new();
    for spelling in Spelling::all(editor.ssa.target) {
        let spell = |web: &Web| SpelledWeb {
            last: web.last(),
            operations: heap::spell(editor, stretch, web, spelling),
        };
        let spelled = webs.iter().map(spell).collect();
        let task = region.task(editor, spelled);
        tasks.extend(task.filter(|task| tasks.iter().all(|it| it.operations != task.operations)));
    }
    tasks.retain(|task| task.multiplies() <= task.old_cost.multiplies);
    if tasks.is_empty() {
        return Err("new code for it would repeat a multiply that other code shares");
    }
    tasks.retain(|task| (task.operations.len() as i32) < task.old_cost.slots);
    tasks.sort_by_key(|task| task.operations.len());
    if tasks.is_empty() {
        return Err(NO_SHORTER);
    }

    let pool = Pool::spare(editor);
    let mut schedules = schedule::search(editor, &tasks, &pool);
    let reason = if schedules.is_empty() { TOO_FEW_REGISTERS } else { NO_SHORTER };
    schedules.retain(Schedule::gains);
    if schedules.is_empty() {
        let larger = pool.clone().with_withheld(editor);
        if larger != pool && schedule::search(editor, &tasks, &larger).iter().any(Schedule::gains) {
            editor.lacks_registers.set(true);
            return Err("shorter code for it needs the registers that `--spend-registers` gives");
        }
        return Err(reason);
    }
    let mut offers = schedules.into_iter().take(MAX_OFFERS);
    if offers.any(|schedule| editor.apply_for_gain(schedule.changes)) {
        Ok(())
    } else {
        Err("new code for it needs more padding than it saves, or is not provably the same")
    }
}
