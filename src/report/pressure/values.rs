//! The values that are live at a peak: where each is made, and where it is last used.
//!
//! Both follow the wave's ways through the function. Several writes may reach the peak, and
//! several reads may follow it: the order of the text only chooses among those.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::Serialize;

use crate::ir::live::{Exposure, live_out};
use crate::isa::{Reg, RegSet, Unit};
use crate::listing::{InlineStack, Location};
use crate::report::function::{MAX_TUPLE, ParsedFunction};
use crate::report::live::{GuessedLiveness, Moment, RunId, Traveller};

/// How many values are listed as the longest-lived.
const LISTED_VALUES: usize = 8;

/// A value that is live at a peak.
#[derive(Clone, Debug, Serialize)]
pub struct LiveValue {
    pub register: String,
    /// The line of a write that reaches the peak. `None` if it comes from the entry.
    pub defined: Option<u32>,
    /// `None` if no line reads it.
    pub last_used: Option<u32>,
    /// For how many instructions it lives, short of going round a loop.
    pub length: usize,
}

/// The registers that are live at a peak and were written by one line of the source, as it was
/// inlined at one place.
#[derive(Clone, Debug, Serialize)]
pub struct SourceGroup {
    /// From the line itself out to the function. Empty for the entry, and for code with no line.
    pub stack: InlineStack,
    pub from_entry: bool,
    pub count: usize,
    pub registers: Vec<String>,
}

impl SourceGroup {
    /// Its stack as `describe` gives it, or why it has none.
    pub fn origin(&self, describe: impl Fn(&[Location]) -> String) -> String {
        if self.from_entry {
            "(entry)".into()
        } else if self.stack.is_empty() {
            "(no line)".into()
        } else {
            describe(&self.stack)
        }
    }
}

/// Where the value in a register starts and ends, by instruction.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct ValueSpan {
    defined: Option<usize>,
    last_used: Option<usize>,
    length: usize,
}

/// Everything that is live at one moment.
pub struct PeakValues<'a> {
    code: &'a ParsedFunction<'a>,
    /// In ascending order.
    lives: Vec<(Unit, ValueSpan)>,
}

impl<'a> PeakValues<'a> {
    /// Of the `candidates`, those that are live at `moment`.
    pub fn new(
        code: &'a ParsedFunction,
        live: &GuessedLiveness,
        moment: Moment,
        candidates: impl Iterator<Item = Unit>,
    ) -> PeakValues<'a> {
        let registers = candidates.filter(|&unit| live.is_live(unit, moment)).collect();
        let search = PeakSearch { code, live, moment, registers };
        let (definitions, uses) = (search.definitions(), search.uses());
        let life = |unit: Unit| {
            let (defined, last_used) = (definitions[unit.index()].chosen(), uses[unit.index()]);
            ValueSpan { defined, last_used, length: search.length(unit, defined, last_used) }
        };
        PeakValues { code, lives: search.registers.iter().map(|unit| (unit, life(unit))).collect() }
    }

    pub fn longest_lived(&self) -> Vec<LiveValue> {
        let line = |at: usize| self.code.insts[at].line;
        let mut values = Vec::new();
        for alike in self.lives.chunk_by(|(_, one), (_, next)| one == next) {
            let (_, life) = alike[0];
            let units: Vec<_> = alike.iter().map(|&(unit, _)| unit).collect();
            values.extend(self.tuples(&units).map(|register| LiveValue {
                register,
                defined: life.defined.map(line),
                last_used: life.last_used.map(line),
                length: life.length,
            }));
        }
        values.sort_by_key(|value| Reverse(value.length));
        values.truncate(LISTED_VALUES);
        values
    }

    /// The largest first. There are none if no value has a line of the source.
    pub fn by_source(&self) -> Vec<SourceGroup> {
        // The key of the entry is `None`.
        let mut groups: IndexMap<Option<InlineStack>, Vec<Unit>> = IndexMap::new();
        for &(unit, life) in &self.lives {
            let stack = life.defined.map(|at| self.code.source(at).unwrap_or_default());
            groups.entry(stack).or_default().push(unit);
        }
        if groups.keys().flatten().all(|stack| stack.is_empty()) {
            return Vec::new();
        }
        let group = |(stack, units): (Option<InlineStack>, Vec<Unit>)| SourceGroup {
            from_entry: stack.is_none(),
            stack: stack.unwrap_or_default(),
            count: units.len(),
            registers: self.tuples(&units).collect(),
        };
        let mut groups: Vec<_> = groups.into_iter().map(group).collect();
        groups.sort_by_key(|group| Reverse(group.count));
        groups
    }

    /// The names of the runs among some units, such as `v[2:5]`.
    fn tuples(&self, units: &[Unit]) -> impl Iterator<Item = String> {
        let runs = units.chunk_by(|one, next| one.index() + 1 == next.index());
        let name =
            |tuple: &[Unit]| self.code.target.reg_name(Reg::new(tuple[0], tuple.len() as u8));
        runs.flat_map(|run| run.chunks(MAX_TUPLE)).map(name)
    }
}

