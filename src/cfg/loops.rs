//! The loops of a function, and how they nest.

use petgraph::unionfind::UnionFind;

use super::{BlockId, Flow};

/// Loops are numbered from the inside out: each comes before the one around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(u32);

impl LoopId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Loop {
    /// The block that its back edges lead to.
    pub header: BlockId,
    /// The loop around it.
    pub parent: Option<LoopId>,
    /// 1 for a loop that is in no other.
    pub depth: u32,
    /// The header is the only way into it, and into each loop inside it.
    pub is_reducible: bool,
}

pub struct LoopForest {
    loops: Vec<Loop>,
    /// By block.
    innermost: Vec<Option<LoopId>>,
}

impl LoopForest {
    /// Walks back from the latches of each header, as in Havlak's algorithm. A loop that is found
    /// shrinks to its header, so that the loop around it does not walk it again.
    pub fn new(flow: &Flow) -> LoopForest {
        let mut loops: Vec<Loop> = Vec::new();
        let mut innermost: Vec<Option<LoopId>> = vec![None; flow.len()];
        let mut shrunk = UnionFind::<BlockId>::new(flow.len());
        // By representative in `shrunk`: the block that stands for the set.
        let mut headers: Vec<BlockId> = flow.blocks().collect();
        for &header in flow.order.iter().rev() {
            let is_latch = |&from: &BlockId| flow.is_back_edge(from, header);
            let mut work: Vec<_> = flow.predecessors(header).filter(is_latch).collect();
            if work.is_empty() {
                continue;
            }
            let id = LoopId(loops.len() as u32);
            let mut is_reducible = true;
            innermost[header.index()] = Some(id);
            while let Some(block) = work.pop() {
                let block = headers[shrunk.find_mut(block).index()];
                if flow.rank(block) <= flow.rank(header) {
                    // A block ahead of the header is a second way in, and no part of the loop.
                    is_reducible &= block == header;
                    continue;
                }
                match innermost[block.index()] {
                    Some(inner) => {
                        loops[inner.index()].parent = Some(id);
                        is_reducible &= loops[inner.index()].is_reducible;
                    }
                    None => innermost[block.index()] = Some(id),
                }
                shrunk.union(header, block);
                headers[shrunk.find_mut(header).index()] = header;
                work.extend(flow.predecessors(block));
            }
            loops.push(Loop { header, parent: None, depth: 1, is_reducible });
        }
        for index in (0..loops.len()).rev() {
            if let Some(parent) = loops[index].parent {
                loops[index].depth = loops[parent.index()].depth + 1;
            }
        }
        LoopForest { loops, innermost }
    }

    pub fn len(&self) -> usize {
        self.loops.len()
    }

    /// From the inside out.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        (0..self.loops.len() as u32).map(LoopId)
    }

    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block.index()]
    }

    /// The one block from which a loop is entered, if there is just one.
    pub fn sole_entry(&self, flow: &Flow, id: LoopId) -> Option<BlockId> {
        let header = self[id].header;
        let mut ways_in = flow.predecessors(header).filter(|&it| !flow.is_back_edge(it, header));
        let from = ways_in.next()?;
        (ways_in.next().is_none() && self[id].is_reducible).then_some(from)
    }

    pub fn headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.innermost(block).filter(|&id| self[id].header == block)
    }

    /// Whether `inner` is `outer`, or lies inside it.
    pub fn encloses(&self, outer: LoopId, inner: LoopId) -> bool {
        let mut outward = std::iter::successors(Some(inner), |&id| self[id].parent);
        outward.find(|&id| self[id].depth <= self[outer].depth) == Some(outer)
    }

    /// How many loops the block is in.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost(block).map_or(0, |id| self[id].depth)
    }
}

impl std::ops::Index<LoopId> for LoopForest {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id.index()]
    }
}
