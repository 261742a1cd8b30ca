//! One spacing and one case for the parts of an instruction that stay text.

use super::cursor::Cursor;
use super::text::is_name_byte;

/// Modifiers whose value is a name in capitals. Any other name in a value is a symbol.
const NAMED_VALUES: [&str; 8] =
    ["dst_sel", "dst_unused", "src0_sel", "src1_sel", "th", "scope", "dim", "format"];

/// Operands whose arguments are such names.
const FUNCTIONS: [&str; 3] = ["hwreg", "sendmsg", "gpr_idx"];

/// `OFFSET : 16,  GLC` becomes `offset:16 glc`.
pub fn modifiers(text: &str) -> String {
    if text.strip_prefix("offset:").unwrap_or(text).bytes().all(|byte| byte.is_ascii_digit()) {
        return text.into();
    }
    let mut cursor = Cursor::new(text);
    let mut out = String::with_capacity(text.len());
    let (mut depth, mut key) = (0usize, "");
    while !cursor.is_done() {
        let word = cursor.word();
        let last = out.bytes().last().unwrap_or(b' ');
        let starts_modifier =
            depth == 0 && (is_name_byte(last) || matches!(last, b' ' | b')' | b']'));
        if word.is_empty() {
            let sign = cursor.peek();
            cursor.at += 1;
            match sign {
                b'(' | b'[' => depth += 1,
                b')' | b']' => depth = depth.saturating_sub(1),
                _ => {}
            }
            if sign != b',' || depth > 0 {
                out.push(sign.into());
            }
        } else {
            if starts_modifier {
                key = word;
                out.extend((!out.is_empty()).then_some(' '));
            }
            let start = out.len();
            out.push_str(word);
            if starts_modifier || word.as_bytes()[0].is_ascii_digit() {
                out[start..].make_ascii_lowercase();
            } else if NAMED_VALUES.iter().any(|name| name.eq_ignore_ascii_case(key)) {
                out[start..].make_ascii_uppercase();
            }
        }
        cursor.skip_space();
    }
    out
}

/// `sym @rel32@lo + 4` becomes `sym@rel32@lo+4`. Symbols keep their case.
pub fn operand(text: &str) -> String {
    if text.bytes().all(is_name_byte) || text.contains('"') {
        return text.into();
    }
    let mut cursor = Cursor::new(text);
    let mut out = String::with_capacity(text.len());
    while !cursor.is_done() {
        let word = cursor.word();
        if word.is_empty() {
            out.push(cursor.peek().into());
            out.extend((cursor.peek() == b',').then_some(' '));
            cursor.at += 1;
        } else {
            out.extend(out.bytes().last().is_some_and(is_name_byte).then_some(' '));
            out.push_str(word);
        }
        cursor.skip_space();
    }
    let name = out.find('(').unwrap_or(0);
    if FUNCTIONS
        .iter()
        .chain(&["lit", "lit64"])
        .any(|function| function.eq_ignore_ascii_case(&out[..name]))
    {
        out[..name].make_ascii_lowercase();
        let names_values = FUNCTIONS.contains(&&out[..name]);
        out = out.split_inclusive([',', '(']).map(|part| argument(part, names_values)).collect();
    }
    out
}

fn argument(part: &str, names_values: bool) -> String {
    let upper = part.to_ascii_uppercase();
    let is_name = ["HW_REG_", "MSG_", "GS_OP_", "SYSMSG_", "SRC", "DST"]
        .iter()
        .any(|p| upper.trim().starts_with(p));
    match part.trim().as_bytes().first() {
        Some(b'0'..=b'9') => part.to_ascii_lowercase(),
        _ if names_values && is_name => upper,
        _ => part.into(),
    }
}
