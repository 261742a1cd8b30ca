//! Runs two versions through their blocks until the assumptions at loops hold, and gives the
//! verdict on their values.

use rustc_hash::FxHashMap;

use super::anchors::{Holder, Mismatch};
use super::branches::Edge;
use super::loops::Head;
use super::machine::{Machine, Strategy};
use super::pairing::{Pairing, identical};
use super::slots::named_vectors;
use super::spent::SpentLanes;
use super::state::State;
use super::witness;
use super::{AFTER, BEFORE, Refusal, SIDES};
use crate::cfg::BlockId;
use crate::contract::Contract;
use crate::isa::Class;

/// A limit that grows with the number of steps.
struct Budget {
    at_first: usize,
    per_step: usize,
}

impl Budget {
    fn of(&self, pairing: &Pairing) -> usize {
        self.at_first + self.per_step * pairing.steps.len()
    }
}

/// For the terms of one run. A step makes about two, and a call one for each register.
const TERMS: Budget = Budget { at_first: 2_000_000, per_step: 64 };
/// Nor may any function have more than this, which takes about half a gigabyte.
const MAX_TERMS: usize = 8_000_000;
/// For the steps and terms of all runs together. Loops take three or four runs as a rule, but a
/// value that is handed on from register to register on each trip takes one run for each.
const WORK: Budget = Budget { at_first: 8_000_000, per_step: 128 };

pub fn check(contract: &Contract, pairing: &Pairing) -> Result<(), Refusal> {
    unreachable_code_stays(pairing)?;
    let spent_lanes = SpentLanes::new(contract, pairing);
    // Without vector registers a proof is quicker, but knows nothing of masks.
    let proves_quickly = || {
        let quick = Strategy { vectors: None, first: BEFORE };
        pairing.keeps_vector_code
            && settle(contract, pairing, &spent_lanes, quick)
                .is_ok_and(|mut run| run.verdict().is_ok())
    };
    let needs_masks = pairing.changes_control();
    if !needs_masks && proves_quickly() {
        return Ok(());
    }
    let vectors = named_vectors(pairing.versions);
    let settled = |first| {
        settle(contract, pairing, &spent_lanes, Strategy { vectors: Some(&vectors), first })
    };
    let verdict = |mut run: Run| run.verdict().map_err(|refusal| run.explain(refusal));
    let run = settled(BEFORE);
    // A run that does not get to its end in one order does not in the other.
    let has_ended = run.is_ok();
    match run.and_then(verdict) {
        Err(refusal) if refusal.differs => Err(refusal),
        Err(_) if needs_masks && proves_quickly() => Ok(()),
        Err(refusal) if has_ended => settled(AFTER).and_then(verdict).map_err(|_| refusal),
        verdict => verdict,
    }
}

/// A run that broke no assumption.
fn settle<'a>(
    contract: &'a Contract,
    pairing: &'a Pairing,
    spent_lanes: &'a SpentLanes,
    strategy: Strategy<'a>,
) -> Result<Run<'a>, Refusal> {
    let mut heads = FxHashMap::default();
    let mut work = 0;
    while work < WORK.of(pairing) {
        let machine = Machine::new(contract, pairing, spent_lanes, strategy);
        let mut run = Run { machine, failing_block: None, is_broken: false };
        run.function(&mut heads)?;
        if !run.is_broken {
            let entered = heads.values_mut().filter(|head| head.is_entered());
            entered.for_each(|head| run.is_broken |= head.split());
        }
        if !run.is_broken {
            return Ok(run);
        }
        work += pairing.steps.len() + run.machine.terms.size();
    }
    Err(Refusal::out_of_budget(pairing.first_lines(), "loops"))
}

/// One visit to every block.
struct Run<'a> {
    machine: Machine<'a>,
    /// Where the machine's mismatch is.
    failing_block: Option<BlockId>,
    /// A back edge did not bear out what was assumed at its head.
    is_broken: bool,
}

