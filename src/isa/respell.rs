//! Other spellings of one vector instruction: the short or the long encoding, its sources in the
//! other order, and `v_fma` for `v_fmac`.

use smallvec::{SmallVec, smallvec};

use super::lanewise::tied_and_untied;
use super::{
    Access, Format, Inst, LaneOperation, LaneUse, Meaning, Opcode, Operand, Operation, Quirks, Reg,
    Relation, SourceOrder, Table, Target, Type, Value,
};

type Operands = SmallVec<[Operand; 4]>;

impl Inst {
    /// The shortest spelling that does the same, with other values in some sources. The result of a
    /// `v_fmac` stays where it is if its index is among them. Of equals, its own spelling wins.
    pub fn respelled(&self, target: Target, sources: &[(usize, Value)]) -> Option<Inst> {
        let is_tied = |&(index, _): &(usize, Value)| self.operands[index].is_written();
        let own = if sources.iter().any(is_tied) { None } else { self.with(target, sources) };
        if !self.has_other_spellings() {
            return own;
        }
        let mut changed = Operands::from_slice(&self.operands);
        sources.iter().for_each(|&(index, value)| changed[index].value = value);
        let mut arguments: Operands = changed.into_iter().filter(Operand::is_read).collect();
        if self.is_tied() {
            arguments.rotate_left(1);
        }
        let mut found: SmallVec<[Inst; 4]> = own.into_iter().collect();
        for name in tied_and_untied(self.op.name) {
            found.extend(self.spelled_as(target, name, &arguments));
        }
        for name in self.names_when_swapped(target) {
            let mut swapped = arguments.clone();
            swapped.swap(0, 1);
            found.extend(self.spelled_as(target, name, &swapped));
        }
        found.into_iter().min_by_key(|inst| inst.size)
    }

    /// Whether it has the long encoding, and a short one may exist. This is quick to tell.
    pub fn may_be_shorter(&self, target: Target) -> bool {
        let is_short =
            |name| Table::of(target).named(name).iter().any(|it| it.format == Format::Vop);
        // The short encoding has room for two sources, and for a third that is the result too.
        let sources = self.operands.iter().filter(|it| it.is_read() && it.ty != Type::Mask).count();
        self.op.format == Format::Vop3
            && (sources < 3
                || self.operands.last().map(|it| it.value) == Some(self.operands[0].value))
            && tied_and_untied(self.op.name).into_iter().any(is_short)
    }

    /// Whether what it computes does not depend on its encoding. For 16-bit operands, modifiers
    /// and constants of doubtful bits it does.
    fn has_other_spellings(&self) -> bool {
        let is_whole = |operand: &Operand| {
            operand.ty != Type::Narrow && (operand.access != Access::ReadWrite || self.is_tied())
        };
        matches!(self.op.format, Format::Vop | Format::Vop3)
            && self.texts.is_none()
            && self.computes_by_lane()
            && self.operands.iter().all(is_whole)
    }

    fn is_tied(&self) -> bool {
        matches!(self.op.lane_use, LaneUse::Computes(it) if it.order == SourceOrder::TiedLast)
    }

    /// The opcodes that do the same with the first two arguments swapped.
    fn names_when_swapped(&self, target: Target) -> SmallVec<[&'static str; 4]> {
        use LaneOperation::{Compare, Logic};
        if self.operands.iter().any(|operand| !operand.mods.is_empty()) {
            return smallvec![];
        }
        let (operation, wide) = match (self.op.meaning, self.op.lane_use) {
            (Some(Meaning { operation: Operation::Lanes(it), wide }), _) => (it, wide),
            (_, LaneUse::Computes(it)) if it.commutes && it.order != SourceOrder::Reversed => {
                // The constant of `v_fmamk_f32` has its place in the encoding.
                let has_constant_field = self.op.quirks.contains(Quirks::FORCES_LITERAL);
                return if has_constant_field {
                    smallvec![]
                } else {
                    tied_and_untied(self.op.name)
                };
            }
            _ => return smallvec![],
        };
        let swapped = match operation {
            // Nothing outside the verifier confirms this swap, so it is left off.
            Compare(Relation::Eq | Relation::Ne, _) => None,
            Compare(relation, sign) => Some(Compare(relation.swapped(), sign)),
            Logic(_) => Some(operation),
            _ => operation.swapped(),
        };
        let meaning = swapped.map(|it| Meaning { operation: Operation::Lanes(it), wide });
        meaning.map_or(&[][..], |it| Table::of(target).names_of(it)).into()
    }

    /// Each encoding of a name that has room for this one's results, and for these arguments.
    fn spelled_as(
        &self,
        target: Target,
        name: &str,
        arguments: &[Operand],
    ) -> impl Iterator<Item = Inst> {
        let is_like = |op: &&Opcode| {
            matches!(op.format, Format::Vop | Format::Vop3)
                && (op.reads, op.writes) == (self.op.reads, self.op.writes)
        };
        let forms = Table::of(target).named(name).iter().filter(is_like);
        forms.filter_map(move |op| self.laid_out(target, op, arguments))
    }

    fn laid_out(&self, target: Target, op: &'static Opcode, arguments: &[Operand]) -> Option<Inst> {
        let mut results = self.operands.iter().filter(|operand| operand.is_written());
        let mut arguments = arguments.iter();
        let mut operands = Operands::new();
        for slot in &op.slots {
            let operand = match slot.access {
                Access::Read => arguments.next()?,
                Access::Write => results.next()?,
                Access::ReadWrite => {
                    let (result, addend) = (results.next()?, arguments.next_back()?);
                    if addend.value != result.value || !addend.mods.is_empty() {
                        return None;
                    }
                    result
                }
            };
            if operand.ty != slot.ty {
                return None;
            }
            operands.push(*operand);
        }
        // Only the long encoding has bits for signs, and only beside a register are they sure.
        let has_room = |operand: &Operand| {
            operand.mods.is_empty() || op.format == Format::Vop3 && operand.reg().is_some()
        };
        if results.next().or(arguments.next()).is_some() || !operands.iter().all(has_room) {
            return None;
        }
        let values: SmallVec<[Value; 5]> = operands.iter().map(|it| it.value).collect();
        let mut inst = Inst::in_form(target, op, &values)?;
        inst.operands.iter_mut().zip(operands).for_each(|(new, old)| new.mods = old.mods);
        Some(inst)
    }

    /// The instructions that put two words into a pair of VGPRs, the shortest first. Each word is
    /// one register or a constant.
    pub fn pair_moves(target: Target, to: Reg, words: [Value; 2]) -> Vec<Inst> {
        let whole = match words {
            [Value::Const([low, _]), Value::Const([high, _])] => Some(Value::Const([low, high])),
            [Value::Reg(low), Value::Reg(high)] if high.first == low.unit(1) => {
                Some(Value::Reg(Reg::new(low.first, 2)))
            }
            _ => None,
        };
        let meaning = Meaning { operation: Operation::Lanes(LaneOperation::Move), wide: true };
        let wide = whole.and_then(|it| Inst::computing(target, meaning, &[Value::Reg(to), it]));
        let mut found = Vec::from_iter(wide);
        found.extend(Inst::packed_move(target, to, words));
        found.sort_by_key(|inst| inst.size);
        found
    }
}

impl Target {
    /// Whether [`Inst::pair_moves`] may find any.
    pub fn has_pair_moves(self) -> bool {
        ["v_mov_b64", "v_pk_mov_b32"].iter().any(|name| !Table::of(self).named(name).is_empty())
    }
}
