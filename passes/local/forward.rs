//! Deletes a copy, a constant or a repeated computation, if every user can have its value
//! elsewhere.
//!
//! ```text
//! s_mov_b32 s4, s2          ; removed
//! v_add_u32 v0, s4, v1      ; v_add_u32 v0, s2, v1
//! ```

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::algebra::{Term, Terms};
use crate::cfg::{InstId, Place};
use crate::edit::{Change, Editor};
use crate::ir::{Ssa, ValueId, Viewpoint};
use crate::isa::{Access, Format, Inst, Operand, Type, Value};
use crate::passes::Work;

/// How many other registers are considered for one operand.
const MAX_HOLDERS: usize = 3;

pub fn run(editor: &mut Editor, work: &Work) {
    work.each(editor, bypass);
}

fn bypass(editor: &mut Editor, id: InstId) -> Option<()> {
    let Editor { ssa, terms, .. } = &*editor;
    let read = ssa.read_results(id);
    let may_be_elsewhere =
        |&value: &ValueId| ssa.is_repeated(value) || terms.bits(ssa.term(value)).is_some();
    // A phi or an implicit read needs the value in this very register.
    let has_only_operands =
        |&value: &ValueId| ssa.graph.uses(value).all(|found| found.operand().is_some());
    if read.is_empty()
        || !read.iter().all(may_be_elsewhere)
        || !ssa.is_pure(id)
        || !read.iter().all(has_only_operands)
    {
        return None;
    }

    let mut users = IndexMap::<InstId, Inst, FxBuildHasher>::default();
    for found in ssa.graph.results(id).flat_map(|value| ssa.graph.uses(value)) {
        let (user, index) = found.operand()?;
        let inst = users.get(&user).unwrap_or(ssa.inst(user));
        let is_done = inst.operands[index] != ssa.inst(user).operands[index];
        if !is_done {
            let view = Viewpoint { place: Place::Before(user), without: &[id] };
            let rewritten = with_other_source(ssa, terms, inst, index, view)?;
            users.insert(user, rewritten);
        }
        if !ssa.budget.spend(4) {
            return None;
        }
    }
    let rewrites = users.into_iter().map(|(user, inst)| Change::Rewrite(user, inst));
    editor.apply(rewrites.chain([Change::Delete(id)]).collect()).then_some(())
}

/// The shortest form of `inst` that takes an operand's value from somewhere else.
fn with_other_source(
    ssa: &Ssa,
    terms: &Terms,
    inst: &Inst,
    index: usize,
    view: Viewpoint,
) -> Option<Inst> {
    let (Place::Before(user), operand) = (view.place, &inst.operands[index]) else { return None };
    // A tied operand is the result's register too.
    if operand.access != Access::Read {
        return None;
    }
    let reg = operand.reg()?;
    let words: SmallVec<[Term; 4]> =
        reg.units().map(|unit| Some(ssa.term(ssa.input_in(user, unit)?))).collect::<Option<_>>()?;
    let with = |source: Value| {
        // An instruction may name the register twice, and have room for only one.
        let same = (0..inst.operands.len()).filter(|&other| inst.operands[other] == *operand);
        inst.with(ssa.target, &same.map(|other| (other, source)).collect::<SmallVec<[_; 2]>>())
    };

    // A constant ties up no register, so it wins unless it takes a literal.
    let constant = constants(inst, operand, terms.constant_operand(&words)).find_map(with);
    if constant.as_ref().is_some_and(|new| new.size <= inst.size) {
        return constant;
    }
    let holders = ssa.holders(&words, view).into_iter().filter(|&other| other != reg);
    holders.take(MAX_HOLDERS).find_map(|other| with(Value::Reg(other))).or(constant)
}

/// The ways in which an operand could spell its constant value.
pub fn constants(
    inst: &Inst,
    operand: &Operand,
    value: Option<Value>,
) -> impl Iterator<Item = Value> {
    let format = inst.op.format;
    // A scalar load's constant offset is another addressing form, and SDWA would pick a part.
    let takes_constants = matches!(operand.ty, Type::B32 | Type::B64 | Type::I64 | Type::F64)
        && operand.mods.is_empty()
        && !matches!(format, Format::Smem | Format::Sdwa);
    let value = if takes_constants { value } else { None };
    // Later buffer instructions have no constant `soffset`, and spell 0 as `null`.
    let is_zero_offset = format == Format::Buffer && value.and_then(Value::bits) == Some(0);
    value.into_iter().chain(is_zero_offset.then_some(Value::Null))
}
