//! The names of the hazards.

use std::fmt;

/// A row of the hazard tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rule {
    SgprToMemory,
    SgprToLaneSelect,
    SgprToValu,
    SgprToScalarLoad,
    VccToDivide,
    ZeroFlagAsData,
    ExecToValu,
    VgprToValu,
    VgprToMemory,
    PartialResult,
    WideStore,
    M0,
    SetReg,
    InstructionCache,
    Accumulator,
    MatrixResult,
    MatrixInput,
    DoubleMatrix,
    AtomicToDenormMode,
    ScatteredAddresses,
    ModeToVgprBank,
    ScalarLoadSource,
    CompareToPermute,
    Transcendental,
    Wmma,
    LdsDirect,
    LdsDirectAfterMemory,
    TableLookup,
    ScratchBase,
    MemorySource,
    ExecRead,
    MaskWrite,
    MaskWriteBySalu,
    MaskRead,
    PartialForwarding,
    SgprPair,
    LoadInFlight,
    CallersLoad,
    VectorLoadInFlight,
    ExportSourceInFlight,
    ValuResultInFlight,
    ValuSourceInFlight,
    MemorySourceInFlight,
    MemoryAtExit,
    ValuAtExit,
    SourceAtExit,
    UnseenResult,
    UnseenSource,
    LdsAcrossBranch,
    SourceInFlight,
    ExportInFlight,
    StaleVccz,
    DistantVccz,
    Replay,
    LoadOntoAddress,
    Padding,
    /// The search gave up, so no edit can be shown to be safe.
    Unchecked,
}

impl Rule {
    /// Whether the finding is about `first` alone, `then` being whatever comes next.
    pub(super) fn belongs_to_first(self) -> bool {
        matches!(
            self,
            Rule::MaskWrite | Rule::MaskWriteBySalu | Rule::UnseenResult | Rule::UnseenSource
        )
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Rule::SgprToMemory => {
                "vector memory reads a scalar register too soon after a VALU wrote it"
            }
            Rule::SgprToLaneSelect => {
                "a lane is selected by a register too soon after a VALU wrote it"
            }
            Rule::SgprToValu => "a VALU reads a scalar register too soon after a VALU wrote it",
            Rule::SgprToScalarLoad => {
                "a scalar load reads a register too soon after it was written"
            }
            Rule::VccToDivide => "v_div_fmas comes too soon after a VALU wrote vcc",
            Rule::ZeroFlagAsData => "vccz or execz is read too soon after a VALU wrote the mask",
            Rule::ExecToValu => {
                "a cross-lane or matrix instruction comes too soon after a VALU wrote exec"
            }
            Rule::VgprToValu => {
                "a cross-lane or matrix instruction reads a VGPR too soon after it was written"
            }
            Rule::VgprToMemory => {
                "memory reads a VGPR too soon after a VALU wrote it, in matrix code"
            }
            Rule::PartialResult => "a transcendental or partial result is used too soon",
            Rule::WideStore => "the data of a wide store is overwritten too soon",
            Rule::M0 => "m0 is used too soon after a SALU wrote it",
            Rule::SetReg => "a hardware register is used too soon after s_setreg",
            Rule::InstructionCache => "code runs too soon after s_icache_inv",
            Rule::Accumulator => {
                "the result of a dot product or of v_accvgpr_write is used too soon"
            }
            Rule::MatrixResult => "the result of an MFMA is used or overwritten too soon",
            Rule::MatrixInput => "the C input of an MFMA is overwritten too soon",
            Rule::DoubleMatrix => {
                "a double-precision FMA comes too soon after a double-precision MFMA"
            }
            Rule::AtomicToDenormMode => {
                "s_denorm_mode comes too soon after a floating-point atomic"
            }
            Rule::ScatteredAddresses => {
                "an image with scattered addresses is next to a buffer access or v_writelane"
            }
            Rule::ModeToVgprBank => "s_set_vgpr_msb comes right after s_setreg",
            Rule::ScalarLoadSource => {
                "a VALU overwrites a register that a scalar load may still read"
            }
            Rule::CompareToPermute => "v_permlane follows v_cmpx with no VALU between",
            Rule::Transcendental => {
                "too few VALUs separate a transcendental from a user of its registers"
            }
            Rule::Wmma => "too few VALUs separate a WMMA from a user of its registers",
            Rule::LdsDirect => "a direct load from LDS overwrites a VGPR that a VALU may still use",
            Rule::LdsDirectAfterMemory => {
                "a direct load from LDS overwrites a VGPR that memory may still read"
            }
            Rule::TableLookup => "v_perm_pk16 is not followed by v_nop",
            Rule::ScratchBase => {
                "the flat scratch base is read too soon after a write of s102 or s103"
            }
            Rule::MemorySource => {
                "a scalar write overtakes a vector memory instruction that reads the register"
            }
            Rule::ExecRead => "a VALU writes exec while another unit may still read it",
            Rule::MaskWrite => "a register that was a lane mask is written with no wait after",
            Rule::MaskWriteBySalu => {
                "a SALU writes a register that was just a lane mask, with no wait after"
            }
            Rule::MaskRead => {
                "a register that was a lane mask is written, then read with no wait between"
            }
            Rule::PartialForwarding => {
                "a VALU reads two fresh VGPRs that were written under different exec masks"
            }
            Rule::SgprPair => {
                "a register whose pair a VALU has read is written, then read with no wait between"
            }
            Rule::LoadInFlight => "a register is used before the wait for the load that writes it",
            Rule::CallersLoad => "a register is used before the wait for a caller's loads",
            Rule::VectorLoadInFlight => {
                "a vector register is used before the wait for the load that writes it"
            }
            Rule::ExportSourceInFlight => {
                "the data of an export or a store is overwritten before its wait"
            }
            Rule::ValuResultInFlight => {
                "memory uses the result of a VALU that no wait covers, in expert scheduling mode"
            }
            Rule::ValuSourceInFlight => {
                "a load overwrites a source of a VALU that no wait covers, in expert scheduling mode"
            }
            Rule::MemorySourceInFlight => {
                "a VGPR is overwritten while memory may still read it, in expert scheduling mode"
            }
            Rule::MemoryAtExit => "the function is left with no wait for its memory instructions",
            Rule::ValuAtExit => "the function is left with no wait for its VALUs",
            Rule::SourceAtExit => "the function is left while memory may still read its VGPRs",
            Rule::UnseenResult => "a vector register is used that unseen code may have yet to write",
            Rule::UnseenSource => {
                "a vector register is overwritten that unseen code may have yet to read"
            }
            Rule::LdsAcrossBranch => {
                "LDS and vector memory are used on either side of a branch, with no wait for stores"
            }
            Rule::LoadOntoAddress => {
                "a wide scalar load overwrites its own address, which a replay would read again"
            }
            Rule::SourceInFlight => {
                "a source of a memory instruction is overwritten before its wait"
            }
            Rule::ExportInFlight => "exec is written before the wait for an export",
            Rule::StaleVccz => "a branch tests vccz, which may be stale",
            Rule::DistantVccz => {
                "a branch tests vccz, but its block does not write the whole of vcc"
            }
            Rule::Replay => "adjacent memory instructions could not be replayed after a page fault",
            Rule::Padding => "padding that the hardware needs here is missing",
            Rule::Unchecked => "the hazards could not be checked within the budget",
        })
    }
}
