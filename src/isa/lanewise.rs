//! Which lanes an instruction touches, and which opcodes compute the same function of a lane.
//!
//! The lists here allow and do not forbid: an opcode that none names may read any lane.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use super::constant::INLINE_INTEGERS;
use super::{
    Class, Format, Generation, Inst, Marks, Mods, Opcode, Operand, Reg, Table, Target, Texts, Type,
    Unit, Value,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneUse {
    /// It may read any lane, and may leave any as it was: DPP, permutes, matrices, images.
    Any,
    /// Each active lane computes from its own sources and the float mode. A mask that it writes is
    /// 0 in the other lanes.
    Computes(LaneFunction),
    /// Each active lane moves its own data to or from memory.
    Transfers,
}

/// What a lane computes, as far as is needed to know it again in another spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneFunction {
    /// The same for opcodes that differ only in `order`, and different for all others.
    pub id: u32,
    pub order: SourceOrder,
    /// Its first two arguments may change places.
    pub commutes: bool,
}

/// How the operands that an opcode reads map to the arguments of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceOrder {
    AsWritten,
    /// The result is also the last argument, as in `v_fmac_f32`.
    TiedLast,
    /// The first two change places, as in `v_subrev_f32`.
    Reversed,
}

/// The starts of the names, after `v_`, of the opcodes that keep to their own lane.
const OWN_LANE: &str = "accvgpr_ add align and ashr bcnt bf bitop ceil cmp cndmask cos cube cvt_ \
    div_ dot exp ffb floor fma fract frexp ldexp lerp log lshl lshr mac mad max mbcnt med3 min \
    mov_b msad mul not or pack perm_b32 pk_ rcp rndne rsq sad sat_pk sin sqrt sub swap_b tanh \
    trig_preop trunc xad xnor xor";

/// Opcodes that are other spellings of a function. LLVM turns each into the other.
const SPELLINGS: [(&str, &str, SourceOrder); 8] = [
    ("v_fmac_f32", "v_fma_f32", SourceOrder::TiedLast),
    ("v_fmac_f64", "v_fma_f64", SourceOrder::TiedLast),
    ("v_mac_f32", "v_mad_f32", SourceOrder::TiedLast),
    ("v_fmaak_f32", "v_fma_f32", SourceOrder::AsWritten),
    ("v_fmamk_f32", "v_fma_f32", SourceOrder::AsWritten),
    ("v_madak_f32", "v_mad_f32", SourceOrder::AsWritten),
    ("v_madmk_f32", "v_mad_f32", SourceOrder::AsWritten),
    ("v_subrev_f32", "v_sub_f32", SourceOrder::Reversed),
];

/// Functions with no [`super::Meaning`] whose first two arguments LLVM commutes.
const COMMUTING: &str = "v_add_f32 v_add_f64 v_mul_f32 v_mul_f64 v_fma_f32 v_fma_f64 v_mad_f32 \
    v_min_i32 v_min_u32 v_max_i32 v_max_u32 v_mul_i32_i24 v_mul_u32_u24";

/// The starts of the names of the memory opcodes that keep to their own lane.
const OWN_DATA: &str = "global_load global_store global_atomic flat_load flat_store flat_atomic \
    scratch_load scratch_store buffer_load buffer_store buffer_atomic tbuffer_ ds_read ds_write \
    ds_add ds_sub ds_min ds_max ds_and ds_or_ ds_xor ds_inc ds_dec ds_cmpst ds_wrxchg";

/// Parts of those names that undo it: transposes, blocks picked by `m0`, loads into LDS, the
/// stream-out counters, and addresses that are implied.
const SHARED_DATA: [&str; 6] = ["_tr", "_block", "_lds", "_gs_reg", "_src2", "async"];

