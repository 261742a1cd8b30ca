//! One pass over a listing for one target. It notes what the directives say, and where labels
//! and runs of code lie, and parses no instruction.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::vocabulary::{self, LabelKey, LabelKeys, Sections};
use crate::Error;
use crate::asm::expression::number;
use crate::asm::lexer::{Kind, Lexer, Statement, cut_off, name_length, quoted, unquoted, words};
use crate::asm::limits::{MAX_INSTRUCTION_BYTES, is_too_deep, too_deep, too_long};
use crate::asm::{Capitals, is_register_in_capitals, needs_capital_registers};
use crate::isa::Target;
use crate::resources::metadata::Fields;
use crate::resources::symbols::Definition;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content<'t> {
    Label {
        key: LabelKey<'t>,
        in_asm: bool,
    },
    /// A run of instructions. It `stops` if code cannot run on past the last.
    Code {
        stops: bool,
    },
    Data,
    /// `.size`, which says that a function is over.
    Size(&'t str),
}

/// Something in a section of code.
pub struct Item<'t> {
    pub content: Content<'t>,
    pub section: &'t str,
    pub range: Range<usize>,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Branch,
    Operand,
    Data,
}

/// A word that may be a label.
pub struct Reference<'t> {
    pub key: LabelKey<'t>,
    pub kind: Use,
    pub at: usize,
    pub line: u32,
}

#[derive(Default)]
pub struct Scan<'t> {
    pub items: Vec<Item<'t>>,
    pub references: Vec<Reference<'t>>,
    /// Symbols that are global or typed as functions.
    pub entries: FxHashSet<&'t str>,
    pub objects: FxHashSet<&'t str>,
    pub symbols: FxHashMap<&'t str, Definition<'t>>,
    /// The directives that name the processor.
    pub targets: Vec<Statement<'t>>,
    pub descriptors: FxHashMap<&'t str, Fields<'t>>,
    /// Each `.amd_kernel_code_t`, after its place.
    pub kernel_codes: Vec<(usize, Fields<'t>)>,
    /// The words of `.AMDGPU.config`, each after its place.
    pub config: Vec<(usize, &'t str)>,
    pub metadata: Vec<&'t str>,
    /// Where the assembler would write something other than the text says.
    pub expansions: Vec<Range<usize>>,
    /// Where code depends on its distance from other things, in a way that no label shows.
    pub fixed_places: Vec<Place>,
    /// The first line that adds a plain number to the program counter. That may reach across any
    /// function.
    pub fixed_distance: Option<u32>,
    /// Branches to a number, and data in code that may be such a branch.
    pub counted_branches: Vec<Place>,
    /// It defines or declares a symbol such as `S1`.
    has_symbol_like_register: bool,
    /// Instructions whose first operand starts with a capital.
    capitalized: Vec<Statement<'t>>,
}

/// Where a statement starts.
#[derive(Clone, Copy)]
pub struct Place {
    pub at: usize,
    pub line: u32,
}

impl Place {
    fn of(statement: &Statement) -> Place {
        Place { at: statement.start, line: statement.line }
    }
}

struct Scanner<'t> {
    scan: Scan<'t>,
    sections: Sections<'t>,
    keys: LabelKeys<'t>,
    macros: FxHashSet<&'t str>,
    /// The open `.if`s and `.rept`s.
    open: Vec<Statement<'t>>,
    asm_line: Option<u32>,
    /// The pair that `s_getpc_b64` wrote, until its low half is written again.
    program_counter: Option<&'t str>,
    /// The first statement that is no AMDGPU instruction, and whether any is one.
    foreign: Option<Statement<'t>>,
    native: bool,
}

