//! The graphs in Graphviz's language.

use std::fmt::Write;

use super::{Files, Origin, Role, Ssa, Tracked, User};
use crate::asm::print_inst;
use crate::cfg::{Flow, InstId};
use crate::contract::Contract;
use crate::isa::{Class, Target};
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
    let mut out = format!(
        "digraph \"{}\" {{\n  node [shape=box, fontname=monospace];\n",
        escape(&function.name)
    );
    let written = if cfg {
        blocks(&mut out, &body, &Flow::new(&body.insts), function.target)
    } else {
        let contract = Contract::new(function, &body, options)?;
        let mut ssa = Ssa::new(&contract, &body.insts, super::Reliance::Values);
        ssa.build(Tracked::new(&contract, body.insts.iter(), Files::Scalar));
        values(&mut out, &body, &ssa)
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
fn values(out: &mut String, body: &Body, ssa: &Ssa) -> std::fmt::Result {
    let (graph, exit) = (&ssa.graph, body.insts.len());
    // Nearly every vector instruction reads `exec`, which would hide all else.
    let is_drawn = |user: User| match user {
        User::Inst(id) => {
            let only_exec = graph.inputs(id).all(|input| {
                input.role == Role::Implicit
                    && ssa.target.exec().set().contains(ssa.unit(input.value))
            });
            !only_exec || graph.results(id).next().is_some()
        }
        _ => graph.inputs_of(user).next().is_some(),
    };
    for at in 0..=exit {
        if is_drawn(if at == exit { User::Exit } else { User::Inst(InstId::new(at)) }) {
            writeln!(out, "  i{at} [label=\"{}\"];", describe(body, at, ssa.target))?;
        }
    }
    for value in graph.values().filter(|&value| ssa.is_read(value)) {
        let name = match ssa.tracked.lane(ssa.unit(value)) {
            Some(lane) => format!("{} lane {}", ssa.target.unit_name(lane.vgpr), lane.index),
            None => ssa.target.unit_name(ssa.unit(value)),
        };
        let mut from = format!("v{}", value.index());
        match graph.def(value).origin {
            Origin::Result(id) => from = format!("i{}", id.index()),
            Origin::Entry => writeln!(out, "  {from} [shape=oval, label=\"{name} at entry\"];")?,
            Origin::Phi(_) => writeln!(out, "  {from} [shape=oval, label=\"phi {name}\"];")?,
            Origin::MayDef(id) => {
                writeln!(out, "  {from} [shape=oval, label=\"{name}?\"];")?;
                writeln!(out, "  i{} -> {from};", id.index())?;
            }
        }
        for found in graph.uses(value).filter(|found| is_drawn(found.user)) {
            let to = match found.user {
                User::Inst(id) => format!("i{}", id.index()),
                User::Value(merge) => format!("v{}", merge.index()),
                User::Exit => format!("i{exit}"),
            };
            let style = if found.role == Role::Implicit { ", style=dashed" } else { "" };
            writeln!(out, "  {from} -> {to} [label=\"{name}\"{style}];")?;
        }
    }
    Ok(())
}

fn describe(body: &Body, at: usize, target: Target) -> String {
    let Some(inst) = body.insts.get(at) else { return "end of the text".to_owned() };
    escape(&match inst.label {
        Some(label) if inst.class() == Class::Label => {
            format!("{}:", body.labels[label.0 as usize])
        }
        _ => format!("{}: {}", inst.line, print_inst(inst, target)),
    })
}

fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\l")
}