impl LaneUse {
    /// Of an [`Opcode::name`] in an encoding.
    pub fn of(name: &str, format: Format) -> LaneUse {
        let starts = |name: &str, list: &str| list.split(' ').any(|start| name.starts_with(start));
        match format {
            Format::Vop | Format::Vop3 | Format::Vop3p | Format::Sdwa | Format::Vopd => {
                let stem = name.strip_prefix("v_").unwrap_or_default();
                // These conversions take their scale from another lane.
                if starts(stem, OWN_LANE) && !stem.starts_with("cvt_scale_pk") {
                    LaneUse::Computes(LaneFunction::of(name))
                } else {
                    LaneUse::Any
                }
            }
            Format::Flat | Format::Buffer | Format::Ds
                if starts(name, OWN_DATA) && !SHARED_DATA.iter().any(|it| name.contains(it)) =>
            {
                LaneUse::Transfers
            }
            _ => LaneUse::Any,
        }
    }
}

impl LaneFunction {
    fn of(name: &str) -> LaneFunction {
        let (name, order) = match SPELLINGS.iter().find(|(spelling, ..)| *spelling == name) {
            Some(&(_, function, order)) => (function, order),
            None => (name, SourceOrder::AsWritten),
        };
        let commutes = COMMUTING.split(' ').any(|listed| listed == name);
        LaneFunction { id: FxBuildHasher.hash_one(name) as u32, order, commutes }
    }
}

/// A name and, if its function has one, the other that differs in having its result tied or not.
pub(super) fn tied_and_untied(name: &'static str) -> SmallVec<[&'static str; 4]> {
    let mut tied = SPELLINGS.iter().filter(|(.., order)| *order == SourceOrder::TiedLast);
    match tied.find(|&&(tied, untied, _)| name == tied || name == untied) {
        Some(&(tied, untied, _)) => smallvec![tied, untied],
        None => smallvec![name],
    }
}

/// As [`super::Number::spell`] writes one.
fn is_number(text: &str) -> bool {
    let digits = text.trim_start_matches('-');
    match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).is_ok(),
        None => digits.starts_with(|it: char| it.is_ascii_digit()) && digits.parse::<f64>().is_ok(),
    }
}

/// A whole instruction, or one half of a dual issue.
#[derive(Clone, Copy)]
pub struct Issue<'a> {
    pub op: &'static Opcode,
    pub operands: &'a [Operand],
}

impl Inst {
    /// The instruction itself, or the halves of a dual issue. Both halves read before either
    /// writes.
    pub fn issues(&self) -> SmallVec<[Issue<'_>; 2]> {
        match self.halves() {
            Some(halves) => {
                halves.map(|(op, range)| Issue { op, operands: &self.operands[range] }).into()
            }
            None => smallvec![Issue { op: self.op, operands: &self.operands }],
        }
    }

    /// Whether each active lane computes its results from its own sources, and that is all.
    pub fn computes_by_lane(&self) -> bool {
        let computes = |op: &Opcode| matches!(op.lane_use, LaneUse::Computes(_));
        let is_plain = |operand: &Operand| match operand.value {
            Value::Reg(_) | Value::Const(_) | Value::Null => true,
            // A number whose bits depend on the opcode. A symbol may depend on the place.
            Value::Text(index) => operand.ty != Type::Mask && is_number(self.text(index)),
            Value::Source(_) => false,
        };
        self.class() == Class::Vector
            && self.op.halves.map_or(computes(self.op), |halves| halves.into_iter().all(computes))
            && !self.marks.intersects(Marks::FROZEN | Marks::INDEXED)
            && self.operands.iter().all(is_plain)
    }

    /// Whether it reads only the active lanes of its vector operands, and gives exactly those lanes
    /// of its vector results new values.
    pub fn keeps_to_active_lanes(&self) -> bool {
        match self.op.lane_use {
            // GDS takes some operands from the first lane, and the others may write nothing.
            LaneUse::Transfers => !["gds", "lds", "tfe"].iter().any(|it| self.has_modifier(it)),
            _ => self.computes_by_lane(),
        }
    }

    /// Whether it is a long `v_cmpx` that writes only `exec`, whatever its first byte names.
    pub fn ignores_its_destination(&self, target: Target) -> bool {
        target.generation >= Generation::Gfx101
            && self.op.format == Format::Vop3
            && self.op.name.starts_with("v_cmpx_")
    }

