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
    GdsAtEnd,
    DeallocVgprs,
    ExportPriority,
    LongBranch,
    EntrySequence,
    BarrierArrive,
    GetRegWhileBusy,
    SetMode,
    /// The search gave up, so no edit can be shown to be safe.
    Unchecked,
}

impl Rule {
    /// Whether LLVM 22 and ACO both keep it. Some that they do keep are weaker under
    /// [`super::RuleSet::Agreed`], as their rows say.
    pub(super) fn is_agreed(self) -> bool {
        !matches!(
            self,
            // These are newer than LLVM 22.
            Rule::TableLookup
                | Rule::ModeToVgprBank
                | Rule::ValuSourceInFlight
                // Compilers wait at different places between the write and `MaskRead`.
                | Rule::MaskWrite
                | Rule::MaskWriteBySalu
                // LLVM knows when the address is aligned, and when the branch needs no waits.
                | Rule::LoadOntoAddress
                | Rule::LongBranch
                // Only LLVM is this careful.
                | Rule::DistantVccz
                | Rule::GdsAtEnd
                // A prefetch may come early for reasons of its own.
                | Rule::EntrySequence
        )
    }

    /// Whether it asks for padding at one instruction, whatever came before.
    pub fn is_rote(self) -> bool {
        matches!(self, Rule::DeallocVgprs | Rule::SetMode)
    }

    /// Whether it is about what a function leaves to the code that runs next.
    pub(super) fn is_at_exit(self) -> bool {
        matches!(self, Rule::MemoryAtExit | Rule::ValuAtExit | Rule::SourceAtExit)
    }

    /// Whether an instruction opens it, and its state does not say which.
    pub(super) fn has_unrecorded_cause(self) -> bool {
        self.is_at_exit()
            || matches!(
                self,
                Rule::LoadInFlight
                    | Rule::ExportInFlight
                    | Rule::SgprPair
                    | Rule::MaskRead
                    | Rule::StaleVccz
                    | Rule::DistantVccz
                    | Rule::MemorySource
                    | Rule::ExecRead
                    | Rule::PartialForwarding
                    | Rule::SourceInFlight
                    | Rule::LdsAcrossBranch
            )
    }

    /// What to do about a finding that has no [`super::Cure`].
    pub fn advice(self) -> Option<&'static str> {
        Some(match self {
            Rule::ScalarLoadSource => "put `s_mov_b32 null, 0` before this",
            Rule::CompareToPermute => "put `v_mov_b32 v0, v0` before this",
            Rule::StaleVccz | Rule::DistantVccz => {
                "put `s_mov_b64 vcc, vcc` before this, and after any wait for a scalar load"
            }
            Rule::LoadOntoAddress => "load into other registers",
            Rule::GdsAtEnd => "put `s_nop 0` before `s_endpgm`",
            Rule::ExportPriority => "put `s_nop 0` twice after this",
            Rule::LongBranch => {
                "put `s_waitcnt_depctr 0xfffe` after `s_getpc_b64` and after the adds"
            }
            Rule::EntrySequence => "put `v_nop` before this",
            Rule::BarrierArrive => "put `s_wait_alu 0xffe3` before this and after it",
            _ => return None,
        })
    }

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
            Rule::GdsAtEnd => "the wave ends right after the wait for a GDS operation",
            Rule::DeallocVgprs => "the message that frees the VGPRs does not follow s_nop",
            Rule::ExportPriority => "the priority is lowered after an export, and not for long enough",
            Rule::LongBranch => "a long branch does not wait for its own writes",
            Rule::EntrySequence => "the prefetch that opens a kernel does not follow v_nop",
            Rule::BarrierArrive => "an asynchronous barrier arrival is not kept apart from memory",
            Rule::GetRegWhileBusy => "a status register is read while instructions may still change it",
            Rule::SetMode => "the mode is set while VALUs may still depend on it",
            Rule::Unchecked => "the hazards could not be checked within the budget",
        })
    }
}
