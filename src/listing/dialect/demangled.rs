//! Compiler output with demangled names, as Compiler Explorer shows it.

use super::{Lines, Plain, code, mnemonic, symbol};
use crate::isa::mnemonic::is_scalar_add;

/// The name, if the line is a label such as `void mix<1>(unsigned int):`.
fn signature(text: &str) -> Option<&str> {
    let name = text
        .ends_with(':')
        .then_some(text)
        .or(text.contains("):").then(|| code(text)))?
        .strip_suffix(':')?;
    let has_parameters =
        name.match_indices('(').any(|(at, _)| at > 0 && !name[..at].ends_with(' '));
    (has_parameters && !name.starts_with([';', '#', '/', '"', '.', '*', '\''])).then_some(name)
}

pub fn read<'t>(lines: impl Lines<'t>) -> Option<Plain> {
    let filled = lines.clone().filter(|line| !line.text.is_empty());
    let opens_code = |text: &str| {
        mnemonic(text).is_some() || text.starts_with(".L") || text.starts_with("; %bb")
    };
    filled
        .clone()
        .zip(filled.skip(1))
        .find(|(line, next)| signature(line.text).is_some() && opens_code(next.text))?;
    let reason = "its names are demangled and do not assemble: use the compiler's own output";
    let mut plain = Plain { read_only: Some(reason.to_owned()), ..Plain::default() };
    for line in lines {
        match (signature(line.text), symbol_operand(line.text)) {
            (Some(name), _) => plain.open_function(line.number, name),
            (_, Some([before, name, after])) => {
                plain.push(line.number, ["\t", before, " ", &symbol(name), after])
            }
            _ => plain
                .push(line.number, [if line.text.ends_with(':') { "" } else { "\t" }, line.text]),
        }
    }
    Some(plain)
}

/// Cuts an instruction around the name in `s_add_u32 s2, s2, fold(int, int)@rel32@lo+4`.
fn symbol_operand(text: &str) -> Option<[&str; 3]> {
    let end = code(text).find('@')?;
    let commas = if is_scalar_add(&mnemonic(text)?) { 2 } else { 1 };
    let start = text[..end].match_indices(',').nth(commas - 1)?.0 + 1;
    Some([&text[..start], text[start..end].trim(), &text[end..]])
}
