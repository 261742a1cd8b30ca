//! Gives a sum's new code its registers.
//!
//! A result goes where it was if that register is free by then. Otherwise its readers are given the
//! new register, or if they cannot be, a move takes the place of the instruction that made it.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::chains::{Arg, Kind, Program, VirtualId};
use super::place::{Output, Site};
use crate::edit::Change;
use crate::isa::{Class, Generation, Inst, Reg, Unit, UnitSet, Value};

struct Allocator<'a> {
    site: &'a Site<'a>,
    program: &'a Program,
    /// The units that the new code may write, the best first.
    pool: Vec<Unit>,
    /// By unit, the last op that reads what it holds now.
    taken: FxHashMap<Unit, usize>,
    /// By unit, the first instruction after the new code that stays and writes it.
    overwritten: FxHashMap<Unit, usize>,
    /// The units that results would like, each with the op that makes that result.
    wishes: FxHashMap<Unit, usize>,
    regs: Vec<Option<Reg>>,
}

pub fn assign(site: &Site, program: &Program) -> Option<Vec<Change>> {
    let target = site.trace.view.target;
    let mut last_read = vec![0; program.virtuals.len()];
    let mut made_by = last_read.clone();
    for (index, op) in program.ops.iter().enumerate() {
        op.results.iter().for_each(|id| (made_by[id.0], last_read[id.0]) = (index, index));
        for arg in &op.args {
            if let Arg::Virtual(id) = arg {
                last_read[id.0] = index;
            }
        }
    }
    let (mut taken, mut wishes) = (FxHashMap::default(), FxHashMap::default());
    for output in &site.outputs {
        let (id, _) = program.words[output.column]?;
        last_read[id.0] = usize::MAX;
        wishes.entry(site.trace.def(output.def).unit).or_insert(made_by[id.0]);
    }
    let safe = safe_vectors(site);
    for (input, &last) in program.virtuals.iter().zip(&last_read) {
        for unit in input.home.into_iter().flat_map(Reg::units) {
            (unit.is_scalar() || safe.contains(&(unit, false))).then_some(())?;
            taken.insert(unit, last);
        }
    }

    let regs = program.virtuals.iter().map(|value| value.home).collect();
    let mut allocator = Allocator {
        site,
        program,
        pool: pool(site, &safe),
        taken,
        overwritten: overwritten(site),
        wishes,
        regs,
    };
    let mut changes = vec![];
    for (index, op) in program.ops.iter().enumerate() {
        allocator.taken.retain(|_, last| *last > index);
        for &id in &op.results {
            let reg = allocator.choose(id, last_read[id.0])?;
            allocator.taken.extend(reg.units().map(|unit| (unit, last_read[id.0])));
            allocator.regs[id.0] = Some(reg);
        }
        let args = op.results.iter().map(|&id| Arg::Virtual(id)).chain(op.args.iter().copied());
        let values = args.map(|arg| match arg {
            Arg::Virtual(id) => allocator.regs[id.0].map(Value::Reg),
            Arg::Constant(bits) => Some(Value::constant(bits)),
        });
        changes.push(Change::Insert(
            site.at,
            Inst::new(target, op.name, &values.collect::<Option<SmallVec<[_; 5]>>>()?)?,
        ));
    }
    changes.extend(allocator.deliver()?);
    Some(changes)
}

