//! The graphs in Graphviz's language.

use std::fmt::Write;

use super::{Liveness, Loops, Origin, Use, ValueGraph};
use crate::asm::print_inst;
use crate::contract::Contract;
use crate::isa::{Class, Flow, Inst, Target};
use crate::listing::{Body, Function, Listing};
use crate::{Error, Options};

/// The value graph of a function, or with `cfg` its control flow.
pub fn dot(
    listing: &Listing,
    function: &Function,
    options: &Options,
    cfg: bool,
) -> Result<String, Error> {
    let body = listing.body(function)?;
    let insts: Vec<&Inst> = body.insts.iter().collect();
    let flow = Flow::new(&insts);
    let mut out = format!(
        "digraph \"{}\" {{\n  node [shape=box, fontname=monospace];\n",
        escape(&function.name)
    );
    let written = if cfg {
        blocks(&mut out, &body, &flow, function.target)
    } else {
        let contract = Contract::new(function, &body, options)?;
        let live = Liveness::new(&contract, &insts, &flow);
        values(
            &mut out,
            &body,
            &ValueGraph::new(&contract, &insts, &flow, &live, &Loops::new(&flow)),
            function.target,
        )
    };
    written.expect("a string takes any text");
    Ok(out + "}\n")
}

fn blocks(out: &mut String, body: &Body, flow: &Flow, target: Target) -> std::fmt::Result {
    for block in
        flow.blocks().filter(|&block| flow.rank(block).is_some() || !flow.range(block).is_empty())
    {
        let lines: String =
            flow.range(block).map(|at| describe(body, at, target) + "\\l").collect();
        let empty = if block == flow.last() { "end of the text" } else { "entry" };
        writeln!(
            out,
            "  b{} [label=\"{}\"];",
            block.index(),
            if lines.is_empty() { empty } else { &lines }
        )?;
        for next in flow.successors(block) {
            writeln!(out, "  b{} -> b{};", block.index(), next.index())?;
        }
    }
    Ok(())
}

/// A result is drawn as the instruction that writes it, and any other value as an oval.
fn values(out: &mut String, body: &Body, graph: &ValueGraph, target: Target) -> std::fmt::Result {
    for at in 0..=body.insts.len() {
        if graph.inputs(at).next().is_some()
            || at < body.insts.len() && graph.results(at).next().is_some()
        {
            writeln!(out, "  i{at} [label=\"{}\"];", describe(body, at, target))?;
        }
    }
    for value in graph
        .values()
        .filter(|&value| graph.uses(value).next().is_some() || graph.merged(value).next().is_some())
    {
        let name = target.unit_name(graph.def(value).unit);
        let mut from = format!("v{}", value.index());
        match graph.def(value).origin {
            Origin::Result(at) => from = format!("i{at}"),
            Origin::Entry => writeln!(out, "  {from} [shape=oval, label=\"{name} at entry\"];")?,
            Origin::Phi(_) => writeln!(out, "  {from} [shape=oval, label=\"phi {name}\"];")?,
            Origin::Survivor(at) => {
                writeln!(out, "  {from} [shape=oval, label=\"{name}?\"];\n  i{at} -> {from};")?
            }
        }
        for how in graph.uses(value) {
            match how {
                Use::Operand(at, _) => writeln!(out, "  {from} -> i{at} [label=\"{name}\"];")?,
                Use::Implicit(at) => {
                    writeln!(out, "  {from} -> i{at} [label=\"{name}\", style=dashed];")?
                }
                Use::Merge(into) => {
                    writeln!(out, "  {from} -> v{} [label=\"{name}\"];", into.index())?
                }
            }
        }
    }
    Ok(())
}

fn describe(body: &Body, at: usize, target: Target) -> String {
    escape(&match body.insts.get(at) {
        None => "end of the text".to_owned(),
        Some(Inst { label: Some(label), op, .. }) if op.class == Class::Label => {
            format!("{}:", body.labels[label.0 as usize])
        }
        Some(inst) => format!("{}: {}", inst.line, print_inst(inst, target)),
    })
}

fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\l")
}
