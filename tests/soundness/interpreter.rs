//! Runs carry chains before and after optimization, on an interpreter that shares no code with it.

use std::fmt::Write;

use fastrand::Rng;

use super::programs::Generator;
use super::*;

const CORNERS: [u32; 10] = [0, 0, 1, 2, !0, !0, !1, 1 << 31, !0 >> 1, 0xffff];
const CHAINS: u64 = 80;
const RUNS: usize = 48;

#[derive(Clone)]
struct Wave {
    sgprs: [u32; 32],
    scc: bool,
}

#[derive(Clone, Copy)]
enum Operand {
    Word(usize),
    Pair(usize),
    Constant(u64),
}

fn operand(text: &str, is_wide: bool) -> Operand {
    if let Some(pair) = text.strip_prefix("s[") {
        return Operand::Pair(pair.split(':').next().unwrap().parse().unwrap());
    }
    match (text.strip_prefix('s'), text.strip_prefix("0x")) {
        (Some(number), _) => Operand::Word(number.parse().unwrap()),
        (_, Some(hex)) => Operand::Constant(u64::from_str_radix(hex, 16).unwrap()),
        _ if !text.contains('.') => Operand::Constant(text.parse::<i64>().unwrap() as u64),
        _ if is_wide => Operand::Constant(text.parse::<f64>().unwrap().to_bits()),
        _ => Operand::Constant(text.parse::<f32>().unwrap().to_bits().into()),
    }
}

/// Each instruction's name as gfx9 spells it, and its operands.
fn decode(text: &str) -> Vec<(String, Vec<Operand>)> {
    let is_padding =
        |line: &str| ["s_nop", "s_wait", "s_delay"].iter().any(|name| line.starts_with(name));
    let statements = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('.') && !is_padding(line));
    let decode = |statement: &str| {
        let (name, operands) = statement.split_once(' ').unwrap();
        let name =
            name.replace("add_co_ci", "addc").replace("sub_co_ci", "subb").replace("_co_", "_");
        let operands =
            operands.split(", ").map(|text| operand(text, name.ends_with("64"))).collect();
        (name, operands)
    };
    statements.map(decode).collect()
}

impl Wave {
    fn read(&self, operand: Operand) -> u64 {
        match operand {
            Operand::Word(at) => self.sgprs[at].into(),
            Operand::Pair(at) => u64::from(self.sgprs[at]) | u64::from(self.sgprs[at + 1]) << 32,
            Operand::Constant(bits) => bits,
        }
    }

    fn compare(&mut self, name: &str, operands: &[Operand]) {
        let [a, b] = [0, 1].map(|place| self.read(operands[place]));
        let b =
            if name.starts_with("s_cmpk") && name.ends_with("i32") { b as i16 as u64 } else { b };
        let order = match &name[name.len() - 3..] {
            "u64" => a.cmp(&b),
            "u32" => (a as u32).cmp(&(b as u32)),
            _ => (a as i32).cmp(&(b as i32)),
        };
        self.scc = match name.split('_').nth(2).unwrap() {
            "eq" => order.is_eq(),
            "lg" => order.is_ne(),
            "lt" => order.is_lt(),
            "le" => order.is_le(),
            "gt" => order.is_gt(),
            _ => order.is_ge(),
        };
    }

    /// The result, and the new SCC if there is one.
    fn compute(&self, name: &str, old: u64, a: u64, b: u64) -> (u64, Option<bool>) {
        let (x, y, carry) = (a & 0xffff_ffff, b & 0xffff_ffff, u64::from(self.scc));
        let signed = |word: u64| i64::from(word as i32);
        let unsigned_sum = |sum: u64| (sum, Some(sum >> 32 != 0));
        let signed_sum = |sum: i64| (sum as u64, Some(i32::try_from(sum).is_err()));
        let tested = |bits: u64| {
            (bits, Some(if name.ends_with("64") { bits != 0 } else { bits as u32 != 0 }))
        };
        match name.trim_end_matches("_b32").trim_end_matches("_b64") {
            "s_mov" => (a, None),
            "s_movk_i32" => (a as i16 as u64, None),
            "s_brev" => ((a as u32).reverse_bits().into(), None),
            "s_bfm" if name.ends_with("64") => (((1 << (a & 63)) - 1) << (b & 63), None),
            "s_bfm" => (((1 << (a & 31)) - 1) << (b & 31), None),
            "s_cselect" => (if self.scc { a } else { b }, None),
            "s_add_u32" => unsigned_sum(x + y),
            "s_addc_u32" => unsigned_sum(x + y + carry),
            "s_sub_u32" => unsigned_sum(x.wrapping_sub(y)),
            "s_subb_u32" => unsigned_sum(x.wrapping_sub(y + carry)),
            "s_lshl1_add_u32" | "s_lshl2_add_u32" | "s_lshl3_add_u32" | "s_lshl4_add_u32" => {
                unsigned_sum((x << (name.as_bytes()[6] - b'0')) + y)
            }
            "s_add_i32" => signed_sum(signed(a) + signed(b)),
            "s_addk_i32" => signed_sum(signed(old) + i64::from(a as i16)),
            "s_sub_i32" => signed_sum(signed(a) - signed(b)),
            "s_mul_i32" => (x * y, None),
            "s_mulk_i32" => ((signed(old) * i64::from(a as i16)) as u64, None),
            "s_mul_hi_u32" => ((x * y) >> 32, None),
            "s_mul_u64" => (a.wrapping_mul(b), None),
            "s_add_nc_u64" => (a.wrapping_add(b), None),
            "s_sub_nc_u64" => (a.wrapping_sub(b), None),
            "s_and" => tested(a & b),
            "s_or" => tested(a | b),
            "s_xor" => tested(a ^ b),
            "s_not" => tested(!a),
            "s_lshl" if name.ends_with("64") => tested(a << (b & 63)),
            "s_lshr" if name.ends_with("64") => tested(a >> (b & 63)),
            "s_lshl" => tested(x << (b & 31)),
            "s_lshr" => tested(x >> (b & 31)),
            "s_ashr_i32" => tested((signed(a) >> (b & 31)) as u64),
            _ => panic!("the interpreter lacks {name}"),
        }
    }

