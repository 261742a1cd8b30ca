//! One pass over a listing for one target. It notes what the directives say, and where labels
//! and runs of code lie, and parses no instruction.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::labels::{LabelKey, LabelKeys};
use super::sections::Sections;
use crate::Error;
use crate::asm::expression::number;
use crate::asm::lexer::{Lexer, Statement, StatementKind, cut_off};
use crate::asm::limits::{MAX_INSTRUCTION_BYTES, MAX_NESTING, is_too_deep, too_deep, too_long};
use crate::asm::text::{is_digits, last_operand, name_length, quoted, unquoted, words};
use crate::asm::{
    Capitals, directives, has_only_registers_and_numbers, is_register_in_capitals,
    needs_capital_registers,
};
use crate::isa::{Target, mnemonic};
use crate::resources::metadata::Fields;
use crate::resources::symbols::Definition;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ItemKind<'t> {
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
pub struct TextItem<'t> {
    pub content: ItemKind<'t>,
    pub section: &'t str,
    pub range: Range<usize>,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReferenceKind {
    Branch,
    Operand,
    Data,
}

/// A word that may be a label.
pub struct Reference<'t> {
    pub key: LabelKey<'t>,
    pub kind: ReferenceKind,
    pub at: usize,
    pub line: u32,
}

#[derive(Default)]
pub struct Scan<'t> {
    pub items: Vec<TextItem<'t>>,
    pub references: Vec<Reference<'t>>,
    /// Symbols that are global or typed as functions.
    pub entries: FxHashSet<&'t str>,
    pub objects: FxHashSet<&'t str>,
    pub symbols: FxHashMap<&'t str, Definition<'t>>,
    /// The directives that name the processor.
    pub targets: Vec<Statement<'t>>,
    pub descriptors: FxHashMap<&'t str, Fields<'t>>,
    /// Each `.amd_kernel_code_t`.
    pub kernel_codes: Vec<Located<Fields<'t>>>,
    /// The words of `.AMDGPU.config`.
    pub config: Vec<Located<&'t str>>,
    pub metadata: Vec<&'t str>,
    /// Where the assembler would write something other than the text says.
    pub expansions: Vec<Range<usize>>,
    /// Where code depends on its distance from other things, in a way that no label shows.
    pub fixed_places: Vec<StatementStart>,
    /// The first line that adds a plain number to the program counter. That may reach across any
    /// function.
    pub fixed_distance: Option<u32>,
    /// Branches to a number, and data in code that may be such a branch.
    pub counted_branches: Vec<StatementStart>,
    /// It defines or declares a symbol such as `S1`.
    has_symbol_like_register: bool,
    /// Instructions whose first operand starts with a capital.
    capitalized: Vec<Statement<'t>>,
}

/// Something that speaks of the first function that ends after its place in the text.
pub struct Located<T> {
    pub at: usize,
    pub value: T,
}

/// Where a statement starts.
#[derive(Clone, Copy)]
pub struct StatementStart {
    pub at: usize,
    pub line: u32,
}

impl StatementStart {
    fn of(statement: &Statement) -> StatementStart {
        StatementStart { at: statement.start, line: statement.line }
    }
}

struct Scanner<'t> {
    text: &'t str,
    /// See [`Scanner::may_have_symbol`].
    next_symbol_sign: usize,
    scan: Scan<'t>,
    sections: Sections<'t>,
    keys: LabelKeys<'t>,
    macros: FxHashSet<&'t str>,
    /// The open `.if`s and `.rept`s.
    open: Vec<Statement<'t>>,
    /// Where the inline assembly that is open started.
    asm_line: Option<u32>,
    /// The number of the SGPR that holds the low half of the program counter.
    program_counter: Option<&'t str>,
    /// The first statement that is no AMDGPU instruction.
    first_foreign: Option<Statement<'t>>,
    has_native_code: bool,
}

