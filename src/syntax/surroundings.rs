//! Compares what two listings say around their code: declared counts may fall as far as the code
//! allows, and everything else that reaches the object file must be the same.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::cut::piece_at;
use super::expression::Symbols;
use super::lexer::{Kind, Lexer, count_lines, quoted, range_in};
use super::lower::{
    BLOCKS, MOST_OF_ANY_CALLEE, SGPRS_IN_A_BLOCK, TOTALS, calls, hides_registers, own_share,
};
use super::outline::{Outline, outlines};
use super::vocabulary::{Sections, is_mnemonic};
use super::{Function, Listing, sgprs_used, splice};
use crate::isa::{Generation, Unit, UnitSet};
use crate::{Error, Refusal};

/// What a field counts, as an index into [`Needs`].
const SGPRS: usize = 0;
const VGPRS: usize = 1;
const VCC: usize = 2;
/// SGPRs, with those that the code may reach without naming them.
const REACHABLE_SGPRS: usize = 3;
type Needs = [u32; 4];

const SGPR_FIELDS: [&str; 6] =
    [".amdhsa_next_free_sgpr", "numbered_sgpr", TOTALS[0], TOTALS[1], TOTALS[2], BLOCKS];
const OTHER_FIELDS: [(&str, usize); 6] = [
    (".amdhsa_next_free_vgpr", VGPRS),
    ("num_vgpr", VGPRS),
    (".vgpr_count", VGPRS),
    ("workitem_vgpr_count", VGPRS),
    (".amdhsa_reserve_vcc", VCC),
    ("uses_vcc", VCC),
];

/// The name that a refusal has if it concerns no one function.
const WHOLE: &str = "(listing)";

/// Why `after` may not replace `before`, leaving aside what the code of their functions does.
/// It parses every function of both.
pub fn compare_surroundings(before: &Listing, after: &Listing) -> Result<Vec<Refusal>, Error> {
    let (old, new) =
        (outlines(&before.text)?, outlines(&after.text).map_err(Error::in_second_input)?);
    let mut refusals = Vec::new();
    let (mut was, mut is) =
        (statements(before, &old)?.into_iter(), statements(after, &new)?.into_iter());
    let pairs = std::iter::from_fn(|| Some((was.next(), is.next())))
        .take_while(|pair| *pair != (None, None));
    let text =
        |it: &Option<(String, u32)>| it.as_ref().map_or("nothing".to_owned(), |it| quoted(&it.0));
    if let Some((was, is)) = pairs
        .into_iter()
        .find(|(was, is)| was.as_ref().map(|it| &it.0) != is.as_ref().map(|it| &it.0))
    {
        let message = format!("outside the code, {} became {}", text(&was), text(&is));
        let line = |it: Option<(String, u32)>, listing: &Listing| {
            it.map_or(count_lines(listing.text.as_bytes()), |it| it.1)
        };
        refusals.push(refusal(WHOLE, line(was, before), line(is, after), message));
    }
    for (old, new) in old.iter().zip(&new) {
        if !old.pieces.is_empty()
            && old.pieces.iter().map(|it| it.name).eq(new.pieces.iter().map(|it| it.name))
        {
            let mut was = Side::new(before, old, old)?;
            let mut is = Side::new(after, new, old).map_err(Error::in_second_input)?;
            refusals.extend(
                (0..old.pieces.len()).filter_map(|index| compare_counts(&mut was, &mut is, index)),
            );
            refusals.extend(compare_most(&mut was, &mut is));
        }
    }
    for refusal in &mut refusals {
        refusal.line_before = before.input_line(refusal.line_before);
        refusal.line_after = after.input_line(refusal.line_after);
    }
    Ok(refusals)
}

fn refusal(function: &str, line_before: u32, line_after: u32, message: String) -> Refusal {
    Refusal { function: function.to_owned(), differs: true, line_before, line_after, message }
}

