//! A place in a statement.

use super::Capitals;
use super::text::is_name_byte;

/// It only ever stops at an ASCII byte or at the end, so `at` is on a character boundary.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    pub capitals: Capitals,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Cursor<'a> {
        Cursor { text, at: 0, capitals: Capitals::Registers }
    }

    /// The byte this far ahead, or 0 past the end.
    pub fn ahead(&self, distance: usize) -> u8 {
        self.text.as_bytes().get(self.at + distance).copied().unwrap_or(0)
    }

    pub fn peek(&self) -> u8 {
        self.ahead(0)
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Passes spaces, and the comments that give a VGPR's full number: `v0 /*v256*/`.
    #[inline]
    pub fn skip_space(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                b'/' if self.ahead(1) == b'*' => self.skip_comment(),
                _ => return,
            }
        }
    }

    #[cold]
    fn skip_comment(&mut self) {
        self.at =
            self.text[self.at + 2..].find("*/").map_or(self.text.len(), |end| self.at + end + 4);
    }

    /// Passes spaces, and then `token` if it comes next, in any case.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        self.skip_space();
        let next = self.text.as_bytes().get(self.at..self.at + token.len());
        let found = next.is_some_and(|next| {
            next == token.as_bytes()
                || token.len() > 1 && next.eq_ignore_ascii_case(token.as_bytes())
        });
        self.at += if found { token.len() } else { 0 };
        found
    }

    /// Passes `name(` if it comes next.
    pub fn eat_call(&mut self, name: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(name) && ahead.eat("(");
        if found {
            *self = ahead;
        }
        found
    }

    pub fn word(&mut self) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().position(|byte| !is_name_byte(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }
}
