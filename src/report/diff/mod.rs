//! What changed between two listings, function by function.

mod align;
mod compare;
mod highlight;
mod pairing;
mod renames;
pub mod rewrites;
mod rows;
pub mod stat;
pub mod text;
mod webs;

use std::fmt;

use glob::Pattern;
use rayon::prelude::*;
use serde::Serialize;

use super::code::{self, Code};
use super::pressure::Pressure;
use super::table::Pen;
use crate::listing::{Function, Listing};
use crate::{Error, Options};
use compare::Rules;
pub use rows::{Kind, Line, Row, facing};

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
    pub(crate) hunks: Vec<Vec<Row>>,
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
        ["same", "renames only", "changed", "added", "lost"][self as usize]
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
        let counts = [self.changed, self.added, self.removed, self.renamed];
        let mut present = counts
            .into_iter()
            .zip(["changed", "added", "removed", "renamed"])
            .filter(|it| it.0 > 0);
        let Some((count, verb)) = present.next() else { return out.write_str("the same code") };
        write!(out, "{} {verb}", super::counted(count, "line"))?;
        present.try_for_each(|(count, verb)| write!(out, ", {count} {verb}"))
    }
}

/// One of the texts on a side.
pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
    pub options: &'a Options,
}

pub struct Settings<'a> {
    pub only: Option<&'a Pattern>,
    /// The rows to keep around each difference: `usize::MAX` for all, `None` for no rows at all.
    pub context: Option<usize>,
}

/// Compares two listings. Functions are paired by name, and come in the order of the first listing,
/// followed by those that were added. Comments, debug directives, label numbers and a generation's
/// spelling of an instruction are not differences.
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
    let sources = [before, after].map(|text| Source { name: "", text, options });
    compare(&sources, 1, &Settings { only: None, context: Some(CONTEXT) })
}

/// Compares the first `split` sources with the rest. An error's `input` is the index of its source.
pub fn compare(
    sources: &[Source],
    split: usize,
    settings: &Settings,
) -> Result<Vec<Difference>, Error> {
    let listings: Vec<_> =
        sources.par_iter().map(|source| Listing::read(source.text, source.options)).collect();
    let mut sides = [Vec::new(), Vec::new()];
    for (input, (source, listing)) in sources.iter().zip(&listings).enumerate() {
        let listing = listing.as_ref().map_err(|error| Error { input, ..error.clone() })?;
        let entry = |function| Entry {
            input,
            source,
            listing,
            function,
            demangled: code::demangle(&function.name),
        };
        sides[usize::from(input >= split)]
            .extend(code::selected(listing, settings.only).into_iter().map(entry));
    }
    let ignore_renames = sources.iter().any(|source| source.options.ignore_renames);
    let compare = |[before, after]: [Option<&Entry>; 2]| {
        let (before, after) = rayon::join(
            || before.map(Entry::load).transpose(),
            || after.map(Entry::load).transpose(),
        );
        Ok(Difference::new(before?, after?, ignore_renames, settings.context))
    };
    let compared: Vec<_> =
        pairing::pair(&sides[0], &sides[1]).into_par_iter().map(compare).collect();
    compared.into_iter().collect()
}

/// A function of one side.
struct Entry<'a> {
    /// The index of its source.
    input: usize,
    source: &'a Source<'a>,
    listing: &'a Listing<'a>,
    function: &'a Function,
    demangled: String,
}

impl<'a> Entry<'a> {
    fn load(&self) -> Result<(Code<'a>, Pressure), Error> {
        let code = Code::new(self.listing, self.function, self.source.options);
        let code = code.map_err(|error| Error { input: self.input, ..error })?;
        let pressure = Pressure { file: self.source.name.into(), ..Pressure::of(&code, false) };
        Ok((code, pressure))
    }
}

type Side<'a> = Option<(Code<'a>, Pressure)>;

impl Difference {
    fn new(before: Side, after: Side, ignore_renames: bool, context: Option<usize>) -> Difference {
        let name = after
            .iter()
            .chain(&before)
            .map(|(_, it)| it.demangled.clone())
            .next()
            .unwrap_or_default();
        let change = if before.is_some() { Change::Lost } else { Change::Added };
        let (lines, hunks) = Default::default();
        let mut difference =
            Difference { name, change, regressed: false, before: None, after: None, lines, hunks };
        if let (Some(before), Some(after)) = (&before, &after) {
            difference.fill([before, after], ignore_renames, context);
        }
        Difference { before: before.map(|it| it.1), after: after.map(|it| it.1), ..difference }
    }

    fn fill(&mut self, both: [&(Code, Pressure); 2], ignore_renames: bool, context: Option<usize>) {
        let (sides, [before, after]) = (both.map(|it| &it.0), both.map(|it| &it.1));
        let rules = Rules {
            across_generations: sides[0].target.generation != sides[1].target.generation,
            ignore_renames,
        };
        let pairs = rows::pairs(sides, rules);
        let count = |kind| pairs.iter().filter(|pair| pair.kind == kind).count();
        let [changed, added, removed, renamed] =
            [Kind::Changed, Kind::Added, Kind::Removed, Kind::Renamed].map(count);
        self.lines = LineCounts { changed, added, removed, renamed };
        self.regressed = !stat::regressions(before, after).is_empty();
        // Another processor has its own figures for the same code, and disassembly declares none.
        let comparable = before.target == after.target
            && sides.iter().all(|it| it.function.declared.vgprs.is_some());
        self.change = match (changed + added + removed, renamed) {
            (0, 0) if !comparable || stat::resources_agree(before, after) => Change::Same,
            (0, 1..) => Change::RenamesOnly,
            _ => Change::Changed,
        };
        if let Some(context) = context {
            self.hunks = rows::hunks(sides, [&before.curve, &after.curve], rules, &pairs, context);
        }
    }

    /// Both versions, if there are two.
    pub(crate) fn both(&self) -> Option<(&Pressure, &Pressure)> {
        self.before.as_ref().zip(self.after.as_ref())
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::new();
        text::function(&mut text, Pen { colour: false }, self, text::Layout::Unified);
        out.write_str(&text)
    }
}
