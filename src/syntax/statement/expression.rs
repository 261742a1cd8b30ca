//! Numbers, and expressions of nothing but numbers.

use super::cursor::{Cursor, is_word_byte};
use crate::isa::Number;

/// Deeper brackets than this leave the expression as text.
const MAX_DEPTH: u8 = 32;

type Operator = fn(i64, i64) -> Option<i64>;

/// With the assembler's precedence, in which the logical operators bind more tightly than `+`.
const OPERATORS: [(&str, u8, Operator); 10] = [
    ("+", 1, |a, b| Some(a.wrapping_add(b))),
    ("-", 1, |a, b| Some(a.wrapping_sub(b))),
    ("|", 2, |a, b| Some(a | b)),
    ("^", 2, |a, b| Some(a ^ b)),
    ("&", 2, |a, b| Some(a & b)),
    ("*", 3, |a, b| Some(a.wrapping_mul(b))),
    ("/", 3, i64::checked_div),
    ("%", 3, i64::checked_rem),
    ("<<", 3, |a, b| a.checked_shl(b.try_into().ok()?)),
    (">>", 3, |a, b| Some((a as u64).checked_shr(b.try_into().ok()?)? as i64)),
];

/// The value of a whole text, if it needs no symbol.
pub fn evaluate(text: &str) -> Option<Number> {
    let mut cursor = Cursor::new(text);
    match integer(&mut cursor) {
        Some(value) if cursor.is_done() => Some(Number::Int(value)),
        _ => float(text).map(Number::Float),
    }
}

fn float(text: &str) -> Option<f64> {
    let (sign, digits) =
        text.strip_prefix('-').map_or((1.0, text), |digits| (-1.0, digits.trim_start()));
    let is_float = digits.starts_with(|first: char| first.is_ascii_digit() || first == '.')
        && digits.contains(['.', 'e', 'E']);
    is_float
        .then(|| digits.parse().ok().filter(|value: &f64| value.is_finite()))?
        .map(|value| sign * value)
}

/// Reads as long an integer expression as there is, and the spaces after it.
pub fn integer(cursor: &mut Cursor) -> Option<i64> {
    binary(cursor, 1, 0)
}

fn binary(cursor: &mut Cursor, lowest: u8, depth: u8) -> Option<i64> {
    let mut value = unary(cursor, depth)?;
    loop {
        cursor.skip_space();
        if matches!(cursor.peek(), 0 | b':' | b']' | b')') {
            return Some(value);
        }
        let next = OPERATORS
            .iter()
            .find(|operator| operator.1 >= lowest && cursor.rest().starts_with(operator.0));
        let Some(&(sign, precedence, apply)) = next else { return Some(value) };
        cursor.at += sign.len();
        value = apply(value, binary(cursor, precedence + 1, depth)?)?;
    }
}

fn unary(cursor: &mut Cursor, depth: u8) -> Option<i64> {
    cursor.skip_space();
    let first = cursor.peek();
    if first.is_ascii_digit() {
        return literal(cursor);
    }
    if depth == MAX_DEPTH || !matches!(first, b'-' | b'+' | b'~' | b'(') {
        return None;
    }
    cursor.at += 1;
    match first {
        b'-' => unary(cursor, depth + 1).map(i64::wrapping_neg),
        b'+' => unary(cursor, depth + 1),
        b'~' => unary(cursor, depth + 1).map(|value| !value),
        _ => binary(cursor, 1, depth + 1).filter(|_| cursor.eat(")")),
    }
}

/// Reads an integer without a sign, in any base that the assembler knows by its prefix.
pub fn literal(cursor: &mut Cursor) -> Option<i64> {
    let (radix, prefix) = match (cursor.peek(), cursor.ahead(1)) {
        (b'0', b'x' | b'X') => (16, 2),
        (b'0', b'b' | b'B') => (2, 2),
        (b'0', _) => (8, 0),
        _ => (10, 0),
    };
    cursor.at += prefix;
    let start = cursor.at;
    let mut value = 0u64;
    while let Some(digit) = char::from(cursor.peek()).to_digit(radix) {
        value = value.checked_mul(radix.into())?.checked_add(digit.into())?;
        cursor.at += 1;
    }
    (cursor.at > start && !is_word_byte(cursor.peek())).then_some(value as i64)
}
