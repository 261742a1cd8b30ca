//! The rules that count a distance, but for those of the matrix units.
//!
//! A source in backquotes is a function of LLVM's `GCNHazardRecognizer`. ACO is Mesa's compiler,
//! whose rules are in `aco_insert_NOPs.cpp`.

use super::Rule;
use super::RuleSet::{Agreed, Strict};
use super::code::scalars;
use super::row::{ANY, Clock, InstPair, Need, READ, RuleRow, WRITTEN, WindowEnd, row};
use crate::isa::Generation::{
    Gfx6, Gfx7, Gfx8, Gfx9, Gfx11, Gfx90a, Gfx101, Gfx103, Gfx125, Gfx908, Gfx942, Gfx950,
};
use crate::isa::{
    Class, Details, HardwareField, HardwareRegister, Inst, Operand, SCRATCH_PAIR, Traits, UnitSet,
};

#[rustfmt::skip]
pub(super) const ROWS: &[RuleRow] = &[
    row!(SgprToMemory, Gfx6..=Gfx7, VALU_RESULT => VMEM, 5 WaitStates, sgpr_to_memory).only(Strict),
    row!(SgprToMemory, Gfx8..=Gfx950, VALU_RESULT => VMEM, 5 WaitStates, sgpr_to_memory),
    row!(SgprToLaneSelect, Gfx6..=Gfx950, VALU_RESULT => READ_LANE | WRITE_LANE,
        4 WaitStates, sgpr_to_lane_select),
    row!(SgprToValu, Gfx942..=Gfx950, VALU_RESULT => VALU, 2 WaitStates, sgpr_to_valu),
    row!(SgprToScalarLoad, Gfx6..=Gfx6, VALU_RESULT | SALU_RESULT => SMEM,
        4 WaitStates, sgpr_to_scalar_load),
    row!(VccToDivide, Gfx6..=Gfx950, VALU_RESULT => DIV_FMAS, 4 WaitStates, vcc_to_divide),
    row!(ZeroFlagAsData, Gfx6..=Gfx950, VALU_RESULT => READS_ZERO_FLAG, 5 WaitStates, zero_flag),
    row!(ExecToValu, Gfx8..=Gfx950,
        VALU_EXEC => DPP | MFMA | ACC_WRITE | READ_LANE | WRITE_LANE | PERMLANE,
        5 WaitStates, exec_to_valu),
    row!(VgprToValu, Gfx8..=Gfx950,
        VALU | VMEM | DS => DPP | MFMA | ACC_WRITE | READ_LANE | PERMLANE,
        2 WaitStates, vgpr_to_valu),
    row!(VgprToValu, Gfx6..=Gfx6, INTERP => READ_LANE, 1 WaitStates, interpolation_to_lane_read)
        .only(Strict),
    row!(PartialResult, Gfx942..=Gfx950, TRANS | PARTIAL => VALU, 1 WaitStates, partial_result),
    row!(WideStore, Gfx7..=Gfx950, STORE => VALU, 2 WaitStates, wide_store),
    row!(M0, Gfx6..=Gfx950,
        SALU_M0 => MESSAGE | MOVREL | INTERP | DS | BUFFER | FLAT | READS_LDS_DIRECT,
        1 WaitStates, m0),
    row!(SetReg, Gfx6..=Gfx950, SETREG => SETREG | GETREG | VALU | MEMORY,
        2 WaitStates, set_register),
    // The instruction set manuals, at `s_icache_inv`.
    row!(InstructionCache, Gfx6..=Gfx125,
        CACHE_FLUSH => ENDS_BLOCK | SALU_RESULT | VALU | SMEM | MEMORY,
        16 WaitStates, |_| Need::always(16)),
    // `checkFPAtomicToDenormModeHazard`.
    row!(AtomicToDenormMode, Gfx101..=Gfx103, FLOAT_ATOMIC => DENORM_MODE,
        3 IdleWaitStates, |_| Need::always(3)),
    row!(ScatteredAddresses, Gfx101..=Gfx101, IMAGE | WRITE_LANE => BUFFER | IMAGE,
        1 WaitStates, scattered_addresses),
    // LLVM's `AMDGPULowerVGPREncoding`.
    row!(ModeToVgprBank, Gfx125..=Gfx125, SETREG => VGPR_BANK,
        1 WaitStates, |_| Need::always(1)),

    row!(TableLookup, Gfx125..=Gfx125, TABLE_LOOKUP => VALU | SALU | SMEM | MEMORY,
        1 Instructions, table_lookup),
    row!(ScalarLoadSource, Gfx101..=Gfx101, SMEM => VALU_RESULT, 1 UntilSalu, scalar_load_source),
    row!(CompareToPermute, Gfx101..=Gfx125, VALU_EXEC => PERMLANE,
        1 WorkingValus, compare_to_permute),
    row!(Transcendental, Gfx11..=Gfx11, TRANS => VALU, 6 ValusInFlight, transcendental_use),
    row!(Transcendental, Gfx125..=Gfx125, TRANS => VALU, 1 Valus, beside_transcendental),
    row!(LdsDirect, Gfx11..=Gfx125, VALU => LDS_DIRECT, 15 Valus, lds_direct).only(Strict),
    // LLVM counts on memory instructions having waited for the VALUs before them.
    row!(LdsDirect, Gfx11..=Gfx125, VALU => LDS_DIRECT, 15 ValusInFlight, lds_direct).only(Agreed),
    row!(LdsDirectAfterMemory, Gfx11..=Gfx125, VMEM | DS => LDS_DIRECT,
        1 UntilValu, lds_direct_after_memory),
    row!(ScratchBase, Gfx125..=Gfx125, SCRATCH_PAIR => READS_SCRATCH_BASE | GETREG,
        10 ScalarWrites, scratch_base),
];

