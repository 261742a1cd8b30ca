//! Brings the values up to date with the pending edits of the code, if those preserve them.
//!
//! An edit is right if every read that stays still finds the term that it had. So the values that
//! an edit removes or overwrites lose their ranges, and each of their uses looks for its term
//! again. One that does not find it refuses the edit. No pass has to argue about registers.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::access::Overwrite;
use super::{Origin, Point, Role, Segment, Span, Ssa, Use, User, ValueId};
use crate::algebra::{Facts, Half, LaneSet, Term, Terms};
use crate::cfg::{CodeEdit, InstId};
use crate::isa::{Inst, LaneMove, Reg, Unit, Value};

/// A larger cycle of phis is not looked into, and counts as read.
const MAX_PHI_CYCLE: usize = 512;
/// A value with more uses than this keeps a range that is too long, until the next build.
const MAX_USES_TO_SHRINK: u32 = 32;
/// How many users of one value count as an edit's neighbours.
const MAX_NEIGHBOURS: usize = 8;

/// How much of a register a read depends on.
#[derive(Clone, Copy)]
enum Extent {
    Whole,
    /// The lanes that this `exec` enables.
    Active(LaneSet),
    /// The others.
    Inactive(LaneSet),
}

impl Extent {
    fn lanes(self, terms: &mut Terms) -> LaneSet {
        match self {
            Extent::Whole => LaneSet::ALL,
            Extent::Active(exec) => exec,
            Extent::Inactive(exec) => terms.complement(exec),
        }
    }
}

fn is_vector(value: Value) -> bool {
    value.reg().is_some_and(|reg| !reg.is_scalar())
}

/// A read that has yet to find its value.
#[derive(Clone, Copy)]
struct OpenRead {
    unit: Unit,
    user: User,
    role: Role,
    /// What it read before.
    term: Term,
    /// Its edge, if it stays in its register.
    edge: Option<Use>,
}

struct Update<'s, 'a> {
    ssa: &'s mut Ssa<'a>,
    terms: &'s mut Terms,
    open_reads: Vec<OpenRead>,
    /// The uses that were taken away.
    released: Vec<Use>,
    /// The values that have no range yet.
    unplaced: Vec<ValueId>,
    /// The instructions whose results are to be worked out.
    unevaluated: Vec<InstId>,
    /// Stands for their results until then.
    placeholder: Option<Term>,
    /// The rewritten multiply-adds with an idle read, and those that they feed.
    idle: Vec<InstId>,
}

/// What an update leaves to be tidied once the edits are final.
pub struct Updated {
    released: Vec<Use>,
}

impl<'a> Ssa<'a> {
    /// Updates the values for [`crate::cfg::Code::pending`]. `None` if some read would change.
    ///
    /// A replaced instruction is run on what its operands hold, unless it is one of `rewritten`,
    /// which is in order. Those do what they did, so their operands must hold what they held.
    /// Those in `rerun` have not changed, but are run again too.
    pub fn update(
        &mut self,
        terms: &mut Terms,
        rewritten: &[InstId],
        rerun: &[InstId],
    ) -> Option<Updated> {
        let edits = self.code.pending().to_vec();
        let reads = rewritten.iter().flat_map(|&id| self.graph.inputs(id));
        let idle = reads.filter_map(|found| self.idle_chain(found)).flatten().collect();
        let mut update = Update { idle, ..Update::new(self, terms) };
        for edit in edits {
            match edit {
                CodeEdit::Removed(id) => update.remove(id),
                CodeEdit::Replaced { id, old } if rewritten.binary_search(&id).is_ok() => {
                    update.rewrite(id, old)?;
                }
                CodeEdit::Replaced { id, .. } | CodeEdit::Inserted(id) => update.recompute(id),
            }
        }
        rerun.iter().for_each(|&id| update.recompute(id));
        update.place_values()?;
        update.evaluate_new_code()?;
        // A renamed value leaves its old phis behind, which would hide what their registers hold.
        update.prune_phis();
        update.close_reads()?;
        for &id in &update.idle {
            update.ssa.forget_upper_results(update.terms, id);
        }
        Some(Updated { released: update.released })
    }

