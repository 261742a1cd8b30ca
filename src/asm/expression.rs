//! The assembler's expressions, with the precedence and the values that `llvm-mc` gives them
//! (`AsmParser::parseBinOpRHS` and `MCExpr::evaluateAsRelocatableImpl`).

use smallvec::SmallVec;

use super::cursor::Cursor;
use super::limits::MAX_NESTING;
use super::text::{is_name_byte, name_length, unquoted};
use crate::isa::Number;

/// What the names in an expression stand for.
pub trait NameScope {
    fn symbol(&self, name: &str) -> Option<i64>;
    /// A function whose value depends on the processor.
    fn call(&self, function: &str, arguments: &[i64]) -> Option<i64>;
}

/// The scope of an expression that must stand on its own.
struct NoNames;

impl NameScope for NoNames {
    fn symbol(&self, _: &str) -> Option<i64> {
        None
    }

    fn call(&self, _: &str, _: &[i64]) -> Option<i64> {
        None
    }
}

struct Operator {
    sign: &'static str,
    precedence: u8,
    /// `None` where the assembler's own result is undefined.
    apply: fn(i64, i64) -> Option<i64>,
}

const fn operator(
    sign: &'static str,
    precedence: u8,
    apply: fn(i64, i64) -> Option<i64>,
) -> Operator {
    Operator { sign, precedence, apply }
}

/// A sign comes before any shorter one that it starts with. As in GNU `as`, bitwise operators bind
/// more tightly than `+`, a comparison that holds is -1, and `>>` shifts zeros in.
const OPERATORS: [Operator; 20] = [
    operator("+", 4, |a, b| Some(a.wrapping_add(b))),
    operator("-", 4, |a, b| Some(a.wrapping_sub(b))),
    operator("*", 6, |a, b| Some(a.wrapping_mul(b))),
    operator("/", 6, i64::checked_div),
    operator("%", 6, i64::checked_rem),
    operator("<<", 6, |a, b| a.checked_shl(b.try_into().ok()?)),
    operator(">>", 6, |a, b| Some((a as u64).checked_shr(b.try_into().ok()?)? as i64)),
    operator("||", 1, |a, b| Some(i64::from(a != 0 || b != 0))),
    operator("&&", 2, |a, b| Some(i64::from(a != 0 && b != 0))),
    operator("==", 3, |a, b| Some(-i64::from(a == b))),
    operator("!=", 3, |a, b| Some(-i64::from(a != b))),
    operator("<>", 3, |a, b| Some(-i64::from(a != b))),
    operator("<=", 3, |a, b| Some(-i64::from(a <= b))),
    operator(">=", 3, |a, b| Some(-i64::from(a >= b))),
    operator("<", 3, |a, b| Some(-i64::from(a < b))),
    operator(">", 3, |a, b| Some(-i64::from(a > b))),
    operator("|", 5, |a, b| Some(a | b)),
    operator("^", 5, |a, b| Some(a ^ b)),
    operator("&", 5, |a, b| Some(a & b)),
    operator("!", 5, |a, b| Some(a | !b)),
];

/// The value of a whole text that is an integer expression.
pub fn evaluate(text: &str, scope: &dyn NameScope) -> Option<i64> {
    let mut cursor = Cursor::new(text);
    let value = binary(&mut cursor, scope, 1, 0)?;
    cursor.is_done().then_some(value)
}

/// The value of a whole text that is an integer expression and needs no symbol.
pub fn number(text: &str) -> Option<i64> {
    evaluate(text, &NoNames)
}

/// The value of an operand that is an integer expression or a float, and needs no symbol.
pub fn constant(text: &str) -> Option<Number> {
    number(text).map(Number::Int).or_else(|| float(text).map(Number::Float))
}

fn float(text: &str) -> Option<f64> {
    let (sign, digits) =
        text.strip_prefix('-').map_or((1.0, text), |digits| (-1.0, digits.trim_start()));
    let is_float = digits.starts_with(|first: char| first.is_ascii_digit() || first == '.')
        && digits.contains(['.', 'e', 'E']);
    if !is_float {
        return None;
    }
    let value: f64 = digits.parse().ok()?;
    value.is_finite().then_some(sign * value)
}

