//! What vector registers hold in some of their lanes.

use smallvec::SmallVec;

use super::holders::MAX_BLOCKS;
use super::{Role, Ssa, Use, ValueId, Viewpoint};
use crate::algebra::{LaneSet, Term, Terms};
use crate::cfg::InstId;
use crate::isa::{Reg, Unit};

/// How many registers that have held a term at some time are looked at. Zero has been in most.
const MAX_CANDIDATES: usize = 64;

impl Ssa<'_> {
    /// Whether contents will do for a read of these lanes that had `wanted`. Lanes that are
    /// undefined there may hold anything.
    pub fn serves(&self, terms: &mut Terms, found: Term, wanted: Term, lanes: LaneSet) -> bool {
        if found == wanted {
            return true;
        }
        let defined = terms.lanes_over(wanted, self.undefined);
        let lanes = terms.intersection(lanes, defined);
        lanes == LaneSet::NONE || terms.read_lanes(found, lanes) == terms.read_lanes(wanted, lanes)
    }

    /// The lanes of its vector operands that an instruction reads.
    pub fn lanes_read(&self, terms: &mut Terms, id: InstId) -> Option<LaneSet> {
        match self.inst(id).keeps_to_active_lanes() {
            true => self.active_lanes(terms, id),
            false => Some(LaneSet::ALL),
        }
    }

    /// Whether a use is by a write that keeps other lanes, and overwrites all that the value's own
    /// write gave.
    pub fn hides(&self, terms: &mut Terms, found: Use) -> bool {
        let (Role::Kept, Some(user)) = (found.role, found.inst()) else { return false };
        let Some(maker) = self.maker(found.value) else { return false };
        let mut written =
            |id| self.inst(id).keeps_to_active_lanes().then(|| self.active_lanes(terms, id))?;
        written(maker).zip(written(user)).is_some_and(|(old, new)| terms.is_subset(old, new))
    }

    /// Whether what a vector write gives its lanes is a constant, or is in some other value too.
    pub fn is_made_again(&self, terms: &Terms, value: ValueId) -> bool {
        let word = terms.top_layer(self.term(value));
        !self.unit(value).is_scalar()
            && (terms.bits(word).is_some()
                || self.vector_index.is_common(word)
                || self.holder_index.units(word).next().is_some())
    }

    /// Whether these lanes of a vector register hold a word, on every path to the viewpoint.
    pub fn lanes_hold(
        &self,
        terms: &mut Terms,
        unit: Unit,
        word: Term,
        lanes: LaneSet,
        view: Viewpoint,
    ) -> bool {
        if !self.tracked.vectors.contains(unit) || !self.budget.spend(1) {
            return false;
        }
        if let Some(value) = self.value_at(unit, view) {
            return self.stays(value, view) && terms.read_lanes(self.term(value), lanes) == word;
        }
        let block = self.point(view.place).block;
        self.term_on_one_path(unit, block).is_some_and(|there| {
            terms.read_lanes(there, lanes) == word
                && self
                    .inflow(unit, block, there, MAX_BLOCKS, |_, option| option)
                    .is_some_and(|inflow| inflow.sources().all(|value| self.stays(value, view)))
        })
    }

    /// The vector registers that may hold these words, in order. They have held the first.
    pub fn vector_candidates(&self, words: &[Term]) -> SmallVec<[Reg; 4]> {
        let units = self.vector_index.units(words[0]).take(MAX_CANDIDATES);
        let regs = units.map(|unit| Reg::new(unit, words.len() as u8));
        let mut regs: SmallVec<[Reg; 4]> = regs.filter(|&it| self.target.can_name(it)).collect();
        regs.sort_unstable();
        regs
    }

    /// The result of a `v_readfirstlane_b32`, if all active lanes agree and there is one.
    pub(super) fn evaluate_first_lane(
        &self,
        terms: &mut Terms,
        id: InstId,
    ) -> Option<(Unit, Term)> {
        let inst = self.inst(id);
        let active = self.active_lanes(terms, id)?;
        let contents = self.term(self.input_in(id, inst.first_lane_source()?)?);
        let word = terms.read_lanes(contents, active);
        if !terms.is_uniform(word) {
            return None;
        }
        let shown = self.shown_at(self.code.block(id));
        terms.is_occupied(active, shown).then_some((inst.operands[0].reg()?.first, word))
    }
}