    /// Makes the pending edits final, and gives the instructions that may now be open to more.
    pub fn commit(&mut self, terms: &mut Terms, Updated { released }: Updated) -> Vec<InstId> {
        let mut neighbours = Vec::new();
        for edit in self.code.pending() {
            neighbours.push(edit.id());
            for result in self.graph.results(edit.id()) {
                neighbours
                    .extend(self.graph.uses(result).take(MAX_NEIGHBOURS).filter_map(Use::inst));
            }
        }
        self.code.commit();

        let mut update = Update { released, ..Update::new(self, terms) };
        update.prune_phis();
        let mut released = std::mem::take(&mut update.released);
        update.ssa.commit_values();
        released.retain(|&gone| update.ssa.may_have_shrunk(gone));
        released.sort_unstable_by_key(|gone| gone.value);
        released.dedup_by_key(|gone| gone.value);
        for Use { value, .. } in released {
            update.shrink(value);
            neighbours.extend(update.ssa.maker(value));
            neighbours.extend(update.ssa.graph.uses(value).take(2).filter_map(Use::inst));
        }
        neighbours
    }

    /// Takes back the pending edits, and what an update did for them.
    pub fn roll_back(&mut self) {
        self.code.roll_back();
        self.graph.roll_back();
        self.ranges.roll_back();
    }

    fn commit_values(&mut self) {
        self.graph.commit();
        self.ranges.commit();
    }

    /// Whether the loss of a use may have shortened its value's range, and finding out is cheap.
    fn may_have_shrunk(&self, Use { value, user, role, .. }: Use) -> bool {
        let def = self.graph.def(value);
        let is_still_read = || self.graph.inputs_of(user).any(|input| input.value == value);
        if def.is_removed || def.use_count > MAX_USES_TO_SHRINK {
            return false;
        }
        if def.use_count <= 1 || !matches!(user, User::Inst(_)) {
            return true;
        }
        let Point { block, position } = self.use_point(user, role);
        let last = self.ranges.live_at(def.unit, position).map_or(position, |it| it.span.last);
        // In a loop, a range may reach the end of the block only for the sake of this very use.
        let is_read_later =
            last > position && (last < self.code.end(block) || self.loops.depth(block) == 0);
        !is_read_later && !is_still_read()
    }

    /// The lanes under which an instruction runs, if it reads `exec`.
    pub fn active_lanes(&self, terms: &mut Terms, id: InstId) -> Option<LaneSet> {
        let mut words = [Term::ZERO; 2];
        for (word, unit) in words.iter_mut().zip(self.target.exec().units()) {
            *word = self.term(self.input_in(id, unit)?);
        }
        Some(terms.mask_lanes(words, self.target))
    }
}

impl<'s, 'a> Update<'s, 'a> {
    fn new(ssa: &'s mut Ssa<'a>, terms: &'s mut Terms) -> Update<'s, 'a> {
        Update {
            ssa,
            terms,
            open_reads: Vec::new(),
            released: Vec::new(),
            unplaced: Vec::new(),
            unevaluated: Vec::new(),
            placeholder: None,
            idle: Vec::new(),
        }
    }

    fn remove(&mut self, id: InstId) {
        self.release_inputs(User::Inst(id));
        let results: SmallVec<[ValueId; 4]> = self.ssa.graph.results(id).collect();
        results.into_iter().for_each(|value| self.retire(value));
    }

