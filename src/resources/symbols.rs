//! The values of the symbols that a listing sets, as resource counts use them.

use rustc_hash::FxHashMap;

use crate::asm::expression::{NameScope, evaluate, number};
use crate::asm::text::words;
use crate::isa::Target;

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
            evaluate(expression, self)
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
                self.values.insert(name, evaluate(definition.expression, self));
            } else if !self.values.contains_key(name) {
                self.values.insert(name, None);
                stack.push((name, true));
                stack.extend(words(definition.expression).map(|name| (name, false)));
            }
        }
    }
}

impl NameScope for Symbols<'_, '_> {
    fn symbol(&self, name: &str) -> Option<i64> {
        *self.values.get(name)?
    }

    fn call(&self, function: &str, arguments: &[i64]) -> Option<i64> {
        let small = |value: i64| u16::try_from(value).ok().map(u32::from);
        let count = match (function, arguments) {
            ("extrasgprs", &[vcc, flat, xnack]) => {
                self.target.extra_sgprs(vcc != 0, flat != 0, xnack != 0)
            }
            ("totalnumvgprs", &[agprs, vgprs]) => {
                self.target.total_vgprs(small(vgprs)?, small(agprs)?)
            }
            _ => return None,
        };
        Some(count.into())
    }
}
