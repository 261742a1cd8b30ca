//! The loops of a function.

use rustc_hash::FxHashMap;

use crate::isa::{BlockId, Flow};

/// Blocks are visited this many times on average at most, which only absurd nesting reaches.
const VISITS_PER_BLOCK: usize = 32;

pub struct Loop {
    /// Its head and all that reach the head again. `None` if there is another way in, or if
    /// finding out would take too long.
    pub blocks: Option<Vec<BlockId>>,
}

pub struct Loops {
    by_head: FxHashMap<BlockId, Loop>,
    depth: Vec<u32>,
}

impl Loops {
    pub fn new(flow: &Flow) -> Loops {
        let mut loops = Loops { by_head: FxHashMap::default(), depth: vec![0; flow.len()] };
        let mut seen_for = vec![None; flow.len()];
        let mut budget = VISITS_PER_BLOCK * flow.len();
        for &head in &flow.order {
            let mut work: Vec<_> =
                flow.predecessors(head).filter(|&from| flow.is_back_edge(from, head)).collect();
            if work.is_empty() {
                continue;
            }
            seen_for[head.index()] = Some(head);
            let (mut blocks, mut whole) = (vec![head], true);
            while let Some(block) = work.pop() {
                if budget == 0 || flow.rank(block) < flow.rank(head) {
                    whole = false;
                } else if seen_for[block.index()].replace(head) != Some(head) {
                    budget -= 1;
                    blocks.push(block);
                    work.extend(flow.predecessors(block));
                }
            }
            blocks.iter().for_each(|block| loops.depth[block.index()] += 1);
            loops.by_head.insert(head, Loop { blocks: whole.then_some(blocks) });
        }
        loops
    }

    pub fn headed_by(&self, block: BlockId) -> Option<&Loop> {
        self.by_head.get(&block)
    }

    /// How many loops the block is in.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.depth[block.index()]
    }
}
