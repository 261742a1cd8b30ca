//! The output of `llvm-objdump -d`. Branches get labels again, and padding is left out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{InputLine, Lines, Plain, branch, branch_target, code, is_last, mnemonic};
use crate::asm::expression::number;
use crate::asm::text::last_operand;
use crate::isa;
use crate::listing::cut::NAMELESS;
use crate::listing::parts::Header;
use crate::resources::ObjectFacts;

/// The name in `0000000000001600 <name>:`.
fn heading(text: &str) -> Option<&str> {
    let (address, name) = text.strip_suffix(">:")?.split_once('<')?;
    address.trim_end().bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(name)
}

/// The address in the comment of `s_nop 0 // 000000001600: BF800000`.
fn address(text: &str) -> Option<u64> {
    u64::from_str_radix(text.split_once("// ")?.1.split(':').next()?.trim(), 16).ok()
}

/// The address that a heading or an instruction shows.
pub fn disassembled_address(line: &str) -> Option<u64> {
    match heading(line) {
        Some(_) => u64::from_str_radix(line.split(' ').next()?, 16).ok(),
        None => address(line),
    }
}

/// How many bytes the comment of an instruction shows.
pub fn disassembled_size(line: &str) -> Option<u64> {
    if heading(line).is_some() {
        return None;
    }
    let (_, encoding) = line.split_once("// ")?.1.split_once(':')?;
    let words = encoding.split_ascii_whitespace();
    let words = words.take_while(|word| word.bytes().all(|byte| byte.is_ascii_hexdigit()));
    Some(words.map(|word| word.len() as u64 / 2).sum())
}

fn is_padding(text: &str) -> bool {
    text == "..." || text.ends_with(": 00000000") || isa::mnemonic::is_filler(code(text))
}

/// With the facts of its code object, the symbols say where each function starts and ends.
pub fn read<'t>(lines: impl Lines<'t>, object: Option<&ObjectFacts>) -> Option<Plain> {
    let first = lines.clone().find(|line| heading(line.text).is_some())?;
    let is_code =
        |text: &str| mnemonic(text).is_some() || text == "..." || text.starts_with(".long");
    lines.clone().find(|line| mnemonic(line.text).is_some())?;
    let targets: FxHashSet<_> = lines.clone().filter_map(|line| branch_target(line.text)).collect();
    let lines: Vec<_> =
        lines.filter(|line| heading(line.text).is_some() || is_code(line.text)).collect();
    let is_inner = |name: &str| {
        targets.contains(name) || name.strip_prefix('L').is_some_and(|it| it.parse::<u32>().is_ok())
    };

    let reason = "it is disassembly, with the distances to other code and data fixed in it: use the compiler's own output";
    let plain = Plain { read_only: Some(reason.to_owned()), ..Plain::default() };
    let mut writer = SymbolWriter { plain, names: FxHashMap::default(), symbols: 0 };
    writer.plain.open_part(first.number, Header::default());
    let function = |line: &InputLine| object?.function_at(line.number);
    let is_together = |line: &InputLine, next: &InputLine| match (function(line), function(next)) {
        (None, None) => heading(next.text).is_none_or(is_inner),
        (one, other) => one.map(|it| it.lines.start) == other.map(|it| it.lines.start),
    };
    for (index, symbol) in lines.chunk_by(is_together).enumerate() {
        let first = symbol[0];
        match (function(&first), heading(first.text)) {
            (Some(function), _) => writer.symbol(&function.name, first.number, symbol, Cut::Never),
            (None, Some(name)) => writer.symbol(name, first.number, symbol, Cut::AtGaps),
            (None, None) if index == 0 => {
                writer.symbol(NAMELESS, first.number, symbol, Cut::AtGaps)
            }
            (None, None) => writer.after_function(symbol),
        }
    }
    Some(writer.plain)
}

/// Whether the lines under a symbol may be several functions.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cut {
    Never,
    AtGaps,
}

/// The name of a function that has no symbol.
fn name_by_address(line: &InputLine) -> String {
    format!("({:#x})", address(line.text).unwrap_or(0))
}

struct SymbolWriter {
    plain: Plain,
    /// How often each name has been used.
    names: FxHashMap<String, u32>,
    symbols: u32,
}

impl SymbolWriter {
    fn open(&mut self, name: &str, line: u32) -> String {
        let uses = *self.names.entry(name.to_owned()).and_modify(|uses| *uses += 1).or_insert(1);
        let name = if uses == 1 { name.to_owned() } else { format!("{name}.{uses}") };
        self.plain.open_function(line, &name);
        name
    }

    /// Past the size of a function lie padding, tables, and in a stripped object other functions.
    /// Those are known by having an end.
    fn after_function(&mut self, lines: &[InputLine]) {
        if let Some(start) = lines.iter().position(|line| !is_padding(line.text))
            && lines.iter().any(|line| is_last(line.text) && !is_padding(line.text))
        {
            let first = &lines[start];
            self.symbol(&name_by_address(first), first.number, &lines[start..], Cut::AtGaps);
        }
    }

