//! Lines behind their numbers, as `grep -n`, `cat -n` and code search print them.

use super::{InputLine, Lines, branch, checks, mnemonic};
use crate::asm::text::is_digits;
use crate::asm::text::{line_start, range_in};

pub struct Numbered<'t> {
    /// Without their numbers, and without the search tool's own lines.
    pub lines: Vec<InputLine<'t>>,
    /// The numbers start at 1 and skip none.
    pub is_whole: bool,
}

/// `None` unless the text has code, and all of that is numbered.
pub fn strip<'t>(lines: impl Lines<'t>) -> Option<Numbered<'t>> {
    let mut numbered = Numbered { lines: Vec::new(), is_whole: true };
    let (mut previous, mut has_code) = (None, false);
    for line in lines {
        if mnemonic(line.text).is_some() {
            return None;
        }
        let Some((file, number, text)) = split(line.text) else { continue };

        let follows_gap =
            previous.map_or(number > 1, |(was_in, was)| (was_in, was + 1) != (file, number));
        numbered.is_whole &= !follows_gap;
        has_code |= mnemonic(text).is_some() || checks::has_code(text);
        previous = Some((file, number));
        numbered.lines.push(InputLine { text, follows_gap, ..line });
    }
    // In `1: s_branch 1b` the number is a label, unless the lines have such labels besides.
    let texts = || numbered.lines.iter().map(|line| line.text);
    let goes_to_number = texts()
        .filter_map(branch)
        .any(|(_, target)| target.strip_suffix(['b', 'f']).is_some_and(is_digits));
    let has_labels =
        texts().any(|text| text.split_once(':').is_some_and(|(label, _)| is_digits(label)));
    (has_code && (has_labels || !goes_to_number)).then_some(numbered)
}

/// The file's name if one is given, the number, and the line itself.
fn split(text: &str) -> Option<(&str, u64, &str)> {
    // OpenGrok puts the first match of a file in a table row, and the kind of symbol after each.
    let text = text
        .strip_prefix('|')
        .and_then(|row| row.splitn(3, '|').nth(2))
        .unwrap_or(text)
        .trim_start();
    let after_name = text
        .match_indices([':', '-'])
        .map(|(at, _)| at + 1)
        .take_while(|&at| !text[..at].contains([' ', '\t']));
    let (file, number, rest) = std::iter::once(0).chain(after_name.take(32)).find_map(|start| {
        let (digits, rest) =
            text[start..].split_at(text[start..].bytes().take_while(u8::is_ascii_digit).count());
        let file = &text[..start.saturating_sub(1)];
        let rest = match rest.strip_prefix([':', '-']) {
            Some(rest) if start == 0 || file.contains('.') => rest,
            None if start == 0 && (rest.is_empty() || rest.starts_with([' ', '\t'])) => rest,
            _ => return None,
        };
        Some((file, u64::from(digits.parse::<u32>().ok()?), rest))
    })?;
    let rest = rest.trim_end_matches(['|', ' ']);
    let is_annotated = |&(code, kind): &(&str, &str)| {
        mnemonic(code.trim()).is_some() && kind.bytes().all(|it| it.is_ascii_alphabetic())
    };
    let annotated =
        rest.rsplit_once("() ").filter(is_annotated).and_then(|(code, _)| code.rsplit_once(' '));
    Some((file, number, annotated.map_or(rest, |(code, _)| code).trim()))
}

/// What is left of a line of `text`, with the blanks that it had between the number and itself.
pub fn indented<'t>(text: &'t str, rest: &str) -> &'t str {
    let range = range_in(text, rest);
    let start =
        text[..range.start].trim_end_matches([' ', '\t']).len().max(line_start(text, range.start));
    &text[start..range.end]
}
