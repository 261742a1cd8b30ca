//! `s_delay_alu`, a hint that finds the instructions it describes by counting.
//!
//! Each of its two halves makes a *claim*: that a consumer, found by counting instructions forward,
//! waits for a producer, found by counting VALUs or transcendentals back from there. A number of
//! cycles names no producer. Edits upset both counts, so the input's claims are read with their
//! instructions, and written again where the text no longer says them (AMDGPUInsertDelayAlu.cpp).

use crate::cfg::{Code, CodeEdit, InstId, Place};
use crate::isa::{Class, Inst, Marks, Mods, Operand, Traits, Type};

/// The most instructions that the second half can skip.
const LONGEST_SKIP: usize = 5;
/// How far a producer, or a consumer behind waits, is looked for.
const MAX_DISTANCE: usize = 256;

/// A pipeline whose instructions a hint can count.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pipeline {
    Valu,
    Transcendental,
}

impl Pipeline {
    fn of(inst: &Inst) -> Option<Pipeline> {
        match inst.op.timing.traits {
            traits if !traits.contains(Traits::VALU) => None,
            traits if traits.contains(Traits::TRANS) => Some(Pipeline::Transcendental),
            _ => Some(Pipeline::Valu),
        }
    }

    /// The codes for a producer that is 1, 2 and so on back.
    fn codes(self) -> std::ops::Range<u16> {
        match self {
            Pipeline::Valu => 1..5,
            Pipeline::Transcendental => 5..8,
        }
    }

    fn counted_by(code: u16) -> Option<Pipeline> {
        [Pipeline::Valu, Pipeline::Transcendental].into_iter().find(|it| it.codes().contains(&code))
    }
}

/// That the instruction at index `consumer` needs the delay `code`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct HintClaim {
    consumer: usize,
    code: u16,
}

pub enum HintEdit {
    Delete(InstId),
    Set(InstId, u16),
    Insert(Place, u16),
}

/// Waits and padding compute nothing, so a delay that falls on one holds back what follows it.
fn is_filler(inst: &Inst) -> bool {
    matches!(inst.class(), Class::Wait | Class::Delay)
        || inst.op.timing.traits.intersects(Traits::NOP | Traits::WAIT_ALU)
}

/// What the hint at an index says.
fn claims(insts: &[&Inst], hint: usize) -> impl Iterator<Item = HintClaim> {
    let bits = insts[hint].immediate().unwrap_or(0) as u16;
    let halves = [(bits & 15, 0), (bits >> 7 & 15, usize::from(bits >> 4 & 7))];
    halves.into_iter().filter(|&(code, _)| code != 0).map(move |(code, skip)| {
        let mut following = (hint + 1..insts.len()).filter(|&at| insts[at].class() != Class::Label);
        let target = following.nth(skip).unwrap_or(insts.len());
        let fillers = insts[target..].iter().take(MAX_DISTANCE).take_while(|it| is_filler(it));
        HintClaim { consumer: target + fillers.count(), code }
    })
}

/// The instructions of a pipeline before an index, the nearest first. Above a label the count
/// depends on the path, so they stop there.
fn producers(insts: &[&Inst], pipeline: Pipeline, at: usize) -> impl Iterator<Item = usize> {
    let earlier = (at.saturating_sub(MAX_DISTANCE)..at).rev();
    earlier
        .take_while(|&at| insts[at].class() != Class::Label)
        .filter(move |&at| Pipeline::of(insts[at]) == Some(pipeline))
}

fn reads_vector_result(consumer: &Inst, producer: &Inst) -> bool {
    let half = |operand: &Operand| operand.mods & (Mods::LOW | Mods::HIGH);
    // A 16-bit result keeps the other half of its register, and does not wait for it.
    let is_narrow = |operand: &Operand| operand.ty == Type::Narrow || !half(operand).is_empty();
    let is_source = |it: &&Operand| it.is_read() && !(it.is_written() && is_narrow(it));
    let feeds = |result: &Operand, source: &Operand| {
        let regs = result.reg().zip(source.reg());
        regs.is_some_and(|(written, read)| !written.is_scalar() && written.overlaps(read))
            && half(result) | half(source) != Mods::LOW | Mods::HIGH
    };
    let mut results = producer.operands.iter().filter(|it| it.is_written());
    results.any(|result| consumer.operands.iter().filter(is_source).any(|it| feeds(result, it)))
}

