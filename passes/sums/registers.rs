//! Gives a sum's new code its registers.
//!
//! A result goes where it was if that register is free by then. Otherwise its readers are given the
//! new register, or if they cannot be, a move takes the place of the instruction that made it.

use std::cell::OnceCell;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::program::{Action, Argument, Part, Program, Storage, VirtualId};
use super::site::{Output, Site};
use crate::cfg::{InstId, Place, Position};
use crate::edit::{Change, Editor};
use crate::ir::{Span, Ssa};
use crate::isa::{Class, Inst, Reg, RegSet, Unit, UnitSet, Value};

/// The "last step" of a result that the code after the program reads.
const FOR_GOOD: usize = usize::MAX;

/// By pair of SGPRs: where a vector instruction first reads it. On some processors each later write
/// of the pair needs a wait.
#[derive(Default)]
pub struct SlowSgprs(OnceCell<FxHashMap<u16, Position>>);

impl SlowSgprs {
    fn includes(&self, ssa: &Ssa, unit: Unit, position: Position) -> bool {
        if !ssa.target.slows_sgprs_that_vectors_read() {
            return false;
        }
        let first_reads = self.0.get_or_init(|| {
            let mut first_reads = FxHashMap::default();
            for id in ssa.code.ids().filter(|&id| ssa.inst(id).class() == Class::Vector) {
                for unit in ssa.inst(id).reads.iter() {
                    first_reads.entry(unit.0 / 2).or_insert(ssa.code.position(id));
                }
            }
            first_reads
        });
        first_reads.get(&(unit.0 / 2)).is_some_and(|&first| first < position)
    }
}

struct Allocator<'s, 'a> {
    editor: &'s Editor<'a>,
    site: &'s Site<'s>,
    program: &'s Program,
    /// The units that the new code may write, the best first.
    pool: Vec<Unit>,
    /// Those of them that hold nothing now.
    free: RegSet,
    /// The units that results would like, each with the step that makes that result.
    wishes: FxHashMap<Unit, usize>,
    /// By virtual register.
    regs: Vec<Option<Reg>>,
    last_steps: Vec<usize>,
}

/// The insertions and rewrites that put a program at a site.
pub fn assign(
    editor: &Editor,
    site: &Site,
    program: &Program,
    slow_sgprs: &SlowSgprs,
) -> Option<Vec<Change>> {
    let mut pool = pool(editor, site, program);
    pool.sort_by_key(|&unit| slow_sgprs.includes(&editor.ssa, unit, site.position));
    let mut allocator = Allocator::new(editor, site, program, pool)?;
    let mut changes = Vec::new();
    for index in 0..program.steps.len() {
        changes.push(Change::Insert(site.place(), allocator.add_step(index)?));
    }
    changes.extend(allocator.deliver()?);
    Some(changes)
}

/// The units that nothing but the web needs at the site.
fn pool(editor: &Editor, site: &Site, program: &Program) -> Vec<Unit> {
    let reserved = editor.reserved(site.place());
    let ssa = &editor.ssa;
    let scalars = editor.spare_sgprs() | ssa.tracked.writable & UnitSet::VCC;
    let mut pool: Vec<Unit> = scalars.iter().collect();
    if program.virtuals.iter().any(|it| it.storage == Storage::Vector) {
        pool.extend(editor.spare_vgprs());
    }
    pool.retain(|&unit| {
        !reserved.results.contains(unit)
            && !reserved.sources.contains(unit)
            && site.is_free(editor, unit, Span::at(site.position))
    });
    pool
}

impl<'s, 'a> Allocator<'s, 'a> {
    fn new(
        editor: &'s Editor<'a>,
        site: &'s Site<'s>,
        program: &'s Program,
        pool: Vec<Unit>,
    ) -> Option<Self> {
        let mut last_steps = vec![0; program.virtuals.len()];
        let mut first_steps = last_steps.clone();
        for (index, step) in program.steps.iter().enumerate() {
            for id in &step.results {
                (first_steps[id.0], last_steps[id.0]) = (index, index);
            }
            for argument in &step.arguments {
                if let Argument::Virtual(id) = argument {
                    last_steps[id.0] = index;
                }
            }
        }
        let mut wishes = FxHashMap::default();
        for output in &site.outputs {
            let Part { whole, .. } = program.words[output.column]?;
            last_steps[whole.0] = FOR_GOOD;
            wishes.entry(editor.ssa.unit(output.value)).or_insert(first_steps[whole.0]);
        }
        let regs: Vec<Option<Reg>> = program.virtuals.iter().map(|it| it.home).collect();
        let mut free = RegSet::default();
        free.extend(pool.iter().copied());
        regs.iter().flatten().flat_map(|reg| reg.units()).for_each(|unit| free.remove(unit));
        Some(Allocator { editor, site, program, pool, free, wishes, regs, last_steps })
    }

