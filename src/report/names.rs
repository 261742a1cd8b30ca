//! The names of functions: demangling them, choosing by them, and making them fit.

use glob::Pattern;

use crate::listing::{Function, Listing};

/// A function's name as its author wrote it.
pub fn demangle(name: &str) -> String {
    // Without the prefix, a name such as `f` would be read as the type `float`.
    if !name.starts_with("_Z") {
        return name.to_owned();
    }
    let symbol = cpp_demangle::Symbol::new(name).ok();
    symbol.and_then(|symbol| symbol.demangle().ok()).unwrap_or_else(|| name.to_owned())
}

/// A demangled name such as `void ns::gemm<64>(float*)`, taken apart.
pub struct Signature<'a> {
    whole: &'a str,
    /// Where the return type ends, which only a template's name has.
    name_start: usize,
    parameters_start: usize,
}

impl<'a> Signature<'a> {
    pub fn of(whole: &'a str) -> Signature<'a> {
        let mut signature = Signature { whole, name_start: 0, parameters_start: whole.len() };
        let mut word_start = 0;
        for (at, character) in outside_brackets(whole) {
            match character {
                ' ' if !whole[..at].ends_with("operator") => word_start = at + 1,
                // The last counts: others belong to an anonymous namespace or an outer function.
                '(' if at > word_start => {
                    (signature.name_start, signature.parameters_start) = (word_start, at);
                }
                _ => {}
            }
        }
        signature
    }

    /// `ns::gemm<64>`.
    pub fn name(&self) -> &'a str {
        &self.whole[self.name_start..self.parameters_start]
    }

    /// With and without the return type, and with and without the parameters.
    fn spellings(&self) -> [&'a str; 4] {
        let Signature { whole, name_start, parameters_start } = *self;
        [whole, &whole[name_start..], &whole[..parameters_start], self.name()]
    }
}

/// The characters that are in no brackets, with the outermost opening brackets.
fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0_usize;
    text.char_indices().filter(move |&(at, character)| {
        let is_outside = depth == 0;
        let is_operator = || text[..at].trim_end_matches(['<', '>', '-']).ends_with("operator");
        match character {
            '<' | '>' if is_operator() => {}
            '<' | '(' | '{' | '[' => depth += 1,
            '>' | ')' | '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_outside
    })
}

/// Whether the pattern matches the symbol, or some spelling of its demangled name.
pub fn matches(pattern: &Pattern, symbol: &str, demangled: &str) -> bool {
    let mut spellings = Signature::of(demangled).spellings().into_iter().chain([symbol]);
    // A name that is pasted whole may hold `[4]`, which is no pattern for itself.
    spellings.any(|name| name == pattern.as_str() || pattern.matches(name))
}

/// The functions that match the pattern, or all of them.
pub fn selected<'a>(listing: &'a Listing, pattern: Option<&Pattern>) -> Vec<&'a Function> {
    let is_selected = |function: &&Function| {
        pattern.is_none_or(|pattern| matches(pattern, &function.name, &demangle(&function.name)))
    };
    listing.functions.iter().filter(is_selected).collect()
}

/// At most `width` characters of a demangled name. The return type and the parameters go first,
/// then the namespaces, and then the middle of what is left.
pub fn shorten(demangled: &str, width: usize) -> String {
    let name = Signature::of(demangled).name();
    let fits = |text: &&str| text.chars().count() <= width;
    let unqualified = without_namespaces(name);
    if let Some(short) = [demangled, name, &unqualified].into_iter().find(fits) {
        return short.to_owned();
    }
    let characters: Vec<_> = unqualified.chars().collect();
    let tail = width / 3;
    let head = width.saturating_sub(tail + 1);
    characters[..head].iter().chain(&['…']).chain(&characters[characters.len() - tail..]).collect()
}

fn without_namespaces(name: &str) -> String {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let name = name.replace("(anonymous namespace)::", "");
    let without_qualifier = |piece: &'_ str| match piece.strip_suffix("::") {
        Some(qualifier) if qualifier.ends_with(is_word) => {
            qualifier.trim_end_matches(is_word).len()
        }
        _ => piece.len(),
    };
    name.split_inclusive("::").map(|piece| &piece[..without_qualifier(piece)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_neither_return_type_nor_parameters() {
        let cases = [
            ("k", "k"),
            ("(text)", "(text)"),
            ("sum(float*, int)", "sum"),
            ("void gemm<64>(float*)", "gemm<64>"),
            ("unsigned int* ns::f<unsigned int, (E)1>(void (*)(int))", "ns::f<unsigned int, (E)1>"),
            ("void (anonymous namespace)::f<int>(int)", "(anonymous namespace)::f<int>"),
            ("A::get() const", "A::get"),
            ("operator new(unsigned long)", "operator new"),
            ("operator<(A, B)", "operator<"),
            ("f(int)::{lambda(int)#1}::g(char)", "f(int)::{lambda(int)#1}::g"),
        ];
        for (whole, name) in cases {
            assert_eq!(Signature::of(whole).name(), name);
        }
    }

    #[test]
    fn a_long_name_loses_what_says_least() {
        let name = "void lib::detail::scan<lib::plus<float>, 256u>(float*, int)";
        assert_eq!(shorten(name, 60), name);
        assert_eq!(shorten(name, 45), "lib::detail::scan<lib::plus<float>, 256u>");
        assert_eq!(shorten(name, 30), "scan<plus<float>, 256u>");
        assert_eq!(shorten(name, 15), "scan<plus…256u>");
    }
}
