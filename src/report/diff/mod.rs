//! What changed between two listings, function by function.

mod align;
mod compare;
pub mod gate;
mod highlight;
pub mod metrics;
mod pairing;
mod renames;
pub mod rewrites;
mod rows;
pub mod stat;
pub mod stat_text;
pub mod text;
mod webs;

use std::fmt;

use glob::Pattern;
use rayon::prelude::*;
use serde::Serialize;

use super::function::ParsedFunction;
use super::names;
use super::pressure::{Depth, Measured, Pressure};
use super::table::Pen;
use crate::listing::{Function, Listing, Provenance};
use crate::{Error, Options};
use compare::Equivalence;
pub use pairing::HandPair;
pub use rows::{DiffLine, DiffRow, RowKind, facing};

/// The rows that are shown around a difference, unless the user says otherwise.
pub const CONTEXT: usize = 3;

/// How one function differs between two listings. It displays as a unified diff.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Demangled.
    pub name: String,
    /// What became of it.
    pub change: Change,
    /// Whether its registers or spills rose, or its occupancy fell.
    pub regressed: bool,
    /// `None` if it was added.
    pub before: Option<Pressure>,
    /// `None` if it was lost.
    pub after: Option<Pressure>,
    pub(crate) lines: LineCounts,
    pub(crate) hunks: Vec<Vec<DiffRow>>,
}

/// What became of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Change {
    /// Nothing that counts differs.
    Same,
    /// The same values are in other registers. Only with [`Options::ignore_renames`].
    RenamesOnly,
    /// Its code differs, or what the listing declares for it.
    Changed,
    /// Only the second listing has it.
    Added,
    /// Only the first listing has it.
    Lost,
}

impl Change {
    pub(crate) fn differs(self) -> bool {
        !matches!(self, Change::Same | Change::RenamesOnly)
    }

    pub(crate) fn word(self) -> &'static str {
        match self {
            Change::Same => "same",
            Change::RenamesOnly => "renames only",
            Change::Changed => "changed",
            Change::Added => "added",
            Change::Lost => "lost",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct LineCounts {
    pub changed: usize,
    pub added: usize,
    pub removed: usize,
    pub renamed: usize,
}

impl fmt::Display for LineCounts {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let counts = [
            (self.changed, "changed"),
            (self.added, "added"),
            (self.removed, "removed"),
            (self.renamed, "renamed"),
        ];
        let mut present = counts.into_iter().filter(|&(count, _)| count > 0);
        let Some((count, verb)) = present.next() else { return out.write_str("the same code") };
        write!(out, "{} {verb}", super::counted(count, "line"))?;
        present.try_for_each(|(count, verb)| write!(out, ", {count} {verb}"))
    }
}

/// One of the texts on a side.
pub struct NamedText<'a> {
    pub name: &'a str,
    pub text: &'a str,
    pub options: &'a Options,
    pub provenance: &'a Provenance,
}

pub struct DiffSettings<'a> {
    pub only: Option<&'a Pattern>,
    pub pairs: &'a [HandPair],
    pub rows: KeptRows,
}

/// Which rows a [`Difference`] keeps in its hunks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeptRows {
    None,
    /// The differences, with so many rows around each.
    Context(usize),
    /// All, unless the code is the same. A function that was added or lost has them too.
    All,
}

/// Compares two listings. Functions are paired by name, or by that without its parameters where
/// that leaves no doubt. They come in the order of the first listing, followed by those that were
/// added. Comments, debug directives, label numbers and a generation's spelling of an instruction
/// are not differences.
///
/// ```
/// let mut options = gcnpeep::Options::default();
/// options.mcpu = Some("gfx900".into());
/// options.ignore_renames = true;
/// let before = "v_mov_b32 v1, 1\nds_write_b32 v0, v1\ns_endpgm\n";
/// let functions = gcnpeep::diff(before, &before.replace("v1", "v9"), &options)?;
/// assert_eq!(functions[0].change, gcnpeep::Change::RenamesOnly);
/// assert!(functions[0].regressed);
/// # Ok::<(), gcnpeep::Error>(())
/// ```
pub fn diff(before: &str, after: &str, options: &Options) -> Result<Vec<Difference>, Error> {
    let provenance = &Provenance::Text;
    let sources = [before, after].map(|text| NamedText { name: "", text, options, provenance });
    compare(&sources, 1, &DiffSettings { only: None, pairs: &[], rows: KeptRows::Context(CONTEXT) })
}

