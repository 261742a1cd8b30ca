//! Turns the other forms in which users have code into plain assembly, which is all that the
//! rest of the program reads.

mod checks;
mod debugger;
mod demangled;
mod dumps;
mod excerpt;
mod numbered;
mod objdump;
mod pasted;

use std::borrow::Cow;

use super::Provenance;
use super::parts::{DERIVED, Header};
use crate::asm::parse_reg;
use crate::asm::text::last_operand;
use crate::asm::text::{is_name_byte, name_length};
use crate::isa::Target;
use crate::isa::mnemonic::{is_branch, is_mnemonic, stops};
use crate::{Error, Options};
pub use objdump::{disassembled_address, disassembled_size};

/// A line of the input, or what is left of it.
#[derive(Clone, Copy)]
struct InputLine<'t> {
    /// Without blanks around it.
    text: &'t str,
    number: u32,
    /// Lines were left out before it.
    follows_gap: bool,
}

impl<'t> InputLine<'t> {
    fn new((text, number): (&'t str, u32)) -> InputLine<'t> {
        InputLine { text: text.trim(), number, follows_gap: false }
    }
}

/// The assembly that an input stands for.
#[derive(Default)]
pub struct Plain {
    pub text: String,
    /// For each of its lines, the line of the input.
    pub lines: Vec<u32>,
    /// Why the input cannot be assembled again, if it cannot.
    pub read_only: Option<String>,
    /// What the input holds that could not be read, and why.
    pub omissions: Vec<String>,
    /// Nothing of the input is left out but colour codes and odd blanks.
    pub is_whole: bool,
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
    let is_name = name.is_ascii() && name.bytes().all(is_name_byte);
    if is_name && name.starts_with(|first: char| !first.is_ascii_digit()) {
        return name.to_owned();
    }
    format!("\"{}\"", name.replace(['"', '\\'], "'"))
}

/// The plain form of the text, unless it is plain already.
pub fn normalize(
    input: &str,
    options: &Options,
    provenance: &Provenance,
) -> Result<Option<Plain>, Error> {
    if let Provenance::Expanded(expansion) = provenance {
        let (text, lines) = (expansion.text.clone(), expansion.lines.clone());
        return Ok(Some(Plain { text, lines, ..Plain::default() }));
    }
    let mut plain = None;
    if let Cow::Owned(text) = pasted::without_markup(input) {
        let lines = (1..).take(text.lines().count()).collect();
        plain = Some(Plain { text, lines, is_whole: true, ..Plain::default() });
    }
    plain = refine(input, plain, pasted::code_block)?;
    refine(input, plain, |text| {
        let mut plain = from_dialect(text, options, provenance)?;
        // Code that was in comments, as in a test, was passed over the first time.
        if let Some(plain) = &mut plain
            && let Cow::Owned(text) = pasted::without_markup(&plain.text)
        {
            plain.text = text;
        }
        Ok(plain)
    })
}

/// Applies `step` to what the `earlier` steps have made of the input, and keeps its lines and its
/// errors in terms of the input.
fn refine(
    input: &str,
    earlier: Option<Plain>,
    step: impl FnOnce(&str) -> Result<Option<Plain>, Error>,
) -> Result<Option<Plain>, Error> {
    let Some(earlier) = earlier else { return step(input) };
    let input_line = |line: u32| input_line(&earlier.lines, line);
    let refined = step(&earlier.text).map_err(|error| Error {
        line: error.line.map(input_line),
        column: None,
        ..error
    })?;
    let Some(mut plain) = refined else { return Ok(Some(earlier)) };
    plain.lines.iter_mut().for_each(|line| *line = input_line(*line));
    Ok(Some(plain))
}

/// The line of the input for a line of the plain text, by [`Plain::lines`].
pub fn input_line(lines: &[u32], line: u32) -> u32 {
    lines.get((line as usize).saturating_sub(1)).or(lines.last()).copied().unwrap_or(line)
}

/// What [`normalize`] leaves out of a test file because it cannot be read, and why.
pub fn omissions(text: &str, options: &Options) -> Vec<String> {
    if memchr::memmem::find(text.as_bytes(), b"RUN:").is_none() {
        return Vec::new();
    }
    let plain = normalize(text, options, &Provenance::Text).ok().flatten();
    plain.map(|plain| plain.omissions).unwrap_or_default()
}

/// Whether some line is plainly AMD GPU code, or a test's check of such code.
pub fn holds_code(text: &str) -> bool {
    // A sentence or a row of a report may start with a name such as `v_sum` too.
    let is_register =
        |operand: &str| Target::named("gfx90a").is_some_and(|it| parse_reg(operand, it).is_ok());
    text.lines().map(str::trim).any(|line| {
        let (word, operands) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        let is_instruction = mnemonic(line).is_some()
            && (operands.split(',').next().is_some_and(is_register) || is_last(line));
        is_instruction || word == ".amdgcn_target" || checks::has_code(line)
    })
}

fn from_dialect(
    text: &str,
    options: &Options,
    provenance: &Provenance,
) -> Result<Option<Plain>, Error> {
    let text = text.trim_start_matches('\u{feff}');
    if text.starts_with(DERIVED) {
        return Ok(None);
    }
    let lines = text.lines().zip(1..).map(InputLine::new);
    // Compilers name the target before any code, so their output is not looked at any further.
    let mut opening = lines.clone().take_while(|line| mnemonic(line.text).is_none());
    if options.prefix.is_none() && opening.any(|line| line.text.starts_with(".amdgcn_target")) {
        return Ok(None);
    }
    if provenance.object().is_some() {
        return Ok(Some(objdump::read(lines, provenance.object()).unwrap_or_default()));
    }
    let Some(numbered) = numbered::strip(lines.clone()) else { return read(lines, options) };
    if let Some(plain) = read(numbered.lines.iter().copied(), options)? {
        return Ok(Some(plain));
    }
    let mut plain = Plain::default();
    if numbered.is_whole {
        for line in &numbered.lines {
            plain.push(line.number, [numbered::indented(text, line.text)]);
        }
    } else {
        excerpt::read(&numbered.lines, options, &mut plain)?;
    }
    Ok(Some(plain))
}

trait Lines<'t>: Iterator<Item = InputLine<'t>> + Clone {}
impl<'t, T: Iterator<Item = InputLine<'t>> + Clone> Lines<'t> for T {}

fn read<'t>(lines: impl Lines<'t>, options: &Options) -> Result<Option<Plain>, Error> {
    if let Some(plain) = checks::read(lines.clone(), options)? {
        return Ok(Some(plain));
    }
    if let Some(prefix) = &options.prefix {
        return Err(Error::new(format!(
            "--prefix {prefix} was given, but the file has no check lines with code"
        )));
    }
    if let Some(disassembly) = debugger::as_objdump(lines.clone()) {
        let numbered = disassembly.text.lines().zip(disassembly.lines.iter().copied());
        return Ok(objdump::read(numbered.map(InputLine::new), None));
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

fn branch_target(text: &str) -> Option<&str> {
    branch(text).map(|(_, target)| target)
}
