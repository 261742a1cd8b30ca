//! The loops of a function, and how they nest.

use petgraph::unionfind::UnionFind;

use crate::isa::{BlockId, Flow};

/// Loops are numbered from the inside out: each comes before the one around it.
pub type LoopId = usize;

pub struct Loops {
    /// By loop: the one around it.
    pub parents: Vec<Option<LoopId>>,
    /// By block.
    innermost: Vec<Option<LoopId>>,
}

impl Loops {
    /// Walks back from the latches of each header. A loop that is found shrinks to its header, so
    /// that the loop around it does not walk it again.
    pub fn new(flow: &Flow) -> Loops {
        let mut loops = Loops { parents: Vec::new(), innermost: vec![None; flow.len()] };
        let mut shrunk = UnionFind::<u32>::new(flow.len());
        // By representative of `shrunk`: the block that stands for the set.
        let mut headers: Vec<BlockId> = flow.blocks().collect();
        for &header in flow.order.iter().rev() {
            let mut todo: Vec<_> =
                flow.predecessors(header).filter(|&from| flow.is_back_edge(from, header)).collect();
            if todo.is_empty() {
                continue;
            }
            let id = loops.parents.len();
            loops.parents.push(None);
            loops.innermost[header.index()] = Some(id);
            while let Some(block) = todo.pop() {
                let block = headers[shrunk.find_mut(block.index() as u32) as usize];
                // A block ahead of the header is a second way in, and no part of the loop.
                if flow.rank(block) <= flow.rank(header) {
                    continue;
                }
                match loops.innermost[block.index()] {
                    Some(inner) => loops.parents[inner] = Some(id),
                    None => loops.innermost[block.index()] = Some(id),
                }
                shrunk.union(header.index() as u32, block.index() as u32);
                headers[shrunk.find_mut(header.index() as u32) as usize] = header;
                todo.extend(flow.predecessors(block));
            }
        }
        loops
    }

    pub fn of(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block.index()]
    }

    /// By loop: 1 for one that is in no other.
    pub fn depths(&self) -> Vec<u32> {
        let mut depths = vec![1; self.parents.len()];
        for (id, parent) in self.parents.iter().enumerate().rev() {
            depths[id] += parent.map_or(0, |parent| depths[parent]);
        }
        depths
    }
}
