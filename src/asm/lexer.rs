//! Cuts text into statements as LLVM's assembler does, and knows nothing of what they mean.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr3, memmem};

use super::limits::{MAX_NESTING, too_deep};
use super::text::{count_lines, line_end, name_length, unquoted};
use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementKind {
    /// `name:`. The head is the name.
    Label,
    /// Anything that is none of the others, so also a call of a macro.
    Instruction,
    Directive,
    /// `name = value`. The head is the name, and the rest the value.
    Assignment,
    /// A directive that runs to a closing one. The rest is everything between the two.
    Block,
    AsmStart,
    AsmEnd,
    /// A comment that stands for code of which nothing is known.
    Unknown,
    /// `#define` or its kin: a comment to the assembler, but not once the C preprocessor has run.
    Preprocessor,
}

#[derive(Clone, Copy, Debug)]
pub struct Statement<'t> {
    pub kind: StatementKind,
    /// From its first word to its last, so with any `/* */` in between.
    pub text: &'t str,
    /// The first word.
    pub head: &'t str,
    pub rest: &'t str,
    /// Where `text` starts.
    pub start: usize,
    pub line: u32,
    /// It has a `/* */` within it.
    pub commented: bool,
}

impl<'t> Statement<'t> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// The text, with blanks in place of comments.
    #[inline]
    pub fn code(&self) -> Cow<'t, str> {
        if !self.commented {
            return Cow::Borrowed(self.text);
        }
        let (mut code, mut close) = (self.text.to_owned(), 0);
        while let Some(open) = code[close..].find("/*").map(|at| close + at) {
            close = code[open + 2..].find("*/").map_or(code.len(), |at| open + at + 4);
            code.replace_range(open..close, &" ".repeat(close - open));
        }
        code.truncate(code.trim_end().len());
        Cow::Owned(code)
    }

    /// The first word in lower case, as mnemonics and directives may be in either.
    pub fn word(&self) -> Cow<'t, str> {
        if self.head.bytes().any(|byte| byte.is_ascii_uppercase()) {
            return Cow::Owned(self.head.to_ascii_lowercase());
        }
        Cow::Borrowed(self.head)
    }
}

pub const UNKNOWN: &str = ";;#UNKNOWN";

/// Directives whose contents are not statements, each with the one that closes it.
const BLOCKS: [(&str, &str); 7] = [
    (".amdhsa_kernel", ".end_amdhsa_kernel"),
    (".amd_kernel_code_t", ".end_amd_kernel_code_t"),
    (".amdgpu_metadata", ".end_amdgpu_metadata"),
    (".amdgpu_pal_metadata", ".end_amdgpu_pal_metadata"),
    (".amd_amdgpu_hsa_metadata", ".end_amd_amdgpu_hsa_metadata"),
    (".amdgpu_info", ".end_amdgpu_info"),
    (".macro", ".endm"),
];

pub struct Lexer<'t> {
    text: &'t str,
    at: usize,
    line: u32,
}

impl<'t> Iterator for Lexer<'t> {
    type Item = Result<Statement<'t>, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if let Some(statement) = self.peek_plain_line().and_then(|it| self.take_instruction(it)) {
            return Some(Ok(statement));
        }
        let result = self.statement().transpose();
        if let Some(Err(_)) = result {
            self.at = self.text.len();
        }
        result
    }
}

impl<'t> Lexer<'t> {
    /// Reads `text` from byte `at`, which is on line `line`.
    pub fn new(text: &'t str, at: usize, line: u32) -> Lexer<'t> {
        Lexer { text, at, line }
    }

    /// Moves to the next word, and gives the rest of its line if that may be an instruction as
    /// compilers write one: in lower case, with no comment and no blank after it.
    #[inline]
    pub fn peek_plain_line(&mut self) -> Option<&'t str> {
        let bytes = self.text.as_bytes();
        loop {
            match bytes.get(self.at)? {
                b'\n' => self.line += 1,
                b' ' | b'\t' => {}
                b'a'..=b'z' => break,
                _ => return None,
            }
            self.at += 1;
        }
        let end = self.at + memchr3(b'\n', b';', b'/', &bytes[self.at..])?;
        let is_plain = bytes[end] == b'\n' && !bytes[end - 1].is_ascii_whitespace();
        is_plain.then(|| &self.text[self.at..end])
    }

