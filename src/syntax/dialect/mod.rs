//! Turns the other forms in which users have code into plain assembly, which is all that the
//! rest of the program reads.

mod checks;
mod demangled;
mod dumps;
mod excerpt;
mod numbered;
mod objdump;

use super::lexer::{is_name_byte, name_length};
use super::parts::{DERIVED, Header};
use super::vocabulary::{is_branch, is_mnemonic, last_operand, stops};
use crate::{Error, Options};
pub use objdump::disassembled_address;

/// A line of the input, or what is left of it.
#[derive(Clone, Copy)]
struct Line<'t> {
    /// Without blanks around it.
    text: &'t str,
    number: u32,
    /// Lines were left out before it.
    follows_gap: bool,
}

/// The assembly that an input stands for.
#[derive(Default)]
pub struct Plain {
    pub text: String,
    /// For each of its lines, the line of the input.
    pub lines: Vec<u32>,
    /// Why the input cannot be assembled again, if it cannot.
    pub read_only: Option<String>,
}

impl Plain {
    fn push<'w>(&mut self, line: u32, words: impl IntoIterator<Item = &'w str>) {
        self.text.extend(words.into_iter().chain(["\n"]));
        self.lines.push(line);
    }

    fn open_part(&mut self, line: u32, header: Header) {
        self.push(line, [header.to_string().as_str()]);
    }

    fn open_function(&mut self, line: u32, name: &str) {
        let name = symbol(name);
        self.push(line, ["\t.type ", &name, ",@function"]);
        self.push(line, [&name, ":"]);
    }

    fn close_function(&mut self, name: &str) {
        let name = symbol(name);
        self.push(self.lines.last().copied().unwrap_or(1), ["\t.size ", &name, ", .-", &name]);
    }
}

/// A name as the assembler would take it.
fn symbol(name: &str) -> String {
    match name.bytes().all(is_name_byte)
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && !name.is_empty()
    {
        true => name.to_owned(),
        false => format!("\"{}\"", name.replace(['"', '\\'], "'")),
    }
}

/// The plain form of the text, unless it is plain already.
pub fn normalize(text: &str, options: &Options) -> Result<Option<Plain>, Error> {
    let text = text.trim_start_matches('\u{feff}');
    if text.starts_with(DERIVED) {
        return Ok(None);
    }
    let lines = text.lines().zip(1..).map(|(text, number)| Line {
        text: text.trim(),
        number,
        follows_gap: false,
    });
    // Compilers name the target before any code, so their output is not looked at any further.
    let mut opening = lines.clone().take_while(|line| mnemonic(line.text).is_none());
    if options.prefix.is_none() && opening.any(|line| line.text.starts_with(".amdgcn_target")) {
        return Ok(None);
    }
    if options.object.is_some() {
        return Ok(Some(objdump::read(lines, options.object.as_deref()).unwrap_or_default()));
    }
    let Some(numbered) = numbered::strip(lines.clone()) else { return read(lines, options) };
    if let Some(plain) = read(numbered.lines.iter().copied(), options)? {
        return Ok(Some(plain));
    }
    let mut plain = Plain::default();
    match numbered.is_whole {
        true => numbered
            .lines
            .iter()
            .for_each(|line| plain.push(line.number, [numbered::indented(text, line.text)])),
        false => excerpt::read(&numbered.lines, options, &mut plain)?,
    }
    Ok(Some(plain))
}

trait Lines<'t>: Iterator<Item = Line<'t>> + Clone {}
impl<'t, T: Iterator<Item = Line<'t>> + Clone> Lines<'t> for T {}

fn read<'t>(lines: impl Lines<'t>, options: &Options) -> Result<Option<Plain>, Error> {
    if let Some(plain) = checks::read(lines.clone(), options)? {
        return Ok(Some(plain));
    }
    if let Some(prefix) = &options.prefix {
        return Err(Error::new(format!(
            "--prefix {prefix} was given, but the file has no check lines with code"
        )));
    }
    Ok(objdump::read(lines.clone(), None)
        .or_else(|| dumps::read(lines.clone()))
        .or_else(|| demangled::read(lines)))
}

/// The mnemonic in lower case, if the text starts with one.
fn mnemonic(text: &str) -> Option<String> {
    let (word, rest) = text.split_at(name_length(text.as_bytes()));
    let word = word.to_ascii_lowercase();
    (is_mnemonic(&word) && !rest.trim_start().starts_with([':', '=', '(']) && !word.contains('.'))
        .then_some(word)
}

/// Whether code never runs on past this instruction.
fn is_last(text: &str) -> bool {
    mnemonic(text).is_some_and(|word| stops(&word))
}

/// The text before any comment.
fn code(text: &str) -> &str {
    let text = text.split(';').next().unwrap_or(text);
    // A disassembler may put its comment right after another, as in `v0 /*v256*/// 0100`.
    let starts_comment = |&at: &usize| text[at..].starts_with("//") && !text[..at].ends_with('*');
    let end = text.match_indices('/').map(|(at, _)| at).find(starts_comment);
    text[..end.unwrap_or(text.len())].trim_end()
}

/// The name, if the text is a label and nothing else.
fn label(text: &str) -> Option<&str> {
    code(text)
        .strip_suffix(':')
        .filter(|name| !name.is_empty() && name_length(name.as_bytes()) == name.len())
}

/// The text of a branch up to its target, and its target.
fn branch(text: &str) -> Option<(&str, &str)> {
    let (word, text) = (mnemonic(text).filter(|word| is_branch(word))?, code(text));
    let target = last_operand(&text[word.len()..]);
    Some((text.strip_suffix(target)?, target))
}