/// Reads as long an integer expression as there is, and the spaces after it.
pub fn integer(cursor: &mut Cursor) -> Option<i64> {
    binary(cursor, &NoNames, 1, 0)
}

/// Reads operands joined by operators of at least the `lowest` precedence.
fn binary(cursor: &mut Cursor, scope: &dyn NameScope, lowest: u8, depth: usize) -> Option<i64> {
    let mut value = unary(cursor, scope, depth)?;
    loop {
        cursor.skip_space();
        if matches!(cursor.peek(), 0 | b':' | b']' | b')') {
            return Some(value);
        }
        match OPERATORS.iter().find(|operator| cursor.rest().starts_with(operator.sign)) {
            Some(operator) if operator.precedence >= lowest => {
                cursor.at += operator.sign.len();
                let right = binary(cursor, scope, operator.precedence + 1, depth)?;
                value = (operator.apply)(value, right)?;
            }
            _ => return Some(value),
        }
    }
}

fn unary(cursor: &mut Cursor, scope: &dyn NameScope, depth: usize) -> Option<i64> {
    cursor.skip_space();
    let first = cursor.peek();
    if first.is_ascii_digit() {
        return literal(cursor);
    } else if depth > MAX_NESTING {
        return None;
    } else if !matches!(first, b'-' | b'+' | b'~' | b'!' | b'(') {
        return named(cursor, scope, depth);
    }
    cursor.at += 1;
    if first == b'(' {
        let value = binary(cursor, scope, 1, depth + 1)?;
        return cursor.eat(")").then_some(value);
    }
    let value = unary(cursor, scope, depth + 1)?;
    Some(match first {
        b'-' => value.wrapping_neg(),
        b'~' => !value,
        b'!' => i64::from(value == 0),
        _ => value,
    })
}

/// Reads a symbol, or a call such as `max(a, b)`.
fn named(cursor: &mut Cursor, scope: &dyn NameScope, depth: usize) -> Option<i64> {
    let name = &cursor.rest()[..name_length(cursor.rest().as_bytes())];
    cursor.at += name.len();
    if !cursor.eat("(") {
        return scope.symbol(unquoted(name));
    }
    let mut arguments = SmallVec::<[i64; 4]>::new();
    while arguments.is_empty() || cursor.eat(",") {
        arguments.push(binary(cursor, scope, 1, depth + 1)?);
    }
    if !cursor.eat(")") {
        return None;
    }
    match (name, arguments.as_slice()) {
        ("max", all) => all.iter().copied().max(),
        ("min", all) => all.iter().copied().min(),
        ("or", all) => Some(all.iter().fold(0, |bits, value| bits | value)),
        ("alignto", &[value, unit]) => {
            (value as u64).checked_next_multiple_of(unit as u64).map(|value| value as i64)
        }
        (_, all) => scope.call(name, all),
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
    (cursor.at > start && !is_name_byte(cursor.peek())).then_some(value as i64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::listing::tests::run;

    const VALUES: [(&str, i64); 18] = [
        ("-8>>60", 15),
        ("(-8 >> 60) + 20", 35),
        ("1|2+3", 6),
        ("1+2<<3", 17),
        ("6&3*2", 6),
        ("10-3-2", 5),
        ("-7/2", -3),
        ("-7%2", -1),
        ("0x7fffffffffffffff+1", i64::MIN),
        ("1+2==3", -1),
        ("2<1", 0),
        ("1<>2", -1),
        ("1||0&&0", 1),
        ("2&&4", 1),
        ("!5+!0", 1),
        ("1!0", -1),
        ("017+0b11+0X1f", 49),
        ("max(1, or(2, 4), alignto(5, 4))", 8),
    ];

    #[test]
    fn values_are_the_assemblers() {
        for (text, value) in VALUES {
            assert_eq!(number(text), Some(value), "{text}");
        }
        for text in ["", "1<<64", "1/0", "08", "1+", "(1", "max()", "x", "1 2", "1f"] {
            assert_eq!(number(text), None, "{text}");
        }
    }

    #[test]
    #[ignore = "needs llvm-mc-22"]
    fn the_assembler_agrees() {
        let check = |(text, value)| format!(".if ({text}) != {value}\n.err\n.endif\n");
        let arguments = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx900"];
        run("llvm-mc-22", &arguments, &VALUES.map(check).concat());
    }
}
