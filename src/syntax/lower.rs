//! Lowers the declared SGPR counts of `amdhsa` functions whose highest register fell.
//!
//! A figure falls only if it was exactly what the code needed. One that was higher is padding or
//! stands for something unseen, and stays. What callees need is known only through the resource
//! symbols, so without those a function that calls keeps its counts.

use std::ops::Range;

use memchr::memmem;

use super::expression::{Definition, Symbols, number};
use super::lexer::{line_end, range_in, words};
use super::outline::{Outline, outlines};
use super::{Body, Function, Listing, Replacement, splice};
use crate::isa::{Class, Generation, Inst, Os, Usage, Value};

/// Stands for the callees of an indirect call: the most that any function but a kernel needs.
pub const MOST_OF_ANY_CALLEE: &str = "amdgpu.max_num_sgpr";
/// The fields that count `vcc` and the other extras too.
pub const TOTALS: [&str; 3] = [".sgpr_count", "NumSGPRs", "wavefront_sgpr_count"];
pub const BLOCKS: &str = "granulated_wavefront_sgpr_count";
pub const SGPRS_IN_A_BLOCK: u32 = 8;
const MOST_EXTRAS: u32 = 6;

/// A count as it was and as it is now.
#[derive(Clone, Copy)]
struct Fall {
    from: u32,
    to: u32,
}

impl Fall {
    /// The same fall of a figure that takes in the extras, if `total` is one.
    fn with_extras(self, total: u32) -> Option<Fall> {
        let extras = total.checked_sub(self.from).filter(|&extras| extras <= MOST_EXTRAS)?;
        Some(Fall { from: total, to: self.to + extras })
    }

    fn in_blocks(self) -> Fall {
        let blocks = |total: u32| total.max(1).div_ceil(SGPRS_IN_A_BLOCK) - 1;
        Fall { from: blocks(self.from), to: blocks(self.to) }
    }
}

/// Whether the code may reach scalar registers that it does not name.
pub fn hides_registers(body: &Body) -> bool {
    body.insts
        .iter()
        .any(|inst| inst.class() == Class::Unknown || inst.op.name.starts_with("s_movrel"))
}

/// Whether other code may run in the function's registers. A jump may be a tail call unless it is
/// the plain return of a function that takes no address.
pub fn calls(function: &Function, body: &Body) -> bool {
    let takes_address = body.insts.iter().any(|inst| inst.op.name == "s_getpc_b64");
    let is_return = |inst: &Inst| {
        let from = inst.operands.first().map(|operand| operand.value);
        !function.kernel
            && !takes_address
            && matches!(from, Some(Value::Reg(pair)) if pair.first.0 == 30)
    };
    body.insts.iter().any(|inst| match inst.class() {
        Class::Call => true,
        Class::Jump => inst.label.is_none() && !is_return(inst),
        Class::Branch | Class::CondBranch => inst.label.is_none(),
        _ => false,
    })
}

/// The function's own share of a resource symbol: all of `12`, or the first of `max(12, callee)`.
pub fn own_share(expression: &str) -> Option<(&str, u32)> {
    let share = expression
        .strip_prefix("max(")
        .and_then(|list| list.split(',').next())
        .unwrap_or(expression);
    Some((share, literal(share)?))
}

fn literal(text: &str) -> Option<u32> {
    number(text)?.try_into().ok()
}

/// `text`, which is the listing with the replacements made, with its counts lowered.
pub fn lower(listing: &Listing, replacements: &[Option<Replacement>], text: String) -> String {
    let fell = |new: &&Replacement| new.sgprs_after < new.sgprs_before;
    let own_fall = |(function, new): (&Function, &Option<Replacement>)| {
        let new = new.as_ref().filter(fell).filter(|_| function.target.os == Os::Hsa)?;
        let body =
            listing.parse_as(function, &new.text).ok().filter(|body| !hides_registers(body))?;
        Some((Fall { from: new.sgprs_before, to: new.sgprs_after }, calls(function, &body)))
    };
    let mut falls: Vec<_> = listing.functions.iter().zip(replacements).map(own_fall).collect();
    if falls.iter().all(Option::is_none) {
        return text;
    }
    falls.resize(listing.functions.len(), None);
    let mut editor = Editor { text: &text, edits: Vec::new() };
    for outline in outlines(&text).unwrap_or_default() {
        let range = outline.first..outline.first + outline.pieces.len();
        let functions = listing.functions.get(range.clone()).unwrap_or_default();
        if !functions.is_empty()
            && functions.iter().zip(&outline.pieces).all(|(one, other)| one.name == other.name)
        {
            editor.lower_part(&outline, functions, &falls[range]);
        }
    }
    editor.edits.sort_by_key(|(range, _)| range.start);
    editor.edits.dedup_by_key(|(range, _)| range.start);
    splice(&text, editor.edits)
}

struct Editor<'t> {
    text: &'t str,
    edits: Vec<(Range<usize>, String)>,
}

impl<'t> Editor<'t> {
    /// Rewrites a figure if it is a plain number and is the old count. Gives whether it was.
    fn lower(&mut self, figure: Option<&str>, fall: Fall) -> bool {
        let figure = figure.filter(|figure| literal(figure) == Some(fall.from));
        self.edits.extend(
            figure
                .filter(|_| fall.to < fall.from)
                .map(|it| (range_in(self.text, it), fall.to.to_string())),
        );
        figure.is_some()
    }

