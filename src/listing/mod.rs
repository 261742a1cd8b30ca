//! Text to functions and instructions, and edits back to text.

mod body;
pub mod cut;
mod debug;
mod dialect;
mod emit;
mod expansion;
mod freeze;
mod labels;
mod lines;
mod link;
mod modes;
pub mod outline;
mod parsed;
mod parts;
mod processor;
mod provenance;
mod scan;
pub mod sections;
#[cfg(test)]
pub mod tests;
mod waves;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use crate::asm::{Capitals, lexer, limits, splice};
use crate::isa::{Class, Inst, LabelId, Target};
use crate::resources::declared::Sources;
use crate::resources::symbols::Symbols;
use crate::resources::{Declared, FunctionSymbol};
use crate::{Error, Options};

use body::InlineAssembly;
use cut::FunctionText;
use outline::Outline;
use parts::Header;

pub use dialect::{disassembled_address, disassembled_size, holds_code, omissions};
pub use expansion::{Expansion, needs_expanding, stated_target};
pub use lines::{InlineStack, LineTable, Location};
pub use provenance::Provenance;
pub use waves::{lanes_by_exec, note as wave_size_note};

/// A text, cut into functions. Their instructions are parsed on demand, each on its own thread.
pub struct Listing<'a> {
    /// Plain assembly: the input itself, or what a dialect of it stands for. Spans count in this
    /// text, and line numbers in the input.
    pub text: Cow<'a, str>,
    /// In the order of the text.
    pub functions: Vec<Function>,
    /// Why the text cannot be assembled again, as with disassembly, if it cannot.
    pub read_only: Option<String>,
    /// The input holds more than `text` does, as a test file or a driver's dump does.
    pub is_extract: bool,
    /// For each line of `text` the line of the input, unless they are the same.
    input_lines: Vec<u32>,
    /// What the input holds that could not be read, and why.
    omissions: Vec<String>,
    options: Options,
    provenance: Provenance,
    line_table: OnceLock<LineTable>,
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
    /// The check prefix whose lines it is made of.
    pub prefix: Option<String>,
    /// In the plain text.
    first_line: u32,
    section: String,
    skip_reason: Option<cut::SkipReason>,
    capitals: Capitals,
    /// Its wave size rests on instructions, which a rewrite may remove.
    infers_lanes: bool,
    /// It was made from another dialect, so it may have gaps and text that does not parse.
    is_derived: bool,
    is_read_only: bool,
}

/// Whether it stands for lines that an excerpt leaves out.
pub fn is_gap(inst: &Inst) -> bool {
    inst.class() == Class::Unknown
        && inst
            .modifiers()
            .strip_prefix(lexer::UNKNOWN)
            .is_some_and(|text| text.starts_with(" lines left out"))
}

/// The code of one function.
pub struct Body {
    /// With a `Label` for each label that code refers to, and only for those.
    pub insts: Vec<Inst>,
    /// Names, by `LabelId`.
    pub labels: Vec<String>,
    /// Why the function must stay as it is, if it must.
    pub unsupported: Option<String>,
    /// The reason is that it has macros, so its instructions are not all that it holds.
    pub is_unexpanded: bool,
    /// Where firmware that preloads arguments enters: every register is unknown again there.
    pub second_entry: Option<LabelId>,
    /// Every label in the span, in order, whether or not code refers to it.
    pub all_labels: Vec<String>,
    /// The indices of those that are among `insts`.
    pub kept_labels: Vec<usize>,
    /// Where each instruction lies in the function's text.
    places: Vec<Range<u32>>,
    statements: parsed::ParsedStatements,
}

impl<'a> Listing<'a> {
    pub fn read(text: &'a str, options: &Options) -> Result<Listing<'a>, Error> {
        Listing::read_with(text, options, &Provenance::Text)
    }

    pub fn read_with(
        text: &'a str,
        options: &Options,
        provenance: &Provenance,
    ) -> Result<Listing<'a>, Error> {
        limits::check(text)?;
        let mut listing = Listing {
            text: Cow::Borrowed(text),
            functions: Vec::new(),
            read_only: None,
            is_extract: false,
            input_lines: Vec::new(),
            omissions: Vec::new(),
            options: options.clone(),
            provenance: provenance.clone(),
            line_table: OnceLock::new(),
        };
        if let Some(plain) = dialect::normalize(text, options, provenance)? {
            listing.text = Cow::Owned(plain.text);
            listing.input_lines = plain.lines;
            listing.read_only = plain.read_only;
            listing.omissions = plain.omissions;
            listing.is_extract = !plain.is_whole;
        }
        listing.functions = listing.find_functions().map_err(|error| listing.in_input(error))?;
        Ok(listing)
    }

