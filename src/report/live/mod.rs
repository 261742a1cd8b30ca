//! Where each register is live, by the crate's liveness under a policy that guesses.
//!
//! [`GuessedAccesses`] says what each instruction reads and writes. SGPRs follow the wave through
//! the control flow. VGPRs and AGPRs follow each lane through [`LanePaths`], and also count while a
//! lane that `exec` has switched off will need them. A vector register counts only once something
//! may have been put in it.

mod accesses;
mod lanes;

use std::cmp::Reverse;
use std::ops::Range;

use super::files::{LiveCounts, RegFile};
use super::function::ParsedFunction;
use crate::ir::live::{Exposure, live_out};
use crate::isa::{RegSet, Unit, UnitSet};
pub use accesses::{GuessedAccesses, Unseen};
pub use lanes::{LanePaths, RunId, Traveller};

/// The moment just before an instruction, when it reads, or just after it, when it has written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Moment(u32);

impl Moment {
    pub fn before(at: usize) -> Moment {
        Moment(2 * at as u32)
    }

    pub fn after(at: usize) -> Moment {
        Moment(2 * at as u32 + 1)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn instruction(self) -> usize {
        self.index() / 2
    }

    /// The first instruction that has not run yet.
    pub fn next_instruction(self) -> usize {
        self.index().div_ceil(2)
    }
}

pub struct GuessedLiveness<'a> {
    pub accesses: GuessedAccesses<'a>,
    /// By run: what the wave, or the lanes, that enter it will read.
    pub live_in: Vec<RegSet>,
    /// By unit, in the order of the text. A write counts just after it, even if nothing reads it.
    live_ranges: Vec<Vec<Range<Moment>>>,
}

impl<'a> GuessedLiveness<'a> {
    pub fn new(code: &'a ParsedFunction) -> GuessedLiveness<'a> {
        let (paths, accesses) = (&code.paths, GuessedAccesses::new(code));
        let exposures: Vec<_> = paths.runs().map(|run| exposure(code, &accesses, run)).collect();
        let solve = |who| live_out(paths.order(), |run| paths.predecessors(run, who), &exposures);
        let mut live_after = solve(Traveller::Lane);
        for (live, in_wave) in live_after.iter_mut().zip(solve(Traveller::Wave)) {
            live.scalars = in_wave.scalars;
        }
        if let Some(end) = paths.end {
            live_after[end.index()].unite(&accesses.at_end);
        }
        let live_in: Vec<_> =
            exposures.iter().zip(&live_after).map(|(run, live)| run.live_before(live)).collect();

        let kept = paths.kept_for_waiting_lanes(&live_in, &code.loops);
        let mut from_the_end: Vec<_> =
            paths.runs().filter(|&it| !paths.range(it).is_empty()).collect();
        from_the_end.sort_by_key(|&run| Reverse(paths.range(run).start));
        let mut sweep = Sweep::new(&accesses);
        for run in from_the_end {
            let index = run.index();
            sweep.run(paths.range(run), &live_after[index], &kept[index], &accesses.filled[index]);
        }
        GuessedLiveness { live_ranges: sweep.finish(), accesses, live_in }
    }

    pub fn live_ranges(&self, unit: Unit) -> &[Range<Moment>] {
        &self.live_ranges[unit.index()]
    }

    pub fn live_range_at(&self, unit: Unit, moment: Moment) -> Option<&Range<Moment>> {
        let ranges = self.live_ranges(unit);
        let first_not_over = ranges.partition_point(|range| range.end <= moment);
        ranges.get(first_not_over).filter(|range| range.contains(&moment))
    }

    pub fn is_live(&self, unit: Unit, moment: Moment) -> bool {
        self.live_range_at(unit, moment).is_some()
    }

    /// The registers that get a value from a call: those of its possible results that held none.
    pub fn call_results(&self, at: usize) -> impl Iterator<Item = Unit> {
        self.accesses.may_writes(at).filter(move |&unit| !self.is_live(unit, Moment::before(at)))
    }

    /// By [`Moment::index`], in a function of so many instructions.
    pub fn counts(&self, instructions: usize) -> Vec<LiveCounts> {
        let moments = Moment::before(instructions).index();
        let mut changes = vec![[0_i16; 3]; moments + 1];
        for file in RegFile::ALL {
            for range in file.among(&self.accesses.named).flat_map(|unit| self.live_ranges(unit)) {
                changes[range.start.index()][file.index()] += 1;
                changes[range.end.index()][file.index()] -= 1;
            }
        }
        let mut live = LiveCounts::default();
        let apply = |change: &[i16; 3]| {
            live = std::array::from_fn(|file| live[file].wrapping_add_signed(change[file]));
            live
        };
        changes[..moments].iter().map(apply).collect()
    }
}

/// Every write kills, as the lanes that skip it have ways of their own.
fn exposure(code: &ParsedFunction, accesses: &GuessedAccesses, run: RunId) -> Exposure {
    let mut exposure = Exposure::default();
    if Some(run) == code.paths.end {
        exposure.reads.unite(&accesses.at_end);
    }
    for at in code.paths.range(run).rev() {
        for unit in accesses.writes(at) {
            exposure.reads.remove(unit);
            exposure.kills.insert(unit);
        }
        exposure.reads.extend(accesses.reads(at));
    }
    exposure
}

/// Goes up the text, and turns what is live at the ends of runs into live ranges.
struct Sweep<'a> {
    accesses: &'a GuessedAccesses<'a>,
    /// The units whose range has an end and no start yet.
    open: RegSet,
    /// By unit: that end.
    ends: Vec<Moment>,
    live_ranges: Vec<Vec<Range<Moment>>>,
}

