//! The code that lies between an instruction and the nearest earlier ones of some kind.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::isa::Flow;

/// How many blocks a search may visit. Values that travel further stay as they are.
const MAX_BLOCKS: usize = 256;

pub struct Paths {
    /// Where the paths begin, in order.
    pub starts: Vec<usize>,
    /// The instructions that they run through, without their two ends.
    pub between: Vec<Range<usize>>,
}

impl Paths {
    /// Follows every path back from instruction `to` until it meets one of `stops`, which are in
    /// order. `None` if a path reaches the entry, or if they go too far.
    pub fn back(flow: &Flow, to: usize, stops: &[usize]) -> Option<Paths> {
        let mut paths = Paths { starts: vec![], between: vec![] };
        let mut work = vec![(flow.block_of(to), to)];
        let mut seen = FxHashSet::default();
        while let Some((block, end)) = work.pop() {
            let start = flow.range(block).start;
            match stops[..stops.partition_point(|&stop| stop < end)]
                .last()
                .filter(|&&stop| stop >= start)
            {
                Some(&stop) => {
                    paths.starts.push(stop);
                    paths.between.push(stop + 1..end);
                }
                None if block.index() == 0 || seen.len() > MAX_BLOCKS => return None,
                None => {
                    paths.between.push(start..end);
                    work.extend(
                        flow.predecessors(block)
                            .filter(|&from| seen.insert(from))
                            .map(|from| (from, flow.range(from).end)),
                    );
                }
            }
        }
        paths.starts.sort_unstable();
        paths.starts.dedup();
        Some(paths)
    }
}
