//! Follows every path from an instruction that opens a window until the window has closed.

use std::ops::RangeInclusive;

use super::code::{CHUNK, Code, Entry, union, vectors};
use super::kind::Kind;
use super::waits::{AluWait, MemoryWait};
use super::{Basis, Cure, Hazard, Rule, matrix, windows};
use crate::isa::{Format, Generation, Inst, Operand, Reg, UnitSet};

/// All walks together may take this many steps for each instruction, and [`SPARE_STEPS`] more.
/// Compiled code takes fewer than ten.
const STEPS_PER_INSTRUCTION: usize = 128;
const SPARE_STEPS: usize = 1 << 20;

/// Where these are not, each instruction of the text is at least one wait state further on.
const DETOURS: Kind = Kind::OPAQUE.union(Kind::LABEL).union(Kind::ENDS_BLOCK);

/// One rule: an instruction of a `then` kind must keep its distance from one of a `first` kind.
pub(super) struct Row {
    pub rule: Rule,
    pub on: RangeInclusive<Generation>,
    pub first: Kind,
    pub then: Kind,
    pub clock: Clock,
    /// The most that `need` returns.
    pub window: u8,
    pub need: fn(&Pair) -> Need,
}

/// The distance that a pair needs, and the scalar units that are the reason.
pub(super) type Need = (u8, UnitSet);

pub(super) fn when(linked: bool, distance: u8) -> Need {
    (if linked { distance } else { 0 }, UnitSet::EMPTY)
}

pub(super) fn through(units: UnitSet, distance: u8) -> Need {
    (if units.is_empty() { 0 } else { distance }, units)
}

/// What a distance is counted in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Clock {
    WaitStates,
    Valus,
    /// Not `v_nop`, which never reaches the vector unit.
    WorkingValus,
    /// VALUs, until memory or a wait drains them.
    ValusInFlight,
    /// VALUs, until a wait covers the first of them.
    ValusUntilWait,
    /// Any SALU that computes, or a wait for scalar loads, closes the window.
    UntilSalu,
    /// Any VALU, or a wait for memory to read its sources, closes the window.
    UntilValu,
    ScalarWrites,
}

impl Clock {
    const CLOSED: u8 = u8::MAX;
    const SCALAR_WAIT: AluWait = AluWait::SA_SDST.and(AluWait::VA_SDST);

    /// The distance once the instruction `at` has run.
    fn tick(self, code: &Code, at: usize, distance: u8) -> u8 {
        let (kind, inst) = (code.kinds[at], code.insts[at]);
        let wait = || if kind.contains(Kind::WAIT_ALU) { AluWait::of(inst) } else { AluWait::NONE };
        let counts = match self {
            Clock::WaitStates if kind.contains(Kind::NOP) => {
                let width = if code.generation() >= Generation::Gfx8 { 15 } else { 7 };
                return distance + 1 + (inst.immediate().unwrap_or(0) & width) as u8;
            }
            Clock::WaitStates => !kind.contains(Kind::LABEL),
            Clock::ValusInFlight if kind.intersects(Kind::MEMORY) || wait().valus() == 0 => {
                return Clock::CLOSED;
            }
            Clock::ValusUntilWait if wait().valus() <= distance => return Clock::CLOSED,
            Clock::Valus | Clock::ValusInFlight | Clock::ValusUntilWait => {
                kind.contains(Kind::VALU)
            }
            Clock::WorkingValus => kind.contains(Kind::VALU) && !kind.contains(Kind::V_NOP),
            Clock::UntilSalu if kind.contains(Kind::WAIT) => {
                MemoryWait::of(inst, code.generation()).scalar == Some(0)
            }
            Clock::UntilSalu => {
                kind.contains(Kind::SALU)
                    && inst.op.format != Format::Sopp
                    && inst.op.name != "s_version"
            }
            Clock::UntilValu => {
                kind.intersects(Kind::VALU | Kind::EXPORT) || wait().meets(AluWait::VM_VSRC)
            }
            Clock::ScalarWrites if wait().meets(Clock::SCALAR_WAIT) => return Clock::CLOSED,
            Clock::ScalarWrites => kind.intersects(Kind::SALU_RESULT | Kind::VALU_RESULT),
        };
        distance + u8::from(counts)
    }

    fn cure(self, shortfall: u8) -> Cure {
        match self {
            Clock::WaitStates => Cure::WaitStates(shortfall),
            Clock::ValusInFlight | Clock::ValusUntilWait => Cure::WaitAlu(AluWait::VA_VDST.0),
            Clock::UntilValu => Cure::WaitAlu(AluWait::VM_VSRC.0),
            Clock::ScalarWrites => Cure::WaitAlu(Clock::SCALAR_WAIT.0),
            Clock::Valus | Clock::WorkingValus | Clock::UntilSalu => Cure::None,
        }
    }
}