    /// Starts afresh on an instruction. A result keeps its value if it stays in its register.
    fn recompute(&mut self, id: InstId) {
        self.release_inputs(User::Inst(id));
        let mut written = SmallVec::<[Unit; 4]>::new();
        let ssa = &*self.ssa;
        ssa.tracked.writes(ssa.contract, ssa.inst(id), |unit, _| written.push(unit));
        let results: SmallVec<[ValueId; 4]> = ssa.graph.results(id).collect();
        for value in results {
            match written.iter().position(|&unit| unit == self.ssa.unit(value)) {
                Some(place) => drop(written.swap_remove(place)),
                None => self.retire(value),
            }
        }
        for unit in written {
            let term = *self.placeholder.get_or_insert_with(|| self.terms.input(Facts::ANY));
            self.unplaced.push(self.ssa.graph.add_value(unit, Origin::Result(id), term));
        }
        self.unevaluated.push(id);
    }

    /// Carries the terms over from the operands that an instruction had to those that it has.
    fn rewrite(&mut self, id: InstId, old: &Inst) -> Option<()> {
        let new = self.ssa.inst(id);
        for (index, operand) in new.operands.iter().enumerate() {
            let before = if new.op.family == old.op.family {
                old.operands[index].value
            } else {
                self.operand_of_spill(old, index)?
            };
            if before == operand.value {
                continue;
            }
            if operand.is_read() {
                self.move_read(id, index, before, operand.value)?;
            }
            if operand.is_written() {
                self.move_result(id, before.reg()?, operand.reg()?)?;
            }
        }
        Some(())
    }

    /// An operand of a spill or a reload, seen as a copy to or from its lane.
    fn operand_of_spill(&self, inst: &Inst, index: usize) -> Option<Value> {
        let (lane, lane_index) = match LaneMove::of(inst, self.ssa.target)? {
            LaneMove::Write { to, .. } => (to, 0),
            LaneMove::Read { from, .. } => (from, 1),
        };
        if index != lane_index {
            return Some(inst.operands[index].value);
        }
        Some(Value::Reg(Reg::single(self.ssa.tracked.lane_unit(lane)?)))
    }

    fn move_read(&mut self, id: InstId, index: usize, from: Value, to: Value) -> Option<()> {
        let role = Role::Operand(index as u8);
        for (part, unit) in from.reg()?.units().enumerate() {
            let is_this = |it: &Use| it.role == role && self.ssa.unit(it.value) == unit;
            let input = self.ssa.graph.inputs(id).find(is_this)?;
            let term = self.ssa.term(input.value);
            self.release(input);
            if self.ssa.tracked.vectors.contains(unit) || is_vector(to) {
                self.may_change_vectors(id)?;
            }
            let is_last = index + 1 == self.ssa.inst(id).operands.len();
            if part == 1 && is_last && self.idle.contains(&id) && is_vector(to) {
                return self.ssa.tracked.contains(to.reg()?.unit(part)).then_some(());
            }
            // What the active lanes find is all that a scalar or a constant must match.
            let term = match self.extent(unit, input.user, role) {
                Extent::Active(exec) if !is_vector(to) => self.terms.read_lanes(term, exec),
                _ => term,
            };
            let constant = match to {
                Value::Reg(reg) => {
                    let unit = Some(reg.unit(part)).filter(|&it| self.ssa.tracked.contains(it))?;
                    self.open_reads.push(OpenRead {
                        unit,
                        user: input.user,
                        role,
                        term,
                        edge: None,
                    });
                    continue;
                }
                Value::Const(words) => *words.get(part)?,
                Value::Null => 0,
                Value::Source(_) | Value::Text(_) => return None,
            };
            if self.terms.bits(term) != Some(constant) {
                return None;
            }
        }
        Some(())
    }

    fn may_change_vectors(&self, id: InstId) -> Option<()> {
        if self.ssa.tracked.pins_vectors_of(self.ssa.inst(id)) { None } else { Some(()) }
    }