impl<'t> Scan<'t> {
    /// Scans `range` of `text`, which starts on `line`.
    pub fn new(text: &'t str, range: Range<usize>, line: u32) -> Result<Scan<'t>, Error> {
        let mut scanner = Scanner {
            scan: Scan::default(),
            sections: Sections::starting_in(".text"),
            keys: LabelKeys::default(),
            macros: FxHashSet::default(),
            open: Vec::new(),
            asm_line: None,
            program_counter: None,
            foreign: None,
            native: false,
        };
        for statement in Lexer::new(&text[..range.end], range.start, line) {
            scanner.statement(&statement?)?;
        }
        scanner.finish()
    }

    /// To the assembler `S1` is always a symbol, which may even be defined on its command line.
    /// So it is a register only in a listing that could not be assembled otherwise.
    pub fn capitals(&self, target: Target) -> Capitals {
        let is_proof = |statement: &Statement| needs_capital_registers(&statement.code(), target);
        match (self.has_symbol_like_register, self.capitalized.iter().any(is_proof)) {
            (true, false) => Capitals::Symbols,
            (false, true) => Capitals::Registers,
            _ => Capitals::InDoubt,
        }
    }
}

impl<'t> Scanner<'t> {
    fn statement(&mut self, statement: &Statement<'t>) -> Result<(), Error> {
        match statement.kind {
            Kind::Instruction => self.instruction(statement)?,
            Kind::Directive => self.directive(statement)?,
            Kind::Block => self.block(statement),
            Kind::Assignment => self.assign(statement.head, statement.rest, statement)?,
            Kind::Label => {
                self.declare(statement.head);
                let key = self.keys.define(statement.head);
                self.add(Content::Label { key, in_asm: self.asm_line.is_some() }, statement);
            }
            Kind::Unknown => self.add(Content::Code { stops: false }, statement),
            Kind::Preprocessor => self.scan.expansions.push(statement.start..usize::MAX),
            Kind::AsmStart | Kind::AsmEnd => {
                self.asm_line = (statement.kind == Kind::AsmStart).then_some(statement.line);
                self.add(Content::Code { stops: false }, statement);
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<Scan<'t>, Error> {
        if let Some(line) = self.asm_line {
            return Err(cut_off(line, ";;#ASMSTART", ";;#ASMEND"));
        }
        if let Some(opener) = self.open.first() {
            let closer = if opener.word().starts_with(".if") { ".endif" } else { ".endr" };
            return Err(cut_off(opener.line, opener.head, closer));
        }
        match self.foreign {
            Some(first) if !self.native && self.scan.expansions.is_empty() => {
                let message = format!(
                    "this is not AMD GPU assembly: {} is no instruction of it",
                    quoted(first.text)
                );
                Err(Error::at(first.line, message))
            }
            _ => Ok(self.scan),
        }
    }

    fn declare(&mut self, symbol: &str) {
        self.scan.has_symbol_like_register |= is_register_in_capitals(symbol);
    }

    fn add(&mut self, content: Content<'t>, statement: &Statement<'t>) {
        let (section, range) = (self.sections.current, statement.range());
        match (self.scan.items.last_mut(), content) {
            _ if !section.is_text => {}
            (Some(last @ Item { content: Content::Code { .. }, .. }), Content::Code { .. })
                if section.is(last.section) =>
            {
                (last.content, last.range.end) = (content, range.end);
            }
            _ => self.scan.items.push(Item {
                content,
                section: section.name,
                range,
                line: statement.line,
            }),
        }
    }

    fn instruction(&mut self, statement: &Statement<'t>) -> Result<(), Error> {
        if statement.text.len() > MAX_INSTRUCTION_BYTES {
            return Err(too_long(statement.line));
        }
        let (word, operands) = (statement.word(), statement.rest);
        if !self.macros.is_empty() && self.macros.contains(statement.head) {
            self.scan.expansions.push(statement.range());
        } else if vocabulary::is_mnemonic(&word) {
            self.native = true;
        } else if self.asm_line.is_none() {
            self.foreign.get_or_insert(*statement);
            if self.scan.items.is_empty() {
                return Ok(()); // A title.
            }
        }

        if operands.starts_with(|first: char| first.is_ascii_uppercase()) {
            self.scan.capitalized.push(*statement);
        }
        let is_scalar = word.starts_with("s_");
        if is_scalar {
            self.follow_program_counter(&word, statement);
        }
        if is_scalar && vocabulary::is_branch(&word) {
            let place = vocabulary::last_operand(operands);
            self.scan.counted_branches.extend(number(place).map(|_| Place::of(statement)));
            self.refer(place, Use::Branch, statement);
        } else if is_scalar && !word.starts_with("s_wait") && word != "s_delay_alu"
            || memchr::memchr2(b'@', b'L', operands.as_bytes()).is_some()
        {
            self.refer(operands, Use::Operand, statement);
        }
        self.add(Content::Code { stops: is_scalar && vocabulary::stops(&word) }, statement);
        Ok(())
    }

    fn follow_program_counter(&mut self, word: &str, statement: &Statement<'t>) {
        let operands = statement.rest;
        if matches!(word, "s_getpc_b64" | "s_get_pc_i64") {
            self.program_counter = Some(operands);
        } else if let Some(pair) = self.program_counter {
            let first = |operands: &'t str| {
                words(operands)
                    .map(|word| word.trim_start_matches('s'))
                    .find(|word| !word.is_empty())
            };
            let is_written = first(operands) == first(pair);
            let is_add = word.starts_with("s_add") || word.starts_with("s_sub");
            if is_add
                && operands.split(',').nth(1).and_then(first) == first(pair)
                && number(vocabulary::last_operand(operands)).is_some()
            {
                self.scan.fixed_distance.get_or_insert(statement.line);
            }
            self.program_counter.take_if(|_| is_written || vocabulary::stops(word));
        }
    }

    fn refer(&mut self, text: &'t str, kind: Use, statement: &Statement<'t>) {
        let is_register = |word: &str| {
            word.strip_prefix(['s', 'v'])
                .is_some_and(|it| it.is_empty() || vocabulary::is_digits(it))
        };
        // `s1` is a symbol in `s1@rel32`, `(s1)`, `"s1"` and `4+s1`.
        let has_registers = kind == Use::Operand && !text.contains(['@', '(', '"', '+']);
        let keys = words(text)
            .filter(|word| !(has_registers && is_register(word)))
            .filter_map(|word| self.keys.refer(word));
        let (at, line) = (statement.start, statement.line);
        self.scan.references.extend(keys.map(|key| Reference { key, kind, at, line }));
    }

    fn directive(&mut self, statement: &Statement<'t>) -> Result<(), Error> {
        let (word, rest) = (statement.word(), statement.rest);
        let (name, after) = rest.split_at(name_length(rest.as_bytes()));
        let name = unquoted(name);
        if vocabulary::declares_symbols(&word) {
            words(rest).for_each(|symbol| self.declare(symbol));
        }
        match &*word {
            ".loc" => {}
            ".set" | ".equ" | ".equiv" | ".eqv" | ".lto_set_conditional" => {
                self.assign(name, after.trim_ascii().trim_start_matches(','), statement)?
            }
            ".globl" | ".global" | ".weak" | ".amdgpu_hsa_kernel" => {
                self.scan.entries.extend(words(rest))
            }
            ".type" if after.contains("func") || after.contains("FUNC") => {
                _ = self.scan.entries.insert(name)
            }
            ".type" => _ = self.scan.objects.insert(name),
            ".size" => self.add(Content::Size(name), statement),
            ".amdgcn_target" | ".amd_amdgpu_isa" | ".hsa_code_object_isa" => {
                self.scan.targets.push(*statement)
            }
            ".include" => self.scan.expansions.push(statement.start..usize::MAX),
            ".org" | ".subsection" | ".reloc" => self.scan.fixed_places.push(Place::of(statement)),
            ".endif" | ".endr" => {
                let opener = self.open.pop().filter(|_| self.asm_line.is_none());
                self.scan
                    .expansions
                    .extend(opener.map(|opener| opener.start..statement.range().end));
            }
            _ if word.starts_with(".if")
                || matches!(&*word, ".rep" | ".rept" | ".irp" | ".irpc") =>
            {
                self.open.push(*statement);
                if self.open.len() > crate::asm::limits::MAX_NESTING {
                    return Err(too_deep(statement.line));
                }
            }
            _ if self.sections.follow(&word, statement)? => {}
            _ if self.sections.current.name.starts_with(".debug_") => {}
            _ if self.sections.current.name == ".AMDGPU.config" => {
                self.scan.config.extend((word == ".long").then_some((statement.start, rest)));
            }
            _ if vocabulary::data_size(&word, rest).is_some() => {
                self.data(&word, statement);
                if !rest.starts_with('"') {
                    self.refer(rest, Use::Data, statement);
                }
                self.add(Content::Data, statement);
            }
            _ if vocabulary::alignment(&word, rest).is_some() => self.data(&word, statement),
            _ => {}
        }
        Ok(())
    }

    /// Notes bytes that may be a branch, should code run into them.
    fn data(&mut self, word: &str, directive: &Statement<'t>) {
        if self.sections.current.is_text && !vocabulary::is_padding(word, directive.rest) {
            self.scan.counted_branches.push(Place::of(directive));
        }
    }

    fn assign(
        &mut self,
        name: &'t str,
        expression: &'t str,
        statement: &Statement<'t>,
    ) -> Result<(), Error> {
        if is_too_deep(expression) {
            return Err(too_deep(statement.line));
        }
        if words(expression).any(|word| word == ".") {
            self.scan.fixed_places.push(Place::of(statement));
        }
        self.declare(name);
        self.refer(expression, Use::Data, statement);
        let definition = Definition { expression: expression.trim_ascii(), varies: false };
        self.scan.symbols.entry(name).and_modify(|it| it.varies = true).or_insert(definition);
        Ok(())
    }

    fn block(&mut self, statement: &Statement<'t>) {
        let name = words(statement.rest).next().unwrap_or_default();
        let fields = || Fields::of_descriptor(statement.rest);
        match &*statement.word() {
            ".macro" => _ = self.macros.insert(name),
            ".amdhsa_kernel" => _ = self.scan.descriptors.insert(name, fields()),
            ".amd_kernel_code_t" => self.scan.kernel_codes.push((statement.start, fields())),
            ".amdgpu_info" => {}
            _ => self.scan.metadata.push(statement.rest),
        }
    }
}
