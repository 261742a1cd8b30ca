//! The values of the assembler's expressions, as resource counts use them.

use rustc_hash::FxHashMap;

use super::lexer::{name_length, unquoted, words};
use super::limits::MAX_NESTING;
use crate::isa::Target;

/// An integer in any of the assembler's bases.
pub fn number(text: &str) -> Option<i64> {
    let text = text.trim_ascii();
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    Some((u64::from_str_radix(digits, radix).ok()? as i64).wrapping_mul(sign))
}

/// The symbols that a listing sets, each evaluated when first asked for.
pub struct Symbols<'s, 't> {
    definitions: &'s FxHashMap<&'t str, Definition<'t>>,
    values: FxHashMap<&'t str, Option<i64>>,
    target: Target,
}

#[derive(Clone, Copy)]
pub struct Definition<'t> {
    pub expression: &'t str,
    /// It is set more than once, so it has no one value.
    pub varies: bool,
}

impl<'s, 't> Symbols<'s, 't> {
    pub fn new(definitions: &'s FxHashMap<&'t str, Definition<'t>>, target: Target) -> Self {
        Symbols { definitions, values: FxHashMap::default(), target }
    }

    /// `None` if it is not a count, or depends on something unknown or on itself.
    pub fn count(&mut self, expression: &'t str) -> Option<u32> {
        let value = number(expression).or_else(|| {
            self.resolve(expression);
            self.evaluate(expression)
        });
        value?.try_into().ok()
    }

    /// Evaluates every symbol that the expression depends on. A chain of them may be as long as
    /// a chain of calls, hence the explicit stack.
    fn resolve(&mut self, expression: &'t str) {
        let mut stack: Vec<_> = words(expression).map(|name| (name, false)).collect();
        while let Some((name, ready)) = stack.pop() {
            let Some(definition) = self.definitions.get(name).filter(|it| !it.varies) else {
                continue;
            };
            if ready {
                self.values.insert(name, self.evaluate(definition.expression));
            } else if !self.values.contains_key(name) {
                self.values.insert(name, None);
                stack.push((name, true));
                stack.extend(words(definition.expression).map(|name| (name, false)));
            }
        }
    }

    fn evaluate(&self, mut text: &str) -> Option<i64> {
        self.binary(&mut text, 0, 0).filter(|_| text.trim_ascii().is_empty())
    }

    fn binary(&self, text: &mut &str, above: u8, depth: usize) -> Option<i64> {
        let mut left = self.primary(text, depth)?;
        loop {
            *text = text.trim_ascii_start();
            match OPERATORS.iter().find(|(sign, ..)| text.starts_with(sign)) {
                Some(&(sign, precedence, apply)) if precedence > above => {
                    *text = &text[sign.len()..];
                    left = apply(left, self.binary(text, precedence, depth)?)?;
                }
                _ => return Some(left),
            }
        }
    }

    fn primary(&self, text: &mut &str, depth: usize) -> Option<i64> {
        if depth > MAX_NESTING {
            return None;
        } else if eat(text, '-') {
            return self.primary(text, depth + 1)?.checked_neg();
        } else if eat(text, '~') {
            return Some(!self.primary(text, depth + 1)?);
        }
        let (word, rest) = text.split_at(name_length(text.as_bytes()));
        *text = rest;
        if !eat(text, '(') {
            return number(word).or_else(|| *self.values.get(unquoted(word))?);
        }
        let mut arguments = vec![self.binary(text, 0, depth + 1)?];
        while eat(text, ',') {
            arguments.push(self.binary(text, 0, depth + 1)?);
        }
        self.call(word, &arguments).filter(|_| eat(text, ')'))
    }

    fn call(&self, function: &str, arguments: &[i64]) -> Option<i64> {
        let small = |value: i64| u16::try_from(value).ok().map(u32::from);
        match (function, arguments) {
            ("", &[value]) => Some(value),
            ("max", _) => arguments.iter().copied().max(),
            ("min", _) => arguments.iter().copied().min(),
            ("or", _) => Some(arguments.iter().fold(0, |all, value| all | value)),
            ("alignto", &[value, unit]) => {
                small(value)?.checked_next_multiple_of(small(unit)?).map(i64::from)
            }
            ("extrasgprs", &[vcc, flat, xnack]) => {
                Some(self.target.extra_sgprs(vcc != 0, flat != 0, xnack != 0).into())
            }
            ("totalnumvgprs", &[agprs, vgprs]) => {
                Some(self.target.total_vgprs(small(vgprs)?, small(agprs)?).into())
            }
            _ => None,
        }
    }
}

fn eat(text: &mut &str, sign: char) -> bool {
    *text = text.trim_ascii_start();
    text.strip_prefix(sign).inspect(|rest| *text = rest).is_some()
}

type Apply = fn(i64, i64) -> Option<i64>;

/// With GNU's precedence, in which logic binds tighter than addition.
const OPERATORS: [(&str, u8, Apply); 10] = [
    ("+", 1, i64::checked_add),
    ("-", 1, i64::checked_sub),
    ("|", 2, |a, b| Some(a | b)),
    ("&", 2, |a, b| Some(a & b)),
    ("^", 2, |a, b| Some(a ^ b)),
    ("*", 3, i64::checked_mul),
    ("/", 3, i64::checked_div),
    ("%", 3, i64::checked_rem),
    ("<<", 3, |a, b| a.checked_shl(b.try_into().ok()?)),
    (">>", 3, |a, b| a.checked_shr(b.try_into().ok()?)),
];
