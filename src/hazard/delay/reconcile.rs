//! Makes the hints of a finished function agree with a comparison of its two texts.
//!
//! Each edit keeps the hints on the instructions that it knows to be the same. After renaming, a
//! reader of the two texts may pair a few like instructions otherwise, and would call their hints
//! stale. A hint costs a cycle at most, so those few follow the reader's pairing.

use rustc_hash::FxHashMap;

use super::{Counted, Edit, Half, likeness, repair_delays};
use crate::isa::{Class, Inst, Marks, Target, Value};

/// A new hint can push another's consumer out of reach, which then gets its own in the next round.
const ROUNDS: usize = 4;

/// `after` with other hints, if it needs any and stays within the size of `before`.
pub fn reconcile_delays(target: Target, before: &[&Inst], after: &[&Inst]) -> Option<Vec<Inst>> {
    before.iter().find(|inst| inst.class() == Class::Delay)?;
    let mut result: Option<Vec<Inst>> = None;
    for _ in 0..ROUNDS {
        let current =
            result.as_ref().map_or_else(|| after.to_vec(), |insts| insts.iter().collect());
        let Some(next) = round(target, before, &current) else { break };
        result = Some(next);
    }
    let bytes = |insts: &mut dyn Iterator<Item = &Inst>| {
        insts.map(|inst| usize::from(inst.size)).sum::<usize>()
    };
    result.filter(|insts| {
        insts.len() <= before.len()
            && bytes(&mut insts.iter()) <= bytes(&mut before.iter().copied())
    })
}

/// What a half says, any number of cycles being as good as another.
fn gist(half: Half) -> (usize, Option<u16>) {
    (half.consumer, Counted::of(half.code).map(|_| half.code))
}

/// The immediates of the hints that say too much, and the halves that none says.
fn disagreements(edit: &Edit, source: &[Option<usize>]) -> (FxHashMap<usize, u16>, Vec<Half>) {
    let olds = || edit.before.hints.iter().flat_map(|&hint| edit.before.halves(hint));
    let mut wanted: FxHashMap<_, Vec<Half>> = FxHashMap::default();
    for half in olds().filter_map(|half| edit.carried(half)).filter(|half| half.code != 0) {
        wanted.entry(gist(half)).or_default().push(half);
    }
    // An instruction that looks like none may take the cycles of one that is gone from its gap.
    let mut orphans: Vec<_> = olds()
        .map(gist)
        .filter(|&(at, code)| code.is_none() && edit.places[at].is_none())
        .collect();
    orphans.sort_unstable();
    let mut orphans = orphans.into_iter().map(|(at, _)| at).peekable();
    let paired: Vec<_> =
        source.iter().enumerate().filter_map(|(at, from)| Some((at, (*from)?))).collect();

    let mut trimmed = FxHashMap::default();
    for &hint in &edit.after.hints {
        for half in edit.after.halves(hint) {
            let is_stranger =
                source.get(half.consumer) == Some(&None) && Counted::of(half.code).is_none();
            let stays = if is_stranger {
                let next = paired.partition_point(|&(at, _)| at < half.consumer);
                let gap = paired[..next].last().map_or(0, |it| it.1)
                    ..paired.get(next).map_or(usize::MAX, |it| it.1);
                while orphans.next_if(|&at| at < gap.start).is_some() {}
                orphans.next_if(|at| gap.contains(at)).is_some()
            } else {
                wanted.get_mut(&gist(half)).and_then(Vec::pop).is_some()
            };
            if !stays {
                let bits = trimmed
                    .entry(hint)
                    .or_insert(edit.after.insts[hint].immediate().unwrap_or(0) as u16);
                *bits &= if half.skip == 0 && *bits & 15 == half.code { !15 } else { 15 };
            }
        }
    }
    let mut missing: Vec<_> = wanted.into_values().flatten().collect();
    missing.sort_unstable_by_key(|half| half.claim());
    (trimmed, missing)
}

fn round(target: Target, before: &[&Inst], after: &[&Inst]) -> Option<Vec<Inst>> {
    let source = likeness::pair(before, after)?;
    let (trimmed, missing) = disagreements(&Edit::new(before, after, &source), &source);
    if trimmed.is_empty() && missing.is_empty() {
        return None;
    }
    let hint = |bits: u16, beside: &Inst| {
        let new = Inst::new(target, "s_delay_alu", &[Value::constant(bits.into())])?;
        (!beside.marks.contains(Marks::FROZEN)).then_some(Inst {
            origin: beside.origin,
            line: beside.line,
            ..new
        })
    };

    // First change hints in place, then add and drop some, which moves the skips of the others.
    let changed = |(at, &inst): (usize, &&Inst)| {
        trimmed.get(&at).map_or(Some(inst.clone()), |&bits| hint(bits, inst))
    };
    let changed: Vec<Inst> = after.iter().enumerate().map(changed).collect::<Option<_>>()?;
    let (mut insts, mut source, mut missing) =
        (Vec::new(), Vec::new(), missing.into_iter().peekable());
    for (at, inst) in changed.iter().enumerate() {
        while let Some(half) = missing.next_if(|half| half.consumer == at) {
            insts.push(hint(half.code, inst)?);
            source.push(None);
        }
        if trimmed.get(&at).is_none_or(|bits| bits & 0x78f != 0) {
            insts.push(inst.clone());
            source.push(Some(at));
        }
    }
    let repairs = repair_delays(
        &changed.iter().collect::<Vec<_>>(),
        &insts.iter().collect::<Vec<_>>(),
        &source,
    );
    let repairs: FxHashMap<_, _> = repairs.into_iter().collect();
    let repaired = insts.into_iter().enumerate().filter(|(at, _)| repairs.get(at) != Some(&0));
    repaired
        .map(
            |(at, inst)| {
                if let Some(&bits) = repairs.get(&at) { hint(bits, &inst) } else { Some(inst) }
            },
        )
        .collect()
}
