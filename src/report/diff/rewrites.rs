//! What `opt` would do to a listing, as a diff with the passes behind each change.

use std::collections::BTreeMap;

use super::metrics::Delta;
use super::rows::{self, DiffLine};
use super::{highlight, text};
use crate::report::table::{BAD, BOLD, DIM, GOOD, NOTE, PLAIN, Pen};
use crate::{Outcome, Rewrite};

/// The lines of the input that are shown around a change.
const CONTEXT: usize = 2;
/// Where the names of the passes start, unless the instruction is longer.
const PASS_COLUMN: usize = 52;

/// The net effect of the rewrites at one line.
#[derive(Default)]
struct LineEdit<'a> {
    removed: Option<&'a str>,
    added: Vec<&'a str>,
    passes: Vec<&'static str>,
}

impl<'a> LineEdit<'a> {
    /// A rewrite may replace what an earlier one put there.
    fn apply(&mut self, rewrite: &'a Rewrite) {
        let added = rewrite.added.iter().map(|text| text.trim());
        let removed = rewrite.removed.as_deref().map(str::trim);
        match self.added.iter().position(|&earlier| Some(earlier) == removed) {
            Some(at) => _ = self.added.splice(at..=at, added),
            None => {
                self.removed = self.removed.or(removed);
                self.added.extend(added);
            }
        }
        if !self.passes.contains(&rewrite.pass) {
            self.passes.push(rewrite.pass);
        }
    }

    fn is_nothing(&self) -> bool {
        self.removed.as_slice() == self.added
    }

    fn write(&self, out: &mut String, pen: Pen, number: usize) {
        let line = |text: &str| DiffLine { text: text.into(), ..DiffLine::default() };
        let mut removed = self.removed.map(line);
        let mut added: Vec<_> = self.added.iter().copied().map(line).collect();
        if let (Some(old), [new]) = (&mut removed, &mut added[..]) {
            [old.highlights, new.highlights] = highlight::by_text([&old.text, &new.text]);
        }
        let removed = removed.iter().map(|line| (BAD, format!("-{number:>6}  "), line));
        let lines = removed.chain(added.iter().map(|line| (GOOD, format!("+{:6}  ", ""), line)));
        for (place, (style, margin, line)) in lines.enumerate() {
            pen.write(out, style, margin);
            let padding = PASS_COLUMN.saturating_sub(text::instruction(out, pen, style, line));
            if place == 0 {
                pen.write(out, NOTE, format_args!("{:padding$} ; {}", "", self.passes.join(", ")));
            }
            out.push('\n');
        }
    }
}

/// `input` is the text that was optimized, and `file` its name. Empty if nothing would change.
pub fn render(file: &str, input: &str, functions: &[Outcome], pen: Pen) -> String {
    let mut out = String::new();
    let lines: Vec<_> = input.lines().collect();
    for function in functions {
        let mut edits: BTreeMap<usize, LineEdit> = BTreeMap::new();
        for rewrite in &function.rewrites {
            edits.entry((rewrite.line as usize).saturating_sub(1)).or_default().apply(rewrite);
        }
        edits.retain(|_, edit| !edit.is_nothing());
        if edits.is_empty() {
            continue;
        }
        if out.is_empty() {
            pen.line(&mut out, BOLD, format_args!("--- {file}\n+++ {file} (optimized)"));
        }
        heading(&mut out, pen, function);
        let hunks = rows::around(edits.keys().copied(), CONTEXT, lines.len());
        for (place, hunk) in hunks.into_iter().enumerate() {
            if place > 0 {
                pen.line(&mut out, DIM, "    ...");
            }
            for at in hunk {
                let edit = edits.get(&at);
                if edit.is_none_or(|edit| edit.removed.is_none()) {
                    unchanged_line(&mut out, pen, at + 1, lines[at]);
                }
                if let Some(edit) = edit {
                    edit.write(&mut out, pen, at + 1);
                }
            }
        }
    }
    out
}

fn unchanged_line(out: &mut String, pen: Pen, number: usize, text: &str) {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    pen.write(out, DIM, format_args!(" {number:>6}  "));
    text::instruction(out, pen, PLAIN, &DiffLine { text, ..DiffLine::default() });
    out.push('\n');
}

fn heading(out: &mut String, pen: Pen, Outcome { name, target, before, after, .. }: &Outcome) {
    pen.write(out, NOTE.bold(), format_args!("@@ {}", crate::report::names::demangle(name)));
    let instructions = Delta { before: before.instructions, after: after.instructions };
    let bytes = Delta { before: before.bytes, after: after.bytes };
    pen.line(out, PLAIN, format_args!(": {target}; instructions {instructions}; bytes {bytes}"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rewrites_of_one_line_show_as_their_net_effect() {
        let rewrite = |pass, removed: &str, added: &[&str]| Rewrite {
            line: 7,
            pass,
            removed: Some(removed.into()),
            added: added.iter().map(|&text| text.into()).collect(),
        };
        let rewrites = [
            rewrite("first", "s_mov_b32 s2, s1", &["s_mov_b32 s2, s0", "s_nop 0"]),
            rewrite("second", "s_mov_b32 s2, s0", &["s_mov_b64 s[2:3], 0"]),
            rewrite("first", "s_nop 0", &[]),
        ];
        let mut edit = LineEdit::default();
        rewrites.iter().for_each(|rewrite| edit.apply(rewrite));
        assert_eq!(edit.removed, Some("s_mov_b32 s2, s1"));
        assert_eq!(
            (edit.added, edit.passes),
            (vec!["s_mov_b64 s[2:3], 0"], vec!["first", "second"])
        );
    }
}
