//! Parses the text of one function into instructions.

use std::ops::Range;

use super::cut::SkipReason;
use super::labels::LabelKeys;
use super::link::{Alignment, LabelDefinition, Mention, NumericBranch, UnlinkedBody};
use super::modes::{mark_indexed, vgpr_msb_after};
use super::parsed::{ParsedStatements, StatementKey};
use super::sections::Sections;
use super::{Body, Function};
use crate::Error;
use crate::asm::expression::number;
use crate::asm::lexer::{Lexer, Statement, StatementKind, cut_off};
use crate::asm::limits::{is_too_deep, too_deep};
use crate::asm::text::{count_lines, last_operand, line_start, name_length, range_in, words};
use crate::asm::{SyntaxError, directives, parse_with};
use crate::isa::{Class, Format, Inst, LabelId, mnemonic};

const DATA_MAY_BRANCH: &str = "data among its instructions may be a branch to a number";

/// Another version of the function, whose statements need not be parsed again.
#[derive(Clone, Copy)]
pub struct EarlierVersion<'t> {
    pub text: &'t str,
    pub statements: &'t ParsedStatements,
}

/// How the text between `;;#ASMSTART` and `;;#ASMEND` is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InlineAssembly {
    /// As one unknown instruction, which a rewrite leaves alone.
    Opaque,
    /// Like any other code. What does not parse is an unknown instruction.
    Opened,
}

/// `input_lines` has the line of the input for each of the plain text, unless they are the same.
/// `kept_labels` start blocks even if nothing branches to them.
pub fn parse(
    function: &Function,
    text: &str,
    input_lines: &[u32],
    earlier: Option<EarlierVersion>,
    inline_assembly: InlineAssembly,
    kept_labels: &[usize],
) -> Result<Body, Error> {
    let lines = count_lines(text.as_bytes()) as usize + 1;
    let mut parser = BodyParser {
        lexer: Lexer::new(text, 0, function.first_line),
        sections: Sections::starting_in(&function.section),
        body: UnlinkedBody::new(function, text, lines),
        earlier,
        statements: ParsedStatements::with_capacity(if earlier.is_some() { 0 } else { lines }),
        keys: LabelKeys::default(),
        vgpr_msb: 0,
        has_stopped: false,
        first_data: None,
        inline_assembly,
        is_in_assembly: false,
    };
    parser.read_all()?;
    let BodyParser { mut body, statements, first_data, .. } = parser;
    if let Some(data) = first_data
        && data.after < body.code_end
    {
        body.refuse(data.line, DATA_MAY_BRANCH);
    }
    let mut body = body.link(input_lines, statements, kept_labels);
    if let Err(reason) = mark_indexed(&mut body.insts, function.target) {
        body.unsupported.get_or_insert_with(|| reason.into());
    }
    Ok(body)
}

struct BodyParser<'t> {
    lexer: Lexer<'t>,
    sections: Sections<'t>,
    body: UnlinkedBody<'t>,
    earlier: Option<EarlierVersion<'t>>,
    /// Those of this text, unless there is an earlier one.
    statements: ParsedStatements,
    keys: LabelKeys<'t>,
    vgpr_msb: u8,
    /// Code cannot run on past the last instruction.
    has_stopped: bool,
    first_data: Option<RawData>,
    inline_assembly: InlineAssembly,
    /// Between the markers of inline assembly that is opened.
    is_in_assembly: bool,
}

/// Bytes in the text that are not padding.
#[derive(Clone, Copy)]
struct RawData {
    /// How many instructions come before them.
    after: usize,
    line: u32,
}

impl<'t> BodyParser<'t> {
    fn read_all(&mut self) -> Result<(), Error> {
        let mut is_in_function = true;
        loop {
            // Most lines are one instruction and no more, and a known one need not even be lexed.
            if is_in_function && let Some(line) = self.lexer.peek_plain_line() {
                let key = StatementKey::new(line);
                let known = self.recall(key);
                if known.as_ref().is_some_and(|inst| !may_mention_label(inst)) {
                    let number = self.lexer.skip_line(line);
                    let place = range_in(self.body.text, line);
                    known.into_iter().for_each(|inst| self.push_inst(inst, place.clone(), number));
                    continue;
                } else if let Some(statement) = self.lexer.take_instruction(line) {
                    self.instruction(&statement, key, known)?;
                    continue;
                }
            }
            let Some(statement) = self.lexer.next().transpose()? else { return Ok(()) };
            match statement.kind {
                StatementKind::Directive if statement.head == ".loc" => {}
                StatementKind::Directive
                    if self.sections.follow(&statement.word(), &statement)? => {}
                _ if !is_in_function => {}
                StatementKind::Instruction => {
                    let key = StatementKey::new(statement.text);
                    self.instruction(&statement, key, self.recall(key))?;
                }
                StatementKind::Label => self.label(&statement),
                StatementKind::Directive => self.directive(&statement),
                StatementKind::AsmStart | StatementKind::AsmEnd
                    if self.inline_assembly == InlineAssembly::Opened =>
                {
                    self.is_in_assembly = statement.kind == StatementKind::AsmStart;
                }
                StatementKind::AsmStart => self.inline_asm(&statement)?,
                StatementKind::AsmEnd | StatementKind::Unknown => {
                    self.push_inst(Inst::unknown(statement.text), statement.range(), statement.line)
                }
                StatementKind::Block | StatementKind::Assignment | StatementKind::Preprocessor => {}
            }
            is_in_function = self.sections.current.is(&self.body.function.section);
        }
    }