    /// Moves past what [`Lexer::peek_plain_line`] gave, unless it may be a label or an assignment.
    #[inline]
    pub fn take_instruction(&mut self, text: &'t str) -> Option<Statement<'t>> {
        let (head, rest) = text.split_at(name_length(text.as_bytes()));
        let rest = match rest.as_bytes() {
            [] => rest,
            [b' ', next, ..] if !matches!(next, b' ' | b'\t' | b':' | b'=') => &rest[1..],
            _ => return None,
        };
        let (kind, start) = (StatementKind::Instruction, self.at);
        let line = self.skip_line(text);
        Some(Statement { kind, text, head, rest, start, line, commented: false })
    }

    /// Moves past what [`Lexer::peek_plain_line`] gave. Gives the number of its line.
    #[inline]
    pub fn skip_line(&mut self, line: &str) -> u32 {
        self.at += line.len();
        self.line
    }

    fn statement(&mut self) -> Result<Option<Statement<'t>>, Error> {
        let bytes = self.text.as_bytes();
        loop {
            match bytes[self.at..] {
                [] => return Ok(None),
                [b' ' | b'\t' | b'\r' | b'\x0c', ..] => self.at += 1,
                [b'\n', ..] => (self.at, self.line) = (self.at + 1, self.line + 1),
                [0xef, 0xbb, 0xbf, ..] => self.at += 3,
                [b'/', b'*', ..] => self.at = self.skip_block_comment(self.at)?,
                [b';' | b'#', ..] | [b'/', b'/', ..] => {
                    if let Some(marker) = self.comment() {
                        return Ok(Some(marker));
                    }
                }
                _ => return self.words().map(Some),
            }
        }
    }

