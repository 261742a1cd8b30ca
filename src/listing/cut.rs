//! Cuts a scanned listing into functions, and finds those that something outside them ties down.
//!
//! A function starts at a symbol that is declared to be one. Outside those, one also starts at any
//! named label that no branch aims at and no code falls into.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::dialect::input_line;
use super::labels::LabelKey;
use super::scan::{ItemKind, Reference, ReferenceKind, Scan, StatementStart, TextItem};
use crate::Error;
use crate::asm::text::{line_end, quoted};
use crate::isa::Target;

/// The name of code that follows no label.
pub const NAMELESS: &str = "(text)";

/// Why a function must stay as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SkipReason {
    /// The assembler would write something other than the text says.
    Macros,
    At {
        line: u32,
        reason: String,
    },
}

impl SkipReason {
    /// `input_lines` turns lines of the plain text into those of the input.
    pub fn explain(&self, target: Target, input_lines: &[u32]) -> String {
        match self {
            SkipReason::Macros => format!(
                "it uses macros or symbolic registers: expand them with \
                 `llvm-mc -triple=amdgcn-amd-amdhsa -mcpu={} FILE`",
                target.name
            ),
            SkipReason::At { line, reason } => {
                format!("line {}: {reason}", input_line(input_lines, *line))
            }
        }
    }
}

/// A function, before anything is known of its target.
pub struct FunctionText<'t> {
    pub name: &'t str,
    pub line: u32,
    pub span: Range<usize>,
    pub section: &'t str,
    pub skip_reason: Option<SkipReason>,
    /// From the start of its first instruction to the end of its last.
    code: Option<Range<usize>>,
    has_instructions: bool,
    is_declared: bool,
    /// Its `.size` has been seen.
    is_over: bool,
    /// Nothing runs on past what it holds so far.
    stops: bool,
}

impl<'t> FunctionText<'t> {
    fn new(name: &'t str, first: &TextItem<'t>, is_declared: bool) -> FunctionText<'t> {
        let (line, span, section) = (first.line, first.range.clone(), first.section);
        FunctionText {
            name,
            line,
            span,
            section,
            skip_reason: None,
            code: None,
            has_instructions: false,
            is_declared,
            is_over: false,
            stops: false,
        }
    }

    fn refuse(&mut self, line: u32, reason: impl Into<String>) {
        self.skip_reason.get_or_insert(SkipReason::At { line, reason: reason.into() });
    }

    /// Extends the function over an item. `is_target` says that a branch goes to it.
    fn take(&mut self, item: &TextItem<'t>, is_target: bool) {
        let stops = match item.content {
            ItemKind::Size(name) => {
                self.is_over |= name == self.name;
                return;
            }
            ItemKind::Label { .. } if self.is_over && !is_target => return,
            ItemKind::Label { .. } => {
                self.stops &= !is_target;
                self.span.end = item.range.end;
                return;
            }
            // Padding or a table, unless code can run into it.
            ItemKind::Data if self.stops || self.is_over => return,
            ItemKind::Data => false,
            ItemKind::Code { stops } => stops,
        };
        self.has_instructions |= item.content != ItemKind::Data;
        (self.stops, self.span.end) = (stops, item.range.end);
        self.code.get_or_insert(item.range.clone()).end = item.range.end;
    }
}

/// In a derived listing, a branch may go to a label that is not there.
pub fn cut<'t>(
    text: &'t str,
    scan: &Scan<'t>,
    is_derived: bool,
) -> Result<Vec<FunctionText<'t>>, Error> {
    let mut pieces = split(scan);
    pieces.retain(|piece| {
        piece.has_instructions || piece.is_declared && !scan.objects.contains(piece.name)
    });
    widen_to_lines(text, &mut pieces);
    for expansion in merged(scan.expansions.clone()) {
        let first = pieces.partition_point(|piece| piece.span.end <= expansion.start);
        for piece in pieces[first..].iter_mut().take_while(|piece| piece.span.start < expansion.end)
        {
            piece.skip_reason = Some(SkipReason::Macros);
        }
    }
    for &StatementStart { at, line } in &scan.fixed_places {
        if let Some(index) = piece_at(&pieces, at) {
            pieces[index].refuse(line, "a directive in it depends on where its code lies");
        }
    }
    if !is_derived {
        tie_by_distances(scan, &mut pieces);
    }
    follow_references(scan, &mut pieces, is_derived || !scan.expansions.is_empty())?;
    Ok(pieces)
}