    fn move_result(&mut self, id: InstId, from: Reg, to: Reg) -> Option<()> {
        if self.ssa.tracked.vectors.contains(from.first) {
            self.may_change_vectors(id)?;
        }
        if !to.units().all(|unit| self.ssa.tracked.contains(unit)) {
            return None;
        }
        // The lanes that a vector write keeps must be in the new register too.
        let kept = self.ssa.graph.inputs(id).filter(|input| input.role == Role::Kept);
        for input in kept.collect::<SmallVec<[Use; 2]>>() {
            let Use { value, user, role, .. } = input;
            if let Some(part) = from.units().position(|unit| unit == self.ssa.unit(value)) {
                self.release(input);
                let (unit, term) = (to.unit(part), self.ssa.term(value));
                self.open_reads.push(OpenRead { unit, user, role, term, edge: None });
            }
        }
        let results: SmallVec<[ValueId; 4]> =
            from.units().map(|unit| self.ssa.result_in(id, unit)).collect::<Option<_>>()?;
        for (old, unit) in results.into_iter().zip(to.units()) {
            self.retire(old);
            self.add_result(id, unit, self.ssa.term(old));
        }
        Some(())
    }

    fn add_result(&mut self, id: InstId, unit: Unit, term: Term) {
        self.ssa.note_holder(self.terms, unit, term);
        self.unplaced.push(self.ssa.graph.add_value(unit, Origin::Result(id), term));
    }

    fn release_inputs(&mut self, user: User) {
        let inputs: SmallVec<[Use; 8]> = self.ssa.graph.inputs_of(user).collect();
        inputs.into_iter().for_each(|input| self.release(input));
    }

    fn release(&mut self, input: Use) {
        self.ssa.graph.remove_use(input);
        self.released.push(input);
    }

    /// Removes a value, and opens its uses.
    fn retire(&mut self, value: ValueId) {
        self.open_uses(value);
        self.ssa.graph.remove_value(value);
    }

    /// Cuts a value's range back to its definition, and opens its uses.
    fn dissolve(&mut self, value: ValueId) {
        self.open_uses(value);
        let span = Span::at(self.ssa.def_point(value).position);
        self.ssa.extend_range(Segment { span, value });
    }

    fn open_uses(&mut self, value: ValueId) {
        let (unit, term) = (self.ssa.unit(value), self.ssa.term(value));
        self.ssa.budget.spend(self.ssa.graph.def(value).use_count as usize);
        self.open_reads.extend(self.ssa.graph.uses(value).map(|edge| OpenRead {
            unit,
            user: edge.user,
            role: edge.role,
            term,
            edge: Some(edge),
        }));
        let spans: SmallVec<[Span; 4]> = self.ssa.live_range(value).collect();
        spans.into_iter().for_each(|span| self.ssa.ranges.remove(unit, span));
    }

    /// Gives each new value the moment of its write, taking that from any value that was live.
    fn place_values(&mut self) -> Option<()> {
        for value in std::mem::take(&mut self.unplaced) {
            let position = self.ssa.def_point(value).position;
            if let Some(overwritten) = self.ssa.ranges.live_at(self.ssa.unit(value), position) {
                // One instruction would write the unit twice.
                if self.ssa.def_point(overwritten.value).position == position {
                    return None;
                }
                self.dissolve(overwritten.value);
            }
            self.ssa.extend_range(Segment { span: Span::at(position), value });
        }
        Some(())
    }

    /// Connects the new instructions to what their operands hold, and runs them.
    fn evaluate_new_code(&mut self) -> Option<()> {
        let mut ids = std::mem::take(&mut self.unevaluated);
        ids.sort_unstable_by_key(|&id| self.ssa.code.position(id));
        for id in ids {
            self.connect_inputs(id)?;
            let results = self.ssa.evaluate(self.terms, id, || true);
            let values: SmallVec<[ValueId; 4]> = self.ssa.graph.results(id).collect();
            for value in values {
                let unit = self.ssa.unit(value);
                let (_, term) = *results.iter().find(|result| result.0 == unit)?;
                if Some(self.ssa.term(value)) == self.placeholder {
                    self.ssa.give_term(self.terms, value, term);
                } else if !self.is_same_result(unit, term, self.ssa.term(value)) {
                    self.retire(value);
                    self.add_result(id, unit, term);
                    self.place_values()?;
                }
            }
        }
        Some(())
    }

