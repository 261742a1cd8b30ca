//! Text to functions and instructions, and edits back to text.

mod statement;

use std::ops::Range;

use crate::isa::{Inst, Registers, Target};
use crate::{Error, Options};

pub use statement::{parse_inst, print_inst};

/// A text, cut into functions. Their instructions are parsed on demand, each on its own thread.
pub struct Listing<'a> {
    pub text: &'a str,
    /// In the order of the text.
    pub functions: Vec<Function>,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// `(text)` for a fragment with no label.
    pub name: String,
    pub line: u32,
    /// The bytes of the listing that hold its code: whole lines, and no other function's.
    pub span: Range<usize>,
    pub target: Target,
    /// It has a kernel descriptor of some kind.
    pub kernel: bool,
    pub declared: Declared,
}

/// What the descriptor, the metadata and the resource symbols say, never the comments.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// Numbered SGPRs, without `vcc` and the other extras.
    pub sgprs: Option<u32>,
    pub vgprs: Option<u32>,
    pub agprs: Option<u32>,
    pub lds_bytes: Option<u32>,
}

/// The code of one function.
pub struct Body {
    /// With a `Label` for each label that code refers to, and only for those.
    pub insts: Vec<Inst>,
    /// Names, by `LabelId`.
    pub labels: Vec<String>,
    /// Why the function must stay as it is, if it must.
    pub unsupported: Option<String>,
}

impl<'a> Listing<'a> {
    pub fn read(_text: &'a str, _options: &Options) -> Result<Listing<'a>, Error> {
        todo!()
    }

    pub fn body(&self, function: &Function) -> Result<Body, Error> {
        self.parse_as(function, &self.text[function.span.clone()])
    }

    /// Parses `text` as if it stood in the place of the function's span.
    pub fn parse_as(&self, _function: &Function, _text: &str) -> Result<Body, Error> {
        todo!()
    }

    /// The text that replaces the function's span when its code is `edited`, which is in the
    /// order of `origin`. An instruction not marked as edited is copied from the text.
    pub fn emit(&self, _function: &Function, _body: &Body, _edited: &[&Inst]) -> String {
        todo!()
    }

    /// The whole listing, given for each function the text that replaces its span, if any.
    pub fn assemble(&self, _replacements: &[Option<String>]) -> String {
        todo!()
    }
}

/// Reads a list such as `s0-s7,v0,vcc`.
pub fn parse_registers(_list: &str, _target: Target) -> Result<Registers, Error> {
    todo!()
}
