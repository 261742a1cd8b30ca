//! The output of `llvm-objdump -d`. Branches get labels again, and padding is left out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Line, Lines, Plain, branch, code, is_last, mnemonic};
use crate::syntax::cut::NAMELESS;
use crate::syntax::expression::number;
use crate::syntax::parts::Header;

/// The name in `0000000000001600 <name>:`.
fn heading(text: &str) -> Option<&str> {
    let (address, name) = text.strip_suffix(">:")?.split_once('<')?;
    address.trim_end().bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(name)
}

/// The address in the comment of `s_nop 0 // 000000001600: BF800000`.
fn address(text: &str) -> Option<u64> {
    u64::from_str_radix(text.split_once("// ")?.1.split(':').next()?.trim(), 16).ok()
}

fn is_padding(text: &str) -> bool {
    text == "..." || text.ends_with(": 00000000") || matches!(code(text), "s_code_end" | "s_nop 0")
}

pub fn read<'t>(lines: impl Lines<'t>) -> Option<Plain> {
    let first = lines.clone().find(|line| heading(line.text).is_some())?;
    let is_code =
        |text: &str| mnemonic(text).is_some() || text == "..." || text.starts_with(".long");
    lines.clone().find(|line| mnemonic(line.text).is_some())?;
    let targets: FxHashSet<_> =
        lines.clone().filter_map(|line| Some(branch(line.text)?.1)).collect();
    let metadata = lines.clone().skip_while(|line| line.text != ".amdgpu_metadata");
    let lines: Vec<_> =
        lines.filter(|line| heading(line.text).is_some() || is_code(line.text)).collect();
    let is_inner = |name: &str| {
        targets.contains(name) || name.strip_prefix('L').is_some_and(|it| it.parse::<u32>().is_ok())
    };

    let reason = "it is disassembly, with the distances to other code and data fixed in it: use the compiler's own output";
    let plain = Plain { read_only: Some(reason.to_owned()), ..Plain::default() };
    let mut writer = Writer { plain, names: FxHashMap::default(), symbols: 0 };
    writer.plain.open_part(first.number, Header::default());
    for symbol in lines.chunk_by(|_, next| heading(next.text).is_none_or(is_inner)) {
        match heading(symbol[0].text) {
            Some(name) => writer.symbol(name, symbol[0].number, &symbol[1..]),
            None => writer.symbol(NAMELESS, symbol[0].number, symbol),
        }
    }
    // The command line appends the metadata of a code object: a list of kernels, with nothing
    // nested.
    for line in metadata {
        let indent = if line.text.starts_with('.') && line.text.contains(": ") { "  " } else { "" };
        writer.plain.push(line.number, [indent, line.text]);
    }
    Some(writer.plain)
}

struct Writer {
    plain: Plain,
    /// How often each name has been used.
    names: FxHashMap<String, u32>,
    symbols: u32,
}

impl Writer {
    fn open(&mut self, name: &str, line: u32) -> String {
        let uses = *self.names.entry(name.to_owned()).and_modify(|uses| *uses += 1).or_insert(1);
        let name = if uses == 1 { name.to_owned() } else { format!("{name}.{uses}") };
        self.plain.open_function(line, &name);
        name
    }

    /// Writes the lines under one symbol. In a stripped object they may be several functions: one
    /// starts where no code leads, after padding or with the wait that opens a callee.
    fn symbol(&mut self, symbol: &str, line: u32, lines: &[Line]) {
        if lines.iter().all(|line| mnemonic(line.text).is_none()) {
            return;
        }
        let landings = landings(lines);
        let landed: FxHashSet<_> = landings.iter().flatten().collect();
        let spanned = spanned(&landings);
        self.symbols += 1;
        let symbols = self.symbols;
        let label = |index: usize| {
            format!(".L{symbols}_{:x}", address(lines[index].text).unwrap_or(index as u64))
        };

        let mut name = self.open(symbol, line);
        let (mut has_stopped, mut is_padded) = (false, false);
        for (index, line) in lines.iter().enumerate() {
            if landed.contains(&index) {
                self.plain.push(line.number, [&label(index), ":"]);
                has_stopped = false;
            }
            if heading(line.text).is_some() || has_stopped && is_padding(line.text) {
                is_padded |= has_stopped;
                continue;
            }
            if has_stopped && !spanned[index] && (is_padded || line.text.starts_with("s_wait")) {
                self.plain.close_function(&name);
                name = self.open(&format!("({:#x})", address(line.text).unwrap_or(0)), line.number);
            }
            match branch(line.text).zip(landings[index]) {
                Some(((start, _), landing)) => {
                    self.plain.push(line.number, ["\t", start, &label(landing)])
                }
                None if line.text == "..." => self.plain.push(line.number, ["\t.long 0"]),
                None => self.plain.push(line.number, ["\t", code(line.text)]),
            }
            (has_stopped, is_padded) = (is_last(line.text), false);
        }
        self.plain.close_function(&name);
    }
}

/// For each line that is a branch, the index of the line that it goes to.
fn landings(lines: &[Line]) -> Vec<Option<usize>> {
    let indexed = || lines.iter().enumerate();
    let by_name: FxHashMap<_, _> =
        indexed().filter_map(|(index, line)| Some((heading(line.text)?, index))).collect();
    let by_address: FxHashMap<_, _> =
        indexed().filter_map(|(index, line)| Some((address(line.text)?, index))).collect();
    let landing = |line: &Line| {
        let target = branch(line.text)?.1;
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