    /// A mask may be made in another way. Its value then keeps the term that its readers know.
    fn is_same_result(&mut self, unit: Unit, new: Term, old: Term) -> bool {
        let half = Half::of(unit, self.ssa.target);
        let is_mask = unit.is_scalar() && unit != Unit::SCC && self.terms.is_mask(old);
        new == old
            || is_mask && self.terms.word_lanes(new, half) == self.terms.word_lanes(old, half)
    }

    fn connect_inputs(&mut self, id: InstId) -> Option<()> {
        let (ssa, user) = (&*self.ssa, User::Inst(id));
        let (inst, point) = (ssa.inst(id), ssa.use_point(user, Role::Implicit));
        let mut reads = SmallVec::<[(Unit, Role); 8]>::new();
        ssa.tracked.reads(ssa.contract, inst, |unit, role| reads.push((unit, role)));
        let mut written = SmallVec::<[Unit; 2]>::new();
        ssa.tracked.writes(ssa.contract, inst, |unit, overwrite| {
            if overwrite == Overwrite::Active {
                written.push(unit);
            }
        });
        for (unit, role) in reads {
            self.connect(unit, user, role, point)?;
        }
        for unit in written {
            let exec = self.ssa.active_lanes(self.terms, id)?;
            if self.is_read_outside(id, unit, exec) {
                // If there is nothing to keep, the read of it will find that out.
                self.connect(unit, user, Role::Kept, point);
            }
        }
        Some(())
    }

    fn connect(&mut self, unit: Unit, user: User, role: Role, point: Point) -> Option<()> {
        let value = match self.ssa.latest_in_block(unit, point) {
            Some(segment) => self.reach_in_block(segment, point),
            None => {
                let term = self.ssa.term_on_one_path(unit, point.block)?;
                self.reach_from_above(unit, point, term)?
            }
        };
        if Some(self.ssa.term(value)) == self.placeholder {
            return None;
        }
        self.ssa.graph.add_use(value, user, role);
        Some(())
    }

    /// Whether some read that a new write may reach needs lanes of the unit outside `exec`.
    fn is_read_outside(&mut self, id: InstId, unit: Unit, exec: LaneSet) -> bool {
        let mut needs = SmallVec::<[(Term, Extent); 4]>::new();
        let own = self.ssa.result_in(id, unit).map(|value| self.ssa.term(value));
        needs.extend(
            own.filter(|&term| Some(term) != self.placeholder).map(|it| (it, Extent::Whole)),
        );
        for index in 0..self.open_reads.len() {
            let OpenRead { unit: read, user, role, term, edge } = self.open_reads[index];
            if read == unit && edge.is_none_or(|edge| self.ssa.graph.has_use(edge)) {
                needs.push((term, self.extent(unit, user, role)));
            }
        }
        needs.into_iter().any(|(term, extent)| {
            let lanes = extent.lanes(self.terms);
            let outside = self.terms.difference(lanes, exec);
            outside != LaneSet::NONE && self.terms.read_lanes(term, outside) != self.ssa.undefined
        })
    }

    fn reach_in_block(&mut self, Segment { span, value }: Segment, point: Point) -> ValueId {
        if span.last < point.position {
            let span = Span { first: span.last, last: point.position };
            self.ssa.extend_range(Segment { span, value });
        }
        value
    }

    fn reach_from_above(&mut self, unit: Unit, point: Point, term: Term) -> Option<ValueId> {
        let (ssa, terms) = (&*self.ssa, &mut *self.terms);
        let substitute = |block, option| {
            let end = Point { block, position: ssa.code.end(block) };
            let is_vector = ssa.tracked.vectors.contains(unit);
            let there = if is_vector { ssa.term_on_one_path_to(unit, end) } else { None };
            there.filter(|&it| ssa.serves(terms, it, option, LaneSet::ALL)).unwrap_or(option)
        };
        let inflow = ssa.inflow(unit, point.block, term, usize::MAX, substitute)?;
        Some(self.ssa.make_live(unit, point, inflow))
    }

