//! ROCgdb's `disassemble` and `x/i`, and the `llvm-objdump` of LLVM 10 and before. They say what
//! today's `llvm-objdump` says, so they are put in its form.

use super::{Lines, Plain, label, mnemonic};

const FUNCTION: &str = "Dump of assembler code for function ";

/// The text as today's `llvm-objdump` would print it, if it is in one of the other two forms.
pub fn as_objdump<'t>(lines: impl Lines<'t>) -> Option<Plain> {
    from_debugger(lines.clone()).or_else(|| from_old_objdump(lines))
}

fn from_debugger<'t>(lines: impl Lines<'t>) -> Option<Plain> {
    let mut plain = Plain::default();
    let mut has_code = false;
    for line in lines {
        if let Some(name) = line.text.strip_prefix(FUNCTION) {
            plain.push(line.number, ["<", name.trim_end_matches(':'), ">:"]);
        } else if let Some(row) = DebuggerLine::parse(line.text) {
            if plain.text.is_empty() {
                plain.push(line.number, ["<", row.function.unwrap_or("code"), ">:"]);
            }
            plain.push(line.number, [row.code, " // ", row.address, ":"]);
            has_code = true;
        } else if mnemonic(line.text).is_some() && !has_code {
            return None;
        }
    }
    has_code.then_some(plain)
}

/// `=> 0x00007f1200001620 <sum+32>:  s_cbranch_scc1 14`. The arrow marks the wave's place.
struct DebuggerLine<'t> {
    /// In hexadecimal digits.
    address: &'t str,
    function: Option<&'t str>,
    code: &'t str,
}

impl<'t> DebuggerLine<'t> {
    fn parse(text: &'t str) -> Option<DebuggerLine<'t>> {
        let text = text.trim_start_matches("=>").trim_start().strip_prefix("0x")?;
        let (address, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_hexdigit).count());
        let (place, rest) = match rest.strip_prefix(':') {
            Some(rest) => ("", rest),
            // A name such as `ns::f<1>::g` has `>:` in it too, but no blank after that.
            None => rest.split_once(">:\t").or_else(|| rest.split_once(">: "))?,
        };
        let function = place.trim_start_matches([' ', '<']).split('+').next();
        // With `/r` the instruction's bytes come first, and a branch may have its goal in a
        // comment.
        let is_encoding = |word: &&str| word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let first = rest.split_ascii_whitespace().find(|word| !is_encoding(word))?;
        let code = rest[rest.find(first)?..].split('#').next()?.trim_end();
        let code = if code.starts_with("<illegal") { ".long ?" } else { code };
        let is_code = code.starts_with('.') || mnemonic(code).is_some();
        is_code.then_some(DebuggerLine {
            address,
            function: function.filter(|name| !name.is_empty()),
            code,
        })
    }
}

/// Its symbols have no angle brackets: `sum:`, or `0000000000001600 sum:`.
fn from_old_objdump<'t>(lines: impl Lines<'t>) -> Option<Plain> {
    let mut opening = lines.clone().take_while(|line| mnemonic(line.text).is_none());
    opening.find(|line| line.text.starts_with("Disassembly of section "))?;
    if opening.any(|line| line.text.ends_with(">:")) {
        return None;
    }
    let mut plain = Plain::default();
    for line in lines {
        let is_address = |word: &str| word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let (address, rest) = match line.text.split_once(' ') {
            Some((address, rest)) if is_address(address) => (address, rest),
            _ => ("", line.text),
        };
        match label(rest) {
            Some(name) => plain.push(line.number, [address, " <", name, ">:"]),
            None => plain.push(line.number, [line.text]),
        }
    }
    Some(plain)
}
