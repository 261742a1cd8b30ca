//! The rules that count a distance, but for those of the matrix units.
//!
//! The numbers are those of LLVM's `GCNHazardRecognizer`, or of Mesa's ACO where it asks for more.

use super::Rule;
use super::code::{Code, scalars};
use super::kind::{Kind, SCRATCH_PAIR};
use super::walk::{ANY, Clock, Need, Pair, READ, Row, WRITTEN, through, when};
use crate::isa::Generation::{
    Gfx6, Gfx7, Gfx8, Gfx9, Gfx11, Gfx101, Gfx103, Gfx125, Gfx908, Gfx942, Gfx950,
};
use crate::isa::{Generation, Inst, Operand, UnitSet, Value};

/// A [`Row`] on one line: `rule, generations, first kinds => then kinds, window clock, need`.
macro_rules! row {
    ($rule:ident, $on:expr, $($first:ident)|+ => $($then:ident)|+, $window:literal $clock:ident, $need:expr) => {
        Row {
            rule: Rule::$rule,
            on: $on,
            first: Kind::empty()$(.union(Kind::$first))+,
            then: Kind::empty()$(.union(Kind::$then))+,
            clock: Clock::$clock,
            window: $window,
            need: $need,
        }
    };
}
pub(super) use row;

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row!(SgprToMemory, Gfx6..=Gfx950, VALU_RESULT => VMEM, 5 WaitStates, sgpr_to_memory),
    row!(SgprToLaneSelect, Gfx6..=Gfx950, VALU_RESULT => READ_LANE | WRITE_LANE, 4 WaitStates,
        |pair| through(pair.written() & pair.then.units(lane_select), 4)),
    row!(SgprToValu, Gfx942..=Gfx950, VALU_RESULT => VALU, 2 WaitStates,
        |pair| through(pair.written() & pair.then.units(data_reads), 2)),
    row!(SgprToScalarLoad, Gfx6..=Gfx6, VALU_RESULT | SALU_RESULT => SMEM, 4 WaitStates, scalar_load),
    row!(VccToDivide, Gfx6..=Gfx950, VALU_RESULT => DIV_FMAS, 4 WaitStates,
        |pair| through(pair.written() & UnitSet::VCC, 4)),
    row!(ZeroFlagAsData, Gfx6..=Gfx950, VALU_RESULT => READS_ZERO_FLAG, 5 WaitStates,
        |pair| through(pair.written() & (UnitSet::VCC | UnitSet::EXEC), 5)),
    row!(ExecToValu, Gfx8..=Gfx950, VALU_EXEC => DPP | MFMA | ACC_WRITE | READ_LANE | WRITE_LANE | PERMLANE,
        5 WaitStates, exec_to_valu),
    row!(VgprToValu, Gfx8..=Gfx950, VALU | VMEM | DS => DPP | MFMA | ACC_WRITE | READ_LANE | PERMLANE,
        2 WaitStates, vgpr_to_valu),
    row!(VgprToValu, Gfx6..=Gfx6, INTERP => READ_LANE, 1 WaitStates, |pair| when(pair.share(WRITTEN, READ), 1)),
    row!(PartialResult, Gfx942..=Gfx950, TRANS | PARTIAL => VALU, 1 WaitStates, partial_result),
    row!(WideStore, Gfx7..=Gfx950, STORE => VALU, 2 WaitStates, wide_store),
    row!(M0, Gfx6..=Gfx950, SALU_M0 => MESSAGE | MOVREL | INTERP | DS | BUFFER | FLAT | READS_LDS_DIRECT,
        1 WaitStates, m0),
    row!(SetReg, Gfx6..=Gfx950, SETREG => SETREG | GETREG | VALU | MEMORY, 2 WaitStates, set_register),
    row!(InstructionCache, Gfx6..=Gfx125, CACHE_FLUSH => ENDS_BLOCK | SALU_RESULT | VALU | SMEM | MEMORY,
        16 WaitStates, |pair| when(pair.first.inst.is_some(), 16)),
    row!(AtomicToDenormMode, Gfx101..=Gfx103, FLOAT_ATOMIC => DENORM_MODE, 3 WaitStates, |_| when(true, 3)),
    row!(ScatteredAddresses, Gfx101..=Gfx101, IMAGE | WRITE_LANE => BUFFER | IMAGE, 1 WaitStates, scattered),
    row!(ModeToVgprBank, Gfx125..=Gfx125, SETREG => VGPR_BANK, 1 WaitStates, |_| when(true, 1)),

    row!(ScalarLoadSource, Gfx101..=Gfx101, SMEM => VALU_RESULT, 1 UntilSalu,
        |pair| through(pair.first.reads() & pair.then.units(|inst| inst.writes), 1)),
    row!(CompareToPermute, Gfx101..=Gfx125, VALU_EXEC => PERMLANE, 1 WorkingValus,
        |pair| when(pair.generation() != Gfx103, 1)),
    row!(Transcendental, Gfx11..=Gfx11, TRANS => VALU, 6 ValusInFlight,
        |pair| when(pair.between.transcendentals < 2 && pair.share(WRITTEN, READ), 6)),
    row!(Transcendental, Gfx125..=Gfx125, TRANS => VALU, 1 Valus, beside_transcendental),
    row!(LdsDirect, Gfx11..=Gfx125, VALU => LDS_DIRECT, 15 Valus, lds_direct),
    row!(LdsDirectAfterMemory, Gfx11..=Gfx125, VMEM | DS => LDS_DIRECT, 1 UntilValu,
        |pair| when(pair.share(ANY, WRITTEN) && pair.then.may(|inst| !inst.modifiers().contains("vsrc:0")), 1)),
    row!(ScratchBase, Gfx125..=Gfx125, SCRATCH_PAIR => READS_SCRATCH_BASE | GETREG, 10 ScalarWrites, scratch_base),
];