/// The writes of one register that reach the peak.
#[derive(Clone, Copy, Default)]
struct ReachingWrites {
    last_above: Option<usize>,
    last_below: Option<usize>,
    /// What the register holds at the entry reaches it too.
    is_input: bool,
}

impl ReachingWrites {
    /// A write further down comes first only where the entry gives the register no value.
    fn chosen(self) -> Option<usize> {
        self.last_above.or(if self.is_input { None } else { self.last_below })
    }
}

struct PeakSearch<'a> {
    code: &'a ParsedFunction<'a>,
    live: &'a GuessedLiveness<'a>,
    moment: Moment,
    registers: RegSet,
}

impl PeakSearch<'_> {
    /// By unit. This is liveness, with the peak as the only reader.
    fn definitions(&self) -> Vec<ReachingWrites> {
        let paths = &self.code.paths;
        let exposure = |run: RunId| {
            let mut reads = RegSet::default();
            self.walk_up(run, &mut reads, |_, _| {});
            Exposure { reads, kills: paths.range(run).flat_map(|at| self.defines(at)).collect() }
        };
        let exposures: Vec<_> = paths.runs().map(exposure).collect();
        let predecessors = |run| paths.predecessors(run, Traveller::Wave);
        let leading_to_peak = live_out(paths.order(), predecessors, &exposures);

        let mut found = vec![ReachingWrites::default(); Unit::COUNT];
        for (run, mut sought) in paths.runs().zip(leading_to_peak) {
            self.walk_up(run, &mut sought, |unit, at| {
                let ReachingWrites { last_above, last_below, .. } = &mut found[unit.index()];
                let last = if Moment::after(at) <= self.moment { last_above } else { last_below };
                *last = Some(at).max(*last);
            });
            if run.index() == 0 {
                sought.intersect(&self.live.accesses.inputs);
                sought.iter().for_each(|unit| found[unit.index()].is_input = true);
            }
        }
        found
    }

    /// Takes the registers whose values reach the peak from the end of a run to its start, and
    /// reports each write of one.
    fn walk_up(&self, run: RunId, sought: &mut RegSet, mut report: impl FnMut(Unit, usize)) {
        for at in self.code.paths.range(run).rev() {
            self.join_at(Moment::after(at), sought);
            for unit in self.defines(at) {
                if sought.contains(unit) {
                    sought.remove(unit);
                    report(unit, at);
                }
            }
            self.join_at(Moment::before(at), sought);
        }
    }

    /// The registers that get a new value from an instruction.
    fn defines(&self, at: usize) -> impl Iterator<Item = Unit> {
        self.live.accesses.writes(at).chain(self.live.call_results(at))
    }

    /// By unit: the last read below the peak that its value reaches, or else the last above it.
    fn uses(&self) -> Vec<Option<usize>> {
        let paths = &self.code.paths;
        let entering = paths.flow_forward(|at, carried| self.carry(at, carried, |_| {}));
        let mut last_uses = vec![None; Unit::COUNT];
        for (run, mut carried) in paths.runs().zip(entering) {
            for at in paths.range(run) {
                // Any read below the peak comes later in the text than those above it.
                self.carry(at, &mut carried, |unit| {
                    last_uses[unit.index()] = last_uses[unit.index()].max(Some(at));
                });
            }
        }
        last_uses
    }

    /// Takes the registers that still hold their values from the peak past an instruction, and
    /// reports each that it reads.
    fn carry(&self, at: usize, carried: &mut RegSet, report: impl FnMut(Unit)) {
        let accesses = &self.live.accesses;
        self.join_at(Moment::before(at), carried);
        accesses.reads(at).filter(|&unit| carried.contains(unit)).for_each(report);
        for unit in self.defines(at) {
            // A write leaves the old value alive where lanes that are switched off still need it.
            let is_kept = || {
                self.live.is_live(unit, Moment::before(at))
                    && accesses.reads(at).all(|read| read != unit)
            };
            if carried.contains(unit) && !is_kept() {
                carried.remove(unit);
            }
        }
        self.join_at(Moment::after(at), carried);
    }

    fn join_at(&self, moment: Moment, set: &mut RegSet) {
        if moment == self.moment {
            set.unite(&self.registers);
        }
    }

    /// How many instructions find the register live, after its write above the peak, or after the
    /// first of all, and up to its last read below the peak.
    fn length(&self, unit: Unit, defined: Option<usize>, last_used: Option<usize>) -> usize {
        let Some(at_peak) = self.live.live_range_at(unit, self.moment) else { return 0 };
        let start = match Moment::after(defined.unwrap_or(0)) {
            written if defined.is_none() || written <= self.moment => written,
            _ => at_peak.start,
        };
        let end = last_used.map(Moment::after).map_or(at_peak.end, |it| it.max(at_peak.end));
        let instructions = |range: &std::ops::Range<Moment>| {
            let first = range.start.max(start).next_instruction();
            range.end.min(end).next_instruction().saturating_sub(first)
        };
        self.live.live_ranges(unit).iter().map(instructions).sum()
    }
}
