//! Two versions of a function, line against line.

use rayon::prelude::*;
use serde::Serialize;

use super::compare::{Equivalence, OperandSet};
use super::highlight::{self, ByteSpan};
use super::{align, renames};
use crate::isa::Class;
use crate::report::files::LiveCounts;
use crate::report::function::ParsedFunction;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RowKind {
    Same,
    /// Only where renames are ignored.
    Renamed,
    Changed,
    Removed,
    Added,
}

impl RowKind {
    pub fn differs(self) -> bool {
        !matches!(self, RowKind::Same | RowKind::Renamed)
    }
}

/// A row that has no text yet.
#[derive(Clone, Copy)]
pub struct AlignedPair {
    pub kind: RowKind,
    at: [Option<u32>; 2],
    operands: OperandSet,
}

#[derive(Clone, Debug, Serialize)]
pub struct DiffRow {
    pub kind: RowKind,
    pub before: Option<DiffLine>,
    pub after: Option<DiffLine>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct DiffLine {
    pub line: u32,
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub highlights: Vec<ByteSpan>,
    #[serde(skip)]
    pub pressure: LiveCounts,
}

/// Aligns two functions, and judges each pair of instructions.
pub fn pairs(sides: [&ParsedFunction; 2], rules: Equivalence) -> Vec<AlignedPair> {
    let (left, right) = rayon::join(|| rules.keys(sides[0]), || rules.keys(sides[1]));
    let partners = align::align(&left, &right);
    let not_renames =
        if rules.ignore_renames { renames::changed_operands(sides, &partners) } else { Vec::new() };
    let mut labels = rustc_hash::FxHashMap::default();
    for (label, partner) in
        sides[0].insts.iter().zip(&partners).filter(|(inst, _)| inst.class() == Class::Label)
    {
        labels.insert(
            label.label,
            partner.and_then(|partner| sides[1].insts[partner as usize].label),
        );
    }

    let judge = |left: u32, right: u32| {
        let at = [left as usize, right as usize];
        let (one, other) = (&sides[0].insts[at[0]], &sides[1].insts[at[1]]);
        let (operands, otherwise) = rules.differences(sides, at);
        let operands = operands | not_renames.get(at[0]).unwrap_or(&0);
        let goes_elsewhere =
            one.label.or(other.label).is_some() && labels.get(&one.label) != Some(&other.label);
        let is_renamed =
            || one.operands.iter().zip(&other.operands).any(|(a, b)| a.reg() != b.reg());
        let kind = match operands != 0 || otherwise || goes_elsewhere {
            true => RowKind::Changed,
            false if rules.ignore_renames && is_renamed() => RowKind::Renamed,
            false => RowKind::Same,
        };
        AlignedPair { kind, at: [Some(left), Some(right)], operands }
    };
    let added =
        |right: u32| AlignedPair { kind: RowKind::Added, at: [None, Some(right)], operands: 0 };
    let mut pairs = Vec::with_capacity(left.len());
    let mut next = 0;
    for (left, &partner) in (0..).zip(&partners) {
        match partner {
            Some(right) => {
                pairs.extend((next..right).map(added).chain([judge(left, right)]));
                next = right + 1;
            }
            None => pairs.push(AlignedPair {
                kind: RowKind::Removed,
                at: [Some(left), None],
                operands: 0,
            }),
        }
    }
    pairs.extend((next..right.len() as u32).map(added));
    pairs
}

/// Each run of differences, with `context` rows around it. `curves` are those of the two sides.
pub fn hunks(
    sides: [&ParsedFunction; 2],
    curves: [&[LiveCounts]; 2],
    rules: Equivalence,
    pairs: &[AlignedPair],
    context: usize,
) -> Vec<Vec<DiffRow>> {
    let row = |pair: &AlignedPair| {
        let line = |side: usize| {
            let at = pair.at[side]? as usize;
            let (line, text) = (sides[side].insts[at].line, sides[side].text(at));
            Some(DiffLine { line, text, highlights: Vec::new(), pressure: curves[side][at] })
        };
        let mut row = DiffRow { kind: pair.kind, before: line(0), after: line(1) };
        if let (RowKind::Changed, Some(before), Some(after), [Some(left), Some(right)]) =
            (pair.kind, &mut row.before, &mut row.after, pair.at)
        {
            let insts = [&sides[0].insts[left as usize], &sides[1].insts[right as usize]];
            let change = highlight::OperandChanges {
                insts,
                operands: pair.operands,
                mnemonic: rules.encodings_differ(insts[0], insts[1]),
            };
            [before.highlights, after.highlights] =
                change.spans([&before.text, &after.text], sides.map(|it| it.target));
        }
        row
    };
    let is_shown = |pair: &AlignedPair| {
        pair.kind.differs() || context == usize::MAX && pair.kind == RowKind::Renamed
    };
    let shown = pairs.iter().enumerate().filter(|(_, pair)| is_shown(pair)).map(|(at, _)| at);
    around(shown, context, pairs.len())
        .into_iter()
        .map(|range| pairs[range].par_iter().map(row).collect())
        .collect()
}

/// The ranges below `end` that hold the places, which ascend, and `context` on each side of them.
pub fn around(
    places: impl Iterator<Item = usize>,
    context: usize,
    end: usize,
) -> Vec<std::ops::Range<usize>> {
    let mut ranges: Vec<std::ops::Range<usize>> = Vec::new();
    for place in places {
        let range = place.saturating_sub(context)..(place + 1).saturating_add(context).min(end);
        match ranges.last_mut() {
            Some(last) if last.end >= range.start => last.end = range.end,
            _ => ranges.push(range),
        }
    }
    ranges
}

/// The rows, with lines that were removed set against those that were added in their place.
pub fn facing(hunk: &[DiffRow]) -> Vec<(RowKind, Option<&DiffLine>, Option<&DiffLine>)> {
    let mut rows = Vec::with_capacity(hunk.len());
    let is_single = |row: &DiffRow| matches!(row.kind, RowKind::Removed | RowKind::Added);
    for run in hunk.chunk_by(|one, next| is_single(one) && is_single(next)) {
        let mut befores = run.iter().filter_map(|row| row.before.as_ref());
        let mut afters = run.iter().filter_map(|row| row.after.as_ref());
        let next = || {
            Some((run[0].kind, befores.next(), afters.next()))
                .filter(|row| row.1.or(row.2).is_some())
        };
        rows.extend(std::iter::from_fn(next));
    }
    rows
}
