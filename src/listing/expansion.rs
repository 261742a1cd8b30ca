//! A source with macros, as an assembler has expanded it, in terms of the source's own lines.
//!
//! The assembler prints no line numbers, but it does repeat each `.ident`. So one that names the
//! line is put before each statement, and taken out of the result again.

use super::Listing;
use crate::asm::lexer::{Lexer, StatementKind};
use crate::asm::text::unquoted;
use crate::{Error, Options};

const MARK: &str = "\"gcnpeep line ";
/// How the directives start that repeat, choose or bring in code.
const DIRECTIVES: [&str; 5] = [".macro", ".rep", ".irp", ".if", ".include"];

/// A text, with the line of the user's source for each of its own.
#[derive(Debug)]
pub struct Expansion {
    pub text: String,
    pub lines: Vec<u32>,
}

impl Expansion {
    /// What to give to the assembler.
    pub fn marked(source: &str) -> Result<Expansion, Error> {
        let source = source.trim_start_matches('\u{feff}');
        let mut marked = Expansion { text: String::new(), lines: vec![1] };
        let (mut copied, mut line) = (0, 1);
        let mut copy = |marked: &mut Expansion, end: usize| {
            marked.text += &source[copied..end];
            for _ in source[copied..end].matches('\n') {
                line += 1;
                marked.lines.push(line);
            }
            copied = end;
        };
        for statement in Lexer::new(source, 0, 1) {
            let statement = statement?;
            if matches!(
                statement.kind,
                StatementKind::Label | StatementKind::Instruction | StatementKind::Directive
            ) {
                copy(&mut marked, statement.start);
                marked.text += &format!(".ident {MARK}{}\"\n", statement.line);
                marked.lines.push(statement.line);
            }
        }
        copy(&mut marked, source.len());
        marked.text.push('\n');
        Ok(marked)
    }

    /// From what the assembler printed for a [`Expansion::marked`] text.
    pub fn of_output(output: &str) -> Expansion {
        let mut expansion = Expansion { text: String::new(), lines: Vec::new() };
        let mut line = 1;
        for text in output.lines() {
            let operand = text.trim().strip_prefix(".ident").map(str::trim);
            match operand.and_then(|it| it.strip_prefix(MARK)?.strip_suffix('"')?.parse().ok()) {
                Some(number) => line = number,
                None => {
                    expansion.text.extend([text, "\n"]);
                    expansion.lines.push(line);
                }
            }
        }
        expansion
    }
}

/// Whether some code, or its registers, cannot be seen until an assembler has expanded the text.
pub fn needs_expanding(text: &str, options: &Options) -> bool {
    // A compiler's output has neither, and is not read twice.
    let has_directives = DIRECTIVES.iter().any(|directive| has_word_starting(text, directive));
    if !has_directives && !has_symbolic_register(text) {
        return false;
    }
    let Ok(listing) = Listing::read(text, options) else { return true };
    let is_unexpanded = |function| listing.body(function).is_ok_and(|body| body.is_unexpanded);
    // One macro may write a whole kernel.
    let may_hide_functions =
        has_word_starting(text, ".macro") || has_word_starting(text, ".include");
    !listing.is_extract && (may_hide_functions || listing.functions.iter().any(is_unexpanded))
}

/// In any case, at the start of a line.
fn has_word_starting(text: &str, start: &str) -> bool {
    text.lines().any(|line| {
        let line = line.trim_start_matches([' ', '\t', '\u{feff}']);
        line.get(..start.len()).is_some_and(|word| word.eq_ignore_ascii_case(start))
    })
}

/// As in `v[first+1]`.
fn has_symbolic_register(text: &str) -> bool {
    text.match_indices('[').any(|(at, _)| {
        let after_numbers =
            text[at + 1..].trim_start_matches(|it: char| it.is_ascii_digit() || it == ':');
        text[..at].ends_with(['s', 'v', 'a', 'c']) && !after_numbers.starts_with(']')
    })
}

/// What `.amdgcn_target` names, such as `amdgcn-amd-amdhsa--gfx90a:xnack-`.
pub fn stated_target(text: &str) -> Option<&str> {
    let mut statements = Lexer::new(text, 0, 1).flatten();
    Some(unquoted(statements.find(|it| it.word() == ".amdgcn_target")?.rest.trim()))
}