    /// `falls` has the fall of each function's own code, and whether it calls.
    fn lower_part(
        &mut self,
        outline: &Outline<'t>,
        functions: &[Function],
        falls: &[Option<(Fall, bool)>],
    ) {
        let expression = |index: usize| outline.sources[index].fields.get("numbered_sgpr");
        let floor = |index: usize, fall: Fall| Fall {
            to: fall.to.max(functions[index].declared.preloaded_sgprs.unwrap_or(0)).min(fall.from),
            ..fall
        };
        let mut rewritten = Vec::new();
        let mut most = Fall { from: 0, to: 0 };
        for (index, function) in functions.iter().enumerate() {
            let Some((whole, (share, from))) =
                expression(index).and_then(|it| Some((it, own_share(it)?)))
            else {
                continue;
            };
            let fall = falls[index]
                .filter(|&(fall, calls)| fall.from == from && !(calls && share == whole));
            let fall = fall.map_or(Fall { from, to: from }, |(fall, _)| floor(index, fall));
            if fall.to < fall.from {
                self.lower(Some(share), fall);
                rewritten.push((whole.as_ptr(), whole.replacen(share, &fall.to.to_string(), 1)));
            }
            if !function.kernel {
                most = Fall { from: most.from.max(fall.from), to: most.to.max(fall.to) };
            }
        }
        // While a call relies on it, it may stand for code in another file too.
        let old = &outline.scan.symbols;
        if !old.values().any(|it| words(it.expression).any(|word| word == MOST_OF_ANY_CALLEE)) {
            self.lower(old.get(MOST_OF_ANY_CALLEE).map(|it| it.expression), most);
        }

        let rewritten: rustc_hash::FxHashMap<_, _> = rewritten.into_iter().collect();
        let now = |expression: &'t str| {
            rewritten.get(&expression.as_ptr()).map_or(expression, String::as_str)
        };
        let new = old
            .iter()
            .map(|(&name, &it)| (name, Definition { expression: now(it.expression), ..it }))
            .collect();
        let target = functions[0].target;
        let (mut before, mut after) = (Symbols::new(old, target), Symbols::new(&new, target));
        for (index, function) in functions.iter().enumerate() {
            let fall = match expression(index) {
                Some(it) => {
                    before.count(it).zip(after.count(now(it))).map(|(from, to)| Fall { from, to })
                }
                None => falls[index].filter(|&(_, calls)| !calls).map(|(fall, _)| fall),
            };
            // These two processors always declare the same number, to avoid a hardware fault.
            let is_fixed = function.kernel && matches!(target.name, "gfx802" | "gfx805");
            if let Some(fall) =
                fall.map(|fall| floor(index, fall)).filter(|fall| fall.to < fall.from && !is_fixed)
            {
                self.lower_function(outline, index, function, fall);
            }
        }
    }

    fn lower_function(
        &mut self,
        outline: &Outline<'t>,
        index: usize,
        function: &Function,
        fall: Fall,
    ) {
        let fields = &outline.sources[index].fields;
        let end =
            outline.pieces.get(index + 1).map_or(outline.part.range.end, |next| next.span.start);
        let comments = &self.text[outline.pieces[index].span.end..end];
        let comment = |name: &str| {
            let at = memmem::find(comments.as_bytes(), format!("; {name}: ").as_bytes())?
                + name.len()
                + 4;
            Some(comments[at..line_end(comments, at)].trim_ascii())
        };
        let mut lower_total = |figure: Option<&str>| {
            fall.with_extras(literal(figure?)?).inspect(|&total| _ = self.lower(figure, total))
        };
        for name in TOTALS {
            lower_total(fields.get(name));
        }
        lower_total(comment("TotalNumSgprs").or_else(|| comment("NumSgprs")));

        // The rest describes what the hardware allocates, so it stays if that is padded.
        let allocated = match lower_total(fields.get("wavefront_sgpr_count")) {
            Some(total) => self.lower(fields.get(BLOCKS), total.in_blocks()),
            None => self.lower(fields.get(".amdhsa_next_free_sgpr"), fall),
        };
        let figure = comment("NumSGPRsForWavesPerEU").filter(|_| allocated);
        let Some(total) = figure.and_then(literal).and_then(|total| fall.with_extras(total)) else {
            return;
        };
        self.lower(figure, total);
        if function.target.generation < Generation::Gfx101 {
            self.lower(comment("SGPRBlocks"), total.in_blocks());
            self.raise_occupancy(comment("Occupancy"), function, total);
        }
    }

    /// Only where SGPRs were the limit: any other may come from an attribute that no listing shows.
    fn raise_occupancy(&mut self, figure: Option<&str>, function: &Function, total: Fall) {
        let (declared, target) = (&function.declared, function.target);
        let usage = Usage { extra_sgprs: 0, ..declared.usage(target, total.to) };
        let (was, is) = (target.waves_with_sgprs(total.from), usage.occupancy(target).0);
        let figure = figure.filter(|figure| literal(figure) == Some(was) && is > was);
        self.edits.extend(figure.map(|figure| (range_in(self.text, figure), is.to_string())));
    }
}
