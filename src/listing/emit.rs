//! Writes edits back into the text that they were made on.

use std::ops::Range;

use super::cut::ends_line;
use super::{Body, Function};
use crate::asm::print_inst;
use crate::asm::text::line_end;
use crate::isa::{Class, Inst, Marks, Target};

/// The text of a function of `listing`, with `edited` for its code.
pub fn emit(listing: &str, function: &Function, body: &Body, mut edited: &[&Inst]) -> String {
    let (source, target) = (&listing[function.span.clone()], function.target);
    let newline = newline(listing);
    let mut writer =
        Splicer { source, target, newline, copied: 0, text: String::with_capacity(source.len()) };
    let place =
        |origin: usize| body.places[origin].start as usize..body.places[origin].end as usize;
    let is_code = |&origin: &usize| body.insts[origin].class() != Class::Label;
    let is_copy = |inst: &&Inst| !inst.marks.contains(Marks::EDITED);
    for origin in 0..body.insts.len() {
        let group;
        (group, edited) = edited
            .split_at(edited.iter().take_while(|inst| inst.origin as usize <= origin).count());
        if matches!(group, [only] if is_copy(only)) {
            continue;
        }
        let neighbour =
            (origin..body.insts.len()).find(is_code).or_else(|| (0..origin).rfind(is_code));
        let indent =
            neighbour.and_then(|origin| indentation(source, place(origin).start)).unwrap_or("\t");
        match group.iter().position(is_copy) {
            Some(kept) => {
                writer.insert_before(place(origin), &group[..kept], indent);
                writer.insert_after(place(origin), &group[kept + 1..], indent);
            }
            None if !is_code(&origin) => writer.insert_after(place(origin), group, indent),
            None if group.is_empty() => writer.delete(place(origin)),
            None => {
                writer.replace(place(origin), group[0]);
                writer.insert_after(place(origin), &group[1..], indent);
            }
        }
    }
    writer.copy_to(source.len());
    writer.text
}

/// The line ending that the listing uses.
pub fn newline(listing: &str) -> &'static str {
    if listing[..line_end(listing, 0)].ends_with('\r') { "\r\n" } else { "\n" }
}

/// What precedes a statement on its line, if that is only blanks.
fn indentation(source: &str, start: usize) -> Option<&str> {
    let before = source[..start].trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with('\n')).then(|| &source[before.len()..start])
}

struct Splicer<'t> {
    source: &'t str,
    target: Target,
    newline: &'static str,
    /// How much of the source has been copied or skipped.
    copied: usize,
    text: String,
}

impl Splicer<'_> {
    fn copy_to(&mut self, end: usize) {
        self.text.push_str(&self.source[self.copied..end.max(self.copied)]);
        self.skip_to(end);
    }

    fn skip_to(&mut self, end: usize) {
        self.copied = end.max(self.copied);
    }

    /// Where the line's comment ends, before any line ending, unless more than that follows `end`.
    fn comment_end(&self, end: usize) -> Option<usize> {
        ends_line(&self.source[end..]).then(|| {
            end + self.source[end..line_end(self.source, end)].trim_end_matches('\r').len()
        })
    }

    fn delete(&mut self, place: Range<usize>) {
        match (indentation(self.source, place.start), self.comment_end(place.end)) {
            (Some(indent), Some(end)) => {
                self.copy_to(place.start - indent.len());
                self.skip_to(self.source.len().min(line_end(self.source, end) + 1));
            }
            (_, end) => {
                self.copy_to(self.source[..place.start].trim_end_matches([' ', '\t']).len());
                self.skip_to(end.unwrap_or(place.end));
            }
        }
    }

    fn replace(&mut self, place: Range<usize>, inst: &Inst) {
        self.copy_to(place.start);
        self.text.push_str(&print_inst(inst, self.target));
        let encoding =
            self.comment_end(place.end).filter(|&end| is_encoding(&self.source[place.end..end]));
        self.skip_to(encoding.unwrap_or(place.end));
    }

    fn insert_before(&mut self, place: Range<usize>, insts: &[&Inst], indent: &str) {
        for inst in insts {
            self.copy_to(self.source[..place.start].trim_end_matches([' ', '\t']).len());
            self.text.extend([indent, &print_inst(inst, self.target), self.newline]);
        }
    }

    fn insert_after(&mut self, place: Range<usize>, insts: &[&Inst], indent: &str) {
        if place.is_empty() || insts.is_empty() {
            return self.insert_before(place, insts, indent);
        }
        let comment_end = self.comment_end(place.end);
        self.copy_to(comment_end.unwrap_or(place.end));
        for inst in insts {
            self.text.extend([self.newline, indent, &print_inst(inst, self.target)]);
        }
        if comment_end.is_none() {
            self.text.push_str(self.newline);
        }
    }
}

/// Whether a comment gives an instruction's bytes, as assemblers and disassemblers print them.
fn is_encoding(comment: &str) -> bool {
    let first =
        comment.trim_start_matches([' ', '\t', ';', '/']).split([' ', ':']).next().unwrap_or("");
    first == "encoding" || first.len() >= 8 && first.bytes().all(|byte| byte.is_ascii_hexdigit())
}