/// The statements that must not change, each with its line, with blanks and SGPR counts taken out.
fn statements(listing: &Listing, outlines: &[Outline]) -> Result<Vec<(String, u32)>, Error> {
    let (text, mut lines) = (&*listing.text, Vec::new());
    let mut add =
        |text: &str, first: u32| {
            let bare = |line: &str| match line.contains('"') {
                true => line.trim().replacen(['\t', ' '], " ", 1),
                false => line
                    .split(';')
                    .next()
                    .unwrap_or("")
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ")
                    .replace(", ", ","),
            };
            let numbered = text.lines().map(bare).zip(first..);
            lines.extend(numbered.filter(|(line, _)| {
                !line.is_empty() && !line.starts_with(".amdhsa_inst_pref_size")
            }));
        };
    let (mut done, mut line) = (0, 1);
    for outline in outlines {
        let range = outline.part.range.clone();
        add(&text[done..range.start], line);
        (done, line) = (range.end, outline.part.line + count_lines(text[range.clone()].as_bytes()));
        let counts = outline
            .sources
            .iter()
            .flat_map(|it| SGPR_FIELDS.iter().filter_map(|name| it.fields.get(name)));
        let most = outline.scan.symbols.get(MOST_OF_ANY_CALLEE).map(|it| it.expression);
        let mut blanks: Vec<_> =
            counts.chain(most).map(|count| range_in(&text[range.clone()], count)).collect();
        blanks.sort_by_key(|blank| blank.start);
        blanks.dedup();
        let blanked = splice(
            &text[range.clone()],
            blanks.into_iter().map(|blank| (blank.clone(), " ".repeat(blank.len()))),
        );

        let mut sections = Sections::starting_in(".text");
        for statement in Lexer::new(&blanked, 0, outline.part.line) {
            let (statement, in_text) = (statement?, sections.current.is_text);
            let word = statement.word();
            let is_code =
                in_text && piece_at(&outline.pieces, range.start + statement.start).is_some();
            let matters = match statement.kind {
                Kind::Directive if sections.follow(&word, &statement)? => {
                    word != ".text" || !in_text
                }
                Kind::Directive if word.starts_with(".cfi_") => false,
                Kind::Directive => {
                    !matches!(&*word, ".loc" | ".file" | ".ident" | ".amdgcn_target")
                }
                Kind::Block | Kind::Assignment => true,
                Kind::Instruction => !is_code && is_mnemonic(&word),
                Kind::Label | Kind::AsmStart | Kind::AsmEnd | Kind::Unknown => !is_code,
            };
            if matters && !sections.current.name.starts_with(".debug_") {
                add(&statement.code(), statement.line);
            }
        }
    }
    add(&text[done..], line);
    Ok(lines)
}

/// A count as it is written, its value, and what the code needs of it.
type Figure<'t> = (&'t str, Option<i64>, i64);

/// One part of one of the two listings.
struct Side<'o, 't> {
    text: &'t str,
    outline: &'o Outline<'t>,
    functions: &'o [Function],
    symbols: Symbols<'o, 't>,
    /// Of each function, with its callees.
    needs: Vec<Needs>,
}

impl<'o, 't> Side<'o, 't> {
    /// What hidden code may reach is taken from the `original`, whose compiler knew.
    fn new(
        listing: &'t Listing,
        outline: &'o Outline<'t>,
        original: &Outline,
    ) -> Result<Self, Error>
    where
        't: 'o,
    {
        let functions = &listing.functions[outline.first..outline.first + outline.pieces.len()];
        let named: FxHashMap<_, _> =
            outline.pieces.iter().enumerate().map(|(index, it)| (it.name, index)).collect();
        // One more node stands for whatever an indirect call reaches.
        let any = functions.len();
        let (mut callers, mut is_direct) = (vec![Vec::new(); any + 1], vec![false; any]);
        for reference in &outline.scan.references {
            if let (Some(&callee), Some(caller)) =
                (named.get(reference.key.0), piece_at(&outline.pieces, reference.at))
            {
                callers[callee].push(caller);
                is_direct[caller] = true;
            }
        }
        let mut needs = vec![Needs::default(); any + 1];
        for (index, function) in functions.iter().enumerate() {
            let body = listing.body(function)?;
            let registers = body
                .insts
                .iter()
                .flat_map(|inst| &inst.operands)
                .filter_map(|operand| operand.reg());
            let vgprs = registers.filter(|reg| (Unit::V0..Unit::A0).contains(&reg.first));
            let known = body.insts.iter().filter(|inst| inst.reads != UnitSet::ALL);
            let sgprs = sgprs_used(&body.insts, function.target);
            let share = original.sources[index].fields.get("numbered_sgpr").and_then(own_share);
            let hidden = share.map_or(Unit::SCALARS as u32, |(_, share)| share);
            needs[index] = [
                sgprs,
                vgprs
                    .map(|reg| u32::from(reg.first.0 - Unit::V0.0) + u32::from(reg.count))
                    .max()
                    .unwrap_or(0),
                known
                    .into_iter()
                    .any(|inst| (inst.reads | inst.writes).intersects(UnitSet::VCC))
                    .into(),
                if hides_registers(&body) { hidden.max(sgprs) } else { sgprs },
            ];
            callers[index].extend((!function.kernel).then_some(any));
            callers[any].extend((!is_direct[index] && calls(function, &body)).then_some(index));
        }
        (0..Needs::default().len()).for_each(|kind| spread(&mut needs, kind, &callers));
        let symbols = Symbols::new(&outline.scan.symbols, functions[0].target);
        Ok(Side { text: &listing.text, outline, functions, symbols, needs })
    }

