//! What graphics drivers and AMD's shader tools print: Mesa's RADV and radeonsi, Radeon GPU
//! Analyzer and RenderDoc. Each shader is a listing of its own, as labels repeat.

use super::{InputLine, Lines, Plain, branch, label, mnemonic};
use crate::listing::parts::Header;

/// The shader's name, if its code starts after this line. Mesa's is in the line before.
fn opening<'t>(line: &'t str, previous: &'t str) -> Option<&'t str> {
    let part = line.strip_prefix("Shader ").and_then(|rest| rest.strip_suffix(" disassembly:"));
    let block = line.strip_prefix("shader ").filter(|name| !name.trim().contains(' '));
    if line != "disasm:" {
        return part.or(block.map(str::trim));
    }
    let has_title = previous.to_lowercase().contains("shader");
    Some(if has_title { previous.trim_end_matches(':') } else { "main" })
}

pub fn read<'t>(lines: impl Lines<'t>) -> Option<Plain> {
    let reason = "it is a driver's dump, which the driver cannot take back";
    let mut plain = Plain { read_only: Some(reason.to_owned()), ..Plain::default() };
    let mut lines = lines.filter(|line| !line.text.is_empty()).peekable();
    let mut previous = "";
    while let Some(line) = lines.next() {
        let Some(name) = opening(line.text, previous) else {
            previous = line.text;
            continue;
        };
        let is_block = line.text.starts_with("shader ");
        let is_inside = |line: &InputLine| {
            if is_block {
                return line.text != "end";
            }
            // Mesa marks no end, so the code runs until a line is neither code nor a remark on it.
            let is_code = mnemonic(line.text).is_some() || label(line.text).is_some();
            line.text != "disasm:" && (is_code || line.text.starts_with(['(', ';']))
        };
        let shader: Vec<_> = std::iter::from_fn(|| lines.next_if(is_inside)).collect();
        if !is_block || shader.iter().any(|line| line.text.starts_with("asic(")) {
            write(name, line.number, &shader, &mut plain);
        }
    }
    (!plain.text.is_empty()).then_some(plain)
}

fn write(name: &str, line: u32, shader: &[InputLine], plain: &mut Plain) {
    let lanes = shader
        .iter()
        .find_map(|line| line.text.strip_prefix("wave_size(")?.strip_suffix(')')?.parse().ok());
    let own_name =
        shader.first().and_then(|line| label(line.text)).filter(|name| !name.contains("BB"));
    let name = own_name.unwrap_or(name);
    plain.open_part(line, Header { prefix: None, lanes });
    plain.open_function(line, name);
    for line in &shader[own_name.iter().len()..] {
        // With LLVM, Mesa's branches say `.LBB0_2` where its labels say `BB0_2`.
        match (branch(line.text), label(line.text)) {
            (Some((start, target)), _) => {
                plain.push(line.number, ["\t", start, target.trim_start_matches(".L")])
            }
            (_, Some(name)) => plain.push(line.number, [name.trim_start_matches(".L"), ":"]),
            _ if mnemonic(line.text).is_some() => plain.push(line.number, ["\t", line.text]),
            _ => {}
        }
    }
    plain.close_function(name);
}
