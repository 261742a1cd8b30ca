//! What a mnemonic in lower case tells by itself, on whichever processor.
//!
//! A listing is cut into functions before its processor is known, and the branches of inline
//! assembly and of unknown opcodes must be seen too, so these do not ask the opcode table. Each
//! takes every spelling, and so an [`Opcode::name`](super::Opcode::name) as well.

/// Whether a word has the look of an AMDGPU mnemonic.
pub fn is_mnemonic(word: &str) -> bool {
    let word = word.as_bytes();
    let family =
        &word[..word.iter().position(|&byte| byte == b'_').map_or(word.len(), |at| at + 1)];
    matches!(family, b"s_" | b"v_" | b"ds_" | b"lds_" | b"exp" | b"export")
        || matches!(family, b"buffer_" | b"tbuffer_" | b"flat_" | b"global_" | b"scratch_")
        || matches!(family, b"image_" | b"tensor_" | b"cluster_")
}

pub fn is_scalar(word: &str) -> bool {
    word.starts_with("s_")
}

pub fn is_vector(word: &str) -> bool {
    word.starts_with("v_")
}

/// Whether its last operand is a place to go to.
pub fn is_branch(word: &str) -> bool {
    word == "s_branch" || word.starts_with("s_cbranch_") || word.starts_with("s_subvector_loop_")
}

/// The two branches that have no distance in them.
pub fn branches_through_registers(word: &str) -> bool {
    matches!(word, "s_cbranch_g_fork" | "s_cbranch_join")
}

pub fn is_relative_call(word: &str) -> bool {
    matches!(word, "s_call_b64" | "s_call_i64")
}

/// Whether code never runs on to the next instruction.
pub fn stops(word: &str) -> bool {
    word.starts_with("s_endpgm") || word == "s_branch" || is_code_end(word) || sets_pc(word)
}

/// What follows the last function from gfx10 on, so that the prefetcher reads no data.
pub fn is_code_end(word: &str) -> bool {
    word == "s_code_end"
}

/// Whether a whole statement is one that linkers and compilers fill gaps with.
pub fn is_filler(statement: &str) -> bool {
    is_code_end(statement) || statement == "s_nop 0"
}

/// The encodings of those two.
pub fn is_filler_word(word: i64) -> bool {
    matches!(word, 0xbf9f_0000 | 0xbf80_0000)
}

pub fn gets_pc(word: &str) -> bool {
    matches!(word, "s_getpc_b64" | "s_get_pc_i64")
}

pub fn sets_pc(word: &str) -> bool {
    matches!(word, "s_setpc_b64" | "s_set_pc_i64")
}

/// The long branch of gfx1250.
pub fn adds_to_pc(word: &str) -> bool {
    word == "s_add_pc_i64"
}

pub fn is_scalar_add(word: &str) -> bool {
    word.starts_with("s_add")
}

pub fn is_scalar_sum(word: &str) -> bool {
    is_scalar_add(word) || word.starts_with("s_sub")
}

/// Whether the two make a 64-bit add, the first of the low words and the second of the high.
pub fn add_with_carry(low: &str, high: &str) -> bool {
    matches!(low, "s_add_u32" | "s_add_co_u32") && matches!(high, "s_addc_u32" | "s_add_co_ci_u32")
}

/// What gfx12 does to the high half of the program counter before it adds to it.
pub fn extends_pc(word: &str) -> bool {
    word == "s_sext_i32_i16"
}

pub fn is_wait(word: &str) -> bool {
    word.starts_with("s_wait")
}

/// Whether it only passes time or gives a hint, so that its operand is no place.
pub fn only_delays(word: &str) -> bool {
    is_wait(word) || matches!(word, "s_nop" | "s_delay_alu")
}

/// What the entry sequence of a gfx1250 kernel ends with.
pub fn is_global_prefetch(word: &str) -> bool {
    word.starts_with("global_prefetch")
}

/// How a statement changes what the VGPRs that later instructions name stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModeSwitch {
    /// It may set VSKIP.
    Skip,
    /// It sets the VGPR banks of gfx1250.
    Banks,
    IndexingOn,
    IndexingOff,
    /// It writes a hardware register, which may be MODE.
    HardwareRegister,
}

/// The statement may be unknown code, so a mnemonic counts wherever it stands. Only one that stands
/// alone is trusted to switch a mode off.
pub fn mode_switch(statement: &str) -> Option<ModeSwitch> {
    const SWITCHES: [(&str, ModeSwitch); 4] = [
        ("s_setvskip", ModeSwitch::Skip),
        ("s_set_vgpr_msb", ModeSwitch::Banks),
        ("s_set_gpr_idx_on", ModeSwitch::IndexingOn),
        ("s_setreg", ModeSwitch::HardwareRegister),
    ];
    if statement == "s_set_gpr_idx_off" {
        return Some(ModeSwitch::IndexingOff);
    }
    SWITCHES.iter().find(|(name, _)| statement.contains(name)).map(|&(_, switch)| switch)
}

/// Whether its third operand is the number of a lane.
pub fn selects_lane(word: &str) -> bool {
    matches!(word, "v_readlane_b32" | "v_writelane_b32")
}

/// The width of `exec` that a scalar instruction saves or writes without naming it.
pub fn exec_width(word: &str) -> Option<u8> {
    match word {
        _ if word.ends_with("exec_b64") => Some(64),
        _ if word.ends_with("exec_b32") => Some(32),
        _ => None,
    }
}
