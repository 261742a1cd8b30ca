//! Runs one instruction on terms: reads its operands, applies its formula (`formulas`) or, if it
//! has none, an unknown function, and says what each unit that it writes then holds.

use smallvec::SmallVec;

use super::Prim::{And, Opaque};
use super::formulas::{Alu, Computed};
use super::{Half, LaneSet, Pair, Term, Terms};
use crate::isa::{
    Class, Format, Inst, Issue, LaneFunction, LaneUse, Marks, Meaning, Operand, Operation,
    SourceOrder, Target, Type, Unit, UnitSet, Value,
};

/// The new contents of the units that an instruction writes.
pub type Results = SmallVec<[(Unit, Term); 5]>;

/// What a vector instruction depends on besides its operands.
#[derive(Clone, Copy, PartialEq)]
pub struct Wave {
    pub exec: LaneSet,
    /// Stands for the float mode.
    pub mode: Term,
}

fn is_plain(operand: &Operand) -> bool {
    operand.mods.is_empty()
        && matches!(operand.value, Value::Reg(_) | Value::Const(_) | Value::Null)
}

/// Whether all that it reads and writes are whole registers and known constants, with no modifier.
pub fn has_plain_operands(inst: &Inst) -> bool {
    !inst.marks.intersects(Marks::FROZEN | Marks::INDEXED)
        && inst.modifiers().is_empty()
        && inst.operands.iter().all(is_plain)
}

/// Whether it is a scalar instruction that only computes ordinary registers from registers and
/// constants, so that nothing but those values can tell whether it ran.
pub fn is_pure(inst: &Inst, target: Target) -> bool {
    inst.class() == Class::Scalar && has_ordinary_results(inst, target) && has_plain_operands(inst)
}

/// Whether it writes none of the scalar units that the hardware or a trap handler reads unasked.
pub fn has_ordinary_results(inst: &Inst, target: Target) -> bool {
    let ordinary = target.sgprs() | UnitSet::VCC | UnitSet::M0 | UnitSet::EXEC | UnitSet::SCC;
    ordinary.covers(inst.writes)
}

/// Runs a pure instruction on the contents that `read` gives. `None` if its meaning is not known.
pub fn execute(terms: &mut Terms, inst: &Inst, read: impl Fn(Unit) -> Term) -> Option<Results> {
    execute_for(terms, inst, true, read)
}

/// The same, but unless `wants_scc`, SCC may be left out.
pub fn execute_for(
    terms: &mut Terms,
    inst: &Inst,
    wants_scc: bool,
    read: impl Fn(Unit) -> Term,
) -> Option<Results> {
    let Meaning { operation, wide } = inst.op.meaning?;
    let mut sources = inst.operands.iter().filter(|operand| operand.is_read());
    let a = terms.pair(sources.next()?.value, &read);
    let writes_exec = matches!(operation, Operation::SaveExec(_) | Operation::WriteExec(_));
    let b = match sources.next() {
        _ if writes_exec && wide => [read(Unit::EXEC_LO), read(Unit::EXEC_HI)],
        _ if writes_exec => [read(Unit::EXEC_LO), Term::ZERO],
        Some(operand) => terms.pair(operand.value, &read),
        None => [Term::ZERO; 2],
    };
    let scc = if inst.reads.contains(Unit::SCC) { read(Unit::SCC) } else { Term::ZERO };
    let mut alu = Alu { terms, wide };
    let Computed { value, flag } = alu.scalar(operation, a, b, scc)?;

    let mut results = Results::new();
    let destination = inst.operands.iter().find(|operand| operand.is_written());
    if let Some(reg) = destination.and_then(Operand::reg) {
        // The manuals do not say which write wins.
        if writes_exec && reg.set().intersects(UnitSet::EXEC) {
            return None;
        }
        let saves_exec = matches!(operation, Operation::SaveExec(_));
        results.extend(reg.units().zip(if saves_exec { b } else { value }));
    }
    if writes_exec {
        results.extend(UnitSet::EXEC.iter().zip(value).take(if wide { 2 } else { 1 }));
    }
    if inst.writes.contains(Unit::SCC) && (wants_scc || flag.is_some()) {
        results.push((Unit::SCC, flag.unwrap_or_else(|| alu.nonzero(value))));
    }
    Some(results)
}

/// Runs a pure instruction that has no formula, such as float arithmetic, as an unknown function of
/// its inputs and the float mode.
pub fn execute_opaque(
    terms: &mut Terms,
    inst: &Inst,
    target: Target,
    mode: Term,
    read: impl Fn(Unit) -> Term,
) -> Results {
    let (implicit_reads, implicit_writes) = inst.implicit(target);
    let mut arguments: SmallVec<[Term; 6]> = implicit_reads.iter().map(&read).collect();
    for operand in inst.operands.iter().filter(|operand| operand.is_read()) {
        arguments.extend(terms.pair(operand.value, &read));
    }
    let family = terms.constant(inst.op.family);
    let function = terms.apply(mode, family);
    let call = terms.call(function, &arguments);
    let written = inst.operands.iter().filter(|operand| operand.is_written());
    let named = written.filter_map(Operand::reg).flat_map(|reg| reg.units());
    let mut results = Results::new();
    for (index, unit) in (0..).zip(implicit_writes.iter().chain(named)) {
        let word = terms.result_of(call, index);
        results.push((unit, terms.fit(unit, word)));
    }
    results
}

