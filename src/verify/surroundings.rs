//! Compares what two listings say around their code: declared counts may follow the code, and
//! everything else that reaches the object file must be the same.

use crate::asm::lexer::{Lexer, StatementKind};
use crate::asm::splice;
use crate::asm::text::{count_lines, quoted, range_in};
use crate::counts::check::{COUNT_FIELDS, Counted, WHOLE, compare_counts};
use crate::counts::{Footprint, Footprints, MOST_OF_ANY_CALLEE};
use crate::isa::mnemonic::is_mnemonic;
use crate::listing::Listing;
use crate::listing::cut::piece_at;
use crate::listing::outline::{Outline, outlines};
use crate::listing::sections::Sections;
use crate::{Error, Refusal};

/// Why `after` may not replace `before`, leaving aside what the code of their functions does.
/// `known` has the footprints of the functions that both have, from the first on.
pub fn compare_surroundings(
    before: &Listing,
    after: &Listing,
    known: &[Footprints],
    spends_registers: bool,
) -> Result<Vec<Refusal>, Error> {
    let old = outlines(&before.text)?;
    let new = outlines(&after.text).map_err(Error::in_second_input)?;
    let mut refusals = Vec::new();

    let (was, is) = (fixed_lines(before, &old)?, fixed_lines(after, &new)?);
    let same = was.iter().zip(&is).take_while(|(was, is)| was.text == is.text).count();
    if same < was.len().max(is.len()) {
        let (was, is) = (was.get(same), is.get(same));
        let text = |line: Option<&Line>| line.map_or("nothing".to_owned(), |it| quoted(&it.text));
        let number = |line: Option<&Line>, listing: &Listing| {
            line.map_or_else(|| count_lines(listing.text.as_bytes()), |line| line.number)
        };
        let message = format!("outside the code, {} became {}", text(was), text(is));
        let lines = [number(was, before), number(is, after)];
        refusals.push(Refusal::difference(lines, message).of(WHOLE));
    }

    refusals.extend(compare_counts(
        &Counted {
            text: &before.text,
            outlines: &old,
            functions: &before.functions,
            footprints: &footprints(before, known.iter().map(|it| it.before))?,
        },
        &Counted {
            text: &after.text,
            outlines: &new,
            functions: &after.functions,
            footprints: &footprints(after, known.iter().map(|it| it.after))
                .map_err(Error::in_second_input)?,
        },
        spends_registers,
    ));
    for refusal in &mut refusals {
        refusal.line_before = before.input_line(refusal.line_before);
        refusal.line_after = after.input_line(refusal.line_after);
    }
    Ok(refusals)
}

/// The footprint of each function: those that are `known`, and then the rest.
fn footprints(
    listing: &Listing,
    known: impl Iterator<Item = Footprint>,
) -> Result<Vec<Footprint>, Error> {
    let mut footprints: Vec<_> = known.collect();
    for function in listing.functions.iter().skip(footprints.len()) {
        footprints.push(Footprint::of(function, &listing.body(function)?));
    }
    Ok(footprints)
}

/// A line with its comment and its spacing taken out.
struct Line {
    text: String,
    number: u32,
}

/// The lines that must not change, with their register counts left out.
fn fixed_lines(listing: &Listing, outlines: &[Outline]) -> Result<Vec<Line>, Error> {
    let text = &*listing.text;
    let mut lines = Vec::new();
    let (mut done, mut line) = (0, 1);
    for outline in outlines {
        let range = outline.part.range.clone();
        push_lines(&mut lines, &text[done..range.start], line);
        done = range.end;
        line = outline.part.line + count_lines(text[range.clone()].as_bytes());

        let blanked = without_counts(&text[range.clone()], outline);
        let mut sections = Sections::starting_in(".text");
        for statement in Lexer::new(&blanked, 0, outline.part.line) {
            let statement = statement?;
            let in_text = sections.current.is_text;
            let word = statement.word();
            let is_code =
                in_text && piece_at(&outline.pieces, range.start + statement.start).is_some();
            let matters = match statement.kind {
                StatementKind::Directive if sections.follow(&word, &statement)? => {
                    word != ".text" || !in_text
                }
                StatementKind::Directive if word.starts_with(".cfi_") => false,
                StatementKind::Directive => {
                    !matches!(&*word, ".loc" | ".file" | ".ident" | ".amdgcn_target")
                }
                StatementKind::Block | StatementKind::Assignment | StatementKind::Preprocessor => {
                    true
                }
                StatementKind::Instruction => !is_code && is_mnemonic(&word),
                StatementKind::Label
                | StatementKind::AsmStart
                | StatementKind::AsmEnd
                | StatementKind::Unknown => !is_code,
            };
            if matters && !sections.current.name.starts_with(".debug_") {
                push_lines(&mut lines, &statement.code(), statement.line);
            }
        }
    }
    push_lines(&mut lines, &text[done..], line);
    Ok(lines)
}

/// The text of a part with blanks in the place of those counts, so that every offset stays.
fn without_counts(part: &str, outline: &Outline) -> String {
    let counts = (outline.sources.iter())
        .flat_map(|sources| COUNT_FIELDS.iter().filter_map(|(name, _)| sources.fields.get(name)));
    let most = MOST_OF_ANY_CALLEE
        .iter()
        .filter_map(|name| Some(outline.scan.symbols.get(name)?.expression));
    let mut blanks: Vec<_> = counts.chain(most).map(|count| range_in(part, count)).collect();
    blanks.sort_by_key(|blank| blank.start);
    blanks.dedup();
    splice(part, blanks.into_iter().map(|blank| (blank.clone(), " ".repeat(blank.len()))))
}

fn push_lines(lines: &mut Vec<Line>, text: &str, first: u32) {
    for (line, number) in text.lines().zip(first..) {
        // Blanks and semicolons count within a string.
        let text = if line.contains('"') {
            line.trim().replacen(['\t', ' '], " ", 1)
        } else {
            let code = line.split(';').next().unwrap_or(line);
            code.split_whitespace().collect::<Vec<_>>().join(" ").replace(", ", ",")
        };
        // The size of the prefetch follows that of the code, and is only a hint.
        if !text.is_empty() && !text.starts_with(".amdhsa_inst_pref_size") {
            lines.push(Line { text, number });
        }
    }
}