impl Allocator<'_> {
    fn choose(&self, id: VirtualId, last_read: usize) -> Option<Reg> {
        let (site, target) = (self.site, self.site.trace.view.target);
        let kind = self.program.virtuals[id.0].kind;
        let count = match kind {
            Kind::Pair => 2,
            Kind::Mask => target.mask_units(),
            _ => 1,
        };
        let is_free = |reg: &Reg| {
            target.can_name(*reg)
                && reg
                    .units()
                    .all(|unit| self.pool.contains(&unit) && !self.taken.contains_key(&unit))
        };
        let lasts = |reg: &Reg, until: usize| {
            reg.units().all(|unit| self.overwritten.get(&unit).is_none_or(|&at| at >= until))
        };
        let outputs = || {
            site.outputs.iter().filter_map(|output| {
                self.program.words[output.column]
                    .filter(|word| word.0 == id)
                    .map(|word| (output, word.1))
            })
        };

        let needed_until = |unit_of: &dyn Fn(usize) -> Unit| {
            let until = outputs().map(|(output, part)| match site.trace.def(output.def) {
                def if def.unit != unit_of(part) && self.can_redirect(output) => {
                    site.readers(output.def).next_back().map(|last| last.0)
                }
                def => def.at,
            });
            until.max().flatten().unwrap_or(0)
        };
        let own = outputs()
            .filter_map(|(output, part)| site.trace.def(output.def).unit.0.checked_sub(part as u16))
            .map(|first| Reg::new(Unit(first), count));
        let leaves_room = |reg: &Reg| {
            reg.units()
                .all(|unit| self.wishes.get(&unit).is_none_or(|&wanted_at| last_read <= wanted_at))
        };
        let others = self.pool.iter().map(|&unit| Reg::new(unit, count)).filter(|reg| {
            (kind == Kind::Vector) != reg.is_scalar()
                && !reg.set().intersects(UnitSet::VCC)
                && leaves_room(reg)
        });
        let vcc = (kind == Kind::Mask).then_some(target.vcc());
        own.chain(vcc)
            .chain(others)
            .find(|reg| is_free(reg) && lasts(reg, needed_until(&|part| reg.unit(part))))
    }

    /// Whether all its readers can take another register.
    fn can_redirect(&self, output: &Output) -> bool {
        let site = self.site;
        let is_single = |at: usize, index: usize| {
            site.trace.view.insts[at].operands[index].reg().is_some_and(|reg| reg.count == 1)
        };
        !site.trace.def(output.def).escapes
            && site.readers(output.def).all(|(at, operand)| {
                at < site.ceiling && operand.is_some_and(|index| is_single(at, index))
            })
    }

    /// The changes that bring each result to its readers.
    fn deliver(&self) -> Option<Vec<Change>> {
        let (site, view) = (self.site, self.site.trace.view);
        let mut changes = vec![];
        let mut readers: IndexMap<usize, SmallVec<[(usize, Value); 2]>, FxBuildHasher> =
            IndexMap::default();
        for output in &site.outputs {
            let (def, (id, part)) =
                (site.trace.def(output.def), self.program.words[output.column]?);
            let unit = self.regs[id.0]?.unit(part);
            let from = Value::Reg(Reg::single(unit));
            if unit == def.unit {
                continue;
            }
            if self.can_redirect(output) {
                site.readers(output.def).for_each(|(at, operand)| {
                    readers.entry(at).or_default().extend(operand.map(|index| (index, from)))
                });
            } else {
                let name = if unit.is_scalar() { "s_mov_b32" } else { "v_mov_b32" };
                changes.push(Change::Insert(
                    def.at?.max(site.at),
                    Inst::new(view.target, name, &[Value::Reg(Reg::single(def.unit)), from])?,
                ));
            }
        }
        for (at, operands) in readers {
            changes.push(Change::Replace(at, view.insts[at].with(view.target, &operands)?));
        }
        Some(changes)
    }
}

fn pool(site: &Site, safe: &FxHashSet<(Unit, bool)>) -> Vec<Unit> {
    let view = site.trace.view;
    let scalars = (view.writable & (view.target.sgprs() | UnitSet::VCC)) - view.reserved(site.at);
    let vectors = safe.iter().filter(|access| access.1).map(|access| access.0);
    let mut pool: Vec<Unit> =
        scalars.iter().chain(vectors).filter(|&unit| !site.is_needed(unit, site.at)).collect();
    // On gfx12, a register whose pair a vector instruction has read needs a wait after each write.
    let costly = if view.target.generation == Generation::Gfx12 {
        view.read_by_vectors(site.at)
    } else {
        UnitSet::EMPTY
    };
    pool.sort_unstable_by_key(|&unit| {
        (costly.contains(unit) || costly.contains(Unit(unit.0 ^ 1)), unit)
    });
    pool
}

fn overwritten(site: &Site) -> FxHashMap<Unit, usize> {
    let trace = site.trace;
    let ends = site.outputs.iter().flat_map(|output| {
        site.readers(output.def).map(|reader| reader.0).chain(trace.def(output.def).at)
    });
    let end = ends.filter(|&at| at < site.ceiling).max().unwrap_or(site.at);
    let staying = (site.at..end).rev().filter(|at| !site.dead.contains(at));
    let units = |at: usize| {
        let unnamed = trace.view.contract.may_write(trace.view.insts[at]).iter();
        trace
            .step(at)
            .outputs()
            .map(|id| trace.def(id).unit)
            .chain(unnamed)
            .map(move |unit| (unit, at))
    };
    staying.flat_map(units).collect()
}

/// The vector registers that no memory instruction holds at the new code's place, each as safe to
/// write or only to read. We know that only from the old code's having done so, since the last
/// memory instruction that named the register and before the next wait.
fn safe_vectors(site: &Site) -> FxHashSet<(Unit, bool)> {
    let (trace, mut safe) = (site.trace, FxHashSet::default());
    let start = site.dead.first().map_or(site.at, |&first| first.min(site.at));
    let end = site.dead.last().map_or(site.at, |&last| last + 1);
    for at in (start..end).filter(|_| trace.follows_vectors()) {
        let inst = trace.view.insts[at];
        let is_memory = matches!(inst.class(), Class::Effect | Class::Wait | Class::Clause);
        if is_memory && at >= site.at {
            break;
        }
        for operand in &inst.operands {
            for unit in
                operand.reg().into_iter().filter(|reg| !reg.is_scalar()).flat_map(Reg::units)
            {
                if is_memory {
                    safe.remove(&(unit, true));
                    safe.remove(&(unit, !operand.is_written()));
                } else {
                    safe.extend([(unit, false), (unit, operand.is_written())]);
                }
            }
        }
    }
    safe
}