/// Runs an instruction that [`Inst::computes_by_lane`]. For a vector register, `read` gives, and
/// the results have, only what the active lanes hold.
pub fn execute_in_lane(
    terms: &mut Terms,
    inst: &Inst,
    target: Target,
    wave: Wave,
    read: impl FnMut(&mut Terms, Unit) -> Term,
) -> Results {
    let mut lane = InLane { terms, inst, target, exec: wave.exec, read };
    let mut results = Results::new();
    for issue in inst.issues() {
        match lane.by_formula(issue) {
            Some(computed) => lane.deliver(issue, &computed.value, computed.flag, &mut results),
            None => lane.by_unknown_function(issue, wave.mode, &mut results),
        }
    }
    results
}

/// One active lane of a vector instruction.
struct InLane<'a, Read> {
    terms: &'a mut Terms,
    inst: &'a Inst,
    target: Target,
    exec: LaneSet,
    read: Read,
}

impl<Read: FnMut(&mut Terms, Unit) -> Term> InLane<'_, Read> {
    fn by_formula(&mut self, issue: Issue) -> Option<Computed> {
        if let Some(sources) = self.inst.packed_move_sources() {
            return Some(Computed { value: sources.map(|word| self.pair(word)[0]), flag: None });
        }
        let Meaning { operation: Operation::Lanes(operation), wide } = issue.op.meaning? else {
            return None;
        };
        // SDWA and the modifiers pick parts, flip signs or saturate.
        let is_bare = issue.op.format != Format::Sdwa && self.inst.modifiers().is_empty();
        if !is_bare || !issue.operands.iter().all(is_plain) {
            return None;
        }
        let mut sources: SmallVec<[Pair; 3]> = SmallVec::new();
        for operand in issue.operands.iter().filter(|operand| operand.is_read()) {
            sources.push(match operand.ty {
                Type::Mask => [self.own_bit(operand.value), Term::ZERO],
                _ => self.pair(operand.value),
            });
        }
        sources.extend(self.implicit_mask(issue).map(|bit| [bit, Term::ZERO]));
        let wants_flag = self.masks_written(issue).next().is_some();
        Alu { terms: self.terms, wide }.in_lane(operation, &sources, wants_flag)
    }

    fn by_unknown_function(&mut self, issue: Issue, mode: Term, results: &mut Results) {
        let LaneUse::Computes(function) = issue.op.lane_use else {
            unreachable!("{} does not compute lane by lane", issue.op.name)
        };
        let mut arguments: SmallVec<[Term; 4]> = SmallVec::new();
        for operand in issue.operands.iter().filter(|operand| operand.is_read()) {
            arguments.push(self.argument(operand));
        }
        arguments.extend(self.implicit_mask(issue));
        let name = self.name_of(issue, function, mode, &mut arguments);
        let call = self.terms.call(name, &arguments);

        let written = issue.operands.iter().filter(|operand| operand.is_written());
        let vectors = written.filter_map(Operand::reg).filter(|reg| !reg.is_scalar());
        let count: u32 = vectors.map(|reg| u32::from(reg.count)).sum();
        let words: SmallVec<[Term; 2]> =
            (0..count).map(|index| self.terms.result_of(call, index)).collect();
        let mut flag = None;
        if self.masks_written(issue).next().is_some() {
            let word = self.terms.result_of(call, count);
            flag = Some(self.terms.op2(And, word, Term::ONE));
        }
        self.deliver(issue, &words, flag, results);
    }

    /// One term for all that decides the function, with the arguments put in its order.
    fn name_of(
        &mut self,
        issue: Issue,
        function: LaneFunction,
        mode: Term,
        arguments: &mut [Term],
    ) -> Term {
        let modifiers = self.inst.modifiers();
        // The encoding decides what becomes of the other half of a register, and how a doubtful
        // constant is read. Modifiers such as `op_sel` go by the places of the operands.
        let goes_by_encoding = |operand: &Operand| {
            operand.ty == Type::Narrow
                || matches!(operand.value, Value::Text(_))
                || operand.is_written()
                    && (operand.is_read() || !operand.mods.is_empty())
                    && function.order != SourceOrder::TiedLast
        };
        if !modifiers.is_empty()
            || issue.op.format == Format::Sdwa
            || issue.operands.iter().any(goes_by_encoding)
        {
            let result_mods = issue.operands.first().map_or(0, |result| result.mods.bits());
            let form = u32::from_le_bytes([issue.op.format as u8, result_mods, 0, 0]);
            let [family, form] = [issue.op.family, form].map(|it| self.terms.constant(it));
            let modifiers = self.terms.symbol(modifiers);
            return self.terms.call(modifiers, &[mode, family, form]);
        }
        match function.order {
            SourceOrder::AsWritten => {}
            SourceOrder::TiedLast => arguments.rotate_left(1),
            SourceOrder::Reversed => arguments.swap(0, 1),
        }
        if function.commutes {
            arguments[..2].sort_unstable();
        }
        let id = self.terms.constant(function.id);
        self.terms.apply(mode, id)
    }

    /// One term for all that a source gives to an unknown function.
    fn argument(&mut self, operand: &Operand) -> Term {
        let value = match operand.value {
            _ if operand.ty == Type::Mask => self.own_bit(operand.value),
            Value::Text(index) => self.terms.symbol(self.inst.text(index)),
            Value::Reg(reg) if reg.count == 1 => (self.read)(self.terms, reg.first),
            Value::Reg(reg) if reg.count > 2 || operand.ty == Type::Narrow => {
                // On some processors a packed pair is not read from SGPRs as it is from VGPRs.
                let file = if reg.is_scalar() { Term::ONE } else { Term::ZERO };
                let words: SmallVec<[Term; 4]> =
                    reg.units().map(|unit| (self.read)(self.terms, unit)).collect();
                self.terms.call(file, &words)
            }
            value if matches!(operand.ty, Type::B32 | Type::Field) => self.pair(value)[0],
            value => {
                let words = self.pair(value);
                self.terms.call(Term::ZERO, &words)
            }
        };
        if operand.mods.is_empty() {
            return value;
        }
        let mods = self.terms.constant(operand.mods.bits().into());
        self.terms.apply(mods, value)
    }

    /// Gives `words` to the vector results in order, and `flag` to each mask that is written.
    fn deliver(&mut self, issue: Issue, words: &[Term], flag: Option<Term>, results: &mut Results) {
        let written = issue.operands.iter().filter(|operand| operand.is_written());
        let vectors = written.filter_map(Operand::reg).filter(|reg| !reg.is_scalar());
        results.extend(vectors.flat_map(|reg| reg.units()).zip(words.iter().copied()));
        for first in self.masks_written(issue) {
            let flag = flag.expect("an operation that writes a mask has a flag");
            for (offset, &half) in (0..).zip(Half::all(self.target)) {
                results.push((Unit(first.0 + offset), self.terms.ballot(flag, self.exec, half)));
            }
        }
    }

    /// The first unit of each mask that it writes, named or not.
    fn masks_written<'i>(&self, issue: Issue<'i>) -> impl Iterator<Item = Unit> + use<'i, Read> {
        let written = issue.operands.iter().filter(|operand| operand.is_written());
        let named = written.filter_map(Operand::reg).filter(|reg| reg.is_scalar());
        let implicit = [Unit::VCC_LO, Unit::EXEC_LO].into_iter();
        named.map(|reg| reg.first).chain(implicit.filter(|&unit| issue.op.writes.contains(unit)))
    }

    /// The lane's bit of a `vcc` that has no operand, as in `v_div_fmas_f32`.
    fn implicit_mask(&mut self, issue: Issue) -> Option<Term> {
        if !issue.op.reads.contains(Unit::VCC_LO) {
            return None;
        }
        Some(self.own_bit(Value::Reg(self.target.vcc())))
    }

    fn own_bit(&mut self, mask: Value) -> Term {
        let mask = self.pair(mask);
        self.terms.lane_bit(mask, self.exec, self.target)
    }

    fn pair(&mut self, value: Value) -> Pair {
        match value {
            Value::Reg(reg) => {
                let low = (self.read)(self.terms, reg.first);
                let has_high = reg.count > 1;
                let words =
                    [low, if has_high { (self.read)(self.terms, reg.unit(1)) } else { Term::ZERO }];
                if reg.is_scalar() {
                    words.into_iter().for_each(|word| self.terms.note_scalar(word));
                }
                words
            }
            value => self.terms.pair(value, |_| Term::ZERO),
        }
    }
}

