//! What the directives for data, alignment and symbols do. `word` is a directive in lower case.

use super::expression::number;
use crate::isa::mnemonic::is_filler_word;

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

/// Whether the directive emits bytes other than padding. Among instructions they may be a branch.
pub fn is_raw_data(word: &str, operands: &str) -> bool {
    let emits = data_size(word, operands).is_some() || alignment(word, operands).is_some();
    emits && !is_padding(word, operands)
}

/// Whether all that a directive for data or alignment emits is `s_nop 0`, `s_code_end` or zeros.
fn is_padding(word: &str, operands: &str) -> bool {
    let operands: Vec<&str> = operands.split(',').map(str::trim_ascii).collect();
    let given = |index: usize| operands.get(index).copied().filter(|text| !text.is_empty());
    let pads = |value: &str, size: Option<i64>| match number(value) {
        Some(value) if is_filler_word(value) => size == Some(4),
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