fn reads_result(consumer: &Inst, producer: &Inst) -> bool {
    consumer.reads.intersects(producer.writes) || reads_vector_result(consumer, producer)
}

/// The claim that a VALU needs for the vector results of the VALUs before it. Those up to
/// `awaited` have been waited for, and VALUs finish in order.
fn stall(insts: &[&Inst], consumer: usize, awaited: &mut Option<usize>) -> Option<HintClaim> {
    Pipeline::of(insts[consumer])?;
    let (code, producer) = (Pipeline::Valu.codes().zip(producers(insts, Pipeline::Valu, consumer)))
        .take_while(|&(_, producer)| Some(producer) > *awaited)
        .find(|&(_, producer)| reads_vector_result(insts[consumer], insts[producer]))?;
    *awaited = Some(producer);
    Some(HintClaim { consumer, code })
}

/// How many claims a run of new code needs.
pub fn stalls_in(insts: &[&Inst]) -> usize {
    let mut awaited = None;
    (0..insts.len()).filter_map(|at| stall(insts, at, &mut awaited)).count()
}

/// How many VALUs the pending edits bring just behind their producers, with no hint to say so.
pub fn new_stalls(code: &Code) -> usize {
    let is_valu =
        |id: &InstId| !code.is_removed(*id) && Pipeline::of(code.inst(*id)) == Some(Pipeline::Valu);
    let mut consumers = Vec::new();
    for edit in code.pending().iter().filter(|edit| !matches!(edit, CodeEdit::Inserted(_))) {
        consumers.extend(Some(edit.id()).filter(is_valu));
        let mut following =
            code.after(edit.id()).take(MAX_DISTANCE).filter(|&id| !code.is_removed(id));
        consumers.extend(following.find(|&id| Pipeline::of(code.inst(id)).is_some()));
    }
    consumers.sort_unstable();
    consumers.dedup();
    consumers.retain(|&consumer| {
        let producer = code.before(consumer).take(MAX_DISTANCE).find(is_valu);
        producer.is_some_and(|it| reads_vector_result(code.inst(consumer), code.inst(it)))
            && !was_judged(code.input, consumer.index())
    });
    consumers.len()
}

/// Whether an instruction of the input has a claim that counts VALUs, which a new one can replace.
fn was_judged(input: &[Inst], at: usize) -> bool {
    let Some(near) = input.get(at.saturating_sub(2 * LONGEST_SKIP)..=at) else { return false };
    let near: Vec<&Inst> = near.iter().collect();
    let hints = (0..near.len()).filter(|&hint| near[hint].class() == Class::Delay);
    hints.flat_map(|hint| claims(&near, hint)).any(|claim| {
        claim.consumer == near.len() - 1 && Pipeline::counted_by(claim.code) == Some(Pipeline::Valu)
    })
}

/// A function before and after its edits.
struct Versions<'a> {
    before: Vec<&'a Inst>,
    after: Vec<&'a Inst>,
    /// By index in `after`.
    ids: Vec<InstId>,
    /// By index in `before`: the index in `after`, unless it was deleted.
    moved_to: Vec<Option<u32>>,
}

