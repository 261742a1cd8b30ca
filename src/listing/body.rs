//! Parses the text of one function into instructions.

use std::ops::Range;

use super::cut::Obstacle;
use super::modes::{mark_indexed, vgpr_msb_after};
use super::parsed::{Key, ParsedStatements};
use super::vocabulary::{self, LabelKey, LabelKeys, Sections};
use super::{Body, Function};
use crate::Error;
use crate::asm::lexer::{
    Kind, Lexer, Statement, count_lines, cut_off, line_start, range_in, words,
};
use crate::asm::limits::{is_too_deep, too_deep};
use crate::asm::{Fault, parse_with};
use crate::isa::{Class, Format, Inst, LabelId, Value};

/// An instruction's use of a word that may be a label.
pub struct Mention<'t> {
    pub key: LabelKey<'t>,
    /// The index of the instruction.
    pub user: usize,
    /// It is all that a branch goes to.
    pub is_target: bool,
}

pub struct Label<'t> {
    pub key: LabelKey<'t>,
    /// The index of its `Label` instruction.
    pub at: usize,
    /// The index of the inline assembly that holds it.
    pub asm: Option<usize>,
}

/// A function as it is parsed: every label is an instruction, and no branch knows its target.
pub struct Draft<'t> {
    pub text: &'t str,
    pub function: &'t Function,
    pub insts: Vec<Inst>,
    /// Where each instruction lies in the text.
    pub places: Vec<Range<u32>>,
    pub labels: Vec<Label<'t>>,
    /// In the order of their users.
    pub mentions: Vec<Mention<'t>>,
    /// Branches by their index, each with the distance in dwords that it states.
    pub numeric_branches: Vec<(usize, i16)>,
    /// Boundaries in bytes, each after the index of the instruction that it aligns.
    pub alignments: Vec<(usize, usize)>,
    pub obstacle: Option<Obstacle>,
}

/// Another version of the function, whose statements need not be parsed again.
#[derive(Clone, Copy)]
pub struct Earlier<'t> {
    pub text: &'t str,
    pub statements: &'t ParsedStatements,
}

struct Parser<'t> {
    draft: Draft<'t>,
    earlier: Option<Earlier<'t>>,
    /// Those of this text, unless there is an earlier one.
    statements: ParsedStatements,
    keys: LabelKeys<'t>,
    vgpr_msb: u8,
    /// How many instructions there are before any trailing padding.
    code_end: usize,
    stops: bool,
    /// The first data that is not padding: how many instructions come before it, and its line.
    first_data: Option<(usize, u32)>,
}

const DATA_MAY_BRANCH: &str = "data among its instructions may be a branch to a number";

/// `input_lines` has the line of the input for each of the plain text, unless they are the same.
pub fn parse(
    function: &Function,
    text: &str,
    input_lines: &[u32],
    earlier: Option<Earlier>,
) -> Result<Body, Error> {
    let room = count_lines(text.as_bytes()) as usize + 1;
    let draft = Draft {
        text,
        function,
        insts: Vec::with_capacity(room),
        places: Vec::with_capacity(room),
        labels: Vec::new(),
        mentions: Vec::new(),
        numeric_branches: Vec::new(),
        alignments: Vec::new(),
        obstacle: function.obstacle.clone(),
    };
    let mut parser = Parser {
        draft,
        earlier,
        statements: ParsedStatements::with_capacity(if earlier.is_some() { 0 } else { room }),
        keys: LabelKeys::default(),
        vgpr_msb: 0,
        code_end: 0,
        stops: false,
        first_data: None,
    };
    let mut sections = Sections::starting_in(&function.section);
    let mut lexer = Lexer::new(text, 0, function.first_line);
    loop {
        // Most lines are one instruction and no more, so a known one need not even be lexed.
        let line = lexer.peek_line().map(Key::new);
        if let Some(key) = line
            && sections.current.is(&function.section)
            && let Some(inst) = parser.recall(key)
        {
            parser.push_code(inst, range_in(text, key.text), lexer.skip_line(key.text), false);
            continue;
        }
        let Some(statement) = lexer.next().transpose()? else { break };
        match statement.kind {
            Kind::Directive if statement.head == ".loc" => {}
            Kind::Directive if sections.follow(&statement.word(), &statement)? => {}
            _ if !sections.current.is(&function.section) => {}
            Kind::Instruction => parser.instruction(&statement, line)?,
            Kind::Label => parser.label(&statement),
            Kind::Directive => parser.directive(&statement),
            Kind::AsmStart => parser.inline_asm(&statement, &mut lexer, &mut sections)?,
            Kind::AsmEnd | Kind::Unknown => parser.push_code(
                Inst::unknown(statement.text),
                statement.range(),
                statement.line,
                false,
            ),
            Kind::Block | Kind::Assignment | Kind::Preprocessor => {}
        }
    }
    if let Some((at, line)) = parser.first_data
        && at < parser.code_end
    {
        parser.draft.refuse(line, DATA_MAY_BRANCH);
    }
    let mut body = parser.draft.link(parser.code_end, input_lines);
    body.statements = parser.statements;
    if let Err(reason) = mark_indexed(&mut body.insts, function.target) {
        body.unsupported.get_or_insert_with(|| reason.into());
    }
    Ok(body)
}