    fn add_step(&mut self, index: usize) -> Option<Inst> {
        let step = &self.program.steps[index];
        let mut sources = SmallVec::<[Value; 3]>::new();
        for &argument in &step.arguments {
            sources.push(match argument {
                Argument::Constant(bits) => Value::constant(bits),
                Argument::Virtual(id) => {
                    self.release(id, index);
                    Value::Reg(self.regs[id.0]?)
                }
            });
        }
        let mut values = SmallVec::<[Value; 5]>::new();
        for &id in &step.results {
            let reg = self.choose(id)?;
            reg.units().for_each(|unit| self.free.remove(unit));
            self.regs[id.0] = Some(reg);
            values.push(Value::Reg(reg));
        }
        step.results.iter().for_each(|&id| self.release(id, index));
        values.extend(sources);
        let target = self.editor.ssa.target;
        match step.action {
            Action::Compute(meaning) => Inst::computing(target, meaning, &values),
            Action::ReadFirstLane => Inst::read_first_lane(target, &values),
        }
    }

    /// Frees a register if this step is the last to need it.
    fn release(&mut self, id: VirtualId, step: usize) {
        if self.last_steps[id.0] == step {
            let units = self.regs[id.0].into_iter().flat_map(Reg::units);
            self.free.extend(units.filter(|unit| self.pool.contains(unit)));
        }
    }

    fn choose(&self, id: VirtualId) -> Option<Reg> {
        let ssa = &self.editor.ssa;
        let storage = self.program.virtuals[id.0].storage;
        let count = storage.units(ssa.target);
        let own = self.outputs_in(id).filter_map(|(output, index)| {
            Some(Reg::new(Unit(ssa.unit(output.value).0.checked_sub(index as u16)?), count))
        });
        let vcc = (storage == Storage::Mask).then(|| ssa.target.vcc());
        let leaves_room =
            |unit| self.wishes.get(&unit).is_none_or(|&at| self.last_steps[id.0] <= at);
        let others = self.pool.iter().map(|&unit| Reg::new(unit, count)).filter(|reg| {
            reg.is_scalar() != (storage == Storage::Vector)
                && !reg.set().intersects(UnitSet::VCC)
                && reg.units().all(leaves_room)
        });
        own.chain(vcc).chain(others).find(|&reg| {
            reg.units().all(|unit| self.free.contains(unit))
                && ssa.target.can_name(reg)
                && self.outputs_in(id).all(|(output, index)| self.lasts(output, reg.unit(index)))
        })
    }

    /// The old results that a virtual register stands for, each with the index of its word there.
    fn outputs_in(&self, id: VirtualId) -> impl Iterator<Item = (&Output, usize)> {
        let outputs = if self.last_steps[id.0] == FOR_GOOD { &self.site.outputs[..] } else { &[] };
        outputs.iter().filter_map(move |output| {
            let part = self.program.words[output.column].filter(|part| part.whole == id)?;
            Some((output, part.index))
        })
    }

    /// Whether no code that stays writes `unit` before a result there has been delivered.
    fn lasts(&self, output: &Output, unit: Unit) -> bool {
        let (ssa, site) = (&self.editor.ssa, self.site);
        let delivered = if unit != ssa.unit(output.value) && self.can_redirect(output) {
            site.read_positions(ssa, output.value).max()
        } else {
            ssa.maker(output.value).map(|maker| ssa.code.position(maker))
        };
        let last = delivered.map_or(site.position, |position| position.max(site.position));
        site.is_free(self.editor, unit, Span { first: site.position, last })
    }

    /// Whether all its readers can take another register.
    fn can_redirect(&self, output: &Output) -> bool {
        let ssa = &self.editor.ssa;
        self.site.readers(ssa, output.value).all(|found| {
            found.operand().is_some_and(|(user, index)| {
                let operand = &ssa.inst(user).operands[index];
                self.site.stretch.contains(ssa, user)
                    && !operand.is_written()
                    && operand.reg().is_some_and(|reg| reg.count == 1)
            })
        })
    }

    /// The changes that bring each result to its readers.
    fn deliver(&self) -> Option<Vec<Change>> {
        let (ssa, site) = (&self.editor.ssa, self.site);
        let mut changes = Vec::new();
        let mut readers =
            IndexMap::<InstId, SmallVec<[(usize, Value); 2]>, FxBuildHasher>::default();
        for output in &site.outputs {
            let Part { whole, index } = self.program.words[output.column]?;
            let (from, to) = (self.regs[whole.0]?.unit(index), ssa.unit(output.value));
            let source = Value::Reg(Reg::single(from));
            if from == to {
                continue;
            }
            if self.can_redirect(output) {
                for (user, index) in site.readers(ssa, output.value).filter_map(|it| it.operand()) {
                    readers.entry(user).or_default().push((index, source));
                }
            } else {
                let maker = ssa.maker(output.value)?;
                let is_later = ssa.code.position(maker) > site.position;
                let place = if is_later { Place::Before(maker) } else { site.place() };
                changes
                    .push(Change::Insert(place, Inst::copy(ssa.target, Reg::single(to), source)?));
            }
        }
        for (user, operands) in readers {
            changes.push(Change::Rewrite(user, ssa.inst(user).with(ssa.target, &operands)?));
        }
        Some(changes)
    }
}