/// Compares the first `split` texts with the rest. An error's `input` is the index of its text.
pub fn compare(
    texts: &[NamedText],
    split: usize,
    settings: &DiffSettings,
) -> Result<Vec<Difference>, Error> {
    let listings: Vec<_> =
        texts.par_iter().map(|it| Listing::read_with(it.text, it.options, it.provenance)).collect();
    let mut sides = [Vec::new(), Vec::new()];
    for (input, (text, listing)) in texts.iter().zip(&listings).enumerate() {
        let listing = listing.as_ref().map_err(|error| Error { input, ..error.clone() })?;
        sides[usize::from(input >= split)].extend(listing.functions.iter().map(|function| {
            ListedFunction {
                input,
                text,
                listing,
                function,
                demangled: names::demangle(&function.name),
            }
        }));
    }
    let ignore_renames = texts.iter().any(|text| text.options.ignore_renames);
    let compare = |[before, after]: pairing::FunctionPair| {
        let (before, after) = rayon::join(
            || before.map(ListedFunction::measure).transpose(),
            || after.map(ListedFunction::measure).transpose(),
        );
        Ok(match (before?, after?) {
            (Some(before), Some(after)) => {
                Difference::between([before, after], ignore_renames, settings.rows)
            }
            (Some(lost), None) => Difference::of_one_side(lost, Change::Lost, settings.rows),
            (None, Some(added)) => Difference::of_one_side(added, Change::Added, settings.rows),
            (None, None) => unreachable!("partners are at least one function"),
        })
    };
    let pairs = pairing::pair(&sides, settings.pairs, settings.only)?;
    // Collected twice, so that the error is that of the first function at fault.
    let compared: Vec<_> = pairs.into_par_iter().map(compare).collect();
    compared.into_iter().collect()
}

/// A function of one side.
struct ListedFunction<'a> {
    /// The index of its text.
    input: usize,
    text: &'a NamedText<'a>,
    listing: &'a Listing<'a>,
    function: &'a Function,
    demangled: String,
}

/// The same, parsed and measured.
struct MeasuredSide<'a> {
    code: ParsedFunction<'a>,
    measured: Measured,
}

impl<'a> ListedFunction<'a> {
    fn matches(&self, pattern: &Pattern) -> bool {
        names::matches(pattern, &self.function.name, &self.demangled)
    }

    fn measure(&self) -> Result<MeasuredSide<'a>, Error> {
        let code = ParsedFunction::new(self.listing, self.function, self.text.options);
        let code = code.map_err(|error| Error { input: self.input, ..error })?;
        let mut measured = Measured::of(&code, self.text.options, Depth::Figures);
        measured.pressure.file = self.text.name.into();
        Ok(MeasuredSide { code, measured })
    }
}

impl Difference {
    fn of_one_side(side: MeasuredSide, change: Change, kept: KeptRows) -> Difference {
        let is_lost = change == Change::Lost;
        let mut hunks = Vec::new();
        if kept == KeptRows::All && !side.code.insts.is_empty() {
            hunks.push(rows::unpaired(&side, is_lost));
        }
        let pressure = side.measured.pressure;
        let name = pressure.demangled.clone();
        let (before, after) = if is_lost { (Some(pressure), None) } else { (None, Some(pressure)) };
        let lines = LineCounts::default();
        Difference { name, change, regressed: false, before, after, lines, hunks }
    }

    fn between(both: [MeasuredSide; 2], ignore_renames: bool, kept: KeptRows) -> Difference {
        let sides = both.each_ref().map(|side| &side.code);
        let rules = Equivalence {
            across_generations: sides[0].target.generation != sides[1].target.generation,
            ignore_renames,
        };
        let pairs = rows::pairs(sides, rules);
        let hunks = rows::hunks(&both, rules, &pairs, kept);
        let count = |kind| pairs.iter().filter(|pair| pair.kind == kind).count();
        let [changed, added, removed, renamed] =
            [RowKind::Changed, RowKind::Added, RowKind::Removed, RowKind::Renamed].map(count);
        // Another processor has its own figures for the same code, and disassembly declares none.
        let are_comparable = sides[0].target.name == sides[1].target.name
            && sides.iter().all(|side| side.function.declared.vgprs.is_some());

        let [before, after] = both.map(|side| side.measured.pressure);
        let change = match (changed + added + removed, renamed) {
            (0, 0) if !are_comparable || stat::resources_agree(&before, &after) => Change::Same,
            (0, 1..) => Change::RenamesOnly,
            _ => Change::Changed,
        };
        Difference {
            name: after.demangled.clone(),
            change,
            regressed: !stat::regressions(&before, &after).is_empty(),
            before: Some(before),
            after: Some(after),
            lines: LineCounts { changed, added, removed, renamed },
            hunks,
        }
    }

    /// The second version, unless the function was lost.
    pub(crate) fn latest(&self) -> &Pressure {
        self.after.as_ref().or(self.before.as_ref()).expect("one side has the function")
    }

    /// Both versions, if there are two.
    pub(crate) fn both(&self) -> Option<(&Pressure, &Pressure)> {
        self.before.as_ref().zip(self.after.as_ref())
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::new();
        text::function(&mut text, Pen { colour: false }, self, text::DiffLayout::Unified);
        out.write_str(&text)
    }
}
