//! Makes the instruction for an operation, after the moves that bring its sources into place.

use smallvec::SmallVec;

use super::{MOVE, NUDGE, RegisterFile, extends_a_word};
use crate::algebra::Term;
use crate::isa::{Inst, Meaning, Operation, Reg, Unit, UnitSet, Value};
use crate::passes::sums::wide_sums::operation::{Form, Tuple, VirtualInst};

type Operands = SmallVec<[Value; 3]>;

impl RegisterFile<'_, '_> {
    /// Brings the words of a tuple into consecutive vector registers, or a mask's into scalar ones.
    fn gather(&mut self, tuple: &Tuple) -> Option<Reg> {
        let cost = |reg: Reg| {
            let mut total = 0;
            for (unit, &word) in reg.units().zip(&tuple.words) {
                if self.homes(word).all(|home| home != unit) {
                    // The other word of the pair may be about to be copied from there.
                    let is_source = self
                        .content(unit)
                        .is_some_and(|it| tuple.words.contains(&it) && !self.is_constant(it));
                    let is_claimed =
                        self.claimant(unit).is_some_and(|by| !tuple.words.contains(&by));
                    total += MOVE + self.price(unit).filter(|_| !is_source)?;
                    total += if is_claimed { MOVE } else { 0 };
                    total += if self.next_event(unit).is_some() { NUDGE } else { 0 };
                    // A new zero may serve again, and a copy does not.
                    total += if word == Term::ZERO { 0 } else { 2 * NUDGE };
                }
            }
            Some((total, reg))
        };
        let (_, reg) = self.registers_for(tuple).into_iter().filter_map(cost).min()?;
        for (unit, &word) in reg.units().zip(&tuple.words) {
            if self.homes(word).all(|home| home != unit) {
                self.copy(word, unit)?;
            }
        }
        Some(reg)
    }

    /// An SGPR for a constant, if one is free that the masks can spare.
    fn sgpr_for_constant(&self) -> Option<Unit> {
        let is_lasting = |unit| self.price(unit) == Some(0) && self.next_event(unit).is_none();
        let is_for_masks = |unit| {
            let holds_data =
                self.content(unit).is_some_and(|it| self.is_constant(it) && self.is_needed(it));
            !holds_data && self.task.anchors.last().is_some_and(|end| !end.reads.contains(&unit))
        };
        let masks: Vec<Reg> =
            self.masks.iter().copied().filter(|reg| reg.units().all(is_for_masks)).collect();
        let mut free = (self.scalars - UnitSet::VCC).iter().filter(|&unit| is_lasting(unit));
        let unpaired = free.clone().find(|&unit| masks.iter().all(|reg| !reg.set().contains(unit)));
        unpaired.or_else(|| free.next().filter(|_| masks.len() > self.masks_wanted))
    }

    /// The ways in which a source can be named without a move, the best first.
    fn spellings(&self, tuple: &Tuple) -> Operands {
        let count = tuple.words.len() as u8;
        let holds = |reg: &Reg| {
            (reg.is_scalar() || !tuple.is_mask)
                && self.target.can_name(*reg)
                && reg
                    .units()
                    .zip(&tuple.words)
                    .all(|(unit, &it)| self.homes(it).any(|home| home == unit))
        };
        let regs = self.homes(tuple.words[0]).map(|unit| Reg::new(unit, count)).filter(holds);
        let (scalars, vectors): (SmallVec<[Reg; 2]>, SmallVec<[Reg; 2]>) =
            regs.partition(|it| it.is_scalar());
        let regs = vectors.first().into_iter().chain(scalars.first()).map(|&reg| Value::Reg(reg));
        let constant = self.editor.terms.constant_operand(&tuple.words);
        constant.into_iter().chain(regs).collect()
    }

    /// The instruction for an operation with these operands, the shortest if there are several.
    fn build(&self, operation: &VirtualInst, results: &[Value], sources: &[Value]) -> Option<Inst> {
        let meaning = match operation.form {
            Form::Computing(meaning) => meaning,
            Form::Like(id) => {
                let old = self.editor.ssa.inst(id);
                let named =
                    || (0..old.operands.len()).filter(|&it| old.operands[it].reg().is_some());
                let written = named().filter(|&index| old.operands[index].is_written());
                let read = named().filter(|&index| old.operands[index].is_read());
                let changes =
                    written.zip(results.iter().copied()).chain(read.zip(sources.iter().copied()));
                return old.with(self.target, &changes.collect::<SmallVec<[_; 5]>>());
            }
        };
        let mut values: SmallVec<[Value; 5]> = results.iter().chain(sources).copied().collect();
        let plain = Inst::computing(self.target, meaning, &values);
        let (Operation::Lanes(lanes), true) = (meaning.operation, sources.len() > 1) else {
            return plain;
        };
        let Some(swapped) = lanes.swapped() else { return plain };
        values.swap(results.len(), results.len() + 1);
        let meaning = Meaning { operation: Operation::Lanes(swapped), ..meaning };
        plain
            .into_iter()
            .chain(Inst::computing(self.target, meaning, &values))
            .min_by_key(|it| it.size)
    }