impl Draft<'_> {
    pub fn refuse(&mut self, line: u32, reason: impl Into<String>) {
        self.obstacle.get_or_insert_with(|| Obstacle::At { line, reason: reason.into() });
    }

    pub fn source(&self, index: usize) -> &str {
        let place = &self.places[index];
        &self.text[place.start as usize..place.end as usize]
    }
}

impl<'t> Parser<'t> {
    fn push(&mut self, inst: Inst, place: Range<usize>, line: u32) {
        self.draft.insts.push(Inst { line, ..inst });
        self.draft.places.push(place.start as u32..place.end as u32);
    }

    fn push_code(&mut self, inst: Inst, place: Range<usize>, line: u32, is_padding: bool) {
        self.vgpr_msb = vgpr_msb_after(&inst, self.vgpr_msb);
        if !(self.stops && is_padding) {
            self.stops = matches!(inst.class(), Class::End | Class::Jump | Class::Branch);
            self.code_end = self.draft.insts.len() + 1;
        }
        self.push(inst, place, line);
    }

    fn label(&mut self, statement: &Statement<'t>) {
        let key = self.keys.define(statement.head);
        self.draft.labels.push(Label { key, at: self.draft.insts.len(), asm: None });
        self.push(Inst::label(LabelId(0)), statement.range(), statement.line);
    }

    fn directive(&mut self, statement: &Statement<'t>) {
        let word = statement.word();
        if is_data(&word, statement.rest) {
            self.first_data.get_or_insert((self.draft.insts.len(), statement.line));
        }
        if let Some(size) = vocabulary::data_size(&word, statement.rest) {
            let operands: String = statement.rest.split_ascii_whitespace().collect();
            let operands = if operands.contains('"') { statement.rest } else { &operands };
            let data = Inst {
                size: size.try_into().unwrap_or(u8::MAX),
                ..Inst::unknown(&format!("{word} {operands}"))
            };
            self.mention(statement.rest, false);
            self.push_code(data, statement.range(), statement.line, true);
        } else if let Some(boundary) = vocabulary::alignment(&word, statement.rest) {
            self.draft.alignments.push((self.draft.insts.len(), boundary));
        }
    }

    /// The instruction that a statement with the same text gave.
    #[inline]
    fn recall(&self, key: Key) -> Option<Inst> {
        if self.vgpr_msb != 0 {
            return None;
        }
        let own = Earlier { text: self.draft.text, statements: &self.statements };
        let Earlier { text, statements } = self.earlier.unwrap_or(own);
        statements.get(text, key).cloned()
    }

    /// `line` has been looked up already.
    fn instruction(&mut self, statement: &Statement<'t>, line: Option<Key>) -> Result<(), Error> {
        let key = match line {
            Some(line) if std::ptr::eq(line.text, statement.text) => line,
            _ => {
                let key = Key::new(statement.text);
                if let Some(inst) = self.recall(key) {
                    self.push_code(inst, statement.range(), statement.line, false);
                    return Ok(());
                }
                key
            }
        };
        let (code, function) = (statement.code(), self.draft.function);
        let target = function.target;
        if is_too_deep(&code) {
            return Err(too_deep(statement.line));
        }
        let has_text = |inst: &Inst| {
            inst.operands.iter().any(|operand| matches!(operand.value, Value::Text(_)))
        };
        let inst = match parse_with(&code, target, self.vgpr_msb, function.capitals) {
            Ok(inst) if inst.class() != Class::Unknown && !has_text(&inst) => inst,
            _ if has_symbolic_register(&code) => {
                self.draft.obstacle.get_or_insert(Obstacle::Macros);
                Inst::unknown(&code)
            }
            Ok(inst) => inst,
            Err(_) if function.is_derived || function.obstacle == Some(Obstacle::Macros) => {
                Inst::unknown(&code)
            }
            Err(fault) => return Err(self.error(statement, fault)),
        };
        let may_go = matches!(
            inst.class(),
            Class::Branch | Class::CondBranch | Class::Jump | Class::Call | Class::Unknown
        );
        let is_padding = inst.class() == Class::End && inst.op.name == "s_code_end";
        if may_go
            || has_text(&inst)
                && !matches!(inst.op.format, Format::Flat | Format::Buffer | Format::Export)
        {
            self.operands(statement);
        } else if self.earlier.is_none()
            && self.vgpr_msb == 0
            && !is_padding
            && !statement.commented
        {
            // It says nothing of labels, so it means the same wherever it stands.
            self.statements.insert(self.draft.text, key, inst.clone());
        }
        self.push_code(inst, statement.range(), statement.line, is_padding);
        Ok(())
    }

