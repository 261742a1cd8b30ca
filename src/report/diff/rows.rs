//! Two versions of a function, line against line.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::compare::{Equivalence, OperandSet};
use super::highlight::{self, ByteSpan};
use super::{KeptRows, MeasuredSide, align, renames};
use crate::isa::{Class, LabelId};
use crate::report::files::LiveCounts;
use crate::report::function::ParsedFunction;

/// By side, an opcode for the alignment that no instruction has.
const UNPAIRED: [u32; 2] = [1 << 30, 1 << 30 | 1];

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
    /// The instruction on each side.
    at: [Option<u32>; 2],
    /// Those that changed.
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

/// A row of two columns, where lines that were removed face those that were added in their place.
pub struct FacingRow<'a> {
    pub kind: RowKind,
    pub before: Option<&'a DiffLine>,
    pub after: Option<&'a DiffLine>,
}

/// Aligns two functions, and judges each pair of instructions.
pub fn pairs(sides: [&ParsedFunction; 2], rules: Equivalence) -> Vec<AlignedPair> {
    // A label that has only lost or gained its branches pairs with nothing, and gets no row.
    let is_idle = |side: usize, at: usize| sides[side].is_label_unused_in(at, sides[1 - side]);
    let keys = |side: usize| {
        let mut keys = rules.keys(sides[side]);
        for (_, key) in keys.iter_mut().enumerate().filter(|&(at, _)| is_idle(side, at)) {
            key.opcode = UNPAIRED[side];
        }
        keys
    };
    let (left, right) = rayon::join(|| keys(0), || keys(1));
    let partners = align::align(&left, &right);
    let judge = PairJudge::new(sides, rules, &partners);

    let removed = |at| AlignedPair { kind: RowKind::Removed, at: [Some(at), None], operands: 0 };
    let added = |at| AlignedPair { kind: RowKind::Added, at: [None, Some(at)], operands: 0 };
    let mut pairs = Vec::with_capacity(left.len());
    let mut next_on_right = 0;
    for (at, &partner) in (0..).zip(&partners) {
        let Some(partner) = partner else {
            pairs.push(removed(at));
            continue;
        };
        pairs.extend((next_on_right..partner).map(added));
        pairs.push(judge.pair([at, partner]));
        next_on_right = partner + 1;
    }
    pairs.extend((next_on_right..right.len() as u32).map(added));
    pairs.retain(|pair| match pair.at {
        [Some(at), None] => !is_idle(0, at as usize),
        [None, Some(at)] => !is_idle(1, at as usize),
        _ => true,
    });
    pairs
}

/// Says whether two instructions that are aligned are the same.
struct PairJudge<'a> {
    sides: [&'a ParsedFunction<'a>; 2],
    rules: Equivalence,
    /// By instruction on the left: the operands that hold another value. Empty unless renames are
    /// ignored.
    other_values: Vec<OperandSet>,
    /// The label on the right that each on the left is aligned with.
    labels: FxHashMap<LabelId, LabelId>,
}

impl<'a> PairJudge<'a> {
    fn new(
        sides: [&'a ParsedFunction; 2],
        rules: Equivalence,
        partners: &[Option<u32>],
    ) -> PairJudge<'a> {
        let mut labels = FxHashMap::default();
        for (inst, &partner) in sides[0].insts.iter().zip(partners) {
            if let (Class::Label, Some(partner)) = (inst.class(), partner) {
                labels.extend(inst.label.zip(sides[1].insts[partner as usize].label));
            }
        }
        let other_values = if rules.ignore_renames {
            renames::changed_operands(sides, partners)
        } else {
            Vec::new()
        };
        PairJudge { sides, rules, other_values, labels }
    }

    fn pair(&self, at: [u32; 2]) -> AlignedPair {
        let indices = at.map(|at| at as usize);
        let [one, other] = [0, 1].map(|side| &self.sides[side].insts[indices[side]]);
        let operands = self.rules.differing_operands(self.sides, indices)
            | self.other_values.get(indices[0]).unwrap_or(&0);
        let goes_elsewhere = match (one.label, other.label) {
            (Some(label), Some(other)) => self.labels.get(&label) != Some(&other),
            (label, other) => label != other,
        };
        let has_other_registers = || {
            one.operands.iter().zip(&other.operands).any(|(one, other)| one.reg() != other.reg())
        };
        let kind =
            if operands != 0 || goes_elsewhere || self.rules.rest_differs(self.sides, indices) {
                RowKind::Changed
            } else if self.rules.ignore_renames && has_other_registers() {
                RowKind::Renamed
            } else {
                RowKind::Same
            };
        AlignedPair { kind, at: at.map(Some), operands }
    }
}