/// `checkVMEMHazards`. ACO adds gfx6 and gfx7.
fn sgpr_to_memory(pair: &InstPair) -> Need {
    // Otherwise no shader could load in its first five instructions. No compiler ends a prolog with
    // `v_cmpx`.
    let settled = if pair.from_entry { UnitSet::EXEC } else { UnitSet::EMPTY };
    Need::through((pair.written() - settled) & pair.then.reads(), 5)
}

/// `checkRWLaneHazards`.
fn sgpr_to_lane_select(pair: &InstPair) -> Need {
    let lane_select = |inst: &Inst| {
        inst.operands.get(2).and_then(Operand::reg).map_or(UnitSet::EMPTY, |reg| reg.set())
    };
    Need::through(pair.written() & pair.then.units(lane_select), 4)
}

/// What a VALU reads as data or as a mask: `exec` only where it is an operand.
fn data_reads(inst: &Inst) -> UnitSet {
    (inst.reads - UnitSet::EXEC) | scalars(inst, Operand::is_read)
}

/// `checkVALUHazards`.
fn sgpr_to_valu(pair: &InstPair) -> Need {
    Need::through(pair.written() & pair.then.units(data_reads), 2)
}

/// `checkSMRDHazards`.
fn sgpr_to_scalar_load(pair: &InstPair) -> Need {
    let is_at_risk = pair.first.may_be(Traits::VALU)
        || pair.then.may(|inst| inst.has_detail(Details::SCALAR_BUFFER));
    Need::through(pair.written() & pair.then.reads(), if is_at_risk { 4 } else { 0 })
}

/// `checkDivFMasHazards`.
fn vcc_to_divide(pair: &InstPair) -> Need {
    Need::through(pair.written() & UnitSet::VCC, 4)
}

/// ACO.
fn zero_flag(pair: &InstPair) -> Need {
    Need::through(pair.written() & (UnitSet::VCC | UnitSet::EXEC), 5)
}

/// `checkDPPHazards`, `checkMAIHazards`, `checkPermlaneHazards` and `checkVALUHazards`.
fn exec_to_valu(pair: &InstPair) -> Need {
    let distance = match pair.generation() {
        _ if pair.then.may_be(Traits::DPP) => 5,
        _ if pair.then.may_be(Traits::MFMA | Traits::PERMLANE) => 4,
        Gfx908 if pair.then.may_be(Traits::ACC_WRITE) => 4,
        Gfx942 | Gfx950 if pair.then.may_be(Traits::READ_LANE | Traits::WRITE_LANE) => 4,
        _ => 0,
    };
    Need::through(pair.written() & UnitSet::EXEC, distance)
}

/// The same four.
fn vgpr_to_valu(pair: &InstPair) -> Need {
    // DPP also reads its destination, for the lanes that have no source.
    if pair.then.may_be(Traits::DPP) {
        return Need::when(pair.share(WRITTEN, ANY), 2);
    }
    let distance = match pair.generation() {
        // The result of an MFMA has a row of its own.
        _ if !pair.first.may_be(Traits::VALU) || pair.first.is(Traits::MFMA) => 0,
        // So have those of a dot product and, on gfx908, of `v_accvgpr_write`.
        Gfx90a | Gfx942 | Gfx950 if !pair.is_strict() && pair.first.is(Traits::DOT) => 0,
        Gfx908 if !pair.is_strict() && pair.first.is(Traits::ACC_WRITE) => 0,
        _ if pair.then.may_be(Traits::MFMA | Traits::PERMLANE) => 2,
        Gfx908 if pair.then.may_be(Traits::ACC_WRITE) => 2,
        Gfx942 | Gfx950 if pair.then.may_be(Traits::READ_LANE) => 1,
        _ => 0,
    };
    Need::when(distance > 0 && pair.share(WRITTEN, READ), distance)
}

