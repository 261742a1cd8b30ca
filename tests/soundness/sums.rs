//! Random per-lane sums: of any width, in each of the ways that compilers spell a carry, under a
//! changing `exec`, and with loads and stores in their midst.

use std::fmt::Write;

use fastrand::Rng;

use super::random::{padded, settled};
use super::*;

/// The VGPRs below this are temporaries, which are used in turn and so soon overwritten.
const FIRST_LASTING: u32 = 22;
/// No operation starts above this VGPR.
const LAST_START: u32 = 120;

/// The VGPRs of its words, the lowest first.
type Number = Vec<u32>;

struct Sums {
    machine: Machine,
    rng: Rng,
    text: String,
    next_lasting: u32,
    temporaries: u32,
    /// Where the next word is loaded from or stored.
    offset: u32,
}

impl Sums {
    fn listing(machine: Machine, seed: u64, kernels: usize) -> String {
        let text = format!("\t.amdgcn_target \"amdgcn-amd-amdhsa--{}\"\n", machine.cpu);
        let rng = Rng::with_seed(seed);
        let mut sums = Sums { machine, rng, text, next_lasting: 0, temporaries: 0, offset: 0 };
        (0..kernels).for_each(|number| sums.kernel(&format!("k{number}")));
        sums.text
    }

    fn kernel(&mut self, name: &str) {
        (self.next_lasting, self.offset) = (FIRST_LASTING, 0);
        writeln!(self.text, "\t.text\n\t.globl {name}\n\t.p2align 8\n\t.type {name},@function")
            .unwrap();
        writeln!(self.text, "{name}:").unwrap();
        self.emit("v_lshlrev_b32 v0, 9, v0");
        self.emit("s_mov_{w} s[4:5]*, {exec}");
        let mut number = self.load();
        for _ in 0..self.rng.u32(1..=3) {
            if self.next_lasting > LAST_START {
                break;
            }
            self.maybe_change_exec(3);
            let other = if self.rng.u32(..5) == 0 { number.clone() } else { self.load() };
            number = match self.rng.u32(..5) {
                0 => self.add(&number, &other),
                1 => self.subtract(&number, &other),
                2 => self.reduce(&number, &other),
                _ => self.multiply(&number, &other),
            };
            number.truncate(self.rng.usize(2..=6));
            if self.rng.u32(..4) == 0 {
                self.store(&number[..1]);
            }
        }
        self.store(&number);
        self.emit("s_endpgm");
        writeln!(self.text, ".L{name}_end:\n\t.size {name}, .L{name}_end-{name}").unwrap();
        self.text += &self.machine.descriptor(name, self.next_lasting.next_multiple_of(4));
    }

    /// `s[N:M]*` stands for a lane mask, and names in braces are spelled for the processor.
    fn emit(&mut self, statement: &str) {
        let mut line = String::new();
        for (place, part) in statement.split(['{', '}']).enumerate() {
            line += if place % 2 == 0 { part } else { self.machine.spelling(part) };
        }
        for low in [4, 6] {
            let pair = format!("s[{low}:{}]", low + 1);
            let mask = if self.machine.lanes == 32 { format!("s{low}") } else { pair.clone() };
            line = line.replace(&format!("{pair}*"), &mask);
        }
        writeln!(self.text, "\t{line}").unwrap();
    }

    fn lasting(&mut self) -> u32 {
        self.next_lasting += 1;
        self.next_lasting - 1
    }

    /// The low word of an aligned pair.
    fn temporary(&mut self) -> u32 {
        self.temporaries += 2;
        2 + self.temporaries % (FIRST_LASTING - 2)
    }

    fn access(&mut self, mnemonic: &str, word: u32) {
        self.offset += 4;
        self.emit(&format!("{mnemonic} v{word}, v0, s[8:11], s12 offen offset:{}", self.offset));
    }

    fn load(&mut self) -> Number {
        let number: Number = (0..self.rng.u32(2..=4)).map(|_| self.lasting()).collect();
        number.iter().for_each(|&word| self.access("buffer_load_dword", word));
        self.emit("{wait}");
        number
    }

    fn store(&mut self, number: &[u32]) {
        number.iter().for_each(|&word| self.access("buffer_store_dword", word));
    }

    fn maybe_change_exec(&mut self, odds: u32) {
        match self.rng.u32(..2 * odds) {
            0 => {
                self.emit(&format!("v_cmp_gt_i32 {{vcc}}, 0, v{FIRST_LASTING}"));
                self.emit("s_and_{w} {exec}, {exec}, {vcc}");
            }
            1 => self.emit("s_mov_{w} {exec}, s[4:5]*"),
            _ => {}
        }
    }

    fn copy(&mut self, to: u32, from: Option<u32>) {
        let source = from.map_or("0".to_owned(), |word| format!("v{word}"));
        self.emit(&format!("v_mov_b32 v{to}, {source}"));
    }

    fn keep(&mut self, word: u32) -> u32 {
        let kept = self.lasting();
        self.copy(kept, Some(word));
        kept
    }

    /// A pair that holds a word.
    fn extend(&mut self, word: Option<u32>) -> u32 {
        let pair = self.temporary();
        self.copy(pair, word);
        self.copy(pair + 1, None);
        pair
    }

