//! Text to functions and instructions, and edits back to text.

mod statement;

use std::ops::Range;

use crate::isa::{Inst, LabelId, Registers, Target, UnitSet};
use crate::{Error, Options};

pub use statement::{implied_lanes, parse_inst, parse_reg, print_inst};

/// A text, cut into functions. Their instructions are parsed on demand, each on its own thread.
pub struct Listing<'a> {
    pub text: &'a str,
    /// In the order of the text.
    pub functions: Vec<Function>,
    /// Why the text cannot be assembled again, as with disassembly, if it cannot.
    pub read_only: Option<String>,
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
    /// With the extras, as the metadata counts them.
    pub total_sgprs: Option<u32>,
    /// The descriptor's `.amdhsa_next_free_vgpr`, which takes in AGPRs and deliberate padding.
    pub allocated_vgprs: Option<u32>,
    pub accum_offset: Option<u32>,
    pub lds_bytes: Option<u32>,
    pub scratch_bytes: Option<u32>,
    pub sgpr_spills: Option<u32>,
    pub vgpr_spills: Option<u32>,
    /// The most work-items in a group.
    pub workgroup_size: Option<u32>,
    pub wgp_mode: Option<bool>,
    pub reserve_vcc: Option<bool>,
    pub reserve_flat_scratch: Option<bool>,
    pub reserve_xnack_mask: Option<bool>,
    /// The user and system SGPRs that hardware fills in before a kernel starts.
    pub preloaded_sgprs: Option<u32>,
    /// How many of those hold kernel arguments.
    pub preloaded_arguments: u32,
}

/// A place in the source that a listing was compiled from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: String,
    pub line: u32,
}

/// New code for one function.
pub struct Replacement {
    /// What [`Listing::emit`] gave.
    pub text: String,
    /// [`sgprs_used`] of the code as it was, and as it is now.
    pub sgprs_before: u32,
    pub sgprs_after: u32,
}

/// The highest numbered SGPR that the code names, plus one.
pub fn sgprs_used<'a>(insts: impl IntoIterator<Item = &'a Inst>, target: Target) -> u32 {
    let used = insts.into_iter().flat_map(|inst| &inst.operands).filter_map(|operand| operand.reg());
    let used = used.fold(UnitSet::EMPTY, |set, reg| set | reg.set()) & target.sgprs();
    used.last().map_or(0, |unit| u32::from(unit.0) + 1)
}

/// The code of one function.
pub struct Body {
    /// With a `Label` for each label that code refers to, and only for those.
    pub insts: Vec<Inst>,
    /// Names, by `LabelId`.
    pub labels: Vec<String>,
    /// Why the function must stay as it is, if it must.
    pub unsupported: Option<String>,
    /// Where firmware that preloads arguments enters: every register is unknown again there.
    pub second_entry: Option<LabelId>,
    /// Every label in the span, in order, whether or not code refers to it.
    pub all_labels: Vec<String>,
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
    /// Declared register counts fall with the code's.
    pub fn assemble(&self, _replacements: &[Option<Replacement>]) -> String {
        todo!()
    }

    /// What a user should know once these replacements are made.
    pub fn warnings(&self, _replacements: &[Option<Replacement>]) -> Vec<String> {
        todo!()
    }

    /// The source of the function's instruction at `line`, by the `.loc` before it.
    pub fn location(&self, _function: &Function, _line: u32) -> Option<Location> {
        todo!()
    }
}

/// Reads a list such as `s0-s7,v0,vcc`.
pub fn parse_registers(_list: &str, _target: Target) -> Result<Registers, Error> {
    todo!()
}