impl<'a> Sweep<'a> {
    fn new(accesses: &'a GuessedAccesses) -> Sweep<'a> {
        Sweep {
            accesses,
            open: RegSet::default(),
            ends: vec![Moment::default(); Unit::COUNT],
            live_ranges: vec![Vec::new(); Unit::COUNT],
        }
    }

    /// `kept` is for waiting lanes throughout the run, and `filled` is as at its start.
    fn run(&mut self, run: Range<usize>, live_after: &RegSet, kept: &RegSet, filled: &RegSet) {
        let accesses = self.accesses;
        let mut filled = filled.clone();
        let mut first_fills = self.first_fills(run.clone(), &mut filled);
        let mut live = live_after.clone();
        live.unite(kept);
        live.intersect(&filled);
        self.change_to(&live, Moment::before(run.end));

        for at in run.rev() {
            accesses.writes(at).for_each(|unit| self.end(unit, Moment::before(at + 1)));
            for unit in accesses.writes(at).filter(|&unit| !kept.contains(unit)) {
                self.start(unit, Moment::after(at));
            }
            accesses.reads(at).for_each(|unit| self.end(unit, Moment::after(at)));
            while let Some((moment, unit)) = first_fills.pop_if(|(it, _)| it.instruction() == at) {
                self.start(unit, moment);
            }
        }
    }

    /// When each vector register that is empty at the start of the run first holds something.
    /// `filled` becomes what may hold something at its end.
    fn first_fills(&self, run: Range<usize>, filled: &mut RegSet) -> Vec<(Moment, Unit)> {
        filled.scalars = UnitSet::ALL;
        let mut fills = Vec::new();
        for at in run {
            let reads = self.accesses.reads(at).map(|unit| (Moment::before(at), unit));
            let writes = self.accesses.writes(at).chain(self.accesses.may_writes(at));
            for (moment, unit) in reads.chain(writes.map(|unit| (Moment::after(at), unit))) {
                if !filled.contains(unit) {
                    filled.insert(unit);
                    fills.push((moment, unit));
                }
            }
        }
        fills
    }

    /// Makes `live` the registers that are live just above `moment`.
    fn change_to(&mut self, live: &RegSet, moment: Moment) {
        let (mut starting, mut ending) = (self.open.clone(), live.clone());
        starting.subtract(live);
        ending.subtract(&self.open);
        starting.iter().for_each(|unit| self.start(unit, moment));
        ending.iter().for_each(|unit| self.end(unit, moment));
    }

    /// The unit is live just above `moment`.
    fn end(&mut self, unit: Unit, moment: Moment) {
        if !self.open.contains(unit) {
            self.open.insert(unit);
            self.ends[unit.index()] = moment;
        }
    }

    /// The unit is not live above `moment`.
    fn start(&mut self, unit: Unit, moment: Moment) {
        if self.open.contains(unit) {
            self.open.remove(unit);
            let range = moment..self.ends[unit.index()];
            if !range.is_empty() {
                self.live_ranges[unit.index()].push(range);
            }
        }
    }

    fn finish(mut self) -> Vec<Vec<Range<Moment>>> {
        self.change_to(&RegSet::default(), Moment::before(0));
        self.live_ranges.iter_mut().for_each(|ranges| ranges.reverse());
        self.live_ranges
    }
}
