//! Which spill lanes can no longer be read, so that a join need not give them a value.
//!
//! Each of many nested branches may spill to lanes of its own. Without this, every join would have
//! to merge the lanes of all the branches within it.

use rustc_hash::FxHashMap;

use super::SIDES;
use super::pairing::Pairing;
use super::slots::{Slot, vector_units};
use crate::cfg::BlockId;
use crate::contract::Contract;
use crate::isa::{LaneMove, Marks};

/// Blocks are compared by their order in the text.
#[derive(Default)]
pub struct SpentLanes {
    /// For each lane's slot, the last block that may read it.
    last_reads: FxHashMap<Slot, BlockId>,
    /// By block: neither version can come from it to one above this.
    highest_reached: Vec<BlockId>,
}

impl SpentLanes {
    pub fn new(contract: &Contract, pairing: &Pairing) -> SpentLanes {
        let Pairing { flow, slots, .. } = pairing;
        let flows = || [flow].into_iter().chain(&pairing.earlier_flow);
        // What runs off the end of the text may read any lane.
        if slots.all_lanes().next().is_none() || flows().any(|it| it.rank(it.last()).is_some()) {
            return SpentLanes::default();
        }
        let mut last_reads: FxHashMap<_, _> =
            slots.all_lanes().map(|(_, slot)| (slot, BlockId::new(0))).collect();
        let mut reads_all = BlockId::new(0);
        for block in flow.blocks() {
            let steps = pairing.steps[flow.range(block)].iter();
            let places = steps.flat_map(|step| SIDES.map(|side| (side, step.place(side))));
            for inst in places.filter_map(|(side, at)| Some(pairing.inst(side, at?))) {
                if contract.observes_vectors(inst) || inst.marks.contains(Marks::INDEXED) {
                    reads_all = block;
                } else if let Some(lane_move) = LaneMove::of(inst, pairing.target) {
                    last_reads.extend(slots.lane(lane_move.lane()).map(|slot| (slot, block)));
                } else {
                    let lanes = vector_units(inst).flat_map(|unit| slots.lanes_of(unit));
                    last_reads.extend(lanes.map(|(_, slot)| (slot, block)));
                }
            }
        }
        last_reads.values_mut().for_each(|last| *last = reads_all.max(*last));

        // First by one branch from that block or any below it, and then by any number.
        let mut highest_reached: Vec<BlockId> = flow.blocks().collect();
        let mut highest = flow.last();
        for block in flow.blocks().rev() {
            highest =
                flows().flat_map(|it| it.successors(block)).fold(highest.min(block), Ord::min);
            highest_reached[block.index()] = highest;
        }
        for block in 0..highest_reached.len() {
            highest_reached[block] = highest_reached[highest_reached[block].index()];
        }
        SpentLanes { last_reads, highest_reached }
    }

    /// Whether the slot is that of a lane which nothing reads from the start of `block` on.
    pub fn contains(&self, slot: Slot, block: BlockId) -> bool {
        self.last_reads.get(&slot).is_some_and(|&last| last < self.highest_reached[block.index()])
    }
}