    /// A `v_readfirstlane_b32` with these operands.
    pub fn read_first_lane(target: Target, operands: &[Value]) -> Option<Inst> {
        Inst::new(target, "v_readfirstlane_b32", operands)
    }

    /// The VGPR, if it is a `v_readfirstlane_b32` of one.
    pub fn first_lane_source(&self) -> Option<Unit> {
        let is_plain = !self.marks.intersects(Marks::FROZEN | Marks::INDEXED);
        if self.op.name != "v_readfirstlane_b32" || !is_plain {
            return None;
        }
        Some(self.operands[1].reg().filter(|reg| !reg.is_scalar())?.first)
    }

    /// Where each word of a `v_pk_mov_b32` comes from: one register, or a constant.
    pub fn packed_move_sources(&self) -> Option<[Value; 2]> {
        if self.op.format != Format::Vop3p || self.op.name != "v_pk_mov_b32" {
            return None;
        }
        let parts = match self.modifiers() {
            "" | "op_sel:[0,0]" => [0, 0],
            "op_sel:[0,1]" => [0, 1],
            "op_sel:[1,0]" => [1, 0],
            "op_sel:[1,1]" => [1, 1],
            _ => return None,
        };
        let word = |operand: &Operand, part: usize| match operand.value {
            _ if !operand.mods.is_empty() => None,
            Value::Reg(reg) if reg.count == 2 => Some(Value::Reg(Reg::single(reg.unit(part)))),
            // What a float or the upper half of a constant gives is in doubt.
            Value::Text(index) if part == 0 => {
                let number =
                    self.text(index).parse().ok().filter(|it| INLINE_INTEGERS.contains(it));
                Some(Value::Const([number? as u32, 0]))
            }
            _ => None,
        };
        Some([word(&self.operands[1], parts[0])?, word(&self.operands[2], parts[1])?])
    }

    /// The `v_pk_mov_b32` with these [`Inst::packed_move_sources`].
    pub(super) fn packed_move(target: Target, to: Reg, words: [Value; 2]) -> Option<Inst> {
        let op = Table::of(target).named("v_pk_mov_b32").first()?;
        let (mut texts, mut parts) = (Texts::default(), [0; 2]);
        let mut values = vec![Value::Reg(to)];
        for (word, part) in words.into_iter().zip(&mut parts) {
            values.push(match word {
                Value::Reg(reg) if reg.first < Unit::A0 => {
                    *part = reg.first.0 % 2;
                    Value::Reg(Reg::new(Unit(reg.first.0 - *part), 2))
                }
                Value::Const([bits, _]) if INLINE_INTEGERS.contains(&(bits as i32).into()) => {
                    texts.operands.push((bits as i32).to_string().into());
                    Value::Text(texts.operands.len() as u8 - 1)
                }
                _ => return None,
            });
        }
        if parts != [0, 0] {
            texts.modifiers = format!("op_sel:[{},{}]", parts[0], parts[1]).into();
        }
        let mut inst = Inst { marks: Marks::EDITED, ..Inst::bare(op) };
        inst.texts = (texts != Texts::default()).then(|| texts.into());
        for (slot, value) in op.slots.iter().zip(values) {
            let operand = Operand { value, access: slot.access, ty: slot.ty, mods: Mods::empty() };
            inst.operands.push(operand);
        }
        inst.complete(target, false);
        inst.is_legal(target).then_some(inst)
    }

    /// Whether each active lane of a vector result gets a new value, whatever it held. Other lanes
    /// may get one too, unless it [`Inst::keeps_to_active_lanes`].
    pub fn fills_active_lanes(&self) -> bool {
        let is_alu_or_image = self.class() == Class::Vector || self.op.format == Format::Image;
        is_alu_or_image && self.reads.contains(Unit::EXEC_LO) || self.keeps_to_active_lanes()
    }

    /// Whether each word of its result is a word of memory, which may hold anything.
    pub fn loads_whole_words(&self) -> bool {
        let name = self.op.name;
        let is_whole = name.contains("_load_dword")
            || ["ds_read_b32", "ds_read_b64", "ds_read_b128"].contains(&name);
        is_whole && (self.op.format == Format::Smem || self.keeps_to_active_lanes())
    }
}