    fn error(&self, statement: &Statement, fault: Fault) -> Error {
        let column = statement.start - line_start(self.draft.text, statement.start) + fault.offset;
        Error { column: Some(column as u32), ..Error::at(statement.line, fault.message) }
    }

    /// Notes what the next instruction's operands say about places in the code.
    fn operands(&mut self, statement: &Statement<'t>) {
        let word = statement.word();
        if !(vocabulary::is_branch(&word) || vocabulary::is_relative_call(&word)) {
            return self.mention(statement.rest, false);
        }
        let place = vocabulary::last_operand(statement.rest);
        let is_label = crate::asm::lexer::name_length(place.as_bytes()) == place.len();
        if let Some(distance) = crate::asm::expression::number(place) {
            self.draft.refuse(statement.line, "it has a branch to a number and not to a label");
            let branch =
                vocabulary::is_branch(&word).then_some((self.draft.insts.len(), distance as i16));
            self.draft.numeric_branches.extend(branch);
        } else if !is_label {
            self.draft.refuse(statement.line, "it has a branch to a computed place");
        }
        self.mention(place, is_label && vocabulary::is_branch(&word));
    }

    fn mention(&mut self, text: &'t str, is_target: bool) {
        let user = self.draft.insts.len();
        let keys = words(text).filter_map(|word| self.keys.refer(word));
        self.draft.mentions.extend(keys.map(|key| Mention { key, user, is_target }));
    }

    /// Makes one unknown instruction of everything up to the closing marker. A label in it is
    /// taken to lie just before it.
    fn inline_asm(
        &mut self,
        opener: &Statement<'t>,
        lexer: &mut Lexer<'t>,
        sections: &mut Sections<'t>,
    ) -> Result<(), Error> {
        let (labels, mentions) = (self.draft.labels.len(), self.draft.mentions.len());
        let branches = self.draft.numeric_branches.len();
        let mut text = opener.text.to_owned();
        let closer = loop {
            let statement = lexer
                .next()
                .unwrap_or_else(|| Err(cut_off(opener.line, ";;#ASMSTART", ";;#ASMEND")))?;
            match statement.kind {
                Kind::AsmEnd => break statement,
                Kind::Label => self.label(&Statement {
                    start: opener.start,
                    text: "",
                    line: opener.line,
                    ..statement
                }),
                Kind::Instruction => self.operands(&statement),
                Kind::Directive
                    if sections.current.is_text && is_data(&statement.word(), statement.rest) =>
                {
                    self.draft.refuse(statement.line, DATA_MAY_BRANCH)
                }
                Kind::Directive => _ = sections.follow(&statement.word(), &statement)?,
                _ => {}
            }
            text.push_str(" ;");
            text.extend(statement.code().split_ascii_whitespace().flat_map(|word| [" ", word]));
        };
        let index = self.draft.insts.len();
        self.draft.labels[labels..].iter_mut().for_each(|label| label.asm = Some(index));
        self.draft.mentions[mentions..].iter_mut().for_each(|mention| mention.user = index);
        self.draft.numeric_branches.truncate(branches);
        self.push_code(Inst::unknown(&text), opener.start..closer.range().end, opener.line, false);
        Ok(())
    }
}

/// Whether the directive emits bytes other than padding.
fn is_data(word: &str, operands: &str) -> bool {
    let emits = vocabulary::data_size(word, operands).is_some()
        || vocabulary::alignment(word, operands).is_some();
    emits && !vocabulary::is_padding(word, operands)
}

/// Whether a register is numbered by a symbol, as in `s[sgprData+1]`.
fn has_symbolic_register(code: &str) -> bool {
    code.match_indices('[').any(|(at, _)| {
        let name =
            &code[code[..at].trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len()..at];
        let index = code[at + 1..].split(['[', ']']).next().unwrap_or("");
        matches!(name, "s" | "v" | "a" | "acc" | "ttmp")
            && words(index).any(|word| !word.starts_with(|c: char| c.is_ascii_digit()))
    })
}
