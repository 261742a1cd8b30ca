//! A very large function.

/// A function of about so many lines, in small loops and branches, with random operands.
pub fn listing(lines: usize, seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut text = String::from("large:\n");
    for block in 0..lines / 25 {
        text += &format!(".L{block}:\ns_and_saveexec_b64 s[40:41], vcc\n");
        for _ in 0..21 {
            let [a, b, c] = [(); 3].map(|()| rng.u32(..32));
            text += &match rng.u32(..8) {
                0 => format!("s_mov_b32 s{a}, s{b}\n"),
                1 => format!("s_add_u32 s{a}, s{b}, s{c}\n"),
                2 => format!("s_mul_i32 s{a}, s{b}, {c}\n"),
                3 => format!("v_xor_b32_e32 v{a}, s{b}, v{c}\n"),
                4 => format!("v_add_u32_e32 v{a}, v{b}, v{c}\n"),
                5 => format!("v_mul_lo_u32 v{a}, v{b}, v{c}\n"),
                6 => format!("v_sub_f32_e32 v{a}, v{b}, v{c}\n"),
                _ => format!("ds_write_b32 v{a}, v{b}\n"),
            };
        }
        text += &format!("s_or_b64 exec, exec, s[40:41]\ns_cbranch_scc1 .L{block}\n");
    }
    text + "s_endpgm\n"
}
