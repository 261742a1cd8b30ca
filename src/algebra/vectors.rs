//! The contents of vector registers.
//!
//! A write changes only the active lanes, so a register holds layers: the last value in the lanes
//! that were active, and beneath it what was there before. A read sees only the layers that reach
//! its own lanes. Two registers with different pasts are therefore equal for a reader whose lanes
//! have all been written alike.

use std::collections::BTreeMap;

use super::Prim::Masked;
use super::{LaneSet, Node, Term, Terms};

/// How many layers one read may pass by or enter.
const MAX_LAYERS_PASSED: u32 = 256;
/// How many layers may share the lanes of one read.
const MAX_LAYERS_MIXED: u32 = 64;
/// How many operations may lie between scalar values and a value that is known to be uniform.
const UNIFORM_DEPTH: u32 = 3;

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
        // Only a value that has layers can be what a read of several of them gave.
        if self.layer(value).is_some() && self.read_lanes(old, exec) == value {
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
        // One form for all ways of layering the same values: each has its own lanes, oldest lowest.
        let mut parts = self.parts(contents, exec).into_iter();
        let (lowest, _) = parts.next().expect("some lanes are read, or it had no layers");
        let value = parts.fold(lowest, |below, (above, lanes)| self.blend(lanes, above, below));
        self.mixed_reads.insert((contents, exec), value);
        value
    }

    /// The values that the lanes of `exec` find, each with the lanes that find it.
    fn parts(&mut self, contents: Term, exec: LaneSet) -> BTreeMap<Term, LaneSet> {
        let (mut parts, mut work) = (BTreeMap::new(), vec![(contents, exec)]);
        let mut layers_left = MAX_LAYERS_MIXED;
        while let Some((contents, lanes)) = work.pop() {
            let contents = self.peel(contents, lanes);
            match self.layer(contents) {
                Some(layer) if layers_left > 0 => {
                    layers_left -= 1;
                    work.push((layer.below, self.difference(lanes, layer.lanes)));
                    work.push((layer.above, self.intersection(lanes, layer.lanes)));
                }
                unopened => {
                    self.gave_up |= unopened.is_some();
                    let found = parts.entry(contents).or_insert(LaneSet::NONE);
                    *found = self.union(*found, lanes);
                }
            }
        }
        parts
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

    /// The value of the outermost layer, or all of a register that has none.
    pub fn top_layer(&self, contents: Term) -> Term {
        self.layer(contents).map_or(contents, |layer| layer.above)
    }

    /// The lanes in which something lies over `bottom`. If that is not the bottom, all lanes.
    pub fn lanes_over(&mut self, mut contents: Term, bottom: Term) -> LaneSet {
        let mut covered = LaneSet::NONE;
        for _ in 0..MAX_LAYERS_PASSED {
            let Some(layer) = self.layer(contents) else { break };
            (covered, contents) = (self.union(covered, layer.lanes), layer.below);
        }
        if contents == bottom { covered } else { LaneSet::ALL }
    }

    pub(super) fn note_scalar(&mut self, word: Term) {
        self.entries[word.index()].is_scalar = true;
    }

    /// Whether a lane's value is known to be that of every other, as it is made from scalars.
    pub fn is_uniform(&self, value: Term) -> bool {
        self.is_uniform_within(value, UNIFORM_DEPTH)
    }

    fn is_uniform_within(&self, value: Term, depth: u32) -> bool {
        match self.node(value) {
            Node::Const(_) => true,
            _ if self.entries[value.index()].is_scalar => true,
            _ if self.uniform_conditions.contains(&value) => true,
            // An unknown function may count lanes, as `v_mbcnt_lo_u32_b32` does.
            Node::Op(prim, args) if depth > 0 && !prim.is_opaque() => {
                args.into_iter().all(|arg| self.is_uniform_within(arg, depth - 1))
            }
            _ => false,
        }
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