/// Refuses functions that a distance in bytes, stated elsewhere, may reach into or across.
fn tie_by_distances(scan: &Scan, pieces: &mut [FunctionText]) {
    if let Some(line) = scan.fixed_distance {
        let reason = "a fixed distance is added to the program counter, so no code may move";
        pieces.iter_mut().for_each(|piece| piece.refuse(line, reason));
    }
    // Code that no symbol sets apart may be what is left of one function, cut at a label that only
    // a counted branch goes to.
    for run in pieces.chunk_by_mut(|last, next| !last.is_over && !next.is_declared) {
        let counted_branch = |piece: &FunctionText| {
            let code = piece.code.as_ref()?;
            let first = scan.counted_branches.partition_point(|branch| branch.at < code.start);
            scan.counted_branches.get(first).filter(|branch| branch.at < code.end)
        };
        let Some(&StatementStart { at, line }) = run.iter().find_map(counted_branch) else {
            continue;
        };
        for piece in run.iter_mut().filter(|piece| !piece.span.contains(&at)) {
            piece.refuse(line, "a branch to a number, or data that may be one, may land in it");
        }
    }
}

/// Gives each item to a function. Some of those hold no code.
fn split<'t>(scan: &Scan<'t>) -> Vec<FunctionText<'t>> {
    let targets: FxHashSet<_> = scan
        .references
        .iter()
        .filter(|it| it.kind == ReferenceKind::Branch)
        .map(|it| it.key)
        .collect();
    let mut pieces: Vec<FunctionText> = Vec::new();
    // The last function in each section.
    let mut latest: FxHashMap<&str, usize> = FxHashMap::default();
    for item in &scan.items {
        let before = latest.get(item.section).copied();
        let is_target =
            matches!(item.content, ItemKind::Label { key, .. } if targets.contains(&key));
        let opened = opens(scan, item, before.map(|index| &pieces[index]), is_target);
        // Code that resumes after another section's cannot be one run of text with what it
        // continues.
        let is_apart = before != pieces.len().checked_sub(1) || before.is_none();
        let is_code = is_target || matches!(item.content, ItemKind::Code { .. });
        if opened.is_some() || is_apart && is_code {
            let piece = opened.unwrap_or_else(|| FunctionText::new(NAMELESS, item, false));
            let falls_in = |it: &&mut FunctionText| it.has_instructions && !it.stops && !it.is_over;
            if let Some(earlier) = before.map(|index| &mut pieces[index]).filter(falls_in) {
                earlier.refuse(item.line, format!("it runs on into {}", quoted(piece.name)));
            }
            latest.insert(item.section, pieces.len());
            pieces.push(piece);
        } else if is_apart {
            continue;
        }
        if let Some(piece) = pieces.last_mut() {
            piece.take(item, is_target);
        }
    }
    pieces
}

/// The function that starts at this item, if one does.
fn opens<'t>(
    scan: &Scan<'t>,
    item: &TextItem<'t>,
    current: Option<&FunctionText>,
    is_target: bool,
) -> Option<FunctionText<'t>> {
    let ItemKind::Label { key: LabelKey { name, instance }, in_asm: false } = item.content else {
        return None;
    };
    let is_declared = scan.entries.contains(name) || scan.descriptors.contains_key(name);
    let starts = match current {
        // `f$local` is another name for the start of `f`.
        Some(current) if is_declared => name.strip_suffix("$local") != Some(current.name),
        None if is_declared => true,
        _ if is_target || instance != 0 || name.starts_with(".L") => false,
        // A declared function runs to its `.size`, whatever labels it has.
        Some(current) if current.is_declared => current.is_over,
        Some(current) => {
            let is_only_a_label = !current.has_instructions && current.name != NAMELESS;
            current.is_over || current.stops || is_only_a_label
        }
        None => true,
    };
    starts.then(|| FunctionText::new(name, item, is_declared))
}

