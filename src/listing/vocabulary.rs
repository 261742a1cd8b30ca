//! What can be told of a statement from its first word, without the opcode table.

use rustc_hash::FxHashMap;

use crate::Error;
use crate::asm::expression::number;
use crate::asm::lexer::{Statement, unquoted};
use crate::asm::limits::{MAX_NESTING, too_deep};

/// Whether a word in lower case has the look of an AMDGPU mnemonic.
pub fn is_mnemonic(word: &str) -> bool {
    let word = word.as_bytes();
    let family =
        &word[..word.iter().position(|&byte| byte == b'_').map_or(word.len(), |at| at + 1)];
    matches!(
        family,
        b"s_"
            | b"v_"
            | b"ds_"
            | b"lds_"
            | b"exp"
            | b"export"
            | b"image_"
            | b"tensor_"
            | b"cluster_"
    ) || matches!(family, b"buffer_" | b"tbuffer_" | b"flat_" | b"global_" | b"scratch_")
}

/// Whether its last operand is a place to go to.
pub fn is_branch(word: &str) -> bool {
    word == "s_branch" || word.starts_with("s_cbranch_") || word.starts_with("s_subvector_loop_")
}

pub fn is_relative_call(word: &str) -> bool {
    matches!(word, "s_call_b64" | "s_call_i64")
}

/// Whether code never runs on to the next instruction.
pub fn stops(word: &str) -> bool {
    word.starts_with("s_endpgm")
        || matches!(word, "s_branch" | "s_code_end" | "s_setpc_b64" | "s_set_pc_i64")
}

pub fn last_operand(operands: &str) -> &str {
    let is_quoted = operands.starts_with('"');
    operands.rsplit(|c| c == ',' && !is_quoted).next().unwrap_or(operands).trim_ascii()
}

/// How many bytes a directive emits, if it emits data. It is 0 where that is not plain to see.
pub fn data_size(word: &str, operands: &str) -> Option<usize> {
    let operand = |index| {
        operands.split(',').nth(index).and_then(number).and_then(|it| usize::try_from(it).ok())
    };
    let each = match word {
        ".byte" | ".dc.b" => 1,
        ".short" | ".hword" | ".2byte" | ".value" | ".dc" | ".dc.w" => 2,
        ".long" | ".int" | ".word" | ".4byte" | ".float" | ".single" | ".dc.l" | ".dc.s" => 4,
        ".quad" | ".8byte" | ".double" | ".dc.a" | ".dc.d" => 8,
        ".octa" => 16,
        ".fill" => return Some(operand(0).unwrap_or(0).saturating_mul(operand(1).unwrap_or(1))),
        ".zero" | ".space" | ".skip" => return Some(operand(0).unwrap_or(0)),
        ".ascii" | ".asciz" | ".string" | ".incbin" | ".uleb128" | ".sleb128" | ".base64" => 0,
        _ if word.starts_with(".dcb") || word == ".ds" || word.starts_with(".ds.") => 0,
        _ => return None,
    };
    Some(each * operands.split(',').count())
}

/// Whether all that a directive for data or alignment emits is `s_nop 0`, `s_code_end` or zeros.
/// Any other bytes may be a branch.
pub fn is_padding(word: &str, operands: &str) -> bool {
    const S_NOP: i64 = 0xbf80_0000;
    const S_CODE_END: i64 = 0xbf9f_0000;
    let operands: Vec<&str> = operands.split(',').map(str::trim_ascii).collect();
    let given = |index: usize| operands.get(index).copied().filter(|text| !text.is_empty());
    let pads = |value: &str, size: Option<i64>| match number(value) {
        Some(S_NOP | S_CODE_END) => size == Some(4),
        value => value == Some(0),
    };
    match word {
        ".fill" => given(2).is_none_or(|value| pads(value, given(1).and_then(number))),
        ".p2alignl" | ".balignl" => given(1).is_none_or(|value| pads(value, Some(4))),
        _ if word.contains("align") || matches!(word, ".zero" | ".space" | ".skip") => {
            given(1).is_none_or(|value| pads(value, Some(1)))
        }
        ".float" | ".single" | ".dc.s" => false,
        _ => {
            let size = data_size(word, "0").and_then(|size| i64::try_from(size).ok());
            operands.iter().all(|value| pads(value, size))
        }
    }
}

