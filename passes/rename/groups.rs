//! The values that can only change their registers together.

use petgraph::unionfind::UnionFind;

use crate::analysis::View;
use crate::ir::{Origin, Use, ValueId};
use crate::isa::{Class, Marks, UnitSet};

/// A group with more values than this stays where it is.
const MAX_MEMBERS: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GroupId(u32);

pub struct Groups {
    /// By value.
    group: Vec<GroupId>,
    /// By group: what a shift must be a multiple of, or 0 if the group is fixed.
    alignment: Vec<u8>,
    /// The values of the movable groups, by group.
    sorted: Vec<ValueId>,
}

/// The instruction and the operand that write a value, if an operand does.
pub fn written_operand(view: &View, value: ValueId) -> Option<(usize, usize)> {
    let (at, unit) = (view.graph.writer(value)?, view.graph.def(value).unit);
    let mut operands = view.insts[at].operands.iter();
    Some((
        at,
        operands.position(|operand| {
            operand.is_written() && operand.reg().is_some_and(|reg| reg.set().contains(unit))
        })?,
    ))
}

impl Groups {
    pub fn new(view: &View) -> Groups {
        let graph = &view.graph;
        let ordinary = view.target.sgprs() | UnitSet::VCC;
        let mut sets = UnionFind::<u32>::new(graph.len());
        let mut alignment = vec![1; graph.len()];
        for value in graph.values() {
            let def = graph.def(value);
            if !ordinary.contains(def.unit) {
                alignment[value.index()] = 0;
                continue;
            }
            let written = written_operand(view, value);
            let mut fixed =
                def.pinned || written.is_none() && !matches!(def.origin, Origin::Phi(_));
            let mut widest = 1;
            let mut named_by = |at: usize, index: usize, sets: &mut UnionFind<u32>| {
                let (inst, reg) = (
                    view.insts[at],
                    view.insts[at].operands[index].reg().expect("it names the value"),
                );
                widest = widest.max(reg.count);
                if reg.count > 1
                    || inst.operands[index].is_read() && inst.operands[index].is_written()
                {
                    let inputs = graph
                        .inputs(at)
                        .filter(|input| input.1 == Use::Operand(at as u32, index as u8))
                        .map(|input| input.0);
                    let results = graph.results(at).filter(|&result| {
                        inst.operands[index].is_written()
                            && reg.set().contains(graph.def(result).unit)
                    });
                    let first = inputs.chain(results).next().expect("the value is one of them");
                    sets.union(value.index() as u32, first.index() as u32);
                }
                inst.marks.contains(Marks::FROZEN)
                    || !inst.can_rename(index)
                    || matches!(inst.class(), Class::Call | Class::Jump)
            };
            for how in graph.uses(value) {
                match how {
                    Use::Operand(at, index) => {
                        fixed |= named_by(at as usize, index.into(), &mut sets)
                    }
                    Use::Implicit(_) => fixed = true,
                    Use::Merge(into) => drop(sets.union(value.index() as u32, into.index() as u32)),
                }
            }
            fixed |= written.is_some_and(|(at, index)| named_by(at, index, &mut sets));
            alignment[value.index()] = if fixed { 0 } else { widest.next_power_of_two().min(4) };
        }

        let group: Vec<_> = sets.into_labeling().into_iter().map(GroupId).collect();
        for (value, &GroupId(group)) in group.iter().enumerate() {
            let both = [alignment[group as usize], alignment[value]];
            alignment[group as usize] = if both.contains(&0) { 0 } else { both[0].max(both[1]) };
        }
        let mut sorted: Vec<_> = graph
            .values()
            .filter(|value| alignment[group[value.index()].0 as usize] != 0)
            .collect();
        sorted.sort_by_key(|value| group[value.index()].0);
        for members in sorted
            .chunk_by(|a, b| group[a.index()] == group[b.index()])
            .filter(|members| members.len() > MAX_MEMBERS)
        {
            alignment[group[members[0].index()].0 as usize] = 0;
        }
        Groups { group, alignment, sorted }
    }

    pub fn of(&self, value: ValueId) -> GroupId {
        self.group[value.index()]
    }

    pub fn is_movable(&self, group: GroupId) -> bool {
        self.alignment[group.0 as usize] != 0
    }

    pub fn can_shift(&self, group: GroupId, shift: i16) -> bool {
        shift.checked_rem(self.alignment[group.0 as usize].into()) == Some(0)
    }

    /// None for a group that is fixed.
    pub fn members(&self, group: GroupId) -> &[ValueId] {
        let start = self.sorted.partition_point(|&value| self.of(value).0 < group.0);
        let count = self.sorted[start..].partition_point(|&value| self.of(value) == group);
        &self.sorted[start..start + count]
    }
}