    /// Skips a comment, and gives it if it marks inline assembly or unknown code.
    fn comment(&mut self) -> Option<Statement<'t>> {
        let start = self.at;
        self.at = line_end(self.text, start);
        let text = self.text[start..self.at].trim_ascii_end();
        let kind = match text.trim_start_matches([';', ' ']) {
            word if word.eq_ignore_ascii_case("#ASMSTART") => StatementKind::AsmStart,
            word if word.eq_ignore_ascii_case("#ASMEND") => StatementKind::AsmEnd,
            _ if text.starts_with(UNKNOWN) => StatementKind::Unknown,
            _ if text.starts_with('#') && is_for_preprocessor(text) => StatementKind::Preprocessor,
            _ => return None,
        };
        Some(Statement {
            kind,
            text,
            head: text,
            rest: "",
            start,
            line: self.line,
            commented: false,
        })
    }

    fn words(&mut self) -> Result<Statement<'t>, Error> {
        let (start, line, bytes) = (self.at, self.line, self.text.as_bytes());
        let head_end = start + name_length(&bytes[start..]);
        let head = &self.text[start..head_end];
        let next = head_end
            + bytes[head_end..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        if bytes.get(next) == Some(&b':') && !head.is_empty() {
            self.at = next + 1;
            let (text, head) = (&self.text[start..self.at], unquoted(head));
            return Ok(Statement {
                kind: StatementKind::Label,
                text,
                head,
                rest: "",
                start,
                line,
                commented: false,
            });
        }

        let is_directive = bytes[start] == b'.';
        let (end, commented) = self.skip_operands(head_end, is_directive)?;
        let (text, rest) = (&self.text[start..end], &self.text[next.min(end)..end]);
        let (kind, rest) = match rest.strip_prefix('=') {
            Some(value) if !head.is_empty() => {
                (StatementKind::Assignment, value.trim_ascii_start())
            }
            _ if is_directive => (StatementKind::Directive, rest),
            _ => (StatementKind::Instruction, rest),
        };
        let statement = Statement { kind, text, head, rest, start, line, commented };
        if kind != StatementKind::Directive {
            return Ok(statement);
        }
        match BLOCKS.iter().find(|(opener, _)| opener.eq_ignore_ascii_case(head)) {
            Some((_, closer)) => self.block(statement, closer),
            None => Ok(statement),
        }
    }

    /// Moves to the end of the line or to its comment. Gives the end of the last word, and whether
    /// a comment lies before that. The `/*v256*/` after a banked register belongs to the register.
    fn skip_operands(&mut self, from: usize, strings: bool) -> Result<(usize, bool), Error> {
        let bytes = self.text.as_bytes();
        let (mut at, mut end, mut first_comment) = (from, from, usize::MAX);
        loop {
            let mut stop =
                memchr3(b'\n', b';', b'/', &bytes[at..]).map_or(bytes.len(), |length| at + length);
            if strings && let Some(length) = memchr(b'"', &bytes[at..stop]) {
                stop = at + length;
            }
            let words = bytes[at..stop].trim_ascii_end().len();
            if words > 0 {
                end = at + words;
            }
            match bytes[stop..] {
                [b'/', b'*', ..] => {
                    at = self.skip_block_comment(stop)?;
                    first_comment = first_comment.min(stop);
                    if matches!(bytes[stop + 2..], [b'v', b'0'..=b'9' | b'[', ..]) {
                        end = at;
                    }
                }
                [] | [b'\n' | b';', ..] | [b'/', b'/', ..] => {
                    self.at = stop;
                    return Ok((end, first_comment < end));
                }
                _ => {
                    at = stop + name_length(&bytes[stop..]).max(1);
                    end = at;
                }
            }
        }
    }

    fn skip_block_comment(&mut self, open: usize) -> Result<usize, Error> {
        let inside = &self.text.as_bytes()[open + 2..];
        let length = memmem::find(inside, b"*/").ok_or_else(|| cut_off(self.line, "/*", "*/"))?;
        self.line += count_lines(&inside[..length]);
        Ok(open + length + 4)
    }

    /// Reads whole lines up to the `closer`. Only macros nest.
    fn block(&mut self, opener: Statement<'t>, closer: &str) -> Result<Statement<'t>, Error> {
        let mut depth = 1;
        loop {
            self.at = line_end(self.text, self.at);
            if self.at == self.text.len() {
                return Err(cut_off(opener.line, opener.head, closer));
            }
            (self.at, self.line) = (self.at + 1, self.line + 1);
            let inside_end = self.at;
            self.at += self.text.as_bytes()[self.at..]
                .iter()
                .take_while(|byte| matches!(byte, b' ' | b'\t'))
                .count();
            let line = &self.text.as_bytes()[self.at..];
            let starts = |word: &str| {
                line.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()))
            };
            if starts(closer) {
                depth -= 1;
            } else if closer == ".endm" && starts(".macro") {
                depth += 1;
            }
            if depth > MAX_NESTING {
                return Err(too_deep(self.line));
            } else if depth == 0 {
                self.at += name_length(line);
                let (text, rest) =
                    (opener.start..self.at, opener.start + opener.head.len()..inside_end);
                return Ok(Statement {
                    kind: StatementKind::Block,
                    text: &self.text[text],
                    rest: &self.text[rest],
                    ..opener
                });
            }
        }
    }
}

fn is_for_preprocessor(comment: &str) -> bool {
    let word = &comment[..1 + name_length(&comment.as_bytes()[1..])];
    matches!(word, "#define" | "#include" | "#if" | "#ifdef" | "#ifndef")
}

pub fn cut_off(line: u32, opener: &str, closer: &str) -> Error {
    Error::at(line, format!("this `{opener}` has no `{closer}`: the listing seems to be cut off"))
}
