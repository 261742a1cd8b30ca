//! The most registers of one kind that are live at once, and what holds them.

use serde::Serialize;

use super::Depth;
use super::values::{LiveValue, PeakValues, SourceGroup};
use crate::isa::Class;
use crate::listing::{InlineStack, Location};
use crate::report::files::{LiveCounts, RegFile};
use crate::report::function::ParsedFunction;
use crate::report::live::{GuessedLiveness, Moment};

/// How a function uses one kind of register.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct RegisterUse {
    /// The most that are live at once.
    pub peak: u32,
    /// The first line with that many, from 1. `None` if the peak is 0.
    pub peak_line: Option<u32>,
    /// The index of that instruction, or else 0.
    #[serde(skip)]
    pub(crate) peak_index: usize,
    /// `file:line` of the source.
    pub(crate) peak_source: Option<String>,
    /// The calls that that line was inlined at, from the inside out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) peak_inlined_at: InlineStack,
    /// As the listing declares, or else the highest that the code names, plus one.
    pub allocated: u32,
    /// The highest that the code names, plus one.
    pub(crate) used: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) by_source: Vec<SourceGroup>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) longest_lived: Vec<LiveValue>,
}

pub struct PeakFinder<'a> {
    pub code: &'a ParsedFunction<'a>,
    pub live: &'a GuessedLiveness<'a>,
    /// By [`Moment::index`].
    pub counts: &'a [LiveCounts],
    pub depth: Depth,
}

impl PeakFinder<'_> {
    /// Of the sum of some files. It leaves `allocated` and `used` at 0.
    pub fn peak(&self, files: &[RegFile]) -> RegisterUse {
        let Some(moment) = self.highest_moment(files) else { return RegisterUse::default() };
        let at = moment.instruction();
        let mut usage = RegisterUse {
            peak: self.count(files, moment),
            peak_line: Some(self.code.insts[at].line),
            peak_index: at,
            ..RegisterUse::default()
        };
        let stack = self.code.source(at).unwrap_or_default();
        usage.peak_source = stack.first().map(Location::to_string);
        usage.peak_inlined_at = stack.iter().skip(1).cloned().collect();

        let needs_values = match self.depth {
            Depth::Figures => false,
            Depth::Sources => !stack.is_empty(),
            Depth::Listing => true,
        };
        if needs_values {
            let units = files.iter().flat_map(|file| file.among(&self.live.accesses.named));
            let values = PeakValues::new(self.code, self.live, moment, units);
            usage.by_source = values.by_source();
            if self.depth == Depth::Listing {
                usage.longest_lived = values.longest_lived();
            }
        }
        usage
    }

    fn count(&self, files: &[RegFile], moment: Moment) -> u32 {
        files.iter().map(|file| u32::from(self.counts[moment.index()][file.index()])).sum()
    }

    /// At the first instruction with the most, unless that is 0.
    fn highest_moment(&self, files: &[RegFile]) -> Option<Moment> {
        let (mut most, mut highest) = (0, None);
        for (at, inst) in self.code.insts.iter().enumerate() {
            // Where both are as high, the values to show include the one that it makes.
            for moment in [Moment::after(at), Moment::before(at)] {
                let count = self.count(files, moment);
                if count > most && inst.class() != Class::Label {
                    (most, highest) = (count, Some(moment));
                }
            }
        }
        highest
    }
}