impl Versions<'_> {
    fn now_at(&self, old: usize) -> Option<usize> {
        Some(self.moved_to.get(old).copied()?? as usize)
    }

    fn was_at(&self, at: usize) -> Option<usize> {
        Some(self.ids[at].index()).filter(|&old| old < self.before.len())
    }

    /// A claim of the input as it must read now, if it still has a reason and can be said.
    fn carried(&self, claim: HintClaim) -> Option<HintClaim> {
        let consumer = self.now_at(claim.consumer)?;
        let Some(pipeline) = Pipeline::counted_by(claim.code) else {
            return Some(HintClaim { consumer, ..claim });
        };
        let mut old = producers(&self.before, pipeline, claim.consumer);
        let mut new = producers(&self.after, pipeline, consumer);
        let distance = usize::from(claim.code - pipeline.codes().start);
        let Some(producer) = old.nth(distance) else {
            // It lies above a label, and is as much further as the block has grown.
            let lost = producers(&self.before, pipeline, claim.consumer).count();
            return Some(HintClaim {
                consumer,
                code: pipeline.codes().nth(distance - lost + new.count())?,
            });
        };
        let moved = self.now_at(producer)?;
        let had_reason = reads_result(self.before[claim.consumer], self.before[producer]);
        if had_reason && !reads_result(self.after[consumer], self.after[moved]) {
            return None;
        }
        let (code, _) = pipeline.codes().zip(&mut new).find(|&(_, at)| at == moved)?;
        Some(HintClaim { consumer, code })
    }

    /// The claims for new instructions, and for those that now follow another VALU than they did.
    fn fresh_claims(&self) -> Vec<HintClaim> {
        let (mut claims, mut awaited) = (Vec::new(), None);
        let mut previous_valu = None;
        let mut has_changed = false;
        for at in 0..self.after.len() {
            let expected = at.checked_sub(1).map_or(Some(0), |it| Some(self.was_at(it)? + 1));
            let is_edited = self.after[at].marks.contains(Marks::EDITED);
            has_changed |= is_edited || self.was_at(at) != expected;
            if Pipeline::of(self.after[at]).is_none() {
                continue;
            }
            if has_changed {
                let claim = stall(&self.after, at, &mut awaited);
                claims.extend(claim.filter(|&claim| self.is_new_stall(claim, previous_valu)));
            }
            (previous_valu, has_changed) = (Some(at), is_edited);
        }
        claims
    }

    /// The input's author has judged the dependencies that the input had.
    fn is_new_stall(&self, claim: HintClaim, previous_valu: Option<usize>) -> bool {
        let Some(old) = self.was_at(claim.consumer) else { return true };
        let old_producer = producers(&self.before, Pipeline::Valu, old).next();
        let was_adjacent = old_producer.is_some_and(|producer| {
            self.now_at(producer) == previous_valu
                && reads_vector_result(self.before[old], self.before[producer])
        });
        claim.code == Pipeline::Valu.codes().start && !was_adjacent
    }
}

/// Hints whose reaches overlap, and the claims in that reach. They are kept or written together.
#[derive(Default)]
struct Cluster {
    hints: Vec<usize>,
    wanted: Vec<HintClaim>,
    /// The last index that it concerns.
    end: usize,
}

