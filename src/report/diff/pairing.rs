//! Pairs the functions of two sides by name.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Entry;

/// What a listing calls code that has no label.
const NAMELESS: &str = "(text)";

/// Every function once: those of `before` in their order, then those that only `after` has. A
/// bundle has one name for several processors, and a test file for several prefixes, so a partner
/// that agrees in those comes first.
pub(super) fn pair<'e, 'a>(
    before: &'e [Entry<'a>],
    after: &'e [Entry<'a>],
) -> Vec<[Option<&'e Entry<'a>>; 2]> {
    if let ([one], [other]) = (before, after)
        && [one, other].iter().any(|it| it.function.name == NAMELESS)
    {
        return vec![[Some(one), Some(other)]];
    }
    let mut pairs: Vec<_> = before.iter().map(|entry| [Some(entry), None]).collect();
    let left_over = pair_by(&mut pairs, after.iter().collect(), |it| {
        (&it.demangled, it.function.target.name, &it.function.prefix)
    });
    let added = pair_by(&mut pairs, left_over, |it| &it.demangled);
    pairs.extend(added.into_iter().map(|entry| [None, Some(entry)]));
    pairs
}

/// Gives each candidate to the first open pair with its key, and returns those that found none.
fn pair_by<'e, 'a, K: Hash + Eq>(
    pairs: &mut [[Option<&'e Entry<'a>>; 2]],
    mut candidates: Vec<&'e Entry<'a>>,
    key: impl Fn(&'e Entry<'a>) -> K,
) -> Vec<&'e Entry<'a>> {
    let mut open: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
    for (at, pair) in pairs.iter().enumerate() {
        if let [Some(entry), None] = pair {
            open.entry(key(entry)).or_default().push_back(at);
        }
    }
    candidates.retain(|&entry| {
        let place = open.get_mut(&key(entry)).and_then(VecDeque::pop_front);
        place.inspect(|&at| pairs[at][1] = Some(entry)).is_none()
    });
    candidates
}
