//! What the integer instructions compute. `algebra::execute` gives each operation its formula.

/// The operation of an opcode, with the width of its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Meaning {
    pub operation: Operation,
    /// The data has 64 bits. Counts, shift amounts and the like keep 32.
    pub wide: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Move,
    /// `s_cmov`: keeps the destination when SCC is 0.
    MoveIf,
    /// `s_cselect`: the first source if SCC is 1, else the second.
    Select,
    /// Unsigned, with a carry or borrow out. The flag says whether one comes in.
    Add(bool),
    Sub(bool),
    /// SCC is the signed overflow.
    AddSigned,
    SubSigned,
    /// `s_lshlN_add_u32`.
    ShiftAdd(u8),
    Mul,
    MulHigh(Sign),
    Abs,
    AbsDiff,
    Min(Sign),
    Max(Sign),
    Not,
    Logic(Logic),
    /// Logic with `exec`, which takes the result. The destination gets the old `exec`.
    SaveExec(Logic),
    /// The same, and the destination gets the result.
    WriteExec(Logic),
    ShiftLeft,
    ShiftRight(Sign),
    /// `s_bfm`: a run of ones, from its length and its offset.
    FieldMask,
    /// `s_bfe`: a run of bits, from an operand that holds its offset and its length.
    Field(Sign),
    /// From this many bits.
    SignExtend(u8),
    /// Whether each source gives its high half.
    Pack(bool, bool),
    /// Gives one bit this value.
    SetBit(bool),
    /// Whether one bit has this value.
    TestBit(bool),
    /// How many bits have this value.
    Count(bool),
    /// The place of the lowest bit that has this value.
    FindLowest(bool),
    /// How many leading bits are zero or, when signed, equal to the sign.
    Leading(Sign),
    Reverse,
    /// `s_wqm`: sets each group of four bits in which any is set.
    WholeQuads,
    /// One bit for each group of four, set if any of them is.
    QuadMask,
    /// Each bit twice.
    Replicate,
    Compare(Relation, Sign),
    /// Lane by lane, under `exec`.
    Lanes(LaneOperation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaneOperation {
    Move,
    /// `v_cndmask_b32`.
    Select,
    /// With or without a carry in and a carry out, as the operands show.
    Add,
    Sub,
    SubReversed,
    Add3,
    Mul,
    MulHigh,
    /// `v_mad_u64_u32`: two words multiplied, and added to a pair, with a carry out.
    MulAdd,
    /// The first source shifted left by the second, and added to the third.
    ShiftAdd,
    Logic(Logic),
    /// The amount comes first, as in `v_lshlrev_b32`.
    ShiftLeft,
    ShiftRight(Sign),
    Compare(Relation, Sign),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Unsigned,
    Signed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Relation {
    /// The one that holds with the operands swapped.
    pub fn swapped(self) -> Relation {
        match self {
            Relation::Lt => Relation::Gt,
            Relation::Le => Relation::Ge,
            Relation::Gt => Relation::Lt,
            Relation::Ge => Relation::Le,
            Relation::Eq | Relation::Ne => self,
        }
    }

    /// The one that holds where this does not.
    pub fn negated(self) -> Relation {
        match self {
            Relation::Eq => Relation::Ne,
            Relation::Ne => Relation::Eq,
            Relation::Lt => Relation::Ge,
            Relation::Le => Relation::Gt,
            Relation::Gt => Relation::Le,
            Relation::Ge => Relation::Lt,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Logic {
    And,
    Or,
    Xor,
    Nand,
    Nor,
    Xnor,
    AndNotFirst,
    AndNotSecond,
    OrNotFirst,
    OrNotSecond,
}

impl Meaning {
    /// The meaning of an [`super::Opcode::name`], if it has an exact one.
    pub fn of(name: &str) -> Option<Meaning> {
        match name.split_once('_')? {
            ("s", rest) if !rest.contains("f32") && !rest.contains("f16") => {
                Some(Meaning { operation: scalar(rest)?, wide: rest.ends_with("64") })
            }
            ("v", rest) => {
                let operation = vector(rest)?;
                let wide = rest.ends_with("64") || operation == LaneOperation::MulAdd;
                Some(Meaning { operation: Operation::Lanes(operation), wide })
            }
            _ => None,
        }
    }
}

/// From a name without its `s_`, which is a stem and then the type of the data.
fn scalar(name: &str) -> Option<Operation> {
    use Operation::*;
    let (stem, ty) = name.rsplit_once('_')?;
    let sign = if ty.starts_with('i') { Sign::Signed } else { Sign::Unsigned };
    Some(match (stem, sign) {
        ("mov" | "movk", _) => Move,
        ("cmov" | "cmovk", _) => MoveIf,
        ("cselect", _) => Select,
        ("add" | "add_nc", Sign::Unsigned) => Add(false),
        ("sub" | "sub_nc", Sign::Unsigned) => Sub(false),
        ("addc", _) => Add(true),
        ("subb", _) => Sub(true),
        ("add" | "addk", _) => AddSigned,
        ("sub", _) => SubSigned,
        ("lshl1_add", _) => ShiftAdd(1),
        ("lshl2_add", _) => ShiftAdd(2),
        ("lshl3_add", _) => ShiftAdd(3),
        ("lshl4_add", _) => ShiftAdd(4),
        ("mul" | "mulk", _) => Mul,
        ("mul_hi", _) => MulHigh(sign),
        ("abs", _) => Abs,
        ("absdiff", _) => AbsDiff,
        ("min", _) => Min(sign),
        ("max", _) => Max(sign),
        ("not", _) => Not,
        ("lshl", _) => ShiftLeft,
        ("lshr" | "ashr", _) => ShiftRight(sign),
        ("bfm", _) => FieldMask,
        ("bfe", _) => Field(sign),
        ("sext_i32", _) => SignExtend(ty[1..].parse().ok()?),
        ("pack_ll_b32", _) => Pack(false, false),
        ("pack_lh_b32", _) => Pack(false, true),
        ("pack_hl_b32", _) => Pack(true, false),
        ("pack_hh_b32", _) => Pack(true, true),
        ("bitset0", _) => SetBit(false),
        ("bitset1", _) => SetBit(true),
        ("bitcmp0", _) => TestBit(false),
        ("bitcmp1", _) => TestBit(true),
        ("bcnt0_i32", _) => Count(false),
        ("bcnt1_i32", _) => Count(true),
        ("ff0_i32", _) => FindLowest(false),
        ("ff1_i32", _) => FindLowest(true),
        ("flbit" | "flbit_i32", _) => Leading(sign),
        ("brev", _) => Reverse,
        ("wqm", _) => WholeQuads,
        ("quadmask", _) => QuadMask,
        ("bitreplicate_b64", _) => Replicate,
        _ => match stem.split_once('_') {
            None => Logic(logic(stem)?),
            Some((name, "saveexec")) => SaveExec(logic(name)?),
            Some((name, "wrexec")) => WriteExec(logic(name)?),
            Some(("cmp" | "cmpk", name)) => Compare(relation(name)?, sign),
            Some(_) => return None,
        },
    })
}

fn logic(name: &str) -> Option<Logic> {
    Some(match name {
        "and" => Logic::And,
        "or" => Logic::Or,
        "xor" => Logic::Xor,
        "nand" => Logic::Nand,
        "nor" => Logic::Nor,
        "xnor" => Logic::Xnor,
        "andn1" => Logic::AndNotFirst,
        "andn2" => Logic::AndNotSecond,
        "orn1" => Logic::OrNotFirst,
        "orn2" => Logic::OrNotSecond,
        _ => return None,
    })
}

fn relation(name: &str) -> Option<Relation> {
    Some(match name {
        "eq" => Relation::Eq,
        "lg" | "ne" => Relation::Ne,
        "lt" => Relation::Lt,
        "le" => Relation::Le,
        "gt" => Relation::Gt,
        "ge" => Relation::Ge,
        _ => return None,
    })
}

fn vector(name: &str) -> Option<LaneOperation> {
    use LaneOperation::*;
    Some(match name {
        "mov_b32" | "mov_b64" | "accvgpr_read_b32" | "accvgpr_write_b32" | "accvgpr_mov_b32" => {
            Move
        }
        "cndmask_b32" => Select,
        "add_u32" | "add_co_u32" | "addc_co_u32" | "add_nc_u64" => Add,
        "sub_u32" | "sub_co_u32" | "subb_co_u32" | "sub_nc_u64" => Sub,
        "subrev_u32" | "subrev_co_u32" | "subbrev_co_u32" => SubReversed,
        "add3_u32" => Add3,
        "mul_lo_u32" | "mul_u64" => Mul,
        "mul_hi_u32" => MulHigh,
        "mad_u64_u32" | "mad_nc_u64_u32" => MulAdd,
        "lshl_add_u32" | "lshl_add_u64" => ShiftAdd,
        "and_b32" | "or_b32" | "xor_b32" => Logic(logic(name.strip_suffix("_b32")?)?),
        "lshlrev_b32" | "lshlrev_b64" => ShiftLeft,
        "lshrrev_b32" | "lshrrev_b64" => ShiftRight(Sign::Unsigned),
        "ashrrev_i32" | "ashrrev_i64" => ShiftRight(Sign::Signed),
        _ => {
            let rest = name.strip_prefix("cmp_").or(name.strip_prefix("cmpx_"))?;
            match rest.split_once('_')? {
                (name, "u32" | "u64") => Compare(relation(name)?, Sign::Unsigned),
                (name, "i32") => Compare(relation(name)?, Sign::Signed),
                _ => return None,
            }
        }
    })
}