/// ACO.
fn interpolation_to_lane_read(pair: &InstPair) -> Need {
    Need::when(pair.share(WRITTEN, READ), 1)
}

/// `checkVALUHazards`: neither sort of result can be forwarded to the next instruction.
fn partial_result(pair: &InstPair) -> Need {
    if pair.first.may_be(Traits::PARTIAL)
        && pair.share(WRITTEN, ANY)
        && (pair.is_strict() || pair.first.may(Inst::selects_part_of_result))
    {
        return Need::always(1);
    }
    let changes_pipe = pair.first.may_be(Traits::TRANS) && !pair.then.is(Traits::TRANS);
    Need::when(changes_pipe && pair.share(WRITTEN, READ), 1)
}

/// `createsVALUHazard`: a store reads data beyond 64 bits in later cycles.
fn wide_store(pair: &InstPair) -> Need {
    let wide_data =
        |_, operand: &Operand| operand.is_read() && operand.reg().is_some_and(|reg| reg.count > 2);
    // Reading a register for `soffset` takes a buffer store one more cycle.
    let has_offset_register = pair.first.is(Traits::BUFFER)
        && pair.first.may(|inst| {
            let mut regs = inst.operands.iter().filter_map(Operand::reg);
            regs.any(|reg| reg.is_scalar() && reg.count == 1)
        });
    let mut distance = 1 + u8::from(pair.generation() >= Gfx942);
    if has_offset_register {
        // LLVM takes that for enough on every generation.
        distance = if pair.is_strict() { distance - 1 } else { 0 };
    }
    let overwrites_data =
        pair.first.may_be(Traits::BUFFER | Traits::FLAT) && pair.share(wide_data, WRITTEN);
    Need::when(overwrites_data, distance)
}

/// `checkReadM0Hazards`. ACO adds gfx6 and gfx7.
fn m0(pair: &InstPair) -> Need {
    let is_at_risk = if pair.then.may_be(Traits::MESSAGE | Traits::GDS) {
        pair.is_strict() || pair.generation() >= Gfx8
    } else {
        pair.generation() >= Gfx9
            && pair.then.reads().intersects(UnitSet::M0)
            && (pair.is_strict() || pair.then.may(reads_m0_early))
    };
    Need::through(UnitSet::M0, is_at_risk.into())
}

/// The readers of `m0` that LLVM pads for: not one that has it as an operand, nor `ds_append`, nor
/// a VALU under GPR indexing.
fn reads_m0_early(inst: &Inst) -> bool {
    let traits = inst.op.timing.traits;
    if traits.contains(Traits::DS) {
        inst.has_detail(Details::LANE_ADDRESS)
    } else if traits.intersects(Traits::VMEM) {
        let names_result = inst.operands.iter().any(Operand::is_written);
        let loads_to_lds = !traits.contains(Traits::STORE) && !names_result;
        loads_to_lds || !scalars(inst, Operand::is_read).intersects(UnitSet::M0)
    } else {
        traits.intersects(Traits::MOVREL | Traits::INTERP)
            || inst.traits().contains(Traits::READS_LDS_DIRECT)
    }
}

/// `checkGetRegHazards`, `checkSetRegHazards` and `checkRFEHazards`; ACO for VSKIP.
fn set_register(pair: &InstPair) -> Need {
    let register = |end: WindowEnd| {
        HardwareField::of(end.inst?, pair.context.target).map(|field| field.register)
    };
    if !pair.is_strict() {
        // `s_rfe` names no field, and reads TRAPSTS.
        let is_return = pair.then.is(Traits::GETREG) && register(pair.then).is_none();
        if is_return && register(pair.first) == Some(HardwareRegister::Exceptions) {
            return Need::when(pair.generation() >= Gfx8, 1);
        }
        let is_known = register(pair.first).is_some_and(|it| it != HardwareRegister::Other);
        if !is_known || register(pair.first) != register(pair.then) {
            return Need::default();
        }
    }
    let sets_vskip = |inst: &Inst| {
        HardwareField::of(inst, pair.context.target).is_none_or(|field| {
            field.register == HardwareRegister::Mode && field.mask() & HardwareField::VSKIP != 0
        })
    };
    let distance = if pair.then.may_be(Traits::GETREG)
        || pair.then.may_be(Traits::VALU | Traits::MEMORY) && pair.first.may(sets_vskip)
    {
        2
    } else if pair.then.may_be(Traits::SETREG) {
        1 + u8::from(pair.generation() >= Gfx8)
    } else {
        0
    };
    Need::always(distance)
}