    /// Finds each open read a value with its term.
    fn close_reads(&mut self) -> Option<()> {
        for OpenRead { unit, user, role, term, edge } in std::mem::take(&mut self.open_reads) {
            if edge.is_some_and(|edge| !self.ssa.graph.has_use(edge)) {
                continue;
            }
            let point = self.ssa.use_point(user, role);
            let is_vector = self.ssa.tracked.vectors.contains(unit);
            let value = match self.ssa.latest_in_block(unit, point) {
                Some(segment) => self.reach_in_block(segment, point),
                // A vector register may hold something else that is as good in the lanes read.
                None if is_vector => self.reach_from_above(unit, point, term).or_else(|| {
                    let there = self.ssa.term_on_one_path(unit, point.block)?;
                    self.reach_from_above(unit, point, there)
                })?,
                None => self.reach_from_above(unit, point, term)?,
            };
            let found = self.ssa.term(value);
            if found != term {
                let lanes = self.extent(unit, user, role).lanes(self.terms);
                if !is_vector || !self.ssa.serves(self.terms, found, term, lanes) {
                    return None;
                }
            }
            if edge.is_none_or(|edge| edge.value != value) {
                edge.into_iter().for_each(|edge| self.release(edge));
                self.ssa.graph.add_use(value, user, role);
            }
        }
        Some(())
    }

    fn extent(&mut self, unit: Unit, user: User, role: Role) -> Extent {
        let User::Inst(id) = user else { return Extent::Whole };
        if !self.ssa.tracked.vectors.contains(unit) || !self.ssa.inst(id).keeps_to_active_lanes() {
            return Extent::Whole;
        }
        match (self.ssa.active_lanes(self.terms, id), role) {
            (Some(exec), Role::Operand(_)) => Extent::Active(exec),
            (Some(exec), Role::Kept) => Extent::Inactive(exec),
            _ => Extent::Whole,
        }
    }

    /// Removes the phis that lead to no instruction any more, now that some uses are gone. A
    /// may-def that does not stays, since its register may still be written, but keeps nothing.
    fn prune_phis(&mut self) {
        let mut next = 0;
        while let Some(&Use { value, .. }) = self.released.get(next) {
            next += 1;
            let Some(unread) = self.unread_merges(value) else { continue };
            // An open read may yet come to a may-def, and would need the value that it keeps.
            let is_may_def =
                |&it: &ValueId| matches!(self.ssa.graph.def(it).origin, Origin::MayDef(_));
            if !self.open_reads.is_empty() && unread.iter().any(is_may_def) {
                continue;
            }
            for &merge in &unread {
                self.release_inputs(User::Value(merge));
            }
            for merge in unread {
                match self.ssa.graph.def(merge).origin {
                    Origin::Phi(_) => self.retire(merge),
                    _ => self.dissolve(merge),
                }
            }
        }
    }

    /// A phi or may-def and all that it flows into, if no instruction reads any of them.
    fn unread_merges(&self, value: ValueId) -> Option<IndexSet<ValueId, FxBuildHasher>> {
        let graph = &self.ssa.graph;
        let is_merge = matches!(graph.def(value).origin, Origin::Phi(_) | Origin::MayDef(_));
        if !is_merge || graph.inputs_of(User::Value(value)).next().is_none() {
            return None;
        }
        let mut merges = IndexSet::from_iter([value]);
        let mut next = 0;
        while let Some(&merge) = merges.get_index(next) {
            next += 1;
            if merges.len() > MAX_PHI_CYCLE || !self.ssa.budget.spend(1) {
                return None;
            }
            for found in graph.uses(merge) {
                let User::Value(user) = found.user else { return None };
                merges.insert(user);
            }
        }
        Some(merges)
    }

    /// Cuts a range back to what the value's uses need, unless the budget runs out.
    fn shrink(&mut self, value: ValueId) {
        self.dissolve(value);
        if self.close_reads().is_some() {
            self.ssa.commit_values();
        } else {
            self.ssa.roll_back();
        }
    }
}
