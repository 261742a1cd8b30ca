//! Pairs the functions of two sides by name.

use std::collections::VecDeque;
use std::fmt;
use std::hash::Hash;
use std::str::FromStr;

use glob::Pattern;
use rustc_hash::FxHashMap;

use super::{Difference, ListedFunction};
use crate::Error;
use crate::listing::cut::NAMELESS;
use crate::report::names::{self, Signature};

/// Two functions that the user says are one, each named as for `--function`.
#[derive(Clone)]
pub struct HandPair {
    /// By side.
    patterns: [Pattern; 2],
}

impl FromStr for HandPair {
    type Err = String;

    fn from_str(text: &str) -> Result<HandPair, String> {
        let (before, after) = text.split_once('=').ok_or("give two names, as in old=new")?;
        let pattern = |name: &str| Pattern::new(name.trim()).map_err(|error| error.to_string());
        Ok(HandPair { patterns: [pattern(before)?, pattern(after)?] })
    }
}

impl fmt::Display for HandPair {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [before, after] = &self.patterns;
        write!(out, "{before}={after}")
    }
}

impl HandPair {
    /// Whether these are its two functions.
    pub fn joins(&self, difference: &Difference) -> bool {
        let Some((before, after)) = difference.both() else { return false };
        let mut sides = self.patterns.iter().zip([before, after]);
        sides
            .all(|(pattern, function)| names::matches(pattern, &function.name, &function.demangled))
    }

    /// The demangled name of its function on one side, if that has one.
    fn name_in<'c>(
        &self,
        side: usize,
        all: &'c [ListedFunction],
    ) -> Result<Option<&'c str>, Error> {
        let mut named = all.iter().filter(|candidate| candidate.matches(&self.patterns[side]));
        let Some(first) = named.next() else { return Ok(None) };
        match named.find(|other| other.demangled != first.demangled) {
            None => Ok(Some(&first.demangled)),
            Some(other) => {
                let (one, other) = (&first.demangled, &other.demangled);
                let message = format!("--pair {self} could mean `{one}` or `{other}`");
                Err(Error { input: first.input, ..Error::new(message) })
            }
        }
    }
}

/// Before and after. At least one is there.
pub(super) type FunctionPair<'c, 'a> = [Option<&'c ListedFunction<'a>>; 2];

/// Every function once: those of `before` in their order, then those that only `after` has.
pub(super) fn pair<'c, 'a>(
    [before, after]: &'c [Vec<ListedFunction<'a>>; 2],
    by_hand: &[HandPair],
    only: Option<&Pattern>,
) -> Result<Vec<FunctionPair<'c, 'a>>, Error> {
    let is_selected = |it: &&ListedFunction| only.is_none_or(|pattern| it.matches(pattern));
    let is_nameless = |it: &&ListedFunction| it.function.name == NAMELESS;
    let [ones, others] = [before, after]
        .map(|side| Vec::from_iter(side.iter().filter(|it| is_selected(it) || is_nameless(it))));
    if let ([one], [other]) = (&ones[..], &others[..])
        && [one, other].into_iter().any(is_nameless)
        && [one, other].into_iter().any(is_selected)
    {
        return Ok(vec![[Some(one), Some(other)]]);
    }

    let mut pairer = Pairer {
        pairs: before.iter().map(|candidate| [Some(candidate), None]).collect(),
        unpaired: after.iter().collect(),
    };
    for hand_pair in by_hand {
        if let (Some(old), Some(new)) =
            (hand_pair.name_in(0, before)?, hand_pair.name_in(1, after)?)
        {
            pairer.pair_by_name(Choice::InOrder, |side, it| {
                (it.demangled == [old, new][side]).then_some("")
            });
        }
    }
    pairer.pair_by_name(Choice::InOrder, |_, it| Some(&it.demangled));
    // Its parameters have changed. Of several overloads, nothing says which became which.
    pairer.pair_by_name(Choice::OnlyIfUnique, |_, it| Some(Signature::of(&it.demangled).name()));

    let Pairer { mut pairs, unpaired } = pairer;
    pairs.extend(unpaired.into_iter().map(|candidate| [None, Some(candidate)]));
    pairs.retain(|partners| partners.iter().flatten().any(is_selected));
    Ok(pairs)
}

/// What to do where several functions have one key.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    InOrder,
    OnlyIfUnique,
}

struct Pairer<'c, 'a> {
    pairs: Vec<FunctionPair<'c, 'a>>,
    /// Of the second side.
    unpaired: Vec<&'c ListedFunction<'a>>,
}

impl<'c, 'a> Pairer<'c, 'a> {
    /// A bundle has one name for several processors, and a test file for several prefixes, so a
    /// partner that agrees in those comes first. `name` is given the side and the function.
    fn pair_by_name(
        &mut self,
        choice: Choice,
        name: impl Fn(usize, &'c ListedFunction<'a>) -> Option<&'c str>,
    ) {
        self.pair_by(choice, |side, it| {
            Some((name(side, it)?, it.function.target.name, &it.function.prefix))
        });
        self.pair_by(choice, name);
    }

    fn pair_by<Key: Hash + Eq>(
        &mut self,
        choice: Choice,
        key: impl Fn(usize, &'c ListedFunction<'a>) -> Option<Key>,
    ) {
        let mut open: FxHashMap<Key, VecDeque<usize>> = FxHashMap::default();
        for (at, pair) in self.pairs.iter().enumerate() {
            if let [Some(before), None] = *pair
                && let Some(key) = key(0, before)
            {
                open.entry(key).or_default().push_back(at);
            }
        }
        if choice == Choice::OnlyIfUnique {
            let mut rivals: FxHashMap<Key, usize> = FxHashMap::default();
            for key in self.unpaired.iter().filter_map(|after| key(1, after)) {
                *rivals.entry(key).or_default() += 1;
            }
            open.retain(|key, places| places.len() == 1 && rivals.get(key) == Some(&1));
        }
        for after in std::mem::take(&mut self.unpaired) {
            match key(1, after).and_then(|key| open.get_mut(&key)?.pop_front()) {
                Some(at) => self.pairs[at][1] = Some(after),
                None => self.unpaired.push(after),
            }
        }
    }
}