impl Run<'_> {
    fn function(&mut self, heads: &mut FxHashMap<BlockId, Head>) -> Result<(), Refusal> {
        let machine = &mut self.machine;
        let pairing = machine.pairing;
        let flow = &pairing.flow;
        let max_terms = TERMS.of(pairing).min(MAX_TERMS);
        let mut incoming: Vec<Vec<State>> = vec![Vec::new(); flow.len()];
        incoming[0].push(machine.state.clone());
        heads.values_mut().for_each(Head::reset);
        for &block in &flow.order {
            // The versions never come here together, if at all.
            if incoming[block.index()].is_empty() {
                continue;
            }
            machine.join(block, std::mem::take(&mut incoming[block.index()]));
            if flow.is_head(block) {
                heads.entry(block).or_default().enter(machine);
            }
            let steps = &pairing.steps[flow.range(block)];
            if machine.terms.size() > max_terms || !machine.run(steps, max_terms) {
                return Err(Refusal::out_of_budget(pairing.first_lines(), "terms"));
            }
            if machine.terms.has_lost_masks() {
                return Err(Refusal::out_of_budget(pairing.first_lines(), "sums and masks"));
            }
            if block == flow.last() {
                machine.end();
            }
            for Edge { to, state } in machine.leave(block) {
                if !flow.is_back_edge(block, to) {
                    incoming[to.index()].push(state);
                } else if let Some(head) = heads.get_mut(&to).filter(|head| head.is_entered()) {
                    machine.state = state;
                    self.is_broken |= head.come_back(machine);
                } else {
                    // Nothing was assumed there that this edge could bear out.
                    machine.note_parting(block);
                }
            }
            if machine.mismatch.is_some() {
                self.failing_block.get_or_insert(block);
            }
        }
        Ok(())
    }

    fn verdict(&mut self) -> Result<(), Refusal> {
        for conditions in self.machine.terms.equated_conditions() {
            self.machine.trials.record_equality(conditions);
        }
        let Machine { pairing, terms, trials, mismatch, .. } = &self.machine;
        if terms.is_faulty() {
            let message = "an identity of the algebra failed on a sample";
            return Err(Refusal::doubt(pairing.first_lines(), message));
        }
        if let Some(mismatch) = mismatch {
            let (lines, what) = self.describe(mismatch);
            let fault = match mismatch.holder {
                Holder::Path => "may lead elsewhere",
                _ => "may hold another value",
            };
            return Err(Refusal::doubt(lines, format!("{what} {fault}")));
        }
        trials.run(terms).map_err(|line| {
            let message = "the algebra and a run on numbers disagree on a sum";
            Refusal::doubt(line.map_or(pairing.first_lines(), |line| [line; 2]), message)
        })
    }

    /// Says more of a mismatch: with which values it shows, or that a budget may be to blame.
    fn explain(&self, refusal: Refusal) -> Refusal {
        let machine = &self.machine;
        let (Some(mismatch), Some(block)) = (&machine.mismatch, self.failing_block) else {
            return refusal;
        };
        let (lines, what) = self.describe(mismatch);
        match witness::find(machine, mismatch, block) {
            Some([old, new]) => {
                Refusal::difference(lines, format!("{what} can be {new:#x} where it was {old:#x}"))
            }
            None if machine.ran_too_far_ahead && matches!(mismatch.holder, Holder::Path) => {
                Refusal::out_of_budget(lines, "branches")
            }
            None if machine.terms.gave_up() => Refusal::out_of_budget(lines, "sums and masks"),
            None => refusal,
        }
    }

    /// The lines of a mismatch, and what holds its values.
    fn describe(&self, mismatch: &Mismatch) -> ([u32; 2], String) {
        let Pairing { versions, target, .. } = self.machine.pairing;
        let lines = SIDES.map(|side| versions[side].line(mismatch.at[side] as usize));
        let what = match mismatch.holder {
            Holder::Unit(unit) => target.unit_name(unit).to_string(),
            Holder::Lane(lane) => format!("lane {} of {}", lane.index, target.unit_name(lane.vgpr)),
            Holder::Operand(index) => format!("operand {}", index + 1),
            Holder::Path => "the branch".to_owned(),
        };
        let is_at_end = mismatch.at[BEFORE] as usize == versions[BEFORE].insts().len();
        (lines, if is_at_end { format!("at the end, {what}") } else { what })
    }
}

/// Code that no branch of the input reaches may be there for a way in that we do not see.
fn unreachable_code_stays(pairing: &Pairing) -> Result<(), Refusal> {
    let flow = pairing.earlier_flow.as_ref().unwrap_or(&pairing.flow);
    for block in flow.blocks().filter(|&block| flow.rank(block).is_none()) {
        let [mut old, mut new] = SIDES.map(|side| {
            let places =
                pairing.steps[flow.range(block)].iter().filter_map(move |it| it.place(side));
            places.map(move |at| pairing.inst(side, at)).filter(|it| it.class() != Class::Delay)
        });
        // Only the later version has anything here, so there is nothing for such a way to come to.
        if old.clone().next().is_none() {
            continue;
        }
        loop {
            match [old.next(), new.next()] {
                [None, None] => break,
                [Some(old), Some(new)] if identical(old, new) => {}
                insts => {
                    let first_lines = pairing.first_lines();
                    let lines =
                        SIDES.map(|side| insts[side].map_or(first_lines[side], |it| it.line));
                    return Err(Refusal::doubt(lines, "code that no branch reaches has changed"));
                }
            }
        }
    }
    Ok(())
}
