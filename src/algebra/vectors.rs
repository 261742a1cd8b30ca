//! The contents of vector registers.
//!
//! A write changes only the active lanes, so a register holds layers: the last value in the lanes
//! that were active, and beneath it what was there before. A read sees only the layers that reach
//! its own lanes. Two registers with different pasts are therefore equal for a reader whose lanes
//! have all been written alike.

use super::Prim::Masked;
use super::{LaneSet, Term, Terms};

/// How many layers one read may pass by or enter.
const MAX_LAYERS_PASSED: u32 = 256;
/// How many layers may share the lanes of one read, which also bounds the recursion.
const MAX_LAYERS_MIXED: u32 = 64;

/// `above` in some lanes, and `below` in the others.
#[derive(Clone, Copy)]
pub(super) struct Layer {
    lanes: LaneSet,
    above: Term,
    below: Term,
}

impl Terms {
    /// A register after the lanes of `exec` are given `value`.
    pub fn write_lanes(&mut self, exec: LaneSet, value: Term, old: Term) -> Term {
        if exec == LaneSet::NONE || self.peel(old, exec) == value {
            return old;
        }
        let mut below = old;
        while let Some(layer) = self.layer(below)
            && self.is_subset(layer.lanes, exec)
        {
            below = layer.below;
        }
        self.layered(Layer { lanes: exec, above: value, below })
    }

    /// What the lanes of `exec` find in a register. It depends on nothing in other lanes.
    pub fn read_lanes(&mut self, contents: Term, exec: LaneSet) -> Term {
        let contents = self.peel(contents, exec);
        if self.layer(contents).is_none() {
            return contents;
        }
        if let Some(&known) = self.mixed_reads.get(&(contents, exec)) {
            return known;
        }
        let value = self.read_within(contents, exec, &mut { MAX_LAYERS_MIXED });
        self.mixed_reads.insert((contents, exec), value);
        value
    }

    fn read_within(&mut self, contents: Term, exec: LaneSet, layers: &mut u32) -> Term {
        let contents = self.peel(contents, exec);
        let Some(layer) = self.layer(contents) else { return contents };
        if *layers == 0 {
            self.gave_up = true;
            return contents;
        }
        *layers -= 1;
        let inside = self.intersection(exec, layer.lanes);
        let outside = self.difference(exec, layer.lanes);
        let above = self.read_within(layer.above, inside, layers);
        let below = self.read_within(layer.below, outside, layers);
        self.layered(Layer { lanes: inside, above, below })
    }

    /// A term that equals `contents` in these lanes: without the outer layers that have all of
    /// them or none. If the result has no layers, it is what [`Terms::read_lanes`] gives.
    pub fn peel(&mut self, mut contents: Term, lanes: LaneSet) -> Term {
        for _ in 0..MAX_LAYERS_PASSED {
            contents = match self.layer(contents) {
                Some(layer) if self.is_subset(lanes, layer.lanes) => layer.above,
                Some(layer) if self.are_disjoint(lanes, layer.lanes) => layer.below,
                _ => return contents,
            };
        }
        self.gave_up = true;
        contents
    }

    /// `above` in these lanes and `below` in the others.
    pub(super) fn blend(&mut self, lanes: LaneSet, above: Term, below: Term) -> Term {
        self.layered(Layer { lanes, above, below })
    }

    fn layered(&mut self, Layer { lanes, above, below }: Layer) -> Term {
        if lanes == LaneSet::ALL || above == below {
            return above;
        }
        if lanes == LaneSet::NONE {
            return below;
        }
        let lanes = self.term_of(lanes);
        self.op(Masked, [lanes, above, below])
    }

    pub(super) fn layer(&self, contents: Term) -> Option<Layer> {
        let [lanes, above, below] = self.made_by(Masked, contents)?;
        Some(Layer { lanes: self.set_of(lanes), above, below })
    }
}