/// One end of a window. Code that we cannot see has no `inst`, and is of every kind at once.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub inst: Option<&'a Inst>,
    kind: Kind,
}

/// Picks operands by their place and role.
pub(super) type Pick = fn(usize, &Operand) -> bool;
pub(super) const READ: Pick = |_, operand| operand.is_read();
pub(super) const WRITTEN: Pick = |_, operand| operand.is_written();
pub(super) const ANY: Pick = |_, _| true;

impl<'a> Side<'a> {
    const UNSEEN: Side<'static> = Side { inst: None, kind: Kind::all() };

    fn at(code: &Code<'a>, at: usize) -> Side<'a> {
        let kind = code.kinds[at];
        if kind.intersects(Kind::OPAQUE) {
            Side::UNSEEN
        } else {
            Side { inst: Some(code.insts[at]), kind }
        }
    }

    /// Whether it may be of one of these kinds.
    pub fn is(self, kinds: Kind) -> bool {
        self.kind.intersects(kinds)
    }

    /// Whether `test` may hold of it.
    pub fn may(self, test: impl Fn(&Inst) -> bool) -> bool {
        self.inst.is_none_or(test)
    }

    pub fn units(self, of: impl Fn(&Inst) -> UnitSet) -> UnitSet {
        self.inst.map_or(UnitSet::ALL, of) - UnitSet::SCC
    }

    pub fn reads(self) -> UnitSet {
        self.units(|inst| inst.reads)
    }

    fn any_vector(self, pick: Pick, test: impl Fn(Option<Reg>) -> bool) -> bool {
        let Some(inst) = self.inst else { return test(None) };
        let picked =
            inst.operands.iter().enumerate().filter(|&(place, operand)| pick(place, operand));
        vectors(picked.map(|(_, operand)| operand)).any(|reg| test(Some(reg)))
    }
}

pub(super) struct Pair<'a> {
    pub code: &'a Code<'a>,
    pub first: Side<'a>,
    pub then: Side<'a>,
    /// `first` is whatever ran before the function.
    pub from_entry: bool,
    pub between: Between,
}

/// What has surely happened between the two, on every path.
#[derive(Clone, Copy, Default)]
pub(super) struct Between {
    /// What a SALU has written since the entry or the call.
    replaced: UnitSet,
    pub transcendentals: u8,
    /// The way leads through no label or branch.
    pub straight: bool,
}

impl Pair<'_> {
    pub fn generation(&self) -> Generation {
        self.code.generation()
    }

    /// The scalar units that `first` wrote. Like LLVM, we let a later write hide none of a known
    /// instruction's.
    pub fn written(&self) -> UnitSet {
        self.first.inst.map_or(UnitSet::ALL - self.between.replaced, |inst| inst.writes)
            - UnitSet::SCC
    }

    /// Whether the picked operands of the two may share a vector register.
    pub fn share(&self, of_first: Pick, of_then: Pick) -> bool {
        self.first.any_vector(of_first, |one| {
            self.then.any_vector(of_then, |other| {
                one.zip(other).is_none_or(|(one, other)| one.overlaps(other))
            })
        })
    }
}

pub(super) fn check(code: &Code, found: &mut Vec<Hazard>) {
    let steps = code.insts.len() * STEPS_PER_INSTRUCTION + SPARE_STEPS;
    let mut walker = Walker { code, found, steps, walk: 0, seen: Vec::new(), forks: Vec::new() };
    let rows = windows::ROWS.iter().chain(matrix::ROWS).chain(windows::expert_row(code));
    for row in rows.filter(|row| row.on.contains(&code.generation())) {
        // A direct load from LDS says itself how long it waits, and must then allow for unseen
        // code.
        let unseen = if row.then == Kind::LDS_DIRECT { Kind::UNKNOWN } else { Kind::OPAQUE };
        if !code.has(row.then | unseen) {
            continue;
        }
        if code.entry != Entry::Launch {
            walker.walk(row, None);
        }
        let is_short = row.clock == Clock::WaitStates && usize::from(row.window) <= CHUNK;
        let near = if is_short { row.then | DETOURS } else { Kind::all() };
        for first in code.each_before(row.first | Kind::UNKNOWN | Kind::CALL, near) {
            walker.walk(row, Some(first));
        }
    }
    if walker.steps == 0 {
        found.push(Hazard::new(Rule::Tangled, 0, UnitSet::ALL, Cure::None));
    }
}