/// In expert scheduling mode, memory no longer waits for VALUs by itself, and the waits that the
/// code holds in its place count VALUs.
pub(super) fn expert_row(code: &Code) -> Option<&'static Row> {
    const ROW: Row = row!(ExpertMode, Generation::Gfx12..=Gfx125, VALU => MEMORY, 15 ValusUntilWait,
        |pair| when(pair.share(WRITTEN, ANY), 15));
    let sets_mode = |at: usize| {
        HardwareField::of(code.insts[at]).is_none_or(|field| field.is("sched_mode", 26))
    };
    code.each(Kind::SETREG).any(sets_mode).then_some(&ROW)
}

/// The bits that `s_setreg` or `s_getreg` names.
pub(super) struct HardwareField {
    /// In lower case, or a number.
    register: String,
    /// One past the highest bit.
    end: u64,
}

impl HardwareField {
    pub fn of(inst: &Inst) -> Option<HardwareField> {
        let place = usize::from(inst.op.name.starts_with("s_getreg"));
        match inst.operands.get(place).filter(|_| inst.op.name != "s_setvskip")?.value {
            Value::Text(index) => {
                let mut parts = inst.text(index).split(['(', ',', ')']).map(str::trim).skip(1);
                let register = parts.next()?.to_lowercase();
                let mut number = || parts.next()?.parse::<u8>().ok().map(u64::from);
                Some(HardwareField {
                    register,
                    end: number().zip(number()).map_or(32, |(low, size)| low + size),
                })
            }
            value => value.bits().map(|bits| HardwareField {
                register: (bits & 63).to_string(),
                end: (bits >> 6 & 31) + (bits >> 11 & 31) + 1,
            }),
        }
    }

    pub fn is(&self, name: &str, number: u8) -> bool {
        let short = self.register.trim_start_matches("hw_reg_").trim_start_matches("wave_");
        short == name || short.parse() == Ok(number)
    }

    /// Whether instructions that are still running may change it.
    pub fn is_status(&self) -> bool {
        let registers =
            [("status", 2), ("state_priv", 4), ("excp_flag_priv", 17), ("excp_flag_user", 18)];
        registers.iter().any(|&(name, number)| self.is(name, number))
    }
}

fn sgpr_to_memory(pair: &Pair) -> Need {
    // Otherwise no shader could load in its first five instructions. No compiler ends a prolog with
    // `v_cmpx`.
    let settled = if pair.from_entry { UnitSet::EXEC } else { UnitSet::EMPTY };
    through((pair.written() - settled) & pair.then.reads(), 5)
}

fn lane_select(inst: &Inst) -> UnitSet {
    inst.operands.get(2).and_then(Operand::reg).map_or(UnitSet::EMPTY, |reg| reg.set())
}

/// What a VALU reads as data or as a mask: `exec` only where it is an operand.
fn data_reads(inst: &Inst) -> UnitSet {
    (inst.reads - UnitSet::EXEC) | scalars(inst, Operand::is_read)
}

fn scalar_load(pair: &Pair) -> Need {
    let at_risk =
        pair.first.is(Kind::VALU) || pair.then.may(|inst| inst.op.name.starts_with("s_buffer"));
    through(pair.written() & pair.then.reads(), if at_risk { 4 } else { 0 })
}

fn exec_to_valu(pair: &Pair) -> Need {
    let distance = match pair.generation() {
        _ if pair.then.is(Kind::DPP) => 5,
        _ if pair.then.is(Kind::MFMA | Kind::PERMLANE) => 4,
        Gfx908 if pair.then.is(Kind::ACC_WRITE) => 4,
        Gfx942 | Gfx950 if pair.then.is(Kind::READ_LANE | Kind::WRITE_LANE) => 4,
        _ => 0,
    };
    through(pair.written() & UnitSet::EXEC, distance)
}