impl<'t> Scan<'t> {
    /// Scans `range` of `text`, which starts on `line`.
    pub fn new(text: &'t str, range: Range<usize>, line: u32) -> Result<Scan<'t>, Error> {
        let mut scanner = Scanner {
            text: &text[..range.end],
            next_symbol_sign: 0,
            scan: Scan::default(),
            sections: Sections::starting_in(".text"),
            keys: LabelKeys::default(),
            macros: FxHashSet::default(),
            open: Vec::new(),
            asm_line: None,
            program_counter: None,
            first_foreign: None,
            has_native_code: false,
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
            StatementKind::Instruction => self.instruction(statement)?,
            StatementKind::Directive => self.directive(statement)?,
            StatementKind::Block => self.block(statement),
            StatementKind::Assignment => self.assign(statement.head, statement.rest, statement)?,
            StatementKind::Label => {
                self.declare(statement.head);
                let key = self.keys.define(statement.head);
                self.add(ItemKind::Label { key, in_asm: self.asm_line.is_some() }, statement);
            }
            StatementKind::Unknown => self.add(ItemKind::Code { stops: false }, statement),
            StatementKind::Preprocessor => self.scan.expansions.push(statement.start..usize::MAX),
            StatementKind::AsmStart | StatementKind::AsmEnd => {
                self.asm_line =
                    (statement.kind == StatementKind::AsmStart).then_some(statement.line);
                self.add(ItemKind::Code { stops: false }, statement);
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
        match self.first_foreign {
            Some(first) if !self.has_native_code && self.scan.expansions.is_empty() => {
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

    /// Adds an item, or lets the run of code that is open take the statement in.
    #[inline]
    fn add(&mut self, content: ItemKind<'t>, statement: &Statement<'t>) {
        let (section, range) = (self.sections.current, statement.range());
        match (self.scan.items.last_mut(), content) {
            _ if !section.is_text => {}
            (
                Some(last @ TextItem { content: ItemKind::Code { .. }, .. }),
                ItemKind::Code { .. },
            ) if section.is(last.section) => {
                (last.content, last.range.end) = (content, range.end);
            }
            _ => self.scan.items.push(TextItem {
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
        // Most are vector instructions, of which the rest of the name does not matter.
        let word = if mnemonic::is_vector(statement.head) {
            Cow::Borrowed(statement.head)
        } else {
            statement.word()
        };
        if !self.macros.is_empty() && self.macros.contains(statement.head) {
            self.scan.expansions.push(statement.range());
        } else if mnemonic::is_mnemonic(&word) {
            self.has_native_code = true;
        } else if self.asm_line.is_none() {
            self.first_foreign.get_or_insert(*statement);
            if self.scan.items.is_empty() {
                return Ok(()); // A title.
            }
        }
        if statement.rest.as_bytes().first().is_some_and(u8::is_ascii_uppercase) {
            self.scan.capitalized.push(*statement);
        }
        let is_scalar = mnemonic::is_scalar(&word);
        if is_scalar {
            self.scalar_instruction(&word, statement);
        } else if self.may_have_symbol(statement) {
            self.refer(statement.rest, ReferenceKind::Operand, statement);
        }
        self.add(ItemKind::Code { stops: is_scalar && mnemonic::stops(&word) }, statement);
        Ok(())
    }

    /// Whether it has the `@` of a relocation or the `L` of a local label. Those are rare, so one
    /// search serves many instructions.
    fn may_have_symbol(&mut self, statement: &Statement) -> bool {
        if self.next_symbol_sign <= statement.start {
            let rest = &self.text.as_bytes()[statement.start..];
            let distance = memchr::memchr2(b'@', b'L', rest).unwrap_or(rest.len());
            self.next_symbol_sign = statement.start + distance;
        }
        self.next_symbol_sign < statement.range().end
    }

    fn scalar_instruction(&mut self, word: &str, statement: &Statement<'t>) {
        self.follow_program_counter(word, statement);
        let operands = statement.rest;
        if mnemonic::is_branch(word) {
            let place = last_operand(operands);
            if number(place).is_some() {
                self.scan.counted_branches.push(StatementStart::of(statement));
            }
            self.refer(place, ReferenceKind::Branch, statement);
        } else if !mnemonic::only_delays(word) && !has_only_registers_and_numbers(operands) {
            self.refer(operands, ReferenceKind::Operand, statement);
        }
    }

    /// Looks for `s_getpc_b64 s[4:5]` and then `s_add_u32 s4, s4, 64`.
    fn follow_program_counter(&mut self, word: &str, statement: &Statement<'t>) {
        // The `4` of both `s4` and `s[4:5]`.
        let first_register = |operand: &'t str| {
            words(operand).map(|word| word.trim_start_matches('s')).find(|word| !word.is_empty())
        };
        let operands = statement.rest;
        if mnemonic::gets_pc(word) {
            self.program_counter = first_register(operands);
        } else if let Some(low_half) = self.program_counter {
            if mnemonic::is_scalar_sum(word)
                && operands.split(',').nth(1).and_then(first_register) == Some(low_half)
                && number(last_operand(operands)).is_some()
            {
                self.scan.fixed_distance.get_or_insert(statement.line);
            }
            if first_register(operands) == Some(low_half) || mnemonic::stops(word) {
                self.program_counter = None;
            }
        }
    }

    fn refer(&mut self, text: &'t str, kind: ReferenceKind, statement: &Statement<'t>) {
        let is_register = |word: &str| {
            word.strip_prefix(['s', 'v']).is_some_and(|it| it.is_empty() || is_digits(it))
        };
        // `s1` is a symbol in `s1@rel32`, `(s1)`, `"s1"` and `4+s1`.
        let has_registers = kind == ReferenceKind::Operand && !text.contains(['@', '(', '"', '+']);
        let keys = words(text)
            .filter(|word| !(has_registers && is_register(word)))
            .filter_map(|word| self.keys.refer(word));
        let (at, line) = (statement.start, statement.line);
        self.scan.references.extend(keys.map(|key| Reference { key, kind, at, line }));
    }

    fn directive(&mut self, statement: &Statement<'t>) -> Result<(), Error> {
        let (word, rest) = (statement.word(), statement.rest);
        if word == ".loc" {
            return Ok(());
        }
        let (name, after) = rest.split_at(name_length(rest.as_bytes()));
        let name = unquoted(name);
        if self.sections.current.is_text && directives::is_raw_data(&word, rest) {
            self.scan.counted_branches.push(StatementStart::of(statement));
        }
        if directives::declares_symbols(&word) {
            words(rest).for_each(|symbol| self.declare(symbol));
        }
        match &*word {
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
            ".size" => self.add(ItemKind::Size(name), statement),
            ".amdgcn_target" | ".amd_amdgpu_isa" | ".hsa_code_object_isa" => {
                self.scan.targets.push(*statement)
            }
            ".include" => self.scan.expansions.push(statement.start..usize::MAX),
            ".org" | ".subsection" | ".reloc" => {
                self.scan.fixed_places.push(StatementStart::of(statement))
            }
            ".endif" | ".endr" => {
                // Inline assembly is unknown code as a whole, whatever it expands to.
                if let Some(opener) = self.open.pop()
                    && self.asm_line.is_none()
                {
                    self.scan.expansions.push(opener.start..statement.range().end);
                }
            }
            _ if word.starts_with(".if")
                || matches!(&*word, ".rep" | ".rept" | ".irp" | ".irpc") =>
            {
                self.open.push(*statement);
                if self.open.len() > MAX_NESTING {
                    return Err(too_deep(statement.line));
                }
            }
            _ if self.sections.follow(&word, statement)? => {}
            _ if self.sections.current.name.starts_with(".debug_") => {}
            ".long" if self.sections.current.name == ".AMDGPU.config" => {
                self.scan.config.push(Located { at: statement.start, value: rest })
            }
            _ if self.sections.current.name == ".AMDGPU.config" => {}
            _ if directives::data_size(&word, rest).is_some() => {
                if !rest.starts_with('"') {
                    self.refer(rest, ReferenceKind::Data, statement);
                }
                self.add(ItemKind::Data, statement);
            }
            _ => {}
        }
        Ok(())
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
            self.scan.fixed_places.push(StatementStart::of(statement));
        }
        self.declare(name);
        self.refer(expression, ReferenceKind::Data, statement);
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
            ".amd_kernel_code_t" => {
                self.scan.kernel_codes.push(Located { at: statement.start, value: fields() })
            }
            ".amdgpu_info" => {}
            _ => self.scan.metadata.push(statement.rest),
        }
    }
}