    /// A pair that holds the sum of two words.
    fn add_words(&mut self, x: u32, y: Option<u32>) -> u32 {
        let Some(y) = y else { return self.extend(Some(x)) };
        if self.machine.adds_pairs() && self.rng.bool() {
            let [x, y] = [x, y].map(|word| self.extend(Some(word)));
            let [sum, addend] = [x, y].map(|low| format!("v[{low}:{}]", low + 1));
            self.emit(&format!("v_lshl_add_u64 {sum}, {sum}, 0, {addend}"));
            return x;
        }
        let low = self.temporary();
        let (high, mask) = (low + 1, ["{vcc}", "s[6:7]*"][self.rng.usize(..2)]);
        self.emit(&format!("{{add_co}} v{low}, {mask}, v{x}, v{y}"));
        if self.rng.u32(..3) == 0 {
            self.emit(&format!("v_cmp_lt_u32 {mask}, v{low}, v{y}"));
        }
        if self.rng.bool() {
            self.emit(&format!("v_cndmask_b32 v{high}, 0, 1, {mask}"));
        } else {
            self.emit(&format!("{{addc}} v{high}, {mask}, 0, 0, {mask}"));
        }
        low
    }

    /// A pair that holds another plus a word.
    fn add_to_pair(&mut self, pair: u32, word: Option<u32>) -> u32 {
        let sum = self.add_words(pair, word);
        self.emit(&format!("{{add_co}} v{0}, {{vcc}}, v{0}, v{1}", sum + 1, pair + 1));
        sum
    }

    fn add(&mut self, a: &[u32], b: &[u32]) -> Number {
        let (mut sum, mut carry) = (Number::new(), None);
        for (index, &word) in a.iter().enumerate() {
            let pair = self.add_words(word, b.get(index).copied());
            let pair = self.add_to_pair(pair, carry);
            sum.push(self.keep(pair));
            carry = Some(pair + 1);
            self.maybe_change_exec(40);
        }
        sum.extend(carry.map(|word| self.keep(word)));
        sum
    }

    /// The borrow is a word of all ones, which an arithmetic shift spreads.
    fn subtract(&mut self, a: &[u32], b: &[u32]) -> Number {
        let (mut difference, mut borrow) = (Number::new(), None);
        for (&x, &y) in a.iter().zip(b) {
            let low = self.temporary();
            let high = low + 1;
            self.emit(&format!("{{sub_co}} v{low}, {{vcc}}, v{x}, v{y}"));
            self.emit(&format!("v_cndmask_b32 v{high}, 0, -1, {{vcc}}"));
            if let Some(borrow) = borrow {
                let sign = self.temporary();
                self.emit(&format!("v_ashrrev_i32 v{sign}, 31, v{borrow}"));
                self.emit(&format!("{{add_co}} v{low}, {{vcc}}, v{low}, v{borrow}"));
                self.emit(&format!("{{addc}} v{high}, {{vcc}}, v{high}, v{sign}, {{vcc}}"));
            }
            difference.push(self.keep(low));
            borrow = Some(high);
        }
        difference
    }

    /// `total + a * factor`, which has one word more than `a`.
    fn add_row(&mut self, total: &[u32], a: &[u32], factor: &str) -> Number {
        let (mut row, mut carry) = (Number::new(), None);
        let is_fused = self.machine.since("7") && self.rng.u32(..3) > 0;
        for (index, &word) in a.iter().enumerate() {
            let old = total.get(index).copied();
            let pair = if is_fused {
                let addend = match old {
                    Some(old) => self.add_words(old, carry),
                    None => self.extend(carry),
                };
                let pair = self.temporary();
                let [to, from] = [pair, addend].map(|low| format!("v[{low}:{}]", low + 1));
                self.emit(&format!("v_mad_u64_u32 {to}, s[6:7]*, {factor}, v{word}, {from}"));
                pair
            } else {
                let pair = self.temporary();
                self.emit(&format!("v_mul_lo_u32 v{pair}, {factor}, v{word}"));
                self.emit(&format!("v_mul_hi_u32 v{}, {factor}, v{word}", pair + 1));
                let pair = self.add_to_pair(pair, carry);
                self.add_to_pair(pair, old)
            };
            row.push(self.keep(pair));
            carry = Some(pair + 1);
            self.maybe_change_exec(100);
        }
        row.extend(carry.map(|word| self.keep(word)));
        row
    }

    fn multiply(&mut self, a: &[u32], b: &[u32]) -> Number {
        let mut product = Number::new();
        for (index, word) in b.iter().enumerate().take(4) {
            let factor = match self.rng.u32(..8) {
                0 => "s13".to_owned(),
                1 => "-15".to_owned(),
                _ => format!("v{word}"),
            };
            let upper = product.split_off(index);
            product.extend(self.add_row(&upper, a, &factor));
        }
        product
    }

    /// A step of a Montgomery reduction: the factor is made from the number's own lowest word.
    fn reduce(&mut self, number: &[u32], modulus: &[u32]) -> Number {
        let factor = self.lasting();
        self.emit(&format!("v_mul_lo_u32 v{factor}, s14, v{}", number[0]));
        self.add_row(number, modulus, &format!("v{factor}")).split_off(1)
    }
}

#[test]
fn random_sums_are_proved_and_settle_in_one_run() {
    for seed in seeds() {
        for (number, machine) in (0..).zip(Machine::all()) {
            let name = format!("quick-sums-{}-{}-{seed}", machine.cpu, machine.lanes);
            settled(&name, &Sums::listing(machine, seed << 8 | number, 1), machine);
        }
    }
}

#[test]
#[ignore = "needs ../shared/referee"]
fn both_referees_accept_optimized_random_sums() {
    let mut objections = Vec::new();
    for seed in seeds() {
        for (number, machine) in (128..).zip(Machine::all()) {
            let name = format!("sums-{}-{}-{seed}", machine.cpu, machine.lanes);
            let text = padded(&name, &Sums::listing(machine, seed << 8 | number, 16), machine);
            let result = settled(&name, &text, machine);
            let flags = machine.referee_flags();
            objections.extend(Case { name, texts: [&text, &result], flags }.objections("60"));
        }
    }
    assert!(objections.is_empty(), "{}", objections.join("\n"));
}