    fn figure(&mut self, index: usize, name: &str, kind: usize) -> Option<Figure<'t>> {
        let (function, text) =
            (&self.functions[index], self.outline.sources[index].fields.get(name)?);
        let (declared, target) = (&function.declared, function.target);
        let mut need = self.needs[index][kind];
        if matches!(kind, SGPRS | REACHABLE_SGPRS) {
            need = need.max(declared.preloaded_sgprs.unwrap_or(0));
        }
        if TOTALS.contains(&name) || name == BLOCKS {
            let vcc = declared.reserve_vcc.unwrap_or(self.needs[index][VCC] > 0);
            need +=
                target.extra_sgprs(vcc, declared.reserve_flat_scratch == Some(true), target.xnack);
        }
        let value = self.symbols.count(text).map(i64::from);
        match name {
            BLOCKS if target.generation >= Generation::Gfx101 => Some((text, value, 0)),
            BLOCKS => Some((text, value, (need.max(1).div_ceil(SGPRS_IN_A_BLOCK) - 1).into())),
            _ => Some((text, value, need.into())),
        }
    }

    fn most(&mut self) -> Option<Figure<'t>> {
        let text = self.outline.scan.symbols.get(MOST_OF_ANY_CALLEE)?.expression;
        Some((
            text,
            self.symbols.count(text).map(i64::from),
            self.needs.last()?[REACHABLE_SGPRS].into(),
        ))
    }

    fn line_of(&self, figure: &str) -> u32 {
        count_lines(&self.text.as_bytes()[..range_in(self.text, figure).start]) + 1
    }
}

/// Raises each function's need to that of its callees. The greatest go first, so that each rises
/// once.
fn spread(needs: &mut [Needs], kind: usize, callers: &[Vec<usize>]) {
    let mut order: Vec<_> = (0..needs.len()).collect();
    order.sort_by_key(|&index| Reverse(needs[index][kind]));
    for start in order {
        let mut stack = vec![start];
        while let Some(callee) = stack.pop() {
            for &caller in &callers[callee] {
                if needs[caller][kind] < needs[callee][kind] {
                    needs[caller][kind] = needs[callee][kind];
                    stack.push(caller);
                }
            }
        }
    }
}

fn compare_counts(before: &mut Side, after: &mut Side, index: usize) -> Option<Refusal> {
    let sgpr_fields = SGPR_FIELDS.iter().flat_map(|&name| [(name, SGPRS), (name, REACHABLE_SGPRS)]);
    sgpr_fields.chain(OTHER_FIELDS).find_map(|(name, kind)| {
        let (old, new) = (before.figure(index, name, kind)?, after.figure(index, name, kind)?);
        let message = compare(name, old, new)?;
        Some(refusal(
            &before.functions[index].name,
            before.line_of(old.0),
            after.line_of(new.0),
            message,
        ))
    })
}

fn compare_most(before: &mut Side, after: &mut Side) -> Option<Refusal> {
    let (old, new) = (before.most()?, after.most()?);
    let message = compare(MOST_OF_ANY_CALLEE, old, new)?;
    Some(refusal(WHOLE, before.line_of(old.0), after.line_of(new.0), message))
}

/// Where the input's count already fell short of its code, the output's may fall short by as much.
fn compare(
    name: &str,
    (old_text, old, old_need): Figure,
    (new_text, new, new_need): Figure,
) -> Option<String> {
    match old.zip(new) {
        Some((old, new)) if new > old => Some(format!("`{name}` rises from {old} to {new}")),
        Some((old, new)) if new_need - new > (old_need - old).max(0) => Some(format!(
            "`{name}` is {new}, which does not cover the {new_need} that may be needed"
        )),
        None if old_text != new_text || old.is_some() => {
            Some(format!("`{name}` changed, and its value cannot be worked out"))
        }
        _ => None,
    }
}