impl Terms {
    /// The two words of an operand.
    pub fn pair(&mut self, value: Value, read: impl Fn(Unit) -> Term) -> Pair {
        match value {
            Value::Reg(reg) if reg.count > 1 => [read(reg.first), read(reg.unit(1))],
            Value::Reg(reg) => [read(reg.first), Term::ZERO],
            Value::Const(words) => words.map(|word| self.constant(word)),
            _ => [Term::ZERO; 2],
        }
    }

    /// The result of an unknown function. The third argument of `Opaque` tells its uses apart.
    pub fn apply(&mut self, function: Term, argument: Term) -> Term {
        self.op(Opaque, [function, argument, Term::ONES])
    }

    /// The same for any number of arguments, which is fixed for each function.
    fn call(&mut self, function: Term, arguments: &[Term]) -> Term {
        arguments.chunks(2).fold(function, |call, two| {
            self.op(Opaque, [two[0], two.get(1).copied().unwrap_or(Term::ZERO), call])
        })
    }

    /// One of the words that a call gives.
    fn result_of(&mut self, call: Term, index: u32) -> Term {
        if index == 0 {
            return call;
        }
        let index = self.constant(index);
        self.apply(call, index)
    }

    /// As much of a value as the unit holds.
    pub fn fit(&mut self, unit: Unit, value: Term) -> Term {
        if unit == Unit::SCC { self.op2(And, value, Term::ONE) } else { value }
    }
}
