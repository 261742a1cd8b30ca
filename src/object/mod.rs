//! Binaries: the containers that hold code objects, and the listing that each of those stands for.

mod container;
mod debug;
mod elf;
mod machine;
mod objdump;

use std::path::Path;
use std::sync::Arc;

use crate::resources::{FunctionSymbol, ObjectFacts};
use crate::{Error, Options};
pub use container::{Fault, MAGIC_BYTES, Member, is_binary, members, visit};
use elf::{CodeObject, Symbol};
pub use machine::is_for;
use objdump::Disassembly;

/// A code object as text, with the options that read it.
pub struct Lifted {
    /// What `llvm-objdump` printed, line for line.
    pub text: String,
    pub options: Options,
}

/// Disassembles a code object, and notes what its symbols, descriptors and metadata say.
pub fn lift(image: &[u8], options: &Options, objdump: &Path) -> Result<Lifted, Error> {
    let object = CodeObject::parse(image)?;
    let symbols = object.functions()?;
    let stated = || symbols.iter().filter_map(|symbol| symbol.lanes).map(u32::from);
    if let Some(given) = options.wavefront_size
        && let Some(stated) = stated().find(|&stated| stated != given)
    {
        let message = format!("it is wave{stated} code, but --wavefront-size says {given}");
        return Err(Error::new(message));
    }

    // The encodings do not show the wave size, so the disassembler has to be told. Where objects
    // of both sizes were linked, each kernel takes its lines from the run that suits it.
    let usual = stated().next().or(options.wavefront_size);
    let mut disassembly = Disassembly::of(&object, usual, objdump)?;
    if let Some(other) = stated().find(|&lanes| Some(lanes) != usual) {
        let others = symbols.iter().filter(|symbol| symbol.lanes.map(u32::from) == Some(other));
        let ranges: Vec<_> = others.map(|symbol| disassembly.lines_of(&symbol.addresses)).collect();
        disassembly.take_lines(&Disassembly::of(&object, Some(other), objdump)?, &ranges);
    }

    let function = |symbol: Symbol| {
        let Symbol { name, addresses, is_kernel, lanes, declared } = symbol;
        let lines = disassembly.lines_of(&addresses);
        if lines.is_empty() {
            return Err(Error::new(format!("{} printed no code for {name}", objdump.display())));
        }
        Ok(FunctionSymbol { name, lines, is_kernel, lanes, declared })
    };
    let mut functions = symbols.into_iter().map(function).collect::<Result<Vec<_>, _>>()?;
    functions.sort_by_key(|function| function.lines.start);
    let facts =
        ObjectFacts { os: object.target.os, lanes: usual.map(|lanes| lanes as u8), functions };
    let line_table = Some(Arc::new(debug::line_table(&object, &disassembly)));
    let options = Options {
        mcpu: Some(object.target_id),
        line_table,
        object: Some(Arc::new(facts)),
        ..options.clone()
    };
    Ok(Lifted { text: disassembly.text, options })
}