/// Takes in the indentation before a function and the comment after it.
fn widen_to_lines(text: &str, pieces: &mut [FunctionText]) {
    for FunctionText { span, .. } in pieces {
        let before = text[..span.start].trim_end_matches([' ', '\t']);
        if before.is_empty() || before.ends_with(['\n', '\u{feff}']) {
            span.start = before.len();
        }
        if ends_line(&text[span.end..]) {
            span.end = text.len().min(line_end(text, span.end) + 1);
        }
    }
}

/// Whether at most a comment that runs to its end is left of the line.
pub fn ends_line(rest: &str) -> bool {
    matches!(
        rest.trim_start_matches([' ', '\t', '\r']).as_bytes(),
        [] | [b'\n' | b';', ..] | [b'/', b'/', ..]
    )
}

/// The same places, as ranges that are in order and apart.
fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}

/// The index of the function whose span holds a place in the text.
pub fn piece_at(pieces: &[FunctionText], at: usize) -> Option<usize> {
    let index = pieces.partition_point(|piece| piece.span.end <= at);
    pieces.get(index).filter(|piece| piece.span.contains(&at)).map(|_| index)
}

/// Refuses functions that can be entered in the middle from outside. What a function's own
/// instructions do with its labels is seen when they are parsed.
fn follow_references(
    scan: &Scan,
    pieces: &mut [FunctionText],
    is_lenient: bool,
) -> Result<(), Error> {
    let mut labels: FxHashMap<LabelKey, usize> = FxHashMap::default();
    for item in &scan.items {
        let ItemKind::Label { key, in_asm } = item.content else { continue };
        if labels.insert(key, item.range.start).is_some() && !is_lenient {
            return Err(Error::at(
                item.line,
                format!("the label {} is defined twice", quoted(key.name)),
            ));
        }
        if in_asm
            && scan.entries.contains(key.name)
            && let Some(index) = piece_at(pieces, item.range.start)
        {
            pieces[index].refuse(item.line, format!("its label {} is global", quoted(key.name)));
        }
    }
    for &Reference { key, kind, at, line } in &scan.references {
        let user = if kind == ReferenceKind::Data { None } else { piece_at(pieces, at) };
        let Some(&place) = labels.get(&key) else {
            // Only the assembler knows what such a symbol stands for at that point.
            let needs_assembler = scan
                .symbols
                .get(key.name)
                .is_some_and(|it| it.varies || kind == ReferenceKind::Branch);
            let is_defined = key.name == "." || scan.entries.contains(key.name);
            match user {
                Some(user) if needs_assembler => {
                    pieces[user].skip_reason = Some(SkipReason::Macros)
                }
                _ if kind == ReferenceKind::Branch && !is_lenient && !is_defined => {
                    return Err(undefined(line, key.name));
                }
                _ => {}
            }
            continue;
        };
        let Some(owner) = piece_at(pieces, place) else { continue };
        // A label before its first instruction or after its last is no way into the middle.
        let is_inside = pieces[owner].code.as_ref().is_some_and(|code| code.contains(&place));
        if !is_inside || Some(owner) == user {
            continue;
        }
        let name = quoted(key.name);
        let how = match kind {
            ReferenceKind::Branch => "is reached from another function",
            ReferenceKind::Operand | ReferenceKind::Data => "has its address taken",
        };
        pieces[owner].refuse(line, format!("its label {name} {how}"));
        if let Some(user) = user {
            pieces[user].refuse(line, format!("it refers to {name}, inside another function"));
        }
    }
    Ok(())
}

fn undefined(line: u32, label: &str) -> Error {
    Error::at(line, format!("the branch goes to {}, which is not defined", quoted(label)))
}
