//! Looks for inputs on which two versions really differ.
//!
//! Only the registers at the entry and the words that are loaded may be given any value. All else
//! that the algebra does not work out is unknown, not free: the result of float arithmetic, a
//! value that goes round a loop. So a witness needs known values for both terms, and for the
//! condition of every branch on the way there. It follows lane 0.

use rustc_hash::{FxHashMap, FxHashSet};

use super::BEFORE;
use super::anchors::Mismatch;
use super::machine::Machine;
use super::pairing::Step;
use crate::algebra::{Node, Prim, Term, Terms};
use crate::cfg::{BlockId, Flow};
use crate::isa::Class;

/// How many terms are evaluated in all, within the limits below on the number of tries.
const EVALUATIONS: usize = 1 << 21;
const MIN_TRIES: usize = 8;
const MAX_TRIES: usize = 512;

/// What a run notes down in case a witness is wanted.
#[derive(Default)]
pub struct Observations {
    pub free_at_entry: Vec<Term>,
    /// The results of anchors, each with the anchor's place in the earlier version.
    pub results: Vec<(Term, u32)>,
    /// For each block that ends in the same test in both versions, whether the branch is taken.
    pub branches: Vec<(BlockId, Term)>,
}

/// The two values of a mismatch in `block`, on inputs that lead there and make them differ.
pub fn find(machine: &Machine, mismatch: &Mismatch, block: BlockId) -> Option<[u32; 2]> {
    let Machine { pairing, terms, observations, .. } = machine;
    let is_load = |at: u32| pairing.inst(BEFORE, at).loads_whole_words();
    let loaded = observations.results.iter().filter(|&&(_, at)| is_load(at)).map(|&(term, _)| term);
    let free: FxHashSet<Term> = loaded.chain(observations.free_at_entry.iter().copied()).collect();
    let branches: FxHashMap<_, _> = observations.branches.iter().copied().collect();
    // Which way any other branch goes is not known.
    let is_conditional = |block: BlockId| {
        pairing.steps[pairing.flow.range(block)].last().is_some_and(|&step| {
            let class = pairing.inst_of(step).class();
            class == Class::CondBranch || class == Class::Branch && !matches!(step, Step::Same(_))
        })
    };

    let tries = (EVALUATIONS / terms.size()).clamp(MIN_TRIES, MAX_TRIES);
    (0..tries as u32).find_map(|trial| {
        let values = Values::new(terms, &free, trial)?;
        let [old, new] = [values.of(mismatch.values[0])?, values.of(mismatch.values[1])?];
        let is_seen = terms.has_first_lane(mismatch.lanes, |term| values.of(term))?;
        let is_taken = |from: BlockId| match branches.get(&from) {
            Some(&is_taken) => Some(values.of(is_taken)? != 0),
            None if is_conditional(from) => None,
            None => Some(true),
        };
        (old != new && is_seen && reaches(&pairing.flow, block, is_taken)?).then_some([old, new])
    })
}

/// Whether control gets to `goal` without going round a loop. `None` if that is not known.
fn reaches(flow: &Flow, goal: BlockId, is_taken: impl Fn(BlockId) -> Option<bool>) -> Option<bool> {
    let mut block = BlockId::new(0);
    while block != goal {
        let following = BlockId::new(block.index() + 1);
        let is_taken = is_taken(block)?;
        let aim = flow.successors(block).find(|&next| next != following);
        let next = match aim {
            Some(aim) if is_taken => aim,
            // A conditional branch with no other successor may leave the function.
            None if is_taken && flow.successors(block).next().is_none() => return Some(false),
            _ => following,
        };
        if flow.is_back_edge(block, next) {
            return None;
        }
        block = next;
    }
    Some(true)
}

/// By term, its value in lane 0 if that is known.
struct Values(Vec<Option<u32>>);

impl Values {
    /// `None` if these inputs cannot occur, as when a kernel would start with no active lane.
    fn new(terms: &Terms, free: &FxHashSet<Term>, trial: u32) -> Option<Values> {
        let mut values = Values(Vec::with_capacity(terms.size()));
        for term in terms.all() {
            let facts = terms.facts(term);
            let value = match terms.node(term) {
                Node::Const(bits) => Some(bits),
                Node::Input if free.contains(&term) => Some(facts.pick(term.index() as u32, trial)),
                Node::Op(prim, args) => values.evaluate(terms, prim, args),
                _ => None,
            };
            if value.is_some_and(|value| !facts.allows(value)) {
                return None;
            }
            values.0.push(value);
        }
        Some(values)
    }

    fn of(&self, term: Term) -> Option<u32> {
        *self.0.get(term.index())?
    }

    fn evaluate(&self, terms: &Terms, prim: Prim, [a, b, c]: [Term; 3]) -> Option<u32> {
        let has_lane = |lanes| terms.has_first_lane(terms.set_of(lanes), |term| self.of(term));
        match prim {
            Prim::Masked => self.of(if has_lane(a)? { b } else { c }),
            Prim::LaneBit => has_lane(a).map(u32::from),
            _ if prim.is_opaque() => None,
            _ => Some(prim.evaluate([self.of(a)?, self.of(b)?, self.of(c)?])),
        }
    }
}
