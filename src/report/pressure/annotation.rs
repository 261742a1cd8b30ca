//! Pressure in detail: at each line, and for each register.

use serde::Serialize;

use crate::isa::{Class, Unit};
use crate::listing::{InlineStack, Location};
use crate::report::files::LiveCounts;
use crate::report::function::ParsedFunction;
use crate::report::live::{GuessedLiveness, Moment};

#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Annotation {
    /// One for each instruction and label.
    pub rows: Vec<AnnotatedRow>,
    /// One for each register that the function names.
    #[serde(skip)]
    pub timelines: Vec<Timeline>,
    /// In the order of the text.
    #[serde(skip)]
    pub blocks: Vec<AnnotatedBlock>,
}

/// A basic block, as a range of rows.
#[derive(Clone, Debug, Serialize)]
pub struct AnnotatedBlock {
    start: usize,
    end: usize,
    predecessors: Vec<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct AnnotatedRow {
    pub line: u32,
    pub text: String,
    pub sgpr: u16,
    pub vgpr: u16,
    pub agpr: u16,
    pub loop_depth: u32,
    /// The innermost line of the source, where that differs from the row before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The same with the calls that it was inlined at, where any of those differs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stack: InlineStack,
}

/// The life of one register. Its lists ascend.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Timeline {
    pub name: String,
    #[serde(skip)]
    pub unit_index: usize,
    /// Where it starts and stops being live, in turn.
    pub edges: Vec<Moment>,
    pub reads: Vec<usize>,
    pub writes: Vec<usize>,
    /// The rows of the calls that give it a value.
    call_results: Vec<usize>,
    /// The function reads what it holds at the entry.
    is_input: bool,
}

impl Annotation {
    pub(super) fn new(
        code: &ParsedFunction,
        live: &GuessedLiveness,
        curve: &[LiveCounts],
    ) -> Annotation {
        let block = |block| AnnotatedBlock {
            start: code.flow.range(block).start,
            end: code.flow.range(block).end,
            predecessors: code.flow.predecessors(block).map(|from| from.index()).collect(),
        };
        let blocks = code.flow.blocks().map(block).collect();
        Annotation { rows: rows(code, curve), timelines: timelines(code, live), blocks }
    }
}

impl AnnotatedRow {
    pub fn counts(&self) -> LiveCounts {
        [self.sgpr, self.vgpr, self.agpr]
    }
}

fn rows(code: &ParsedFunction, curve: &[LiveCounts]) -> Vec<AnnotatedRow> {
    let mut rows = Vec::with_capacity(curve.len());
    let mut last_stack = InlineStack::new();
    for block in code.flow.blocks() {
        for at in code.flow.range(block) {
            let (inst, [sgpr, vgpr, agpr]) = (&code.insts[at], curve[at]);
            let mut row = AnnotatedRow {
                line: inst.line,
                text: code.text(at),
                sgpr,
                vgpr,
                agpr,
                loop_depth: code.loops.depth(block),
                source: None,
                stack: InlineStack::new(),
            };
            if inst.class() != Class::Label
                && let Some(stack) = code.source(at).filter(|stack| *stack != last_stack)
            {
                if stack.first() != last_stack.first() {
                    row.source = stack.first().map(Location::to_string);
                }
                row.stack.clone_from(&stack);
                last_stack = stack;
            }
            rows.push(row);
        }
    }
    rows
}

fn timelines(code: &ParsedFunction, live: &GuessedLiveness) -> Vec<Timeline> {
    let mut timelines = vec![Timeline::default(); Unit::COUNT];
    for at in 0..code.insts.len() {
        live.accesses.reads(at).for_each(|unit| timelines[unit.index()].reads.push(at));
        live.accesses.writes(at).for_each(|unit| timelines[unit.index()].writes.push(at));
        live.call_results(at).for_each(|unit| timelines[unit.index()].call_results.push(at));
    }
    let finish = |unit: Unit| {
        let mut timeline = std::mem::take(&mut timelines[unit.index()]);
        // An instruction may name a register twice.
        timeline.reads.dedup();
        timeline.writes.dedup();
        for range in live.live_ranges(unit) {
            // Ranges that touch are one.
            if timeline.edges.pop_if(|end| *end == range.start).is_none() {
                timeline.edges.push(range.start);
            }
            timeline.edges.push(range.end);
        }
        Timeline {
            name: code.target.unit_name(unit),
            unit_index: unit.index(),
            is_input: live.accesses.inputs.contains(unit),
            ..timeline
        }
    };
    live.accesses.named.iter().map(finish).collect()
}