    /// The instruction that a statement with the same text gave.
    #[inline]
    fn recall(&self, key: StatementKey) -> Option<Inst> {
        // In another bank the same text names other VGPRs.
        if self.vgpr_msb != 0 {
            return None;
        }
        let own = EarlierVersion { text: self.body.text, statements: &self.statements };
        let EarlierVersion { text, statements } = self.earlier.unwrap_or(own);
        statements.get(text, key).cloned()
    }

    #[inline]
    fn push(&mut self, inst: Inst, place: Range<usize>, line: u32) {
        self.body.insts.push(Inst { line, ..inst });
        self.body.places.push(place.start as u32..place.end as u32);
    }

    #[inline]
    fn push_inst(&mut self, inst: Inst, place: Range<usize>, line: u32) {
        self.vgpr_msb = vgpr_msb_after(&inst, self.vgpr_msb);
        let class = inst.class();
        let is_padding = class == Class::End && mnemonic::is_code_end(inst.op.name);
        if !(self.has_stopped && is_padding) {
            self.has_stopped = matches!(class, Class::End | Class::Jump | Class::Branch);
            self.body.code_end = self.body.insts.len() + 1;
        }
        self.push(inst, place, line);
    }

    fn label(&mut self, statement: &Statement<'t>) {
        let key = self.keys.define(statement.head);
        self.body.labels.push(LabelDefinition { key, at: self.body.insts.len(), asm: None });
        self.push(Inst::label(LabelId(0)), statement.range(), statement.line);
    }

    fn directive(&mut self, statement: &Statement<'t>) {
        let (word, at) = (statement.word(), self.body.insts.len());
        if directives::is_raw_data(&word, statement.rest) {
            self.first_data.get_or_insert(RawData { after: at, line: statement.line });
        }
        if let Some(size) = directives::data_size(&word, statement.rest) {
            let unspaced: String = statement.rest.split_ascii_whitespace().collect();
            let operands = if unspaced.contains('"') { statement.rest } else { &unspaced };
            let size = size.try_into().unwrap_or(u8::MAX);
            let data = Inst { size, ..Inst::unknown(&format!("{word} {operands}")) };
            self.mention(statement.rest, false);
            // Data that nothing runs into is code only if more code follows.
            if !self.has_stopped {
                self.body.code_end = at + 1;
            }
            self.push(data, statement.range(), statement.line);
        } else if let Some(bytes) = directives::alignment(&word, statement.rest) {
            self.body.alignments.push(Alignment { at, bytes });
        }
    }

    /// `known` is what [`BodyParser::recall`] gave for the statement's `key`.
    fn instruction(
        &mut self,
        statement: &Statement<'t>,
        key: StatementKey,
        known: Option<Inst>,
    ) -> Result<(), Error> {
        let inst = match known {
            Some(inst) => inst,
            None => {
                let inst = self.parse(statement)?;
                // A comment within a statement may hold line feeds, which must be counted.
                if self.earlier.is_none()
                    && self.vgpr_msb == 0
                    && inst.class() != Class::Unknown
                    && !statement.commented
                {
                    self.statements.insert(self.body.text, key, inst.clone());
                }
                inst
            }
        };
        if may_mention_label(&inst) {
            self.note_places(statement);
        }
        self.push_inst(inst, statement.range(), statement.line);
        Ok(())
    }