/// The edits that make the hints true of the edited code, in groups that stand or fall together.
pub fn hint_edits(code: &Code) -> Vec<Vec<HintEdit>> {
    let ids: Vec<InstId> = code.ids().collect();
    let mut moved_to = vec![None; code.input.len()];
    for (at, id) in ids.iter().enumerate().filter(|(_, id)| id.index() < code.input.len()) {
        moved_to[id.index()] = Some(at as u32);
    }
    let (before, after) = (code.input.iter().collect(), code.insts().collect());
    let versions = Versions { before, after, ids, moved_to };
    let is_hint = |insts: &[&Inst], at: usize| insts[at].class() == Class::Delay;

    let old_hints = (0..versions.before.len()).filter(|&at| is_hint(&versions.before, at));
    let old_claims = old_hints.flat_map(|hint| claims(&versions.before, hint));
    let mut wanted: Vec<HintClaim> =
        old_claims.filter_map(|claim| versions.carried(claim)).collect();
    wanted.sort_unstable();
    let mut fresh = versions.fresh_claims();
    fresh.retain(|claim| wanted.binary_search(claim).is_err());
    // VALUs finish in order, so a wait for a nearer one takes in those for the others.
    let is_taken_in = |old: &HintClaim| {
        let nearer = fresh.binary_search_by_key(&old.consumer, |claim| claim.consumer).ok();
        Pipeline::counted_by(old.code) == Some(Pipeline::Valu)
            && nearer.is_some_and(|at| fresh[at].code < old.code)
    };
    wanted.retain(|claim| !is_taken_in(claim));
    wanted.extend(fresh);
    wanted.sort_unstable();

    let mut clusters: Vec<Cluster> = Vec::new();
    let mut wanted = wanted.into_iter().peekable();
    for at in 0..versions.after.len() {
        let claim_is_here = wanted.peek().is_some_and(|claim| claim.consumer == at);
        if !claim_is_here && !is_hint(&versions.after, at) {
            continue;
        }
        if clusters.last().is_none_or(|last| last.end < at) {
            clusters.push(Cluster { end: at, ..Cluster::default() });
        }
        let cluster = clusters.last_mut().expect("just made");
        cluster.wanted.extend(std::iter::from_fn(|| wanted.next_if(|it| it.consumer == at)));
        if is_hint(&versions.after, at) {
            cluster.hints.push(at);
            let said = claims(&versions.after, at).map(|claim| claim.consumer);
            cluster.end = said.fold(cluster.end, usize::max);
        }
    }

    // Neighbouring clusters that are written again may share hints.
    let is_true = |cluster: &Cluster| {
        let said = cluster.hints.iter().flat_map(|&hint| claims(&versions.after, hint));
        let mut said: Vec<_> = said.collect();
        said.sort_unstable();
        said == cluster.wanted
    };
    let runs = clusters.split(is_true).filter(|run| !run.is_empty());
    runs.map(|run| rewritten(&versions, run)).collect()
}

/// Replaces the hints of some clusters by as few as say what is wanted.
fn rewritten(versions: &Versions, clusters: &[Cluster]) -> Vec<HintEdit> {
    let insts = &versions.after;
    let mut unused: Vec<usize> = clusters.iter().flat_map(|it| it.hints.iter().copied()).collect();
    let mut wanted = clusters.iter().flat_map(|cluster| &cluster.wanted).peekable();
    let mut edits = Vec::new();
    while let Some(first) = wanted.next() {
        // An old hint just above the consumer keeps its line.
        let fillers = (0..first.consumer).rev().take_while(|&at| is_filler(insts[at]));
        let reused = fillers.take(LONGEST_SKIP).find_map(|at| unused.binary_search(&at).ok());
        let reused = reused.map(|place| unused.remove(place));
        let start = reused.map_or(first.consumer, |hint| hint + 1);

        let mut bits = first.code;
        if let Some(second) = wanted.peek()
            && let Some(skip) = skip_over(&insts[start..second.consumer])
        {
            bits |= (skip as u16) << 4 | second.code << 7;
            wanted.next();
        }
        match reused {
            Some(hint) if insts[hint].immediate() == Some(bits.into()) => {}
            Some(hint) => edits.push(HintEdit::Set(versions.ids[hint], bits)),
            None => edits.push(HintEdit::Insert(Place::Before(versions.ids[first.consumer]), bits)),
        }
    }
    edits.extend(unused.into_iter().map(|hint| HintEdit::Delete(versions.ids[hint])));
    edits
}

/// The skip that passes over these instructions, once the hints among them are gone.
fn skip_over(between: &[&Inst]) -> Option<usize> {
    let counted = || between.iter().filter(|inst| inst.class() != Class::Delay);
    let blocks_skip = |inst: &&Inst| {
        inst.class() == Class::Label || inst.ends_block() || inst.op.selects_vector_banks()
    };
    let skip = counted().take(LONGEST_SKIP + 1).count();
    (skip <= LONGEST_SKIP && !between.iter().any(blocks_skip)).then_some(skip)
}