    /// Writes the lines under one symbol. In a stripped object they may be several functions: one
    /// starts where no code leads, after padding or with the wait that opens a callee.
    fn symbol(&mut self, symbol: &str, line: u32, lines: &[InputLine], cut: Cut) {
        if lines.iter().all(|line| mnemonic(line.text).is_none() || is_padding(line.text)) {
            return;
        }
        let by_address = by_address(lines);
        let mut landings = landings(lines, &by_address);
        let long_branches =
            (0..lines.len()).filter_map(|at| LongBranch::at(lines, at, &by_address));
        let long_branches: Vec<_> = long_branches.collect();
        long_branches.iter().for_each(|it| landings[it.jump] = Some(it.landing));
        let landed: FxHashSet<_> = landings.iter().flatten().collect();
        let spanned = spanned(&landings);
        self.symbols += 1;
        let symbols = self.symbols;
        let label = |index: usize| {
            format!(".L{symbols}_{:x}", address(lines[index].text).unwrap_or(index as u64))
        };

        // A long branch is given the form that it has in a compiler's listing.
        let (mut anchors, mut distances) = (FxHashSet::default(), FxHashMap::default());
        for LongBranch { anchor, adds, landing, .. } in long_branches {
            anchors.insert(anchor);
            let distance = format!("({}-{}_pc)", label(landing), label(anchor));
            let parts: &[_] = if adds.len() == 1 { &[""] } else { &["&4294967295", ">>32"] };
            distances.extend(adds.into_iter().zip(parts.iter().map(|it| distance.clone() + it)));
        }

        let mut name = self.open(symbol, line);
        let (mut has_stopped, mut is_padded) = (false, false);
        for (index, line) in lines.iter().enumerate() {
            if anchors.contains(&index) {
                self.plain.push(line.number, [&label(index), "_pc:"]);
            }
            if landed.contains(&index) {
                self.plain.push(line.number, [&label(index), ":"]);
                has_stopped = false;
            }
            if heading(line.text).is_some() || has_stopped && is_padding(line.text) {
                is_padded |= has_stopped;
                continue;
            }
            let is_gap = is_padded || isa::mnemonic::is_wait(line.text);
            if cut == Cut::AtGaps && has_stopped && !spanned[index] && is_gap {
                self.plain.close_function(&name);
                name = self.open(&name_by_address(line), line.number);
            }
            match branch(line.text).zip(landings[index]) {
                Some(((start, _), landing)) => {
                    self.plain.push(line.number, ["\t", start, &label(landing)])
                }
                None if line.text == "..." => self.plain.push(line.number, ["\t.long 0"]),
                None => {
                    let text = code(line.text);
                    let [start, end] = match distances.get(&index) {
                        Some(distance) => [text.trim_end_matches(last_operand(text)), distance],
                        None => [text, ""],
                    };
                    self.plain.push(line.number, ["\t", start, end]);
                }
            }
            (has_stopped, is_padded) = (is_last(line.text), false);
        }
        self.plain.close_function(&name);
    }
}

/// The index of the line at each address.
fn by_address(lines: &[InputLine]) -> FxHashMap<u64, usize> {
    lines
        .iter()
        .enumerate()
        .filter_map(|(index, line)| Some((address(line.text)?, index)))
        .collect()
}

/// `s_getpc_b64`, the adds of a distance, and the jump there, by the indices of their lines.
struct LongBranch {
    /// The line after `s_getpc_b64`, from which the distance counts.
    anchor: usize,
    adds: Vec<usize>,
    jump: usize,
    landing: usize,
}

impl LongBranch {
    /// The lines that one may take, with the waits in it.
    const MAX_LINES: usize = 12;

    fn at(
        lines: &[InputLine],
        getpc: usize,
        by_address: &FxHashMap<u64, usize>,
    ) -> Option<LongBranch> {
        use isa::mnemonic::{extends_pc, gets_pc, is_scalar_add, only_delays, sets_pc};

        let word = |at: usize| lines[at].text.split([' ', '\t']).next().unwrap_or_default();
        if !gets_pc(word(getpc)) {
            return None;
        }
        let anchor = getpc + 1;
        let following = anchor..lines.len().min(getpc + LongBranch::MAX_LINES);
        let mut steps = following.filter(|&at| !only_delays(word(at)) && !extends_pc(word(at)));
        let adds: Vec<_> = steps.clone().take_while(|&at| is_scalar_add(word(at))).collect();
        let jump = steps.nth(adds.len()).filter(|&at| sets_pc(word(at)))?;
        let literal = last_operand(code(lines[*adds.first()?].text));
        let distance = number(literal.trim_end_matches(')').rsplit('(').next()?)? as i32;
        let goal = address(lines[anchor].text)?.checked_add_signed(distance.into())?;
        // A tail call looks the same, but leaves the function or has 0 for a relocation.
        let landing = *by_address.get(&goal)?;
        (distance != 0).then_some(LongBranch { anchor, adds, jump, landing })
    }
}

/// For each line that is a branch, the index of the line that it goes to.
fn landings(lines: &[InputLine], by_address: &FxHashMap<u64, usize>) -> Vec<Option<usize>> {
    let indexed = lines.iter().enumerate();
    let by_name: FxHashMap<_, _> =
        indexed.filter_map(|(index, line)| Some((heading(line.text)?, index))).collect();
    let landing = |line: &InputLine| {
        let target = branch_target(line.text)?;
        let Some(dwords) = number(target) else { return by_name.get(target) };
        by_address.get(&address(line.text)?.checked_add_signed(4 + 4 * i64::from(dwords as i16))?)
    };
    lines.iter().map(|line| landing(line).copied()).collect()
}

/// For each line, whether a branch joins code before it with code from it on.
fn spanned(landings: &[Option<usize>]) -> Vec<bool> {
    let mut changes = vec![0; landings.len() + 1];
    for (from, to) in landings.iter().enumerate().filter_map(|(from, &to)| Some((from, to?))) {
        changes[from.min(to) + 1] += 1;
        changes[from.max(to) + 1] -= 1;
    }
    let mut open = 0_i64;
    let is_spanned = |change: i64| {
        open += change;
        open > 0
    };
    changes.into_iter().map(is_spanned).collect()
}
