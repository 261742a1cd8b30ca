//! What each instruction is taken to read and write.
//!
//! Calls, returns and unknown code read registers that the text does not show. The optimizer must
//! suppose that they read all, which would make every figure the size of the file. Here they are
//! taken to read the values that nothing has read yet, since those can have no other purpose.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Traveller;
use crate::isa::{Class, Format, Inst, Marks, Operand, Reg, RegSet, Unit, UnitSet};
use crate::report::files::named_registers;
use crate::report::function::ParsedFunction;

// Where the calling convention puts things.
const RETURN_ADDRESS: Reg = Reg::new(Unit(30), 2);
const STACK_POINTERS: Reg = Reg::new(Unit(32), 2);
/// The SGPRs below this one carry arguments, and the others are given back to the caller.
const FIRST_PRESERVED_SGPR: u16 = 30;
const VECTOR_ARGUMENTS: Reg = Reg::new(Unit::V0, 32);
/// `v31` carries the work-item ids, however few the arguments are.
const CONSECUTIVE_ARGUMENTS: Reg = Reg::new(Unit::V0, 31);

/// Code whose reads the text does not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unseen {
    Call,
    Return,
    TailCall,
    UnknownCode,
    IndexedRegisters,
    /// Before gfx10, an encoding does not say how many registers the address of an image has.
    ImageAddress,
    /// What follows the end of a fragment.
    EndOfText,
}

impl Unseen {
    pub fn at(code: &ParsedFunction, inst: &Inst) -> Option<Unseen> {
        match inst.class() {
            Class::Call => Some(Unseen::Call),
            Class::Jump if inst.label.is_some() => None,
            Class::Jump if inst.operands.iter().any(|it| it.reg() == Some(RETURN_ADDRESS)) => {
                Some(Unseen::Return)
            }
            Class::Jump => Some(Unseen::TailCall),
            Class::Unknown => Some(Unseen::UnknownCode),
            _ if inst.marks.contains(Marks::INDEXED) => Some(Unseen::IndexedRegisters),
            _ => {
                let hides_address = inst.op.format == Format::Image
                    && !code.target.encodes_image_address_size()
                    && code.is_disassembly();
                hides_address.then_some(Unseen::ImageAddress)
            }
        }
    }
}

/// Only the numbered registers that the function names are ever in it.
pub struct GuessedAccesses<'a> {
    insts: &'a [Inst],
    pub named: RegSet,
    /// The registers whose value at the entry is read.
    pub inputs: RegSet,
    /// By run: the registers that may hold something at its start.
    pub filled: Vec<RegSet>,
    /// By instruction: what it reads without naming it.
    unseen_reads: FxHashMap<usize, Vec<Unit>>,
    /// What is live where the text runs out.
    pub at_end: RegSet,
}