/// Each run of the rows that are kept.
pub(super) fn hunks(
    sides: &[MeasuredSide; 2],
    rules: Equivalence,
    pairs: &[AlignedPair],
    kept: KeptRows,
) -> Vec<Vec<DiffRow>> {
    let rows = |pairs: &[AlignedPair]| pairs.par_iter().map(|it| row(sides, rules, it)).collect();
    match kept {
        KeptRows::All if pairs.iter().any(|pair| pair.kind != RowKind::Same) => vec![rows(pairs)],
        KeptRows::All | KeptRows::None => Vec::new(),
        KeptRows::Context(context) => {
            let differences = (0..pairs.len()).filter(|&at| pairs[at].kind.differs());
            let ranges = around(differences, context, pairs.len());
            ranges.into_iter().map(|range| rows(&pairs[range])).collect()
        }
    }
}

/// All of a function that only one side has.
pub(super) fn unpaired(side: &MeasuredSide, is_lost: bool) -> Vec<DiffRow> {
    let row = |at| {
        let line = Some(line(side, at));
        if is_lost {
            DiffRow { kind: RowKind::Removed, before: line, after: None }
        } else {
            DiffRow { kind: RowKind::Added, before: None, after: line }
        }
    };
    (0..side.code.insts.len()).map(row).collect()
}

fn line(MeasuredSide { code, measured }: &MeasuredSide, at: usize) -> DiffLine {
    DiffLine {
        line: code.insts[at].line,
        text: code.text(at),
        highlights: Vec::new(),
        pressure: measured.curve[at],
    }
}

fn row(sides: &[MeasuredSide; 2], rules: Equivalence, pair: &AlignedPair) -> DiffRow {
    let [mut before, mut after] =
        [0, 1].map(|side| pair.at[side].map(|at| line(&sides[side], at as usize)));
    if pair.kind == RowKind::Changed
        && let (Some(before), Some(after), [Some(left), Some(right)]) =
            (&mut before, &mut after, pair.at)
    {
        let insts = [&sides[0].code.insts[left as usize], &sides[1].code.insts[right as usize]];
        let mnemonic = rules.encodings_differ(insts[0], insts[1]);
        let changes = highlight::OperandChanges { insts, operands: pair.operands, mnemonic };
        let targets = sides.each_ref().map(|side| side.code.target);
        [before.highlights, after.highlights] = changes.spans([&before.text, &after.text], targets);
    }
    DiffRow { kind: pair.kind, before, after }
}

/// The ranges below `end` that hold the places, which ascend, and `context` on each side of them.
pub fn around(
    places: impl Iterator<Item = usize>,
    context: usize,
    end: usize,
) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for place in places {
        let range = place.saturating_sub(context)..(place + 1).saturating_add(context).min(end);
        match ranges.last_mut() {
            Some(last) if last.end >= range.start => last.end = range.end,
            _ => ranges.push(range),
        }
    }
    ranges
}

pub fn facing(hunk: &[DiffRow]) -> Vec<FacingRow<'_>> {
    let mut rows = Vec::with_capacity(hunk.len());
    let is_unpaired = |row: &DiffRow| matches!(row.kind, RowKind::Removed | RowKind::Added);
    for run in hunk.chunk_by(|one, next| is_unpaired(one) && is_unpaired(next)) {
        let befores: Vec<_> = run.iter().filter_map(|row| row.before.as_ref()).collect();
        let afters: Vec<_> = run.iter().filter_map(|row| row.after.as_ref()).collect();
        rows.extend((0..befores.len().max(afters.len())).map(|at| FacingRow {
            kind: run[0].kind,
            before: befores.get(at).copied(),
            after: afters.get(at).copied(),
        }));
    }
    rows
}
