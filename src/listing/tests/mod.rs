mod bad_input;
mod bodies;
mod counts;
mod dialects;
mod edits;
mod functions;
mod ordinary;

use std::io::Write;
use std::process::{Command, Stdio};

use super::{Body, Listing};
use crate::asm::print_inst;
use crate::isa::{Class, Marks};
use crate::{Error, Options};

fn mcpu(name: &str) -> Options {
    Options { mcpu: Some(name.to_owned()), ..Options::default() }
}

fn read(text: &str) -> Listing<'_> {
    Listing::read(text, &Options::default()).unwrap()
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{}/testdata/dialects/{name}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

fn names<'l>(listing: &'l Listing) -> Vec<&'l str> {
    listing.functions.iter().map(|function| function.name.as_str()).collect()
}

fn bodies(text: &str, options: &Options) -> Result<Vec<Body>, Error> {
    let listing = Listing::read(text, options)?;
    listing.functions.iter().map(|function| listing.body(function)).collect()
}

/// The first function, where `|` stands for a new line.
fn body(processor: &str, text: &str) -> Body {
    bodies(&text.replace('|', "\n"), &mcpu(processor)).unwrap().remove(0)
}

/// One word for each instruction: `*` if it is frozen, `~` if indexed, and where it goes.
fn shape(body: &Body) -> String {
    let word = |inst: &crate::isa::Inst| {
        let label = inst.label.map_or("", |label| &body.labels[label.0 as usize]);
        let marks = [(Marks::FROZEN, "*"), (Marks::INDEXED, "~")];
        let marks: String =
            marks.iter().filter(|mark| inst.marks.contains(mark.0)).map(|mark| mark.1).collect();
        match inst.class() {
            Class::Label => format!("{label}:"),
            Class::Unknown => format!("{marks}?"),
            _ => {
                format!("{marks}{}{}{label}", inst.op.name, if label.is_empty() { "" } else { ">" })
            }
        }
    };
    body.insts.iter().map(word).collect::<Vec<_>>().join(" ")
}

/// All that is read from a text, but for line numbers.
fn meaning(text: &str, options: &Options) -> Vec<String> {
    let listing = Listing::read(text, options).unwrap();
    let mut lines = Vec::new();
    for function in &listing.functions {
        let body = listing.body(function).unwrap();
        lines.push(format!(
            "{} {:?} {:?} {}",
            function.name,
            function.target,
            function.declared,
            shape(&body)
        ));
        let code =
            body.insts.iter().filter(|inst| !matches!(inst.class(), Class::Label | Class::Unknown));
        lines.extend(code.map(|inst| print_inst(inst, function.target)));
    }
    lines
}

pub fn run(program: &str, arguments: &[&str], input: &str) -> Vec<u8> {
    let mut child = Command::new(program)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{program} refused:\n{input}");
    output.stdout
}
