//! Value numbering: gives each value its term, so that equal values tend to have the same one.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::masks::NumberedMasks;
use super::{Origin, Role, Ssa, User, ValueId};
use crate::algebra::{
    Facts, Half, Results, Shown, Term, Terms, Wave, execute_for, execute_in_lane,
};
use crate::cfg::{BlockId, InstId};
use crate::isa::{Class, LaneMove, Type, Unit, UnitSet};

/// How far after an unread SCC a compare that it could replace is looked for.
const SCC_REACH: usize = 16;

/// Which values are numbered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    All,
    /// Those that lead to `exec`. What they are made from in any other way is unknown.
    Masks,
}

impl Ssa<'_> {
    /// Numbers values that come after all that they are made from, but for the phis of loops.
    pub(super) fn number(&mut self, values: &[ValueId], scope: Scope) -> NumberedMasks {
        let mut terms = Terms::with_capacity(values.len());
        self.undefined = terms.input(Facts::ANY);
        let mut first_terms = vec![None; self.code.flow.len()];
        self.shown = vec![Shown::NOTHING; self.code.flow.len()];
        self.scope = scope;
        let mut blocks_entered = 1;
        let mut rest = values;
        while let Some(&first) = rest.first() {
            let origin = self.graph.def(first).origin;
            let count = rest.iter().take_while(|&&it| self.graph.def(it).origin == origin).count();
            let group;
            (group, rest) = rest.split_at(count);
            let block = self.def_point(first).block;
            let rank = self.code.flow.rank(block).expect("only what is reached has values");
            self.enter_blocks(&mut terms, &mut blocks_entered, rank as usize + 1);
            if scope == Scope::Masks {
                // The high word of a mask goes by the term before it, so one is set aside.
                first_terms[block.index()].get_or_insert_with(|| terms.input(Facts::ANY));
            }
            match origin {
                Origin::Entry => self.number_entry(&mut terms, group),
                Origin::Phi(block) if self.loops.headed_by(block).is_some() => {
                    self.number_loop_phis(&mut terms, block, group);
                }
                Origin::Phi(block) => self.number_phis(&mut terms, block, group),
                Origin::Result(id) => {
                    let results = match scope {
                        Scope::Masks if !self.makes_masks_from_masks(id) => {
                            self.evaluate_masks(&mut terms, id)
                        }
                        _ => self.evaluate(&mut terms, id, || self.scc_may_matter(id)),
                    };
                    self.give_terms(&mut terms, group, &results);
                }
                Origin::MayDef(_) => self.give_terms(&mut terms, group, &[]),
            }
        }
        self.enter_blocks(&mut terms, &mut blocks_entered, self.code.flow.order.len());
        self.graph.commit();

        let mut later = terms.next();
        for block in self.code.flow.order.iter().rev() {
            later = *first_terms[block.index()].get_or_insert(later);
        }
        NumberedMasks {
            first_terms: first_terms.iter().map(|it| it.unwrap_or(later)).collect(),
            terms,
        }
    }

    /// Goes on through the blocks in reverse post-order, until so many have been entered.
    fn enter_blocks(&mut self, terms: &mut Terms, entered: &mut usize, count: usize) {
        while *entered < count {
            self.enter_block(terms, self.code.flow.order[*entered]);
            *entered += 1;
        }
    }

    fn number_entry(&mut self, terms: &mut Terms, values: &[ValueId]) {
        let mut known = Results::new();
        if self.contract.kernel {
            known.extend(UnitSet::EXEC.iter().zip(terms.active_exec(self.target.mask_units())));
        }
        self.give_terms(terms, values, &known);
        // This also tells the algebra that what is made from `exec` is a mask.
        let active = self.lanes_at(terms, self.code.start(BlockId::new(0)));
        if let (Some(active), true) = (active, self.contract.kernel) {
            self.shown[0] = terms.shown_at_launch(active);
        }
    }

    fn number_loop_phis(&mut self, terms: &mut Terms, header: BlockId, phis: &[ValueId]) {
        for &phi in phis {
            if let Some(term) = self.kept_term(header, phi) {
                self.give_term(terms, phi, term);
                continue;
            }
            let term = terms.input(Facts::of_unit(self.unit(phi)));
            self.phis_by_term.insert(term, phi);
            self.give_term(terms, phi, term);
        }
        self.describe_loop(terms, header, phis);
    }

    fn number_phis(&mut self, terms: &mut Terms, block: BlockId, phis: &[ValueId]) {
        let mut choices = FxHashMap::<SmallVec<[Term; 2]>, Term>::default();
        let mut paths = None;
        let way_count = self.code.flow.predecessors(block).count();
        for &phi in phis {
            let inputs = self.graph.inputs_of(User::Value(phi));
            let options: SmallVec<[Term; 2]> = inputs.map(|input| self.term(input.value)).collect();
            let ways = |terms: &mut Terms| self.decisions_into(terms, block, phi);
            let term = if options.len() < way_count {
                let term = terms.input(Facts::ANY);
                self.phis_by_term.insert(term, phi);
                term
            } else if options.iter().all(|&option| option == options[0]) {
                options[0]
            } else if let Some(flag) = terms.join_flag(&options, ways) {
                flag
            } else {
                *choices.entry(options).or_insert_with_key(|options| {
                    let term = terms.choice(options);
                    self.phis_by_term.insert(term, phi);
                    if !self.tracked.vectors.contains(self.unit(phi)) {
                        let paths = paths.get_or_insert_with(|| self.paths_into(terms, block, phi));
                        terms.define_choice(term, paths, options);
                    }
                    term
                })
            };
            let term = self.canonical(terms, block, self.unit(phi), term);
            self.give_term(terms, phi, term);
        }
    }

    /// Gives each value the term that is known for its unit, or else a new one.
    fn give_terms(&mut self, terms: &mut Terms, values: &[ValueId], known: &[(Unit, Term)]) {
        for &value in values {
            let unit = self.unit(value);
            match known.iter().find(|&&(other, _)| other == unit) {
                Some(&(_, term)) => self.give_term(terms, value, term),
                // Nothing else has this term, and nothing can come to have it.
                None if !self.is_read(value) => {
                    self.graph.set_term(value, terms.input(Facts::of_unit(unit)));
                }
                None => {
                    let term = terms.input(Facts::of_unit(unit));
                    self.give_term(terms, value, term);
                }
            }
        }
    }

    pub(super) fn give_term(&mut self, terms: &Terms, value: ValueId, term: Term) {
        self.graph.set_term(value, term);
        self.note_holder(terms, self.unit(value), term);
    }

    /// The results of an instruction, as far as they follow from the terms of its inputs. SCC may
    /// be left out unless it is wanted: most writes of it are never read.
    pub(super) fn evaluate(
        &self,
        terms: &mut Terms,
        id: InstId,
        wants_scc: impl FnOnce() -> bool,
    ) -> Results {
        let mut results = self.execute(terms, id, wants_scc);
        for (unit, term) in &mut results {
            *term = self.canonical(terms, self.code.block(id), *unit, *term);
        }
        results
    }

    fn execute(&self, terms: &mut Terms, id: InstId, wants_scc: impl FnOnce() -> bool) -> Results {
        let inst = self.inst(id);
        if self.is_pure(id) {
            let inputs = self.input_terms(id);
            let wants_scc = inst.writes.contains(Unit::SCC) && wants_scc();
            let read = |unit| term_in(&inputs, unit);
            if inst.reads.contains(Unit::EXEC_LO) {
                // This tells the algebra that what is made from `exec` is a mask.
                self.active_lanes(terms, id);
            }
            return execute_for(terms, inst, wants_scc, read).unwrap_or_default();
        }
        if let Some(copied) = self.evaluate_spill(terms, id) {
            return Results::from_iter([copied]);
        }
        if self.reads_first_lane(inst) {
            return self.evaluate_first_lane(terms, id).into_iter().collect();
        }
        if self.tracked.has_vectors() && inst.keeps_to_active_lanes() {
            return self.evaluate_in_lanes(terms, id).unwrap_or_default();
        }
        self.evaluate_masks(terms, id)
    }

    fn input_terms(&self, id: InstId) -> SmallVec<[(Unit, Term); 8]> {
        let read = self.graph.inputs(id).filter(|input| input.is_read());
        read.map(|input| (self.unit(input.value), self.term(input.value))).collect()
    }

    /// A vector instruction, or a load, that keeps to its active lanes.
    fn evaluate_in_lanes(&self, terms: &mut Terms, id: InstId) -> Option<Results> {
        let (inst, exec) = (self.inst(id), self.active_lanes(terms, id)?);
        let mut results = if self.computes_lanes(inst) {
            let inputs = self.input_terms(id);
            let wave = Wave { exec, mode: self.float_mode(terms, id) };
            let read = |terms: &mut Terms, unit| terms.read_lanes(term_in(&inputs, unit), exec);
            execute_in_lane(terms, inst, self.target, wave, read)
        } else {
            let units = self.graph.results(id).map(|value| self.unit(value));
            let vectors = units.filter(|&unit| self.tracked.vectors.contains(unit));
            let mut results: Results = vectors.map(|it| (it, terms.input(Facts::ANY))).collect();
            results.extend(self.evaluate_masks(terms, id));
            results
        };
        for (unit, term) in results.iter_mut().filter(|(unit, _)| !unit.is_scalar()) {
            let mut kept = self.graph.inputs(id).filter(|input| input.role == Role::Kept);
            let old = kept.find(|input| self.unit(input.value) == *unit);
            let below = old.map_or(self.undefined, |input| self.term(input.value));
            *term = terms.write_lanes(exec, *term, below);
        }
        Some(results)
    }

    /// All that is known of a compare or a carry whose sources are not: it lies within `exec`.
    fn evaluate_masks(&self, terms: &mut Terms, id: InstId) -> Results {
        let (inst, mut results) = (self.inst(id), Results::new());
        let is_known =
            inst.class() == Class::Vector && !inst.writes.is_empty() && inst.computes_by_lane();
        if is_known && let Some(exec) = self.active_lanes(terms, id) {
            let condition = terms.input(Facts::CONDITION);
            let written = inst.operands.iter().filter(|it| it.is_written() && it.ty == Type::Mask);
            let named = written.filter_map(|operand| operand.reg());
            let compares_into_exec = inst.op.writes.contains(Unit::EXEC_LO);
            for mask in named.chain(compares_into_exec.then(|| self.target.exec())) {
                for (unit, &half) in mask.units().zip(Half::all(self.target)) {
                    results.push((unit, terms.ballot(condition, exec, half)));
                }
            }
        }
        results
    }

    /// A term that is the same wherever the float mode surely is.
    fn float_mode(&self, terms: &mut Terms, id: InstId) -> Term {
        let Some(&last_change) = self.mode_changes.last() else { return Term::ZERO };
        let (code, position) = (&self.code, self.code.position(id));
        let changes_before = self.mode_changes.partition_point(|&it| code.position(it) < position);
        // Elsewhere than in the first block, the count of changes depends on the path.
        let block = if code.block(last_change).index() == 0 { 0 } else { code.block(id).index() };
        let [block, count] = [block, changes_before].map(|it| terms.constant(it as u32));
        terms.apply(block, count)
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
            || following
                .find(|&next| self.inst(next).writes.contains(Unit::SCC))
                .is_some_and(is_read)
    }
}

/// Only `exec_hi` of a wave32 is ever asked for and not there.
fn term_in(inputs: &[(Unit, Term)], unit: Unit) -> Term {
    inputs.iter().find(|&&(other, _)| other == unit).map_or(Term::ZERO, |&(_, term)| term)
}
