//! Takes off what a listing picks up in a terminal, a web page or a Markdown file: colour codes,
//! spaces that are not ASCII, and the fences and shell prompts around it.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memmem};

use super::{Plain, holds_code};
use crate::Error;
use crate::asm::lexer::Lexer;
use crate::asm::text::line_start;

const ESCAPE: char = '\x1b';
const BYTE_ORDER_MARK: char = '\u{feff}';

/// The text with no colour codes and only ASCII blanks in its code. Its lines stay the same.
pub fn without_markup(text: &str) -> Cow<'_, str> {
    let may_be_coloured = memchr(ESCAPE as u8, text.as_bytes()).is_some();
    if text.is_ascii() && !may_be_coloured {
        return Cow::Borrowed(text);
    }
    if may_be_coloured && code_characters(text).any(|(_, character)| character == ESCAPE) {
        // Line by line, so that a sequence that is cut short cannot swallow the next.
        let lines = text.split('\n').map(|line| anstream::adapter::strip_str(line).to_string());
        let plain = lines.collect::<Vec<_>>().join("\n");
        return Cow::Owned(with_ascii_blanks(&plain).into_owned());
    }
    with_ascii_blanks(text)
}

fn with_ascii_blanks(text: &str) -> Cow<'_, str> {
    let replacement = |(at, character): (usize, char)| {
        let new = match character {
            _ if character.is_ascii() => return None,
            BYTE_ORDER_MARK if at == 0 => return None,
            // The soft hyphen, and spaces and marks of no width.
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | BYTE_ORDER_MARK => "",
            // These end a line for an editor, and not for the assembler.
            '\u{85}' | '\u{2028}' | '\u{2029}' => return None,
            _ if character.is_whitespace() => " ",
            _ => return None,
        };
        Some((at..at + character.len_utf8(), new))
    };
    let changes: Vec<_> = code_characters(text).filter_map(replacement).collect();
    if changes.is_empty() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(crate::asm::splice(text, changes))
}

/// The characters outside comments and strings, each after its place.
fn code_characters(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = &text[at..];
            at += match rest.as_bytes() {
                [b';' | b'#', ..] | [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |length| length + 4),
                [b'"', ..] => crate::asm::text::name_length(rest.as_bytes()),
                _ => {
                    let (place, character) = (at, rest.chars().next()?);
                    at += character.len_utf8();
                    return Some((place, character));
                }
            };
        }
    })
}

/// The lines that hold the code, if fences or prompts part them from other text.
pub fn code_block(text: &str) -> Result<Option<Plain>, Error> {
    let mut filled = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let ends = [filled.next(), filled.next_back()];
    let has_fence = memchr::memchr2(b'`', b'~', text.as_bytes()).is_some()
        && FENCES.iter().any(|fence| memmem::find(text.as_bytes(), fence.as_bytes()).is_some());
    if !has_fence && !ends.into_iter().flatten().any(is_prompt) {
        return Ok(None);
    }
    let mut blocks = blocks(text);
    if blocks.len() == 1 {
        return Ok(None);
    }
    // Where none shows code at first sight, as with numbered lines, the dialects see them all.
    if blocks.iter().any(|block| holds_code(&text[block.bytes.clone()])) {
        blocks.retain(|block| holds_code(&text[block.bytes.clone()]));
        if let Some(second) = blocks.get(1) {
            let message = "this is a second block of code: give one listing at a time";
            return Err(Error::at(second.line, message));
        }
    }
    let mut plain = Plain::default();
    for block in blocks {
        for (line, number) in text[block.bytes].split_inclusive('\n').zip(block.line..) {
            plain.text.push_str(line);
            plain.lines.push(number);
        }
    }
    Ok(Some(plain))
}

const FENCES: [&str; 2] = ["```", "~~~"];

/// The lines between two fences or prompts.
struct PastedBlock {
    bytes: Range<usize>,
    line: u32,
}

fn blocks(text: &str) -> Vec<PastedBlock> {
    let mut blocks = Vec::new();
    let (mut start, mut line) = (0, 1);
    // The lexer passes over comments and metadata, where a fence or a prompt is only text.
    for statement in Lexer::new(text, 0, 1).flatten() {
        let first = line_start(text, statement.start);
        let Some(whole) = text[first..].split_inclusive('\n').next() else { break };
        let words = whole.trim_start_matches(BYTE_ORDER_MARK).trim();
        let is_fence = FENCES.iter().any(|fence| words.starts_with(fence));
        if first >= start && (is_fence || is_prompt(words)) {
            blocks.push(PastedBlock { bytes: start..first, line });
            (start, line) = (first + whole.len(), statement.line + 1);
        }
    }
    blocks.push(PastedBlock { bytes: start..text.len(), line });
    blocks
}

/// Whether the line starts as `$`, `(env) me@box:~/src$`, `[me@box src]#`, `PS C:\>` or `(gdb)`.
fn is_prompt(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let Some(first) = words.next() else { return false };
    let is_closed = |word: &str| word.ends_with(['$', '%', '#', '>']);
    match first {
        "$" | "%" | "\u{276f}" | "\u{279c}" | "(gdb)" => true,
        "PS" => line.contains('>'),
        _ if first.starts_with([';', '#', '/', '.', '"', '<']) => false,
        _ if first.starts_with('(') && first.ends_with(')') => words.next().is_some_and(is_closed),
        _ if first.contains('@') && !first.contains(',') => {
            is_closed(first) || words.take(2).any(is_closed)
        }
        // `bash-5.2$`, `~/src$` and `C:\src>`. A symbol may end in `$` too.
        _ => is_closed(first) && first.contains(['-', '/', '~', '\\']),
    }
}