    /// The line of the input for a line of `text`.
    pub fn input_line(&self, line: u32) -> u32 {
        dialect::input_line(&self.input_lines, line)
    }

    fn in_input(&self, error: Error) -> Error {
        // Columns are not kept when a text is made plain.
        let column = if self.input_lines.is_empty() { error.column } else { None };
        Error { line: error.line.map(|line| self.input_line(line)), column, ..error }
    }

    fn find_functions(&self) -> Result<Vec<Function>, Error> {
        let mut functions = Vec::new();
        for outline in outline::outlines(&self.text)? {
            if !outline.pieces.is_empty() {
                functions.extend(self.functions_of(&outline)?);
            }
        }
        Ok(functions)
    }

    fn functions_of(&self, outline: &Outline) -> Result<Vec<Function>, Error> {
        let Outline { part, scan, pieces, sources, .. } = outline;
        let mut target = processor::target(part, &scan.targets, &self.options)?;
        if let Some(object) = self.provenance.object() {
            target.os = object.os;
        }
        let header = part.header();
        let stated: Vec<_> = (pieces.iter().zip(sources))
            .map(|(piece, sources)| self.stated_lanes(piece, sources, header))
            .collect();
        // A test's prefixes for older processors may stand beside the one that the flag is for.
        let flag = match self.options.wavefront_size {
            Some(32) if header.prefix.is_some() && !target.has_lanes(32) => None,
            flag => flag,
        };
        let sizes = waves::lanes(&self.text, pieces, &stated, target, flag)?;
        let common = waves::unanimous(stated.iter().filter_map(|stated| stated.lanes));
        let mut symbols = Symbols::new(&scan.symbols, target);
        let capitals = scan.capitals(target);

        let mut functions = Vec::with_capacity(pieces.len());
        for (index, (piece, sources)) in pieces.iter().zip(sources).enumerate() {
            let target = Target { lanes: sizes[index], ..target };
            let (kernel, declared) = match self.object_symbol(piece) {
                Some(symbol) => (symbol.is_kernel, symbol.declared.clone()),
                None => (sources.is_kernel, sources.declared(target, |it| symbols.count(it))),
            };
            functions.push(Function {
                name: piece.name.to_owned(),
                line: self.input_line(piece.line),
                span: piece.span.clone(),
                target,
                kernel,
                declared,
                prefix: header.prefix.map(str::to_owned),
                first_line: piece.line,
                section: piece.section.to_owned(),
                skip_reason: piece.skip_reason.clone(),
                capitals,
                infers_lanes: target.has_both_wave_sizes()
                    && stated[index].lanes.or(common) != Some(target.lanes),
                is_derived: part.is_derived,
                is_read_only: self.read_only.is_some(),
            });
        }
        Ok(functions)
    }

    /// The function's symbol, if the text is the disassembly of a code object.
    fn object_symbol(&self, piece: &FunctionText) -> Option<&FunctionSymbol> {
        self.provenance.object()?.function_at(self.input_line(piece.line))
    }

    fn stated_lanes(
        &self,
        piece: &FunctionText,
        sources: &Sources,
        header: Header,
    ) -> waves::Stated {
        let lanes = match self.provenance.object() {
            Some(object) => self.object_symbol(piece).and_then(|it| it.lanes).or(object.lanes),
            None => sources.lanes().or(header.lanes).or_else(|| waves::noted(&self.text, piece)),
        };
        waves::Stated { lanes, default: sources.default_lanes() }
    }

    /// Parses the function's code.
    pub fn body(&self, function: &Function) -> Result<Body, Error> {
        self.parse_as(function, &self.text[function.span.clone()])
    }

    /// Parses `text` as if it stood in the place of the function's span.
    pub fn parse_as(&self, function: &Function, text: &str) -> Result<Body, Error> {
        body::parse(function, text, &self.input_lines, None, InlineAssembly::Opaque, &[])
            .map_err(|error| self.in_input(error))
    }

    /// As [`Listing::body`], with more [`Body::kept_labels`], which another version of it has.
    pub fn body_with_labels(&self, function: &Function, kept: &[usize]) -> Result<Body, Error> {
        let text = &self.text[function.span.clone()];
        body::parse(function, text, &self.input_lines, None, InlineAssembly::Opaque, kept)
            .map_err(|error| self.in_input(error))
    }

