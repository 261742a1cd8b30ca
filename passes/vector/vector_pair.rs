//! Joins a vector move to another instruction nearby: two moves into one of 64 bits, or a move and
//! any instruction that can share a dual issue with it.
//!
//! ```text
//! v_mov_b32 v2, 0         ; removed
//! v_mov_b32 v3, 0         ; v_mov_b64 v[2:3], 0
//! ```
//!
//! It is always the move that changes its place, so the rest keeps the compiler's schedule.

use smallvec::SmallVec;

use crate::cfg::InstId;
use crate::edit::{Change, Editor};
use crate::ir::Ssa;
use crate::isa::{Class, Inst, Operand, Reg, Target, UnitSet};
use crate::passes::Work;

/// How many instructions a move may pass.
const MAX_DISTANCE: usize = 16;

pub fn run(editor: &mut Editor, work: &Work) {
    let target = editor.ssa.target;
    if !target.has_dual_issue() && !target.has_pair_moves() {
        return;
    }
    work.vectors().each(editor, |editor, id| {
        let ssa = &editor.ssa;
        if !ssa.is_vector_move(id) || ssa.inst(id).operands[0].reg()?.count != 1 {
            return None;
        }
        let mut joins = partners(ssa, id, ssa.code.after(id), Way::Down);
        joins.extend(partners(ssa, id, ssa.code.before(id), Way::Up));
        joins.sort_by_key(|join| (!join.is_of_moves, join.distance));
        joins.into_iter().find_map(|Join { partner, inst, .. }| {
            editor.apply(vec![Change::Delete(id), Change::Replace(partner, inst)]).then_some(())
        })
    });
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Up,
    Down,
}

struct Join {
    partner: InstId,
    inst: Inst,
    distance: usize,
    /// Two moves go together first, as neither can delay the other.
    is_of_moves: bool,
}

/// The instructions of `others` that a move can reach, each joined to it.
fn partners(ssa: &Ssa, id: InstId, others: impl Iterator<Item = InstId>, way: Way) -> Vec<Join> {
    let (mov, mut joins) = (ssa.inst(id), Vec::new());
    for (distance, partner) in others.take(MAX_DISTANCE).enumerate() {
        let other = ssa.inst(partner);
        let is_passable = match other.class() {
            Class::Scalar | Class::Vector => !other.writes.intersects(UnitSet::EXEC),
            class => matches!(class, Class::Delay | Class::Padding),
        };
        let (earlier, later) = if way == Way::Down { (mov, other) } else { (other, mov) };
        if !is_passable || writes_operand_of(earlier, later) {
            break;
        }
        let is_of_moves = ssa.is_vector_move(partner);
        let mut joined = if is_of_moves { as_pair(ssa.target, mov, other) } else { Vec::new() };
        joined.extend(Inst::dual(ssa.target, earlier, later));
        joins.extend(joined.into_iter().map(|inst| Join { partner, inst, distance, is_of_moves }));
        // Joined, both read before either writes. Apart, the order matters.
        if writes_operand_of(later, earlier) {
            break;
        }
    }
    joins
}

fn writes_operand_of(writer: &Inst, other: &Inst) -> bool {
    let named =
        |reg: Reg| other.operands.iter().filter_map(Operand::reg).any(|it| it.overlaps(reg));
    let written = writer.operands.iter().filter(|operand| operand.is_written());
    writer.writes.intersects(other.reads) || written.filter_map(Operand::reg).any(named)
}

/// The 64-bit moves that do the work of two.
fn as_pair(target: Target, one: &Inst, other: &Inst) -> Vec<Inst> {
    let halves = [one, other].into_iter().filter_map(|mov| {
        let to = mov.operands[0].reg().filter(|reg| reg.count == 1)?;
        Some((to.first, mov.operands[1].value))
    });
    let mut halves: SmallVec<[_; 2]> = halves.collect();
    halves.sort_unstable_by_key(|&(to, _)| to);
    match halves[..] {
        [(to, low), (next, high)] if next.0 == to.0 + 1 => {
            Inst::pair_moves(target, Reg::new(to, 2), [low, high])
        }
        _ => Vec::new(),
    }
}