/// `checkNSAtoVMEMHazard`; ACO for `v_writelane`.
fn scattered_addresses(pair: &InstPair) -> Need {
    if !pair.is_strict() {
        let is_long = pair.first.may(|inst| inst.scattered_address_words() >= 2);
        let is_odd = pair.then.may(|inst| inst.buffer_offset() & 6 != 0);
        return Need::when(is_long && pair.then.is(Traits::BUFFER) && is_odd, 1);
    }
    let is_scattered = |inst: &Inst| inst.scattered_address_words() > 0;
    let before_buffer = pair.first.may(is_scattered) && pair.then.may_be(Traits::BUFFER);
    let after_lane_write = pair.first.may_be(Traits::WRITE_LANE) && pair.then.may(is_scattered);
    Need::when(before_buffer || after_lane_write, 1)
}

/// LLVM pull request 214406: `v_perm_pk16_*` is followed by `v_nop`.
///
/// Some other VALUs do as well, so one in its place is the lesser fault: a SALU may not replace it.
fn table_lookup(pair: &InstPair) -> Need {
    let is_hint = pair.then.inst.is_some_and(|inst| inst.class() == Class::Delay);
    let is_safe = is_hint || pair.then.is(Traits::V_NOP);
    Need::when(!is_safe, if pair.then.is(Traits::VALU) { 1 } else { 2 })
}

/// `fixSMEMtoVectorWriteHazards`.
fn scalar_load_source(pair: &InstPair) -> Need {
    Need::through(pair.first.reads() & pair.then.writes(), 1)
}

/// `fixVcmpxPermlaneHazards`.
fn compare_to_permute(pair: &InstPair) -> Need {
    Need::when(pair.generation() != Gfx103, 1)
}

/// `fixVALUTransUseHazard`.
fn transcendental_use(pair: &InstPair) -> Need {
    Need::when(pair.between.transcendentals < 2 && pair.share(WRITTEN, READ), 6)
}

/// `fixVALUTransCoexecutionHazards`: on gfx1250 a transcendental runs beside the next VALU.
fn beside_transcendental(pair: &InstPair) -> Need {
    if pair.then.is(Traits::TRANS) {
        return Need::default();
    }
    if !pair.is_strict() {
        // LLVM looks only at the one vector result of an instruction that is no dual issue.
        let is_single = pair.then.may(|inst| inst.op.halves.is_none());
        let units = pair.written() & pair.then.units(data_reads);
        let is_linked = pair.share(WRITTEN, READ) || is_single && pair.share(READ, WRITTEN);
        return Need { units, ..Need::when(is_linked || !units.is_empty(), 1) };
    }
    let overwritten = pair.first.units(data_reads) & pair.then.writes();
    let units = pair.written() & pair.then.units(data_reads) | overwritten;
    let is_linked = !units.is_empty() || pair.share(WRITTEN, READ) || pair.share(READ, WRITTEN);
    Need { units, ..Need::when(is_linked, 1) }
}

/// `fixLdsDirectVALUHazard`: the load says in a field how many VALUs it lets run on.
fn lds_direct(pair: &InstPair) -> Need {
    const NO_WAIT: u8 = 15;
    let tolerated = pair.then.inst.map_or(NO_WAIT, Inst::tolerated_valus);
    // A transcendental finishes out of turn, so that only a count of 0 can be trusted near one.
    if pair.first.may_be(Traits::TRANS) {
        // ACO heeds only one that uses the register.
        Need::when(tolerated > 0 && (pair.is_strict() || pair.share(ANY, WRITTEN)), NO_WAIT)
    } else {
        Need::when(pair.share(ANY, WRITTEN), tolerated)
    }
}

/// `fixLdsDirectVMEMHazard`.
fn lds_direct_after_memory(pair: &InstPair) -> Need {
    let runs_on = pair.then.may(|inst| !inst.waits_for_sources());
    Need::when(runs_on && pair.share(ANY, WRITTEN), 1)
}

/// `fixScratchBaseForwardingHazard`.
fn scratch_base(pair: &InstPair) -> Need {
    let reads_base = |inst: &Inst| {
        pair.then.may_be(Traits::READS_SCRATCH_BASE)
            || HardwareField::of(inst, pair.context.target)
                .is_none_or(|field| field.register == HardwareRegister::ScratchBase)
    };
    // Between two stretches of unseen code there is no write of ours to keep apart.
    let is_at_risk = (pair.first.is_seen() || pair.then.is_seen()) && pair.then.may(reads_base);
    Need::through(pair.written() & SCRATCH_PAIR, if is_at_risk { 10 } else { 0 })
}