    /// As [`Listing::body`], with the instructions of inline assembly among the others. It is for
    /// reports, and cannot be emitted.
    pub fn opened_body(&self, function: &Function) -> Result<Body, Error> {
        let text = &self.text[function.span.clone()];
        body::parse(function, text, &self.input_lines, None, InlineAssembly::Opened, &[])
            .map_err(|error| self.in_input(error))
    }

    /// As [`Listing::parse_as`], for another version of a function whose own `body` is at hand.
    /// A statement that both have is not parsed again, and its instructions share their `data`.
    /// A label that has lost its last branch stays, so that both have the same blocks.
    pub fn parse_edited(
        &self,
        function: &Function,
        body: &Body,
        text: &str,
    ) -> Result<Body, Error> {
        let original = &self.text[function.span.clone()];
        let earlier = body::EarlierVersion { text: original, statements: &body.statements };
        let kept = &body.kept_labels;
        body::parse(function, text, &self.input_lines, Some(earlier), InlineAssembly::Opaque, kept)
            .map_err(|error| self.in_input(error))
    }

    /// The text that replaces the function's span when its code is `edited`, which is in the
    /// order of `origin`. An instruction not marked as edited is copied from the text.
    pub fn emit(&self, function: &Function, body: &Body, edited: &[&Inst]) -> String {
        emit::emit(&self.text, function, body, edited)
    }

    /// The whole listing, given for each function the text that replaces its span, if any.
    pub fn assemble(&self, replacements: &[Option<String>]) -> String {
        let changes = self.functions.iter().zip(replacements);
        let changes =
            changes.filter_map(|(function, new)| Some((function.span.clone(), new.as_ref()?)));
        let text = splice(&self.text, changes);
        let mut changed = self.functions.iter().zip(replacements).filter(|(_, new)| new.is_some());
        if changed.any(|(function, _)| function.infers_lanes) {
            return self.with_wave_sizes(text);
        }
        text
    }

    /// The new text, with a comment above each function if its wave sizes no longer show: the one
    /// lane mask that gave them may have been dead.
    fn with_wave_sizes(&self, text: String) -> String {
        let sizes = |functions: &[Function]| {
            functions.iter().map(|function| function.target.lanes).collect::<Vec<_>>()
        };
        let reread = Listing::read_with(&text, &self.options, &self.provenance);
        if reread.is_ok_and(|listing| sizes(&listing.functions) == sizes(&self.functions)) {
            return text;
        }
        let outlines = outline::outlines(&text).unwrap_or_default();
        let pieces: Vec<_> = outlines.iter().flat_map(|outline| &outline.pieces).collect();
        let newline = emit::newline(&text);
        // A fragment that lost every instruction is no function any more, and needs no size.
        let mut functions = self.functions.iter();
        let notes = pieces.iter().filter_map(|piece| {
            let function = functions.find(|function| function.name == piece.name)?;
            let note = waves::note(function.target.lanes) + newline;
            function.infers_lanes.then_some((piece.span.start..piece.span.start, note))
        });
        splice(&text, notes)
    }

    /// What a user should know once these replacements are made.
    pub fn warnings(&self, replacements: &[Option<String>]) -> Vec<String> {
        let mut warnings = self.omissions.clone();
        let is_changed = replacements.iter().any(Option::is_some);
        if !is_changed
            && self
                .functions
                .iter()
                .any(|it| it.is_derived && self.text[it.span.clone()].contains(lexer::UNKNOWN))
        {
            let advice = "the lines left out may use any register, so give the whole listing";
            warnings.push(format!("nothing is safe to rewrite: {advice}"));
        }
        if is_changed && debug::locates_in_registers(&self.text) {
            let stale = "debug information that locates variables in registers is now stale";
            warnings.push(stale.to_owned());
        }
        warnings
    }

    /// Where in the source the function's instruction at `line` comes from.
    pub fn source(&self, function: &Function, line: u32) -> Option<InlineStack> {
        let read = || LineTable::of_listing(&self.text, |line| self.input_line(line));
        let table = match &self.provenance {
            Provenance::CodeObject { line_table, .. } => &**line_table,
            Provenance::Text | Provenance::Expanded(_) => self.line_table.get_or_init(read),
        };
        table.find(function.line, line)
    }
}