/// Whether the directive's operands are symbols that it makes known.
pub fn declares_symbols(word: &str) -> bool {
    let binds = matches!(word, ".globl" | ".global" | ".local" | ".weak" | ".weakref" | ".extern");
    let describes = matches!(word, ".hidden" | ".protected" | ".internal" | ".type" | ".size");
    binds || describes || matches!(word, ".comm" | ".common" | ".lcomm" | ".amdgpu_lds")
}

/// The boundary in bytes, if the directive aligns.
pub fn alignment(word: &str, operands: &str) -> Option<usize> {
    let amount = || u32::try_from(number(operands.split(',').next()?)?).ok();
    match word {
        ".p2align" | ".p2alignw" | ".p2alignl" => {
            amount().filter(|&power| power < 32).map(|power| 1 << power)
        }
        ".align" | ".balign" | ".balignw" | ".balignl" => {
            amount().map(|bytes| bytes.max(1) as usize)
        }
        _ => None,
    }
}

/// A section, with whether it holds code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section<'t> {
    pub name: &'t str,
    pub is_text: bool,
}

impl Section<'_> {
    /// Asked for every instruction, when the two are nearly always the same slice.
    pub fn is(&self, name: &str) -> bool {
        std::ptr::eq(self.name, name) || self.name == name
    }
}

/// Follows the directives that change section.
pub struct Sections<'t> {
    pub current: Section<'t>,
    previous: Section<'t>,
    saved: Vec<(Section<'t>, Section<'t>)>,
    /// A section's flags need be given only once.
    executable: rustc_hash::FxHashSet<&'t str>,
}

impl<'t> Sections<'t> {
    pub fn starting_in(name: &'t str) -> Sections<'t> {
        let current = Section { name, is_text: true };
        Sections {
            current,
            previous: current,
            saved: Vec::new(),
            executable: [name].into_iter().collect(),
        }
    }

    /// Gives whether the directive was about sections.
    pub fn follow(&mut self, word: &str, directive: &Statement<'t>) -> Result<bool, Error> {
        let (name, flags) = match word {
            ".text" => (".text", ""),
            ".hsatext" | ".data" | ".bss" | ".rodata" | ".tdata" | ".tbss" => (directive.head, ""),
            ".section" | ".pushsection" => {
                directive.rest.split_once(',').unwrap_or((directive.rest, ""))
            }
            ".previous" => (self.previous.name, ""),
            ".popsection" => {
                (self.current, self.previous) =
                    self.saved.pop().unwrap_or((self.current, self.previous));
                return Ok(true);
            }
            _ => return Ok(false),
        };
        if word == ".pushsection" {
            self.saved.push((self.current, self.previous));
            if self.saved.len() > MAX_NESTING {
                return Err(too_deep(directive.line));
            }
        }
        let name = unquoted(name.trim_ascii());
        let flags = flags.trim_ascii_start();
        if flags.split(',').next().is_some_and(|it| it.starts_with('"') && it.contains('x'))
            || flags.contains("#exec")
        {
            self.executable.insert(name);
        }
        let is_text = matches!(name, ".text" | ".hsatext")
            || name.starts_with(".text.")
            || self.executable.contains(name);
        self.previous = std::mem::replace(&mut self.current, Section { name, is_text });
        Ok(true)
    }
}

/// A label's name, and for a numbered one such as `1:`, which of that name it is.
pub type LabelKey<'t> = (&'t str, u32);

/// Tells numbered labels apart, as they are met in the order of the text.
#[derive(Default)]
pub struct LabelKeys<'t>(FxHashMap<&'t str, u32>);

impl<'t> LabelKeys<'t> {
    pub fn define(&mut self, name: &'t str) -> LabelKey<'t> {
        if !is_digits(name) {
            return (name, 0);
        }
        let count = self.0.entry(name).or_default();
        *count += 1;
        (name, *count)
    }

    /// The label that a word of an operand would be, unless it is a number.
    pub fn refer(&self, word: &'t str) -> Option<LabelKey<'t>> {
        if !word.starts_with(|c: char| c.is_ascii_digit()) {
            return Some((word, 0));
        }
        let name = word.strip_suffix(['f', 'b']).filter(|name| is_digits(name))?;
        Some((name, self.0.get(name).copied().unwrap_or(0) + u32::from(word.ends_with('f'))))
    }
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