impl<'a> GuessedAccesses<'a> {
    pub fn new(code: &'a ParsedFunction) -> GuessedAccesses<'a> {
        let mut accesses = GuessedAccesses {
            insts: &code.insts,
            named: named_registers(&code.insts, code.target),
            inputs: RegSet::default(),
            filled: Vec::new(),
            unseen_reads: FxHashMap::default(),
            at_end: RegSet::default(),
        };
        accesses.inputs = accesses.find_inputs(code);
        accesses.filled = code.paths.flow_forward(|at, filled| accesses.fill(at, filled));
        for filled in &mut accesses.filled {
            filled.unite(&accesses.inputs);
        }
        accesses.guess_unseen_reads(code);
        accesses
    }

    /// Named or not.
    pub fn reads(&self, at: usize) -> impl Iterator<Item = Unit> {
        self.named_reads(at).chain(self.unseen_reads(at))
    }

    pub fn unseen_reads(&self, at: usize) -> impl Iterator<Item = Unit> {
        self.unseen_reads.get(&at).into_iter().flatten().copied()
    }

    pub fn writes(&self, at: usize) -> impl Iterator<Item = Unit> {
        self.in_operands(at, Operand::is_written)
    }

    /// Where a call may leave results. It ends no value's life.
    pub fn may_writes(&self, at: usize) -> impl Iterator<Item = Unit> {
        let is_call = self.insts[at].class() == Class::Call;
        let results = if is_call { Some(VECTOR_ARGUMENTS) } else { None };
        results.into_iter().flat_map(Reg::units).filter(|&unit| self.named.contains(unit))
    }

    fn named_reads(&self, at: usize) -> impl Iterator<Item = Unit> {
        self.in_operands(at, Operand::is_read)
    }

    fn in_operands(&self, at: usize, role: fn(&Operand) -> bool) -> impl Iterator<Item = Unit> {
        let operands = self.insts[at].operands.iter().filter(move |operand| role(operand));
        let units = operands.filter_map(Operand::reg).flat_map(Reg::units);
        units.filter(|&unit| self.named.contains(unit))
    }

    /// Adds the registers that an instruction may put something in.
    fn fill(&self, at: usize, filled: &mut RegSet) {
        filled.extend(self.writes(at).chain(self.may_writes(at)));
        // Unknown code may as well be writing what it names.
        if self.insts[at].class() == Class::Unknown {
            filled.extend(self.named_reads(at));
        }
    }

    /// An input is read at a place that no write reaches, short of going round a loop.
    fn find_inputs(&self, code: &ParsedFunction) -> RegSet {
        let mut inputs = RegSet::default();
        let mut filled_after = vec![RegSet::default(); code.paths.runs().len()];
        for &run in code.paths.reachable() {
            let mut filled = RegSet::default();
            for earlier in code.paths.predecessors(run, Traveller::Wave) {
                filled.unite(&filled_after[earlier.index()]);
            }
            for at in code.paths.range(run) {
                if self.insts[at].class() != Class::Unknown {
                    inputs.extend(self.named_reads(at).filter(|&unit| !filled.contains(unit)));
                }
                self.fill(at, &mut filled);
            }
            filled_after[run.index()] = filled;
        }
        inputs
    }

    fn guess_unseen_reads(&mut self, code: &ParsedFunction) {
        let has_unseen = code.insts.iter().any(|inst| Unseen::at(code, inst).is_some());
        if !has_unseen && code.paths.end.is_none() {
            return;
        }
        let written: UnitSet = (0..code.insts.len()).flat_map(|at| self.writes(at)).collect();
        let entering = code.paths.flow_forward(|at, unread| self.update_unread(at, unread));
        for (run, mut unread) in code.paths.runs().zip(entering) {
            let mut filled = self.filled[run.index()].clone();
            for at in code.paths.range(run) {
                if let Some(unseen) = Unseen::at(code, &code.insts[at]) {
                    let mut guess = guess(unseen, &code.insts[at], &unread, written);
                    guess.intersect(&filled);
                    self.named_reads(at).for_each(|unit| guess.remove(unit));
                    self.unseen_reads.insert(at, guess.iter().collect());
                }
                self.fill(at, &mut filled);
                self.update_unread(at, &mut unread);
            }
            if Some(run) == code.paths.end {
                self.at_end = code.live_out.clone().unwrap_or(unread);
                self.at_end.intersect(&self.named);
            }
        }
    }

    /// Keeps the set of registers that are written and not yet read.
    fn update_unread(&self, at: usize, unread: &mut RegSet) {
        self.named_reads(at).for_each(|unit| unread.remove(unit));
        match self.insts[at].class() {
            Class::Call => {
                unread.subtract(&arguments());
                self.writes(at).for_each(|unit| unread.remove(unit));
            }
            Class::Unknown => *unread = RegSet::default(),
            _ => unread.extend(self.writes(at)),
        }
    }
}

fn arguments() -> RegSet {
    let mut arguments = RegSet::from(VECTOR_ARGUMENTS);
    arguments.scalars = UnitSet::below(FIRST_PRESERVED_SGPR) | STACK_POINTERS.set();
    arguments
}

/// What unseen code reads, if the registers hold anything. The function writes the SGPRs in
/// `written` somewhere.
fn guess(unseen: Unseen, inst: &Inst, unread: &RegSet, written: UnitSet) -> RegSet {
    let mut reads = unread.clone();
    let preserved = UnitSet::ALL - UnitSet::below(FIRST_PRESERVED_SGPR);
    match unseen {
        Unseen::Call => reads.intersect(&arguments()),
        Unseen::Return => reads.scalars = (unread.scalars & preserved) | (preserved - written),
        Unseen::TailCall => reads.scalars |= preserved - written,
        Unseen::IndexedRegisters => reads.scalars = UnitSet::EMPTY,
        Unseen::UnknownCode | Unseen::EndOfText => {}
        Unseen::ImageAddress => {
            let address = inst.operands.get(1).and_then(Operand::reg);
            let following = address.into_iter().flat_map(|reg| reg.unit(reg.count.into()).0..);
            reads = following.map(Unit).take_while(|&unit| unread.contains(unit)).collect();
        }
    }
    if matches!(unseen, Unseen::Call | Unseen::Return | Unseen::TailCall) {
        // Vector arguments and results fill the registers from `v0` up.
        let highest = CONSECUTIVE_ARGUMENTS.units().rfind(|&unit| unread.contains(unit));
        reads.extend((Unit::V0.0..=highest.unwrap_or(Unit::V0).0).map(Unit));
    }
    reads
}
