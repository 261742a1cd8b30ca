//! `verify` of two code objects.

use super::*;

/// Links `code` twice. `old => new` is a line that differs. Gives what `verify` does with the two.
fn verdict(desk: &Desk, code: &str) -> crate::Run {
    let versions = code.split('|').map(|line| line.split_once("=>").unwrap_or((line, line)));
    let (before, after): (Vec<_>, Vec<_>) = versions.unzip();
    link(desk, "gfx900", &before.join("|"));
    desk.ok("mv k.hsaco before.hsaco");
    link(desk, "gfx900", &after.join("|"));
    desk.sh("gcnpeep verify before.hsaco k.hsaco")
}

#[test]
#[ignore = "needs LLVM 22"]
fn objects_that_were_linked_apart_are_compared_by_what_they_refer_to() {
    let desk = Desk::new();
    let dead = "s_mov_b32 s9, 7 =>|".repeat(100);
    let code = format!(
        "kernel k|s_nop 7|s_nop 7|{dead}s_nop 7|s_getpc_b64 s[6:7]|\
         s_add_u32 s6, s6, t@rel32@lo+4|s_addc_u32 s7, s7, t@rel32@hi+12|s_load_dword s4, s[6:7], 0|\
         s_waitcnt 0|s_cbranch_scc0 .La|{STORE}|.La:|s_barrier|.Lb:|s_endpgm|end k|\
         kernel g|s_endpgm|end g|.data|.quad g|t:|.long 1"
    );
    assert!(verdict(&desk, &code).out.starts_with("proved"));
    for (old, new, words) in [
        ("s_add_u32 s6, s6, t@rel32@lo+4", "s_add_u32 s6, s6, t@rel32@lo+8", ": k: "),
        ("s_cbranch_scc0 .La", "s_cbranch_scc0 .Lb", ": k: "),
        ("s_cbranch_scc0 .La", "s_cbranch_scc1 .La", ": k: "),
        ("s_load_dword s4, s[6:7], 0", "s_load_dword s4, s[6:7], 4", ": k: "),
        ("s_barrier", ".long 0xbf8a0100", ": k: "),
        (".long 1", ".long 2", "the section `.data` differs"),
        (".quad g", ".quad k", "a relocation differs"),
    ] {
        let run = verdict(&desk, &code.replace(old, &format!("{old} => {new}")));
        assert!(run.code == 1 && run.out.contains(words), "{new}: {run:?}");
    }
    desk.refused("gcnpeep verify k.s k.hsaco", "only one of the two is a binary");
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_descriptor_may_only_give_up_registers_that_the_code_does_not_use() {
    const RSRC1: usize = 48;
    let desk = Desk::new();
    // With `xnack_mask`, the code needs 25 SGPRs. The descriptor has 48.
    link(&desk, "gfx900", "kernel k|buffer_store_dword v0, off, s[0:3], s20|s_endpgm|end k");
    let image = bytes(&desk, "k.hsaco");
    let descriptor = place(&image, "k.kd").start;
    let with_word = |offset: usize, change: &dyn Fn(u32) -> u32| {
        let mut image = image.clone();
        let word = image[descriptor + offset..].first_chunk_mut().unwrap();
        *word = change(u32::from_le_bytes(*word)).to_le_bytes();
        desk.write("other.hsaco", image);
        desk.sh("gcnpeep verify k.hsaco other.hsaco").code
    };
    let with_sgprs =
        |count: u32| with_word(RSRC1, &|word| word & !(15 << 6) | (count / 8 - 1) << 6);
    assert_eq!([24, 32, 56].map(with_sgprs), [1, 0, 1]);
    // The size of LDS, the entry, and a float mode.
    for (offset, bit) in [(0, 8), (16, 2), (RSRC1, 16)] {
        assert_eq!(with_word(offset, &|word| word ^ 1 << bit), 1, "{offset}");
    }
}
