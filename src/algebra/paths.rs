//! Masks and vector registers where paths meet.
//!
//! A branch on `exec` skips code only when no lane would run it. So the value that comes through
//! that code is right on both paths, if it differs from the other only in the lanes that the
//! branch tested.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{LaneSet, Term, Terms};

/// One of the ways into a block. Each but the last is told from all that follow it.
#[derive(Clone, Copy)]
pub struct Path {
    /// A set that has no lanes when this path is taken.
    empty: LaneSet,
    /// One that has none when any later path is taken.
    empty_later: LaneSet,
    /// All lanes when this path is taken, and none when a later one is.
    taken: LaneSet,
}

/// What a word that [`Terms::choice`] made may be.
#[derive(Clone)]
pub(super) struct JoinedWord {
    pub paths: Rc<[Path]>,
    pub options: SmallVec<[Term; 4]>,
}

impl Terms {
    /// The ways into a block, given for each a set that has no lanes when it is taken.
    pub fn paths(&mut self, empty: &[LaneSet]) -> Rc<[Path]> {
        let mut paths = Vec::with_capacity(empty.len());
        let mut empty_later = LaneSet::ALL;
        for &empty in empty.iter().rev() {
            let taken = if paths.is_empty() { LaneSet::ALL } else { self.unknown_lanes() };
            // Lanes that only the other side can have need not ask which path was taken.
            let taken = self.union(taken, empty_later);
            let taken = self.difference(taken, empty);
            paths.push(Path { empty, empty_later, taken });
            empty_later = self.intersection(empty_later, empty);
        }
        paths.reverse();
        paths.into()
    }

    /// Records that `choice` is one of `options`, by path, in case it is used as a mask.
    pub fn define_choice(&mut self, choice: Term, paths: &Rc<[Path]>, options: &[Term]) {
        let joined = JoinedWord { paths: Rc::clone(paths), options: options.into() };
        self.joined_words.insert(choice, joined);
    }

    /// The set that is one of `options`, by path.
    pub(super) fn join_lanes(&mut self, paths: &[Path], options: &[LaneSet]) -> LaneSet {
        self.fold_paths(
            paths,
            options,
            |terms, [a, b], empty| terms.difference(a, empty) == terms.difference(b, empty),
            Terms::choose_lanes,
        )
    }

    /// The contents of a vector register that has one of `options`, by path. `exec` may be any set;
    /// it should be the active lanes. `choice` gives a value that is one of some whole values.
    pub fn join_vectors(
        &mut self,
        paths: &[Path],
        options: &[Term],
        exec: LaneSet,
        mut choice: impl FnMut(&mut Terms, &[Term]) -> Term,
    ) -> Term {
        let inactive = self.complement(exec);
        let [above, below] = [exec, inactive].map(|lanes| {
            let seen: SmallVec<[Term; 4]> =
                options.iter().map(|&option| self.peel(option, lanes)).collect();
            if seen.iter().all(|&option| option == seen[0]) {
                return seen[0];
            }
            // After a uniform branch the value gets the same name as it would in an SGPR.
            if seen.iter().all(|&option| self.layer(option).is_none())
                && paths.iter().all(|path| self.are_disjoint(path.empty, lanes))
            {
                return choice(self, &seen);
            }
            let agree = |terms: &mut Terms, [a, b]: [Term; 2], empty| {
                let rest = terms.difference(lanes, empty);
                rest == LaneSet::NONE || terms.peel(a, rest) == terms.peel(b, rest)
            };
            self.fold_paths(paths, &seen, agree, Terms::blend)
        });
        self.write_lanes(exec, above, below)
    }

    /// Joins the options from the last to the first. `agree` says whether two are the same outside
    /// a set, and `blend` takes the first in a set and the second elsewhere.
    fn fold_paths<T: Copy + PartialEq>(
        &mut self,
        paths: &[Path],
        options: &[T],
        agree: impl Fn(&mut Terms, [T; 2], LaneSet) -> bool,
        blend: impl Fn(&mut Terms, LaneSet, T, T) -> T,
    ) -> T {
        let mut later = options[options.len() - 1];
        for (path, &option) in paths.iter().zip(options).rev().skip(1) {
            if option == later || agree(self, [option, later], path.empty) {
                continue;
            }
            later = if agree(self, [option, later], path.empty_later) {
                option
            } else {
                blend(self, path.taken, option, later)
            };
        }
        later
    }
}