    fn run(mut self, code: &[(String, Vec<Operand>)]) -> Wave {
        for (name, operands) in code {
            if name.starts_with("s_cmp") {
                self.compare(name, operands);
                continue;
            }
            let [old, a, b] =
                [0, 1, 2].map(|place| operands.get(place).map_or(0, |&operand| self.read(operand)));
            let (result, scc) = self.compute(name, old, a, b);
            self.scc = scc.unwrap_or(self.scc);
            match operands[0] {
                Operand::Word(at) => self.sgprs[at] = result as u32,
                Operand::Pair(at) => {
                    self.sgprs[at..at + 2].copy_from_slice(&[result as u32, (result >> 32) as u32])
                }
                Operand::Constant(_) => panic!("{name} writes a constant"),
            }
        }
        self
    }
}

/// A sum of words and products, column by column, with every carry saved in a register as
/// GlobalISel does. Now and then one is lost or counted twice. The words of the result end in `s0`
/// up.
fn column_sum(words: usize, rng: &mut Rng) -> String {
    let (mut text, mut carries) = (String::new(), None);
    let mut emit = |statement: String| writeln!(text, "\t{statement}").unwrap();
    for column in 0..words {
        let (sum, saved) = (16 + column, 24 + column % 2);
        emit(format!(
            "s_mov_b32 s{sum}, {}",
            carries.map_or(format!("s{}", rng.usize(..8)), |at| format!("s{at}"))
        ));
        emit(format!("s_mov_b32 s{saved}, 0"));
        for _ in 0..rng.usize(1..5) {
            let (a, b) = (rng.usize(..4), rng.usize(4..8));
            emit(match rng.u8(..6) {
                0 | 1 => format!("s_mul_i32 s26, s{a}, s{b}"),
                2 | 3 => format!("s_mul_hi_u32 s26, s{a}, s{b}"),
                4 => format!("s_mov_b32 s26, {:#x}", CORNERS[a + b - 1]),
                _ => format!("s_mov_b32 s26, s{b}"),
            });
            let subtracts = rng.u8(..8) == 0;
            emit(format!("s_{}_u32 s{sum}, s{sum}, s26", if subtracts { "sub" } else { "add" }));
            emit("s_cselect_b32 s27, 1, 0".to_owned());
            for _ in 0..[0, 2].get(rng.usize(..24)).copied().unwrap_or(1) {
                emit(format!(
                    "s_{}_i32 s{saved}, s{saved}, s27",
                    if subtracts { "sub" } else { "add" }
                ));
            }
        }
        carries = Some(saved);
    }
    (0..words).for_each(|word| emit(format!("s_mov_b32 s{word}, s{}", 16 + word)));
    text
}

#[test]
fn optimized_carry_chains_compute_the_same_on_corner_values() {
    let machines = Machine::all()
        .into_iter()
        .filter(|it| ["gfx900", "gfx1100", "gfx1200", "gfx1250"].contains(&it.cpu));
    let machines: Vec<_> = machines.collect();
    let (mut given, mut left) = (0, 0);
    for seed in 0..seeds().end * CHAINS {
        let mut rng = Rng::with_seed(seed);
        let (machine, live) = (machines[rng.usize(..machines.len())], rng.usize(2..=6));
        let chains = if seed % 2 == 0 { rng.usize(1..10) } else { 0 };
        let mut text =
            Generator::new(machine, seed).fragment(chains, 4 * rng.u32(1..4), &["carry"]);
        if chains == 0 {
            text += &column_sum(live, &mut rng);
        }
        let mut options = options(machine);
        options.live_out = Some(format!("s0-s{}", live - 1));
        let result = optimized(&format!("chain-{seed}"), &text, &options);

        let (before, after) = (decode(&text), decode(&result));
        (given, left) = (given + before.len(), left + after.len());
        for _ in 0..RUNS {
            let mut word = |_| {
                CORNERS.get(rng.usize(..CORNERS.len() + 3)).copied().unwrap_or_else(|| rng.u32(..))
            };
            let start = Wave { sgprs: std::array::from_fn(&mut word), scc: word(0) & 1 == 1 };
            let [expected, found] = [&before, &after].map(|code| start.clone().run(code).sgprs);
            assert_eq!(
                expected[..live],
                found[..live],
                "seed {seed}, from {:x?}:\n{text}\n{result}",
                &start.sgprs[..12]
            );
        }
    }
    assert!(left * 4 < given * 3, "only {given} to {left}");
}
