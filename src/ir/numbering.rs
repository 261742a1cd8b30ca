//! Value numbering: gives each value its term, so that equal values tend to have the same one.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Origin, Role, Ssa, User, ValueId};
use crate::algebra::{Facts, Results, Term, Terms, execute_for, overwrites_lanes};
use crate::cfg::{BlockId, InstId};
use crate::isa::{LaneMove, Unit, UnitSet};

/// How far after an unread SCC a compare that it could replace is looked for.
const SCC_REACH: usize = 16;

impl Ssa<'_> {
    /// Values come after all that they are made from, but for the phis of loops, which are opaque.
    pub(super) fn number_values(&mut self) -> Terms {
        let mut terms = Terms::with_capacity(self.graph.id_count());
        let entry_exec = self.contract.kernel.then(|| terms.active_exec(self.target.mask_units()));
        let mut phis: FxHashMap<(BlockId, SmallVec<[Term; 2]>), Term> = FxHashMap::default();
        let (mut evaluated, mut results) = (None, Results::new());
        let values: Vec<ValueId> = self.graph.values().collect();
        for value in values {
            let unit = self.unit(value);
            let known = match self.graph.def(value).origin {
                Origin::Entry => {
                    let half = UnitSet::EXEC.iter().position(|half| half == unit);
                    entry_exec.zip(half).map(|(exec, half)| exec[half])
                }
                Origin::Phi(block) if self.loops.headed_by(block).is_some() => {
                    let term = terms.input(Facts::of_unit(unit));
                    self.phis_by_term.insert(term, value);
                    Some(term)
                }
                Origin::Phi(block) => {
                    let inputs = self.graph.inputs_of(User::Value(value));
                    let options: SmallVec<_> = inputs.map(|it| self.term(it.value)).collect();
                    if options.iter().all(|&option| option == options[0]) {
                        Some(options[0])
                    } else {
                        Some(*phis.entry((block, options)).or_insert_with_key(|(_, options)| {
                            let term = terms.choice(options);
                            self.phis_by_term.insert(term, value);
                            term
                        }))
                    }
                }
                Origin::Result(id) => {
                    if evaluated != Some(id) {
                        results = self.evaluate(&mut terms, id, || self.scc_may_matter(id));
                        evaluated = Some(id);
                    }
                    results.iter().find(|result| result.0 == unit).map(|result| result.1)
                }
                Origin::MayDef(_) => None,
            };
            match known {
                Some(term) => self.give_term(value, term),
                // Nothing else has this term, and nothing can come to have it.
                None if !self.is_read(value) => {
                    self.graph.set_term(value, terms.input(Facts::of_unit(unit)));
                }
                None => self.give_term(value, terms.input(Facts::of_unit(unit))),
            }
        }
        self.graph.commit();
        terms
    }

    pub(super) fn give_term(&mut self, value: ValueId, term: Term) {
        self.graph.set_term(value, term);
        self.holder_index.add(term, self.unit(value));
    }

    /// The results of an instruction, as far as they follow from the terms of its inputs. SCC may
    /// be left out unless it is wanted: most writes of it are never read.
    pub(super) fn evaluate(
        &self,
        terms: &mut Terms,
        id: InstId,
        wants_scc: impl FnOnce() -> bool,
    ) -> Results {
        let inst = self.inst(id);
        let is_pure = self.is_pure(id);
        let is_masked = !is_pure && self.tracked.has_vectors() && overwrites_lanes(inst);
        if !is_pure && !is_masked {
            return self.evaluate_spill(terms, id).into_iter().collect();
        }
        let mut inputs: SmallVec<[(Unit, Term); 8]> =
            self.graph.inputs(id).map(|it| (self.unit(it.value), self.term(it.value))).collect();
        let written_vectors =
            || self.graph.results(id).map(|it| self.unit(it)).filter(|unit| !unit.is_scalar());
        if is_masked {
            // Where nothing reads the inactive lanes, anything may be in them.
            for unit in written_vectors() {
                if inputs.iter().all(|input| input.0 != unit) {
                    inputs.push((unit, terms.input(Facts::ANY)));
                }
            }
        }
        let read = |unit| inputs.iter().find(|it| it.0 == unit).map_or(Term::ZERO, |it| it.1);
        if is_pure || self.computes_lanes(inst) {
            let wants_scc = inst.writes.contains(Unit::SCC) && wants_scc();
            if let Some(results) = execute_for(terms, inst, self.target, wants_scc, read) {
                return results;
            }
        }
        let mut results = Results::new();
        for unit in written_vectors().filter(|&unit| self.tracked.vectors.contains(unit)) {
            let (exec, unknown) = (terms.lanes_of(self.target, read), terms.input(Facts::ANY));
            results.push((unit, terms.write_lanes(terms.set_of(exec), unknown, read(unit))));
        }
        results
    }

    /// A spill or a reload is a copy.
    fn evaluate_spill(&self, terms: &mut Terms, id: InstId) -> Option<(Unit, Term)> {
        if !self.tracked.has_lanes() {
            return None;
        }
        let source = || self.graph.inputs(id).find(|input| input.role == Role::Operand(1));
        match LaneMove::of(self.inst(id), self.target)? {
            LaneMove::Read { to, from } => {
                self.tracked.lane_unit(from)?;
                Some((to, self.term(source()?.value)))
            }
            LaneMove::Write { to, from } => {
                let term = match from.bits() {
                    Some(bits) => terms.constant(bits as u32),
                    None => self.term(source()?.value),
                };
                Some((self.tracked.lane_unit(to)?, term))
            }
        }
    }

    /// Whether the SCC that an instruction leaves is read, or the next one that is written is.
    fn scc_may_matter(&self, id: InstId) -> bool {
        let is_read = |id| self.result_in(id, Unit::SCC).is_some_and(|scc| self.is_read(scc));
        let mut following = self.code.after(id).take(SCC_REACH);
        is_read(id)
            || following.find(|&next| self.inst(next).writes.contains(Unit::SCC)).is_some_and(is_read)
    }
}