struct Walker<'a> {
    code: &'a Code<'a>,
    found: &'a mut Vec<Hazard>,
    /// How many are left.
    steps: usize,
    /// The number of the walk under way.
    walk: u32,
    /// By label: the last walk that came to it, and the least distance at which it did.
    seen: Vec<(u32, u8)>,
    /// Places still to walk from, each with its distance.
    forks: Vec<(usize, u8)>,
}

impl Walker<'_> {
    fn walk(&mut self, row: &Row, first: Option<usize>) {
        if first.is_some_and(|at| self.is_clear(row, at)) {
            return;
        }
        self.walk += 1;
        // The jump that brought us here was a wait state.
        let jumped = first
            .map_or(self.code.entry == Entry::Call, |at| self.code.kinds[at].contains(Kind::CALL));
        self.follow(
            row,
            first,
            first.map_or(0, |at| at + 1),
            u8::from(jumped && row.clock == Clock::WaitStates),
        );
        while let Some((at, distance)) = self.forks.pop() {
            self.follow(row, first, at, distance);
        }
    }

    /// Whether the window closes within straight code that holds nothing at risk, as most do.
    fn is_clear(&self, row: &Row, first: usize) -> bool {
        let window = self.code.kinds.get(first + 1..=first + usize::from(row.window));
        row.clock == Clock::WaitStates
            && window.is_some_and(|kinds| !union(kinds).intersects(row.then | DETOURS))
    }

    /// Goes down the text from `start` until the window closes or a branch is reached.
    fn follow(&mut self, row: &Row, first: Option<usize>, start: usize, mut distance: u8) {
        let code = self.code;
        let outside = first.is_none_or(|at| code.kinds[at].contains(Kind::CALL));
        let mut between =
            Between { straight: first.is_some_and(|at| at + 1 == start), ..Between::default() };
        for (at, &kind) in code.kinds.iter().enumerate().skip(start) {
            if distance >= row.window || self.steps == 0 {
                return;
            }
            self.steps -= 1;
            if kind.intersects(row.then | Kind::OPAQUE) {
                self.judge(row, first, at, distance, between);
            }
            // Unknown code opens every window itself. LLVM counts on through a call, as one
            // instruction.
            if kind.contains(Kind::UNKNOWN)
                || kind.contains(Kind::LEAVES) && (outside || !kind.contains(Kind::CALL))
            {
                return;
            }
            if kind.contains(Kind::LABEL) {
                if !self.is_nearer(at, distance) {
                    return;
                }
                between = Between::default();
            } else if kind.contains(Kind::TRANS) {
                between.transcendentals = between.transcendentals.saturating_add(1);
            } else if outside && kind.contains(Kind::SALU_RESULT) {
                between.replaced |= code.insts[at].writes;
            }
            distance = row.clock.tick(code, at, distance);
            if kind.contains(Kind::ENDS_BLOCK) && distance < row.window {
                let next = code.flow.successors(code.flow.block_of(at));
                self.forks.extend(next.map(|block| (code.flow.range(block).start, distance)));
                return;
            }
        }
    }

    /// Whether this walk has not yet come to the label by so short a way.
    fn is_nearer(&mut self, at: usize, distance: u8) -> bool {
        let label = self.code.insts[at].label.map_or(0, |label| label.0 as usize);
        if self.seen.len() <= label {
            self.seen.resize(label + 1, (0, 0));
        }
        let (walk, least) = self.seen[label];
        let nearer = walk != self.walk || distance < least;
        if nearer {
            self.seen[label] = (self.walk, distance);
        }
        nearer
    }

    fn judge(
        &mut self,
        row: &Row,
        first: Option<usize>,
        then: usize,
        distance: u8,
        between: Between,
    ) {
        let code = self.code;
        // LLVM pads for no window across a function's edges, so nothing can count on its length.
        if first.is_none()
            && code.kinds[then].contains(Kind::LEAVES)
            && !code.kinds[then].contains(Kind::CALL)
        {
            return;
        }
        let opener = first.map_or(Side::UNSEEN, |at| Side::at(code, at));
        let pair = Pair {
            code,
            first: opener,
            then: Side::at(code, then),
            from_entry: first.is_none(),
            between,
        };
        let (need, units) = (row.need)(&pair);
        // A jump is a wait state, and so is the wait that a callee opens with.
        let kind = code.kinds[then];
        let jumps = row.clock == Clock::WaitStates
            && kind.contains(Kind::LEAVES)
            && then < code.insts.len();
        let on_the_way = if jumps { 1 + u8::from(kind.contains(Kind::CALL)) } else { 0 };
        let shortfall = need.saturating_sub(distance + on_the_way);
        if shortfall > 0 {
            let cure = row.clock.cure(shortfall);
            self.found.push(Hazard {
                rule: row.rule,
                basis: Basis::Code,
                first,
                then,
                units,
                shortfall,
                cure,
            });
        }
    }
}