    /// Operands for the sources of an operation that are legal together, after any moves.
    fn sources(&mut self, operation: &VirtualInst) -> Option<Operands> {
        // Results that overlap nothing, to ask with.
        let example = |tuple: &Tuple| match tuple.is_mask {
            true => Value::Reg(self.target.vcc()),
            false => Value::Reg(Reg::new(Unit(Unit::V0.0 + 254), tuple.words.len() as u8)),
        };
        let results: SmallVec<[Value; 2]> = operation.results.iter().map(example).collect();
        let mut options = SmallVec::<[Operands; 3]>::new();
        for source in &operation.sources {
            if self.spellings(source).is_empty() {
                self.gather(source)?;
            }
            options.push(self.spellings(source));
            self.lock(&options[options.len() - 1]);
        }
        loop {
            let legal = combinations(&options).filter_map(|sources| {
                Some((self.build(operation, &results, &sources)?.size, sources))
            });
            if let Some((_, sources)) = legal.min_by_key(|&(size, _)| size) {
                return Some(sources);
            }
            // An instruction has room for few scalars and literals, and on some processors for none
            // of the latter. An inline constant takes no room, so it is the last to be moved.
            let is_vector = |value: &Value| value.reg().is_some_and(|reg| !reg.is_scalar());
            let movable = (0..options.len()).filter(|&index| {
                !operation.sources[index].is_mask && !options[index].iter().any(is_vector)
            });
            let index = movable.min_by_key(|&index| options[index][0].is_inline_integer())?;
            let source = &operation.sources[index];
            let is_reused = options[index].len() == 1 && self.futures[&source.words[0]].reads > 1;
            match (&source.words[..], self.sgpr_for_constant()) {
                (&[word], Some(unit)) if self.is_constant(word) && is_reused => {
                    self.copy(word, unit)?
                }
                _ => drop(self.gather(source)?),
            }
            options[index] = self.spellings(source);
            self.lock(&options[index]);
        }
    }

    fn is_unread_mask(&self, result: &Tuple) -> bool {
        let first = result.words[0];
        result.is_mask && (!self.is_needed(first) || self.is_constant(first))
    }

    fn lock(&mut self, values: &[Value]) {
        self.locked.extend(values.iter().filter_map(|value| value.reg()).flat_map(Reg::units));
    }

    /// The instruction for an operation, after the moves that it needs.
    pub fn issue(&mut self, index: usize) -> Option<Vec<Inst>> {
        let operation = &self.task.operations[index];
        let sources = self.sources(operation)?;
        self.locked.clear();
        operation.read().for_each(|word| self.futures.entry(word).or_default().reads -= 1);
        self.operations_left -= 1;
        self.zeros_wanted -= operation.sources.iter().filter(|&it| extends_a_word(it)).count();

        let places = |tuple: &Tuple| {
            let is_unread = self.is_unread_mask(tuple);
            let mut places: Operands = self.places_for(tuple).into_iter().map(Value::Reg).collect();
            if is_unread && self.target.can_drop_masks() {
                // `vcc` may still be shorter.
                places.retain(|place| *place == Value::Reg(self.target.vcc()));
                places.insert(0, Value::Null);
            } else if tuple.is_mask {
                places.truncate(if is_unread { 2 } else { 1 });
            }
            places
        };
        let options: SmallVec<[Operands; 3]> = operation.results.iter().map(places).collect();
        let (first, rest) = options.split_first()?;
        // Some operations have a form that writes no carry, and then they take none.
        let may_lack_mask = operation.results.last().is_some_and(|it| self.is_unread_mask(it))
            && matches!(operation.form, Form::Computing(_))
            && !operation.sources.iter().any(|source| source.is_mask);
        let (inst, results) = first.iter().find_map(|&place| {
            let alone = Operands::from_slice(&[place]);
            let mut options: SmallVec<[Operands; 3]> = rest.into();
            options.insert(0, alone.clone());
            let maskless = (may_lack_mask && !rest.is_empty()).then_some(alone);
            let all = maskless.into_iter().chain(combinations(&options));
            let legal = all.filter_map(|it| Some((self.build(operation, &it, &sources)?, it)));
            legal.min_by_key(|(inst, _)| inst.size)
        })?;
        for (value, tuple) in results.into_iter().zip(&operation.results) {
            for (unit, &word) in value.reg().into_iter().flat_map(Reg::units).zip(&tuple.words) {
                self.set(unit, Some(word));
                self.claims[unit.index()] = None;
                let pair = self.futures[&word].pair.filter(|_| !self.is_constant(word));
                let beside = pair.and_then(|pair| self.neighbour(unit, word, pair));
                if let Some(claim) = beside.and_then(|it| self.claims.get_mut(it.index())) {
                    *claim = Some(word);
                }
            }
        }
        self.made.push(inst);
        Some(std::mem::take(&mut self.made))
    }
}

/// Each way to take one value from each list.
fn combinations(options: &[Operands]) -> impl Iterator<Item = Operands> {
    (0..options.iter().map(SmallVec::len).product()).map(move |mut number: usize| {
        let pick = |list: &Operands| {
            let value = list[number % list.len()];
            number /= list.len();
            value
        };
        options.iter().map(pick).collect()
    })
}