    fn parse(&mut self, statement: &Statement<'t>) -> Result<Inst, Error> {
        let (code, function) = (statement.code(), self.body.function);
        if is_too_deep(&code) {
            return Err(too_deep(statement.line));
        }
        match parse_with(&code, function.target, self.vgpr_msb, function.capitals) {
            Ok(inst) if inst.class() != Class::Unknown && !inst.has_text_operand() => Ok(inst),
            _ if has_symbolic_register(&code) => {
                self.body.skip_reason.get_or_insert(SkipReason::Macros);
                Ok(Inst::unknown(&code))
            }
            Ok(inst) => Ok(inst),
            // Neither a test's patterns nor a macro's arguments are meant to parse.
            Err(_) if function.is_derived || function.skip_reason == Some(SkipReason::Macros) => {
                Ok(Inst::unknown(&code))
            }
            Err(_) if self.is_in_assembly => Ok(Inst::unknown(&code)),
            Err(SyntaxError { offset, message }) => {
                let column = statement.start - line_start(self.body.text, statement.start) + offset;
                Err(Error { column: Some(column as u32), ..Error::at(statement.line, message) })
            }
        }
    }

    /// Notes what the next instruction's operands say about places in the code.
    fn note_places(&mut self, statement: &Statement<'t>) {
        let word = statement.word();
        let is_branch = mnemonic::is_branch(&word);
        if !is_branch && !mnemonic::is_relative_call(&word) {
            return self.mention(statement.rest, false);
        }
        let place = last_operand(statement.rest);
        let is_label = name_length(place.as_bytes()) == place.len();
        if let Some(distance) = number(place) {
            self.body.refuse(statement.line, "it has a branch to a number and not to a label");
            if is_branch {
                let at = self.body.insts.len();
                self.body.numeric_branches.push(NumericBranch { at, dwords: distance as i16 });
            }
        } else if !is_label {
            self.body.refuse(statement.line, "it has a branch to a computed place");
        }
        self.mention(place, is_label && is_branch);
    }

    fn mention(&mut self, text: &'t str, is_target: bool) {
        let user = self.body.insts.len();
        let keys = words(text).filter_map(|word| self.keys.refer(word));
        self.body.mentions.extend(keys.map(|key| Mention { key, user, is_target }));
    }

    /// Makes one unknown instruction of everything up to the closing marker. A label in it is
    /// taken to lie just before it.
    fn inline_asm(&mut self, opener: &Statement<'t>) -> Result<(), Error> {
        let (labels, mentions) = (self.body.labels.len(), self.body.mentions.len());
        let branches = self.body.numeric_branches.len();
        let mut text = opener.text.to_owned();
        let closer = loop {
            let unclosed = || Err(cut_off(opener.line, ";;#ASMSTART", ";;#ASMEND"));
            let statement = self.lexer.next().unwrap_or_else(unclosed)?;
            match statement.kind {
                StatementKind::AsmEnd => break statement,
                StatementKind::Label => {
                    let Statement { start, line, .. } = *opener;
                    self.label(&Statement { start, line, text: "", ..statement });
                }
                StatementKind::Instruction => self.note_places(&statement),
                StatementKind::Directive => {
                    let word = statement.word();
                    self.sections.follow(&word, &statement)?;
                    if self.sections.current.is_text
                        && directives::is_raw_data(&word, statement.rest)
                    {
                        self.body.refuse(statement.line, DATA_MAY_BRANCH);
                    }
                }
                _ => {}
            }
            text.push_str(" ;");
            text.extend(statement.code().split_ascii_whitespace().flat_map(|word| [" ", word]));
        };
        let at = self.body.insts.len();
        self.body.labels[labels..].iter_mut().for_each(|label| label.asm = Some(at));
        self.body.mentions[mentions..].iter_mut().for_each(|mention| mention.user = at);
        // Sizes within it are not known, so neither is where a number lands.
        self.body.numeric_branches.truncate(branches);
        self.push_inst(Inst::unknown(&text), opener.start..closer.range().end, opener.line);
        Ok(())
    }
}

#[inline]
fn may_mention_label(inst: &Inst) -> bool {
    match inst.class() {
        Class::Branch | Class::CondBranch | Class::Jump | Class::Call | Class::Unknown => true,
        // The text of these is `off`, or the target of an export.
        _ if matches!(inst.op.format, Format::Flat | Format::Buffer | Format::Export) => false,
        _ => inst.has_text_operand(),
    }
}

/// Whether a register is numbered by a symbol, as in `s[sgprData+1]`.
fn has_symbolic_register(code: &str) -> bool {
    memchr::memchr_iter(b'[', code.as_bytes()).any(|at| {
        let start = code[..at].trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len();
        let index = code[at + 1..].split(['[', ']']).next().unwrap_or("");
        matches!(&code[start..at], "s" | "v" | "a" | "acc" | "ttmp")
            && words(index).any(|word| !word.starts_with(|c: char| c.is_ascii_digit()))
    })
}