fn vgpr_to_valu(pair: &Pair) -> Need {
    // DPP also reads its destination, for the lanes that have no source.
    if pair.then.is(Kind::DPP) {
        return when(pair.share(WRITTEN, ANY), 2);
    }
    let distance = match pair.generation() {
        _ if !pair.first.is(Kind::VALU) => 0,
        _ if pair.first.inst.is_some() && pair.first.is(Kind::MFMA) => 0,
        _ if pair.then.is(Kind::MFMA | Kind::PERMLANE) => 2,
        Gfx908 if pair.then.is(Kind::ACC_WRITE) => 2,
        Gfx942 | Gfx950 if pair.then.is(Kind::READ_LANE) => 1,
        _ => 0,
    };
    when(distance > 0 && pair.share(WRITTEN, READ), distance)
}

fn partial_result(pair: &Pair) -> Need {
    if pair.first.is(Kind::PARTIAL) {
        return when(pair.share(WRITTEN, ANY), 1);
    }
    when(
        pair.then.may(|inst| !inst.op.hazard.0.contains(Kind::TRANS)) && pair.share(WRITTEN, READ),
        1,
    )
}

fn wide_store(pair: &Pair) -> Need {
    let wide_data =
        |_, operand: &Operand| operand.is_read() && operand.reg().is_some_and(|reg| reg.count > 2);
    // Reading a register for `soffset` takes a buffer store one more cycle.
    let offset_register = pair.first.inst.is_some_and(|inst| {
        pair.first.is(Kind::BUFFER)
            && inst
                .operands
                .iter()
                .filter_map(Operand::reg)
                .any(|reg| reg.is_scalar() && reg.count == 1)
    });
    let distance = 1 + u8::from(pair.generation() >= Gfx942) - u8::from(offset_register);
    when(pair.first.is(Kind::BUFFER | Kind::FLAT) && pair.share(wide_data, WRITTEN), distance)
}

fn m0(pair: &Pair) -> Need {
    let reads = pair.then.reads().intersects(UnitSet::M0) || pair.then.is(Kind::READS_LDS_DIRECT);
    let at_risk = pair.then.is(Kind::MESSAGE | Kind::GDS) || pair.generation() >= Gfx9 && reads;
    through(UnitSet::M0, at_risk.into())
}

fn set_register(pair: &Pair) -> Need {
    const VSKIP_BIT: u64 = 28;
    let sets_vskip = |inst: &Inst| {
        HardwareField::of(inst).is_none_or(|set| set.is("mode", 1) && set.end > VSKIP_BIT)
    };
    let distance = if pair.then.is(Kind::GETREG)
        || pair.then.is(Kind::VALU | Kind::MEMORY) && pair.first.may(sets_vskip)
    {
        2
    } else if pair.then.is(Kind::SETREG) {
        1 + u8::from(pair.generation() >= Gfx8)
    } else {
        0
    };
    when(true, distance)
}

fn scattered(pair: &Pair) -> Need {
    // The addresses take words of their own, after the eight bytes of the instruction.
    let is_scattered = |inst: &Inst| inst.op.hazard.0.contains(Kind::IMAGE) && inst.size > 8;
    let before_buffer = pair.first.may(is_scattered) && pair.then.is(Kind::BUFFER);
    when(before_buffer || pair.first.is(Kind::WRITE_LANE) && pair.then.may(is_scattered), 1)
}

/// On gfx1250 a transcendental runs beside the next VALU.
fn beside_transcendental(pair: &Pair) -> Need {
    if pair.then.inst.is_some() && pair.then.is(Kind::TRANS) {
        return when(false, 0);
    }
    let overwritten = pair.first.units(data_reads) & pair.then.units(|inst| inst.writes);
    let units = pair.written() & pair.then.units(data_reads) | overwritten;
    (u8::from(!units.is_empty() || pair.share(WRITTEN, READ) || pair.share(READ, WRITTEN)), units)
}

fn lds_direct(pair: &Pair) -> Need {
    let tolerated = pair.then.inst.map_or(15, valus_tolerated);
    // A transcendental finishes out of turn, so that only a count of 0 can be trusted near one.
    if pair.first.is(Kind::TRANS) {
        when(tolerated > 0, 15)
    } else {
        when(pair.share(ANY, WRITTEN), tolerated)
    }
}

/// How many VALUs a direct load from LDS lets run on.
fn valus_tolerated(inst: &Inst) -> u8 {
    let field = inst.modifiers().split(' ').find_map(|word| word.split_once("vdst:"));
    field.and_then(|(_, count)| count.parse().ok()).unwrap_or(15).min(15)
}

fn scratch_base(pair: &Pair) -> Need {
    let reads_base = |inst: &Inst| {
        pair.then.is(Kind::READS_SCRATCH_BASE)
            || HardwareField::of(inst).is_none_or(|field| {
                field.register.contains("scr")
                    || field.is("flat_scr_lo", 20)
                    || field.is("flat_scr_hi", 21)
            })
    };
    // Between two stretches of unseen code there is no write of ours to keep apart.
    let known = pair.first.inst.is_some() || pair.then.inst.is_some();
    through(pair.written() & SCRATCH_PAIR, if known && pair.then.may(reads_base) { 10 } else { 0 })
}
